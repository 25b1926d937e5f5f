"""Known mistakes, each made by putting a wrong value into the graph and seeing what follows."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.formula.values import Value
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.quantity import Convention, Key, Slip
from ae_cli.graph.scope import Target
from ae_cli.numeric.precision import PerPrecision, proved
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
        self._behind: dict[Key, list[Mistake]] = {}
        self._wrong_value = partial(PerPrecision[Mistake, object]().result, partial(_made, graph))
        self._graphs: dict[tuple[Mistake, ...], Graph] = {}

    def behind(self, key: Key) -> list[Mistake]:
        """Those that bear on an evaluated key, from the nearest on."""
        if key not in self._behind:
            closure = self.graph.closure([key])
            steps = closure if is_by_hand(self.graph, closure) else []
            prone = [each for each in steps if each.quantity.slips or isinstance(each.quantity, Convention)]
            self._behind[key] = [mistake for each in prone for mistake in self._possible_at(each)]
        return self._behind[key]

    def _possible_at(self, key: Key) -> list[Mistake]:
        if key not in self._at:
            known = proved(_known_at, self.graph, key)
            self._at[key] = [mistake for mistake in known if proved(self._can_be_made, mistake)]
        return self._at[key]

    def _can_be_made(self, mistake: Mistake) -> bool:
        try:
            wrong, target = self._wrong_value(mistake), Target(mistake.key)
            return bool(mistake.slip) or not values.same(target.shape.present(wrong), self.graph.value(target))
        except NoValue:
            return False

    def _pin(self, mistake: Mistake) -> Pin:
        """The wrong value comes from the right ones before it, so not from the graph that it is put into."""
        wrong_value = self._wrong_value
        return lambda pinned_scope: wrong_value(mistake)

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


def _made(graph: Graph, mistake: Mistake) -> object:
    scope = graph.scope(mistake.key.part)
    if not mistake.slip:
        return Target(mistake.key).shape.read(parse(mistake.option), scope)
    if (value := mistake.key.quantity.with_slip(mistake.slip, scope, *mistake.key.indices)) is None:
        raise Inapplicable("this slip cannot be made here")
    return value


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
