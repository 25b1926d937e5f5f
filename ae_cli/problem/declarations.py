"""What each part's own text declares."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax
from ae_cli.formula.evaluate import among, integers
from ae_cli.formula.parser import NAME, parse
from ae_cli.formula.syntax import Address, Constant, Node
from ae_cli.graph.family import Group
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import TOP
from ae_cli.graph.setup import Given
from ae_cli.graph.unknowns import Kind
from ae_cli.problem import keys
from ae_cli.problem.parts import Part
from ae_cli.problem.symbols import symbols_in
from ae_cli.problem.yaml_tree import Fields, Text, Tree
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.text import quoted, suggestion

Slot: TypeAlias = tuple[Quantity[Any], tuple[Any, ...]]
_CONVENTIONS: dict[str, Quantity[Any]] = {
    each.name: each for each in (*CATALOGUE.conventions, *CATALOGUE.subject.also_conventions)
}
_SPELLINGS = {other: name for name, each in _CONVENTIONS.items() for other in each.spellings}


@dataclass
class Declared:
    formulas: dict[str, Node]
    let: list[tuple[Text, Node]] = field(default_factory=list)
    given: list[tuple[Text, Node]] = field(default_factory=list)
    conventions: dict[Slot, Given] = field(default_factory=dict)
    symbols: list[tuple[Text, Kind]] = field(default_factory=list)
    data_files: list[Path] = field(default_factory=list)
    withdrawn: set[str] = field(default_factory=set)
    """The names that are `null` here, and so not inherited."""


def names_in(addresses: Iterable[Address]) -> set[str]:
    return {segment.name for address in addresses for segment in address.segments}


def _is_data_file(tree: Tree) -> bool:
    return isinstance(tree, Fields) and any(key.text.casefold() in ("file", "columns") for key, _ in tree.pairs)


def conventions_in(tree: Tree | None) -> dict[str, Tree]:
    return keys.known_keys(tree, "`conventions`", _CONVENTIONS, _SPELLINGS, keep_nulls=True)


def declared_in(part: Part, formulas: dict[str, Node]) -> Declared:
    mine = Declared(formulas)
    for heading, stated in (("let", mine.let), ("given", mine.given)):
        for key, tree in keys.pairs(part.fields.get(heading), f"`{heading}`"):
            if keys.is_null(tree):
                mine.withdrawn |= {key.text, CATALOGUE.head(key.text) or key.text}
            elif _is_data_file(tree):
                from ae_cli.problem.data.reading import read_data  # Few problems need it, and it is slow to import.

                table, file = read_data(tree)
                mine.data_files.append(file)
                stated.append((key, Constant(table, place=key.place)))
            else:
                stated.append((key, keys.formula(tree)))
    for key, _ in mine.let:
        if not re.fullmatch(NAME, key.text):
            raise InputError(f"{quoted(key.text)} is not a name", key.place, hint="use letters, digits and _")
    for name, tree in conventions_in(part.fields.get("conventions")).items():
        if keys.is_null(tree):
            mine.withdrawn.add(name)
        else:
            mine.conventions[_CONVENTIONS[name], ()] = Given(keys.formula(tree), tree.place)
    mine.symbols = list(symbols_in(part.fields.get("symbols")))
    return mine


def stated_formulas(declared: Iterable[Declared]) -> list[Node]:
    """What stands under `let` and `given`."""
    return [node for each in declared for _, node in (*each.let, *each.given)]


def all_that_is_read(parts: Sequence[Part], declared: Mapping[str, Declared]) -> list[Address]:
    """In every formula, question and slot."""
    nodes = stated_formulas(declared.values())
    for part in parts:
        nodes += declared[part.name].formulas.values()
        nodes += [given.node for given in declared[part.name].conventions.values()]
        nodes += [*part.require, *(ask.address for ask in part.find)]
        nodes += [node for ask, answer in part.answers for node in (ask.address, answer)]
        nodes += [node for each in part.posed if each.show for node in (each.show.address, *each.steps)]
        nodes += [node for prose in part.all_prose() for node in prose.formulas()]
    return syntax.addresses(*nodes)


def slot_of(key: Text) -> Slot:
    """The quantity that a key of `given` names."""
    address = parse(key.text, key.place)
    with blaming(key.place):
        if not isinstance(address, Address):
            raise InputError(f"{quoted(key.text)} is not a name", hint="use letters, digits and _")
        if syntax.bare_name(address) and not CATALOGUE.head(key.text):
            own = "put a name of your own under `let`"
            meant = likely_meant(key.text)
            raise InputError(f"{quoted(key.text)} is not a quantity", hint=f"{meant} If not, {own}" if meant else own)
        target, indices, picks = CATALOGUE.find(address.segments, lambda nodes: integers(nodes, among({})))
        if len(picks) == 1 and not isinstance(target, Group) and target.entry and picks[0] > 0:
            return target.entry, picks
        if picks or isinstance(target, Group):
            hint = "give a whole one, such as `S` or `limit.loss`"
            raise InputError(f"{quoted(key.text)} is not one whole quantity", hint=hint)
    return target, indices


def likely_meant(name: str) -> str:
    """A hint for a name that is not in the catalogue, if it looks like a slip for one that is."""
    if name.casefold() in (*_CONVENTIONS, *_SPELLINGS):
        return "it belongs under `conventions`."
    return CATALOGUE.subject.usual_names.get(name) or suggestion(name, CATALOGUE.heads)


def first_name(address: Address, declared: Mapping[str, Declared]) -> tuple[str | None, str]:
    """The part that an address points into, if it names one, and its first name there."""
    first = address.segments[0].name
    if len(address.segments) > 1 and (first == TOP or first in declared):
        return "" if first == TOP else first, address.segments[1].name
    return None, first
