"""Telling whether the rows of a matrix are probabilities of classes."""

from ae_cli.numeric.matrix import Matrix

ONE_HOT, SPREAD = "one-hot", "spread"


def kind_of(matrix: Matrix) -> str | None:
    """None unless every row has two entries or more, none negative, that add up to 1."""
    if matrix.is_symbolic or matrix.cols < 2 or any(cell < 0 for cell in matrix.cells):
        return None
    if not all((total - 1).is_negligible() for total in matrix.row_sums().cells):
        return None
    return ONE_HOT if sum(not cell.is_plain_zero for cell in matrix.cells) == matrix.rows else SPREAD
