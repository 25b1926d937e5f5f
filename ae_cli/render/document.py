"""The one document model. Text in it is always plain text, and mathematics always a checked tree."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from ae_cli.render.maths.tree import Maths
from ae_cli.render.plots import Drawing


class Run(NamedTuple):
    """A stretch of text. A newline in it is a line break."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""


class InlineMaths(NamedTuple):
    maths: Maths


class Picture(NamedTuple):
    """An author's image. `name` is made from its content, and ends in .png, .jpg or .svg."""

    name: str
    content: bytes
    description: str = ""
    file: str = ""
    """Where it was read from, for a message."""


Span: TypeAlias = Run | InlineMaths | Picture
Inline: TypeAlias = Sequence[Span]


class Heading(NamedTuple):
    """Level 1 is a problem, 2 a part, and 3 a section such as Solution."""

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


class Solution(NamedTuple):
    """The working and the answer. It is empty where a later question's answers this one too."""

    blocks: Sequence["Block"]


class AnswerSpace(NamedTuple):
    lines: int


class Question(NamedTuple):
    text: Equation
    marks: str
    response: Solution | AnswerSpace


class Problem(NamedTuple):
    heading: Heading
    blocks: Sequence["Block"]


class Together(NamedTuple):
    """Kept on one page, if they fit on one."""

    blocks: Sequence["Block"]


class PageBreak(NamedTuple):
    pass


Block: TypeAlias = (
    Problem
    | Question
    | Heading
    | Paragraph
    | Equation
    | Table
    | Listing
    | Verbatim
    | Box
    | Figures
    | Together
    | PageBreak
)


class Document(NamedTuple):
    title: str
    blocks: Sequence[Block]
    paper: str = "a4"
    """Or `letter`."""


def plain(text: str, bold: bool = False) -> list[Span]:
    return [Run(text, bold)]


def address_after(run: Run) -> str:
    """For paper, where a link cannot be followed."""
    return f" ({run.link})" if run.link and unquote(run.link).removeprefix("mailto:") != run.text else ""


def pictures_in(tree: object) -> list[Picture]:
    """Each once, from blocks or anything within them."""
    match tree:
        case Picture():
            return [tree]
        case Equation(_, lead):
            return pictures_in(lead)
        case list() | tuple() if not isinstance(tree, Run | InlineMaths | Figures):
            return list({each.name: each for item in tree for each in pictures_in(item)}.values())
    return []
