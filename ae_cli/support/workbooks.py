"""A sheet of an Excel workbook, as a table of text."""

import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import openpyxl

from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import Row, Table, as_a_cell, heading, trimmed
from ae_cli.support.text import listed, quoted

# Excel keeps fifteen figures, so 0.1 + 0.2 is shown, and meant, as 0.3.
_FIGURES = 15
_UNCALCULATED = "#FORMULA WITH NO SAVED VALUE!"
_LITERAL_IN_A_FORMAT = re.compile(r'"[^"]*"|\\.')


class _SeveralSheets(InputError):
    pass


def read_only_sheet(path: Path) -> Table:
    try:
        return read_workbook(path)
    except _SeveralSheets as error:
        raise InputError("this workbook has several sheets", error.place, "save the one to read by itself") from None


def read_workbook(path: Path, sheet: str | None = None) -> Table:
    place = Place(str(path))
    if not path.is_file():
        raise InputError("there is no such file", place, hint="check the path")
    limits.TABLE_BYTES.enforce(path.stat().st_size, place)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            with zipfile.ZipFile(file) as archive:
                limits.WORKBOOK_BYTES.enforce(sum(member.file_size for member in archive.infolist()), place)
            saved, typed = (openpyxl.load_workbook(file, True, data_only=only) for only in (True, False))
            return Table(place, _chosen_rows(saved, typed, sheet, place), "")
    except InputError:
        raise
    except Exception:  # The library has no error of its own for a damaged file.
        raise InputError("this cannot be read as a workbook", place, hint="save it again as .xlsx, or as CSV") from None


def _chosen_rows(workbook: Any, typed: Any, name: str | None, place: Place) -> list[Row]:
    if name is None:
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    else:
        sheets = [sheet for sheet in workbook.worksheets if heading(sheet.title) == heading(name)]
    filled = {sheet.title: rows for sheet in sheets if (rows := _rows(sheet, typed[sheet.title], place))}
    if len(filled) > 1 or not sheets:
        titles = listed([quoted(title) for title in filled or workbook.sheetnames], "or")
        raise _SeveralSheets(f"say which sheet holds the data, with `sheet:` and one of {titles}", place)
    return next(iter(filled.values()), [])


def _rows(sheet: Any, typed: Any, place: Place) -> list[Row]:
    # The size that a sheet states for itself is often wrong, and would cut rows off.
    sheet.reset_dimensions()
    typed.reset_dimensions()
    rows, count = [], 0
    for line, (record, as_typed) in enumerate(zip(sheet.iter_rows(), typed.iter_rows(), strict=True), 1):
        count += 1 + len(record)
        limits.ENTRIES.enforce(count, place)
        if cells := trimmed(map(_text, record, as_typed)):
            rows.append(Row(place._replace(line=line), cells))
    margin = min((next(at for at, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [row._replace(cells=row.cells[margin:]) for row in rows]


def _text(cell: Any, as_typed: Any) -> str:
    value = cell.value
    # A program that writes a formula saves no value for it. Read as empty, its row would vanish.
    if value is None and as_typed.data_type == "f" and cell.data_type == "n":
        return _UNCALCULATED
    if type(value) in (int, float) and "%" in _LITERAL_IN_A_FORMAT.sub("", cell.number_format):
        return f"{value * 100:.{_FIGURES}g}%"  # As it was typed: -50% in `adjust` is not half a mark.
    if isinstance(value, float):
        return f"{value:.{_FIGURES}g}"
    return "" if value is None else as_a_cell(str(value))
