"""The network: each layer with its name, its activation, and the name of what it reads."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, TypeAlias

from ae_cli.autoencoder.conventions import product
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.data.targets import target
from ae_cli.autoencoder.model.activations import Activation
from ae_cli.autoencoder.model.dimensions import code_shape, d_z, given_dims, input_shape, layout_of
from ae_cli.autoencoder.model.layers.codebook import Codebook
from ae_cli.autoencoder.model.layers.layer import Layer, Setting
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.specs import (
    MODEL,
    Spec,
    decoder,
    encoder,
    has_images,
    log_variance_head,
    mu_head,
    tied,
    writes_a_matrix,
    written_layers,
)
from ae_cli.formula.values import Dims, dims_in_words
from ae_cli.graph.quantity import NamedIndex, Quantity
from ae_cli.graph.scope import Replacements, Scope
from ae_cli.graph.shapes import Weights
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Inapplicable, InputError, Missing, Place, Unsuited
from ae_cli.support.text import counted

Name: TypeAlias = int | NamedIndex
"""What a value in the network is called: the number of the layer that gives it, or one of the names below."""
INPUT = NamedIndex("input", "data")
CODE = NamedIndex("code", "codes")
MU_HEAD = NamedIndex("mu_head", "mu")
LOG_VARIANCE_HEAD = NamedIndex("log_variance_head", "log_variance")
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
    def short_title(self) -> str:
        return self.layer.short_title or self.activation.name

    @property
    def is_linear(self) -> bool:
        """Whether it is a matrix, and perhaps a bias."""
        return self.layer.is_affine and self.activation.is_linear

    @property
    def own_parameters(self) -> list[str]:
        return [name for name in self.layer.parameters if name != WEIGHTS or self.borrows_from is None]


def _the_layers_are_built_from_it(s: Scope) -> bool:
    """Layers that have moved give it afresh, so the given is read only where they have not."""
    return True


E: Quantity[Matrix] = MODEL.given(
    "E",
    Weights(None, "d_x"),
    "the encoder",
    "E",
    "d_z × d_x, so that z = E x: the weights of an encoder of one layer.",
    is_open=lambda s: not s.gives(encoder),
    is_an_input=_the_layers_are_built_from_it,
)
D: Quantity[Matrix] = MODEL.given(
    "D",
    Weights("d_x", None, upright=True),
    "the decoder",
    "D",
    "d_x × d_z, so that x̂ = D z: the weights of a decoder of one layer.",
    is_open=lambda s: not s.gives(decoder, tied),
    is_an_input=_the_layers_are_built_from_it,
)


@MODEL.intermediate()
def multiplies_rows(s: Scope) -> bool:
    """The convention is not read, and so not stated in the output, unless a dense layer has its `W` written out."""
    written = (fields for half in (encoder, decoder, mu_head) for fields in written_layers(s, half))
    return (s.gives(product) or any(map(writes_a_matrix, written))) and product(s) == "xW"


def layer_words(name: Name) -> str:
    return f"`{name.word}`" if isinstance(name, NamedIndex) else f"layer {name}"


class _Fields(dict[str, Any]):
    """A field that a layer reads is one that it needs."""

    def __missing__(self, key: str) -> NoReturn:
        raise Unsuited(f"it needs `{key}`", hint="add that to the layer")


def _built(s: Scope, spec: Spec, name: Name, source: Name, inputs: Dims | None, **lent: Any) -> Node:
    """`lent` is the matrix that a short name gives the layer, or the layer that it is tied to."""
    setting = Setting(inputs, multiplies_rows(s), layout_of(s), **lent)
    try:
        layer = spec.kind.build(_Fields(spec.fields), setting)
        outputs = setting.layout.in_words(layer.outputs)
        if spec.activation.needs_a_flat_input and len(layer.outputs) > 1:
            cause = f"`{spec.activation.name}` needs a flat {layer.output_size}, but gets {outputs}"
            raise Unsuited(cause, hint="put `flatten` before it")
        spec.activation.require_width(layer.output_size)
    except InputError as error:
        raise error.after(f"in {layer_words(name)},").at(spec.place) from None
    return Node(name, source, layer, spec.activation, spec.place)


def _chain(
    s: Scope, specs: Sequence[Spec], first: int, source: Name, inputs: Dims | None, lenders: Sequence[Node] = ()
) -> list[Node]:
    """Layers that each read the one before. Those that take weights are tied to `lenders` in turn."""
    nodes, remaining = list[Node](), iter(lenders)
    for offset, spec in enumerate(specs):
        lender = next(remaining, None) if WEIGHTS in spec.kind.fields else None
        if lender and lender.layer.mirror_key != spec.kind.key:
            cause = (
                f"layer {first + offset} is tied to layer {lender.name}, so it must be a `{lender.layer.mirror_key}`"
            )
            raise Unsuited(cause, spec.place, "write it so in `decoder`")
        built = _built(s, spec, first + offset, source, inputs, lender=lender.layer if lender else None)
        if lender and (theirs := lender.layer.tied_sizes()) != (mine := built.layer.tied_sizes(mirrored=True)):
            cause = f"layer {built.name} is tied to layer {lender.name}, whose weights are {dims_in_words(theirs)}"
            raise Unsuited(f"{cause}, but it needs {dims_in_words(mine)}", spec.place, "make their sizes agree")
        nodes.append(built._replace(borrows_from=lender.name) if lender else built)
        source, inputs = built.name, built.layer.outputs
    return nodes


def _half(
    s: Scope, specs: Sequence[Spec], short: Quantity[Matrix], first: int, source: Name, inputs: Dims | None
) -> list[Node]:
    if not s.gives(short):
        return _chain(s, specs, first, source, inputs)
    if len(specs) > 1:
        raise Unsuited(f"`{short.name}` names one layer, but this half has {len(specs)}", s.place(short))
    # A part's E replaces the weights of an inherited layer; stated side by side, the two are held to agree.
    spec = specs[0] if specs else Spec()
    if spec.kind is not Spec().kind:
        raise Unsuited(f"`{short.name}` names a dense layer, but this half has a `{spec.kind.key}`", s.place(short))
    fields = {name: value for name, value in spec.fields.items() if name != WEIGHTS}
    return [_built(s, spec._replace(fields=fields, place=s.place(short)), first, source, inputs, matrix=short(s))]


def _given_width(s: Scope, width: Quantity[int], specs: Sequence[Spec]) -> Dims | None:
    """A first layer with weights shows its own width, which the given one is then held to."""
    return (width(s),) if s.gives(width) and specs and WEIGHTS not in specs[0].fields else None


def _input_dims(s: Scope) -> Dims | None:
    if s.gives(input_shape):
        return given_dims(s, input_shape)
    width = s.size("d_x")
    return (width,) if width else _given_width(s, d_x, encoder(s) or mu_head(s))


@MODEL.intermediate()
def encoder_nodes(s: Scope) -> tuple[Node, ...]:
    nodes = _half(s, encoder(s), E, 1, INPUT, _input_dims(s) if encoder(s) or s.gives(input_shape) else None)
    _refuse_a_codebook(nodes if s.gives(mu_head) else nodes[:-1])
    return tuple(nodes)


def _refuse_a_codebook(nodes: Sequence[Node]) -> None:
    for each in nodes:
        if isinstance(each.layer, Codebook):
            raise Unsuited("a codebook makes the code, so it must be the last of the encoder", each.place, "move it")


@MODEL.intermediate()
def head_nodes(s: Scope) -> tuple[Node, ...]:
    specs = [(name, spec) for name, head in HEADS.items() for spec in head(s)]
    if not specs:
        return ()
    last = encoder_nodes(s)[-1] if encoder_nodes(s) else None
    source, inputs = (last.name, last.layer.outputs) if last else (INPUT, _input_dims(s))
    heads = tuple(_built(s, spec, name, source, inputs) for name, spec in specs)
    _refuse_a_codebook(heads)
    if heads[-1].layer.outputs not in (heads[0].layer.outputs, (1,)):
        sizes = [layout_of(s).in_words(each.layer.outputs) for each in heads]
        cause = f"`mu_head` gives {sizes[0]}, but `log_variance_head` gives {sizes[1]}"
        raise Unsuited(cause, heads[-1].place, "make them agree, or give one log-variance for all")
    return heads


def code_dims(s: Scope) -> Dims | None:
    """As the layers before the code make it."""
    last = head_nodes(s) or encoder_nodes(s)[-1:]
    if last and last[0].name == LOG_VARIANCE_HEAD and last[0].layer.outputs == (1,):
        return None  # One log-variance may serve any number of units.
    return last[0].layer.outputs if last else None


def _tied_decoder(s: Scope) -> list[Node]:
    lenders = [each for each in reversed(encoder_nodes(s)) if each.layer.mirror_key]
    specs = decoder(s) or [Spec(place=s.place(D, tied)) for _ in lenders]
    if sum(WEIGHTS in spec.kind.fields for spec in specs) != len(lenders) or not lenders:
        raise Unsuited("under `tied` the decoder needs as many layers as the encoder", s.place(decoder, tied))
    # The tie is laid over what the decoder writes, and the two are then held to agree.
    bare = [
        spec._replace(fields={name: value for name, value in spec.fields.items() if name != WEIGHTS}) for spec in specs
    ]
    nodes = _chain(s, bare, len(encoder_nodes(s)) + 1, CODE, code_dims(s), lenders)
    for each, spec in zip(nodes, specs, strict=True):
        if WEIGHTS in spec.fields:
            written = _built(s, spec, each.name, each.input, each.layer.inputs).layer.parameters[WEIGHTS]
            if not each.layer.has_values or not linalg.equal(written, each.layer.parameters[WEIGHTS]):
                cause = "under `tied` this W must be the transpose of the encoder's"
                raise Unsuited(cause, each.place, "leave it out")
    return nodes


@MODEL.intermediate()
def decoder_nodes(s: Scope) -> tuple[Node, ...]:
    if tied(s) and head_nodes(s):
        raise Inapplicable("a model with heads cannot be `tied`", s.place(tied), hint="give its decoder")
    if tied(s) and encoder_nodes(s):
        nodes = _tied_decoder(s)
    elif decoder(s) or s.gives(D):
        inputs = code_dims(s) or given_dims(s, code_shape) or _given_width(s, d_z, decoder(s))
        nodes = _half(s, decoder(s), D, len(encoder_nodes(s)) + 1, CODE, inputs)
    else:
        return ()
    _refuse_a_codebook(nodes)
    # With images or sizes, a decoder that ends short may be the very question.
    if all(each.layer.is_one_matrix for each in nodes) and not has_images(s):
        outputs, wanted = nodes[-1].layer.output_size, _wanted_dims(s, nodes[-1])
        if wanted not in (None, (outputs,)):
            other = "a target" if s.gives(target) else "a point"
            cause = f"the decoder gives {counted(outputs, 'entry', 'entries')}, but {other} has {wanted and wanted[0]}"
            hint = "make them agree, or write its transpose"
            raise Unsuited(f"the shapes do not fit: {cause}", nodes[-1].place, hint)
    return tuple(nodes)


def _wanted_dims(s: Scope, last: Node) -> Dims | None:
    if s.gives(target):
        return last.layer.outputs if has_images(s) else (target(s).cols,)
    before_the_code = encoder_nodes(s) + head_nodes(s)
    return before_the_code[0].layer.inputs if before_the_code else _input_dims(s)


@MODEL.intermediate()
def output_mismatch(s: Scope) -> str | None:
    """How the decoder's output differs from the input in shape, if it does."""
    if not decoder_nodes(s) or (wanted := _wanted_dims(s, decoder_nodes(s)[-1])) in (
        None,
        decoder_nodes(s)[-1].layer.outputs,
    ):
        return None
    assert wanted
    last, in_words = decoder_nodes(s)[-1], layout_of(s).in_words
    return (
        f"the decoder ends at {in_words(last.layer.outputs)} in layer {last.name}, but the input is {in_words(wanted)}"
    )


def require_comparable(s: Scope) -> None:
    if cause := output_mismatch(s):
        raise Unsuited(f"there is no error to measure: {cause}", decoder_nodes(s)[-1].place, "make them agree")


@MODEL.intermediate()
def every_node(s: Scope) -> dict[Name, Node]:
    """In the order that a point passes through them."""
    return {each.name: each for each in (*encoder_nodes(s), *head_nodes(s), *decoder_nodes(s))}


def node(s: Scope, name: Name) -> Node:
    return s.remembered(_find_node, name)


def _find_node(s: Scope, name: Name) -> Node:
    # What comes before the code is known without the decoder, which may be a formula that reads the codes.
    for known in (encoder_nodes, head_nodes, decoder_nodes):
        for each in known(s):
            if each.name == name:
                return each
    if isinstance(name, NamedIndex) or not every_node(s):
        word = name.word if isinstance(name, NamedIndex) else "encoder"
        raise Missing(f"it needs `{word}`", hint="add that under `given`")
    count = len(encoder_nodes(s) + decoder_nodes(s))
    raise Unsuited(f"there is no layer {name}: layers count from 1 through both halves, and there are {count}")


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


def bare_network(s: Scope, encoding: Matrix, decoding: Matrix) -> Replacements:
    """A model of just these two matrices, as `Scope.moved` takes it."""
    first = _built(s, Spec(), 1, INPUT, None, matrix=encoding)
    second = _built(s, Spec(), 2, CODE, None, matrix=decoding)
    return {encoder_nodes: (first,), decoder_nodes: (second,), every_node: {1: first, 2: second}}


def is_bare(nodes: Sequence[Node]) -> bool:
    return len(nodes) == 1 and nodes[0].is_bare


def require_linear(s: Scope, what: str) -> None:
    if head_nodes(s):
        raise Inapplicable(f"{what} needs a linear model, and this one is variational")
    require_linear_layers(list(every_node(s).values()), what)


def require_linear_layers(nodes: Sequence[Node], what: str) -> None:
    for each in nodes:
        if not each.is_linear:
            culprit = each.layer.key if each.activation.is_linear else each.activation.name
            raise Inapplicable(f"{what} needs a linear model, and layer {each.name} has a {culprit}", each.place)
        require_values(each)


def require_values(this: Node) -> None:
    if not this.layer.has_values:
        hint = "give it `W`" if WEIGHTS in this.layer.fields else f"`{this.layer.key}` has only shapes and counts"
        raise Missing(f"it needs values, and {layer_words(this.name)} is known only by its size", this.place, hint)


def require_bare_halves(s: Scope, what: str) -> None:
    """Refuse unless the model is just E and D."""
    require_linear(s, what)
    if tied(s):
        raise Inapplicable(f"{what} needs untied linear halves, and these are `tied`", s.place(tied))
    for half in (encoder_nodes(s), decoder_nodes(s)):
        if half and not is_bare(half):
            raise Inapplicable(f"{what} needs linear halves of one layer each, without bias", half[-1].place)
