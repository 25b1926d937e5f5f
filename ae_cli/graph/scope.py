"""A scope is the view that a rule has of the graph: the quantities of one part."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from ae_cli.formula import syntax
from ae_cli.formula.compiled import POINT, row_for
from ae_cli.formula.evaluate import CONSTANTS, among, evaluate, integers
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Listing, Node
from ae_cli.formula.values import Value
from ae_cli.graph.catalogue import Catalogue, Match
from ae_cli.graph.family import Group
from ae_cli.graph.quantity import NO_DEFAULT, Key, Quantity, of_several
from ae_cli.graph.records import Records, Watch, as_key
from ae_cli.graph.references import Notation, bound
from ae_cli.graph.setup import Lettering, Setup
from ae_cli.graph.shapes import ANY_VALUE, Shape
from ae_cli.graph.working import Line, Lines, Operand, as_value
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import working_bits
from ae_cli.support.errors import Circular, InputError, Missing, Place
from ae_cli.support.stack import with_room
from ae_cli.support.text import quoted, suggestion

T = TypeVar("T")
TOP = "main"
_CONSTANTS_ONLY = among({})
_AS_ON_PAPER = {"e": "write exp(1) for 2.718…", "T": "for a transpose, write transpose(W)"}

Replacements: TypeAlias = Mapping[Quantity[Any], object]
Narrowing: TypeAlias = Callable[[Quantity[Any], Any], Any]
"""Changes each value that a moved scope takes over, as by keeping some of its rows."""


class Target(NamedTuple):
    """A quantity, or with `picks` a row or an entry of it."""

    key: Key
    picks: tuple[int, ...] = ()

    @property
    def suffix(self) -> str:
        return f"[{','.join(map(str, self.picks))}]" if self.picks else ""

    @property
    def shape(self) -> Shape:
        return self.key.quantity.shape or ANY_VALUE


class AxisSource(NamedTuple):
    quantity: Quantity[Any]
    size: int


class View(NamedTuple):
    """A part, with the keys of its own that the problem's questions needed."""

    scope: Scope
    used: Sequence[Key]

    def steps(self, *quantities: Quantity[Any]) -> list[int]:
        return sorted({key.indices[0] for key in self.used if key.quantity in quantities})

    def uses(self, quantity: Quantity[Any], *indices: Any) -> bool:
        return self.scope.key(quantity, *indices) in self.used


class Evaluator(Protocol):
    """What a scope needs of its graph."""

    catalogue: Catalogue
    setups: Mapping[str, Setup]
    records: Records
    latest_moved: MovedScope | None

    def get(self, key: tuple[Any, ...]) -> Any: ...

    def value(self, target: Target) -> Value: ...

    def accepted(self, key: Key, value: Value) -> Any: ...

    def scope(self, part: str) -> Scope: ...

    def is_pinned(self, key: Key) -> bool: ...


@lru_cache(maxsize=2_000)
def _in_words(sentence: str, catalogue: Catalogue, lettering: Lettering) -> str:
    from ae_cli.graph.letters import letters_for  # Many solves show no symbol, and are spared loading the typesetter.

    return letters_for(catalogue, lettering).in_words(sentence)


class Scope:
    worked_point = 0
    """The position of the point whose numbers a working shows."""
    last_step = 0
    """Of all the steps of an iteration that a working has to reach."""

    def __init__(self, graph: Evaluator, setup: Setup) -> None:
        self.graph, self.setup, self.part = graph, setup, setup.name

    def get(self, quantity: Quantity[Any], indices: tuple[Any, ...]) -> Any:
        return self.graph.get((self.part, quantity, indices))

    def derive(self, key: Key) -> Any:
        """The value by the first of its rules that has its inputs."""
        quantity, first_lack = key.quantity, None
        for rule in quantity.rules:
            try:
                return rule(self, *key.indices)
            except Missing as lack:
                first_lack = first_lack or lack
        if quantity.default is not NO_DEFAULT:
            return quantity.default
        raise first_lack or Missing(
            f"it needs `{key.local_address}` ({self.usual_phrase(key)})", hint="add that under `given`"
        )

    def remembered(self, lookup: Callable[[Scope, Any], T], argument: object) -> T:
        """For a lookup that a long descent repeats many times in each step."""
        return lookup(self, argument)

    def require(self, quantity: Quantity[Any], *indices: Any) -> None:
        """Rest on it without using its value: its errors are raised, and a key works it first."""
        self.get(quantity, indices)

    def aside(self) -> Watch:
        """What is read in this block is only quoted, so a key does not work it first."""
        return self.graph.records.watching()

    def quote(self, quantity: Quantity[T], *indices: Any) -> T:
        with self.aside():
            return quantity(self, *indices)

    def without_its_step(self, quantity: Quantity[T], *indices: Any) -> T:
        """For a rule that needs a value which is not worth working in a key."""
        return quantity(self, *indices)

    def key(self, quantity: Quantity[Any], *indices: Any) -> Key:
        return as_key((self.part, quantity, indices))

    def gives(self, *quantities: Quantity[Any]) -> bool:
        """Whether the file states any of them."""
        return not self.setup.stated.isdisjoint(quantities)

    def inherits(self, quantity: Quantity[Any]) -> bool:
        return self.gives(quantity) and self.setup.givens[self.key(quantity)].inherited

    def written(self, quantity: Quantity[Any]) -> Node:
        """A given as the file has it, with nothing in it evaluated."""
        return self.setup.givens[self.key(quantity)].node

    def stands_in(self, quantity: Quantity[Any]) -> bool:
        """Whether its value was given or put in, so that a rule must not go round it."""
        key = self.key(quantity)
        self.graph.records.note_needs([key])
        return key in self.setup.givens or self.graph.is_pinned(key)

    def has(self, quantity: Quantity[Any], *indices: Any) -> bool:
        """Whether the givens determine it."""
        try:
            self.require(quantity, *indices)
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
                if row is not None and row < len(rows):
                    return rows[row].place or given.place
                return given.place
        return None

    def moved(self, replacements: Replacements, narrowing: Narrowing | None = None) -> Scope:
        """This scope with other values for some quantities. The latest is kept, as an iteration asks for it again."""
        if narrowing:
            return MovedScope(self, replacements, narrowing)
        latest = self.graph.latest_moved
        if latest is None or not latest.is_for(self, replacements):
            latest = self.graph.latest_moved = MovedScope(self, replacements, None)
        return latest

    def settler_of(self, axis: str) -> Quantity[Any] | None:
        """The first given, in the catalogue's order, whose shape settles this size."""
        return next(filter(self.setup.stated.__contains__, self.graph.catalogue.with_axis.get(axis, ())), None)

    def axis_source(self, axis: str) -> AxisSource | None:
        quantity = self.settler_of(axis)
        if quantity is None or quantity.shape is None:
            return None
        try:
            return AxisSource(quantity, quantity(self).shape[quantity.shape.axes.index(axis)])
        except Circular:
            return None

    def size(self, axis: str) -> int | None:
        source = self.axis_source(axis)
        return source.size if source else None

    def phrase(self, key: Key) -> str:
        """What the quantity is called in this problem: with its symbols in braces, and brackets for `of_several`."""
        title = key.quantity.title
        return (title and title(self.graph.scope(key.part), *key.indices)) or key.filled(key.quantity.phrase)

    def wanted_rows(self, quantity: Quantity[Any]) -> Collection[int] | None:
        """The positions of those that a working must show, or None for all."""
        return None

    def usual_phrase(self, key: Key) -> str:
        return of_several(self.in_words(key.filled(key.quantity.phrase)))

    def in_words(self, sentence: str) -> str:
        """With its mathematics as plain text."""
        if "{" not in sentence:
            return sentence
        return _in_words(sentence, self.graph.catalogue, self.setup.lettering)

    def symbol(self, target: Target) -> Notation:
        """How the target is written in a formula of this part."""
        key, scope, symbol = target.key, self.graph.scope(target.key.part), target.key.quantity.symbol_here
        part = "" if key.part == self.part else key.part or TOP
        if scope.setup.own.get(key.quantity.name) is key.quantity:
            return Notation(key.quantity.symbol, target.picks, part, is_authors=True)
        name, picks = bound(symbol(scope, *key.indices)) if symbol else key.reference, target.picks
        if picks and name and (target.shape.is_per_point or key.quantity.is_ranked):
            row = f"point({picks[0]})" if target.shape.is_per_point else picks[0]
            one = key.reference if name.startswith("stacked") else name
            if isinstance(parse(one), Address):
                name, picks = bound(f"{one}[{row}]"), picks[1:]
        return Notation(name, picks, part)

    def lines(self, **indices: int | str) -> Lines:
        """Lines of working, whose formulas read this scope."""
        return Lines(self.referred_to, self.worked_point, **indices)

    def line(self, equation: str, /, **operands: Operand) -> Line:
        return self.lines()(equation, **operands)

    def at_the_point(self, count: int, **indices: int | str) -> Lines:
        """Lines for the point that is worked, among that many."""
        return self.lines(p=min(self.worked_point + 1, count) if count > 1 else "", **indices)

    def worked_row(self, rows: Matrix) -> Matrix:
        return row_for(self.worked_point, rows)

    def named(self, name: str, by_point: bool = False) -> Value:
        """The catalogue's quantity of that name, whatever names the author has."""
        known = self.graph.catalogue.by_bare_name
        assert name in known, f"a formula reads `{name}`, which is no quantity; {suggestion(name, known)}"
        value = as_value(known[name](self))
        return known[name].as_rows(value) if by_point else value

    def referred_to(self, address: Address) -> Value:
        """For `x[p]`, that is the rows of all the points."""
        referent = self.graph.catalogue.referred_to(address)
        assert referent, f"{syntax.source(address)} is neither a quantity nor an operand"
        value = referent.quantity(self, *integers(tuple(referent.indices), _CONSTANTS_ONLY))
        for pick in referent.picks:
            if syntax.bare_name(pick) == POINT:
                value = referent.quantity.as_rows(value)
            else:
                (position,) = integers((pick,), _CONSTANTS_ONLY)
                value = value.cells[position - 1] if value.flat else value.row(position - 1)
        return as_value(value)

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
            value = self.setup.instance.get(name) or Number.symbol(name, self.setup.symbols[name].word)
            return among({name: value})(address)
        return CONSTANTS[name.casefold()]() if self.is_plain_name(address) else self.graph.value(self.target(address))

    def target(self, address: Address) -> Target:
        scope, (found, indices, picks) = self.locate(address)
        if isinstance(found, Group):
            examples = [f", such as `{key.local_address}`" for key in found.asked(scope, *indices)[:1]]
            hint = "".join(["name one of its members", *examples])
            raise InputError(f"{quoted(syntax.source(address))} is a group", hint=hint)
        if picks and found.entry and scope.setup.gives_an_entry and not scope.has(found):
            return Target(scope.key(found.entry, picks[0]), picks[1:])
        return Target(scope.key(found, *indices), picks)

    def locate(self, address: Address) -> tuple[Scope, Match]:
        """The scope that an address points into, and what it names there. The author's names come first."""
        scope, segments, parts = self, address.segments, self.graph.setups
        if len(segments) > 1 and not segments[0].indices and (segments[0].name in parts or segments[0].name == TOP):
            scope, segments = self.graph.scope(segments[0].name if segments[0].name in parts else ""), segments[1:]
        name, indices = segments[0]
        if len(segments) == 1 and (own := scope._own(name)):
            return scope, Match(own, (), integers(indices, self.resolve))
        if not self.graph.catalogue.head(name):
            raise InputError(f"there is no quantity {quoted(name)}", address.place, scope._hint_for(name))
        return scope, self.graph.catalogue.find(segments, lambda nodes: integers(nodes, self.resolve))

    def _own(self, name: str) -> Quantity[Any] | None:
        """Letter case is free in the catalogue's names, so `Noise` must not reach past an author's `noise`."""
        return self.setup.own.get(name) or self.setup.own.get(self.graph.catalogue.head(name) or "")

    def _hint_for(self, name: str) -> str:
        if name in self.graph.setups:
            return f"write `{name}.loss` for a part's quantity"
        known = [*self.graph.catalogue.heads, *self.setup.own, *self.setup.symbols, *filter(None, self.graph.setups)]
        otherwise = "give it a value under `let`, or see `ae quantities`"
        return _AS_ON_PAPER.get(name) or suggestion(name, known, otherwise)


class MovedScope(Scope):
    """Evaluates the families that move afresh, and takes all else from the scope that it came from."""

    def __init__(self, origin: Scope, replacements: Replacements, narrowing: Narrowing | None) -> None:
        super().__init__(origin.graph, origin.setup)
        self._replacements, self._narrowing, self._bits = replacements, narrowing, working_bits()
        self._values: dict[object, Any] = {(quantity, ()): value for quantity, value in replacements.items()}
        self._borrowed: list[object] = []
        self._active: set[object] = set()

    def is_for(self, origin: Scope, replacements: Replacements) -> bool:
        return self._replacements is replacements and self.part == origin.part and self._bits == working_bits()

    def get(self, quantity: Quantity[Any], indices: tuple[Any, ...]) -> Any:
        value = self._values.get((quantity, indices))
        if value is None:
            is_afresh = quantity.family.recomputed_on_override and quantity.rules
            value = self._afresh(quantity, indices) if is_afresh else self._borrow(quantity, indices)
            self._values[quantity, indices] = value
        if not self._active:
            self.graph.records.note_needs(self._borrowed)
        return value

    def remembered(self, lookup: Callable[[Scope, Any], T], argument: object) -> T:
        value: T | None = self._values.get((lookup, argument))
        if value is None or not self._active:
            value = self._values[lookup, argument] = lookup(self, argument)
        return value

    def stands_in(self, quantity: Quantity[Any]) -> bool:
        return False

    def _afresh(self, quantity: Quantity[Any], indices: tuple[Any, ...]) -> Any:
        key = self.key(quantity, *indices)
        if key in self._active:
            raise Missing("it needs more than itself")
        self._active.add(key)
        try:
            return with_room(len(self._active), self.derive, key)
        except Missing as lack:
            if key not in self.setup.givens:
                raise
            if not quantity.is_an_input(self):
                raise lack.after(
                    f"`{key.local_address}` is given for the model as it starts. To find it again,"
                ) from None
            return self._borrow(quantity, indices)
        finally:
            self._active.remove(key)

    def _borrow(self, quantity: Quantity[Any], indices: tuple[Any, ...]) -> Any:
        key = (self.part, quantity, indices)
        value = self.graph.get(key)
        self._borrowed.append(key)
        return self._narrowing(quantity, value) if self._narrowing else value
