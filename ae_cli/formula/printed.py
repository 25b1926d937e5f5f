"""A value as an answer in a problem file."""

from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number

_LONGEST_EXACT = 24


def printed_entry(x: Number) -> str:
    """Exact where that is short, since that is the stricter check; else six places."""
    exact, decimal = spelling.exact(x), spelling.decimal(x)
    return exact if exact and (len(exact) <= _LONGEST_EXACT or not decimal) else decimal or ""
