"""Our own formulas, turned once into functions. They are trusted, so the limits on a user's formula do not apply."""

import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple, TypeAlias

from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import CONSTANTS
from ae_cli.formula.operations import FUNCTIONS, OPERATORS
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Literal, Negation, Node, Operation
from ae_cli.formula.values import Value
from ae_cli.numeric import functions
from ae_cli.numeric.matrix import Matrix

Function: TypeAlias = Callable[[Mapping[str, Value]], Value]


class Compiled(NamedTuple):
    reads: tuple[str, ...]
    """Each address as it is written, such as `mu[p]`, in the order of first use."""
    function: Function
    """Takes a value for each of those."""
    is_entrywise: bool
    """Whether no entry of its operands bears on another's result."""

    def matrix(self, **operands: Value) -> Matrix:
        return values.as_matrix(self.function(operands))


@cache
def compiled(formula: str) -> Compiled:
    reads: dict[str, None] = {}
    node = parse(formula)
    unknown = {each.function for each in syntax.walk(node) if isinstance(each, Call)} - FUNCTIONS.keys()
    assert not unknown, f"there is no function `{min(unknown)}`, in `{formula}`"
    function = _compile(node, reads)
    return Compiled(tuple(reads), function, all(map(_is_entrywise, syntax.walk(node))))


def _is_entrywise(node: Node) -> bool:
    match node:
        case Call(function, _):
            return FUNCTIONS[function].is_entrywise
        case Operation("*", left, right):
            return not (syntax.addresses(left) and syntax.addresses(right))
        case Operation("/", _, divisor):
            return not syntax.addresses(divisor)
    return True


def _compile(node: Node, reads: dict[str, None]) -> Function:
    match node:
        case Literal(digits):
            return lambda operands: digits.value
        case Address():
            if (name := syntax.source(node)) in CONSTANTS:
                return lambda operands: CONSTANTS[name]()
            reads[name] = None
            return operator.itemgetter(name)
        case Negation(operand):
            inner = _compile(operand, reads)
            return lambda operands: values.mapped(values.numeric(inner(operands)), operator.neg)
        case Operation("^", Call("norm", (vector,)), Literal(digits)) if digits.text == "2":
            inner = _compile(vector, reads)
            return lambda operands: values.flat(inner(operands)).squared_norm()
        case Operation(sign, left, right):
            combine = _whole_power if sign == "^" else OPERATORS[sign]
            first, second = _compile(left, reads), _compile(right, reads)
            return lambda operands: combine(first(operands), second(operands))
        case Call(function, arguments):
            apply, inners = FUNCTIONS[function].apply, [_compile(each, reads) for each in arguments]
            return lambda operands: apply(*[each(operands) for each in inners])
    raise ValueError(f"{syntax.source(node)} cannot be compiled")


def _whole_power(base: Value, exponent: Value) -> Value:
    """Of each entry, by multiplying. The general power would have to decide the sign of the base."""
    count = values.as_integer(exponent)
    return values.mapped(values.numeric(base), lambda x: functions.whole_power(x, count))
