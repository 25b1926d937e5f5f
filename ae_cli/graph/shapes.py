"""What kind of value a quantity holds: how a given is read into it, and how it appears in formulas and output."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Dims, Value
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.sizes import size_of
from ae_cli.support import limits
from ae_cli.support.errors import Misfit
from ae_cli.support.text import listed, quoted

POINT_AXIS = "n"
_TANGENT_OF_A_DEGREE = Number.of(1, 50)


class Context(Protocol):
    """What reading a given needs of the part that it stands in."""

    def evaluate(self, node: Node) -> Value: ...

    def size(self, axis: str) -> int | None: ...


class Shape:
    """Any value, as it is. The author's own names have this shape."""

    description = "any value"
    axes: tuple[str | None, str | None] = (None, None)
    """The quantities that its rows and its columns are counted by."""
    is_count = False
    are_sizes = False
    is_shared = False
    """Whether one row may stand for every point."""
    is_value = True
    """False for a structure, such as a list of layers, that no formula can read."""
    drawn_fields: tuple[str, ...] = ()
    """The fields of such a structure that a variant draws anew."""

    @property
    def has_a_row_for_each_point(self) -> bool:
        return self.axes[0] == POINT_AXIS

    @property
    def is_per_point(self) -> bool:
        return POINT_AXIS in self.axes

    def read(self, node: Node, s: Context) -> Any:
        return self.accept(s.evaluate(node), s)

    def accept(self, value: Value, s: Context) -> Any:
        return value

    def held(self, value: Value) -> Any:
        """The result of one of our own formulas, as the quantity holds it."""
        return value

    def present(self, held: Any) -> Value:
        value: Value = held
        return value

    def pick(self, value: Value, indices: tuple[int, ...]) -> Value:
        return values.pick(value, indices)

    def too_coarse(self, written: Value, true: Value) -> str | None:
        """Why a rounded answer does not do, though each of its digits is right."""
        return None


ANY_VALUE = Shape()


def as_rows(value: Value, dims: Dims) -> Matrix:
    """One item of these sizes, or a list of them, with a flat row for each. An item may be written flat too."""
    stated, size = values.extents(values.numeric(value)), math.prod(dims)
    for item in (values.without_ones(dims), (size,)):
        if item in (stated, stated[1:]):
            entries = values.flat(value)
            return entries.reshaped(len(entries) // size, size)
    wanted = values.dims_in_words(values.without_ones(dims))
    raise Misfit(
        f"must be {wanted or 'one number'}, or a list of those, not {values.size_in_words(values.numeric(value))}",
        hint="values nest as point, channel, row, column" if len(values.without_ones(dims)) > 2 else "",
    )


@dataclass(frozen=True, eq=False)
class Bounds:
    words: str = ""
    admits: Callable[[Number], bool] = lambda x: True

    def check(self, x: Number) -> Number:
        if x.is_infinite and self is not EXTENDED:
            raise Misfit("must be finite, not inf")
        if not x.is_symbolic and not self.admits(x):
            raise Misfit(f"must be {self.words}, not {spelling.brief(x)}")
        return x


REAL = Bounds()
EXTENDED = Bounds()
POSITIVE = Bounds("positive", lambda x: x > 0)
NOT_NEGATIVE = Bounds("non-negative", lambda x: x >= 0)
PROBABILITY = Bounds("between 0 and 1", lambda x: x > 0 and x < 1)


class Scalar(Shape):
    def __init__(self, bounds: Bounds = REAL) -> None:
        self.bounds = bounds
        self.description = f"a number, {bounds.words}" if bounds.words else "a number"

    def accept(self, value: Value, s: Context) -> Number:
        if values.extents(values.numeric(value)):
            raise Misfit(f"must be one number, not {values.size_in_words(values.numeric(value))}")
        return self.bounds.check(values.as_number(value))

    def held(self, value: Value) -> Number:
        return values.as_number(value)


class Count(Shape):
    description = "a whole number"
    is_count = True

    def __init__(self, least: int = 1, limit: limits.Limit | None = None, may_be_a_symbol: bool = False) -> None:
        self.least, self.limit, self.may_be_a_symbol = least, limit, may_be_a_symbol

    def accept(self, value: Value, s: Context) -> int:
        number = Scalar().accept(value, s)
        if number.is_symbolic and self.may_be_a_symbol:
            if not all(symbol.is_integer for symbol in number.form.free_symbols):
                raise Misfit("must be a whole number", hint="declare its symbols so, as in `symbols: {h: whole}`")
            return size_of(number.form)
        if not number.is_rational or number.value.q != 1 or number < self.least:
            raise Misfit(f"must be a whole number, {self.least} or more, not {spelling.brief(number)}")
        if self.limit:
            self.limit.enforce(int(number.value.p))
        return int(number.value.p)

    def held(self, value: Value) -> int:
        number = values.as_number(value)
        return size_of(number.form) if number.is_symbolic else values.as_integer(number)

    def present(self, held: int) -> Value:
        return Number.of(held)


class Word(Shape):
    def __init__(self, *options: str) -> None:
        self.options = options
        self.description = listed([f"`{option}`" for option in options], "or")

    def read(self, node: Node, s: Context) -> Any:
        return self.accept(syntax.source(node).replace(" ", ""), s)

    def accept(self, value: Value, s: Context) -> Any:
        word = values.word(value)
        for option in self.options:
            if option.lower() == word:
                return option
        raise Misfit(f"must be {self.description}, not {quoted(word or 'a number')}")


class Flag(Word):
    def __init__(self) -> None:
        super().__init__("true", "false")

    def accept(self, value: Value, s: Context) -> bool:
        word = values.word(value) or ""
        return bool(super().accept({"yes": "true", "no": "false"}.get(word, word), s) == "true")


class Grid(Shape):
    """A matrix. A flat list is its one row, or its one column if `upright`."""

    def __init__(
        self,
        rows: str | None = None,
        cols: str | None = None,
        *,
        upright: bool = False,
        bounds: Bounds = REAL,
        check: Callable[[Matrix], Matrix] | None = None,
    ) -> None:
        self.axes, self.upright, self.bounds, self.check = (rows, cols), upright, bounds, check
        self.description = f"a matrix, {rows} × {cols}" if rows and cols else "a matrix"

    def accept(self, value: Value, s: Context) -> Matrix:
        matrix = self.arranged(values.as_matrix(value), s)
        if self.bounds.words or matrix.rational is None:
            matrix.map(self.bounds.check)
        return self.check(matrix) if self.check else matrix

    def arranged(self, matrix: Matrix, s: Context) -> Matrix:
        limits.DIMENSION.enforce(matrix.cols)
        return self.held(matrix)

    def held(self, value: Value) -> Matrix:
        matrix = values.as_matrix(value)
        return matrix.reshaped(len(matrix), 1) if matrix.flat and self.upright else matrix.reshaped(*matrix.shape)

    def present(self, held: Matrix) -> Value:
        return held.reshaped(*held.shape)


class Weights(Grid):
    """A matrix in which one index picks an entry if there is only one row."""

    def pick(self, value: Value, indices: tuple[int, ...]) -> Value:
        is_an_entry = isinstance(value, Matrix) and value.rows == 1 and len(indices) == 1
        return values.pick(values.flat(value) if is_an_entry else value, indices)


class Vector(Grid):
    def __init__(
        self, length: str | None = None, bounds: Bounds = REAL, check: Callable[[Matrix], Matrix] | None = None
    ) -> None:
        super().__init__(None, length, bounds=bounds, check=check)
        self.description = f"a list of {length}" if length else "a list"

    def arranged(self, matrix: Matrix, s: Context) -> Matrix:
        if not matrix.is_vector:
            raise Misfit(f"must be a flat list, not {matrix.size_in_words}")
        return matrix.flattened()

    def held(self, value: Value) -> Matrix:
        matrix = values.as_matrix(value)
        assert matrix.is_vector, f"a rule for a list gave {matrix.size_in_words}"
        return matrix.flattened()

    def present(self, held: Matrix) -> Value:
        return held.flattened()


class Counts(Vector):
    """A list of whole numbers, such as positions, of which an answer must have each exactly."""

    is_count = True

    def __init__(self, length: str | None = None, least: int = 1) -> None:
        words = f"whole numbers, {least} or more"
        super().__init__(length, Bounds(words, lambda x: x.is_rational and x.value.q == 1 and x >= least))


class Direction(Vector):
    """A list that names a line."""

    def too_coarse(self, written: Value, true: Value) -> str | None:
        stated, line = values.flat(written), values.flat(true)
        if len(stated) != len(line) or stated.is_symbolic:
            return None
        along = stated.dot(line)
        if along * along * (1 + _TANGENT_OF_A_DEGREE * _TANGENT_OF_A_DEGREE) >= stated.dot(stated) * line.dot(line):
            return None
        return "it has too few figures: as written, it points more than a degree away"


class PerPoint(Grid):
    """A row for each point. A flat list is one point, unless there are several and it has an entry for each."""

    def __init__(self, cols: str | None = None, bounds: Bounds = REAL) -> None:
        super().__init__(POINT_AXIS, cols, bounds=bounds)
        self.description = f"a row of {cols} for each point" if cols else "a row for each point"

    def arranged(self, matrix: Matrix, s: Context) -> Matrix:
        if matrix.flat and len(matrix) > 1 and s.size(POINT_AXIS) == len(matrix):
            return matrix.reshaped(len(matrix), 1)
        return super().arranged(matrix, s)


class PerPointOrShared(PerPoint):
    """A flat list as long as a row's `width` is the row of every point, however many they are."""

    is_shared = True

    def __init__(self, width: Callable[[Any], int | None], bounds: Bounds = REAL) -> None:
        super().__init__(bounds=bounds)
        self._width, self.description = width, "a row for each point, or one for all"

    def arranged(self, matrix: Matrix, s: Context) -> Matrix:
        arranged = super().arranged(matrix, s)
        is_one_row = matrix.flat and arranged.rows > 1 and self._width(s) == len(matrix)
        return self.held(matrix) if is_one_row else arranged


class MatrixPerPoint(Shape):
    description = "a matrix for each point"

    def accept(self, value: Value, s: Context) -> values.Stack:
        return value if isinstance(value, tuple) else (Grid().accept(value, s),)
