"""Whether two sides that are wholly numbers agree."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from flint import ctx

from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.syntax import Constant, Digits, Listing, Literal, Negation, Node, Operation
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Entry, Written
from ae_cli.judging.resemblance import misprints
from ae_cli.numeric import spelling
from ae_cli.numeric.number import HALF, ZERO, Number
from ae_cli.numeric.precision import FIRST_BITS, Undecided
from ae_cli.problem.formats import formatted
from ae_cli.proofreading.readings import Readings
from ae_cli.support.errors import InputError

_NO_NAMES = among({})
_MOST_OPERANDS_MOVED = 40
_ROUGHLY = Number.of(1, 20)
_TOO_FAR_FOR_ONE_UNIT = Number.of(1, 4)
_MOST_ITEMS_QUOTED = 6
_POWER_OF_TEN = re.compile(r"10 ?\^ ?\(?-?[0-9]+\)?")


class Verdict(IntEnum):
    """The better, the higher."""

    false = 0
    unchecked = 1
    rounded_operands = 2
    holds = 3


class Value(NamedTuple):
    """One reading of a side. An entry that is one number as typed has its digits, and may be rounded."""

    node: Node
    written: Written


def _digits(node: Node) -> Digits | None:
    """Of a plain number, or one such as 1.02 × 10³."""
    match node:
        case Literal(digits):
            return digits._replace(is_whole=False)
        case Operation("*", Literal(digits), Operation("^", Literal(ten), Literal()) as power) if ten.text == "10":
            scale = values.as_number(evaluate(power, _NO_NAMES))
            return digits._replace(value=digits.value * scale, unit=digits.unit * scale, is_whole=False)
        case Negation(operand) if inner := _digits(operand):
            return inner._replace(text=f"-{inner.text}", value=-inner.value)
    return None


def _entries(node: Node) -> Iterator[Node]:
    for item in node.items if isinstance(node, Listing) else ():
        yield from _entries(item) if isinstance(item, Listing) else [item]


def values_of(readings: Readings) -> list[Value]:
    found = []
    for node in readings.nodes:
        try:
            value = values.numeric(evaluate(node, _NO_NAMES))
        except (InputError, Undecided):
            continue
        cells, typed = values.cells(value), [*_entries(node)] or [node]
        digits = map(_digits, typed) if len(typed) == len(cells) else [None] * len(cells)
        if not any(cell.is_infinite for cell in cells):
            found.append(Value(node, Written(value, [*map(Entry, cells, digits)])))
    return found


def _room(entry: Entry, other: Entry, is_about: bool) -> Number:
    """How far rounding may have moved it. The last zeros of a whole number may be a rounding too."""
    if not (digits := entry.digits):
        return ZERO
    text = digits.text.removesuffix("%")
    is_inexact = is_about or not other.value.is_rational or other.value.value.q != 1
    zeros = len(text) - len(text.rstrip("0")) if "." not in text and digits.significant and is_inexact else 0
    return digits.unit * int(10**zeros) * (1 if digits.is_cut else HALF)


def _misses(left: Value, right: Value, is_about: bool) -> list[Number]:
    """By how much each pair of entries is apart, beyond what rounding either explains."""
    misses = []
    for a, b in zip(left.written.entries, right.written.entries, strict=True):
        gap = abs(a.value - b.value) if a.value.is_rational and b.value.is_rational else _distance(a.value, b.value)
        misses.append(gap if gap.is_plain_zero else gap - max(_room(a, b, is_about), _room(b, a, is_about)))
    return misses


def _distance(a: Number, b: Number) -> Number:
    gap = (a - b).bare()
    return (
        ZERO
        if (gap / Number.of(1 + int(min(abs(float(a)), 1e300)))).is_negligible() and a.ball.overlaps(b.ball)
        else abs(gap)
    )


def _moved(node: Node, operand: Node, by: Number) -> Node:
    if node is operand:
        assert isinstance(node, Literal)
        return Constant(node.digits.value + by)
    return syntax.rebuilt(node, lambda child: _moved(child, operand, by))


def _drift(side: Value, result: Value) -> list[Number]:
    """How far each entry may be off if the decimals that it is worked from are rounded.

    Nobody takes three figures from an operand that was rounded to one.
    """
    drift = [ZERO] * len(side.written.entries)
    if all(entry.digits for entry in side.written.entries):
        return drift
    operands = [each for each in syntax.walk(side.node) if isinstance(each, Literal) and "." in each.digits.text]
    if any(each.digits and each.digits.significant >= 3 for each in result.written.entries):
        operands = [each for each in operands if each.digits.significant > 1]
    for operand in operands[:_MOST_OPERANDS_MOVED]:
        ends = [_moved(side.node, operand, operand.digits.unit * HALF * sign) for sign in (-1, 1)]
        moved = [values.cells(values.numeric(evaluate(each, _NO_NAMES))) for each in ends]
        for at, entry in enumerate(side.written.entries):
            drift[at] += max((_distance(cells[at], entry.value) for cells in moved), key=float)
    return drift


def _only_says_near(left: Value, right: Value, is_about: bool) -> bool:
    """Whether neither side is offered as a rounding of the other. A power of ten may be an order of magnitude."""
    units = [{each.digits.unit for each in side.written.entries if each.digits} for side in (left, right)]
    if any(_POWER_OF_TEN.fullmatch(syntax.source(side.node)) for side in (left, right)):
        return is_about or not any(units)
    if is_about and all(units):
        return not max(units[0]) < min(units[1]) < 1
    return is_about and not any(units)


def _verdict(left: Value, right: Value, is_about: bool) -> Verdict:
    if values.extents(left.written.value) != values.extents(right.written.value):
        return Verdict.unchecked
    misses = _misses(left, right, is_about)
    if all(miss <= 0 for miss in misses):
        return Verdict.holds
    if _only_says_near(left, right, is_about):
        pairs = zip(misses, left.written.entries, strict=True)
        if all(miss <= abs(a.value) * _ROUGHLY for miss, a in pairs):
            return Verdict.holds
        if is_about:
            return Verdict.unchecked
    triples = zip(misses, _drift(left, right), _drift(right, left), strict=True)
    return Verdict.rounded_operands if all(miss <= 0 or miss < a + b for miss, a, b in triples) else Verdict.false


def _is_far(left: Value, right: Value) -> bool:
    pairs = zip(_misses(left, right, True), left.written.entries, strict=True)
    return any(miss > abs(entry.value) * _TOO_FAR_FOR_ONE_UNIT for miss, entry in pairs)


class Link(NamedTuple):
    verdict: Verdict
    left: Value
    right: Value

    def has_only(self, numerals: str) -> bool:
        """Whether every number in it matches this pattern."""
        nodes = [each for side in (self.left, self.right) for each in syntax.walk(side.node)]
        return all(re.fullmatch(f"-?{numerals}", each.digits.text) for each in nodes if isinstance(each, Literal))

    @property
    def gap(self) -> float:
        """Between its sides, as a share of them."""
        pairs = zip(self.left.written.entries, self.right.written.entries, strict=False)
        sizes = [(float(a.value), float(b.value)) for a, b in pairs]
        return sum(abs(a - b) / (abs(a) + abs(b)) for a, b in sizes if a != b)

    @property
    def complaint(self) -> str:
        """The side that is one number as typed is the one that is held to the other."""
        is_typed = [all(entry.digits for entry in side.written.entries) for side in (self.left, self.right)]
        true, typed = (self.right, self.left) if is_typed == [True, False] else (self.left, self.right)
        places = max((len(str(each.digits.unit.value.q)) for each in typed.written.entries if each.digits), default=0)
        ours, theirs = (_spelled(side.written.value, max(places, spelling.PLACES)) for side in (true, typed))
        can_be_compared = all(entry.value.is_rational for entry in typed.written.entries)
        cause = ""
        with suppress(Undecided):  # No rounding can be told of a value such as √2 · √2.
            cause = next(misprints(typed.written, true.written.value), "") if can_be_compared else ""
        if self.verdict is Verdict.rounded_operands:
            return f"it comes to {ours}, and is {theirs} only if the decimals in it are rounded ones"
        return f"it comes to {ours}, not {theirs}" + (f": {cause}" if cause else "")


def _spelled(value: Numeric, places: int) -> str:
    def spelled(x: Number) -> str:
        if x.is_plain_zero or 1e-4 < abs(float(x)) < 1e15:
            return spelling.terminating(x, places) or spelling.decimal_or_longer(x, places) or ""
        return formatted(x, ".6e")

    return values.as_text(value, spelled, _MOST_ITEMS_QUOTED)


def _best_link(left: Readings, right: Readings, is_about: bool) -> Link | None:
    links = []
    for first, second in product(values_of(left), values_of(right)):
        links.append(Link(_verdict(first, second, is_about), first, second))
        if links[-1].verdict is Verdict.holds:
            break
    return max(links, key=lambda link: (link.verdict, -link.gap), default=None)


def link_between(left: Readings, right: Readings, is_about: bool) -> Link | None:
    """Under the readings that suit it best. None where it cannot be judged at once."""
    try:
        with ctx.workprec(FIRST_BITS):
            best = _best_link(left, right, is_about)
    except (InputError, Undecided):
        return None
    if best and best.verdict is Verdict.holds:
        return best
    if best is None or best.verdict is Verdict.unchecked or left.is_doubtful or right.is_doubtful:
        return None
    # Between two units, a factor may have been left unsaid.
    is_a_conversion = left.unit != right.unit and (bool(left.unit and right.unit) or _is_far(best.left, best.right))
    # 0 = 1 is a contradiction that was meant, and 5 = 101 is in another base.
    is_meant = all(re.fullmatch("-?[0-9]+", syntax.source(side.node)) for side in (best.left, best.right))
    return None if is_a_conversion or (is_meant and _is_far(best.left, best.right)) else best
