"""A quantity: its name, its rule, and everything that the commands need to know about it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeAlias, TypeVar

from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Value
from ae_cli.formula.written import Entry
from ae_cli.graph.shapes import Shape
from ae_cli.graph.working import Working

if TYPE_CHECKING:
    from ae_cli.graph.scope import Scope

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

NO_DEFAULT: Any = object()
_INDEX = re.compile(r"\[(\w)\]")


class NamedIndex(int):
    """An index that is spelled as a word: `layers[MU].W` is written `mu_head.W`."""

    word: str
    symbol: str

    def __new__(cls, number: int, word: str, symbol: str) -> NamedIndex:
        index = super().__new__(cls, number)
        index.word, index.symbol = word, symbol
        return index

    def __str__(self) -> str:
        return self.symbol


class Key(NamedTuple):
    """One node of the graph. `part` is empty for the top of a problem."""

    part: str
    quantity: Quantity[Any]
    indices: tuple[int, ...] = ()

    @property
    def local_address(self) -> str:
        address = self.quantity.name
        for index in self.indices:
            if isinstance(index, NamedIndex):
                address = re.sub(r"\w+\[[a-z]\]", index.word, address, count=1)
            else:
                address = re.sub(r"\[[a-z]\]", f"[{index}]", address, count=1)
        return address

    @property
    def step(self) -> int | None:
        return self.indices[0] if self.quantity.is_stepped else None

    @property
    def address(self) -> str:
        return f"{self.part}.{self.local_address}" if self.part else self.local_address

    def filled(self, template: str) -> str:
        """`template` with `{t}` and the like replaced by this key's indices."""
        for letter, index in zip(_INDEX.findall(self.quantity.name), self.indices, strict=True):
            if isinstance(index, NamedIndex):
                template = template.replace(f"layer {{{letter}}}", f"the {index.word.replace('_', ' ')}")
            template = template.replace(f"{{{letter}}}", str(index))
        return template

    @property
    def phrase(self) -> str:
        return self.filled(self.quantity.phrase)


Sheet: TypeAlias = Mapping[Key, list[Entry | None]]
"""What somebody wrote for each quantity, entry by entry, with None where they wrote nothing."""


class Route(NamedTuple):
    """A second way to the value, or a test that it must pass (True or False). None means it does not apply."""

    words: str
    function: Callable[..., Any]


class Slip(NamedTuple):
    """A known mistake and the value that it gives. None means that it cannot be made here."""

    words: str
    function: Callable[..., Any]


@dataclass(eq=False)
class Quantity(Generic[T]):
    name: str
    family: Family
    shape: Shape | None
    """None for a step on the way that has no address."""
    phrase: str = ""
    symbol: str | Callable[..., str] = ""
    doc: str = ""
    default: T = NO_DEFAULT
    heading: str = ""
    """What its column is called in a table of points or of steps, if not by its address."""
    choice: str = ""
    """Which of the right values is ours, for a worksheet that builds on it."""
    steps: str = ""
    """What a step is called, if the first index counts steps that each need the one before."""
    is_update: bool = False
    """Whether it is the previous step's value plus a change, so that an answer is judged on the change."""
    replaces: tuple[str, ...] = ()
    """Other spellings of the same given, which a part no longer inherits once it gives this one."""
    formula: Node | None = None
    """Its definition, if the author made it."""
    ways: list[Callable[..., T]] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)
    working: Callable[..., Working] | None = None
    choices: Callable[..., Iterable[Value]] | None = None
    lesson: Callable[..., Hashable] | None = None
    title: Callable[..., str | None] | None = None
    comment: Callable[..., str | None] | None = None
    definition: Callable[..., str | None] | None = None
    is_open: Callable[[Scope], bool] = lambda s: False
    """Whether its rule has nothing to go on here, so that a given value contradicts nothing."""

    validators: list[Callable[[Scope], None]] = field(default_factory=list)

    def __call__(self, s: Scope, *indices: int) -> T:
        value: T = s.get(self, indices)
        return value

    def __repr__(self) -> str:
        return self.name

    @property
    def is_stepped(self) -> bool:
        """Whether its first index is the number of steps taken."""
        return "[t]" in self.name

    def way(self, function: Callable[..., T]) -> Callable[..., T]:
        """Add a way to derive it, tried when the earlier ones lack an input."""
        self.ways.append(function)
        return function

    def worked(self, function: Callable[..., Working]) -> Callable[..., Working]:
        """Its step in the key. The quantities that the function reads are worked before it."""
        self.working = function
        return function

    def validated(self, function: Callable[[Scope], None]) -> Callable[[Scope], None]:
        """Where it is given, the function raises InputError if it contradicts the rest or can reach nothing."""
        self.validators.append(function)
        return function

    def titled(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """The function gives its step a heading that suits this problem better than `phrase`, or None."""
        self.title = function
        return function

    def route(self, words: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            self.routes.append(Route(words, function))
            return function

        return register

    def slip(self, words: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            self.slips.append(Slip(words, function))
            return function

        return register

    def not_unique(self, function: Callable[..., Iterable[Value]]) -> Callable[..., Iterable[Value]]:
        """The function takes the scope and a Sheet, and yields the right answers that the writer may have meant."""
        self.choices = function
        return function

    def teaches(self, function: Callable[..., Hashable]) -> Callable[..., Hashable]:
        """The function says what about the value a variant must keep."""
        self.lesson = function
        return function

    def defined(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """The function gives a sentence in Markdown that a student needs before using it, or None."""
        self.definition = function
        return function

    def commented(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """The function gives a plain sentence that any output of the value should carry, or None."""
        self.comment = function
        return function


Members: TypeAlias = Callable[..., list[Key]]


class Group(NamedTuple):
    """An address that stands for several: all its `members`, those `asked` in a course, those `shown` in a table."""

    name: str
    members: Members
    asked: Members
    shown: Members


@dataclass(eq=False)
class Family:
    """A section of the catalogue. Declaring a quantity in one is all it takes for every command to know it."""

    name: str
    follows_weights: bool = False
    """Whether its rules must be evaluated afresh when descent moves the weights."""
    step_heading: str = "Step"
    step_label: Callable[[Scope, int], str] = lambda s, t: ""
    """What moved at a step, for a table that has a row for each."""
    quantities: list[Quantity[Any]] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)

    def given(
        self, name: str, shape: Shape, phrase: str, symbol: Any = "", doc: str = "", **more: Any
    ) -> Quantity[Any]:
        quantity: Quantity[Any] = Quantity(name, self, shape, phrase, symbol, doc, **more)
        self.quantities.append(quantity)
        return quantity

    def rule(
        self, name: str, shape: Shape, phrase: str, symbol: Any = "", **more: Any
    ) -> Callable[[Callable[..., T]], Quantity[T]]:
        """Declare a quantity by its rule, whose docstring is its entry in the reference."""

        def declare(function: Callable[..., T]) -> Quantity[T]:
            doc = " ".join((inspect.getdoc(function) or "").split())
            return self.given(name, shape, phrase, symbol, doc, ways=[function], **more)

        return declare

    def step(self, phrase: str = "", index: str = "", **more: Any) -> Callable[[Callable[..., T]], Quantity[T]]:
        """Declare a value that rules share but nobody can ask for. `index` has a letter for each of its indices."""

        def declare(function: Callable[..., T]) -> Quantity[T]:
            name = function.__name__ + "".join(f"[{letter}]" for letter in index)
            return Quantity(name, self, None, phrase, ways=[function], **more)

        return declare

    def group(self, name: str, members: Members, asked: Members | None = None, shown: Members | None = None) -> None:
        self.groups.append(Group(name, members, asked or members, shown or members))


@dataclass(eq=False, repr=False)
class Convention(Quantity[T]):
    """A choice on which courses disagree. It is a node like any other, so the graph knows which ones were used."""

    in_words: Callable[[T], str] = str
    mistakes: Mapping[str, str] = field(default_factory=dict)
    """Other settings, each with what a student who used it has done."""
    is_tempting: Callable[[Scope], bool] = lambda s: True
    """Whether anybody would use another setting in this problem."""
