"""What can be said of an answer."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ae_cli.support.text import listed


class Verdict(StrEnum):
    correct = "correct"
    carried = "carried"
    slip = "slip"
    wrong = "wrong"
    blank = "blank"
    unreadable = "unreadable"
    manual = "manual"

    @property
    def earns_marks(self) -> bool:
        return self in (Verdict.correct, Verdict.carried)


class Judgement(NamedTuple):
    verdict: Verdict
    note: str = ""
    needs_review: bool = False
    """Whether a wrong answer is near enough, or unsure enough, for the instructor to look at."""
    sources: tuple[str, ...] = ()
    """The questions that a carried answer follows from."""
    numbers: tuple[float, ...] = ()
    """Roughly what was written, where that is not right."""


def carried_from(sources: Sequence[str]) -> Judgement:
    return Judgement(Verdict.carried, f"follows from their {listed(sources)}", sources=tuple(sources))
