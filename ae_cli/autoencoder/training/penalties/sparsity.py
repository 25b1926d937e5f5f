"""The two penalties that keep a code sparse: its L1 norm, and each unit's distance from a target activity."""

from collections.abc import Sequence

from ae_cli.autoencoder.conventions import in_log_unit, log_name, log_unit
from ae_cli.autoencoder.data import n
from ae_cli.autoencoder.model.forward import codes
from ae_cli.autoencoder.model.network import CODE, Name
from ae_cli.autoencoder.model.scale import is_on, over_points, point_weight
from ae_cli.autoencoder.training.penalties.penalty import (
    REGULARISED,
    SHRINKS_FOR_EVER,
    Amount,
    Penalty,
    penalty_weight,
    share_symbol,
)
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, PROBABILITY, Scalar, Vector
from ae_cli.graph.working import Lines, Summand, Term, Working, line
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError

_MOST_UNITS_WORKED = 3

l1 = penalty_weight(
    "l1",
    "the weight of the L1 penalty",
    "lambda_z",
    "Multiplies Σ|z| for each point.",
    r"each point's $\lambda_z \sum_j |z_j|$",
)


@REGULARISED.intermediate()
def code_signs(s: Scope) -> Matrix:
    return codes(s).map(lambda z: Number.of(z.sign()))


@code_signs.defined
def define_sign_of_zero(s: Scope) -> str:
    return r"The slope of $|z|$ is $\operatorname{sign}(z)$, with $\operatorname{sign}(0) = 0$."


class L1(Penalty):
    weight = l1
    charges_for = "the size of every entry of the code"
    has_a_closed_form_under_noise = False
    obstacle_to_an_optimum = SHRINKS_FOR_EVER

    def amount(self, s: Scope) -> Amount:
        return Amount(r"\sum |z|", codes(s).map(abs).sum(), codes(s).rows)

    def inputs(self, s: Scope) -> Sequence[Name]:
        return (CODE,)

    def share(self, s: Scope, name: Name) -> Matrix:
        return code_signs(s) * (l1(s) * point_weight(s, n(s)))

    def explain_share(self, s: Scope, name: Name) -> Summand:
        signs, formula = Term(r"\operatorname{sign}(z)", code_signs(s).row(0)), over_points(s, "lambda_z * signs", n(s))
        return Summand.worked(
            "by_l1",
            "The L1 term adds a push of fixed size, with the sign of each entry.",
            line(f"{share_symbol('L1')} = {formula}", lambda_z=l1(s), signs=signs, n=n(s)),
        )


sparsity_target: Quantity[Number] = REGULARISED.given(
    "sparsity_target", Scalar(PROBABILITY), "the target activity", "rho", "The mean activity wanted of each unit."
)
sparsity_weight: Quantity[Number] = REGULARISED.given(
    "sparsity_weight",
    Scalar(NOT_NEGATIVE),
    "the weight of sparsity",
    "lambda_s",
    "Multiplies the sum of `sparsity_kl`.",
)


@sparsity_target.defined
def define_sparsity(s: Scope) -> str:
    sentence = r"A unit with mean code $\hat{\rho}_j$ has $K_j = \text{KL}(\rho \,\|\, \hat{\rho}_j)$."
    if s.gives(sparsity_weight):
        sentence += r" The objective adds $\lambda_s \sum_j K_j$ to the loss."
    return sentence


@REGULARISED.intermediate("the mean activity of each unit")
def activity(s: Scope) -> Matrix:
    return codes(s).column_sums() / codes(s).rows


@activity.worked
def explain_activity(s: Scope) -> Working:
    yield "Average each unit of the code over the points."
    yield line("rhohat = total / n", total=Term(r"\sum_i z_i", codes(s).column_sums()), n=codes(s).rows)


def _coin_divergence(p: Number, q: Number) -> Number:
    return -p * functions.ln(q / p) - (1 - p) * functions.ln((1 - q) / (1 - p))


@REGULARISED.rule("sparsity_kl", Vector(bounds=EXTENDED), "each unit's distance from the target activity", "K")
def sparsity_kl(s: Scope) -> Matrix:
    """KL(`sparsity_target` ‖ mean code) for each unit."""
    target = sparsity_target(s)
    for mean in activity(s).cells:
        if not mean.is_symbolic and (mean < 0 or mean > 1):
            cause = f"sparsity needs mean codes from 0 to 1, but one is {spelling.brief(mean)}"
            raise InputError(cause, s.place(codes, sparsity_target), "end the encoder with a sigmoid, or use `l1`")
    return activity(s).map(lambda mean: _coin_divergence(target, mean)) / log_unit(s)


@sparsity_kl.worked
def explain_sparsity_kl(s: Scope) -> Working:
    yield "Treat each mean activity as the chance of a coin, and measure how far it is from the target coin."
    log, divergences = log_name(s), sparsity_kl(s)
    formula = f"rho * {log}(rho / rhohat_j) + (1 - rho) * {log}((1 - rho) / (1 - rhohat_j))"
    for j, mean in enumerate(activity(s).cells[:_MOST_UNITS_WORKED], 1):
        if divergences.cells[j - 1].is_infinite:
            yield f"Unit {j} is always off or always on, which is infinitely far from the target."
        else:
            yield Lines(j=j)(f"K_j = {formula}", rho=sparsity_target(s), rhohat_j=mean)
    if len(divergences) > _MOST_UNITS_WORKED:
        yield line.state("K", divergences)


@sparsity_kl.route("each divergence is at least Pinsker's bound, twice the squared gap")
def is_above_pinskers_bound(s: Scope) -> bool:
    gaps = activity(s).map(lambda mean: mean - sparsity_target(s))
    pairs = zip(sparsity_kl(s).cells, gaps.cells, strict=True)
    return all(divergence * log_unit(s) >= gap * gap * 2 for divergence, gap in pairs)


@sparsity_kl.slip("took the divergence the other way round")
def divergence_reversed(s: Scope) -> Matrix:
    return activity(s).map(lambda mean: _coin_divergence(mean, sparsity_target(s))) / log_unit(s)


class TargetActivity(Penalty):
    weight = sparsity_weight
    charges_for = "each unit's distance from the target"
    has_a_closed_form_under_noise = False

    def is_on(self, s: Scope) -> bool:
        """A target with no weight is an error where a penalty is needed, never a silent zero."""
        return s.gives(sparsity_target, sparsity_weight) and is_on(s, sparsity_weight)

    def amount(self, s: Scope) -> Amount:
        return Amount(r"\sum K", sparsity_kl(s).sum())

    def inputs(self, s: Scope) -> Sequence[Name]:
        return (CODE,)

    def share(self, s: Scope, name: Name) -> Matrix:
        s.require(sparsity_kl)
        target = sparsity_target(s)
        slopes = activity(s).map(lambda mean: (1 - target) / (1 - mean) - target / mean)
        return (slopes * (sparsity_weight(s) / log_unit(s) / n(s))).repeated(n(s))

    def explain_share(self, s: Scope, name: Name) -> Summand:
        slope = "lambda_s * ((1 - rho) / (1 - rhohat) - rho / rhohat)"
        formula = in_log_unit(s, f"{slope} / n" if n(s) > 1 else slope)
        operands = {"lambda_s": sparsity_weight(s), "rho": sparsity_target(s)}
        return Summand.worked(
            "by_sparsity",
            "Sparsity adds the slope of its divergence, shared among the points.",
            line(f"{share_symbol('sparsity')} = {formula}", **operands, rhohat=activity(s), n=n(s)),
        )
