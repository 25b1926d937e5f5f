"""LaTeX for the `exam` class. It compiles with pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby
from typing import Any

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
from ae_cli.render.maths.to_latex import escaped, to_latex
from ae_cli.render.maths.tree import Maths
from ae_cli.render.plots import Dot, Drawing, Label, Stroke

_ANCHORS = {"start": "west", "middle": "center", "end": "east"}
_LEVELS = ("part", "subpart")
_USUAL_LABELS = ([*"abcdefghijklmnopqrstuvwxyz"], "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv".split())
# A fragment may be put inside the environment `questions`, or outside it.
_OPEN_IF_NEEDED = r"""\def\aequestions{questions}\expandafter\ifx\csname @currenvir\endcsname\aequestions
  \def\aeclose{}\else\def\aeclose{\end{questions}}\begin{questions}\fi
"""


def _file_name(picture: Picture) -> str:
    """TeX cannot read SVG, so that goes as PDF."""
    return picture.name.replace(".svg", ".pdf")


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def to_tex(document: Document, folder: str, is_a_fragment: bool = False) -> tuple[str, dict[str, bytes]]:
    """With the images that it needs in that folder, whose name must be plain enough for TeX."""
    images, document = {}, document._replace(booklets=list(document.booklets))
    for picture in pictures_in([document.booklets, document.header, document.footer]):
        images[f"{folder}/{_file_name(picture)}"] = picture.content
        if picture.name.endswith(".svg"):
            from ae_cli.render.writers.pdf import picture_as_pdf

            images[f"{folder}/{_file_name(picture)}"] = picture_as_pdf(picture)
    text = _fragment(document) if is_a_fragment else _whole(document)
    return re.sub(r"(?<=\\includegraphics\{)|(?<=\\includegraphics\[height=1cm\]\{)", f"{folder}/", text), images


def _commands_for(body: str) -> str:
    """Only those that it uses."""
    lines = _resource("commands.tex").splitlines(keepends=True)
    named = {line: re.match(r"\\providecommand(\\[a-z]+)", line) for line in lines}
    return "".join(line for line, name in named.items() if not name or name[1] in body or name[1] == r"\aefit")


def _fragment(document: Document) -> str:
    problems = [block for booklet in document.booklets for block in booklet if isinstance(block, Problem)]
    body = "".join(_problem(each, is_in_a_fragment=True) for each in problems)
    return f"{_commands_for(body)}{_OPEN_IF_NEEDED}\n{body}\\aeclose\n"


def _whole(document: Document) -> str:
    preamble = _resource("preamble.tex").replace("a4paper", f"{document.paper}paper")
    header, footer = (
        _inline(text).replace(r"\includegraphics{", r"\includegraphics[height=1cm]{")
        for text in (document.header, document.footer)
    )
    page = r"Page \thepage\ of \pageref{\aelast}" if document.counts_pages else r"\thepage"
    body = "\\clearpage\\setcounter{page}{1}\n".join(
        f"\\def\\aelast{{last{number}}}\n{_blocks(booklet)}\\label{{last{number}}}\n"
        for number, booklet in enumerate(document.booklets, 1)
    )
    margins = f"\\header{{}}{{\\small {header}}}{{}}\n\\footer{{\\small {footer}}}{{}}{{\\small {page}}}\n"
    if "\\begin{solution}" in body:
        preamble += "\\printanswers\n"
    if "\\href{" in body:
        preamble += "\\usepackage[hidelinks]{hyperref}\n"
    return f"{preamble}{_commands_for(margins + body)}{margins}\\begin{{document}}\n{body}\\end{{document}}\n"


def _inline(text: Inline) -> str:
    return "".join(map(_span, text))


def _span(span: Span) -> str:
    if isinstance(span, InlineMaths):
        return _formula(span.maths)
    if isinstance(span, Picture):
        return rf"\aefit{{\includegraphics{{{_file_name(span)}}}}}"
    if span.link:
        address = re.sub("[%#&]", r"\\\g<0>", span.link.replace("$", "%24").replace("~", "%7E").replace("_", "%5F"))
        return rf"\href{{{address}}}{{{_span(span._replace(link=''))}}}{_span(Run(address_after(span)))}"
    chunks = re.split(r"(\S{30}(?=\S))", span.text)
    latex = r"\allowbreak{}".join(map(escaped, filter(None, chunks))).replace("\n", r"\leavevmode\newline{}")
    for command, is_on in (("texttt", span.code), ("emph", span.italic), ("textbf", span.bold)):
        latex = f"\\{command}{{{latex}}}" if is_on else latex
    return latex


def _formula(maths: Maths, style: str = "") -> str:
    """One that could be wider than the text is scaled down if it is, and is never cut off."""
    latex = f"${style}{to_latex(maths).strip() or '{}'}$"
    return rf"\aefit{{{latex}}}" if building.may_be_wide(maths) else latex


def _points(blocks: Sequence[Block]) -> str:
    """Those of the one question that has no label, which the problem or the part carries."""
    return "".join(_as_points(each.marks) for each in blocks if isinstance(each, Question) and not each.label)


def _as_points(marks: str) -> str:
    halved = re.sub(r"^0?([0-9]*)\.5$", r"\1\\half", marks)
    return f"[{halved}]" if marks else ""


def _problem(problem: Problem, is_in_a_fragment: bool = False) -> str:
    title, points, body = _inline(problem.title), _points(problem.blocks), _blocks(problem.blocks)
    if is_in_a_fragment:
        opening = f"\\textbf{{{title}}}\\par\\nopagebreak" if title else "\\leavevmode"
        return f"\\question{points} {opening}\n{body}"
    marks = problem.marks or next((each.marks for each in problem.blocks if isinstance(each, Question)), "")
    total = rf"\quad\textmd{{({marks_in_words(marks)})}}" if marks else ""
    heading = f"{': ' if title else ''}{title}{total}"
    counter = f"\\setcounter{{question}}{{{problem.number - 1}}}"
    return f"{counter}\\titledquestion{{{heading}}}{points}\\leavevmode\n{body}"


def _listed(items: Sequence[Part | Question], depth: int, earlier: int) -> str:
    """`earlier` counts those of this level that stood before an interruption."""
    level, lines = _LEVELS[depth], []
    is_usual = [each.label for each in items] == _USUAL_LABELS[depth][: len(items)] and not earlier
    for item in items:
        label = "" if is_usual else f"\\renewcommand\\the{'partno' if not depth else level}{{{escaped(item.label)}}}"
        if isinstance(item, Question):
            points, body = _as_points(item.marks), _blocks([*item.text, *item.response], depth + 1)
        else:
            title = f"\\textbf{{{_inline(item.title)}}}\\par\\nopagebreak\n" if item.title else ""
            points, body = _points(item.blocks), title + _blocks(item.blocks, depth + 1)
        lines.append(f"{label}\\{level}{points} {body}")
    return f"\\begin{{{level}s}}\n{''.join(lines)}\\end{{{level}s}}\n\n"


def _kind(block: Block) -> str:
    if isinstance(block, Problem):
        return "problems"
    return "items" if isinstance(block, (Part, Question)) and block.label else ""


def _blocks(blocks: Sequence[Block], depth: int = 0) -> str:
    pieces, listed = [], 0
    for kind, run in groupby(blocks, _kind):
        group: list[Any] = list(run)
        if kind == "items":
            pieces.append(_listed(group, depth, listed))
            listed += len(group)
        else:
            latex = "".join(f"{_block(block)}\n\n" for block in group)
            pieces.append(f"\\begin{{questions}}\n{latex}\\end{{questions}}\n" if kind else latex)
    return "".join(pieces)


def _table(table: Table) -> str:
    is_ruled = table.is_a_form
    lines = [" & ".join(_inline(cell) or r"\qquad" for cell in cells) for cells in (table.head, *table.rows)]
    columns = ("|c" * len(table.head) + "|") if is_ruled else "c" * len(table.head)
    body = (" \\\\ \\hline\n" if is_ruled else " \\\\\n").join(lines[1:])
    tabular = f"\\begin{{tabular}}{{{columns}}}\\hline\n{lines[0]} \\\\ \\hline\n{body} \\\\ \\hline\n\\end{{tabular}}"
    return f"\\begin{{center}}\\renewcommand\\arraystretch{{1.6}}\\aefit{{{tabular}}}\\end{{center}}"


def _block(block: Block) -> str:
    match block:
        case Problem():
            return _problem(block)
        case Part(_, _, blocks):
            return _blocks(blocks)
        case Question(_, _, text, response):
            return _blocks([*text, *response]).rstrip()
        case Solution(blocks):
            return f"\\begin{{solution}}\n{_blocks(blocks).rstrip()}\n\\end{{solution}}"
        case AnswerSpace(points):
            return f"\\nopagebreak\\vspace*{{{points:.0f}pt}}"
        case Title(text, course, details):
            lines = [
                escaped(course),
                f"{{\\Large\\bfseries {_inline(text)}}}",
                " $\\cdot$ ".join(map(escaped, details)),
            ]
            return "\\begin{center}\n" + "\\par\\smallskip\n".join(filter(None, lines)) + "\n\\end{center}"
        case Blanks(labels):
            return (
                "\\bigskip "
                + "\\quad ".join(f"{escaped(label)}:\\enspace\\hrulefill" for label in labels)
                + "\\bigskip"
            )
        case Heading(text):
            return f"\\medskip\\textbf{{{_inline(text)}}}\\par\\nopagebreak"
        case Paragraph(text, is_aside):
            return rf"{{\small {_inline(text)}\par}}" if is_aside else _inline(text)
        case Equation(pieces, lead):
            maths = "\\allowbreak\n".join(_formula(piece, r"\displaystyle ") for piece in pieces)
            return rf"\aeline{{{_inline(lead)}{maths}}}"
        case Table():
            return _table(block)
        case Listing(items, start):
            labels = [r"\textbullet" if start is None else f"{start + at}." for at in range(len(items))]
            body = [f"\\item[{label}] {_blocks(item)}" for label, item in zip(labels, items, strict=True)]
            return f"\\begin{{itemize}}\\itemsep0pt\\parskip0pt\n{''.join(body)}\\end{{itemize}}"
        case Verbatim(text):
            return _span(Run(text.replace(" ", "\u00a0"), code=True))
        case Box(blocks):
            return f"\\aebox{{{_blocks(blocks)}}}"
        case Figures(figures):
            width = sum(each.drawing.width for each in figures)
            return "\\par\\noindent" + "".join(
                f"\\aefigure{{{0.99 * drawing.width / width:.3f}}}{{{_tikz(drawing)}}}{{{escaped(caption)}}}"
                for drawing, caption in figures
            )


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
