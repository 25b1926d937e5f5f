"""Values as floats, which only a drawing may use."""

from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Unsuited

_LARGEST = 1e30


def floats(entries: Matrix) -> list[float]:
    numbers = [float(cell) for cell in entries.cells]
    if not all(abs(number) < _LARGEST for number in numbers):
        raise Unsuited("this is too large to draw")
    return numbers
