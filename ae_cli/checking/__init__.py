"""`ae check`: printed answers against the graph, and the graph against its own second routes."""
