"""What a variant must keep of its original, and the first thing that a draw does not keep."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from itertools import combinations

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Value
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.graph.traits import Invariant
from ae_cli.judging.mistakes import Mistake, Mistakes
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import proved
from ae_cli.problem.claims import first_false, repeated_option
from ae_cli.problem.parts import Part
from ae_cli.problem.solution import Question, Solution
from ae_cli.support.errors import InputError, PartlyTrue, Place

# In a larger table a zero here or there is chance, not the lesson.
_FEW_ENTRIES = 12
_MOST_COMPARED = 60


class Unmet(Exception):
    """A condition that a draw fails."""

    def __init__(self, condition: str, place: Place | None = None) -> None:
        self.condition, self.place = condition, place


def _kind(x: Number) -> str:
    if x.value is None:
        return "infinite" if x.is_infinite else "symbolic"
    return "zero" if x.is_negligible() else "other"


def _character(graph: Graph, question: Question) -> Hashable:
    value = graph.value(question.target)
    if word := values.word(value):
        return word
    kinds = tuple(map(_kind, values.cells(values.numeric(value))))
    # Nor is it the lesson where an image has its zeros, so long as it has something else.
    return (max(kinds, key=lambda kind: kind != "zero"),) if graph.row_dims(question.target.key) else kinds


def _keeps(old: Hashable, new: Hashable) -> bool:
    """An answer that is zero or infinite stays so, and one that is not does not become so."""
    if not isinstance(old, tuple) or not isinstance(new, tuple):
        return old == new
    return old == new or (len(old) > _FEW_ENTRIES and len(old) == len(new) and set(old) == set(new) != {"zero"})


def _verdict(graph: Graph, part: Part, condition: Node) -> Value:
    """A requirement on a list is one on every entry."""
    try:
        return graph.scope(part.name).evaluate(condition)
    except PartlyTrue:
        return False


class Lesson:
    def __init__(self, original: Solution) -> None:
        graph = original.graph
        self.problem, self.parts = original.problem, original.problem.parts
        for part in self.parts:
            for condition in part.require:
                if not isinstance(_verdict(graph, part, condition), bool):
                    raise InputError("a requirement must be a comparison, such as `loss > 1`", condition.place)
        self.questions = original.all_questions
        found = [original.value(question) for question in self.questions]
        numbers = (cell for value in found if not values.word(value) for cell in values.cells(values.numeric(value)))
        self._has_irrational_answers = not all(cell.is_rational for cell in numbers)
        self.characters = [_character(graph, question) for question in self.questions]
        givens = [key for part in self.parts if part.find for key in graph.setups[part.name].givens]
        needed = original.needed_by(self.questions)
        # A model stays an autoencoder whether or not the questions pass through all of it.
        structures = [key for key in givens if not Target(key).shape.is_value]
        teaching = [key for key in (*structures, *reversed(needed)) if key.quantity.lesson]
        self.invariants = {key: invariant for key in teaching if (invariant := self._invariant(graph, key))}
        standards = [question.standard(graph) for question in self.questions]
        self.apart = [
            (i, j)
            for i, j in combinations(range(min(len(found), _MOST_COMPARED)), 2)
            if _are_alike(found[i], found[j]) and not standards[i].confuses(found[j], found[i])
        ]
        self.visible: dict[Mistake, list[int]] = {}
        with _only_comparing(graph) as mistakes:
            for at, question in enumerate(self.questions):
                for mistake in mistakes.behind(question.target.key):
                    outcome = mistakes.outcome(question.target, mistake)
                    if outcome is not None and not standards[at].confuses(outcome, found[at]):
                        self.visible.setdefault(mistake, []).append(at)

    @staticmethod
    def _invariant(graph: Graph, key: Key) -> Invariant | None:
        assert key.quantity.lesson
        return key.quantity.lesson(graph.scope(key.part), *key.indices)

    def require(self, graph: Graph) -> None:
        """Raises Unmet unless the draw teaches the same lesson. The cheapest conditions come first."""
        for key, invariant in self.invariants.items():
            if self._invariant(graph, key) != invariant:
                raise Unmet(f"keep this as in the original: {invariant.words}")
        self._require_the_characters(graph)
        found = [graph.value(question.target) for question in self.questions]
        standards = [question.standard(graph) for question in self.questions]
        for i, j in self.apart:
            if standards[i].confuses(found[j], found[i]):
                first, second = self.questions[i], self.questions[j]
                raise Unmet(f"keep `{first.full_address}` and `{second.full_address}` apart for marking", first.place)
        with _only_comparing(graph) as mistakes:
            for mistake, positions in self.visible.items():
                for at in positions:
                    question = self.questions[at]
                    outcome = mistakes.outcome(question.target, mistake)
                    if outcome is not None and standards[at].confuses(outcome, found[at]):
                        apart = f"keep `{question.full_address}` apart from what one gets who {mistake.words}"
                        raise Unmet(apart, question.place)

    def _require_the_characters(self, graph: Graph) -> None:
        for question, character in zip(self.questions, self.characters, strict=True):
            if not _keeps(character, _character(graph, question)):
                special = "zero" if question.target.shape.is_count else "zero or infinite"
                kept = f"`{character}`" if isinstance(character, str) else f"{special} just where the original is"
                raise Unmet(f"keep `{question.full_address}` {kept}", question.place)

    def screen(self, graph: Graph) -> None:
        """Raises Unmet for most draws that `require` would, before any time has gone into their exact forms."""
        if self._has_irrational_answers:
            with suppress(InputError), graph.without_forms():
                proved(self._require_the_characters, graph.for_comparing())

    def require_authors(self, graph: Graph) -> None:
        for part in self.parts:
            for condition in part.require:
                if not _verdict(graph, part, condition):
                    raise Unmet(f"meet `{syntax.source(condition)}`", condition.place)
            for posed in part.posed:
                if posed.show and (false := first_false(graph.scope(part.name), self.problem, part, posed)):
                    raise Unmet(f"keep true what students are to show, `{posed.show.text}` and its steps", false.place)
            for question in part.discuss:
                if false := repeated_option(graph.scope(part.name), question):
                    raise Unmet(f"keep the options of `{question.id}` apart", false.place)


@contextmanager
def _only_comparing(graph: Graph) -> Iterator[Mistakes]:
    with graph.without_forms():
        yield Mistakes(graph.for_comparing())


def _are_alike(first: Value, second: Value) -> bool:
    if isinstance(first, (str, bool)) or isinstance(second, (str, bool)):
        return False
    return values.extents(first) == values.extents(second)
