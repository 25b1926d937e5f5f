"""Setting what somebody wrote against the graph's values, entry by entry."""

from collections.abc import Iterable
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Entry, Written
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.numeric.number import Number


class Claim(NamedTuple):
    target: Target
    written: Written


def whole(graph: Graph, key: Key) -> Numeric:
    return values.numeric(graph.value(Target(key)))


def portion(target: Target, value: Numeric) -> Numeric:
    """The part of a quantity's whole value that the target picks."""
    return values.numeric(target.shape.pick(value, target.picks)) if target.picks else value


def positions(target: Target, value: Numeric) -> list[int]:
    """Where the picked entries lie among all of the value's."""
    count = len(values.cells(value))
    if not target.picks:
        return list(range(count))
    numbered = values.with_cells(value, [*map(Number.of, range(count))])
    return [values.as_integer(cell) for cell in values.cells(portion(target, numbered))]


def sheet_of(graph: Graph, claims: Iterable[Claim]) -> dict[Key, list[Entry | None]]:
    """The claims entry by entry. One of the wrong shape says nothing."""
    sheet: dict[Key, list[Entry | None]] = {}
    for target, written in claims:
        true = whole(graph, target.key)
        if written.fits(portion(target, true)):
            entries = sheet.setdefault(target.key, [None] * len(values.cells(true)))
            for position, entry in zip(positions(target, true), written.entries, strict=True):
                entries[position] = entry
    return sheet


def filled_in(value: Numeric, entries: Iterable[Entry | None]) -> Numeric:
    """The value, with what was written in place of its own entries."""
    pairs = zip(entries, values.cells(value), strict=True)
    return values.with_cells(value, [entry.value if entry else cell for entry, cell in pairs])
