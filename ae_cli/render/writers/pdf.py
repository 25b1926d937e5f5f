"""PDF, by way of Typst. Users' text reaches Typst only inside string literals."""

import re
import tempfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import typst

from ae_cli.render.document import (
    AnswerSpace,
    Block,
    Box,
    Document,
    Equation,
    Figures,
    Heading,
    Inline,
    InlineMaths,
    Listing,
    PageBreak,
    Paragraph,
    Picture,
    Problem,
    Question,
    Run,
    Span,
    Table,
    Together,
    Verbatim,
    address_after,
    pictures_in,
)
from ae_cli.render.maths.to_typst import string, to_typst
from ae_cli.render.writers.svg import to_svg
from ae_cli.support.errors import InputError, Place

# Typst carries fonts for Latin, Greek, Cyrillic and mathematics. Other scripts need the machine's own.
_OTHER_SCRIPT = re.compile("[\u0530-\u1cff\u2c00-\U0001d3ff\U0001f000-\U0003ffff]")
_PAPERS = {"a4": "a4", "letter": "us-letter"}
_LONG_WORD = re.compile(r"\S{40}(?=\S)")


def _compiled(source: str, pictures: Sequence[Picture]) -> bytes:
    """In a folder of its own, which is all that Typst can read."""
    with tempfile.TemporaryDirectory() as folder:
        for picture in pictures:
            Path(folder, picture.name).write_bytes(picture.content)
        (main := Path(folder, "main.typ")).write_bytes(source.encode())
        try:
            return typst.compile(
                main, root=Path(folder), format="pdf", ignore_system_fonts=not _OTHER_SCRIPT.search(source)
            )
        except typst.TypstError as error:
            if len(pictures) == 1:
                cause = f"this image is damaged: {error.message}"
                raise InputError(cause, Place(pictures[0].file), "save it again") from None
            for picture in pictures:
                picture_as_pdf(picture)  # Alone, the one at fault is named.
            raise


def to_pdf(document: Document) -> bytes:
    template = files(__package__).joinpath("template.typ").read_text(encoding="utf-8")
    settings = f"{string(document.title)}, {string(_PAPERS[document.paper])}"
    return _compiled(
        f"{template}\n#show: sheet.with({settings})\n{_blocks(document.blocks)}", pictures_in(document.blocks)
    )


def picture_as_pdf(picture: Picture) -> bytes:
    page = "#set document(date: none)\n#set page(width: auto, height: auto, margin: 0pt)"
    return _compiled(f"{page}\n#image({string(picture.name)})", [picture])


def _inline(text: Inline) -> str:
    return "[" + "".join(map(_span, text)) + "]"


def _span(span: Span) -> str:
    if isinstance(span, InlineMaths):
        return f"#fit(${to_typst(span.maths)}$);"
    if isinstance(span, Picture):
        return f"#picture({string(span.name)}, {string(span.description)});"
    if span.link:
        return f"#link({string(span.link)})[{_span(span._replace(link=''))}];{_span(Run(address_after(span)))}"
    code = string(_LONG_WORD.sub("\\g<0>\N{ZERO WIDTH SPACE}", span.text))
    for function, is_on in (("raw", span.code), ("emph", span.italic), ("strong", span.bold)):
        code = f"{function}({code})" if is_on else code
    return f"#{code};"


def _blocks(blocks: Sequence[Block]) -> str:
    padded: list[Block | None] = [None, *blocks, None]
    return "".join(
        f"#block(sticky: true, {_block(block)})\n" if _keeps_with_next(*padded[at : at + 3]) else f"#{_block(block)}\n"
        for at, block in enumerate(blocks)
    )


def _keeps_with_next(before: Block | None, block: Block | None, after: Block | None) -> bool:
    """A line stays with what it leads into, and a heading is not left with one small line under it."""
    if isinstance(block, Equation):
        return isinstance(after, Listing)
    if not isinstance(block, Paragraph):
        return False
    if block.is_aside:
        return isinstance(before, Heading)
    return isinstance(after, Equation | Table | Box | Listing | Together)


def _block(block: Block) -> str:
    match block:
        case Problem(heading, blocks):
            return f"[\n{_blocks([heading, *blocks])}]"
        case Question(text, marks, response):
            if isinstance(response, AnswerSpace):
                return f"with-space({_block(text)}, {string(marks)}, {response.lines})"
            return f"with-solution({_block(text)}, {string(marks)})[\n{_blocks(response.blocks)}]"
        case Heading(level, text):
            return f"heading(level: {level}, {_inline(text)})"
        case Paragraph(text, is_aside):
            return f"{'aside' if is_aside else 'words'}({_inline(text)})"
        case Equation(pieces, lead):
            maths = "".join(f"$display({to_typst(piece) or string('')})$, " for piece in pieces)
            return f"chain({_inline(lead) if lead else 'none'}, {maths})"
        case Table(head, rows):
            cells = ", ".join(_inline(cell) for row in rows for cell in row)
            return f"ruled(({', '.join(map(_inline, head))},), {cells})"
        case Listing(items, start):
            body = ", ".join(f"[{_blocks(item)}]" for item in items)
            return f"list({body})" if start is None else f"enum(start: {start}, {body})"
        case Verbatim(text):
            return f"raw(block: true, {string(text)})"
        case Box(blocks):
            return f"framed[\n{_blocks(blocks)}]"
        case Figures(figures):
            drawn = [f"({string(to_svg(*figure))}, {string(figure.caption)})" for figure in figures]
            return f"figures({', '.join(drawn)})"
        case Together(blocks):
            return f"together[\n{_blocks(blocks)}]"
        case PageBreak():
            return "pagebreak(weak: true)"
