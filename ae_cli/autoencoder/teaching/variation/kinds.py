"""Other numbers for givens whose kind is more than their signs: probabilities of classes, and widths."""

import math
import random
from itertools import pairwise

from ae_cli.autoencoder.teaching.variation.lattice import rotation
from ae_cli.formula import values
from ae_cli.graph.teaching import Tier
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number


def other_distributions(original: Matrix, draw: random.Random, tier: Tier) -> Matrix | None:
    """Each row has as many entries above 0 as it had, and they still add up to 1."""
    unit, cells = 10 ** max(tier.decimals, 1), list[Number]()
    for row in original.each_row():
        count = sum(not cell.is_plain_zero for cell in row.cells)
        if count > unit:
            return None
        cuts = [0, *sorted(draw.sample(range(1, unit), count - 1)), unit]
        shares = [Number.of(high - low, unit) for low, high in pairwise(cuts)]
        cells += draw.sample(shares + [ZERO] * (len(row) - count), len(row))
    return Matrix(*original.shape, cells, original.flat)


def other_widths(original: Matrix, draw: random.Random, tier: Tier) -> Matrix:
    """Equal widths stay equal, and the others stay in their order."""
    old, reach = [*map(values.as_integer, original.cells)], tier.growth * (1 + tier.decimals)
    new, below = dict[int, int](), 0
    for width in sorted(set(old)):
        least = max(below + 1, width // 2)
        new[width] = below = draw.randint(least, max(least, int(width * reach)))
    return Matrix.vector(Number.of(new[width]) for width in old)


def is_a_slanted_unit_vector(original: Matrix) -> bool:
    """One such as (0.6, 0.8), whose length can be no accident."""
    if not original.is_vector or original.is_symbolic or sum(not cell.is_plain_zero for cell in original.cells) < 2:
        return False
    return (original.squared_norm() - 1).is_negligible()


def other_unit_vector(original: Matrix, draw: random.Random, tier: Tier) -> Matrix:
    row = next(filter(all, rotation(draw, len(original), 2 + math.ceil(tier.growth))))
    length = math.isqrt(sum(entry * entry for entry in row))
    return values.as_matrix(values.with_cells(original, [Number.of(entry, length) for entry in row]))
