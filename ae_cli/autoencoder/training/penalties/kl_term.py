"""The KL term of a variational model, as a penalty."""

from collections.abc import Sequence

from ae_cli.autoencoder.conventions import log_unit
from ae_cli.autoencoder.losses.scale import point_weight
from ae_cli.autoencoder.model.network import LOG_VARIANCE_HEAD, MU_HEAD, Name
from ae_cli.autoencoder.model.sampling import is_variational, like_mu, mu, require_independent_units, sigma, variance
from ae_cli.autoencoder.training.penalties.penalty import Amount, Penalty
from ae_cli.autoencoder.variational.divergence import kl, kl_weight, the_prior
from ae_cli.autoencoder.variational.prior import prior
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Detail, Operands, Term, say
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number


def _weight_of_a_point(s: Scope) -> Number:
    return kl_weight(s) * point_weight(s, mu(s).rows) / log_unit(s)


class KLTerm(Penalty):
    weight = kl_weight
    charges_for = "the code's divergence from the prior"

    def name(self, s: Scope) -> str:
        return "mu" if is_variational(s) else "kl"

    def is_on(self, s: Scope) -> bool:
        return is_variational(s) or s.gives(kl)

    def amount(self, s: Scope) -> Amount:
        return Amount("kl", kl(s))

    def inputs(self, s: Scope) -> Sequence[Name]:
        return MU_HEAD, LOG_VARIANCE_HEAD

    def share(self, s: Scope, name: Name) -> Matrix:
        if name != MU_HEAD:
            require_independent_units(s, "a gradient by the spread")
        if not s.gives(prior):
            slopes = mu(s) if name == MU_HEAD else like_mu(s, variance).map(lambda v: (v - 1) / 2)
            return slopes * _weight_of_a_point(s)
        precision, count = linalg.inverse(the_prior(s).covariance), mu(s).rows
        if name == MU_HEAD:
            return (mu(s) - the_prior(s).mean.repeated(count)) @ precision * _weight_of_a_point(s)
        ratios = like_mu(s, variance).times(linalg.diagonal_of(precision).repeated(count))
        return ratios.map(lambda ratio: (ratio - 1) / 2) * _weight_of_a_point(s)

    def formula(self, s: Scope, name: Name) -> Formula:
        weight = _weight_of_a_point(s)
        operands: Operands = {"k": Term("omega[KL]", weight)}
        counted = say("A point's KL term has the weight {omega[KL]}, which is @.", weight, detail=Detail.full)
        if s.gives(prior):
            operands |= {"m": the_prior(s).mean, "Pi": the_prior(s).covariance}
            pulls = "It pulls the code towards the prior, whose mean is {m} and whose covariance is {Pi}."
            if name == MU_HEAD:
                return Formula("k * inv(Pi) * (mu[p] - m)", counted, pulls, **operands)
            operands["sigma"] = s.worked_row(like_mu(s, sigma))
            return Formula("k * (hadamard(sigma[p]^2, diag(inv(Pi))) - 1) / 2", counted, pulls, **operands)
        if name == MU_HEAD:
            return Formula("k * mu[p]", counted, "It pulls {mu} towards 0.", **operands)
        operands["sigma"] = s.worked_row(like_mu(s, sigma))
        return Formula("k * (sigma[p]^2 - 1) / 2", counted, "It pulls {sigma} towards 1.", **operands)
