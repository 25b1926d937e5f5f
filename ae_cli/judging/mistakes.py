"""Known mistakes, each made by putting a wrong value into the graph and seeing what follows."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ae_cli.errors import InputError
from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.formula.values import Value
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.quantity import Convention, Key, Slip
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.shapes import Shape
from ae_cli.numeric.precision import proved

# Beyond this a value is the end of a long iteration or of a large table, and is not worked by hand.
_LARGEST_CLOSURE = 300
_MOST_ENTRIES = 2_000


class Mistake(NamedTuple):
    key: Key
    words: str
    setting: str = ""
    """The convention under which it would be no mistake, as in `points: sum`."""


class Mistakes:
    """The mistakes that can be made in one graph. Each one's consequences are worked out once, on demand."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._pins: dict[Mistake, Pin] = {}
        self._at: dict[Key, list[Mistake]] = {}
        self._graphs: dict[tuple[Mistake, ...], Graph] = {}

    def behind(self, key: Key) -> list[Mistake]:
        """Those that bear on an evaluated key: another convention first, then the slips from the nearest on."""
        closure = self.graph.closure([key])
        if not is_by_hand(self.graph, closure):
            return []
        for each in closure:
            if each not in self._at:
                self._at[each] = proved(lambda each: list(self._made_at(each)), each)
        return sorted((mistake for each in closure for mistake in self._at[each]), key=lambda each: not each.setting)

    def _made_at(self, key: Key) -> Iterator[Mistake]:
        quantity, scope = key.quantity, self.graph.scope(key.part)
        if isinstance(quantity, Convention):
            shape = quantity.shape or Shape()
            for option, words in quantity.mistakes.items():
                pin = partial(shape.read, parse(option))
                if not values.same(shape.present(pin(scope)), shape.present(quantity(scope))):
                    self._pins[mistake := Mistake(key, words, f"{quantity.name}: {option}")] = pin
                    yield mistake
        for slip in quantity.slips:
            with suppress(InputError):
                if slip.function(scope, *key.indices) is not None:
                    self._pins[mistake := Mistake(key, slip.words)] = partial(_slipped, slip, scope, key)
                    yield mistake

    def graph_with(self, *mistakes: Mistake) -> Graph:
        if mistakes not in self._graphs:
            self._graphs[mistakes] = self.graph.pinned({each.key: self._pins[each] for each in mistakes})
        return self._graphs[mistakes]

    def outcome(self, target: Target, *mistakes: Mistake) -> Value | None:
        """The value that they lead to, or None if they lead nowhere."""
        try:
            return self.graph_with(*mistakes).value(target)
        except InputError:
            return None


def _slipped(slip: Slip, right: Scope, key: Key, _: Scope) -> object:
    return slip.function(right, *key.indices)


def is_by_hand(graph: Graph, closure: list[Key]) -> bool:
    return len(closure) <= _LARGEST_CLOSURE and graph.largest_matrix(closure) <= _MOST_ENTRIES
