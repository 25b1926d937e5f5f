"""Fitting values into Rich tables at any width, without ever cutting a digit."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias, TypeVar

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from ae_cli.formula.values import Nested
from ae_cli.solve import Spelled
from ae_cli.text import elided

T = TypeVar("T")

GAP = "…"
Lines: TypeAlias = list[str]
Entry: TypeAlias = "Nested[Spelled] | str"

LONGEST_EXACT = 32
_MOST_LINES = 12
_PADDING = 2


def width_of(lines: Lines) -> int:
    return max(map(cell_len, lines), default=0)


def rows_of(value: "Nested[T]") -> list[list[T]]:
    """A value as rows of entries: a list is one row, and the matrices of a stack follow each other."""
    if not isinstance(value, list):
        return [[value]]
    if any(isinstance(item, list) for item in value):
        return [row for item in value for row in rows_of(item)]
    return [value]  # type: ignore[list-item]


def aligned(rows: Sequence[Sequence[str]], width: int) -> Lines:
    """Rows in brackets with their columns lined up, less the middle columns that do not fit."""
    for most in range(min(len(rows[0]), width // 3), 0, -1):
        columns = elided(range(len(rows[0])), most)
        shown = [row and [GAP if at is None else row[at] for at in columns] for row in elided(rows, _MOST_LINES)]
        sizes = [max(len(row[at]) for row in shown if row) for at in range(len(columns))]
        lines = [f"({', '.join(map(str.rjust, row, sizes))})" if row else GAP for row in shown]
        if width_of(lines) <= width:
            break
    return lines


def exact_text(entry: Spelled, longest: int) -> str:
    """The exact value, unless it is long enough to give way to the decimal."""
    return entry.exact if entry.exact and (len(entry.exact) <= longest or not entry.decimal) else ""


def _with_relation(entry: Spelled, longest: int) -> str:
    exact = exact_text(entry, longest)
    if not (exact and entry.decimal):
        return exact
    is_equal = exact == entry.decimal or (
        bool(re.fullmatch(r"[-0-9/]+", exact)) and Fraction(exact) == Fraction(entry.decimal)
    )
    return f"{exact} {'=' if is_equal else '≈'}"


def _column(entries: Sequence["Entry | None"], longest: int, width: int) -> list[Lines]:
    """One cell for each entry. A number or a list has a line for each value: exact beside decimal."""
    pairs: list[list[tuple[str, str]] | Lines] = []
    sizes = [0, 0]
    for entry in entries:
        rows = [] if entry is None or isinstance(entry, str) else rows_of(entry)
        if len(rows) == 1:
            shown = [
                (_with_relation(x, longest), x.decimal or "") if x else ("", GAP) for x in elided(rows[0], _MOST_LINES)
            ]
            sizes = [max(size, *(len(pair[side]) for pair in shown)) for side, size in enumerate(sizes)]
            pairs.append(shown)
        elif rows:
            pairs.append(aligned([[x.decimal or x.exact or "" for x in row] for row in rows], width))
        else:
            pairs.append(str(entry or "").split("\n"))
    return [
        [line if isinstance(line, str) else " ".join(map(str.rjust, line, sizes))[not sizes[0] :] for line in cell]
        for cell in pairs
    ]


def plain_table(*headings: str, title: str = "") -> Table:
    table = Table(
        title=Text(title, "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_header=any(headings),
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
        min_width=cell_len(title),
    )
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    return table


def add_row(table: Table, *cells: Lines | str) -> None:
    table.add_row(*(Text(cell if isinstance(cell, str) else "\n".join(cell)) for cell in cells))


def series_tables(
    title: str, labels: tuple[str, list[str]], columns: dict[str, list["Entry | None"]], width: int
) -> Iterator[Table]:
    """A row for each label. Long exact values give way first; then the columns are dealt into several tables."""
    heading, names = labels
    room = width - width_of([heading, *names]) - _PADDING

    def laid_out(longest: int) -> dict[str, tuple[int, list[Lines]]]:
        cells = {name: _column(entries, longest, room) for name, entries in columns.items()}
        return {name: (max(len(name), *map(width_of, each)) + _PADDING, each) for name, each in cells.items()}

    attempts = map(laid_out, (LONGEST_EXACT, 16, 12, 9, 7, 6))
    layout = next((each for each in attempts if sum(size for size, _ in each.values()) <= room + _PADDING), None)
    pending = list((layout or laid_out(12)).items())
    while pending:
        count = next(
            (at for at in range(1, len(pending)) if sum(size for _, (size, _) in pending[: at + 1]) > room + _PADDING),
            len(pending),
        )
        chosen, pending = pending[:count], pending[count:]
        table = plain_table(heading, *(name for name, _ in chosen), title=title)
        for row, label in enumerate(names):
            add_row(table, label, *(cells[row] for _, (_, cells) in chosen))
        yield table
        title = ""


def exact_and_decimal(value: "Nested[Spelled]", width: int) -> tuple[Lines, Lines]:
    """Two cells that fit side by side in `width`."""
    rows = rows_of(value)
    exact = [[exact_text(x, LONGEST_EXACT) for x in row] for row in rows]
    decimals = [[x.decimal or "" for x in row] for row in rows]
    if not isinstance(value, list):
        return exact[0], decimals[0]
    if not all(map(all, decimals)):
        return [f"({', '.join(row)})" for row in exact], []
    left, right = aligned(exact, 10**6) if all(map(all, exact)) else [], aligned(decimals, 10**6)
    if width_of(left) + width_of(right) + _PADDING <= width:
        return left, right
    if len(rows) > 1:
        return [], aligned(decimals, width - len("Exact") - _PADDING)
    shown = elided(range(len(exact[0])), 2 * _MOST_LINES)
    left, right = ([GAP if at is None else row[at] for at in shown] for row in (exact[0], decimals[0]))
    return [text.rjust(width_of(left)) for text in left], [text.rjust(width_of(right)) for text in right]
