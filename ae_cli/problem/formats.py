"""A number as Python would format it, but rounded from its exact value."""

from decimal import Decimal

from ae_cli.numeric import functions, spelling
from ae_cli.numeric.number import Number
from ae_cli.problem.slots import EXACT, FORMAT_SPEC
from ae_cli.support.errors import InputError

_USUAL_DIGITS = 6
_LEAST_PLAIN_POWER = -4


def _rounded(x: Number, places: int) -> Decimal:
    units = spelling.rounded(x * spelling.ten_to(places), 0)
    return Decimal(f"{units.value.p}e{-places}")


def _to_figures(x: Number, figures: int) -> Decimal:
    if not x.sign():
        return Decimal(0)
    power = int(functions.magnitude(x)) + 1
    while abs(x) < spelling.ten_to(power):
        power -= 1
    return _rounded(x, figures - 1 - power)


def _scientific(rounded: Decimal, places: int, flags: str, keeps_zeros: bool = True) -> str:
    mantissa, power = f"{rounded:{flags}.{places}e}".split("e")
    mantissa = mantissa if keeps_zeros else spelling.without_last_zeros(mantissa)
    return f"{mantissa}e{int(power) if rounded else 0:+03}"


def formatted(x: Number, format: str) -> str:
    """`format` is `exact`, or a specification such as `.2f`."""
    spec = FORMAT_SPEC.fullmatch(format)
    if format == EXACT or x.is_infinite:
        if not (exact := spelling.exact(spelling.recognised(x))):
            raise InputError("this value has no exact form that is short enough to print", hint="use `:.6f`")
        return exact
    if x.value is None:
        raise InputError(f"this value has symbols in it, so it cannot be written as `{format}`", hint="use `:exact`")
    assert spec
    digits, flags = int(spec["digits"] or _USUAL_DIGITS), spec["sign"] + spec["grouped"]
    match spec["style"]:
        case "f":
            return f"{_rounded(x, digits):{flags}f}"
        case "%":
            return f"{_rounded(x * 100, digits):{flags}f}%"
        case "e":
            return _scientific(_to_figures(x, digits + 1), digits, flags)
    figures = max(digits, 1)
    rounded = _to_figures(x, figures)
    if _LEAST_PLAIN_POWER <= rounded.adjusted() < figures:
        return spelling.without_last_zeros(f"{rounded:{flags}f}")
    return _scientific(rounded, figures - 1, flags, keeps_zeros=False)
