"""A batch on every core, with the results and the errors that it would have on one."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from ae_cli.support.progress import listener, tracked

if TYPE_CHECKING:
    from multiprocessing.pool import AsyncResult, Pool
    from multiprocessing.process import BaseProcess

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_ALONE = 0.1
_SECONDS_WORTH_SHARING = 0.5
_SECONDS_A_TASK = 0.05
_SECONDS_BETWEEN_LOOKS = 0.5
_TASKS_AHEAD = 4
# Workers inherit the work, so only tasks and results pass between processes.
_work: ContextVar[Callable[[Any], Any] | None] = ContextVar("work", default=None)


def cores() -> int:
    """Only on Linux is a copy of a running process safe."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" and _work.get() is None else 1


def _start_worker(work: Callable[[Any], Any]) -> None:
    _work.set(work)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    listener.set(None)


def _attempt(task: object) -> list[Any]:
    """Empty if the work fails. The caller then does it again, and meets the very error."""
    work = _work.get()
    assert work
    try:
        return [work(task)]
    except Exception:
        return []


def _pool(work: Callable[[Any], Any], size: int) -> "Pool | None":
    import multiprocessing

    # Ctrl-C reaches every process, and a worker must not meet it before it knows to leave that to this one.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return multiprocessing.get_context("fork").Pool(size, _start_worker, [work])
    except OSError:
        return None  # Some containers allow no more processes, or no semaphores.
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _awaited(result: "AsyncResult[list[R]]", workers: "list[BaseProcess]") -> list[R]:
    """Empty if the task may have gone down with a worker, as when memory runs out. A pool would wait for ever."""
    while not result.ready() and all(worker.is_alive() for worker in workers):
        result.wait(_SECONDS_BETWEEN_LOOKS)
    return result.get() if result.ready() else []


def on_every_core(work: Callable[[T], R], tasks: Iterator[T]) -> Iterator[R]:
    """In order. Tasks and results must be fit to pickle, and whatever else the work changes stays in its worker.

    A task is taken only a few ahead of the results, so it can carry what those have shown.
    """
    from multiprocessing import active_children

    pool = _pool(work, size := cores())
    if pool is None:
        yield from map(work, tasks)
        return
    with pool:
        workers = active_children()
        started = ((task, pool.apply_async(_attempt, [task])) for task in tasks)
        waiting = deque(islice(started, _TASKS_AHEAD * size))
        while waiting:
            task, result = waiting.popleft()
            found = _awaited(result, workers)
            yield found[0] if found else work(task)
            waiting += islice(started, 1)


def _alone_then_shared(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """The first few are done here, which shows how long the rest will take, and loads what they need once for all."""

    def work_on(positions: slice) -> list[R]:
        return [work(item) for item in items[positions]]

    start = time.monotonic()
    for done, item in enumerate(items, 1):
        yield work(item)
        spent, left = time.monotonic() - start, len(items) - done
        if spent > _SECONDS_ALONE and spent / done * left > _SECONDS_WORTH_SHARING and left > 1 and cores() > 1:
            size = 1 + int(_SECONDS_A_TASK * done / spent)
            chunks = (slice(first, first + size) for first in range(done, len(items), size))
            yield from chain.from_iterable(on_every_core(work_on, chunks))
            return


def each_of(work: Callable[[T], R], items: Sequence[T], label: str) -> list[R]:
    return [result for _, result in zip(tracked(items, label), _alone_then_shared(work, items), strict=True)]
