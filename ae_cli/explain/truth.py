"""A shown step cannot be false: each line of working is held to the rule's value, and to the lines that use it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.values import Numeric, Value
from ae_cli.graph.references import Symbol, notation_of
from ae_cli.graph.working import Cell, Item, Line, Term
from ae_cli.numeric import symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import CannotTell

_POINT = re.compile(r"point\(([0-9]+)\),?")
_LAST_PICK = re.compile(r"(?<=[\[,])([0-9]+)\]$")


class _Reading(NamedTuple):
    """A value as a piece of what its symbol stands for when it has no point and no pick."""

    stem: str
    path: tuple[int, ...]
    value: Value

    @staticmethod
    def of(symbol: Symbol, value: Value) -> "_Reading":
        name = notation_of(symbol).name
        path = [*map(int, _POINT.findall(name) + _LAST_PICK.findall(name))]
        stem = _LAST_PICK.sub("]", _POINT.sub("", name)).replace(",]", "]").replace("[]", "")
        return _Reading(stem, tuple(path), value)

    def against(self, other: "_Reading") -> bool | None:
        """Whether the two agree, or None if neither is a piece of the other."""
        piece, whole = (self, other) if len(self.path) >= len(other.path) else (other, self)
        if not self.stem or self.stem != other.stem or piece.path[: len(whole.path)] != whole.path:
            return None
        found = _piece(whole.value, piece.path[len(whole.path) :])
        return None if found is None else coincide(piece.value, found)


def _piece(value: Value, path: Sequence[int]) -> Value | None:
    for position in path:
        pieces: Sequence[Value] = value if isinstance(value, tuple) else ()
        if isinstance(value, Matrix):
            pieces = value.cells if value.rows == 1 else value.each_row()
        if not 0 < position <= len(pieces):
            return None
        value = pieces[position - 1]
    return value


def _are_equal(first: Number, second: Number) -> bool:
    if first.value is not None and second.value is not None:
        return bool(first.ball.overlaps(second.ball))
    with suppress(CannotTell):
        return symbolic.equal(first, second)
    return True


def coincide(first: Value, second: Value) -> bool | None:
    if isinstance(first, (str, bool)) or isinstance(second, (str, bool)):
        return first == second
    ours, theirs = values.cells(first), values.cells(second)
    return all(map(_are_equal, ours, theirs)) if len(ours) == len(theirs) else None


def states(line: Line, value: Term) -> bool:
    """Whether the line ends in that very value, under its symbol."""
    ours, theirs = _Reading.of(line.symbol, line.result), _Reading.of(value.symbol, value.value)
    is_alike = ours[:2] == theirs[:2] and notation_of(line.symbol)[1:] == notation_of(value.symbol)[1:]
    return is_alike and bool(coincide(line.result, value.value))


def _is_among(result: Numeric, value: Numeric) -> bool:
    """For a result under another symbol, such as a transpose, or one point's row."""
    cells = values.cells(value)
    return all(any(_are_equal(entry, cell) for cell in cells) for entry in values.cells(result))


def verdicts(working: Sequence[Item], found: Term | None) -> Iterator[tuple[Line, bool | None]]:
    """For each line, whether all that it can be set against agrees, or None if there is nothing.

    `found` is the value that the rule gave, under its symbol.
    """
    lines = [(at, item) for at, item in enumerate(working) if isinstance(item, Line)]
    for at, line in lines:
        reading, tests = _Reading.of(line.symbol, line.result), list[bool | None]()
        if line.expected is not None:
            tests.append(coincide(line.result, line.expected))
        tests += [reading.against(other) for other in _later_uses(reading, working[at + 1 :])]
        if found:
            tests.append(reading.against(_Reading.of(found.symbol, found.value)))
            is_numeric = not isinstance(line.result, (str, bool)) and not isinstance(found.value, (str, bool))
            if at == lines[-1][0] and is_numeric and all(each is None for each in tests):
                tests.append(_is_among(values.numeric(line.result), values.numeric(found.value)))
        known = [each for each in tests if each is not None]
        yield line, all(known) if known else None


def _later_uses(reading: _Reading, later: Sequence[Item]) -> Iterator[_Reading]:
    """Up to the next line that gives its symbol another meaning."""
    for item in later:
        if isinstance(item, Cell) and item.series.counts_points:
            cell = _Reading.of(item.symbol, item.value)
            yield cell._replace(path=(item.row, *cell.path))
        elif isinstance(item, Line):
            yield from (_Reading.of(term.symbol, term.value) for term in item.terms.values())
            again = _Reading.of(item.symbol, item.result)
            if again[:2] == reading[:2]:
                return
            yield again
