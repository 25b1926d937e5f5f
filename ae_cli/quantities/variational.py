"""The variational code: its moments, its sample, and its distance from the prior."""

from functools import partial
from typing import Any

from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, Grid, PerPoint, Scalar
from ae_cli.graph.working import Term, Working, first_point, for_each_point, line, written_sum
from ae_cli.numeric import functions
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.quantities.conventions import in_log_unit, log_unit
from ae_cli.quantities.network import E, d_z, encoder, log_variance_head, mu_head, tied
from ae_cli.quantities.scale import over_points, point_weight
from ae_cli.support.errors import InputError, Missing
from ae_cli.support.text import counted

VARIATIONAL = Family("Variational", follows_weights=True)
_SPREAD = PerPoint(bounds=NOT_NEGATIVE, is_shared=True)
_SPREADS = ("sigma", "variance", "log_variance", "log_variance_head")

mu: Quantity[Matrix] = VARIATIONAL.given(
    "mu", PerPoint(), "the mean of the code", "mu", "Given, or the output of `mu_head`.", replaces=("mu_head",)
)
log_variance: Quantity[Matrix] = VARIATIONAL.given(
    "log_variance",
    PerPoint(is_shared=True),
    "the log-variance of the code",
    "ell",
    "ln σ². Give one of `sigma`, `variance` and `log_variance`, or the layer `log_variance_head`.",
    replaces=_SPREADS,
)
epsilon: Quantity[Matrix] = VARIATIONAL.given(
    "epsilon", Grid(), "the standard normal draw", "epsilon", "A row for each point, or one list for all of them."
)
kl_weight: Quantity[Number] = VARIATIONAL.given(
    "kl_weight", Scalar(NOT_NEGATIVE), "the weight of the KL term", "beta", "Multiplies `kl` in `penalty`.", default=ONE
)


@kl_weight.defined
def _(s: Scope) -> str:
    times = r"$\beta$ times " * s.gives(kl_weight)
    return f"The objective adds {times}the code's KL divergence from $N(0, I)$ to the loss."


def is_variational(s: Scope) -> bool:
    return s.gives(mu, mu_head)


def _refuse_stray(piece: Quantity[Any], s: Scope) -> None:
    """Without a mean it would change nothing, unless something reads it or another part has one."""
    family = ("sigma", "variance", "log_variance") if piece.name in _SPREADS else (piece.name,)
    if not s.anywhere(mu, mu_head) and not s.is_mentioned(piece.name, *family):
        raise InputError(
            f"`{piece.name}` belongs to a variational code, which needs `mu` or `mu_head`; add that, or give "
            "`noise` for the variance of noise on the input"
        )


@kl_weight.validated
def require_a_kl_term(s: Scope) -> None:
    if not s.anywhere(mu, mu_head, kl) and not s.is_mentioned("kl_weight"):
        raise InputError("`kl_weight` has no KL term to multiply; add `mu` or `mu_head`, or leave it out")


@mu.validated
def refuse_an_idle_encoder(s: Scope) -> None:
    halves = [half for half in (E, encoder) if s.gives(half) and s.inherits(half) == s.inherits(mu)]
    is_read = s.is_mentioned("E", "layers", "parameters") or s.anywhere(mu_head, log_variance_head) or tied(s)
    if halves and not is_read:
        raise InputError(
            f"`mu` is given, so `{halves[0].name}` would not reach the code; write the layer as `mu_head`, "
            "or leave one of them out"
        )


@d_z.way
def _(s: Scope) -> int:
    return mu(s).cols


@VARIATIONAL.rule("variance", _SPREAD, "the variance of the code", r"\sigma^2", replaces=_SPREADS)
def variance(s: Scope) -> Matrix:
    """σ², for each unit of the code."""
    if s.gives(sigma):
        return sigma(s).times(sigma(s))
    if s.gives(log_variance, log_variance_head):
        return log_variance(s).map(functions.exp)
    raise Missing("it needs the spread of the code; add `sigma`, `variance` or `log_variance` under `given`")


@variance.worked
def _(s: Scope) -> Working:
    at, shown = first_point(variance(s).rows), r"\sigma_1^2" if variance(s).rows > 1 else r"\sigma^2"
    if s.gives(sigma):
        yield "The variance is the square of the standard deviation."
        yield at(f"{shown} = hadamard(sigma_p, sigma_p)", sigma_p=sigma(s).row(0))
    else:
        yield "The model gives $\\ell = \\ln \\sigma^2$, which may have either sign; its exponential is the variance."
        yield at(f"{shown} = exp(ell_p)", ell_p=log_variance(s).row(0))
    yield from for_each_point(r"\sigma^2", variance(s))


@variance.slip("took σ for σ²")
def _(s: Scope) -> Matrix:
    return variance(s).map(functions.sqrt)


@VARIATIONAL.rule("sigma", _SPREAD, "the standard deviation of the code", "sigma", replaces=_SPREADS)
def sigma(s: Scope) -> Matrix:
    """σ, for each unit of the code."""
    return variance(s).map(functions.sqrt)


@sigma.worked
def _(s: Scope) -> Working:
    at = first_point(sigma(s).rows)
    if s.gives(variance) or s.asks("variance"):
        yield "The standard deviation is the root of the variance."
        yield at("sigma_p = sqrt(v)", v=Term(r"\sigma^2", variance(s).row(0)))
    else:
        yield "From $\\ell = \\ln \\sigma^2$, halve and then exponentiate to get the standard deviation."
        yield at("sigma_p = exp(ell_p / 2)", ell_p=log_variance(s).row(0))
    yield from for_each_point("sigma", sigma(s))


@sigma.slip("took σ² for σ")
def _(s: Scope) -> Matrix:
    return variance(s)


@variance.slip("took the variance for σ, and squared it")
def _(s: Scope) -> Matrix:
    return variance(s).times(variance(s))


for _piece in (sigma, variance, log_variance, log_variance_head, epsilon):
    _piece.validated(partial(_refuse_stray, _piece))


@log_variance.way
def _(s: Scope) -> Matrix:
    if not s.gives(sigma, variance):
        raise Missing("it needs the spread of the code; add `sigma`, `variance` or `log_variance` under `given`")
    return variance(s).map(functions.ln)


@log_variance.worked
def _(s: Scope) -> Working:
    if s.gives(log_variance_head):
        return
    yield "Take the natural logarithm of each variance."
    yield first_point(variance(s).rows)("ell_p = ln(v)", v=Term(r"\sigma^2", variance(s).row(0)))
    yield from for_each_point("ell", log_variance(s))


def like_mu(s: Scope, quantity: Quantity[Matrix]) -> Matrix:
    """One of the code's matrices at the shape of μ: one number or one row may stand for all."""
    matrix, (rows, cols) = quantity(s), mu(s).shape
    if matrix.shape == (rows, cols) or (matrix.rows == 1 and len(matrix) == rows and cols == 1):
        return matrix.reshaped(rows, cols)
    if matrix.rows == 1 and matrix.cols in (1, cols):
        return Matrix(rows, cols, matrix.cells * (rows * cols // matrix.cols))
    raise InputError(
        f"the shapes do not fit: `{quantity.name}` is {matrix.size_in_words}, but `mu` has "
        f"{counted(rows, 'row')} of {cols}; make them agree",
        s.place(quantity, sigma, variance, log_variance, log_variance_head),
    )


@VARIATIONAL.rule("sample", PerPoint(), "the sampled code", "z")
def sample(s: Scope) -> Matrix:
    """μ + σ ε, which feeds the decoder."""
    return mu(s) + like_mu(s, sigma).times(like_mu(s, epsilon))


@sample.worked
def _(s: Scope) -> Working:
    yield "Scale and shift the draw $\\epsilon$. All the chance is in $\\epsilon$, so gradients can reach the moments."
    rows = {f"{each.name}_p": like_mu(s, each).row(0) for each in (mu, sigma, epsilon)}
    yield first_point(mu(s).rows)("z_p = mu_p + hadamard(sigma_p, epsilon_p)", **rows)
    yield from for_each_point("z", sample(s))


def _unit_kl(mean: Number, spread: Number, log_spread: Number) -> Number:
    return (mean * mean + spread - 1 - log_spread) / 2


@VARIATIONAL.step("the KL divergence of each unit")
def unit_kls(s: Scope) -> Matrix:
    return mu(s).map(_unit_kl, like_mu(s, variance), like_mu(s, log_variance)) / log_unit(s)


@unit_kls.worked
def _(s: Scope) -> Working:
    yield "Each unit pays for a mean away from 0 and a variance away from 1; $\\ell$ is $\\ln \\sigma^2$."
    formula = in_log_unit(s, "(mu_p^2 + v - 1 - ell_p) / 2")
    spread, logs = Term(r"\sigma^2", like_mu(s, variance).row(0)), like_mu(s, log_variance).row(0)
    yield first_point(mu(s).rows)(f"k_p = {formula}", mu_p=mu(s).row(0), v=spread, ell_p=logs)
    yield from for_each_point("k", unit_kls(s))


@unit_kls.slip("used ln σ for ln σ²")
def _(s: Scope) -> Matrix:
    return mu(s).map(_unit_kl, like_mu(s, variance), like_mu(s, log_variance) / 2) / log_unit(s)


@VARIATIONAL.rule("kl", Scalar(EXTENDED), "the KL divergence from N(0, I)", "KL")
def kl(s: Scope) -> Number:
    """½ Σ (μ² + σ² − 1 − ln σ²) over the code, combined over the points as `points` says."""
    return unit_kls(s).sum() * point_weight(s, mu(s).rows)


@kl.worked
def _(s: Scope) -> Working:
    yield "The units are independent, so their divergences add."
    formula, operands = written_sum("k", unit_kls(s).cells, r"\sum k", spelled_out=mu(s).rows == 1)
    yield line(f"KL = {over_points(s, formula, mu(s).rows)}", n=mu(s).rows, **operands)


@kl.route("the divergence is not negative")
def _(s: Scope) -> bool:
    return kl(s) >= 0


@kl.slip("lost the factor ½")
def _(s: Scope) -> Number:
    return kl(s) * 2


@kl.slip("averaged over the code's units instead of summing")
def _(s: Scope) -> Number:
    return kl(s) / mu(s).cols


@kl.slip("lost the sign")
def _(s: Scope) -> Number:
    return -kl(s)
