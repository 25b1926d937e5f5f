"""An answer as somebody wrote it, with the digits that each entry shows."""

from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.evaluate import Resolver, as_listing, evaluate
from ae_cli.formula.syntax import Digits, Listing, Literal, Node
from ae_cli.formula.values import Numeric
from ae_cli.numeric import symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import HALF, Number
from ae_cli.support.errors import blaming


class Entry(NamedTuple):
    """`digits` is None for a formula, which claims to be exact."""

    value: Number
    digits: Digits | None = None

    @property
    def is_exact(self) -> bool:
        return self.digits is None or self.digits.is_whole

    @property
    def bounds(self) -> tuple[Number, Number]:
        """The least and greatest values that could be printed this way."""
        if self.digits is None or self.digits.is_whole:
            return self.value, self.value
        unit = self.digits.unit
        if not self.digits.is_cut:
            half = unit * HALF
            return self.value - half, self.value + half
        return (self.value - unit, self.value) if self.digits.text[0] == "-" else (self.value, self.value + unit)

    def holds(self, true: Number) -> bool:
        """The rule for printed answers: equal if exact, else right at the digits shown."""
        if self.digits is None or self.digits.is_whole or true.value is None:
            return symbolic.equal(self.value, true)
        low, high = self.bounds
        if self.digits.is_cut and true.compare(low if self.digits.text[0] == "-" else high) == 0:
            return False
        return low <= true and true <= high


class Written(NamedTuple):
    value: Numeric
    entries: list[Entry]

    @staticmethod
    def read(node: Node, resolve: Resolver) -> "Written":
        if isinstance(node, Literal):
            return Written(node.digits.value, [Entry(node.digits.value, node.digits)])
        if not isinstance(node, Listing):
            value = values.numeric(evaluate(node, resolve))
            return Written(value, [*map(Entry, values.cells(value))])
        items = [Written.read(item, resolve) for item in node.items]
        with blaming(node.place):
            value = as_listing(node.items, [item.value for item in items])
        return Written(value, [entry for item in items for entry in item.entries])

    def fits(self, true: Numeric) -> bool:
        """Whether it has the value's shape. A flat list fits a row or a column."""
        if isinstance(self.value, Matrix) and isinstance(true, Matrix) and not (self.value.flat or true.flat):
            return self.value.shape == true.shape
        return values.extents(self.value) == values.extents(true)

    def transposed(self) -> "Written":
        """Only a matrix shows it."""
        if not isinstance(self.value, Matrix) or len(values.extents(self.value)) != 2:
            return self
        width = self.value.cols
        return Written(self.value.T, [entry for column in range(width) for entry in self.entries[column::width]])

    def holds(self, true: Numeric) -> bool:
        return self.fits(true) and all(map(Entry.holds, self.entries, values.cells(true)))
