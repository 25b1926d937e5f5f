"""The figures that apply to each part, drawn from the graph's values."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from ae_cli.autoencoder.linear import repairs
from ae_cli.autoencoder.losses.error_kinds import BINARY_CROSS_ENTROPY
from ae_cli.autoencoder.losses.loss import costs
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.teaching.figures import curves, densities, images, layers, plane
from ae_cli.autoencoder.training import descent
from ae_cli.graph.scope import View
from ae_cli.numeric.precision import proved
from ae_cli.render.document import Figure
from ae_cli.support.errors import NoValue


def figures(views: Sequence[View]) -> list[list[Figure]]:
    """The figures for each part in turn. One that compares parts goes with the last of them."""
    found: list[list[Figure]] = [[] for _ in views]

    def attempt(at: int, draw: Callable[..., Figure | None], *arguments: object) -> None:
        # A part with symbols, infinities or a missing input simply has no such figure.
        with suppress(NoValue):
            found[at] += filter(None, [proved(draw, *arguments)])

    planar = {at: view for at, view in enumerate(views) if plane.is_planar(view)}
    narrow, wide = (
        [at for at, view in planar.items() if (d_z(view.scope) > 1) == is_wide][:1] for is_wide in (False, True)
    )
    pair = narrow + wide if narrow and wide else []
    for at, view in enumerate(views):
        if at in planar and at not in pair:
            attempt(at, plane.geometry, [view])
        elif pair and at == max(pair):
            attempt(at, plane.geometry, [views[each] for each in pair])
        attempt(at, plane.turning, view)
        attempt(at, curves.losses, view, repairs.repair_loss, "repair", 3)
        attempt(at, curves.losses, view, descent.descent_loss, "step", 1)
        for draw in (curves.elbow, curves.shares, curves.threshold, layers.shapes, images.grids, densities.code):
            attempt(at, draw, view)
    if scored := [at for at, view in enumerate(views) if view.uses(costs, BINARY_CROSS_ENTROPY)]:
        attempt(scored[-1], curves.two_errors, [views[at] for at in scored])
    return found
