"""Checking one problem."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ae_cli.check.causes import likely_causes
from ae_cli.check.routes import RouteRun, run_routes
from ae_cli.errors import InputError, Place, blaming
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Written
from ae_cli.graph import answers
from ae_cli.judging.mistakes import Mistakes
from ae_cli.judging.tolerance import standard_for
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import proved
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
        report.warnings = [] if solution.problem.variant else list(_hidden_slips(solution))
        return report
    except InputError as error:
        return Report(path, error=error.at(Place(str(path))))


def check(solution: Solution) -> Report:
    printed = [(solution.single(part, ask), node) for part in solution.problem.parts for ask, node in part.answers]
    questions = [question for question, _ in printed] + solution.all_questions
    for question in questions:
        solution.value(question)
    worksheet_questions(solution)
    findings = [solution.find(each[0], partial(_finding, solution, printed, *each)) for each in printed]
    routes = run_routes(solution.graph, [question.target.key for question in questions])
    conventions, notes = solution.conventions(questions), solution.comments(questions)
    return Report(solution.problem.path, solution.problem.id, findings, routes, [], conventions, notes)


def _claim(solution: Solution, question: Question, node: Node) -> answers.Claim | None:
    """None if the answer is a word."""
    if isinstance(solution.graph.value(question.target), str | bool):
        return None
    scope = solution.graph.scope(question.part.name)
    with blaming(node.place), solution.graph.watching() as read:
        written = Written.read(node, scope.resolve)
    if question.target.key in read and not question.target.picks:
        raise InputError(f"this answer is `{question.address}` itself, so it cannot fail; write its value", node.place)
    return answers.Claim(question.target, written)


def _finding(
    solution: Solution, printed: list[tuple[Question, Node]], question: Question, node: Node, value: Value
) -> Finding:
    graph, target, address = solution.graph, question.target, question.full_address
    if not (claim := _claim(solution, question, node)):
        word, stated = values.word(value), syntax.source(node)
        return Finding(address, question.place, stated.casefold() == word, stated, word or "")
    true = values.numeric(value)
    if target.key.quantity.choices:
        # Answers that share a free choice, such as a sign, are judged together.
        family = target.key.quantity.family
        related = [
            each
            for each in printed
            if each[0].target.key.quantity.family is family and each[0].target.key.part == target.key.part
        ]
        sheet = answers.sheet_of(graph, filter(None, (_claim(solution, *each) for each in related)))
        true = answers.portion(target, answers.meant(graph, target.key, sheet))
    if claim.written.holds(true):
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


def _hidden_slips(solution: Solution) -> list[tuple[Place, str]]:
    """Slips that change an answer, but by too little for marking to notice."""
    mistakes, graph = Mistakes(solution.graph), solution.graph

    def hidden(question: Question) -> list[str]:
        target = question.target
        true, standard = graph.value(target), standard_for(graph, target, question.part.tolerance)
        outcomes = [(mistake, mistakes.outcome(target, mistake)) for mistake in mistakes.behind(target.key)]
        return [
            mistake.words
            for mistake, value in outcomes
            if value is not None and standard.confuses(value, true) and not values.same(value, true)
        ]

    warnings = []
    for question in solution.all_questions:
        with suppress(InputError):
            for words in proved(hidden, question)[:1]:
                cause = f"a student who {words} would still be marked correct on {question.full_address}"
                warnings.append((question.place, f"{cause}; change the numbers if it is to be marked"))
    return warnings
