"""A repair that has more than one minimiser, and the length of the direction that repairs tend to."""

from collections.abc import Iterator

from ae_cli.autoencoder.data.moments import S
from ae_cli.autoencoder.freedoms.written import Entries, at_face_value, multiple, signs
from ae_cli.autoencoder.linear.repair_limit import direction
from ae_cli.autoencoder.linear.repairs import best_decoder, best_encoder, moves_decoder, repair_D, repair_E
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.model.network import D, E
from ae_cli.graph.quantity import Freedom, Key, Quantity, Sheet
from ae_cli.graph.scope import Scope
from ae_cli.numeric import symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number


def _is_the_only_minimiser(s: Scope, kept: Matrix, is_decoder: bool) -> bool:
    moments = S(s).rational
    if kept.rational is None or moments is None:
        return False
    return bool(kept.rational.rank() == (kept.rows if is_decoder else kept.cols) and moments.det())


def _minimisers(s: Scope, key: Key, written: Entries, kept: Matrix, is_decoder: bool) -> Iterator[dict[Key, Matrix]]:
    """What was written, if it does as well as ours beside the half that is kept."""

    def loss_with(half: Matrix) -> Number:
        return scale.linear_loss(s, half, kept) if is_decoder else scale.linear_loss(s, kept, half)

    ours = key.quantity(s, *key.indices)
    if symbolic.equal(loss_with(theirs := at_face_value(ours, written)), loss_with(ours)):
        yield {key: theirs}


def _best_half(half: Quantity[Matrix], kept: Quantity[Matrix]) -> Freedom:
    return Freedom(
        [half],
        lambda s, sheet: _minimisers(s, s.key(half), sheet[s.key(half)], kept(s), kept is E),
        is_forced=lambda s: _is_the_only_minimiser(s, kept(s), kept is E),
    )


def _repaired_half(half: Quantity[Matrix], kept: Quantity[Matrix]) -> Freedom:
    is_decoder = half is repair_D

    def moved_at(s: Scope, t: int) -> int:
        return t if moves_decoder(s, t) == is_decoder else t - 1

    def readings(s: Scope, sheet: Sheet, t: int) -> Iterator[dict[Key, Matrix]]:
        step = moved_at(s, t)
        return _minimisers(s, s.key(half, step), sheet[s.key(half, t)], kept(s, step), is_decoder)

    def is_forced(s: Scope, t: int) -> bool:
        step = moved_at(s, t)
        return step <= 0 or _is_the_only_minimiser(s, kept(s, step), is_decoder)

    return Freedom([half], readings, is_forced=is_forced)


MINIMISERS = [
    _best_half(best_decoder, E),
    _best_half(best_encoder, D),
    _repaired_half(repair_D, repair_E),
    _repaired_half(repair_E, repair_D),
]


def _multiples(s: Scope, sheet: Sheet) -> Iterator[dict[Key, Matrix]]:
    ours, written = direction(s), sheet[s.key(direction)]
    yield {s.key(direction): (signs(ours, written) @ ours).flattened()}
    if all(written) and (factor := multiple(ours, written)):
        yield {s.key(direction): ours * factor}


LIMIT_SCALE = Freedom([direction], _multiples, is_followed=False)
