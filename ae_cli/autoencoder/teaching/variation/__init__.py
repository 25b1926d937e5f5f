"""Other numbers for the same lesson."""
