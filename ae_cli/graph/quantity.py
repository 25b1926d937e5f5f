"""A quantity: its name, its rule, and everything that the commands need to know about it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Dims
from ae_cli.formula.written import Entry
from ae_cli.graph.formulas import Formula, that_applies
from ae_cli.graph.references import bound
from ae_cli.graph.shapes import ANY_VALUE, Grid, Shape, Vector
from ae_cli.graph.working import Statement, Working, as_value

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
NO_DEFAULT: Any = object()
_INDEX = re.compile(r"\[([a-z])\]")
_OF_SEVERAL = re.compile(r"\[([^][]*)\]")


class NamedIndex(NamedTuple):
    """An index that is spelled as a word, which stands in an address for the series and its index together."""

    word: str
    symbol: str

    def __str__(self) -> str:
        return self.symbol


class Key(NamedTuple):
    """One node of the graph. `part` is empty for the top of a problem."""

    part: str
    quantity: Quantity[Any]
    indices: tuple[Any, ...] = ()

    @property
    def local_address(self) -> str:
        address = self.quantity.name
        for index in self.indices:
            if isinstance(index, NamedIndex):
                address = re.sub(r"\w+\[[a-z]\]", index.word, address, count=1)
            else:
                address = _INDEX.sub(f"[{index}]", address, count=1)
        return address

    @property
    def reference(self) -> str:
        """How a symbol refers to it. One that has no address can only be spelled out."""
        indices = tuple(zip(self.quantity.index_letters, map(str, self.indices), strict=True))
        return self.quantity.letter and bound(
            self.quantity.name if self.quantity.shape else self.quantity.letter, indices
        )

    @property
    def address(self) -> str:
        return f"{self.part}.{self.local_address}" if self.part else self.local_address

    @property
    def step(self) -> int | None:
        return self.indices[0] if self.quantity.is_stepped else None

    def filled(self, template: str) -> str:
        """`template` with `{t}` and the like replaced by this key's indices. `{layer i}` is `layer 2`, or a name."""
        for letter, index in zip(self.quantity.index_letters, self.indices, strict=True):
            if "{" in template:
                words = f"the {index.word.replace('_', ' ')}" if isinstance(index, NamedIndex) else rf"\1 {index}"
                template = re.sub(rf"\{{(\w+) {letter}\}}", words, template).replace(f"{{{letter}}}", str(index))
        return template


def of_several(phrase: str) -> str:
    """In a phrase, square brackets hold what is said only of several points: `the code[s]`."""
    return _OF_SEVERAL.sub(r"\1", phrase)


def of_one(phrase: str) -> str:
    return _OF_SEVERAL.sub("", phrase)


Sheet: TypeAlias = Mapping[Key, list[Entry | None]]
"""What somebody wrote for each quantity, entry by entry, with None where they wrote nothing."""


@dataclass(frozen=True, eq=False)
class Freedom:
    """A free choice, such as a sign. It is made once in a part, and all that follows is judged by it."""

    shown_by: Sequence[Quantity[Any]]
    """The quantities whose written values tell which way it went, the most telling first."""
    readings: Callable[..., Iterable[Mapping[Key, Any]]]
    """Takes the scope, a Sheet and any indices. Yields right choices that the writer may have made, as their values."""
    is_followed: bool = True
    """False where the choice is only a way to write the value, so that formulas still read ours."""
    spans_indices: bool = False
    """Whether it is made once for all the indices of its quantities, and not once for each."""
    is_forced: Callable[..., bool] = lambda s, *indices: False
    """Whether it is quick to tell that only one choice is right here."""


class Route(NamedTuple):
    """A second route to the value, or a test that it must pass (True or False). None means it does not apply."""

    words: str
    function: Callable[..., Any]


class Slip(NamedTuple):
    """A known mistake and the value that it gives. None means that it cannot be made here."""

    words: str
    function: Callable[..., Any]


class Invariant(NamedTuple):
    """What about a value a variant must keep. `words` completes `keep this as in the original:`."""

    words: str
    pattern: object


class Source(Protocol):
    def get(self, quantity: Quantity[Any], indices: tuple[Any, ...]) -> Any: ...


@dataclass(eq=False)
class Quantity(Generic[T]):
    """Each function in it takes the scope, and then the quantity's indices."""

    name: str
    family: Family
    shape: Shape | None
    """None for an intermediate value, which has no address."""
    phrase: str = ""
    symbol: str | Callable[..., str] = ""
    """In references, such as `z` or `hat(data)`. A function gives the one that suits this problem."""
    doc: str = ""
    default: T = NO_DEFAULT
    usual_symbol: str = ""
    """What a reference to it shows, if `symbol` is a function."""
    spellings: tuple[str, ...] = ()
    heading: str = ""
    """What its column is called in a table of points or of steps, if not by its address."""
    question: str = ""
    """For a word: what a student is to say, where its phrase and its options will not do."""
    choice: str = ""
    """Which of the right values is ours, for a worksheet that builds on it, or a quiz that can take only one."""
    steps: str = ""
    """What a step is called, if the first index counts steps that each need the one before."""
    is_update: bool = False
    """Whether it is the previous step's value plus a change, so that an answer is judged on the change."""
    rejects_initial_value: bool = False
    """Whether its value at step 0 is a wrong answer however close: 0.25 for a loss that has fallen to 0.249875."""
    is_a_set: bool = False
    """Whether a student may list its entries in any order."""
    is_ranked: bool = False
    """Whether its entries go by rank: the first, the second."""
    entry: Quantity[Any] | None = None
    """One of its entries, as a quantity with an index, if some may be known without the rest."""
    may_be_zero: bool = False
    """Whether all zeros is an ordinary value for it, which can follow from an earlier error."""
    replaces: tuple[str, ...] = ()
    """Other forms of the same given, which a part no longer inherits once it gives this one."""
    is_last_resort: bool = False
    """Whether it only stands in for what the file leaves out, so that no given is held to agree with it."""
    formula: Node | None = None
    """Its definition, if the author made it."""

    derivations: Sequence[Callable[..., T]] = ()
    """Each is tried when those before it lack an input."""
    routes: list[Route] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)
    slip_source: Callable[..., Iterable[Slip]] | None = None
    possible_slips: Sequence[Slip] = ()
    validators: list[Callable[..., None]] = field(default_factory=list)
    working: Callable[..., Working] | None = None
    statements: Callable[..., Iterable[Statement]] | None = None
    freedom: Freedom | None = None
    """The free choice that it shows, if it has more than one right value."""
    lesson: Callable[..., Invariant | None] | None = None
    title: Callable[..., str | None] | None = None
    comment: Callable[..., str | None] | None = None
    definition: Callable[..., str | None] | None = None
    warning: Callable[..., str | None] | None = None
    row_dims: Callable[..., Dims | None] | None = None
    """The axes along which each of its rows nests in formulas and output, as an image's do."""
    is_open: Callable[..., bool] = lambda s: False
    """Whether its rule has nothing to go on here, so that a given value contradicts nothing."""
    is_an_input: Callable[..., bool] = lambda s: False
    """Whether no weight bears on it here, so that a given value still holds once the weights have moved."""

    def __call__(self, s: Source, *indices: Any) -> T:
        value: T = s.get(self, indices)
        return value

    def __repr__(self) -> str:
        return self.name

    @property
    def letter(self) -> str:
        return self.symbol if isinstance(self.symbol, str) else self.usual_symbol

    @property
    def letter_kind(self) -> str:
        """`vector` or `matrix`, for a course that marks those. A list of eigenvalues or of errors is neither."""
        if isinstance(self.shape, Vector):
            return "" if self.is_ranked or self.shape.is_per_point or self.shape.is_count else "vector"
        if not isinstance(self.shape, Grid):
            return ""
        return "vector" if self.is_ranked or self.shape.is_per_point else "matrix"

    @property
    def index_letters(self) -> list[str]:
        return _INDEX.findall(self.name)

    @property
    def is_stepped(self) -> bool:
        """Whether its first index is the number of steps taken."""
        return "[t]" in self.name

    def worked(self, function: Callable[..., Working]) -> Callable[..., Working]:
        """Its step in the key. The quantities that the function reads are worked before it."""
        self.working = function
        return function

    def stated(self, function: Callable[..., Iterable[Statement]]) -> Callable[..., Iterable[Statement]]:
        """How a given that is a structure is listed."""
        self.statements = function
        return function

    def validated(self, function: Callable[..., None]) -> Callable[..., None]:
        """Where it is given, the function raises InputError if it contradicts the rest or can reach nothing."""
        self.validators.append(function)
        return function

    def titled(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """The function gives a phrase that suits this problem better than `phrase`, or None."""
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

    def slips_by(self, *formulas: Formula) -> None:
        """Each says what the student did. In its text, `right` is this quantity's true value."""
        for formula in formulas:
            assert isinstance(formula.says, str)
            self.slips.append(Slip(formula.says, partial(self._slipped, formula)))

    def _slipped(self, formula: Formula, s: Any, *indices: Any) -> Any:
        if not formula.when(s):
            return None
        return (self.shape or ANY_VALUE).held(formula.value(s, right=lambda: as_value(s.get(self, indices))))

    def slips_among(self, possible: Iterable[Slip]) -> Callable[[F], F]:
        """For slips that belong to an object of the problem: the function gives those of `possible` that apply."""

        def register(function: F) -> F:
            self.slip_source, self.possible_slips = function, list(possible)
            return function

        return register

    def teaches(self, function: Callable[..., Invariant | None]) -> Callable[..., Invariant | None]:
        self.lesson = function
        return function

    def defined(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """The function gives a sentence in Markdown that a student needs before using it, or None."""
        self.definition = function
        return function

    def warned(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """Where it is given, the function gives what `ae check` should tell the author, or None."""
        self.warning = function
        return function

    def commented(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """The function gives a plain sentence that any output of the value should carry, or None."""
        self.comment = function
        return function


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


@dataclass(eq=False)
class Family:
    """A section of the catalogue. Declaring a quantity in one is all it takes for every command to know it."""

    name: str
    recomputed_on_override: bool = False
    """Whether its rules are evaluated again with other weights or points, as after a step of descent."""
    step_heading: str = "Step"
    step_label: Callable[..., str] = lambda s, t: ""
    """What moved at a step, for a table that has a row for each."""
    row_heading: str = ""
    """If its quantities share an index that is no step, what their table calls it."""
    row_label: Callable[..., str] = lambda s, index: str(index)
    quantities: list[Quantity[Any]] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)

    def given(
        self, name: str, shape: Shape, phrase: str, symbol: Any = "", doc: str = "", **more: Any
    ) -> Quantity[Any]:
        """Declare a quantity with no rule, or one whose derivations the catalogue lists."""
        quantity: Quantity[Any] = Quantity(name, self, shape, phrase, symbol, doc, **more)
        self.quantities.append(quantity)
        return quantity

    def formula(
        self, name: str, shape: Shape, phrase: str, symbol: str, doc: str, *formulas: Formula, **more: Any
    ) -> Quantity[Any]:
        """Declare a quantity whose value and working come from the first of the formulas that applies."""
        return self.given(
            name,
            shape,
            phrase,
            symbol,
            doc,
            derivations=[lambda s: shape.held(that_applies(formulas, s).value(s))],
            working=lambda s: that_applies(formulas, s).working(s, name),
            **more,
        )

    def rule(
        self, name: str, shape: Shape, phrase: str, symbol: Any = "", **more: Any
    ) -> Callable[[Callable[..., T]], Quantity[T]]:
        """Declare a quantity that needs an algorithm, whose docstring is its entry in the reference."""

        def declare(function: Callable[..., T]) -> Quantity[T]:
            doc = " ".join((inspect.getdoc(function) or "").split())
            return self.given(name, shape, phrase, symbol, doc, derivations=[function], **more)

        return declare

    def intermediate(self, phrase: str = "", index: str = "", **more: Any) -> Callable[[Callable[..., T]], Quantity[T]]:
        """Declare a value that rules share but nobody can ask for. `index` has a letter for each of its indices."""

        def declare(function: Callable[..., T]) -> Quantity[T]:
            name = function.__name__ + "".join(f"[{letter}]" for letter in index)
            return Quantity(name, self, None, phrase, derivations=[function], **more)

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


@dataclass(eq=False, repr=False)
class Convention(Quantity[T]):
    """A choice on which courses disagree. It is a node like any other, so the graph knows which ones were used."""

    in_words: Callable[[T], str] = str
    mistakes: Callable[..., Mapping[str, str]] = lambda s: {}
    """The other settings that would tempt a student here, each with what one who used it has done."""
    settings: tuple[str, ...] = ()
    """Some that courses use, where it is a number and not one of a few words."""
