"""The marks as a CSV file, which keeps whatever the instructor adds to it, and as JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ae_cli.commands.mark.earlier import (
    CODES,
    COMMENTS,
    FLAGS,
    KEPT,
    NOTES,
    OUT_OF,
    SCORE,
    SEAL,
    TO_REVIEW,
    TOTALS,
    VERDICT,
    Record,
    hashed,
    homework_hashes,
    sealed,
)
from ae_cli.commands.mark.homework import BY_HAND
from ae_cli.commands.mark.sheet import MarkedSheet, Student
from ae_cli.commands.mark.submissions import Title
from ae_cli.commands.mark.verdicts import Verdict
from ae_cli.commands.mark.wrappings import is_a_date
from ae_cli.lms.layouts import is_a_heading_for
from ae_cli.lms.rows import STUDENT
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import as_csv
from ae_cli.support.text import listed

# The first release had these for each question.
_DROPPED = (".note", ".score")
_AS_THE_FIRST_RELEASE_NOTED = re.compile(r"`|its? |this |the sign|a power of ten|follows from their")
_ERROR_OR_EXPONENT = re.compile(r"#.*|Err:.*|.*E[-+][0-9]+")


def require_writable(output: Path) -> None:
    if output.suffix.lower() != ".csv":
        raise InputError("the marks are written as CSV", Place(str(output)), hint="end the name in .csv")
    for lock in (f"~${output.name}", f".~lock.{output.name}#"):
        if output.with_name(lock).exists():
            hint = f"save and close it, and run this again; if it is not open, remove {lock}"
            raise InputError(
                "this file is open in a spreadsheet, which may hold marks that are not saved", Place(str(output)), hint
            )


def has_the_same_scores(sheet: MarkedSheet) -> bool:
    records = sheet.earlier.students
    return all(
        each.id in records and records[each.id].had(SCORE, spelling.brief(each.score)) for each in sheet.students
    )


def _results(student: Student) -> dict[str, str]:
    """The cells that are worked out afresh at every run."""
    is_marked = not (student.is_absent or student.is_unknown)
    notes = (f"{name}: {answer.judgement.note}" for name, answer in student.answers.items() if answer.judgement.note)
    cells = {SCORE: "" if student.is_unknown else spelling.brief(student.score), OUT_OF: spelling.brief(student.out_of)}
    cells |= {TO_REVIEW: "; ".join(student.to_review), FLAGS: " ".join(student.flags), NOTES: "; ".join(notes)}
    return cells | {
        name + VERDICT: each.judgement.verdict if is_marked else "" for name, each in student.answers.items()
    }


def _is_a_spreadsheets_doing(cell: str) -> bool:
    return is_a_date(cell) or bool(_ERROR_OR_EXPONENT.fullmatch(cell))


def typed_over(student: Student, record: Record | None) -> Iterator[str]:
    """What the instructor typed into cells that are about to be worked out afresh."""
    if record is None:
        return
    for title, now in _results(student).items():
        if record.cell(title) not in ("", now) and record.is_edited(title):
            yield f"{title}: {record.cell(title)}"
    for name, answer in student.answers.items():
        typed = record.cell(name)
        if typed not in ("", answer.response) and record.is_edited(name) and not _is_a_spreadsheets_doing(typed):
            yield f"{name}: {typed}"
        note = record.cell(f"{name}.note")
        is_ours = record.cell(name + VERDICT) in (Verdict.wrong, Verdict.carried, Verdict.unreadable)
        if note not in ("", answer.judgement.note) and not (is_ours and _AS_THE_FIRST_RELEASE_NOTED.match(note)):
            yield f"{name}.note: {note}"


def _details_lacking(student: Student, cells: Mapping[Title, str]) -> dict[Title, str]:
    """So that `ae grades` can find the student in any system. What a column already says is not said again."""
    filled = [title for (title, _), cell in cells.items() if cell]
    details = student.person.details.items()
    return {(field, 0): text for field, text in details if not any(is_a_heading_for(field, each) for each in filled)}


class _Layout:
    def __init__(self, sheet: MarkedSheet) -> None:
        self.sheet = sheet
        self.by_question = [name + end for name in sheet.questions for end in ("", VERDICT, BY_HAND)]
        dropped = [name + end for name in sheet.questions for end in _DROPPED]
        self.ours = {STUDENT, *TOTALS, FLAGS, NOTES, COMMENTS, KEPT, CODES, SEAL, *self.by_question, *dropped}
        self.is_sealed = (SEAL, 0) in sheet.earlier.titles
        self.homework_hashes = homework_hashes(sheet.homework.identities)

    def renamed(self, title: Title) -> Title:
        """A column of a response sheet must not pass for one of ours, nor a student's words for the instructor's."""
        return (f"{title[0]} (yours)", title[1]) if title[0] in self.ours or is_for_comments(title[0]) else title

    def passed(self, student: Student) -> dict[Title, str]:
        """If the responses were themselves a marks file, only the instructor's own columns of it."""
        if {SCORE, OUT_OF, TO_REVIEW} <= {title for title, _ in student.others}:
            theirs = (title for title in student.others if title[0] not in self.ours - {COMMENTS, KEPT})
            return {title: student.others[title] for title in theirs}
        return {self.renamed(title): cell for title, cell in student.others.items()}

    def recorded(self, record: Record) -> dict[Title, str]:
        """The instructor's columns. In a file with no seal, `flags` and `notes` are theirs too."""
        theirs = () if self.is_sealed else (FLAGS, NOTES)
        kept = {
            title: cell
            for title, cell in record.cells.items()
            if title[1] or title[0] not in self.ours - {COMMENTS, KEPT}
        }
        return kept | {self.renamed((title, 0)): record.cell(title) for title in theirs if (title, 0) in record.cells}

    def row(self, student: Student) -> dict[Title, str]:
        record = self.sheet.earlier.students.get(student.id)
        written = _results(student)
        for name, answer in student.answers.items():
            written |= {name: answer.response, name + BY_HAND: answer.by_hand.cell if answer.by_hand else ""}
        if student.drawn:
            written[CODES] = " ".join(student.drawn.values())
        passed, recorded = self.passed(student), self.recorded(record) if record else {}
        edited = {
            title: cell
            for title, cell in recorded.items()
            if record and (not self.is_sealed or record.is_edited(title[0]))
        }
        cells = recorded | passed | {title: cell for title, cell in edited.items() if cell}
        cells |= _details_lacking(student, cells)
        if lost := list(typed_over(student, record)):
            cells[KEPT, 0] = "; ".join(filter(None, [cells.get((KEPT, 0)), *lost]))
        cells |= {(title, 0): cell for title, cell in written.items()}
        return cells | {(STUDENT, 0): student.id, (SEAL, 0): self.seal(student, record, written, passed)}

    def seal(
        self, student: Student, record: Record | None, written: Mapping[str, str], passed: Mapping[Title, str]
    ) -> str:
        rewritten = {name for name, answer in student.answers.items() if answer.is_rewritten}
        hashes = [hashed(title, cell) for title, cell in written.items() if title not in rewritten]
        hashes += [hashed(title, cell) for (title, _), cell in passed.items() if title not in self.ours]
        hashes += [
            hashed(name, each.response, exactly=True) for name, each in student.answers.items() if name not in rewritten
        ]
        carried_over = self.recorded(record) if record and self.is_sealed else {}
        hashes += [
            hashed(title[0], cell)
            for title, cell in carried_over.items()
            if record and title not in passed and not record.is_edited(title[0])
        ]
        hashes.append(hashed(STUDENT, student.id, exactly=True))
        hashes += self.homework_hashes
        # The hashes of the true answers are all that is left of them.
        return sealed([*hashes, *(record.hashes if record and rewritten else ())])

    def table(self) -> list[list[str]]:
        rows = [self.row(student) for student in self.sheet.everybody]
        rows += [dict(record.cells) | self.recorded(record) for record in self.sheet.earlier.other_rows]
        present = dict.fromkeys(title for row in rows for title in row)
        theirs = [title for title in present if title[1] or title[0] not in self.ours]
        theirs = [title for title in theirs if title[0] or any(row.get(title) for row in rows)]
        ours = [*TOTALS, FLAGS, COMMENTS, *([KEPT] if (KEPT, 0) in present else []), *self.by_question, NOTES]
        ours += [CODES, SEAL] if (CODES, 0) in present else [SEAL]
        titles = [(STUDENT, 0), *theirs, *((title, 0) for title in ours)]
        return [[title for title, _ in titles], *([row.get(title, "") for title in titles] for row in rows)]


def is_for_comments(title: str) -> bool:
    """Whether the student is to see what the instructor writes under it."""
    return bool(re.fullmatch(r"(?i)(.+\.)?(comments?|feedback)", title))


def marks_as_csv(sheet: MarkedSheet) -> bytes:
    return as_csv(_Layout(sheet).table())


def notice_of_typing_over(sheet: MarkedSheet) -> str | None:
    students = [each.id for each in sheet.everybody if any(typed_over(each, sheet.earlier.students.get(each.id)))]
    if not students:
        return None
    return (
        f"What was typed over the results of {listed(students[:8])} is now under `{KEPT}`, and is not counted. "
        f"Marks count from the columns that end in `{BY_HAND}`."
    )


def marks_as_json(sheet: MarkedSheet) -> str:
    def amount(x: Number) -> int | float:
        return int(x.value.p) if x.value.q == 1 else float(spelling.brief(x))

    students = {
        student.id: {
            "score": amount(student.score),
            "out_of": amount(student.out_of),
            **student.person.details,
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
        for student in sheet.students
    }
    absent = [each.id for each in sheet.everybody if each.is_absent]
    unknown = [each.id for each in sheet.everybody if each.is_unknown]
    return json.dumps({"students": students, "absent": absent, "unknown": unknown, "conventions": sheet.conventions})
