"""SymPy forms: built with bounded work, kept for display, and never trusted with a decision."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpq

from ae_cli.numeric.lazy import sympy, sympy_classes

Form: TypeAlias = Any

SHORT_FORM = 60
SHORT_BITS = 128
SHORT_ARGUMENT = 24
"""SymPy is not asked to evaluate a function of anything longer, since its time has no bound."""
_HIGHEST_ROOT = 1_000


are_wanted: ContextVar[bool] = ContextVar("are_wanted", default=True)


@contextmanager
def left_out(is_left_out: bool = True) -> Iterator[None]:
    """For values that are only compared, where forms would be most of the work. Symbols cannot do without them."""
    token = are_wanted.set(not is_left_out)
    try:
        yield
    finally:
        are_wanted.reset(token)


def of_rational(ratio: fmpq) -> Form:
    return sympy.Rational.from_coprime_ints(int(ratio.p), int(ratio.q))


@lru_cache(maxsize=50_000)
def size(form: Form) -> int:
    """The number of nodes, with a long fraction counting as many."""
    if form.is_Rational:
        return 1 + int(max(form.p.bit_length(), form.q.bit_length())) // 16
    return 1 + sum(map(size, form.args))


def product(left: Form, right: Form) -> Form:
    """The product, multiplied out, so that sums of surds and of logarithms have one spelling."""
    terms = []
    for first in sympy.Add.make_args(left):
        for second in sympy.Add.make_args(right):
            term = first * second
            sums = [factor for factor in sympy.Mul.make_args(term) if factor.is_Add]
            terms.append(product(term / sums[0], sums[0]) if sums and term.is_Mul else term)
    return sympy.Add(*terms)


def reciprocal(form: Form) -> Form:
    """1/form, with a + b√d cleared from the denominator."""
    whole, surd = form.as_coeff_Add()
    if whole and (square := surd**2).is_Rational and square != whole**2:
        return product(whole - surd, 1 / (whole**2 - square))
    return 1 / form


def square_root(form: Form) -> Form:
    return sympy.sqrt(form)


def exponential(form: Form) -> Form:
    """SymPy takes long to find that there is nothing to cancel, and for ever to tidy 12^(123457/1018081)."""
    factors = [factor for term in sympy.Add.make_args(form) for factor in sympy.Mul.make_args(term)]
    has_a_logarithm = size(form) <= SHORT_ARGUMENT and any(isinstance(factor, sympy.log) for factor in factors)
    is_a_high_root = any(factor.is_Rational and factor.q > _HIGHEST_ROOT for factor in factors)
    return sympy.exp(form, evaluate=form.is_Atom or (has_a_logarithm and not is_a_high_root))


def logarithm(form: Form) -> Form:
    """ln(form), with powers taken out, so that ln 243 / ln 3 cancels to 5."""
    if size(form) > SHORT_ARGUMENT and not form.is_Rational:
        return sympy.log(form, evaluate=False)
    rest = form.as_coeff_Mul()[1]
    is_a_reciprocal = form < 1 if form.is_Rational else rest.is_Pow and rest.exp == -1
    if is_a_reciprocal:
        return -logarithm(1 / form)
    if not form.is_Rational:
        return sympy.log(form, evaluate=not form.is_Add)
    for power in range(form.p.bit_length(), 1, -1):
        (top, top_fits), (bottom, bottom_fits) = (sympy.integer_nthroot(side, power) for side in (form.p, form.q))
        if top_fits and bottom_fits:
            return power * sympy.log(sympy.Rational(top, bottom))
    return sympy.log(form)


@lru_cache(maxsize=5_000)
def is_plain(form: Form) -> bool:
    """Whether it has only fractions, logarithms and roots that are not nested."""
    roots = [power for power in form.atoms(sympy.Pow) if not power.exp.is_Integer]
    is_nested = any(not inner.exp.is_Integer for root in roots for inner in root.base.atoms(sympy.Pow))
    return not (is_nested or form.has(sympy_classes.sigmoid, sympy.tanh, sympy.erf, sympy.exp, sympy.E))


def has_a_logarithm(form: Form | None) -> bool:
    return form is not None and bool(form.has(sympy.log))


def floor(form: Form) -> Form:
    """Multiplied out, so that its whole terms come outside. Of a floor over a whole number, there is one floor."""
    scale, rest = form.as_content_primitive()
    inner = [term for term in sympy.Add.make_args(rest) if isinstance(term, sympy.floor)]
    if scale.p == 1 and len(inner) == 1 and (rest - inner[0]).is_integer:
        form = (rest - inner[0] + inner[0].args[0]) * scale
    return sympy.floor(sympy.expand(form, func=False) if size(form) <= SHORT_FORM else form)


def printed(form: Form) -> str:
    """In the formula language."""
    return str(sympy_classes.FormulaPrinter().doprint(form)).replace("**", "^")
