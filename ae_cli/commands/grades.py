"""The scores of a marks file, put into a system's gradebook."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from ae_cli.commands.mark.earlier import OUT_OF, SCORE, TO_REVIEW, VERDICT, Record, is_marks_file, read_marks
from ae_cli.commands.mark.homework import BY_HAND
from ae_cli.lms.exports import Export
from ae_cli.lms.gradebooks import GradeColumn
from ae_cli.lms.people import Directory, Person, weak_matches
from ae_cli.lms.rows import read_sheet
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import read_table
from ae_cli.support.text import counted, elided_words, quoted


class Request(NamedTuple):
    marks: Path
    gradebook: Path
    column: str | None = None
    points: float | None = None
    id_title: str | None = None
    despite_review: bool = False


class Upload(NamedTuple):
    content: bytes
    headings: list[str]
    students: int
    title: str
    notices: list[str]


def _amount(record: Record, title: str) -> Fraction:
    text = record.cell(title).replace(",", ".")
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,15})?", text):
        raise InputError(f"`{title}` is {quoted(text)}", record.place, hint="run `ae mark` again")
    return Fraction(text)


def _is_marked(record: Record) -> bool:
    """Not if they were absent, or had no variant."""
    return any(cell for (title, _), cell in record.cells.items() if title.endswith(VERDICT))


def _refuse_what_is_not_counted(record: Record) -> None:
    titles = [title for title, _ in record.cells if title in (SCORE, OUT_OF, TO_REVIEW) or title.endswith(BY_HAND)]
    if edited := next(filter(record.is_edited, titles), None):
        hint = "run `ae mark` again, so that the score counts it"
        raise InputError(f"{quoted(edited)} was changed here after marking", record.place, hint)


def _marked_students(request: Request) -> dict[Person, Record]:
    place = Place(str(request.marks))
    if request.marks.suffix.lower() == ".xlsx":
        raise InputError("a marks file is CSV", place, "save it as CSV UTF-8, and run `ae mark` again")
    if not is_marks_file(read_table(request.marks)):
        raise InputError("this is not a marks file", place, "write one first, with `ae mark … -o marks.csv`")
    marks = read_marks(request.marks, Directory())
    records = {person: marks.students[person.id] for person in marks.people}
    for record in records.values():
        _refuse_what_is_not_counted(record)
    waiting = [person.id for person, record in records.items() if record.cell(TO_REVIEW) and _is_marked(record)]
    if waiting and not request.despite_review:
        raise InputError(
            f"answers await your review, from {', '.join(elided_words(waiting, 6))}",
            place,
            "mark them and run `ae mark` again, or give `--force` to send them as 0",
        )
    return {person: record for person, record in records.items() if _is_marked(record)}


def _named(words: str, people: list[Person]) -> Iterator[str]:
    if people:
        yield f"{words}: {', '.join(each.described for each in people)}."


def upload(request: Request) -> Upload:
    records = _marked_students(request)
    export = Export(read_sheet(request.gradebook), request.id_title)
    column = GradeColumn(export, request.column)
    export.refuse_repeats("remove one, or tell them apart with `--id`")
    rows, points = dict(export.students), Fraction(str(request.points)) if request.points else column.points()
    matches = Directory(rows).matches(list(records))
    if not matches:
        cause = f"none of the {counted(len(records), 'student')} in {request.marks} is here"
        raise InputError(cause, export.header.place, "name the column that has their ids with `--id`")
    scores: dict[Person, Fraction] = {}
    for person, (listed, _) in matches.items():
        record = records[person]
        if listed in scores:
            raise InputError(f"this row and another are both {listed.described}", record.place, "remove one")
        score, out_of = _amount(record, SCORE), _amount(record, OUT_OF)
        scores[listed] = score * points / out_of if points and out_of else score
    notices = [_scaling(points, _amount(records[next(iter(matches))], OUT_OF)), *weak_matches(matches)]
    if request.points:
        notices += _other_points(column, Fraction(str(request.points)))
    notices += _named("Their grade is replaced", [each for each in scores if column.has_a_grade(rows[each])])
    absent = [person for person in rows if person not in scores]
    notices += _named("Marked, but not in the gradebook", [person for person in records if person not in matches])
    notices += _named("No marks, so left empty", [each for each in absent if not column.has_a_grade(rows[each])])
    notices += _named("No marks, so their grade stays", [each for each in absent if column.has_a_grade(rows[each])])
    with request.gradebook.open("rb") as file:
        encoding = "utf-8-sig" if file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8 else "utf-8"
    return Upload(column.filled(scores, encoding), column.headings, len(scores), column.title, notices)


def _other_points(column: GradeColumn, asked: Fraction) -> Iterator[str]:
    with suppress(InputError):
        if (stated := column.points()) and stated != asked:
            yield f"The gradebook has this column out of {float(stated):g}: leave `--points` out to go by that."


def _scaling(points: Fraction | None, out_of: Fraction) -> str:
    if points is None:
        return (
            f"The scores are out of {float(out_of):g}. This export does not say what the column is out of: "
            "if that differs, give `--points`."
        )
    return f"The scores are out of {float(points):g}" + (
        "." if points == out_of else f", scaled from {float(out_of):g}."
    )
