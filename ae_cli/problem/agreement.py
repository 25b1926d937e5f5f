"""A quantity that is given, and that the other givens determine too, must agree with them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax, values
from ae_cli.formula.written import Written
from ae_cli.graph.answers import Claim
from ae_cli.graph.choices import Choices
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.setup import Setup
from ae_cli.graph.shapes import Word
from ae_cli.numeric.precision import PerPrecision, proved
from ae_cli.support.errors import Circular, Contradicted, Inapplicable, InputError, Missing, blaming

Setups: TypeAlias = Mapping[str, Setup]


def reconciled(setups: Setups) -> Setups:
    """The setups, in which each given that is only a rounding gives way to what the others give exactly."""
    for name, setup in list(setups.items()):
        replaced = {other for key, given in setup.givens.items() if given.inherited for other in key.quantity.replaces}
        for key, given in sorted(setup.givens.items(), key=lambda item: _turn(item[0])):
            if key.quantity.rules and (given.inherited or key.quantity.name not in replaced):
                with blaming(given.place):
                    setups = {**setups, name: proved(_held, key, setups)}
    return setups


def _turn(key: Key) -> tuple[Any, ...]:
    """Those that make a free choice come last, in the order in which one settles another."""
    freedom = key.quantity.freedom
    return (key.indices, CATALOGUE.freedoms.index(freedom), freedom.shown_by.index(key.quantity)) if freedom else ()


def _without(key: Key, setups: Setups) -> Setups:
    setup = setups[key.part]
    return {**setups, key.part: replace(setup, givens={each: it for each, it in setup.givens.items() if each != key})}


def _is_open(graph: Graph, key: Key) -> bool:
    with suppress(Missing, Circular, Inapplicable):
        return key.quantity.is_open(graph.scope(key.part))
    return False


def _determines(graph: Graph, key: Key) -> bool:
    try:
        graph.get(key)
    except (Missing, Circular):
        return False
    except Inapplicable as cause:
        if not key.indices:
            return False
        # No rule would read it, as with a bias for a layer that has none.
        raise InputError(f"`{key.local_address}` cannot be given here: {cause.cause}", hint=cause.hint) from None
    return not any(each.quantity.is_last_resort for each in graph.closure([key]))


def _formulas_as_stated(key: Key, stated: Graph) -> dict[Key, Pin]:
    """The other givens that read a name, at the values that they have while this one stands."""

    def as_stated(other: Key, s: Scope) -> object:
        return stated.get(other)

    return {
        other: partial(as_stated, other)
        for setup in stated.setups.values()
        for other, given in setup.givens.items()
        if other != key and not isinstance(other.quantity.shape, Word) and syntax.addresses(given.node)
    }


def _held(key: Key, setups: Setups) -> Setup:
    """The key's part, once it is known to agree."""
    setup, without = setups[key.part], _without(key, setups)
    if _is_open(graph := Graph(CATALOGUE, without), key):
        return setup
    stated = Graph(CATALOGUE, setups)
    if not _determines(graph, key):
        # The others may be formulas that read it. It cannot give way to them then, but must still agree.
        graph = Graph(CATALOGUE, without, _formulas_as_stated(key, stated))
        if graph.pins and not _is_open(graph, key) and _determines(graph, key):
            _is_exact(key, graph, stated)
        return setup
    try:
        is_exact, held = _is_exact(key, graph, stated), setup.held | {key}
    except Contradicted as contradiction:
        contradiction.outright = key.quantity.name
        raise
    if key.quantity.freedom is None:
        return replace(setup if is_exact else without[key.part], held=held)

    def choose(key: Key) -> Graph:
        return _after_its_choice(key, Graph(CATALOGUE, without), Graph(CATALOGUE, setups))

    def chosen(each: Key) -> object:
        return graphs.result(choose, key).get(each)

    graphs = PerPrecision[Key, Graph]()
    settled = {each: partial(chosen, each) for each in (*graphs.result(choose, key).pins, key)}
    return replace(setup, held=held, chosen={**setup.chosen, **settled})


def _claim(key: Key, stated: Graph) -> Claim:
    return Claim(Target(key), Written.read(stated.setups[key.part].givens[key].node, stated.scope(key.part).resolve))


def _after_its_choice(key: Key, graph: Graph, stated: Graph) -> Graph:
    return Choices(graph, [_claim(key, stated)]).graph_for(key)


def _is_exact(key: Key, graph: Graph, stated: Graph) -> bool:
    """Whether the given is just what `graph` derives, or only a rounding of it. Raises InputError if it is neither."""
    target = Target(key)
    if isinstance(derived := graph.value(target), (str, bool)):
        if values.same(derived, stated.value(target)):
            return True
    else:
        written, right = (
            _claim(key, stated).written,
            values.numeric(_after_its_choice(key, graph, stated).value(target)),
        )
        if written.holds(right):
            return values.same(written.value, right)
        if _is_same_when_read(stated, target, right):
            return True
    where = f" in part `{key.part}`" if key.part else ""
    cause = f"`{key.local_address}` is given, but the other givens{where} make it {values.as_text(derived, most=6)}"
    raise Contradicted(cause, hint="correct it, or leave it out")


def _is_same_when_read(graph: Graph, target: Target, right: values.Numeric) -> bool:
    """Reading may put a given in order, as it does eigenvalues."""
    try:
        return values.same(graph.value(target), right)
    except InputError:
        return False
