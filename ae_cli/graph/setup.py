"""What one part of a problem hands to the graph."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ae_cli.formula.syntax import Node
from ae_cli.graph.quantity import Convention, Key, Quantity
from ae_cli.support.errors import Place


class Given(NamedTuple):
    node: Node
    place: Place
    inherited: bool = False


@dataclass(frozen=True, eq=False)
class Setup:
    name: str
    place: Place
    givens: Mapping[Key, Given]
    """Conventions are among them."""
    own: Mapping[str, Quantity[Any]]
    """The author's own names: givens, and formulas under `find`."""
    symbols: tuple[str, ...]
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
    notation: Mapping[str, str] = field(default_factory=dict)
    """LaTeX in place of some quantities' own symbols, by their names without indices."""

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
        return frozenset(key.quantity for key in self.givens if not key.indices) - set(self.own.values())
