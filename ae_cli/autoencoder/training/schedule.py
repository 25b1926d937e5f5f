"""The givens of a descent: the rate, the number of steps, the optimiser and its batches."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.points import data, n
from ae_cli.autoencoder.data.standardising import centred
from ae_cli.autoencoder.model.sampling import epsilon, like_mu, mu
from ae_cli.autoencoder.training.backward import error_weight, error_weight_for
from ae_cli.autoencoder.training.optimisers import OPTIMISERS, Optimiser
from ae_cli.formula.syntax import Node, Structure
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity, Slip
from ae_cli.graph.scope import Replacements, Scope
from ae_cli.graph.shapes import POSITIVE, Context, Count, Scalar, Shape, Word
from ae_cli.graph.structures import fields_of, read_fields
from ae_cli.graph.working import Statement
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support import limits
from ae_cli.support.errors import Missing, Unsuited
from ae_cli.support.text import counted

SCHEDULE = Family("Learning")

learning_rate: Quantity[Number] = SCHEDULE.given(
    "learning_rate", Scalar(POSITIVE), "the learning rate", "eta", "The learning rate, η."
)
descent_steps: Quantity[int] = SCHEDULE.given(
    "descent_steps",
    Count(0, limits.DESCENT),
    "the number of steps",
    "count",
    "How many steps `descent` shows.",
    default=1,
)


learning_rate.add_slips(
    slips.negated("went up the gradient: ascent for descent"), Formula("1", "left out the learning rate")
)


class OptimiserShape(Shape):
    description = "a kind, or `{kind, …}`"
    is_value = False

    def read(self, node: Node, s: Context) -> Optimiser:
        nodes = fields_of(node) if isinstance(node, Structure) else {"kind": node}
        names = Word(*OPTIMISERS)
        kind = OPTIMISERS[names.read(nodes["kind"], s)] if "kind" in nodes else Optimiser
        fields = read_fields(nodes, {"kind": names, **kind.settings, "batch_size": Count()}, f"`{kind.name}`", s)
        return kind(**{name: value for name, value in fields.items() if name != "kind"})


optimiser: Quantity[Optimiser] = SCHEDULE.given(
    "optimiser",
    OptimiserShape(),
    "the optimiser",
    doc=f"{Word(*OPTIMISERS).description}, with its [settings](training.md#optimisers).",
    default=Optimiser(),
    spellings=("optimizer",),
)


@optimiser.stated
def state_optimiser(s: Scope) -> Iterator[Statement]:
    size = optimiser(s).batch_size
    batches = f"; batches of {counted(size, 'point')}" if size else ""
    yield Statement(f"the optimiser, {optimiser(s).described()}{batches}")


@optimiser.defined
def define_optimiser(s: Scope) -> str:
    batches = (
        " Each step takes its gradient on the next batch of points, in order, starting again after the last. "
        "The loss after a step is over all the points."
    )
    return optimiser(s).definition() + (batches if optimiser(s).batch_size else "")


@optimiser.commented
def comment_on_optimiser(s: Scope) -> str:
    method = optimiser(s)
    return f"The optimiser is {method.described()}. {method.definition()}" if method.state else ""


@optimiser.validated
def require_points_for_a_batch(s: Scope) -> None:
    size = optimiser(s).batch_size
    if size and s.gives(data) and size > n(s):
        cause = f"`batch_size` is {size}, but there {'is only 1 point' if n(s) == 1 else f'are only {n(s)} points'}"
        raise Unsuited(cause, hint="make it smaller")


@optimiser.add_slips_of_kinds(
    (slip for kind in OPTIMISERS.values() for slip in kind.slips), own=lambda s: optimiser(s).slips
)
def slip_of_the_optimiser(slip: Slip, s: Scope) -> object:
    return slip.function(optimiser(s))


@optimiser.slip("took the gradient over all the points, not the batch")
def without_batches(s: Scope) -> Optimiser | None:
    return replace(optimiser(s), batch_size=None) if optimiser(s).batch_size else None


def batch(s: Scope, t: int) -> range | None:
    """The positions of the points that step t uses, unless that is all of them."""
    size = optimiser(s).batch_size
    if size is None:
        return None
    if not s.gives(data):
        raise Missing("it needs `data` to take batches from", s.place(optimiser), hint="add that under `given`")
    starts = range(0, n(s), size)
    start = starts[(t - 1) % len(starts)]
    return range(start, min(start + size, n(s))) if len(starts) > 1 else None


def on_a_batch(s: Scope, network: Replacements, points: range) -> Scope:
    """The scope of a problem that has only these points, but the mean of all."""

    def rows(matrix: Matrix) -> Matrix:
        return Matrix.stack([matrix.row(position) for position in points])

    def narrowed(quantity: Quantity[Any], value: Any) -> Any:
        is_per_point = quantity is centred or (quantity.shape is not None and quantity.shape.has_a_row_for_each_point)
        return rows(value) if is_per_point and value.rows == n(s) else value

    replacements = {**network, n: len(points), error_weight: error_weight_for(s, len(points))}
    if s.gives(epsilon) and s.has(mu):
        replacements[epsilon] = rows(like_mu(s, epsilon))
    return s.moved(replacements, narrowed)
