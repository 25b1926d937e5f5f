"""Tree to value."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from ae_cli.formula import syntax, values
from ae_cli.formula.operations import FUNCTIONS, OPERATORS
from ae_cli.formula.syntax import Address, Call, Constant, Listing, Literal, Negation, Node, Operation, Pick, Slice
from ae_cli.formula.values import Value
from ae_cli.numeric import functions, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import INFINITY, Number
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import counted, quoted, suggestion

Resolver: TypeAlias = Callable[[Address], Value]

CONSTANTS: dict[str, Callable[[], Value]] = {
    "pi": functions.pi,
    "inf": lambda: INFINITY,
    "true": lambda: True,
    "false": lambda: False,
}
_BITS_PER_DIGIT = 3.33
_LARGEST_BITS = int(limits.EXPONENT.most * _BITS_PER_DIGIT)


def evaluate(node: Node, resolve: Resolver) -> Value:
    if type(node) is Literal:
        return node.digits.value
    try:
        return _value(node, resolve)
    except InputError as error:
        raise error.at(node.place) from None


def among(names: Mapping[str, Value]) -> Resolver:
    """A resolver that knows only these names and the constants."""
    return partial(_resolved, names)


def _resolved(names: Mapping[str, Value], address: Address) -> Value:
    name, indices = address.segments[0]
    if address.segments[1:] or (name not in names and name not in CONSTANTS):
        raise InputError(f"{quoted(syntax.source(address))} is not a number or a known symbol")
    value = names[name] if name in names else CONSTANTS[name]()
    return values.pick(value, integers(indices, among(names))) if indices else value


def integers(nodes: tuple[Node, ...], resolve: Resolver) -> tuple[int, ...]:
    return tuple([values.as_integer(evaluate(node, resolve)) for node in nodes])


def _ends(index: Node, resolve: Resolver) -> int | tuple[int | None, int | None]:
    if not isinstance(index, Slice):
        return values.as_integer(evaluate(index, resolve))
    first, last = (values.as_integer(evaluate(end, resolve)) if end else None for end in (index.first, index.last))
    return first, last


def _value(node: Node, resolve: Resolver) -> Value:
    match node:
        case Operation():
            return _operation(node, resolve)
        case Address():
            return resolve(node)
        case Listing(items):
            return as_listing(items, [evaluate(item, resolve) for item in items])
        case Constant(value):
            return value
        case Negation(operand):
            return values.mapped(values.numeric(evaluate(operand, resolve)), operator.neg)
        case Pick(operand, indices) if any(isinstance(index, Slice) for index in indices):
            return values.sliced(values.numeric(evaluate(operand, resolve)), [_ends(each, resolve) for each in indices])
        case Pick(operand, indices):
            return values.pick(evaluate(operand, resolve), integers(indices, resolve))
        case Call(name, arguments):
            return _kept_in_bounds(_function(name, len(arguments))(*(evaluate(item, resolve) for item in arguments)))
    raise InputError("a number, list or formula is needed here, not a mapping of names to values")


def _operation(node: Operation, resolve: Resolver) -> Value:
    if node.operator == "^" and (vector := syntax.under_a_squared_norm(node)):
        return values.flat(evaluate(vector, resolve)).squared_norm()
    return _kept_in_bounds(OPERATORS[node.operator](evaluate(node.left, resolve), evaluate(node.right, resolve)))


def _function(name: str, count: int) -> Callable[..., Value]:
    if not (function := FUNCTIONS.get(name.casefold())):
        raise InputError(
            f"there is no function {quoted(name)}", hint=suggestion(name, FUNCTIONS, "write `*` to multiply")
        )
    if count != (function.arguments or max(count, 1)):
        raise InputError(f"{name} takes {counted(function.arguments or 1, 'argument')}, not {count}")
    return function.apply


def _kept_in_bounds(value: Value) -> Value:
    return value if isinstance(value, (str, bool)) else values.mapped(value, _in_bounds)


def _in_bounds(x: Number) -> Number:
    if x.value is None:
        return symbolic.resolved(x)
    if x.is_rational and x.fineness < _LARGEST_BITS:
        return x.bounded()
    digits = functions.magnitude(x)
    limits.EXPONENT.enforce(digits - 1e-6)
    if x.is_rational:
        return x.bounded()
    # What is added to a tiny number must be followed to its depth, or the sum would pass for the other term.
    return Number(x.value, x.form, functions.at_least(x.depth, -digits * _BITS_PER_DIGIT))


def as_listing(nodes: tuple[Node, ...], items: Sequence[Value]) -> values.Numeric:
    numbers = [item for item in items if isinstance(item, Number)]
    if len(numbers) == len(items):
        return Matrix.vector(numbers)
    rows = [item if isinstance(item, tuple) and len(item) > 1 else values.as_matrix(item) for item in items]
    extents = values.extents(rows[0])
    limits.ENTRIES.enforce(len(rows) * math.prod(extents))
    for position, (node, row) in enumerate(zip(nodes, rows, strict=True), 1):
        if values.extents(row) != extents:
            raise InputError(
                f"row {position} is {values.size_in_words(row)}, but row 1 is {values.size_in_words(rows[0])}",
                node.place,
                hint="give every row the same length",
            )
    return tuple(rows) if len(extents) > 1 else Matrix.stack([*map(values.as_matrix, rows)])
