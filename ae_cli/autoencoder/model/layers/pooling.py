"""Layers that shrink or grow each channel on its own, with no weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from ae_cli.autoencoder.model.layers import windows
from ae_cli.autoencoder.model.layers.fields import BothWays, Padding, is_below_one, require_within_the_limit
from ae_cli.autoencoder.model.layers.layer import Layer, LayerSymbols, Setting
from ae_cli.autoencoder.model.layers.windows import Grid, Slide, Windows
from ae_cli.formula.values import Dims, dims_in_words
from ae_cli.graph.quantity import Slip
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Term, Working, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.support import limits
from ae_cli.support.errors import Unsuited

_FIELDS = {"stride": BothWays(), "padding": Padding()}


@dataclass(frozen=True, eq=False)
class Resampling(Layer):
    slides: tuple[Slide, ...]

    @property
    def windows(self) -> Windows:
        raise NotImplementedError

    @property
    def work(self) -> int:
        return self.inputs[0] * self.windows.stops.area * self.windows.kernel.area

    def require_room(self, points: int) -> None:
        limits.WINDOW_WORK.enforce(points * self.work)

    def sizes_hold(self) -> bool | None:
        return self.windows.are_all_the_stops()

    def patches(self, images: Matrix) -> Matrix:
        """A row for each point, channel and stop."""
        area = self.windows.sides.area
        return self.windows.gathered(images.reshaped(len(images) // area, area))

    def spread(self, maps: Matrix) -> Matrix:
        """Each value goes to every place that its window covers."""
        area = self.windows.kernel.area
        return self.joined(Matrix(len(maps), area, [cell for cell in maps.cells for _ in range(area)]), maps.rows)

    def joined(self, patches: Matrix, points: int) -> Matrix:
        images = self.windows.scattered(patches)
        return images.reshaped(points, len(images) // points)

    def summed(self, images: Matrix) -> Matrix:
        sums = self.patches(images).row_sums()
        return sums.reshaped(images.rows, len(sums) // images.rows)


class Pool(Resampling):
    shape_slips = windows.STOP_SLIPS
    usual_settings = ("a pool's stride is its window", "there is no padding")

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        image, window = setting.image(cls.is_one_dimensional), fields[cls.key]
        slides = windows.slides_of(fields, window, cls.is_one_dimensional, window)
        if any(slide.padding and is_below_one(slide.kernel - slide.padding) for slide in slides):
            raise Unsuited("a window would hold nothing but padding", hint="make the padding less than the window")
        return cls(image, (image[0], *windows.stops_over(slides, image)), {}, slides)

    @cached_property
    def windows(self) -> Windows:
        return Windows(self.slides, Grid(*self.inputs[1:]), Grid(*self.outputs[1:]))

    def outputs_for(self, inputs: Dims) -> Dims:
        return inputs[0], *windows.stops_over(self.slides, inputs)

    def explain_outputs(self, inputs: Dims) -> Working:
        return windows.explain_stops(self.slides, inputs)

    def shape_invariant(self) -> Invariant:
        return windows.leftover_trait(self.slides, self.inputs)

    def description(self) -> list[str]:
        return [
            windows.window_in_words(self.slides, self.title()),
            *windows.described(self.slides, self.windows.kernel),
        ]

    @property
    def is_padded(self) -> bool:
        if not all(isinstance(side, int) for side in self.inputs):
            return any(slide.padding != 0 for slide in self.slides)
        return any(any(slide.padded(side)) for slide, side in zip(self.slides, self.inputs[1:], strict=True))

    def explain_first_window(self, formula: str, symbols: LayerSymbols, x: Matrix, **more: int) -> Working:
        entries = [x.cells[place] for place in self.windows.covered[0] if place is not None]
        window, outputs = Term("first_window", Matrix.vector(entries)), self.forward(x).row(0)
        yield line(f"entry_at(1, 1) = {formula}", window=window, **more).held_to(outputs.cells[0])
        yield symbols.at.state(symbols.output, outputs)


def _as(kind: type[Pool], layer: Pool, x: Matrix) -> Matrix:
    return kind(layer.inputs, layer.outputs, {}, layer.slides).forward(x)


class MaxPool(Pool):
    key = "max_pool"
    short_title = "max"
    backward_sentence = "Each window's gradient goes to its largest entry, and the others get 0."
    fields: ClassVar = {key: BothWays(), **_FIELDS}
    slips = (Slip("took the window's mean, not its maximum", lambda layer, x: _as(AveragePool, layer, x)),)

    def title(self) -> str:
        return "max pooling"

    def definition(self) -> str:
        padding = " It ignores the padding." if self.is_padded else ""
        return f"Max pooling takes the first of equal entries, row by row.{padding}"

    def action(self) -> str:
        return "keeps the largest entry of each window"

    def _windows_of(self, x: Matrix) -> list[list[int]]:
        """For each output in turn, the places among all of x's entries that it chooses from."""
        starts = range(0, len(x), self.windows.sides.area)
        return [[start + at for at in window if at is not None] for start in starts for window in self.windows.covered]

    def _winners(self, x: Matrix) -> list[int]:
        return [max(places, key=x.cells.__getitem__) for places in self._windows_of(x)]

    def forward(self, x: Matrix) -> Matrix:
        return Matrix(x.rows, self.output_size, [x.cells[place] for place in self._winners(x)])

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        shares: list[list[Number]] = [[] for _ in x.cells]
        for place, share in zip(self._winners(x), gradient.cells, strict=True):
            shares[place].append(share)
        return Matrix(*x.shape, [total(each) if each else ZERO for each in shares])

    def is_at_a_kink(self, x: Matrix) -> bool:
        pairs = zip(self._windows_of(x), self._winners(x), strict=True)
        return any(
            place != winner and x.cells[place] >= x.cells[winner] for places, winner in pairs for place in places
        )

    def variant_invariant(self, x: Matrix) -> Invariant:
        return Invariant("whether a window's largest entry is tied", self.is_at_a_kink(x))

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        yield from self.explain_first_window("max(window)", symbols, x)


class AveragePool(Pool):
    key = "average_pool"
    is_affine = True
    short_title = "mean"
    backward_sentence = "Each window's gradient is shared equally among its entries."
    fields: ClassVar = {key: BothWays(), **_FIELDS}
    slips = (
        Slip("took the window's maximum, not its mean", lambda layer, x: _as(MaxPool, layer, x)),
        Slip("did not divide by the size of the window", lambda layer, x: layer.summed(x)),
    )

    def title(self) -> str:
        return "average pooling"

    @property
    def counts_the_padding(self) -> bool:
        """A number of padding is PyTorch's, which counts it, and `same` is Keras's, which does not."""
        return self.slides[1].padding is not None

    def definition(self) -> str:
        if not self.is_padded:
            return ""
        return f"Average pooling {'counts the zeros of' if self.counts_the_padding else 'leaves out'} the padding."

    def action(self) -> str:
        return "takes the mean of the {m} entries of each window"

    @cached_property
    def _counts(self) -> list[int]:
        """How many entries each window's mean is over."""
        return [len(each) - (0 if self.counts_the_padding else each.count(None)) for each in self.windows.covered]

    def _averaged(self, sums: Matrix) -> Matrix:
        shares = Matrix.vector([Number.of(1, count) for count in self._counts] * self.outputs[0])
        return sums.times(shares.repeated(sums.rows))

    def forward(self, x: Matrix) -> Matrix:
        return self._averaged(self.summed(x))

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return self.spread(self._averaged(gradient))

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        yield from self.explain_first_window("sum(window) / m", symbols, x, m=self._counts[0])


def _with_more_channels(layer: "Upsample", inputs: Dims) -> Dims | None:
    grown = layer.outputs_for(inputs)
    return (grown[0] * layer.slides[1].kernel, *grown[1:]) if grown[0] != 1 else None


class Upsample(Resampling):
    key = "upsample"
    is_affine = True
    short_title = "up"
    backward_sentence = "An entry was used in every place of its block, so add their gradients."
    fields: ClassVar = {key: BothWays()}
    shape_slips = (Slip("multiplied the channels too", _with_more_channels),)

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        factors, is_a_sequence = fields[cls.key], setting.layout.is_a_sequence
        unsized = cls(setting.image(is_a_sequence), (), {}, windows.slides_of({}, factors, is_a_sequence, factors))
        return replace(unsized, outputs=unsized.outputs_for(unsized.inputs))

    @cached_property
    def windows(self) -> Windows:
        return Windows(self.slides, Grid(*self.outputs[1:]), Grid(*self.inputs[1:]))

    def outputs_for(self, inputs: Dims) -> Dims:
        windows.require_an_image(inputs)
        sides = [side * slide.stride for slide, side in zip(self.slides, inputs[1:], strict=True)]
        require_within_the_limit(sides)
        return inputs[0], *sides

    def explain_outputs(self, inputs: Dims) -> Working:
        yield "Upsampling multiplies each side {m} by its factor {s}, and keeps the channels."
        for name, slide, side, size in windows.each_side(self.slides, inputs[1:], self.outputs_for(inputs)[1:]):
            yield slide.line(name, "m * s", side).held_to(size)

    def title(self) -> str:
        return "upsampling"

    def description(self) -> list[str]:
        return [f"upsampling, which repeats each entry as a block of {dims_in_words(self.windows.kernel)}"]

    def action(self) -> str:
        return f"repeats each entry as a block of {dims_in_words(self.windows.kernel)}"

    def forward(self, x: Matrix) -> Matrix:
        return self.spread(x)

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return self.summed(gradient)
