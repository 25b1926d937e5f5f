"""The figures that apply to a part, drawn from the graph's values."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from ae_cli.autoencoder import conventions
from ae_cli.autoencoder.data import centre, d_x, data, mean
from ae_cli.autoencoder.linear import optimum, repair_limit, repairs
from ae_cli.autoencoder.model.error_kinds import BINARY_CROSS_ENTROPY
from ae_cli.autoencoder.model.forward import reconstructions
from ae_cli.autoencoder.model.loss import costs
from ae_cli.autoencoder.model.network import D, decoder_nodes, encoder_nodes, is_bare, require_bare_halves
from ae_cli.autoencoder.model.widths import d_z
from ae_cli.autoencoder.training import descent
from ae_cli.autoencoder.training.objective import penalty_names
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import View
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.render.document import Figure
from ae_cli.render.plots import Axes, Drawing, Point
from ae_cli.support.errors import InputError

_SQUARE: Point = (170, 150)
_WIDE: Point = (250, 110)
_MOST_POINTS = 60
_MOST_LABELLED = 8
_MOST_STEPS_DRAWN = 60
_LARGEST = 1e30


def figures(views: Sequence[View]) -> list[list[Figure]]:
    """The figures for each part in turn. One that compares parts goes with the last of them."""
    found: list[list[Figure]] = [[] for _ in views]

    def attempt(at: int, draw: Callable[..., Figure | None], *arguments: object) -> None:
        # A part with symbols, infinities or a missing input simply has no such figure.
        with suppress(InputError):
            found[at] += filter(None, [proved(draw, *arguments)])

    planar = {at: view for at, view in enumerate(views) if _is_planar(view)}
    narrow, wide = (
        [at for at, view in planar.items() if (d_z(view.scope) > 1) == is_wide][:1] for is_wide in (False, True)
    )
    pair = narrow + wide if narrow and wide else []
    for at, view in enumerate(views):
        if at in planar and at not in pair:
            attempt(at, _geometry, [view])
        elif pair and at == max(pair):
            attempt(at, _geometry, [views[each] for each in pair])
        attempt(at, _turning, view)
        attempt(at, _losses, view, repairs.repair_loss, "repair", 3)
        attempt(at, _losses, view, descent.descent_loss, "step", 1)
        attempt(at, _elbow, view)
    if scored := [at for at, view in enumerate(views) if view.uses(costs, BINARY_CROSS_ENTROPY)]:
        attempt(scored[-1], _two_errors, [views[at] for at in scored])
    return found


def _floats(entries: Matrix) -> list[float]:
    numbers = [float(cell) for cell in entries.cells]
    if not all(abs(number) < _LARGEST for number in numbers):
        raise InputError("this is too large to draw")
    return numbers


def _points(matrix: Matrix) -> list[Point]:
    numbers = _floats(matrix)
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _is_planar(view: View) -> bool:
    s = view.scope
    with suppress(InputError):
        if view.uses(reconstructions) and proved(d_x, s) == 2 and proved(data, s).rows <= _MOST_POINTS:
            return all(is_bare(proved(half, s)) for half in (decoder_nodes, encoder_nodes))
    return False


def _geometry(views: list[View]) -> Figure:
    width, height = Axes.room_for(_SQUARE)
    drawing = Drawing(width * len(views), height)
    for position, (s, _) in enumerate(views):
        points, images = _points(data(s)), _points(reconstructions(s))
        origin = _points(mean(s))[0] if centre(s) else (0.0, 0.0)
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


def _turning(view: View) -> Figure | None:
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


def _by_step(values: dict[int, float], floor: float | None, across: str, up: str) -> Drawing:
    points: list[Point] = list(values.items())
    drawing = Drawing(*Axes.room_for(_WIDE))
    axes = Axes(drawing, [*points, (points[0][0], 0), (points[0][0], floor or 0)], _WIDE)
    axes.frame(across, up, whole=True)
    if floor is not None:
        axes.line((points[0][0], floor), (1, 0), shade=0.3, dashed=True)
    axes.curve(points)
    for point in points if len(points) <= 25 else ():
        axes.dot(point)
    return drawing


def _losses(view: View, loss: Quantity[Any], across: str, least_steps: int) -> Figure | None:
    s, steps = view.scope, view.steps(loss)
    if len(steps) < least_steps or steps[-1] < 2:
        return None
    # More steps early, where the curve bends.
    drawn = sorted({round(steps[-1] * (k / _MOST_STEPS_DRAWN) ** 2) for k in range(_MOST_STEPS_DRAWN + 1)})
    values = {}
    for t in drawn if steps[-1] > _MOST_STEPS_DRAWN else range(steps[-1] + 1):
        if t or s.has(loss, 0):
            values[t] = _floats(Matrix.vector([loss(s, t)]))[0]
    least = None
    with suppress(InputError):
        require_bare_halves(s, "the floor")
        least = None if penalty_names(s) else float(optimum.optimum_loss(s))
    caption = f"The loss after each {across}."
    if least is not None:
        caption += " The dashed floor is the least loss that any linear model of this width can have."
    return Figure(_by_step(values, least, across, "loss"), caption)


def _elbow(view: View) -> Figure | None:
    if not view.uses(optimum.elbow) or d_x(view.scope) < 2:
        return None
    values = dict(enumerate(_floats(optimum.elbow(view.scope)), 1))
    caption = "The least loss at each width. Where the curve bends, a wider code stops paying for itself."
    return Figure(_by_step(values, None, "width of the code", "least loss"), caption)


def _two_errors(views: list[View]) -> Figure:
    base = conventions.log(views[0].scope)
    unit, top = 1 if base == "e" else math.log(int(base)), 3.2
    drawing = Drawing(*Axes.room_for(_WIDE))
    axes = Axes(drawing, [(0, 0), (1, top / unit)], _WIDE)
    axes.frame("probability given to the right answer", "error of one entry")
    grid = [math.exp(-top * k / 60) for k in range(61)]
    axes.curve([(p, -math.log(p) / unit) for p in grid], 1.1)
    axes.curve([(k / 40, (1 - k / 40) ** 2) for k in range(41)], 1.1, dashed=True)
    chances = {
        guess if x else 1 - guess
        for s, _ in views
        for x, guess in zip(_floats(data(s))[:_MOST_LABELLED], _floats(reconstructions(s)), strict=False)
        if x in (0, 1)
    }
    marked = sorted(p for p in chances if p >= grid[-1])
    for p in marked:
        axes.dot((p, (1 - p) ** 2), hollow=True)
        axes.dot((p, -math.log(p) / unit))
    caption = "Cross-entropy (solid) has no bound as the model grows sure and wrong; squared error (dashed) stops at 1."
    return Figure(drawing, f"{caption} The marks are this problem's entries." if marked else caption)
