"""The scope that a working is written in: it knows which point to work, and which rows are wanted."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from ae_cli.explain.calculations import reads
from ae_cli.explain.walk import if_possible
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope, Target, View

T = TypeVar("T")


class Telling(Scope):
    def __init__(self, graph: Graph, part: str, asked: Sequence[Target]) -> None:
        super().__init__(graph, graph.setups[part])
        needed = graph.closure(target.key for target in asked)
        named = [*asked, *(target for key in needed for target in reads(graph, key))]
        self._named = [target for target in named if target.key.part == part]
        self.last_step = max((key.step or 0 for key in needed if key.part == part), default=0)
        of_points = [each for each in self._named if each.shape.is_per_point and not graph.is_given(each.key)]
        picked = {each.picks[:1] for each in of_points}
        has_one_pick = len(picked) == 1 and () not in picked
        self.is_about_one_point = has_one_pick and len(of_points) == len(self._named)
        """Whether nothing is asked but of the point that is worked."""
        if has_one_pick:
            self.worked_point = min(picked.pop()[0], self.size("n") or 1) - 1
        else:
            choose, own = graph.catalogue.subject.teaching().instructive_point, [k for k in needed if k.part == part]
            self.worked_point = if_possible(lambda: choose(View(graph.scope(part), own))) or 0

    def without_its_step(self, quantity: Quantity[T], *indices: Any) -> T:
        return self.quote(quantity, *indices)

    def wanted_rows(self, quantity: Quantity[Any]) -> Collection[int] | None:
        picks = [target.picks for target in self._named if target.key.quantity is quantity]
        return sorted({each[0] - 1 for each in picks}) if all(picks) else None
