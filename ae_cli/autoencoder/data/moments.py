"""The matrix S of second moments, with its trace and rank."""

import operator
from functools import partial

from ae_cli.autoencoder.conventions import divisor
from ae_cli.autoencoder.data.points import DATA, d_x, data, mean, n
from ae_cli.autoencoder.data.standardising import (
    centre,
    centred,
    deviation_divisor,
    deviations,
    is_shifted,
    offsets,
    standardise,
    standardised,
    standardises,
)
from ae_cli.graph.formulas import Formula, sum_of_terms
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Count, Grid, Scalar
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, Term, Working, line, unnamed
from ae_cli.numeric import forms, linalg, spelling
from ae_cli.numeric.eigen import Spectrum
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support.errors import Misfit, Missing, Unsuited

_MOST_ENTRIES_MULTIPLIED_OUT = 12
_MOST_ENTRIES_ADDED = 6


def divisor_value(s: Scope) -> Number:
    if divisor(s) == "1":
        return ONE
    if divisor(s) == "n-1" and n(s) == 1:
        raise Unsuited("`divisor: n-1` needs two points or more", s.place(divisor), hint="use `divisor: n`")
    return Number.of(n(s) if divisor(s) == "n" else n(s) - 1)


def over_the_divisor(s: Scope, formula: Formula) -> Formula:
    if divisor(s) == "n-1":
        divisor_value(s)  # It refuses a lone point.
    return formula.extended({"n": "{} / n", "n-1": "{} / (n - 1)", "1": "{}"}[divisor(s)])


def is_a_covariance(s: Scope) -> bool:
    """Whether S holds variances. One that is given with no points does, unless the file says otherwise."""
    with s.aside():
        if divisor(s) == "1" or is_shifted(s):
            return divisor(s) != "1"
        return linalg.is_zero(mean(s)) if s.has(mean) and s.gives(data) else not s.gives(centre)


def spread_word(s: Scope) -> str:
    """What an entry on the diagonal of S is."""
    if is_a_covariance(s):
        return "variance"
    return "sum of squares" if s.quote(divisor) == "1" else "mean square"


def as_a_covariance(matrix: Matrix) -> Matrix:
    if not linalg.equal(matrix, matrix.T):
        raise Misfit("must be square and symmetric", hint="make entry [i,j] equal to entry [j,i]")
    with forms.left_out():
        least = ZERO if matrix.is_symbolic else Spectrum(matrix).values[-1]
    if least < 0:
        cause = f"must have no negative eigenvalue, or no data could give it, but it has {spelling.brief(least)}"
        raise Misfit(cause, hint="check its entries")
    return matrix


S: Quantity[Matrix] = DATA.given(
    "S",
    Grid("d_x", "d_x", check=as_a_covariance),
    "the second-moment matrix {S}",
    "S",
    "XᵀX / `divisor`, with the points as the rows of X: the covariance matrix, if they are centred.",
)


def _products_of(roots: Matrix) -> Matrix:
    """Of each with each. The squares stay exact, however large the matrix."""
    rows = roots.repeated(len(roots))
    products = [*rows.T.times(rows).cells]
    products[:: len(roots) + 1] = roots.times(roots).cells
    return Matrix(len(roots), len(roots), products)


def _gram(s: Scope) -> Matrix:
    """Standard units are put in last, which spares a root in every entry of every point."""
    if standardises(s) and not s.stands_in(standardised):
        rows = offsets(s)
        return (rows.T @ rows).map(operator.truediv, _products_of(deviations(s)))
    return centred(s).T @ centred(s)


def _introduce_the_points(s: Scope) -> Working:
    shifted = "standardised " if standardises(s) else "centred "
    yield Idea(f"The rows of {{stacked(data)}} are the {shifted if is_shifted(s) else ''}points.")
    yield "Entry {(j, k)} of {transpose(stacked(data)) * stacked(data)} adds up coordinate {j} times coordinate {k}."
    s.require(centred)
    if standardises(s):
        yield "They are in standard units, so no column counts for more than another."


@S.by_formula
def S_from_the_points(s: Scope) -> Formula:
    if s.gives(scatter) and not s.gives(data):
        return over_the_divisor(s, Formula("scatter"))
    if not s.gives(data):
        raise Missing("it needs `data` or `S`", hint="add one of them under `given`")
    if not standardises(s) and not s.gives(centre) and not linalg.is_zero(data(s).column_sums()):
        raise Unsuited(
            "the mean of the data is not zero, so S depends on whether it is subtracted",
            s.place(data),
            hint="say which with `conventions: {centre: true}` or `{centre: false}`",
        )
    if len(data(s)) <= _MOST_ENTRIES_MULTIPLIED_OUT:
        gram = Formula("transpose(X) * X", X=Term("stacked(data)", centred(s)))
    else:
        gram = Formula("gram", gram=Term("transpose(stacked(data)) * stacked(data)", _gram(s)))
    return over_the_divisor(s, gram).introduced_by(partial(_introduce_the_points, s))


@DATA.formula(
    "scatter",
    Grid("d_x", "d_x", check=as_a_covariance),
    "the scatter matrix",
    "transpose(stacked(data)) * stacked(data)",
)
def scatter(s: Scope) -> Formula:
    """XᵀX, of the points as centred: S without its divisor."""
    with s.aside():
        has_points = s.gives(data) and s.has(S)  # S says whether they are to be centred.
    if not has_points:
        return Formula("by * S", "Undo the divisor of {S}.", by=unnamed(divisor_value(s)))
    sentence = Idea("The rows of {stacked(data)} are the points, as the model sees them.")
    return Formula("transpose(X) * X", sentence, X=Term("stacked(data)", centred(s)))


scatter.add_slips(Formula("S", "divided the scatter matrix, as for {S}"))


@S.defined
def define_S(s: Scope) -> str | None:
    """For a question that names it, where its divisor does not matter and so no convention says what it is."""
    is_unexplained = s.asks("eigenvectors", "rank") and not (s.gives(S) or s.asks("S", "eigenvalues"))
    return f"{{S}} is {s.phrase(s.key(S)).removesuffix(' {S}')} of the points." if is_unexplained else None


@S.titled
def title_S(s: Scope) -> str | None:
    if standardises(s):
        return "the correlation matrix {S}" if standardise(s) == divisor(s) else None
    return "the covariance matrix {S}" if s.gives(data) and centre(s) and divisor(s) != "1" else None


@S.teaches
def rank_to_keep(s: Scope) -> Invariant | None:
    if S(s).is_symbolic:
        return None
    if not s.gives(S):
        return Invariant("the rank of S", linalg.rank(S(s)))
    is_round = linalg.equal(S(s), Matrix.identity(d_x(s)) * S(s)[0, 0])
    return Invariant("the rank of S, and whether it is a multiple of I", (linalg.rank(S(s)), is_round))


total_variance: Quantity[Number] = DATA.given(
    "total_variance",
    Scalar(NOT_NEGATIVE),
    "the total variance",
    "trace(S)",
    "tr S, which is also the sum of the eigenvalues.",
)


def _is_a_standard_variance(s: Scope, variance: Number) -> bool:
    """1, or what it becomes when the deviations and S have different divisors. A given may have been rounded."""
    possible = [ONE]
    if standardise(s) != divisor(s):
        if not s.has(n):
            return variance * 2 >= 1 and (divisor(s) == "1" or variance <= 2)
        possible.append(Number.of(deviation_divisor(s)) / divisor_value(s))
    return any(abs(variance - each) * 50 <= each for each in possible)


@standardise.validated
def require_standard_units(s: Scope) -> None:
    """With no points there is nothing to standardise, so what is given in their place must already be so."""
    if not standardises(s) or s.gives(data) or not (s.has(total_variance) and s.has(d_x)):
        return
    variances = S(s).cells[:: d_x(s) + 1] if s.gives(S) else [total_variance(s) / d_x(s)]
    if not all(each.value is None or _is_a_standard_variance(s, each) for each in variances):
        cause = "`standardise` gives every column a variance of 1, but the givens have other variances"
        hint = "give the correlation matrix, with S[i,j] / sqrt(S[i,i] S[j,j]) at [i,j], or leave `standardise` out"
        raise Unsuited(cause, hint=hint)


@total_variance.by_formula
def trace_of_S(s: Scope) -> Formula:
    diagonal = linalg.diagonal_of(S(s)).cells
    entries = {f"S_{j}": Term(f"S[entry({j}, {j})]", entry) for j, entry in enumerate(diagonal, 1)}
    if len(diagonal) > _MOST_ENTRIES_ADDED:
        entries = {"total": Term("sum_of(S[entry(j, j)], j)", S(s).trace())}
    return sum_of_terms(entries, lambda: [f"The total {spread_word(s)} is the sum of the diagonal of {{S}}."])


@total_variance.titled
def title_total_variance(s: Scope) -> str | None:
    return None if is_a_covariance(s) else "the trace"


rank: Quantity[int] = DATA.given(
    "rank", Count(0), "the rank of {S}", "rank(S)", "The rank of S: how many directions the points span."
)


@rank.by_algorithm
def rank_of_S(s: Scope) -> int:
    return linalg.rank(S(s))


@rank.worked
def explain_rank(s: Scope) -> Working:
    spans = {0: "The points have no spread at all", 1: "Every point lies on one line"}
    ending = ", so a linear code of that width need lose nothing." if s.has(d_x) and 0 < rank(s) < d_x(s) else "."
    span = spans.get(rank(s), f"The points span {rank(s)} directions")
    counts = "independent rows of {S}" if s.has(S) else "eigenvalues that are not 0"
    yield f"The rank counts the {counts}. {span}{ending}"
    yield line.state("rank", rank(s))
