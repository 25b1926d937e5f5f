"""Problems, one after another, as a key, a markers' sheet or a worksheet."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from ae_cli.documents.entries import marks_of
from ae_cli.documents.markers_sheet import markers_sheet
from ae_cli.documents.section import Section
from ae_cli.documents.solutions import Solutions
from ae_cli.documents.worksheet import worksheet
from ae_cli.graph.working import Derivation
from ae_cli.numeric import spelling
from ae_cli.problem.questions import worksheet_questions
from ae_cli.problem.solution import Solution
from ae_cli.render.document import Block, PageBreak, Paragraph, Problem, plain
from ae_cli.support.errors import blaming
from ae_cli.support.progress import tracked

Kind = Literal["key", "answers", "worksheet"]


class Design(NamedTuple):
    kind: Kind = "key"
    places: int = spelling.PLACES
    paper: str = "a4"
    course: str = ""
    due: str = ""


def _student_of(solution: Solution) -> str:
    return solution.problem.variant.student.in_words if solution.problem.variant else ""


def _head(design: Design, student: str, solutions: Sequence[Solution]) -> Iterator[Block]:
    said = [design.course, f"Due {design.due}" if design.due else ""]
    if design.kind == "worksheet":
        said.append(f"Total: {marks_of(item for each in solutions for item in worksheet_questions(each))}")
    if any(said):
        yield Paragraph(plain("  ·  ".join(filter(None, said))))
    if design.kind == "worksheet":
        yield Paragraph(plain(f"For {student}" if student else "Name:", bold=True))


def _body(kind: Kind, section: Section, derived: set[Derivation], is_one_of_several: bool) -> Iterator[Block]:
    match kind:
        case "worksheet":
            return worksheet(section, is_one_of_several)
        case "answers":
            return markers_sheet(section)
        case "key":
            return Solutions(section, derived).key()


def compose(solutions: Sequence[Solution], design: Design) -> Iterator[Block]:
    derived: set[Derivation] = set()
    by_student = [(student, list(theirs)) for student, theirs in groupby(solutions, _student_of)]
    for position, (student, theirs) in enumerate(tracked(by_student, "students' pages written")):
        if position and design.kind != "answers":
            yield PageBreak()
        if design.kind == "worksheet" or not position:
            yield from _head(design, student, theirs)
        for solution in theirs:
            with blaming(solution.problem.place):
                section = Section(solution, design.kind == "worksheet", design.places)
                heading = section.title(f" ({student})" if student and design.kind != "worksheet" else "")
                blocks = list(_body(design.kind, section, derived, len(theirs) > 1))
            if design.kind == "worksheet" and solution is not theirs[0]:
                yield PageBreak()
            yield Problem(heading, blocks)
