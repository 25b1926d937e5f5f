"""Backpropagation: the gradient of the objective, layer by layer, through every penalty and the sample."""

from collections.abc import Callable

from ae_cli.formula import syntax
from ae_cli.graph.quantity import Family, Key
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, PerPoint, Vector, Weights
from ae_cli.numeric import functions
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number
from ae_cli.quantities import scale, variational
from ae_cli.quantities.activations import ACTIVATIONS
from ae_cli.quantities.conventions import entries, error, log_unit
from ae_cli.quantities.data import S, d_x, data, n
from ae_cli.quantities.errors import clamped, cross_entropies, logits, missed_map, residuals
from ae_cli.quantities.forward import (
    code_layer,
    codes,
    last_layer,
    layer_input,
    out,
    output_name,
    pre,
    pre_name,
    reconstructions,
    table_name,
    weights_name,
)
from ae_cli.quantities.network import (
    MU_HEAD,
    D,
    E,
    as_written,
    decoder,
    encoder,
    every_layer,
    heads,
    layer,
    layer_b,
    require_linear,
    tied,
    twin,
    whole_map,
)
from ae_cli.quantities.penalties import (
    active_penalties,
    activity,
    contraction,
    is_sparse,
    jacobian,
    l1,
    outright,
    slopes,
    sparsity_kl,
    sparsity_target,
    sparsity_weight,
    stretches,
    weight_decay,
)
from ae_cli.quantities.scale import is_on, noise, point_weight
from ae_cli.support.errors import Inapplicable, InputError, Missing

GRADIENTS = Family("Learning", follows_weights=True)
# What does not change as the weights move is evaluated once for a whole descent.
FIXED = Family("Learning")

_ASKS_FOR_A_GRADIENT = ("grad_out", "grad_pre", "grad_W", "grad_b", "grad_E", "grad_D", "descent")


def by(s: Scope, name: str) -> str:
    """The symbol for the gradient by `name`: of J if there is a penalty, else of L."""
    return f"d{'J' if active_penalties(s) else 'L'}_d{name}"


def _symbol(name: Callable[[Scope, int], str]) -> Callable[[Scope, int], str]:
    return lambda s, i: by(s, table_name(name(s, i)))


def _names(node: syntax.Node, turned: bool) -> set[str]:
    """The names that a formula reads inside `transpose`, or else those that it reads only outside."""
    calls = [
        each for each in syntax.walk(node) if isinstance(each, syntax.Call) and each.function.lower() == "transpose"
    ]
    inside = {address.segments[0].name for call in calls for address in syntax.addresses(call)}
    return inside if turned else {address.segments[0].name for address in syntax.addresses(node)} - inside


@FIXED.step()
def gradient_is_clear(s: Scope) -> bool:
    """Refuse where the author may mean the gradient of another function than the one that we would take."""
    if names := outright(s):
        raise Missing(f"it needs what `{names[0]}` is made of, since a bare number has no gradient; give that instead")
    if not s.asks(*_ASKS_FOR_A_GRADIENT):
        return True
    for name, kind in (("bce", "bce"), ("mse", "squared")):
        is_the_loss = error(s) == kind and entries(s) == "mean"
        if s.asks(name) and not (is_the_loss or (s.gives(error) and s.gives(entries))):
            raise InputError(
                f"`{name}` is asked beside a gradient, which is of `loss`; say what `loss` is, "
                f"as in `conventions: {{error: {kind}, entries: mean}}`"
            )
    halves = [[s.setup.givens[s.key(each)] for each in half if s.gives(each)] for half in ((E, encoder), (D, decoder))]
    for mine, theirs, name in ((halves[0], halves[1], "D"), (halves[1], halves[0], "E")):
        shared = {each for given in theirs for each in _names(given.node, turned=False) if each in s.setup.own}
        for given in () if s.gives(tied) else mine:
            if not _names(given.node, turned=True).isdisjoint({name, "layers", *shared}):
                raise InputError(
                    "one half is the transpose of the other, so the gradient depends on whether they are one matrix; "
                    "add `tied: true` or `tied: false` under `given`",
                    given.place,
                )
    return True


@FIXED.step()
def error_weight(s: Scope) -> Number:
    """What one entry's error counts for in the loss."""
    gradient_is_clear(s)
    return scale.entry_weight(s) * point_weight(s, n(s)) / (log_unit(s) if error(s) == "bce" else 1)


def _at_output(s: Scope) -> Matrix:
    def bce_slope(x: Number, guess: Number) -> Number:
        if not guess.is_symbolic and clamped(s, guess).compare(guess):
            return ZERO
        return (ZERO if scale.is_one(x) else (1 - x) / (1 - guess)) - (ZERO if x.is_plain_zero else x / guess)

    if error(s) == "squared":
        return residuals(s) * (error_weight(s) * -2)
    if any(cell.is_infinite for cell in cross_entropies(s).cells):
        raise Inapplicable("the cross-entropy is infinite here, so it has no gradient; set `conventions: {clamp: ...}`")
    return data(s).map(bce_slope, reconstructions(s)) * error_weight(s)


def passed_back(s: Scope, i: int) -> Matrix:
    return grad_pre(s, i) @ layer(s, i).W


def code_pulls(s: Scope) -> dict[str, Matrix]:
    """What each penalty on the code adds to the code's gradient. The slope of |z| at 0 is 0."""
    pulls = {}
    if is_on(s, l1):
        pulls["l1"] = codes(s).map(lambda z: Number.of(z.sign())) * (l1(s) * point_weight(s, n(s)))
    if is_sparse(s):
        target = sparsity_target(s)
        sparsity_kl(s)
        pull = activity(s).map(lambda mean: (1 - target) / (1 - mean) - target / mean)
        pulls["sparsity"] = (pull * (sparsity_weight(s) / log_unit(s) / n(s))).repeated(n(s))
    return pulls


@GRADIENTS.step("the gradient at the code")
def grad_codes(s: Scope) -> Matrix:
    return sum(code_pulls(s).values(), passed_back(s, code_layer(s) + 1))


def kl_scale(s: Scope) -> Number:
    return variational.kl_weight(s) * point_weight(s, n(s)) / log_unit(s)


def _at_head(s: Scope, i: int) -> Matrix:
    if i == MU_HEAD:
        return grad_codes(s) + variational.mu(s) * kl_scale(s)
    spread, draw, variance = (
        variational.like_mu(s, each) for each in (variational.sigma, variational.epsilon, variational.variance)
    )
    return (grad_codes(s).times(spread).times(draw) + variance.map(lambda v: v - 1) * kl_scale(s)) / 2


@GRADIENTS.rule(
    "layers[i].grad_out", PerPoint(bounds=EXTENDED), "the gradient at layer {i}'s output", _symbol(output_name)
)
def grad_out(s: Scope, i: int) -> Matrix:
    """The gradient of `objective` by layer i's output, for each point."""
    layer(s, i)
    if i == last_layer(s):
        return _at_output(s)
    if i < 0:
        return _at_head(s, i)
    if i != code_layer(s):
        return passed_back(s, i + 1)
    if heads(s):
        first, *rest = (passed_back(s, head) for head, _ in heads(s))
        return sum(rest, first)
    if variational.is_variational(s):
        raise Missing("it needs `mu_head`, since a given `mu` does not depend on the encoder")
    return grad_codes(s)


def is_contracted(s: Scope, i: int) -> bool:
    return is_on(s, contraction) and 0 < i <= code_layer(s)


@GRADIENTS.step("the contraction's gradient at layer {i}", "i")
def grad_stretches(s: Scope, i: int) -> tuple[Matrix, ...]:
    """For each point, the gradient of the contraction term by the derivative of layer i's output."""
    if i == code_layer(s):
        return tuple(each * (contraction(s) * point_weight(s, n(s)) * 2) for each in jacobian(s))
    return tuple(layer(s, i + 1).W.T @ each for each in _through_slopes(s, i + 1))


def _through_slopes(s: Scope, i: int) -> list[Matrix]:
    return [
        Matrix.diagonal(row.cells) @ G for row, G in zip(slopes(s, i).each_row(), grad_stretches(s, i), strict=True)
    ]


def _stretches_before(s: Scope, i: int) -> tuple[Matrix, ...]:
    return stretches(s, i - 1) if i > 1 else (Matrix.identity(d_x(s)),) * n(s)


def contraction_at_pre(s: Scope, i: int) -> Matrix:
    """The contraction term reaches the pre-activations through the slopes that they set."""
    pairs = zip(grad_stretches(s, i), _stretches_before(s, i), strict=True)
    by_slope = Matrix.stack([G.times(layer(s, i).W @ before).row_sums() for G, before in pairs])
    return by_slope.times(out(s, i).map(ACTIVATIONS[layer(s, i).activation].curvature))


def is_logit(s: Scope, i: int) -> bool:
    """Whether the sigmoid's slope cancels against the cross-entropy's, which keeps a huge logit exact."""
    return error(s) == "bce" and i == last_layer(s) and logits(s) is not None


@GRADIENTS.rule("layers[i].grad_pre", PerPoint(), "the gradient at layer {i}'s pre-activations", _symbol(pre_name))
def grad_pre(s: Scope, i: int) -> Matrix:
    """The gradient of `objective` by layer i's pre-activations, for each point. relu′(0) is 0."""
    if is_logit(s, i):
        cross_entropies(s)
        misses = data(s).map(lambda x, a: (1 - x) * functions.sigmoid(a) - x * functions.sigmoid(-a), pre(s, i))
        return misses * error_weight(s)
    if layer(s, i).activation == "linear":
        return grad_out(s, i)
    through = grad_out(s, i).times(slopes(s, i))
    return through + contraction_at_pre(s, i) if is_contracted(s, i) else through


def _through_map(s: Scope, i: int, by_map: Matrix) -> Matrix:
    """A gradient by the whole linear map, as a gradient by layer i's weights."""
    for j, each in reversed(every_layer(s).items()):
        by_map = each.W.T @ by_map if j > i else by_map
    for j, each in every_layer(s).items():
        by_map = by_map @ each.W.T if j < i else by_map
    return by_map


def weight_pulls(s: Scope, i: int) -> dict[str, Matrix]:
    """What reaches layer i's weights other than through its pre-activations."""
    pulls = {}
    if is_on(s, noise):
        scale.require_squared(s, "Gaussian `noise`")
        require_linear(s, "Gaussian `noise`")
        pulls["noise"] = _through_map(s, i, whole_map(s) * (scale.noise_weight(s) * 2))
    if is_contracted(s, i):
        first, *rest = (G @ before.T for G, before in zip(_through_slopes(s, i), _stretches_before(s, i), strict=True))
        pulls["contraction"] = sum(rest, first)
    return pulls


@GRADIENTS.step(index="i")
def through_layer(s: Scope, i: int) -> Matrix:
    """The gradient by layer i's weights, summed over the points."""
    return grad_pre(s, i).T @ layer_input(s, i)


@through_layer.way
def _(s: Scope, i: int) -> Matrix:
    if s.gives(data) or set(active_penalties(s)) - {"weight_decay"}:
        raise Missing("it needs `data`")
    gradient_is_clear(s)
    return _through_map(s, i, missed_map(s) @ S(s) * (scale.trace_scale(s) * -2))


def is_borrowed(s: Scope, i: int) -> bool:
    """Whether layer i's weights are an encoder layer's, transposed."""
    return tied(s) and i > code_layer(s)


@GRADIENTS.rule("layers[i].grad_W", Weights(), "the gradient for layer {i}'s weights", _symbol(weights_name))
def grad_W(s: Scope, i: int) -> Matrix:
    """The gradient of `objective` by layer i's weights, written as `product` says. Under `tied` an encoder layer has
    the total, and a decoder layer its own share of it."""
    gradient = sum(weight_pulls(s, i).values(), through_layer(s, i))
    if not is_borrowed(s, i):
        if other := twin(s, i):
            gradient += as_written(s, grad_W(s, other)).T
        if is_on(s, weight_decay):
            gradient += layer(s, i).W * (weight_decay(s) * 2)
    return as_written(s, gradient)


@GRADIENTS.rule("layers[i].grad_b", Vector(), "the gradient for layer {i}'s bias", lambda s, i: by(s, f"b_{i}"))
def grad_b(s: Scope, i: int) -> Matrix:
    """The gradient of `objective` by layer i's bias."""
    layer_b(s, i)
    return grad_pre(s, i).column_sums()


@GRADIENTS.rule("grad_E", Weights(None, "d_x"), "the gradient for the encoder", lambda s: by(s, "E"))
def grad_E(s: Scope) -> Matrix:
    """The gradient of `objective` by E. Under `tied` it is the total, through both halves."""
    E(s)
    return as_written(s, grad_W(s, 1))


@GRADIENTS.rule("grad_D", Weights("d_x", None, upright=True), "the gradient for the decoder", lambda s: by(s, "D"))
def grad_D(s: Scope) -> Matrix:
    """The gradient of `objective` by D."""
    D(s)
    if tied(s):
        raise Inapplicable("under `tied` there is one matrix, and its whole gradient is `grad_E`", s.place(tied))
    return as_written(s, grad_W(s, last_layer(s)))


def _members(s: Scope, i: int) -> list[Key]:
    return [s.key(each, i) for each in (pre, out, grad_out, grad_pre, grad_W, grad_b)]


def _asked(s: Scope, i: int) -> list[Key]:
    return [s.key(out, i)]


GRADIENTS.group("layers[i]", _members, _asked)
GRADIENTS.group(
    "layers",
    lambda s: [key for i in every_layer(s) or [1] for key in _members(s, i)],
    lambda s: [key for i in every_layer(s) or [1] for key in _asked(s, i)],
)
