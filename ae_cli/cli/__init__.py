"""The command line: the only layer that prints. Each command imports what it needs, so that start-up is quick."""
