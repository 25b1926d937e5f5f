"""CSV files as spreadsheets and form tools save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place
from ae_cli.support.files import read_text
from ae_cli.support.text import listed, printable, quoted

_DELIMITERS = "\t;,"
# What is pasted into a cell has tabs and lines of its own, which say nothing of the file's.
_QUOTED_CELL = re.compile(r'(?<![^\t;,\n])"(?:[^"]++|"")*+"')
_SAMPLE = 100_000
_LAST_ROW = "end"


class Row(NamedTuple):
    place: Place
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    """The rows that are not blank, with no space round their cells and no empty cells at their ends."""

    place: Place
    rows: list[Row]
    delimiter: str

    def under(self, names: list[str]) -> tuple[Row, list[Row]]:
        """The header, which is the first row that has all these names, and the rows below it."""
        wanted = set(map(heading, names))
        for position, row in enumerate(self.rows):
            if wanted <= set(map(heading, row.cells)):
                return row, self.rows[position + 1 :]
        nearest = max(self.rows[:20], key=lambda row: len(wanted & set(map(heading, row.cells))), default=None)
        lacking = [quoted(name) for name in names if not nearest or heading(name) not in map(heading, nearest.cells)]
        raise InputError(
            f"there is no column {listed(lacking, 'or')}",
            nearest.place if nearest else self.place,
            hint="name it in the header row",
        )


def heading(text: str) -> str:
    """What two spellings of one column's name have in common."""
    return " ".join(text.split()).casefold()


def column_of(header: Row, name: str) -> int:
    exact = [column for column, cell in enumerate(header.cells) if cell == name]
    found = exact or [column for column, cell in enumerate(header.cells) if heading(cell) == heading(name)]
    if len(found) > 1:
        raise InputError(f"two columns are called {quoted(name)}", header.place, hint="rename one")
    return found[0]


def as_a_cell(text: str) -> str:
    """Text that is pasted may bring marks of direction with it, which nobody can see."""
    return printable(re.sub("[\u202a-\u202e\u2066-\u2069]", "", text))


def trimmed(record: Iterable[str]) -> list[str]:
    cells = [cell.strip() for cell in record]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_at_spaces(row: Row) -> Row:
    """A row of one cell, as numpy.savetxt and R's write.table save it."""
    return row._replace(cells=trimmed(next(_reader(row.cells[0].replace("\t", " ").replace("\n", " "), " "))))


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regular_rows(sample: str, delimiter: str) -> int:
    """How many rows this delimiter cuts into the same number of cells. A title above the header is outvoted."""
    widths = Counter(map(len, _reader(sample, delimiter)))
    return max((count for width, count in widths.items() if width > 1), default=0)


def read_table(path: Path, limit: limits.Limit = limits.TABLE_BYTES) -> Table:
    text, place = as_a_cell(re.sub("\r\n?", "\n", read_text(path, limit))), Place(str(path))
    csv.field_size_limit(limit.most)
    sample = _QUOTED_CELL.sub("x", text[:_SAMPLE])
    delimiter = max(_DELIMITERS, key=lambda each: _regular_rows(sample, each))
    # A download repeats the text of each question, commas and all, in every row.
    bare = text if limit is limits.TABLE_BYTES else _QUOTED_CELL.sub("", text)
    limits.ENTRIES.enforce(bare.count(delimiter) + bare.count("\n"), place)
    reader = _reader(f"{text}\n{_LAST_ROW}", delimiter)
    rows, line = [], 1
    for record in reader:
        if cells := trimmed(record):
            rows.append(Row(place._replace(line=line), cells))
        line = reader.line_num + 1
    # An open quote takes in every row after it, which must not pass for one long cell.
    if (last := rows.pop()).cells != [_LAST_ROW]:
        raise InputError("a quotation mark opens here and never closes", last.place, hint="close or remove it")
    return Table(place, rows, delimiter)


def _guarded(cell: str) -> str:
    """A spreadsheet runs a cell that starts with one of these; an apostrophe keeps it text."""
    return (
        f"'{cell}" if cell.startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-([0-9]*\.?[0-9]+)?", cell) else cell
    )


def as_csv(rows: Iterable[Iterable[str]], delimiter: str = ",", encoding: str = "utf-8-sig") -> bytes:
    text = io.StringIO()
    # Quoted throughout, so that no cell is cut in two where a spreadsheet expects semicolons.
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows([*map(_guarded, row)] for row in rows)
    return text.getvalue().encode(encoding)
