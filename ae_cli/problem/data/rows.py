"""Telling a data file's points from its header, its counts, its row numbers and its totals.

What is plainly not a point is left out. What may or may not be one is an error that says how to settle it.
"""

import math
import re
from itertools import pairwise
from statistics import fmean
from typing import TypeAlias

from ae_cli.problem.data.cells import NumberReader, is_number
from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row, heading
from ae_cli.support.text import quoted

Column: TypeAlias = list[float]

_MISSING = re.compile(r"(?i)n/?a|nan|null|none|#.*[!?]|#n/a|[-–?.]*")
_NO_HEADING = re.compile(r"(?i)true|false|[<>≤≥$€£] ?-?[0-9.,]+")
_UNNAMED = re.compile(r"(?i)|unnamed: ?[0-9.]+|\.\.\.1")
_COUNTER = re.compile(
    r"(?i)#|idx|index|level_0|(.*[ _])?id|(row|obs|case|sample|point|s|sl|sr)[ _.]*(no|nr|num|number)\.?"
)
# These may as well name a measurement: NO beside CO, or row beside col.
_PERHAPS_A_COUNTER = re.compile(r"(?i)(row|obs|case|sample|point|no|nr|num|number)\.?")
_LABEL_HEADING = re.compile(r"(?i)name|id|label|class|sample|point|index|item|row|student|subject|country")
_SUMMARY = re.compile(
    r"(?i)(grand |sub-?|column )?(totals?|sums?|averages?|avg|means?|median|std?\.? ?(dev)?|sd|standard deviation|"
    r"variance|min(imum)?|max(imum)?|count|summe|gesamt|mittelwert|moyenne|promedio|Σ)\.?:?"
)
_ROWS_SAMPLED = 50
_FAR_OUTSIDE = 10
_LONG_COUNT = 5


class Rows:
    def __init__(self, rows: list[Row], read: NumberReader) -> None:
        self.header: Row | None = None
        self.points, self._read = rows, read
        self.features: int | None = None
        """How many columns are data, if a row of counts says so."""

    @property
    def width(self) -> int:
        return len((self.header or max(self.points, key=lambda row: len(row.cells))).cells)

    def take_header(self, stated: bool | None) -> None:
        """The header is the last row before the numbers begin. `stated` says if the first with a number is it."""
        first = next((at for at, row in enumerate(self.points) if _is_like_a_point(row)), len(self.points))
        above, self.points = self.points[:first], self.points[first:]
        if above and len(above[-1].cells) >= len(self.points[0].cells if self.points else ()) - 1:
            # A title has one cell, and so has the header of a file of one column.
            is_title = len(above[-1].cells) == 1 and bool(self.points) and len(self.points[0].cells) > 1
            self.header = None if is_title else above[-1]
        if self.header or stated is False or len(self.points) < 2:
            return
        top, *rest = self.points
        if self._is_counts(top, rest) and (len(top.cells) != len(rest[0].cells) or self._has_words_over_numbers()):
            self.points = rest
            self.features = int(top.cells[1]) if len(top.cells) > 1 else None
        elif stated or (_UNNAMED.fullmatch(top.cells[0]) and _counts_up(self._column(rest, 0))):
            self.header, self.points = top, rest
        elif top.cells == [str(len(rest)), "2"] or self._has_words_over_numbers() or self._is_like_labels(top, rest):
            raise InputError(
                "this could be a point or a header",
                top.place,
                hint="beside `file`, write `header: false` or `header: true`",
            )

    def _column(self, rows: list[Row], column: int) -> Column:
        """Empty unless every cell is a number."""
        texts = [row.cell(column) for row in rows]
        numbers = {text: value for text in set(texts) if (value := self._read.roughly(text)) is not None}
        return [numbers[text] for text in texts] if numbers.keys() >= set(texts) else []

    def _is_counts(self, top: Row, rest: list[Row]) -> bool:
        width = len(rest[0].cells)
        numbers = [cell for cell in top.cells if is_number(cell)]
        if not numbers or numbers[0] != str(len(rest)) or top.cells[: len(numbers)] != numbers:
            return False
        if len(numbers) == 1:
            return len(top.cells) == 1 < width
        return len(numbers) == 2 and numbers[1].isdecimal() and 0 < int(numbers[1]) <= width

    def _has_words_over_numbers(self) -> bool:
        top, *rest = self.points[:_ROWS_SAMPLED]
        words = [at for at, cell in enumerate(top.cells) if not is_number(cell) and not _MISSING.fullmatch(cell)]
        return any(self._column(rest, column) for column in words)

    def _is_like_labels(self, top: Row, rest: list[Row]) -> bool:
        """Such as pandas's 0, 1, 2, or years over measurements."""
        columns = {at: found for at in range(len(top.cells)) if (found := self._column(rest[:_ROWS_SAMPLED], at))}
        labels = [value for at in columns if (value := self._read.roughly(top.cell(at))) is not None]
        if not labels or len(labels) != len(columns) or any(a >= b for a, b in pairwise(labels)):
            return False
        if [top.cell(at) for at in columns] == [str(number) for number in range(len(labels))]:
            return True
        if len(labels) == 1:
            return False
        if any(_LABEL_HEADING.fullmatch(cell) for cell in top.cells):
            return True
        if len(rest) > 1 and all(map(_is_far_outside, labels, columns.values())):
            return True
        steps = {b - a for a, b in pairwise(labels)}
        is_regular = all(top.cell(at).isdecimal() for at in columns) and len(steps) == 1
        goes_on = next(iter(columns.values()))[0] == labels[-1] + min(steps)
        is_unlike = _are_mostly_fractions(list(columns.values())) or (len(labels) >= _LONG_COUNT - 1 and not goes_on)
        return is_regular and is_unlike and (len(labels) > 2 or (steps == {1} and len(rest) > 2))

    def data_columns(self) -> list[int]:
        """Every column but one that only numbers the rows."""
        assert self.points
        columns, first = list(range(self.width)), self._column(self.points, 0)
        if self.features and self.features < len(columns):
            hint = "choose them with `columns: [...]`"
            raise InputError(f"the counts above make {self.features} columns data", self.points[0].place, hint=hint)
        if self.header:
            columns = [column for column in columns if not self._is_index(column)]
            if any(_UNNAMED.fullmatch(self.header.cell(column)) for column in columns) or not columns:
                hint = "name it, or choose the data with `columns: [...]`"
                raise InputError("a column has no name", self.header.place, hint=hint)
        elif len(columns) > 1 and _counts_up(first):
            others = [self._column(self.points[:_ROWS_SAMPLED], column) for column in columns[1:]]
            if len(first) >= _LONG_COUNT or (len(first) > 2 and len(columns) > 2 and _are_mostly_fractions(others)):
                hint = "say which columns are data with `columns: [...]`"
                raise InputError("the first column may only number the rows", self.points[0].place, hint=hint)
        return columns

    def _is_index(self, column: int) -> bool:
        assert self.header
        name, cells = self.header.cell(column), [row.cell(column) for row in self.points]
        if _UNNAMED.fullmatch(name):
            # Sorting or filtering leaves the numbers in any order.
            are_labels = all(cell.isdecimal() or not is_number(cell) for cell in cells)
            comes_first = all(_UNNAMED.fullmatch(earlier) for earlier in self.header.cells[:column])
            return are_labels and comes_first and len(set(cells)) == len(cells)
        is_named_so = _COUNTER.fullmatch(heading(name))
        if self.width == 1 or not (is_named_so or _PERHAPS_A_COUNTER.fullmatch(name)):
            return False
        counts_up = _counts_up(self._column(self.points, column))
        if counts_up and (is_named_so or name.endswith(".")):
            return True
        if counts_up or (is_named_so and all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)):
            hint = "say which columns are data with `columns: [...]`"
            raise InputError(f"column {quoted(name)} may only number the rows", self.header.place, hint)
        return False

    def make_room_for_row_names(self) -> None:
        """R writes no heading over them."""
        is_short = self.header is not None and all(len(row.cells) == self.width + 1 for row in self.points)
        if self.header and is_short and len(self.points) > 1 and _counts_up(self._column(self.points, 0)):
            self.header = self.header._replace(cells=["", *self.header.cells])

    def drop_footer(self, stated: int | None) -> None:
        """Rows at the end that are called totals or means, and are that."""
        if stated is not None:
            self.points = self.points[: max(len(self.points) - stated, 0)]
            return
        named = [at for at, row in enumerate(self.points) if _summary_word(row)]
        if not named:
            return
        points, footer = self.points[: named[0]], self.points[named[0] :]
        if not points and len(named) < len(footer):
            cause = f"this row is called {quoted(_summary_word(footer[0]))}, and may not be a point"
            raise InputError(cause, footer[0].place, "remove it, or write `footer: 0` beside `file` to keep every row")
        for row in footer:
            if not _summary_word(row) or not points or not self._sums_up(row, points):
                blamed = row if _summary_word(row) else footer[0]
                raise _footer_in_doubt(blamed, f"this row is called {quoted(_summary_word(blamed))}", len(footer))
        self.points = points

    def refuse_unnamed_footer(self, columns: list[int]) -> None:
        """A total, a mean, or one under the other."""
        for count in (2, 1):
            points, footer = self.points[:-count], self.points[-count:]
            if len(points) > 1 and all(self._is_a_summary(row, points, columns) for row in footer):
                raise _footer_in_doubt(footer[0], "this row is the total or the mean of those above it", count)

    def _is_a_summary(self, row: Row, points: list[Row], columns: list[int]) -> bool:
        lacks_its_label = any(cell and not row.cell(at) for at, cell in enumerate(points[-1].cells))
        is_binary = all(each.cell(column) in ("0", "1") for each in (*points, row) for column in columns)
        is_telling = len(points) > 2 and len(columns) > 1 and not is_binary
        is_zero = not any(self._read.roughly(row.cell(column)) for column in columns)
        chosen = row._replace(cells=[cell if at in columns else "" for at, cell in enumerate(row.cells)])
        return (is_telling or lacks_its_label) and not is_zero and self._sums_up(chosen, points)

    def _sums_up(self, row: Row, points: list[Row]) -> bool:
        stated = {at: value for at, cell in enumerate(row.cells) if (value := self._read.roughly(cell)) is not None}
        for summary in (math.fsum, fmean):
            columns = ((at, self._column(points, at)) for at in stated)
            if stated and all(found and _agrees(row.cell(at), stated[at], summary(found)) for at, found in columns):
                return True
        return False


def _is_like_a_point(row: Row) -> bool:
    """A point whose values are all missing, or cannot be read, must not pass for the header."""
    is_unread = all(_MISSING.fullmatch(cell) or _NO_HEADING.fullmatch(cell) for cell in row.cells)
    return is_unread or any(map(is_number, row.cells))


def _summary_word(row: Row) -> str:
    return next((cell for cell in row.cells if cell[:1].isalpha() and _SUMMARY.fullmatch(cell)), "")


def _footer_in_doubt(row: Row, cause: str, count: int) -> InputError:
    rows = "it" if count == 1 else "it and the rows below"
    return InputError(
        f"{cause}, and may not be a point",
        row.place,
        hint=f"beside `file`, write `footer: {count}` to leave {rows} out, or `footer: 0` to keep every row",
    )


def _agrees(text: str, stated: float, true: float) -> bool:
    """A whole number must be exact, and a decimal right to the places shown."""
    places = re.search(r"[.,]([0-9]+)$", text)
    return math.isclose(stated, true, abs_tol=0.51 * 10.0 ** -len(places[1]) if places and len(places[1]) > 1 else 0)


def _counts_up(column: Column) -> bool:
    return bool(column) and column[0] in (0, 1) and all(b - a == 1 for a, b in pairwise(column))


def _is_far_outside(value: float, column: Column) -> bool:
    low, high = min(column), max(column)
    return value - high > _FAR_OUTSIDE * max(high - low, abs(high)) > 0


def _are_mostly_fractions(columns: list[Column]) -> bool:
    entries = [value for column in columns for value in column]
    return 3 * sum(not value.is_integer() for value in entries) > 2 * len(entries)
