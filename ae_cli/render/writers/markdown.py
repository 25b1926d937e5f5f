"""Markdown for GitHub. It shows no inline SVG, so each figure is a file in a folder beside the document."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from ae_cli.render.document import (
    Block,
    Box,
    Document,
    Equation,
    Figure,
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
from ae_cli.render.maths.to_latex import to_latex
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.writers.svg import to_svg

_LINE = 70


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]#|~!]", r"\\\g<0>", text)
    # A backslash does not keep GitHub from taking two dollar signs for mathematics; a span does.
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("$", "<span>$</span>")


def _span(span: Run | Formula) -> str:
    if isinstance(span, Formula):
        return f"$`{latex}`$" if (latex := to_latex(span.maths, for_github=True).strip()) else ""
    words = _escaped(span.text.strip()).replace("\n", "<br>")
    marked = f"<code>{words}</code>" if span.code else words
    stars = "*" * (span.italic + 2 * span.bold) * bool(words)
    return span.text.replace(span.text.strip(), f"{stars}{marked}{stars}", 1).replace("\n", "<br>")


def _inline(text: Inline) -> str:
    line = "".join(map(_span, text)).strip()
    return re.sub(r"^([0-9]*)([-+=.)])", r"\1\\\2", line)


class MarkdownWriter:
    def __init__(self, figure_folder: str) -> None:
        self.figure_folder = figure_folder
        self.figures: dict[str, str] = {}

    def write(self, document: Document) -> str:
        return self.blocks(document.blocks) + "\n"

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(map(self.block, blocks))

    def figure(self, figure: Figure) -> str:
        name, caption = f"{self.figure_folder}/{len(self.figures) + 1}.svg", _escaped(figure.caption)
        self.figures[name] = to_svg(*figure)
        return f"![{caption}]({quote(name)})\n\n*{caption}*"

    def block(self, block: Block) -> str:
        match block:
            case Heading(level, text):
                return f"{'#' * level} {''.join(map(_span, text)).strip()}"
            case Paragraph(text):
                return _inline(text)
            case Equation(pieces, lead):
                latex, lines, length = "", 1, 0
                for piece in pieces:
                    size = max(map(len, to_text(piece).split(";")))
                    breaks = length > 12 and length + size > _LINE
                    latex += r" \\ &\quad " * breaks + to_latex(piece, for_github=True)
                    lines, length = lines + breaks, size + length * (not breaks)
                if lead and lines == 1 and r"\\" not in latex:
                    return f"{_inline(lead)} {f'$`{latex.strip()}`$' * bool(latex)}".rstrip()
                latex = rf"\begin{{aligned}} &{latex} \end{{aligned}}" if lines > 1 else latex
                return f"{_inline(lead)}\n\n```math\n{latex}\n```".lstrip()
            case Table(head, rows):
                top, *body = (f"| {' | '.join(map(_inline, row))} |" for row in (head, *rows))
                return "\n".join([top, "|" + ":-:|" * len(head), *body])
            case Listing(items, start):
                labels = ["-" if start is None else f"{start + at}." for at in range(len(items))]
                bodies = [
                    self.blocks(item).replace("\n", "\n" + " " * (len(label) + 1))
                    for label, item in zip(labels, items, strict=True)
                ]
                return "\n".join(map("{} {}".format, labels, bodies))
            case Verbatim(text):
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
                return f"{fence}text\n{text}\n{fence}"
            case Box(blocks):
                return "\n".join(f"> {line}".rstrip() for line in self.blocks(blocks).split("\n"))
            case Figures(figures):
                return "\n\n".join(map(self.figure, figures))
            case Room(question, marks, lines):
                return f"{self.block(question)}\n\n\\[{marks}\\]\n\n{'<br>' * lines}"
            case PageBreak():
                return "---"
