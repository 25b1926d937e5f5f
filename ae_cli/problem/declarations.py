"""What each part gives, what it inherits, and the guard against a misspelt given."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from ae_cli.formula import syntax
from ae_cli.formula.evaluate import CONSTANTS, among, integers
from ae_cli.formula.parser import NAME, parse
from ae_cli.formula.syntax import Address, Constant, Node, Segment
from ae_cli.graph.own import own_formula, own_given
from ae_cli.graph.quantity import Group, Key, Quantity
from ae_cli.graph.scope import TOP
from ae_cli.graph.setup import Given, Setup
from ae_cli.problem import keys
from ae_cli.problem.data.reading import read_data
from ae_cli.problem.parts import Part
from ae_cli.problem.yaml_tree import Fields, Text, Tree, given_twice
from ae_cli.quantities import CATALOGUE
from ae_cli.quantities.network import tied
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.text import quoted, suggestion

Slot: TypeAlias = tuple[Quantity[Any], tuple[int, ...]]

_CONVENTIONS: dict[str, Quantity[Any]] = {each.name: each for each in (*CATALOGUE.conventions, tied)}
_USUAL_NAMES = {"x": "data", "X": "data", "z": "codes", "x_hat": "reconstructions", "xhat": "reconstructions"}
_USUAL_NAMES |= {"lr": "learning_rate", "eta": "learning_rate", "beta": "kl_weight", "logvar": "log_variance"}


@dataclass
class Declared:
    """What one part's own text declares."""

    formulas: dict[str, Node]
    givens: dict[Slot, Given] = field(default_factory=dict)
    own: dict[str, Given] = field(default_factory=dict)
    symbols: list[Text] = field(default_factory=list)
    data_files: list[Path] = field(default_factory=list)
    withdrawn: set[str] = field(default_factory=set)
    """The names that are `null` here, and so not inherited."""


def _names(nodes: Iterable[Node]) -> set[str]:
    return {segment.name for node in nodes for address in syntax.addresses(node) for segment in address.segments}


def _is_data_file(tree: Tree) -> bool:
    return isinstance(tree, Fields) and any(key.text.casefold() in ("file", "columns") for key, _ in tree.pairs)


def declare(parts: Sequence[Part], formulas: Mapping[str, dict[str, Node]], path: Path) -> dict[str, Declared]:
    declared = {part.name: Declared(formulas[part.name]) for part in parts}
    stated: list[tuple[Declared, Text, Node]] = []
    for part in parts:
        mine = declared[part.name]
        for key, tree in keys.pairs(part.fields.get("given"), "`given`"):
            if keys.is_null(tree):
                mine.withdrawn.add(CATALOGUE.head(key.text) or key.text)
            elif _is_data_file(tree):
                table, file = read_data(tree, path)
                mine.data_files.append(file)
                stated.append((mine, key, Constant(table, place=key.place)))
            else:
                stated.append((mine, key, keys.formula(tree)))
        conventions, spellings = part.fields.get("conventions"), {"center": "centre"}
        for name, tree in keys.known_keys(conventions, "`conventions`", _CONVENTIONS, spellings, True).items():
            if keys.is_null(tree):
                mine.withdrawn.add(name)
            else:
                mine.givens[_CONVENTIONS[name], ()] = Given(keys.formula(tree), tree.place)
        mine.symbols = list(_symbols(part.fields.get("symbols")))
    read = _names([node for *_, node in stated] + [node for each in formulas.values() for node in each.values()])
    for mine, key, node in stated:
        if slot := _slot(key, read):
            if slot in mine.givens:
                raise given_twice(key, mine.givens[slot].place.line)
            mine.givens[slot] = Given(node, key.place)
        else:
            mine.own[key.text] = Given(node, key.place)
    return declared


def _symbols(tree: Tree | None) -> Iterator[Text]:
    for item in keys.items(tree):
        text = keys.text(item, "a symbol")
        for name in re.split(r"[,\s]+", text.text):
            if not re.fullmatch(NAME, name) or name in CONSTANTS:
                raise InputError(f"{quoted(name)} cannot be a symbol; use a name such as `x` or `phi`", text.place)
            yield Text(text.place, 0, 0, 0, text=name)


def _slot(key: Text, read: set[str]) -> Slot | None:
    """The quantity that a key of `given` names, or None for a name of the author's own."""
    address = parse(key.text, key.place)
    # `Data` is `data`, but a `Sigma` that formulas read is the author's Σ, not σ.
    if (name := syntax.bare_name(address)) and (not CATALOGUE.head(name) or (name == "Sigma" and name in read)):
        return None
    with blaming(key.place):
        if not isinstance(address, Address):
            raise InputError(f"{quoted(key.text)} is not a name; use letters, digits and _")
        target, indices, picks = CATALOGUE.find(address.segments, lambda nodes: integers(nodes, among({})))
        if picks or isinstance(target, Group):
            raise InputError(
                f"{quoted(key.text)} is not one whole quantity; give a whole one, such as `S` or `limit.loss`"
            )
    return target, indices


def _mentioned(parts: Sequence[Part], declared: Mapping[str, Declared]) -> set[str]:
    nodes = [given.node for each in declared.values() for given in (*each.givens.values(), *each.own.values())]
    for part in parts:
        nodes += [*declared[part.name].formulas.values(), *part.require, *(ask.address for ask in part.find)]
        nodes += [node for ask, answer in part.answers for node in (ask.address, answer)]
        nodes += [slot for prose in part.all_prose() for slot in prose.slots()]
    return _names(nodes)


def refuse_unread(parts: Sequence[Part], declared: Mapping[str, Declared]) -> None:
    """A name of the author's own that nothing reads is most likely a misspelt quantity."""
    read = _mentioned(parts, declared)
    for each in declared.values():
        for name, given in each.own.items():
            if name not in read:
                is_convention = name.casefold() in (*_CONVENTIONS, "center")
                mend = suggestion(name, CATALOGUE.heads, "use it in a formula or as {{name}} in the text, or remove it")
                mend = f"; did you mean `{_USUAL_NAMES[name]}`?" if name in _USUAL_NAMES else mend
                mend = "; it belongs under `conventions`" if is_convention else mend
                raise InputError(f"{quoted(name)} is not a quantity, and nothing reads it{mend}", given.place)


def _asked(parts: Sequence[Part], declared: Mapping[str, Declared]) -> dict[str, set[str]]:
    asked: dict[str, set[str]] = {part.name: set() for part in parts}
    for part in parts:
        nodes = [ask.address for ask in (*part.find, *(printed.ask for printed in part.answers))]
        for node in (*nodes, *declared[part.name].formulas.values()):
            for first, *rest in (address.segments for address in syntax.addresses(node)):
                about = "" if first.name == TOP else first.name if rest and first.name in asked else part.name
                asked[about] |= {CATALOGUE.head(name) or name for name, _ in (first, *rest)}
    return asked


def setups_of(parts: Sequence[Part], declared: Mapping[str, Declared]) -> dict[str, Setup]:
    asked, setups = _asked(parts, declared), {}
    mentioned = frozenset(CATALOGUE.head(name) or name for name in _mentioned(parts, declared))
    for part in parts:
        top = declared[""] if part.name else Declared({})
        setups[part.name] = _setup(part, declared[part.name], top, asked[part.name], mentioned)
    return setups


def _setup(part: Part, mine: Declared, top: Declared, asked: set[str], mentioned: frozenset[str]) -> Setup:
    stated = {quantity.name for quantity, _ in mine.givens} | set(mine.own)
    for symbol in mine.symbols:
        if symbol.text in mine.own or symbol.text in mine.formulas:
            raise InputError(f"`{symbol.text}` is both a symbol and a name with a value; keep one", symbol.place)
    symbols = [symbol for symbol in top.symbols if symbol.text not in stated] + mine.symbols
    hidden = {name for quantity, _ in mine.givens for name in quantity.replaces}
    hidden |= {symbol.text for symbol in mine.symbols} | set(mine.formulas) | mine.withdrawn
    givens = {slot: given._replace(inherited=True) for slot, given in top.givens.items() if slot[0].name not in hidden}
    for symbol in symbols:
        # A symbol with a quantity's name, such as `mu`, is that quantity's value.
        if quantity := next((each for each in CATALOGUE.quantities if each.name == symbol.text), None):
            givens.setdefault((quantity, ()), Given(Address((Segment(symbol.text),), place=symbol.place), symbol.place))
    givens |= mine.givens
    inherited = {name: given._replace(inherited=True) for name, given in top.own.items() if name not in hidden}
    own = {name: own_formula(name, node) for name, node in mine.formulas.items()}
    for name, given in (inherited | mine.own).items():
        if name in own:
            raise InputError(f"`{name}` is both a given and a formula under `find`; rename one", given.place)
        own[name] = own_given(name)
        givens[own[name], ()] = given
    keyed = {Key(part.name, *slot): given for slot, given in givens.items()}
    names = tuple(symbol.text for symbol in symbols)
    return Setup(part.name, part.place, keyed, own, names, frozenset(asked), mentioned, frozenset(mine.withdrawn))
