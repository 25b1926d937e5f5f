"""The numbers that a marker types: a mark by hand, and an adjustment of the total."""

from ae_cli.formula.literals import read_digits
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted

EXCUSED = "excused"
_PLACES = 12


def amount(text: str) -> Number:
    """Of a text that has been through one of the functions below."""
    digits = read_digits(text)
    assert digits
    return digits.value


def spelled(value: Number) -> str:
    return spelling.terminating(value, _PLACES) or spelling.brief(value)


def as_a_mark(typed: str, name: str, worth: Number | None) -> str:
    """In one spelling, so that 1,0 and 1 are no clash."""
    digits = read_digits(typed.replace(",", "."))
    if not digits or "%" in digits.text or digits.value < 0 or (worth is not None and digits.value > worth):
        most = "" if worth is None else f" to {spelling.brief(worth)}"
        hint = f"give a number from 0{most}, and put words under `comments`"
        raise InputError(f"the marks for `{name}` are {quoted(typed)}", hint=hint)
    return spelled(digits.value)


def as_an_adjustment(typed: str) -> str:
    if typed.casefold() in ("ex", EXCUSED):
        return EXCUSED
    if not (digits := read_digits(typed.replace(",", "."))):
        raise InputError(f"`adjust` is {quoted(typed)}", hint=f"write marks as `-1`, a share as `-10%`, or `{EXCUSED}`")
    return f"{spelled(digits.value * 100)}%" if "%" in digits.text else spelled(digits.value)


def adjustment(text: str, out_of: Number) -> Number:
    return amount(text) * out_of if text.endswith("%") else amount(text)
