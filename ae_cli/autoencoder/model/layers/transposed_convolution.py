"""The transposed convolution."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from ae_cli.autoencoder.model.layers import windows
from ae_cli.autoencoder.model.layers.fields import (
    SAME,
    SIZE,
    VALID,
    BothWays,
    Pair,
    is_below_one,
    require_within_the_limit,
)
from ae_cli.autoencoder.model.layers.filters import FIELDS, Filters, in_the_first_channel
from ae_cli.autoencoder.model.layers.layer import LayerSymbols
from ae_cli.autoencoder.model.layers.windows import ONE_ROW, Grid, Slide, Windows
from ae_cli.formula.values import Dims, dims_in_words
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Slip
from ae_cli.graph.working import Idea, Working
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Unsuited


def _grown(slide: Slide, side: int, extra: int) -> int:
    if slide.padding is None:
        return side * slide.stride
    return (side - 1) * slide.stride - 2 * slide.padding + slide.reach + extra


def _grown_wrongly(words: str, grown: Callable[[Slide, int, int], int]) -> Slip:
    def outputs(layer: "TransposedConvolution", inputs: Dims) -> Dims:
        return layer.outputs[0], *map(grown, layer.slides, inputs[1:], layer.extra)

    return Slip(words, outputs)


def _with_padding_added(slide: Slide, side: int, extra: int) -> int:
    padding = slide.padding or 0
    return _grown(slide, side, extra) + 4 * padding


class TransposedConvolution(Filters):
    key, mirror_key = "conv_transpose", "conv"
    fields: ClassVar = {key: SIZE, **FIELDS, "output_padding": BothWays(least=0)}
    short_title = "convT"
    shape_slips = (
        _grown_wrongly("only multiplied the size by the stride", lambda slide, side, extra: side * slide.stride),
        _grown_wrongly("left out the output padding", lambda slide, side, extra: _grown(slide, side, 0)),
        _grown_wrongly("added the padding, which a transposed convolution takes off", _with_padding_added),
    )

    @staticmethod
    def in_stored_order(inputs: int, outputs: int) -> Pair:
        return inputs, outputs

    @classmethod
    def movement(cls, fields: Mapping[str, Any], kernel: Pair, has_values: bool) -> tuple[tuple[Slide, ...], Pair]:
        """`same` and `valid` are Keras's words, and give its sizes."""
        slides, padding = windows.slides_of(fields, kernel, cls.is_one_dimensional), fields.get("padding")
        if "output_padding" not in fields:
            down, across = (max(slide.stride - slide.reach, 0) if padding == VALID else 0 for slide in slides)
            return slides, (down, across)
        if padding == SAME:
            if has_values and any(fields["output_padding"]):
                cause = f"under `{SAME}`, Keras's backends disagree on the side that gets the `output_padding`"
                raise Unsuited(cause, hint="write `padding` as a number, as in PyTorch")
            slides = tuple(each if each is ONE_ROW else replace(each, padding=each.reach // 2) for each in slides)
        down, across = fields["output_padding"]
        return slides, (0 if cls.is_one_dimensional else down, across)

    @cached_property
    def windows(self) -> Windows:
        return Windows(self.slides, Grid(*self.outputs[1:]), Grid(*self.inputs[1:]))

    def outputs_for(self, inputs: Dims) -> Dims:
        windows.require_an_image(inputs)
        for slide, extra in zip(self.slides, self.extra, strict=True):
            if extra and is_below_one(slide.stride - extra) and is_below_one(slide.dilation - extra):
                raise Unsuited("`output_padding` must be less than the stride", hint="make it smaller")
        sides = tuple(map(_grown, self.slides, inputs[1:], self.extra))
        if any(map(is_below_one, sides)):
            cause = f"its padding turns {dims_in_words(inputs[1:])} into {dims_in_words(sides)}"
            raise Unsuited(cause, hint="make the padding smaller")
        require_within_the_limit(sides)
        return self.outputs[0], *sides

    def explain_outputs(self, inputs: Dims) -> Working:
        yield "The copies of the kernel stand a stride apart, and the padding is cut off."
        yield windows.legend(self.slides, ", output padding {o}" if any(self.extra) else "")
        for name, slide, side, more in windows.each_side(self.slides, inputs[1:], self.extra):
            formula = f"(m - 1) * s - 2 * p + {slide.reach_formula()}{' + o' if any(self.extra) else ''}"
            grown = slide.line(name, "m * s" if slide.padding is None else formula, side, o=more)
            yield grown.held_to(_grown(slide, side, more))

    def title(self) -> str:
        return "transposed convolution"

    def definition(self) -> str:
        adds = "A transposed convolution adds up copies of its kernel, unflipped, and then cuts the padding off."
        same = " Same padding multiplies each side by the stride, and cuts any odd row below and column on the right."
        return adds + (same if self.slides[1].padding is None else "")

    def action(self) -> str:
        return "lays down a copy of its kernel for each entry, scaled by that entry"

    def linear(self, x: Matrix) -> Matrix:
        return self.scatter(x)

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return self.gather(gradient)

    def factors(self, x: Matrix, gradient: Matrix) -> tuple[Matrix, Matrix]:
        return self.windows.by_stop(x), self.windows.gathered(gradient)

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        which = in_the_first_channel(self.outputs[0])
        bias = ", with the bias {layers.b}" if self.has_bias else ""
        yield Idea(f"The copies stand a stride apart, and what falls on one entry adds up{bias}.{which}")
        yield from self.explain_scatter(x, self.first_bias(), self.forward(x))
        yield from super().explain_forward(symbols, x)

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        sentence = "Each input collects the gradient under its copy of the kernel, times the weights: a convolution."
        sentence += in_the_first_channel(self.inputs[0])
        steps = self.explain_gather(gradient, None, self.gather(gradient))
        return self.stated_backward(symbols, x, gradient, Idea(sentence), *steps)
