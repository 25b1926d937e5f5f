"""The backward walk: the gradient at a value is the sum of the shares of all that reads it."""

from collections.abc import Sequence
from functools import partial

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.conventions import entries
from ae_cli.autoencoder.data.points import n
from ae_cli.autoencoder.data.targets import mask
from ae_cli.autoencoder.losses.error_kinds import ERROR_KINDS
from ae_cli.autoencoder.losses.loss import error_kind, require_a_closed_form
from ae_cli.autoencoder.losses.scale import entry_weight, is_one, point_weight, shared_out
from ae_cli.autoencoder.model.activations import ACTIVATIONS
from ae_cli.autoencoder.model.expectation import averages_over_the_code, column_lengths
from ae_cli.autoencoder.model.forward import (
    layer_input,
    out,
    output_term,
    pre,
    pre_symbol,
    reconstructions,
    require_to_fit_its_layer,
    slopes,
    slopes_term,
    symbols_of,
    value_phrase,
    value_symbol,
)
from ae_cli.autoencoder.model.network import (
    CODE,
    LOG_VARIANCE_HEAD,
    MU_HEAD,
    Name,
    decoder_nodes,
    encoder_nodes,
    every_node,
    node,
)
from ae_cli.autoencoder.model.quantising import is_quantised
from ae_cli.autoencoder.model.sampling import (
    epsilon,
    is_variational,
    like_mu,
    mu,
    require_independent_units,
    sigma,
    variance,
)
from ae_cli.autoencoder.training.clarity import clear_gradient
from ae_cli.autoencoder.training.objective import FIXED, active_penalties, by
from ae_cli.autoencoder.training.reader import Reader
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, added
from ae_cli.graph.quantity import Slip
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, PerPoint
from ae_cli.graph.working import Detail, Idea, Term, Working, for_each_point, of_any_point, say
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.support.errors import Missing

GRADIENTS = Family("Learning", recomputed_on_override=True)


def error_weight_for(s: Scope, count: int) -> Number:
    """What one entry's error counts for in a loss over `count` points."""
    s.require(clear_gradient)
    return entry_weight(s) * point_weight(s, count) * error_kind(s).weight(s)


@FIXED.intermediate()
def error_weight(s: Scope) -> Number:
    return error_weight_for(s, n(s))


@error_weight.defined
def define_the_slope_of_the_error(s: Scope) -> str:
    through = (
        "The gradient at the code passes straight through the codebook, to the encoder." if is_quantised(s) else ""
    )
    return " ".join(filter(None, (error_kind(s).definition, through)))


def _weighted(s: Scope, slope: Formula) -> Formula:
    weight = error_weight(s)
    if s.gives(mask):
        counting = s.worked_row(mask(s))
        weight *= Number.of(len(counting)) / counting.sum() if entries(s) == "mean" else ONE
        slope = slope.extended("hadamard(mask[p], {})")
    if is_one(weight):
        return slope
    counted = say(
        "Here an entry's error counts {omega} times in the loss, and {omega} is @.", weight, detail=Detail.full
    )
    return slope.extended("omega * ({})", counted, omega=weight)


class Loss(Reader):
    def inputs(self, s: Scope) -> Sequence[Name]:
        return [each.name for each in decoder_nodes(s)[-1:]]

    def share(self, s: Scope, name: Name) -> Matrix:
        require_a_closed_form(s, error_kind(s))
        return shared_out(s, error_kind(s).slope_formula(s).extended("omega * ({})", omega=error_weight(s)).matrix(s))

    def formula(self, s: Scope, name: Name) -> Formula:
        return _weighted(s, error_kind(s).slope_formula(s))


class ThroughLayer(Reader):
    def __init__(self, name: Name) -> None:
        self.name = name

    def inputs(self, s: Scope) -> Sequence[Name]:
        return (node(s, self.name).input,)

    def share(self, s: Scope, name: Name) -> Matrix:
        return node(s, self.name).layer.backward(layer_input(s, self.name), grad_pre(s, self.name))

    def formula(self, s: Scope, name: Name) -> Formula:
        symbols = symbols_of(s, self.name, by(s, pre_symbol(s, self.name)))
        x, gradient = s.worked_row(layer_input(s, self.name)), s.worked_row(grad_pre(s, self.name))
        return node(s, self.name).layer.explain_backward(symbols, x, gradient)


class PlainCode(Reader):
    """The code is the encoder's last output."""

    def inputs(self, s: Scope) -> Sequence[Name]:
        return [each.name for each in encoder_nodes(s)[-1:]]

    def share(self, s: Scope, name: Name) -> Matrix:
        return grad_codes(s)

    def formula(self, s: Scope, name: Name) -> None:
        return None


class SampledCode(Reader):
    """The code is μ + σε."""

    def inputs(self, s: Scope) -> Sequence[Name]:
        return MU_HEAD, LOG_VARIANCE_HEAD

    def formula(self, s: Scope, name: Name) -> Formula:
        back = Term(by(s, "codes[p]"), grad_codes(s))
        if name == MU_HEAD:
            return Formula("back[p]", "The sample moves with {mu} one for one.", back=back)
        return Formula(
            "hadamard(back[p], hadamard(sigma[p], epsilon[p])) / 2",
            "The sample moves by {sigma * epsilon / 2} for each unit of {log_variance}.",
            back=back,
            sigma=like_mu(s, sigma),
            epsilon=like_mu(s, epsilon),
        )


def require_the_expected_error(s: Scope) -> None:
    """For the slope of what the code's spread adds to it."""
    require_a_closed_form(s, error_kind(s))
    if has_an_upstream_gradient(s):
        raise Missing("it needs `epsilon`, as a given `grad_out` is that of one draw", hint="add that under `given`")


class ExpectedCode(SampledCode):
    """With no draw, the decoder reads μ, and each unit's variance adds to the expected squared error."""

    def formula(self, s: Scope, name: Name) -> Formula:
        if name == MU_HEAD:
            return Formula("back[p]", "The mean code is {mu} itself.", back=Term(by(s, "bar(codes)[p]"), grad_codes(s)))
        require_independent_units(s, "a gradient by the spread")
        require_the_expected_error(s)
        sentence = Idea(
            "The error is an expectation over the code. A unit's variance {variance = exp(log_variance)} adds to it, "
            "times the squared length {c} of its decoder column."
        )
        lengths = column_lengths(s)
        return _weighted(s, Formula("hadamard(variance[p], c)", sentence, variance=like_mu(s, variance), c=lengths))


def _code_reader(s: Scope) -> Reader:
    if averages_over_the_code(s):
        return ExpectedCode()
    return SampledCode() if is_variational(s) else PlainCode()


@FIXED.intermediate()
def readers(s: Scope) -> dict[Name, list[Reader]]:
    """Who reads each value."""
    found: dict[Name, list[Reader]] = {}
    for reader in (Loss(), *map(ThroughLayer, every_node(s)), _code_reader(s), *active_penalties(s)):
        for name in reader.inputs(s):
            found.setdefault(name, []).append(reader)
    return found


def gradient_at(s: Scope, name: Name) -> Matrix:
    if name not in readers(s):
        s.require(reconstructions)
        raise Missing("it needs `mu_head`, since a given `mu` does not depend on the encoder")
    first, *rest = (reader.share(s, name) for reader in readers(s)[name])
    return sum(rest, first)


def _explain_sum(s: Scope, symbol: str, summands: Sequence[Formula | None], whole: Matrix) -> Working:
    if any(summands):
        yield from added(summands).steps(s.at_the_point(whole.rows), by(s, symbol))
        yield from for_each_point(by(s, of_any_point(symbol)), whole)


def explain_gradient_at(s: Scope, name: Name, whole: Matrix) -> Working:
    return _explain_sum(s, value_symbol(s, name), [reader.formula(s, name) for reader in readers(s)[name]], whole)


@GRADIENTS.intermediate("the gradient at the code")
def grad_codes(s: Scope) -> Matrix:
    return gradient_at(s, CODE)


@grad_codes.worked
def explain_grad_codes(s: Scope) -> Working:
    return explain_gradient_at(s, CODE, s.quote(grad_codes))


@GRADIENTS.rule(
    "layers[i].grad_out",
    PerPoint(bounds=EXTENDED),
    "the gradient at {layer i}'s output",
    "gradient(loss, layers[i].out)",
    symbol_here=lambda s, name: by(s, of_any_point(value_symbol(s, name))),
    is_open=lambda s: not s.is_mentioned("loss", "objective"),
)
def grad_out(s: Scope, name: Name) -> Matrix:
    """The gradient of `objective` by layer i's output, for each point. A given one starts the backward pass."""
    gradient = gradient_at(s, node(s, name).name)
    return gradient.row_sums().reshaped(gradient.rows, 1) if serves_every_unit(s, name) else gradient


def serves_every_unit(s: Scope, name: Name) -> bool:
    """Whether it is a head that gives one log-variance for a wider code."""
    return name == LOG_VARIANCE_HEAD and node(s, name).layer.output_size < mu(s).cols


@grad_out.worked
def explain_grad_out(s: Scope, name: Name) -> Working:
    if not serves_every_unit(s, name):
        yield from explain_gradient_at(s, name, s.quote(grad_out, name))
        return
    yield "One log-variance serves every unit, so its gradient is the sum of theirs, {g}."
    at, whole = s.at_the_point(mu(s).rows), s.quote(grad_out, name)
    *before, by_unit = added(reader.formula(s, name) for reader in readers(s)[name]).steps(at, "g")
    yield from (*before, by_unit, at(f"{by(s, value_symbol(s, name))} = sum(g)", g=by_unit.result))
    yield from for_each_point(by(s, "log_variance"), whole)


@grad_out.titled
def title_grad_out(s: Scope, name: Name) -> str | None:
    phrase = value_phrase(s, name)
    return phrase and f"the gradient at {phrase}"


def _starts_at_the_loss(s: Scope, name: Name) -> bool:
    return name in Loss().inputs(s) and s.key(grad_out, name) not in s.setup.givens


def has_an_upstream_gradient(s: Scope) -> bool:
    return any(key.quantity is grad_out and key not in s.setup.held for key in s.setup.givens)


def _at_logits(s: Scope, name: Name) -> Matrix | None:
    direct = error_kind(s).slopes_at_logits(s, error_weight(s)) if _starts_at_the_loss(s, name) else None
    return direct and shared_out(s, direct)


def is_taken_from_logits(s: Scope, name: Name) -> bool:
    return _at_logits(s, name) is not None


@GRADIENTS.rule(
    "layers[i].grad_pre",
    PerPoint(),
    "the gradient at {layer i}'s pre-activations",
    "gradient(loss, layers[i].pre)",
    symbol_here=lambda s, name: by(s, of_any_point(pre_symbol(s, name))),
)
def grad_pre(s: Scope, name: Name) -> Matrix:
    """The gradient of `objective` by layer i's pre-activations, for each point."""
    this = node(s, name)
    if this.activation.is_linear:
        return grad_out(s, name)
    if direct := _at_logits(s, name):
        return direct
    shares = [share for each in active_penalties(s) if (share := each.share_at_pre(s, this))]
    return sum(shares, this.activation.backward(slopes(s, name), grad_out(s, name)))


@grad_pre.worked
def explain_grad_pre(s: Scope, name: Name) -> Working:
    this = node(s, name)
    if this.activation.is_linear:
        return
    if is_taken_from_logits(s, name):
        summands: list[Formula | None] = [_weighted(s, error_kind(s).explain_slopes_at_logits(s))]
    else:
        back = Term(by(s, value_symbol(s, name)), s.worked_row(grad_out(s, name)))
        summands = [this.activation.backward_formula.adding(g=back, s=slopes_term(s, name), h=output_term(s, name))]
        summands += [each.explain_share_at_pre(s, this) for each in active_penalties(s)]
    yield from _explain_sum(s, pre_symbol(s, name), summands, s.quote(grad_pre, name))


for _gradient in (grad_out, grad_pre):
    _gradient.validated(partial(require_to_fit_its_layer, _gradient))
    # Only where the walk starts, so that the mistake is made once.
    _gradient.add_slips(slips.negated("lost the sign of the gradient"), when=_starts_at_the_loss)


@grad_out.add_slips_of_kinds(
    (slip for kind in ERROR_KINDS.values() for slip in kind.slope_slips),
    own=lambda s, name: error_kind(s).slope_slips if _starts_at_the_loss(s, name) else (),
)
def slip_in_the_slope_of_the_error(slip: Slip, s: Scope, name: Name) -> object:
    return slip.function(s, grad_out(s, name))


@grad_pre.add_slips_of_kinds(
    (slip for kind in ACTIVATIONS.values() for slip in kind.backward_slips),
    own=lambda s, name: node(s, name).activation.backward_slips,
)
def slip_back_through_the_activation(slip: Slip, s: Scope, name: Name) -> object:
    return slip.function(node(s, name).activation, pre(s, name), out(s, name), grad_out(s, name))
