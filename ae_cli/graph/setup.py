"""What one part of a problem hands to the graph."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Value
from ae_cli.graph.quantity import Convention, Key, Quantity
from ae_cli.graph.unknowns import Unknowns
from ae_cli.support.errors import Place


class Given(NamedTuple):
    node: Node
    place: Place
    inherited: bool = False


SIGNS = ("transpose", "sigmoid")
PATTERNS = ("point", "layer", "step", "vector", "matrix", *SIGNS)


class Chosen(NamedTuple):
    """A course's LaTeX for a quantity, or for one of the PATTERNS."""

    name: str
    """Without indices, unless it is for one layer alone."""
    latex: str
    place: Place

    @property
    def bare_name(self) -> str:
        return re.sub(r"\[.*\]", "", self.name)


class Lettering(NamedTuple):
    """All that decides which letters a problem's pages use."""

    chosen: tuple[Chosen, ...] = ()
    authors: tuple[tuple[str, str], ...] = ()
    """Each of the author's own letters, with the quantity that it stands for, if any."""
    present: frozenset[str] = frozenset()
    """The catalogue's names that the file gives or reads."""
    symbols: tuple[tuple[str, str], ...] = ()
    """Each quantity whose usual symbol does not suit the problem, with the one that does."""


@dataclass(frozen=True, eq=False)
class Setup:
    name: str
    place: Place
    givens: Mapping[Key, Given]
    """Conventions are among them."""
    own: Mapping[str, Quantity[Any]]
    """The author's own names: givens, and formulas under `find`."""
    symbols: Unknowns
    asked: frozenset[str]
    """Every name that occurs in a question or an answer about this part."""
    mentioned: frozenset[str]
    """Every name that a question, a formula or a slot reads, anywhere in the problem."""
    withdrawn: frozenset[str]
    """The names that the part sets to `null`, so as not to inherit them."""
    chosen: Mapping[Key, Callable[[], object]] = field(default_factory=dict)
    """The exact values that follow from a free choice which a given makes, such as its sign."""
    held: frozenset[Key] = frozenset()
    """The givens that the others determine too."""
    lettering: Lettering = field(default_factory=Lettering)
    instance: Mapping[str, Value] = field(default_factory=dict)
    """A value for every symbol, where some are matrices."""

    @cached_property
    def has_matrices(self) -> bool:
        return any(kind.shape for kind in self.symbols.values())

    @property
    def shown(self) -> dict[Key, Given]:
        """What an output lists as this part's givens: not those that it inherits, nor the conventions."""
        return {
            key: given
            for key, given in self.givens.items()
            if not (given.inherited or isinstance(key.quantity, Convention))
        }

    @cached_property
    def stated(self) -> frozenset[Quantity[Any]]:
        """The catalogue's quantities without an index that are given."""
        return frozenset([key.quantity for key in self.givens if not key.indices]).difference(self.own.values())

    @cached_property
    def gives_an_entry(self) -> bool:
        return any(key.indices and key.quantity.name.endswith("]") for key in self.givens)
