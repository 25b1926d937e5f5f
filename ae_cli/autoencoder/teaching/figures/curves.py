"""One number against another: losses, shares and errors."""

import math
from contextlib import suppress
from typing import Any

from ae_cli.autoencoder import conventions, new_points
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.data.targets import targets
from ae_cli.autoencoder.linear import optimum
from ae_cli.autoencoder.losses.loss import errors
from ae_cli.autoencoder.model.forward import reconstructions
from ae_cli.autoencoder.model.network import require_bare_halves
from ae_cli.autoencoder.pca import components
from ae_cli.autoencoder.teaching.figures.floats import floats
from ae_cli.autoencoder.training.objective import penalty_names
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import View
from ae_cli.numeric.matrix import Matrix
from ae_cli.render.document import Figure
from ae_cli.render.plots import Axes, Drawing, Point
from ae_cli.support.errors import NoValue

_MOST_DOTS = 25
_WIDE: Point = (250, 110)
_MOST_LABELLED = 8
_MOST_STEPS_DRAWN = 60
_MOST_POINTS = 400


def _by_step(values: dict[int, float], floor: float | None, across: str, up: str) -> Drawing:
    points: list[Point] = list(values.items())
    drawing = Drawing(*Axes.room_for(_WIDE))
    axes = Axes(drawing, [*points, (points[0][0], 0), (points[0][0], floor or 0)], _WIDE)
    axes.frame(across, up, whole=True)
    if floor is not None:
        axes.line((points[0][0], floor), (1, 0), shade=0.3, dashed=True)
    axes.curve(points)
    if len(points) <= _MOST_DOTS:
        for point in points:
            axes.dot(point)
    return drawing


def losses(view: View, loss: Quantity[Any], across: str, least_steps: int) -> Figure | None:
    s, steps = view.scope, view.steps(loss)
    if len(steps) < least_steps or steps[-1] < 2:
        return None
    # More steps early, where the curve bends.
    drawn = sorted({round(steps[-1] * (k / _MOST_STEPS_DRAWN) ** 2) for k in range(_MOST_STEPS_DRAWN + 1)})
    values = {}
    for t in drawn if steps[-1] > _MOST_STEPS_DRAWN else range(steps[-1] + 1):
        if t or s.has(loss, 0):
            values[t] = floats(Matrix.vector([loss(s, t)]))[0]
    least = None
    with suppress(NoValue):
        require_bare_halves(s, "the floor")
        least = None if penalty_names(s) else float(optimum.optimum_loss(s))
    caption = f"The loss after each {across}."
    if least is not None:
        caption += " The dashed floor is the least loss that any linear model of this width can have."
    return Figure(_by_step(values, least, across, "loss"), caption)


def elbow(view: View) -> Figure | None:
    if not view.uses(optimum.elbow) or d_x(view.scope) < 2:
        return None
    values = dict(enumerate(floats(optimum.elbow(view.scope)), 1))
    caption = "The least loss at each width. Where the curve bends, a wider code stops paying for itself."
    return Figure(_by_step(values, None, "width of the code", "least loss"), caption)


def two_errors(views: list[View]) -> Figure:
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
        for x, guess in zip(floats(targets(s))[:_MOST_LABELLED], floats(reconstructions(s)), strict=False)
        if x in (0, 1)
    }
    marked = sorted(p for p in chances if p >= grid[-1])
    for p in marked:
        axes.dot((p, (1 - p) ** 2), hollow=True)
        axes.dot((p, -math.log(p) / unit))
    caption = "Cross-entropy (solid) has no bound as the model grows sure and wrong; squared error (dashed) stops at 1."
    return Figure(drawing, f"{caption} The marks are this problem's entries." if marked else caption)


def shares(view: View) -> Figure | None:
    s = view.scope
    if not view.uses(components.cumulative) or len(components.cumulative(s)) < 3:
        return None
    target = float(components.explained_target(s)) if view.uses(components.min_components) else None
    drawing = _by_step(
        dict(enumerate(floats(components.cumulative(s)), 1)), target, "components kept", "share of the variance"
    )
    caption = "The share of the variance that the leading components keep."
    return Figure(drawing, caption if target is None else f"{caption} The dashed line is the target.")


def threshold(view: View) -> Figure | None:
    s = view.scope
    if not (view.uses(new_points.anomalies) or view.uses(new_points.new_anomalies)):
        return None
    old, new = (floats(each(s)) if view.uses(each) else [] for each in (errors, new_points.new_errors))
    if len(old + new) > _MOST_POINTS:
        return None
    level, points = float(new_points.threshold(s)), [*enumerate(old + new, 1)]
    drawing = Drawing(*Axes.room_for(_WIDE))
    axes = Axes(drawing, [*points, (1, 0), (1, level)], _WIDE)
    axes.frame("point, with the new ones last" if old and new else "point", "error", whole=True)
    axes.line((1, level), (1, 0), shade=0.3, dashed=True)
    for number, error in points:
        axes.dot((number, error), hollow=number > len(old))
    kinds = " Rings are the new points." if new else ""
    return Figure(drawing, f"Each point's error. Those above the dashed threshold are anomalies.{kinds}")
