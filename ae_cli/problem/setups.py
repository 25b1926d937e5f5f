"""What each part gives and inherits, as the graph takes it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax
from ae_cli.formula.syntax import Address, Segment
from ae_cli.graph.own import own_formula, own_given
from ae_cli.graph.quantity import Key
from ae_cli.graph.setup import Given, Setup
from ae_cli.problem.declarations import Declared, Slot, names_in, slot_of
from ae_cli.problem.names import first_name
from ae_cli.problem.parts import Part
from ae_cli.problem.yaml_tree import given_twice
from ae_cli.support.errors import InputError


class _Givens(NamedTuple):
    declared: Declared
    quantities: dict[Slot, Given]
    own: dict[str, Given]


def setups_of(
    parts: Sequence[Part], declared: Mapping[str, Declared], read: Sequence[Address], own: frozenset[str]
) -> dict[str, Setup]:
    """`read` has all that the file reads, and `own` the names under `given` and `symbols` that are the author's."""
    sorted_out = {name: _sorted_out(each, own) for name, each in declared.items()}
    asked = _asked(parts, declared, own)
    mentioned = frozenset(CATALOGUE.head(name) or name for name in names_in(read) - own)
    setups = {}
    for part in parts:
        mine, top = sorted_out[part.name], sorted_out[""] if part.name else _Givens(Declared({}), {}, {})
        setups[part.name] = _setup(part, mine, top, own, frozenset(asked[part.name]), mentioned)
    return setups


def _sorted_out(declared: Declared, own: frozenset[str]) -> _Givens:
    givens = _Givens(declared, dict(declared.conventions), {})
    for key, node in declared.stated:
        if key.text in own:
            givens.own[key.text] = Given(node, key.place)
            continue
        slot = slot_of(key)
        if slot in givens.quantities:
            raise given_twice(key, givens.quantities[slot].place.line)
        givens.quantities[slot] = Given(node, key.place)
    return givens


def _asked(parts: Sequence[Part], declared: Mapping[str, Declared], own: frozenset[str]) -> dict[str, set[str]]:
    asked: dict[str, set[str]] = {part.name: set() for part in parts}
    for part in parts:
        nodes = [ask.address for ask in (*part.find, *(printed.ask for printed in part.answers))]
        for address in syntax.addresses(*nodes, *declared[part.name].formulas.values()):
            named_part, name = first_name(address, declared)
            about = part.name if named_part is None else named_part
            if name not in own and name not in declared[about].formulas:
                segments = address.segments if named_part is None else address.segments[1:]
                asked[about].update([segment.name for segment in segments])
    return {part: {CATALOGUE.head(name) or name for name in names} for part, names in asked.items()}


def _setup(
    part: Part, mine: _Givens, top: _Givens, own: frozenset[str], asked: frozenset[str], mentioned: frozenset[str]
) -> Setup:
    formulas, withdrawn = mine.declared.formulas, frozenset(mine.declared.withdrawn)
    for symbol in mine.declared.symbols:
        if symbol.text in mine.own or symbol.text in formulas:
            raise InputError(f"`{symbol.text}` is both a symbol and a name with a value", symbol.place, "keep one")
    stated = {quantity.name for quantity, _ in mine.quantities} | set(mine.own)
    symbols = [symbol for symbol in top.declared.symbols if symbol.text not in stated] + mine.declared.symbols
    hidden = {name for quantity, _ in mine.quantities for name in quantity.replaces}
    hidden |= {symbol.text for symbol in mine.declared.symbols} | set(formulas) | withdrawn
    givens = {slot: _inherited(given) for slot, given in top.quantities.items() if slot[0].name not in hidden}
    for symbol in symbols:
        # A symbol with a quantity's name, such as `mu`, is that quantity's value.
        quantity = next((each for each in CATALOGUE.quantities if each.name == symbol.text), None)
        if quantity and symbol.text not in own:
            givens.setdefault((quantity, ()), Given(Address((Segment(symbol.text),), place=symbol.place), symbol.place))
    givens |= mine.quantities
    quantities = {name: own_formula(name, node) for name, node in formulas.items()}
    inherited = {name: _inherited(given) for name, given in top.own.items() if name not in hidden}
    for name, given in (inherited | mine.own).items():
        if name in quantities:
            raise InputError(f"`{name}` is both a given and a formula under `find`", given.place, "rename one")
        quantities[name] = own_given(name)
        givens[quantities[name], ()] = given
    keyed = {Key(part.name, *slot): given for slot, given in givens.items()}
    names = tuple(symbol.text for symbol in symbols)
    return Setup(part.name, part.place, keyed, quantities, names, asked, mentioned, withdrawn)


def _inherited(given: Given) -> Given:
    return given._replace(inherited=True)
