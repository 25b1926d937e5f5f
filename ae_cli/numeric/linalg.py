"""Elimination and what follows from it: rank, inverses, null spaces and orthonormal bases."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import fmpq_mat

from ae_cli.numeric import functions, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.numeric.precision import Undecided
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, Undefined

_MOST_ROWS_WITH_FORMS = 6


class Echelon(NamedTuple):
    """Rows that each have a 1 at their own pivot column and 0 at the others', then the rows left over."""

    rows: list[Matrix]
    pivots: list[int]
    rest: list[Matrix]


def is_zero(matrix: Matrix) -> bool:
    return matrix.is_negligible() if matrix.rational is not None else equal(matrix, Matrix.filled(*matrix.shape))


def equal(left: Matrix, right: Matrix) -> bool:
    if left.shape != right.shape:
        return False
    if left.rational is not None and right.rational is not None:
        return bool(left.rational == right.rational)
    pairs = list(zip(left.cells, right.cells, strict=True))
    if any(a.value is not None and b.value is not None and not a.ball.overlaps(b.ball) for a, b in pairs):
        return False
    return all(symbolic.equal(a, b) for a, b in pairs)


def _pivot(rows: list[Matrix], columns: Sequence[int]) -> tuple[int, int] | None:
    """The place of an entry that is not zero: the largest, since that loses the least precision."""
    places = [(i, j) for j in columns for i, row in enumerate(rows) if not row.cells[j].is_plain_zero]

    def certain_size(place: tuple[int, int]) -> object:
        entry = rows[place[0]].cells[place[1]]
        return 0 if entry.value is None else entry.ball.abs_lower()

    if len(places) > 1:
        places.sort(key=certain_size, reverse=True)  # type: ignore[arg-type]
    return next(((i, j) for i, j in places if not symbolic.is_zero(rows[i].cells[j])), None)


def echelon(rows: Iterable[Matrix], columns: Sequence[int], rank: int | None = None) -> Echelon:
    """Eliminate within `columns`. A known `rank` spares proving that what remains there is zero."""
    done: list[Matrix] = []
    pivots: list[int] = []
    rest = list(rows)
    while len(done) != rank and (place := _pivot(rest, [j for j in columns if j not in pivots])):
        row, j = rest.pop(place[0]), place[1]
        lead = _with_entry(row / row.cells[j], j, ONE)
        done, rest = ([_with_entry(row - lead * row.cells[j], j, ZERO) for row in group] for group in (done, rest))
        done.append(lead)
        pivots.append(j)
    if rank is not None and len(done) < rank:
        raise Undecided
    return Echelon(done, pivots, rest)


def _with_entry(row: Matrix, j: int, entry: Number) -> Matrix:
    return Matrix.vector([*row.cells[:j], entry, *row.cells[j + 1 :]])


def _reduced(matrix: Matrix, rank: int | None = None) -> Echelon:
    limits.SPECTRUM.enforce(min(matrix.shape))
    if matrix.rational is None:
        return echelon(matrix.each_row(), range(matrix.cols), rank)
    whole, count = matrix.rational.rref()
    rows = Matrix(*matrix.shape, whole).each_row()[:count]
    return Echelon(rows, [next(j for j, cell in enumerate(row.cells) if cell.value) for row in rows], [])


def rank(matrix: Matrix) -> int:
    if matrix.is_symbolic:
        raise Inapplicable("a rank depends on the values of the symbols", hint="give numbers in their place")
    return generic_rank(matrix)


def generic_rank(matrix: Matrix) -> int:
    """With symbols, the rank at almost all of their values."""
    return int(matrix.rational.rank()) if matrix.rational is not None else len(_reduced(matrix).rows)


def null_space(matrix: Matrix, rank: int | None = None) -> list[Matrix]:
    rows, pivots, _ = _reduced(matrix, rank)
    basis = []
    for free in sorted(set(range(matrix.cols)) - set(pivots)):
        entries = {pivot: -row.cells[free] for row, pivot in zip(rows, pivots, strict=True)} | {free: ONE}
        basis.append(Matrix.vector(entries.get(j, ZERO) for j in range(matrix.cols)))
    return basis


def inverse(matrix: Matrix) -> Matrix:
    size = matrix.rows
    limits.SPECTRUM.enforce(size)
    if size == 1 and not symbolic.is_zero(matrix.cells[0]):
        return Matrix(1, 1, [matrix.cells[0].reciprocal()])
    if matrix.rational is not None and matrix.rational.rank() == size:
        return Matrix(size, size, fmpq_mat.inv(matrix.rational))
    pairs = zip(matrix.each_row(), Matrix.identity(size).each_row(), strict=True)
    rows, pivots, rest = echelon([Matrix.vector(row.cells + unit.cells) for row, unit in pairs], range(size))
    if rest:
        raise Undefined("this matrix is singular, so it has no inverse", hint="pinv gives the pseudo-inverse")
    return Matrix.of([rows[pivots.index(j)].cells[size:] for j in range(size)])


def pseudo_inverse(matrix: Matrix, rank: int | None = None) -> Matrix:
    """The Moore-Penrose inverse, from a factorisation into independent columns and independent rows."""
    if rank is None and matrix.rational is not None:
        limits.SPECTRUM.enforce(min(matrix.shape))
        rank = matrix.rational.rank()
    if rank != min(matrix.shape):
        rows, pivots, _ = _reduced(matrix, rank)
        if not rows:
            return Matrix.filled(matrix.cols, matrix.rows)
        if len(rows) < min(matrix.shape):
            columns = Matrix.stack([matrix.column(j) for j in pivots]).T
            return pseudo_inverse(Matrix.stack(rows), len(rows)) @ pseudo_inverse(columns, len(rows))
    if matrix.rows == matrix.cols:
        return inverse(matrix)
    return inverse(matrix.T @ matrix) @ matrix.T if matrix.rows > matrix.cols else matrix.T @ inverse(matrix @ matrix.T)


def determinant(matrix: Matrix) -> Number:
    limits.SPECTRUM.enforce(matrix.rows)
    if matrix.rational is not None:
        return Number(matrix.rational.det())
    if matrix.rows > _MOST_ROWS_WITH_FORMS and not matrix.is_symbolic:
        return Number(matrix.balls().det(), None, matrix.fineness())
    # Faddeev-LeVerrier: no pivots, so it needs no sign and suits symbols.
    step = unit = Matrix.identity(matrix.rows)
    for k in range(1, matrix.rows):
        step = matrix @ step
        step = unit * (step.trace() / k) - step
    return (matrix @ step).trace() / matrix.rows


def norm(vector: Matrix) -> Number:
    return functions.sqrt(vector.squared_norm())


def unit(vector: Matrix) -> Matrix:
    return vector * functions.sqrt(vector.squared_norm().reciprocal())


def orthogonalised(vectors: Iterable[Matrix]) -> list[Matrix]:
    """Gram-Schmidt without the scaling, dropping each vector that adds nothing."""
    basis: list[Matrix] = []
    for vector in vectors:
        for earlier in basis:
            vector = vector - earlier * (vector.dot(earlier) / earlier.squared_norm())
        if not is_zero(vector):
            basis.append(vector)
    return basis


def oriented(vector: Matrix) -> Matrix:
    """The unit vector along `vector` whose first entry of largest size is positive."""
    contenders = vector.cells
    if vector.rational is None:
        least = max(cell.ball.abs_lower() for cell in contenders)
        contenders = [cell for cell in contenders if not cell.ball.abs_upper() < least]
    largest = max(contenders, key=abs)
    return unit(vector if largest.sign() > 0 else -vector)


def less_largest(vector: Matrix) -> Matrix:
    """Shifted so that no exponential of an entry is huge. A softmax does not notice."""
    if vector.is_symbolic:
        return vector
    largest = max(vector.cells, key=float)
    return vector.map(lambda x: ZERO if x is largest else x - largest)


def softmax(vector: Matrix) -> Matrix:
    powers = less_largest(vector).map(functions.exp)
    return powers / powers.sum()


def is_diagonal(matrix: Matrix) -> bool:
    return equal(matrix, Matrix.diagonal(diagonal_of(matrix).cells))


def diagonal_of(matrix: Matrix) -> Matrix:
    return Matrix.vector(matrix.cells[:: matrix.cols + 1])
