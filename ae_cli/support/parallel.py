"""A batch on every core, with the results and the errors that it would have on one."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from ae_cli.support.progress import listener, tracked

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_ALONE = 0.2
_SECONDS_WORTH_SHARING = 0.5
_SECONDS_A_TASK = 0.05
# Workers inherit the batch, so only positions and results pass between processes.
_batch: ContextVar[tuple[Callable[[Any], Any], Sequence[Any]] | None] = ContextVar("batch", default=None)


def cores() -> int:
    """Only on Linux is a copy of a running process safe."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" and _batch.get() is None else 1


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    listener.set(None)


def _attempt(position: int) -> list[Any]:
    """Empty if the work fails. The caller then does it again, and meets the very error."""
    batch = _batch.get()
    assert batch
    work, items = batch
    try:
        return [work(items[position])]
    except Exception:
        return []


def on_every_core(work: Callable[[T], R], items: Sequence[T], chunk: int = 1) -> Iterator[R]:
    """In order. Results must be fit to pickle, and whatever else the work changes is lost."""
    import multiprocessing

    token = _batch.set((work, items))
    # Ctrl-C reaches every process, and a worker must not meet it before it knows to leave that to this one.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        pool = multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0)), _start_worker)
    except OSError:
        pool = None  # Some containers allow no more processes, or no semaphores.
    finally:
        _batch.reset(token)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    if pool is None:
        yield from map(work, items)
        return
    with pool:
        for item, found in zip(items, pool.imap(_attempt, range(len(items)), chunk), strict=True):
            yield found[0] if found else work(item)


def _alone_then_shared(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """The first few are done here, which shows how long the rest will take, and loads what they need once for all."""
    start = time.monotonic()
    for done, item in enumerate(items, 1):
        yield work(item)
        spent, left = time.monotonic() - start, len(items) - done
        if spent > _SECONDS_ALONE and spent / done * left > _SECONDS_WORTH_SHARING and left > 1 and cores() > 1:
            yield from on_every_core(work, items[done:], 1 + int(_SECONDS_A_TASK * done / spent))
            return


def each_of(work: Callable[[T], R], items: Sequence[T], label: str) -> list[R]:
    return [result for _, result in zip(tracked(items, label), _alone_then_shared(work, items), strict=True)]
