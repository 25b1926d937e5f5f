"""The scores of a marks file, put into a system's gradebook."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from ae_cli.classroom import amounts, unsealed
from ae_cli.classroom.columns_of_marks import ADJUST, CODES, KEPT, OUT_OF, SCORE, TO_REVIEW, TOTALS
from ae_cli.classroom.homework import Homework
from ae_cli.classroom.marks_file import MarksRow, read_marks, require_a_marks_file
from ae_cli.classroom.record import BY_HAND, Record
from ae_cli.lms.exports import Export
from ae_cli.lms.gradebooks import GradeColumn
from ae_cli.lms.people import Directory, Person, weak_matches
from ae_cli.lms.rows import read_sheet
from ae_cli.support import limits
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


def _amount(row: MarksRow, column: str) -> Fraction:
    text = row.written.get(column, "").replace(",", ".")
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,15})?", text):
        raise InputError(f"`{column}` is {quoted(text)}", row.place, hint="run `ae mark` again")
    return Fraction(text)


def _has_marks(row: MarksRow) -> bool:
    """An earlier release gave 0 to those who were absent, or whose row was empty."""
    return bool(row.written.get(SCORE)) and bool(row.record.hand_ins or row.written[SCORE].strip("0.,") or row.seal)


def _refuse_what_is_not_counted(row: MarksRow) -> None:
    questions = unsealed.questions_in(row.written)
    for edit in row.typed:
        column = edit.text.partition(":")[0] if edit.column == KEPT else edit.column
        if column in (*TOTALS, ADJUST) or column.removesuffix(BY_HAND) in questions:
            hint = "run `ae mark` again, so that the score counts it"
            raise InputError(f"{quoted(column)} was changed here after marking", row.place, hint)


def _refuse_a_changed_homework(rows: Sequence[MarksRow], folder: Path) -> None:
    """Where the homework can still be found from the marks file."""
    sealed = [(row, row.seal) for row in rows if row.seal]
    path = next((each.path for _, seal in sealed for each in seal.terms.problems.values()), "")
    if not path or not (folder / path).exists():
        return
    homework = Homework(folder / path, folder)
    for row, seal in sealed:
        drawn = homework.drawn_from(seal.cells.get(CODES, "").split())
        if homework.digest(seal.record.person.id, drawn) != seal.terms.digest:
            raise InputError(f"{folder / path} has changed since these marks", row.place, "run `ae mark` again")


def _marked_students(request: Request) -> tuple[dict[Person, MarksRow], list[Record]]:
    """With the records of those who have no score."""
    place = Place(str(request.marks))
    if request.marks.suffix.lower() == ".xlsx":
        raise InputError("a marks file is CSV", place, "save it as CSV UTF-8, and run `ae mark` again")
    table = require_a_marks_file(read_table(request.marks, limits.RESPONSE_BYTES))
    rows = list(read_marks(table, Directory()).rows.values())
    for row in rows:
        _refuse_what_is_not_counted(row)
    marked = {row.record.person: row for row in rows if _has_marks(row)}
    _refuse_a_changed_homework([*marked.values()], request.marks.parent)
    waiting = [person.id for person, row in marked.items() if row.written.get(TO_REVIEW)]
    if waiting and not request.despite_review:
        raise InputError(
            f"answers await your review, from {', '.join(elided_words(waiting, 6))}",
            place,
            "mark them and run `ae mark` again, or give `--force` to send them as they stand",
        )
    return marked, [row.record for row in rows if not _has_marks(row)]


def _named(words: str, people: list[Person]) -> Iterator[str]:
    if people:
        yield f"{words}: {', '.join(each.described for each in people)}."


def upload(request: Request) -> Upload:
    records, unscored = _marked_students(request)
    export = Export(read_sheet(request.gradebook), request.id_title)
    column = GradeColumn(export, request.column)
    export.refuse_repeats("remove one, or tell them apart with `--id`")
    rows, points = dict(export.students), Fraction(str(request.points)) if request.points else column.points()
    directory = Directory(rows)
    matches = directory.matches(list(records))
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
    excused = [each for each in scores if column.is_excused(rows[each])]
    scores = {person: score for person, score in scores.items() if person not in excused}
    notices = [_scaling(points, _amount(records[next(iter(matches))], OUT_OF)), *weak_matches(matches)]
    if request.points:
        notices += _other_points(column, Fraction(str(request.points)))
    notices += _named("Their grade is replaced", [each for each in scores if column.has_a_grade(rows[each])])
    notices += _named("Excused in the gradebook, so left as they are", excused)
    let_off = [each.person for each in unscored if each.texts(ADJUST) == [amounts.EXCUSED]]
    notices += _named("Excused in the marks file, so excuse them in the gradebook too", let_off)
    unknown = [each.person for each in unscored if each.hand_ins and each.person not in let_off]
    notices += _named("Their answers are not marked, as `flags` explains", unknown)
    spoken_of = {*scores, *excused, *(match.person for match in directory.matches(let_off).values())}
    absent = [person for person in rows if person not in spoken_of]
    notices += _named("Marked, but not in the gradebook", [person for person in records if person not in matches])
    notices += _named("No marks, so left out", [each for each in absent if not column.has_a_grade(rows[each])])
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
