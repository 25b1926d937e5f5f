"""The one document model. Text in it is always plain text, and mathematics always a checked tree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from ae_cli.render.maths.tree import Maths
from ae_cli.render.plots import Drawing, Label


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
    """Of a section such as Remarks. Its rank follows from where it stands."""

    text: Inline


class Title(NamedTuple):
    """The head of a paper, with the course above it and such things as the date below."""

    text: Inline
    course: str = ""
    details: Sequence[str] = ()


class Blanks(NamedTuple):
    """Lines to write on, each after its label."""

    labels: Sequence[str]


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
    is_a_form: bool = False
    """Whether its empty cells are to be written in."""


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

    @property
    def description(self) -> str:
        """For somebody who cannot see it, and has the caption too."""
        labels = [mark.text for mark in self.drawing.marks if isinstance(mark, Label)]
        return self.drawing.description or f"A diagram with the labels {', '.join(labels)}."


class Figures(NamedTuple):
    """One figure, or two that fit side by side."""

    figures: Sequence[Figure]


class Solution(NamedTuple):
    """What only a key has."""

    blocks: Sequence["Block"]


class AnswerSpace(NamedTuple):
    points: float


class Question(NamedTuple):
    """`label` is such as `a` or `ii`, and is empty for the only one. `marks` is a number, or empty if not shown."""

    label: str
    marks: str
    text: Sequence["Block"]
    response: Sequence["Block"] = ()


class Part(NamedTuple):
    label: str
    title: Inline
    blocks: Sequence["Block"]


class Problem(NamedTuple):
    number: int
    title: Inline
    marks: str
    blocks: Sequence["Block"]

    @property
    def heading(self) -> Inline:
        return [Run(f"Problem {self.number}{': ' if self.title else ''}"), *self.title]


Block: TypeAlias = (
    Problem
    | Part
    | Question
    | Solution
    | AnswerSpace
    | Title
    | Blanks
    | Heading
    | Paragraph
    | Equation
    | Table
    | Listing
    | Verbatim
    | Box
    | Figures
)


class Document(NamedTuple):
    title: str
    booklets: Iterable[Sequence[Block]]
    """One for each reader. It starts a page, and counts its own. A class's are made as they are read, once."""
    paper: str = "a4"
    """Or `letter`."""
    header: Inline = ()
    footer: Inline = ()
    counts_pages: bool = False
    """Whether a page says of how many it is."""


def marks_in_words(marks: str) -> str:
    return f"{marks} {'mark' if marks == '1' else 'marks'}"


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
        case list() | tuple() if not isinstance(tree, (Run, InlineMaths, Figures)):
            return list({each.name: each for item in tree for each in pictures_in(item)}.values())
    return []


def with_a_lead(lead: Inline, blocks: Sequence[Block]) -> list[Block]:
    match blocks:
        case [Paragraph(text) as first, *rest]:
            return [first._replace(text=[*lead, *text]), *rest]
        case [Equation(_, words) as first, *rest]:
            return [first._replace(lead=[*lead, *words]), *rest]
    return [Paragraph(lead), *blocks]
