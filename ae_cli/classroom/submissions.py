"""What one response sheet says of each student."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ae_cli.classroom import amounts
from ae_cli.classroom.columns import label_notices, match_columns
from ae_cli.classroom.columns_of_marks import ADJUST, COMMENTS, OURS, VERSION, column_names
from ae_cli.classroom.homework import Homework
from ae_cli.classroom.record import BY_HAND, VERDICT, HandIn
from ae_cli.lms.exports import Export
from ae_cli.lms.people import Person
from ae_cli.lms.rows import unguarded
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.tables import Row
from ae_cli.support.text import elided_words, listed, natural_order, quoted

_MOST_NAMED = 5


class Submission(NamedTuple):
    person: Person
    place: Place
    hand_in: HandIn | None
    """None for a row with no answer in it."""
    typed: Mapping[str, str] = {}
    """Its other cells that are not empty, by their column in a marks file."""


class Batch(NamedTuple):
    """One file of responses, oldest first."""

    header: Row
    submissions: list[Submission]
    questions: set[str]
    """Those that it has a column for."""
    unfinished: Sequence[Person] = ()
    matching: Sequence[tuple[str, str, str]] = ()
    """For the instructor to look over: a question, the column that was taken for it, and why."""
    notices: Sequence[str] = ()
    columns: Sequence[str] = ()
    """Those that pass into the marks file."""


def _in_the_marks_file(column: str, questions: Iterable[str]) -> str:
    """A sheet's own `score` must not pass for ours."""
    is_ours = column in set(OURS) - {ADJUST, COMMENTS} or column.removesuffix(VERDICT) in questions
    return f"{column} (yours)" if is_ours else column


def own_sheet(export: Export, homework: Homework, allows_repeats: bool) -> Batch:
    """A row for each student, and a column for each question."""
    header = export.header
    if not allows_repeats:
        export.refuse_repeats("say which counts with `--attempt last`, `first` or `best`")
    matched, notices = match_columns(homework, header), label_notices(homework, header)
    others = {
        at: matched.get(at) or _in_the_marks_file(column, homework.worths)
        for at, column in enumerate(column_names(header, len(header.cells)))
        if at != export.id_column
    }
    if homework.versions:
        others = {at: VERSION if column.strip().casefold() == VERSION else column for at, column in others.items()}
    names = {each.name for each in homework.asked}
    answers = {at: others.pop(at) for at, column in matched.items() if column in names}
    submissions = []
    for person, row in export.students:
        if len(row.cells) > len(header.cells):
            hint = "put quotes round each answer that has a comma in it, and name every column"
            raise InputError(
                f"this row has {len(row.cells)} cells, and the header {len(header.cells)}", row.place, hint
            )
        hand_in = HandIn({name: unguarded(row.cell(at)) for at, name in answers.items()})
        with blaming(row.place):
            typed = typed_in(row, others, names)
            if homework.versions and VERSION in typed and not homework.version_in(typed[VERSION]):
                hint = f"write {listed(list(homework.versions), 'or')}"
                raise InputError(f"there is no version {quoted(typed[VERSION])}", hint=hint)
        submissions.append(Submission(person, row.place, hand_in if any(hand_in.answers.values()) else None, typed))
    questions = {column.removesuffix(BY_HAND) for column in matched.values()}
    return Batch(header, submissions, questions, notices=notices, columns=[*others.values()])


def typed_in(row: Row, columns: Mapping[int, str], questions: set[str]) -> dict[str, str]:
    return {column: _read(column, unguarded(row.cell(at)), questions) for at, column in columns.items() if row.cell(at)}


def _read(column: str, cell: str, questions: set[str]) -> str:
    if column.endswith(BY_HAND) and column.removesuffix(BY_HAND) in questions:
        return amounts.as_a_mark(cell, column.removesuffix(BY_HAND), None)
    return amounts.as_an_adjustment(cell) if column == ADJUST else cell


def require_every_question(names: Iterable[str], batches: Sequence[Batch], has_marks: bool) -> None:
    """A sheet that adds to a marks file may have columns for only some."""
    present = {name for batch in batches for name in batch.questions}
    has_more = any(column in (ADJUST, COMMENTS) for batch in batches for column in batch.columns)
    if (lacking := sorted(set(names) - present, key=natural_order)) and not (has_marks and (present or has_more)):
        shown = ", ".join(elided_words([f"`{name}`" for name in lacking], _MOST_NAMED))
        raise InputError(
            f"there is no column for {shown}", batches[0].header.place, "add it, or also give the file that has it"
        )
