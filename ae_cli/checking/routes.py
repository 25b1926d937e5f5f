"""Checking a solution by other ways, as a careful author does."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key, Route
from ae_cli.numeric.precision import proved
from ae_cli.support.errors import NoValue

_MOST_RUNS_OF_A_ROUTE = 12


class RouteRun(NamedTuple):
    address: str
    words: str
    holds: bool


def run_routes(graph: Graph, keys: Iterable[Key]) -> list[RouteRun]:
    """The routes that apply to these evaluated keys."""
    runs, tries = [], Counter[tuple[str, Route]]()
    for key in keys:
        if not key.quantity.routes or graph.is_given(key):
            continue
        address = key.address
        for route in key.quantity.routes:
            tries[key.part, route] += 1
            if tries[key.part, route] <= _MOST_RUNS_OF_A_ROUTE and (holds := _run(graph, key, route)) is not None:
                runs.append(RouteRun(address, route.words, holds))
    return runs


def _run(graph: Graph, key: Key, route: Route) -> bool | None:
    def compare() -> bool | None:
        other = route.function(graph.scope(key.part), *key.indices)
        if other is None or route.is_a_condition:
            return other if other is None else bool(other)
        return values.agree(graph.get(key), other)

    try:
        return proved(compare)
    except NoValue:
        return None  # It needs something that this problem does not have, so it was not run.
