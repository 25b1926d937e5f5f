"""Numbers read from their text, so that 2.2 is 11/5 and no float ever holds one."""

import re
from functools import lru_cache

from flint import fmpq, fmpz

from ae_cli.formula.syntax import Digits
from ae_cli.numeric.number import Number
from ae_cli.support import limits
from ae_cli.support.errors import InputError

UNSIGNED = r"(?:[0-9]+(?:\.(?!\.\.)[0-9]*)?|\.[0-9]+)(?:\.\.\.)?(?:[eE][-+]?[0-9]+)?(?:\ ?%)?"
TIGHT_COMMA = re.compile(r"[0-9]+(?:,[0-9]{3}(?=,[0-9]{3}))*,[0-9]+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+")
_NUMBER = re.compile(rf"~?\ ?[-+]?{UNSIGNED}")
_PARTS = re.compile(r"(~?) ?([-+]?)([0-9]*)(\.(?!\.\.)[0-9]*)?(\.\.\.)?(?:[eE]([-+]?[0-9]+))? ?(%?)")


@lru_cache(maxsize=100_000)
def read_digits(text: str) -> Digits | None:
    """The number that `text` is, or None if it is anything more or less than a number."""
    text = text.replace("−", "-").replace("\u00a0", " ").replace("\u202f", " ")
    if not _NUMBER.fullmatch(text) or not (parts := _PARTS.fullmatch(text)):
        return None
    about, sign, whole, point, cut, exponent, percent = parts.groups("")
    figures = whole + point[1:]
    limits.DIGITS.enforce(len(figures))
    limits.EXPONENT.enforce(abs(float(exponent or 0)))
    unit = fmpq(10) ** (int(float(exponent or 0)) - len(point[1:])) / (100 if percent else 1)
    value = fmpz(figures) * unit * (-1 if sign == "-" else 1)
    is_whole = not (about or point[1:] or cut or exponent or percent)
    return Digits(text, Number(value), Number(unit), len(figures.lstrip("0")), is_whole, bool(cut))


def refuse_decimal_commas(items: str) -> None:
    """`items` is the text between one pair of brackets."""
    if (tight := TIGHT_COMMA.search(items)) and re.search(r", +\S", items):
        raise decimal_comma(tight[0])


def decimal_comma(text: str) -> InputError:
    text = text[:40]
    whole, decimal, listed = (text.replace(",", sign) for sign in ("", ".", ", "))
    if _THOUSANDS.fullmatch(text):
        return InputError(
            f"`{text}` may have a decimal comma or a separator of thousands",
            hint=f"write `{whole}` for thousands, a point for decimals, or `{listed}` for a list",
        )
    return InputError(
        f"`{text}` looks like a decimal comma", hint=f"write `{decimal}` for one number, or `{listed}` for two"
    )
