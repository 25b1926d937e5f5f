"""The `student` column that rosters and response sheets share."""

import re
from pathlib import Path

from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row, Table, column_of, heading, read_table
from ae_cli.support.text import quoted

STUDENT = "student"


def unguarded(cell: str) -> str:
    """Less the apostrophe that keeps a spreadsheet from taking the cell for a formula."""
    return re.sub(r"^'(?=[-=+@])", "", cell)


def students_of(table: Table) -> tuple[Row, dict[str, Row]]:
    """The header, and each student's row by id. Ids are text, so 007 is not 7."""
    header, rows = table.under([STUDENT])
    column, students, seen = column_of(header, STUDENT), dict[str, Row](), dict[str, Row]()
    for row in rows:
        if not (student := " ".join(unguarded(row.cell(column)).split())):
            raise InputError("this row has no student", row.place, hint="fill in the id, or remove the row")
        if (first := seen.setdefault(heading(student), row)) is not row:
            raise InputError(
                f"student {quoted(student)} is here and on line {first.place.line}", row.place, hint="remove one"
            )
        students[student] = row
    if not students:
        raise InputError("there are no students under this header", header.place, hint="add a row for each")
    return header, students


def read_roster(path: Path) -> list[str]:
    return list(students_of(read_table(path))[1])
