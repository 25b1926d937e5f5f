"""The one driver that raises the working precision, so that no rule has to know about it."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Generic, ParamSpec, TypeVar

from flint import arb, ctx

from ae_cli.support import limits
from ae_cli.support.errors import PastLimit

P = ParamSpec("P")
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

FIRST_BITS = 320
_TRUSTED_ESTIMATE_BITS = 5_000
_LONGEST_LEAP = 32
_SHORT_RUN = 24
EQUAL_PLACES = 300
EQUAL_BITS = 1000
EQUALITY_NOTE = f"Two values that cannot be told apart at {EQUAL_PLACES} places were taken as equal."


class Undecided(Exception):
    """A ball is too wide to settle a sign. `bits` is an estimate of the precision that would do."""

    def __init__(self, bits: int = 0) -> None:
        self.bits = bits


class Tally:
    """Counts the times that two values were taken as equal without proof, so that the output can say so."""

    assumptions = 0


def working_bits() -> int:
    return int(ctx.prec)


def bits_to_go_on_from(values: Iterable[object]) -> int:
    """A precision at which rounding is negligible beside the width that each of these balls has already."""
    accuracies = [value.rel_accuracy_bits() for value in values if isinstance(value, arb)]
    return min(max([0, *accuracies]) + FIRST_BITS, working_bits()) if accuracies else working_bits()


class PerPrecision(Generic[K, T]):
    """Results that are remembered for as long as the precision stays the same."""

    def __init__(self) -> None:
        self._found: dict[tuple[K, int], T] = {}

    def result(self, function: Callable[[K], T], argument: K) -> T:
        known = argument, ctx.prec
        if known not in self._found:
            self._found[known] = function(argument)
        return self._found[known]


def at_the_limit(work: Callable[[], T]) -> T:
    """Run `work` at the highest precision that is allowed."""
    with ctx.workprec(limits.PRECISION.most):
        return proved(work)


def if_affordable(work: Callable[[], T]) -> T | None:
    """For what only illustrates an answer: None where its decisions need much more precision than usual."""
    bits = max(working_bits(), FIRST_BITS)
    for attempt in (bits, 5 * bits, 16 * bits):
        with ctx.workprec(min(attempt, limits.PRECISION.most)), suppress(Undecided):
            return work()
    return None


def _next_bits(bits: int, estimate: int) -> int:
    """An estimate that lies far above is first tried on a short run, which gives a better one."""
    if not estimate:
        return 4 * bits
    aim = estimate if estimate <= _LONGEST_LEAP * bits else estimate // _SHORT_RUN
    return min(max(2 * bits, aim), _LONGEST_LEAP * bits)


def proved(work: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    """Run `work` at a rising precision until every decision in it is certain."""
    outer = bits = ctx.prec
    try:
        if outer < FIRST_BITS:
            ctx.prec = bits = FIRST_BITS
        while True:
            try:
                return work(*arguments, **named)
            except Undecided as doubt:
                cap = limits.PRECISION.most
                if bits >= cap or (doubt.bits > cap and bits >= _TRUSTED_ESTIMATE_BITS):
                    break
                ctx.prec = bits = min(_next_bits(bits, doubt.bits), cap)
    finally:
        if bits != outer:
            ctx.prec = outer
    raise PastLimit(
        f"the digits cannot be proved within the limit of {limits.PRECISION.most:,} {limits.PRECISION.what}",
        hint="ask for fewer steps or smaller numbers, or compare rounded values",
    )
