"""The log-likelihood of the points under the decoder, and the evidence lower bound."""

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.conventions import in_log_unit, log_unit
from ae_cli.autoencoder.data.points import n
from ae_cli.autoencoder.data.targets import entries_counted, mask, target
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.loss import entry_errors, error, error_kind, loss
from ae_cli.autoencoder.model.expectation import averages_over_the_code
from ae_cli.autoencoder.model.sampling import is_variational
from ae_cli.autoencoder.variational.divergence import kl_weight
from ae_cli.autoencoder.variational.prior import prior
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, sum_of_every_entry
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, POSITIVE, Scalar
from ae_cli.graph.working import Idea, Term
from ae_cli.numeric import functions
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Inapplicable, Missing, Unsuited

BOUND = Family("Variational", recomputed_on_override=True)
_FROM_ONE_DRAW = Idea("The log-likelihood at this one draw stands in for its mean over the code.")


decoder_variance: Quantity[Number] = BOUND.given(
    "decoder_variance",
    Scalar(POSITIVE),
    "the variance of each entry about the decoder's output",
    "s[data]",
    "The variance of the Gaussian that the decoder's output is the mean of.",
)


@decoder_variance.validated
def require_a_gaussian_decoder(s: Scope) -> None:
    if not error_kind(s).is_quadratic and s.inherits(decoder_variance) == s.inherits(error):
        cause = f"`decoder_variance` is that of a Gaussian decoder, but this problem has `error: {error(s)}`"
        raise Unsuited(cause, hint="leave one of them out")


decoder_variance.add_slips(slips.squared("took the decoder's variance for its deviation, and squared it"))


@prior.validated
def require_a_use_for_the_prior(s: Scope) -> None:
    has_a_code = any(is_variational(s.graph.scope(part)) for part in s.graph.setups)
    if not has_a_code and not s.anywhere(decoder_variance) and not s.is_mentioned("optimum"):
        raise Unsuited("`prior` belongs to a variational code", hint="add `mu` or `mu_head`, or leave it out")


def gaussian_variance(s: Scope) -> Number:
    if not s.gives(decoder_variance):
        raise Missing(
            "it needs `decoder_variance`, since a squared error is a likelihood only with a variance",
            hint="add that under `given`, or ask for `-objective` if the course drops the constants",
        )
    return decoder_variance(s)


def _entries(s: Scope) -> Number:
    """That count in a point, on average."""
    return entries_counted(s) / n(s)


def _normaliser(s: Scope) -> Number:
    """What the 2π and the variance take from each point."""
    return functions.ln(functions.pi() * 2 * gaussian_variance(s)) * _entries(s) / 2 / log_unit(s)


def _points_counted(s: Scope) -> Number:
    return scale.point_weight(s, n(s)) * n(s)


def _likelihood_symbol(s: Scope) -> str:
    with s.aside():
        return "expected(log_likelihood)" if averages_over_the_code(s) else "log_likelihood"


@BOUND.formula(
    "log_likelihood", Scalar(EXTENDED), "the log-likelihood", "log_density(data, codes)", symbol_here=_likelihood_symbol
)
def log_likelihood(s: Scope) -> Formula:
    """log p(x | z), under the [distribution](variational.md#the-bound) that `error` implies."""
    total = scale.over_points(s, sum_of_every_entry("entry_errors", entry_errors(s)), entry_errors(s).rows)
    if error_kind(s).is_a_surprise:
        return total.extended(
            "-{}", "The cross-entropy, summed over the entries, is the point's log-probability, negated."
        )
    if not error_kind(s).is_quadratic:
        raise Inapplicable(f"`error: {error(s)}` is no log-likelihood here", s.place(error), "ask for `-objective`")
    count = "width" if scale.is_one(_points_counted(s)) else "n * width"
    gaussian = total.extended(
        f"-1 / (2 * decoder_variance) * {{}} - {count} / 2 * ln(2 * pi * decoder_variance)",
        "Each entry is Gaussian about its reconstruction, so it pays its squared error and a constant.",
        decoder_variance=gaussian_variance(s),
        width=Term("" if s.gives(target, mask) else "d_x", _entries(s)),
    )
    return in_log_unit(s, gaussian).extended(f"{_likelihood_symbol(s)} = {{}}")


@log_likelihood.defined
def define_log_likelihood(s: Scope) -> str:
    if not error_kind(s).is_quadratic:
        return "The log-likelihood is summed over the entries."
    return "The log-likelihood is that of a Gaussian with variance {decoder_variance} on each entry, with its {2 * pi}."


@log_likelihood.route("the log-likelihood follows from the loss, with the conventions undone")
def log_likelihood_from_the_loss(s: Scope) -> Number | None:
    if s.gives(mask):
        return None
    errors = loss(s) / scale.entry_weight(s)
    if not error_kind(s).is_quadratic:
        return -errors
    return -errors / (gaussian_variance(s) * 2) / log_unit(s) - _normaliser(s) * _points_counted(s)


@log_likelihood.slip("lost the 2π")
def without_two_pi(s: Scope) -> Number | None:
    lost = functions.ln(functions.pi() * 2) * _entries(s) / 2 / log_unit(s) * _points_counted(s)
    return log_likelihood(s) + lost if error_kind(s).is_quadratic else None


@log_likelihood.slip("counted the Gaussian's constant once, not for each entry")
def with_one_constant(s: Scope) -> Number | None:
    if not error_kind(s).is_quadratic:
        return None
    return log_likelihood(s) + _normaliser(s) * _points_counted(s) * (_entries(s) - 1) / _entries(s)


log_likelihood.add_slips(slips.negated("lost the sign of the log-likelihood"))


@BOUND.formula("elbo", Scalar(EXTENDED), "the evidence lower bound", "ELBO")
def elbo(s: Scope) -> Formula:
    """`log_likelihood` − `kl`. `kl_weight` plays no part in it."""
    sentence = "The bound rewards a good reconstruction, and charges for a code that strays from the prior."
    says = [sentence] if averages_over_the_code(s) else [sentence, _FROM_ONE_DRAW]
    return Formula("fit - kl", *says, fit=Term(_likelihood_symbol(s), log_likelihood(s)))


@elbo.defined
@elbo.commented
def comment_on_elbo(s: Scope) -> str | None:
    is_weighted = s.gives(kl_weight) and not scale.is_one(kl_weight(s))
    return "The ELBO takes the KL term once; only the objective weighs it." if is_weighted else None


elbo.add_slips(Formula("log_likelihood + kl", "added the KL term"), slips.negated("gave the negative ELBO"))
