"""The points, and what follows from them alone."""

import operator
from collections.abc import Mapping
from typing import Any

from ae_cli.autoencoder.conventions import CONVENTIONS, divisor
from ae_cli.formula import values
from ae_cli.formula.values import Value
from ae_cli.graph.quantity import Convention, Family, Quantity, Trait
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, POSITIVE, Context, Count, Flag, Grid, PerPoint, Scalar, Vector, Word
from ae_cli.graph.working import Operands, Term, Working, first_point, for_each_point, line, written_sum
from ae_cli.numeric import functions, linalg, spelling, symbolic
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


class _Standardising(Word):
    def accept(self, value: Value, s: Context) -> Any:
        if values.word(value) in ("true", "yes"):
            hint = "write `n`, as scikit-learn does, or `n-1`, as R and pandas do"
            raise Misfit("must say what a deviation's sum of squares is divided by", hint=hint)
        return super().accept("false" if values.word(value) == "no" else value, s)


def _state_standardising(setting: str) -> str:
    over = {"false": "", "n": "n", "n-1": "n − 1"}[setting]
    return over and f"Each column is centred and divided by its standard deviation, taken over {over}."


def _standardising_mistakes(s: Scope) -> Mapping[str, str]:
    return {"n": "took the deviations over n, not n − 1", "n-1": "took the deviations over n − 1, not n"}


standardise: Convention[str] = Convention(
    "standardise",
    CONVENTIONS,
    _Standardising("false", "n", "n-1"),
    doc="Centre each column, and divide it by its deviation over this divisor. Also spelled `standardize`.",
    default="false",
    spellings=("standardize",),
    in_words=_state_standardising,
    mistakes=_standardising_mistakes,
    since="0.2",
)


def standardises(s: Scope) -> bool:
    return s.gives(standardise) and standardise(s) != "false"


@standardise.validated
def refuse_standardising_without_centring(s: Scope) -> None:
    if standardises(s) and s.gives(centre) and not centre(s) and s.inherits(centre) == s.inherits(standardise):
        raise InputError("`standardise` subtracts the mean, but `centre` is false", hint="leave `centre` out")


def centres(s: Scope) -> bool:
    """Whether the mean is taken off before encoding and put back after decoding. Standard units have none."""
    return not standardises(s) and centre(s)


def _deviation_divisor(s: Scope) -> int:
    if not standardises(s):
        hint = "add `conventions: {standardise: n}` or `n-1`"
        raise Missing("it needs to know what a deviation's sum of squares is divided by", hint=hint)
    return n(s) if standardise(s) == "n" else n(s) - 1


def _offsets(s: Scope) -> Matrix:
    return data(s) - mean(s).repeated(n(s))


@DATA.rule("deviations", Vector("d_x", POSITIVE), "the standard deviation of each column", "sigma_x", since="0.2")
def deviations(s: Scope) -> Matrix:
    """Each column's standard deviation, over the divisor that `standardise` names."""
    count, squares = _deviation_divisor(s), _offsets(s).times(_offsets(s)).column_sums()
    for column, cell in enumerate(squares.cells, 1):
        if symbolic.is_zero(cell):
            cause = f"column {column} of the data never changes, so it has no deviation to divide by"
            raise InputError(cause, s.place(data), "leave it out, or use `centre` in place of `standardise`")
    return (squares / count).map(functions.sqrt)


@deviations.validated
def refuse_deviations_that_divide_nothing(s: Scope) -> None:
    if not standardises(s):
        hint = "add `conventions: {standardise: n}` or `n-1`, or leave it out"
        raise InputError("`deviations` is given, but nothing is divided by it", hint=hint)


@deviations.worked
def explain_deviations(s: Scope) -> Working:
    yield "In each column, add up the squared offsets from the mean, divide, and take the root."
    squares = Term(r"\sum_i (x_i - \bar{x})^2", _offsets(s).times(_offsets(s)).column_sums())
    yield line(f"sigma_x = sqrt(squares / {'n' if standardise(s) == 'n' else '(n - 1)'})", squares=squares, n=n(s))


@deviations.slip("gave the variances, not their roots")
def variances_for_deviations(s: Scope) -> Matrix:
    return deviations(s).times(deviations(s))


def in_standard_units(s: Scope, points: Matrix) -> Matrix:
    scales = deviations(s).map(Number.reciprocal).repeated(points.rows)
    return (points - mean(s).repeated(points.rows)).times(scales)


@DATA.rule("standardised", PerPoint("d_x"), "the standardised point[s]", "xcheck", since="0.2")
def standardised(s: Scope) -> Matrix:
    """The points in standard units: each less `mean`, over `deviations`."""
    return in_standard_units(s, data(s))


def explain_standardising(s: Scope, symbol: str, source: str, points: Matrix) -> Working:
    yield "Take off the mean, and divide each entry by its column's deviation."
    operands: Operands = {source: points.row(0), "xbar": mean(s), "sigma_x": deviations(s)}
    yield first_point(points.rows)(f"{symbol} = divide({source} - xbar, sigma_x)", **operands)


def in_the_datas_units(s: Scope, points: Matrix) -> Matrix:
    return points.times(deviations(s).repeated(points.rows)) + mean(s).repeated(points.rows)


def explain_restoring(s: Scope, points: Matrix) -> Working:
    yield "Undo the standardising: multiply by each column's deviation, and add its mean."
    operands: Operands = {"xhat_p": points.row(0), "sigma_x": deviations(s), "xbar": mean(s)}
    yield first_point(points.rows)("xhat_raw_p = hadamard(xhat_p, sigma_x) + xbar", **operands)


def state_the_units(s: Scope) -> str | None:
    return "Reconstructions and errors are in standard units." if standardises(s) else None


@standardised.worked
def explain_standardised(s: Scope) -> Working:
    yield from explain_standardising(s, "xcheck_p", "x_p", data(s))
    yield from for_each_point("xcheck", standardised(s))


@standardised.route("each standardised column has mean 0 and variance 1")
def columns_are_standard(s: Scope) -> bool | None:
    if s.gives(mean, deviations):
        return None
    variances = standardised(s).times(standardised(s)).column_sums() / _deviation_divisor(s)
    return standardised(s).column_sums().is_negligible() and variances.map(lambda v: v - 1).is_negligible()


def seen_points(s: Scope) -> Matrix:
    """The points that a reconstruction is compared with."""
    return standardised(s) if standardises(s) else data(s)


def target_symbol(s: Scope) -> str:
    return "xcheck_p" if standardises(s) else "x_p"


def less_mean(s: Scope, points: Matrix) -> Matrix:
    """The points as the model sees them."""
    if standardises(s):
        return in_standard_units(s, points)
    if not centre(s):
        return points
    return points - Matrix.filled(points.rows, 1, ONE) @ mean(s).reshaped(1, points.cols)


@DATA.intermediate("the centred points")
def centred(s: Scope) -> Matrix:
    if standardises(s):
        return standardised(s)
    if centre(s) and n(s) == 1 and s.inherits(centre) and not s.inherits(data):
        hint = "give it as `new_data` at the top, or subtract `main.mean` and set `conventions: {centre: false}` here"
        raise InputError("this part's one point would be centred on itself", s.place(data), hint)
    return less_mean(s, data(s))


@centred.worked
def explain_centring(s: Scope) -> Working:
    if centres(s):
        yield "The model works on each point's offset from the mean."
        yield first_point(n(s))("xcheck_p = x_p - xbar", x_p=data(s).row(0), xbar=mean(s))
        yield from for_each_point("xcheck", centred(s))


def is_shifted(s: Scope) -> bool:
    """Whether the model sees the points less their mean, in either way."""
    return standardises(s) or centre(s)


def centred_symbol(s: Scope) -> str:
    return "xcheck_p" if is_shifted(s) else "x_p"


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
    if standardises(s) and not s.stands_in(standardised):
        # The roots come in last, so that the diagonal stays exact.
        scales = deviations(s).T @ deviations(s)
        return (_offsets(s).T @ _offsets(s) / divisor_value(s)).map(operator.truediv, scales)
    if not standardises(s) and not s.gives(centre) and not linalg.is_zero(data(s).column_sums()):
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
    rows = "centred points" if is_shifted(s) else "points"
    yield (
        f"Put the {rows} in the rows of $X$. Entry $(j, k)$ of $X^\\top X$ adds "
        "up coordinate $j$ times coordinate $k$ over the points; $S$ holds all that a linear model can learn from them."
    )
    points = centred(s)
    if standardises(s):
        yield "They are in standard units, so no column counts for more than another."
    if len(points) <= _MOST_ENTRIES_MULTIPLIED_OUT:
        yield line(f"S = {over_the_divisor(s, 'transpose(X) * X')}", X=points, n=n(s))
    else:
        yield line(f"S = {over_the_divisor(s, 'gram')}", gram=Term(r"X^\top X", points.T @ points), n=n(s))


@S.titled
def title_S(s: Scope) -> str | None:
    if standardises(s):
        return "the correlation matrix S" if standardise(s) == divisor(s) else None
    return "the covariance matrix S" if s.gives(data) and centre(s) and divisor(s) != "1" else None


@S.teaches
def rank_to_keep(s: Scope) -> Trait | None:
    if S(s).is_symbolic:
        return None
    if not s.gives(S):
        return Trait("the rank of S", linalg.rank(S(s)))
    is_round = linalg.equal(S(s), Matrix.identity(d_x(s)) * S(s)[0, 0])
    return Trait("the rank of S, and whether it is a multiple of I", (linalg.rank(S(s)), is_round))


total_variance: Quantity[Number] = DATA.given(
    "total_variance",
    Scalar(NOT_NEGATIVE),
    "the total variance",
    r"\operatorname{tr} S",
    "tr S, which is also the sum of the eigenvalues.",
)


def _is_a_standard_variance(s: Scope, variance: Number) -> bool:
    """1, or what it becomes when the deviations and S have different divisors. A given may have been rounded."""
    possible = [ONE]
    if standardise(s) != divisor(s):
        if not s.has(n):
            return variance * 2 >= 1 and (divisor(s) == "1" or variance <= 2)
        possible.append(Number.of(_deviation_divisor(s)) / divisor_value(s))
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
        raise InputError(cause, hint=hint)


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
