"""The KL term of a variational model, as a penalty."""

from collections.abc import Sequence

from ae_cli.autoencoder.conventions import log_unit
from ae_cli.autoencoder.model.network import LOG_VARIANCE_HEAD, MU_HEAD, Name
from ae_cli.autoencoder.model.sampling import is_variational, like_mu, mu, sigma, variance
from ae_cli.autoencoder.model.scale import point_weight
from ae_cli.autoencoder.training.penalties.penalty import Amount, Penalty
from ae_cli.autoencoder.variational.divergence import kl, kl_weight
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Operands, Summand, Term, say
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
        return Amount("KL", kl(s))

    def inputs(self, s: Scope) -> Sequence[Name]:
        return MU_HEAD, LOG_VARIANCE_HEAD

    def share(self, s: Scope, name: Name) -> Matrix:
        slopes = mu(s) if name == MU_HEAD else like_mu(s, variance).map(lambda v: (v - 1) / 2)
        return slopes * _weight_of_a_point(s)

    def explain_share(self, s: Scope, name: Name) -> Summand:
        weight = _weight_of_a_point(s)
        operands: Operands = {"k": Term(r"\omega_{\text{KL}}", weight)}
        counted = say(r"A point's KL term has the weight $\omega_{\text{KL}}$, which is @.", weight)
        if name == MU_HEAD:
            return Summand("k * mu_p", operands | {"mu_p": mu(s).row(0)}, [counted, r"It pulls $\mu$ towards 0."])
        operands["sigma_p"] = like_mu(s, sigma).row(0)
        return Summand("k * (sigma_p^2 - 1) / 2", operands, [counted, r"It pulls $\sigma$ towards 1."])
