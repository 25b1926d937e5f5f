"""PDF that meets PDF/UA-1, by way of Typst. Users' text reaches Typst only inside string literals."""

import io
import re
import tempfile
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import typst

from ae_cli.render.document import (
    AnswerSpace,
    Blanks,
    Block,
    Box,
    Document,
    Equation,
    Figures,
    Heading,
    Inline,
    InlineMaths,
    Listing,
    Paragraph,
    Part,
    Picture,
    Problem,
    Question,
    Run,
    Solution,
    Span,
    Table,
    Title,
    Verbatim,
    address_after,
    marks_in_words,
    pictures_in,
)
from ae_cli.render.maths import building
from ae_cli.render.maths.to_speech import to_speech
from ae_cli.render.maths.to_typst import string, to_typst
from ae_cli.render.maths.tree import Maths
from ae_cli.render.writers.svg import to_svg
from ae_cli.support.errors import InputError, Place

# Typst carries fonts for Latin, Greek, Cyrillic and mathematics. Other scripts need the machine's own.
_OTHER_SCRIPT = re.compile("[\u0530-\u1cff\u2c00-\U0001d3ff\U0001f000-\U0003ffff]")
_PAPERS = {"a4": "a4", "letter": "us-letter"}
_LONG_WORD = re.compile(r"\S{40}(?=\S)")
_STANDARD = "PDF/UA-1"
_MOST_BOOKLETS_TOGETHER, _BOOKLETS_IN_A_BATCH = 30, 4
_RUNS_REMEMBERED = 10
_TALLEST, _TALLEST_IN_A_MARGIN = "9cm", "1.1cm"


class Pdf(NamedTuple):
    content: bytes
    shortfall: str = ""
    """Why it does not meet the standard, if it does not."""


@cache
def _compiler(uses_system_fonts: bool) -> typst.Compiler:
    """It is kept for a class's documents, since it holds the fonts."""
    return typst.Compiler(ignore_system_fonts=not uses_system_fonts)


def _compiled(source: str, pictures: Sequence[Picture], is_accessible: bool) -> bytes:
    """In a folder of its own, which is all that Typst can read."""
    with tempfile.TemporaryDirectory() as folder:
        for picture in pictures:
            Path(folder, picture.name).write_bytes(picture.content)
        (main := Path(folder, "main.typ")).write_bytes(source.encode())
        compiler = _compiler(uses_system_fonts=bool(_OTHER_SCRIPT.search(source)))
        pdf = compiler.compile(main, root=Path(folder), format="pdf", pdf_standards=["ua-1"] if is_accessible else [])
    assert isinstance(pdf, bytes)
    return pdf


def to_pdf(document: Document) -> Pdf:
    """Typst takes about 2 MB for a page, so a class's booklets are set a few at a time, and joined."""
    booklets = iter(document.booklets)
    first = list(islice(booklets, _MOST_BOOKLETS_TOGETHER + 1))
    if len(first) <= _MOST_BOOKLETS_TOGETHER:
        return _set_together(document._replace(booklets=first))
    from pypdf import PdfReader, PdfWriter

    joined, content = PdfWriter(), io.BytesIO()
    booklets = chain(iter(first), booklets)
    del first
    while batch := list(islice(booklets, _BOOKLETS_IN_A_BATCH)):
        some = document._replace(booklets=batch)
        # The writer holds on to each reader, so the reader and its bytes are emptied.
        with io.BytesIO(_compiled(*_source(some), is_accessible=False)) as pages, PdfReader(pages) as reader:
            joined.append(reader, import_outline=False)
        joined.reset_translation()
        _make_typst_forget()
    joined.add_metadata({"/Title": document.title})
    joined.write(content)
    return Pdf(content.getvalue(), f"is for printing, and has no tags: `--split` gives files that meet {_STANDARD}")


def _make_typst_forget() -> None:
    """It keeps the pages of its last few runs, and has no call that drops them."""
    for _ in range(_RUNS_REMEMBERED):
        _compiler(uses_system_fonts=False).compile(b"")


def _source(document: Document) -> tuple[str, list[Picture]]:
    template = files(__package__).joinpath("template.typ").read_text(encoding="utf-8")
    source = f"{template}\n#show: sheet.with({string(document.title)}, {string(_PAPERS[document.paper])})\n"
    margins = ", ".join(map(_in_a_margin, (document.header, document.footer)))
    for number, blocks in enumerate(document.booklets):
        source += f"#booklet({number}, {margins}, {str(document.counts_pages).lower()})[\n{_Writer().blocks(blocks)}]\n"
    return source, pictures_in([document.booklets, document.header, document.footer])


def _set_together(document: Document) -> Pdf:
    source, pictures = _source(document)
    try:
        return Pdf(_compiled(source, pictures, is_accessible=True))
    except typst.TypstError as error:
        for picture in pictures:
            picture_as_pdf(picture)  # Alone, one that is damaged is named.
        cause = error.message.removeprefix(f"{_STANDARD} error: ")
        return Pdf(_compiled(source, pictures, is_accessible=False), f"does not meet {_STANDARD}: {cause}")


def picture_as_pdf(picture: Picture) -> bytes:
    page = "#set document(date: none)\n#set page(width: auto, height: auto, margin: 0pt)"
    try:
        return _compiled(f"{page}\n#image({string(picture.name)})", [picture], is_accessible=False)
    except typst.TypstError as error:
        raise InputError(f"this image is damaged: {error.message}", Place(picture.file), "save it again") from None


def _formula(maths: Maths, is_displayed: bool = False) -> str:
    body = f"display({to_typst(maths) or string('')})" if is_displayed else to_typst(maths)
    code = f"formula({string(to_speech(maths) or 'blank')}, ${body}$)"
    return f"fit({code})" if building.may_be_wide(maths) else code


def _in_a_margin(text: Inline) -> str:
    """The standard allows no link there."""
    spans = [Run(span.text + address_after(span)) if isinstance(span, Run) and span.link else span for span in text]
    return f"[{''.join(_span(span, _TALLEST_IN_A_MARGIN) for span in spans)}]"


def _inline(text: Inline) -> str:
    return "".join(map(_span, text))


def _span(span: Span, tallest: str = _TALLEST) -> str:
    if isinstance(span, InlineMaths):
        return f"#{_formula(span.maths)};"
    if isinstance(span, Picture):
        description = span.description or f"The image {Path(span.file).stem}"
        return f"#picture({string(span.name)}, {string(description)}, {tallest});"
    if span.link:
        return f"#link({string(span.link)})[{_span(span._replace(link=''))}];{_span(Run(address_after(span)))}"
    code = string(_LONG_WORD.sub("\\g<0>\N{ZERO WIDTH SPACE}", span.text))
    for function, is_on in (("raw", span.code), ("emph", span.italic), ("strong", span.bold)):
        code = f"{function}({code})" if is_on else code
    return f"#{code};" if span.text else ""


def _leads_into(block: Block, after: Block | None) -> bool:
    if after is None:
        return False
    if isinstance(block, Paragraph) and (block.is_aside or isinstance(after, (Equation, Table, Box))):
        return True
    return isinstance(after, (Listing, Solution, Question, Part))


class _Writer:
    def __init__(self) -> None:
        self._level = 1
        self._labels: list[str] = []
        """Those that wait for a line to hang from, outermost first."""

    def blocks(self, blocks: Sequence[Block], question: Question | None = None) -> str:
        """If they are a question's text they stay on one page, with its marks beside the first line of words."""
        lines, marks = [], question.marks if question else ""
        for at, block in enumerate(blocks):
            after = blocks[at + 1] if at + 1 < len(blocks) else None
            is_sticky = bool(after or question.response) if question else _leads_into(block, after)
            if isinstance(block, (Paragraph, Equation)):
                lines.append(self._line(block, marks, is_sticky))
            elif marks or (self._labels and not isinstance(block, Question)):
                lines += [self._line(Paragraph([]), marks, is_sticky=True), self._block(block)]
            else:
                lines.append(self._block(block))
            marks = ""
        return "".join(f"#{line}\n" for line in lines)

    def _hanging(self) -> str:
        labels, self._labels = self._labels, []
        return "".join(f"#hung({string(label)}, {len(labels) - at});" for at, label in enumerate(labels))

    def _line(self, block: Paragraph | Equation, marks: str, is_sticky: bool) -> str:
        if isinstance(block, Paragraph):
            function, body = "aside" if block.is_aside else "words", _inline(block.text)
        else:
            pieces = "#gap;".join(f"#box({_formula(piece, is_displayed=True)});" for piece in block.pieces)
            function, body = "chain", _inline(block.lead) + pieces
        margin = f"#in-margin({string(marks)});" if marks else ""
        return f"{function}([{self._hanging()}{body}{margin}], sticky: {str(is_sticky).lower()})"

    def _below_a_heading(self, blocks: Sequence[Block]) -> str:
        self._level += 1
        source = self.blocks(blocks)
        self._level -= 1
        return source

    def _heading(self, text: Inline) -> str:
        return f"heading(level: {self._level}, [{self._hanging()}{_inline(text)}])"

    def _question(self, question: Question) -> str:
        self._labels += [question.label] if question.label else []
        body = self.blocks(question.text, question) + self.blocks(question.response)
        if any(isinstance(each, AnswerSpace) for each in question.response):
            body = f"#whole[{body}]"
        return f"item[\n{body}]" if question.label else f"[{body}]"

    def _block(self, block: Block) -> str:
        match block:
            case Problem(_, _, marks, blocks):
                total = string(marks and marks_in_words(marks))
                return (
                    f"[#problem({self._level}, [{_inline(block.heading)}], {total})\n{self._below_a_heading(blocks)}]"
                )
            case Part(label, title, blocks):
                self._labels.append(label)
                body = (
                    f"#{self._heading(title)}\n{self._below_a_heading(blocks)}"
                    if title
                    else self.blocks(blocks or [Paragraph([])])
                )
                return f"item[\n{body}]"
            case Question():
                return self._question(block)
            case Solution(blocks):
                return f"solution[\n{self.blocks(blocks)}]"
            case AnswerSpace(points):
                return f"block(height: {points:.0f}pt)"
            case Title(text, course, details):
                heading = self._heading(text)
                self._level += 1
                return f"masthead({string(course)}, {heading}, {string('  ·  '.join(details))})"
            case Blanks(labels):
                return f"blanks({', '.join(map(string, labels))})"
            case Heading(text):
                return self._heading(text)
            case Paragraph() | Equation():
                return self._line(block, "", is_sticky=False)
            case Table(head, rows, is_a_form):
                top, cells = (", ".join(f"[{_inline(cell)}]" for cell in each) for each in (head, chain(*rows)))
                return f"{'form' if is_a_form else 'ruled'}(({top},), {cells})"
            case Listing(items, start):
                body = ", ".join(f"[{self.blocks(item)}]" for item in items)
                return f"list({body})" if start is None else f"enum(start: {start}, {body})"
            case Verbatim(text):
                return f"raw(block: true, {string(text)})"
            case Box(blocks):
                return f"framed[\n{self.blocks(blocks)}]"
            case Figures(figures):
                drawn = [", ".join(map(string, (to_svg(each), each.description, each.caption))) for each in figures]
                return f"figures({', '.join(f'({each})' for each in drawn)})"
