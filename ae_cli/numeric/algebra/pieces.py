"""The domain of some expressions, cut at their kinks into pieces on which each has one normal form."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from flint import fmpq

from ae_cli.numeric.algebra.normal_form import Algebra, SignNeeded, UnitRefined
from ae_cli.numeric.algebra.ratios import Ratio
from ae_cli.numeric.algebra.regions import Budget, Point, Polynomial, TooHard, sample_points
from ae_cli.numeric.forms import Form
from ae_cli.support.errors import PastLimit, Undefined

T = TypeVar("T")
_POINTS_KEPT = 3


class Piece(NamedTuple):
    """`points` are likely, but not sure, to lie in it: the tie between x and exp(x) is unknown to their search.

    A piece that was too hard to search has none, and may be empty.
    """

    algebra: Algebra
    ratios: list[Ratio]
    points: list[dict[Form, fmpq]]


def symbols_of(expressions: Sequence[Form]) -> list[Form]:
    return sorted({symbol for expression in expressions for symbol in expression.free_symbols}, key=str)


def on_pieces(expressions: Sequence[Form], decide: Callable[[Iterator[Piece]], T]) -> T:
    """What `decide` makes of the open pieces where all the expressions have values. May raise TooHard."""
    symbols, units, budget = symbols_of(expressions), dict[str, fmpq](), Budget()
    while True:
        try:
            return decide(_pieces(Algebra(symbols, units, budget), expressions, budget))
        except UnitRefined:
            budget.spend()
        except PastLimit:
            raise TooHard from None


def _pieces(algebra: Algebra, expressions: Sequence[Form], budget: Budget) -> Iterator[Piece]:
    pending: list[tuple[list[Polynomial], list[Point]]] = [([], [{}])]
    searching = Budget()
    while pending:
        positive, points = pending.pop()
        try:
            ratios = algebra.on_piece(expressions, positive)
        except Undefined:
            continue
        except SignNeeded as kink:
            for side in ([*positive, -kink.polynomial], [*positive, kink.polynomial]):
                try:
                    found = sample_points([*side, *algebra.known_bounds(side)], searching)
                    if inside := list(islice(found, _POINTS_KEPT)):
                        pending.append((side, inside))
                except TooHard:
                    pending.append((side, []))
            continue
        named = [{symbol: at[number] for number, symbol in enumerate(algebra.symbols) if number in at} for at in points]
        yield Piece(algebra, ratios, named)
