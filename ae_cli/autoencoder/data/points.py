"""The points, their sizes and their mean."""

from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Grid, Vector
from ae_cli.graph.working import total_of
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Missing

DATA = Family("Data")

data: Quantity[Matrix] = DATA.given(
    "data",
    Grid("n", "d_x"),
    "the point[s]",
    "x",
    "The points, one a row; a flat list is one point. Or `{file: name.csv}`.",
    symbol_here=lambda s: "stacked(data)" if _size(s, "n") > 1 else "data",
    heading="{data}",
)


def _size(s: Scope, axis: str) -> int:
    if size := s.size(axis):
        return size
    raise Missing(f"it needs `{axis}`", hint="add that or `data` under `given`")


@DATA.rule("n", Count(may_be_a_symbol=True), "the number of points", "n")
def n(s: Scope) -> int:
    """The number of points."""
    return _size(s, "n")


d_x: Quantity[int] = DATA.given(
    "d_x",
    Count(may_be_a_symbol=True),
    "the number of entries in a point",
    "d[data]",
    "The number of entries in a point.",
)


@d_x.by_formula
def d_x_from_the_givens(s: Scope) -> int:
    return _size(s, "d_x")


@DATA.formula("mean", Vector("d_x"), "the mean", "bar(data)")
def mean(s: Scope) -> Formula:
    """The mean of the points."""
    total = total_of("data", data(s).column_sums(), "i")
    return Formula("total / n", "Add the points, entry by entry, and divide by how many there are.", total=total)
