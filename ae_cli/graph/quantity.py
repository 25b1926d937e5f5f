"""A quantity: its name, its rule, and everything that the commands need to know about it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Dims
from ae_cli.formula.written import Entry
from ae_cli.graph.formulas import Formula
from ae_cli.graph.references import bound
from ae_cli.graph.shapes import ANY_VALUE, Grid, Shape, Vector
from ae_cli.graph.traits import AsGiven, InAClass, OnThePage, Topic
from ae_cli.graph.working import Line, Working
from ae_cli.support.errors import Missing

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
        return self.quantity.symbol and bound(
            self.quantity.name if self.quantity.shape else self.quantity.symbol, indices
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
    """A second route to the value, or a condition that it must meet. Its function gives None if it does not apply."""

    words: str
    function: Callable[..., Any]
    is_a_condition: bool = False


def always(*anything: Any) -> bool:
    return True


class Slip(NamedTuple):
    """A known mistake. Its function gives the value or the Formula that it leads to, or None if it cannot be made."""

    words: str
    function: Callable[..., Any]
    applies: Callable[..., object] = always


class Source(Protocol):
    def get(self, quantity: Quantity[Any], indices: tuple[Any, ...]) -> Any: ...


@dataclass(eq=False, repr=False)
class Quantity(AsGiven, OnThePage, InAClass, Generic[T]):
    """Each function in it takes the scope, and then the quantity's indices."""

    name: str
    family: Topic
    shape: Shape | None
    """None for an intermediate value, which has no address."""
    phrase: str = ""
    symbol: str = ""
    """In references, such as `z` or `hat(data)`."""
    doc: str = ""
    default: T = NO_DEFAULT
    rules: list[Callable[..., T]] = field(default_factory=list)
    """Each is tried when those before it lack an input."""
    formulas: list[Callable[..., Formula | T]] = field(default_factory=list)
    """What some of those evaluate."""
    working: Callable[..., Working] | None = None
    abridged: Callable[..., Working] | None = None
    """What a key has in place of that, as for a late step of an iteration."""
    routes: list[Route] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)

    formula: Node | None = None
    """Its definition, if the author made it."""
    steps: str = ""
    """What a step is called, if the first index counts steps that each need the one before."""
    is_ranked: bool = False
    """Whether its entries go by rank: the first, the second."""
    entry: Quantity[Any] | None = None
    """One of its entries, as a quantity with an index, if some may be known without the rest."""
    freedom: Freedom | None = None
    """The free choice that it shows, if it has more than one right value."""
    row_dims: Callable[..., Dims | None] | None = None
    """The axes along which each of its rows nests in formulas and output, as an image's do."""

    def __call__(self, s: Source, *indices: Any) -> T:
        value: T = s.get(self, indices)
        return value

    def __repr__(self) -> str:
        return self.name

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
    def is_one_formula(self) -> bool:
        """Whether its working is its rule, and no shortcut."""
        return self.working == self.working_of_its_formula

    @property
    def is_stepped(self) -> bool:
        """Whether its first index is the number of steps taken."""
        return "[t]" in self.name

    def as_rows(self, value: Any) -> Any:
        """For a formula that reads it point by point. A list with an entry for each point becomes a column."""
        return value.T if isinstance(self.shape, Vector) and self.shape.is_per_point else value

    def by_algorithm(self, function: F) -> F:
        """Add a rule that no formula states."""
        self.rules.append(function)
        return function

    def by_formula(self, function: F, shape: Shape | None = None) -> F:
        """Add a rule that gives a Formula, or else passes on a value that takes no step."""
        held = (shape or self.shape or ANY_VALUE).held

        def rule(s: Any, *indices: Any) -> Any:
            found = function(s, *indices)
            return held(found.value(s)) if isinstance(found, Formula) else found

        self.rules.append(rule)
        self.formulas.append(function)
        self.working = self.working or self.working_of_its_formula
        return function

    def _its_formula(self, s: Any, *indices: Any) -> Formula | None:
        """That of the first rule which has its inputs."""
        for function in self.formulas:
            with suppress(Missing):
                return found.evaluated(s) if isinstance(found := function(s, *indices), Formula) else None
        return None

    def working_of_its_formula(self, s: Any, *indices: Any) -> Working:
        if formula := self._its_formula(s, *indices):
            yield from formula.working(s, Key("", self, indices).reference, self.family.points)

    def worked(self, function: Callable[..., Working]) -> Callable[..., Working]:
        """Its step in a key, for an algorithm or a shortcut. What the function reads is worked before it."""
        self.working = function
        return function

    def route(self, words: str) -> Callable[[F], F]:
        """The function gives the value in another way, which a student may take too."""
        return partial(self._add_route, words, False)

    def satisfies(self, words: str) -> Callable[[F], F]:
        """The function says whether the value meets this condition."""
        return partial(self._add_route, words, True)

    def _add_route(self, words: str, is_a_condition: bool, function: F) -> F:
        self.routes.append(Route(words, function, is_a_condition))
        return function

    def replayed(self, s: Any, *indices: Any) -> list[Line]:
        """Its formulas with the scope's values in them, whatever a key would show of those."""
        return [item for item in self.working(s, *indices) if isinstance(item, Line)] if self.working else []

    def slip(self, words: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            self.slips.append(Slip(words, function))
            return function

        return register

    def add_slips(self, *formulas: Formula, when: Callable[..., object] = always) -> None:
        """Each says what the student did. Its text may read the rule's operands, and the true value as `right`."""
        self.slips += [Slip(str(each.says[0]), partial(_constant, each), when) for each in formulas]

    def add_slips_of_kinds(self, every: Iterable[Slip], own: Callable[..., Collection[Slip]]) -> Callable[[F], F]:
        """For slips that belong to an object of the problem, such as a layer. `own` gives those of this one's, and the
        function takes one before the scope, and makes it."""

        def is_own(slip: Slip, *arguments: Any) -> bool:
            return slip in own(*arguments)

        def register(make: F) -> F:
            self.slips += [
                Slip(each.words, partial(make, each), partial(is_own, each)) for each in dict.fromkeys(every)
            ]
            return make

        return register

    def with_slip(self, slip: Slip, s: Any, *indices: Any) -> Any:
        """Its value once the slip is made."""
        found = slip.function(s, *indices)
        if not isinstance(found, Formula):
            return found
        right = s.get(self, indices)
        operands = {"right": self.as_rows(right) if found.is_per_point else right, **found.operands}
        if not found.names <= operands.keys() and (rule := self._its_formula(s, *indices)):
            operands = rule.operands | operands
        return (self.shape or ANY_VALUE).held(found.adding(**operands).value(s))


def _constant(formula: Formula, *arguments: Any) -> Formula:
    return formula


@dataclass(eq=False, repr=False)
class Convention(Quantity[T]):
    """A choice on which courses disagree. It is a node like any other, so the graph knows which ones were used."""

    in_words: Callable[[T], str] = str
    mistakes: Callable[..., Mapping[str, str]] = lambda s: {}
    """The other settings that would tempt a student here, each with what one who used it has done."""
    settings: tuple[str, ...] = ()
    """Some that courses use, where it is a number and not one of a few words."""
