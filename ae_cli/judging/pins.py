"""Somebody's own values as pins in the graph."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Entry
from ae_cli.graph import answers
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Scope
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import InputError


def pins_for(graph: Graph, stated: Mapping[Key, Numeric]) -> dict[Key, Pin]:
    """A value that its quantity cannot have, such as a negative variance, is left out."""
    pins: dict[Key, Pin] = {}
    for key, value in stated.items():
        with suppress(InputError):
            _accept(key, value, graph.scope(key.part))
            pins[key] = partial(_accept, key, value)
    return {alias: pin for key, pin in pins.items() for alias in graph.aliases(key)} | pins


def patched(value: Numeric, true: Numeric, entries: list[Entry | None]) -> Numeric:
    """In a symmetric matrix, one entry written also stands for its mirror image."""
    if isinstance(true, Matrix) and linalg.equal(true, true.T):
        size = true.rows
        entries = [entry or entries[at % size * size + at // size] for at, entry in enumerate(entries)]
    return answers.filled_in(value, entries)


def _accept(key: Key, value: Value, s: Scope) -> object:
    """One wrong entry can leave a covariance with a negative eigenvalue, and the work on it is no less right."""
    is_symmetric = isinstance(value, Matrix) and value.rows == value.cols > 1 and linalg.equal(value, value.T)
    try:
        return s.graph.accepted(key, value)
    except InputError:
        if is_symmetric:
            return value
        raise
