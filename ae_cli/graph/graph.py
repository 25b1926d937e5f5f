"""Evaluation: each quantity once, on demand."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from typing import Any, TypeAlias

from flint import ctx

from ae_cli.formula import values
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Dims, Value
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.quantity import Key
from ae_cli.graph.records import Evaluation, Records, as_key
from ae_cli.graph.scope import MovedScope, Scope, Target
from ae_cli.graph.setup import Given, Setup
from ae_cli.graph.shapes import ANY_VALUE, Shape, as_rows
from ae_cli.numeric import forms, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import FIRST_BITS, Tally, Undecided, bits_to_go_on_from, working_bits
from ae_cli.support import limits
from ae_cli.support.errors import Circular, InputError, Misfit, Missing
from ae_cli.support.progress import tracked
from ae_cli.support.stack import SHALLOW, with_room

Pin: TypeAlias = Callable[[Scope], object]
"""A value put in place of a quantity's own. It is a function, so that it can be redone at a higher precision."""
_STEPS_FOR_AN_ESTIMATE = 20
# Far past what is worked by hand, so no pin ever stands on a step that is not kept.
_STEPS_ALL_KEPT = 1_000
_STEPS_IN_A_LEG = 100


def _with_constants_resolved(value: Number | Matrix) -> Value:
    """The very same object if nothing in it is constant, since `aliases` goes by that."""
    cells = values.cells(value)
    resolved = [symbolic.resolved(cell) for cell in cells]
    return value if all(map(operator.is_, cells, resolved)) else values.with_cells(value, resolved)


def _require_axes(key: Key, value: Matrix, shape: Shape, scope: Scope) -> None:
    if shape.is_shared and value.rows == 1:
        return
    for position, axis in enumerate(shape.axes):
        if not axis or (scope.settler_of(axis) is key.quantity and not key.indices):
            continue
        if (source := scope.axis_source(axis)) and source.size != value.shape[position]:
            raise Misfit(
                f"must have {source.size} {('rows', 'entries in a row')[position]}, as `{source.quantity.name}` makes "
                f"{axis} = {source.size}, but it is {value.size_in_words}",
                hint="write its transpose" if value.shape[1 - position] == source.size else "make them agree",
            )


class Graph:
    def __init__(
        self,
        catalogue: Catalogue,
        setups: Mapping[str, Setup],
        pins: Mapping[Key, Pin] | None = None,
        rounding: Callable[[Number], Number] | None = None,
    ) -> None:
        """With `rounding`, every step is rounded by it, as on paper. A value that is only passed on is no step."""
        self.catalogue, self.setups, self.pins, self.rounding = catalogue, setups, pins or {}, rounding
        self.records = Records()
        self.latest_moved: MovedScope | None = None
        self._active: dict[Key, None] = {}

    @property
    def numeric(self) -> Graph:
        """The graph whose values are numbers, where this one shows matrix forms."""
        return self

    def scope(self, part: str) -> Scope:
        """It is not kept, so that a graph is in no cycle and is freed at once. A class has many thousands."""
        return Scope(self, self.setups[part])

    def written(self, key: Key) -> Node | None:
        """The author's formula for it."""
        given = self.setups[key.part].givens.get(key)
        return given.node if given else key.quantity.formula

    def get(self, key: tuple[Any, ...]) -> Any:
        records = self.records
        record = records.by_key.get(key)
        if record is None or (record.bits < ctx.prec and not records.fresh(key)):
            record = self._evaluate(as_key(key))
        if records.open:
            # The record's own key, so that a long run does not keep a copy for each time that it is read.
            records.open[-1].needs[record.key] = None
        return record.value

    def value(self, target: Target) -> Value:
        """The value as formulas and outputs see it."""
        key, picks = target
        shape = key.quantity.shape or ANY_VALUE
        if not shape.is_value:
            raise InputError(f"`{key.address}` is not a value", hint="`ae quantities` lists what can be asked of it")
        whole = shape.present(self.get(key))
        if key.quantity.row_dims and (dims := self.row_dims(key)):
            rows = values.as_matrix(whole)
            whole = values.shaped(rows.cells, (rows.rows, *dims))
        if not picks:
            return whole
        if isinstance(whole, Number):
            raise InputError(f"`{key.address}` is one number and has no entries", hint="leave out the index")
        return shape.pick(whole, picks)

    def row_dims(self, key: Key) -> Dims | None:
        if key.quantity.row_dims is None:
            return None
        with self.records.watching(), suppress(Missing, Circular):
            return key.quantity.row_dims(self.scope(key.part), *key.indices)
        return None

    def accepted(self, key: Key, value: Value) -> Any:
        """A value as it is written, turned into what the quantity holds."""
        dims = self.row_dims(key)
        return Target(key).shape.accept(as_rows(value, dims) if dims else value, self.scope(key.part))

    def pinned(self, pins: Mapping[Key, Pin]) -> Graph:
        """A graph with these values put in. What does not follow from them is not worked out again."""
        graph = Graph(self.catalogue, self.setups, {**self.pins, **pins}, self.rounding)
        graph.records = self.records.without(pins)
        return graph

    def for_comparing(self) -> Graph:
        """A copy to evaluate `without_forms`, so that no value that is printed loses its exact form."""
        return self if self._has_symbols else self.pinned({})

    def without_forms(self) -> AbstractContextManager[None]:
        """For values that are only compared, where SymPy would be most of the work. Symbols cannot do without it."""
        return forms.left_out(not self._has_symbols)

    @property
    def _has_symbols(self) -> bool:
        return any(setup.symbols for setup in self.setups.values())

    def closure(self, keys: Iterable[Key]) -> list[Key]:
        return self.records.closure(keys)

    def aliases(self, key: Key) -> Iterator[Key]:
        """The derived keys whose very matrix this one passes on."""
        if self.is_given(key):
            return
        for need in self.records.passed_on(key):
            if not self.is_given(need):
                yield from (need, *self.aliases(need))

    def is_given(self, key: Key) -> bool:
        return key in self.setups[key.part].givens

    def is_pinned(self, key: Key) -> bool:
        return key in self.pins

    def _evaluate(self, key: Key) -> Evaluation:
        active, records = self._active, self.records
        if key in active:
            raise self._circle(key)
        if key.quantity.steps and key not in self.pins:
            self._walk_up_to(key)
        record, assumptions = Evaluation(key, ctx.prec), Tally.assumptions
        active[key] = None
        records.open.append(record)
        try:
            record.value = self._produce(key) if len(active) < SHALLOW else self._produce_at_depth(key)
        finally:
            records.open.pop()
            del active[key]
        record.assumed_equal = Tally.assumptions != assumptions
        records.store(record)
        return record

    def _produce_at_depth(self, key: Key) -> Any:
        limits.CHAIN.enforce(len(self._active) - 1)
        return with_room(len(self._active), self._produce, key)

    def _produce(self, key: Key) -> Any:
        setup = self.setups[key.part]
        scope = Scope(self, setup)
        if self.pins and key in self.pins:
            return self.pins[key](scope)
        if key in setup.givens:
            return setup.chosen[key]() if key in setup.chosen else self._read(scope, key, setup.givens[key])
        value = scope.derive(key)
        if setup.chosen and key in setup.chosen:
            return setup.chosen[key]()
        if setup.symbols and isinstance(value, (Number, Matrix)):
            value = _with_constants_resolved(value)
        if self.rounding is not None and key.quantity.phrase and isinstance(value, (Number, Matrix)):
            return value if self.records.has_just_read(value) else values.mapped(value, self.rounding)
        return value

    def require_to_fit(self, key: Key) -> None:
        """Reads a given, and holds its size to the others. Reading alone cannot, where those are formulas of it."""
        try:
            _require_axes(key, self.get(key), Target(key).shape, self.scope(key.part))
        except Misfit as misfit:
            raise misfit.of(key.local_address) from None

    def _read(self, scope: Scope, key: Key, given: Given) -> Any:
        shape = key.quantity.shape or ANY_VALUE
        try:
            is_nested = key.quantity.row_dims is not None
            value = self.accepted(key, scope.evaluate(given.node)) if is_nested else shape.read(given.node, scope)
            _require_axes(key, value, shape, scope)
        except Misfit as misfit:
            raise misfit.of(key.local_address, given.place) from None
        except InputError as error:
            raise error.at(given.place) from None
        return value

    def _walk_up_to(self, key: Key) -> None:
        """Evaluate the earlier steps in order, where recursion would run thousands deep.

        A long run goes in legs, each in a copy of the graph, and only the end of a leg is kept. A step within one is
        worked again if it is asked for, from the end of the leg before.
        """
        last = first = key.indices[0]
        while first > 1 and not self.records.fresh((key.part, key.quantity, (first - 1,))):
            first -= 1
        if first == last:
            return
        is_again = working_bits() > FIRST_BITS
        label = f"{key.quantity.steps}, again with more digits" if is_again else key.quantity.steps
        leg, bits = self, working_bits()
        for step in tracked(range(first, last), label):
            try:
                with ctx.workprec(bits):
                    leg._evaluate(key._replace(indices=(step,)))
            except Undecided:
                # Balls lose about the same number of bits at each step.
                estimate = working_bits() * (last + _STEPS_FOR_AN_ESTIMATE) * 9 // (8 * step)
                raise Undecided(estimate if step >= _STEPS_FOR_AN_ESTIMATE else 0) from None
            if step >= _STEPS_ALL_KEPT and step % _STEPS_IN_A_LEG == 0:
                leg, bits = self._next_leg(leg, step, last)

    def _next_leg(self, leg: Graph, step: int, last: int) -> tuple[Graph, int]:
        """With its precision: bits that the balls have already lost need not be carried on."""
        kept = self.records.adopt(leg.records, step) if leg is not self else []
        if step + _STEPS_IN_A_LEG >= last:
            return self, working_bits()
        return self.pinned({}), bits_to_go_on_from(cell.value for each in kept for cell in each.cells)

    def _circle(self, key: Key) -> Circular:
        path = list(self._active)
        circle = [step for step in [*path[path.index(key) :], key] if step.quantity.shape]
        given = next((self.setups[step.part].givens[step] for step in circle if self.is_given(step)), None)
        chain = " needs ".join(f"`{step.address}`" for step in circle)
        return Circular(f"this is circular: {chain}", given.place if given else None, hint="give one of them a value")
