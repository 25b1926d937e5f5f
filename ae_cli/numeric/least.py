"""Where an expression in symbols is least. It is proved from the signs of its slope, or refused."""

from ae_cli.numeric import forms, spelling, symbolic
from ae_cli.numeric.forms import Form
from ae_cli.numeric.lazy import sympy
from ae_cli.numeric.number import Number
from ae_cli.support.errors import CannotTell, PastLimit

_MOST_TERMS = 300
_HIGHEST_DEGREE = 12


def _refusal(cause: str) -> CannotTell:
    return CannotTell(f"minimiser cannot show that there is just one least point: {cause}")


def _interval(form: Form, x: Form) -> tuple[Form | None, Form | None]:
    """Its ends, from the kind of `x` and from logarithms of such things as 1 − x."""
    lows, highs = {sympy.S.Zero} if x.is_positive else set(), set[Form]()
    for logarithm in form.atoms(sympy.log):
        argument = logarithm.args[0]
        if argument.has(x) and not argument.is_positive:
            slope = argument.diff(x)
            if slope.has(x) or not (slope.is_positive or slope.is_negative):
                raise _refusal("it is unclear where a logarithm in it has a value")
            (lows if slope.is_positive else highs).add(sympy.expand(x - argument / slope))
    if len(lows) > 1 or len(highs) > 1:
        raise _refusal("it is unclear where its logarithms all have values")
    return next(iter(lows), None), next(iter(highs), None)


def _rising_through(form: Form, x: Form) -> tuple[Form, Form]:
    """A new variable, and `x` as a rising function of it that covers the interval."""
    low, high = _interval(form, x)
    u = sympy.Dummy("u", positive=True)
    if low is not None:
        return u, low + (u if high is None else (high - low) * u / (1 + u))
    if high is not None:
        return u, high - 1 / u
    return (u, sympy.log(u)) if any(each.has(x) for each in form.atoms(sympy.exp)) else (x, x)


def _sign(form: Form) -> int:
    """0 where the kinds of the symbols do not settle it."""
    form = form if form.is_positive or form.is_negative else sympy.factor(form)
    return int(bool(form.is_positive)) - int(bool(form.is_negative))


def minimiser(value: Number, symbol: Number) -> Number:
    slope = symbolic.derivative(spelling.tidy(value), symbol)
    if not slope.is_symbolic or not slope.form.has(symbol.form):
        raise _refusal("its slope never changes")
    if forms.size(slope.form) > _MOST_TERMS:
        raise PastLimit(f"this is past the limit of {_MOST_TERMS} terms for minimiser", hint="use fewer symbols")
    if symbol.form.is_integer:
        raise _refusal("its variable is a whole number")
    u, x = _rising_through(value.form, symbol.form)
    top, bottom = sympy.fraction(sympy.together(slope.form.subs(symbol.form, x)))
    powers = [abs(each.exp) for each in top.atoms(sympy.Pow) if each.exp.is_number]
    if not top.is_polynomial(u) or max(powers, default=1) > _HIGHEST_DEGREE or not _sign(bottom):
        raise _refusal("its slope is not a ratio of polynomials that has a value everywhere")
    roots = sympy.roots(polynomial := sympy.Poly(top, u), cubics=False, quartics=False)
    inside = [root for root in roots if (root.is_positive if u.is_positive else root.is_real) is not False]
    if sum(roots.values()) < polynomial.degree() or len(inside) != 1:
        raise _refusal("its slope is not plainly 0 at just one point")
    (root,) = inside
    before, after = (root / 2, root * 2) if u.is_positive else (root - 1, root + 1)
    is_inside = _sign(root) > 0 if u.is_positive else root.is_real
    if not is_inside or [_sign(top.subs(u, each)) * _sign(bottom) for each in (before, after)] != [-1, 1]:
        raise _refusal("it does not plainly fall and then rise; the symbols may need to be `positive`")
    return symbolic.resolved(Number(None, sympy.factor(x.subs(u, root))))
