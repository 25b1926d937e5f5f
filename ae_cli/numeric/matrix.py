"""The one matrix type. Rational matrices are multiplied whole, by FLINT; others entry by entry."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from flint import arb_mat, fmpq, fmpq_mat

from ae_cli.numeric.number import ONE, ZERO, Number, dot, product_of, total
from ae_cli.support import limits
from ae_cli.support.errors import InputError

# Above these sizes exact forms are dropped, since SymPy takes a hundred times as long as Arb.
_MOST_PRODUCTS_WITH_FORMS = 3_000
_MOST_ENTRIES_WITH_FORMS = 400
# Up to here FLINT's whole product is quicker than Python's loop over the entries of its diagonal.
_MOST_ROWS_IN_A_TRACE = 100


class _Bare(NamedTuple):
    """The entries of a matrix as the inner loop of descent takes them."""

    values: list[Any]
    """Rationals and balls, with None for an exact 0."""
    fineness: int
    has_forms: bool


class Matrix:
    """Indices count from 0 here. A `flat` matrix is a list: one row that may also stand for a column."""

    __slots__ = ("_bare", "_cells", "_rational", "cols", "flat", "rows")

    def __init__(self, rows: int, cols: int, content: list[Number] | fmpq_mat, flat: bool = False) -> None:
        self.rows, self.cols, self.flat = rows, cols, flat
        self._bare: _Bare | None = None
        self._cells: list[Number] | None = content if type(content) is list else None
        self._rational: Any = None if type(content) is list else content

    @staticmethod
    def of(rows: Sequence[Sequence[Number | int]]) -> Matrix:
        return Matrix(len(rows), len(rows[0]), [Number.of(entry) for row in rows for entry in row])

    @staticmethod
    def vector(entries: Iterable[Number]) -> Matrix:
        cells = list(entries)
        return Matrix(1, len(cells), cells, flat=True)

    @staticmethod
    def filled(rows: int, cols: int, entry: Number = ZERO) -> Matrix:
        limits.ENTRIES.enforce(rows * cols)
        return Matrix(rows, cols, [entry] * (rows * cols))

    @staticmethod
    def diagonal(entries: Sequence[Number]) -> Matrix:
        limits.ENTRIES.enforce((size := len(entries)) ** 2)
        return Matrix(size, size, [entries[i] if i == j else ZERO for i in range(size) for j in range(size)])

    @staticmethod
    def identity(size: int) -> Matrix:
        limits.DIMENSION.enforce(size)
        return Matrix.diagonal([ONE] * size)

    @staticmethod
    def stack(rows: Sequence[Matrix]) -> Matrix:
        return Matrix(len(rows), len(rows[0]), [cell for row in rows for cell in row.cells])

    @property
    def cells(self) -> list[Number]:
        """The entries, row after row."""
        if self._cells is None:
            self._cells = list(map(Number, self._rational.entries()))
        return self._cells

    @property
    def rational(self) -> Any:
        """FLINT's matrix if every entry is rational, else None."""
        if self._rational is None and self._cells and type(self._cells[0].value) is fmpq:
            entries = [cell.value for cell in self._cells]
            if set(map(type, entries)) == {fmpq}:
                self._rational = fmpq_mat(self.rows, self.cols, entries)
        return self._rational

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def size_in_words(self) -> str:
        return f"a list of {self.cols}" if self.flat else f"{self.rows} × {self.cols}"

    @property
    def is_vector(self) -> bool:
        return self.rows == 1 or self.cols == 1

    @property
    def is_symbolic(self) -> bool:
        return self._rational is None and any(cell.is_symbolic for cell in self.cells)

    @property
    def T(self) -> Matrix:
        if self._rational is not None:
            return Matrix(self.cols, self.rows, self._rational.transpose())
        return Matrix(self.cols, self.rows, [cell for j in range(self.cols) for cell in self.cells[j :: self.cols]])

    def __len__(self) -> int:
        return self.rows * self.cols

    def __getitem__(self, index: tuple[int, int]) -> Number:
        return self.cells[index[0] * self.cols + index[1]]

    def row(self, i: int) -> Matrix:
        if self._cells is None:
            return Matrix.vector(Number(self._rational[i, j]) for j in range(self.cols))
        return Matrix.vector(self._cells[i * self.cols : (i + 1) * self.cols])

    def column(self, j: int) -> Matrix:
        return Matrix.vector(self.cells[j :: self.cols])

    def each_row(self) -> list[Matrix]:
        cells, width = self.cells, self.cols
        return [Matrix(1, width, cells[at : at + width], flat=True) for at in range(0, len(cells), width)]

    def reshaped(self, rows: int, cols: int, flat: bool = False) -> Matrix:
        if (rows, cols, flat) == (self.rows, self.cols, self.flat):
            return self
        if self._cells is None and (rows, cols) == (self.rows, self.cols):
            return Matrix(rows, cols, self._rational, flat)
        if self._cells is None and (cols, rows) == (self.rows, self.cols) and self.is_vector:
            return Matrix(rows, cols, self._rational.transpose(), flat)
        return Matrix(rows, cols, self.cells, flat)

    def flattened(self) -> Matrix:
        return self.reshaped(1, len(self), flat=True)

    def repeated(self, rows: int) -> Matrix:
        """This list as each of `rows` rows."""
        limits.ENTRIES.enforce(rows * len(self))
        if rows * len(self) <= _MOST_ENTRIES_WITH_FORMS:
            return Matrix(rows, len(self), self.cells * rows)
        if self.rational is not None:
            return Matrix.filled(rows, 1, ONE) @ self.reshaped(1, len(self))
        return Matrix(rows, len(self), [cell.bare() for cell in self.cells] * rows)

    def map(self, function: Callable[..., Number], *others: Matrix) -> Matrix:
        for other in others:
            if other.shape != self.shape:
                raise InputError(f"the shapes do not fit: {self.size_in_words} beside {other.size_in_words}")
        cells = map(function, self.cells, *[other.cells for other in others])
        if len(self) > _MOST_ENTRIES_WITH_FORMS:
            cells = map(Number.bare, cells)
        return Matrix(self.rows, self.cols, list(cells), self.flat)

    def map_rows(self, function: Callable[..., Matrix], *others: Matrix) -> Matrix:
        rows = Matrix.stack([*map(function, self.each_row(), *(other.each_row() for other in others))])
        return rows.flattened() if self.flat else rows

    def times(self, other: Matrix) -> Matrix:
        """The product entry by entry."""
        return self.map(operator.mul, other)

    def __add__(self, other: Matrix) -> Matrix:
        if self._is_rational_like(other):
            return Matrix(self.rows, self.cols, self._rational + other._rational, self.flat)
        return self.map(operator.add, other)

    def _is_rational_like(self, other: Matrix) -> bool:
        is_alike = self.rows == other.rows and self.cols == other.cols
        return is_alike and self.rational is not None and other.rational is not None

    def __neg__(self) -> Matrix:
        if self._rational is not None:
            return Matrix(self.rows, self.cols, -self._rational, self.flat)
        return self.map(operator.neg)

    def __sub__(self, other: Matrix) -> Matrix:
        if self._is_rational_like(other):
            return Matrix(self.rows, self.cols, self._rational - other._rational, self.flat)
        return self.map(operator.sub, other)

    def __mul__(self, scale: Number | int) -> Matrix:
        factor = Number.of(scale)
        if factor.is_rational and self.rational is not None:
            return Matrix(self.rows, self.cols, self._rational * factor.value, self.flat)
        return self.map((factor if len(self) <= _MOST_ENTRIES_WITH_FORMS else factor.bare()).__mul__)

    def __truediv__(self, scale: Number | int) -> Matrix:
        divisor = Number.of(scale)
        if self._rational is not None and divisor.is_rational and divisor.value:
            return Matrix(self.rows, self.cols, self._rational / divisor.value, self.flat)
        return self * divisor.reciprocal()

    def __matmul__(self, other: Matrix) -> Matrix:
        if self.cols != other.rows:
            raise InputError(
                f"the shapes do not fit: {self.size_in_words} times {other.size_in_words}",
                hint="is a transpose missing?",
            )
        limits.ENTRIES.enforce(self.rows * other.cols)
        if self.rational is not None and other.rational is not None:
            return Matrix(self.rows, other.cols, self._rational * other._rational)
        if len(self) * other.cols > _MOST_PRODUCTS_WITH_FORMS:
            if all(cell.value is not None for cell in self.cells + other.cells):
                return self._ball_product(other)
            limits.EXPRESSION.enforce(len(self) * other.cols)
        if not (self._as_bare().has_forms or other._as_bare().has_forms):
            return self._plain_product(other)
        rows = [self.cells[start : start + self.cols] for start in range(0, len(self), self.cols)]
        columns = [other.cells[j :: other.cols] for j in range(other.cols)]
        return Matrix(self.rows, other.cols, [dot(row, column) for row in rows for column in columns])

    def balls(self) -> Any:
        return arb_mat(self.rows, self.cols, [cell.ball for cell in self.cells])

    def fineness(self) -> int:
        return self._as_bare().fineness

    def _as_bare(self) -> _Bare:
        if self._bare is None:
            values: list[Any] = []
            fineness, has_forms = 0, False
            for cell in self.cells:
                value = cell.value
                bits = value.height_bits() if type(value) is fmpq else cell.depth
                values.append(None if type(value) is fmpq and not value else value)
                fineness, has_forms = bits if bits > fineness else fineness, has_forms or cell.form is not None
            self._bare = _Bare(values, fineness, has_forms)
        return self._bare

    def _ball_product(self, other: Matrix) -> Matrix:
        depth = max(self.fineness(), other.fineness())
        balls = (self.balls() * other.balls()).entries()
        return Matrix(self.rows, other.cols, [ZERO if ball.is_zero() else Number(ball, None, depth) for ball in balls])

    def _plain_product(self, other: Matrix) -> Matrix:
        """Of rationals and bare balls, which is the inner loop of descent. An exact 0 stays one."""
        depth, width = max(self.fineness(), other.fineness()), self.cols
        left, right = self._as_bare().values, other._as_bare().values
        columns, cells = [right[j :: other.cols] for j in range(other.cols)], []
        for start in range(0, len(left), width):
            row = [(at, a) for at, a in enumerate(left[start : start + width]) if a is not None]
            for column in columns:
                entry: Any = None
                for at, a in row:
                    if (b := column[at]) is not None:
                        entry = product_of(a, b) if entry is None else entry + product_of(a, b)
                cells.append(ZERO if entry is None else Number(entry, None, 0 if type(entry) is fmpq else depth))
        return Matrix(self.rows, other.cols, cells)

    def dot(self, other: Matrix) -> Number:
        """The sum of the products of matching entries."""
        if min(self.rows, self.cols) <= _MOST_ROWS_IN_A_TRACE and self._is_rational_like(other):
            wide, tall = (self, other.T) if self.rows <= self.cols else (self.T, other)
            return Number(_trace(wide._rational * tall._rational))
        if len(self) > _MOST_ENTRIES_WITH_FORMS and self.rational is not None and other.rational is not None:
            return (self.flattened() @ other.reshaped(len(other), 1))[0, 0]
        return dot(self.cells, other.cells)

    def squared_norm(self) -> Number:
        return self.dot(self)

    def sum(self) -> Number:
        return total(self.cells)

    def row_sums(self) -> Matrix:
        return (self @ Matrix.filled(self.cols, 1, ONE)).flattened()

    def column_sums(self) -> Matrix:
        return (Matrix.filled(1, self.rows, ONE) @ self).flattened()

    def trace(self) -> Number:
        return total(self.cells[:: self.cols + 1]) if self._rational is None else Number(_trace(self._rational))

    def is_negligible(self) -> bool:
        if self._rational is not None:
            return bool(self._rational == fmpq_mat(self.rows, self.cols))
        return all(cell.is_negligible() for cell in self.cells)

    def __repr__(self) -> str:
        return f"Matrix({[row.cells for row in self.each_row()]})"


def _trace(square: Any) -> fmpq:
    found: fmpq = square[0, 0]
    for i in range(1, square.nrows()):
        found += square[i, i]
    return found
