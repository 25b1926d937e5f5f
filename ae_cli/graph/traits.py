"""What a quantity may have beyond its rule. All is optional, and each function takes the scope and any indices."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ae_cli.graph.working import POINTS, Series, Statement

Words: TypeAlias = Callable[..., str | None]


class Invariant(NamedTuple):
    """What about a value a variant must keep. `words` completes `keep this as in the original:`."""

    words: str
    pattern: object


@dataclass(init=False, repr=False, eq=False, kw_only=True)
class AsGiven:
    """What the loader asks of a quantity that a file gives."""

    spellings: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    """Other forms of the same given, which a part no longer inherits once it gives this one."""
    is_open: Callable[..., bool] = lambda s: False
    """Whether its rule has nothing to go on here, so that a given value contradicts nothing."""
    is_an_input: Callable[..., bool] = lambda s: False
    """Whether no weight bears on it here, so that a given value still holds once the weights have moved."""
    is_last_resort: bool = False
    """Whether it only stands in for what the file leaves out, so that no given is held to agree with it."""
    validators: list[Callable[..., None]] = field(default_factory=list)
    warning: Words | None = None
    statements: Callable[..., Iterable[Statement]] | None = None

    def validated(self, function: Callable[..., None]) -> Callable[..., None]:
        """The function raises Unsuited if the given contradicts the rest, or can reach nothing."""
        self.validators.append(function)
        return function

    def warned(self, function: Words) -> Words:
        """The function gives what `ae check` should tell the author."""
        self.warning = function
        return function

    def stated(self, function: Callable[..., Iterable[Statement]]) -> Callable[..., Iterable[Statement]]:
        """How a given that is a structure is listed."""
        self.statements = function
        return function


@dataclass(init=False, repr=False, eq=False, kw_only=True)
class OnThePage:
    """What a table, a key or a worksheet says of it."""

    heading: str = ""
    """What its column is called in a table of points or of steps, if not by its address."""
    question: str = ""
    """For a word: what a student is to say, where its phrase and its options will not do."""
    choice: str = ""
    """Which of the right values is ours, for a worksheet that builds on it, or a quiz that can take only one."""
    symbol_here: Callable[..., str] | None = None
    """Gives a symbol that suits this problem better than the usual one."""
    title: Words | None = None
    comment: Words | None = None
    definition: Words | None = None

    def titled(self, function: Words) -> Words:
        """The function gives a phrase that suits this problem better than `phrase`."""
        self.title = function
        return function

    def commented(self, function: Words) -> Words:
        """The function gives a plain sentence that any output of the value should carry."""
        self.comment = function
        return function

    def defined(self, function: Words) -> Words:
        """The function gives a sentence in Markdown that a student needs before using it."""
        self.definition = function
        return function


@dataclass(init=False, repr=False, eq=False, kw_only=True)
class InAClass:
    """How it is marked, and what a variant must keep of it."""

    is_update: bool = False
    """Whether it is the previous step's value plus a change, so that an answer is judged on the change."""
    rejects_initial_value: bool = False
    """Whether its value at step 0 is a wrong answer however close: 0.25 for a loss that has fallen to 0.249875."""
    is_a_set: bool = False
    """Whether a student may list its entries in any order."""
    may_be_zero: bool = False
    """Whether all zeros is an ordinary value for it, which can follow from an earlier error."""
    lesson: Callable[..., Invariant | None] | None = None

    def teaches(self, function: Callable[..., Invariant | None]) -> Callable[..., Invariant | None]:
        self.lesson = function
        return function


@dataclass(eq=False, repr=False)
class Topic:
    """What the quantities of one family share."""

    name: str
    recomputed_on_override: bool = False
    """Whether its rules are evaluated again with other weights or points, as after a step of descent."""
    points: Series = POINTS
    """The table that a formula's working has for the other points."""
    step_heading: str = "Step"
    step_label: Callable[..., str] = lambda s, t: ""
    """What moved at a step, for a table that has a row for each."""
    row_heading: str = ""
    """If its quantities share an index that is no step, what their table calls it."""
    row_label: Callable[..., str] = lambda s, index: str(index)
