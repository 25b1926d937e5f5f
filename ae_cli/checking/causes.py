"""Why a printed answer might be what it is."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Written
from ae_cli.graph.answers import Claim
from ae_cli.graph.choices import Choices
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import TOP, Target
from ae_cli.judging.mistakes import Mistakes, is_by_hand
from ae_cli.judging.resemblance import last_digit, resemblances
from ae_cli.judging.tolerance import Precision
from ae_cli.support.errors import CannotTell, InputError
from ae_cli.support.text import listed

_MOST_CAUSES = 2
_NEARBY_STEPS = 5


def likely_causes(graph: Graph, target: Target, written: Written, true: Numeric) -> list[str]:
    if not written.fits(true):
        return [*resemblances(written, true)]
    if _holds_in(graph, target, written):
        return ["it would hold alone, but another printed answer chooses another sign, basis or minimiser"]
    mistakes = Mistakes(graph)
    searches = (
        _other_conventions(mistakes, target, written),
        _slips(mistakes, target, written),
        resemblances(written, true),
        _other_quantities(graph, target, written),
        _early_rounding(graph, target, written),
        last_digit(written, true),
    )
    causes: list[str] = []
    with suppress(CannotTell):
        causes += islice((cause for search in searches for cause in islice(search, 1)), _MOST_CAUSES)
    return causes


def _holds(written: Written, value: Value | None) -> bool:
    return not (value is None or isinstance(value, (str, bool))) and written.holds(value)


def _holds_in(graph: Graph, target: Target, written: Written) -> bool:
    with suppress(InputError):
        return _holds(written, Choices(graph, [Claim(target, written)]).graph_for(target.key).value(target))
    return False


def _other_conventions(mistakes: Mistakes, target: Target, written: Written) -> Iterator[str]:
    known = [mistake for mistake in mistakes.behind(target.key) if mistake.setting]
    pairs = [pair for pair in combinations(known, 2) if pair[0].key != pair[1].key]
    for made in [*combinations(known, 1), *pairs]:
        if _holds_in(mistakes.graph_with(*made), target, written):
            yield f"it would hold under {listed([f'`{mistake.setting}`' for mistake in made])}"


def _slips(mistakes: Mistakes, target: Target, written: Written) -> Iterator[str]:
    for mistake in mistakes.behind(target.key):
        if mistake.slip and _holds_in(mistakes.graph_with(mistake), target, written):
            yield f"it is what one gets who {mistake.words}"


def _relatives(graph: Graph, key: Key) -> Iterator[Key]:
    """Every other quantity that it could be confused with, the likeliest first."""
    member = key.quantity.name.rsplit(".")[-1]
    yield from (key._replace(part=part) for part in graph.setups if part != key.part)
    for quantity in sorted(graph.catalogue.quantities, key=lambda each: each.name.rsplit(".")[-1] != member):
        arity = quantity.name.count("[")
        if quantity.rules and quantity.shape and arity < 2 and quantity.shape.is_count == Target(key).shape.is_count:
            steps = range(_NEARBY_STEPS) if quantity.is_stepped else range(1, _NEARBY_STEPS)
            yield from (Key(key.part, quantity, (step,) * arity) for step in (steps if arity else [0]))


def _other_quantities(graph: Graph, target: Target, written: Written) -> Iterator[str]:
    if not is_by_hand(graph, graph.closure([target.key])):
        return
    others = [
        Target(key, picks) for key in _relatives(graph, target.key) for picks in dict.fromkeys([(), target.picks])
    ]
    if len(target.picks) == 1:
        others[:0] = [Target(target.key, (index,)) for index in range(1, _NEARBY_STEPS)]
    for other in others:
        with suppress(InputError):
            if _holds(written, graph.value(other)) and not all(entry.value.is_plain_zero for entry in written.entries):
                address = other.key.local_address if other.key.part == target.key.part else other.key.address
                if address == target.key.local_address and other.key != target.key:
                    address = f"{TOP}.{address}"
                yield f"it is the value of `{address}{other.suffix}`"


def _early_rounding(graph: Graph, target: Target, written: Written) -> Iterator[str]:
    if not is_by_hand(graph, graph.closure([target.key])) or all(entry.is_exact for entry in written.entries):
        return
    for places in (6, 5, 4, 3, 2):
        rounding = Precision(places, "decimals").rounded
        if _holds_in(Graph(graph.catalogue, graph.setups, rounding=rounding), target, written):
            yield f"it was rounded too early: it follows if every step is rounded to {places} places"
