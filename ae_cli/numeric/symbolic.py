"""Equality of expressions in symbols, and their derivatives.

Two expressions are equal if their normal forms agree on every piece where both have a value. They differ if there is a
point where they do. Sampling only ever shows a difference.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import product

from flint import fmpq

from ae_cli.numeric import forms
from ae_cli.numeric.algebra.pieces import Piece, on_pieces, symbols_of
from ae_cli.numeric.algebra.regions import TooHard
from ae_cli.numeric.algebra.substitution import scattered, substituted, value_at
from ae_cli.numeric.forms import Form
from ae_cli.numeric.lazy import sympy, sympy_classes
from ae_cli.numeric.number import ZERO, Number
from ae_cli.support.errors import CannotTell, Inapplicable, PastLimit, Undefined

_NEAR = [(0, 1), (1, 6), (-4, 4)]
_WIDE = [each for reach in (1, 4, 30, 300, 3000, 10**7) for each in [(-reach, 0), (0, reach)] + [(-reach, reach)] * 3]
_MOST_TERMS_DIFFERENTIATED = 2_000
_MOST_REMAINDERS, _MOST_CASES = 64, 1_200


def _are_apart(first: Number | None, second: Number | None) -> bool:
    if first is None or second is None:
        return False
    return bool(first.value < second.value or first.value > second.value)


def _values_at(left: Number, right: Number, points: Iterable[Mapping[Form, fmpq]]) -> Iterator[tuple[Number, Number]]:
    for point in points:
        first, second = value_at(left, point), value_at(right, point)
        if first is not None and second is not None:
            yield first, second


def _differ_somewhere(left: Number, right: Number, points: Iterable[Mapping[Form, fmpq]]) -> bool:
    return any(_are_apart(*pair) for pair in _values_at(left, right, points))


def plainly_differ(left: Number, right: Number) -> bool:
    """Whether their values, or for expressions those at a few points, show that they do."""
    if not (left.is_symbolic or right.is_symbolic):
        return left.is_infinite != right.is_infinite or (not left.is_infinite and _are_apart(left, right))
    return any(_are_apart(*pair) for pair in sampled(left, right))


def sampled(left: Number, right: Number) -> Iterator[tuple[Number, Number]]:
    """Their values at those of a few points where both have one."""
    symbols = symbols_of([x.form for x in (left, right) if x.is_symbolic])
    return _values_at(left, right, scattered(symbols, _NEAR))


def equal(left: Number, right: Number) -> bool:
    """Raises CannotTell for two expressions that can be shown neither equal nor different."""
    if left.is_rational and right.is_rational:
        return bool(left.value == right.value)
    if not (left.is_symbolic or right.is_symbolic):
        return _are_equal_numbers(left, right)
    if left.form == right.form:
        return True
    if left.is_infinite or right.is_infinite:
        return False
    symbols = symbols_of([x.form for x in (left, right) if x.is_symbolic])
    if _differ_somewhere(left, right, scattered(symbols, _NEAR)):
        return False
    if (verdict := _is_zero_at_every_remainder(left - right)) is not None:
        return verdict
    with suppress(TooHard, Inapplicable):
        return on_pieces([left.expression, right.expression], lambda pieces: _agree(pieces, left, right))
    if _differ_somewhere(left, right, scattered(symbols, _WIDE)):
        return False
    raise CannotTell(
        "cannot tell whether the two expressions are equal", hint="write one in a form nearer to the other"
    )


def _is_zero_at_every_remainder(x: Number) -> bool | None:
    """None where it has no floor that remainders remove, or too many."""
    pending = _without_floors(x)
    for _ in range(_MOST_CASES if pending else 0):
        if cases := _without_floors(case := pending.pop()):
            pending += cases
        elif not equal(case, ZERO):
            return False
        if not pending:
            return True
    return None


def _without_floors(x: Number) -> list[Number]:
    """One case for each remainder of a whole symbol that a floor divides, or none if no floor would go that way."""
    floors = x.form.atoms(sympy.floor, sympy.ceiling) if x.is_symbolic else ()
    inner = sorted((each for each in floors if not each.args[0].has(sympy.floor, sympy.ceiling)), key=str)
    if not inner:
        return []
    top, step = sympy.fraction(sympy.together(inner[0].args[0]))
    dividing = [term.free_symbols for term in sympy.Add.make_args(sympy.expand(top / step)) if not term.is_integer]
    symbols = sorted(set().union(*dividing), key=str)
    if not (step.is_Integer and top.is_integer and symbols) or step ** len(symbols) > _MOST_REMAINDERS:
        return []
    return [
        Number.with_form(
            None, x.form.subs({it: step * it - less for it, less in zip(symbols, remainders, strict=True)})
        )
        for remainders in product(range(step), repeat=len(symbols))
    ]


def _agree(pieces: Iterator[Piece], left: Number, right: Number) -> bool:
    """False also for two that have no values in common."""
    count, is_in_doubt = 0, False
    for algebra, (first, second), points in pieces:
        count += 1
        difference = algebra.reduced(first - second)
        if any(coefficient.sign() for coefficient in algebra.coefficients(difference.top).values()):
            # A piece between kinks may hold no whole numbers.
            points = [point for point in points if not any(symbol.is_integer for symbol in point)]
            if points and all(variable.kind == "symbol" for variable in algebra.variables):
                return False
            near = (dict(rest) | point for point in points for rest in scattered(algebra.symbols, _NEAR))
            if _differ_somewhere(left, right, near):
                return False
            is_in_doubt = True
    if is_in_doubt:
        raise TooHard
    return count > 0


def _are_equal_numbers(left: Number, right: Number) -> bool:
    """Algebra comes before closeness, so that ln 6 is ln 2 + ln 3 with nothing assumed."""
    if left.value is None or right.value is None:
        return left.compare(right) == 0
    if _are_apart(left, right):
        return False
    if left.form is not None and left.form == right.form:
        return True
    if left.short_form is not None and right.short_form is not None:
        with suppress(TooHard):
            if on_pieces([left.expression, right.expression], _have_one_normal_form):
                return True
    return left.compare(right) == 0


def _have_one_normal_form(pieces: Iterator[Piece]) -> bool:
    return any(algebra.reduced(first - second).top.is_zero() for algebra, (first, second), _ in pieces)


def is_zero(x: Number) -> bool:
    return equal(x, ZERO) if x.is_symbolic else x.sign() == 0


def resolved(x: Number) -> Number:
    """`x`, as a plain number if it is the same whatever its symbols are."""
    if not x.is_symbolic:
        return x
    if not x.form.free_symbols:
        return substituted(x.form, {})
    if not _plainly_varies(x.form):
        with suppress(TooHard, Undefined):
            return on_pieces([x.form], _only_value) or x
    return x


@lru_cache(maxsize=10_000)
def _plainly_varies(form: Form) -> bool:
    found = (value_at(Number(None, form), point) for point in scattered(symbols_of([form]), _NEAR))
    first = next(filter(None, found), None)
    return any(_are_apart(first, other) for other in found)


def _only_value(pieces: Iterator[Piece]) -> Number | None:
    first = None
    for algebra, (ratio,), _ in pieces:
        value = algebra.value(ratio)
        if value is None or (first is not None and not equal(first, value)):
            return None
        first = value
    return first


def derivative(x: Number, symbol: Number) -> Number:
    if not (symbol.is_symbolic and symbol.form.is_Symbol):
        raise Undefined("the second argument of diff must be one of the problem's `symbols`")
    if not x.is_symbolic:
        return ZERO
    if x.form.has(sympy_classes.relu, sympy.Abs):
        raise Inapplicable("the derivative of relu or abs needs a sign, which a symbol does not have")
    if forms.size(x.form) > _MOST_TERMS_DIFFERENTIATED:
        raise PastLimit(
            f"this is past the limit of {_MOST_TERMS_DIFFERENTIATED:,} terms for diff", hint="use fewer symbols"
        )
    return resolved(Number.with_form(None, x.form.diff(symbol.form)))
