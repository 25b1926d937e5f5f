"""Quotients of polynomials in lowest terms, with bounded work."""

from __future__ import annotations

from dataclasses import dataclass

from flint import fmpq

from ae_cli.numeric.algebra.regions import Polynomial, TooHard
from ae_cli.support.errors import Undefined

_MOST_PRODUCTS = 1_000_000
_HIGHEST_DEGREE = 5_000
_LONGEST_COEFFICIENT_BITS = 50_000


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > _MOST_PRODUCTS or left.total_degree() + right.total_degree() > _HIGHEST_DEGREE:
        raise TooHard
    product = left * right
    if product.leading_coefficient().height_bits() > _LONGEST_COEFFICIENT_BITS:
        raise TooHard
    return product


@dataclass(frozen=True)
class Ratio:
    """`bottom` has a leading coefficient of 1, so that equal quotients are spelled alike."""

    top: Polynomial
    bottom: Polynomial

    @staticmethod
    def of(top: Polynomial, bottom: Polynomial | None = None) -> Ratio:
        if bottom is None:
            return Ratio(top, top.context().constant(1))
        if bottom.is_zero():
            raise Undefined("division by zero")
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return Ratio(top / common, bottom / common)

    def _like(self, other: Ratio | fmpq | int) -> Ratio:
        return other if isinstance(other, Ratio) else Ratio.of(self.top.context().constant(other))

    def __add__(self, other: Ratio | fmpq | int) -> Ratio:
        other = self._like(other)
        if self.bottom == other.bottom:
            return Ratio.of(self.top + other.top, self.bottom)
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Ratio.of(top, _product(self.bottom, other.bottom))

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio | int) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio | fmpq | int) -> Ratio:
        other = self._like(other)
        return Ratio.of(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * Ratio.of(other.bottom, other.top)

    def __pow__(self, count: int) -> Ratio:
        result = self._like(1)
        for bit in f"{abs(count):b}":
            result = result * result
            if bit == "1":
                result = result * self
        return result if count >= 0 else self._like(1) / result

    def __str__(self) -> str:
        return f"({self.top})/({self.bottom})"

    def as_rational(self) -> fmpq | None:
        is_constant = self.top.is_constant() and self.bottom.is_constant()
        return self.top.leading_coefficient() if is_constant else None

    def terms(self) -> list[tuple[fmpq, Ratio]]:
        """The quotient as a sum of rational multiples of simpler ones."""
        whole, remainder = divmod(self.top, self.bottom)
        monomial = self.top.context().term
        terms = [(amount, Ratio.of(monomial(1, powers))) for powers, amount in whole.terms()]
        return terms + [(amount, Ratio.of(monomial(1, powers), self.bottom)) for powers, amount in remainder.terms()]
