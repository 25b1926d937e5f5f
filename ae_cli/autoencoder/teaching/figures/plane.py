"""Points, reconstructions and directions in two dimensions."""

import math
from contextlib import suppress

from ae_cli.autoencoder.data.points import d_x, data, mean
from ae_cli.autoencoder.data.standardising import centres, seen_points
from ae_cli.autoencoder.data.targets import require_plain_reconstruction
from ae_cli.autoencoder.linear import repair_limit, repairs
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.model.forward import reconstructions
from ae_cli.autoencoder.model.network import D, decoder_nodes, encoder_nodes, is_bare
from ae_cli.autoencoder.teaching.figures.floats import floats
from ae_cli.graph.scope import View
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.render.document import Figure
from ae_cli.render.plots import Axes, Drawing, Point
from ae_cli.support.errors import NoValue

_SQUARE: Point = (170, 150)
_MOST_POINTS = 60
_MOST_LABELLED = 8


def _points(matrix: Matrix) -> list[Point]:
    numbers = floats(matrix)
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def is_planar(view: View) -> bool:
    s = view.scope
    with suppress(NoValue):
        if view.uses(reconstructions) and proved(d_x, s) == 2 and proved(data, s).rows <= _MOST_POINTS:
            return all(is_bare(proved(half, s)) for half in (decoder_nodes, encoder_nodes))
    return False


def geometry(views: list[View]) -> Figure:
    width, height = Axes.room_for(_SQUARE)
    drawing = Drawing(width * len(views), height)
    for position, (s, _) in enumerate(views):
        require_plain_reconstruction(s, "this figure")
        points, images = _points(seen_points(s)), _points(reconstructions(s))
        origin = _points(mean(s))[0] if centres(s) else (0.0, 0.0)
        axes = Axes(drawing, [*points, *images, origin], _SQUARE, width * position, equal=True)
        axes.frame("first entry", f"second entry, with a code of width {d_z(s)}" if len(views) > 1 else "second entry")
        if d_z(s) == 1:
            axes.line(origin, _points(D(s))[0], shade=0.5)
        for point, image in zip(points, images, strict=True):
            axes.curve([point, image], 0.7, dashed=True)
            axes.dot(image, hollow=True)
        if d_z(s) == 1:
            axes.arrow(origin, images[0])
        for point in points:
            axes.dot(point)
        for number, (point, image) in enumerate(zip(points[:_MOST_LABELLED], images, strict=False), 1):
            away = (point[0] - image[0], point[1] - image[1])
            axes.label(point, str(number), away if math.hypot(*away) > 1e-9 else (-0.7, 1))
    caption = "Dots are the points, rings their reconstructions, and dashes any errors."
    if any(d_z(s) == 1 for s, _ in views):
        caption += " A code of width 1 can only reach the decoder's line; the arrow along it is the first point's code."
    if any(d_z(s) > 1 for s, _ in views):
        caption += " A code as wide as the input can reach the whole plane."
    return Figure(drawing, caption)


def turning(view: View) -> Figure | None:
    s, steps = view.scope, view.steps(repairs.repair_D, repairs.repair_E)
    if len(steps) < 3 or d_x(s) != 2:
        return None
    target = _points(repair_limit.direction(s))[0]
    rays: dict[int, Point] = {}
    for t in range(min(steps[-1], 8) + 1):
        x, y = _points(repair_limit.heading(s, t))[0]
        length = math.copysign(math.hypot(x, y), x * target[0] + y * target[1])
        if all(math.dist((x / length, y / length), ray) > 0.02 for ray in rays.values()):
            rays[t] = (x / length, y / length)
    if len(rays) < 2:
        return None
    drawing = Drawing(*Axes.room_for(_SQUARE))
    axes = Axes(drawing, [(0, 0), target, *rays.values()], _SQUARE, equal=True)
    axes.frame("first entry", "second entry")
    axes.line((0, 0), target, dashed=True)
    for position, (t, ray) in enumerate(rays.items()):
        axes.arrow((0, 0), ray, 1.1, 0.6 * (1 - position / (len(rays) - 1)))
        turn = math.copysign(0.6, target[0] * ray[1] - target[1] * ray[0])
        axes.label(ray, str(t), (ray[0] - turn * ray[1], ray[1] + turn * ray[0]))
    return Figure(drawing, "The code's direction after each numbered repair, turning towards the dashed limit.")
