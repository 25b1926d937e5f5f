"""Expressions in symbols: their value at a point, equality, derivatives, and a tidy spelling."""

import math
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import sympy
from flint import fmpq

from ae_cli.errors import Inapplicable, PastLimit, Undefined
from ae_cli.numeric import forms, functions
from ae_cli.numeric.forms import Form
from ae_cli.numeric.number import ONE, Number, total
from ae_cli.numeric.precision import Tally

_FUNCTIONS: dict[Form, Any] = {
    sympy.Add: lambda *terms: total(terms),
    sympy.Mul: lambda *factors: math.prod(factors, start=ONE),
    sympy.Pow: functions.power,
    sympy.exp: functions.exp,
    sympy.log: functions.ln,
    sympy.sin: functions.sin,
    sympy.cos: functions.cos,
    sympy.tan: functions.tan,
    sympy.cot: lambda x: functions.cos(x) / functions.sin(x),
    sympy.atan: functions.atan,
    sympy.tanh: functions.tanh,
    sympy.Abs: abs,
    forms.sigmoid: functions.sigmoid,
    forms.relu: functions.relu,
    type(sympy.pi): functions.pi,
    type(sympy.E): lambda: functions.exp(ONE),
}
# Probabilities, other positive numbers, and both signs: each kind of expression is defined on some of these.
_RANGES = [(0, 1)] * 3 + [(1, 6)] * 2 + [(-1, 0), (-6, 0)] + [(-4, 4)] * 9
# A kink may lie anywhere, and both of its sides must be seen.
_FAR_RANGES = [each for far in (30, 300, 3000, 10**7) for each in [(-far, 0), (0, far)] + [(-far, far)] * 4]
_ENOUGH_POINTS = 2
_MOST_PRODUCTS = 6_000
_MOST_TO_FACTOR = 150


def substituted(form: Form, point: Mapping[Form, Number]) -> Number:
    @cache
    def value(node: Form) -> Number:
        if node.is_Rational:
            return Number(fmpq(node.p, node.q))
        if node.is_Symbol:
            return point[node]
        if node.func not in _FUNCTIONS:
            raise Inapplicable("this needs the sign of a value that depends on the symbols; give a number for them")
        result: Number = _FUNCTIONS[node.func](*map(value, node.args)).bounded()
        return result.bare() if point else result

    return value(form)


def resolved(x: Number) -> Number:
    """`x`, as a plain number if its symbols have cancelled."""
    return substituted(x.form, {}) if x.is_symbolic and not x.form.free_symbols else x


def samples(ranges: list[tuple[int, int]], *numbers: Number) -> Iterator[list[Number]]:
    """The numbers' values at fixed rational points, wherever all of them are defined."""
    symbols = sorted({symbol for x in numbers if x.is_symbolic for symbol in x.form.free_symbols}, key=str)
    draw = random.Random(0)
    for low, high in ranges:
        point = {symbol: Number.of(draw.randrange(low * 1009 + 1, high * 1009), 1009) for symbol in symbols}
        with suppress(Undefined, PastLimit):
            yield [substituted(x.form, point) if x.is_symbolic else x for x in numbers]


def equal(left: Number, right: Number) -> bool:
    """Whether two numbers are equal; expressions are compared at sample points."""
    if not (left.is_symbolic or right.is_symbolic):
        return left.compare(right) == 0
    if left.form == right.form:
        return True
    assumptions, points = Tally.assumptions, 0
    for first, second in samples(_RANGES, left, right):
        if first.compare(second):
            return False
        points += 1
    if any(x.is_symbolic and x.form.has(forms.relu, sympy.Abs) for x in (left, right)):
        far = [pair for pair in samples(_FAR_RANGES, left, right) if all(x.value is not None for x in pair)]
        if not all(first.ball.overlaps(second.ball) for first, second in far):
            return False
    Tally.assumptions = assumptions
    return points >= _ENOUGH_POINTS


def is_zero(x: Number) -> bool:
    return equal(x, Number.of(0)) if x.is_symbolic else x.sign() == 0


def derivative(x: Number, symbol: Number) -> Number:
    if not (symbol.is_symbolic and symbol.form.is_Symbol):
        raise Undefined("the second argument of diff must be one of the problem's `symbols`")
    if not x.is_symbolic:
        return Number.of(0)
    if x.form.has(forms.relu, sympy.Abs):
        raise Inapplicable("the derivative of relu or abs needs a sign, which a symbol does not have")
    if forms.size(x.form) > _MOST_PRODUCTS / 3:
        raise PastLimit(f"this is past the limit of {_MOST_PRODUCTS // 3:,} terms for diff; use fewer symbols")
    return resolved(Number.with_form(None, x.form.diff(symbol.form)))


class _TooLong(Exception):
    pass


def _expanded(form: Form) -> Form:
    """`form` multiplied out, but for the arguments of functions; SymPy's own expand has no bound on its work."""
    budget = _MOST_PRODUCTS

    @cache
    def expand(node: Form) -> Form:
        nonlocal budget
        if node.is_Add:
            return sympy.Add(*map(expand, node.args))
        if node.is_Pow and node.base.is_Add and node.exp.is_Integer and node.exp > 0:
            factors = [node.base] * min(int(node.exp), _MOST_PRODUCTS)
        elif node.is_Mul:
            factors = list(node.args)
        else:
            return node
        result = sympy.S.One
        for factor in map(expand, factors):
            budget -= len(sympy.Add.make_args(result)) * len(sympy.Add.make_args(factor))
            if budget < 0:
                raise _TooLong
            result = forms.product(result, factor)
        return result

    return expand(form)


def _without_squares(form: Form, unwanted: Form, wanted: Form) -> Form:
    """`form` with cos² written as 1 - sin², or the other way round."""
    squares = {
        node: node.base ** (node.exp % 2) * (1 - wanted(node.base.args[0]) ** 2) ** (node.exp // 2)
        for node in form.atoms(sympy.Pow)
        if isinstance(node.base, unwanted) and node.exp.is_Integer and node.exp > 1
    }
    return _expanded(form.xreplace(squares)) if squares else form


def _is_easy_to_factor(form: Form) -> bool:
    powers = [abs(node.exp.p) if node.exp.is_Rational else math.inf for node in form.atoms(sympy.Pow)]
    powers_are_small = max(powers, default=0) <= 8 and sum(powers) <= 32
    hidden_work = form.has(sympy.exp) or any(forms.size(call) > 12 for call in form.atoms(sympy.Function))
    return forms.size(form) <= _MOST_TO_FACTOR and powers_are_small and not hidden_work


@lru_cache(maxsize=2_000)
def tidied(form: Form) -> Form:
    """The shortest of a few equal spellings."""
    spellings = [form]
    with suppress(_TooLong):
        flat = _expanded(form)
        spellings += [_without_squares(flat, sympy.cos, sympy.sin), _without_squares(flat, sympy.sin, sympy.cos), flat]
        shortest = min(spellings[1:], key=forms.size)
        if _is_easy_to_factor(shortest):
            spellings += [sympy.factor_terms(shortest), sympy.factor(shortest)]
    return min(spellings, key=forms.size)
