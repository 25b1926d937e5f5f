"""The gradient of the objective by the moments of a variational code."""

from functools import partial

from ae_cli.autoencoder.losses.loss import error_kind
from ae_cli.autoencoder.model.forward import is_at_a_kink
from ae_cli.autoencoder.model.network import LOG_VARIANCE_HEAD, MU_HEAD, Name, decoder_nodes, head_nodes
from ae_cli.autoencoder.model.sampling import has_independent_units, like_mu, log_variance, mu, sigma, variance
from ae_cli.autoencoder.training.backward import explain_gradient_at, grad_out, gradient_at, serves_every_unit
from ae_cli.autoencoder.training.differences import BY_DIFFERENCES, agrees_with_differences
from ae_cli.autoencoder.training.objective import by, objective
from ae_cli.autoencoder.training.penalties.kl_term import KLTerm
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint
from ae_cli.graph.working import Term, Working
from ae_cli.numeric import functions
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number

MOMENT_GRADIENTS = Family("Variational", recomputed_on_override=True)


def _has_head(s: Scope, name: Name) -> bool:
    """With an output for each unit."""
    return any(each.name == name for each in head_nodes(s)) and not serves_every_unit(s, name)


def _by_moment(s: Scope, name: Name) -> Matrix:
    s.require(mu)
    return grad_out(s, name) if _has_head(s, name) else gradient_at(s, name)


def _explain(name: Name, quantity: Quantity[Matrix], s: Scope) -> Working:
    if not _has_head(s, name):
        yield from explain_gradient_at(s, name, s.quote(quantity))


@MOMENT_GRADIENTS.rule(
    "grad_mu", PerPoint(), "the gradient at the code's mean", "gradient(loss, mu)", symbol_here=lambda s: by(s, "mu")
)
def grad_mu(s: Scope) -> Matrix:
    """The gradient of `objective` by μ, for each point."""
    return _by_moment(s, MU_HEAD)


@MOMENT_GRADIENTS.rule(
    "grad_log_variance",
    PerPoint(),
    "the gradient at the code's log-variance",
    "gradient(loss, log_variance)",
    symbol_here=lambda s: by(s, "log_variance"),
)
def grad_log_variance(s: Scope) -> Matrix:
    """The gradient of `objective` by ln σ², for each point."""
    return _by_moment(s, LOG_VARIANCE_HEAD)


@MOMENT_GRADIENTS.formula(
    "grad_sigma",
    PerPoint(),
    "the gradient at the code's standard deviation",
    "gradient(loss, sigma)",
    symbol_here=lambda s: by(s, "sigma"),
)
def grad_sigma(s: Scope) -> Formula:
    """The gradient of `objective` by σ, for each point."""
    return Formula(
        f"{by(s, 'sigma[p]')} = divide(2 * back[p], sigma[p])",
        "Since {log_variance = 2 * log_sigma}, it moves by {2 / sigma} for each unit of {sigma}.",
        back=Term(by(s, "log_variance[p]"), grad_log_variance(s)),
        sigma=like_mu(s, sigma),
    )


grad_sigma.slip("gave the gradient by {ln(variance)}, not by {sigma}")(grad_log_variance)
grad_log_variance.slip("took the gradient by {sigma} for that by {ln(variance)}")(grad_sigma)


def _without_the_kl_term(name: Name, quantity: Quantity[Matrix], s: Scope) -> Matrix:
    return quantity(s) - KLTerm().share(s, name)


def _agrees(quantity: Quantity[Matrix], s: Scope) -> bool | None:
    if is_at_a_kink(s, decoder_nodes(s)) or error_kind(s).is_at_a_kink(s) or not has_independent_units(s):
        return None

    def objective_after(change: Matrix) -> Number:
        if quantity is grad_mu:
            return objective(s.moved({mu: mu(s) + change}))
        logs = like_mu(s, log_variance) + change
        spreads = {log_variance: logs, variance: logs.map(functions.exp), sigma: (logs / 2).map(functions.exp)}
        return objective(s.moved(spreads))

    return agrees_with_differences(quantity(s), objective_after)


for _name, _quantity in ((MU_HEAD, grad_mu), (LOG_VARIANCE_HEAD, grad_log_variance)):
    _quantity.worked(partial(_explain, _name, _quantity))
    _quantity.slip("left out the KL term's gradient")(partial(_without_the_kl_term, _name, _quantity))
    _quantity.satisfies(BY_DIFFERENCES)(partial(_agrees, _quantity))

BY_MOMENTS = (grad_mu, grad_log_variance, grad_sigma)
