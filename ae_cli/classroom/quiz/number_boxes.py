"""What a box for one entry takes as right, as near to `ae mark` as a box can be, and the slips that it names."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ae_cli.classroom.quiz.fields import Band, NumberBox
from ae_cli.formula.literals import read_digits
from ae_cli.formula.written import Entry
from ae_cli.judging.tolerance import Standard
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.number import ZERO, Number

_USUAL_PLACES = 6
_MOST_PLACES = 14
_MOST_SLIPS = 8
_LONGEST_FRACTION = 13
_MACHINE_NOISE = 1e-9


class Wrong(NamedTuple):
    """What a slip gives."""

    entries: list[Number]
    feedback: str = ""


def places_for(size: float, figures: int) -> int:
    return max(figures - 1 - math.floor(math.log10(size)), 0) if 0 < size < math.inf else 0


def trimmed(x: Number, places: int) -> str:
    return spelling.without_last_zeros(spelling.decimal_or_longer(x.bare(), places) or "")


def _radius(size: float) -> str:
    """Never more than was meant, and never with an exponent."""
    places = places_for(size, 2)
    return trimmed(Number.of(math.floor(size * 10**places), 10**places), places)


def cut_off(x: Number, places: int) -> Number:
    scale = Number.of(10**places)
    return functions.floor(abs(x.bare()) * scale) / scale * x.sign()


class Boxes:
    """For one question whose entries are all finite numbers."""

    def __init__(
        self, true: list[Number], standard: Standard, slips: Sequence[Wrong], on_paper: Sequence[list[Number]]
    ):
        """`on_paper` has what the right method gives with its steps rounded."""
        self.true, self.standard, self.slips, self.on_paper = true, standard, slips, on_paper
        self.before = standard.before or [ZERO] * len(true)
        self.changes = [x.bare() - start.bare() for x, start in zip(true, self.before, strict=True)]
        self.needs_more_figures = False
        """Whether a slip is so near that only more figures than usual tell it from the answer."""
        self._radii = [self._usual_radius(at) for at in range(len(true))]
        self._roundings = [dict.fromkeys(self._right_roundings(at)) for at in range(len(true))]
        start = [] if standard.start is None else [Wrong([standard.start])]
        for slip in (*slips, *start):
            self._keep_out(slip.entries)

    def _places(self, at: int) -> list[int]:
        """The fewest that each allowed precision leaves, to this entry or to the largest."""
        sizes = (float(self.true[at]), max(abs(float(x)) for x in self.true))
        return sorted({max(each.places(size), 0) for each in self.standard.leeway.precisions for size in sizes})

    def _usual_radius(self, at: int) -> float:
        if self.standard.is_count:
            return 0
        if not (change := abs(float(self.changes[at]))) or self.changes[at].is_negligible():
            return _MACHINE_NOISE
        finest = max(*self._places(at), places_for(change, 3) if self.standard.before else 0)
        tolerated = change * float(self.standard.leeway.tolerance)
        return tolerated or 0.5 * 10.0 ** -(finest + 1)

    def _right_roundings(self, at: int) -> Iterator[str]:
        x, fewest = self.true[at], self._places(at)
        candidates = [spelling.decimal_or_longer(cut_off(x, places), places) for places in fewest]
        most = min(
            max(_USUAL_PLACES, places_for(abs(float(self.changes[at])), 5), fewest[-1] + 2), fewest[-1] + _MOST_PLACES
        )
        candidates += [spelling.decimal_or_longer(x.bare(), places) for places in range(most + 1)]
        for text in dict.fromkeys(filter(None, candidates)):
            digits = read_digits(text)
            assert digits
            if self.standard.accepts_entry(Entry(digits.value, digits), x, self.before[at], self.changes):
                yield text
        yield from (trimmed(rounded[at], _MOST_PLACES) for rounded in self.on_paper)

    def _keep_out(self, wrong: list[Number]) -> None:
        """A slip fails if one of its boxes does. That is the one where it misses by most."""
        gaps = [abs(float(a.bare() - b.bare())) for a, b in zip(wrong, self.true, strict=True)]
        at = max(range(len(gaps)), key=lambda each: gaps[each] / (abs(float(self.changes[each])) or _MACHINE_NOISE))
        x, unit = float(self.true[at]), 10.0 ** -self._places(at)[0]
        self._radii[at] = min(self._radii[at], gaps[at] / 3)
        if gaps[at] > 2 * unit + max((abs(float(text) - x) for text in self._roundings[at]), default=0):
            return
        theirs = {
            float(each)
            for places in range(self._places(at)[0], _MOST_PLACES)
            for each in (spelling.rounded(wrong[at].bare(), places), cut_off(wrong[at], places))
        }
        shared = [text for text in self._roundings[at] if float(text) in theirs and float(text) != x]
        self.needs_more_figures |= bool(shared)
        for text in shared:
            del self._roundings[at][text]
            self._radii[at] = min(self._radii[at], abs(float(text) - x) / 2)

    def _slips(self, at: int) -> list[Band]:
        bands: dict[str, Band] = {}
        for entries, feedback in self.slips:
            size, gap = abs(float(entries[at])), abs(float(entries[at].bare() - self.true[at].bare()))
            if gap > self._radii[at] and not (entries[at].bare() - self.true[at].bare()).is_negligible():
                radius = min(10.0 ** -places_for(size, 3) if size else 0, gap / 2)
                centre = trimmed(entries[at], places_for(radius or size, 2))
                bands.setdefault(centre, Band(centre, _radius(radius * 0.6), feedback))
        return list(bands.values())[:_MOST_SLIPS]

    def box(self, at: int) -> NumberBox:
        x, radius = spelling.recognised(self.true[at]), self._radii[at]
        centre = trimmed(x, max(places_for(radius, 3), _USUAL_PLACES))
        fraction = str(x.value) if x.is_rational and x.fineness < 64 and x.value.q != 1 else ""
        fraction = fraction if len(fraction) <= _LONGEST_FRACTION else ""
        return NumberBox(Band(centre, _radius(radius)), list(self._roundings[at]), fraction, self._slips(at))
