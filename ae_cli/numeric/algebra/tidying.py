"""A short spelling for an expression in symbols, found with bounded work."""

import math
from contextlib import suppress
from functools import cache, lru_cache

from ae_cli.numeric import forms
from ae_cli.numeric.forms import Form
from ae_cli.numeric.lazy import sympy

_MOST_PRODUCTS = 6_000
_MOST_TO_FACTOR = 150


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
