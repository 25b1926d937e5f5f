"""`ae solve --explain`: the key's working, in a terminal."""

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from ae_cli.documents.compose import Design, compose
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
    Problem,
    Question,
    Run,
    Table,
    Together,
    Verbatim,
)
from ae_cli.render.markup import as_plain_text
from ae_cli.render.maths.building import descendants
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Styled
from ae_cli.terminal.grid import add_row, plain_table

_HEADINGS = {1: "bold underline", 2: "bold underline", 3: "bold"}
_INDENT = 4


def explained(solution: Solution, places: int, width: int) -> Iterator[RenderableType]:
    for block in compose([solution], Design(places=places)):
        if isinstance(block, Problem):
            yield from (as_renderable(group, width) for group in _groups(block))


def _groups(problem: Problem) -> list[list[Block]]:
    """A group for each heading or question, and what stands under it."""
    groups: list[list[Block]] = [[problem.heading]]
    for block in problem.blocks:
        if isinstance(block, Heading | Together | Question) and not _leads_on(groups[-1][-1]):
            groups.append([])
        groups[-1].append(block)
    return groups


def _leads_on(block: Block) -> bool:
    return isinstance(block, Heading) or (isinstance(block, Question) and block.response == document.Solution([]))


def as_renderable(blocks: Iterable[Block], width: int) -> RenderableType:
    return Group(*_blocks(blocks, width))


def _text(inline: Inline, style: str = "") -> Text:
    spans = [(as_plain_text([span]), "bold" if isinstance(span, Run) and span.bold else "") for span in inline]
    return Text.assemble(*spans, style=style, overflow="fold")


def _equation(equation: Equation, width: int) -> Text:
    """Lines break before a relation where they can."""
    text = _text(equation.lead) if equation.lead else Text(" " * _INDENT)
    for maths in equation.pieces:
        piece, is_boxed = (
            to_text(maths),
            any(isinstance(each, Styled) and each.command == "boxed" for each in descendants(maths)),
        )
        last = text.plain.rsplit("\n")[-1]
        is_full = len(last) + len(piece) >= width and len(last) > 4 * _INDENT
        if is_full:
            text.append("\n" + " " * (_INDENT + 2))
        elif not last.endswith(" "):
            text.append(" ")
        text.append(piece, "bold underline" if is_boxed else "")
    return text


def _blocks(blocks: Iterable[Block], width: int) -> Iterator[RenderableType]:
    for block in blocks:
        match block:
            case Heading(level, text):
                yield _text(text, _HEADINGS[level])
            case Paragraph(text):
                yield _text(text)
            case Equation():
                yield _equation(block, width)
            case Question(text, marks, response):
                yield _equation(text, width).append(f"  [{marks}]", "dim")
                if isinstance(response, document.Solution):
                    yield from _blocks(response.blocks, width)
            case Together(inner):
                yield from _blocks(inner, width)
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
