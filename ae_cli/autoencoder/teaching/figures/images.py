"""The first image, and what each layer makes of it, as grids of grey."""

from ae_cli.autoencoder.model.forward import out, value_at
from ae_cli.autoencoder.model.network import INPUT, every_node
from ae_cli.autoencoder.model.specs import has_images
from ae_cli.autoencoder.teaching.figures.floats import floats
from ae_cli.formula.values import Dims
from ae_cli.graph.scope import View
from ae_cli.numeric.matrix import Matrix
from ae_cli.render.document import Figure
from ae_cli.render.plots import Drawing, Label, rectangle

_MOST_GRIDS = 5
_LONGEST_SIDE = 32
_LARGEST_GRID, _LARGEST_CELL, _GAP, _BELOW = 72.0, 14.0, 18.0, 16.0
_DARKEST = 0.25


def _pictures(view: View) -> list[tuple[str, Dims, Matrix]]:
    s = view.scope
    nodes = [each for each in every_node(s).values() if view.uses(out, each.name)]
    found = [("input", each.layer.inputs, value_at(s, INPUT)) for each in nodes[:1] if each.input == INPUT]
    found += [(f"layer {each.name}", each.layer.outputs, out(s, each.name)) for each in nodes]
    found = [picture for picture in found if len(picture[1]) > 1]
    return found if len(found) <= _MOST_GRIDS else found[: _MOST_GRIDS - 1] + found[-1:]


def grids(view: View) -> Figure | None:
    pictures = _pictures(view) if has_images(view.scope) else []
    longest = max((side for _, dims, _ in pictures for side in dims[1:]), default=0)
    if len(pictures) < 2 or longest > _LONGEST_SIDE:
        return None
    cell = min(_LARGEST_CELL, _LARGEST_GRID / longest)
    drawing, left = Drawing(0, _BELOW + cell * max(dims[1] for _, dims, _ in pictures) + 4), _GAP / 2
    for name, (_, rows, cols), values in pictures:
        entries = floats(values.row(0))[: rows * cols]
        low, high, room = min(0, *entries), max(0, *entries), max(cols * cell, 2 * _GAP)
        start = left + (room - cols * cell) / 2
        for at, entry in enumerate(entries):
            x, y = start + at % cols * cell, _BELOW + (rows - 1 - at // cols) * cell
            drawing.marks += rectangle(
                (x, y), (x + cell, y + cell), 1 - (1 - _DARKEST) * (entry - low) / (high - low or 1)
            )
        drawing.marks.append(Label((left + room / 2, _BELOW / 2 - 1), name))
        left += room + _GAP
    drawing.width = left - _GAP / 2
    which = " The first channel is shown." if any(dims[0] > 1 for _, dims, _ in pictures) else ""
    return Figure(drawing, f"The first image on its way. Within each grid, darker is larger.{which}")
