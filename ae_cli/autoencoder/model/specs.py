"""The layers as the file writes them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ae_cli.autoencoder.model.activations import ACTIVATIONS, OTHER_SPELLINGS, Activation, Linear
from ae_cli.autoencoder.model.dimensions import code_shape, input_shape
from ae_cli.autoencoder.model.layers import DEFAULT_KIND, KINDS
from ae_cli.autoencoder.model.layers.codebook import Codebook
from ae_cli.autoencoder.model.layers.layer import Layer
from ae_cli.autoencoder.model.layers.passing import Passage
from ae_cli.autoencoder.model.layers.reshaping import Reshape
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.formula import syntax
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Listing, Node, Structure
from ae_cli.graph.family import Family
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Context, Flag, Shape, Word
from ae_cli.graph.structures import fields_of, read_fields
from ae_cli.support import limits
from ae_cli.support.errors import Misfit, Place, Unsuited
from ae_cli.support.text import quoted, suggestion

MODEL = Family("Model", recomputed_on_override=True)


class Spec(NamedTuple):
    kind: type[Layer] = DEFAULT_KIND
    fields: Mapping[str, Any] = {}
    activation: Activation = Linear()
    place: Place | None = None


def _activation_kind(node: Node | None) -> type[Activation]:
    if node is None:
        return Linear
    name = syntax.source(node).casefold()
    if kind := ACTIVATIONS.get(OTHER_SPELLINGS.get(name, name)):
        return kind
    cause = f"the activation must be {Word(*ACTIVATIONS).description}, not {quoted(name)}"
    raise Unsuited(cause, node.place, suggestion(name, ACTIVATIONS))


def _is_an_activation(name: str) -> bool:
    return OTHER_SPELLINGS.get(name, name) in ACTIVATIONS


def _by_name_alone(node: Node) -> tuple[type[Layer], dict[str, Node]]:
    name = (syntax.bare_name(node) or "").casefold()
    if _is_an_activation(name):
        return Passage, {"activation": node}
    for kind in KINDS:
        if kind.key == name:
            if not kind.stands_alone:
                raise Unsuited(f"`{name}` needs its size", node.place, f"write it as in `{{{name}: 2}}`")
            return kind, {}
    hint = suggestion(name, [*ACTIVATIONS, *(kind.key for kind in KINDS)])
    raise Misfit(
        "must have layers such as {W: [[1, 0]], b: 0, activation: relu}, {dense: 8} or flatten", node.place, hint
    )


def _kind_meant(key: str, is_alone: bool) -> str:
    """A hint for an unknown key of a layer. It is empty where the key is more likely a dense layer's, mistyped."""
    keys = [kind.key for kind in KINDS]
    is_a_kind = is_alone and not suggestion(key, [*DEFAULT_KIND.fields, "activation"])
    return suggestion(key.replace("2d", ""), keys, f"the kinds are {', '.join(keys)}" if is_a_kind else "")


def _kind_and_fields(node: Node) -> tuple[type[Layer], dict[str, Node]]:
    if not isinstance(node, Structure):
        return _by_name_alone(node)
    nodes = fields_of(node)
    for kind in KINDS:
        if kind.key in nodes:
            is_switched_on = kind.key not in kind.fields and syntax.source(nodes[kind.key]).casefold() == "true"
            return kind, {name: value for name, value in nodes.items() if name != kind.key or not is_switched_on}
    for name, value in nodes.items():
        # As in {leaky_relu: 0.2}: the activation alone, with its one option.
        if len(nodes) == 1 and _is_an_activation(name):
            options = ACTIVATIONS[OTHER_SPELLINGS.get(name, name)].options
            if not options and syntax.source(value).casefold() != "true":
                hint = "write `{dense: …}` for a layer of that many units" if name == Linear.name else "write it alone"
                raise Unsuited(f"`{name}` is an activation, and takes no number", node.place, hint)
            return Passage, {"activation": parse(name, node.place)} | dict.fromkeys(options, value)
        if name not in map(str.casefold, DEFAULT_KIND.fields) and (hint := _kind_meant(name, len(nodes) == 1)):
            raise Unsuited(f"there is no kind of layer {quoted(name)}", node.place, hint)
    return DEFAULT_KIND, nodes


def _spec(node: Node, s: Context) -> Spec:
    kind, nodes = _kind_and_fields(node)
    activation = _activation_kind(nodes.pop("activation", None))
    if kind is Codebook and not activation.is_linear:
        raise Unsuited("a codebook has no `activation`", node.place, "put it on the layer before, or on the next")
    fields = read_fields(nodes, {**kind.fields, "activation": Shape(), **activation.options}, "this layer", s)
    for name in activation.options:
        if name not in fields:
            where = f"write `{{{activation.name}: …}}` with it" if kind is Passage else "add it to the layer"
            hint = f"{where}, as libraries disagree on the default"
            raise Unsuited(f"`{activation.name}` needs its `{name}`", node.place, hint)
    options = [fields.pop(name) for name in activation.options]
    return Spec(kind, fields, activation(*options), node.place)


class Layers(Shape):
    is_value = False
    drawn_fields = tuple(name.casefold() for kind in KINDS for name in kind.drawn_fields)

    def __init__(self, description: str, most: limits.Limit) -> None:
        self.description, self.most = description, most

    def read(self, node: Node, s: Context) -> tuple[Spec, ...]:
        items = layers_in(node)
        self.most.enforce(len(items))
        return tuple(_spec(item, s) for item in items)


def layers_in(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Listing) else (node,)


_HALF = Layers("a list of layers", limits.LAYERS)
_HEAD = Layers("one layer", limits.Limit(1, "layer in a head"))
Half = Quantity[tuple[Spec, ...]]

encoder: Half = MODEL.given(
    "encoder",
    _HALF,
    "the encoder's layers",
    doc="The [layers](layers.md) from a point to its code, each such as `{W, b, activation}`.",
    default=(),
    replaces=("E",),
)
decoder: Half = MODEL.given(
    "decoder", _HALF, "the decoder's layers", doc="The layers from a code back.", default=(), replaces=("D",)
)
mu_head: Half = MODEL.given(
    "mu_head",
    _HEAD,
    "the layer that gives {mu}",
    doc="The layer that gives μ. Its members are those of any layer: `mu_head.grad_W`.",
    default=(),
)
log_variance_head: Half = MODEL.given(
    "log_variance_head", _HEAD, "the layer that gives {ln(variance)}", doc="The layer that gives ln σ².", default=()
)
tied: Quantity[bool] = MODEL.given(
    "tied", Flag(), "tied weights", doc="The decoder's weights are the transposes of the encoder's.", default=False
)


def written_layers(s: Scope, half: Half) -> list[dict[str, Node]]:
    """The fields of the half's layers, with nothing in them evaluated: the weights may be a formula of the optimum."""
    if not s.gives(half):
        return []
    return [fields_of(item) if isinstance(item, Structure) else {} for item in layers_in(s.written(half))]


def writes_a_matrix(fields: Mapping[str, Node]) -> bool:
    return WEIGHTS.casefold() in fields and all(kind is DEFAULT_KIND or kind.key not in fields for kind in KINDS)


def ends_with_a_bias(s: Scope) -> bool:
    """Whether the decoder's last layer with weights has one. One known by its size does, unless it says no."""
    for fields in reversed(written_layers(s, decoder)):
        is_sized = any(kind.key in fields and BIAS in kind.fields for kind in KINDS)
        if BIAS in fields or WEIGHTS.casefold() in fields:
            return BIAS in fields
        if is_sized:
            return "bias" not in fields or syntax.source(fields["bias"]).casefold() not in ("false", "no")
    return False


def starts_densely(s: Scope) -> bool:
    """Whether the decoder's first layer takes a flat code."""
    first = written_layers(s, decoder)[:1]
    return all(kind is DEFAULT_KIND or kind.key not in fields for fields in first for kind in KINDS)


def has_images(s: Scope) -> bool:
    """Whether any value may be an image. No layer is built to tell."""
    if s.gives(input_shape, code_shape):
        return True
    if not s.gives(encoder, decoder):
        return False
    return any(Reshape.key in fields for fields in written_layers(s, encoder) + written_layers(s, decoder))
