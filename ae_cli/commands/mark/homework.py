"""Which problems each student was set, and which column of a response sheet answers what."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ae_cli.commands.mark.copying import AnswerBook
from ae_cli.commands.mark.paper import Marker
from ae_cli.commands.variants.freshness import require_fresh
from ae_cli.problem.discover import problem_files
from ae_cli.problem.leeway import squeezed
from ae_cli.problem.load import load
from ae_cli.problem.parts import Problem, refuse_repeated_ids
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.progress import tracked
from ae_cli.support.tables import Row, heading
from ae_cli.support.text import quoted

BY_HAND = ".marks"


class Homework:
    """Problems that everybody has, and variants that each belong to one student."""

    def __init__(self, path: Path) -> None:
        self.common: dict[str, Problem] = {}
        self.own: dict[str, dict[str, Problem]] = {}
        problems = [load(file) for file in tracked(problem_files([path]), "problems read")]
        by_student: dict[str, list[Problem]] = {}
        for problem in problems:
            student = heading(problem.variant.student) if problem.variant and path.is_dir() else ""
            by_student.setdefault(student, []).append(problem)
        for student, theirs in by_student.items():
            refuse_repeated_ids(theirs)
            (self.own.setdefault(student, {}) if student else self.common).update({each.id: each for each in theirs})
        varied = {name for theirs in self.own.values() for name in theirs}
        # A source that lies beside its variants was set to nobody.
        self.common = {name: problem for name, problem in self.common.items() if name not in varied}
        self.students = [
            each.variant.student for theirs in self.own.values() for each in [*theirs.values()][:1] if each.variant
        ]
        require_fresh([each for theirs in self.own.values() for each in theirs.values()])
        self.ids = list(dict.fromkeys(problem.id for problem in problems))
        self._markers = {name: _marker(problem) for name, problem in self.common.items()}

    def lacks(self, student: str) -> str | None:
        """The id of a problem that the student has no variant of."""
        theirs = self.own.get(heading(student), {})
        return next((name for name in self.ids if name not in theirs and name not in self.common), None)

    @cached_property
    def answer_books(self) -> dict[str, AnswerBook]:
        varied = [name for name in self.ids if name not in self.common]
        return {name: AnswerBook(each[name] for each in self.own.values() if name in each) for name in varied}

    def markers(self, student: str) -> list[Marker]:
        theirs = self.own.get(heading(student), {})
        return [self._markers.get(name) or _marker(theirs[name]) for name in self.ids]


def _marker(problem: Problem) -> Marker:
    with blaming(problem.place):
        solution = Solution(problem)
        solution.require_questions()
        return Marker(solution)


class Column(NamedTuple):
    """Where a question's answers are, and its marks by hand. `name` is unique in the homework."""

    name: str
    answer: int | None
    by_hand: int | None


def question_name(marker: Marker, item: Item, several: bool) -> str:
    return f"{marker.solution.problem.id}:{item.address}" if several else item.address


def _spellings(marker: Marker, item: Item) -> tuple[list[str], list[str]]:
    """The headings for a question that name its problem, and those that do not."""
    problem, label = marker.solution.problem, item.label
    bare = [item.address, label, f"q{label}", f"question{label}", f"{label}.", f"({label})"]
    stem = Path(problem.variant.source).stem if problem.variant else problem.path.stem
    named = [f"{name}{gap}{each}" for name in (problem.id, stem) for gap in (":", ".", "/", "-", "") for each in bare]
    return [*map(squeezed, named)], [*map(squeezed, bare)]


def match_columns(markers: Sequence[Marker], header: Row) -> list[Column]:
    """A column for each question of each problem in turn. Letter case is free unless it tells two questions apart."""
    several = len(markers) > 1
    names = [question_name(marker, item, several) for marker in markers for item in marker.items]
    spellings = [_spellings(marker, item) for marker in markers for item in marker.items]
    lookups: list[dict[str, set[int]]] = [{}, {}]
    for at, (named, bare) in enumerate(spellings):
        for spelling in (*named, *bare):
            lookups[0].setdefault(spelling, set()).add(at)
            lookups[1].setdefault(spelling.casefold(), set()).add(at)
    found: dict[tuple[int, bool], int] = {}
    for column, cell in enumerate(header.cells):
        title, by_hand = re.subn(rf"(?i){re.escape(BY_HAND)}$", "", squeezed(cell))
        meant = sorted(lookups[0].get(title) or lookups[1].get(title.casefold(), set()))
        if len(meant) > 1:
            options = " or ".join(f"`{names[at]}`" for at in meant[:3])
            raise InputError(f"the column {quoted(cell)} could be {options}", header.place, hint="call it one of those")
        if meant and found.setdefault((meant[0], bool(by_hand)), column) != column:
            raise InputError(f"two columns are for `{names[meant[0]]}`", header.place, hint="remove one")
    return [Column(name, found.get((at, False)), found.get((at, True))) for at, name in enumerate(names)]
