"""A window that slides over an image: where it stops, and what it covers there."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ae_cli.autoencoder.model.layers.fields import SAME, VALID, Pair, is_below_one
from ae_cli.formula.values import Dims, dims_in_words
from ae_cli.graph.quantity import Slip
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, Line, Working, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.support.errors import Unsuited

SIDES = ("height", "width")
_LONGEST_WALK = 10_000


@dataclass(frozen=True, eq=False)
class Slide:
    """How the window moves along one side. `padding` is None for `same`."""

    kernel: int
    stride: int = 1
    padding: int | None = 0
    dilation: int = 1

    @property
    def reach(self) -> int:
        return self.dilation * (self.kernel - 1) + 1

    def padded(self, side: int) -> Pair:
        """Before and after. Under `same`, an odd one goes after."""
        if self.padding is not None:
            return self.padding, self.padding
        both = max((self.stops(side) - 1) * self.stride + self.reach - side, 0)
        return both // 2, both - both // 2

    def room(self, side: int) -> int:
        """How far the window can move."""
        return side - 1 if self.padding is None else side + 2 * self.padding - self.reach

    def stops(self, side: int) -> int:
        return self.room(side) // self.stride + 1

    def covered(self, side: int, stop: int) -> list[int | None]:
        """None stands for the padding."""
        start = stop * self.stride - self.padded(side)[0]
        return [at if 0 <= at < side else None for at in range(start, start + self.reach, self.dilation)]

    def reach_formula(self) -> str:
        return "k" if self.dilation == 1 else "(d * (k - 1) + 1)"

    def line(self, name: str, formula: str, side: int, **more: int) -> Line:
        """`m` is the side that comes in, and the line is for the side of that `name`."""
        settings = {"k": self.kernel, "s": self.stride, "p": self.padding or 0, "d": self.dilation}
        return line(f"{name} = {formula}", m=side, **settings, **more)

    def stops_formula(self) -> str:
        if self.padding is None:
            return "m" if self.stride == 1 else "ceil(m / s)"
        return f"floor((m + 2 * p - {self.reach_formula()}) / s) + 1"


ONE_ROW = Slide(1)
"""Down a sequence, which has nowhere to go."""


def each_side(slides: Sequence[Slide], sides: Dims, *more: Sequence[int]) -> list[tuple[Any, ...]]:
    """The name, the slide, the size and any more of each side. Those of a square are worked as one."""
    both = list(zip(slides, sides, *more, strict=True))
    if slides[0] is ONE_ROW:
        return [("length", *both[1])]
    settings = {(astuple(slide), *rest) for slide, *rest in both}
    return (
        [("side", *both[0])] if len(settings) == 1 else [(name, *each) for name, each in zip(SIDES, both, strict=True)]
    )


def slides_of(fields: Mapping[str, Any], kernel: Pair, is_a_sequence: bool, stride: Pair = (1, 1)) -> tuple[Slide, ...]:
    padding = fields.get("padding", (0, 0))
    paddings = {SAME: (None, None), VALID: (0, 0)}.get(padding, padding)
    down, across = map(Slide, kernel, fields.get("stride", stride), paddings, fields.get("dilation", (1, 1)))
    return ONE_ROW if is_a_sequence else down, across


def window_in_words(slides: Sequence[Slide], title: str) -> str:
    if slides[0] is ONE_ROW:
        return f"{title} over {slides[1].kernel} positions"
    return f"{dims_in_words(tuple(slide.kernel for slide in slides))} {title}"


def require_an_image(dims: Dims) -> None:
    if len(dims) != 3:
        raise Unsuited("it needs an image")


def stops_over(slides: tuple[Slide, ...], image: Dims) -> Dims:
    """The rows and columns of the places where the window stops."""
    require_an_image(image)
    stops = tuple(slide.stops(side) for slide, side in zip(slides, image[1:], strict=True))
    if any(map(is_below_one, stops)):
        window = dims_in_words(tuple(slide.reach for slide in slides))
        cause = f"its window of {window} does not fit in the {dims_in_words(image[1:])} that arrives"
        raise Unsuited(cause, hint="pad it, or make the window smaller")
    return stops


def legend(slides: tuple[Slide, ...], more: str = "") -> Idea:
    if slides[1].padding is None:
        return Idea("With `same` padding and stride {s}, a side {m} becomes")
    dilation = ", dilation {d}" if any(slide.dilation != 1 for slide in slides) else ""
    return Idea(f"With window {{k}}, stride {{s}}{dilation}{more} and padding {{p}}, a side {{m}} becomes")


def explain_stops(slides: tuple[Slide, ...], image: Dims) -> Working:
    yield "Count the places where the window stops."
    yield legend(slides)
    for name, slide, side in each_side(slides, image[1:]):
        yield slide.line(name, slide.stops_formula(), side).held_to(slide.stops(side))


def described(slides: tuple[Slide, ...], strides: Sequence[int] = (1, 1)) -> list[str]:
    """The stride, padding and dilation, where they are not the usual ones."""

    def both_ways(sizes: list[int | None]) -> str:
        return (
            str(sizes[1]) if sizes[0] == sizes[1] or slides[0] is ONE_ROW else f"{sizes[0]} down and {sizes[1]} across"
        )

    padding = "same" if slides[1].padding is None else both_ways([slide.padding for slide in slides])
    own = [slide.stride for slide in slides]
    words = [] if own == [*strides] else [f"stride {both_ways([*own])}"]
    if padding != "0":
        words.append(f"padding {padding}")
    if any(slide.dilation != 1 for slide in slides):
        words.append(f"dilation {both_ways([slide.dilation for slide in slides])}")
    return words


def leftover_trait(slides: tuple[Slide, ...], image: Dims) -> Invariant:
    moves = [(slide.room(side), slide.stride) for slide, side in zip(slides, image[1:], strict=True)]
    leftovers = [room // stride * stride != room for room, stride in moves]
    return Invariant("where a size has to be rounded", leftovers)


def _slip(words: str, stops: Callable[[Slide, int], int]) -> Slip:
    def outputs(layer: Any, inputs: Dims) -> Dims | None:
        pairs = zip(layer.slides, inputs[1:], strict=True)
        return layer.outputs_for(inputs)[0], *(1 if slide is ONE_ROW else stops(slide, side) for slide, side in pairs)

    return Slip(words, outputs)


def _rounded_the_other_way(slide: Slide, side: int) -> int:
    return side // slide.stride if slide.padding is None else (slide.room(side) + slide.stride - 1) // slide.stride + 1


def _padded_once(slide: Slide, side: int) -> int:
    return slide.stops(side - (slide.padding or 0))


STOP_SLIPS = (
    _slip("rounded a size the wrong way", _rounded_the_other_way),
    _slip("left out the padding", lambda slide, side: replace(slide, padding=0).stops(side)),
    _slip("padded only one side", _padded_once),
    _slip("left out the stride", lambda slide, side: replace(slide, stride=1).stops(side)),
    _slip("left out the + 1 of the output size", lambda slide, side: slide.stops(side) - (slide.padding is not None)),
)


class Grid(NamedTuple):
    rows: int
    cols: int

    @property
    def area(self) -> int:
        return self.rows * self.cols


@dataclass(frozen=True, eq=False)
class Windows:
    """The stops of a window over an image of these `sides`."""

    slides: tuple[Slide, ...]
    sides: Grid
    stops: Grid

    @property
    def kernel(self) -> Grid:
        return Grid(*(slide.kernel for slide in self.slides))

    @cached_property
    def covered(self) -> list[list[int | None]]:
        """For each stop, row by row, the place in one channel of each entry under the window."""
        down, across = (
            [slide.covered(side, stop) for stop in range(stops)]
            for slide, side, stops in zip(self.slides, self.sides, self.stops, strict=True)
        )
        return [
            [None if row is None or col is None else row * self.sides.cols + col for row in rows for col in cols]
            for rows in down
            for cols in across
        ]

    def gathered(self, images: Matrix) -> Matrix:
        """A row for each point and stop, with what the window covers in each channel in turn."""
        entries, area = images.cells, self.sides.area
        cells = [
            ZERO if place is None else entries[channel + place]
            for start in range(0, len(entries), images.cols)
            for window in self.covered
            for channel in range(start, start + images.cols, area)
            for place in window
        ]
        count = images.rows * self.stops.area
        return Matrix(count, len(cells) // count, cells)

    def scattered(self, patches: Matrix) -> Matrix:
        """The reverse: each patch is added to the places that its window covers."""
        points, channels = patches.rows // self.stops.area, patches.cols // self.kernel.area
        shares: list[list[Number]] = [[] for _ in range(points * channels * self.sides.area)]
        entries = iter(patches.cells)
        for point in range(points):
            for window in self.covered:
                for channel in range(point * channels, (point + 1) * channels):
                    for place, entry in zip(window, entries, strict=False):
                        if place is not None:
                            shares[channel * self.sides.area + place].append(entry)
        return Matrix(points, len(shares) // points, [*map(total, shares)])

    def by_stop(self, maps: Matrix) -> Matrix:
        """Values at the stops, as a row for each point and stop with an entry for each channel."""
        area = self.stops.area
        cells = [cell for row in maps.each_row() for stop in range(area) for cell in row.cells[stop::area]]
        return Matrix(maps.rows * area, maps.cols // area, cells)

    def by_point(self, stops: Matrix) -> Matrix:
        """The reverse of `by_stop`."""
        size = self.stops.area * stops.cols
        points = (Matrix(self.stops.area, stops.cols, stops.cells[at : at + size]) for at in range(0, len(stops), size))
        return Matrix.stack([point.T for point in points])

    def are_all_the_stops(self) -> bool | None:
        """Whether walking the window along each side, until it falls off, takes just these stops."""
        if max(self.sides) > _LONGEST_WALK:
            return None
        for slide, side, stops in zip(self.slides, self.sides, self.stops, strict=True):
            before, after = slide.padded(side)
            ends = range(slide.reach - before, side + after + 1, slide.stride)
            if sum(1 for _ in ends) != stops:
                return False
        return True
