"""What one part of a problem hands to the graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ae_cli.errors import Place
from ae_cli.formula.syntax import Node
from ae_cli.graph.quantity import Key, Quantity


class Given(NamedTuple):
    node: Node
    place: Place
    inherited: bool = False


@dataclass(frozen=True)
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

    @cached_property
    def stated(self) -> frozenset[Quantity[Any]]:
        """The quantities without an index that are given."""
        return frozenset(key.quantity for key in self.givens if not key.indices)
