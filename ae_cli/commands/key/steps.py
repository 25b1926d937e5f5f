"""The worked solution: each rule on the path to the answers tells its step, after the steps that it rests on."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, groupby
from typing import Any, Self, TypeVar

from ae_cli.commands.key import markup
from ae_cli.commands.key.author import Author
from ae_cli.commands.key.notation import symbol_latex
from ae_cli.commands.key.numerals import APPROX, as_list, cell_latex, value_latex
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.graph.working import Cell, Item, Line, Say
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import if_affordable, proved, working_bits
from ae_cli.problem.parts import Prose
from ae_cli.render.document import Block, Formula, Heading, Inline, Paragraph, Run, Table, plain
from ae_cli.render.maths.to_text import to_text
from ae_cli.support.errors import InputError, Place
from ae_cli.support.text import capitalised, elided

T = TypeVar("T")
UNWORKED = "This working is left out, since not all of its values can be proved. The answers do not rest on them."
_MOST_ROWS = 10
_MOST_LINES_IN_A_ROW = 4
_TABLE_WIDTH = 86
_SHARED_TABLES = {
    "point": ("The other points", "The same steps, for every point:"),
    "repair": ("The later repairs", "Each later repair is done in the same way, from the half before it:"),
    "step": ("The later steps", "Each later step takes the gradient at the weights before it:"),
}


class Step:
    """A rule's working. Its values are found again whenever showing them takes more precision."""

    def __init__(self, graph: Graph, key: Key) -> None:
        self.graph, self.key = graph, key
        self.said: list[Item] = []
        self.read: list[Key] = []
        self._bits = 0

    def refreshed(self) -> Self:
        if self._bits < working_bits():
            assert self.key.quantity.working
            with self.graph.watching() as read:
                self.said = list(self.key.quantity.working(self.graph.scope(self.key.part), *self.key.indices))
            self.read, self._bits = read, working_bits()
        return self

    @property
    def items(self) -> list[Item]:
        return [item for item in self.said if not (isinstance(item, Cell) and item.table in _SHARED_TABLES)]

    @property
    def cells(self) -> list[Cell]:
        return [item for item in self.said if isinstance(item, Cell) and item.table in _SHARED_TABLES and _is_low(item)]


def _if_possible(work: Callable[[], T]) -> T | None:
    """Working may rest on a sign or a limit that the answer does not, and must not cost the answer its key."""
    try:
        return if_affordable(work)
    except InputError:
        return None


class Walk:
    """Visits each key once for a whole problem, so that a part does not work again what another has."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self._seen = graph, set[Key]()

    def steps_to(self, keys: Iterable[Key]) -> list[Step]:
        steps: list[Step] = []
        pending: list[Key | Step] = [*reversed(list(keys))]
        while pending:
            item = pending.pop()
            if isinstance(item, Step):
                steps.append(item)
            elif item not in self._seen and not self._is_known_from_top(item):
                self._seen.add(item)
                step, needs = self._visit(item)
                pending += [*filter(None, [step]), *reversed(needs)]
        return steps

    def _is_known_from_top(self, key: Key) -> bool:
        """Whether the top has worked it from the very givens that this part inherits."""
        if not key.part or key._replace(part="") not in self._seen:
            return False
        proved(self.graph.get, key)
        givens = self.graph.setups[key.part].givens
        return all(givens[need].inherited for need in self.graph.closure([key]) if need in givens)

    def _visit(self, key: Key) -> tuple[Step | None, list[Key]]:
        proved(self.graph.get, key)
        if self.graph.is_given(key) or not key.quantity.working:
            return None, self.graph.needs(key)
        step = Step(self.graph, key)
        if not _if_possible(step.refreshed):
            step.said = [UNWORKED]
            return step, self.graph.needs(key)
        return (step, step.read) if step.said else (None, step.read + self.graph.needs(key))


def _is_low(cell: Cell) -> bool:
    """A tall matrix in every row would not fit a page. If it is asked for, it is among the answers."""
    return not isinstance(cell.value, Matrix) or cell.value.is_vector or cell.value.rows <= _MOST_LINES_IN_A_ROW


def solution_blocks(author: Author, part: str, steps: list[Step]) -> Iterator[Block]:
    """A table that several steps fill stands after the last of them, or before the first step that needs it whole."""
    numbers, said = count(1), set[str]()
    shared: dict[tuple[str, str], list[Step]] = {}
    last_to_add = {(step.key.part, cell.table): at for at, step in enumerate(steps) for cell in step.cells}
    for position, step in enumerate(steps):
        if step.items:
            title = capitalised(proved(author.described, Target(step.key))) + author.elsewhere(step.key, part)
            title = f"{next(numbers)}. {title}"
            blocks = _if_possible(partial(_step_blocks, author, title, step, said))
            yield from blocks or [Heading(4, plain(title)), Paragraph(plain(UNWORKED))]
            said.update(item for item in step.items if isinstance(item, str))
        for table in dict.fromkeys(cell.table for cell in step.cells):
            shared.setdefault((step.key.part, table), []).append(step)
        following = {(each.key.part, cell.table) for each in steps[position + 1 : position + 2] for cell in each.cells}
        for name in list(shared):
            # A table of points is closed by the first step that does not add to it, since that one may need it.
            if name not in following and (name[1] == "point" or last_to_add[name] == position):
                title, sentence = _SHARED_TABLES[name[1]]
                yield from [] if step.items else [Heading(4, plain(f"{next(numbers)}. {title}"))]
                yield Paragraph(plain(sentence))
                tables = _if_possible(partial(_shared_tables, author, name[1], shared.pop(name)))
                yield from tables or [Paragraph(plain(UNWORKED))]


def _shared_tables(author: Author, table: str, steps: list[Step]) -> list[Block]:
    return [*_tables(author, [cell for step in steps for cell in step.refreshed().cells if cell.table == table])]


def _step_blocks(author: Author, title: str, step: Step, said: set[str]) -> list[Block]:
    """A step whose reason has been given before is one line."""
    items = step.refreshed().items
    match items:
        case [str(reason), Line() as only] if reason in said:
            return [author.equation(only, [Run(f"{title}, likewise: ", bold=True, italic=True)])]
    blocks: list[Block] = [Heading(4, plain(title))]
    for kind, run in groupby(items, key=lambda item: Say if isinstance(item, str) else type(item)):
        group: list[Any] = list(run)
        if kind is Say:
            sentences = [_sentence(author, Say(item) if isinstance(item, str) else item) for item in group]
            blocks.append(Paragraph([span for each in sentences for span in (Run(" "), *each)][1:]))
        else:
            blocks += _tables(author, group) if kind is Cell else map(author.equation, group)
    return blocks


def _sentence(author: Author, say: Say) -> Inline:
    shown = [value_latex(value, author.places) for value in say.values]
    words = iter(f"{'about ' * (not each.is_exact)}{markup.marker(at)}" for at, each in enumerate(shown))
    return markup.inline_of(
        Prose(re.sub("@", lambda _: next(words), say.text), Place("")), [each.text for each in shown]
    )


def _cell(author: Author, cell: Cell | None) -> Formula:
    if cell is None:
        return markup.formula("")
    shown = cell_latex(as_list(cell.value), author.places)
    return markup.formula(shown.text if shown.is_exact else f"{{{APPROX}}} \\, {shown.text}")


def _tables(author: Author, cells: list[Cell]) -> list[Table]:
    """One table, or several if its columns are too wide for a page."""
    by_place = {(cell.symbol, cell.row): cell for cell in cells}
    heading, numbers = cells[0].table, sorted({cell.row for cell in cells})
    rows = elided(numbers, _MOST_ROWS if len(numbers) <= _MOST_ROWS + 1 or "point" not in heading else 4)
    groups: list[list[list[Formula]]] = []
    room = 0
    for symbol in sorted(dict.fromkeys(cell.symbol for cell in cells), key=lambda symbol: symbol in ("L", "J")):
        column = [markup.formula(symbol_latex(symbol, author.letters))]
        column += [
            markup.formula(r"\vdots") if row is None else _cell(author, by_place.get((symbol, row))) for row in rows
        ]
        width = max(len(piece) for entry in column for piece in to_text(entry.maths).split(";")) + 4
        if width > room:
            groups.append([])
            room = _TABLE_WIDTH - len(heading)
        groups[-1].append(column)
        room -= width
    labels = [capitalised(heading), *("" if row is None else str(row) for row in rows)]
    tables = []
    for columns in groups:
        lines = zip(labels, zip(*columns, strict=True), strict=True)
        head, *body = ([plain(label), *([entry] for entry in entries)] for label, entries in lines)
        tables.append(Table(head, body))
    return tables
