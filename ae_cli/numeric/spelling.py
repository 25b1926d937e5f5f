"""A number as text: its correctly rounded decimal, and its exact value where it has a short one."""

from functools import lru_cache
from typing import Any

from flint import fmpq, fmpz, fmpz_mat

from ae_cli.numeric import forms, functions, symbolic
from ae_cli.numeric.algebra.tidying import tidied
from ae_cli.numeric.forms import Form
from ae_cli.numeric.lazy import sympy
from ae_cli.numeric.number import HALF, Number
from ae_cli.numeric.precision import Undecided

PLACES = 6

_LONGEST_RATIONAL_BITS = 700
_DEEPEST_TO_RECOGNISE = 700
_RELATION_BITS = 160
_COEFFICIENT_BITS = 32


@lru_cache(maxsize=200)
def ten_to(power: int) -> Number:
    return Number(fmpq(10) ** power)


def _units(x: Number, places: int) -> fmpz:
    """x in units of the last place, rounded with ties away from zero."""
    if x.value is None:
        raise Undecided
    scale = ten_to(places)
    if x.is_rational:
        nearest: fmpz = (abs(x.value) * scale.value + HALF.value).floor()
        return -nearest if x.sign() < 0 else nearest
    negative = x.value.mid() < 0
    units: fmpz | None = (abs(x.value) * scale.value + 0.5).floor().unique_fmpz()
    if units is None:
        size = (-x if negative else x).bare() * scale + HALF
        units = functions.floor(size).value.p
    return -units if negative else units


def rounded(x: Number, places: int) -> Number:
    return x if x.value is None else Number(_units(x, places) / ten_to(places).value)


def decimal(x: Number, places: int = PLACES) -> str | None:
    """None where a symbol remains."""
    x = tidy(x)
    if x.value is None:
        return exact(x) if x.is_infinite else None
    return _with_a_point(_units(x, places), places)


def _with_a_point(units: fmpz, places: int) -> str:
    digits = str(abs(units)).rjust(places + 1, "0")
    unsigned = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return f"-{unsigned}" if units < 0 else unsigned


def decimal_or_longer(x: Number, places: int = PLACES) -> str | None:
    """For a value shown in passing. One that may be a tie gets one place more, where there is nothing to decide."""
    try:
        return decimal(x, places)
    except Undecided:
        return decimal(x, places + 1)


def terminating(x: Number, most_places: int = PLACES) -> str | None:
    """The decimal that is exactly x, if it ends within `most_places`."""
    if not x.is_rational:
        return None
    units = x.value * ten_to(most_places).value
    if units.q != 1:
        return None
    return without_last_zeros(_with_a_point(units.p, most_places))


def without_last_zeros(digits: str) -> str:
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def brief(x: Number) -> str:
    """For messages: the short decimal that is x, else six places, else the expression."""
    return terminating(x, 12) or decimal_or_longer(x) or exact(x) or ""


def tidy(x: Number) -> Number:
    return symbolic.resolved(Number.with_form(None, tidied(x.form))) if x.is_symbolic else x


def recognised(x: Number) -> Number:
    """The short rational or quadratic surd that equals x, if there is one; else x."""
    if x.is_rational:
        return x
    x = tidy(x)
    if x.is_rational or x.value is None or x.depth > _DEEPEST_TO_RECOGNISE:
        return x
    if not abs(x.ball) < 1 << _COEFFICIENT_BITS:
        return x
    if not x.ball.rad() < fmpq(1, 1 << (_RELATION_BITS + _COEFFICIENT_BITS)):
        raise Undecided
    for degree in (1, 2):
        for root in _roots(_relation(x, degree)):
            if root.compare(x) == 0:
                return root
    return x


@lru_cache(maxsize=5_000)
def _relation(x: Number, degree: int) -> list[int]:
    """Small whole numbers c with c[0] + c[1] x + ... nearly 0, or none."""
    powers = [(x.ball**k * (1 << _RELATION_BITS)).mid().floor().unique_fmpz() for k in range(degree + 1)]
    lattice: Any = fmpz_mat([[*(int(j == k) for j in range(degree + 1)), power or 0] for k, power in enumerate(powers)])
    shortest = [int(entry) for entry in lattice.lll().tolist()[0]]
    return shortest[:-1] if max(map(abs, shortest)).bit_length() <= _COEFFICIENT_BITS else []


def _roots(coefficients: list[int]) -> list[Number]:
    match coefficients:
        case [c, b] if b:
            return [Number.of(-c, b)]
        case [c, b, a] if a and b * b > 4 * a * c:
            surd = functions.sqrt(Number.of(b * b - 4 * a * c))
            return [(surd - b) / (2 * a), (-surd - b) / (2 * a)]
    return []


def exact(x: Number) -> str | None:
    """x in the formula language, or None if it has no form of a readable length."""
    x = recognised(x)
    if x.is_rational:
        return str(x.value) if x.fineness <= _LONGEST_RATIONAL_BITS else None
    if x.is_infinite:
        return "inf" if x.sign() > 0 else "-inf"
    if x.form is None:
        return None
    return _printed(x.form, x.is_symbolic)


@lru_cache(maxsize=5_000)
def _printed(form: Form, is_symbolic: bool) -> str:
    return forms.printed(form if is_symbolic else _over_one_denominator(form))


def _over_one_denominator(form: Form) -> Form:
    if not form.is_Add:
        return form
    content, rest = form.primitive()
    if content.q == 1 or forms.size(rest) >= forms.size(form) + 2:
        return form
    return sympy.Mul(sympy.Rational(1, content.q), rest * content.p, evaluate=False)
