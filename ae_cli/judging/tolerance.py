"""When a student's number counts as the true one."""

import math
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Entry, Written
from ae_cli.graph.graph import Graph
from ae_cli.graph.scope import Target
from ae_cli.numeric import spelling, symbolic
from ae_cli.numeric.number import ZERO, Number

USUAL_TOLERANCE = Number.of(1, 1000)
NEAR_MISS = 0.02
_MACHINE_NOISE = 1e-9
# A step must be this many times the last digit, for those digits to show it.
_DIGITS_IN_A_STEP = 3
# A worksheet asks for these places, so they pass however small the step.
_ASKED_AFTER_A_STEP = spelling.ten_to(-spelling.PLACES)


class Precision(NamedTuple):
    """How far an answer may be rounded. `kind` is `figures` or `decimals`."""

    digits: int
    kind: str

    def places(self, size: float) -> int:
        """The decimal places that this leaves to a number of that size."""
        if self.kind == "decimals" or not 0 < abs(size) < math.inf:
            return self.digits
        return self.digits - 1 - math.floor(math.log10(abs(size)) + 1e-12)

    def unit(self, size: float) -> Number:
        return spelling.ten_to(-self.places(size))

    def is_out_of_reach(self, distance: float, size: float) -> bool:
        """Whether numbers so far apart are two units or more from each other, so that no rounding joins them."""
        return distance > 2 * 10.0 ** -self.places(size) > 0

    def rounded(self, x: Number) -> Number:
        return x if x.value is None else spelling.rounded(x, self.places(float(x)))


USUAL_PRECISIONS = (Precision(3, "figures"), Precision(3, "decimals"))


class Leeway(NamedTuple):
    """An answer may be within the tolerance, or rounded to any one of the precisions."""

    tolerance: Number
    precisions: tuple[Precision, ...] = USUAL_PRECISIONS

    @property
    def states_its_precision(self) -> bool:
        """Then no usual tolerance covers somebody who works to more places than are asked."""
        return self.precisions is not USUAL_PRECISIONS


def _size(cells: list[Number]) -> float:
    return max([abs(float(cell)) for cell in cells if cell.value is not None], default=0)


class Standard(NamedTuple):
    leeway: Leeway
    is_count: bool = False
    before: list[Number] | None = None
    """The entries one step earlier, for a value that is judged on its change."""
    start: Number | None = None
    """The value before any step, which must not pass for this one."""

    def accepts_entry(
        self, entry: Entry, true: Number, before: Number = ZERO, whole: list[Number] | None = None
    ) -> bool:
        """`whole` is the list that the entry stands in, as changes if it is judged on those."""
        if self.is_count or entry.value.value is None or true.value is None or before.value is None:
            return symbolic.equal(entry.value, true)
        if entry.digits and before is ZERO:
            true = true.bare()  # Its exact form cannot cancel with a decimal.
        miss, change = abs(entry.value - true), abs(true if before is ZERO else true - before)
        if self.start is not None and self.start.value is not None and abs(entry.value - self.start) < miss:
            return bool(entry.digits and miss * 2 <= entry.digits.unit <= _ASKED_AFTER_A_STEP)
        if miss <= change * self.leeway.tolerance:
            return True
        if entry.digits is None:
            return False
        largest = _size(whole or [change])
        if float(miss) <= _MACHINE_NOISE * max(largest, 1) and not change.sign():
            return True
        if entry.value.is_plain_zero and len(whole or ()) < 2:
            return False
        distance, size = float(miss), max(largest, abs(float(true)))
        near = [each for each in self.leeway.precisions if not each.is_out_of_reach(distance, size)]
        return any(self._is_a_rounding(entry, true, precision, largest) for precision in near)

    def _is_a_rounding(self, entry: Entry, true: Number, precision: Precision, largest: float) -> bool:
        assert entry.digits
        typed, needed = entry.digits.unit, precision.unit(float(true) or largest)
        if self.before is None:
            needed = max(needed, precision.unit(largest))
            if entry.value.is_plain_zero and float(needed) > 2 * largest:
                return False
        if typed < needed and self.leeway.states_its_precision and self._shows_the_step(needed, largest):
            miss = abs(entry.value - true)
            if miss * 2 <= needed and float(miss) <= NEAR_MISS * largest:
                return True
        # Zeros at the end may have been dropped, and 12300 may be 12345.
        unit = needed if entry.digits.is_whole else min(typed, needed)
        if not self._shows_the_step(unit, largest):
            return False
        if not _is_a_multiple(entry.value, unit):
            unit = typed
        shortfall = abs(true) - abs(entry.value)
        is_cut_off = typed <= unit and entry.value.sign() == true.sign() and shortfall >= 0 and shortfall < unit
        return abs(entry.value - true) * 2 <= unit or is_cut_off

    def _shows_the_step(self, unit: Number, step: float) -> bool:
        return self.before is None or float(unit) * _DIGITS_IN_A_STEP <= step or unit <= _ASKED_AFTER_A_STEP

    def accepts(self, written: Written, true: Numeric) -> bool:
        cells = values.cells(true)
        starts = self._starts(cells)
        if not written.fits(true):
            return False
        changes = cells if self.before is None else [*map(Number.__sub__, cells, starts)]
        triples = zip(written.entries, cells, starts, strict=True)
        return all(self.accepts_entry(entry, cell, start, changes) for entry, cell, start in triples)

    def confuses(self, other: Value, true: Value) -> bool:
        """Whether somebody who found `other`, and wrote it as precisely as is asked, could be marked correct."""
        if isinstance(other, (str, bool)) or isinstance(true, (str, bool)):
            return values.same(other, true)
        if isinstance(other, Number) and isinstance(true, Number) and not self.before:
            return self._confuses_entry(other, true, ZERO)
        cells = values.cells(true)
        return values.extents(other) == values.extents(true) and all(
            map(self._confuses_entry, values.cells(other), cells, self._starts(cells))
        )

    def _confuses_entry(self, other: Number, true: Number, before: Number) -> bool:
        if self.is_count or other.value is None or true.value is None or before.value is None:
            return symbolic.equal(other, true)
        # Floats will do: this guards a choice of numbers, and prints no digit.
        if before is not ZERO:
            other, true = other.bare() - before.bare(), true.bare() - before.bare()
        a, b = float(other), float(true)
        if abs(a - b) <= max(abs(b) * float(self.leeway.tolerance), 1e-40):
            return True
        for precision in self.leeway.precisions:
            if not precision.is_out_of_reach(abs(a - b), b):
                places = precision.places(b)
                if round(a, places) == round(b, places) != 0:
                    return True
        return False

    def _starts(self, cells: list[Number]) -> list[Number]:
        return self.before if self.before and len(self.before) == len(cells) else [ZERO] * len(cells)


def _is_a_multiple(value: Number, unit: Number) -> bool:
    return bool((value / unit).value.q == 1)


def standard_for(graph: Graph, target: Target, leeway: Leeway) -> Standard:
    key = target.key

    def at_step(step: int) -> list[Number]:
        earlier = target._replace(key=key._replace(indices=(step, *key.indices[1:])))
        return values.cells(values.numeric(graph.value(earlier)))

    if key.quantity.is_update and key.indices[0]:
        return Standard(leeway, before=at_step(key.indices[0] - 1))
    if key.quantity.rejects_initial_value and key.indices[0]:
        return Standard(leeway, start=at_step(0)[0])
    return Standard(leeway, target.shape.is_count)
