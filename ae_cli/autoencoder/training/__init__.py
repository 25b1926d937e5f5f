"""The objective, its gradient, and descent."""
