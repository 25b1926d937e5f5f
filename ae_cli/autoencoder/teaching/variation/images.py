"""Other images, and other sizes for them."""

import random

from ae_cli.autoencoder.model.layers.layouts import Layout
from ae_cli.formula import values
from ae_cli.graph.teaching import MatrixDrawer, Tier
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number


def other_image(entries: MatrixDrawer, original: Matrix, draw: random.Random, tier: Tier) -> Matrix | None:
    """Entries like the original's, in other places, so that even an image of zeros and ones changes."""
    drawn = entries(draw, tier)
    return drawn and Matrix(*original.shape, draw.sample(drawn.cells, len(drawn)), original.flat)


def other_sides(layout: Layout, original: Matrix, draw: random.Random, tier: Tier) -> Matrix:
    """The channels stay. A square stays one for as long as squares can be found."""
    dims = layout.read(tuple(map(values.as_integer, original.cells)))
    reach = tier.growth * (1 + tier.decimals)
    sides = [draw.randint(max(side // 2, 1), int(side * reach)) for side in dims[-2:]]
    if len(dims) > 1 and dims[1] == dims[2] and tier.decimals < 2:
        sides[1] = sides[0]
    written = layout.written((*dims[:-2], *sides))
    return Matrix.vector(map(Number.of, written if len(written) == len(original) else sides))
