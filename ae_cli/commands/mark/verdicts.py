"""What can be said of an answer."""

from enum import StrEnum
from typing import NamedTuple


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
