"""Points in each open region where some polynomials are all positive, by cylindrical algebraic decomposition."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpq_poly

Polynomial: TypeAlias = Any
"""FLINT's `fmpq_mpoly`. Its variables go by number."""
Point: TypeAlias = dict[int, fmpq]

_MOST_STEPS = 20_000
_MOST_TERMS = 2_000
_HIGHEST_DEGREE = 64
_MOST_TO_ELIMINATE = 200
_BITS_IN_A_STEP = 64
# Off every round number, so that a point is unlikely to be special for some other polynomial.
_OFFSET = fmpq(373, 1009)


class TooHard(Exception):
    """The work would pass its bound, or lies outside what the method knows."""


class Budget:
    """A bound on the steps of one whole decision."""

    def __init__(self) -> None:
        self._left = _MOST_STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooHard


def variables_of(polynomial: Polynomial) -> list[int]:
    return [variable for variable, degree in enumerate(polynomial.degrees()) if degree > 0]


def factorised(polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """A rational, and the irreducible factors with their powers."""
    if len(polynomial) > _MOST_TERMS or (len(polynomial) > 1 and polynomial.total_degree() > _HIGHEST_DEGREE):
        raise TooHard
    content, factors = polynomial.factor()
    return content, [(factor, int(power)) for factor, power in factors]


def exact_ends(ball: arb) -> tuple[fmpq, fmpq]:
    low, high = (fmpq(top) * fmpq(2) ** power for top, power in (ball.lower().man_exp(), ball.upper().man_exp()))
    return low, high


def sample_points(positive: Sequence[Polynomial], budget: Budget) -> Iterator[Point]:
    """At least one point of each connected region, so there are none only if the conditions cannot all hold."""
    variables = sorted({variable for polynomial in positive for variable in variables_of(polynomial)})
    boundaries = _projected(positive, variables, budget)

    def extended(point: Point) -> Iterator[Point]:
        if len(point) == len(variables):
            yield point
            return
        variable = variables[len(point)]
        settled = [each.subs(point) for each in positive if variables_of(each)[-1] == variable]
        for value in _between_roots([each.subs(point) for each in boundaries[variable]], variable, budget):
            budget.spend()
            if all(each.subs({variable: value}).leading_coefficient() > 0 for each in settled):
                yield from extended(point | {variable: value})

    return extended({})


def _projected(polynomials: Sequence[Polynomial], variables: list[int], budget: Budget) -> dict[int, list[Polynomial]]:
    """For each variable, the polynomials in it and in the earlier ones whose roots can bound a region."""
    boundaries: dict[int, list[Polynomial]] = {variable: [] for variable in variables}

    def add(polynomial: Polynomial) -> None:
        budget.spend()
        for factor, _ in factorised(polynomial)[1]:
            level = boundaries[variables_of(factor)[-1]]
            if factor not in level:
                level.append(factor)

    for polynomial in polynomials:
        add(polynomial)
    for variable in reversed(variables[1:]):
        level = boundaries[variable]
        if any(len(each) * each.degrees()[variable] ** 2 > _MOST_TO_ELIMINATE for each in level):
            raise TooHard
        for polynomial in level:
            add(_leading_coefficient(polynomial, variable))
            add(polynomial.discriminant(variable))
        for first, second in combinations(level, 2):
            add(first.resultant(second, variable))
    return boundaries


def _leading_coefficient(polynomial: Polynomial, variable: int) -> Polynomial:
    return polynomial // polynomial.context().gen(variable) ** polynomial.degrees()[variable]


def _between_roots(polynomials: list[Polynomial], variable: int, budget: Budget) -> list[fmpq]:
    """A value in each gap that the real roots of these polynomials in one variable leave."""
    product = fmpq_poly([1])
    for polynomial in polynomials:
        product *= sum(
            (fmpq_poly([0, 1]) ** int(powers[variable]) * coefficient for powers, coefficient in polynomial.terms()),
            fmpq_poly(),
        )
    # Isolating roots takes far longer as the degree and the digits grow.
    budget.spend(max(product.degree(), 0) ** 2 * product.numer().height_bits() // _BITS_IN_A_STEP)
    found: Any = product.complex_roots()
    roots = sorted(exact_ends(root.real) for root, _ in found if root.imag.is_zero())
    if not roots:
        return [_OFFSET]
    inner = [_within(below, above) for (_, below), (above, _) in pairwise(roots)]
    return [roots[-1][1].ceil() + _OFFSET, *inner, roots[0][0].floor() - _OFFSET]


def _within(low: fmpq, high: fmpq) -> fmpq:
    """A short rational between the two."""
    if not low < high:
        raise TooHard
    step = fmpq(1, 2 ** ((4 / (high - low)).ceil().bit_length()))
    return ((low / step).ceil() + 1 + _OFFSET) * step
