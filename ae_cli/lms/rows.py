"""What every table with a row for each student has in common."""

import re
from pathlib import Path

from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.limits import Limit
from ae_cli.support.tables import Row, Table, heading, read_table
from ae_cli.support.text import quoted

STUDENT = "student"
_TOTAL = re.compile(r"(?i)(grand |class |overall )?(totals?|sum|averages?|avg|mean|median)\.?:?|points possible")
# Max is also a name, so these only count under a total.
_STATISTIC = re.compile(r"(?i)(min(imum)?|max(imum)?|count|std?\.? ?(dev)?|standard deviation)\.?:?")


_LOGIN = re.compile(r"[a-z][a-z0-9._-]*")


def unguarded(cell: str) -> str:
    """Less the apostrophe that keeps a spreadsheet from taking the cell for a formula."""
    return re.sub(r"^'(?=[-=+@])", "", cell)


def id_in(row: Row, column: int) -> str:
    return " ".join(unguarded(row.cell(column)).split())


def without_totals(rows: list[Row], column: int) -> list[Row]:
    """Among ids that are logins, `sum` and `max` are logins too."""
    labels = [id_in(row, column) or next(cell for cell in row.cells if cell) for row in rows]
    has_logins = any(
        _LOGIN.fullmatch(each) and not (_TOTAL.fullmatch(each) or _STATISTIC.fullmatch(each)) for each in labels
    )
    kept, is_under_a_total = [], False
    for row, label in zip(rows, labels, strict=True):
        is_a_login = has_logins and _LOGIN.fullmatch(id_in(row, column)) and not label.startswith(("total", "average"))
        is_a_total = _TOTAL.fullmatch(label) or (is_under_a_total and _STATISTIC.fullmatch(label))
        is_under_a_total = bool(is_a_total) and not is_a_login
        if not is_under_a_total:
            kept.append(row)
    return kept


def refuse_repeats(students: list[tuple[str, Row]], hint: str) -> None:
    seen: dict[str, Row] = {}
    for student, row in students:
        if (first := seen.setdefault(heading(student), row)) is not row:
            raise InputError(f"student {quoted(student)} is here and on line {first.place.line}", row.place, hint)


def read_sheet(path: Path, limit: Limit = limits.TABLE_BYTES) -> Table:
    if path.suffix.lower() != ".xlsx":
        return read_table(path, limit)
    from ae_cli.support.workbooks import read_only_sheet  # The library takes as long to import as a problem to solve.

    return read_only_sheet(path)
