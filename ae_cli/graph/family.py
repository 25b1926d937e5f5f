"""A section of the catalogue, and the ways to declare a quantity in one."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from ae_cli.formula.values import Value
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.shapes import Shape
from ae_cli.graph.traits import Topic

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Members: TypeAlias = Callable[..., list[Key]]


class Group(NamedTuple):
    """An address that stands for several: all its `members`, those `asked` in a course, those `shown` in a table."""

    name: str
    asks: str
    """`asked`, for the reference."""
    members: Members
    asked: Members
    shown: Members
    question: Callable[..., str] | None
    """The words that ask it, where a list of its members would be long."""


class Holding(Protocol[T_co]):
    """A shape, by the type of what it holds."""

    def held(self, value: Value) -> T_co: ...


def _doc_of(function: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(function) or "").split())


@dataclass(eq=False, repr=False)
class Family(Topic):
    """A section of the catalogue. Declaring a quantity in one is all it takes for every command to know it."""

    quantities: list[Quantity[Any]] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)

    def given(
        self, name: str, shape: Shape, phrase: str, symbol: str = "", doc: str = "", **traits: Any
    ) -> Quantity[Any]:
        """Declare a quantity with no rule, or one whose rules are added with `by_formula` or `by_algorithm`."""
        quantity: Quantity[Any] = Quantity(name, self, shape, phrase, symbol, doc, **traits)
        self.quantities.append(quantity)
        return quantity

    def rule(
        self, name: str, shape: Shape, phrase: str, symbol: str = "", **traits: Any
    ) -> Callable[[Callable[..., T]], Quantity[T]]:
        """Declare a quantity that needs an algorithm. The function's docstring is its entry in the reference."""
        return lambda function: self.given(name, shape, phrase, symbol, _doc_of(function), rules=[function], **traits)

    def formula(
        self, name: str, shape: Holding[T], phrase: str, symbol: str = "", **traits: Any
    ) -> Callable[[Callable[..., Formula | T]], Quantity[T]]:
        """As `rule`, for a function that gives a Formula, or else passes on a value that takes no step."""

        def declare(function: Callable[..., Formula | T]) -> Quantity[T]:
            assert isinstance(shape, Shape)
            quantity = self.given(name, shape, phrase, symbol, _doc_of(function), **traits)
            quantity.by_formula(function)
            return quantity

        return declare

    def intermediate(
        self, phrase: str = "", index: str = "", **traits: Any
    ) -> Callable[[Callable[..., T]], Quantity[T]]:
        """Declare a value that rules share but nobody can ask for. `index` has a letter for each of its indices."""

        def declare(function: Callable[..., T]) -> Quantity[T]:
            name = function.__name__ + "".join(f"[{letter}]" for letter in index)
            return Quantity(name, self, None, phrase, rules=[function], **traits)

        return declare

    def intermediate_formula(
        self, shape: Holding[T], phrase: str, symbol: str, **traits: Any
    ) -> Callable[[Callable[..., Formula | T]], Quantity[T]]:
        def declare(function: Callable[..., Formula | T]) -> Quantity[T]:
            assert isinstance(shape, Shape)
            quantity: Quantity[T] = Quantity(function.__name__, self, None, phrase, symbol, **traits)
            quantity.by_formula(function, shape)
            return quantity

        return declare

    def group(
        self,
        name: str,
        asks: str,
        members: Members,
        asked: Members | None = None,
        shown: Members | None = None,
        question: Callable[..., str] | None = None,
    ) -> None:
        self.groups.append(Group(name, asks, members, asked or members, shown or members, question))

    def iteration(
        self,
        name: str,
        asks: str,
        count: Quantity[int],
        members: Members,
        asked: Members,
        shown: Members,
        question: Callable[..., str],
    ) -> None:
        """The group of all the steps up to `count`. Each function takes a step, and nothing is asked of the start."""

        def over_the_steps(of_a_step: Members, first: int) -> Members:
            return lambda s: [key for t in range(first, count(s) + 1) for key in of_a_step(s, t)]

        self.group(name, asks, over_the_steps(members, 0), over_the_steps(asked, 1), over_the_steps(shown, 0), question)
