"""The column of students that rosters, response sheets and marks files share."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row, Table, column_of, heading, read_table
from ae_cli.support.text import quoted

STUDENT = "student"
_TOTAL = re.compile(r"(?i)(grand |class |overall )?(totals?|sum|averages?|avg|mean|median)\.?:?|points possible")
# Max is also a name, so these only count under a total.
_STATISTIC = re.compile(r"(?i)(min(imum)?|max(imum)?|count|std?\.? ?(dev)?|standard deviation)\.?:?")


def unguarded(cell: str) -> str:
    """Less the apostrophe that keeps a spreadsheet from taking the cell for a formula."""
    return re.sub(r"^'(?=[-=+@])", "", cell)


def id_in(row: Row, column: int) -> str:
    return " ".join(unguarded(row.cell(column)).split())


def without_totals(rows: list[Row], column: int) -> list[Row]:
    kept, is_under_a_total = [], False
    for row in rows:
        label = id_in(row, column) or next(cell for cell in row.cells if cell)
        is_under_a_total = bool(_TOTAL.fullmatch(label) or (is_under_a_total and _STATISTIC.fullmatch(label)))
        if not is_under_a_total:
            kept.append(row)
    return kept


def rows_by_student(table: Table, title: str = STUDENT) -> tuple[Row, list[tuple[str, Row]]]:
    """The header, and each student's row with their id."""
    header, rows = table.under([title])
    column, students = column_of(header, title), []
    for row in without_totals(rows, column):
        if not (student := id_in(row, column)):
            raise InputError("this row has no student", row.place, hint="fill in the id, or remove the row")
        students.append((student, row))
    if not students:
        raise InputError("there are no students under this header", header.place, hint="add a row for each")
    return header, students


def refuse_repeats(students: list[tuple[str, Row]], hint: str) -> None:
    seen: dict[str, Row] = {}
    for student, row in students:
        if (first := seen.setdefault(heading(student), row)) is not row:
            raise InputError(f"student {quoted(student)} is here and on line {first.place.line}", row.place, hint)


def read_roster(path: Path, title: str = STUDENT) -> list[str]:
    students = rows_by_student(read_table(path), title)[1]
    refuse_repeats(students, "remove one")
    return [student for student, _ in students]


class Names:
    """The ids that are known, which a spreadsheet may have saved in another form."""

    def __init__(self, known: Iterable[str]) -> None:
        self._exactly: dict[str, str] = {}
        self._without_zeros: dict[str, list[str]] = {}
        for student in known:
            self.add(student)

    def add(self, student: str) -> None:
        if heading(student) not in self._exactly:
            self._exactly[heading(student)] = student
            self._without_zeros.setdefault(student.lstrip("0"), []).append(student)

    def __iter__(self) -> Iterator[str]:
        return iter(self._exactly.values())

    def find(self, typed: str) -> str | None:
        """7 is 007, if nobody is 7 or 07."""
        alike = self._without_zeros.get(typed, []) if typed.isdecimal() else []
        return self._exactly.get(heading(typed)) or (alike[0] if len(alike) == 1 else None)
