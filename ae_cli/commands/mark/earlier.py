"""Reading a marks file back, after the instructor and their spreadsheet have been at it.

Each row has a `seal`: a short hash of every cell that was written into it. A cell that no longer has its hash there was
changed since, which tells an answer that a student replaced, or a spreadsheet rewrote, and what the instructor typed.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ae_cli.commands.mark.submissions import Title, titles_of
from ae_cli.lms.exports import Export
from ae_cli.lms.people import Directory, Person
from ae_cli.lms.rows import STUDENT, id_in, refuse_repeats, unguarded, without_totals
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import Row, Table, column_of, read_table

SCORE, OUT_OF, TO_REVIEW = TOTALS = ("score", "out_of", "to_review")
FLAGS, NOTES, COMMENTS, KEPT, SEAL = "flags", "notes", "comments", "kept", "seal"
CODES = "quiz_codes"
VERDICT = ".verdict"
_LONGEST_ID = 20


def _plainly(text: str) -> str:
    """What a spreadsheet leaves alone: it may respace a cell, and write a number in its own way."""
    text = " ".join(text.split())
    if re.fullmatch(r"[-+]?[0-9]*[.,]?[0-9]+", text):
        return repr(float(text.replace(",", ".")))
    return text.casefold()


def hashed(title: str, text: str, exactly: bool = False) -> str:
    return hashlib.sha256(f"{title}\n{text if exactly else _plainly(text)}".encode()).hexdigest()[:5]


def sealed(hashes: Iterable[str]) -> str:
    """With a letter first, so that no spreadsheet takes it for a number."""
    return "s" + "".join(sorted(set(hashes)))


def homework_hashes(identities: Iterable[str]) -> list[str]:
    """The first is the same for every homework, and says that the seal has the others."""
    return [hashed(SEAL, each, exactly=True) for each in ("", *identities)]


class Record(NamedTuple):
    """A row of a marks file."""

    place: Place
    cells: Mapping[Title, str]

    def cell(self, title: str) -> str:
        return self.cells.get((title, 0), "")

    @property
    def hashes(self) -> set[str]:
        return set(re.findall(".{5}", self.cell(SEAL)[1:]))

    def had(self, title: str, text: str) -> bool:
        """Whether that was written under the title. A file with no seal can only be taken as it stands."""
        if not self.cell(SEAL):
            return _plainly(self.cell(title)) == _plainly(text)
        return hashed(title, text) in self.hashes

    def is_edited(self, title: str) -> bool:
        return not self.had(title, self.cell(title))

    def has_the_very_answer(self, title: str) -> bool:
        """A zero that is dropped at the end changes how many figures an answer shows."""
        return not self.cell(SEAL) or hashed(title, self.cell(title), exactly=True) in self.hashes


class EarlierMarks(NamedTuple):
    titles: list[Title]
    students: dict[str, Record]
    other_rows: list[Record]
    """The instructor's own, such as an average."""
    people: list[Person]


NO_MARKS = EarlierMarks([], {}, [], [])


def refuse_other_homework(marks: EarlierMarks, identities: Iterable[str]) -> None:
    """Last week's answers would be marked against this week's numbers."""
    says_which, *ours = homework_hashes(identities)
    records = [record for record in marks.students.values() if says_which in record.hashes]
    if records and all(record.hashes.isdisjoint(ours) for record in records):
        hint = "give each homework a marks file of its own; if this is the same one, put back its `id`"
        raise InputError("these are the marks of another homework", Place(records[0].place.file), hint)


def is_marks_file(table: Table) -> bool:
    return any({STUDENT, *TOTALS} <= {cell.casefold() for cell in row.cells} for row in table.rows[:5])


def _student_of(typed: str, record: Record, known: Directory) -> str:
    def is_sealed(student: str) -> bool:
        return hashed(STUDENT, student, exactly=True) in record.hashes

    nearest = (known.find(Person(typed)) or Person(typed)).id
    looks_mangled = re.fullmatch(r"[-0-9.,E+/]+", typed)
    if not record.hashes or is_sealed(typed) or not looks_mangled:
        return nearest
    padded = (typed.zfill(width) for width in range(len(typed), _LONGEST_ID))
    return next(filter(is_sealed, (*padded, *(each.id for each in known))), nearest)


def read_marks(path: Path, known: Directory) -> EarlierMarks:
    table = read_table(path)
    if not is_marks_file(table):
        raise InputError(
            "this is not a marks file, and would be written over", table.place, "choose another name for the marks"
        )
    header, rows = table.under([STUDENT, *TOTALS])
    titles = titles_of(header, max(len(row.cells) for row in table.rows))
    column = column_of(header, STUDENT)
    titles[column] = (STUDENT, 0)

    def record(row: Row) -> Record:
        return Record(row.place, {title: unguarded(row.cell(at)) for at, title in enumerate(titles)})

    theirs = [row for row in without_totals(rows, column) if id_in(row, column)]
    students = [(_student_of(id_in(row, column), record(row), known), row) for row in theirs]
    refuse_repeats(students, "move what you typed into one of the rows, and remove the other")
    places = {row.place for row in (header, *theirs)}
    others = [record(row) for row in table.rows if row.place not in places]
    export = Export(table, STUDENT)
    people = [export.person(row)._replace(id=student) for student, row in students]
    return EarlierMarks(titles, {student: record(row) for student, row in students}, others, people)
