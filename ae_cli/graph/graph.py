"""Evaluation: each quantity once, on demand, with a record of what it needed."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ae_cli.formula import values
from ae_cli.formula.values import Value
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.quantity import NO_DEFAULT, Key
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.setup import Given, Setup
from ae_cli.graph.shapes import Shape
from ae_cli.numeric import spelling, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import Tally, Undecided, working_bits
from ae_cli.support import limits
from ae_cli.support.errors import Circular, InputError, Missing
from ae_cli.support.progress import tracked

Pin: TypeAlias = Callable[[Scope], object]
"""A value put in place of a quantity's own. It is a function, so that it can be redone at a higher precision."""

_FRAMES_PER_QUANTITY = 16
_STEPS_FOR_AN_ESTIMATE = 20

sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_QUANTITY * limits.CHAIN.most))


@dataclass(slots=True)
class Record:
    bits: int
    value: Any = None
    needs: dict[Any, None] = field(default_factory=dict)
    assumed_equal: bool = False


def _is_exact(value: object) -> bool:
    """Whether more precision could not improve it."""
    if isinstance(value, Matrix):
        return value.rational is not None
    if isinstance(value, Number):
        return value.is_rational
    return all(map(_is_exact, value)) if isinstance(value, tuple) else isinstance(value, int | str | None)


def _with_constants_resolved(value: Number | Matrix) -> Value:
    """The very same object if nothing in it is constant, since `aliases` goes by that."""
    cells = values.cells(value)
    resolved = [symbolic.resolved(cell) for cell in cells]
    return value if all(map(operator.is_, cells, resolved)) else values.with_cells(value, resolved)


class Graph:
    def __init__(
        self,
        catalogue: Catalogue,
        setups: Mapping[str, Setup],
        pins: Mapping[Key, Pin] | None = None,
        rounding: int | None = None,
    ) -> None:
        """With `rounding`, every step is rounded to that many places, as on a careless paper."""
        self.catalogue, self.setups, self.pins, self.rounding = catalogue, setups, pins or {}, rounding
        self._scopes: dict[str, Scope] = {}
        self._records: dict[Any, Record] = {}
        self._active: dict[Key, None] = {}
        self._frames: list[Record] = []
        self._users: dict[Any, list[Any]] | None = None

    bits = staticmethod(working_bits)

    def scope(self, part: str) -> Scope:
        if part not in self._scopes:
            self._scopes[part] = Scope(self, self.setups[part])
        return self._scopes[part]

    def get(self, key: tuple[Any, ...]) -> Any:
        record = self._fresh(key) or self._evaluate(Key(*key))
        if self._frames:
            self._frames[-1].needs[key] = None
        return record.value

    def value(self, target: Target) -> Value:
        """The value as formulas and outputs see it."""
        if not target.shape.is_value:
            raise InputError(f"`{target.key.address}` is not a value; ask for a member, such as `layers[1].W`")
        whole = target.shape.present(self.get(target.key))
        if target.picks and isinstance(whole, Number):
            raise InputError(
                f"`{target.key.address}` is one number, with no entry {target.suffix}; leave out the index"
            )
        return target.shape.pick(whole, target.picks) if target.picks else whole

    def pinned(self, pins: Mapping[Key, Pin]) -> Graph:
        """A graph with these values put in. What does not follow from them is not worked out again."""
        graph = Graph(self.catalogue, self.setups, {**self.pins, **pins}, self.rounding)
        graph._records = dict(self._records)
        if self._users is None:
            self._users = {}
            for key, record in self._records.items():
                for need in record.needs:
                    self._users.setdefault(need, []).append(key)
        pending = [user for key in pins for user in (key, *self._users.get(key, ()))]
        while pending:
            if graph._records.pop(key := pending.pop(), None):
                pending += self._users.get(key, ())
        return graph

    def closure(self, keys: Iterable[Key]) -> list[Key]:
        """These evaluated keys and all that they needed, nearest first."""
        found = dict.fromkeys(keys)
        for key in (queue := list(found)):
            for need in self._records[key].needs if key in self._records else ():
                if need not in found and need in self._records:
                    found[need] = None
                    queue.append(Key(*need))
        return queue

    def needs(self, key: Key) -> list[Key]:
        return [Key(*need) for need in self._records[key].needs if need in self._records]

    def aliases(self, key: Key) -> Iterator[Key]:
        """The derived keys whose very matrix this one passes on, as `codes` does a layer's output."""
        value = self._records[key].value if key in self._records else None
        for need in self.needs(key) if isinstance(value, Matrix) and not self.is_given(key) else ():
            if self._records[need].value is value and not self.is_given(need):
                yield from (need, *self.aliases(need))

    def largest_matrix(self, keys: Iterable[Key]) -> int:
        held = (self._records[key].value for key in keys if key in self._records)
        return max((len(value) for value in held if isinstance(value, Matrix)), default=0)

    def assumed_equal(self, keys: Iterable[Key]) -> bool:
        return any(key in self._records and self._records[key].assumed_equal for key in keys)

    def is_given(self, key: Key) -> bool:
        return key in self.setups[key.part].givens

    @contextmanager
    def watching(self) -> Iterator[list[Key]]:
        """Collects the keys that the body reads."""
        read: list[Key] = []
        self._frames.append(frame := Record(0))
        try:
            yield read
        finally:
            self._frames.pop()
            read += [Key(*need) for need in frame.needs]

    def note_needs(self, keys: Iterable[Key]) -> None:
        if self._frames:
            self._frames[-1].needs.update(dict.fromkeys(keys))

    def derive(self, scope: Scope, key: Key) -> Any:
        """The value by the first of its ways that has its inputs."""
        quantity, first_lack = key.quantity, None
        for way in quantity.ways:
            try:
                return way(scope, *key.indices)
            except Missing as lack:
                first_lack = first_lack or lack
        if quantity.default is not NO_DEFAULT:
            return quantity.default
        raise first_lack or Missing(f"it needs `{key.local_address}` ({key.phrase}); add that under `given`")

    def _fresh(self, key: object) -> Record | None:
        record = self._records.get(key)
        if record is None or record.bits >= working_bits():
            return record
        if not _is_exact(record.value):
            return None
        record.bits = sys.maxsize
        return record

    def _evaluate(self, key: Key) -> Record:
        if key in self._active:
            raise self._circle(key)
        limits.CHAIN.enforce(len(self._active))
        if key.quantity.steps and key not in self.pins:
            self._walk_up_to(key)
        record, assumptions = Record(working_bits()), Tally.assumptions
        self._active[key] = None
        self._frames.append(record)
        try:
            record.value = self._produce(self.scope(key.part), key)
        finally:
            self._frames.pop()
            del self._active[key]
        record.assumed_equal = Tally.assumptions != assumptions
        self._records[key], self._users = record, None
        return record

    def _produce(self, scope: Scope, key: Key) -> Any:
        if pin := self.pins.get(key):
            return pin(scope)
        if given := scope.setup.givens.get(key):
            return self._read(scope, key, given)
        value = self.derive(scope, key)
        if scope.setup.symbols and isinstance(value, Number | Matrix):
            value = _with_constants_resolved(value)
        if self.rounding is not None and key.quantity.phrase and isinstance(value, Number | Matrix):
            places = self.rounding
            return values.mapped(value, lambda x: spelling.rounded(x, places))
        return value

    def _read(self, scope: Scope, key: Key, given: Given) -> Any:
        shape = key.quantity.shape or Shape()
        try:
            value = shape.read(given.node, scope)
            for position, axis in enumerate(() if shape.is_shared and value.rows == 1 else shape.axes):
                if axis and (source := scope.axis_source(axis)) and source[1] != value.shape[position]:
                    mend = "write its transpose" if value.shape[1 - position] == source[1] else "make them agree"
                    raise InputError(
                        f"must have {source[1]} {('rows', 'entries in a row')[position]}, as `{source[0].name}` makes "
                        f"{axis} = {source[1]}, but it is {value.size_in_words}; {mend}"
                    )
        except InputError as error:
            # A shape's complaint starts with its verb, and is completed here with the name.
            subject = f"`{key.local_address}` " if error.message.startswith("must ") else ""
            raise type(error)(subject + error.message, error.place or given.place) from None
        return value

    def _walk_up_to(self, key: Key) -> None:
        """Evaluate the earlier steps in order, where recursion would run thousands deep."""
        last = first = key.indices[0]
        while first > 1 and not self._fresh((key.part, key.quantity, (first - 1,))):
            first -= 1
        for step in tracked(range(first, last), key.quantity.steps):
            try:
                self._evaluate(key._replace(indices=(step,)))
            except Undecided:
                # Balls lose about the same number of bits at each step.
                estimate = working_bits() * (last + _STEPS_FOR_AN_ESTIMATE) * 9 // (8 * step)
                raise Undecided(estimate if step >= _STEPS_FOR_AN_ESTIMATE else 0) from None

    def _circle(self, key: Key) -> Circular:
        path = list(self._active)
        circle = [step for step in [*path[path.index(key) :], key] if step.quantity.shape]
        given = next((self.setups[step.part].givens[step] for step in circle if self.is_given(step)), None)
        return Circular(
            f"this is circular: {' needs '.join(f'`{step.address}`' for step in circle)}; give one of them a value",
            given.place if given else None,
        )
