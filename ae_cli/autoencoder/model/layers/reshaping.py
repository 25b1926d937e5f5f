"""Layers that only put the entries in another shape."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from ae_cli.autoencoder.model.layers.fields import Sizes
from ae_cli.autoencoder.model.layers.layer import Layer, Setting
from ae_cli.autoencoder.model.layers.layouts import CHANNELS_LAST, Layout
from ae_cli.formula.values import Dims
from ae_cli.graph.formulas import multiplied
from ae_cli.graph.quantity import Slip
from ae_cli.graph.working import Working, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Unsuited


def _rearranged(rows: Matrix, source: list[int], target: list[int]) -> Matrix:
    """The entry at `source[i]` goes to `target[i]`."""
    origin = dict(zip(target, source, strict=True))
    return Matrix.of([[row.cells[origin[place]] for place in range(rows.cols)] for row in rows.each_row()])


def _in_the_other_order(layer: "Reshape", x: Matrix) -> Matrix:
    return replace(layer, layout=layer.layout.other()).forward(x)


@dataclass(frozen=True, eq=False)
class Reshape(Layer):
    key = "reshape"
    is_affine = True
    backward_sentence = "Each entry's gradient goes back to the place that it came from."
    fields: ClassVar[Mapping[str, Any]] = {key: Sizes()}
    slips = (Slip("took the channels in the other layout's order", _in_the_other_order),)

    layout: Layout

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        inputs, outputs = setting.known_inputs(), setting.layout.read(fields[cls.key])
        if math.prod(inputs) != math.prod(outputs):
            wanted = f"{setting.layout.in_words(outputs)} has {math.prod(outputs)} entries"
            arrives = setting.layout.in_words(inputs) + (f", which is {math.prod(inputs)}," if inputs[1:] else "")
            raise Unsuited(f"{wanted}, but {arrives} arrives", hint="make them agree")
        return cls(inputs, outputs, {}, setting.layout)

    def outputs_for(self, inputs: Dims) -> Dims:
        return self.outputs

    def explain_outputs(self, inputs: Dims) -> Working:
        yield "The same entries are put in the shape that the layer names."

    def description(self) -> list[str]:
        return [f"reshaped to {self.layout.in_words(self.outputs)}"]

    def _order(self) -> str:
        if all(len(dims) == 1 or dims[0] == 1 for dims in (self.inputs, self.outputs)):
            return "row by row"
        if self.layout.order == CHANNELS_LAST:
            return "row by row, with all the channels of a position together"
        return "channel by channel, and row by row within each"

    def definition(self) -> str:
        return f"Flattening and reshaping go {self._order()}."

    def action(self) -> str:
        return f"keeps the entries in their order, {self._order()}, and changes only the shape"

    def forward(self, x: Matrix) -> Matrix:
        return _rearranged(x, self.layout.flat_order(self.inputs), self.layout.flat_order(self.outputs))

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return _rearranged(gradient, self.layout.flat_order(self.outputs), self.layout.flat_order(self.inputs))


def _of_one_channel(layer: "Flatten", inputs: Dims) -> Dims | None:
    return (math.prod(inputs[1:]),) if len(inputs) > 1 else None


class Flatten(Reshape):
    key = "flatten"
    fields: ClassVar = {}
    stands_alone = True
    shape_slips = (Slip("left out the channels", _of_one_channel),)

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        return cls(setting.known_inputs(), (math.prod(setting.known_inputs()),), {}, setting.layout)

    def outputs_for(self, inputs: Dims) -> Dims:
        return (math.prod(inputs),)

    def explain_outputs(self, inputs: Dims) -> Working:
        yield "Flattening lists every entry."
        if len(inputs) > 1:
            yield multiplied(self.layout.written(inputs)).line(line, "entries").held_to(*self.outputs_for(inputs))

    def description(self) -> list[str]:
        return ["flattened"]
