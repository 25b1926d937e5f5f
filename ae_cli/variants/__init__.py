"""`ae variants`: other givens for the same lesson."""
