"""The formula language: parsed into a tree of our own, and never evaluated by Python."""
