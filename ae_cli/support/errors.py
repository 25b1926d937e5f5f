"""What goes wrong with a user's input, and where."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self


class Place(NamedTuple):
    file: str
    line: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class InputError(Exception):
    """Bad input. The message names the cause and the mend."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place

    def at(self, place: Place | None) -> Self:
        """This error, blamed on `place` unless a nearer place is already known."""
        return self if self.place else type(self)(self.message, place)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class Missing(InputError):
    """The givens do not determine a quantity."""


class Inapplicable(InputError):
    """A quantity has no meaning for this problem."""


class Circular(InputError):
    """A quantity is defined through itself."""


class Undefined(InputError):
    """An operation has no real value, such as 1/0."""


class CannotTell(InputError):
    """Two expressions can be shown neither equal nor different."""


class PartlyTrue(InputError):
    """An ordering of a list holds for some of its entries and not for others."""


class PastLimit(InputError):
    """The work asked for is beyond a stated limit."""


@contextmanager
def blaming(place: Place | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.at(place) from None
