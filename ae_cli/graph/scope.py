"""A scope is the view that a rule has of the graph: the quantities of one part."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ae_cli.formula import syntax
from ae_cli.formula.evaluate import CONSTANTS, among, evaluate, integers
from ae_cli.formula.syntax import Address, Listing, Node
from ae_cli.formula.values import Value
from ae_cli.graph.catalogue import Match
from ae_cli.graph.quantity import Group, Key, Quantity
from ae_cli.graph.setup import Setup
from ae_cli.graph.shapes import Shape
from ae_cli.graph.working import QUALIFIER
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Circular, InputError, Missing, Place
from ae_cli.support.text import quoted, suggestion

if TYPE_CHECKING:
    from ae_cli.graph.graph import Graph

T = TypeVar("T")

TOP = "main"
_AS_ON_PAPER = {"e": "write exp(1) for 2.718…", "T": "for a transpose, write transpose(W)"}


class Target(NamedTuple):
    """A quantity, or with `picks` a row or an entry of it."""

    key: Key
    picks: tuple[int, ...] = ()

    @property
    def suffix(self) -> str:
        return f"[{','.join(map(str, self.picks))}]" if self.picks else ""

    @property
    def shape(self) -> Shape:
        return self.key.quantity.shape or Shape()


class Scope:
    def __init__(self, graph: Graph, setup: Setup) -> None:
        self.graph, self.setup, self.part = graph, setup, setup.name
        self._moved: MovedScope | None = None

    def get(self, quantity: Quantity[Any], indices: tuple[int, ...]) -> Any:
        return self.graph.get((self.part, quantity, indices))

    def unwatched(self, quantity: Quantity[T], *indices: int) -> T:
        """The value, for a step of the key that quotes it without having it worked first."""
        with self.graph.watching():
            return quantity(self, *indices)

    def key(self, quantity: Quantity[Any], *indices: int) -> Key:
        return Key(self.part, quantity, indices)

    def gives(self, *quantities: Quantity[Any]) -> bool:
        """Whether the file states any of them."""
        return not self.setup.stated.isdisjoint(quantities)

    def inherits(self, quantity: Quantity[Any]) -> bool:
        return self.gives(quantity) and self.setup.givens[self.key(quantity)].inherited

    def stands_in(self, quantity: Quantity[Any]) -> bool:
        """Whether its value was given or put in, so that a rule must not go round it."""
        self.graph.note_needs([key := self.key(quantity)])
        return key in self.setup.givens or key in self.graph.pins

    def has(self, quantity: Quantity[Any], *indices: int) -> bool:
        """Whether the givens determine it."""
        try:
            self.get(quantity, indices)
        except Missing:
            return False
        return True

    def asks(self, *names: str) -> bool:
        return not self.setup.asked.isdisjoint(names)

    def is_mentioned(self, *names: str) -> bool:
        """Whether a question, a formula or the author's text reads one of these names, in any part."""
        return not self.setup.mentioned.isdisjoint(names)

    def anywhere(self, *quantities: Quantity[Any]) -> bool:
        """Whether any part of the problem states one of them."""
        return any(not setup.stated.isdisjoint(quantities) for setup in self.graph.setups.values())

    def place(self, *quantities: Quantity[Any], row: int | None = None) -> Place | None:
        """Where the first of them that is given stands, or one of its rows."""
        for quantity in quantities:
            if given := self.setup.givens.get(self.key(quantity)):
                rows = given.node.items if isinstance(given.node, Listing) else ()
                return (rows[row].place if row is not None and row < len(rows) else None) or given.place
        return None

    def moved(self, weights: Mapping[Quantity[Any], object]) -> Scope:
        """This scope with other weights. Only the latest is kept, as descent makes thousands."""
        if self._moved is None or self._moved.weights is not weights or self._moved.is_stale:
            self._moved = MovedScope(self, weights)
        return self._moved

    def axis_source(self, axis: str) -> tuple[Quantity[Any], int] | None:
        """The first given, in the catalogue's order, whose shape settles this size; and the size."""
        for quantity in self.graph.catalogue.quantities:
            if self.gives(quantity) and quantity.shape and axis in quantity.shape.axes and not quantity.shape.is_shared:
                try:
                    return quantity, quantity(self).shape[quantity.shape.axes.index(axis)]
                except Circular:
                    return None
        return None

    def phrase(self, key: Key) -> str:
        """What the quantity is called in this problem."""
        title = key.quantity.title
        return (title and title(self.graph.scope(key.part), *key.indices)) or key.phrase

    def symbol(self, target: Target) -> str:
        """How the target is written in a formula of this part."""
        key, scope = target.key, self.graph.scope(target.key.part)
        symbol = key.quantity.symbol(scope, *key.indices) if callable(key.quantity.symbol) else key.quantity.symbol
        part = "" if key.part == self.part else key.part or TOP
        return QUALIFIER.join([key.filled(symbol), ",".join(map(str, target.picks)), part]).rstrip(QUALIFIER)

    def evaluate(self, node: Node) -> Value:
        return evaluate(node, self.resolve)

    def is_plain_name(self, address: Address) -> bool:
        """Whether it is a symbol or a constant, and not a quantity."""
        name = address.segments[0].name
        is_constant = name.casefold() in CONSTANTS and name not in self.setup.own and len(address.segments) == 1
        return is_constant or name in self.setup.symbols

    def resolve(self, address: Address) -> Value:
        name = address.segments[0].name
        if name in self.setup.symbols:
            return among({name: Number.symbol(name)})(address)
        return CONSTANTS[name.casefold()]() if self.is_plain_name(address) else self.graph.value(self.target(address))

    def target(self, address: Address) -> Target:
        scope, (found, indices, picks) = self.locate(address)
        if isinstance(found, Group):
            example = next(iter(found.asked(scope, *indices)), None)
            mend = f", such as `{example.local_address}`" if example else ""
            raise InputError(f"{quoted(syntax.source(address))} is a group; name one of its members{mend}")
        return Target(scope.key(found, *indices), picks)

    def locate(self, address: Address) -> tuple[Scope, Match]:
        """The scope that an address points into, and what it names there."""
        scope, segments, parts = self, address.segments, self.graph.setups
        if len(segments) > 1 and not segments[0].indices and (segments[0].name in parts or segments[0].name == TOP):
            scope, segments = self.graph.scope(segments[0].name if segments[0].name in parts else ""), segments[1:]
        name, indices = segments[0]
        if name in scope.setup.own and len(segments) == 1:
            return scope, Match(scope.setup.own[name], (), integers(indices, self.resolve))
        if not self.graph.catalogue.head(name):
            known = [*self.graph.catalogue.heads, *scope.setup.own, *scope.setup.symbols, *filter(None, parts)]
            mend = suggestion(name, known, "give it a value under `given`, or see `ae quantities`")
            if hint := f"write `{name}.loss` for a part's quantity" if name in parts else _AS_ON_PAPER.get(name):
                mend = f"; {hint}"
            raise InputError(f"there is no quantity {quoted(name)}{mend}", address.place)
        return scope, self.graph.catalogue.find(segments, lambda nodes: integers(nodes, self.resolve))


class MovedScope(Scope):
    """Evaluates whatever follows the weights afresh, and takes all else from the scope that it came from."""

    def __init__(self, origin: Scope, weights: Mapping[Quantity[Any], object]) -> None:
        super().__init__(origin.graph, origin.setup)
        self.weights, self._bits = weights, self.graph.bits()
        self._values: dict[object, Any] = {(quantity, ()): value for quantity, value in weights.items()}
        self._borrowed: list[Key] = []
        self._active: set[object] = set()

    @property
    def is_stale(self) -> bool:
        return self._bits != self.graph.bits()

    def get(self, quantity: Quantity[Any], indices: tuple[int, ...]) -> Any:
        value = self._values.get(slot := (quantity, indices))
        if value is None:
            if slot in self._active:
                raise Missing("it can only be found from itself, so it stays as given")
            self._active.add(slot)
            try:
                value = self._values[slot] = self._derive(Key(self.part, quantity, indices))
            finally:
                self._active.remove(slot)
        if not self._active:
            self.graph.note_needs(self._borrowed)
        return value

    def stands_in(self, quantity: Quantity[Any]) -> bool:
        return False

    def _derive(self, key: Key) -> Any:
        if key.quantity.family.follows_weights and key.quantity.ways:
            try:
                return self.graph.derive(self, key)
            except Missing:
                if key not in self.setup.givens:
                    raise
        value = self.graph.get(key)
        self._borrowed.append(key)
        return value
