"""How much arithmetic a variant takes, so that nobody's is much more or less than the original's."""

from collections.abc import Iterable

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Literal, Node
from ae_cli.formula.values import Value
from ae_cli.numeric.number import Number

# Nobody works a longer fraction exactly, and in decimals one is as hard as another.
_LONGEST_BY_HAND = 14
_DECIMAL_DENOMINATOR = 10**_LONGEST_BY_HAND


def _digits(x: Number) -> int:
    """To write it exactly, as a decimal or as a fraction."""
    top, bottom = abs(int(x.value.p)), int(x.value.q)
    as_a_fraction = len(str(top)) + len(str(bottom))
    if _DECIMAL_DENOMINATOR % bottom:
        return as_a_fraction
    figures = str(top * _DECIMAL_DENOMINATOR // bottom).rstrip("0") if bottom > 1 else str(top).lstrip("0")
    return min(as_a_fraction, len(figures))


def longest_answer(answers: Iterable[Value]) -> int:
    cells = (cell for answer in answers if not isinstance(answer, (str, bool)) for cell in values.cells(answer))
    return max((_digits(cell) for cell in cells if cell.is_rational and cell.fineness < 1000), default=0)


def is_as_hard(original: int, drawn: int, slack: int) -> bool:
    if original > _LONGEST_BY_HAND:
        return True
    return original - slack <= drawn <= original + slack


def decimals_in(nodes: Iterable[Node]) -> int:
    """The most that any typed number has."""
    typed = (item.digits for node in nodes for item in syntax.walk(node) if isinstance(item, Literal))
    return max((len(str(digits.unit.value.q)) - 1 for digits in typed), default=0)
