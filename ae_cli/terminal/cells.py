"""A value as it would stand on the board: once if its decimal ends, else exactly and rounded. No digit is cut."""

import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from rich.cells import cell_len

from ae_cli.formula.values import Nested
from ae_cli.numeric.spelling import without_last_zeros
from ae_cli.problem.solution import Spelled
from ae_cli.support.text import elided

T = TypeVar("T")
Lines: TypeAlias = list[str]
Rows: TypeAlias = list[list[str]]
GAP = "…"
_FRACTION = re.compile(r"-?[0-9]+(?:/([0-9]+))?")
_LONGEST_EXACT = 32
_LONGEST_EXACT_IN_A_MATRIX = 12
_MOST_LINES = 12
_MOST_ENTRIES_IN_A_LIST = 24
_LEAST_SAVING_OF_A_FRACTION = 2


def width_of(lines: Lines) -> int:
    return max(map(cell_len, lines), default=0)


def rows_of(value: "Nested[T]") -> list[list[T]]:
    """A value as rows of entries: a list is one row, and an empty row parts the matrices of a stack."""
    if not isinstance(value, list):
        return [[value]]
    if not any(isinstance(item, list) for item in value):
        return [value]  # type: ignore[list-item]
    blocks = [*map(rows_of, value)]
    gap: list[list[T]] = [[]] if len(blocks[0]) > 1 else []
    return [row for block in blocks for row in (*gap, *block)][len(gap) :]


def _blank_or_gap(row: Sequence[str] | None) -> str:
    return GAP if row is None else ""


def aligned(rows: Sequence[Sequence[str]], width: int) -> Lines:
    """Rows in brackets with their columns lined up, less the middle columns that do not fit."""
    for most in range(min(len(rows[0]), max(width // 3, 1)), 0, -1):
        columns = elided(range(len(rows[0])), most)
        shown = [
            row and [GAP if at is None else row[at] for at in columns]
            for row in elided(rows, 2 * _MOST_LINES if [] in rows else _MOST_LINES)
        ]
        sizes = [max(len(row[at]) for row in shown if row) for at in range(len(columns))]
        lines = [f"({', '.join(map(str.rjust, row, sizes))})" if row else _blank_or_gap(row) for row in shown]
        if width_of(lines) <= width:
            break
    return lines


def wrapped(entries: Sequence[str], width: int) -> Lines:
    """One list in brackets, on as many lines as it needs."""
    shown = [(entry or GAP).replace(" ", "\0") for entry in elided(entries, _MOST_ENTRIES_IN_A_LIST)]
    lines = textwrap.wrap(
        f"({', '.join(shown)})", max(width, 1), subsequent_indent=" ", break_long_words=False, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def prefixed(prefix: str, lines: Lines) -> Lines:
    return [(prefix if at == 0 else " " * cell_len(prefix)) + line for at, line in enumerate(lines)]


def _ending(entry: Spelled) -> str | None:
    """The decimal without its last zeros, if it is the exact value."""
    if entry.exact == entry.decimal:
        return entry.exact
    fraction = _FRACTION.fullmatch(entry.exact or "")
    if not (fraction and entry.decimal) or 10 ** len(entry.decimal.partition(".")[2]) % int(fraction[1] or 1):
        return None
    return without_last_zeros(entry.decimal)


def prefers_fractions(values: Sequence["Nested[Spelled]"]) -> bool:
    """For single numbers whose decimals all end: 3/16 and 3/64 show a pattern that 0.1875 and 0.046875 hide."""
    numbers = [value for value in values if isinstance(value, Spelled)]
    endings = [_ending(number) or "" for number in numbers]
    if len(numbers) < len(values) or not all(endings):
        return False
    longest_fraction = max((len(number.exact or "") for number in numbers), default=0)
    return longest_fraction + _LEAST_SAVING_OF_A_FRACTION <= width_of(endings)


class Cell(NamedTuple):
    """`exact` or `rounded` may be empty. `name` stands before them, as in `D = (1, 0)`."""

    exact: Rows
    rounded: Rows
    is_list: bool = False
    name: str = ""

    @staticmethod
    def of_text(text: str) -> "Cell":
        return Cell([[text]], [])

    @staticmethod
    def of(value: "Nested[Spelled]", as_fraction: bool = False, name: str = "") -> "Cell":
        rows, is_list = rows_of(value), isinstance(value, list)
        entries = [entry for row in rows for entry in row]
        decimals = [[_ending(entry) or entry.decimal or "" for entry in row] for row in rows]
        exact = [[entry.exact or entry.decimal or "" for entry in row] for row in rows]
        if all(map(_ending, entries)):
            return Cell(exact if as_fraction else decimals, [], is_list, name)
        if not all(entry.decimal for entry in entries):
            return Cell(exact, [], is_list, name)
        longest = _LONGEST_EXACT if len(rows) == 1 else _LONGEST_EXACT_IN_A_MATRIX
        is_short = all(entry.exact and len(entry.exact) <= longest for entry in entries)
        return Cell(exact if is_short else [], decimals, is_list, name)

    def _side(self, rows: Rows, width: int) -> Lines:
        if not rows or not self.is_list:
            return rows[0] if rows else []
        return wrapped(rows[0], width) if len(rows) == 1 else aligned(rows, width)

    def side_by_side(self) -> Lines:
        exact, rounded = (self._side(rows, 10**4) for rows in (self.exact, self.rounded))
        if not exact:
            return prefixed(f"{self.name} ≈ ".lstrip(), rounded)
        if rounded:
            exact = [left + right for left, right in zip(exact, prefixed(" ≈ ", rounded), strict=True)]
        return prefixed(f"{self.name} = " if self.name else "", exact)

    def stacked(self, width: int = 10**4) -> Lines:
        """The rounded value under the exact one. An exact matrix that does not fit gives way."""
        margin = f"{self.name} = " if self.name else ""
        room = width - len(margin)
        exact, rounded = self._side(self.exact, room), self._side(self.rounded, room - 2)
        is_cut = len(self.exact) > 1 and exact != self._side(self.exact, 10**4)
        if rounded and (not exact or is_cut or width_of(exact) > room):
            return prefixed(f"{self.name} ≈ ".lstrip(), rounded)
        return prefixed(margin, exact) + prefixed("≈ ".rjust(len(margin)), rounded)

    def within(self, width: int) -> Lines:
        lines = self.side_by_side()
        return lines if width_of(lines) <= width else self.stacked(width)
