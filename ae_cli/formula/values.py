"""What a formula or a quantity can be worth, and how to reach its entries."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from ae_cli.numeric import linalg, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError
from ae_cli.support.text import counted

T = TypeVar("T")

Stack: TypeAlias = tuple[Matrix, ...]
"""One matrix for each point."""
Numeric: TypeAlias = Number | Matrix | Stack
Value: TypeAlias = Numeric | str | bool
Nested: TypeAlias = "T | list[Nested[T]]"


def word(value: Value) -> str | None:
    """The value as a word, if it is one."""
    return str(value).lower() if isinstance(value, str | bool) else None


def numeric(value: Value) -> Numeric:
    if isinstance(value, str | bool):
        raise InputError(f"`{word(value)}` is a word, and a number is needed here")
    return value


def as_matrix(value: Value) -> Matrix:
    value = numeric(value)
    if isinstance(value, tuple):
        if len(value) > 1:
            raise InputError("this is a list of matrices, and one matrix is needed here", hint="pick one with an index")
        return value[0]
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
        return [cell for matrix in value for cell in matrix.cells]
    return [value] if isinstance(value, Number) else value.cells


def flat(value: Value) -> Matrix:
    """Every entry, as one list."""
    return Matrix.vector(cells(numeric(value)))


def with_cells(like: Numeric, entries: Sequence[Number]) -> Numeric:
    if isinstance(like, Number):
        return entries[0]
    if isinstance(like, Matrix):
        return Matrix(like.rows, like.cols, list(entries), like.flat)
    size = len(like[0])
    return tuple(Matrix(*like[0].shape, list(entries[at : at + size])) for at in range(0, len(entries), size))


def mapped(value: Numeric, function: Callable[[Number], Number]) -> Numeric:
    if isinstance(value, Number):
        return function(value)
    return value.map(function) if isinstance(value, Matrix) else tuple(matrix.map(function) for matrix in value)


def extents(value: Numeric) -> tuple[int, ...]:
    """The sizes that show when the value is written out: a one-row matrix is a list, a list of one a number."""
    if isinstance(value, Number):
        return ()
    full = (len(value), *value[0].shape) if isinstance(value, tuple) else value.shape
    return tuple(size for size in full if size > 1)


def nested(value: Numeric, convert: Callable[[Number], T]) -> "Nested[T]":
    items: list[Nested[T]] = [convert(cell) for cell in cells(value)]
    for size in reversed(extents(value)):
        items = [items[at : at + size] for at in range(0, len(items), size)]
    return items[0]


def as_text(value: Value, spell: Callable[[Number], str] = spelling.brief, most: int | None = None) -> str:
    """The value in the formula language, with lists cut short after `most` items."""

    def joined(item: "Nested[str]") -> str:
        if isinstance(item, str):
            return item
        shown = [*map(joined, item[:most])]
        return f"[{', '.join([*shown, '...'] if len(item) > len(shown) else shown)}]"

    return word(value) or joined(nested(numeric(value), spell))


def size_in_words(value: Numeric) -> str:
    match extents(value):
        case ():
            return "one number"
        case (size,) if not isinstance(value, Matrix) or value.flat:
            return f"a list of {size}"
        case sizes:
            return " × ".join(map(str, value.shape if isinstance(value, Matrix) else sizes))


def same(left: Value, right: Value) -> bool:
    if isinstance(left, str | bool) or isinstance(right, str | bool):
        return word(left) == word(right)
    return extents(left) == extents(right) and linalg.equal(flat(left), flat(right))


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
