"""Markdown for GitHub. It shows no inline SVG, so each figure is a file in a folder beside the document."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from ae_cli.render.document import (
    Block,
    Box,
    Document,
    Equation,
    Figure,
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
    Solution,
    Span,
    Table,
    Together,
    Verbatim,
)
from ae_cli.render.maths.building import descendants, row
from ae_cli.render.maths.to_latex import to_latex
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Array, Maths
from ae_cli.render.writers.svg import to_svg

_LINE = 70
_SHORTEST_LINE = 12


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]#|~!]", r"\\\g<0>", text)
    # A backslash does not keep GitHub from taking two dollar signs for mathematics; a span does.
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("$", "<span>$</span>")


def _words(span: Run) -> str:
    words = _escaped(span.text.strip()).replace("\n", "<br>")
    marked = f"<code>{words}</code>" if span.code else words
    if words and span.italic:
        marked = f"*{marked}*"
    if words and span.bold:
        marked = f"**{marked}**"
    if words and span.link:
        marked = f"[{marked}]({span.link.replace('$', '%24')})"
    return span.text.replace(span.text.strip(), marked, 1).replace("\n", "<br>")


def _equation(pieces: Sequence[Maths], lead: str) -> str:
    lines, length = [""], 0
    for piece in pieces:
        size = max(map(len, to_text(piece).split(";")))
        if length > _SHORTEST_LINE and length + size > _LINE:
            lines.append("")
            length = 0
        lines[-1] += to_latex(piece, for_github=True)
        length += size
    has_rows = any(isinstance(each, Array) and len(each.rows) > 1 for each in descendants(row(*pieces)))
    if lead and len(lines) == 1 and not has_rows:
        return f"{lead} $`{lines[0].strip()}`$" if lines[0] else lead
    latex = r" \\ &\quad ".join(lines)
    if len(lines) > 1:
        latex = rf"\begin{{aligned}} &{latex} \end{{aligned}}"
    return f"{lead}\n\n```math\n{latex}\n```".lstrip()


class MarkdownWriter:
    def __init__(self, figure_folder: str) -> None:
        self.figure_folder = figure_folder
        self.figures: dict[str, bytes] = {}

    def write(self, document: Document) -> str:
        return self.blocks(document.blocks) + "\n"

    def span(self, span: Span) -> str:
        if isinstance(span, InlineMaths):
            return f"$`{latex}`$" if (latex := to_latex(span.maths, for_github=True).strip()) else ""
        if isinstance(span, Picture):
            self.figures[name := f"{self.figure_folder}/{span.name}"] = span.content
            return f"![{_escaped(span.description)}]({quote(name)})"
        return _words(span)

    def inline(self, text: Inline) -> str:
        line = "".join(map(self.span, text)).strip()
        return re.sub(r"^([0-9]*)([-+=.)])", r"\1\\\2", line)

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(map(self.block, blocks))

    def figure(self, figure: Figure) -> str:
        name, caption = f"{self.figure_folder}/{len(self.figures) + 1}.svg", _escaped(figure.caption)
        self.figures[name] = to_svg(*figure).encode()
        return f"![{caption}]({quote(name)})\n\n*{caption}*"

    def block(self, block: Block) -> str:
        match block:
            case Problem(heading, blocks):
                return self.blocks([heading, *blocks])
            case Question(text, marks, response):
                below = self.blocks(response.blocks) if isinstance(response, Solution) else "<br>" * response.lines
                return f"{self.block(text)}\n\n\\[{marks}\\]\n\n{below}".rstrip()
            case Heading(level, text):
                return f"{'#' * level} {''.join(map(self.span, text)).strip()}"
            case Paragraph(text):
                return self.inline(text)
            case Equation(pieces, lead):
                return _equation(pieces, self.inline(lead))
            case Table(head, rows):
                top, *body = (f"| {' | '.join(map(self.inline, cells))} |" for cells in (head, *rows))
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
            case Together(blocks):
                return self.blocks(blocks)
            case PageBreak():
                return "---"
