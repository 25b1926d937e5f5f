"""The worked solution: each rule on the path to the answers tells its step, after the steps that it rests on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ae_cli.errors import Place
from ae_cli.formula import values
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.working import Cell, Item, Line, Say
from ae_cli.key import markup
from ae_cli.key.author import Author, capitalised
from ae_cli.key.document import Block, Heading, Inline, Paragraph, Run, Table, plain
from ae_cli.key.equations import APPROX, value_latex
from ae_cli.key.notation import symbol_latex
from ae_cli.maths.to_text import to_text
from ae_cli.numeric.precision import proved
from ae_cli.problem.model import Prose
from ae_cli.text import elided

_MOST_ROWS = 10
_TABLE_WIDTH = 86
_INTRODUCTIONS = {
    "point": ("the other points", "The same steps, for every point:"),
    "repair": ("the later repairs", "Each later repair is done in the same way, from the half before it:"),
    "step": ("the later steps", "Each later step takes the gradient at the weights before it:"),
}


@dataclass
class Step:
    key: Key
    title: str
    items: list[Item] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)


class Walk:
    """Visits each key once for a whole problem, so that a part does not work again what another has."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self._seen = graph, set[Key]()

    def steps_to(self, keys: Iterable[Key]) -> list[Step]:
        steps: list[Step] = []
        pending: list[Key | Step] = list(keys)[::-1]
        while pending:
            item = pending.pop()
            if isinstance(item, Step):
                steps.append(item)
            elif item not in self._seen and not self._is_known_from_top(item):
                self._seen.add(item)
                step, needs = proved(self._visit, item)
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
        quantity, s = key.quantity, self.graph.scope(key.part)
        self.graph.get(key)
        if self.graph.is_given(key) or not quantity.working:
            return None, self.graph.needs(key)
        with self.graph.watching() as read:
            items = list(quantity.working(s, *key.indices))
        if not items:
            return None, read + self.graph.needs(key)
        title = (quantity.title and quantity.title(s, *key.indices)) or key.phrase
        cells = [item for item in items if isinstance(item, Cell)]
        return Step(key, title, [item for item in items if not isinstance(item, Cell)], cells), read


def solution_blocks(author: Author, part: str, steps: list[Step]) -> Iterator[Block]:
    """A table that several steps fill stands after the last of them, or before the first step that needs it whole."""
    number, tables = 0, dict[tuple[str, str], list[Cell]]()
    for position, step in enumerate(steps):
        if step.items:
            number += 1
            elsewhere = f" in ({letter})" if step.key.part != part and (letter := author.letters[step.key.part or "main"]) else ""
            yield Heading(4, plain(f"{number}. {capitalised(step.title)}{elsewhere}"))
        for cell in step.cells:
            tables.setdefault((step.key.part, cell.table), []).append(cell)
        body = proved(lambda step: list(_body(author, step.items)), step)
        following = steps[position + 1 :]
        due = [name for name in tables if not _goes_on(name, following)]
        own = [name for name in due if name[1] not in _INTRODUCTIONS]
        # A step's own table comes between its reason and its sum.
        last = body.pop() if own and len(body) > 1 and _is_summed(own) else None
        yield from body
        for name in due:
            cells = tables.pop(name)
            if name[1] in _INTRODUCTIONS:
                title, sentence = _INTRODUCTIONS[name[1]]
                if not step.items:
                    number += 1
                    yield Heading(4, plain(f"{number}. {capitalised(title)}"))
                yield Paragraph(plain(sentence))
            yield from proved(lambda name, cells: list(_tables(author, name, cells)), name[1], cells)
        yield from filter(None, [last])


def _is_summed(names: list[tuple[str, str]]) -> bool:
    return all(table != "width" for _, table in names)


def _goes_on(name: tuple[str, str], following: list[Step]) -> bool:
    """Whether a later step adds to this table. A table of points is closed by the first step that does not."""
    for step in following[:1] if name[1] == "point" else following if name[1] in _INTRODUCTIONS else ():
        if step.key.part == name[0] and any(cell.table == name[1] for cell in step.cells):
            return True
    return False


def _body(author: Author, items: list[Item]) -> Iterator[Block]:
    sentences: list[Run | markup.Formula] = []
    for item in [*items, None]:
        if isinstance(item, str | Say):
            sentences += [*plain(" " * bool(sentences)), *_sentence(author, Say(item) if isinstance(item, str) else item)]
            continue
        if sentences:
            yield Paragraph(sentences)
            sentences = []
        if isinstance(item, Line):
            yield author.equation(item)


def _sentence(author: Author, say: Say) -> Inline:
    shown = [value_latex(value, author.places) for value in say.values]
    words = iter(f"{'about ' * (not each.is_exact)}{markup.marker(at)}" for at, each in enumerate(shown))
    return markup.inline_of(Prose(re.sub("@", lambda _: next(words), say.text), Place("")), [each.text for each in shown])


def _cell(author: Author, cell: Cell | None) -> markup.Formula:
    if cell is None:
        return markup.formula("")
    value = cell.value
    if not isinstance(value, str | bool | tuple) and len(values.extents(value)) == 1:
        value = values.as_matrix(value).flattened()
    shown = value_latex(value, author.places)
    return markup.formula(shown.text if shown.is_exact else f"{{{APPROX}}} \\, {shown.text}")


def _tables(author: Author, heading: str, cells: list[Cell]) -> Iterator[Table]:
    """One table, or several if its columns are too wide for a page."""
    by_place = {(cell.symbol, cell.row): cell for cell in cells}
    rows = elided(sorted({cell.row for cell in cells}), _MOST_ROWS)
    groups: list[list[list[markup.Formula]]] = []
    room = 0
    for symbol in dict.fromkeys(cell.symbol for cell in cells):
        column = [markup.formula(symbol_latex(symbol, author.letters))]
        column += [markup.formula(r"\vdots") if row is None else _cell(author, by_place.get((symbol, row))) for row in rows]
        width = max(len(piece) for entry in column for piece in to_text(entry.maths).split(";")) + 4
        if width > room:
            groups.append([])
            room = _TABLE_WIDTH - len(heading)
        groups[-1].append(column)
        room -= width
    labels = [capitalised(heading), *("" if row is None else str(row) for row in rows)]
    for columns in groups:
        head, *body = ([plain(label), *([entry] for entry in entries)] for label, *entries in zip(labels, *columns, strict=True))
        yield Table(head, body)
