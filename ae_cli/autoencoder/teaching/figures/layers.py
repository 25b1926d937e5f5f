"""The layers in a row, each with the shape that it gives."""

import math

from ae_cli.autoencoder.counting.layer_shapes import layer_shape
from ae_cli.autoencoder.counting.widths import as_count, goes_by_widths, widths
from ae_cli.autoencoder.model.dimensions import layout_of
from ae_cli.autoencoder.model.network import LOG_VARIANCE_HEAD, MU_HEAD, every_node
from ae_cli.formula.values import Dims
from ae_cli.graph.scope import Scope, View
from ae_cli.render.document import Figure
from ae_cli.render.plots import Drawing, Label, Stroke, rectangle

_PER_ROW = 8
_MOST_LAYERS = 32
_COLUMN, _ROW = 56.0, 104.0
_TALLEST, _WIDEST = 62.0, 26.0


def _stages(s: Scope) -> list[tuple[str, Dims]]:
    if goes_by_widths(s):
        return [("dense" if at else "input", (as_count(s, width),)) for at, width in enumerate(widths(s).cells)]
    nodes = [each for each in every_node(s).values() if each.name != LOG_VARIANCE_HEAD]
    names = [
        s.in_words("{mu} and {ln(variance)}") if each.name == MU_HEAD else f"{each.name} {each.short_title}"
        for each in nodes
    ]
    return [("input", nodes[0].layer.inputs), *zip(names, (each.layer.outputs for each in nodes), strict=True)]


def shapes(view: View) -> Figure | None:
    s = view.scope
    if not any(key.quantity is layer_shape for key in view.used) or len(stages := _stages(s)) > _MOST_LAYERS:
        return None
    if not all(isinstance(size, int) for _, dims in stages for size in dims):
        return None  # A size in symbols has no scale to be drawn at.
    is_a_sequence = layout_of(s).is_a_sequence
    heights = [dims[2 if is_a_sequence else 1] if len(dims) > 1 else math.sqrt(dims[0]) for _, dims in stages]
    depths = [math.log2(dims[0]) if len(dims) > 1 else 0 for _, dims in stages]
    rows = math.ceil(len(stages) / _PER_ROW)
    drawing = Drawing(_COLUMN * min(len(stages), _PER_ROW), _ROW * rows)
    for at, ((name, dims), height, depth) in enumerate(zip(stages, heights, depths, strict=True)):
        x, floor = (at % _PER_ROW + 0.5) * _COLUMN, (rows - 1 - at // _PER_ROW) * _ROW
        y, across, up = floor + 62, 2 + _WIDEST / 2 * depth / max(*depths, 1), 2 + _TALLEST / 2 * height / max(heights)
        if at:
            drawing.marks.append(Stroke([(x - _COLUMN / 2 - 5, y), (x - _COLUMN / 2 + 5, y)], 0.6, 0.45))
        drawing.marks += rectangle((x - across, y - up), (x + across, y + up), 0.82 if len(dims) > 1 else 0.45)
        drawing.marks.append(Label((x, floor + 19), "×".join(map(str, layout_of(s).written(dims)))))
        drawing.marks.append(Label((x, floor + 8), name))
    caption = "The shape after each layer."
    if any(len(dims) > 1 for _, dims in stages):
        block = "a sequence, taller with its length" if is_a_sequence else "an image, taller with its rows"
        caption += f" A light block is {block} and wider with its channels; a dark one is flat."
    return Figure(drawing, caption)
