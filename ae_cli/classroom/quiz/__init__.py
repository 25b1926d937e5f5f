"""`ae quiz`: problems as the questions of a course's system, with a small writer for each system."""
