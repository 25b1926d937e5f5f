"""Where more than one answer is right: which way somebody chose, and the values that follow from that."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.graph.answers import Claim, sheet_of
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Freedom, Key
from ae_cli.graph.scope import Scope, Target
from ae_cli.support.errors import InputError

Judge: TypeAlias = Callable[[Claim, Numeric], bool]
"""Whether a claim passes for a true value."""


class Choice(NamedTuple):
    """One occasion for a free choice."""

    part: str
    freedom: Freedom
    indices: tuple[Any, ...]


def choice_in(key: Key) -> Choice | None:
    freedom = key.quantity.freedom
    return Choice(key.part, freedom, () if freedom.spans_indices else key.indices) if freedom else None


def is_free(graph: Graph, choice: Choice) -> bool:
    """Whether it may have more than one right value here."""
    try:
        return not choice.freedom.is_forced(graph.scope(choice.part), *choice.indices)
    except InputError:
        return False


def is_of_rows_or_columns(target: Target) -> bool:
    """Whether it is a set of vectors, which we write as rows and most books as columns."""
    return bool(target.key.quantity.freedom and target.key.quantity.is_ranked and not target.picks)


def holds_as_printed(claim: Claim, true: Numeric) -> bool:
    return claim.written.holds(true)


def _constant(value: object, s: Scope) -> object:
    return value


class Choices:
    """The graph as it is after the free choices that some claims show. It is good for one precision only."""

    def __init__(self, graph: Graph, claims: Iterable[Claim], judge: Judge = holds_as_printed) -> None:
        self.graph, self._judge = graph, judge
        self._unfollowed: dict[Choice | None, Graph] = {}
        shown: dict[Choice, list[Claim]] = {}
        for claim in claims:
            if choice := choice_in(claim.target.key):
                shown.setdefault(choice, []).append(claim)
        for choice in sorted(shown, key=self._turn):
            if choice.freedom.is_followed:
                self.graph = self._after(choice, shown[choice])
            else:
                self._unfollowed[choice] = self._after(choice, shown[choice])

    def graph_for(self, key: Key) -> Graph:
        return self._unfollowed.get(choice_in(key), self.graph)

    def _turn(self, choice: Choice) -> tuple[Any, ...]:
        part = list(self.graph.setups).index(choice.part)
        return part, choice.indices, self.graph.catalogue.freedoms.index(choice.freedom)

    def _after(self, choice: Choice, claims: list[Claim]) -> Graph:
        if not is_free(self.graph, choice):
            return self.graph
        claims = sorted(claims, key=lambda claim: choice.freedom.shown_by.index(claim.target.key.quantity))
        best = self.graph
        # What was written may be no candidate at all, as when it holds inf or a symbol.
        with suppress(InputError):
            best_fit = self._fit(best, claims)
            if all(best_fit[:-1]):
                return best
            sheet = sheet_of(best, claims)
            for reading in choice.freedom.readings(best.scope(choice.part), sheet, *choice.indices) if sheet else ():
                if not self._is_open(reading):
                    break
                other = self.graph.pinned({key: partial(_constant, value) for key, value in reading.items()})
                if (fit := self._fit(other, claims)) > best_fit:
                    best, best_fit = other, fit
                if all(best_fit[:-1]):
                    break
        return best

    def _is_open(self, reading: Mapping[Key, Any]) -> bool:
        return not any(self.graph.is_given(key) or self.graph.is_pinned(key) for key in reading)

    def _fit(self, graph: Graph, claims: list[Claim]) -> tuple[float, ...]:
        """Which claims pass, the most telling first. Last comes nearness, so that a wrong one is shown its own sign."""
        passes, distance = [], 0.0
        for claim in claims:
            true = values.numeric(graph.value(claim.target))
            passes.append(self._judge(claim, true))
            if not passes[-1] and claim.written.fits(true):
                pairs = zip(claim.written.entries, values.cells(true), strict=True)
                distance += sum(
                    abs(float(entry.value) - float(cell))
                    for entry, cell in pairs
                    if entry.value.value is not None and cell.value is not None
                )
        return (*passes, -distance)
