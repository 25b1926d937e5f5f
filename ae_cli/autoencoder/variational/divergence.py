"""The code's distance from the prior, and the prior's from the code."""

from collections.abc import Callable

from ae_cli.autoencoder.conventions import in_log_unit, log_unit
from ae_cli.autoencoder.model.sampling import (
    covariance_at,
    has_independent_units,
    like_mu,
    log_variance,
    mu,
    variance,
)
from ae_cli.autoencoder.model.scale import over_points, point_weight
from ae_cli.autoencoder.model.specs import mu_head
from ae_cli.autoencoder.variational.gaussians import Gaussian
from ae_cli.autoencoder.variational.prior import prior, prior_of_width
from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, PerPoint, Scalar
from ae_cli.graph.working import Derivation, Operands, Term, Working, first_point, for_each_point, line, written_sum
from ae_cli.numeric import functions, linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import INFINITY, ONE, Number, total
from ae_cli.support.errors import Inapplicable, InputError

DIVERGENCE = Family("Variational", moves=True)
_MOST_ENTRIES_RECHECKED = 24

kl_weight: Quantity[Number] = DIVERGENCE.given(
    "kl_weight", Scalar(NOT_NEGATIVE), "the weight of the KL term", "beta", "Multiplies `kl` in `penalty`.", default=ONE
)


@kl_weight.defined
def define_kl_term(s: Scope) -> str:
    times = r"$\beta$ times " if s.gives(kl_weight) else ""
    source = "the prior" if s.gives(prior) else "$N(0, I)$"
    return f"The objective adds {times}the code's KL divergence from {source} to the loss."


@kl_weight.validated
def require_a_kl_term(s: Scope) -> None:
    if not s.anywhere(mu, mu_head, kl) and not s.is_mentioned("optimum"):
        raise InputError("`kl_weight` has no KL term to multiply", hint="add `mu` or `mu_head`, or leave it out")


def code_at(s: Scope, point: int) -> Gaussian:
    return Gaussian(mu(s).row(point), covariance_at(s, point))


def the_prior(s: Scope) -> Gaussian:
    return prior_of_width(s, mu(s).cols)


def goes_unit_by_unit(s: Scope) -> bool:
    return has_independent_units(s) and (not s.gives(prior) or linalg.is_diagonal(the_prior(s).covariance))


def _prior_rows(s: Scope) -> tuple[Matrix, Matrix]:
    """Its means and variances, at the shape of μ."""
    return the_prior(s).mean.repeated(mu(s).rows), linalg.diagonal_of(the_prior(s).covariance).repeated(mu(s).rows)


def _standard_term(mean: Number, spread: Number, log_spread: Number) -> Number:
    return (mean * mean + spread - 1 - log_spread) / 2


def _term(mean: Number, spread: Number, log_spread: Number, centre: Number, scale: Number) -> Number:
    return (((mean - centre) * (mean - centre) + spread) / scale - 1 - log_spread + functions.ln(scale)) / 2


def _terms(s: Scope, log_spreads: Matrix) -> Matrix:
    if not goes_unit_by_unit(s):
        raise Inapplicable("the units are correlated, so the divergence has no term for each", hint="ask for `kl`")
    s.require(prior)
    if not s.gives(prior):
        return mu(s).map(_standard_term, like_mu(s, variance), log_spreads) / log_unit(s)
    return mu(s).map(_term, like_mu(s, variance), log_spreads, *_prior_rows(s)) / log_unit(s)


def _first_moments(s: Scope) -> Operands:
    spread = Term(r"\sigma^2", like_mu(s, variance).row(0))
    means, scales = (rows.row(0) for rows in _prior_rows(s))
    logs = like_mu(s, log_variance).row(0)
    return {"mu_p": mu(s).row(0), "v": spread, "ell_p": logs, "m": means, "t": Term(r"\tau^2", scales)}


@DIVERGENCE.rule("kl_terms", PerPoint(bounds=EXTENDED), "the KL divergence of each unit", "k")
def kl_terms(s: Scope) -> Matrix:
    """Each unit's share of `kl`, where the code and the prior are both diagonal."""
    return _terms(s, like_mu(s, log_variance))


_AN_EXPECTATION = "The divergence is the mean, over the code $z$, of its log-density less the prior's."
_WHY_FROM_THE_STANDARD = Derivation(
    _AN_EXPECTATION,
    (
        r"k = \mathbb{E}\left[-\tfrac12 \ln \sigma^2 - \frac{(z - \mu)^2}{2 \sigma^2} + \frac{z^2}{2}\right]",
        r"\mathbb{E}(z - \mu)^2 = \sigma^2 \text{ and } \mathbb{E}\, z^2 = \mu^2 + \sigma^2, "
        r"\text{ so } k = \tfrac12 (\mu^2 + \sigma^2 - 1 - \ln \sigma^2)",
    ),
)
_WHY_FROM_ANY_PRIOR = Derivation(
    _AN_EXPECTATION,
    (
        r"k = \mathbb{E}\left[\tfrac12 \ln \frac{\tau^2}{\sigma^2} - \frac{(z - \mu)^2}{2 \sigma^2}"
        r" + \frac{(z - m)^2}{2 \tau^2}\right]",
        r"\mathbb{E}(z - \mu)^2 = \sigma^2 \text{ and } \mathbb{E}(z - m)^2 = (\mu - m)^2 + \sigma^2",
    ),
)


@kl_terms.worked
def explain_kl_terms(s: Scope) -> Working:
    if s.gives(prior):
        yield r"Each unit is measured against the prior's mean $m$ and variance $\tau^2$; $\ell$ is $\ln \sigma^2$."
        yield _WHY_FROM_ANY_PRIOR
        formula = "(divide((mu_p - m)^2 + v, t) - 1 - ell_p + ln(t)) / 2"
    else:
        yield r"Each unit pays for a mean away from 0 and a variance away from 1; $\ell$ is $\ln \sigma^2$."
        yield _WHY_FROM_THE_STANDARD
        formula = "(mu_p^2 + v - 1 - ell_p) / 2"
    yield first_point(mu(s).rows)(f"k_p = {in_log_unit(s, formula)}", **_first_moments(s))
    yield from for_each_point("k", kl_terms(s))


@kl_terms.slip("used ln σ for ln σ²")
def with_the_log_of_the_deviation(s: Scope) -> Matrix:
    return _terms(s, like_mu(s, log_variance) / 2)


@kl_terms.slip("lost the factor ½")
def terms_doubled(s: Scope) -> Matrix:
    return kl_terms(s) * 2


def summed_over_points(s: Scope, of_a_point: Callable[[int], Number], count: int) -> Number:
    """From natural logarithms to the problem's base, and over the points as `points` says."""
    return total(map(of_a_point, range(count))) * point_weight(s, count) / log_unit(s)


def explain_by_matrices(
    s: Scope, symbol: str, pairs: list[tuple[Gaussian, Gaussian]], names: tuple[str, str]
) -> Working:
    """The divergence of the first of each pair from the second."""
    (first, second), count = pairs[0], len(pairs)
    yield (
        rf"Let the {names[0]} have mean $a$ and covariance $A$, and the {names[1]} mean $c$ and covariance $C$, "
        "in $d$ dimensions."
    )
    if first.divergence_from(second).is_infinite:
        yield "One of them has no spread in some direction, so the divergence is infinite."
        yield line.state(symbol, INFINITY)
        return
    operands: Operands = {"a": first.mean, "A": first.covariance, "c": second.mean, "C": second.covariance}
    yield (spread := line("t = trace(inv(C) * A)", **operands))
    yield (offset := line("q = transpose(a - c) * inv(C) * (a - c)", **operands))
    yield (volume := line("r = det(C) / det(A)", **operands))
    parts: Operands = {"t": spread.result, "q": offset.result, "r": volume.result, "d": len(first.mean)}
    yield line(f"{'k_1' if count > 1 else symbol} = {in_log_unit(s, '(t + q - d + ln(r)) / 2')}", **parts)
    if count > 1:
        yield "That is for the first point. The others go the same way."
        formula, terms = written_sum("k", [a.divergence_from(c) / log_unit(s) for a, c in pairs], r"\sum k")
        yield line(f"{symbol} = {over_points(s, formula, count)}", n=count, **terms)


def _by_matrices(s: Scope) -> Number:
    return summed_over_points(s, lambda point: code_at(s, point).divergence_from(the_prior(s)), mu(s).rows)


@DIVERGENCE.rule("kl", Scalar(EXTENDED), "the KL divergence from N(0, I)", "KL")
def kl(s: Scope) -> Number:
    """KL(code ‖ prior), combined over the points as `points` says. From N(0, I) it is ½ Σ (μ² + σ² − 1 − ln σ²)."""
    return kl_terms(s).sum() * point_weight(s, kl_terms(s).rows) if goes_unit_by_unit(s) else _by_matrices(s)


@kl.titled
def title_kl(s: Scope) -> str | None:
    return "the KL divergence of the code from the prior" if s.gives(prior) else None


def _explain_sum(s: Scope, symbol: str, terms: Matrix) -> Working:
    yield "The units are independent, so their divergences add."
    formula, operands = written_sum("k", terms.cells, r"\sum k", spelled_out=terms.rows == 1)
    yield line(f"{symbol} = {over_points(s, formula, terms.rows)}", n=terms.rows, **operands)


@kl.worked
def explain_kl(s: Scope) -> Working:
    if goes_unit_by_unit(s):
        return _explain_sum(s, "KL", kl_terms(s))
    return explain_by_matrices(s, "KL", [(code_at(s, at), the_prior(s)) for at in range(mu(s).rows)], ("code", "prior"))


@kl.route("the divergence is not negative")
def kl_is_not_negative(s: Scope) -> bool:
    return kl(s) >= 0


@kl.route("the divergence unit by unit equals the formula for full covariances")
def kl_by_matrices(s: Scope) -> Number | None:
    is_of_use = goes_unit_by_unit(s) and len(mu(s)) <= _MOST_ENTRIES_RECHECKED and not s.gives(kl_terms)
    return _by_matrices(s) if is_of_use else None


@kl.slip("lost the factor ½")
def kl_doubled(s: Scope) -> Number:
    return kl(s) * 2


@kl.slip("averaged over the code's units instead of summing")
def kl_per_unit(s: Scope) -> Number:
    return kl(s) / mu(s).cols


@kl.slip("lost the sign")
def kl_negated(s: Scope) -> Number:
    return -kl(s)


def _reverse_term(mean: Number, spread: Number, log_spread: Number, centre: Number, scale: Number) -> Number:
    if log_spread.is_infinite:
        return INFINITY
    return (((mean - centre) * (mean - centre) + scale) / spread - 1 + log_spread - functions.ln(scale)) / 2


def _reverse_terms(s: Scope) -> Matrix:
    return mu(s).map(_reverse_term, like_mu(s, variance), like_mu(s, log_variance), *_prior_rows(s)) / log_unit(s)


def _reversed_by_matrices(s: Scope) -> Number:
    return summed_over_points(s, lambda point: the_prior(s).divergence_from(code_at(s, point)), mu(s).rows)


@DIVERGENCE.rule("reverse_kl", Scalar(EXTENDED), "the KL divergence of the prior from the code", "KL_rev")
def reverse_kl(s: Scope) -> Number:
    """KL(prior ‖ code), which is not `kl`."""
    return _reverse_terms(s).sum() * point_weight(s, mu(s).rows) if goes_unit_by_unit(s) else _reversed_by_matrices(s)


@reverse_kl.worked
def explain_reverse_kl(s: Scope) -> Working:
    if not goes_unit_by_unit(s) or reverse_kl(s).is_infinite:
        pairs = [(the_prior(s), code_at(s, at)) for at in range(mu(s).rows)]
        yield from explain_by_matrices(s, "KL_rev", pairs, ("prior", "code"))
        return
    yield r"Now the prior, with mean $m$ and variance $\tau^2$, is measured against the code; $\ell$ is $\ln \sigma^2$."
    formula = in_log_unit(s, "(divide((mu_p - m)^2 + t, v) - 1 + ell_p - ln(t)) / 2")
    yield first_point(mu(s).rows)(f"k_p = {formula}", **_first_moments(s))
    yield from _explain_sum(s, "KL_rev", _reverse_terms(s))


@reverse_kl.route("the divergence unit by unit equals the formula for full covariances")
def reverse_kl_by_matrices(s: Scope) -> Number | None:
    return _reversed_by_matrices(s) if goes_unit_by_unit(s) and len(mu(s)) <= _MOST_ENTRIES_RECHECKED else None


reverse_kl.slip("took the divergence the other way round")(kl)


@kl.slip("took the divergence the other way round")
def reversed_for_kl(s: Scope) -> Number | None:
    return reverse_kl(s) if s.gives(prior) or s.asks("reverse_kl") else None
