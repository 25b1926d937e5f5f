"""Answers that show no step taken, so that nothing is carried from them or to them."""

from collections.abc import Iterable

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Written
from ae_cli.judging.resemblance import is_only_of_the_wrong_length
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix

_PLAINEST = frozenset((0.0, 1.0, -1.0))


def is_all_zero(value: Numeric) -> bool:
    return linalg.is_zero(values.flat(value))


def is_impossible(written: Written, true: Numeric) -> bool:
    pairs = zip(written.entries, values.cells(true), strict=True)
    return any(entry.value.is_infinite and not cell.is_infinite for entry, cell in pairs)


def entries_of(value: Numeric) -> set[float]:
    return {float(cell) for cell in values.cells(value) if cell.value is not None}


def is_trivial(written: Written, true: Numeric, made_up: Iterable[float]) -> bool:
    """Whether it spares the work that the true value calls for: S = I, say, or what only repeats such entries."""
    stated, cells = written.value, values.cells(true)
    if any(cell.value is None for cell in cells + values.cells(stated)):
        return False
    if is_only_of_the_wrong_length(written, true):
        return False
    plain = _PLAINEST | set(made_up)
    if entries_of(stated) <= plain and not entries_of(true) <= plain and (len(cells) > 1 or plain != _PLAINEST):
        return True
    is_square = isinstance(stated, Matrix) and isinstance(true, Matrix) and true.rows == true.cols > 1
    return is_square and linalg.is_diagonal(values.as_matrix(stated)) and not linalg.is_diagonal(values.as_matrix(true))


def repeats(written: Written, true: Numeric, shown: Numeric, its_true: Numeric) -> bool:
    """Whether it is a copy of another value, where the right answer is not that value's."""
    is_alike = values.extents(shown) == values.extents(true) == values.extents(its_true)
    return is_alike and values.same(written.value, shown) and not values.same(true, its_true)
