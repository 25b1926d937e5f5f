"""The network and its loss: activations, layers, the forward pass and errors."""
