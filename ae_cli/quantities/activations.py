"""The activation functions, with their first and second derivatives in terms of their own output."""

from collections.abc import Callable
from typing import NamedTuple

from ae_cli.numeric import functions
from ae_cli.numeric.number import ONE, ZERO, Number


class Activation(NamedTuple):
    apply: Callable[[Number], Number]
    slope: Callable[[Number], Number]
    curvature: Callable[[Number], Number]
    slope_formula: str
    """For the key."""


ACTIVATIONS = {
    "linear": Activation(lambda a: a, lambda h: ONE, lambda h: ZERO, ""),
    "relu": Activation(functions.relu, lambda h: ONE if h > 0 else ZERO, lambda h: ZERO, ""),
    "sigmoid": Activation(
        functions.sigmoid, lambda h: h * (1 - h), lambda h: h * (1 - h) * (1 - h * 2), "hadamard(out, 1 - out)"
    ),
    "tanh": Activation(functions.tanh, lambda h: 1 - h * h, lambda h: h * (h * h - 1) * 2, "1 - hadamard(out, out)"),
}
