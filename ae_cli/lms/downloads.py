"""The attempts in a download of responses, oldest first."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from ae_cli.lms.exports import Export
from ae_cli.lms.layouts import Answers
from ae_cli.lms.people import Person, differ, shared_id
from ae_cli.lms.rows import unguarded
from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row, heading

_FINISHED = ("finished", "submitted")
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d %Y", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y")
_TIMES = ("%H:%M:%S", "%H:%M", "%I:%M %p", "%I:%M:%S %p")
_DAY_AND_TIME = re.compile(r"(?i)(.*?)[ T]([0-9]{1,2}:[0-9:]+(?: [ap]m)?).*")


class Slot(NamedTuple):
    """One question of a download, as one student met it."""

    column: int
    heading: str
    wording: str
    response: str


class Attempt(NamedTuple):
    person: Person
    row: Row
    slots: list[Slot]
    is_finished: bool
    moment: str = ""
    """Its number, or each reading of its time, in a form that sorts; empty if the file has neither."""
    stamp: str = ""
    """Its number or its time of day, which is the same however the file spells its dates."""


def _slots(export: Export, answers: Answers, row: Row, columns: dict[int, int | None]) -> Iterator[Slot]:
    for at, wording_at in columns.items():
        title = export.header.cell(at)
        if answers.wording:
            wording = "" if wording_at is None else row.cell(wording_at)
        else:
            wording = re.sub(f"^{answers.prefix}", "", title)
        if not answers.has_points_beside or row.cell(at) or row.cell(at + 1):
            yield Slot(at, title, wording, unguarded(row.cell(at)))


def answer_columns(export: Export) -> dict[int, int | None]:
    """Each with the column of its wording."""
    answers, columns = export.layout.answers, {}
    assert answers
    for at, title in enumerate(export.headings):
        is_in_its_place = not answers.follows or (at > 0 and export.headings[at - 1] == answers.follows)
        if is_in_its_place and at not in export.identity_columns and (match := re.fullmatch(answers.column, title)):
            columns[at] = export.column(answers.wording.format(*match.groups()))
    return columns


def _in_either_reading(moment: datetime) -> str:
    """Another download may leave it in doubt which is the day and which the month."""
    return f"{sorted((moment.day, moment.month))} {moment:%H:%M}"


def _moments(texts: Sequence[str]) -> Iterator[list[datetime]]:
    """Each way in which they all can be read."""
    parts = [_DAY_AND_TIME.fullmatch(" ".join(text.replace(",", " ").split())) for text in texts]
    plain = [f"{each[1]} {each[2]}" if each else "" for each in parts]
    for day in _DAYS:
        for time in _TIMES:
            with suppress(ValueError):
                yield [datetime.strptime(text, f"{day} {time}") for text in plain]


def _oldest_first(export: Export, attempts: list[Attempt], answers: Answers) -> list[Attempt]:
    """The file's own order settles a tie, a date that could be read both ways, and one that cannot be read."""
    attempts = attempts[::-1] if answers.is_newest_first else attempts
    numbered, timed = (export.column(export.layout.heading_for(field)) for field in ("attempt", "time"))
    if numbered is not None and all(each.row.cell(numbered).isdecimal() for each in attempts):
        numbers = [each.row.cell(numbered)[:9].zfill(9) for each in attempts]
        attempts = [each._replace(moment=number, stamp=number) for each, number in zip(attempts, numbers, strict=True)]
        return sorted(attempts, key=lambda each: each.moment)
    readings = [] if timed is None else list(_moments([each.row.cell(timed) for each in attempts]))
    if not readings:
        return attempts
    attempts = [
        each._replace(moment=" ".join(map(datetime.isoformat, moments)), stamp=_in_either_reading(moments[0]))
        for each, *moments in zip(attempts, *readings, strict=True)
    ]
    if any(moments == sorted(moments) for moments in readings):
        return attempts
    return [attempts[at] for at in sorted(range(len(attempts)), key=readings[0].__getitem__)]


def attempts_in(export: Export, other_columns: Collection[int] = ()) -> list[Attempt]:
    """Those that are not finished come last. Somebody who never started has none."""
    answers = export.layout.answers
    assert answers
    if not (columns := {at: wording for at, wording in answer_columns(export).items() if at not in other_columns}):
        hint = "download the responses (in Moodle, Results > Responses), not the grades"
        raise InputError("there are no answers in this file", export.header.place, hint)
    state, attempts = export.column(export.layout.heading_for("state")), []
    by_id: dict[str, Person] = {}
    for person, row in export.students:
        if differ(first := by_id.setdefault(heading(person.id), person), person):
            raise shared_id(first, person).at(row.place)
        said = _FINISHED[0] if state is None else heading(row.cell(state))
        if said not in ("", "-"):
            attempts.append(Attempt(person, row, list(_slots(export, answers, row, columns)), said in _FINISHED))
    finished = _oldest_first(export, [each for each in attempts if each.is_finished], answers)
    return finished + [each for each in attempts if not each.is_finished]
