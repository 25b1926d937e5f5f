"""Lines of working as somebody writes them who rounds what they write down, and goes on from that."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.compiled import compiled
from ae_cli.formula.evaluate import Resolver, among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Call, Constant, Node, Operation
from ae_cli.formula.values import Value
from ae_cli.numeric.number import Number


class Habit(NamedTuple):
    """The result of a line is always written down. So is each part of its formula that is one of these kinds."""

    rounded: Callable[[Number], Number]
    writes_down: tuple[type[Node], ...]

    def written(self, value: Value) -> Value:
        return value if isinstance(value, (str, bool)) else values.mapped(value, self.rounded)

    def part(self, node: Node, resolve: Resolver) -> Node:
        if isinstance(node, Operation):
            node = replace(node, left=self.part(node.left, resolve), right=self.part(node.right, resolve))
        elif isinstance(node, Call):
            node = replace(node, arguments=tuple(self.part(each, resolve) for each in node.arguments))
            if node.function == "dot" and Operation in self.writes_down:
                products = self.written(evaluate(replace(node, function="hadamard"), resolve))
                return Constant(values.flat(products).sum())
        if isinstance(node, self.writes_down):
            return Constant(self.written(evaluate(node, resolve)))
        return node


def habits(rounded: Callable[[Number], Number]) -> list[Habit]:
    return [Habit(rounded, kinds) for kinds in ((), (Call,), (Call, Operation))]


_habit: ContextVar[Habit | None] = ContextVar("habit", default=None)


@contextmanager
def writing_with(habit: Habit) -> Iterator[None]:
    token = _habit.set(habit)
    try:
        yield
    finally:
        _habit.reset(token)


def result_of(formula: Node, resolve: Resolver) -> Value:
    """Exact, unless it is being written with a habit."""
    if habit := _habit.get():
        return habit.written(evaluate(habit.part(formula, resolve), resolve))
    return evaluate(formula, resolve)


def as_on_paper(formula: str, /, **operands: Value) -> Value:
    """For a step of a second route, so that marking can replay it as a student would round it."""
    return result_of(parse(formula), among(operands)) if _habit.get() else compiled(formula).function(operands)
