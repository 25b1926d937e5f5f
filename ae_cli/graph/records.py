"""The values that have been found, each with what it needed and the precision that it was found at."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import islice
from typing import Any

from flint import ctx

from ae_cli.graph.quantity import Key
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number


class Evaluation:
    __slots__ = ("assumed_equal", "bits", "key", "needs", "value")

    def __init__(self, key: Key | None, bits: int) -> None:
        self.key, self.bits, self.assumed_equal = key, bits, False
        self.value: Any = None
        self.needs: dict[Any, None] = {}


def _is_exact(value: object) -> bool:
    """Whether more precision could not improve it."""
    if isinstance(value, Matrix):
        return value.rational is not None
    if isinstance(value, Number):
        return value.is_rational
    return all(map(_is_exact, value)) if isinstance(value, tuple) else value is None or isinstance(value, (int, str))


class Watch:
    """Collects the keys that a block reads, and keeps them from counting as needs of what is being worked out."""

    def __init__(self, open_records: list[Evaluation]) -> None:
        self._open, self._read = open_records, list[Key]()

    def __enter__(self) -> list[Key]:
        self._open.append(Evaluation(None, 0))
        return self._read

    def __exit__(self, *error: object) -> None:
        self._read += map(as_key, self._open.pop().needs)


as_key: Callable[[tuple[Any, ...]], Key] = partial(tuple.__new__, Key)


class Records:
    """A key may be a plain tuple here, since building a Key for each lookup would double its cost."""

    def __init__(self) -> None:
        self.by_key: dict[Any, Evaluation] = {}
        self._users: dict[Any, list[Any]] = {}
        self._counted_as_users = 0
        self.open: list[Evaluation] = []
        """Those being worked out, innermost last."""

    def fresh(self, key: object) -> Evaluation | None:
        """The record, unless it must be worked out again at this precision."""
        record = self.by_key.get(key)
        if record is None or record.bits >= ctx.prec:
            return record
        if not _is_exact(record.value):
            return None
        record.bits = sys.maxsize
        return record

    def store(self, record: Evaluation) -> None:
        if self._counted_as_users and record.key in self.by_key:
            self._users, self._counted_as_users = {}, 0
        self.by_key[record.key] = record

    def note_needs(self, keys: Iterable[object]) -> None:
        if self.open:
            self.open[-1].needs.update(dict.fromkeys(keys))

    def watching(self) -> Watch:
        return Watch(self.open)

    def without(self, keys: Collection[Key]) -> Records:
        """A copy that lacks these keys and all that follows from them."""
        copy = Records()
        copy.by_key = dict(self.by_key)
        users = self._users_by_need() if keys else {}
        pending = [user for key in keys for user in (key, *users.get(key, ()))]
        while pending:
            if copy.by_key.pop(key := pending.pop(), None):
                pending += users.get(key, ())
        return copy

    def adopt(self, copy: Records, step: int) -> list[Matrix]:
        """Take this step from a copy that has walked to it, and return its matrices.

        The steps before it are left behind. What they needed and assumed passes to this one.
        """
        found = {key: record for key, record in copy.by_key.items() if self.by_key.get(key) is not record}
        dropped = {key: record for key, record in found.items() if key.step is not None and key.step < step}
        their_needs = dict.fromkeys(need for record in dropped.values() for need in record.needs)
        for key, record in found.items():
            if key.step == step:
                record.needs = {need: None for need in record.needs | their_needs if need not in dropped}
                record.assumed_equal |= copy.assumed_equal(dropped)
                record.bits = ctx.prec
            if key not in dropped:
                self.store(record)
        return [each.value for key, each in found.items() if key.step == step and isinstance(each.value, Matrix)]

    def _users_by_need(self) -> dict[Any, list[Any]]:
        for key, record in islice(self.by_key.items(), self._counted_as_users, None):
            for need in record.needs:
                self._users.setdefault(need, []).append(key)
        self._counted_as_users = len(self.by_key)
        return self._users

    def needs(self, key: Key) -> list[Key]:
        return [as_key(need) for need in self.by_key[key].needs if need in self.by_key]

    def closure(self, keys: Iterable[Key]) -> list[Key]:
        """These evaluated keys and all that they needed, nearest first."""
        queue, known = list(dict.fromkeys(keys)), self.by_key
        found = set(queue)
        for key in queue:
            record = known.get(key)
            for need in record.needs if record else ():
                if need not in found and need in known:
                    found.add(need)
                    queue.append(as_key(need))
        return queue

    def passed_on(self, key: Key) -> list[Key]:
        """The keys whose very matrix this one has as its own."""
        value = self.by_key[key].value if key in self.by_key else None
        if not isinstance(value, Matrix):
            return []
        return [need for need in self.needs(key) if self.by_key[need].value is value]

    def has_just_read(self, value: object) -> bool:
        """Whether the record that is being worked out has taken this very value from another."""
        return any(need in self.by_key and self.by_key[need].value is value for need in self.open[-1].needs)

    def largest_matrix(self, keys: Iterable[Key]) -> int:
        held = (self.by_key[key].value for key in keys if key in self.by_key)
        return max((len(value) for value in held if isinstance(value, Matrix)), default=0)

    def assumed_equal(self, keys: Iterable[Key]) -> bool:
        return any(record.assumed_equal for record in map(self.by_key.get, keys) if record)
