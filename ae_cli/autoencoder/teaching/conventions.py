"""Conventions as a page states them."""

from collections.abc import Sequence
from typing import Any

from ae_cli.autoencoder.conventions import entries, factor, points
from ae_cli.autoencoder.data.targets import with_its_target
from ae_cli.autoencoder.losses.loss import error, error_kind
from ae_cli.autoencoder.training.objective import penalty_names
from ae_cli.graph.quantity import Convention
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.numeric import spelling
from ae_cli.support.text import listed

_COMBINED = {"sum": "summed", "mean": "averaged"}


def stated_briefly(s: Scope, conventions: Sequence[Convention[Any]]) -> list[str]:
    """Those that make up the loss go into one sentence. `points` stays apart where it is of other terms too."""
    of_the_loss = [each for each in (error, entries, factor, points) if each in conventions]
    if error not in of_the_loss or (penalty_names(s) and points in of_the_loss):
        of_the_loss = [each for each in of_the_loss if error in of_the_loss and each is not points]
    others = [each.in_words(each(s)) for each in conventions if each not in of_the_loss]
    if not of_the_loss:
        return others
    scale = f"{slot(spelling.exact(factor(s)) or spelling.brief(factor(s)))} times " if factor in of_the_loss else ""
    over = [
        f"{_COMBINED[each(s)]} over {what}"
        for each, what in ((entries, "entries"), (points, "points"))
        if each in of_the_loss
    ]
    return [f"Use {scale}the {with_its_target(s, error_kind(s).noun)}{', ' if over else ''}{listed(over)}.", *others]
