"""The spectrum of the points: eigenvalues, components, singular values and the power method."""
