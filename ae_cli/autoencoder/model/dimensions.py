"""The shapes that a file may give for the input and the code, and the order that shapes are written in."""

import math
from functools import partial

from ae_cli.autoencoder.conventions import CONVENTIONS
from ae_cli.autoencoder.data.points import data
from ae_cli.autoencoder.model.layers.fields import Sizes
from ae_cli.autoencoder.model.layers.layouts import CHANNELS_FIRST, CHANNELS_LAST, Layout
from ae_cli.autoencoder.model.layers.sequences import ONE_DIMENSIONAL
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Structure
from ae_cli.formula.values import Dims
from ae_cli.graph.family import Family
from ae_cli.graph.quantity import Convention, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Word
from ae_cli.graph.structures import fields_of
from ae_cli.support.errors import Unsuited, blaming
from ae_cli.support.text import counted

DIMENSIONS = Family("Sizes")
_BEFORE_THE_CODE = ("E", "encoder", "mu_head", "widths")
_ORDERS = {CHANNELS_LAST: "last", CHANNELS_FIRST: "first"}

layout: Convention[str] = Convention(
    "layout",
    CONVENTIONS,
    Word(*_ORDERS),
    doc="Whether a shape lists its channels last, as in Keras, or first, as in PyTorch. Several channels need it.",
    in_words=lambda order: f"A shape lists its channels {_ORDERS[order]}.",
)
input_shape: Quantity[Dims] = DIMENSIONS.given(
    "input_shape",
    Sizes(),
    "the input shape",
    "input",
    "The [shape](layers.md#shapes) of a point.",
)
code_shape: Quantity[Dims] = DIMENSIONS.given(
    "code_shape",
    Sizes(),
    "the code's shape",
    "code",
    "The shape of the code. Give it for a decoder that stands alone.",
    is_open=lambda s: not any(each.name in _BEFORE_THE_CODE for each in s.setup.stated),
)
d_z: Quantity[int] = DIMENSIONS.given(
    "d_z", Count(may_be_a_symbol=True), "the code's width", "d[codes]", "The number of entries in the code."
)


def has_sequences(s: Scope) -> bool:
    """Whether a layer slides in one dimension. None is built to tell."""
    halves = (given.node for key, given in s.setup.givens.items() if key.quantity.name in ("encoder", "decoder"))
    layers = (item for half in halves for item in (half, *syntax.children(half)) if isinstance(item, Structure))
    return any(kind.key in fields_of(layer) for layer in layers for kind in ONE_DIMENSIONAL)


def layout_of(s: Scope) -> Layout:
    return Layout(layout(s) if s.gives(layout) else "", has_sequences(s))


def given_dims(s: Scope, shape: Quantity[Dims]) -> Dims | None:
    if not s.gives(shape):
        return None
    with blaming(s.place(shape)):
        return layout_of(s).read(shape(s))


def _say_what_two_sizes_are(shape: Quantity[Dims], s: Scope) -> str | None:
    """In Keras they would be the length and the channels of a sequence."""
    if not s.gives(shape) or len(shape(s)) != 2 or has_sequences(s):
        return None
    rows, columns = counted(shape(s)[0], "row"), counted(shape(s)[1], "column")
    return f"The {shape.name.removesuffix('_shape')} is an image of {rows} and {columns}, with one channel."


for _shape in (input_shape, code_shape):
    _shape.commented(partial(_say_what_two_sizes_are, _shape))


@input_shape.validated
def require_the_points_to_fit(s: Scope) -> None:
    dims = given_dims(s, input_shape)
    assert dims
    if s.size("d_x") not in (None, math.prod(dims)):
        cause = f"`input_shape` makes {math.prod(dims)} entries in a point, but the other givens make {s.size('d_x')}"
        raise Unsuited(cause, hint="make them agree")
    is_interleaved = layout_of(s).flat_order(dims) != Layout().flat_order(dims) if s.gives(data) else False
    if is_interleaved and values.extents(values.numeric(s.evaluate(s.written(data))))[-1] == math.prod(dims):
        cause = "these points are flat, so it is unclear whether their channels come first or last"
        raise Unsuited(cause, s.place(data), "nest them as point, channel, row, column")
