"""Everybody's records, and taking into them what a run brings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from ae_cli.classroom import amounts
from ae_cli.classroom.attempts import together
from ae_cli.classroom.columns_of_marks import ADJUST, KEPT, commented_on, heading_of
from ae_cli.classroom.homework import Homework
from ae_cli.classroom.marks_file import MarksRow
from ae_cli.classroom.record import BY_HAND, Edit, Record, edit_id
from ae_cli.classroom.scoring import corrections
from ae_cli.classroom.spreadsheets import is_same_cell
from ae_cli.classroom.submissions import Batch, Submission
from ae_cli.lms.people import Directory, Person, weak_matches
from ae_cli.support.errors import blaming
from ae_cli.support.text import elided_words, quoted


class Register:
    def __init__(self, homework: Homework, records: Iterable[Record], is_a_pool: bool) -> None:
        self._homework, self._today = homework, date.today().isoformat()
        # A quiz draws from the variants as it likes, so those that are only numbered belong to nobody.
        self._with_variants = [each for each in homework.students if each.details or not is_a_pool]
        self._known, self._records = Directory(self._with_variants), dict[str, Record]()
        self.notices: list[str] = []
        for record in records:
            self._known.add(record.person)
            self._records[self._known[record.person.id].id] = record
        self._before = dict(self._records)
        self._in_this_run: set[str] = set()
        self._ignored: list[str] = []

    def merge(self, copy: MarksRow) -> None:
        """A row of a marker's copy. If that very copy was merged before, what has changed in it is a second thought."""
        self._known.add(copy.record.person)
        student = self._known[copy.record.person.id].id
        ours, typed = self._record(student), {each.column: each for each in copy.typed}
        origin = f"{copy.place.file} {edit_id(copy.written)}"
        earlier = {each.column: each for each in ours.edits if each.sheet == origin}
        edits = [each for each in copy.record.edits if each not in copy.typed]
        for edit in copy.typed:
            if edit.column == KEPT or (before := earlier.get(edit.column)) is None:
                edits.append(edit._replace(sheet=origin))
            elif before.text != edit.text:
                edits.append(edit._replace(id=edit_id(edit.id, before.id), replaces=[before.id], sheet=origin))
        for column, before in earlier.items():
            if column not in typed and before in ours.standing(column):
                where = f"In {copy.place.file}, {quoted(heading_of(column))} of {quoted(student)} is as it was at first"
                self.notices.append(
                    f"{where}. That undoes nothing: to take back {quoted(before.text)}, edit the marks."
                )
        self._records[student] = self._before[student] = ours.merged(replace(copy.record, edits=edits))

    def take(self, batch: Batch) -> None:
        people = list(dict.fromkeys([*(each.person for each in batch.submissions), *batch.unfinished]))
        with blaming(batch.header.place):
            matches = self._known.matches(people)
            for person in people:
                self._known.add(person._replace(id=matches[person].person.id) if person in matches else person)
        self.notices += [*batch.notices, *weak_matches(matches)]
        ids = {each: self._known[matches[each].person.id if each in matches else each.id].id for each in people}
        by_student: dict[str, list[Submission]] = {}
        for submission in batch.submissions:
            by_student.setdefault(ids[submission.person], []).append(submission)
        for student, submissions in by_student.items():
            self._take_in(student, submissions, Path(batch.header.place.file).name)
        for student in map(ids.__getitem__, batch.unfinished):
            self._records[student] = replace(self._record(student), is_unfinished=True)

    def _record(self, student: str) -> Record:
        return self._records.get(student) or Record(self._known[student])

    def _take_in(self, student: str, submissions: list[Submission], sheet: str) -> None:
        self._in_this_run.add(student)
        record = self._record(student)
        arriving = [replace(each.hand_in, sheet=sheet, first_seen=self._today) for each in submissions if each.hand_in]
        earlier = [each for each in record.hand_ins if each.sheet == sheet and not each.is_whole]
        if earlier and len(arriving) == 1 and not arriving[0].is_whole:
            stale = [
                name
                for name, text in arriving[0].answers.items()
                if is_same_cell(earlier[-1].answers.get(name, ""), text)
            ]
            arriving = [replace(arriving[0], stale=stale)]
        record = record.with_hand_ins(arriving)
        if arriving and not arriving[-1].is_whole and not together(record.hand_ins).covers(arriving[-1]):
            self._ignored.append(student)
        for submission in submissions:
            with blaming(submission.place):
                record = record.with_edits([*self._edits(record, submission, sheet)])
        self._records[student] = record

    def _edits(self, record: Record, submission: Submission, sheet: str) -> Iterator[Edit]:
        """A sheet's cell types over what was there only if that sheet has filled the cell before. Else they clash."""
        for column, text in submission.typed.items():
            name = column.removesuffix(BY_HAND)
            is_a_mark = name != column and name in self._homework.worths
            in_the_row = submission.hand_in.answers.get(name, "") if is_a_mark and submission.hand_in else ""
            its_id = edit_id("sheet", self._homework.label(name) if is_a_mark else column, text, in_the_row)
            if known := next((each for each in record.edits if each.id == its_id), None):
                if known not in record.standing(known.column) and known.sheet == sheet:
                    self._ignored.append(record.person.id)
                continue
            answer = in_the_row
            if is_a_mark:
                if not self._homework.worths[name].is_plain_zero:
                    amounts.as_a_mark(text, name, self._homework.worths[name])
                handed_in = together(record.hand_ins).answers.get(name, "")
                answer = in_the_row or next(iter(corrections(record, name, handed_in)), handed_in)
            there = record.standing_for(column, answer)
            is_a_markers = is_a_mark or column == ADJUST or commented_on(column) is not None
            if not any(each.column == column and each.sheet == sheet for each in record.edits):
                there = [] if is_a_markers else [each for each in there if each.sheet]
            yield Edit(its_id, column, text, [each.id for each in there], answer, sheet=sheet)

    def _owner(self, stray: Record) -> str | None:
        """The known student under whose id the answers of an unknown one have since arrived."""

        def covers(record: Record | None) -> bool:
            return record is not None and all(any(old.covers(new) for old in record.hand_ins) for new in stray.hand_ins)

        name = stray.person.id
        may_be_mended = name in self._before and name not in self._in_this_run
        owners = [
            student
            for student, record in self._records.items()
            if not self._is_unknown(record)
            and covers(record)
            and (name in record.mistyped_as or (may_be_mended and not covers(self._before.get(student))))
        ]
        return owners[0] if len(owners) == 1 else None

    def _is_unknown(self, record: Record) -> bool:
        return not self._homework.versions and bool(
            self._homework.lacks(record.person.id, together(record.hand_ins).drawn)
        )

    def records(self) -> list[Record]:
        """Absent students' too."""
        for stray in [each for each in self._records.values() if self._is_unknown(each)]:
            if stray.hand_ins and (owner := self._owner(stray)):
                mended = Record(Person(owner), edits=stray.edits, mistyped_as=[stray.person.id])
                self._records[owner] = self._records[owner].merged(mended)
                del self._records[stray.person.id]
        if self._ignored:
            students = ", ".join(elided_words([*dict.fromkeys(self._ignored)], 8))
            self.notices.append(f"These rows were taken in before, and what came later still stands: {students}.")
        everybody = {**self._records, **{each.id: self._record(each.id) for each in self._with_variants}}
        return [replace(record, person=self._person(student, record)) for student, record in everybody.items()]

    def _person(self, student: str, record: Record) -> Person:
        """A corrected roster corrects the record, but for what was typed into it."""
        typed = {field: text for field, text in record.person.details.items() if record.texts(field)}
        return self._known[student].with_details_of(record.person)._replace(**typed)
