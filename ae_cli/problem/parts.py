"""A problem as its file states it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Node
from ae_cli.graph.setup import Setup
from ae_cli.lms.people import Person
from ae_cli.numeric.number import Number
from ae_cli.problem.leeway import Strictness
from ae_cli.problem.yaml_tree import Fields, Text, Tree
from ae_cli.render.maths.macros import Macros
from ae_cli.support.errors import InputError, Place
from ae_cli.support.text import printable, quoted

FORMAT = 2
SLOT = re.compile(r"\{\{ *([^\W\d][^{}\\\n]*?) *\}\}")


class Prose(NamedTuple):
    """The author's Markdown, in which `{{name}}` stands for a value."""

    text: str
    place: Place

    def place_of(self, offset: int) -> Place:
        return self.place._replace(line=self.place.line + self.text.count("\n", 0, offset))

    def slots(self) -> Iterator[Node]:
        return (parse(slot[1], self.place_of(slot.start())) for slot in SLOT.finditer(self.text))


class Ask(NamedTuple):
    """An item of `find`, or a key of `answers`."""

    text: str
    address: Node
    place: Place


class Printed(NamedTuple):
    ask: Ask
    node: Node


class Discussion(NamedTuple):
    id: str
    ask: Prose
    answer: Prose | None
    options: Sequence[Prose] = ()
    right: frozenset[int] = frozenset()
    """The positions of the right options, if it is multiple choice."""


def option_letter(position: int) -> str:
    return ascii_uppercase[position]


class Variant(NamedTuple):
    """Where a file written by `ae variants` came from."""

    source: str
    seed: str
    student: Person
    path: str = ""
    """Of the source, from the variant's folder. Variants of 0.2.0 and before have none."""


@dataclass(frozen=True, eq=False)
class Part:
    """The top of a problem is a part too, with an empty name."""

    name: str
    place: Place
    title: Prose | None
    statement: Prose | None
    source: Prose | None
    remarks: Prose | None
    find: list[Ask]
    answers: list[Printed]
    discuss: list[Discussion]
    wordings: list[tuple[Text, Prose]]
    """The author's own words for questions, by address."""
    marks: list[tuple[Text, Number]]
    strictness: Strictness
    vary: list[tuple[Text, Tree]]
    require: list[Node]
    fields: Mapping[str, Tree]
    tree: Tree

    def prefixed(self, address: str) -> str:
        return f"{self.name}.{address}" if self.name else address

    def shown_to_students(self) -> list[Prose]:
        questions = [prose for each in self.discuss for prose in (each.ask, *each.options)]
        return [*filter(None, (self.title, self.statement)), *questions, *(words for _, words in self.wordings)]

    def all_prose(self) -> list[Prose]:
        rest = (self.source, self.remarks, *(each.answer for each in self.discuss))
        return self.shown_to_students() + [prose for prose in rest if prose]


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
    labels: Mapping[str, str] = field(default_factory=dict)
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


def refuse_repeated_ids(problems: Iterable[Problem]) -> None:
    """Variants and the columns of a response sheet go by id."""
    first: dict[str, Problem] = {}
    for problem in problems:
        if (other := first.setdefault(problem.id, problem)) is not problem:
            raise InputError(
                f"{printable(str(other.path))} has the id {quoted(problem.id)} too", problem.place, hint="change one"
            )
