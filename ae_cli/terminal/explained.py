"""`ae solve --explain`: the key's working, in a terminal."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from ae_cli.documents.compose import Design, booklet
from ae_cli.graph.working import Detail
from ae_cli.problem.solution import Solution
from ae_cli.render import document
from ae_cli.render.document import (
    Block,
    Box,
    Equation,
    Heading,
    Inline,
    Listing,
    Paragraph,
    Part,
    Problem,
    Question,
    Run,
    Table,
    Title,
    Verbatim,
    marks_in_words,
)
from ae_cli.render.markup import as_plain_text
from ae_cli.render.maths.building import descendants
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Styled
from ae_cli.terminal.grid import add_row, plain_table

_HEADING = "bold underline"
_INDENT = 4


def explained(solution: Solution, places: int | None, detail: Detail | None, width: int) -> Iterator[RenderableType]:
    (problem,) = booklet([solution], [1], Design(places=places, detail=detail, is_a_fragment=True))
    assert isinstance(problem, Problem)
    name = f"{solution.problem.id}: " if problem.title else solution.problem.id
    yield _text([Run(name), *problem.title], _HEADING)
    for _, group in groupby(problem.blocks, lambda block: isinstance(block, (Part, Question, Heading)) and id(block)):
        yield as_renderable(group, width)


def as_renderable(blocks: Iterable[Block], width: int) -> RenderableType:
    return Group(*_blocks(blocks, width))


def _text(inline: Inline, style: str = "") -> Text:
    spans = [(as_plain_text([span]), "bold" if isinstance(span, Run) and span.bold else "") for span in inline]
    return Text.assemble(*spans, style=style, overflow="fold")


def _equation(equation: Equation, width: int) -> Text:
    """Lines break before a relation where they can."""
    text = _text(equation.lead) if equation.lead else Text()
    for maths in equation.pieces:
        piece, is_boxed = (
            to_text(maths),
            any(isinstance(each, Styled) and each.command == "boxed" for each in descendants(maths)),
        )
        last = text.plain.rsplit("\n")[-1]
        is_full = len(last) + len(piece) >= width and len(last) > 4 * _INDENT
        if is_full:
            text.append("\n" + " " * _INDENT)
        elif last and not last.endswith(" "):
            text.append(" ")
        text.append(piece, "bold underline" if is_boxed else "")
    return text


def _blocks(blocks: Iterable[Block], width: int) -> Iterator[RenderableType]:
    for block in blocks:
        match block:
            case Heading(text) | Title(text):
                yield _text(text, "bold")
            case Part(label, title, inner):
                yield _text([Run(f"({label}) "), *title], _HEADING)
                yield from _blocks(inner, width)
            case Paragraph(text):
                yield _text(text)
            case Equation():
                yield _equation(block, width)
            case Question(label, marks, text, response):
                lines = list(_blocks(text, width))
                if lines and isinstance(lines[0], Text):
                    worth = f"  [{marks_in_words(marks)}]" if marks else ""
                    lines[0] = Text.assemble((f"({label}) " if label else "", "bold"), lines[0], (worth, "dim"))
                yield from (*lines, *_blocks(response, width))
            case document.Solution(inner):
                yield Padding.indent(Group(*_blocks(inner, width - _INDENT)), _INDENT)
            case Table(head, rows):
                table = plain_table(*map(as_plain_text, head))
                for row in rows:
                    add_row(table, *map(as_plain_text, row))
                yield Padding.indent(table, 2)
            case Listing(items, start):
                table = plain_table("", "")
                for at, item in enumerate(items):
                    table.add_row("-" if start is None else f"{start + at}.", Group(*_blocks(item, width - _INDENT)))
                yield table
            case Verbatim(text):
                yield Text(text)
            case Box(inner):
                yield Panel(Group(*_blocks(inner, width - _INDENT)), expand=False)
