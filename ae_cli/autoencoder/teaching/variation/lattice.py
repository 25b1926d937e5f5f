"""Short vectors of whole numbers, at right angles to each other."""

import math
import operator
import random
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpz_mat

Rows: TypeAlias = list[list[int]]


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(map(operator.mul, left, right))


def primitive(entries: Sequence[Fraction | int]) -> list[int]:
    scale = math.lcm(*(entry.denominator for entry in entries))
    whole = [int(entry * scale) for entry in entries]
    common = math.gcd(*whole) or 1
    return [entry // common for entry in whole]


def perpendiculars(rows: Rows, size: int) -> Rows:
    """A short basis of the whole vectors at right angles to these."""
    if size == 2 and len(rows) == 1:
        (x, y), common = rows[0], math.gcd(*rows[0]) or 1
        return [[-y // common, x // common]]
    lattice: Any = fmpz_mat(
        [[*(int(i == j) for j in range(size)), *(row[i] << 40 for row in rows)] for i in range(size)]
    )
    return [[*map(int, row[:size])] for row in lattice.lll().tolist() if not any(row[size:])]


def shuffled(draw: random.Random, rows: Rows) -> Rows:
    """With the columns in another order, and each one's sign left to chance."""
    columns = [(j, draw.choice((-1, 1))) for j in draw.sample(range(len(rows[0])), len(rows[0]))]
    return [[row[j] * sign for j, sign in columns] for row in rows]


@lru_cache(maxsize=1_000)
def _reflection(*v: int) -> Rows:
    return [primitive([(dot(v, v) if i == j else 0) - 2 * a * b for j, b in enumerate(v)]) for i, a in enumerate(v)]


def rotation(draw: random.Random, size: int, reach: int) -> Rows:
    """Perpendicular whole rows of one whole length: a reflection. (1, 2) gives the 3-4-5 triangle."""
    while True:
        rows = _reflection(*(draw.randint(1, reach) for _ in range(size)))
        if any(map(all, rows)):
            return draw.sample(shuffled(draw, rows), size)


def skew_frame(draw: random.Random, size: int, reach: int) -> Rows:
    """Perpendicular whole rows of any lengths."""
    rows = shuffled(draw, [primitive([draw.randint(1, reach) for _ in range(size)])])
    while len(rows) < size:
        rows.append(draw.choice(perpendiculars(rows, size)))
    return draw.sample(rows, size)


def random_column(draw: random.Random, count: int, reach: int, sums_to_zero: bool) -> list[int]:
    column = [draw.randint(-reach, reach) for _ in range(count)]
    if not sums_to_zero:
        return column
    share, rest = divmod(sum(column), count)
    nudged = set(draw.sample(range(count), rest))
    return [entry - share - (i in nudged) for i, entry in enumerate(column)]


def random_combination(draw: random.Random, basis: Rows, reach: int) -> list[int]:
    if not basis:
        return []
    sizes = [max(reach // (max(map(abs, row)) * min(len(basis), 2)), 1) for row in basis]
    weights = [draw.randint(-size, size) for size in sizes]
    return [dot(weights, column) for column in zip(*basis, strict=True)]
