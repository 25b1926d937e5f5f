"""One self-contained HTML file, with MathML."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files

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
from ae_cli.render.maths.to_mathml import to_mathml
from ae_cli.render.writers.svg import to_svg


def to_html(document: Document) -> str:
    style = files(__package__).joinpath("style.css").read_text(encoding="utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{escape(document.title)}</title>\n<style>\n{style}</style>\n</head>\n"
        f"<body>\n<main>\n{_blocks(_without_skipped_levels(document.blocks))}</main>\n</body>\n</html>\n"
    )


def _without_skipped_levels(blocks: Iterable[Block]) -> Iterable[Block | tuple[Heading, int]]:
    """A screen reader moves by heading rank, so ranks follow the nesting while classes keep the look."""
    open_levels: list[int] = []
    for block in blocks:
        if isinstance(block, Heading):
            open_levels = [*(level for level in open_levels if level < block.level), block.level]
        yield (block, len(open_levels)) if isinstance(block, Heading) else block


def _inline(text: Inline) -> str:
    return "".join(map(_span, text))


def _span(span: Run | Formula) -> str:
    if isinstance(span, Formula):
        return f'<span class="maths"><math>{to_mathml(span.maths)}</math></span>'
    html = escape(span.text).replace("\n", "<br>")
    for tag, is_on in (("code", span.code), ("em", span.italic), ("strong", span.bold)):
        html = f"<{tag}>{html}</{tag}>" if is_on else html
    return html


def _blocks(blocks: Iterable[Block | tuple[Heading, int]]) -> str:
    return "".join(f"{_block(block)}\n" for block in blocks)


def _block(block: Block | tuple[Heading, int]) -> str:
    match block:
        case Paragraph(text, is_aside):
            return f'<p class="aside">{_inline(text)}</p>' if is_aside else f"<p>{_inline(text)}</p>"
        case Equation(pieces, lead):
            maths = " ".join(
                f'<span class="maths"><math displaystyle="true">{to_mathml(each)}</math></span>' for each in pieces
            )
            return f'<p class="{"entry" if lead else "equation"}">{_inline(lead)}{maths}</p>'
        case Table(head, rows):
            top = "".join(f'<th scope="col">{_inline(cell)}</th>' for cell in head)
            body = "".join("<tr>" + "".join(f"<td>{_inline(cell)}</td>" for cell in row) + "</tr>" for row in rows)
            table = f"<table><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"
            return f'<div class="scroll" tabindex="0">{table}</div>'
        case Listing(items, start):
            body = "".join(f"<li>{_blocks(item)}</li>" for item in items)
            return f"<ul>{body}</ul>" if start is None else f'<ol start="{start}">{body}</ol>'
        case Verbatim(text):
            return f"<pre>{escape(text)}</pre>"
        case Box(blocks):
            return f'<div class="box">\n{_blocks(blocks)}</div>'
        case Figures(figures):
            drawn = [
                f"<figure>{to_svg(*each)}<figcaption>{escape(each.caption)}</figcaption></figure>" for each in figures
            ]
            return f'<div class="figures">{"".join(drawn)}</div>'
        case Room(question, marks, lines):
            asked = f"{_block(question)}<span>[{marks}]</span>"
            return f'<div class="room" style="padding-bottom:{lines * 1.4:g}em">{asked}</div>'
        case PageBreak():
            return '<hr class="page">'
        case (Heading(level, text), rank):
            return f'<h{rank} class="level{level}">{_inline(text)}</h{rank}>'
    raise AssertionError(block)
