"""A problem as its file states it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from ae_cli.formula.syntax import Node
from ae_cli.graph.setup import Setup
from ae_cli.lms.people import Person
from ae_cli.numeric.number import ZERO, Number
from ae_cli.problem.labels import Numbering
from ae_cli.problem.leeway import Strictness
from ae_cli.problem.page import Page, Space
from ae_cli.problem.slots import Prose
from ae_cli.problem.yaml_tree import Fields, Text, Tree
from ae_cli.render.maths.macros import Macros
from ae_cli.support.errors import InputError, Place
from ae_cli.support.text import printable, quoted

FORMAT = 2
NO_VARIATION = "none"


class Ask(NamedTuple):
    """An item of `find`, or a key of `answers`."""

    text: str
    address: Node
    place: Place


class Printed(NamedTuple):
    ask: Ask
    node: Node


class Discussion(NamedTuple):
    """What is answered in words or working, or by a choice of options."""

    id: str
    options: Sequence[Prose] = ()
    right: frozenset[int] = frozenset()
    """The positions of the right options."""
    working_of: Sequence[str] = ()
    """For marks that go to the method: the addresses of the answers that it leads to."""


def option_letter(position: int) -> str:
    return ascii_uppercase[position]


class Posed(NamedTuple):
    """One question as the author wrote it. It has values to `find`, or else a `discussion`."""

    tree: Tree
    words: Prose | None = None
    find: Sequence[Ask] = ()
    discussion: Discussion | None = None
    show: Ask | None = None
    steps: Sequence[Node] = ()
    solution: Prose | None = None
    id: str = ""
    marks: Sequence[Number] = ()
    method: Number = ZERO
    space: Space | None = None


class Variant(NamedTuple):
    """Where a file written by `ae variants` came from."""

    source: str
    seed: str
    student: Person
    path: str = ""
    """Of the source, from the variant's folder. Variants of 0.2.0 and before have none."""
    assignment: str = ""
    """The path of the assignment that it was drawn for."""
    is_version: bool = False
    """Whether it is a paper that many sit, such as version A, and not one student's."""


class Handout(NamedTuple):
    """What the head of the page says, and the problem's number there, if it is of an assignment or a class."""

    title: Prose | None = None
    due: str = ""
    instructions: Prose | None = None
    is_exam: bool = False
    course: str = ""
    number: int = 0


@dataclass(frozen=True, eq=False)
class Part:
    """The top of a problem is a part too, with an empty name."""

    name: str
    place: Place
    title: Prose | None
    statement: Prose | None
    source: Prose | None
    solution: Prose | None
    remarks: Prose | None
    posed: list[Posed]
    answers: list[Printed]
    wordings: list[tuple[Text, Prose]]
    """The author's own words for questions, by address."""
    marks: list[tuple[Text, Number]]
    strictness: Strictness
    vary: list[tuple[Text, Tree]]
    require: list[Node]
    fields: Mapping[str, Tree]
    tree: Tree

    @cached_property
    def find(self) -> list[Ask]:
        return [ask for each in self.posed for ask in each.find]

    @cached_property
    def shown(self) -> list[Ask]:
        """What students are to show."""
        return [each.show for each in self.posed if each.show]

    @cached_property
    def discuss(self) -> list[Discussion]:
        return [each.discussion for each in self.posed if each.discussion]

    @cached_property
    def options(self) -> list[Prose]:
        return [option for each in self.discuss for option in each.options]

    def prefixed(self, address: str) -> str:
        return f"{self.name}.{address}" if self.name else address

    def shown_to_students(self) -> list[Prose]:
        words = [self.title, self.statement, *(each.words for each in self.posed), *(each for _, each in self.wordings)]
        return [*filter(None, words), *self.options]

    def solutions(self) -> list[Prose]:
        return [*filter(None, (self.solution, *(each.solution for each in self.posed)))]

    def all_prose(self) -> list[Prose]:
        return [*self.shown_to_students(), *self.solutions(), *filter(None, (self.source, self.remarks))]


@dataclass(frozen=True, eq=False)
class Problem:
    path: Path
    id: str
    parts: list[Part]
    setups: Mapping[str, Setup]
    variant: Variant | None
    data_files: list[Path]
    text: str
    tree: Fields
    macros: Macros
    page: Page
    handout: Handout
    is_fixed: bool
    """Whether every student gets the same numbers."""
    assignment: Path | None
    labels: Mapping[str, Numbering] = field(default_factory=dict)
    """By address, those that were handed out, where the questions have changed since."""
    format: int = FORMAT
    """That of the file as it is written."""
    notes: Sequence[tuple[Place, str]] = ()
    """What the author should know of how the file's names were read."""

    @property
    def top(self) -> Part:
        return self.parts[0]

    @property
    def place(self) -> Place:
        return Place(str(self.path))

    def around_the_problem(self) -> list[Prose]:
        """The text at the head and the foot of its pages."""
        return [*filter(None, (self.handout.title, self.handout.instructions, self.page.header, self.page.footer))]


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    """Each student's variants together, in the order of their assignment."""
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.variant.student.id if problem.variant else "", []).append(problem)
    return [
        problem
        for student, theirs in groups.items()
        for problem in (sorted(theirs, key=lambda each: each.handout.number) if student else theirs)
    ]


def refuse_repeated_ids(problems: Iterable[Problem]) -> None:
    """Variants and the columns of a response sheet go by id."""
    first: dict[str, Problem] = {}
    for problem in problems:
        if (other := first.setdefault(problem.id, problem)) is not problem:
            raise InputError(
                f"{printable(str(other.path))} has the id {quoted(problem.id)} too", problem.place, hint="change one"
            )
