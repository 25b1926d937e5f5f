"""What is left of a variant's numbers when their scale and signs are ignored.

A scaled copy has the same eigenvectors and shares, and its right answers are what another's slips give.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypeAlias

from ae_cli.formula import values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.syntax import Node
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.support.errors import InputError

Form: TypeAlias = str
_MOST_COLUMNS = 8


def form_of(drawn: Iterable[Node]) -> Form:
    """Empty if no list or matrix is drawn."""
    forms = []
    for node in drawn:
        with suppress(InputError):
            value = proved(evaluate, node, among({}))
            if isinstance(value, Matrix) and values.extents(value):
                forms.append(_of_a_matrix(value))
    return "; ".join(forms)


def _of_a_matrix(matrix: Matrix) -> str:
    """The inner products of its columns, beside the largest: signs, and the order of its rows, do not count."""
    entries = [float(cell) if cell.value is not None else 0.0 for cell in matrix.cells]
    width = len(entries) if matrix.cols == 1 else matrix.cols
    columns = [entries[at::width] for at in range(min(width, _MOST_COLUMNS))]
    products = [sum(a * b for a, b in zip(one, other, strict=True)) for one in columns for other in columns]
    largest = max(products) or 1
    return " ".join(f"{round(abs(each) / largest, 9):g}" for each in products)
