"""What the conventions multiply a loss by, and the loss of a linear model in terms of S."""

from ae_cli.autoencoder.conventions import divisor, entries, factor, points
from ae_cli.autoencoder.data.moments import S, divisor_value, total_variance
from ae_cli.autoencoder.data.noise import is_noisy, noise
from ae_cli.autoencoder.data.points import n
from ae_cli.autoencoder.data.targets import each_points_mask, mask, masked, output_width, target
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Scalar
from ae_cli.graph.working import Detail, Idea, Term, say
from ae_cli.numeric import symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number

SCALE = Family("Errors")
# By `divisor` and `points`: what undoes the first, and does the second.
_RATIOS = {("n", "sum"): "n", ("n-1", "sum"): "(n - 1)", ("n-1", "mean"): "(n - 1) / n", ("1", "mean"): "1 / n"}


def is_on(s: Scope, weight: Quantity[Number]) -> bool:
    return not weight(s).is_plain_zero


def is_one(x: Number) -> bool:
    return symbolic.equal(x, ONE)


def point_weight(s: Scope, count: int) -> Number:
    """What a term that belongs to one of `count` points counts for."""
    return Number.of(1, count) if count > 1 and points(s) == "mean" else ONE


def over_points(s: Scope, total: Formula, count: int) -> Formula:
    return total.extended("{} / n", n=count) if count > 1 and points(s) == "mean" else total


@SCALE.intermediate()
def entry_weight(s: Scope) -> Number:
    """What an entry's error counts for in its point's."""
    return factor(s) / (output_width(s) if entries(s) == "mean" else 1)


def shared_out(s: Scope, rows: Matrix) -> Matrix:
    """Under a mask, only the entries that count; in a mean they share the weight of those that do not."""
    if not s.gives(mask) or entries(s) != "mean":
        return masked(s, rows)
    return masked(s, rows).map_rows(lambda row, its: row * row.cols / its.sum(), each_points_mask(s))


def over_entries(s: Scope, total: Formula) -> Formula:
    """A sum over a point's entries, with the factor and divisor that the conventions put on it."""
    if not is_one(factor(s)):
        total = total.extended("c" if total.text == "1" else "c * {}", c=factor(s))
    if entries(s) != "mean":
        return total
    if s.gives(mask):
        return total.extended("{} / count", count=Term("sum_of(mask[p])", s.worked_row(mask(s)).sum()))
    return total.extended(
        "{} / count", count=Term("d[target]" if s.gives(target) else "d_x", Number.of(output_width(s)))
    )


def noise_weight(s: Scope) -> Number:
    """The expected loss grows by this times the sum of the squared entries of the model's map."""
    if not is_noisy(s):
        return ZERO
    return noise(s) * entry_weight(s) * (n(s) if points(s) == "sum" else 1)


def weighted_noise(s: Scope) -> Formula:
    """`noise_weight` as a formula."""
    if is_one(weight := noise_weight(s) / noise(s)):
        return Formula("noise")
    counted = "Under these conventions an entry's noise counts {k} times in the loss, and {k} is @."
    return Formula("k * noise", say(counted, weight, detail=Detail.full), k=weight)


@SCALE.intermediate_formula(Scalar(), "the units of the loss", "kappa")
def trace_scale(s: Scope) -> Formula | Number:
    """What turns a variance, as S measures it, into loss. It reads n only where n does not cancel."""
    says: list[str] = [Idea("Under these conventions, what is lost of {S} counts {kappa} times in the loss.")]
    if ratio := _RATIOS.get((divisor(s), points(s))):
        divisor_value(s)  # It refuses a lone point.
        says.append("That undoes the divisor of {S}, and combines the points as the loss does.")
    if not is_one(factor(s)):
        says.append("The factor on the error is {c}.")
    scale = over_entries(s, Formula(ratio or "1", *says))
    return ONE if is_one(scale.number(s)) else scale.extended(scale.text.replace(" * 1 /", " /"))


trace_scale.add_slips(
    Formula("right * n / (n - 1)", "gave the variance over {n} − 1, where the loss is over {n} points"),
    when=lambda s: divisor(s) == "n-1",
)


def in_loss_units(s: Scope, variance: Formula) -> Formula:
    return variance if is_one(trace_scale(s)) else variance.extended("kappa * ({})", kappa=trace_scale(s))


def variance_lost(D: Matrix, E: Matrix, moments: Matrix, trace: Number) -> Number:
    """tr((I − DE) S (I − DE)ᵀ), multiplied out so that nothing is d_x × d_x."""
    ES, turned = E @ moments, D.T
    return trace - ES.dot(turned) * 2 + (ES @ E.T).dot(turned @ D)


def linear_loss(s: Scope, D: Matrix, E: Matrix, moments: Matrix | None = None) -> Number:
    lost = variance_lost(D, E, moments or S(s), moments.trace() if moments else total_variance(s)) * trace_scale(s)
    return lost + noise_weight(s) * (E @ E.T).dot(D.T @ D) if is_noisy(s) else lost
