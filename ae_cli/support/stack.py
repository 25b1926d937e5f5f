"""Room for deep recursion. Python 3.12 has a fixed limit, for each thread, on calls that pass through C."""

import sys
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

A = TypeVar("A")
T = TypeVar("T")
SHALLOW = 40
"""So many levels fit in one thread."""
_OVER_HALF_A_BLOCK = 70_000
"""In words of 8 bytes, for a block of 1 MB."""

sys.setrecursionlimit(max(sys.getrecursionlimit(), 8_000))


def in_one_block(work: Callable[[], T]) -> T:
    """Python keeps its frames in small blocks, and asks the system for one each time that a call passes the end of the
    last. Work that loops just there takes up to a third longer.

    So this frame claims a little over half of a large block, and those of `work` fit into the rest.
    """
    return work()


in_one_block.__code__ = in_one_block.__code__.replace(co_stacksize=_OVER_HALF_A_BLOCK)


def with_room(depth: int, function: Callable[[A], T], argument: A) -> T:
    """`function(argument)`, on a fresh stack at every so many levels of `depth`."""
    if depth % SHALLOW:
        return function(argument)
    from concurrent.futures import ThreadPoolExecutor  # Few problems are this deep, and it is slow to import.

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, function, argument).result()
