"""What a formula or a quantity can be worth, and how to reach its entries."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from ae_cli.numeric import linalg, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError
from ae_cli.support.text import counted

T = TypeVar("T")

Stack: TypeAlias = tuple["Matrix | Stack", ...]
"""A value with three axes or more, such as a matrix for each point, or the channels of an image."""
Dims: TypeAlias = tuple[int, ...]
Numeric: TypeAlias = Number | Matrix | Stack
Value: TypeAlias = Numeric | str | bool
Nested: TypeAlias = "T | list[Nested[T]]"


class MatrixForm(str):
    """A value at any size, as a formula in the problem's symbols. Like a word, it has no digits."""


def word(value: Value) -> str | None:
    """The value as text, if it is a word or a matrix form."""
    if isinstance(value, MatrixForm):
        return str(value)
    return str(value).lower() if isinstance(value, (str, bool)) else None


def is_a_word(value: Value) -> bool:
    return isinstance(value, (str, bool)) and not isinstance(value, MatrixForm)


def numeric(value: Value) -> Numeric:
    if isinstance(value, (str, bool)):
        raise InputError(f"`{word(value)}` is a word, and a number is needed here")
    return value


def as_matrix(value: Value) -> Matrix:
    if type(value) is Matrix:
        return value
    value = numeric(value)
    if isinstance(value, tuple):
        if len(value) > 1:
            raise InputError("this is a list of matrices, and one matrix is needed here", hint="pick one with an index")
        return as_matrix(value[0])
    return Matrix.vector([value]) if isinstance(value, Number) else value


def as_number(value: Value) -> Number:
    if isinstance(value, Number):
        return value
    matrix = as_matrix(value)
    if len(matrix) != 1:
        raise InputError(f"one number is needed here, and this is {matrix.size_in_words}")
    return matrix.cells[0]


def as_integer(value: Value) -> int:
    number = as_number(value)
    if not number.is_rational or number.value.q != 1:
        raise InputError("a whole number is needed here")
    return int(number.value.p)


def cells(value: Numeric) -> list[Number]:
    if isinstance(value, tuple):
        return [cell for item in value for cell in cells(item)]
    return [value] if isinstance(value, Number) else value.cells


def flat(value: Value) -> Matrix:
    """Every entry, as one list."""
    return Matrix.vector(cells(numeric(value)))


def with_cells(like: Numeric, entries: Sequence[Number]) -> Numeric:
    if isinstance(like, Number):
        return entries[0]
    if isinstance(like, Matrix):
        return Matrix(like.rows, like.cols, list(entries), like.flat)
    size = len(entries) // len(like)
    return tuple(_refilled(item, entries[at * size : (at + 1) * size]) for at, item in enumerate(like))


def _refilled(like: Matrix | Stack, entries: Sequence[Number]) -> Matrix | Stack:
    value = with_cells(like, entries)
    assert not isinstance(value, Number)
    return value


def mapped(value: Numeric, function: Callable[[Number], Number]) -> Numeric:
    if isinstance(value, Number):
        return function(value)
    return value.map(function) if isinstance(value, Matrix) else with_cells(value, [*map(function, cells(value))])


def extents(value: Numeric) -> Dims:
    """The sizes that show when the value is written out: a one-row matrix is a list, a list of one a number."""
    if isinstance(value, Number):
        return ()
    if isinstance(value, tuple):
        return without_ones((len(value), *extents(value[0])))
    if value.rows > 1:
        return (value.rows, value.cols) if value.cols > 1 else (value.rows,)
    return (value.cols,) if value.cols > 1 else ()


def without_ones(dims: Dims) -> Dims:
    return tuple(size for size in dims if size > 1)


def shaped(entries: Sequence[Number], dims: Dims) -> Matrix | Stack:
    """The entries, nested along those of the axes that are longer than one."""
    sizes = without_ones(dims)
    if len(sizes) < 2:
        return Matrix.vector(entries)
    if len(sizes) == 2:
        return Matrix(sizes[0], sizes[1], list(entries))
    step = math.prod(sizes[1:])
    return tuple(shaped(entries[at : at + step], sizes[1:]) for at in range(0, len(entries), step))


def matrices(value: Numeric) -> list[Matrix]:
    """A stack's matrices in turn, or the one that the value is."""
    return [each for item in value for each in matrices(item)] if isinstance(value, tuple) else [as_matrix(value)]


def as_table(value: Numeric) -> Matrix:
    """A matrix as it is, and a stack's matrices one under the other."""
    if not isinstance(value, tuple):
        return as_matrix(value)
    return Matrix.stack([row for matrix in matrices(value) for row in matrix.each_row()])


def dims_in_words(dims: Dims) -> str:
    return " × ".join(map(str, dims))


def nested(value: Numeric, convert: Callable[[Number], T]) -> "Nested[T]":
    items: list[Nested[T]] = [convert(cell) for cell in cells(value)]
    for size in reversed(extents(value)):
        items = [items[at : at + size] for at in range(0, len(items), size)]
    return items[0]


def as_text(value: Value, spell: Callable[[Number], str] = spelling.brief, most: int | None = None) -> str:
    """The value in the formula language, with lists cut short after `most` items."""
    return word(value) or _joined(nested(numeric(value), spell), most)


def _joined(item: "Nested[str]", most: int | None) -> str:
    if isinstance(item, str):
        return item
    shown = [_joined(each, most) for each in item[:most]]
    return f"[{', '.join([*shown, '...'] if len(item) > len(shown) else shown)}]"


def size_in_words(value: Numeric) -> str:
    match extents(value):
        case ():
            return "one number"
        case (size,) if not isinstance(value, Matrix) or value.flat:
            return f"a list of {size}"
        case sizes:
            return dims_in_words(value.shape if isinstance(value, Matrix) else sizes)


def same(left: Value, right: Value) -> bool:
    if isinstance(left, (str, bool)) or isinstance(right, (str, bool)):
        return word(left) == word(right)
    return left is right or (extents(left) == extents(right) and linalg.equal(flat(left), flat(right)))


def agree(left: Value, right: Value) -> bool:
    """Whether two routes have led to one value. This never decides a digit, so it asks no proof of equality."""
    if isinstance(left, (str, bool)) or isinstance(right, (str, bool)) or extents(left) != extents(right):
        return same(left, right)
    return all(
        same(a, b) if a.value is None or b.value is None else (a.bare() - b.bare()).is_negligible()
        for a, b in zip(cells(left), cells(right), strict=True)
    )


def pick(value: Value, indices: Sequence[int]) -> Value:
    """Indices count from 1. One index picks a row, or an entry of a flat list."""
    if not indices:
        return value
    value = numeric(value)
    if isinstance(value, Number):
        raise InputError("one number has no entries to pick from", hint="leave out the index")
    if isinstance(value, tuple) and len(value) == 1 and len(indices) == 2:
        value = value[0]
    elif isinstance(value, Matrix) and value.flat and len(indices) == 2 and 1 in indices:
        indices = [max(indices) if min(indices) > 0 else 0]
    items: Sequence[Value]
    if isinstance(value, tuple):
        items, noun = value, ("matrix", "matrices")
    elif isinstance(value, Matrix) and not value.flat:
        items, noun = value.each_row(), ("row", "rows")
    else:
        items, noun = cells(value), ("entry", "entries")
    if not 1 <= indices[0] <= len(items):
        raise InputError(f"index {indices[0]} is out of range: indices count from 1, over {counted(len(items), *noun)}")
    return pick(items[indices[0] - 1], indices[1:])


def sliced(value: Numeric, indices: Sequence[int | tuple[int | None, int | None]]) -> Numeric:
    """Each index is a position, or a first and a last that are both included. None is as far as it goes."""
    is_a_table = isinstance(value, Matrix) and not value.flat and (len(indices) == 2 or not value.is_vector)
    sizes = as_matrix(value).shape if is_a_table else extents(value) or (1,)
    if len(indices) > len(sizes):
        raise InputError(f"{size_in_words(value)} cannot take {len(indices)} indices")
    positions, dims = [0], []
    for axis, size in enumerate(sizes):
        index = indices[axis] if axis < len(indices) else (None, None)
        first, last = (index, index) if isinstance(index, int) else index
        first, last = 1 if first is None else first, size if last is None else last
        if not 1 <= first <= last <= size:
            raise InputError(f"{first}:{last} is out of range: a slice includes both ends, from 1 to {size}")
        positions = [position * size + at for position in positions for at in range(first - 1, last)]
        dims.append(last - first + 1)
    entries = cells(value)
    return shaped([entries[position] for position in positions], tuple(dims))
