"""The gradient of the objective by each parameter."""

from functools import partial

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.moments import S
from ae_cli.autoencoder.data.points import data
from ae_cli.autoencoder.losses.loss import error_kind
from ae_cli.autoencoder.model.forward import is_at_a_kink, layer_input, out, pre, pre_symbol, symbols_of
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.autoencoder.model.network import (
    D,
    E,
    Name,
    Node,
    borrower,
    encoder_nodes,
    every_node,
    multiplies_rows,
    node,
    output_node,
    with_parameters,
)
from ae_cli.autoencoder.model.quantising import codebook
from ae_cli.autoencoder.model.specs import tied
from ae_cli.autoencoder.model.weights import (
    require_parameter,
    short_name,
    turned_for_columns,
    weight_symbols,
    weights_symbol,
)
from ae_cli.autoencoder.training.backward import grad_out, grad_pre, has_an_upstream_gradient
from ae_cli.autoencoder.training.clarity import clear_gradient
from ae_cli.autoencoder.training.differences import BY_DIFFERENCES, agrees_with_differences
from ae_cli.autoencoder.training.objective import FIXED, active_penalties, by, objective
from ae_cli.autoencoder.training.reader import Reader, as_the_weights
from ae_cli.autoencoder.training.whole_map import CodeSpread, Noise, gradient_from_S
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, added
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Grid, Vector, Weights
from ae_cli.graph.working import Idea, Term, Working
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Inapplicable, Missing

BY_PARAMETERS = Family("Learning", recomputed_on_override=True)


class Tie(Reader):
    """A tied decoder reads the encoder's weights."""

    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        other = borrower(s, this.name)
        if other is None:
            return None
        mine, theirs = weight_symbols(s, this.name), weight_symbols(s, other.name)
        share = Term(by(s, theirs.parameter(WEIGHTS)), other.layer.shown(WEIGHTS, theirs, grad_W(s, other.name)))
        sentence = Idea("The tied matrix is used twice, so add the decoder's share, transposed.")
        is_turned_already = multiplies_rows(s) and bool(mine.short_name) != bool(theirs.short_name)
        if not this.layer.is_one_matrix:
            return Formula("share", Idea("The tied kernels are used twice, so add the decoder's share."), share=share)
        return Formula("share" if is_turned_already else "transpose(share)", sentence, share=share)


@FIXED.intermediate()
def weight_readers(s: Scope) -> tuple[Reader, ...]:
    """What depends on weights other than through their layer's output."""
    return Noise(), CodeSpread(), Tie(), *active_penalties(s)


def _through_the_layer(s: Scope, name: Name, which: str) -> Matrix:
    return node(s, name).layer.gradient(which, layer_input(s, name), grad_pre(s, name))


def _explain_through_the_layer(s: Scope, name: Name, which: str) -> Formula:
    symbols = symbols_of(s, name, by(s, pre_symbol(s, name)))
    return node(s, name).layer.explain_gradient(which, symbols, layer_input(s, name), grad_pre(s, name))


def _of_the_loss(s: Scope, this: Node) -> Matrix:
    if s.gives(data) or not s.has(S):
        return _through_the_layer(s, this.name, WEIGHTS)
    if any(each.obstacle_to_an_optimum for each in active_penalties(s)):
        raise Missing("it needs `data`", hint="add that under `given`")
    s.require(clear_gradient)
    return as_the_weights(s, this, gradient_from_S(s, this))


@BY_PARAMETERS.rule(
    "layers[i].grad_W",
    Weights(),
    "the gradient for {layer i}'s weights",
    "gradient(loss, layers[i].W)",
    symbol_here=lambda s, name: by(s, weights_symbol(s, name)),
)
def grad_W(s: Scope, name: Name) -> Matrix:
    """The gradient of `objective` by `layers[i].W`."""
    this = node(s, name)
    require_parameter(s, name, WEIGHTS)
    gradient = _of_the_loss(s, this)
    for reader in weight_readers(s):
        if share := reader.share_of_weights(s, this):
            gradient += share
    return gradient


@grad_W.worked
def explain_grad_W(s: Scope, name: Name) -> Working:
    this = node(s, name)
    is_from_S = not s.gives(data) and s.has(S)
    of_the_loss = gradient_from_S(s, this) if is_from_S else _explain_through_the_layer(s, name, WEIGHTS)
    shares = [reader.formula_at_weights(s, this) for reader in weight_readers(s)]
    if this.borrows_from is not None:
        yield "This is the decoder's share of the gradient for the tied matrix."
    yield from added([of_the_loss, *shares]).steps(s.lines(), by(s, weight_symbols(s, name).parameter(WEIGHTS)))


@grad_W.titled
def title_grad_W(s: Scope, name: Name) -> str | None:
    if node(s, name).borrows_from is not None:
        return f"layer {name}'s share of the loss's gradient for the tied weights"
    return {"E": "the gradient for the encoder", "D": "the gradient for the decoder"}.get(short_name(s, name))


grad_W.add_slips(slips.negated("lost the sign of the gradient"))


@grad_W.slip("left out the decoder's share of the tied gradient")
def without_the_decoders_share(s: Scope, name: Name) -> Matrix | None:
    share = Tie().share_of_weights(s, node(s, name))
    return grad_W(s, name) - share if share else None


@BY_PARAMETERS.rule(
    "layers[i].grad_b",
    Vector(),
    "the gradient for {layer i}'s bias",
    "gradient(loss, layers[i].b)",
    symbol_here=lambda s, name: by(s, f"layers[{name}].b"),
)
def grad_b(s: Scope, name: Name) -> Matrix:
    """The gradient of `objective` by layer i's bias."""
    require_parameter(s, name, BIAS)
    return _through_the_layer(s, name, BIAS)


@grad_b.worked
def explain_grad_b(s: Scope, name: Name) -> Working:
    return _explain_through_the_layer(s, name, BIAS).working(s, by(s, f"layers[{name}].b"))


GRADIENT_OF = {WEIGHTS: grad_W, BIAS: grad_b}


def _agrees_with_differences(which: str, s: Scope, name: Name) -> bool | None:
    """Compare the slope along one fixed direction with finite differences. At a kink there is nothing to compare."""
    if which not in node(s, name).own_parameters or has_an_upstream_gradient(s):
        return None
    if s.gives(data) and (is_at_a_kink(s, every_node(s).values()) or error_kind(s).is_at_a_kink(s)):
        return None

    def objective_after(change: Matrix) -> Number:
        # As balls, since exact forms of these values would take long to find and be of no use.
        values = {
            each.name: {key: each.layer.parameters[key].map(lambda x: Number(x.ball)) for key in each.own_parameters}
            for each in every_node(s).values()
        }
        values[name][which] += change
        return objective(s.moved(with_parameters(s, values)))

    return agrees_with_differences(GRADIENT_OF[which](s, name), objective_after)


for _which, _gradient in GRADIENT_OF.items():
    _gradient.satisfies(BY_DIFFERENCES)(partial(_agrees_with_differences, _which))


def _node_of(s: Scope, half: Quantity[Matrix]) -> Node:
    s.require(half)
    return encoder_nodes(s)[0] if half is E else output_node(s)


def _by_half(s: Scope, half: Quantity[Matrix]) -> Matrix:
    this = _node_of(s, half)
    return this.layer.for_a_column(grad_W(s, this.name))


@BY_PARAMETERS.rule(
    "grad_E",
    Weights(None, "d_x"),
    "the gradient for the encoder",
    "gradient(loss, E)",
    symbol_here=lambda s: by(s, "E"),
)
def grad_E(s: Scope) -> Matrix:
    """The gradient of `objective` by E."""
    return _by_half(s, E)


@BY_PARAMETERS.rule(
    "grad_D",
    Weights("d_x", None, upright=True),
    "the gradient for the decoder",
    "gradient(loss, D)",
    symbol_here=lambda s: by(s, "D"),
)
def grad_D(s: Scope) -> Matrix:
    """The gradient of `objective` by D."""
    if tied(s):
        raise Inapplicable("under `tied` there is one matrix, and its whole gradient is `grad_E`", s.place(tied))
    return _by_half(s, D)


GRADIENT_OF_HALF = {E: grad_E, D: grad_D}


def _explain_by_half(half: Quantity[Matrix], s: Scope) -> Working:
    name = _node_of(s, half).name
    if multiplies_rows(s) and s.asks(f"grad_{half.name}") and not short_name(s, name):
        yield from turned_for_columns(by(s, half.name), Term(by(s, f"layers[{name}].W"), grad_W(s, name)))


for _half, _gradient in GRADIENT_OF_HALF.items():
    _gradient.worked(partial(_explain_by_half, _half))


@BY_PARAMETERS.rule(
    "grad_codebook",
    Grid(),
    "the gradient for the codebook",
    symbol_here=lambda s: by(s, f"layers[{codebook(s)[0].name}].W"),
)
def grad_codebook(s: Scope) -> Matrix:
    """2(e − z) for each point that chose the entry e, over the points as `points` says. The loss adds nothing."""
    return grad_W(s, codebook(s)[0].name)


def _members(s: Scope, name: Name) -> list[Key]:
    return [s.key(each, name) for each in (pre, out, grad_out, grad_pre, grad_W, grad_b)]


def _asked(s: Scope, name: Name) -> list[Key]:
    return [s.key(out, name)]


BY_PARAMETERS.group("layers[i]", "the layer's output", _members, _asked)
BY_PARAMETERS.group(
    "layers",
    "each layer's output",
    lambda s: [key for name in every_node(s) or [1] for key in _members(s, name)],
    lambda s: [key for name in every_node(s) or [1] for key in _asked(s, name)],
    question=lambda s, keys: "Find each layer's output",
)
