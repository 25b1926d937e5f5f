"""A quantity that is given, and that the other givens determine too, must agree with them."""

from collections.abc import Mapping
from dataclasses import replace

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import values
from ae_cli.formula.written import Written
from ae_cli.graph import answers
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.graph.setup import Setup
from ae_cli.numeric.precision import proved
from ae_cli.support.errors import Circular, Inapplicable, InputError, Missing, blaming


def reconciled(setups: Mapping[str, Setup]) -> Mapping[str, Setup]:
    """The setups, less each given that is only a rounding of what the others give exactly."""
    for name, setup in list(setups.items()):
        replaced = {other for key, given in setup.givens.items() if given.inherited for other in key.quantity.replaces}
        for key, given in setup.givens.items():
            if key.quantity.derivations and (given.inherited or key.quantity.name not in replaced):
                others = {each: value for each, value in setups[name].givens.items() if each != key}
                without = {**setups, name: replace(setup, givens=others)}
                with blaming(given.place):
                    if proved(_is_rounded, key, setups, without):
                        setups = without
    return setups


def _is_rounded(key: Key, setups: Mapping[str, Setup], without: Mapping[str, Setup]) -> bool:
    graph, target = Graph(CATALOGUE, without), Target(key)
    try:
        if key.quantity.is_open(graph.scope(key.part)):
            return False
        derived = graph.value(target)
    except (Missing, Circular):
        return False
    except Inapplicable as cause:
        if not key.indices:
            return False
        # No rule would read it, as with a bias for a layer that has none.
        raise InputError(f"`{key.local_address}` cannot be given here: {cause.cause}", hint=cause.hint) from None
    if any(each.quantity.is_last_resort for each in graph.closure([key])):
        return False
    stated = Graph(CATALOGUE, setups)
    node = setups[key.part].givens[key].node
    if isinstance(derived, str | bool):
        agrees = is_exact = values.same(derived, stated.value(target))
    else:
        written = Written.read(node, stated.scope(key.part).resolve)
        right = answers.meant(graph, key, answers.sheet_of(graph, [answers.Claim(target, written)]))
        agrees, is_exact = written.holds(right), values.same(written.value, right)
        if not agrees and _is_same_when_read(stated, target, right):
            return False
    if not agrees:
        where = f" in part `{key.part}`" if key.part else ""
        raise InputError(
            f"`{key.local_address}` is given, but the other givens{where} make it {values.as_text(derived, most=6)}",
            hint="correct it, or leave it out",
        )
    return not is_exact


def _is_same_when_read(graph: Graph, target: Target, right: values.Numeric) -> bool:
    """Reading may put a given in order, as it does eigenvalues."""
    try:
        return values.same(graph.value(target), right)
    except InputError:
        return False
