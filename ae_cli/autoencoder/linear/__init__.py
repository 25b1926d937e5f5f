"""What has a closed form in a linear model: the spectrum, the optimum, repairs and their limit."""
