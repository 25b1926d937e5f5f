"""Gaussians with a full covariance, in natural logarithms."""

from typing import NamedTuple

from ae_cli.numeric import functions, linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import INFINITY, Number


class Gaussian(NamedTuple):
    mean: Matrix
    covariance: Matrix

    @property
    def log_determinant(self) -> Number:
        return functions.ln(linalg.determinant(self.covariance))

    def squared_distance(self, point: Matrix) -> Number:
        """From the mean, in units of the spread."""
        offset = point - self.mean
        return (offset @ linalg.inverse(self.covariance)).dot(offset)

    def log_density(self, point: Matrix) -> Number:
        constant = functions.ln(functions.pi() * 2) * len(self.mean)
        return -(self.squared_distance(point) + self.log_determinant + constant) / 2

    def divergence_from(self, other: "Gaussian") -> Number:
        """KL(self ‖ other)."""
        if self.log_determinant.is_infinite or other.log_determinant.is_infinite:
            return INFINITY
        spread = linalg.inverse(other.covariance).dot(self.covariance) - len(self.mean)
        return (spread + other.squared_distance(self.mean) + other.log_determinant - self.log_determinant) / 2
