"""Room for deep recursion. Python 3.12 has a fixed limit, for each thread, on calls that pass through C."""

import sys
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

A = TypeVar("A")
T = TypeVar("T")
_LEVELS_IN_A_THREAD = 40

sys.setrecursionlimit(max(sys.getrecursionlimit(), 8_000))


def with_room(depth: int, function: Callable[[A], T], argument: A) -> T:
    """`function(argument)`, on a fresh stack at every so many levels of `depth`."""
    if depth % _LEVELS_IN_A_THREAD:
        return function(argument)
    from concurrent.futures import ThreadPoolExecutor  # Few problems are this deep, and it is slow to import.

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, function, argument).result()
