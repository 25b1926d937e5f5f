"""Which problems each student was set."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from ae_cli.commands.mark.copying import AnswerBook
from ae_cli.commands.mark.paper import Marker
from ae_cli.commands.quiz.codes import variant_code
from ae_cli.commands.variants.freshness import require_fresh
from ae_cli.problem.discover import problem_files
from ae_cli.problem.load import load
from ae_cli.problem.parts import Problem, refuse_repeated_ids
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import blaming
from ae_cli.support.progress import tracked
from ae_cli.support.tables import heading

BY_HAND = ".marks"
NO_CODES: Mapping[str, str] = {}
_MARKERS_KEPT = 500


class Homework:
    """Problems that everybody has, and variants that each belong to one student."""

    def __init__(self, path: Path) -> None:
        self.common: dict[str, Problem] = {}
        self.own: dict[str, dict[str, Problem]] = {}
        problems = [load(file) for file in tracked(problem_files([path]), "problems read")]
        by_student: dict[str, list[Problem]] = {}
        for problem in problems:
            student = heading(problem.variant.student.id) if problem.variant and path.is_dir() else ""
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
        self._marker_for_code = lru_cache(_MARKERS_KEPT)(lambda code: _marker(self.by_code[code]))

    @cached_property
    def by_code(self) -> dict[str, Problem]:
        """Each problem and variant, by the code that it has in a quiz."""
        problems = [*self.common.values(), *(each for theirs in self.own.values() for each in theirs.values())]
        return {variant_code(problem): problem for problem in problems}

    @cached_property
    def identities(self) -> list[str]:
        """A problem is still itself with other givens, or under another id, but not with both."""
        return [*self.ids, *(variant_code(replace(each, id="")) for each in self.common.values())]

    def lacks(self, student: str, drawn: Mapping[str, str] = NO_CODES) -> str | None:
        """The id of a problem that the student has no variant of. `drawn` has the codes that a quiz gave them."""
        theirs = {*self.own.get(heading(student), {}), *self.common, *drawn}
        return next((name for name in self.ids if name not in theirs), None)

    @cached_property
    def answer_books(self) -> dict[str, AnswerBook]:
        varied = [name for name in self.ids if name not in self.common]
        return {name: AnswerBook(each[name] for each in self.own.values() if name in each) for name in varied}

    def marker(self, code: str) -> Marker:
        return self._markers.get(self.by_code[code].id) or self._marker_for_code(code)

    def markers(self, student: str, drawn: Mapping[str, str] = NO_CODES) -> list[Marker]:
        theirs = self.own.get(heading(student), {})
        return [
            self.marker(drawn[name]) if name in drawn else self._markers.get(name) or _marker(theirs[name])
            for name in self.ids
        ]


def _marker(problem: Problem) -> Marker:
    with blaming(problem.place):
        solution = Solution(problem)
        solution.require_questions()
        return Marker(solution)


def question_name(marker: Marker, item: Item, several: bool) -> str:
    return f"{marker.solution.problem.id}:{item.address}" if several else item.address
