"""A marked class as the table that a person opens, and as JSON."""

import json
from collections.abc import Iterator
from pathlib import Path

from ae_cli.classroom import unsealed
from ae_cli.classroom.columns_of_marks import (
    ADJUST,
    CODES,
    COMMENTS,
    FLAGS,
    KEPT,
    NOTES,
    OURS,
    OUT_OF,
    SCORE,
    SEAL,
    TO_REVIEW,
    TOTALS,
    heading_of,
    numbered,
)
from ae_cli.classroom.marked_class import MarkedClass
from ae_cli.classroom.record import BY_HAND, VERDICT
from ae_cli.classroom.scoring import Student
from ae_cli.classroom.seal import Seal
from ae_cli.lms.layouts import is_a_heading_for
from ae_cli.lms.rows import STUDENT
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import as_csv
from ae_cli.support.text import natural_order, quoted

# Excel cuts a cell off at 32,767 characters.
_LONGEST_CELL = 30_000


def require_writable(output: Path) -> None:
    if output.suffix.lower() != ".csv":
        raise InputError("the marks are written as CSV", Place(str(output)), hint="end the name in .csv")
    for lock in (f"~${output.name}", f".~lock.{output.name}#"):
        if output.with_name(lock).exists():
            hint = f"save and close it, and run this again; if it is not open, remove {lock}"
            cause = "this file is open in a spreadsheet, which may hold marks that are not saved"
            raise InputError(cause, Place(str(output)), hint)


def _notes(student: Student) -> Iterator[str]:
    for name, answer in student.answers.items():
        if answer.response != answer.handed_in and answer.handed_in:
            yield f"{name}: corrected from {quoted(answer.handed_in)}"
        if answer.judgement.note:
            yield f"{name}: {answer.judgement.note}"


def results(student: Student) -> dict[str, str]:
    """The cells that follow from the record and the homework."""
    cells = {
        SCORE: spelling.brief(student.score) if student.has_marks else "",
        OUT_OF: spelling.brief(student.out_of),
        TO_REVIEW: "; ".join(student.to_review),
        FLAGS: " ".join(student.flags),
        NOTES: "; ".join(_notes(student)),
        CODES: " ".join(student.counted.drawn.values()),
    }
    for name, answer in student.answers.items():
        cells[name] = answer.response
        cells[name + VERDICT] = "" if student.is_absent or student.is_unknown else answer.judgement.verdict.value
        cells[name + BY_HAND] = answer.by_hand.cell if answer.by_hand else ""
    return cells


def _cells(student: Student) -> dict[str, str]:
    record = student.record
    cells = {
        each.column: ("; " if each.column == KEPT else " | ").join(record.texts(each.column)) for each in record.edits
    }
    if student.adjustments[1:]:
        cells[ADJUST] = f"clash: {' or '.join(each or 'none' for each in student.adjustments)}"
    # So that a person can see who it is. What a column already says is not said again.
    filled = [heading_of(column) for column, cell in cells.items() if cell]
    cells |= {
        field: text
        for field, text in student.person.details.items()
        if not any(is_a_heading_for(field, each) for each in filled)
    }
    # The answers to questions that have since been removed stay in sight.
    cells = dict(student.counted.answers) | cells | results(student)
    return {column: cell for column, cell in {STUDENT: student.id, **cells}.items() if cell}


def _row(marked: MarkedClass, student: Student) -> dict[str, str]:
    cells, answers = _cells(student), student.answers
    terms = marked.homework.terms(student.id, student.counted.drawn, marked.attempt)
    scores = {name: spelling.brief(answer.score) for name, answer in answers.items()}
    handed_in = {name: answer.handed_in for name, answer in answers.items() if answer.handed_in != answer.response}
    seal = Seal(student.record, terms, cells, scores, handed_in).text()
    starts = range(0, len(seal), _LONGEST_CELL)
    return cells | {numbered(SEAL, at): seal[start : start + _LONGEST_CELL] for at, start in enumerate(starts)}


def marks_as_csv(marked: MarkedClass) -> bytes:
    rows = [*(_row(marked, student) for student in marked.everybody), *marked.earlier.other_rows]
    filled = dict.fromkeys(column for row in rows for column, cell in row.items() if cell)
    by_question = [name + end for name in marked.homework.worths for end in ("", VERDICT, BY_HAND)]
    kept = [KEPT] if KEPT in filled else []
    for_the_program = [column for column in filled if heading_of(column) in (CODES, SEAL)]
    last = [*TOTALS, FLAGS, ADJUST, COMMENTS, *kept, *by_question, NOTES, *sorted(for_the_program, key=natural_order)]
    asked = [*unsealed.questions_in(marked.columns), *(each.name for each in marked.homework.asked)]
    gone = {name + end for name in asked for end in ("", VERDICT, BY_HAND, ".note", ".score")}
    empty = [column for column in marked.columns if heading_of(column) not in ("", *OURS) and column not in gone]
    theirs = [column for column in dict.fromkeys([*marked.columns, *filled]) if column in filled or column in empty]
    columns = [*dict.fromkeys([STUDENT, *(column for column in theirs if column not in last), *last])]
    return as_csv([[*map(heading_of, columns)], *([row.get(column, "") for column in columns] for row in rows)])


def marks_as_json(marked: MarkedClass) -> str:
    def amount(x: Number) -> int | float:
        return int(x.value.p) if x.value.q == 1 else float(spelling.brief(x))

    students = {
        student.id: {
            "score": amount(student.score),
            "out_of": amount(student.out_of),
            "adjust": amount(student.adjustment),
            **student.person.details,
            "first_seen": [each.first_seen or None for each in student.record.hand_ins],
            "flags": student.flags,
            "to_review": student.to_review,
            "answers": {
                name: {
                    "verdict": answer.judgement.verdict,
                    "note": answer.judgement.note,
                    "score": amount(answer.score),
                    "by_hand": answer.is_by_hand,
                }
                for name, answer in student.answers.items()
            },
        }
        for student in marked.students
    }
    lists = {
        kind: [each.id for each in marked.everybody if getattr(each, f"is_{kind}")]
        for kind in ("absent", "excused", "unknown")
    }
    return json.dumps({"students": students, **lists, "conventions": marked.homework.conventions})
