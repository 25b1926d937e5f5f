"""PDF, by way of Typst. Users' text reaches Typst only inside string literals."""

import re
from collections.abc import Sequence
from importlib.resources import files

import typst

from ae_cli.render.document import (
    Block,
    Box,
    Document,
    Equation,
    Figures,
    Formula,
    Heading,
    Inline,
    Listing,
    PageBreak,
    Paragraph,
    Room,
    Run,
    Table,
    Verbatim,
)
from ae_cli.render.maths.to_typst import string, to_typst
from ae_cli.render.writers.svg import to_svg

# Typst carries fonts for Latin, Greek, Cyrillic and mathematics. Other scripts need the machine's own.
_OTHER_SCRIPT = re.compile("[\u0530-\u1cff\u2c00-\U0001d3ff\U0001f000-\U0003ffff]")
_LONG_WORD = re.compile(r"\S{40}(?=\S)")


def to_pdf(document: Document) -> bytes:
    template = files(__package__).joinpath("template.typ").read_text(encoding="utf-8")
    source = f"{template}\n#show: sheet.with({string(document.title)})\n{_blocks(document.blocks)}"
    return typst.compile(source.encode(), format="pdf", ignore_system_fonts=not _OTHER_SCRIPT.search(source))


def _inline(text: Inline) -> str:
    return "[" + "".join(map(_span, text)) + "]"


def _span(span: Run | Formula) -> str:
    if isinstance(span, Formula):
        return f"#fit(${to_typst(span.maths)}$);"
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
    """A sentence stays with what it leads into, and a heading is not left with one small line under it."""
    if not isinstance(block, Paragraph):
        return False
    return isinstance(before, Heading) if block.is_aside else isinstance(after, Equation | Table | Box | Listing)


def _block(block: Block) -> str:
    match block:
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
            drawn = [f"drawn({string(to_svg(*figure))}, {string(figure.caption)})" for figure in figures]
            return f"figures({', '.join(drawn)})"
        case Room(question, marks, lines):
            return f"room({_block(question)}, {string(marks)}, {lines})"
        case PageBreak():
            return "pagebreak(weak: true)"
