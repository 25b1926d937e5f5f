"""The weights as quantities, what the key calls them, and how the Given section lists them."""

from collections.abc import Iterator, Sequence
from functools import partial

from ae_cli.autoencoder.model.layers.layer import LayerSymbols
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.autoencoder.model.network import (
    HEADS,
    D,
    E,
    Name,
    Node,
    decoder_nodes,
    encoder_nodes,
    every_node,
    head_nodes,
    multiplies_rows,
    node,
    require_linear,
    require_values,
)
from ae_cli.autoencoder.model.specs import MODEL, Half, decoder, encoder, tied, written_layers
from ae_cli.graph.formulas import Formula, product
from ae_cli.graph.quantity import NamedIndex, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Grid, Vector, Weights
from ae_cli.graph.working import Stated, Statement, Term, Working, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Inapplicable, Missing
from ae_cli.support.text import listed


def _only_matrix(nodes: Sequence[Node], name: str, half: str) -> Matrix:
    if not nodes:
        raise Missing(f"it needs `{name}` or `{half}`", hint="add one of them under `given`")
    if len(nodes) == 1:
        require_values(nodes[0])
    if len(nodes) > 1 or not nodes[0].layer.is_one_matrix:
        found = len(nodes) if len(nodes) > 1 else f"a {nodes[0].layer.key}"
        cause = f"`{name}` needs a linear {half} of one layer, and this one has {found}"
        raise Inapplicable(cause, hint="use `layers[i]` for those")
    return nodes[0].layer.matrix()


@E.by_algorithm
def E_from_the_layers(s: Scope) -> Matrix:
    return _only_matrix(encoder_nodes(s), "E", "encoder")


@D.by_algorithm
def D_from_the_layers(s: Scope) -> Matrix:
    return _only_matrix(decoder_nodes(s), "D", "decoder")


def whole_half(s: Scope, name: Name) -> Quantity[Matrix] | None:
    """E or D, if this layer is a whole half and one matrix."""
    for short, half in ((E, encoder_nodes), (D, decoder_nodes)):
        if [each.name for each in half(s)] == [name]:
            return short if half(s)[0].layer.is_one_matrix else None
    return None


def short_name(s: Scope, name: Name) -> str:
    """`E` or `D` where the file says so, or where both halves are that simple; else nothing."""
    short = whole_half(s, name)
    if short is None or s.gives(short):
        return short.name if short else ""
    is_shallow = len(encoder_nodes(s)) <= 1 and len(decoder_nodes(s)) <= 1 and not head_nodes(s)
    return short.name if is_shallow and not multiplies_rows(s) else ""


def weight_symbols(s: Scope, name: Name) -> LayerSymbols:
    """Enough of a layer's symbols for formulas in its parameters alone."""
    return LayerSymbols(str(name), short_name=s.remembered(short_name, name))


def weights_symbol(s: Scope, name: Name) -> str:
    """The symbol for `layers[i].W`, which is E or D only if it is written the same way round."""
    return f"layers[{name}].W" if multiplies_rows(s) else weight_symbols(s, name).parameter(WEIGHTS)


def turned_for_columns(symbol: str, source: Term) -> Working:
    """The step from a value for a layer's W to the same for E or D, where those are each other's transposes."""
    yield "Written for a column {data}, as {E} and {D} are, this is the transpose."
    yield line(f"{symbol} = transpose(source)", source=source)


@E.defined
@D.defined
def define_short_names(s: Scope) -> str | None:
    is_needed = multiplies_rows(s) and s.asks("E", "D", "grad_E", "grad_D")
    return "{E} and {D} act on a column, so each is the transpose of its layer's {layers.W}." if is_needed else None


def require_parameter(s: Scope, name: Name, which: str) -> None:
    if which in node(s, name).layer.parameters:
        return
    require_values(node(s, name))
    if which == BIAS:
        raise Inapplicable(f"layer {name} has no bias", hint="write one in the layer itself, as `b: 0`")
    raise Inapplicable(f"layer {name} has no weights")


def parameter(s: Scope, name: Name, which: str) -> Matrix:
    require_parameter(s, name, which)
    return node(s, name).layer.parameters[which]


@MODEL.rule("layers[i].W", Weights(), "the weights of {layer i}", "W[of_layer(i)]")
def layer_W(s: Scope, name: Name) -> Matrix:
    """The weights of layer i, written as `product` says."""
    return parameter(s, name, WEIGHTS)


@MODEL.rule("layers[i].b", Vector(), "the bias of {layer i}", "b[of_layer(i)]")
def layer_b(s: Scope, name: Name) -> Matrix:
    """The bias of layer i."""
    return parameter(s, name, BIAS)


VALUE_OF = {WEIGHTS: layer_W, BIAS: layer_b}


def product_of_layers(s: Scope, nodes: Sequence[Node]) -> Formula:
    return product(*(each.layer.as_factor(weight_symbols(s, each.name)) for each in reversed(nodes)))


@MODEL.formula("map", Grid("d_x", "d_x"), "the matrix of the whole model", "M")
def whole_map(s: Scope) -> Formula:
    """D E, or for a deeper linear model the product of all its weights."""
    require_linear(s, "one matrix for the whole model")
    has_both_halves = encoder_nodes(s) and decoder_nodes(s)
    weights = product_of_layers(s, list(every_node(s).values())) if has_both_halves else Formula("D * E")
    return weights.adding("Encoding and then decoding is one matrix, the product of the weights in turn.")


def _listed(half: Half, s: Scope) -> Iterator[Statement]:
    if half in (encoder, decoder):
        nodes = encoder_nodes(s) if half is encoder else decoder_nodes(s)
    else:
        nodes = tuple(each for each in head_nodes(s) if isinstance(each.name, NamedIndex) and HEADS[each.name] is half)
    for each, written in zip(nodes, written_layers(s, half), strict=True):
        symbols, layer = weight_symbols(s, each.name), each.layer
        is_worth_saying = layer.is_one_matrix or not each.activation.is_linear
        description = [*layer.description(), *([each.activation.described()] if is_worth_saying else [])]
        if layer.is_one_matrix:
            description.reverse()
        if each.borrows_from is not None:
            description.append("tied")
        fields = [
            Stated(symbols.parameter(name), written[key], layer.shown(name, symbols, value))
            for name, value in layer.parameters.items()
            if (key := layer.key_of_parameter(name).casefold()) in written
        ]
        words = ", ".join(description)
        settings = {name: node for name, node in written.items() if all(node is not field.node for field in fields)}
        if isinstance(each.name, int):
            yield Statement(words, fields, each.name, settings)
        else:
            yield Statement(f"{half.phrase} ({words})" if words else half.phrase, fields, settings=settings)


@tied.defined
def define_the_tie(s: Scope) -> str | None:
    if not tied(s) or not encoder_nodes(s):
        return None
    mirror = "" if s.gives(decoder, D) else ", with no bias and no activation"
    return f"The decoder has the encoder's weights, transposed{mirror}. They count as one set of weights."


def _define_the_usual_settings(s: Scope) -> str | None:
    layers = [each.layer for each in every_node(s).values()]
    usual = [setting for layer in layers for setting in layer.usual_settings]
    if any(layer.has_bias and not layer.parameters for layer in layers):
        usual.append("a layer has biases")
    return f"Unless stated, {listed(list(dict.fromkeys(usual)))}." if usual else None


for _half in (encoder, decoder, *HEADS.values()):
    _half.stated(partial(_listed, _half))
    _half.defined(_define_the_usual_settings)
