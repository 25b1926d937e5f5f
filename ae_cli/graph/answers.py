"""Setting what somebody wrote against the graph, where more than one answer may be right."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Entry, Written
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key, Sheet
from ae_cli.graph.scope import Target
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError

T = TypeVar("T")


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


def choice_in(key: Key) -> Hashable:
    """Answers that share this are judged together, as one free choice, such as a sign, may run through them."""
    return key.part, key.indices, key.quantity.family.name


def by_choice(keys: Mapping[T, Key]) -> dict[Hashable, list[T]]:
    """Those that have more than one right value, under their `choice_in`."""
    kin: dict[Hashable, list[T]] = {}
    for name, key in keys.items():
        if key.quantity.choices:
            kin.setdefault(choice_in(key), []).append(name)
    return kin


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


def meant(graph: Graph, key: Key, sheet: Sheet, agrees: Callable[[Entry, Number], bool] = Entry.holds) -> Numeric:
    """Of the right values of `key`, the one that agrees with most of what is written for it."""
    best = whole(graph, key)
    if not key.quantity.choices or key not in sheet or any(cell.is_symbolic for cell in values.cells(best)):
        return best
    fewest = len(sheet[key]) + 1
    try:
        for choice in key.quantity.choices(graph.scope(key.part), sheet, *key.indices):
            candidate = values.with_cells(best, values.cells(values.numeric(choice)))
            pairs = zip(sheet[key], values.cells(candidate), strict=True)
            misses = sum(not agrees(entry, cell) for entry, cell in pairs if entry)
            if misses < fewest:
                best, fewest = candidate, misses
            if not misses:
                break
    except InputError:
        pass  # What was written is no candidate, as when it holds inf or a symbol.
    return best
