"""`ae key`: the path through the graph to each answer, as one document that each format only writes out."""
