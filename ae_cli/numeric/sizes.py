"""A size in symbols. It stands in for a whole number wherever sizes are added, multiplied or divided."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn, cast

from ae_cli.numeric import forms
from ae_cli.numeric.forms import Form
from ae_cli.numeric.lazy import sympy
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable


class Size:
    """What would need its value, such as a loop over it, raises Inapplicable."""

    __slots__ = ("form",)

    def __init__(self, form: Form) -> None:
        self.form = form

    def __add__(self, other: Any) -> int:
        return _combined(operator.add, self, other)

    def __sub__(self, other: Any) -> int:
        return _combined(operator.sub, self, other)

    def __rsub__(self, other: Any) -> int:
        return _combined(operator.sub, other, self)

    def __mul__(self, other: Any) -> int:
        return _combined(operator.mul, self, other)

    def __floordiv__(self, other: Any) -> int:
        return _combined(lambda top, bottom: forms.floor(top / bottom), self, other)

    def __rfloordiv__(self, other: Any) -> int:
        return _combined(lambda top, bottom: forms.floor(top / bottom), other, self)

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Size) and sympy.expand(self.form - other.form) == 0

    def __hash__(self) -> int:
        return hash(frozenset(self.form.free_symbols))

    def __format__(self, format: str) -> str:
        return str(self)

    def __str__(self) -> str:
        text = forms.printed(self.form).replace("*", "·")
        return f"({text})" if self.form.is_Add else text

    def _refuse(self, *operands: object) -> NoReturn:
        raise Inapplicable(f"this needs its sizes as numbers, and one is {self}", hint="give a number in its place")

    __index__ = __float__ = __lt__ = __le__ = __gt__ = __ge__ = __mod__ = __rmod__ = __pow__ = __rpow__ = _refuse
    __truediv__ = __rtruediv__ = _refuse


def size_of(form: Form) -> int:
    """A Size is typed as the whole number that it stands in for."""
    limits.EXPRESSION.enforce(forms.size(form))
    return int(form) if form.is_Integer else cast(int, Size(form))


def _combined(operation: Callable[[Form, Form], Form], left: Any, right: Any) -> int:
    if not all(isinstance(each, (int, Size)) for each in (left, right)):
        return cast(int, NotImplemented)
    return size_of(operation(*(each.form if isinstance(each, Size) else sympy.Integer(each) for each in (left, right))))
