"""The kinds of layer. Each is one class in a file of this folder, listed in KINDS."""

from ae_cli.autoencoder.model.layers.dense import Dense
from ae_cli.autoencoder.model.layers.layer import Layer

KINDS: tuple[type[Layer], ...] = (Dense,)
DEFAULT_KIND: type[Layer] = Dense
"""That of a layer which has none of the kinds' keys."""
