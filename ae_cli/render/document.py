"""The one document model. Text in it is always plain text, and mathematics always a checked tree."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from ae_cli.render.maths.tree import Maths
from ae_cli.render.plots import Drawing


class Run(NamedTuple):
    """A stretch of text. A newline in it is a line break."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False


class Formula(NamedTuple):
    maths: Maths


Inline: TypeAlias = Sequence[Run | Formula]


class Heading(NamedTuple):
    """Level 1 is a problem, 2 a part, 3 a section such as Solution, and 4 a step."""

    level: int
    text: Inline


class Paragraph(NamedTuple):
    text: Inline
    is_aside: bool = False


class Equation(NamedTuple):
    """A line may break between any two pieces. `lead` is words before them."""

    pieces: Sequence[Maths]
    lead: Inline = ()


class Table(NamedTuple):
    head: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]


class Listing(NamedTuple):
    """`start` is the first number, or None for bullets."""

    items: Sequence[Sequence["Block"]]
    start: int | None = None


class Verbatim(NamedTuple):
    text: str


class Box(NamedTuple):
    blocks: Sequence["Block"]


class Figure(NamedTuple):
    drawing: Drawing
    caption: str


class Figures(NamedTuple):
    """One figure, or two that fit side by side."""

    figures: Sequence[Figure]


class Room(NamedTuple):
    """A question with space to work under it."""

    question: Equation
    marks: str
    lines: int


class PageBreak(NamedTuple):
    pass


Block: TypeAlias = Heading | Paragraph | Equation | Table | Listing | Verbatim | Box | Figures | Room | PageBreak


class Document(NamedTuple):
    title: str
    blocks: Sequence[Block]


def plain(text: str, bold: bool = False) -> list[Run | Formula]:
    return [Run(text, bold)]
