"""One self-contained HTML file, with MathML."""

import base64
from collections.abc import Iterable
from html import escape
from importlib.resources import files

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
    Span,
    Table,
    Together,
    Verbatim,
)
from ae_cli.render.maths.to_mathml import to_mathml
from ae_cli.render.maths.tree import Maths
from ae_cli.render.pictures import media_type
from ae_cli.render.writers.svg import to_svg


def to_html(document: Document) -> str:
    style = files(__package__).joinpath("style.css").read_text(encoding="utf-8")
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{escape(document.title)}</title>\n"
        f"<style>\n{style}@page {{ size: {document.paper}; }}\n</style>\n</head>\n"
        f"<body>\n<main>\n{HtmlWriter().blocks(document.blocks)}</main>\n</body>\n</html>\n"
    )


class HtmlWriter:
    def __init__(self) -> None:
        self._open_levels: list[int] = []

    def words(self, text: str) -> str:
        return escape(text)

    def attribute(self, text: str) -> str:
        return escape(text)

    def source(self, picture: Picture) -> str:
        return f"data:{media_type(picture)};base64,{base64.b64encode(picture.content).decode()}"

    def formula(self, maths: Maths, is_displayed: bool = False) -> str:
        tag = '<math displaystyle="true">' if is_displayed else "<math>"
        return f'<span class="maths">{tag}{to_mathml(maths)}</math></span>'

    def heading(self, level: int, text: Inline) -> str:
        """A screen reader moves by heading rank, so ranks follow the nesting while classes keep the look."""
        self._open_levels = [*(each for each in self._open_levels if each < level), level]
        rank = len(self._open_levels)
        return f'<h{rank} class="level{level}">{self.inline(text)}</h{rank}>'

    def look(self, kind: str) -> str:
        """The attribute that gives an element of this kind its style."""
        return "" if kind == "cell" else f' class="{kind}"'

    def inline(self, text: Inline) -> str:
        return "".join(map(self._span, text))

    def _span(self, span: Span) -> str:
        if isinstance(span, InlineMaths):
            return self.formula(span.maths)
        if isinstance(span, Picture):
            return f'<img src="{self.source(span)}" alt="{self.attribute(span.description)}"{self.look("picture")}>'
        if span.link:
            return f'<a href="{self.attribute(span.link)}" rel="noreferrer">{self._span(span._replace(link=""))}</a>'
        html = self.words(span.text).replace("\n", "<br>")
        for tag, is_on in (("code", span.code), ("em", span.italic), ("strong", span.bold)):
            html = f"<{tag}>{html}</{tag}>" if is_on else html
        return html

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "".join(f"{self._block(block)}\n" for block in blocks)

    def _table(self, table: Table) -> str:
        look = self.look("cell")
        top = "".join(f'<th scope="col"{look}>{self.inline(cell)}</th>' for cell in table.head)
        rows = ("".join(f"<td{look}>{self.inline(cell)}</td>" for cell in row) for row in table.rows)
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        whole = f"<table><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"
        return f'<div{self.look("scroll")} tabindex="0">{whole}</div>'

    def _question(self, question: Question) -> str:
        asked = f"{self._block(question.text)}<span{self.look('marks')}>[{question.marks}]</span>"
        if isinstance(response := question.response, AnswerSpace):
            return f'<div class="room" style="padding-bottom:{response.lines * 1.5:g}em">{asked}</div>'
        return f"<div{self.look('asked')}>{asked}</div>\n{self.blocks(response.blocks)}".rstrip()

    def _block(self, block: Block) -> str:
        match block:
            case Problem(heading, blocks):
                return f"<section>\n{self.blocks([heading, *blocks])}</section>"
            case Question():
                return self._question(block)
            case Heading(level, text):
                return self.heading(level, text)
            case Paragraph(text, is_aside):
                return f"<p{self.look('aside') if is_aside else ''}>{self.inline(text)}</p>"
            case Equation(pieces, lead):
                maths = " ".join(self.formula(each, is_displayed=True) for each in pieces)
                return f"<p{self.look('entry' if lead else 'equation')}>{self.inline(lead)}{maths}</p>"
            case Table():
                return self._table(block)
            case Listing(items, start):
                body = "".join(f"<li>{self.blocks(item)}</li>" for item in items)
                return f"<ul>{body}</ul>" if start is None else f'<ol start="{start}">{body}</ol>'
            case Verbatim(text):
                return f"<pre>{self.words(text)}</pre>"
            case Box(blocks):
                return f"<div{self.look('box')}>\n{self.blocks(blocks)}</div>"
            case Figures(figures):
                drawn = [f"{to_svg(*each)}<figcaption>{self.words(each.caption)}</figcaption>" for each in figures]
                return f'<div class="figures">{"".join(f"<figure>{each}</figure>" for each in drawn)}</div>'
            case Together(blocks):
                return f"<div{self.look('together')}>\n{self.blocks(blocks)}</div>"
            case PageBreak():
                return '<hr class="page">'
