"""The points, and what follows from them alone."""

from collections.abc import Hashable

from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Count, Grid, Scalar, Vector
from ae_cli.graph.working import Term, Working, first_point, for_each_point, line, written_sum
from ae_cli.numeric import linalg, spelling
from ae_cli.numeric.eigen import Spectrum
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.quantities.conventions import centre, divisor
from ae_cli.support.errors import InputError, Missing

DATA = Family("Data")

data: Quantity[Matrix] = DATA.given(
    "data",
    Grid("n", "d_x"),
    "the points",
    lambda s: "X" if _size(s, "n") > 1 else "x",
    "One point a row; a flat list is one point. Or `{file: name.csv}`.",
    heading="x",
)


def _size(s: Scope, axis: str) -> int:
    if source := s.axis_source(axis):
        return source[1]
    raise Missing(f"it needs `{axis}`; add that or `data` under `given`")


@DATA.rule("n", Count(), "the number of points", "n")
def n(s: Scope) -> int:
    """The number of points."""
    return _size(s, "n")


@DATA.rule("d_x", Count(), "the number of entries in a point", "d_x")
def d_x(s: Scope) -> int:
    """The number of entries in a point."""
    return _size(s, "d_x")


@DATA.rule("mean", Vector("d_x"), "the mean of the points", "xbar")
def mean(s: Scope) -> Matrix:
    """The mean of the points."""
    return data(s).column_sums() / data(s).rows


@mean.worked
def _(s: Scope) -> Working:
    yield "Add the points, entry by entry, and divide by how many there are."
    yield line("xbar = total / n", total=Term(r"\sum_i x_i", data(s).column_sums()), n=n(s))


centre.is_tempting = lambda s: n(s) > 1 and not linalg.is_zero(mean(s))


def less_mean(s: Scope, points: Matrix) -> Matrix:
    """The points as the model sees them."""
    if not centre(s):
        return points
    return points - Matrix.filled(points.rows, 1, Number.of(1)) @ mean(s).reshaped(1, points.cols)


@DATA.step("the centred points")
def centred(s: Scope) -> Matrix:
    if centre(s) and n(s) == 1 and s.inherits(centre) and not s.inherits(data):
        raise InputError(
            "this part's one point would be centred on itself; for a new point, subtract `main.mean` from it "
            "and set `conventions: {centre: false}` here",
            s.place(data),
        )
    return less_mean(s, data(s))


@centred.worked
def _(s: Scope) -> Working:
    if centre(s):
        yield "The model works on each point's offset from the mean."
        yield first_point(n(s))("xcheck_p = x_p - xbar", x_p=data(s).row(0), xbar=mean(s))
        yield from for_each_point("xcheck", centred(s))


def divisor_value(s: Scope) -> Number:
    count = 1 if divisor(s) == "1" else n(s) - (divisor(s) == "n-1")
    if not count:
        raise InputError("`divisor: n-1` needs two points or more; use `divisor: n`", s.place(divisor))
    return Number.of(count)


def _covariance(matrix: Matrix, s: Scope) -> Matrix:
    if not linalg.equal(matrix, matrix.T):
        raise InputError("must be square and symmetric; make S[i,j] equal to S[j,i]")
    if not matrix.is_symbolic and (least := Spectrum(matrix).values[-1]) < 0:
        raise InputError(
            f"must have no negative eigenvalue, or no data could give it, but it has {spelling.brief(least)}; "
            "check its entries"
        )
    return matrix


@DATA.rule("S", Grid("d_x", "d_x", check=_covariance), "the matrix S of second moments", "S")
def S(s: Scope) -> Matrix:
    """XᵀX / `divisor`, with the points as the rows of X: the covariance matrix, if they are centred."""
    if not s.gives(data):
        raise Missing("it needs `data` or `S`; add one of them under `given`")
    if not s.gives(centre) and not linalg.is_zero(data(s).column_sums()):
        raise InputError(
            "the mean of the data is not zero, so S depends on whether it is subtracted; "
            "say which with `conventions: {centre: true}` or `{centre: false}`",
            s.place(data),
        )
    return centred(s).T @ centred(s) / divisor_value(s)


@S.worked
def _(s: Scope) -> Working:
    if not s.gives(data):
        yield "Rebuild $S$ from its eigenvalues and eigenvectors, as the sum of $\\lambda_i u_i u_i^\\top$."
        yield line.state("S", S(s))
        return
    yield (
        f"Put the {'centred ' * centre(s)}points in the rows of $X$. Entry $(j, k)$ of $X^\\top X$ adds up coordinate "
        "$j$ times coordinate $k$ over the points; $S$ holds all that a linear model can learn from them."
    )
    points = centred(s)
    gram = Term(r"X^\top X", points.T @ points)
    scaled = {"n": "G / n", "n-1": "G / (n - 1)", "1": "G"}[divisor(s)]
    if len(points) <= 12:
        yield line(f"S = {scaled.replace('G', 'transpose(X) * X')}", X=points, n=n(s))
    else:
        yield line(f"S = {scaled}", G=gram, n=n(s))


@S.titled
def _(s: Scope) -> str | None:
    return "the covariance matrix S" if s.gives(data) and centre(s) and divisor(s) != "1" else None


@S.teaches
def _(s: Scope) -> Hashable:
    """The rank of S."""
    return S(s).is_symbolic or linalg.rank(S(s))


@DATA.rule("total_variance", Scalar(NOT_NEGATIVE), "the total variance", r"\operatorname{tr} S")
def total_variance(s: Scope) -> Number:
    """tr S, which is also the sum of the eigenvalues."""
    return S(s).trace()


@total_variance.worked
def _(s: Scope) -> Working:
    if s.has(S):
        yield "The total variance is the sum of the diagonal of $S$: what is lost if nothing is kept."
        diagonal = S(s).cells[:: d_x(s) + 1]
        formula, operands = written_sum("S", diagonal, r"\sum_j S_{jj}")
        named = {name: Term(f"{name}{name[2:]}", value) for name, value in zip(operands, diagonal, strict=False)}
        yield line(rf"\operatorname{{tr}} S = {formula}", **(operands if "total" in operands else named))
    else:
        yield "The total variance is the sum of the eigenvalues."
        yield line.state(r"\operatorname{tr} S", total_variance(s))


@DATA.rule("rank", Count(0), "the rank of S", r"\operatorname{rank} S")
def rank(s: Scope) -> int:
    """The rank of S: how many directions the points span."""
    return linalg.rank(S(s))


@rank.worked
def _(s: Scope) -> Working:
    spans = {0: "The points have no spread at all", 1: "Every point lies on one line"}
    yield (
        f"The rank counts the independent rows of $S$. {spans.get(rank(s), f'The points span {rank(s)} directions')}"
        + (", so a code of that width can lose nothing." if 0 < rank(s) < d_x(s) else ".")
    )
    yield line.state(r"\operatorname{rank} S", rank(s))
