"""Means over every entry, which do not depend on what the loss is."""

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.conventions import log_unit
from ae_cli.autoencoder.data.noise import is_noisy, noise
from ae_cli.autoencoder.data.points import data
from ae_cli.autoencoder.data.targets import entries_counted, mask, masked, require_plain_reconstruction, targets
from ae_cli.autoencoder.losses.error_kinds import ABSOLUTE, BINARY_CROSS_ENTROPY, SQUARED, ErrorKind, clamped
from ae_cli.autoencoder.losses.loss import costs, entry_errors, error_kind, errors
from ae_cli.autoencoder.losses.residuals import is_an_expectation, output_variances, residuals
from ae_cli.autoencoder.losses.scale import entry_weight, is_one
from ae_cli.autoencoder.model.expectation import averages_over_the_code
from ae_cli.autoencoder.model.forward import reconstructions
from ae_cli.autoencoder.model.weights import whole_map
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, sum_of_every_entry
from ae_cli.graph.quantity import Slip
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, Scalar
from ae_cli.graph.working import numbered_terms, total_of
from ae_cli.numeric import functions
from ae_cli.numeric.number import ONE, ZERO, Number

METRICS = Family("Errors", recomputed_on_override=True)
_MOST_ENTRIES_WORKED = 4
_SUMMED = Slip("summed over the entries instead of averaging", lambda s: Formula("N * right", N=entries_counted(s)))
_PER_POINT = Slip(
    "divided by the number of points, not of entries", lambda s: Formula("N * right / n", N=entries_counted(s))
)
_OVER_ALL = Slip(
    "divided by all the entries, not by those that count",
    lambda s: Formula("right * mean(mask)") if s.gives(mask) else None,
)


def _mean_cost(s: Scope, kind: ErrorKind) -> Formula:
    total = sum_of_every_entry("entry_errors", costs(s, kind))
    if len(costs(s, kind)) == 1:
        return total.adding("There is one entry, so the mean over the entries is its cost.")
    sentence = "Average over the {N} entries that count." if s.gives(mask) else "Average over all {N} entries."
    return total.extended("{} / N", sentence, N=entries_counted(s))


@METRICS.formula("mse", Scalar(), "the mean squared error", "MSE")
def mse(s: Scope) -> Formula:
    """The mean of the squared residuals over every entry, whatever `loss` is."""
    if s.gives(mask):
        return _mean_cost(s, SQUARED)
    if s.gives(errors, entry_errors) and error_kind(s).is_quadratic and not s.has(residuals):
        squares = total_of("residuals^2", errors(s).sum() / entry_weight(s))
        sentence = "Average the squared errors of all {N} entries."
        return Formula("squares / N", sentence, squares=squares, N=entries_counted(s))
    count, sentence = len(residuals(s)), "Square every entry of the residual, and average over all {N} of them."
    total = Formula("squares", squares=total_of("residuals^2", residuals(s).squared_norm()))
    if is_an_expectation(s):
        more = "On average, each entry also adds the variance of its reconstruction."
        variances = total_of("v", output_variances(s).sum() * count / len(output_variances(s)))
        return total.extended("({} + variances) / N", sentence, more, variances=variances, N=count)
    if count <= _MOST_ENTRIES_WORKED and residuals(s).is_vector:
        terms = numbered_terms("residuals", residuals(s).cells)
        total = Formula(f"({' + '.join(f'{name}^2' for name in terms)})", **terms)
    return total.extended("{} / N", sentence, N=count)


@mse.route("the mean squared error equals its square multiplied out")
def mse_multiplied_out(s: Scope) -> Number | None:
    if averages_over_the_code(s) or s.gives(mask):
        return None
    x, guess = targets(s), reconstructions(s)
    let_in = noise(s) * whole_map(s).squared_norm() / x.cols if is_noisy(s) else ZERO
    return (x.squared_norm() - x.dot(guess) * 2 + guess.squared_norm()) / len(x) + let_in


mse.slips += [_SUMMED, _OVER_ALL, _PER_POINT]
mse.add_slips(slips.rooted("took the square root"))


@METRICS.formula("rmse", Scalar(NOT_NEGATIVE), "the root mean squared error", "RMSE")
def rmse(s: Scope) -> Formula:
    """The square root of `mse`."""
    return Formula("sqrt(mse)", "The root brings the error back to the units of the data.")


@rmse.satisfies("the root mean squared error lies between the mean absolute error and the largest one")
def rmse_is_within_bounds(s: Scope) -> bool:
    gaps = (rmse(s) - mae(s), max(costs(s, ABSOLUTE).cells) - rmse(s))
    return all(gap.is_negligible() or gap > 0 for gap in gaps)


rmse.add_slips(Formula("mse", "left out the root"))


@METRICS.formula("mae", Scalar(NOT_NEGATIVE), "the mean absolute error", "MAE")
def mae(s: Scope) -> Formula:
    """The mean of |x − x̂| over every entry, whatever `loss` is."""
    return _mean_cost(s, ABSOLUTE)


@mae.route("the mean absolute error is the mean of the larger of each pair less the smaller")
def mae_from_extremes(s: Scope) -> Number:
    return masked(s, targets(s).map(lambda a, b: max(a, b) - min(a, b), reconstructions(s))).sum() / entries_counted(s)


mae.slips += [_SUMMED, _OVER_ALL, _PER_POINT]


@METRICS.formula("bce", Scalar(EXTENDED), "the binary cross-entropy", "BCE")
def bce(s: Scope) -> Formula:
    """The mean of −x log x̂ − (1 − x) log(1 − x̂) over every entry, whatever `loss` is."""
    return _mean_cost(s, BINARY_CROSS_ENTROPY)


bce.defined(lambda s: "{bce} is the mean over every entry of every point.")


@bce.route("the cross-entropy is the log of the likelihood, negated")
def bce_from_the_likelihood(s: Scope) -> Number | None:
    require_plain_reconstruction(s, "this route")
    if not all(x.is_plain_zero or is_one(x) for x in data(s).cells) or BINARY_CROSS_ENTROPY.logits(s):
        return None
    likelihood = ONE
    for x, guess in zip(data(s).cells, reconstructions(s).cells, strict=True):
        likelihood = (likelihood * clamped(s, 1 - guess if x.is_plain_zero else guess)).bounded()
    return -functions.ln(likelihood) / log_unit(s) / len(data(s))


bce.slips += [_SUMMED]
