"""The record of a row that has none in its seal: one that was added by hand, or written by 0.1.0 or 0.2.0.

The seal of 0.2.0 is a short hash of each cell as it was written.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ae_cli.classroom import amounts
from ae_cli.classroom.columns_of_marks import ADJUST, CODES, FLAGS, KEPT, NOTES, RESULTS, SEAL
from ae_cli.classroom.record import BY_HAND, VERDICT, Edit, HandIn, Record, typed_edit
from ae_cli.classroom.spreadsheets import is_a_spreadsheets_doing
from ae_cli.lms.people import Directory, Person
from ae_cli.lms.rows import STUDENT
from ae_cli.marking.verdicts import Verdict
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted

_OUTDATED = re.compile(r"(?s)was (\S+) for: ?(.*)")
_NOTES_OF_0_1 = re.compile(r"`|its? |this |the sign|a power of ten|follows from their")
_LONGEST_ID = 20


def _plainly(text: str) -> str:
    text = " ".join(text.split())
    return repr(float(text.replace(",", "."))) if re.fullmatch(r"[-+]?[0-9]*[.,]?[0-9]+", text) else text.casefold()


def _is_hashed(cells: Mapping[str, str], column: str, text: str) -> bool:
    hashes = re.findall(".{5}", cells.get(SEAL, "")[1:])
    return hashlib.sha256(f"{column}\n{text}".encode()).hexdigest()[:5] in hashes


def _is_as_written(cells: Mapping[str, str], column: str) -> bool:
    """With no hashes, a cell can only be taken as it stands."""
    return not cells.get(SEAL) or _is_hashed(cells, column, _plainly(cells.get(column, "")))


def is_of_another_homework(cells: Mapping[str, str], names: Iterable[str]) -> bool:
    """`names` has the ids of the problems, and the codes of their givens."""
    return _is_hashed(cells, SEAL, "") and not any(_is_hashed(cells, SEAL, name) for name in names)


def questions_in(columns: Iterable[str]) -> list[str]:
    return [column.removesuffix(VERDICT) for column in columns if column.endswith(VERDICT)]


def _student(cells: Mapping[str, str], typed: str, known: Directory) -> str:
    nearest = (known.find(Person(typed)) or Person(typed)).id
    if _is_hashed(cells, STUDENT, typed) or not re.fullmatch(r"[-0-9.,E+/]+", typed):
        return nearest
    candidates = (*(typed.zfill(width) for width in range(len(typed), _LONGEST_ID)), *(each.id for each in known))
    return next((each for each in candidates if _is_hashed(cells, STUDENT, each)), nearest)


def record_of(cells: Mapping[str, str], person: Person, known: Directory) -> Record:
    answers = {name: cells.get(name, "") for name in questions_in(cells)}
    settled = {
        name: cells[name + VERDICT]
        for name, answer in answers.items()
        if is_a_spreadsheets_doing(answer)
        and cells[name + VERDICT] in list(Verdict)
        and not _is_as_written(cells, name)
    }
    drawn = {code: code for code in cells.get(CODES, "").split()}
    hand_ins = [HandIn(answers, drawn=drawn, settled=settled)] if any(answers.values()) or drawn else []
    person = person._replace(id=_student(cells, person.id, known))
    return Record(person, hand_ins).with_edits(_edits(cells, answers))


def typed_since(cells: Mapping[str, str], record: Record) -> list[Edit]:
    return [each for each in record.edits if each.column not in cells or not _is_as_written(cells, each.column)]


def _edits(cells: Mapping[str, str], answers: Mapping[str, str]) -> Iterator[Edit]:
    for column, cell in cells.items():
        name, _, kind = column.rpartition(".")
        if not cell or column in answers or column in (STUDENT, SEAL):
            continue
        if name in answers and column.endswith(BY_HAND):
            outdated = _OUTDATED.fullmatch(cell)
            mark, answer = outdated.groups() if outdated else (cell, answers[name])
            verdict = "" if outdated or not _is_as_written(cells, name) else cells[name + VERDICT]
            yield typed_edit(column, amounts.as_a_mark(mark, name, None), answer=answer, verdict=verdict)
        elif name in answers and kind in ("score", "note"):
            yield from _typed_into_0_1(cells, name, column)
        elif column in (FLAGS, NOTES) and SEAL not in cells:
            yield typed_edit(f"{column} (yours)", cell)
        elif column in RESULTS or (name in answers and column.endswith(VERDICT)):
            if not _is_as_written(cells, column):
                yield typed_edit(KEPT, f"{column}: {cell}")
        else:
            yield typed_edit(column, amounts.as_an_adjustment(cell) if column == ADJUST else cell)


def _typed_into_0_1(cells: Mapping[str, str], name: str, column: str) -> Iterator[Edit]:
    """It had a score and a note for each question, which are dropped unless they are the instructor's."""
    verdict, cell = cells[name + VERDICT], cells[column]
    if column.endswith(".score"):
        if verdict not in (Verdict.correct, Verdict.carried) and cell.strip("0.,") and not cells.get(name + BY_HAND):
            hint = f"move it to {quoted(name + BY_HAND)}"
            raise InputError(f"the score typed under {quoted(column)} would be lost", hint=hint)
    elif verdict == Verdict.correct or not _NOTES_OF_0_1.match(cell):
        yield typed_edit(KEPT, f"{column}: {cell}")


def without_our_notes(record: Record, notes: Mapping[str, str]) -> Record:
    """The words for a slip in a row of 0.1.0 can be told from the instructor's only once it is marked again."""
    ours = {(KEPT, f"{name}.note: {note}") for name, note in notes.items()}
    return replace(record, edits=[each for each in record.edits if (each.column, each.text) not in ours])
