"""How long work reports itself. Only the command line listens."""

from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, int, int], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tracked(items: Collection[T], label: str) -> Iterator[T]:
    """Work within an item of a batch is not reported, or the count would seem to start again."""
    report = listener.get()
    if report is None or len(items) < 2:
        yield from items
        return
    listener.set(None)
    try:
        for done, item in enumerate(items):
            report(label, done, len(items))
            yield item
    finally:
        listener.set(report)
