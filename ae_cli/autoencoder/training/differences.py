"""Checking a gradient by finite differences."""

import random
from collections.abc import Callable

from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number

BY_DIFFERENCES = "each gradient agrees with finite differences of the objective"
_NUDGE = Number.of(1, 10**30)
_AGREEMENT_BITS = 50


def agrees_with_differences(gradient: Matrix, objective_after: Callable[[Matrix], Number]) -> bool | None:
    """Compares the slope along one fixed direction. None where the objective bends too sharply to have one."""
    draw = random.Random(0)
    direction = Matrix(*gradient.shape, [Number.of(draw.randrange(1, 10)) for _ in gradient.cells], gradient.flat)
    below, here, above = (objective_after(direction * _NUDGE * nudges).bare() for nudges in (-1, 0, 1))
    slope = gradient.dot(direction).bare()

    def is_small(difference: Number) -> bool:
        return (difference / (abs(Number(slope.ball.mid())) + 1)).is_negligible(_AGREEMENT_BITS)

    if not is_small((above + below - here * 2) / _NUDGE):
        return None
    return is_small((above - below) / _NUDGE / 2 - slope)
