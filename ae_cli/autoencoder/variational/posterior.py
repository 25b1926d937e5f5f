"""What is known exactly of a linear Gaussian decoder: the evidence, the posterior, and the bound's gap."""

from typing import NamedTuple

from ae_cli.autoencoder.data.moments import as_a_covariance
from ae_cli.autoencoder.data.points import mean, n
from ae_cli.autoencoder.data.standardising import centres, seen_points
from ae_cli.autoencoder.losses.loss import require_squared
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.model.expectation import averages_over_the_code, decoder_map
from ae_cli.autoencoder.model.network import decoder_nodes, require_comparable
from ae_cli.autoencoder.variational.bound import elbo, gaussian_variance
from ae_cli.autoencoder.variational.divergence import (
    by_matrices,
    code_at,
    point_by_point,
)
from ae_cli.autoencoder.variational.gaussians import Gaussian
from ae_cli.autoencoder.variational.prior import prior, prior_of_width
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, Grid, PerPoint, Scalar, Vector
from ae_cli.graph.working import Idea, Operands, Term
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Unsuited

POSTERIOR = Family("Variational", recomputed_on_override=True)


class LinearGaussian(NamedTuple):
    """x = D z + offset + noise, with z drawn from the prior."""

    D: Matrix
    offset: Matrix
    variance: Number
    prior: Gaussian

    def likelihood(self, code: Matrix) -> Gaussian:
        return Gaussian((code @ self.D.T).flattened() + self.offset, Matrix.identity(self.D.rows) * self.variance)

    @property
    def evidence_covariance(self) -> Matrix:
        return self.D @ self.prior.covariance @ self.D.T + Matrix.identity(self.D.rows) * self.variance


def model_of(s: Scope) -> LinearGaussian:
    require_squared(s, "a Gaussian decoder")
    D, variance = decoder_map(s), gaussian_variance(s)
    require_comparable(s)
    offset = Matrix.filled(1, D.cols)
    for each in decoder_nodes(s):
        offset = each.layer.forward(offset)
    offset = offset.flattened() + mean(s) if centres(s) else offset.flattened()
    return LinearGaussian(D, offset, variance, prior_of_width(s, D.cols))


def _operands(s: Scope) -> Operands:
    model = model_of(s)
    named: Operands = {"I": Matrix.identity(model.D.cols), "D": model.D, "b": Term("layers.b", model.offset)}
    return named | {"m": model.prior.mean, "Pi": model.prior.covariance}


def _setting(s: Scope) -> str:
    offset = "" if linalg.is_zero(model_of(s).offset) else " + layers.b"
    moments = ", and the prior has mean {m} and covariance {Pi}" if s.gives(prior) else ""
    return f"The decoder's output is {slot('D * codes' + offset)} with noise of variance {{decoder_variance}}{moments}."


def _less_the_offset(s: Scope, point: str) -> str:
    return point if linalg.is_zero(model_of(s).offset) else f"({point} - b)"


@POSTERIOR.formula(
    "posterior.covariance", Grid(check=as_a_covariance), "the covariance of the posterior", "code_covariance[post]"
)
def posterior_covariance(s: Scope) -> Formula:
    """The covariance of p(z | x) for a linear Gaussian decoder. It is the same for every point."""
    precision = f"Lambda = {'inv(Pi)' if s.gives(prior) else 'I'} + transpose(D) * D / decoder_variance"
    sentence = f"{_setting(s)} Precisions add: the prior's, and what a point tells about its code."
    return Formula("inv(Lambda)", sentence, Lambda=Formula(precision, **_operands(s)))


@posterior_covariance.validated
def require_the_posterior_to_fit(s: Scope) -> None:
    if posterior_covariance(s).cols != d_z(s):
        cause = f"`posterior.covariance` is {posterior_covariance(s).size_in_words}, but the code has width {d_z(s)}"
        raise Unsuited(cause, hint="make them agree")


@posterior_covariance.satisfies("the posterior's covariance is the prior's, less what a point explains")
def covariance_by_conditioning(s: Scope) -> bool:
    model = model_of(s)
    shared = model.prior.covariance @ model.D.T
    explained = shared @ linalg.inverse(model.evidence_covariance) @ shared.T
    return (model.prior.covariance - explained - posterior_covariance(s)).is_negligible()


posterior_covariance.add_slips(Formula("inv(right)", "gave the precision, not its inverse"))


@POSTERIOR.formula("posterior.mu", PerPoint(), "the mean[s] of the posterior", "mu[post]")
def posterior_mu(s: Scope) -> Formula:
    """The mean of p(z | x), for each point."""
    pull = f"transpose(D) * {_less_the_offset(s, 'data[p]')} / decoder_variance" + (
        " + inv(Pi) * m" if s.gives(prior) else ""
    )
    sentence = "The point pulls the code towards what would explain it, and the prior holds it back."
    return Formula(f"posterior.covariance * ({pull})", sentence, data=seen_points(s), **_operands(s))


posterior_mu.add_slips(
    Formula("decoder_variance * right", "did not divide by the decoder's variance"), when=lambda s: not s.gives(prior)
)


def posterior_at(s: Scope, point: int) -> Gaussian:
    return Gaussian(posterior_mu(s).row(point), posterior_covariance(s))


def _log_evidence(s: Scope, of_a_point: str) -> Formula:
    """`of_a_point` is in the squared distance q, and the determinant Delta."""
    operands, size = _operands(s), model_of(s).D.rows
    spread = f"C = {'D * Pi' if s.gives(prior) else 'D'} * transpose(D) + decoder_variance * I_x"
    C = Formula(spread, I_x=Term("I", Matrix.identity(size)), **operands).evaluated(s)
    determinant, p = Formula("Delta = det(C)", C=C).evaluated(s), "[p]" if n(s) > 1 else ""
    offset = f"r{p} = {_less_the_offset(s, 'x')}{' - D * m' if s.gives(prior) else ''}"

    def at(point: int) -> Formula:
        r = Formula(offset, x=Term(f"data{p}", seen_points(s).row(point)), **operands).evaluated(s)
        q = Formula(f"q{p} = transpose(r) * inv(C) * r", r=r, C=C)
        return Formula(of_a_point, C, q=q, Delta=determinant, d_x=size)

    why = f"{_setting(s)} So a point is Gaussian too, with covariance {{C}}, and {{r}} is its offset from the mean."
    return point_by_point(s, "l", at, n(s), Idea(why))


@POSTERIOR.formula("log_evidence", Scalar(), "the log-evidence", "log_density(data)")
def log_evidence(s: Scope) -> Formula:
    """log p(x) for a linear Gaussian decoder, over the points as `points` says."""
    return _log_evidence(s, "-1 / 2 * (q + ln(Delta) + d_x * ln(2 * pi))")


@log_evidence.route("by Bayes' rule, the evidence is the likelihood times the prior over the posterior")
def evidence_by_bayes(s: Scope) -> Number:
    model = model_of(s)

    def of_a_point(point: int) -> Formula:
        code = posterior_mu(s).row(point)
        joint = model.likelihood(code).log_density(seen_points(s).row(point)) + model.prior.log_density(code)
        return stated(joint - posterior_at(s, point).log_density(code))

    return point_by_point(s, "l", of_a_point, n(s)).number(s)


log_evidence.slip("lost the 2π")(lambda s: _log_evidence(s, "-1 / 2 * (q + ln(Delta))"))
log_evidence.slip("left out the determinant")(lambda s: _log_evidence(s, "-1 / 2 * (q + d_x * ln(2 * pi))"))


@POSTERIOR.formula("elbo_gap", Scalar(EXTENDED), "the gap between the log-evidence and the ELBO", "gap")
def elbo_gap(s: Scope) -> Formula:
    """KL(code ‖ posterior): how far the exact ELBO lies below `log_evidence`."""
    gap = by_matrices(s, lambda point: (code_at(s, point), posterior_at(s, point)), "code", "posterior")
    return gap.introduced_by(Idea("The gap is the divergence of the code from the true posterior."))


@elbo_gap.route("the gap is the log-evidence less the ELBO")
def gap_by_subtraction(s: Scope) -> Number | None:
    return log_evidence(s) - elbo(s) if averages_over_the_code(s) else None


@elbo_gap.defined
@elbo_gap.commented
def comment_on_the_gap(s: Scope) -> str | None:
    if averages_over_the_code(s):
        return None
    return "The gap is that of the exact ELBO. The ELBO at one draw may lie on either side of the log-evidence."


@elbo_gap.slip("took the divergence the other way round")
def gap_reversed(s: Scope) -> Formula:
    return by_matrices(s, lambda point: (posterior_at(s, point), code_at(s, point)), "posterior", "code")


@elbo.satisfies("the ELBO is not above the log-evidence")
def elbo_is_a_bound(s: Scope) -> bool | None:
    if not averages_over_the_code(s):
        return None
    gap = log_evidence(s) - elbo(s)
    return gap.is_negligible() or gap > 0


@POSTERIOR.formula("best_code.mu", PerPoint(), "the mean[s] of the best diagonal code", "mu[best]")
def best_mu(s: Scope) -> Formula:
    """Of the diagonal code with the highest ELBO, for a linear Gaussian decoder: the posterior's."""
    sentence = Idea("The bound is highest where the code is nearest the posterior, so at its mean.")
    return Formula("posterior.mu[p]", sentence)


@POSTERIOR.formula("best_code.variance", Vector(), "the variances of the best diagonal code", "sigma[best]^2")
def best_variance(s: Scope) -> Formula:
    """The reciprocals of the diagonal of the posterior's precision."""
    sentence = Idea("Each unit takes the posterior's variance with the other units held still.")
    return Formula("divide(1, diag(inv(posterior.covariance)))", sentence)


best_variance.add_slips(Formula("diag(posterior.covariance)", "took the diagonal of the posterior's covariance"))
POSTERIOR.group("best_code", "its `mu` and `variance`", lambda s: [s.key(best_mu), s.key(best_variance)])
POSTERIOR.group("posterior", "its `mu` and `covariance`", lambda s: [s.key(posterior_mu), s.key(posterior_covariance)])
