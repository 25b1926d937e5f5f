"""A value as it would be typed in a problem file."""

from functools import lru_cache

from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Listing, Node
from ae_cli.formula.values import Value
from ae_cli.numeric import forms, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number

_LONGEST_EXACT = 24


def printed_entry(x: Number) -> str:
    """Exact where that is short, since that is the stricter check; else six places."""
    x, decimal = spelling.recognised(x), spelling.decimal(x)
    if decimal and x.value is not None and x.form is not None and forms.size(x.form) > _LONGEST_EXACT:
        return decimal
    exact = spelling.exact(x)
    return exact if exact and (len(exact) <= _LONGEST_EXACT or not decimal) else decimal or ""


@lru_cache(maxsize=10_000)
def _typed_fraction(top: int, bottom: int) -> Node:
    return parse(spelling.terminating(Number.of(top, bottom), 30) or f"{top}/{bottom}")


def as_node(value: Value) -> Node:
    """The value as it would be typed."""

    def number(x: Number) -> Node:
        return _typed_fraction(int(x.value.p), int(x.value.q)) if x.is_rational else parse(spelling.exact(x) or "")

    if isinstance(value, tuple):
        return Listing(tuple(map(as_node, value)))
    if not isinstance(value, Matrix):
        return number(values.as_number(value))
    rows = [Listing(tuple(map(number, row.cells))) for row in value.each_row()]
    return rows[0] if value.flat else Listing(tuple(rows))
