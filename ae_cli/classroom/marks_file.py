"""Reading a marks file, after markers and their spreadsheets have been at it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ae_cli.classroom import amounts, seal, unsealed
from ae_cli.classroom.columns_of_marks import ADJUST, KEPT, RESULTS, SEAL, TOTALS, column_names, heading_of
from ae_cli.classroom.record import BY_HAND, VERDICT, Edit, Record, typed_edit
from ae_cli.classroom.seal import Seal
from ae_cli.classroom.spreadsheets import is_same_cell
from ae_cli.lms.exports import Export
from ae_cli.lms.people import Directory, Person
from ae_cli.lms.rows import STUDENT, id_in, refuse_repeats, unguarded, without_totals
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.tables import Row, Table, heading
from ae_cli.support.text import quoted


class MarksRow(NamedTuple):
    record: Record
    """With all that was typed since the row was written."""
    place: Place
    written: Mapping[str, str]
    """Its cells as the last run wrote them, or with no seal as they stand."""
    seal: Seal | None = None
    typed: Sequence[Edit] = ()


class MarksFile(NamedTuple):
    columns: list[str]
    rows: dict[str, MarksRow]
    other_rows: list[Mapping[str, str]]
    """The instructor's own, such as an average."""


NO_MARKS = MarksFile([], {}, [])


def is_marks_file(table: Table) -> bool:
    return any({STUDENT, *TOTALS} <= {cell.casefold() for cell in row.cells} for row in table.rows[:5])


def require_a_marks_file(table: Table) -> Table:
    if not is_marks_file(table):
        raise InputError("this is not a marks file", table.place, "write one first, with `ae mark … -o marks.csv`")
    return table


def read_marks(table: Table, known: Directory) -> MarksFile:
    """`known` has the students whose ids a spreadsheet may have rewritten in a row with no seal."""
    header, rows = table.under([STUDENT, *TOTALS])
    columns = column_names(header, max(len(row.cells) for row in table.rows))
    export, at = Export(table, STUDENT), columns.index(STUDENT)

    def cells_of(row: Row) -> dict[str, str]:
        return {column: unguarded(row.cell(position)) for position, column in enumerate(columns)}

    places = {row.place for row in without_totals(rows, at) if id_in(row, at)}
    theirs = [row for row in rows if row.place in places or _seal_text(cells_of(row)).startswith(seal.PREFIX)]
    ids, found = {heading(id_in(row, at)) for row in theirs}, list[MarksRow]()
    for row in theirs:
        with blaming(row.place):
            found.append(_read(cells_of(row), export.person(row), row.place, known, ids))
    students = [(each.record.person.id, row) for each, row in zip(found, theirs, strict=True)]
    refuse_repeats(students, "move what you typed into one of the rows, and remove the other")
    places = {row.place for row in (header, *theirs)}
    others: list[Mapping[str, str]] = [cells_of(row) for row in table.rows if row.place not in places]
    return MarksFile(columns, {each.record.person.id: each for each in found}, others)


def _seal_text(cells: Mapping[str, str]) -> str:
    """A long one is spread over several columns."""
    return "".join(cell for column, cell in cells.items() if heading_of(column) == SEAL)


def _read(cells: Mapping[str, str], person: Person, place: Place, known: Directory, ids: set[str]) -> MarksRow:
    if not (text := _seal_text(cells)).startswith(seal.PREFIX):
        record = unsealed.record_of(cells, person, known)
        return MarksRow(record, place, cells, typed=unsealed.typed_since(cells, record))
    sealed = seal.opened(text)
    owner = sealed.record.person
    if person.id and not is_same_cell(owner.id, person.id):
        if heading(owner.id) in ids:
            cause = f"the `seal` in the row of {quoted(person.id)} is that of {quoted(owner.id)}"
            raise InputError(cause, hint="sort whole rows, and empty that cell in a row that you have copied")
        owner = Person((known.find(Person(person.id)) or person).id)
    typed = [*_typed(cells, sealed)]
    # Of the student's details, only what was typed can be trusted not to have lost its zeros.
    details = {field: text for field, text in person.details.items() if not is_same_cell(getattr(owner, field), text)}
    record = replace(sealed.record.with_edits(typed), person=owner._replace(**details))
    return MarksRow(record, place, sealed.cells, sealed, typed)


def _typed(cells: Mapping[str, str], sealed: Seal) -> Iterator[Edit]:
    record, questions = sealed.record, {each.name: each for each in sealed.terms.questions}
    changed = {
        column: cell
        for column, cell in cells.items()
        if heading_of(column) not in (STUDENT, SEAL) and not is_same_cell(sealed.cells.get(column, ""), cell)
    }

    for column, cell in changed.items():
        name = column.removesuffix(BY_HAND)
        if column in RESULTS or column.removesuffix(VERDICT) in questions.keys() - {column}:
            if cell:
                yield typed_edit(KEPT, f"{column}: {cell}")
        elif column in questions:
            if cell:
                handed_in = sealed.handed_in.get(column, sealed.cells.get(column, ""))
                yield typed_edit(column, cell, record.standing_for(column, handed_in), answer=handed_in)
        elif name in questions:
            answer = changed.get(name) or sealed.cells.get(name, "")
            verdict = "" if changed.get(name) else sealed.cells.get(name + VERDICT, "")
            mark = cell and amounts.as_a_mark(cell, name, None)
            over = record.standing_for(column, answer)
            yield typed_edit(column, mark, over, answer=answer, verdict=verdict, worth=questions[name].worth)
        else:
            yield typed_edit(
                column, amounts.as_an_adjustment(cell) if cell and column == ADJUST else cell, record.standing(column)
            )
