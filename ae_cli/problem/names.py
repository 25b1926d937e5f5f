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
from ae_cli.problem.declarations import Declared, formulas_of, names_in, unread


class Names(NamedTuple):
    own: frozenset[str]
    contested: frozenset[str]
    """Empty for a file that uses something newer in the catalogue's sense."""


def _is_in_a_formula(name: str, declared: Mapping[str, Declared]) -> bool:
    return name in names_in(syntax.addresses(*formulas_of(declared.values())))


def authors_names(addresses: Sequence[Address], declared: Mapping[str, Declared]) -> Names:
    """`addresses` has all that the file reads."""
    read = names_in(addresses)
    own, newer = set[str](), {symbol.text for each in declared.values() for symbol in each.symbols}
    newer = set(filter(CATALOGUE.is_newer, newer))
    is_for_a_newer_catalogue = False
    for key, node in (pair for each in declared.values() for pair in each.stated):
        name = syntax.bare_name(parse(key.text, key.place))
        # `Data` is `data`, but a `Sigma` that formulas read is the author's Σ, not σ.
        if name and (not CATALOGUE.head(name) or (name == "Sigma" and _is_in_a_formula(name, declared))):
            if name not in read:
                raise unread(key)
            own.add(name)
        elif name and CATALOGUE.is_newer(name):
            newer.add(name)
            is_for_a_newer_catalogue |= name not in read or isinstance(node, syntax.Record)
    defined = newer | {name for each in declared.values() for name in each.formulas}
    for name in {first_name(address, declared)[1] for address in addresses}:
        is_for_a_newer_catalogue |= CATALOGUE.is_newer(name) and name not in defined
    return Names(frozenset(own), frozenset(() if is_for_a_newer_catalogue else newer))


def first_name(address: Address, declared: Mapping[str, Declared]) -> tuple[str | None, str]:
    """The part that an address points into, if it names one, and its first name there."""
    first = address.segments[0].name
    if len(address.segments) > 1 and (first == TOP or first in declared):
        return "" if first == TOP else first, address.segments[1].name
    return None, first
