"""The KL term of a variational model, as a penalty."""

from collections.abc import Sequence

from ae_cli.autoencoder.conventions import log_unit
from ae_cli.autoencoder.losses.scale import point_weight
from ae_cli.autoencoder.model.network import LOG_VARIANCE_HEAD, MU_HEAD, Name
from ae_cli.autoencoder.model.sampling import (
    epsilon,
    is_variational,
    like_mu,
    mu,
    require_independent_units,
    sigma,
    variance,
)
from ae_cli.autoencoder.training.penalties.penalty import Amount, Penalty
from ae_cli.autoencoder.variational.divergence import kl, kl_terms, kl_weight, the_prior
from ae_cli.autoencoder.variational.prior import prior
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Detail, Operands, Term, say


class KLTerm(Penalty):
    weight = kl_weight
    charges_for = "the code's divergence from the prior"

    def name(self, s: Scope) -> str:
        return "mu" if is_variational(s) else "kl"

    def is_on(self, s: Scope) -> bool:
        if is_on := is_variational(s) or s.gives(kl, kl_terms):
            s.require(kl_weight)  # So that a page defines the objective, even for a gradient that has no KL term.
        return is_on

    def amount(self, s: Scope) -> Amount:
        return Amount("kl", kl(s))

    def inputs(self, s: Scope) -> Sequence[Name]:
        return MU_HEAD, LOG_VARIANCE_HEAD

    def formula(self, s: Scope, name: Name) -> Formula:
        weight = kl_weight(s) * point_weight(s, mu(s).rows) / log_unit(s)
        counted = say("A point's KL term has the weight {omega[KL]}, which is @.", weight, detail=Detail.full)
        operands: Operands = {"k": Term("omega[KL]", weight)}
        if name == MU_HEAD:
            standard, general, pulls = "k * mu[p]", "k * inv(Pi) * (mu[p] - m)", "It pulls {mu} towards 0."
        else:
            require_independent_units(s, "a gradient by the spread")
            # A draw has needed σ already, and an expectation σ².
            spread, square = (sigma, "sigma[p]^2") if s.gives(epsilon) else (variance, "variance[p]")
            operands[spread.name] = like_mu(s, spread)
            standard, general = f"k * ({square} - 1) / 2", f"k * (hadamard({square}, diag(inv(Pi))) - 1) / 2"
            pulls = "It pulls {sigma} towards 1."
        s.require(prior)
        if not s.gives(prior):
            return Formula(standard, counted, pulls, **operands)
        pulls = "It pulls the code towards the prior, whose mean is {m} and whose covariance is {Pi}."
        return Formula(general, counted, pulls, m=the_prior(s).mean, Pi=the_prior(s).covariance, **operands)
