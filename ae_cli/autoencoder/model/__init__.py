"""The network: activations, layers, weights and the forward pass."""
