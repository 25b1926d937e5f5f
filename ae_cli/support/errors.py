"""What goes wrong with a user's input, and where."""

import copy
from typing import NamedTuple, Self


class Place(NamedTuple):
    file: str
    line: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class InputError(Exception):
    """Bad input. `cause` says what is wrong, and `hint` what to do about it."""

    def __init__(self, cause: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(cause)
        self.cause, self.place, self.hint = cause, place, hint

    @property
    def message(self) -> str:
        return f"{self.cause}; {self.hint}" if self.hint else self.cause

    def at(self, place: Place | None) -> Self:
        """This error, blamed on `place` unless a nearer place is already known."""
        if self.place:
            return self
        located = copy.copy(self)
        located.place = place
        return located

    def after(self, words: str) -> Self:
        """This error, with words before its cause."""
        return type(self)(f"{words} {self.cause}", self.place, self.hint)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class Misfit(InputError):
    """A value is not of the kind that is wanted. The cause starts at its verb, for the caller to name the value."""

    def of(self, name: str, place: Place | None = None) -> InputError:
        return InputError(f"`{name}` {self.cause}", self.place or place, self.hint)


class NoValue(InputError):
    """This problem has no value for what was wanted. An extra, such as a second route or a figure, may go without it.

    Shapes that do not fit in an operation are no such error, so a fault in one of our own formulas is not hidden.
    """


class Unsuited(NoValue):
    """A rule refuses the givens as they stand."""


class Missing(NoValue):
    """The givens do not determine a quantity."""


class Inapplicable(NoValue):
    """A quantity has no meaning for this problem."""


class Circular(NoValue):
    """A quantity is defined through itself."""


class Contradicted(InputError):
    """A given is not what the others make it."""

    outright = ""
    """Its name, if they make it so without reading it."""


class Undefined(NoValue):
    """An operation has no real value, such as 1/0."""


class CannotTell(NoValue):
    """Two expressions can be shown neither equal nor different."""


class PartlyTrue(InputError):
    """An ordering of a list holds for some of its entries and not for others."""


class PastLimit(NoValue):
    """The work asked for is beyond a stated limit."""


class blaming:
    """An InputError that leaves the block is blamed on `place`, unless it knows a nearer one."""

    def __init__(self, place: Place | None) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            raise error.at(self._place) from None
