"""The variational code: its moments, and the sample that is drawn from them."""

from functools import partial
from typing import Any

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.moments import as_a_covariance
from ae_cli.autoencoder.data.points import data
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.model.network import E, head_nodes
from ae_cli.autoencoder.model.specs import encoder, log_variance_head, mu_head, tied
from ae_cli.formula.values import Value
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Flag, Grid, PerPoint, PerPointOrShared
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, Missing, Unsuited
from ae_cli.support.text import counted

SAMPLING = Family("Variational", recomputed_on_override=True)


def _width(s: Scope) -> int | None:
    return mu(s).cols if s.has(mu) else None


_SPREAD = PerPointOrShared(_width, NOT_NEGATIVE)
_SPREADS = ("sigma", "variance", "log_variance", "log_variance_head", "log_sigma", "code_covariance")


def _has_no_mean_head(s: Scope) -> bool:
    return not s.gives(mu_head)


def _has_no_spread_head(s: Scope) -> bool:
    return not s.gives(log_variance_head)


class _Means(PerPoint):
    def accept(self, value: Value, s: Any) -> Matrix:
        means = super().accept(value, s)
        if len(means) == 1 and s.gives(d_z):
            limits.DIMENSION.enforce(d_z(s))
            return Matrix.filled(1, d_z(s), means.cells[0])
        return means


mu: Quantity[Matrix] = SAMPLING.given(
    "mu",
    _Means(),
    "the code's mean",
    "mu",
    "The mean of the code: given, or the output of `mu_head`. Beside `d_z`, one number is that of every unit.",
    replaces=("mu_head",),
    is_an_input=_has_no_mean_head,
)
log_variance: Quantity[Matrix] = SAMPLING.given(
    "log_variance",
    PerPointOrShared(_width),
    "the code's log-variance",
    "ell",
    "ln σ². Give the spread in any one of its five forms, or by the layer `log_variance_head`.",
    replaces=_SPREADS,
    is_an_input=_has_no_spread_head,
)
epsilon: Quantity[Matrix] = SAMPLING.given(
    "epsilon",
    Grid(),
    "the standard normal draw",
    "epsilon",
    "The standard normal draw: a row for each point, or one list for all of them.",
)


def is_variational(s: Scope) -> bool:
    return s.gives(mu, mu_head)


def has_no_encoder(s: Scope) -> bool:
    return not s.gives(E, encoder, mu_head, log_variance_head)


def _has_no_written_code(s: Scope) -> bool:
    return not s.gives(mu, mu_head, E, encoder)


@SAMPLING.rule("variational", Flag(), "a variational code", is_open=_has_no_written_code)
def variational(s: Scope) -> bool:
    """Whether the code has a mean and a spread. Beside `widths`, it counts the layer into the code twice."""
    return is_variational(s)


@mu.validated
def refuse_an_idle_encoder(s: Scope) -> None:
    halves = [half for half in (E, encoder) if s.gives(half) and s.inherits(half) == s.inherits(mu)]
    is_read = s.is_mentioned("E", "layers", "parameters") or s.anywhere(mu_head, log_variance_head) or tied(s)
    if halves and not is_read:
        hint = "write the layer as `mu_head`, or leave one of them out"
        raise Unsuited(f"`mu` is given, so `{halves[0].name}` would not reach the code", hint=hint)


_A_SPREAD = {"replaces": _SPREADS, "is_an_input": _has_no_spread_head}


def _is_from_its_head(s: Scope) -> bool:
    """A spread that is given beside such a head only repeats what the head gives at the start."""
    return s.gives(log_variance_head) and s.has(data) and head_nodes(s)[-1].layer.has_values


def _no_spread() -> Missing:
    return Missing("it needs the spread of the code", hint="add `sigma`, `variance` or `log_variance` under `given`")


@SAMPLING.formula("variance", _SPREAD, "the code's variance", "sigma^2", **_A_SPREAD)
def variance(s: Scope) -> Formula:
    """σ², for each unit: a row for each point, or one for all."""
    if s.gives(sigma) and not _is_from_its_head(s):
        return Formula("hadamard(sigma[p], sigma[p])", "The variance is the square of the standard deviation.")
    if s.gives(log_variance, log_variance_head, log_sigma):
        return Formula(
            "exp(log_variance[p])",
            "The model gives {log_variance = ln(variance)}, which may have either sign; its exponential is the "
            "variance.",
        )
    if s.gives(code_covariance):
        return Formula("diag(code_covariance)", "The variances are on the diagonal of the covariance.")
    raise _no_spread()


variance.add_slips(
    slips.rooted("took {sigma} for {variance}"), slips.squared("took the variance for {sigma}, and squared it")
)


@SAMPLING.formula("sigma", _SPREAD, "the code's standard deviation", "sigma", **_A_SPREAD)
def sigma(s: Scope) -> Formula:
    """σ, for each unit of the code."""
    if s.gives(variance, code_covariance) or s.asks("variance"):
        return Formula("sqrt(variance[p])", "The standard deviation is the root of the variance.")
    sentence = "From {log_variance = ln(variance)}, halve and then exponentiate to get the standard deviation."
    return Formula("exp(log_variance[p] / 2)", sentence)


sigma.add_slips(Formula("variance", "took {variance} for {sigma}"))


@log_variance.by_formula
def log_of_the_variance(s: Scope) -> Formula:
    if _is_from_its_head(s) or not s.gives(log_sigma, sigma, variance, code_covariance):
        raise _no_spread()
    if s.gives(log_sigma):
        return Formula("2 * log_sigma[p]", "Squaring {sigma} doubles its logarithm.")
    return Formula("ln(variance[p])", "Take the natural logarithm of each variance.")


@SAMPLING.formula(
    "log_sigma", PerPointOrShared(_width), "the logarithm of the code's deviation", "ln(sigma)", **_A_SPREAD
)
def log_sigma(s: Scope) -> Formula:
    """ln σ, for each unit of the code."""
    return Formula("log_variance[p] / 2", "Taking the root halves the logarithm.")


log_variance.add_slips(Formula("log_sigma", "took {log_sigma} for {ln(variance)}"), when=lambda s: s.gives(log_sigma))


@SAMPLING.formula("code_covariance", Grid(check=as_a_covariance), "the covariance of the code", "Sigma", **_A_SPREAD)
def code_covariance(s: Scope) -> Formula:
    """The code's spread as a full matrix, the same for every point. It serves `kl`, `reverse_kl` and the ELBO."""
    rows = like_mu(s, variance).each_row()
    if not all(linalg.equal(row, rows[0]) for row in rows):
        cause = "the points' codes differ in spread, so they have no one covariance"
        raise Inapplicable(cause, hint="ask for `variance`")
    sentence = "The units are independent, so the covariance has their variances on its diagonal."
    return Formula("diag(variance)", sentence, variance=rows[0])


def has_independent_units(s: Scope) -> bool:
    return not s.gives(code_covariance) or linalg.is_diagonal(covariance_at(s, 0))


def covariance_at(s: Scope, point: int) -> Matrix:
    if not s.gives(code_covariance):
        return Matrix.diagonal(like_mu(s, variance).row(point).cells)
    if code_covariance(s).cols != mu(s).cols:
        cause = f"`code_covariance` is {code_covariance(s).size_in_words}, but the code has width {mu(s).cols}"
        raise Unsuited(f"the shapes do not fit: {cause}", s.place(code_covariance), "make them agree")
    return code_covariance(s)


def require_independent_units(s: Scope, what: str) -> None:
    if not has_independent_units(s):
        cause = f"{what} needs a σ for each unit, and `code_covariance` is not diagonal"
        raise Inapplicable(cause, s.place(code_covariance))


def refuse_without_a_mean(piece: Quantity[Any], s: Scope) -> None:
    """It would change nothing, unless another form of it is asked for or another part has one."""
    other_forms = set(_SPREADS) - {each.name for each in s.setup.stated} if piece.name in _SPREADS else ()
    if not s.anywhere(mu, mu_head) and not s.is_mentioned(*other_forms):
        raise Unsuited(
            f"`{piece.name}` belongs to a variational code, which needs `mu` or `mu_head`",
            hint="add that, or give `noise` for noise on the input, or put a name of your own under `let`",
        )


for _piece in (sigma, variance, log_variance, log_variance_head, log_sigma, code_covariance, epsilon):
    _piece.validated(partial(refuse_without_a_mean, _piece))


def like_mu(s: Scope, quantity: Quantity[Matrix]) -> Matrix:
    """One of the code's matrices at the shape of μ: one row may stand for all points, one column for all units."""
    matrix, (rows, cols) = quantity(s), mu(s).shape
    if matrix.shape == (rows, cols) or (matrix.rows == 1 and len(matrix) == rows and cols == 1):
        return matrix.reshaped(rows, cols)
    if matrix.shape == (rows, 1) and quantity is not epsilon:
        return Matrix(rows, cols, [cell for cell in matrix.cells for _ in range(cols)])
    if matrix.rows == 1 and matrix.cols in (1, cols):
        return Matrix(rows, cols, matrix.cells * (rows * cols // matrix.cols))
    raise Unsuited(
        f"the shapes do not fit: `{quantity.name}` is {matrix.size_in_words}, but `mu` has "
        f"{counted(rows, 'row')} of {cols}",
        s.place(quantity, sigma, variance, log_variance, log_variance_head),
        hint="make them agree",
    )


@SAMPLING.formula("sample", PerPoint(), "the sampled code", "codes", is_an_input=has_no_encoder)
def sample(s: Scope) -> Formula:
    """μ + σ ε, which feeds the decoder."""
    s.require(mu)
    require_independent_units(s, "a draw of the code")
    return Formula(
        "mu[p] + hadamard(sigma[p], epsilon[p])",
        "Scale and shift the draw {epsilon}. All the chance is in {epsilon}, so gradients can reach the moments.",
        sigma=like_mu(s, sigma),
        epsilon=like_mu(s, epsilon),
    )
