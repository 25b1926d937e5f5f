"""A small writer for each format."""
