"""A problem joined to the graph: its questions, their values, and what an output must say about them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Address, Node
from ae_cli.formula.values import Nested, Value
from ae_cli.graph.family import Group
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import TOP, Target
from ae_cli.graph.setup import Setup
from ae_cli.graph.shapes import Word
from ae_cli.graph.unknowns import TESTED
from ae_cli.judging.tolerance import Leeway, Standard, standard_for
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import EQUALITY_NOTE, Tally, proved
from ae_cli.problem.agreement import reconciled
from ae_cli.problem.parts import Ask, Part, Problem
from ae_cli.support.errors import Inapplicable, InputError, Missing, NoValue, Place, Undefined, blaming
from ae_cli.support.text import listed

T = TypeVar("T")

Spread = Literal["members", "asked", "shown"]
JSON_FORMAT = 1
"""Of results and reports. It is not that of problem files."""
_MOST_KEYS_COMMENTED = 300


class Question(NamedTuple):
    """One value that is asked for. `address` is spelled as in the file, and `part` is the one that asks."""

    part: Part
    address: str
    target: Target
    place: Place
    asked_as: str = ""
    """The item of `find` that it comes from."""
    group: str = ""
    """The group that it was asked through, if any."""

    @property
    def leeway(self) -> Leeway:
        return self.part.strictness.leeway(self.address, self.full_address)

    def standard(self, graph: Graph) -> Standard:
        return standard_for(graph, self.target, self.leeway)

    @property
    def full_address(self) -> str:
        return self.part.prefixed(self.address)


class Spelled(NamedTuple):
    exact: str | None
    decimal: str | None


class Result(NamedTuple):
    question: Question
    value: Value
    spelled: "Nested[Spelled] | None"
    """None for a word."""


def spell(value: Value, places: int = spelling.PLACES) -> "Nested[Spelled] | None":
    def both(x: Number) -> Spelled:
        return Spelled(spelling.exact(x), spelling.decimal(x, places))

    return None if isinstance(value, (str, bool)) else values.nested(value, both)


def graph_of(problem: Problem, setups: Mapping[str, Setup]) -> Graph:
    if not any(setup.has_matrices for setup in setups.values()):
        return Graph(CATALOGUE, reconciled(setups))
    from ae_cli.graph.matrix_forms import FormGraph  # Few problems need these.
    from ae_cli.graph.trials import Trials

    trials, stated = Trials(CATALOGUE, setups), {}
    typical = Graph(CATALOGUE, reconciled(trials.setups_at(trials.typical)))
    for part in problem.parts:
        for ask, node in part.answers:
            assert isinstance(ask.address, Address)
            with blaming(ask.place):
                stated[proved(typical.scope(part.name).target, ask.address)] = node
    return FormGraph(typical, trials, stated)


def require_sound_givens(problem: Problem, graph: Graph) -> None:
    """A part's givens must be sound, and fit each other, even where no question needs them."""
    for part in (each for each in problem.parts if each.find or each.shown or each.answers):
        for key, given in graph.setups[part.name].givens.items():
            with blaming(given.place):
                if not given.inherited:
                    proved(graph.numeric.require_to_fit, key)
                for validator in key.quantity.validators:
                    with suppress(Missing):
                        proved(validator, graph.numeric.scope(part.name))


class Solution:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.graph = graph_of(problem, problem.setups)
        self._assumed: set[Key] = set()
        require_sound_givens(problem, self.graph)

    def has_held(self, name: str) -> bool:
        """Whether the given of that name is determined by the others, and agrees with them."""
        quantity = CATALOGUE.quantity(name)
        return any(key.quantity is quantity for setup in self.graph.setups.values() for key in setup.held)

    def require_questions(self) -> None:
        if not any(part.posed for part in self.problem.parts):
            raise InputError("nothing is asked", self.problem.place, hint="add `find: [loss]` or the like")

    def find(self, question: Question, then: Callable[[Value], T]) -> T:
        """`then` of the question's value, at whatever precision that takes."""
        assumptions = Tally.assumptions
        try:
            return proved(lambda: then(self.graph.value(question.target)))
        except (Missing, Undefined) as lack:
            raise lack.after(f"cannot find `{question.full_address}`:").at(question.place) from None
        except InputError as error:
            raise error.at(question.place) from None
        finally:
            if Tally.assumptions != assumptions:
                self._assumed.add(question.target.key)

    def value(self, question: Question) -> Value:
        return self.find(question, lambda value: value)

    def work_out(self, questions: Iterable[Question]) -> None:
        """So that the graph knows what each of them needs, and any error is raised now."""
        for question in questions:
            self.value(question)

    def result(self, question: Question, places: int = spelling.PLACES) -> Result:
        return self.find(question, lambda value: Result(question, value, spell(value, places)))

    def is_nested(self, question: Question) -> bool:
        return proved(self.graph.row_dims, question.target.key) is not None

    def single(self, part: Part, ask: Ask) -> Question:
        """The question for an address that must name one value."""
        assert isinstance(ask.address, Address)
        with blaming(ask.place):
            target = proved(self.graph.scope(part.name).target, ask.address)
        return Question(part, ask.text, target, ask.place, ask.text)

    def questions(self, part: Part, spread: Spread = "asked") -> list[Question]:
        """What `find` asks, with each group spread into the members that apply."""
        found: dict[str, Question] = {}
        for ask in part.find:
            with blaming(ask.place):
                for question in self._spread(part, ask, spread):
                    found.setdefault(question.address, question)
        for question in self.to_show(part) if spread != "asked" else ():
            found.setdefault(question.address, question)
        return list(found.values())

    def to_show(self, part: Part) -> list[Question]:
        return [self.single(part, ask) for ask in part.shown]

    def printed_answers(self) -> list[tuple[Question, Node]]:
        return [(self.single(part, ask), node) for part in self.problem.parts for ask, node in part.answers]

    def offered(self, part: Part) -> list[Question]:
        """The values that a student has to find, to choose among options."""
        s, nodes = self.graph.scope(part.name), [node for option in part.options for node in option.formulas()]
        addresses = [each for each in syntax.addresses(*nodes) if not s.is_plain_name(each)]
        return [self.single(part, Ask(syntax.source(each), each, each.place or part.place)) for each in addresses]

    @cached_property
    def all_questions(self) -> list[Question]:
        found: dict[str, Question] = {}
        questions = [question for part in self.problem.parts for question in self.questions(part)]
        for question in questions:
            if found.setdefault(question.full_address, question).target != question.target:
                cause = f"two questions are called `{question.full_address}`"
                raise InputError(cause, question.place, hint="give the part another name")
        return questions

    @cached_property
    def all_to_show(self) -> list[Question]:
        return [question for part in self.problem.parts for question in self.to_show(part)]

    def _spread(self, part: Part, ask: Ask, spread: Spread) -> Iterator[Question]:
        assert isinstance(ask.address, Address)
        scope, (found, indices, _) = proved(self.graph.scope(part.name).locate, ask.address)
        if not isinstance(found, Group):
            yield self.single(part, ask)
            return
        prefix = "" if scope.part == part.name else syntax.source(ask.address).split(".")[0] + "."
        required = dict.fromkeys(proved(found.asked, scope, *indices))
        keys = list(required) if spread == "asked" else proved(getattr(found, spread), scope, *indices)
        questions = [
            Question(part, prefix + key.local_address, Target(key), ask.place, ask.text, found.name) for key in keys
        ]
        needed = [question for question in questions if question.target.key in required]
        # The last step settles the precision for the whole run, which is then worked only once.
        self.work_out(needed[:1] + needed[-1:])
        yield from (question for question in questions if question.target.key in required or self._applies(question))

    def _applies(self, question: Question) -> bool:
        try:
            self.work_out([question])
        except (Missing, Inapplicable):
            return False
        return True

    def needed_by(self, questions: Iterable[Question]) -> list[Key]:
        return self.graph.closure(question.target.key for question in questions)

    def assumes_an_equality(self, keys: Sequence[Key]) -> bool:
        return self.graph.records.assumed_equal(keys) or not self._assumed.isdisjoint(keys)

    def conventions(self, questions: Iterable[Question], labels: Mapping[str, str] = {}) -> list[str]:
        """The conventions that these answers depend on, in words. A part goes by its name, if it has no label."""
        used = set(self.needed_by(questions))
        sentences = {
            key: self.graph.scope(part).in_words(proved(convention.in_words, proved(self.graph.get, key)))
            for convention in CATALOGUE.conventions
            for part in self.graph.setups
            if (key := Key(part, convention)) in used
        }
        stated: dict[str, None] = {}
        for key, sentence in sentences.items():
            differs = any(other.quantity is key.quantity and said != sentence for other, said in sentences.items())
            part = labels.get(key.part or TOP) or key.part or TOP
            stated[f"In ({part}): {sentence}" if differs and sentence else sentence] = None
        return [*filter(None, stated), *self._set_elsewhere(sentences)]

    def _set_elsewhere(self, conventions: Iterable[Key]) -> Iterator[str]:
        """Which of them come from a course or an assignment."""
        by_file: dict[str, dict[str, None]] = {}
        for key in conventions:
            given = self.graph.setups[key.part].givens.get(key)
            if given and given.place.file != self.problem.top.place.file:
                by_file.setdefault(given.place.file, {})[f"`{key.quantity.name}: {syntax.source(given.node)}`"] = None
        return (f"{file} sets {listed(list(settings))}." for file, settings in by_file.items())

    def comments(self, questions: Iterable[Question], is_beside_working: bool = False) -> list[str]:
        """What the rules say about how these answers came about. A key has said some of that already."""
        closure = self.needed_by(questions)
        said = []
        for key in closure[:_MOST_KEYS_COMMENTED]:
            stands_in = key.quantity.rules and self.graph.is_given(key)
            is_said = is_beside_working and (
                key.quantity.definition or key.quantity.is_ranked or isinstance(key.quantity.shape, Word)
            )
            if (comment := key.quantity.comment) and not (stands_in or is_said or self.graph.setups[key.part].instance):
                with suppress(NoValue):
                    s = self.graph.scope(key.part)
                    said.append(s.in_words(proved(comment, s, *key.indices) or ""))
        if any(self.graph.setups[key.part].has_matrices for key in closure) and not is_beside_working:
            said.append(TESTED)
        if self.assumes_an_equality(closure):
            said.append(EQUALITY_NOTE)
        return list(dict.fromkeys(filter(None, said)))
