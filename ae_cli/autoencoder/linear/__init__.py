"""What has a closed form in a linear model: the optimum, repairs and their limit."""
