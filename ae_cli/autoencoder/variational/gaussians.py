"""Gaussians with a full covariance, in natural logarithms."""

from typing import NamedTuple

from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.working import Operands
from ae_cli.numeric import functions, linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import INFINITY, Number


class Gaussian(NamedTuple):
    mean: Matrix
    covariance: Matrix

    @property
    def is_flat(self) -> bool:
        """Whether it has no spread in some direction."""
        return symbolic.is_zero(linalg.determinant(self.covariance))

    def log_density(self, point: Matrix) -> Number:
        offset = point - self.mean
        distance = (offset @ linalg.inverse(self.covariance)).dot(offset)
        constant = functions.ln(functions.pi() * 2) * len(self.mean)
        return -(distance + functions.ln(linalg.determinant(self.covariance)) + constant) / 2

    def divergence_from(self, other: "Gaussian") -> Formula:
        """KL(self ‖ other)."""
        if self.is_flat or other.is_flat:
            return stated(INFINITY, "One of them has no spread in some direction, so the divergence is infinite.")
        operands: Operands = {"a": self.mean, "A": self.covariance, "c": other.mean, "C": other.covariance}
        return Formula(
            "(t + g - d + ln(r)) / 2",
            t=Formula("t = trace(inv(C) * A)", **operands),
            g=Formula("g = transpose(a - c) * inv(C) * (a - c)", **operands),
            r=Formula("r = det(C) / det(A)", **operands),
            d=len(self.mean),
        )
