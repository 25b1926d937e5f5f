"""The path through the graph to each answer, told as sentences and mathematics."""
