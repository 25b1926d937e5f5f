"""Telling a given that is a value from one that is a calculation, which is a step of the solution."""

from contextlib import suppress

from ae_cli.formula import syntax
from ae_cli.formula.syntax import Call, Constant, Listing, Literal, Negation, Node, Operation
from ae_cli.graph.graph import Graph
from ae_cli.graph.own import OWN
from ae_cli.graph.quantity import Convention, Key
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.shapes import Word
from ae_cli.numeric.precision import proved
from ae_cli.support.errors import InputError


def is_typed_out(node: Node) -> bool:
    """Whether it is just numbers, fractions and roots, as opposed to a calculation."""
    return all(
        isinstance(item, (Literal, Listing, Constant, Negation))
        or (isinstance(item, Operation) and item.operator == "/")
        or (isinstance(item, Call) and item.function in ("sqrt", "diag", "identity"))
        for item in syntax.walk(node)
    )


def reads(graph: Graph, key: Key) -> list[Target]:
    """The quantities that the author's formula for this key names."""
    node = graph.written(key)
    return named_in(graph.scope(key.part), node) if node and not isinstance(key.quantity.shape, Word) else []


def named_in(s: Scope, node: Node) -> list[Target]:
    targets = []
    for address in syntax.addresses(node):
        if address.segments[0].name not in s.setup.symbols:
            with suppress(InputError):
                targets.append(proved(s.target, address))
    return list(dict.fromkeys(targets))


def is_a_calculation(graph: Graph, key: Key) -> bool:
    """A formula of the author's own, or any formula that reads what has to be found."""
    given = graph.setups[key.part].givens.get(key)
    shape = Target(key).shape
    if given is None or is_typed_out(given.node) or not shape.is_value or isinstance(key.quantity, Convention):
        return False
    if key.quantity.family is OWN and not isinstance(given.node, Listing):
        return True
    sources = [target.key for target in reads(graph, key) if target.key != key]
    return any(not graph.is_given(source) or is_a_calculation(graph, source) for source in sources)
