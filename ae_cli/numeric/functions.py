"""The real functions of one number, and powers."""

from collections.abc import Callable

from flint import arb, fmpq

from ae_cli.numeric import forms
from ae_cli.numeric.forms import Form
from ae_cli.numeric.lazy import sympy, sympy_classes
from ae_cli.numeric.number import HALF, INFINITY, ONE, ZERO, Number
from ae_cli.numeric.precision import Undecided
from ae_cli.support import limits
from ae_cli.support.errors import Undefined

_BITS_PER_DIGIT = 3.3219281
_DEEPEST = 1e12
_BITS_PER_NAT = 1.4426951


def at_least(fineness: int, depth: float) -> int:
    """The depth, in bits, may be past what a float holds."""
    return max(fineness, int(min(depth, _DEEPEST)))


def _applied(x: Number, on_ball: Callable[[arb], arb], on_form: Callable[[Form], Form], depth: float = 0) -> Number:
    if x.is_symbolic:
        plain = forms.size(x.form) <= forms.SHORT_ARGUMENT
        with sympy.evaluate(plain):
            return Number.with_form(None, on_form(x.form))
    ball, fineness = on_ball(x.ball), at_least(x.fineness, depth)
    if not ball.is_finite():
        raise Undecided
    form = x.short_form if forms.are_wanted.get() else None
    if form is None or forms.size(form) > forms.SHORT_ARGUMENT:
        return Number(ball, None, fineness)
    return Number.with_form(ball, on_form(form), fineness)


def _tail_bits(x: Number) -> float:
    """How many bits down exp(-|x|) lies."""
    return 0 if x.is_symbolic else abs(float(x)) * _BITS_PER_NAT


def magnitude(x: Number) -> float:
    """Roughly log10|x|, and 0 where x has no size or cannot be told from zero."""
    if x.value is None or (ball := x.ball).contains(0):
        return 0
    return float(abs(ball.mid()).log().mid()) * _BITS_PER_NAT / _BITS_PER_DIGIT


def pi() -> Number:
    return Number(arb.pi(), sympy.pi if forms.are_wanted.get() else None)


def sqrt(x: Number) -> Number:
    if not x.is_symbolic:
        if (sign := x.sign()) < 0:
            raise Undefined("the square root of a negative number is not real")
        if x.is_infinite or not sign:
            return x if sign else ZERO
        if x.is_rational and x.value.p.is_square() and x.value.q.is_square():
            return Number(fmpq(x.value.p.isqrt(), x.value.q.isqrt()))
    return _applied(x, arb.sqrt, forms.square_root)


def exp(x: Number) -> Number:
    if x.is_infinite:
        return INFINITY if x.sign() > 0 else ZERO
    if not x.is_symbolic and x.ball > limits.EXPONENT.most * _BITS_PER_DIGIT / _BITS_PER_NAT:
        raise limits.EXPONENT.refusal()
    return _applied(x, arb.exp, forms.exponential, _tail_bits(x))


def ln(x: Number) -> Number:
    if not x.is_symbolic:
        if (sign := x.sign()) < 0:
            raise Undefined("the logarithm of a negative number is not real")
        if x.is_infinite or not sign:
            return x if sign else -INFINITY
    return _applied(x, arb.log, forms.logarithm)


def softplus(x: Number) -> Number:
    """ln(1 + exp(x)), which is -ln(sigmoid(-x)) with nothing lost at a large logit."""

    def on_ball(ball: arb) -> arb:
        return ball + (-ball).exp().log1p() if ball > 0 else ball.exp().log1p()

    return _applied(x, on_ball, lambda form: sympy.log(1 + forms.exponential(form), evaluate=form == 0), _tail_bits(x))


def sigmoid(x: Number) -> Number:
    if x.is_infinite:
        return ONE if x.sign() > 0 else ZERO
    if x.is_plain_zero:
        return HALF
    return _applied(x, lambda ball: 1 / (1 + (-ball).exp()), sympy_classes.sigmoid, _tail_bits(x))


def tanh(x: Number) -> Number:
    return Number.of(x.sign()) if x.is_infinite else _applied(x, arb.tanh, sympy.tanh, 2 * _tail_bits(x))


def erf(x: Number) -> Number:
    if x.is_infinite:
        return Number.of(x.sign())
    return _applied(x, arb.erf, sympy.erf, 0 if x.is_symbolic else abs(float(x)) * _tail_bits(x))


def relu(x: Number) -> Number:
    if x.is_symbolic:
        return Number.with_form(None, sympy_classes.relu(x.form))
    return x if x.sign() > 0 else ZERO


def sin(x: Number) -> Number:
    return _applied(x, arb.sin, sympy.sin)


def cos(x: Number) -> Number:
    return _applied(x, arb.cos, sympy.cos)


def tan(x: Number) -> Number:
    if not x.is_symbolic and not cos(x).sign():
        raise Undefined("the tangent of a right angle has no value")
    return _applied(x, arb.tan, sympy.tan)


def atan(x: Number) -> Number:
    return pi() * x.sign() / 2 if x.is_infinite else _applied(x, arb.atan, sympy.atan)


def floor(x: Number) -> Number:
    if x.is_rational:
        return Number.of(x.value.floor())
    if x.is_infinite:
        return x
    if x.is_symbolic:
        return Number.with_form(None, forms.floor(x.form))
    if not x.ball.rad() < 0.25 or (nearest := (x.ball.mid() + 0.5).floor().unique_fmpz()) is None:
        raise Undecided
    return Number.of(nearest if x >= Number.of(nearest) else nearest - 1)


def ceil(x: Number) -> Number:
    return Number.with_form(None, sympy.ceiling(x.form)) if x.is_symbolic else -floor(-x)


def power(base: Number, exponent: Number) -> Number:
    if base.is_symbolic or exponent.is_symbolic:
        if not exponent.is_symbolic:
            limits.EXPONENT.enforce(abs(float(exponent)))
        form = sympy.Pow(base.expression, exponent.expression, evaluate=_is_safe_power(base, exponent))
        return Number.with_form(None, form)
    if exponent.is_plain_zero:
        return ONE
    if base.is_infinite or exponent.is_infinite:
        raise Undefined("a power with inf in it has no value here")
    if not base.sign():
        return ZERO if exponent.sign() > 0 else ZERO.reciprocal()
    limits.EXPONENT.enforce(abs(magnitude(base) * min(abs(float(exponent)), 1e300)))
    if not exponent.is_rational:
        return exp(exponent * ln(base))
    top, bottom = int(exponent.value.p), int(exponent.value.q)
    if bottom == 1:
        return whole_power(base if top > 0 else base.reciprocal(), abs(top))
    if bottom == 2:
        return power(sqrt(base), Number.of(top))
    if base.sign() < 0:
        if bottom % 2 == 0:
            raise Undefined("an even root of a negative number is not real")
        return power(-base, exponent) * (-1 if top % 2 else 1)
    if max(abs(top), bottom) > forms.SHORT_ARGUMENT:
        return exp(exponent * ln(base)).bare()
    return _applied(base, lambda ball: ball**exponent.ball, lambda form: form**exponent.expression)


def _is_safe_power(base: Number, exponent: Number) -> bool:
    """SymPy multiplies out the coefficient of (2x)^n and hunts for roots in it, which must stay small work."""
    if not exponent.is_rational:
        return True
    return forms.size(base.expression.as_coeff_Mul()[0]) * abs(int(exponent.value.p)) <= forms.SHORT_ARGUMENT


def whole_power(base: Number, count: int) -> Number:
    limits.DIGITS.enforce(count.bit_length() / _BITS_PER_DIGIT)
    result = ONE
    for bit in f"{count:b}":
        result = (result * result * (base if bit == "1" else ONE)).bounded()
    return result
