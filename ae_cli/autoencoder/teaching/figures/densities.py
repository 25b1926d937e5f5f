"""The prior beside the code and the posterior, along the code's first unit."""

import math

from ae_cli.autoencoder.variational import divergence, posterior
from ae_cli.autoencoder.variational.gaussians import Gaussian
from ae_cli.graph.scope import View
from ae_cli.render.document import Figure
from ae_cli.render.plots import Axes, Drawing, Point

_SIZE: Point = (250, 110)
_STEPS = 120
_REACH = 3.2
_MOST_RATIO_OF_SPREADS = 200


def _first_unit(gaussian: Gaussian) -> tuple[float, float]:
    return float(gaussian.mean.cells[0]), math.sqrt(float(gaussian.covariance[0, 0]))


def code(view: View) -> Figure | None:
    s = view.scope
    if not any(view.uses(each) for each in (divergence.kl, divergence.reverse_kl, posterior.elbo_gap)):
        return None
    gaussians = [divergence.the_prior(s), divergence.code_at(s, 0)]
    if view.uses(posterior.posterior_mu):
        gaussians.append(posterior.posterior_at(s, 0))
    bells = [*map(_first_unit, gaussians)]
    low, high = (
        min(mean - _REACH * spread for mean, spread in bells),
        max(mean + _REACH * spread for mean, spread in bells),
    )
    if not 0 < high - low < _MOST_RATIO_OF_SPREADS * min(spread for _, spread in bells) < math.inf:
        return None
    grid = sorted({low + (high - low) * k / _STEPS for k in range(_STEPS + 1)} | {mean for mean, _ in bells})
    curves = [
        [(z, math.exp(-(((z - mean) / spread) ** 2) / 2) / (spread * math.sqrt(2 * math.pi))) for z in grid]
        for mean, spread in bells
    ]
    drawing = Drawing(*Axes.room_for(_SIZE))
    axes = Axes(drawing, [point for curve in curves for point in curve], _SIZE)
    axes.frame("the code" if len(gaussians[0].mean) == 1 else "first unit of the code", "density")
    for curve, (width, shade, dashed) in zip(
        curves, [(0.9, 0, True), (1.3, 0, False), (2.2, 0.65, False)], strict=False
    ):
        axes.curve(curve, width, shade, dashed)
    caption = "The prior (dashed) and the first point's code (solid)"
    return Figure(drawing, f"{caption}, with the true posterior (grey)." if len(bells) > 2 else f"{caption}.")
