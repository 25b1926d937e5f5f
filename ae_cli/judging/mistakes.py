"""Known mistakes, each made by putting a wrong value into the graph and seeing what follows."""

from contextlib import suppress
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.formula.values import Value
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.quantity import Convention, Key, Slip
from ae_cli.graph.scope import Target
from ae_cli.numeric.precision import proved, working_bits
from ae_cli.support.errors import Inapplicable, InputError, NoValue

# Beyond this a value is the end of a long iteration or of a large table, and is not worked by hand.
_LARGEST_CLOSURE = 300
_MOST_ENTRIES = 2_000


class Mistake(NamedTuple):
    """A slip at `key`, or another `option` for the convention there."""

    key: Key
    words: str
    slip: Slip | None = None
    option: str = ""

    @property
    def setting(self) -> str:
        """The convention under which it would be no mistake, as in `points: sum`."""
        return f"{self.key.quantity.name}: {self.option}" if self.option else ""


class Mistakes:
    """The mistakes that can be made in one graph. Each one's consequences are worked out once, on demand."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._at: dict[Key, list[Mistake]] = {}
        self._values: dict[tuple[Mistake, int], object] = {}
        self._graphs: dict[tuple[Mistake, ...], Graph] = {}

    def behind(self, key: Key) -> list[Mistake]:
        """Those that bear on an evaluated key, from the nearest on."""
        closure = self.graph.closure([key])
        if not is_by_hand(self.graph, closure):
            return []
        for each in closure:
            quantity = each.quantity
            if each not in self._at and (quantity.slips or isinstance(quantity, Convention)):
                known = proved(_known_at, self.graph, each)
                self._at[each] = [mistake for mistake in known if proved(self._can_be_made, mistake)]
        return [mistake for each in closure for mistake in self._at.get(each, ())]

    def _pin(self, mistake: Mistake) -> Pin:
        """The wrong value comes from the right ones before it, so not from the graph that it is put into."""
        return lambda pinned_scope: self._wrong_value(mistake)

    def _wrong_value(self, mistake: Mistake) -> object:
        known = mistake, working_bits()
        if known not in self._values:
            self._values[known] = self._made(mistake)
        return self._values[known]

    def _made(self, mistake: Mistake) -> object:
        scope = self.graph.scope(mistake.key.part)
        if not mistake.slip:
            return Target(mistake.key).shape.read(parse(mistake.option), scope)
        if (value := mistake.key.quantity.with_slip(mistake.slip, scope, *mistake.key.indices)) is None:
            raise Inapplicable("this slip cannot be made here")
        return value

    def _can_be_made(self, mistake: Mistake) -> bool:
        try:
            wrong, target = self._wrong_value(mistake), Target(mistake.key)
            return bool(mistake.slip) or not values.same(target.shape.present(wrong), self.graph.value(target))
        except NoValue:
            return False

    def graph_with(self, *mistakes: Mistake) -> Graph:
        if mistakes not in self._graphs:
            self._graphs[mistakes] = self.graph.pinned({each.key: self._pin(each) for each in mistakes})
        return self._graphs[mistakes]

    def outcome(self, target: Target, *mistakes: Mistake) -> Value | None:
        """The value that they lead to, or None if they lead nowhere."""
        try:
            return self.graph_with(*mistakes).value(target)
        except InputError:
            return None


def _known_at(graph: Graph, key: Key) -> list[Mistake]:
    quantity, s = key.quantity, graph.scope(key.part)
    known = []
    with suppress(NoValue):
        if isinstance(quantity, Convention):
            known = [Mistake(key, s.in_words(words), option=option) for option, words in quantity.mistakes(s).items()]
    for slip in quantity.slips:
        with suppress(NoValue):
            known += [Mistake(key, s.in_words(slip.words), slip)] if slip.applies(s, *key.indices) else []
    return known


def is_by_hand(graph: Graph, closure: list[Key]) -> bool:
    return len(closure) <= _LARGEST_CLOSURE and graph.records.largest_matrix(closure) <= _MOST_ENTRIES
