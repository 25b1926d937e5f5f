"""The points, and what follows from them alone."""

from collections.abc import Mapping

from ae_cli.autoencoder.conventions import CONVENTIONS, divisor
from ae_cli.graph.quantity import Convention, Family, Quantity, Trait
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Count, Flag, Grid, Scalar, Vector
from ae_cli.graph.working import Operands, Term, Working, first_point, for_each_point, line, written_sum
from ae_cli.numeric import linalg, spelling
from ae_cli.numeric.eigen import Spectrum
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.support.errors import InputError, Misfit, Missing

DATA = Family("Data")
_MOST_ENTRIES_MULTIPLIED_OUT = 12

data: Quantity[Matrix] = DATA.given(
    "data",
    Grid("n", "d_x"),
    "the point[s]",
    lambda s: "X" if _size(s, "n") > 1 else "x",
    "The points, one a row; a flat list is one point. Or `{file: name.csv}`.",
    heading="x",
)


def _size(s: Scope, axis: str) -> int:
    if size := s.size(axis):
        return size
    raise Missing(f"it needs `{axis}`", hint="add that or `data` under `given`")


@DATA.rule("n", Count(), "the number of points", "n")
def n(s: Scope) -> int:
    """The number of points."""
    return _size(s, "n")


d_x: Quantity[int] = DATA.given(
    "d_x", Count(), "the number of entries in a point", "d_x", "The number of entries in a point."
)


def d_x_from_the_givens(s: Scope) -> int:
    return _size(s, "d_x")


@DATA.rule("mean", Vector("d_x"), "the mean of the points", "xbar")
def mean(s: Scope) -> Matrix:
    """The mean of the points."""
    return data(s).column_sums() / data(s).rows


@mean.worked
def explain_mean(s: Scope) -> Working:
    yield "Add the points, entry by entry, and divide by how many there are."
    yield line("xbar = total / n", total=Term(r"\sum_i x_i", data(s).column_sums()), n=n(s))


def _state_centring(is_on: bool) -> str:
    return "The mean is subtracted first, and added back after decoding." if is_on else "No mean is subtracted."


def _centring_mistakes(s: Scope) -> Mapping[str, str]:
    if n(s) == 1 or linalg.is_zero(mean(s)):
        return {}
    return {"true": "subtracted the mean, which this problem does not", "false": "did not subtract the mean"}


centre: Convention[bool] = Convention(
    "centre",
    CONVENTIONS,
    Flag(),
    doc="Subtract the mean before encoding, and add it back after decoding. Also spelled `center`.",
    default=False,
    spellings=("center",),
    in_words=_state_centring,
    mistakes=_centring_mistakes,
)


def less_mean(s: Scope, points: Matrix) -> Matrix:
    """The points as the model sees them."""
    if not centre(s):
        return points
    return points - Matrix.filled(points.rows, 1, ONE) @ mean(s).reshaped(1, points.cols)


@DATA.intermediate("the centred points")
def centred(s: Scope) -> Matrix:
    if centre(s) and n(s) == 1 and s.inherits(centre) and not s.inherits(data):
        hint = "for a new point, subtract `main.mean` from it and set `conventions: {centre: false}` here"
        raise InputError("this part's one point would be centred on itself", s.place(data), hint)
    return less_mean(s, data(s))


@centred.worked
def explain_centring(s: Scope) -> Working:
    if centre(s):
        yield "The model works on each point's offset from the mean."
        yield first_point(n(s))("xcheck_p = x_p - xbar", x_p=data(s).row(0), xbar=mean(s))
        yield from for_each_point("xcheck", centred(s))


def centred_symbol(s: Scope) -> str:
    return "xcheck_p" if centre(s) else "x_p"


def divisor_value(s: Scope) -> Number:
    if divisor(s) == "1":
        return ONE
    if divisor(s) == "n-1" and n(s) == 1:
        raise InputError("`divisor: n-1` needs two points or more", s.place(divisor), hint="use `divisor: n`")
    return Number.of(n(s) if divisor(s) == "n" else n(s) - 1)


def over_the_divisor(s: Scope, formula: str) -> str:
    return {"n": f"{formula} / n", "n-1": f"{formula} / (n - 1)", "1": formula}[divisor(s)]


def as_a_covariance(matrix: Matrix) -> Matrix:
    if not linalg.equal(matrix, matrix.T):
        raise Misfit("must be square and symmetric", hint="make entry [i,j] equal to entry [j,i]")
    if not matrix.is_symbolic and (least := Spectrum(matrix).values[-1]) < 0:
        cause = f"must have no negative eigenvalue, or no data could give it, but it has {spelling.brief(least)}"
        raise Misfit(cause, hint="check its entries")
    return matrix


S: Quantity[Matrix] = DATA.given(
    "S",
    Grid("d_x", "d_x", check=as_a_covariance),
    "the matrix S of second moments",
    "S",
    "XᵀX / `divisor`, with the points as the rows of X: the covariance matrix, if they are centred.",
)


def S_from_the_points(s: Scope) -> Matrix:
    if not s.gives(data):
        raise Missing("it needs `data` or `S`", hint="add one of them under `given`")
    if not s.gives(centre) and not linalg.is_zero(data(s).column_sums()):
        raise InputError(
            "the mean of the data is not zero, so S depends on whether it is subtracted",
            s.place(data),
            hint="say which with `conventions: {centre: true}` or `{centre: false}`",
        )
    return centred(s).T @ centred(s) / divisor_value(s)


@S.worked
def explain_S(s: Scope) -> Working:
    if not s.gives(data):
        yield r"Rebuild $S$ from its eigenvalues and eigenvectors, as the sum of $\lambda_i u_i u_i^\top$."
        yield line.state("S", S(s))
        return
    yield (
        f"Put the {'centred points' if centre(s) else 'points'} in the rows of $X$. Entry $(j, k)$ of $X^\\top X$ adds "
        "up coordinate $j$ times coordinate $k$ over the points; $S$ holds all that a linear model can learn from them."
    )
    points = centred(s)
    if len(points) <= _MOST_ENTRIES_MULTIPLIED_OUT:
        yield line(f"S = {over_the_divisor(s, 'transpose(X) * X')}", X=points, n=n(s))
    else:
        yield line(f"S = {over_the_divisor(s, 'gram')}", gram=Term(r"X^\top X", points.T @ points), n=n(s))


@S.titled
def title_S(s: Scope) -> str | None:
    return "the covariance matrix S" if s.gives(data) and centre(s) and divisor(s) != "1" else None


@S.teaches
def rank_to_keep(s: Scope) -> Trait | None:
    return None if S(s).is_symbolic else Trait("the rank of S", linalg.rank(S(s)))


total_variance: Quantity[Number] = DATA.given(
    "total_variance",
    Scalar(NOT_NEGATIVE),
    "the total variance",
    r"\operatorname{tr} S",
    "tr S, which is also the sum of the eigenvalues.",
)


def trace_of_S(s: Scope) -> Number:
    return S(s).trace()


@total_variance.worked
def explain_total_variance(s: Scope) -> Working:
    if not s.has(S):
        yield "The total variance is the sum of the eigenvalues."
        yield line.state(r"\operatorname{tr} S", total_variance(s))
        return
    yield "The total variance is the sum of the diagonal of $S$: what is lost if nothing is kept."
    diagonal = S(s).cells[:: d_x(s) + 1]
    formula, operands = written_sum("S", diagonal, r"\sum_j S_{jj}")
    entries: Operands = {f"S_{j}": Term(f"S_{j}{j}", entry) for j, entry in enumerate(diagonal, 1)}
    yield line(rf"\operatorname{{tr}} S = {formula}", **operands | entries)


rank: Quantity[int] = DATA.given(
    "rank", Count(0), "the rank of S", r"\operatorname{rank} S", "The rank of S: how many directions the points span."
)


def rank_of_S(s: Scope) -> int:
    return linalg.rank(S(s))


@rank.worked
def explain_rank(s: Scope) -> Working:
    spans = {0: "The points have no spread at all", 1: "Every point lies on one line"}
    ending = ", so a code of that width can lose nothing." if 0 < rank(s) < d_x(s) else "."
    span = spans.get(rank(s), f"The points span {rank(s)} directions")
    yield f"The rank counts the independent rows of $S$. {span}{ending}"
    yield line.state(r"\operatorname{rank} S", rank(s))
