"""Markdown with mathematics, as blocks of the document. Raw HTML, links and images are kept as plain text."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ae_cli.errors import blaming
from ae_cli.key.document import Block, Box, Equation, Formula, Inline, Listing, Paragraph, Run, Table, Verbatim
from ae_cli.maths.reader import read_maths
from ae_cli.maths.to_text import to_text
from ae_cli.problem.model import Prose
from ae_cli.text import printable

# `$5 and $6` is money: a closing dollar sign has no digit after it, and an opening one none before it.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
_DEEPEST_LIST = 3
_MARKER = re.compile("\ue010([0-9]+)\ue011")


def marker(number: int) -> str:
    """Stands in the text for the LaTeX at this position of `inserts`, out of Markdown's reach."""
    return f"\ue010{number}\ue011"


def formula(latex: str) -> Formula:
    return Formula(read_maths(latex))


def blocks_of(prose: Prose, inserts: Sequence[str] = ()) -> list[Block]:
    return list(_Converter(prose, inserts).blocks(SyntaxTreeNode(_MARKDOWN.parse(prose.text)), 0))


def inline_of(prose: Prose, inserts: Sequence[str] = ()) -> Inline:
    """For a heading or a question: one line, in which `# 1` or `1.` starts nothing."""
    tree = SyntaxTreeNode(_MARKDOWN.parseInline(" ".join(prose.text.split())))
    return list(_Converter(prose, inserts).inline(tree, Run("")))


def as_plain_text(inline: Inline) -> str:
    return "".join(item.text if isinstance(item, Run) else to_text(item.maths) for item in inline)


class _Converter:
    def __init__(self, prose: Prose, inserts: Sequence[str]) -> None:
        self.prose, self.inserts = prose, inserts

    def insert(self, number: str) -> str:
        return self.inserts[int(number)] if int(number) < len(self.inserts) else ""

    def maths(self, latex: str) -> Formula:
        first_line = latex.strip().split("\n")[0]
        with blaming(self.prose.place_of(max(self.prose.text.find(first_line), 0))):
            return formula(_MARKER.sub(lambda match: f"{{{self.insert(match[1])}}}", latex))

    def words(self, text: str, style: Run) -> Iterator[Run | Formula]:
        for position, piece in enumerate(_MARKER.split(printable(text))):
            latex = self.insert(piece) if position % 2 else ""
            if simple := re.fullmatch(r"\\text\{(\w*)\}|([0-9.]+)", latex):
                yield style._replace(text=simple[1] or simple[2])
            elif piece:
                yield formula(latex) if position % 2 else style._replace(text=piece)

    def inline(self, node: SyntaxTreeNode, style: Run) -> Iterator[Run | Formula]:
        for child in node.children:
            match child.type:
                case "math_inline" | "math_inline_double":
                    yield self.maths(child.content)
                case "softbreak" | "hardbreak":
                    yield Run(" " if child.type == "softbreak" else "\n")
                case "text" | "code_inline":
                    yield from self.words(child.content, style._replace(code=child.type == "code_inline"))
                case kind:
                    inner = style._replace(bold=style.bold or kind == "strong", italic=style.italic or kind == "em")
                    yield from self.inline(child, inner)
                    if kind == "link" and child.markup != "autolink":
                        yield Run(f" ({printable(str(child.attrs['href']))})")

    def paragraph(self, node: SyntaxTreeNode, style: Run) -> Iterator[Block]:
        """`$$…$$` within a paragraph is displayed, as its writer expects."""
        line = node.children[0]
        pending, line.children = line.children, []
        for child in [*pending, None]:
            if child is not None and child.type != "math_inline_double":
                line.children.append(child)
                continue
            if as_plain_text(text := list(self.inline(line, style))).strip():
                yield Paragraph(text)
            line.children = []
            if child is not None:
                yield Equation([self.maths(child.content).maths])

    def blocks(self, node: SyntaxTreeNode, depth: int) -> Iterator[Block]:
        for child in node.children:
            match child.type:
                case "paragraph" | "heading":
                    yield from self.paragraph(child, Run("", bold=child.type == "heading"))
                case "math_block":
                    yield Equation([self.maths(child.content).maths])
                case "fence" if child.info.strip() == "math":
                    yield Equation([self.maths(child.content).maths])
                case "fence" | "code_block":
                    yield Verbatim(as_plain_text(list(self.words(child.content.rstrip("\n"), Run("")))))
                case "bullet_list" | "ordered_list" if depth < _DEEPEST_LIST:
                    start = int(child.attrs.get("start", 1)) if child.type == "ordered_list" else None
                    yield Listing([list(self.blocks(item, depth + 1)) for item in child.children], start)
                case "blockquote" if not depth:
                    yield Box(list(self.blocks(child, depth + 1)))
                case "table":
                    rows = [row for section in child.children for row in section.children]
                    head, *body = ([list(self.inline(cell, Run(""))) for cell in row.children] for row in rows)
                    yield Table(head, body)
                case _:
                    yield from self.blocks(child, depth)
