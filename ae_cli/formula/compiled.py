"""Our own formulas, turned once into functions. They are trusted, so the limits on a user's formula do not apply.

An operand that is read as `x[p]` has a row for each point, and then so has the result. Where it can be, such a formula
is evaluated for all the points at once.
"""

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import CONSTANTS
from ae_cli.formula.operations import FUNCTIONS, OPERATORS
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Literal, Negation, Node, Operation
from ae_cli.formula.values import Value
from ae_cli.numeric import functions
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number

POINT = "p"
Function: TypeAlias = Callable[[Mapping[str, Value]], Value]


class Read(NamedTuple):
    written: str
    """Such as `mu[p]`."""
    name: str
    """Without its indices."""
    address: Address
    is_of_a_point: bool
    has_other_indices: bool

    @staticmethod
    def of(address: Address) -> "Read":
        written, name = syntax.source(address), syntax.name_of(address)
        return Read(written, name, address, _is_of_a_point(address), written.removesuffix(f"[{POINT}]") != name)


class Compiled(NamedTuple):
    reads: tuple[Read, ...]
    """In the order of first use."""
    function: Function
    """Takes a value for each of those, by how it is written."""
    is_per_point: bool

    def number(self, **operands: Value) -> Number:
        return values.as_number(self.function(operands))

    def matrix(self, **operands: Value) -> Matrix:
        return values.as_matrix(self.function(operands))


def _is_of_a_point(address: Address) -> bool:
    return [*map(syntax.bare_name, address.segments[-1].indices)] == [POINT]


def row_for(point: int, rows: Matrix) -> Matrix:
    """One row may stand for every point."""
    return rows.row(min(point, rows.rows - 1))


def _operands_in(node: Node) -> list[Address]:
    if isinstance(node, Address):
        return [] if syntax.source(node) in CONSTANTS else [node]
    return [address for child in syntax.children(node) for address in _operands_in(child)]


def _is_per_point(node: Node) -> bool:
    return any(map(_is_of_a_point, _operands_in(node)))


@lru_cache(maxsize=2_000)
def compiled(formula: str) -> Compiled:
    node = parse(formula)
    unknown = {each.function for each in syntax.walk(node) if isinstance(each, Call)} - FUNCTIONS.keys()
    assert not unknown, f"there is no function `{min(unknown)}`, in `{formula}`"
    reads = tuple(dict.fromkeys(map(Read.of, _operands_in(node))))
    of_points = [read.written for read in reads if read.is_of_a_point]
    function = _by_widths(node, of_points) if of_points[1:] else _for_all_points(node)
    return Compiled(reads, function, bool(of_points))


def _by_widths(node: Node, of_points: list[str]) -> Function:
    """One number for each point does not line up with a wider row, unless the points are taken in turn."""
    at_once, in_turn = _for_all_points(node), _point_by_point(node)

    def function(operands: Mapping[str, Value]) -> Value:
        widths = {values.as_matrix(operands[read]).cols for read in of_points}
        return in_turn(operands) if 1 in widths and len(widths) > 1 else at_once(operands)

    return function


def _for_all_points(node: Node) -> Function:
    if any(_is_per_point(each) and _mixes_entries(each) for each in syntax.walk(node)):
        return _point_by_point(node)
    match node:
        case Operation("*", left, Operation("*", Literal() as number, right)):
            # Two factors go into each entry as one.
            return _for_all_points(Operation("*", Operation("*", number, left), right))
        case Operation("*", left, right) if _is_per_point(right) and not _is_per_point(left):
            factor, rows = _for_all_points(left), _for_all_points(right)
            return lambda operands: _times_each_row(factor(operands), values.as_matrix(rows(operands)))
    return _compile(node, _for_all_points)


def _mixes_entries(node: Node) -> bool:
    """Whether it would mix those of different points, were it given all their rows."""
    match node:
        case Call(function, _):
            return not FUNCTIONS[function].is_entrywise
        case Operation("*", left, right):
            return _is_per_point(left) and bool(_operands_in(right))
        case Operation("/", _, divisor):
            return _is_per_point(divisor)
    return syntax.under_a_squared_norm(node) is not None


def _times_each_row(factor: Value, rows: Matrix) -> Matrix:
    return rows * factor if isinstance(factor, Number) else rows @ values.as_matrix(factor).T


def _point_by_point(node: Node) -> Function:
    function, reads = _for_one_point(node), [syntax.source(each) for each in _operands_in(node) if _is_of_a_point(each)]

    def stacked(operands: Mapping[str, Value]) -> Matrix:
        rows = {read: values.as_matrix(operands[read]) for read in reads}
        count = max(each.rows for each in rows.values())
        points = ({read: row_for(at, each) for read, each in rows.items()} for at in range(count))
        return Matrix.stack([values.as_matrix(function({**operands, **point})) for point in points])

    return stacked


def _for_one_point(node: Node) -> Function:
    return _compile(node, _for_one_point)


def _compile(node: Node, inner: Callable[[Node], Function]) -> Function:
    """`inner` compiles its operands."""
    if vector := syntax.under_a_squared_norm(node):
        entries = inner(vector)
        return lambda operands: values.flat(entries(operands)).squared_norm()
    match node:
        case Literal(digits):
            return lambda operands: digits.value
        case Address():
            name = syntax.source(node)
            return (lambda operands: CONSTANTS[name]()) if name in CONSTANTS else operator.itemgetter(name)
        case Negation(operand):
            negated = inner(operand)
            return lambda operands: values.mapped(values.numeric(negated(operands)), operator.neg)
        case Operation(sign, left, right):
            combine, first, second = _OPERATORS[sign], inner(left), inner(right)
            return lambda operands: combine(first(operands), second(operands))
        case Call(function, (argument,)):
            apply, only = FUNCTIONS[function].apply, inner(argument)
            return lambda operands: apply(only(operands))
        case Call(function, arguments):
            apply, inners = FUNCTIONS[function].apply, [*map(inner, arguments)]
            return lambda operands: apply(*[each(operands) for each in inners])
    raise ValueError(f"{syntax.source(node)} cannot be compiled")


def _whole_power(base: Value, exponent: Value) -> Value:
    """Of each entry, by multiplying. The general power would have to decide the sign of the base."""
    count = values.as_integer(exponent)
    return values.mapped(values.numeric(base), lambda x: functions.whole_power(x, count))


def _product(left: Value, right: Value) -> Value:
    """Two matrices that fit give a matrix, even where an author's formula would take the second for a list."""
    if type(left) is Matrix and type(right) is Matrix and left.cols == right.rows and not (left.flat or right.flat):
        return left @ right
    return OPERATORS["*"](left, right)


_OPERATORS = OPERATORS | {"^": _whole_power, "*": _product}
