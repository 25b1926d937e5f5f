"""The steps of a solution as blocks of the document."""

import re
from collections.abc import Iterator, Set
from functools import partial
from itertools import groupby, takewhile
from typing import Any

from ae_cli.explain.author import Author
from ae_cli.explain.equations import two_to_a_line
from ae_cli.explain.numerals import as_list, in_a_sentence, in_a_table
from ae_cli.explain.walk import Step, or_why_not
from ae_cli.graph.own import PUT_IN
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.graph.working import Cell, Derivation, Item, Line, Say, Series
from ae_cli.numeric.precision import proved
from ae_cli.render.document import Block, Equation, Inline, InlineMaths, Paragraph, Run, Table, plain
from ae_cli.render.maths.building import NOTHING, row, text
from ae_cli.render.maths.reader import marker
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Maths
from ae_cli.support.text import capitalised, elided

_MOST_ROWS = 10
_MOST_OF_MANY_POINTS = 4
_TABLE_WIDTH = 86


class Narrator:
    """Tells steps, and remembers what it has explained so as not to explain it again."""

    def __init__(self, author: Author, derived: set[Derivation] | None = None) -> None:
        """`derived` is shared with the other problems of a document."""
        self.author = author
        self._reasons: set[tuple[Item, ...]] = set()
        self._derived = set() if derived is None else derived

    def tell(self, part: str, steps: list[Step], untitled: Set[Key] = frozenset()) -> list[list[Block]]:
        """Blocks for each step. A table that several fill stands after the last, or before one that needs it whole."""
        open_tables: dict[tuple[str, Series], list[Step]] = {}
        tables_of = [dict.fromkeys((step.key.part, cell.series) for cell in step.cells) for step in steps]
        last_to_add = {table: position for position, tables in enumerate(tables_of) for table in tables}
        found: list[list[Block]] = []
        for position, step in enumerate(steps):
            found.append(blocks := list[Block]())
            if step.items:
                blocks += self._titled(step, part, step.key not in untitled)
            for table in tables_of[position]:
                open_tables.setdefault(table, []).append(step)
            following = tables_of[position + 1] if position + 1 < len(steps) else {}
            for table in list(open_tables):
                series = table[1]
                # A table of points is closed by the first step that does not add to it, since that one may need it.
                if table not in following and (series.counts_points or last_to_add[table] == position):
                    blocks.append(Paragraph([*_run_in("" if step.items else series.title), Run(series.sentence)]))
                    tables = or_why_not(partial(_shared_tables, self.author, series, open_tables.pop(table)))
                    blocks += [Paragraph(plain(tables))] if isinstance(tables, str) else tables
        return found

    def _titled(self, step: Step, part: str, has_a_title: bool) -> list[Block]:
        words = capitalised(proved(self.author.described, Target(step.key))) + self.author.elsewhere(step.key, part)
        title = words if has_a_title else ""
        worked = or_why_not(partial(self._blocks, title, step))
        self._reasons.add(_reason(step.items))
        if isinstance(worked, str):
            return [Paragraph([*_run_in(title), Run(worked)])]
        self._derived.update(item for item in step.items if isinstance(item, Derivation))
        return worked

    def _blocks(self, title: str, step: Step) -> list[Block]:
        items = [
            item for item in step.refreshed().items if not (isinstance(item, Derivation) and item in self._derived)
        ]
        reason = _reason(step.items)
        is_repeated = reason in self._reasons and any(isinstance(item, Line) for item in items)
        is_the_same_method = is_repeated and reason not in ((), (PUT_IN,))
        blocks: list[Block] = []
        previous = None
        said = (Say(item) if isinstance(item, str) else item for item in items[len(reason) if is_repeated else 0 :])
        for kind, run in groupby(said, key=type):
            group: list[Any] = list(run)
            if kind is Say:
                blocks.append(
                    Paragraph([span for each in group for span in (Run(" "), *_sentence(self.author, each))][1:])
                )
            elif kind is Cell:
                blocks += _tables(self.author, group)
            elif kind is Derivation:
                blocks += (block for each in dict.fromkeys(group) for block in _derived(self.author, each))
            else:
                first, *rest = map(self.author.equation, group)
                lead = plain("Here ") if previous is Derivation else []
                if not blocks:
                    lead = [*_run_in(title, ", as before: " if is_the_same_method else ": ")]
                *before, last = first._replace(lead=lead), *rest
                blocks += [*two_to_a_line(before), last]
            previous = kind
        match blocks:
            case [Paragraph(spans), *_]:
                return [Paragraph([*_run_in(title), *spans]), *blocks[1:]]
            case [Equation(), *_]:
                return blocks
        return [Paragraph(_run_in(title)), *blocks] if title else blocks


def _shared_tables(author: Author, series: Series, steps: list[Step]) -> list[Block]:
    return _tables(author, [cell for step in steps for cell in step.refreshed().cells if cell.series == series])


def _run_in(title: str, end: str = ". ") -> list[Run]:
    return [Run(title + end, italic=True)] if title else []


def _reason(items: list[Item]) -> tuple[Item, ...]:
    """The sentences that a step starts with, short of any that has a value in it."""
    return tuple(takewhile(lambda item: isinstance(item, str), items))


def _derived(author: Author, derivation: Derivation) -> Iterator[Block]:
    yield Paragraph([*_run_in("Why"), *author.ours(derivation.sentence)])
    *before, last = ([author.letters.formula(each, is_displayed=True)] for each in derivation.identities)
    if derivation.zero_where:
        last = [
            row(*last, text(", which is 0 where "), author.letters.formula(derivation.zero_where, is_displayed=True))
        ]
    yield from two_to_a_line(map(Equation, (*before, last)))


def _sentence(author: Author, say: Say) -> Inline:
    shown = [in_a_sentence(value, author.places) for value in say.values]
    words = iter(marker(at) if each.is_exact else f"about {marker(at)}" for at, each in enumerate(shown))
    return author.ours(re.sub("@", lambda sign: next(words), say.text), [each.maths for each in shown])


def _tables(author: Author, cells: list[Cell]) -> list[Block]:
    """One table, or several if its columns are too wide for a page."""
    by_place = {(cell.symbol, cell.row): cell for cell in cells}
    series, numbers = cells[0].series, sorted({cell.row for cell in cells})
    has_many_points = series.counts_points and len(numbers) > _MOST_ROWS + 1
    rows = elided(numbers, _MOST_OF_MANY_POINTS if has_many_points else _MOST_ROWS)

    def entry(symbol: str, number: int | None) -> Maths:
        if number is None:
            return COMMANDS["vdots"]
        cell = by_place.get((symbol, number))
        return in_a_table(as_list(cell.value), author.places).marked() if cell else NOTHING

    groups: list[list[list[Maths]]] = []
    room = 0
    for symbol in dict.fromkeys(cell.symbol for cell in sorted(cells, key=lambda cell: cell.is_outcome)):
        column = [author.letters.of(symbol), *(entry(symbol, number) for number in rows)]
        width = max(len(line) for each in column for line in to_text(each).split(";")) + 4
        if width > room:
            groups.append([])
            room = _TABLE_WIDTH - len(series.heading)
        groups[-1].append(column)
        room -= width
    labels = [capitalised(series.heading), *("" if number is None else str(number) for number in rows)]
    tables: list[Block] = []
    for columns in groups:
        lines: list[list[Inline]] = [[plain(label)] for label in labels]
        for column in columns:
            for line, maths in zip(lines, column, strict=True):
                line.append([InlineMaths(maths)])
        tables.append(Table(lines[0], lines[1:]))
    return tables
