"""Reading a choice from the entries that somebody wrote."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from ae_cli.formula.written import Entry
from ae_cli.graph import answers
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number

Entries: TypeAlias = Sequence[Entry | None]


def signs(ours: Matrix, written: Entries, by_column: bool = False) -> Matrix:
    """A diagonal matrix with -1 for each row (or column) that was written pointing the other way."""
    lines, step = (ours.cols, 1) if by_column else (ours.rows, ours.cols)
    agreement = [0.0] * lines
    for position, (entry, cell) in enumerate(zip(written, ours.cells, strict=True)):
        if entry and entry.value.value is not None:
            agreement[position // step % lines] += float(entry.value) * float(cell)
    return Matrix.diagonal([-ONE if amount < 0 else ONE for amount in agreement])


def multiple(ours: Matrix, written: Entries) -> Number | None:
    """The factor that best turns the vector `ours` into what was written; None if that could be all zero."""
    pairs = [(entry, cell) for entry, cell in zip(written, ours.cells, strict=True) if entry and cell.sign()]
    if not any(entry.value.sign() for entry, _ in pairs):
        return None
    if exact := [entry.value / cell for entry, cell in pairs if entry.is_exact and entry.value.sign()]:
        return exact[0]
    ranges = [sorted(bound / cell for bound in entry.bounds) for entry, cell in pairs]
    least, most = max(low for low, _ in ranges), min(high for _, high in ranges)
    # Where the ranges only touch, (0.0, 0.1) would pass for a multiple of (1, 1).
    return (least + most) / 2 if (least + most).sign() and least.compare(most) else None


def at_face_value(ours: Matrix, written: Entries) -> Matrix:
    """What was written, taken as exact, with our entries where nothing was."""
    value = answers.filled_in(ours, written)
    assert isinstance(value, Matrix)
    return value


def within(rows: Matrix, space: Matrix) -> Matrix:
    """Each row's projection on the span of the rows of `space`."""
    return (rows @ linalg.pseudo_inverse(space) @ space).reshaped(*rows.shape, rows.flat)


def ties(values: Matrix) -> list[list[int]]:
    """The positions of falling values, with those of equal ones together."""
    runs = [[0]]
    for at, (larger, smaller) in enumerate(pairwise(values.cells), 1):
        if larger.compare(smaller):
            runs.append([])
        runs[-1].append(at)
    return runs


def completed(vectors: Sequence[Matrix], space: Sequence[Matrix]) -> list[Matrix]:
    """Unit vectors that make these perpendicular ones up to a basis of the space."""
    return [*map(linalg.oriented, linalg.orthogonalised([*vectors, *space])[len(vectors) :])]
