"""The shape that each layer gives. Each follows from the one before, so that a student's wrong one carries on."""

import math

from ae_cli.autoencoder.counting.widths import as_count, goes_by_widths, width_after, widths
from ae_cli.autoencoder.model.dimensions import DIMENSIONS, code_shape, d_z, layout_of
from ae_cli.autoencoder.model.layers import KINDS
from ae_cli.autoencoder.model.layers.fields import Sizes, is_below_one
from ae_cli.autoencoder.model.network import (
    CODE,
    INPUT,
    Name,
    encoder_nodes,
    head_nodes,
    node,
    output_mismatch,
    output_node,
)
from ae_cli.autoencoder.model.specs import decoder, has_images, starts_densely
from ae_cli.formula.values import Dims
from ae_cli.graph.family import Family
from ae_cli.graph.quantity import NamedIndex, Slip
from ae_cli.graph.scope import Scope
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Working, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Missing

_MOST_ENTRIES_PASSED = 1_000


def _label(s: Scope, name: Name) -> str:
    if isinstance(name, NamedIndex):
        return name.word
    if goes_by_widths(s):
        return f"{name} dense"
    this = node(s, name)
    return f"{name} {this.layer.key.replace('_', ' ') if this.layer.short_title else this.activation.name}"


SUMMARY = Family("Sizes", row_heading="Layer", row_label=_label)


@SUMMARY.rule("layers[i].shape", Sizes(), "the shape of {layer i}'s output", "shape[i]", heading="Output shape")
def layer_shape(s: Scope, name: Name) -> Dims:
    """The shape of layer i's output, in the order of `layout`. A flat one is its width."""
    if goes_by_widths(s):
        return (as_count(s, width_after(s, name)),)
    return layout_of(s).written(node(s, name).layer.outputs_for(arriving(s, name)))


def arriving(s: Scope, name: Name) -> Dims:
    """The shape that reaches a layer, with its channels first."""
    this = node(s, name)
    if this.input == INPUT or (this.input == CODE and not (encoder_nodes(s) or head_nodes(s))):
        return this.layer.inputs
    return layout_of(s).read(code_shape(s) if this.input == CODE else layer_shape(s, this.input))


@layer_shape.worked
def explain_layer_shape(s: Scope, name: Name) -> Working:
    if goes_by_widths(s):
        yield "A dense layer gives one number for each of its units."
    else:
        yield from node(s, name).layer.explain_outputs(arriving(s, name))
    yield line.state(f"layers[{name}].shape", Sizes().present(s.quote(layer_shape, name)))._replace(are_sizes=True)


@layer_shape.satisfies("each shape has as many entries as a point that is passed through the layer")
def shape_holds_a_point(s: Scope, name: Name) -> bool | None:
    layer = None if goes_by_widths(s) else node(s, name).layer
    if layer is None or not layer.has_values or max(layer.input_size, layer.work) > _MOST_ENTRIES_PASSED:
        return None
    return len(layer.forward(Matrix.filled(1, layer.input_size))) == math.prod(layer_shape(s, name))


@layer_shape.satisfies("sliding the window step by step gives each size")
def shape_by_sliding(s: Scope, name: Name) -> bool | None:
    return None if goes_by_widths(s) else node(s, name).layer.sizes_hold()


@layer_shape.add_slips_of_kinds(
    (slip for kind in KINDS for slip in kind.shape_slips),
    own=lambda s, name: () if goes_by_widths(s) else node(s, name).layer.shape_slips,
)
def slip_in_a_shape(slip: Slip, s: Scope, name: Name) -> Dims | None:
    dims = slip.function(node(s, name).layer, arriving(s, name))
    return layout_of(s).written(dims) if dims and not any(map(is_below_one, dims)) else None


@layer_shape.teaches
def invariant_of_a_shape(s: Scope, name: Name) -> Invariant | None:
    return None if goes_by_widths(s) else node(s, name).layer.shape_invariant()


@code_shape.by_algorithm
def code_shape_from_the_layers(s: Scope) -> Dims:
    last = head_nodes(s)[:1] or encoder_nodes(s)[-1:]
    if not last or goes_by_widths(s):
        raise Missing("it needs an encoder", hint="add `encoder` under `given`")
    return layer_shape(s, last[0].name)


@code_shape.by_algorithm
def flat_code_shape(s: Scope) -> Dims:
    if has_images(s) or not starts_densely(s):
        raise Missing("it needs an encoder")
    return (d_z(s),)


@DIMENSIONS.rule("output_shape", Sizes(), "the shape of the output", "output")
def output_shape(s: Scope) -> Dims:
    """The shape of the decoder's last output."""
    return layer_shape(s, len(widths(s)) - 1 if goes_by_widths(s) else output_node(s).name)


@decoder.teaches
def invariant_of_the_output(s: Scope) -> Invariant:
    return Invariant("whether the decoder comes back to the input's shape", output_mismatch(s) is None)


def _mismatch(s: Scope) -> str | None:
    cause = output_mismatch(s)
    return cause and f"{cause}, so the two cannot be compared"


decoder.warned(_mismatch)


@output_shape.commented
def comment_on_the_output(s: Scope) -> str | None:
    cause = _mismatch(s)
    return cause and f"{cause[0].upper()}{cause[1:]}."
