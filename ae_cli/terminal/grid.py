"""Fitting cells into Rich tables at any width."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from ae_cli.terminal.cells import Cell, Lines, width_of

Column: TypeAlias = list[list[Cell]]
"""For each row, the cells that stand under each other in it."""
PADDING = 2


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


def add_spaced_rows(table: Table, rows: Sequence[Sequence[Lines]]) -> None:
    """A row of several lines gets a blank line on each side."""
    heights = [max(map(len, row)) for row in rows]
    for at, row in enumerate(rows):
        if at and max(heights[at - 1 : at + 1]) > 1:
            table.add_row()
        add_row(table, *row)


def _widths(heading: str, column: Column) -> tuple[int, int]:
    """With each value on one line, and with its decimal under it."""
    cells = [cell for row in column for cell in row]
    wide = max(len(heading), *(width_of(cell.side_by_side()) for cell in cells))
    return wide, min(wide, max(len(heading), *(width_of(cell.stacked()) for cell in cells)))


def series_tables(labels: tuple[str, list[str]], columns: dict[str, Column], width: int) -> Iterator[Table]:
    """A row for each label. Decimals go under their exact values first; then the columns are dealt into more tables."""
    heading, names = labels
    room = width - width_of([heading, *names])
    widths = {name: _widths(name, column) for name, column in columns.items()}
    groups: list[dict[str, int]] = []
    for name, (_, narrow) in widths.items():
        if not groups or sum(groups[-1].values()) + narrow + PADDING * (len(groups[-1]) + 1) > room:
            groups.append({})
        groups[-1][name] = min(narrow, room - PADDING)
    for group in groups:
        for name in sorted(group, key=lambda name: widths[name][0] - group[name]):
            if sum((group | {name: widths[name][0]}).values()) + PADDING * len(group) <= room:
                group[name] = widths[name][0]
        table = plain_table(heading, *group)
        rows = [
            [[label], *([line for cell in columns[name][at] for line in cell.within(group[name])] for name in group)]
            for at, label in enumerate(names)
        ]
        add_spaced_rows(table, rows)
        yield table
