"""The code's distance from the prior."""

from ae_cli.autoencoder.conventions import in_log_unit, log_unit
from ae_cli.autoencoder.model.sampling import like_mu, log_variance, mu, variance
from ae_cli.autoencoder.model.scale import over_points, point_weight
from ae_cli.autoencoder.model.specs import mu_head
from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, Scalar
from ae_cli.graph.working import Term, Working, first_point, for_each_point, line, written_sum
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.support.errors import InputError

DIVERGENCE = Family("Variational", moves=True)

kl_weight: Quantity[Number] = DIVERGENCE.given(
    "kl_weight", Scalar(NOT_NEGATIVE), "the weight of the KL term", "beta", "Multiplies `kl` in `penalty`.", default=ONE
)


@kl_weight.defined
def define_kl_term(s: Scope) -> str:
    times = r"$\beta$ times " if s.gives(kl_weight) else ""
    return f"The objective adds {times}the code's KL divergence from $N(0, I)$ to the loss."


@kl_weight.validated
def require_a_kl_term(s: Scope) -> None:
    if not s.anywhere(mu, mu_head, kl) and not s.is_mentioned("kl_weight"):
        raise InputError("`kl_weight` has no KL term to multiply", hint="add `mu` or `mu_head`, or leave it out")


def _unit_kl(mean: Number, spread: Number, log_spread: Number) -> Number:
    return (mean * mean + spread - 1 - log_spread) / 2


@DIVERGENCE.intermediate("the KL divergence of each unit")
def unit_kls(s: Scope) -> Matrix:
    return mu(s).map(_unit_kl, like_mu(s, variance), like_mu(s, log_variance)) / log_unit(s)


@unit_kls.worked
def explain_unit_kls(s: Scope) -> Working:
    yield r"Each unit pays for a mean away from 0 and a variance away from 1; $\ell$ is $\ln \sigma^2$."
    formula = in_log_unit(s, "(mu_p^2 + v - 1 - ell_p) / 2")
    spread, logs = Term(r"\sigma^2", like_mu(s, variance).row(0)), like_mu(s, log_variance).row(0)
    yield first_point(mu(s).rows)(f"k_p = {formula}", mu_p=mu(s).row(0), v=spread, ell_p=logs)
    yield from for_each_point("k", unit_kls(s))


@unit_kls.slip("used ln σ for ln σ²")
def with_the_log_of_the_deviation(s: Scope) -> Matrix:
    return mu(s).map(_unit_kl, like_mu(s, variance), like_mu(s, log_variance) / 2) / log_unit(s)


@DIVERGENCE.rule("kl", Scalar(EXTENDED), "the KL divergence from N(0, I)", "KL")
def kl(s: Scope) -> Number:
    """½ Σ (μ² + σ² − 1 − ln σ²) over the code, combined over the points as `points` says."""
    return unit_kls(s).sum() * point_weight(s, mu(s).rows)


@kl.worked
def explain_kl(s: Scope) -> Working:
    yield "The units are independent, so their divergences add."
    formula, operands = written_sum("k", unit_kls(s).cells, r"\sum k", spelled_out=mu(s).rows == 1)
    yield line(f"KL = {over_points(s, formula, mu(s).rows)}", n=mu(s).rows, **operands)


@kl.route("the divergence is not negative")
def kl_is_not_negative(s: Scope) -> bool:
    return kl(s) >= 0


@kl.slip("lost the factor ½")
def kl_doubled(s: Scope) -> Number:
    return kl(s) * 2


@kl.slip("averaged over the code's units instead of summing")
def kl_per_unit(s: Scope) -> Number:
    return kl(s) / mu(s).cols


@kl.slip("lost the sign")
def kl_negated(s: Scope) -> Number:
    return -kl(s)
