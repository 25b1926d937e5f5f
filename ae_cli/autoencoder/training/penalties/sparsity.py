"""The two penalties that keep a code sparse: its L1 norm, and each unit's distance from a target activity."""

from collections.abc import Sequence

from ae_cli.autoencoder.conventions import in_log_unit, log_name, log_unit
from ae_cli.autoencoder.data.points import n
from ae_cli.autoencoder.losses.scale import is_on, over_points
from ae_cli.autoencoder.model.forward import codes
from ae_cli.autoencoder.model.network import CODE, Name
from ae_cli.autoencoder.training.penalties.penalty import (
    REGULARISED,
    SHRINKS_FOR_EVER,
    Amount,
    Penalty,
    penalty_weight,
    share_symbol,
)
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, PROBABILITY, Scalar, Vector
from ae_cli.graph.working import Idea, Term, Working, line, total_of
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import INFINITY, Number
from ae_cli.support.errors import Unsuited

_MOST_UNITS_WORKED = 3
_ACTIVITY = "hat(sparsity_target)"

l1 = penalty_weight(
    "l1",
    "the weight of the L1 penalty",
    "lambda[codes]",
    "Multiplies Σ|z| for each point.",
    "each point's {l1 * sum_of(abs(codes[j]), j)}",
)


@REGULARISED.intermediate()
def code_signs(s: Scope) -> Matrix:
    return codes(s).map(lambda z: Number.of(z.sign()))


@code_signs.defined
def define_sign_of_zero(s: Scope) -> str:
    return "The slope of {abs(codes)} is {sign(codes)}, with {sign(0) = 0}."


class L1(Penalty):
    weight = l1
    charges_for = "the size of every entry of the code"
    has_a_closed_form_under_noise = False
    obstacle_to_an_optimum = SHRINKS_FOR_EVER

    def amount(self, s: Scope) -> Amount:
        return Amount("sum_of(abs(codes))", codes(s).map(abs).sum(), codes(s).rows)

    def inputs(self, s: Scope) -> Sequence[Name]:
        return (CODE,)

    def formula(self, s: Scope, name: Name) -> Formula:
        sentence = "The L1 term adds a push of fixed size, with the sign of each entry."
        push = Formula("l1 * signs[p]", sentence, signs=Term("sign(codes)", code_signs(s)))
        return over_points(s, push, n(s)).on_its_own_line(share_symbol("L1"), "by_l1")


sparsity_target: Quantity[Number] = REGULARISED.given(
    "sparsity_target", Scalar(PROBABILITY), "the target activity", "rho", "The mean activity wanted of each unit."
)
sparsity_weight: Quantity[Number] = REGULARISED.given(
    "sparsity_weight",
    Scalar(NOT_NEGATIVE),
    "the weight of sparsity",
    "lambda[s]",
    "Multiplies the sum of `sparsity_kl`.",
)


@sparsity_target.defined
def define_sparsity(s: Scope) -> str:
    sentence = (
        "A unit with mean code {hat(sparsity_target)[j]} has "
        "{sparsity_kl[j] = divergence(sparsity_target, hat(sparsity_target)[j])}."
    )
    if s.gives(sparsity_weight):
        sentence += " The objective adds {sparsity_weight * sum_of(sparsity_kl[j], j)} to the loss."
    return sentence


@REGULARISED.intermediate_formula(Vector(), "the mean activity of each unit", _ACTIVITY)
def activity(s: Scope) -> Formula:
    total = total_of("codes", codes(s).column_sums(), "i")
    return Formula("total / n", "Average each unit of the code over the points.", total=total, n=codes(s).rows)


def _coin_divergences(s: Scope, of: str, against: str) -> list[Formula]:
    """For each unit. The two coins are `rho`, the target, and `mean`, the unit's activity."""
    log, target = log_name(s), Term("sparsity_target", sparsity_target(s))
    formula = f"{of} * {log}({of} / {against}) + (1 - {of}) * {log}((1 - {of}) / (1 - {against}))"
    return [
        stated(INFINITY, Idea(f"Unit {j} is always off or always on, which is infinitely far from the target."))
        if not mean.is_symbolic and not (mean * (1 - mean)).sign()
        else Formula(formula, rho=target, mean=Term(f"{_ACTIVITY}[{j}]", mean))
        for j, mean in enumerate(activity(s).cells, 1)
    ]


@REGULARISED.rule("sparsity_kl", Vector(bounds=EXTENDED), "each unit's distance from the target activity", "K")
def sparsity_kl(s: Scope) -> Matrix:
    """KL(`sparsity_target` ‖ mean code) for each unit."""
    s.require(sparsity_target)
    for mean in activity(s).cells:
        if not mean.is_symbolic and (mean < 0 or mean > 1):
            cause = f"sparsity needs mean codes from 0 to 1, but one is {spelling.brief(mean)}"
            raise Unsuited(cause, s.place(codes, sparsity_target), "end the encoder with a sigmoid, or use `l1`")
    return Matrix.vector(each.number(s) for each in _coin_divergences(s, "rho", "mean"))


@sparsity_kl.worked
def explain_sparsity_kl(s: Scope) -> Working:
    yield "Treat each mean activity as the chance of a coin, and measure how far it is from the target coin."
    for j, formula in enumerate(_coin_divergences(s, "rho", "mean")[:_MOST_UNITS_WORKED], 1):
        yield from formula.working(s, f"sparsity_kl[{j}]")
    if len(sparsity_kl(s)) > _MOST_UNITS_WORKED:
        yield line.state("sparsity_kl", sparsity_kl(s))


@sparsity_kl.satisfies("each divergence is at least Pinsker's bound, twice the squared gap")
def is_above_pinskers_bound(s: Scope) -> bool:
    gaps = activity(s).map(lambda mean: mean - sparsity_target(s))
    pairs = zip(sparsity_kl(s).cells, gaps.cells, strict=True)
    return all(divergence * log_unit(s) >= gap * gap * 2 for divergence, gap in pairs)


@sparsity_kl.slip("took the divergence the other way round")
def divergence_reversed(s: Scope) -> Matrix:
    return Matrix.vector(each.number(s) for each in _coin_divergences(s, "mean", "rho"))


class TargetActivity(Penalty):
    weight = sparsity_weight
    charges_for = "each unit's distance from the target"
    has_a_closed_form_under_noise = False

    def is_on(self, s: Scope) -> bool:
        """A target with no weight is an error where a penalty is needed, never a silent zero."""
        return s.gives(sparsity_target, sparsity_weight) and is_on(s, sparsity_weight)

    def amount(self, s: Scope) -> Amount:
        return Amount("sum_of(sparsity_kl)", sparsity_kl(s).sum())

    def inputs(self, s: Scope) -> Sequence[Name]:
        return (CODE,)

    def formula(self, s: Scope, name: Name) -> Formula:
        slope = "sparsity_weight * ((1 - sparsity_target) / (1 - activity) - sparsity_target / activity)"
        sentence = "Sparsity adds the slope of its divergence, shared among the points."
        shared = Formula(f"{slope} / n" if n(s) > 1 else slope, sentence, activity=Term(_ACTIVITY, activity(s)))
        return in_log_unit(s, shared).on_its_own_line(share_symbol("sparsity"), "by_sparsity")

    def share(self, s: Scope, name: Name) -> Matrix:
        s.require(sparsity_kl)
        return super().share(s, name).repeated(n(s))
