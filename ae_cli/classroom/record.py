"""One student's record: what they handed in, and what markers typed. Nothing is ever taken out of it.

Two copies of a record merge by taking each other's entries, so to take an entry in twice changes nothing.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, Self

from ae_cli.classroom.spreadsheets import is_same_cell
from ae_cli.lms.people import Person

BY_HAND, VERDICT, FOR_COMMENTS = ".marks", ".verdict", ".comments"


@dataclass(frozen=True)
class HandIn:
    """A row of a sheet, or an attempt at a system's quiz."""

    answers: Mapping[str, str]
    """By question, with an empty text for each that it left blank."""
    sheet: str = ""
    first_seen: str = ""
    is_whole: bool = False
    """Whether its blanks count, as those of a system's attempt do."""
    moment: str = ""
    """Its number, or when it was submitted, in a form that sorts. A date such as 10/1/2026 has both its readings."""
    stamp: str = ""
    """What tells it from another attempt with the same answers."""
    drawn: Mapping[str, str] = field(default_factory=dict)
    """The code of the variant that a quiz drew, by problem."""
    picked: Sequence[str] = ()
    """The questions that were answered from a drop-down."""
    stale: Sequence[str] = ()
    """The questions whose cell is as it was when that sheet was last taken in, and so is no news."""
    settled: Mapping[str, str] = field(default_factory=dict)
    """The verdicts on answers that a spreadsheet ruined in a marks file of 0.2.0, which had no other copy."""

    def covers(self, other: "HandIn") -> bool:
        """Whether the other says nothing that this did not."""
        # Where this is a row as it came, the same row has the same blanks.
        stated = {name: text for name, text in other.answers.items() if text or other.is_whole or self.first_seen}
        is_another_attempt = self.stamp and other.stamp and _in_any_zone(self.stamp) != _in_any_zone(other.stamp)
        if is_another_attempt or not other.drawn.items() <= self.drawn.items():
            return False
        return all(is_same_cell(self.answers.get(name, ""), text) for name, text in stated.items())

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(
            self,
            answers={names.get(name, name): text for name, text in self.answers.items()},
            picked=[names.get(name, name) for name in self.picked],
            stale=[names.get(name, name) for name in self.stale],
            settled={names.get(name, name): verdict for name, verdict in self.settled.items()},
        )


class Edit(NamedTuple):
    """What a marker typed into one cell."""

    id: str
    column: str
    text: str
    replaces: Sequence[str] = ()
    """The ids of the edits that the marker could see there, and typed over."""
    answer: str = ""
    """For a mark or a correction, the answer that it is for."""
    verdict: str = ""
    worth: str = ""
    """For a mark, that answer's verdict and the question's marks at the time."""
    sheet: str = ""
    """The response sheet or the marker's copy that it came in, if it was not typed into the marks file itself."""


def edit_id(*what: object) -> str:
    return hashlib.sha256(ascii(what).encode()).hexdigest()[:10]


def typed_edit(column: str, text: str, over: Iterable[Edit] = (), **context: str) -> Edit:
    """Its id is the same in every copy of the file where the same was typed over the same."""
    replaces = [each.id for each in over]
    return Edit(edit_id(column, text, replaces, context.get("answer")), column, text, replaces, **context)


def renamed_column(column: str, names: Mapping[str, str]) -> str:
    for end in ("", BY_HAND, VERDICT, FOR_COMMENTS):
        if column.endswith(end) and column.removesuffix(end) in names:
            return names[column.removesuffix(end)] + end
    return column


@dataclass(frozen=True)
class Record:
    person: Person
    hand_ins: Sequence[HandIn] = ()
    """Oldest first."""
    edits: Sequence[Edit] = ()
    mistyped_as: Sequence[str] = ()
    """The unknown ids that this student's answers first came under."""
    is_unfinished: bool = False
    """Whether they began an attempt that they did not finish."""

    def standing(self, column: str) -> list[Edit]:
        """The edits of a cell that nobody has typed over. Two that differ are a clash."""
        edits = [each for each in self.edits if each.column == column]
        replaced = {other for each in edits for other in each.replaces}
        return [each for each in edits if each.id not in replaced]

    def standing_for(self, column: str, answer: str) -> list[Edit]:
        return [
            each
            for each in self.standing(column)
            if is_same_cell(each.answer, answer) or is_same_cell(answer, each.answer)
        ]

    def texts(self, column: str) -> list[str]:
        return [*dict.fromkeys(each.text for each in self.standing(column) if each.text)]

    def with_edits(self, edits: Iterable[Edit]) -> Self:
        known = {each.id: each for each in self.edits}
        return replace(self, edits=[*self.edits, *{each.id: each for each in edits if each.id not in known}.values()])

    def with_hand_ins(self, arriving: Sequence[HandIn]) -> Self:
        """`arriving` is one file's, oldest first. Each that is known already tells where those before it belong."""
        unmatched, known = list(self.hand_ins), list[HandIn | None]()
        for new in arriving:
            known.append(next((old for old in unmatched if old.covers(new)), None))
            unmatched = [old for old in unmatched if old is not known[-1]]
        hand_ins = list(self.hand_ins)
        for at, new in enumerate(arriving):
            if known[at] is None:
                later = (
                    position
                    for position, old in enumerate(hand_ins)
                    if any(old is each for each in known[at:]) or _is_later(old, new)
                )
                # One with no date is from a marks file of an earlier release, and so is older than any other.
                hand_ins.insert(next(later, len(hand_ins)) if new.first_seen else 0, new)
        return replace(self, hand_ins=hand_ins)

    def merged(self, other: "Record") -> Self:
        return replace(
            self.with_hand_ins(other.hand_ins).with_edits(other.edits),
            person=self.person.with_details_of(other.person),
            mistyped_as=[*dict.fromkeys([*self.mistyped_as, *other.mistyped_as])],
            is_unfinished=self.is_unfinished or other.is_unfinished,
        )

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With some questions under other names."""
        return replace(
            self,
            hand_ins=[each.renamed(names) for each in self.hand_ins],
            edits=[each._replace(column=renamed_column(each.column, names)) for each in self.edits],
        )


def _in_any_zone(stamp: str) -> str:
    """Less its hour, which a system writes in the time zone of whoever downloads it."""
    return re.sub(" [0-9]+:", " ", stamp)


def _is_later(one: HandIn, other: HandIn) -> bool:
    """However their dates are read. A time cannot be set against an attempt's number, which has another length."""
    mine, theirs = one.moment.split(" "), other.moment.split(" ")
    pairs = zip(mine, theirs, strict=True) if len(mine) == len(theirs) else product(mine, theirs)
    return all(len(first) == len(second) and first > second for first, second in pairs)
