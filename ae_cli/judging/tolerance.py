"""When a student's number counts as the true one."""

from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.syntax import Digits
from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Entry, Written
from ae_cli.graph.graph import Graph
from ae_cli.graph.scope import Target
from ae_cli.numeric import symbolic
from ae_cli.numeric.number import ZERO, Number

FIGURES = 3


class Standard(NamedTuple):
    """`before` holds the entries one step earlier, for a value that is judged on its change."""

    tolerance: Number
    is_count: bool = False
    before: list[Number] | None = None

    def accepts_entry(self, entry: Entry, true: Number, before: Number = ZERO) -> bool:
        if self.is_count or entry.value.value is None or true.value is None or before.value is None:
            return symbolic.equal(entry.value, true)
        change = abs(true - before)
        if abs(entry.value - true) <= change * self.tolerance:
            return True
        if entry.digits is None or entry.digits.significant < FIGURES:
            return False
        digits = _as_rounded(entry.digits)
        # Three figures of a weight may show nothing of a small step, so the digits must also resolve the change.
        return (before.is_plain_zero or digits.unit * 10 <= change) and Entry(entry.value, digits).holds(true)

    def accepts(self, written: Written, true: Numeric) -> bool:
        cells = values.cells(true)
        return written.fits(true) and all(map(self.accepts_entry, written.entries, cells, self._starts(cells)))

    def confuses(self, other: Value, true: Value) -> bool:
        """Whether somebody who found `other`, and wrote it to three figures or more, could be marked correct."""
        if isinstance(other, str | bool) or isinstance(true, str | bool):
            return values.same(other, true)
        cells = values.cells(true)
        return values.extents(other) == values.extents(true) and all(
            map(self._confuses_entry, values.cells(other), cells, self._starts(cells))
        )

    def _confuses_entry(self, other: Number, true: Number, before: Number) -> bool:
        if self.is_count or other.value is None or true.value is None or before.value is None:
            return symbolic.equal(other, true)
        # Floats will do: this guards a choice of numbers, and prints no digit.
        a, b = float(other.bare() - before.bare()), float(true.bare() - before.bare())
        return abs(a - b) <= max(abs(b) * float(self.tolerance), 1e-40) or f"{a:.{FIGURES}g}" == f"{b:.{FIGURES}g}"

    def _starts(self, cells: list[Number]) -> list[Number]:
        return self.before if self.before and len(self.before) == len(cells) else [ZERO] * len(cells)


def _as_rounded(digits: Digits) -> Digits:
    """From a student, 123 may be 123.4 and 12300 may be 12345."""
    if not digits.is_whole:
        return digits
    zeros = min(len(digits.text) - len(digits.text.rstrip("0")), digits.significant - FIGURES)
    return digits._replace(is_whole=False, unit=digits.unit * 10**zeros)


def standard_for(graph: Graph, target: Target, tolerance: Number) -> Standard:
    key = target.key
    if key.quantity.is_update and key.indices[0]:
        earlier = target._replace(key=key._replace(indices=(key.indices[0] - 1, *key.indices[1:])))
        return Standard(tolerance, before=values.cells(values.numeric(graph.value(earlier))))
    return Standard(tolerance, target.shape.is_count)
