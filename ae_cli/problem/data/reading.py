"""`data: {file: ...}`: the points from a table in the course's folder."""

from collections.abc import Mapping
from pathlib import Path

from flint import fmpq, fmpq_mat

from ae_cli.numeric.matrix import Matrix
from ae_cli.problem import keys
from ae_cli.problem.data.cells import NumberReader, is_number
from ae_cli.problem.data.rows import Rows
from ae_cli.problem.places import confined
from ae_cli.problem.yaml_tree import Text, Tree
from ae_cli.support import limits
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.tables import Row, Table, column_of, read_table, split_at_spaces
from ae_cli.support.text import quoted

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def read_data(tree: Tree) -> tuple[Matrix, Path]:
    fields = keys.known_keys(tree, "a data file", ("file", "columns", "header", "footer", "sheet"))
    if "file" not in fields:
        raise InputError("say which file holds the data, as in `{file: points.csv}`", tree.place)
    name = keys.text(fields["file"], "`file`")
    path = confined(name.text, name.place, "a data file", _SUFFIXES)
    table = _table(path, fields)
    wanted = [keys.text(item, "a column") for item in keys.items(fields.get("columns"))]
    header, footer = _option(fields, "header", "`true` or `false`"), _option(fields, "footer", "a number of rows")
    with blaming(table.place):
        read = NumberReader((cell for row in table.rows for cell in row.cells), table.delimiter)
        rows = _under_header(table, wanted, read, None if header is None else bool(header))
        rows.drop_footer(footer)
        if not rows.points:
            raise InputError("this file has no rows of numbers", hint="add the points, one a row")
        rows.make_room_for_row_names()
        _refuse_long_rows(rows)
        columns = [_column(name, rows) for name in wanted] or rows.data_columns()
        limits.DIMENSION.enforce(len(columns))
        if footer is None:
            rows.refuse_unnamed_footer(columns)
    chosen = set(columns)
    # A point in another column may be a date's, and says nothing of how numbers are written.
    telling = (cell for row in rows.points for at, cell in enumerate(row.cells) if "," in cell or at in chosen)
    read, count = NumberReader(telling, table.delimiter), len(rows.points)
    return Matrix(count, len(columns), fmpq_mat(count, len(columns), _numbers(rows, columns, read))), path


def _table(path: Path, fields: Mapping[str, Tree]) -> Table:
    if path.suffix.lower() == ".xlsx":
        from ae_cli.support.workbooks import read_workbook  # The library takes as long to import as a problem to solve.

        return read_workbook(path, keys.text(fields["sheet"], "`sheet`").text if "sheet" in fields else None)
    if "sheet" in fields:
        raise InputError("only an .xlsx file has sheets", fields["sheet"].place, hint="leave `sheet` out")
    table = read_table(path)
    return _split_at_spaces(table) if table.rows else table


def _split_at_spaces(table: Table) -> Table:
    """Only if no comma, semicolon or tab parts the numbers. `# x y` is the header that NumPy writes."""
    last = table.rows[-1]
    if len(last.cells) > 1 or sum(map(is_number, split_at_spaces(last).cells)) < 2:
        return table
    if all(is_number(row.cells[0]) for row in table.rows[1:]) and len(split_at_spaces(table.rows[0]).cells) == 1:
        if all(len(row.cells[0].split(" ")) == len(last.cells[0].split(" ")) > 1 for row in table.rows[1:]):
            hint = "name each column, or write the numbers without spaces"
            raise InputError("the spaces could part columns or group thousands", last.place, hint)
        return table  # One column of numbers such as 980 and 1 204.
    lines = [row._replace(cells=[table.delimiter.join(row.cells).lstrip("#")]) for row in table.rows]
    rows = [row for row in map(split_at_spaces, lines) if row.cells]
    return Table(table.place, rows, " ")


def _option(fields: Mapping[str, Tree], name: str, expected: str) -> int | None:
    if name not in fields:
        return None
    text = keys.text(fields[name], f"`{name}`").text.casefold()
    count = int(text[:9]) if text.isdecimal() else _TRUTHS.get(text)
    if count is None or (name == "header" and count > 1):
        raise InputError(f"`{name}` must be {expected}, not {quoted(text)}", fields[name].place)
    return count


def _under_header(table: Table, wanted: list[Text], read: NumberReader, stated: bool | None) -> Rows:
    rows, widest = Rows(table.rows, read), max((len(row.cells) for row in table.rows), default=0)
    names = [name.text for name in wanted if not name.text.isdecimal()]
    # Numbers that cannot be positions, such as years, are names too.
    numbers = [name.text for name in wanted if name.text.isdecimal() and not 1 <= float(name.text) <= widest]
    if not names and numbers and stated is not False and any(set(numbers) <= set(row.cells) for row in table.rows[:5]):
        names = numbers
    if names:
        rows.header, rows.points = table.under(names)
    else:
        rows.take_header(stated)
        if table.delimiter == "," and not rows.header and stated is None:
            _refuse_decimal_commas(table.rows[: len(table.rows) - len(rows.points)], rows.points)
    return rows


def _refuse_decimal_commas(above: list[Row], points: list[Row]) -> None:
    """Words over too few columns may be a title, or a header over numbers that their own commas have cut."""
    if not above or any(map(is_number, above[-1].cells)) or not points:
        return
    headings = len(above[-1].cells)
    if all(len(row.cells) <= 2 * headings and not any("." in cell for cell in row.cells) for row in points):
        hint = "write decimals with a point, or `header: false` beside `file` if this is a title"
        raise InputError("the commas below this could part columns or mark decimals", above[-1].place, hint)


def _refuse_long_rows(rows: Rows) -> None:
    width = rows.width
    for row in rows.points:
        if len(row.cells) > width:
            hint = "name every column, and write decimals with a point"
            raise InputError(f"this row has {len(row.cells)} cells, and the header {width}", row.place, hint=hint)


def _column(name: Text, rows: Rows) -> int:
    is_position = name.text.isdecimal() and 1 <= float(name.text) <= rows.width
    if rows.header and (name.text in rows.header.cells or not name.text.isdecimal()):
        column = column_of(rows.header, name.text)
        if is_position and column != int(name.text) - 1:
            cause = f"{quoted(name.text)} is both the name of one column and the position of another"
            raise InputError(cause, name.place, hint="give the columns names that are not numbers, or use them all")
        return column
    if not is_position:
        raise InputError(f"there is no column {quoted(name.text)}: they count from 1 to {rows.width}", name.place)
    return int(name.text) - 1


def _numbers(rows: Rows, columns: list[int], read: NumberReader) -> list[fmpq]:
    known: dict[str, fmpq] = {}

    def number(row: Row, column: int) -> fmpq:
        text = row.cell(column)
        try:
            if text not in known:
                known[text] = read(text)
        except InputError as error:
            name = quoted(rows.header.cell(column)) if rows.header else column + 1
            if not text:
                raise InputError(f"column {name} is empty", row.place, hint="fill it in, or remove the row") from None
            raise error.after(f"column {name} has {quoted(text)},").at(row.place) from None
        return known[text]

    return [number(row, column) for row in rows.points for column in columns]
