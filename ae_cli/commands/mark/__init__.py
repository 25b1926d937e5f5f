"""`ae mark`: a student's values put into the graph, to see what follows from them."""
