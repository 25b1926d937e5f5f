"""The steps of a solution as blocks of the document."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count, groupby
from typing import Any

from ae_cli.commands.key.author import Author
from ae_cli.commands.key.notation import symbol_maths
from ae_cli.commands.key.numerals import as_list, in_a_sentence, in_a_table
from ae_cli.commands.key.walk import UNWORKED, Step, if_possible
from ae_cli.graph.scope import Target
from ae_cli.graph.working import Cell, Line, Say, Series
from ae_cli.numeric.precision import proved
from ae_cli.render import markup
from ae_cli.render.document import Block, Formula, Heading, Inline, Paragraph, Run, Table, plain
from ae_cli.render.maths.building import NOTHING
from ae_cli.render.maths.reader import marker
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Maths
from ae_cli.support.errors import Place
from ae_cli.support.text import capitalised, elided

_MOST_ROWS = 10
_MOST_OF_MANY_POINTS = 4
_TABLE_WIDTH = 86


def solution_blocks(author: Author, part: str, steps: list[Step]) -> Iterator[Block]:
    """A table that several steps fill stands after the last of them, or before the first step that needs it whole."""
    numbers, said = count(1), set[str]()
    open_tables: dict[tuple[str, Series], list[Step]] = {}
    tables_of = [dict.fromkeys((step.key.part, cell.series) for cell in step.cells) for step in steps]
    last_to_add = {table: position for position, tables in enumerate(tables_of) for table in tables}
    for position, step in enumerate(steps):
        if step.items:
            words = capitalised(proved(author.described, Target(step.key))) + author.elsewhere(step.key, part)
            title = f"{next(numbers)}. {words}"
            blocks = if_possible(partial(_step_blocks, author, title, step, said))
            yield from blocks or [Heading(4, plain(title)), Paragraph(plain(UNWORKED))]
            said.update(item for item in step.items if isinstance(item, str))
        for table in tables_of[position]:
            open_tables.setdefault(table, []).append(step)
        following = tables_of[position + 1] if position + 1 < len(steps) else {}
        for table in list(open_tables):
            series = table[1]
            # A table of points is closed by the first step that does not add to it, since that one may need it.
            if table not in following and (series.counts_points or last_to_add[table] == position):
                if not step.items:
                    yield Heading(4, plain(f"{next(numbers)}. {series.title}"))
                yield Paragraph(plain(series.sentence))
                tables = if_possible(partial(_shared_tables, author, series, open_tables.pop(table)))
                yield from tables or [Paragraph(plain(UNWORKED))]


def _shared_tables(author: Author, series: Series, steps: list[Step]) -> list[Block]:
    return _tables(author, [cell for step in steps for cell in step.refreshed().cells if cell.series == series])


def _step_blocks(author: Author, title: str, step: Step, said: set[str]) -> list[Block]:
    """A step whose reason has been given before is one line."""
    items = step.refreshed().items
    match items:
        case [str(reason), Line() as only] if reason in said:
            return [author.equation(only, [Run(f"{title}, likewise: ", bold=True, italic=True)])]
    blocks: list[Block] = [Heading(4, plain(title))]
    for kind, run in groupby((Say(item) if isinstance(item, str) else item for item in items), key=type):
        group: list[Any] = list(run)
        if kind is Say:
            blocks.append(Paragraph([span for each in group for span in (Run(" "), *_sentence(author, each))][1:]))
        elif kind is Cell:
            blocks += _tables(author, group)
        else:
            blocks += map(author.equation, group)
    return blocks


def _sentence(author: Author, say: Say) -> Inline:
    shown = [in_a_sentence(value, author.places) for value in say.values]
    words = iter(marker(at) if each.is_exact else f"about {marker(at)}" for at, each in enumerate(shown))
    return markup.inline_of(re.sub("@", lambda sign: next(words), say.text), Place(""), [each.maths for each in shown])


def _tables(author: Author, cells: list[Cell]) -> list[Block]:
    """One table, or several if its columns are too wide for a page."""
    by_place = {(cell.symbol, cell.row): cell for cell in cells}
    series, numbers = cells[0].series, sorted({cell.row for cell in cells})
    has_many_points = series.counts_points and len(numbers) > _MOST_ROWS + 1
    rows = elided(numbers, _MOST_OF_MANY_POINTS if has_many_points else _MOST_ROWS)

    def entry(symbol: str, row: int | None) -> Maths:
        if row is None:
            return COMMANDS["vdots"]
        cell = by_place.get((symbol, row))
        return in_a_table(as_list(cell.value), author.places).marked() if cell else NOTHING

    groups: list[list[list[Maths]]] = []
    room = 0
    for symbol in dict.fromkeys(cell.symbol for cell in sorted(cells, key=lambda cell: cell.is_outcome)):
        column = [symbol_maths(symbol, author.letters), *(entry(symbol, row) for row in rows)]
        width = max(len(line) for each in column for line in to_text(each).split(";")) + 4
        if width > room:
            groups.append([])
            room = _TABLE_WIDTH - len(series.heading)
        groups[-1].append(column)
        room -= width
    labels = [capitalised(series.heading), *("" if row is None else str(row) for row in rows)]
    tables: list[Block] = []
    for columns in groups:
        lines: list[list[Inline]] = [[plain(label)] for label in labels]
        for column in columns:
            for line, maths in zip(lines, column, strict=True):
                line.append([Formula(maths)])
        tables.append(Table(lines[0], lines[1:]))
    return tables
