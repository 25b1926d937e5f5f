"""The order in which a shape's sizes are written. Inside, an image is always channels, rows, columns."""

from typing import NamedTuple

from ae_cli.formula.values import Dims, dims_in_words
from ae_cli.support.errors import Unsuited

CHANNELS_LAST, CHANNELS_FIRST = "hwc", "chw"


class Layout(NamedTuple):
    """`order` is empty where the file states none, and then an image has one channel and two sizes."""

    order: str = ""
    is_a_sequence: bool = False
    """Whether two sizes are a length and channels. Inside, that is an image of one row."""

    def read(self, written: Dims) -> Dims:
        if self.is_a_sequence and len(written) > 1:
            if len(written) > 2:
                raise Unsuited("a layer of one dimension takes a length and channels", hint="give two sizes")
            self._require_an_order(f"{dims_in_words(written)} may have its channels first or last")
            channels, length = written[::-1] if self.order == CHANNELS_LAST else written
            return channels, 1, length
        if len(written) < 3:
            return written if len(written) == 1 else (1, *written)
        self._require_an_order(f"{dims_in_words(written)} may have its channels first or last")
        return (written[2], *written[:2]) if self.order == CHANNELS_LAST else written

    def written(self, dims: Dims) -> Dims:
        if self.is_a_sequence and len(dims) > 1:
            return (dims[2], dims[0]) if self.order == CHANNELS_LAST else (dims[0], dims[2])
        if len(dims) == 1 or self.order == CHANNELS_FIRST:
            return dims
        if dims[0] != 1:
            self._require_an_order(f"it has {dims[0]} channels, which a shape may list first or last")
        return (*dims[1:], dims[0]) if self.order else dims[1:]

    def in_words(self, dims: Dims) -> str:
        return dims_in_words(self.written(dims))

    def flat_order(self, dims: Dims) -> list[int]:
        """For each place of the flattened value, where its entry lies inside."""
        channels, area = (dims[0], dims[1] * dims[2]) if len(dims) > 1 else (1, dims[0])
        if self.order == CHANNELS_LAST:
            return [channel * area + position for position in range(area) for channel in range(channels)]
        return list(range(channels * area))

    def other(self) -> "Layout":
        return self._replace(order=CHANNELS_FIRST if self.order == CHANNELS_LAST else CHANNELS_LAST)

    def _require_an_order(self, cause: str) -> None:
        if not self.order:
            raise Unsuited(cause, hint="add `conventions: {layout: hwc}` as in Keras, or `chw` as in PyTorch")
