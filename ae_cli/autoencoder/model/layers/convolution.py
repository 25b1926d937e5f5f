"""The convolution."""

from functools import cached_property
from typing import ClassVar

from ae_cli.autoencoder.model.layers import windows
from ae_cli.autoencoder.model.layers.fields import (
    SIZE,
    Pair,
)
from ae_cli.autoencoder.model.layers.filters import FIELDS, Filters, in_the_first_channel
from ae_cli.autoencoder.model.layers.layer import LayerSymbols
from ae_cli.autoencoder.model.layers.windows import Grid, Windows
from ae_cli.formula.values import Dims
from ae_cli.graph.formulas import Formula
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, Working
from ae_cli.numeric.matrix import Matrix


class Convolution(Filters):
    key, mirror_key = "conv", "conv_transpose"
    fields: ClassVar = {key: SIZE, **FIELDS}
    short_title = "conv"
    shape_slips = windows.STOP_SLIPS

    @staticmethod
    def in_stored_order(inputs: int, outputs: int) -> Pair:
        return outputs, inputs

    @cached_property
    def windows(self) -> Windows:
        return Windows(self.slides, Grid(*self.inputs[1:]), Grid(*self.outputs[1:]))

    def outputs_for(self, inputs: Dims) -> Dims:
        return self.outputs[0], *windows.stops_over(self.slides, inputs)

    def explain_outputs(self, inputs: Dims) -> Working:
        return windows.explain_stops(self.slides, inputs)

    def shape_invariant(self) -> Invariant:
        return windows.leftover_trait(self.slides, self.inputs)

    def title(self) -> str:
        return "convolution"

    def definition(self) -> str:
        same = " Same padding puts any odd row below, and any odd column to the right."
        return "A kernel is not flipped, and padding is zeros." + (same if self.slides[1].padding is None else "")

    def action(self) -> str:
        return "slides its kernel over the image"

    def linear(self, x: Matrix) -> Matrix:
        return self.gather(x)

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return self.scatter(gradient)

    def factors(self, x: Matrix, gradient: Matrix) -> tuple[Matrix, Matrix]:
        return self.windows.by_stop(gradient), self.windows.gathered(x)

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        where = ", in every channel that comes in," if self.inputs[0] != 1 else ""
        which = in_the_first_channel(self.outputs[0])
        bias = " and the bias {layers.b}" if self.has_bias else ""
        yield Idea(
            f"At each stop, multiply each weight by the entry under it{where} and add the products{bias}.{which}"
        )
        yield from self.explain_gather(x, self.first_bias(), self.forward(x))
        yield from super().explain_forward(symbols, x)

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        sentence = "Each output sends its gradient back to the entries of its window, times their weights."
        sentence += in_the_first_channel(self.inputs[0])
        steps = self.explain_scatter(gradient, None, self.scatter(gradient))
        return self.stated_backward(symbols, x, gradient, Idea(sentence), *steps)
