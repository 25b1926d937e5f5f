"""How long work reports itself. Only the command line listens."""

from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, int, int], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tracked(items: Collection[T], label: str) -> Iterator[T]:
    report = listener.get()
    for done, item in enumerate(items):
        if report:
            report(label, done, len(items))
        yield item
