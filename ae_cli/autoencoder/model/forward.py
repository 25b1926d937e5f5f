"""The forward pass: from the points, through each layer, to the reconstructions."""

from collections.abc import Iterable
from functools import partial

from ae_cli.autoencoder.data.noise import corrupted, input_symbol, is_noisy, model_input
from ae_cli.autoencoder.data.standardising import (
    centres,
    in_the_datas_units,
    standardises,
    state_the_units,
)
from ae_cli.autoencoder.model.activations import ACTIVATIONS
from ae_cli.autoencoder.model.expectation import averages_over_the_code, expected_code
from ae_cli.autoencoder.model.layers import KINDS
from ae_cli.autoencoder.model.layers.layer import LayerSymbols
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import (
    CODE,
    INPUT,
    LOG_VARIANCE_HEAD,
    MU_HEAD,
    Name,
    Node,
    decoder_nodes,
    encoder_nodes,
    every_node,
    head_nodes,
    is_bare,
    last_encoder_node,
    node,
    output_node,
    require_comparable,
    require_linear,
    require_values,
)
from ae_cli.autoencoder.model.quantising import chosen_entries, is_quantised
from ae_cli.autoencoder.model.sampling import has_no_encoder, is_variational, log_variance, mu, sample
from ae_cli.autoencoder.model.specs import mu_head
from ae_cli.autoencoder.model.weights import short_name, weight_symbols, whole_map
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.quantity import Quantity, Slip
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, Term, Working, for_each_point, of_any_point
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Missing, Unsuited, blaming
from ae_cli.support.text import counted

FORWARD = Family("Forward", recomputed_on_override=True)
_SYMBOLS = {CODE: "codes[p]", MU_HEAD: "mu[p]", LOG_VARIANCE_HEAD: "log_variance[p]"}
_PHRASES = {CODE: "the code", MU_HEAD: "the mean", LOG_VARIANCE_HEAD: "the log-variance"}


def value_at(s: Scope, name: Name) -> Matrix:
    if name == CODE:
        return expected_code(s) if averages_over_the_code(s) else codes(s)
    if name != INPUT:
        return out(s, name)
    if is_noisy(s):
        require_linear(s, "Gaussian `noise`")
    return model_input(s)


def layer_input(s: Scope, name: Name) -> Matrix:
    return value_at(s, node(s, name).input)


def _better_known(s: Scope, name: Name) -> Name:
    """The output of the encoder's last layer goes by the name of the code."""
    is_code = name == len(encoder_nodes(s)) and not is_variational(s)
    return CODE if is_code else name


def is_reconstruction(s: Scope, name: Name) -> bool:
    if not isinstance(name, int) or name <= len(encoder_nodes(s)):
        return False
    return name == output_node(s).name and not centres(s)


def value_symbol(s: Scope, name: Name) -> str:
    if name == INPUT:
        return input_symbol(s)
    if is_reconstruction(s, name):
        return "reconstructions[p]"
    if name == CODE and averages_over_the_code(s):
        return "bar(codes)[p]"
    known = _better_known(s, name)
    return f"layers[{name}].out[p]" if isinstance(known, int) else _SYMBOLS[known]


def value_phrase(s: Scope, name: Name) -> str | None:
    """For one point, where the value has a name of its own."""
    if is_reconstruction(s, name):
        return "the reconstruction"
    known = _better_known(s, name)
    return None if isinstance(known, int) else _PHRASES[known]


def pre_symbol(s: Scope, name: Name) -> str:
    return value_symbol(s, name) if node(s, name).activation.is_linear else f"layers[{name}].pre[p]"


def symbols_of(s: Scope, name: Name, gradient: str = "") -> LayerSymbols:
    at, source = s.at_the_point(layer_input(s, name).rows), value_symbol(s, node(s, name).input)
    return LayerSymbols(str(name), at, source, pre_symbol(s, name), gradient, short_name(s, name))


@FORWARD.rule(
    "layers[i].pre",
    PerPoint(),
    "the pre-activations of {layer i}",
    "a[layer(i)]",
    symbol_here=lambda s, name: of_any_point(pre_symbol(s, name)),
)
def pre(s: Scope, name: Name) -> Matrix:
    """What layer i gives before its activation: W x + b, in a dense one."""
    this = node(s, name)
    require_values(this)
    # Before the layers that feed it are worked out, so that a refusal comes at once.
    if not this.layer.is_one_matrix:
        with blaming(this.place):
            this.layer.require_room(s.size("n") or 1)
    inputs = value_at(s, this.input)
    if inputs.cols != this.layer.input_size:
        cause = f"layer {name} takes {counted(this.layer.input_size, 'input')}, but {inputs.cols} arrive"
        raise Unsuited(f"the shapes do not fit: {cause}", this.place, "make them agree, or write its transpose")
    return this.layer.forward(inputs)


def _purpose(s: Scope, this: Node) -> str:
    if not isinstance(this.name, int):
        return f"The head for {_PHRASES[this.name]} {this.layer.action()}."
    if _better_known(s, this.name) == CODE and is_bare(encoder_nodes(s)):
        if s.gives(corrupted):
            return "The encoder turns its input into a code. It sees the corrupted input, never the clean one."
        return "The encoder turns a point into a code."
    if this.input == CODE and is_bare(decoder_nodes(s)):
        if this.layer.input_size == 1:
            return "The decoder reads the code and steps that far along its one direction."
        return "The decoder reads the code and mixes its columns in those amounts."
    if this.input == INPUT and s.gives(corrupted):
        return f"Layer {this.name} {this.layer.action()}, starting from the corrupted input."
    return f"Layer {this.name} {this.layer.action()}."


def _layer_working(s: Scope, name: Name) -> Working:
    this = node(s, name)
    is_a_formula = this.layer.is_one_matrix or not this.layer.short_title
    yield _purpose(s, this) if is_a_formula else Idea(_purpose(s, this))
    if this.borrows_from is not None:
        mine, theirs = (weight_symbols(s, each).parameter(WEIGHTS) for each in (name, this.borrows_from))
        turned = "the transpose of " if this.layer.is_one_matrix else ""
        yield Idea(f"The weights are tied, so {slot(mine)} is {turned}{slot(theirs)}.")
    yield from this.layer.explain_forward(symbols_of(s, name), s.worked_row(layer_input(s, name)))
    yield from for_each_point(pre_symbol(s, name), s.quote(pre, name))


@pre.worked
def explain_pre(s: Scope, name: Name) -> Working:
    if node(s, name).activation.is_linear:
        s.require(out, name)  # With no activation the two are one step, which is worked there.
    else:
        yield from _layer_working(s, name)


@pre.add_slips_of_kinds((slip for kind in KINDS for slip in kind.slips), own=lambda s, name: node(s, name).layer.slips)
def slip_of_the_layer(slip: Slip, s: Scope, name: Name) -> object:
    return slip.function(node(s, name).layer, layer_input(s, name))


@pre.teaches
def invariant_of_the_layer(s: Scope, name: Name) -> Invariant | None:
    return node(s, name).layer.variant_invariant(layer_input(s, name))


@FORWARD.rule(
    "layers[i].out",
    PerPoint(),
    "the outputs of {layer i}",
    "h[layer(i)]",
    symbol_here=lambda s, name: of_any_point(value_symbol(s, name)),
    may_be_zero=True,
)
def out(s: Scope, name: Name) -> Matrix:
    """The output of layer i, after its activation."""
    return node(s, name).activation.forward(pre(s, name))


def require_to_fit_its_layer(quantity: Quantity[Matrix], s: Scope) -> None:
    """For a given that has an entry for each of a layer's outputs."""
    for key in (each for each in s.setup.givens if each.quantity is quantity):
        try:
            size = node(s, *key.indices).layer.output_size
        except Unsuited:
            continue  # Only a part may have that layer.
        rows, entries = quantity(s, *key.indices).shape
        is_a_list_of_points = rows == size == 1
        if entries != size and not is_a_list_of_points:
            cause = f"`{key.local_address}` has {counted(entries, 'entry', 'entries')} for a point"
            raise Unsuited(f"{cause}, but that layer gives {size}", hint="layers count from 1, through both halves")


for _values in (pre, out):
    _values.validated(partial(require_to_fit_its_layer, _values))


def _at_the_worked_point(s: Scope, name: Name, formula: Formula, /, **more: Term) -> Formula:
    """One of the formulas of the layer's activation, with its operands."""
    inputs = s.worked_row(pre(s, name))
    a = s.at_the_point(pre(s, name).rows).term(pre_symbol(s, name), inputs)
    return formula.adding(a=a, **node(s, name).activation.operands(inputs) | more)


@out.worked
def explain_out(s: Scope, name: Name) -> Working:
    activation = node(s, name).activation
    if activation.is_linear:
        yield from _layer_working(s, name)
        return
    at = s.at_the_point(pre(s, name).rows)
    yield from _at_the_worked_point(s, name, activation.formula).steps(at, value_symbol(s, name))
    yield from for_each_point(value_symbol(s, name), out(s, name))


@out.titled
def title_out(s: Scope, name: Name) -> str | None:
    phrase = value_phrase(s, name)
    return f"{phrase}[s]" if phrase and isinstance(name, int) else phrase


@out.defined
def define_activations(s: Scope) -> str:
    nodes = encoder_nodes(s) + head_nodes(s) + decoder_nodes(s)
    definitions = (words for each in nodes for words in (each.layer.definition(), each.activation.definition))
    return " ".join(dict.fromkeys(filter(None, definitions)))


@out.add_slips_of_kinds(
    (slip for kind in ACTIVATIONS.values() for slip in kind.forward_slips),
    own=lambda s, name: node(s, name).activation.forward_slips,
)
def slip_of_the_activation(slip: Slip, s: Scope, name: Name) -> object:
    return slip.function(node(s, name).activation, pre(s, name))


@out.teaches
def invariant_of_the_activation(s: Scope, name: Name) -> Invariant | None:
    this = node(s, name)
    invariant = this.activation.variant_invariant(pre(s, name))
    if invariant and isinstance(invariant.pattern, list) and len(this.layer.outputs) > 1:
        # Where in an image a unit is active is chance.
        return Invariant("whether all, some or none of an image's units are active", set(invariant.pattern))
    return invariant


@FORWARD.intermediate("the slope of {layer i}'s activation", "i", symbol="s[layer(i)]")
def slopes(s: Scope, name: Name) -> Matrix:
    return node(s, name).activation.slopes(pre(s, name), out(s, name))


def output_term(s: Scope, name: Name) -> Term:
    return s.at_the_point(out(s, name).rows).term(value_symbol(s, name), s.worked_row(out(s, name)))


def slopes_symbol(s: Scope, name: Name) -> str:
    return f"s[layer({name}), p]" if node(s, name).activation.slope_formula else value_symbol(s, name)


def slopes_term(s: Scope, name: Name) -> Term:
    return s.at_the_point(slopes(s, name).rows).term(slopes_symbol(s, name), s.worked_row(slopes(s, name)))


@slopes.worked
def explain_slopes(s: Scope, name: Name) -> Working:
    formula, symbol = node(s, name).activation.slope_formula, f"s[layer({name}), p]"
    if formula is None:
        return
    formula = _at_the_worked_point(s, name, formula, h=output_term(s, name))
    if not formula.text:
        formula = stated(s.worked_row(slopes(s, name)), *formula.says)
    yield from formula.steps(s.at_the_point(pre(s, name).rows), symbol)
    yield from for_each_point(symbol, slopes(s, name))


@slopes.defined
def define_slopes(s: Scope) -> str:
    return " ".join(dict.fromkeys(filter(None, (each.activation.slope_definition for each in every_node(s).values()))))


def is_at_a_kink(s: Scope, nodes: Iterable[Node]) -> bool:
    """Where finite differences need not find our slope."""
    return any(
        each.activation.is_at_a_kink(pre(s, each.name)) or each.layer.is_at_a_kink(layer_input(s, each.name))
        for each in nodes
    )


@mu.by_algorithm
def mu_from_its_head(s: Scope) -> Matrix:
    if not s.gives(mu_head):
        raise Missing("it needs `mu` or `mu_head`", hint="add one of them under `given`")
    return out(s, MU_HEAD)


@log_variance.by_formula
def log_variance_from_its_head(s: Scope) -> Matrix:
    return out(s, LOG_VARIANCE_HEAD)


def _encoders_output(s: Scope) -> Matrix:
    """A list that is given for a layer of one unit has an entry for each point."""
    last = last_encoder_node(s)
    rows = out(s, last.name)
    return rows.T if rows.rows == 1 < rows.cols and last.layer.output_size == 1 else rows


@FORWARD.rule("codes", PerPoint(), "the code[s]", "z", heading="code {codes}", is_an_input=has_no_encoder)
def codes(s: Scope) -> Matrix:
    """z = E x, or the encoder's last output; in a variational model, `sample`."""
    if is_variational(s):
        return sample(s)
    if not s.gives(sample):
        return chosen_entries(s) if is_quantised(s) else _encoders_output(s)
    if encoder_nodes(s):
        hint = "add `mu_head`, or leave one out"
        raise Unsuited("`sample` and the encoder both give the code", s.place(sample), hint)
    return sample(s)


@FORWARD.formula("reconstructions", PerPoint("d_x"), "the reconstruction[s]", "hat(data)", heading="reconstruction")
def reconstructions(s: Scope) -> Formula | Matrix:
    """x̂ = D z, or the decoder's last output, with the mean added back if it was subtracted."""
    if s.gives(whole_map) and not every_node(s):
        points = Term(input_symbol(s), model_input(s))
        return Formula("map * x[p] + mean" if centres(s) else "map * x[p]", "The whole model is one matrix.", x=points)
    outputs = out(s, output_node(s).name)
    if not centres(s):
        return outputs
    require_comparable(s)
    return Formula("h[p] + mean", "Add the mean back.", h=Term(value_symbol(s, output_node(s).name), outputs))


reconstructions.defined(state_the_units)


@reconstructions.slip("did not add the mean back")
def without_the_mean(s: Scope) -> Matrix | None:
    return out(s, output_node(s).name) if centres(s) else None


@FORWARD.formula("restored", PerPoint("d_x"), "the reconstruction[s] in the data's units", "reconstructions[raw]")
def restored(s: Scope) -> Formula | Matrix:
    """`reconstructions` times `deviations`, plus `mean`, where the problem standardises."""
    rows = reconstructions(s)
    if not standardises(s):
        return rows
    require_comparable(s)
    return in_the_datas_units(rows)


restored.add_slips(Formula("reconstructions[p] + mean", "did not multiply by the deviations"), when=standardises)
