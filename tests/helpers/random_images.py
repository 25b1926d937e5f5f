"""Random convolutional autoencoders, each as a problem and as the same model in PyTorch."""

import math
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from helpers.common import tenths


def same_padding(side, reach, stride):
    """As TensorFlow defines it."""
    total = max((math.ceil(side / stride) - 1) * stride + reach - side, 0)
    return total // 2, total - total // 2


class ImageNetwork:
    """`layers` are the problem's, `steps` the same as functions, and `weights` their tensors by address."""

    def __init__(self, seed):
        draw = self.draw = np.random.default_rng(seed)
        self.layout = str(draw.choice(["hwc", "chw"]))
        self.dims = tuple(int(size) for size in (draw.integers(1, 3), *draw.integers(3, 6, 2)))
        shape = (int(draw.integers(1, 3)), *self.dims)
        self.data = torch.tensor((tenths(draw, *shape) + draw.integers(1, 99, shape) / 10_000).round(4))
        self.layers, self.steps, self.weights, self.values = [], [], {}, [self.data]
        self._convolve()
        for _ in range(draw.integers(1, 3)):
            draw.choice([self._convolve, self._pool, self._upsample, self._transpose, self._activate])()
        self.depth = len(self.layers)
        draw.choice([self._transpose, self._upsample])()
        self._finish()

    def written(self, dims):
        return [*dims[1:], dims[0]] if self.layout == "hwc" and len(dims) == 3 else list(dims)

    def _add(self, layer, step):
        self.layers.append(layer)
        self.steps.append(step)
        self.values.append(step(self.values[-1]))

    def _parameters(self, shape, outputs):
        arrays = {"W": tenths(self.draw, *shape, reach=6) + 0.013}
        if self.draw.random() < 0.6:
            arrays["b"] = tenths(self.draw, outputs, reach=5) + 0.0007
        arrays = {name: array.round(4) for name, array in arrays.items()}
        tensors = {name: torch.tensor(array, requires_grad=True) for name, array in arrays.items()}
        self.weights |= {f"layers[{len(self.layers) + 1}].{name}": each for name, each in tensors.items()}
        return {name: array.squeeze() for name, array in arrays.items()}, tensors["W"], tensors.get("b")

    def _pair(self, least, most):
        return [int(size) for size in self.draw.integers(least, most + 1, 2)]

    def _convolve(self):
        channels, *sides = self.values[-1].shape[1:]
        count, kernel, stride, dilation = (
            int(self.draw.integers(1, 3)),
            self._pair(1, 3),
            self._pair(1, 2),
            self._pair(1, 2),
        )
        reach = [d * (k - 1) + 1 for d, k in zip(dilation, kernel, strict=True)]
        padding = self._pair(0, 1)
        if self.draw.random() < 0.3 or any(r > side + 2 * p for r, side, p in zip(reach, sides, padding, strict=True)):
            padding, (down, across) = "same", map(same_padding, sides, reach, stride)
        else:
            down, across = ((p, p) for p in padding)
        arrays, W, b = self._parameters((count, channels, *kernel), count)
        layer = {"conv": count, "kernel": kernel, "stride": stride, "padding": padding, "dilation": dilation}
        self._add(
            layer | arrays, lambda x: functional.conv2d(functional.pad(x, (*across, *down)), W, b, stride, 0, dilation)
        )

    def _transpose(self):
        channels, *sides = self.values[-1].shape[1:]
        count, kernel, stride = (
            int(self.draw.integers(1, 3)),
            self._pair(2, 3),
            self._pair(1, 2 if max(sides) < 5 else 1),
        )
        arrays, W, b = self._parameters((channels, count, *kernel), count)
        layer = {"conv_transpose": count, "kernel": kernel, "stride": stride} | arrays
        if self.draw.random() < 0.3:
            grown = [side * s for side, s in zip(sides, stride, strict=True)]
            top, left = (same_padding(*each)[0] for each in zip(grown, kernel, stride, strict=True))

            def cropped(x):
                return functional.conv_transpose2d(x, W, b, stride)[..., top : top + grown[0], left : left + grown[1]]

            self._add(layer | {"padding": "same"}, cropped)
            return
        padding, extra = self._pair(0, int(min(sides) > 1)), [int(self.draw.integers(0, s)) for s in stride]
        step = partial(
            functional.conv_transpose2d, weight=W, bias=b, stride=stride, padding=padding, output_padding=extra
        )
        self._add(layer | {"padding": padding, "output_padding": extra}, step)

    def _pool(self):
        kind, stride = str(self.draw.choice(["max_pool", "average_pool"])), self._pair(1, 2)
        padding = self._pair(int(min(self.values[-1].shape[2:]) < 2), 1)
        pool = functional.max_pool2d if kind == "max_pool" else functional.avg_pool2d
        self._add({kind: 2, "stride": stride, "padding": padding}, lambda x: pool(x, 2, stride, padding))

    def _upsample(self):
        factor = self._pair(1, 2 if max(self.values[-1].shape[2:]) < 5 else 1)
        self._add({"upsample": factor}, lambda x: functional.interpolate(x, scale_factor=tuple(map(float, factor))))

    def _activate(self):
        name = str(self.draw.choice(["relu", "tanh"]))
        self._add(name, getattr(torch, name))

    def _finish(self):
        """Flattened in the layout's order, through one unit, and back to the input's shape."""
        is_last = self.layout == "hwc"
        self._add("flatten", lambda x: (x.permute(0, 2, 3, 1) if is_last else x).flatten(1))
        for units in (1, math.prod(self.dims)):
            arrays, W, b = self._parameters((units, self.values[-1].shape[1]), units)
            self._add(arrays, partial(functional.linear, weight=W, bias=b))
        shape = (-1, *self.written(self.dims))
        self._add(
            {"reshape": shape[1:]}, lambda x: x.reshape(shape).permute(0, 3, 1, 2) if is_last else x.reshape(shape)
        )

    def problem(self, find, **more):
        given = {"input_shape": self.written(self.dims), "data": self.data.numpy().squeeze()}
        given |= {"encoder": self.layers[: self.depth], "decoder": self.layers[self.depth :]}
        return {"conventions": {"layout": self.layout}, "given": given | more, "find": find}

    def loss(self):
        guess = self.data
        for step in self.steps:
            guess = step(guess)
        return ((guess - self.data) ** 2).flatten(1).sum(1).mean()
