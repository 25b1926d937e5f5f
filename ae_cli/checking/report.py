"""Checking one problem."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ae_cli.checking.findings import Finding, findings, findings_in_matrix_form, findings_on_claims, findings_on_options
from ae_cli.checking.hidden_slips import hidden_slips
from ae_cli.checking.routes import RouteRun, run_routes
from ae_cli.checking.unprintable import unprintable
from ae_cli.graph.matrix_forms import FormGraph
from ae_cli.graph.unknowns import TESTED
from ae_cli.numeric.precision import EQUALITY_NOTE, proved
from ae_cli.problem.assignment import Source
from ae_cli.problem.load import load
from ae_cli.problem.parts import Problem
from ae_cli.problem.questions import tasks_of
from ae_cli.problem.slots import SLOT, Prose
from ae_cli.problem.solution import Solution
from ae_cli.problem.yaml_tree import Fields
from ae_cli.support import limits
from ae_cli.support.errors import InputError, NoValue, Place

if TYPE_CHECKING:
    from ae_cli.proofreading.arithmetic import Proof

_HAS_A_NUMBER = re.compile(r"\.[0-9]|(?:[=≈]|approx)[^$a-zA-Z]*(?:[0-9]|\\[a-z]*(?:frac|sqrt|begin))")
_UNPROVED = f"without proof: two values cannot be told apart at the limit of {limits.PRECISION.most:,} bits"


@dataclass
class Report:
    path: Path
    id: str = ""
    findings: list[Finding] = field(default_factory=list)
    routes: list[RouteRun] = field(default_factory=list)
    warnings: list[tuple[Place, str]] = field(default_factory=list)
    conventions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    assumptions: list[tuple[Place, str]] = field(default_factory=list)
    """The notes that every format must show, even of a file that holds."""
    recorded: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    misprints: list[tuple[Place, str]] = field(default_factory=list)
    """What is false in notes, or in a problem's own text."""
    proof: "Proof | None" = None
    """For a file of notes, what was read."""
    error: InputError | None = None

    @property
    def failures(self) -> list[tuple[Place, str]]:
        wrong = [(finding.place, finding.complaint) for finding in self.findings if not finding.holds]
        return (
            wrong
            + self.misprints
            + [
                (Place(str(self.path)), f"a second route disagrees at {run.address}: it should be that {run.words}")
                for run in self.routes
                if not run.holds
            ]
        )

    @property
    def status(self) -> int:
        if self.error:
            return 2
        return 1 if self.failures else 0


def check_file(source: Source, with_notes: bool = False) -> Report:
    path = source.path
    try:
        solution = Solution(load(source))
        report = proved(check, solution, with_notes)
        if not report.findings:
            raise InputError("there is nothing to check", hint="add `answers`, or let `ae check --record` add them")
        report.warnings += _about_the_givens(solution)
        # A variant has its source's text, and was drawn so that no slip is near its answers.
        if not solution.problem.variant:
            report.warnings += [*solution.problem.notes, *hidden_slips(solution), *unprintable(solution)]
        return report
    except InputError as error:
        return Report(path, error=error.at(Place(str(path))))


def check_notes(path: Path, problem: Path | None) -> Report:
    from ae_cli.proofreading.notes import proofread

    try:
        proof = proofread(path, problem)
    except InputError as error:
        return Report(path, error=error.at(Place(str(path))))
    return Report(path, misprints=proof.failures, warnings=proof.warnings, proof=proof)


def _texts_with_numbers(problem: Problem) -> list[tuple[Prose, bool]]:
    """Each with whether it is a `solution`. Options are wrong on purpose, and a variant has its source's text."""
    texts: list[tuple[Prose | None, bool]] = []
    for part in () if problem.variant else problem.parts:
        texts += [(part.statement, False), (part.remarks, False), (part.solution, True)]
        texts += [(words, False) for _, words in part.wordings]
        for posed in part.posed:
            is_a_solution = isinstance(posed.tree, Fields) and any(
                key.text.casefold() == "solution" for key, _ in posed.tree.pairs
            )
            texts += [
                (None if posed.discussion and posed.discussion.options else posed.words, False),
                (posed.solution, is_a_solution),
            ]
    return [
        (prose, is_strict) for prose, is_strict in texts if prose and _HAS_A_NUMBER.search(SLOT.sub("", prose.text))
    ]


def _about_the_givens(solution: Solution) -> list[tuple[Place, str]]:
    warnings: dict[tuple[Place, str], None] = {}
    for name, setup in solution.graph.setups.items():
        for key, given in () if setup.has_matrices else setup.givens.items():
            with suppress(NoValue):
                if key.quantity.warning and (words := proved(key.quantity.warning, solution.graph.scope(name))):
                    warnings[given.place, words] = None
    return list(warnings)


def check(solution: Solution, with_notes: bool = False) -> Report:
    """Without `with_notes`, the conventions and comments are found only if something fails."""
    printed = solution.printed_answers()
    questions = [question for question, _ in printed]
    graph, found = solution.graph, []
    if isinstance(graph, FormGraph):
        in_symbols = [each for each in printed if graph.setups[each[0].target.key.part].has_matrices]
        printed = [each for each in printed if each not in in_symbols]
        found = list(findings_in_matrix_form(graph, in_symbols))
        if not all(each.holds for each in found):
            return Report(solution.problem.path, solution.problem.id, found)
    questions += solution.all_questions
    solution.work_out(questions)
    tasks_of(solution)
    found += [*findings(graph, printed), *findings_on_claims(solution), *findings_on_options(solution)]
    report = Report(solution.problem.path, solution.problem.id, found)
    if not report.failures:
        questions += solution.all_to_show
        solution.work_out(solution.all_to_show)
    needed = solution.needed_by(questions)
    with graph.without_forms():
        report.routes = run_routes(graph.numeric.for_comparing(), needed)
    if isinstance(graph, FormGraph):
        report.assumptions.append((solution.problem.place, TESTED))
    if texts := _texts_with_numbers(solution.problem):
        from ae_cli.proofreading.notes import proofread_its_text  # Most problems have none, and are spared loading it.

        proof = proofread_its_text(solution, texts)
        report.misprints, report.warnings = proof.failures, proof.warnings
    if with_notes or report.failures:
        report.conventions, report.notes = solution.conventions(questions), solution.comments(questions)
    if solution.assumes_an_equality(needed):
        report.assumptions.append((solution.problem.place, EQUALITY_NOTE))
    for finding in report.findings:
        if finding.is_assumed:
            report.notes.append(note := f"{finding.address} is taken to hold, {_UNPROVED}.")
            report.assumptions.append((finding.place, note))
    return report
