"""Other numbers for givens whose kind is more than their signs, such as probabilities, measurements or widths."""

import math
import random
from itertools import pairwise

from ae_cli.autoencoder.teaching.variation.lattice import rotation
from ae_cli.formula import values
from ae_cli.graph.teaching import MatrixDrawer, Tier
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number

_FAR_FROM_ZERO = 2
_MOST_GROWTH_OF_A_SPREAD = 2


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


def is_of_correlations(original: Matrix) -> bool:
    """The identity may as well be a covariance."""
    if original.rational is None or linalg.is_diagonal(original):
        return False
    return all(cell.value == 1 for cell in linalg.diagonal_of(original).cells)


def other_correlations(original: Matrix, draw: random.Random, tier: Tier) -> Matrix:
    """Equal ones stay equal, and each keeps its sign."""
    unit = 10 ** max(tier.decimals, 1)
    new = {size: Number.of(draw.randrange(1, unit), unit) for size in sorted({abs(x.value) for x in original.cells})}
    return original.map(lambda x: x if abs(x.value) in (0, 1) else new[abs(x.value)] * x.sign())


def floors_of(points: Matrix) -> Matrix | None:
    """For measurements such as heights, which lie far from 0 for their spread: a whole number just under each column.

    That of any other column is 0.
    """
    floors = []
    for column in points.T.each_row():
        least, most = (float(choose(column.cells, key=float)) for choose in (min, max))
        floors.append(math.ceil(least) - 1 if least > _FAR_FROM_ZERO * (most - least) > 0 else 0)
    return Matrix.vector(map(Number.of, floors)) if any(floors) else None


def above(floors: Matrix, drawer: MatrixDrawer, draw: random.Random, tier: Tier) -> Matrix | None:
    drawn = drawer(draw, tier._replace(growth=min(tier.growth, _MOST_GROWTH_OF_A_SPREAD)))
    return drawn and drawn + floors.repeated(drawn.rows)
