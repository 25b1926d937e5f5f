"""Counting parameters, from the layers or from `widths`."""

from collections.abc import Callable, Sequence
from functools import partial

from ae_cli.autoencoder.counting.layer_shapes import SUMMARY, arriving, layer_shape
from ae_cli.autoencoder.counting.widths import code_position, goes_by_widths, is_symmetric, width_after, widths
from ae_cli.autoencoder.model.layers import KINDS
from ae_cli.autoencoder.model.layers.dense import dense_counts
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.autoencoder.model.network import D, E, Name, decoder_nodes, encoder_nodes, every_node, head_nodes, node
from ae_cli.autoencoder.model.sampling import is_variational, variational
from ae_cli.autoencoder.model.specs import decoder, encoder, tied
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, added, stated, sum_of_terms
from ae_cli.graph.quantity import Key, Quantity, Slip
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Flag, Scalar
from ae_cli.graph.working import Idea, Term
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.support.errors import Missing, Unsuited

PARAMETERS = Family("Sizes")
_MOST_TERMS_WRITTEN = 12


class Tally(Scalar):
    """A count that may be an expression in symbols."""

    is_count = True


@PARAMETERS.rule("biases", Flag(), "biases in the layers", is_open=lambda s: not every_node(s))
def biases(s: Scope) -> bool:
    """Whether the layers of `widths` have biases. They do, unless the layers that are written out have none."""
    having = {each.layer.has_bias for each in every_node(s).values() if each.layer.has_weights}
    if len(having) > 1:
        cause = "some layers have a `b` and some have none, so `biases` cannot speak for all"
        raise Unsuited(cause, s.place(biases, widths), hint="leave it out, and write out both halves")
    return having != {False}


@biases.defined
def define_biases(s: Scope) -> str | None:
    if s.gives(biases):
        return None
    return "Every layer has biases." if biases(s) else "No layer has biases."


@biases.validated
def require_layers_for_biases(s: Scope) -> None:
    if not s.anywhere(widths, E, D, encoder, decoder):
        cause = "`biases` speaks of the layers of `widths`, and there are none"
        raise Unsuited(cause, hint="add them, or leave it out")


def _copies(s: Scope, name: Name) -> int:
    """In `widths`, the layer into a variational code stands for both heads."""
    if not goes_by_widths(s):
        return 1
    if is_variational(s) and not s.gives(variational):
        raise Missing("`widths` does not say that its code is variational", hint="add `variational: true`")
    return 2 if s.gives(variational) and variational(s) and name == code_position(s) else 1


def _borrows(s: Scope, name: Name) -> bool:
    if not goes_by_widths(s):
        return node(s, name).borrows_from is not None
    if tied(s) and not is_symmetric(s):
        raise Unsuited("under `tied` the `widths` must read the same in both directions", s.place(widths))
    if tied(s) and s.gives(variational) and variational(s):
        raise Unsuited("a variational model cannot be `tied`", s.place(tied))
    return tied(s) and isinstance(name, int) and name > len(widths(s)) // 2


def _dense_sizes(s: Scope, name: Name) -> tuple[Number, Number]:
    units = width_after(s, name)
    return widths(s).cells[(name if isinstance(name, int) else code_position(s)) - 1], units


def _counts(s: Scope, name: Name) -> dict[str, Formula]:
    """What one copy of the layer trains, by kind."""
    if goes_by_widths(s):
        counts = dense_counts(*_dense_sizes(s, name), biases(s))
    else:
        counts = node(s, name).layer.count_formulas(arriving(s, name))
    return {kind: count for kind, count in counts.items() if kind != WEIGHTS or not _borrows(s, name)}


def _count_of(s: Scope, names: Sequence[Name], is_counted: Callable[[str], bool]) -> Number:
    """Of some kinds of parameter."""
    counts = ((name, kind, count) for name in names for kind, count in _counts(s, name).items())
    return total(count.number(s) * _copies(s, name) for name, kind, count in counts if is_counted(kind))


@SUMMARY.formula(
    "layers[i].parameters", Tally(), "the parameter count of {layer i}", "N[of_layer(i)]", heading="Parameters"
)
def layer_parameters(s: Scope, name: Name) -> Formula:
    """How many numbers layer i trains. A tied matrix counts in the encoder."""
    counts, says = added(_counts(s, name).values()), list[str]()
    if _borrows(s, name):
        says.append(Idea("The tied decoder reuses the encoder's weights, so it adds none."))
    if not counts.text:
        return stated(ZERO, *says or ["This layer has nothing to train."])
    if is_doubled := _copies(s, name) > 1:
        says.append(Idea("A variational code has one layer for its mean, and one for its log-variance."))
    if counted := ", ".join(map(str, counts.says)):
        says.append(Idea(f"Count {counted.removeprefix('plus ')}."))
    return Formula(f"2 * ({counts.text})" if is_doubled else counts.text, *says, **counts.operands)


@layer_parameters.route("each count is the number of values that the layer has")
def count_of_the_values(s: Scope, name: Name) -> Number | None:
    this = None if goes_by_widths(s) else node(s, name)
    if this is None or not this.layer.parameters:
        return None
    return Number.of(sum(len(this.layer.parameters[kind]) for kind in this.own_parameters))


def _without_biases(s: Scope, names: Sequence[Name]) -> Number:
    return _count_of(s, names, lambda kind: kind != BIAS)


@layer_parameters.slip("left out the biases")
def layer_without_biases(s: Scope, name: Name) -> Number:
    return _without_biases(s, [name])


@layer_parameters.add_slips_of_kinds(
    (slip for kind in KINDS for slip in kind.count_slips),
    own=lambda s, name: () if goes_by_widths(s) or _borrows(s, name) else node(s, name).layer.count_slips,
)
def slip_in_a_count(slip: Slip, s: Scope, name: Name) -> object:
    return slip.function(node(s, name).layer, arriving(s, name))


def _encoder_names(s: Scope) -> list[Name]:
    if goes_by_widths(s):
        return list(range(1, code_position(s) + 1))
    if not (encoder_nodes(s) or head_nodes(s)):
        raise Missing("it needs an encoder, or `widths`", hint="add one of them under `given`")
    return [each.name for each in encoder_nodes(s) + head_nodes(s)]


def _decoder_names(s: Scope) -> list[Name]:
    if goes_by_widths(s):
        return list(range(code_position(s) + 1, len(widths(s))))
    if not decoder_nodes(s):
        raise Missing("it needs a decoder, or `widths`", hint="add one of them under `given`")
    return [each.name for each in decoder_nodes(s)]


def every_name(s: Scope) -> list[Name]:
    """Of all the layers that there are, be they only one half."""
    return list(range(1, len(widths(s)))) if goes_by_widths(s) else list(every_node(s)) or _encoder_names(s)


def _both_halves(s: Scope) -> list[Name]:
    if not goes_by_widths(s) and not (decoder_nodes(s) and (encoder_nodes(s) or head_nodes(s))):
        hint = "add them under `given`, or ask for `encoder_parameters` or `decoder_parameters`"
        raise Missing("it needs `widths`, or an encoder and a decoder", hint=hint)
    return every_name(s)


def _total(name: str, phrase: str, doc: str, names: Callable[[Scope], list[Name]]) -> Quantity[Number]:
    quantity: Quantity[Number] = PARAMETERS.given(name, Tally(), phrase, name, doc)

    @quantity.by_formula
    def add_up(s: Scope) -> Formula:
        counts = {each: s.without_its_step(layer_parameters, each) for each in names(s)}
        terms = {
            f"N_{each}": Term(f"layers[{each}].parameters", layer_parameters(s, each))
            for each, count in counts.items()
            if not count.is_plain_zero
        }
        if not 0 < len(terms) <= _MOST_TERMS_WRITTEN:
            terms = {"sum": Term("sum_of(layers[i].parameters, i)", total(counts.values()))}
        return sum_of_terms(terms, "Add up the layers that have parameters.")

    quantity.slip("left out the biases")(lambda s: _without_biases(s, names(s)))
    return quantity


parameters = _total(
    "parameters",
    "the number of trainable parameters",
    "How many weights and biases are trained, from the model or from `widths`. A tied matrix counts once.",
    _both_halves,
)
encoder_parameters = _total(
    "encoder_parameters",
    "the encoder's parameter count",
    "Those of the encoder, with any heads.",
    _encoder_names,
)
decoder_parameters = _total(
    "decoder_parameters", "the decoder's parameter count", "Those of the decoder.", _decoder_names
)


@parameters.slip("counted the tied weights twice")
def tied_weights_twice(s: Scope) -> Number | None:
    shared = _count_of(s, every_name(s), lambda kind: kind == WEIGHTS)
    return parameters(s) + shared if tied(s) else None


def _with_one_head(quantity: Quantity[Number], s: Scope) -> Number | None:
    if goes_by_widths(s):
        is_doubled = s.gives(variational) and variational(s)
        return quantity(s) - layer_parameters(s, code_position(s)) / 2 if is_doubled else None
    return quantity(s) - layer_parameters(s, head_nodes(s)[-1].name) if len(head_nodes(s)) > 1 else None


for _quantity in (parameters, encoder_parameters):
    _quantity.slip("counted only one of the two heads")(partial(_with_one_head, _quantity))


@PARAMETERS.formula("running_statistics", Tally(), "the number of running statistics", "statistics")
def running_statistics(s: Scope) -> Formula:
    """The means and variances that batch normalisation keeps. They are not trained, but are in Keras's total."""
    names = [] if goes_by_widths(s) else every_name(s)
    count = sum(node(s, name).layer.statistics_for(arriving(s, name)) for name in names)
    sentence = (
        "Batch normalisation keeps a mean and a variance for each channel or unit. In all there are {c} of those."
    )
    return Formula("2 * c", sentence, c=Number.of(count) / 2)


parameters.add_slips(
    Formula("parameters + running_statistics", "counted the running statistics, which are not trained")
)


def _rows(s: Scope) -> list[Key]:
    return [s.key(quantity, name) for name in every_name(s) for quantity in (layer_shape, layer_parameters)]


def _with_totals(s: Scope) -> list[Key]:
    has_statistics = not running_statistics(s).is_plain_zero
    totals = [encoder_parameters, decoder_parameters, parameters, *([running_statistics] if has_statistics else [])]
    return _rows(s) + [s.key(quantity) for quantity in totals]


SUMMARY.group(
    "summary",
    "each layer's `shape` and `parameters`",
    _rows,
    shown=_with_totals,
    question=lambda s, keys: "Give each layer's output shape and parameter count",
)
