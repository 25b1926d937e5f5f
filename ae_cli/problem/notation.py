"""`notation`: the course's letters, and those of the author's that a page shows."""

import re
from collections.abc import Iterable

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax
from ae_cli.formula.syntax import Listing, Literal, Node, Structure
from ae_cli.graph.own import OWN
from ae_cli.graph.setup import PATTERNS, Chosen, Setup
from ae_cli.graph.structures import fields_of
from ae_cli.problem import keys
from ae_cli.problem.declarations import names_in
from ae_cli.problem.yaml_tree import Tree, given_twice
from ae_cli.render.maths.macros import Macros
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.text import quoted, suggestion

NAMES = [
    *PATTERNS,
    *(name for name, quantity in CATALOGUE.by_bare_name.items() if quantity.shape and quantity.shape.is_value),
]
OF_ONE_LAYER = r"layers\[[1-9][0-9]*\]\.(W|b|pre|out)"
_BY_LOWER_CASE = {name.casefold(): name for name in NAMES if len(name) > 1}


def notation_in(tree: Tree | None) -> dict[str, Tree]:
    found: dict[str, Tree] = {}
    for key, value in keys.pairs(tree, "`notation`"):
        name = _BY_LOWER_CASE.get(key.text.casefold(), key.text)
        if name not in NAMES and not re.fullmatch(OF_ONE_LAYER, name):
            otherwise = "use a quantity's name without its indices, such as `layers.W`"
            hint = CATALOGUE.subject.usual_names.get(name) or suggestion(name, NAMES, otherwise)
            raise InputError(f"`notation` has no key {quoted(name)}", key.place, hint)
        if name in found:
            raise given_twice(key, found[name].place.line)
        found[name] = value
    return found


def letters_in(tree: Tree | None, macros: Macros) -> tuple[Chosen, ...]:
    stated = notation_in(tree).items()
    return tuple(_chosen(name, value, macros) for name, value in stated if not keys.is_null(value))


def _chosen(name: str, tree: Tree, macros: Macros) -> Chosen:
    from ae_cli.graph.patterns import require_to_be_settable  # A problem with no notation need not load the typesetter.

    written = keys.text(tree, f"the notation for `{name}`").text
    with blaming(tree.place):
        latex = macros.expanded(written[1:-1] if written[:1] == written[-1:] == "$" else written).strip()
        require_to_be_settable(name, latex)
    return Chosen(name, latex, tree.place)


_HALVES = {"encoder": "E", "decoder": "D"}


def _layers_in(node: Node) -> list[Structure]:
    return [each for each in (node, *syntax.children(node)) if isinstance(each, Structure)]


def _named_in(layer: Structure) -> dict[str, str]:
    """Its weights and bias, where each is one name."""
    return {key: name for key in ("W", "b") if (name := syntax.bare_name(fields_of(layer).get(key.casefold())))}


def _as_latex(name: str) -> str:
    from ae_cli.graph.typesetting import authors_name  # A plain solve is spared loading the typesetter.
    from ae_cli.render.maths.to_latex import to_latex

    return to_latex(authors_name(name)).strip()


def without_the_authors_letters(chosen: tuple[Chosen, ...], authors: Iterable[tuple[str, str]]) -> tuple[Chosen, ...]:
    """In a problem whose author has one of the course's letters for something else, that quantity gets another."""
    meanings = {_as_latex(name): stands_for for name, stands_for in authors if chosen}

    def is_free(each: Chosen) -> bool:
        name = each.bare_name
        return name in PATTERNS or CATALOGUE.may_share_a_letter(name, meanings.get(each.latex, name))

    return tuple(filter(is_free, chosen))


def with_the_authors_matrices(chosen: tuple[Chosen, ...], top: Setup) -> tuple[Chosen, ...]:
    """Among matrices in symbols, a quantity that is given as one symbol goes by that, as in ∂L/∂V."""
    letters = {each.name: each for each in chosen}
    for key, given in top.givens.items() if top.has_matrices else ():
        name, symbol = key.quantity.name, syntax.bare_name(given.node)
        if (
            name in _HALVES
            and len(layers := _layers_in(given.node)) == 1
            and all(each.name != "product" for each in top.stated)
        ):
            name, symbol = _HALVES[name], _named_in(layers[0]).get("W")
        quantity = CATALOGUE.quantity(name)
        if symbol and symbol in top.symbols and quantity and quantity.shape and not quantity.shape.is_per_point:
            latex = _as_latex(symbol)
            if all(each.latex != latex for each in letters.values()):
                letters.setdefault(name, Chosen(name, latex, given.place))
    return tuple(letters.values())


def authors_letters(setups: Iterable[Setup]) -> tuple[tuple[str, str], ...]:
    """Each name of the author's that a formula shows, with the quantity that it is only another name for, if any."""
    shown, aliases = set[str](), dict[str, str]()
    for setup in setups:
        formulas: list[Node] = [each.formula for each in setup.own.values() if each.formula]
        for key, given in setup.givens.items():
            if (name := syntax.bare_name(given.node)) and key.quantity.family is not OWN:
                aliases[name] = key.quantity.name
            elif layers := _layers_in(given.node):
                aliases |= {name: f"layers.{which}" for layer in layers for which, name in _named_in(layer).items()}
            elif not isinstance(given.node, (Listing, Literal)):
                formulas.append(given.node)
        named = {name for name, each in setup.own.items() if each.formula and name.isidentifier()}
        shown |= {*setup.symbols, *named, *(names_in(syntax.addresses(*formulas)) & setup.own.keys())}
    return tuple((name, aliases.get(name, "")) for name in sorted(shown))
