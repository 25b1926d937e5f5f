"""LaTeX that compiles with pdfLaTeX, XeLaTeX or LuaLaTeX from an ordinary TeX Live."""

import re
from collections.abc import Iterable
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
    Run,
    Span,
    Table,
    Together,
    Verbatim,
    address_after,
    pictures_in,
)
from ae_cli.render.maths.to_latex import escaped, to_latex
from ae_cli.render.plots import Dot, Drawing, Label, Stroke

_HEADINGS = {1: "problem", 2: "problempart", 3: "topic"}
_ANCHORS = {"start": "west", "middle": "center", "end": "east"}


def _file_name(picture: Picture) -> str:
    """TeX cannot read SVG, so that goes as PDF."""
    return picture.name.replace(".svg", ".pdf")


def to_tex(document: Document, folder: str) -> tuple[str, dict[str, bytes]]:
    """With the images that it needs in that folder, whose name must be plain enough for TeX."""
    preamble = files(__package__).joinpath("preamble.tex").read_text(encoding="utf-8")
    preamble = preamble.replace("a4paper", f"{document.paper}paper")
    body, images = _blocks(document.blocks), {}
    for picture in pictures_in(document.blocks):
        images[f"{folder}/{_file_name(picture)}"] = picture.content
        if picture.name.endswith(".svg"):
            from ae_cli.render.writers.pdf import picture_as_pdf

            images[f"{folder}/{_file_name(picture)}"] = picture_as_pdf(picture)
    if images:
        preamble += f"\\graphicspath{{{{{folder}/}}}}\n"
    if "\\href{" in body:
        preamble += "\\usepackage[hidelinks]{hyperref}\n"
    return f"{preamble}\\begin{{document}}\n{body}\\end{{document}}\n", images


def _inline(text: Inline) -> str:
    return "".join(map(_span, text))


def _span(span: Span) -> str:
    if isinstance(span, InlineMaths):
        return rf"\fit{{${to_latex(span.maths) or '{}'}$}}"
    if isinstance(span, Picture):
        return rf"\fit{{\includegraphics{{{_file_name(span)}}}}}"
    if span.link:
        address = re.sub("[%#&]", r"\\\g<0>", span.link.replace("$", "%24").replace("~", "%7E").replace("_", "%5F"))
        return rf"\href{{{address}}}{{{_span(span._replace(link=''))}}}{_span(Run(address_after(span)))}"
    chunks = re.split(r"(\S{30}(?=\S))", span.text)
    latex = r"\allowbreak{}".join(map(escaped, filter(None, chunks))).replace("\n", r"\leavevmode\newline{}")
    for command, is_on in (("texttt", span.code), ("emph", span.italic), ("textbf", span.bold)):
        latex = f"\\{command}{{{latex}}}" if is_on else latex
    return latex


def _blocks(blocks: Iterable[Block]) -> str:
    return "".join(f"{_block(block)}\n\n" for block in blocks)


def _block(block: Block) -> str:
    match block:
        case Problem(heading, blocks):
            return _blocks([heading, *blocks])
        case Question(text, marks, response):
            if isinstance(response, AnswerSpace):
                return f"\\room{{{_block(text)}}}{{{marks}}}{{{response.lines}}}"
            return f"\\asked{{{_block(text)}}}{{{marks}}}\n\n{_blocks(response.blocks)}"
        case Heading(level, text):
            return f"\\{_HEADINGS[level]}{{{_inline(text)}}}"
        case Paragraph(text, is_aside):
            return rf"{{\small {_inline(text)}\par}}" if is_aside else _inline(text)
        case Equation(pieces, lead):
            maths = "\\allowbreak\n".join(rf"\fit{{$\displaystyle {to_latex(piece)}$}}" for piece in pieces)
            return rf"\entry{{{_inline(lead)}{maths}}}" if lead else rf"\chain{{{maths}}}"
        case Table(head, rows):
            top, *body = (" & ".join(map(_inline, cells)) + " \\\\\n" for cells in (head, *rows))
            return f"\\ruled{{{'c' * len(head)}}}{{{top}\\hline\n{''.join(body)}}}"
        case Listing(items, start):
            labels = [r"\textbullet" if start is None else f"{start + at}." for at in range(len(items))]
            body = [f"\\item[{label}] {_blocks(item)}" for label, item in zip(labels, items, strict=True)]
            return f"\\begin{{itemize}}\\itemsep0pt\\parskip0pt\n{''.join(body)}\\end{{itemize}}"
        case Verbatim(text):
            return _span(Run(text.replace(" ", "\u00a0"), code=True))
        case Box(blocks):
            return f"\\framed{{{_blocks(blocks)}}}"
        case Figures(figures):
            width = sum(each.drawing.width for each in figures)
            return "".join(
                f"\\drawn{{{0.99 * drawing.width / width:.3f}}}{{{_tikz(drawing)}}}{{{escaped(caption)}}}"
                for drawing, caption in figures
            )
        case Together(blocks):
            return f"\\together{{{_blocks(blocks)}}}"
        case PageBreak():
            return r"\clearpage"


def _tikz(drawing: Drawing) -> str:
    lines = [f"\\useasboundingbox (0,0) rectangle ({drawing.width:g},{drawing.height:g});"]
    for mark in drawing.marks:
        match mark:
            case Stroke(points, width, shade, dashed, filled):
                style = f"black!{round(100 * (1 - shade))},line width={width:g}pt"
                if dashed:
                    style += ",dashed"
                if filled:
                    style += ",fill"
                lines.append(f"\\draw[{style}] {' -- '.join(f'({x:.2f},{y:.2f})' for x, y in points)};")
            case Dot((x, y), radius, hollow):
                command = "\\draw[fill=white]" if hollow else "\\fill"
                lines.append(f"{command} ({x:.2f},{y:.2f}) circle ({radius:g});")
            case Label((x, y), text, anchor):
                lines.append(f"\\node[anchor={_ANCHORS[anchor]}] at ({x:.2f},{y:.2f}) {{{escaped(text)}}};")
    return "\n".join(lines)
