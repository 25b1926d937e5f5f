"""What a convolution and its transpose share. Each is the other's backward step."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from ae_cli.autoencoder.model.layers import windows
from ae_cli.autoencoder.model.layers.fields import (
    BothWays,
    Kernels,
    Numbers,
    Padding,
    Pair,
    is_biased,
    one_for_each,
)
from ae_cli.autoencoder.model.layers.layer import Layer, LayerSymbols, Setting
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.autoencoder.model.layers.windows import Grid, Slide, Windows
from ae_cli.formula import values
from ae_cli.formula.values import Dims, Numeric, dims_in_words
from ae_cli.graph.formulas import Formula, added, multiplied, stated
from ae_cli.graph.quantity import Slip
from ae_cli.graph.shapes import Count, Flag
from ae_cli.graph.working import Idea, Line, Operands, Term, line, total_of, unnamed
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number, dot
from ae_cli.support import limits
from ae_cli.support.errors import Unsuited
from ae_cli.support.text import counted

_MOST_PRODUCTS_WRITTEN = 18
FIELDS = {WEIGHTS: Kernels(), BIAS: Numbers(), "bias": Flag(), "kernel": BothWays(), "stride": BothWays()}
FIELDS |= {"padding": Padding(), "dilation": BothWays(), "groups": Count()}


def _kernel_of(weights: Numeric, channels: Pair, stated: Pair | None) -> Pair:
    """The kernel's sides, which the weights show unless an axis of length one leaves them in doubt."""
    written, leading = values.extents(weights), values.without_ones(channels)
    if stated is None and written[: len(leading)] == leading and len(written) == len(leading) + 2:
        return written[-2], written[-1]
    if stated is None and not leading and len(written) < 2:
        matrix = values.as_matrix(weights)
        if not (matrix.flat and written):
            return matrix.shape
    if stated is None or written != values.without_ones((*channels, *stated)):
        wanted = f"{dims_in_words(channels)} kernels of {dims_in_words(stated) if stated else 'rows × columns'}"
        hint = "nest it in that order" if stated else "nest it in that order, and add `kernel` if a side is 1"
        raise Unsuited(f"`W` is {values.size_in_words(weights)}, but its channels need {wanted}", hint=hint)
    return stated


def sum_of_products(symbol: str, left: list[Number], right: list[Number], extra: Number | None = None) -> Line:
    """One entry, with its products written out if they are few."""
    operands: Operands = {"extra": Term("layers.b", extra)} if extra is not None else {}
    if not 0 < len(left) <= _MOST_PRODUCTS_WRITTEN:
        terms, operands["total"] = ["total"], total_of("products", dot(left, right) if left else ZERO)
    else:
        terms = [f"left{at} * right{at}" for at in range(len(left))]
        for at, pair in enumerate(zip(left, right, strict=True)):
            operands |= {f"left{at}": unnamed(pair[0]), f"right{at}": unnamed(pair[1])}
    return line(f"{symbol} = {' + '.join([*terms, *(['extra'] if extra is not None else [])])}", **operands)


def _entry_symbol(place: int, width: int) -> str:
    row, column = divmod(place, width)
    return f"entry_at({row + 1}, {column + 1})"


def _without_the_bias(layer: "Filters", x: Matrix) -> Matrix | None:
    return layer.linear(x) if layer.has_bias else None


def _flipped(layer: "Filters", x: Matrix) -> Matrix:
    weights, area = layer.parameters[WEIGHTS], layer.kernel.area
    cells = [cell for at in range(0, len(weights), area) for cell in reversed(weights.cells[at : at + area])]
    return layer.with_parameters({WEIGHTS: Matrix(*weights.shape, cells)}).forward(x)


def _for_one_channel(layer: "Filters", inputs: Dims) -> Formula:
    return added(layer.count_formulas((1, *inputs[1:])).values())


def _without_the_groups(layer: "Filters", inputs: Dims) -> Formula:
    return added(replace(layer, groups=1).count_formulas(inputs).values())


def _with_a_bias_for_each_entry(layer: "Filters", inputs: Dims) -> Formula | None:
    count = added(layer.count_formulas(inputs).values())
    return count.adding(biases=math.prod(layer.outputs_for(inputs))) if layer.has_bias else None


@dataclass(frozen=True, eq=False)
class Filters(Layer):
    """A kernel for each pair of channels. The weights have a row for each channel of the smaller image."""

    is_affine = True
    usual_settings = ("a convolution has stride 1", "there is no padding")
    slips = (Slip("left out the bias", _without_the_bias), Slip("flipped the kernel", _flipped))
    count_slips = (
        Slip("left out the input channels", _for_one_channel),
        Slip("did not divide by the groups", _without_the_groups),
        Slip("gave every output entry its own bias", _with_a_bias_for_each_entry),
    )

    slides: tuple[Slide, ...]
    adds_a_bias: bool
    extra: Pair = (0, 0)
    """The output padding of a transposed one."""
    groups: int = 1
    """The channels fall into this many sets, and a kernel only joins two of the same set."""

    @staticmethod
    def in_stored_order(inputs: int, outputs: int) -> Pair:
        raise NotImplementedError

    def linear(self, x: Matrix) -> Matrix:
        raise NotImplementedError

    @property
    def windows(self) -> Windows:
        raise NotImplementedError

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        image, count, lender = setting.image(cls.is_one_dimensional), fields[cls.key], setting.lender
        groups, kernel, weights = fields.get("groups", 1), fields.get("kernel"), fields.get(WEIGHTS)
        if any(isinstance(each, int) and each % groups for each in (image[0], count)):
            cause = f"`groups` must divide both its {image[0]} channels in and its {count} out"
            raise Unsuited(cause, hint="change one of them")
        rows, columns = cls.in_stored_order(image[0], count)
        channels = rows, columns // groups
        if cls.is_one_dimensional and kernel:
            kernel = 1, kernel[1]
        elif cls.is_one_dimensional and weights is not None:
            kernel = 1, max(len(values.cells(weights)) // math.prod(channels), 1)
        if isinstance(lender, Filters):
            if kernel not in (None, lender.kernel):
                cause = f"its `kernel` must be {dims_in_words(lender.kernel)}, as in the layer that it is tied to"
                raise Unsuited(cause, hint="leave it out")
            kernel = lender.kernel
            if weights is None and lender.has_values:
                weights = lender.shown(WEIGHTS, LayerSymbols(""), lender.parameters[WEIGHTS])
        if weights is None and kernel is None:
            raise Unsuited("it has neither `kernel` nor `W`", hint="add the kernel's size, as in `kernel: 3`")
        parameters, adds_a_bias = {}, is_biased(fields, has_weights=weights is not None)
        if weights is not None:
            kernel, entries = _kernel_of(weights, channels, kernel), values.flat(weights)
            parameters[WEIGHTS] = entries.reshaped(channels[0], len(entries) // channels[0])
            if adds_a_bias:
                parameters[BIAS] = one_for_each(fields[BIAS], count, "channel")
        assert kernel
        slides, extra = cls.movement(fields, kernel, has_values=weights is not None)
        unsized = cls(image, (count,), parameters, slides, adds_a_bias, extra, groups)
        return replace(unsized, outputs=unsized.outputs_for(image))

    @classmethod
    def movement(cls, fields: Mapping[str, Any], kernel: Pair, has_values: bool) -> tuple[tuple[Slide, ...], Pair]:
        """The slides, and the output padding."""
        return windows.slides_of(fields, kernel, cls.is_one_dimensional), (0, 0)

    @property
    def kernel(self) -> Grid:
        return Grid(*(slide.kernel for slide in self.slides))

    @property
    def has_bias(self) -> bool:
        return self.adds_a_bias

    @property
    def weight_dims(self) -> Dims:
        return self.in_stored_order(self.inputs[0], self.outputs[0])[1] // self.groups, *self.kernel

    @property
    def work(self) -> int:
        return max(super().work * self.groups * self.windows.stops.area, self.output_size)

    def require_room(self, points: int) -> None:
        limits.WINDOW_WORK.enforce(points * self.work)

    def sizes_hold(self) -> bool | None:
        # Output padding may leave room for a stop that the input does not have.
        has_spare_room = any(extra >= slide.stride for slide, extra in zip(self.slides, self.extra, strict=True))
        return None if has_spare_room else self.windows.are_all_the_stops()

    def count_formulas(self, inputs: Dims) -> dict[str, Formula]:
        sizes = (*(self.kernel[1:] if self.is_one_dimensional else self.kernel), inputs[0], self.outputs[0])
        words = "kernel × channels in × channels out"
        counts = {WEIGHTS: multiplied(sizes, words)}
        if self.groups != 1:
            counts[WEIGHTS] = multiplied(sizes, f"{words} ÷ groups").extended("{} / g", g=unnamed(self.groups))
        if self.adds_a_bias:
            counts[BIAS] = Formula("biases", "plus a bias for each output channel", biases=unnamed(self.outputs[0]))
        return counts

    def description(self) -> list[str]:
        size = f"{windows.window_in_words(self.slides, self.title())} to {counted(self.outputs[0], 'channel')}"
        extra = [f"output padding {dims_in_words(self.extra)}"] if any(self.extra) else []
        extra += [] if self.groups == 1 else [f"{self.groups} groups"]
        return [size, *windows.described(self.slides), *extra, *([] if self.has_bias else ["no bias"])]

    def forward(self, x: Matrix) -> Matrix:
        product, area = self.linear(x), math.prod(self.outputs[1:])
        if not self.has_bias:
            return product
        return product + Matrix.vector(bias for bias in self.parameters[BIAS].cells for _ in range(area)).repeated(
            x.rows
        )

    def _own_columns(self, row: int) -> slice:
        """Those of its group, among the kernels for every channel."""
        weights = self.parameters[WEIGHTS]
        start = row // (weights.rows // self.groups) * weights.cols
        return slice(start, start + weights.cols)

    @cached_property
    def _all_kernels(self) -> Matrix:
        """With zeros between channels of different groups."""
        weights = self.parameters[WEIGHTS]
        if self.groups == 1:
            return weights
        rows = [[ZERO] * (weights.cols * self.groups) for _ in range(weights.rows)]
        for at, row in enumerate(weights.each_row()):
            rows[at][self._own_columns(at)] = row.cells
        return Matrix.of(rows)

    def gather(self, images: Matrix) -> Matrix:
        return self.windows.by_point(self.windows.gathered(images) @ self._all_kernels.T)

    def scatter(self, maps: Matrix) -> Matrix:
        return self.windows.scattered(self.windows.by_stop(maps) @ self._all_kernels)

    def factors(self, x: Matrix, gradient: Matrix) -> tuple[Matrix, Matrix]:
        """A row for each point and stop: the value at the stop, and those that the window covers there."""
        raise NotImplementedError

    def gradient(self, name: str, x: Matrix, gradient: Matrix) -> Matrix:
        if name == BIAS:
            return gradient.column_sums().reshaped(self.outputs[0], math.prod(self.outputs[1:])).row_sums()
        at_stops, covered = self.factors(x, gradient)
        return Matrix.of([row.cells[self._own_columns(at)] for at, row in enumerate((at_stops.T @ covered).each_row())])

    def first_bias(self) -> Number | None:
        return self.parameters[BIAS].cells[0] if self.has_bias else None

    def explain_gather(self, images: Matrix, bias: Number | None, result: Matrix) -> Iterator[Line]:
        patches, kernels = self.windows.gathered(images.row(0)), self.parameters[WEIGHTS].row(0)
        for stop in range(min(patches.rows, 2)):
            symbol = _entry_symbol(stop, self.windows.stops.cols)
            under = patches.row(stop).cells[self._own_columns(0)]
            yield sum_of_products(symbol, kernels.cells, under, bias).held_to(result.cells[stop])

    def explain_scatter(self, maps: Matrix, bias: Number | None, result: Matrix) -> Iterator[Line]:
        """The entry that the most copies reach, which shows how they overlap."""
        reaching: dict[int, list[tuple[int, int]]] = {}
        for stop, window in enumerate(self.windows.covered):
            for offset, place in enumerate(window):
                if place is not None:
                    reaching.setdefault(place, []).append((stop, offset))
        if not reaching:
            return
        place, weights = max(sorted(reaching), key=lambda each: len(reaching[each])), self.parameters[WEIGHTS]
        stops = self.windows.by_stop(maps.row(0))
        pairs = [(channel, *each) for channel in range(weights.rows // self.groups) for each in reaching[place]]

        yield sum_of_products(
            _entry_symbol(place, self.windows.sides.cols),
            [weights[channel, offset] for channel, _, offset in pairs],
            [stops[stop, channel] for channel, stop, _ in pairs],
            bias,
        ).held_to(result.cells[place])

    def explain_gradient(self, name: str, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        whole = self.shown(name, symbols, self.gradient(name, x, gradient))
        if name == BIAS:
            return stated(
                whole, "A channel's bias is added at every position, so add up the gradient over all of them."
            )
        at_stops, covered = self.factors(x, gradient)
        sentence = Idea(
            "A weight is used at every stop of the window. Its gradient adds up, over the stops and the points, "
            "the product of the input and the output's gradient that it joins there."
        )
        first = sum_of_products("first_weight", at_stops.column(0).cells, covered.column(0).cells)
        return stated(whole, sentence, first.held_to(values.cells(whole)[0]))


def in_the_first_channel(channels: int) -> str:
    return " In the first channel:" if channels > 1 else ""
