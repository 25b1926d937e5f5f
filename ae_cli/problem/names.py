"""Which of a file's names are the author's own.

The catalogue grows, and a file may have used a name before the catalogue had it. Such a file must mean what it meant.
So a newer name that the file both defines and reads is contested: it stays the author's unless the file itself shows
that it is written for the newer catalogue.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address
from ae_cli.graph.scope import TOP
from ae_cli.problem.declarations import Declared, all_that_is_read, formulas_of, names_in, unread
from ae_cli.problem.parts import Part


class Names(NamedTuple):
    own: frozenset[str]
    contested: frozenset[str]
    """Empty for a file that uses something newer in the catalogue's sense."""


def authors_names(parts: Sequence[Part], declared: Mapping[str, Declared]) -> Names:
    nodes = all_that_is_read(parts, declared)
    read, in_formulas = names_in(nodes), names_in(formulas_of(declared.values()))
    own, newer = set[str](), {symbol.text for each in declared.values() for symbol in each.symbols}
    newer = set(filter(CATALOGUE.is_newer, newer))
    is_for_a_newer_catalogue = False
    for key, node in (pair for each in declared.values() for pair in each.stated):
        name = syntax.bare_name(parse(key.text, key.place))
        # `Data` is `data`, but a `Sigma` that formulas read is the author's Σ, not σ.
        if name and (not CATALOGUE.head(name) or (name == "Sigma" and name in in_formulas)):
            if name not in read:
                raise unread(key)
            own.add(name)
        elif name and CATALOGUE.is_newer(name):
            newer.add(name)
            is_for_a_newer_catalogue |= name not in read or isinstance(node, syntax.Record)
    defined = newer | {name for each in declared.values() for name in each.formulas}
    for address in (address for node in nodes for address in syntax.addresses(node)):
        name = first_name(address, declared)[1]
        is_for_a_newer_catalogue |= CATALOGUE.is_newer(name) and name not in defined
    return Names(frozenset(own), frozenset(() if is_for_a_newer_catalogue else newer))


def first_name(address: Address, declared: Mapping[str, Declared]) -> tuple[str | None, str]:
    """The part that an address points into, if it names one, and its first name there."""
    first, *rest = (segment.name for segment in address.segments)
    if rest and first == TOP:
        return "", rest[0]
    return (first, rest[0]) if rest and first in declared else (None, first)
