"""What a student can test an answer by, on paper. A key shows a check only where it is seen to hold."""

from collections.abc import Callable
from typing import Any

from ae_cli.autoencoder.counting.capacity import input_bits, min_d_z
from ae_cli.autoencoder.counting.widths import compression, narrowest
from ae_cli.autoencoder.data.moments import S, total_variance
from ae_cli.autoencoder.data.points import d_x, data, n
from ae_cli.autoencoder.data.standardising import centred, standardised
from ae_cli.autoencoder.data.targets import require_plain_reconstruction
from ae_cli.autoencoder.linear.optimum import optimum_loss
from ae_cli.autoencoder.linear.repair_limit import limit_loss
from ae_cli.autoencoder.linear.repairs import best_encoder, repair_D, repair_E, repair_loss
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.loss import error_kind, errors, loss
from ae_cli.autoencoder.losses.metrics import bce, mse
from ae_cli.autoencoder.losses.residuals import residuals
from ae_cli.autoencoder.model.forward import reconstructions
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import D, Name, multiplies_rows, node, with_parameters
from ae_cli.autoencoder.model.sampling import epsilon, like_mu, mu, sample, sigma
from ae_cli.autoencoder.model.weights import short_name, weights_symbol
from ae_cli.autoencoder.pca import power
from ae_cli.autoencoder.pca.components import explained
from ae_cli.autoencoder.pca.spectrum import eigenvalues, eigenvectors, scores, singular_values
from ae_cli.autoencoder.training.descent import descent_loss
from ae_cli.autoencoder.training.gradients import grad_W
from ae_cli.autoencoder.training.objective import by, objective, what_is_lowered
from ae_cli.autoencoder.variational.divergence import kl
from ae_cli.autoencoder.variational.posterior import elbo_gap, log_evidence
from ae_cli.autoencoder.variational.prior import prior
from ae_cli.graph.formulas import written_sum
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.references import Notation
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Check, Line, Term, line, numbered_terms, total_of, unnamed
from ae_cli.numeric import forms
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number

_MOST_TERMS = 6
_MOST_WEIGHTS = 200
_NUDGE = Number.of(1, 100)


def _sum(symbol: str, entries: list[Number], each: str = "{}") -> Line:
    operands = numbered_terms(symbol, entries)
    return line(f" = {' + '.join(map(each.format, operands))}", **operands)


def _added_up(entries: list[Number], each: str = "{}") -> Line:
    """With the numbers alone, which have no symbols."""
    return _sum("", entries, each)


def _by_the_trace(s: Scope) -> Check | None:
    if not 1 < len(eigenvalues(s)) <= _MOST_TERMS or s.gives(eigenvalues):
        return None
    return Check(
        "The eigenvalues add up to the trace",
        _sum("eigenvalues", eigenvalues(s).cells),
        "=",
        Term("total_variance", S(s).trace()),
    )


def _by_multiplying_back(s: Scope) -> Check:
    stretched = Term("eigenvalues[1] * eigenvectors[1]", eigenvectors(s).row(0) * eigenvalues(s).cells[0])
    return Check("{S} only stretches an eigenvector", s.line(" = S * eigenvectors[1]"), "=", stretched)


def _by_the_entries(s: Scope) -> Check | None:
    if len(singular_values(s)) > _MOST_TERMS:
        return None
    squares = _sum("singular_values", singular_values(s).cells, "{}^2")
    return Check(
        "Their squares add up to those of the entries", squares, "=", total_of("data^2", centred(s).squared_norm())
    )


def _shares_add_up(s: Scope) -> Check | None:
    if len(explained(s)) > _MOST_TERMS:
        return None
    return Check("The shares add up to 1", _added_up(explained(s).cells), "=", unnamed(ONE))


def _column_adds_up_to_zero(s: Scope) -> Check | None:
    if n(s) > _MOST_TERMS:
        return None
    return Check("A standardised column adds up to 0", _added_up(standardised(s).column(0).cells), "=", unnamed(ZERO))


def _scores_keep_the_length(s: Scope) -> Check:
    at, point = s.at_the_point(n(s)), s.worked_row(centred(s))
    length = Term("that_of_the_point", point.squared_norm())
    relation = "=" if scores(s).cols == len(point) else "<="
    squared = at(" = norm(scores[p])^2")
    return Check("Scores cannot have a greater squared length than their point", squared, relation, length)


def _scaling_is_undone(s: Scope, t: int) -> Check | None:
    if t != 1 or len(power.vector(s, t)) > _MOST_TERMS:
        return None
    if not power.goes_by_length(s):
        back = s.line(" = power[1].value * power[1].vector")
        return Check(
            "Undoing the scaling gives the product back", back, "=", Term("power[1].product", power.product(s, t))
        )
    length = _added_up(power.vector(s, t).cells, "{}^2")
    return Check("The squared entries of {power[1].vector} add up to 1", length, "=", unnamed(ONE))


def _point_by_point(s: Scope, t: int) -> Check | None:
    if t != 1 or not s.gives(data) or n(s) > _MOST_TERMS:
        return None
    missed = centred(s) - centred(s) @ repair_E(s, t).T @ repair_D(s, t).T
    total = written_sum("errors", [row.squared_norm() * scale.entry_weight(s) for row in missed.each_row()])
    again = scale.over_points(s, total, n(s)).line(s.lines(), "")
    return Check(
        "The points' errors after repair 1 give the same loss", again, "=", Term("repairs[1].loss", repair_loss(s, t))
    )


def _undoes_the_decoder(s: Scope) -> Check:
    product = s.line(" = best_encoder * D")
    return Check("The best encoder undoes the decoder", product, "=", Term("I", Matrix.identity(D(s).cols)))


def _limit_is_no_higher(s: Scope) -> Check:
    first = Term("repairs[1].loss", repair_loss(s, 1))
    return Check("No repair raises the loss", s.line(" = limit.loss"), "<=", first)


def _lost_and_kept(s: Scope) -> Check | None:
    if narrowest(s) > _MOST_TERMS or not scale.is_one(scale.trace_scale(s)):
        return None
    kept = " + ".join(f"eigenvalues[{i}]" for i in range(1, min(narrowest(s), len(eigenvalues(s))) + 1))
    whole = s.line(f" = optimum.loss + {kept}")
    return Check(
        "What is lost and what is kept make up the total", whole, "=", Term("total_variance", total_variance(s))
    )


def _multiplied_out(s: Scope) -> Check | None:
    if not error_kind(s).is_quadratic and not s.asks("mse"):
        return None
    require_plain_reconstruction(s, "this check")
    x, guess = s.worked_row(data(s)), s.worked_row(reconstructions(s))
    parts = {"a": Term("norm(data)^2", x.squared_norm()), "c": Term("norm(reconstructions)^2", guess.squared_norm())}
    square = line(" = a - 2 * b + c", b=Term("[dot(data, reconstructions)]", x.dot(guess)), **parts)
    whose = f"point {s.worked_point + 1}'s" if n(s) > 1 else "the"
    residual = Term("norm(data - reconstructions)^2", s.worked_row(residuals(s)).squared_norm())
    return Check(f"Multiplied out, {whose} squared error is the same", square, "=", residual)


def _by_the_likelihood(s: Scope, total: Term) -> Check | None:
    """`total` is the cross-entropy of the first point, summed over its entries."""
    require_plain_reconstruction(s, "this check")
    pairs = list(zip(s.worked_row(data(s)).cells, s.worked_row(reconstructions(s)).cells, strict=True))
    if len(pairs) > _MOST_TERMS or not all(x.is_plain_zero or scale.is_one(x) for x, _ in pairs):
        return None
    chances = numbered_terms("literal(p)", [1 - guess if x.is_plain_zero else guess for x, guess in pairs])
    product = line(f" = -ln({' * '.join(chances)})", **chances)
    return Check("Multiply the probabilities {p} that the model gives to the true entries", product, "=", total)


def _error_another_way(s: Scope) -> Check | None:
    if error_kind(s).is_quadratic:
        return _multiplied_out(s)
    return _by_the_likelihood(
        s, Term(f"errors[point({s.worked_point + 1})]" if n(s) > 1 else "loss", errors(s).cells[s.worked_point])
    )


def _mean_by_the_likelihood(s: Scope) -> Check | None:
    symbol = f"{d_x(s)} * bce" if d_x(s) > 1 else "bce"
    return _by_the_likelihood(s, Term(symbol, bce(s) * d_x(s))) if n(s) == 1 else None


def _by_a_nudge(s: Scope, name: Name) -> Check | None:
    this, gradient = node(s, name), grad_W(s, name)
    if WEIGHTS not in this.own_parameters or not this.layer.is_one_matrix or len(gradient) > _MOST_WEIGHTS:
        return None
    at = max(range(len(gradient)), key=lambda each: abs(float(gradient.cells[each])))
    row, column = divmod(at, gradient.cols)

    def objective_after(change: Number) -> Number:
        moved = [x + change if each == at else x for each, x in enumerate(this.layer.parameters[WEIGHTS].cells)]
        with forms.left_out():
            return objective(s.moved(with_parameters(s, {name: {WEIGHTS: Matrix(*gradient.shape, moved)}})))

    lowered, is_turned = what_is_lowered(s), short_name(s, name) and multiplies_rows(s)
    above = Term(f"{lowered}[up]", objective_after(_NUDGE))
    below = Term(f"{lowered}[down]", objective_after(-_NUDGE))
    slope = line(" = (above - below) / 0.02", above=above, below=below)
    entry = Notation(by(s, weights_symbol(s, name)), (column + 1, row + 1) if is_turned else (row + 1, column + 1))
    return Check("Move one weight up and down by 0.01, and take the slope", slope, "~", Term(entry, gradient.cells[at]))


def _step_goes_down(s: Scope, t: int) -> Check | None:
    if t != 1:
        return None
    after = s.line(" = descent[1].loss")
    return Check("A small step down the gradient lowers the loss", after, "<=", Term("loss", loss(s)))


def _draw_comes_back(s: Scope) -> Check:
    at = s.at_the_point(mu(s).rows)
    undone = at(" = divide(sample[p] - mu[p], sigma[p])", sigma=s.worked_row(like_mu(s, sigma)))
    return Check(
        "Standardising the sample gives the draw back",
        undone,
        "=",
        at.term("epsilon[p]", s.worked_row(like_mu(s, epsilon))),
    )


def _at_least_the_means(s: Scope) -> Check | None:
    if mu(s).rows > 1 or s.gives(prior):
        return None
    means = s.line(" = norm(mu)^2 / 2", mu=s.worked_row(mu(s)))
    return Check("The variances can only add to what the means cost", means, "<=", Term("kl", kl(s)))


def _bound_and_gap(s: Scope) -> Check:
    both = s.line(" = elbo + elbo_gap")
    return Check("The bound and its gap make up the log-evidence", both, "=", Term("log_evidence", log_evidence(s)))


def _holds_enough_bits(s: Scope) -> Check:
    bits = s.line(" = min_d_z * code_bits")
    return Check("That many slots hold the input's bits", bits, ">=", Term("input_bits", input_bits(s)))


def _gives_the_input_back(s: Scope) -> Check:
    width = s.line(" = compression * d_z")
    return Check("The code's width times the ratio is the input's", width, "=", Term("d_x", Number.of(d_x(s))))


CHECKS: dict[Quantity[Any], Callable[..., Check | None]] = {
    eigenvalues: _by_the_trace,
    repair_loss: _point_by_point,
    eigenvectors: _by_multiplying_back,
    grad_W: _by_a_nudge,
    elbo_gap: _bound_and_gap,
    optimum_loss: _lost_and_kept,
    singular_values: _by_the_entries,
    descent_loss: _step_goes_down,
    errors: _error_another_way,
    bce: _mean_by_the_likelihood,
    mse: _multiplied_out,
    sample: _draw_comes_back,
    kl: _at_least_the_means,
    best_encoder: _undoes_the_decoder,
    explained: _shares_add_up,
    standardised: _column_adds_up_to_zero,
    scores: _scores_keep_the_length,
    power.vector: _scaling_is_undone,
    limit_loss: _limit_is_no_higher,
    min_d_z: _holds_enough_bits,
    compression: _gives_the_input_back,
}
