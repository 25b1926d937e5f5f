"""The model: its layers as the file gives them, and as the rules use them."""

from collections.abc import Sequence
from typing import NamedTuple

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Listing, Node, Record
from ae_cli.graph.quantity import Family, NamedIndex, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import REAL, Count, Flag, Grid, Shape, Vector, Weights, Word
from ae_cli.graph.working import Operand, Term, Working, line
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.quantities.activations import ACTIVATIONS
from ae_cli.quantities.conventions import product
from ae_cli.quantities.data import d_x
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, InputError, Missing, Place, blaming
from ae_cli.support.text import counted, quoted, suggestion

MODEL = Family("Model", follows_weights=True)
WIDTH = Family("Sizes")

MU_HEAD = NamedIndex(-1, "mu_head", "mu")
LOG_VARIANCE_HEAD = NamedIndex(-2, "log_variance_head", "ell")


class Spec(NamedTuple):
    """A layer as written."""

    W: Matrix | None
    b: Matrix | None
    activation: str
    place: Place | None


class Layer(NamedTuple):
    """out = activation(W x + b), whatever the `product` convention."""

    W: Matrix
    b: Matrix | None = None
    activation: str = "linear"
    place: Place | None = None


class Layers(Shape):
    is_value = False

    def __init__(self, description: str, most: limits.Limit = limits.LAYERS) -> None:
        self.description, self.most = description, most

    def read(self, node: Node, s: Scope) -> tuple[Spec, ...]:
        items = node.items if isinstance(node, Listing) else (node,)
        self.most.enforce(len(items))
        return tuple(self._layer(item, s) for item in items)

    def _layer(self, node: Node, s: Scope) -> Spec:
        if not isinstance(node, Record):
            raise InputError("must have layers such as {W: [[1, 0]], b: 0, activation: relu}", node.place)
        fields = {name.casefold(): value for name, value in node.fields.items()}
        for name, value in node.fields.items():
            if name.casefold() not in ("w", "b", "activation"):
                mend = suggestion(name, ["activation"], "it has `W`, `b` and `activation`")
                raise InputError(f"a layer has no key {quoted(name)}{mend}", value.place)
        matrices = {name: values.as_matrix(s.evaluate(fields[name])) for name in ("w", "b") if name in fields}
        with blaming(node.place):
            for matrix in matrices.values():
                matrix.map(REAL.check)
                limits.DIMENSION.enforce(max(matrix.shape))
        activation = syntax.source(fields["activation"]).lower() if "activation" in fields else "linear"
        activation = "linear" if activation in ("identity", "none") else activation
        if activation not in ACTIVATIONS:
            options = Word(*ACTIVATIONS).description
            raise InputError(f"the activation must be {options}, not {quoted(activation)}", fields["activation"].place)
        return Spec(matrices.get("w"), matrices.get("b"), activation, node.place)


_HALF = Layers("a list of `{W, b, activation}`")
_HEAD = Layers("one `{W, b, activation}`", limits.Limit(1, "layer in a head"))
_LAYER_DOC = (
    "`activation` is `linear`, `relu`, `sigmoid` or `tanh`. A scalar `b` is repeated; without `b` there is none."
)

encoder: Quantity[tuple[Spec, ...]] = MODEL.given(
    "encoder", _HALF, "the encoder's layers", doc=_LAYER_DOC, default=(), replaces=("E",)
)
decoder: Quantity[tuple[Spec, ...]] = MODEL.given(
    "decoder", _HALF, "the decoder's layers", doc="As for `encoder`.", default=(), replaces=("D",)
)
mu_head: Quantity[tuple[Spec, ...]] = MODEL.given(
    "mu_head", _HEAD, "the layer that gives μ", doc="Its members are those of a layer: `mu_head.grad_W`.", default=()
)
log_variance_head: Quantity[tuple[Spec, ...]] = MODEL.given(
    "log_variance_head", _HEAD, "the layer that gives ln σ²", doc="As for `mu_head`.", default=()
)
tied: Quantity[bool] = MODEL.given(
    "tied", Flag(), "tied weights", doc="The decoder's weights are the transposes of the encoder's.", default=False
)


def written_layers(s: Scope, half: Quantity[tuple[Spec, ...]]) -> tuple[Node, ...]:
    """The half's layers as the file has them, with nothing in them evaluated."""
    if not s.gives(half):
        return ()
    node = s.setup.givens[s.key(half)].node
    return node.items if isinstance(node, Listing) else (node,)


def ends_with_a_bias(s: Scope) -> bool:
    layers = written_layers(s, decoder)
    return bool(layers) and isinstance(layers[-1], Record) and "b" in map(str.casefold, layers[-1].fields)


def _only_weights(layers: Sequence[Layer], name: str, half: str) -> Matrix:
    if not layers:
        raise Missing(f"it needs `{name}` or `{half}`; add one of them under `given`")
    if len(layers) > 1:
        raise Inapplicable(
            f"`{name}` needs a linear {half} of one layer, and this one has {len(layers)}; use `layers[i]` for those"
        )
    return layers[0].W


@MODEL.rule("E", Weights(None, "d_x"), "the encoder", "E")
def E(s: Scope) -> Matrix:
    """d_z × d_x, so that z = E x. Given, it is one bare layer; it also names the W of an encoder of one layer."""
    return _only_weights(encoder_layers(s), "E", "encoder")


@MODEL.rule("D", Weights("d_x", None, upright=True), "the decoder", "D")
def D(s: Scope) -> Matrix:
    """d_x × d_z, so that x̂ = D z. Given, it is one bare layer; it also names the W of a decoder of one layer."""
    return _only_weights(decoder_layers(s), "D", "decoder")


def is_xW(s: Scope) -> bool:
    """The convention is not read, and so not stated in the output, where there are only E and D."""
    return s.gives(product, encoder, decoder, mu_head) and product(s) == "xW"


def as_written(s: Scope, W: Matrix) -> Matrix:
    """Turns a layer's weights between the problem's convention and ours, either way."""
    return W.T if is_xW(s) else W


def turned_for_columns(symbol: str, source: Term) -> Working:
    """The step from a value for a layer's W to the same for E or D, where those are each other's transposes."""
    yield "Written for a column $x$, as $E$ and $D$ are, this is the transpose."
    yield line(f"{symbol} = transpose(source)", source=source)


def _define_short_names(s: Scope) -> str | None:
    is_needed = is_xW(s) and s.asks("E", "D", "grad_E", "grad_D")
    return "$E$ and $D$ act on a column, so each is the transpose of its layer's $W$." if is_needed else None


E.defined(_define_short_names)
D.defined(_define_short_names)


def _built(s: Scope, spec: Spec, inputs: int | None, supplied: Matrix | None = None) -> Layer:
    """`supplied` is the W that a short name or a tie gives the layer."""
    if spec.W is None:
        if supplied is None:
            raise Missing("this layer has no `W`; add one, or `tied: true` if it mirrors the encoder", spec.place)
        W = supplied
    elif spec.W.flat:
        W = spec.W.reshaped(len(spec.W), 1) if inputs == 1 else spec.W.reshaped(1, len(spec.W))
    else:
        W = as_written(s, spec.W)
    if inputs is not None and W.cols != inputs:
        other = "xW" if product(s) == "Wx" else "Wx"
        turn = "write its transpose" + (f", or set `conventions: {{product: {other}}}`" if spec.W else "")
        raise InputError(
            f"the shapes do not fit: these weights are {(spec.W or W).size_in_words} and take "
            f"{counted(W.cols, 'input')}, but {inputs} arrive; {turn if W.rows == inputs else 'make them agree'}",
            spec.place,
        )
    if spec.b is not None and (len(spec.b) not in (1, W.rows) or not spec.b.is_vector):
        raise InputError(
            f"`b` is {spec.b.size_in_words}, but the layer has {counted(W.rows, 'unit')}; give one bias a unit",
            spec.place,
        )
    b = spec.b and Matrix.vector(spec.b.cells * (W.rows // len(spec.b)))
    return Layer(W, b, spec.activation, spec.place)


def _half(
    s: Scope, specs: Sequence[Spec], short: Quantity[Matrix], inputs: int | None, ties: Sequence[Matrix] = ()
) -> tuple[Layer, ...]:
    supplied: Sequence[Matrix | None] = ties
    if s.gives(short) and not ties:
        if len(specs) > 1:
            raise InputError(f"`{short.name}` names one layer, but this half has {len(specs)}", s.place(short))
        supplied = [short(s)]
        # A part's E replaces the weights of an inherited layer; stated side by side, the two are held to agree.
        specs = [spec._replace(W=None, place=s.place(short)) for spec in specs]
    specs = specs or [Spec(None, None, "linear", s.place(short, tied))] * len(supplied)
    layers: list[Layer] = []
    for spec, W in zip(specs, supplied or [None] * len(specs), strict=True):
        layers.append(_built(s, spec, layers[-1].W.rows if layers else inputs, W))
        if ties and W and not linalg.equal(layers[-1].W, W):
            raise InputError("under `tied` this W must be the transpose of the encoder's; leave it out", spec.place)
    return tuple(layers)


def _input_width(s: Scope) -> int | None:
    source = s.axis_source("d_x")
    return source[1] if source else None


@MODEL.step()
def encoder_layers(s: Scope) -> tuple[Layer, ...]:
    return _half(s, encoder(s), E, _input_width(s) if encoder(s) else None)


@MODEL.step()
def heads(s: Scope) -> tuple[tuple[int, Layer], ...]:
    specs = [(i, spec) for i, head in ((MU_HEAD, mu_head), (LOG_VARIANCE_HEAD, log_variance_head)) for spec in head(s)]
    if not specs:
        return ()
    inputs = encoder_layers(s)[-1].W.rows if encoder_layers(s) else _input_width(s)
    return tuple((i, _built(s, spec, inputs)) for i, spec in specs)


def _code_width(s: Scope) -> int | None:
    last = [layer for _, layer in heads(s)] or encoder_layers(s)[-1:]
    return last[0].W.rows if last else None


@MODEL.step()
def decoder_layers(s: Scope) -> tuple[Layer, ...]:
    ties = [layer.W.T for layer in reversed(encoder_layers(s))] if tied(s) else []
    if tied(s) and heads(s):
        raise Inapplicable("a model with heads cannot be `tied`; give its decoder", s.place(tied))
    if ties and len(decoder(s)) not in (0, len(ties)):
        raise InputError("under `tied` the decoder needs as many layers as the encoder", s.place(decoder))
    if not (ties or decoder(s) or s.gives(D)):
        return ()
    layers = _half(s, decoder(s), D, _code_width(s), ties)
    first = [*encoder_layers(s), *(layer for _, layer in heads(s))]
    outputs, wanted = layers[-1].W.rows, first[0].W.cols if first else _input_width(s)
    if wanted not in (None, outputs):
        raise InputError(
            f"the shapes do not fit: the decoder gives {counted(outputs, 'entry', 'entries')}, but a point has "
            f"{wanted}; make them agree, or write its transpose",
            layers[-1].place,
        )
    return layers


@MODEL.step()
def every_layer(s: Scope) -> dict[int, Layer]:
    """In the order that a point passes through them. The halves are numbered from 1; the heads go by name."""
    first = len(encoder_layers(s)) + 1
    return dict([*enumerate(encoder_layers(s), 1), *heads(s), *enumerate(decoder_layers(s), first)])


def layer(s: Scope, i: int) -> Layer:
    # The encoder's layers are known without the decoder, which may be a formula that reads the codes.
    if 0 < i <= len(encoder_layers(s)):
        return encoder_layers(s)[i - 1]
    if found := dict(heads(s)).get(i) or every_layer(s).get(i):
        return found
    if i < 0 or not every_layer(s):
        raise Missing(f"it needs `{getattr(i, 'word', 'encoder')}`; add that under `given`")
    count = len(encoder_layers(s) + decoder_layers(s))
    raise InputError(f"there is no layer {i}: layers count from 1 through both halves, and there are {count}")


def twin(s: Scope, i: int) -> int | None:
    """The layer that shares layer i's weights."""
    return 2 * len(encoder_layers(s)) + 1 - i if tied(s) else None


def own_weights(s: Scope) -> dict[int, Layer]:
    """The layers whose W is a parameter in its own right."""
    return {i: layer for i, layer in every_layer(s).items() if not tied(s) or i <= len(encoder_layers(s))}


def is_bare(layers: Sequence[Layer]) -> bool:
    return len(layers) == 1 and layers[0].b is None and layers[0].activation == "linear"


def bare_halves(s: Scope, what: str) -> None:
    """Refuse unless the model is just E and D."""
    require_linear(s, what)
    if tied(s):
        raise Inapplicable(f"{what} needs untied linear halves, and these are `tied`", s.place(tied))
    for half in (encoder_layers(s), decoder_layers(s)):
        if half and not is_bare(half):
            raise Inapplicable(f"{what} needs linear halves of one layer each, without bias", half[-1].place)


def require_linear(s: Scope, what: str) -> None:
    if heads(s):
        raise Inapplicable(f"{what} needs a linear model, and this one is variational")
    for i, each in every_layer(s).items():
        if each.activation != "linear":
            raise Inapplicable(f"{what} needs a linear model, and layer {i} has a {each.activation}", each.place)


@MODEL.rule("layers[i].W", Weights(), "the weights of layer {i}", "W_{i}")
def layer_W(s: Scope, i: int) -> Matrix:
    """The weights of layer i, written as `product` says. Layers count from 1 through both halves."""
    return as_written(s, layer(s, i).W)


@MODEL.rule("layers[i].b", Vector(), "the bias of layer {i}", "b_{i}")
def layer_b(s: Scope, i: int) -> Matrix:
    """The bias of layer i."""
    if (b := layer(s, i).b) is None:
        raise Inapplicable(f"layer {i} has no bias; write one in the layer itself, as `b: 0`")
    return b


@MODEL.rule("map", Grid("d_x", "d_x"), "the matrix of the whole model", "M")
def whole_map(s: Scope) -> Matrix:
    """D E, or for a deeper linear model the product of all its weights."""
    require_linear(s, "one matrix for the whole model")
    if not (encoder_layers(s) and decoder_layers(s)):
        return D(s) @ E(s)
    first, *rest = (each.W for each in every_layer(s).values())
    for W in rest:
        first = W @ first
    return first


def weights_in_formula(s: Scope, i: int) -> tuple[str, Matrix, bool]:
    """Layer i's name for its weights in the key, their value, and whether they stand to the right of a row."""
    short = E if 0 < i <= len(encoder_layers(s)) else D
    is_shallow = len(encoder_layers(s)) <= 1 and len(decoder_layers(s)) <= 1 and not heads(s) and not is_xW(s)
    if i > 0 and (s.gives(short) or is_shallow):
        return short.name, layer(s, i).W, False
    return f"W_{i}", layer_W(s, i), is_xW(s)


def weights_on_a_column(s: Scope, i: int) -> tuple[str, dict[str, Operand]]:
    """Layer i's weights as a factor in a formula that acts on a column, under the name that the key gives them."""
    name, W, on_right = weights_in_formula(s, i)
    return f"transpose({name})" if on_right else name, {name: W}


def product_of_weights(s: Scope, layers: Sequence[int]) -> tuple[str, dict[str, Operand]]:
    factors = [weights_on_a_column(s, i) for i in reversed(layers)]
    return " * ".join(factor for factor, _ in factors), {name: W for _, named in factors for name, W in named.items()}


@whole_map.worked
def explain_map(s: Scope) -> Working:
    yield "Encoding and then decoding is one matrix, the product of the weights in turn."
    formula, operands = product_of_weights(s, list(every_layer(s)))
    yield line(f"M = {formula}", **operands)


@WIDTH.rule("d_z", Count(), "the width of the code", "d_z")
def d_z(s: Scope) -> int:
    """The width of the code."""
    if width := _code_width(s) or (decoder_layers(s) and decoder_layers(s)[0].W.cols):
        return width
    raise Missing("it needs the width of the code; add `d_z` or `E` under `given`")


@d_x.way
def _(s: Scope) -> int:
    if not every_layer(s):
        raise Missing("it needs a model")
    first = next(iter(every_layer(s).values()))
    return first.W.cols if encoder_layers(s) or heads(s) else decoder_layers(s)[-1].W.rows
