"""Checking one problem."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ae_cli.check.causes import likely_causes
from ae_cli.check.hidden_slips import hidden_slips
from ae_cli.check.routes import RouteRun, run_routes
from ae_cli.errors import InputError, Place, blaming
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Written
from ae_cli.graph import answers
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.judging.pins import pins_for
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import per_precision
from ae_cli.problem.load import load
from ae_cli.questions import worksheet_questions
from ae_cli.solve import Question, Solution

_MOST_ITEMS_QUOTED = 12


class Finding(NamedTuple):
    address: str
    place: Place
    holds: bool
    printed: str = ""
    true: str = ""
    causes: tuple[str, ...] = ()

    @property
    def complaint(self) -> str:
        why = f": {'; or '.join(self.causes)}" if self.causes else ""
        return f"{self.address} is printed as {self.printed}, but is {self.true}{why}"


@dataclass
class Report:
    path: Path
    id: str = ""
    findings: list[Finding] = field(default_factory=list)
    routes: list[RouteRun] = field(default_factory=list)
    warnings: list[tuple[Place, str]] = field(default_factory=list)
    conventions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    recorded: list[str] = field(default_factory=list)
    error: InputError | None = None

    @property
    def failures(self) -> list[tuple[Place, str]]:
        wrong = [(finding.place, finding.complaint) for finding in self.findings if not finding.holds]
        return wrong + [
            (Place(str(self.path)), f"a second route disagrees at {run.key.address}: it should be that {run.words}")
            for run in self.routes
            if not run.holds
        ]

    @property
    def status(self) -> int:
        return 2 if self.error else 1 if self.failures else 0


def check_file(path: Path) -> Report:
    try:
        solution = Solution(load(path))
        report = check(solution)
        if not report.findings:
            raise InputError("there is nothing to check; add `answers`, or let `ae check --record` add them")
        # A variant was drawn so that no slip is near its answers.
        report.warnings = [] if solution.problem.variant else hidden_slips(solution)
        return report
    except InputError as error:
        return Report(path, error=error.at(Place(str(path))))


def check(solution: Solution) -> Report:
    printed = [(solution.single(part, ask), node) for part in solution.problem.parts for ask, node in part.answers]
    questions = [question for question, _ in printed] + solution.all_questions
    for question in questions:
        solution.value(question)
    worksheet_questions(solution)
    claims = _Claims(solution, printed)
    findings = [solution.find(each[0], partial(_finding, claims, at)) for at, each in enumerate(printed)]
    routes = run_routes(solution.graph, [question.target.key for question in questions])
    conventions, notes = solution.conventions(questions), solution.comments(questions)
    return Report(solution.problem.path, solution.problem.id, findings, routes, [], conventions, notes)


class _Claims:
    """A problem's printed answers, each read once at a precision."""

    def __init__(self, solution: Solution, printed: list[tuple[Question, Node]]) -> None:
        self.graph, self.printed = solution.graph, printed
        self.read = per_precision(self._read)

    def _read(self, at: int) -> answers.Claim | None:
        """None if the answer is a word."""
        question, node = self.printed[at]
        if isinstance(self.graph.value(question.target), str | bool):
            return None
        with blaming(node.place), self.graph.watching() as read:
            written = Written.read(node, self.graph.scope(question.part.name).resolve)
        if question.target.key in read and not question.target.picks:
            cause = f"this answer is `{question.address}` itself, so it cannot fail; write its value"
            raise InputError(cause, node.place)
        return answers.Claim(question.target, written)

    def meant(self, graph: Graph, key: Key) -> Numeric:
        return answers.meant(graph, key, answers.sheet_of(graph, self.judged_with(key)))

    def after_own_choices(self, key: Key) -> Graph:
        """The graph in which each earlier step that was not unique went the way that is printed for it."""
        graph, printed = self.graph, {question.target.key for question, _ in self.printed}
        steps = [
            each for each in graph.closure([key])[1:] if each in printed and each.indices and each.quantity.choices
        ]
        for step in sorted(steps, key=lambda each: each.indices):
            if not values.same(chosen := self.meant(graph, step), answers.whole(graph, step)):
                graph = graph.pinned(pins_for(graph, {step: chosen}))
        return graph

    def judged_with(self, key: Key) -> Iterator[answers.Claim]:
        kin = (at for at, (question, _) in enumerate(self.printed) if answers.share_a_choice(key, question.target.key))
        return filter(None, map(self.read, kin))


def _finding(claims: _Claims, at: int, value: Value) -> Finding:
    graph, (question, node) = claims.graph, claims.printed[at]
    target, address = question.target, question.full_address
    if not (claim := claims.read(at)):
        word, stated = values.word(value), syntax.source(node)
        return Finding(address, question.place, stated.casefold() == word, stated, word or "")
    true = values.numeric(value)
    if target.key.quantity.choices:
        true = answers.portion(target, claims.meant(graph, target.key))
    if claim.written.holds(true):
        return Finding(address, question.place, True)
    own = claims.after_own_choices(target.key)
    if own is not graph and claim.written.holds(answers.portion(target, claims.meant(own, target.key))):
        return Finding(address, question.place, True)
    causes = tuple(likely_causes(graph, target, claim.written, true))
    stated = syntax.source(node)
    stated = stated if len(stated) < 300 else stated[:297] + "..."
    return Finding(address, question.place, False, stated, _true_text(claim.written, true), causes)


def _true_text(written: Written, true: Numeric) -> str:
    """The value to six places, or to more if that is what it takes to see the difference."""
    units = [entry.digits.unit for entry in written.entries if entry.digits]
    places = max([spelling.PLACES, *(len(str(unit.value.q)) - 1 for unit in units)])

    def spelled(x: Number) -> str:
        return spelling.terminating(x, places) or spelling.decimal(x, places) or spelling.brief(x)

    text = values.as_text(true, spelled, _MOST_ITEMS_QUOTED)
    if not values.extents(true):
        number = values.as_number(true)
        exact = spelling.exact(number)
        if exact and len(exact) <= 30 and not spelling.terminating(number, places) and exact != text:
            return f"{text} (exactly {exact})"
        if not exact and written.entries[0].is_exact:
            return f"{text} when rounded, and not exactly that"
    return text
