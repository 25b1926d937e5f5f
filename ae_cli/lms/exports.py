"""A table of students: which system it is from, and who each row is."""

import re
from functools import cached_property
from pathlib import Path

from ae_cli.lms.layouts import LAYOUTS, PLAIN, Layout
from ae_cli.lms.people import DETAILS, IDENTIFIERS, Person
from ae_cli.lms.rows import STUDENT, id_in, read_sheet, refuse_repeats, without_totals
from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row, Table, column_of, heading
from ae_cli.support.text import quoted

_ROWS_ABOVE_A_HEADER = 20
_LONGEST_SIGN = 200
_NOBODY = ("", "-", "anonymous")


def _fits(layout: Layout, row: Row) -> bool:
    headings = [heading(cell) for cell in row.cells if len(cell) <= _LONGEST_SIGN]
    return all(any(re.fullmatch(sign, each) for each in headings) for sign in layout.signs)


def _recognised(table: Table, id_title: str | None) -> tuple[Layout, int]:
    """The layout, and the position of its header."""
    for position, row in enumerate(table.rows[:_ROWS_ABOVE_A_HEADER]):
        if id_title is None or heading(id_title) in map(heading, row.cells):
            for layout in LAYOUTS:
                if _fits(layout, row):
                    return layout, position
    if id_title is None and not any(STUDENT in map(heading, row.cells) for row in table.rows):
        hint = "name the column that has their ids `student`, or give its name with `--id`"
        raise InputError(
            "no column here says who the students are", table.rows[0].place if table.rows else table.place, hint
        )
    return PLAIN, table.rows.index(table.under([id_title or STUDENT])[0])


class Export:
    def __init__(self, table: Table, id_title: str | None = None) -> None:
        self.table = table
        self.layout, position = _recognised(table, id_title)
        self.header, self.rows = table.rows[position], table.rows[position + 1 :]
        self.headings = [*map(heading, self.header.cells)]
        id_title = id_title or (STUDENT if self.layout is PLAIN else None)
        self.id_column = column_of(self.header, id_title) if id_title else None
        self._fields = {field: self.column(self.layout.heading_for(field)) for field in (*DETAILS, "first", "last")}

    def column(self, pattern: str) -> int | None:
        found = (at for at, each in enumerate(self.headings) if re.fullmatch(pattern, each))
        return next(found, None) if pattern else None

    @property
    def identity_columns(self) -> set[int]:
        return {at for at in (self.id_column, *self._fields.values()) if at is not None}

    @property
    def details(self) -> set[str]:
        """Those that it has a column for."""
        return {field for field in DETAILS if self._fields[field] is not None}

    def _text(self, row: Row, column: int | None) -> str:
        text = "" if column is None else id_in(row, column).removeprefix(self.layout.id_prefix)
        return "" if self.layout is not PLAIN and text.casefold() in _NOBODY else text

    def person(self, row: Row) -> Person:
        cells = {field: self._text(row, column) for field, column in self._fields.items()}
        last, comma, first = cells["name"].rpartition(", ")
        name = f"{first} {last}" if comma and self.layout.has_last_name_first else cells["name"]
        identifiers = {field: cells[field] for field in IDENTIFIERS}
        name = name or f"{cells['first']} {cells['last']}".strip()
        if self.id_column is not None:
            return Person(self._text(row, self.id_column), name, **identifiers)
        return Person(next(filter(None, identifiers.values()), name), name, **identifiers)

    @cached_property
    def left_out(self) -> list[Row]:
        """The rows that are no student's, other than totals."""
        marks = [(self.column(title), cells) for title, cells in self.layout.not_students]
        return [
            row
            for row in self.rows
            if any(at is not None and re.fullmatch(cells, heading(row.cell(at))) for at, cells in marks)
        ]

    @cached_property
    def students(self) -> list[tuple[Person, Row]]:
        others, students = {row.place for row in self.left_out}, []
        for row in without_totals([row for row in self.rows if row.place not in others], self.id_column or 0):
            if not (person := self.person(row)).id:
                hint = (
                    "fill in the id, or remove the row" if self.id_column is not None else "name a column with `--id`"
                )
                raise InputError("this row has no student", row.place, hint)
            students.append((person, row))
        if not students:
            raise InputError("there are no students under this header", self.header.place, hint="add a row for each")
        return students

    @property
    def names_left_out(self) -> list[str]:
        people = map(self.person, self.left_out)
        return [quoted(each.name or each.id) for each in people if any(getattr(each, field) for field in IDENTIFIERS)]

    def refuse_repeats(self, hint: str) -> None:
        refuse_repeats([(person.id, row) for person, row in self.students], hint)


def read_roster(path: Path, id_title: str | None = None) -> Export:
    roster = Export(read_sheet(path), id_title)
    roster.refuse_repeats("remove one, or tell them apart with `--id`")
    return roster
