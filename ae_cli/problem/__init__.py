"""From a file to a problem: its parts, their givens, and what is asked of them."""
