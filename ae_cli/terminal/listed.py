"""`ae quantities` for a person."""

from collections.abc import Iterator

from rich.console import RenderableType

from ae_cli.documents.reference import articles, by_family
from ae_cli.terminal.grid import add_row, plain_table


def catalogue(name: str | None) -> Iterator[RenderableType]:
    for family, entries in by_family(articles(name)):
        table = plain_table(family, " ")
        table.columns[0].no_wrap = True
        for each in entries:
            details = [f"Shape: {each.shape}.", *(f"Checked: {check}." for check in each.checks)]
            details += [f"Slip: {slip}." for slip in each.slips]
            add_row(table, each.name, [each.meaning] if name is None else [each.meaning, *details])
        yield table
