"""The graph of named quantities: what a rule is, and how rules are evaluated. It knows no autoencoders."""
