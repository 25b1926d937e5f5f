"""The best linear model of a given width, in closed form from the spectrum."""

from itertools import accumulate

from ae_cli.autoencoder.counting.widths import narrowest, widths
from ae_cli.autoencoder.data.moments import total_variance
from ae_cli.autoencoder.data.noise import corrupted, is_noisy
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.data.standardising import is_shifted
from ae_cli.autoencoder.linear.best_moments import (
    best_has_a_bias,
    bias_takes_the_mean,
    central_eigenvalues,
    directions,
    first_direction,
    moments,
    variance_letter,
    variances,
)
from ae_cli.autoencoder.linear.best_vae import (
    optimum_kl,
    vae_loss,
    vae_objective,
    wants_the_best_vae,
)
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.loss import loss, require_squared
from ae_cli.autoencoder.losses.scale import is_on, noise_weight, trace_scale
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.model.network import require_bare_halves
from ae_cli.autoencoder.model.specs import ends_with_a_bias, tied
from ae_cli.autoencoder.pca import our_choices
from ae_cli.autoencoder.pca.in_part import is_in_part, kept_and_lost
from ae_cli.autoencoder.pca.spectrum import SPECTRUM, eigenvalues, eigenvector_columns
from ae_cli.autoencoder.training.objective import active_penalties, given_as_a_number, objective, penalty_names
from ae_cli.autoencoder.training.penalties.decay import weight_decay
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, added, stated, written_sum
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Grid, Scalar, Vector, Weights
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Cell, Idea, Series, Term, Working, leading_entries, line, total_of
from ae_cli.numeric import linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number, total
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable

OPTIMUM = Family("Best model")
_MOST_GAINS_WORKED = 3
_WIDTHS = Series("width")


def _require_closed_form(s: Scope, what: str) -> None:
    require_squared(s, what)
    if s.gives(corrupted):
        raise Inapplicable(f"{what} has a closed form for Gaussian `noise`, not for `corrupted`", s.place(corrupted))


def _decay(s: Scope) -> Number:
    """A tied matrix is decayed once where two free ones are decayed twice."""
    return weight_decay(s) / (2 if tied(s) else 1)


def _gain(s: Scope, i: int, is_decayed: bool) -> Formula:
    """The fraction of direction i that the best model passes."""
    letter, value = variance_letter(s), variances(s).cells[i - 1]
    if not is_noisy(s) and not is_decayed:
        return stated(ONE)
    if not value > 0:
        return stated(ZERO)
    signal = Formula("variance", variance=Term(f"{letter}[{i}]", value))
    if not scale.is_one(trace_scale(s)):
        signal = signal.extended("kappa * {}", kappa=trace_scale(s))
    below = added([signal, scale.weighted_noise(s) if is_noisy(s) else None])
    decay = "weight_decay / 2" if tied(s) else "weight_decay"
    return below.extended(f"max(0, ({signal.text} - {decay}) / ({{}}))" if is_decayed else f"{signal.text} / ({{}})")


def _loss_along(s: Scope, value: Number, gain: Number) -> Number:
    return (1 - gain) * (1 - gain) * value * trace_scale(s) + gain * gain * noise_weight(s)


def _is_shrunk(s: Scope) -> bool:
    return is_noisy(s) or is_on(s, weight_decay)


@OPTIMUM.intermediate("how much of each direction is kept", symbol="m")
def gains(s: Scope) -> Matrix:
    _require_closed_form(s, "`optimum`")
    if wants_the_best_vae(s):
        raise Inapplicable("of the best variational model, only `loss`, `kl` and `objective` are found")
    for each in active_penalties(s):
        if each.obstacle_to_an_optimum:
            raise Inapplicable(f"`optimum` does not apply under `{each.name(s)}`: {each.obstacle_to_an_optimum}")
    if name := given_as_a_number(s):
        raise Inapplicable(f"`optimum` is the best linear model, and has no closed form under `{name}`")
    count = min(len(variances(s)), narrowest(s))
    return Matrix.vector(_gain(s, i, is_on(s, weight_decay)).number(s) for i in range(1, count + 1))


@gains.worked
def explain_gains(s: Scope) -> Working:
    if not _is_shrunk(s):
        return
    yield Idea("The best linear model treats each eigenvector separately, and passes a fraction {m} of it.")
    if is_noisy(s):
        yield "Noise makes a weak direction less worth trusting."
    if is_on(s, weight_decay):
        yield "Decay charges for every direction, and one that cannot pay is dropped."
    for i in range(1, min(len(gains(s)), _MOST_GAINS_WORKED) + 1):
        *before, last = _gain(s, i, is_on(s, weight_decay)).steps(s.lines(), f"m[{i}]")
        yield from (*before, last) if i == 1 else (last,)
    if len(gains(s)) > _MOST_GAINS_WORKED:
        yield line.state("m", gains(s))


@gains.teaches
def invariant_of_gains(s: Scope) -> Invariant:
    return Invariant("which directions are dropped", [gain.is_plain_zero for gain in gains(s).cells])


@OPTIMUM.formula("optimum.E", Weights(None, "d_x"), "a best linear encoder", "E[best]", choice=our_choices.OUR_OPTIMUM)
def optimum_E(s: Scope) -> Formula:
    """The transpose of `optimum.D`."""
    limits.DIMENSION.enforce(narrowest(s))
    rows, sentence = directions(s, len(gains(s))), "Its rows are the leading eigenvectors."
    why = "With the leading eigenvectors as the columns of {stacked(eigenvectors)}, each half takes the root of {m}."
    kept = Formula("diag(sqrt(m)) * transpose(U)", Idea(why), m=gains(s), U=eigenvector_columns(rows))
    if spare := (narrowest(s) - rows.rows) * d_x(s):
        padded = Matrix(narrowest(s), d_x(s), kept.matrix(s).cells + [ZERO] * spare)
        return stated(padded, f"{sentence} The code is wider than the input, so the spare rows are 0.")
    if _is_shrunk(s):
        return kept
    if rows.rows > 1:
        return stated(rows, sentence)
    return Formula("transpose(eigenvector)", sentence, eigenvector=Term(first_direction(s), rows.flattened()))


@OPTIMUM.formula(
    "optimum.D", Weights("d_x", None, upright=True), "a best linear decoder", "D[best]", choice=our_choices.OUR_OPTIMUM
)
def optimum_D(s: Scope) -> Formula:
    """Column i is √mᵢ times eigenvector i. mᵢ is 1, or under noise or decay max(0, (sᵢ − `weight_decay`/c) / (sᵢ +
    `noise`)), with sᵢ the eigenvalues of XᵀX/n and c what the conventions multiply the loss by."""
    sentence = "The decoder puts each number back along the direction that it was measured on."
    return Formula("transpose(optimum.E)", sentence)


@OPTIMUM.formula("optimum.map", Grid("d_x", "d_x"), "the matrix of a best linear model", "map[best]")
def optimum_map(s: Scope) -> Formula:
    """`optimum.D` times `optimum.E`."""
    columns = eigenvector_columns(directions(s, len(gains(s))))
    project = "Project onto the leading eigenvectors, the columns of {stacked(eigenvectors)}"
    if _is_shrunk(s):
        return Formula("U * diag(m) * transpose(U)", Idea(f"{project}, and shrink."), U=columns, m=gains(s))
    return Formula("U * transpose(U)", Idea(f"{project}."), U=columns)


@OPTIMUM.formula("optimum.loss", Scalar(), "the least loss of a linear model", "loss[best]")
def optimum_loss(s: Scope) -> Formula:
    """The loss of the [best linear model](conventions.md#the-optimum): as a rule, the eigenvalues that it drops."""
    if wants_the_best_vae(s):
        return vae_loss(s)
    if is_in_part(s) and not s.has(eigenvalues) and not (penalty_names(s) or is_noisy(s) or ends_with_a_bias(s)):
        _require_closed_form(s, "`optimum`")
        why = Idea("The best linear code loses the total variance, less the eigenvalues that it keeps.")
        return scale.in_loss_units(s, kept_and_lost(s, narrowest(s))).introduced_by(why)
    width, values = len(gains(s)), variances(s).cells
    if _is_shrunk(s):
        return _shrunk_loss(s)
    if width == len(values):
        return stated(
            ZERO, "The code is at least as wide as the input, so it can copy every point and nothing is lost."
        )
    kept = "largest eigenvalue" if width == 1 else f"{width} largest eigenvalues"
    says = [Idea(f"The best linear code of width {width} keeps the {kept} and loses the rest.")]
    if values[width - 1] <= values[width]:
        says.append(Idea("Here the cut falls in a tie, so more than one choice is best."))
    return scale.in_loss_units(s, _dropped_beyond(s, width)).introduced_by(*says)


def _dropped_beyond(s: Scope, width: int) -> Formula:
    return written_sum(variance_letter(s), variances(s).cells[width:], "i", width + 1)


def _shrunk_loss(s: Scope) -> Formula:
    width, values = len(gains(s)), variances(s).cells
    kept = leading_entries(variance_letter(s), variances(s), width)
    lost = Formula("dot((1 - m)^2, kept)", m=Term("m[1]" if width == 1 else "m", gains(s)), kept=kept)
    lost = scale.in_loss_units(s, lost if width == len(values) else added([lost, _dropped_beyond(s, width)]))
    if not is_noisy(s):
        return lost.introduced_by("Each direction loses the part that is not passed.")
    let_in = scale.weighted_noise(s).extended("{} * norm(m)^2")
    return added([lost, let_in], "Each direction loses the part that is not passed, and lets in some noise.")


@optimum_loss.titled
def title_optimum_loss(s: Scope) -> str | None:
    return (
        "the loss of the linear model with the least objective" if penalty_names(s) or wants_the_best_vae(s) else None
    )


@gains.commented
def describe_best_model(s: Scope) -> str:
    bias = "with a bias that carries the mean" if best_has_a_bias(s) else "with no bias"
    return f"The optimum is the best linear model of width {narrowest(s)}, {bias}."


@gains.defined
def define_best_model(s: Scope) -> str | None:
    if narrowest(s) < d_z(s):
        return "The best linear model is as wide as the narrowest hidden layer."
    return None


@bias_takes_the_mean.defined
def define_bias(s: Scope) -> str | None:
    if best_has_a_bias(s):
        return "The best linear model has a bias."
    return "The best linear model has no bias." if s.gives(widths) and not is_shifted(s) else None


@optimum_loss.route("the best loss equals the trace formula at the best E and D")
def best_loss_by_the_trace_formula(s: Scope) -> Number:
    return scale.linear_loss(s, optimum_D(s), optimum_E(s), moments(s))


@optimum_loss.route("the best loss is the total variance less what is kept")
def best_loss_from_what_is_kept(s: Scope) -> Number | None:
    if _is_shrunk(s) or wants_the_best_vae(s):
        return None
    whole = moments(s).trace() if bias_takes_the_mean(s) else total_variance(s)
    return (whole - total(variances(s).cells[: narrowest(s)])) * trace_scale(s)


@optimum_loss.slip("gave the eigenvalue that is kept, not the one that is dropped")
def kept_for_dropped(s: Scope) -> Number:
    return total(variances(s).cells[: narrowest(s)]) * trace_scale(s)


@OPTIMUM.formula("optimum.objective", Scalar(), "the least objective of a linear model", "objective[best]")
def optimum_objective(s: Scope) -> Formula:
    """`optimum.loss` with the best model's weight decay, or its KL term."""
    if wants_the_best_vae(s):
        return vae_objective(s)
    s.require(optimum_loss)
    charged, text = ("the one tied matrix", "weight_decay") if tied(s) else ("both halves", "2 * weight_decay")
    sentence = f"The squared weights of a half add up to the sum of the fractions, and decay is charged on {charged}."
    return Formula(f"optimum.loss + {text} * total", sentence, total=total_of("m", gains(s).sum()))


@loss.satisfies("the objective is not below the best linear model's")
def is_not_below_the_optimum(s: Scope) -> bool | None:
    if wants_the_best_vae(s):
        return None
    require_bare_halves(s, "this bound")
    excess = objective(s) - optimum_objective(s)
    return excess.is_negligible() or excess > 0


def is_best(s: Scope, D: Matrix, E: Matrix) -> bool:
    if tied(s) and not linalg.equal(D, E.T):
        return False
    decay = _decay(s) * (D.squared_norm() + E.squared_norm())
    return symbolic.equal(scale.linear_loss(s, D, E, moments(s)) + decay, optimum_objective(s))


@SPECTRUM.rule("elbow", Vector("d_x"), "the least loss of a linear model at each width", "least_loss")
def elbow(s: Scope) -> Matrix:
    """The least loss of a linear model at widths 1 to d_x."""
    _require_closed_form(s, "`elbow`")
    values = variances(s).cells
    kept = accumulate(
        _loss_along(s, value, _gain(s, i, is_decayed=False).number(s)) for i, value in enumerate(values, 1)
    )
    dropped = list(accumulate(reversed(values), initial=ZERO))[-2::-1]
    return Matrix.vector(cost + lost * trace_scale(s) for cost, lost in zip(kept, dropped, strict=True))


@elbow.worked
def explain_elbow(s: Scope) -> Working:
    if is_noisy(s):
        yield "A direction that is kept still loses a little to the noise; one that is dropped loses everything."
        s.require(central_eigenvalues if bias_takes_the_mean(s) else eigenvalues)
    else:
        yield Idea("At each width the least loss is the sum of the eigenvalues left out; at full width that is none.")
        yield (
            scale.in_loss_units(s, _dropped_beyond(s, 1)).line(s.lines(), "optimum.loss[1]").held_to(elbow(s).cells[0])
        )
    yield from (Cell(_WIDTHS, i, "elbow", each) for i, each in enumerate(elbow(s).cells, 1))


OPTIMUM.group(
    "optimum",
    "its `loss`",
    lambda s: [
        s.key(each) for each in (optimum_E, optimum_D, optimum_map, optimum_loss, optimum_kl, optimum_objective)
    ],
    lambda s: [s.key(optimum_loss)],
)
