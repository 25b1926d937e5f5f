"""What a Gaussian code costs."""
