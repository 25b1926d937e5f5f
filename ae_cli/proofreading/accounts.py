"""The numbers that a problem accounts for, and what a decimal that is none of them was likely meant to be."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ae_cli.explain.walk import Walk
from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.syntax import Digits, Literal
from ae_cli.formula.values import Value
from ae_cli.formula.written import Entry, Written
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.graph.working import Cell, Line
from ae_cli.judging.mistakes import Mistakes, is_by_hand
from ae_cli.judging.resemblance import differs_in_one_place, misprints
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import proved
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import InputError

_MOST_ENTRIES = 2_000
_FEWEST_FIGURES_TO_ROUND = 3
_MOST_STEPS_READ = 300
_SLACK = 1e-9


class Known(NamedTuple):
    """A value less its sign, since notes write a − 0.6 for a + (−0.6)."""

    size: float
    value: Number
    name: str


def _known(value: Value | None, name: str) -> Iterator[Known]:
    """A convention that is not set, such as `clamp`, has None."""
    cells = [] if value is None or isinstance(value, (str, bool)) else values.cells(value)
    words = name if len(cells) == 1 else f"an entry of {name}"
    for cell in cells[:_MOST_ENTRIES]:
        if cell.value is not None:
            yield Known(abs(float(cell)), -cell if float(cell) < 0 else cell, words)


def _within(line: Line) -> Iterator[Value]:
    """Its result, its operands, and every part of its formula."""
    yield line.result
    for node in syntax.walk(line.formula) if line.formula else ():
        with suppress(InputError):
            yield evaluate(node, among({name: term.value for name, term in line.terms.items()}))


def _is_shown_by(digits: Digits, known: Known) -> bool:
    if digits.significant < _FEWEST_FIGURES_TO_ROUND and not digits.is_cut:
        return (known.value - digits.value).is_negligible()
    return Entry(digits.value, digits).holds(known.value)


class _Pool:
    def __init__(self, known: Iterable[Known]) -> None:
        first: dict[float, Known] = {}
        for each in known:
            first.setdefault(each.size, each)
        self.known: list[Known] = sorted(first.values(), key=lambda each: each.size)
        self._sizes = [each.size for each in self.known]

    def has(self, digits: Digits) -> bool:
        size, reach = float(digits.value), float(digits.unit) + float(digits.value) * _SLACK
        near = self.known[bisect_left(self._sizes, size - reach) : bisect_right(self._sizes, size + reach)]
        return any(proved(_is_shown_by, digits, each) for each in near)


class Accounts:
    """The dearer pools are only worked out for a decimal that the cheaper ones lack."""

    def __init__(self, solution: Solution) -> None:
        self._solution, self._graph = solution, solution.graph

    def has(self, digits: Digits) -> bool:
        return self._answers.has(digits) or self._working.has(digits) or self._others.has(digits)

    @cached_property
    def _targets(self) -> list[Target]:
        solution, parts = self._solution, self._solution.problem.parts
        questions = [each for part in parts for each in solution.questions(part, "members")]
        questions += [question for question, _ in solution.printed_answers()]
        solution.work_out(questions)
        givens = [Target(key) for setup in self._graph.setups.values() for key in setup.shown]
        return [*(each.target for each in questions), *givens]

    def _values_of(self, targets: Iterable[Target]) -> Iterator[Known]:
        for target in targets:
            with suppress(InputError):
                yield from _known(proved(self._graph.value, target), f"`{target.key.address}{target.suffix}`")

    @cached_property
    def _answers(self) -> _Pool:
        """With every number that is typed among the givens."""
        nodes = [given.node for setup in self._graph.setups.values() for given in setup.givens.values()]
        typed = [each.digits.value for node in nodes for each in syntax.walk(node) if isinstance(each, Literal)]
        return _Pool([*self._values_of(self._targets), *(each for x in typed for each in _known(x, "a given"))])

    @cached_property
    def _working(self) -> _Pool:
        keys = [each.key for each in self._targets if not self._graph.setups[each.key.part].has_matrices]
        keys = [key for key in keys if key.quantity.shape and key.quantity.shape.is_value]
        known: list[Known] = []
        for key in keys[:_MOST_STEPS_READ]:
            with suppress(InputError):
                for step in self._walk.steps_to([key])[:_MOST_STEPS_READ]:
                    found = [
                        *(it for line in step.lines for it in proved(list, _within(line))),
                        *(cell.value for cell in step.said if isinstance(cell, Cell)),
                    ]
                    known += (each for value in found for each in _known(value, f"a step towards `{key.address}`"))
        needed = self._graph.closure(keys)[:_MOST_STEPS_READ]
        return _Pool([*self._values_of(Target(key) for key in needed if key.quantity.shape), *known])

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._graph)

    @cached_property
    def _others(self) -> _Pool:
        """What the givens settle though nothing asks for it."""
        if not is_by_hand(self._graph, self._graph.closure(each.key for each in self._targets)):
            return _Pool(())
        plain = [each for each in self._graph.catalogue.quantities if each.rules and not each.index_letters]
        parts = [name for name, setup in self._graph.setups.items() if not setup.has_matrices]
        return _Pool(self._values_of(Target(Key(part, quantity)) for part in parts for quantity in plain))

    @cached_property
    def _slipped(self) -> _Pool:
        mistakes, known = Mistakes(self._graph), list[Known]()
        for question in self._solution.all_questions[:_MOST_STEPS_READ]:
            with suppress(InputError):
                for mistake in mistakes.behind(question.target.key):
                    if (value := proved(mistakes.outcome, question.target, mistake)) is not None:
                        words = f"one gets for `{question.full_address}` who {mistake.words}"
                        known += (each._replace(name=words) for each in _known(value, ""))
        return _Pool(known)

    def complaint(self, digits: Digits) -> str:
        """With the value that it most resembles."""
        said = f"{digits.text} is no value of {self._solution.problem.id}"
        every = [*self._answers.known, *self._working.known]
        if not every:
            return said
        places, size = len(str(digits.unit.value.q)) - 1, float(digits.value)

        def distance(known: Known) -> tuple[bool, float]:
            gap = abs(known.size - size)
            spellings = f"{known.size:.{places}f}", f"{known.size:.{places + 3}f}"[:-3]
            return not (gap < size and any(differs_in_one_place(digits.text, each) for each in spellings)), gap

        nearest = min(every, key=distance if digits.significant >= 4 else lambda each: (False, abs(each.size - size)))
        shown = spelling.terminating(nearest.value, 9) or proved(
            spelling.decimal, nearest.value, max(places, spelling.PLACES)
        )
        written = Written(digits.value, [Entry(digits.value, digits)])
        slips = (f"it is what {each.name}" for each in self._slipped.known if proved(_is_shown_by, digits, each))
        cause = proved(lambda: next(misprints(written, nearest.value), "")) or next(slips, "")
        return f"{said}; the nearest is {shown}, {nearest.name}" + (f": {cause}" if cause else "")
