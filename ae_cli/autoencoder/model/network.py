"""The network: each layer with its name, its activation, and the name of what it reads."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ae_cli.autoencoder.conventions import product
from ae_cli.autoencoder.model.activations import Activation
from ae_cli.autoencoder.model.layers.layer import WEIGHTS, Dims, Layer, Setting
from ae_cli.autoencoder.model.specs import MODEL, Spec, decoder, encoder, log_variance_head, mu_head, tied
from ae_cli.graph.quantity import NamedIndex, Quantity
from ae_cli.graph.scope import Replacements, Scope
from ae_cli.graph.shapes import Weights
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Inapplicable, InputError, Missing, Place, blaming
from ae_cli.support.text import counted

Name: TypeAlias = int | NamedIndex
"""What a value in the network is called: the number of the layer that gives it, or one of the names below."""
INPUT = NamedIndex("input", "x")
CODE = NamedIndex("code", "z")
MU_HEAD = NamedIndex("mu_head", "mu")
LOG_VARIANCE_HEAD = NamedIndex("log_variance_head", "ell")
HEADS = {MU_HEAD: mu_head, LOG_VARIANCE_HEAD: log_variance_head}


class Node(NamedTuple):
    name: Name
    input: Name
    layer: Layer
    activation: Activation
    place: Place | None
    borrows_from: Name | None = None
    """The layer whose weights it mirrors, under `tied`."""

    @property
    def is_bare(self) -> bool:
        return self.layer.is_one_matrix and not self.layer.has_bias and self.activation.is_linear

    @property
    def own_parameters(self) -> list[str]:
        return [name for name in self.layer.parameters if name != WEIGHTS or self.borrows_from is None]


E: Quantity[Matrix] = MODEL.given(
    "E",
    Weights(None, "d_x"),
    "the encoder",
    "E",
    "d_z × d_x, so that z = E x. Given, it is one bare layer; it also names the W of an encoder of one layer.",
)
D: Quantity[Matrix] = MODEL.given(
    "D",
    Weights("d_x", None, upright=True),
    "the decoder",
    "D",
    "d_x × d_z, so that x̂ = D z. Given, it is one bare layer; it also names the W of a decoder of one layer.",
)


def multiplies_rows(s: Scope) -> bool:
    """The convention is not read, and so not stated in the output, where there are only E and D."""
    return s.gives(product, encoder, decoder, mu_head) and product(s) == "xW"


def _built(s: Scope, spec: Spec, name: Name, source: Name, inputs: Dims | None, matrix: Matrix | None = None) -> Node:
    with blaming(spec.place):
        layer = spec.kind.build(spec.fields, Setting(inputs, multiplies_rows(s), matrix))
        spec.activation.require_width(layer.output_size)
    return Node(name, source, layer, spec.activation, spec.place)


def _chain(
    s: Scope, specs: Sequence[Spec], first: int, source: Name, inputs: Dims | None, matrices: Sequence[Matrix] = ()
) -> list[Node]:
    """Layers that each read the one before. `matrices` is what a short name or a tie gives them."""
    nodes: list[Node] = []
    for offset, spec in enumerate(specs):
        nodes.append(_built(s, spec, first + offset, source, inputs, matrices[offset] if matrices else None))
        source, inputs = nodes[-1].name, nodes[-1].layer.outputs
    return nodes


def _half(
    s: Scope, specs: Sequence[Spec], short: Quantity[Matrix], first: int, source: Name, inputs: Dims | None
) -> list[Node]:
    if not s.gives(short):
        return _chain(s, specs, first, source, inputs)
    if len(specs) > 1:
        raise InputError(f"`{short.name}` names one layer, but this half has {len(specs)}", s.place(short))
    # A part's E replaces the weights of an inherited layer; stated side by side, the two are held to agree.
    spec = specs[0] if specs else Spec()
    fields = {name: value for name, value in spec.fields.items() if name != WEIGHTS}
    return _chain(s, [spec._replace(fields=fields, place=s.place(short))], first, source, inputs, [short(s)])


def _input_dims(s: Scope) -> Dims | None:
    width = s.size("d_x")
    return (width,) if width else None


@MODEL.intermediate()
def encoder_nodes(s: Scope) -> tuple[Node, ...]:
    return tuple(_half(s, encoder(s), E, 1, INPUT, _input_dims(s) if encoder(s) else None))


@MODEL.intermediate()
def head_nodes(s: Scope) -> tuple[Node, ...]:
    specs = [(name, spec) for name, head in HEADS.items() for spec in head(s)]
    if not specs:
        return ()
    if not encoder_nodes(s):
        return tuple(_built(s, spec, name, INPUT, _input_dims(s)) for name, spec in specs)
    last = encoder_nodes(s)[-1]
    return tuple(_built(s, spec, name, last.name, last.layer.outputs) for name, spec in specs)


def code_dims(s: Scope) -> Dims | None:
    """As the layers before the code make it."""
    last = head_nodes(s) or encoder_nodes(s)[-1:]
    return last[0].layer.outputs if last else None


def _tied_decoder(s: Scope) -> list[Node]:
    lenders = encoder_nodes(s)[::-1]
    if len(decoder(s)) not in (0, len(lenders)):
        raise InputError("under `tied` the decoder needs as many layers as the encoder", s.place(decoder))
    specs = decoder(s) or [Spec(place=s.place(D, tied)) for _ in lenders]
    with blaming(s.place(tied)):
        matrices = [each.layer.for_a_column(each.layer.mirrored(each.layer.parameters[WEIGHTS])) for each in lenders]
    nodes = _chain(s, specs, len(lenders) + 1, CODE, code_dims(s), matrices)
    for each, matrix in zip(nodes, matrices, strict=True):
        if not linalg.equal(each.layer.matrix(), matrix):
            raise InputError("under `tied` this W must be the transpose of the encoder's", each.place, "leave it out")
    return [each._replace(borrows_from=lender.name) for each, lender in zip(nodes, lenders, strict=True)]


@MODEL.intermediate()
def decoder_nodes(s: Scope) -> tuple[Node, ...]:
    if tied(s) and head_nodes(s):
        raise Inapplicable("a model with heads cannot be `tied`", s.place(tied), hint="give its decoder")
    if tied(s) and encoder_nodes(s):
        nodes = _tied_decoder(s)
    elif decoder(s) or s.gives(D):
        nodes = _half(s, decoder(s), D, len(encoder_nodes(s)) + 1, CODE, code_dims(s))
    else:
        return ()
    before = encoder_nodes(s) + head_nodes(s)
    outputs, wanted = nodes[-1].layer.output_size, before[0].layer.input_size if before else s.size("d_x")
    if wanted not in (None, outputs):
        cause = f"the decoder gives {counted(outputs, 'entry', 'entries')}, but a point has {wanted}"
        raise InputError(f"the shapes do not fit: {cause}", nodes[-1].place, "make them agree, or write its transpose")
    return tuple(nodes)


@MODEL.intermediate()
def every_node(s: Scope) -> dict[Name, Node]:
    """In the order that a point passes through them."""
    return {each.name: each for each in (*encoder_nodes(s), *head_nodes(s), *decoder_nodes(s))}


def node(s: Scope, name: Name) -> Node:
    # What comes before the code is known without the decoder, which may be a formula that reads the codes.
    for known in (encoder_nodes, head_nodes, decoder_nodes):
        for each in known(s):
            if each.name == name:
                return each
    if isinstance(name, NamedIndex) or not every_node(s):
        word = name.word if isinstance(name, NamedIndex) else "encoder"
        raise Missing(f"it needs `{word}`", hint="add that under `given`")
    count = len(encoder_nodes(s) + decoder_nodes(s))
    raise InputError(f"there is no layer {name}: layers count from 1 through both halves, and there are {count}")


def last_encoder_node(s: Scope) -> Node:
    if not encoder_nodes(s):
        raise Missing("it needs an encoder", hint="add `E` or `encoder` under `given`")
    return encoder_nodes(s)[-1]


def output_node(s: Scope) -> Node:
    if not decoder_nodes(s):
        raise Missing("it needs a decoder", hint="add `D` or `decoder` under `given`")
    return decoder_nodes(s)[-1]


def borrower(s: Scope, name: Name) -> Node | None:
    """The layer that mirrors this one's weights."""
    return next((each for each in decoder_nodes(s) if each.borrows_from == name), None) if tied(s) else None


def with_parameters(s: Scope, changed: Mapping[Name, Mapping[str, Matrix]]) -> Replacements:
    """The network with these values, ties kept, as `Scope.moved` takes it."""
    nodes: dict[Name, Node] = {}
    for name, each in every_node(s).items():
        values = dict(changed.get(name, {}))
        if each.borrows_from is not None:
            lender = nodes[each.borrows_from].layer
            values[WEIGHTS] = lender.mirrored(lender.parameters[WEIGHTS])
        nodes[name] = each._replace(layer=each.layer.with_parameters(values))
    replacements: dict[Quantity[Any], object] = {every_node: nodes}
    for group in (encoder_nodes, head_nodes, decoder_nodes):
        replacements[group] = tuple(nodes[each.name] for each in group(s))
    return replacements


def is_bare(nodes: Sequence[Node]) -> bool:
    return len(nodes) == 1 and nodes[0].is_bare


def require_linear(s: Scope, what: str) -> None:
    if head_nodes(s):
        raise Inapplicable(f"{what} needs a linear model, and this one is variational")
    for each in every_node(s).values():
        if not each.activation.is_linear or not each.layer.is_affine:
            culprit = each.layer.key if each.activation.is_linear else each.activation.name
            raise Inapplicable(f"{what} needs a linear model, and layer {each.name} has a {culprit}", each.place)


def require_bare_halves(s: Scope, what: str) -> None:
    """Refuse unless the model is just E and D."""
    require_linear(s, what)
    if tied(s):
        raise Inapplicable(f"{what} needs untied linear halves, and these are `tied`", s.place(tied))
    for half in (encoder_nodes(s), decoder_nodes(s)):
        if half and not is_bare(half):
            raise Inapplicable(f"{what} needs linear halves of one layer each, without bias", half[-1].place)
