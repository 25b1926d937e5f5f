"""`data: {file: ...}`: the points from a CSV file in the course's folder."""

import re
from pathlib import Path

from flint import fmpq, fmpq_mat

from ae_cli import limits
from ae_cli.errors import InputError, blaming
from ae_cli.formula.literals import read_digits
from ae_cli.numeric.matrix import Matrix
from ae_cli.problem import keys
from ae_cli.problem.discover import course_folder
from ae_cli.problem.yaml_tree import Text, Tree
from ae_cli.tables import Row, Table, column_of, read_table
from ae_cli.text import quoted

_SUFFIXES = (".csv", ".tsv", ".txt")
_MISSING = re.compile(r"(?i)n/?a|nan|null|none|#.*[!?]|#n/a|[-–?.]*")
_THOUSANDS = {mark: re.compile(rf"[-+−]?[1-9][0-9]{{0,2}}{re.escape(mark)}[0-9]{{3}}") for mark in ",."}


def read_data(tree: Tree, problem: Path) -> tuple[Matrix, Path]:
    fields = keys.known_keys(tree, "a data file", ("file", "columns"))
    if "file" not in fields:
        raise InputError("say which file holds the data, as in `{file: points.csv}`", tree.place)
    path = _confined(keys.text(fields["file"], "`file`"), problem)
    table = read_table(path)
    wanted = [keys.text(item, "a column") for item in keys.items(fields.get("columns"))]
    header, rows = _header_and_rows(table, [column.text for column in wanted if not column.text.isdecimal()])
    if not rows:
        raise InputError("this file has no rows of numbers; add the points, one a row", table.place)
    width = len((header or max(rows, key=lambda row: len(row.cells))).cells)
    for row in rows:
        if len(row.cells) > width:
            mend = "name every column, and write decimals with a point"
            raise InputError(f"this row has {len(row.cells)} cells, and the header {width}; {mend}", row.place)
    if header and not wanted and "" in header.cells:
        raise InputError("a column has no name; name it, or choose the data with `columns: [...]`", header.place)
    columns = [_column(column, header, width) for column in wanted] or range(width)
    limits.DIMENSION.enforce(len(columns), table.place)
    numbers = _numbers(table, [(row, column) for row in rows for column in columns], header)
    return Matrix(len(rows), len(columns), fmpq_mat(len(rows), len(columns), numbers)), path


def _confined(name: Text, problem: Path) -> Path:
    """Problem files get shared, so one may only read tables that lie in plain sight in its own course."""
    path, course = problem.parent / name.text.replace("\\", "/"), course_folder(problem)
    try:
        inside = path.resolve().relative_to(course)
        exists = path.is_file()
    except (ValueError, OSError, RuntimeError):
        raise InputError(f"{quoted(name.text)} is outside the course's folder; move it in", name.place) from None
    if inside.suffix.lower() not in _SUFFIXES or any(part.startswith(".") for part in inside.parts):
        raise InputError("a data file must end in .csv, .tsv or .txt, and not be hidden; rename it", name.place)
    if not exists:
        raise InputError(f"there is no file {quoted(name.text)}; give its path from this problem's folder", name.place)
    return path


def _is_a_point(row: Row) -> bool:
    """A point whose values are all missing must not pass for the header."""
    has_number = any(read_digits(cell.replace(",", ".").partition("/")[0].strip()) for cell in row.cells)
    return has_number or all(map(_MISSING.fullmatch, row.cells))


def _header_and_rows(table: Table, names: list[str]) -> tuple[Row | None, list[Row]]:
    """Without names to look for, the header is the last row before the numbers begin."""
    if names:
        return table.under(names)
    with blaming(table.place):
        first = next((at for at, row in enumerate(table.rows) if _is_a_point(row)), len(table.rows))
    return table.rows[first - 1] if first else None, table.rows[first:]


def _column(name: Text, header: Row | None, width: int) -> int:
    if header and (name.text in header.cells or not name.text.isdecimal()):
        return column_of(header, name.text)
    if not 1 <= float(name.text) <= width:
        raise InputError(f"there is no column {quoted(name.text)}: they count from 1 to {width}", name.place)
    return int(name.text) - 1


def _numbers(table: Table, cells: list[tuple[Row, int]], header: Row | None) -> list[fmpq]:
    texts = [row.cell(column) for row, column in cells]
    distinct = dict.fromkeys(texts)
    with_comma = [text for text in distinct if "," in text]
    commas_are_decimal = table.delimiter == ";" or not all(map(_THOUSANDS[","].fullmatch, with_comma))

    def number(text: str) -> fmpq:
        if ("," in text and not commas_are_decimal) or (with_comma and _THOUSANDS["."].fullmatch(text)):
            raise InputError("which could be thousands or decimals; write decimals with a point, and no separators")
        top, _, bottom = text.replace(",", ".").partition("/")
        above, below = read_digits(top.strip()), read_digits(bottom.strip() if "/" in text else "1")
        if not above or not below or below.value.is_plain_zero:
            raise InputError("which is not a number; correct it, or choose the data with `columns: [...]`")
        value: fmpq = above.value.value / below.value.value
        return value

    values = {}
    for text in distinct:
        try:
            values[text] = number(text)
        except InputError as error:
            row, column = cells[texts.index(text)]
            name = quoted(header.cell(column)) if header else column + 1
            cause = f"has {quoted(text)}, {error.message}" if text else "is empty; fill it in, or remove the row"
            raise type(error)(f"column {name} {cause}", row.place) from None
    return [values[text] for text in texts]
