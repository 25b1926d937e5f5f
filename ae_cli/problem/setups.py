"""What each part gives and inherits, as the graph takes it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax
from ae_cli.formula.syntax import Address, Listing, Literal, Node
from ae_cli.graph.own import own_formula, own_given
from ae_cli.graph.quantity import Convention, Key
from ae_cli.graph.setup import Chosen, Given, Lettering, Setup
from ae_cli.graph.shapes import Word
from ae_cli.graph.unknowns import Unknowns, size_letters
from ae_cli.problem.declarations import Declared, Slot, first_name, names_in, slot_of
from ae_cli.problem.notation import authors_letters, with_the_authors_matrices, without_the_authors_letters
from ae_cli.problem.parts import Part
from ae_cli.problem.yaml_tree import Text, given_twice
from ae_cli.support import limits
from ae_cli.support.errors import InputError


def setups_of(
    parts: Sequence[Part], declared: Mapping[str, Declared], read: Sequence[Address], chosen: tuple[Chosen, ...]
) -> dict[str, Setup]:
    """`read` has all that the file reads."""
    authors = {key.text for each in declared.values() for key, _ in each.let}
    mentioned = frozenset(CATALOGUE.head(name) or name for name in names_in(read) - authors)
    quantities = {name: _quantities(each) for name, each in declared.items()}
    asked, setups = _asked(parts, declared), {}
    for part in parts:
        mine, top = declared[part.name], declared[""] if part.name else Declared({})
        hidden = {name for quantity, _ in quantities[part.name] for name in quantity.replaces} | mine.withdrawn
        inherited = {slot: given for slot, given in quantities[""].items() if part.name and slot[0].name not in hidden}
        givens = {slot: given._replace(inherited=True) for slot, given in inherited.items()} | quantities[part.name]
        own = {name: own_formula(name, node) for name, node in _formulas(mine).items()}
        for name, given in _lets(mine, top).items():
            if name in own:
                raise InputError(f"`{name}` is both a given and a formula under `find`", given.place, "rename one")
            if any(quantity.name == name for quantity, _ in givens):
                hint = "keep it under `let` if it is your own, or under `given` if it is the quantity"
                raise InputError(f"`{name}` is under both `let` and `given`", given.place, hint)
            own[name] = own_given(name)
            givens[own[name], ()] = given
        setups[part.name] = Setup(
            name=part.name,
            place=part.place,
            givens={Key(part.name, *slot): given for slot, given in givens.items()},
            own=own,
            symbols=_symbols(mine, top),
            asked=frozenset(asked[part.name]),
            mentioned=mentioned,
            withdrawn=frozenset(mine.withdrawn),
        )
    for setup in setups.values():
        _refuse_a_convention_in_symbols(setup)
    stated = {quantity.name for setup in setups.values() for quantity in setup.stated}
    letters = authors_letters(setups.values())
    chosen = with_the_authors_matrices(without_the_authors_letters(chosen, letters), setups[""])
    lettering = Lettering(chosen, letters, mentioned | stated)
    lettering = lettering._replace(symbols=tuple(CATALOGUE.subject.symbols(setups.values(), lettering).items()))
    return {name: replace(setup, lettering=lettering) for name, setup in setups.items()}


def _refuse_a_convention_in_symbols(setup: Setup) -> None:
    for key, given in setup.givens.items() if setup.has_matrices else ():
        is_a_number = isinstance(key.quantity, Convention) and not isinstance(key.quantity.shape, Word)
        if is_a_number and names_in(syntax.addresses(given.node)) & {*setup.own, *setup.symbols}:
            raise InputError(f"beside matrices in symbols, `{key.quantity.name}` must be a number", given.place)


def _quantities(declared: Declared) -> dict[Slot, Given]:
    quantities = dict(declared.conventions)
    for key, node in _with_rows_joined(declared.given):
        slot = slot_of(key)
        if slot in quantities:
            raise given_twice(key, quantities[slot].place.line)
        quantities[slot] = Given(node, key.place)
    return quantities


def _with_rows_joined(given: list[tuple[Text, Node]]) -> list[tuple[Text, Node]]:
    """The leading vectors of a set may be given one by one, as `eigenvectors[1]`."""
    rows: dict[str, dict[int, tuple[Text, Node]]] = {}
    others = []
    for key, node in given:
        row = re.fullmatch(r"(\w+)\[([0-9]{1,4})\]", key.text)
        quantity = CATALOGUE.quantity(row[1]) if row else None
        if row and quantity and quantity.is_ranked and not quantity.entry:
            rows.setdefault(quantity.name, {})[int(row[2])] = key, node
        else:
            others.append((key, node))
    for name, by_number in rows.items():
        key = by_number[min(by_number)][0]
        if sorted(by_number) != list(range(1, len(by_number) + 1)):
            raise InputError(f"the rows of `{name}` must be given from the first on", key.place, "add those before")
        nodes = tuple(by_number[number][1] for number in sorted(by_number))
        others.append((replace(key, text=name), Listing(nodes, place=key.place)))
    return others


def _formulas(declared: Declared) -> dict[str, Node]:
    """A formula may take a quantity's name, but `loss: 2.08` under `find` is an answer in the wrong place."""
    for name, node in declared.formulas.items():
        quantity = CATALOGUE.quantity(name)
        if quantity and quantity.rules and all(isinstance(each, (Literal, Listing)) for each in syntax.walk(node)):
            hint = "choose a new name, or put a value for it under `given` or `answers`"
            raise InputError(f"`{name}` cannot name a formula", node.place, hint)
    return declared.formulas


def _lets(mine: Declared, top: Declared) -> dict[str, Given]:
    hidden = {symbol.text for symbol, _ in mine.symbols} | set(mine.formulas) | mine.withdrawn
    inherited = {key.text: Given(node, key.place, inherited=True) for key, node in top.let if key.text not in hidden}
    return inherited | {key.text: Given(node, key.place) for key, node in mine.let}


def _symbols(mine: Declared, top: Declared) -> Unknowns:
    """A part that gives a value to one of the top's symbols no longer has that symbol."""
    own = {key.text for key, _ in mine.let}
    for symbol, _ in mine.symbols:
        if symbol.text in own or symbol.text in mine.formulas:
            raise InputError(f"`{symbol.text}` is both a symbol and a name with a value", symbol.place, "keep one")
    valued = own | {key.text for key, node in mine.given if key.text not in names_in(syntax.addresses(node))}
    symbols = {name.text: kind for name, kind in top.symbols if name.text not in valued}
    symbols |= {name.text: kind for name, kind in mine.symbols}
    place = next((name.place for name, _ in (*mine.symbols, *top.symbols)), None)
    limits.SIZE_LETTERS.enforce(len(letters := size_letters(symbols)), place)
    if lacking := [each for each in letters if each not in symbols]:
        raise InputError(f"`{lacking[0]}` is a size of a matrix in symbols, so it cannot have a value", place)
    return symbols


def _asked(parts: Sequence[Part], declared: Mapping[str, Declared]) -> dict[str, set[str]]:
    """For each part, the catalogue's names in the questions about it."""
    asked: dict[str, set[str]] = {part.name: set() for part in parts}
    for part in parts:
        nodes = [ask.address for ask in (*part.find, *part.shown, *(printed.ask for printed in part.answers))]
        for address in syntax.addresses(*nodes, *declared[part.name].formulas.values()):
            named_part, name = first_name(address, declared)
            about = part.name if named_part is None else named_part
            segments = address.segments if named_part is None else address.segments[1:]
            is_own = name in declared[about].formulas or name in _lets(declared[about], declared[""])
            if len(segments) > 1 or not is_own:
                asked[about].update(CATALOGUE.head(segment.name) or segment.name for segment in segments)
    return asked
