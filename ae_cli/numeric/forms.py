"""SymPy forms: built with bounded work, kept for display, and never trusted with a decision."""

from functools import lru_cache
from typing import Any, TypeAlias

import sympy
from flint import fmpq

Form: TypeAlias = Any

SHORT_FORM = 60
SHORT_BITS = 128


class sigmoid(sympy.Function):  # type: ignore[misc]
    is_real = True

    def fdiff(self, argindex: int = 1) -> Form:
        return self * (1 - self)


class relu(sympy.Function):  # type: ignore[misc]
    is_real = True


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


def logarithm(form: Form) -> Form:
    """ln(form), with powers taken out, so that ln 243 / ln 3 cancels to 5."""
    if not form.is_Rational:
        return sympy.log(form)
    if form < 1:
        return -logarithm(1 / form)
    for power in range(form.p.bit_length(), 1, -1):
        (top, top_fits), (bottom, bottom_fits) = (sympy.integer_nthroot(side, power) for side in (form.p, form.q))
        if top_fits and bottom_fits:
            return power * sympy.log(sympy.Rational(top, bottom))
    return sympy.log(form)


def is_plain(form: Form) -> bool:
    """Whether it has only fractions, logarithms and roots that are not nested."""
    roots = [power for power in form.atoms(sympy.Pow) if not power.exp.is_Integer]
    is_nested = any(not inner.exp.is_Integer for root in roots for inner in root.base.atoms(sympy.Pow))
    return not (is_nested or form.has(sigmoid, sympy.tanh, sympy.exp, sympy.E))


def has_a_logarithm(form: Form | None) -> bool:
    return form is not None and bool(form.has(sympy.log))
