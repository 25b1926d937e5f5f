"""The path to the answers: each rule's step, after the steps that it rests on."""

from collections.abc import Callable, Iterable
from typing import Self, TypeVar

from ae_cli.explain.calculations import is_a_calculation
from ae_cli.explain.truth import verdicts
from ae_cli.graph.graph import Graph
from ae_cli.graph.own import AuthorsFormula
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.working import Cell, Detail, Item, Line, Say, Term, Working, nested_along
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import if_affordable, proved, working_bits
from ae_cli.support.errors import InputError

T = TypeVar("T")
UNWORKED = "This working is left out"
_MOST_LINES_IN_A_ROW = 4


class FalseStep(InputError):
    """A line of working says something else than its rule found."""


class Step:
    """A rule's working. Its values are found again whenever showing them takes more precision."""

    def __init__(self, graph: Graph, key: Key, scope: Scope) -> None:
        self.graph, self.key, self.scope = graph, key, scope
        self.said: list[Item] = []
        self.read: list[Key] = []
        self._bits = 0

    def working(self) -> Working:
        if given := self.scope.setup.givens.get(self.key):
            return AuthorsFormula(self.key, given.node).working(self.scope)
        explain = self.key.quantity.abridged or self.key.quantity.working
        assert explain
        return explain(self.scope, *self.key.indices)

    def refreshed(self) -> Self:
        if self._bits < working_bits():
            dims = self.graph.row_dims(self.key)
            with self.graph.records.watching() as read:
                said = list(self.working())
            if any(is_true is False for _, is_true in verdicts(said, self.found)):
                raise FalseStep("it does not agree with the value, which is a fault in ae")
            self.said = [nested_along(dims, item) for item in said] if dims else said
            self.read, self._bits = read, working_bits()
        return self

    @property
    def found(self) -> Term | None:
        """The rule's value under its symbol, unless it is a structure."""
        target = Target(self.key)
        value = self.graph.value(target) if self.key.quantity.shape else self.graph.get(self.key)
        if not isinstance(value, (Number, Matrix)) and not self.key.quantity.shape:
            return None
        return Term(self.graph.scope(self.key.part).symbol(target), value)

    @property
    def lines(self) -> list[Line]:
        return [item for item in self.said if isinstance(item, Line)]

    @property
    def items(self) -> list[Item]:
        return [item for item in self.said if not (isinstance(item, Cell) and item.series.title)]

    @property
    def cells(self) -> list[Cell]:
        return [item for item in self.said if isinstance(item, Cell) and item.series.title and _is_low(item)]


def or_why_not(work: Callable[[], T]) -> T | str:
    """Working may rest on a sign or a limit that the answer does not, and must not cost the answer its key.

    In its place comes a sentence that says why it is left out.
    """
    try:
        found = if_affordable(work)
    except InputError as obstacle:
        return f"{UNWORKED}: {obstacle.cause}. The answers do not rest on it."
    if found is None:
        return f"{UNWORKED}, since not all of its values can be proved. The answers do not rest on them."
    return found


def if_possible(work: Callable[[], T]) -> T | None:
    """For an extra, which goes without a word."""
    found = or_why_not(work)
    return None if isinstance(found, str) else found


class Walk:
    """Visits each key once for a whole problem, so that a part does not work again what another has."""

    def __init__(self, graph: Graph, telling: Callable[[str], Scope] | None = None) -> None:
        """`telling` gives the scope that a part's working is written in."""
        self.graph, self._telling, self._seen = graph.numeric, telling or graph.numeric.scope, set[Key]()

    def take_as_known(self, keys: Iterable[Key]) -> None:
        """The walk stops at these, but still works a step towards one that something else needs."""
        self._seen.update(known for key in keys for known in (key, *self.graph.aliases(key)))

    def steps_to(self, keys: Iterable[Key]) -> list[Step]:
        steps: list[Step] = []
        pending: list[Key | Step] = [*reversed(list(keys))]
        while pending:
            item = pending.pop()
            if isinstance(item, Step):
                steps.append(item)
            elif item not in self._seen and not self._is_known_from_top(item):
                self._seen.add(item)
                step, needs = self._visit(item)
                pending += [step, *reversed(needs)] if step else reversed(needs)
        return steps

    def _is_known_from_top(self, key: Key) -> bool:
        """Whether the top has worked it from the very givens that this part inherits."""
        if not key.part or key._replace(part="") not in self._seen:
            return False
        proved(self.graph.get, key)
        givens = self.graph.setups[key.part].givens
        return all(givens[need].inherited for need in self.graph.closure([key]) if need in givens)

    def _visit(self, key: Key) -> tuple[Step | None, list[Key]]:
        proved(self.graph.get, key)
        has_working = is_a_calculation(self.graph, key) if self.graph.is_given(key) else key.quantity.working
        if not has_working:
            return None, self.graph.records.needs(key)
        step = Step(self.graph, key, self._telling(key.part))
        if isinstance(excuse := or_why_not(step.refreshed), str):
            step.said = [Say(excuse, detail=Detail.brief)]
            return step, self.graph.records.needs(key)
        return (step, step.read) if step.said else (None, step.read + self.graph.records.needs(key))


def _is_low(cell: Cell) -> bool:
    """A tall matrix in every row would not fit a page. If it is asked for, it is among the answers."""
    if isinstance(cell.value, tuple):
        return False
    return not isinstance(cell.value, Matrix) or cell.value.is_vector or cell.value.rows <= _MOST_LINES_IN_A_ROW
