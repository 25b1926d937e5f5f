"""The values that have been found, each with what it needed and the precision that it was found at."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from flint import ctx

from ae_cli.graph.quantity import Key
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number


@dataclass(slots=True)
class Record:
    key: Key | None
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


class Records:
    """A key may be a plain tuple here, since building a Key for each lookup would double its cost."""

    def __init__(self) -> None:
        self._by_key: dict[Any, Record] = {}
        self._users: dict[Any, list[Any]] | None = None
        self.open: list[Record] = []
        """Those being worked out, innermost last."""

    def fresh(self, key: object) -> Record | None:
        """The record, unless it must be worked out again at this precision."""
        record = self._by_key.get(key)
        if record is None or record.bits >= ctx.prec:
            return record
        if not _is_exact(record.value):
            return None
        record.bits = sys.maxsize
        return record

    def store(self, record: Record) -> None:
        self._by_key[record.key], self._users = record, None

    def note_needs(self, keys: Iterable[object]) -> None:
        if self.open:
            self.open[-1].needs.update(dict.fromkeys(keys))

    @contextmanager
    def watching(self) -> Iterator[list[Key]]:
        """Collects the keys that the body reads, and keeps them from counting as needs of what is being worked out."""
        read: list[Key] = []
        self.open.append(frame := Record(None, 0))
        try:
            yield read
        finally:
            self.open.pop()
            read += [Key(*need) for need in frame.needs]

    def without(self, keys: Collection[Key]) -> Records:
        """A copy that lacks these keys and all that follows from them."""
        if self._users is None and keys:
            self._users = {}
            for key, record in self._by_key.items():
                for need in record.needs:
                    self._users.setdefault(need, []).append(key)
        copy = Records()
        copy._by_key = dict(self._by_key)
        users = self._users or {}
        pending = [user for key in keys for user in (key, *users.get(key, ()))]
        while pending:
            if copy._by_key.pop(key := pending.pop(), None):
                pending += users.get(key, ())
        return copy

    def needs(self, key: Key) -> list[Key]:
        return [Key(*need) for need in self._by_key[key].needs if need in self._by_key]

    def closure(self, keys: Iterable[Key]) -> list[Key]:
        """These evaluated keys and all that they needed, nearest first."""
        queue, known = list(dict.fromkeys(keys)), self._by_key
        found = set(queue)
        for key in queue:
            for need in known[key].needs if key in known else ():
                if need not in found and need in known:
                    found.add(need)
                    queue.append(need if type(need) is Key else Key(*need))
        return queue

    def passed_on(self, key: Key) -> list[Key]:
        """The keys whose very matrix this one has as its own."""
        value = self._by_key[key].value if key in self._by_key else None
        if not isinstance(value, Matrix):
            return []
        return [need for need in self.needs(key) if self._by_key[need].value is value]

    def has_just_read(self, value: object) -> bool:
        """Whether the record that is being worked out has taken this very value from another."""
        return any(need in self._by_key and self._by_key[need].value is value for need in self.open[-1].needs)

    def largest_matrix(self, keys: Iterable[Key]) -> int:
        held = (self._by_key[key].value for key in keys if key in self._by_key)
        return max((len(value) for value in held if isinstance(value, Matrix)), default=0)

    def assumed_equal(self, keys: Iterable[Key]) -> bool:
        return any(key in self._by_key and self._by_key[key].assumed_equal for key in keys)
