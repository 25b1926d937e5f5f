"""What each student handed in, from one response sheet or several."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ae_cli.commands.mark.homework import Column
from ae_cli.commands.roster import refuse_repeats, rows_by_student, unguarded
from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row, column_of, read_table
from ae_cli.support.text import natural_order

Title: TypeAlias = tuple[str, int]
"""A column's heading, and how many columns before it have the same."""
_MOST_NAMED = 5


def titles_of(header: Row, width: int) -> list[Title]:
    seen, titles = Counter[str](), []
    for heading in map(unguarded, map(header.cell, range(width))):
        titles.append((heading, seen[heading]))
        seen[heading] += 1
    return titles


class Submission(NamedTuple):
    """By question. `others` has the sheet's columns that are no questions."""

    answers: Mapping[str, str]
    by_hand: Mapping[str, Row]
    """Marks typed into the sheet, each as a row of one cell."""
    others: Mapping[Title, str]

    def then(self, later: "Submission") -> "Submission":
        """A later sheet may have columns for only some of the questions."""
        unchanged = {
            name: row for name, row in self.by_hand.items() if later.answers.get(name) in (None, self.answers.get(name))
        }
        return Submission(
            {**self.answers, **later.answers}, {**unchanged, **later.by_hand}, {**self.others, **later.others}
        )


class ResponseSheet(NamedTuple):
    header: Row
    id_column: int
    rows: list[tuple[str, Row]]

    @staticmethod
    def read(path: Path, id_title: str, allows_repeats: bool) -> "ResponseSheet":
        header, rows = rows_by_student(read_table(path), id_title)
        if not allows_repeats:
            refuse_repeats(rows, "say which counts with `--attempt last`, `first` or `best`")
        for _, row in rows:
            if len(row.cells) > len(header.cells):
                hint = "put quotes round each answer that has a comma in it, and name every column"
                raise InputError(
                    f"this row has {len(row.cells)} cells, and the header {len(header.cells)}", row.place, hint
                )
        return ResponseSheet(header, column_of(header, id_title), rows)

    def submission(self, row: Row, columns: Sequence[Column]) -> Submission:
        used = {self.id_column, *(at for column in columns for at in (column.answer, column.by_hand))}
        titles = titles_of(self.header, len(self.header.cells))
        typed = {column.name: row.cell(column.by_hand) for column in columns if column.by_hand is not None}
        return Submission(
            {column.name: unguarded(row.cell(column.answer)) for column in columns if column.answer is not None},
            {name: Row(row.place, [cell]) for name, cell in typed.items() if cell},
            {title: unguarded(row.cell(at)) for at, title in enumerate(titles) if at not in used},
        )


def require_every_question(found: Sequence[Sequence[Column]], known: Iterable[str], header: Row) -> None:
    """`found` has each sheet's columns, and `known` the questions that the marks file has answers to."""
    present = {each.name for columns in found for each in columns if (each.answer, each.by_hand) != (None, None)}
    missing = {each.name for each in found[0]} - present - set(known if present else ())
    if lacking := sorted(missing, key=natural_order):
        names = ", ".join(f"`{name}`" for name in lacking[:_MOST_NAMED])
        more = f" (and {len(lacking) - _MOST_NAMED} more)" if len(lacking) > _MOST_NAMED else ""
        raise InputError(f"there is no column for {names}{more}", header.place, hint="add it")
