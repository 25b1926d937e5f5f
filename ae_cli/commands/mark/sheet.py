"""Marking a whole class: what was handed in now, together with what the marks file already holds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ae_cli.commands.mark.attempts import Attempts
from ae_cli.commands.mark.downloads import downloaded
from ae_cli.commands.mark.earlier import (
    CODES,
    NO_MARKS,
    VERDICT,
    EarlierMarks,
    Record,
    read_marks,
    refuse_other_homework,
)
from ae_cli.commands.mark.hand_marks import HandMark, hand_mark, recorded_mark
from ae_cli.commands.mark.homework import BY_HAND, Homework, question_name
from ae_cli.commands.mark.paper import Marker
from ae_cli.commands.mark.register import Entry, Register
from ae_cli.commands.mark.submissions import NOTHING, Submission, Title, own_sheet, require_every_question
from ae_cli.commands.mark.verdicts import Judgement, Verdict
from ae_cli.lms.exports import Export
from ae_cli.lms.people import Directory, Person
from ae_cli.lms.rows import read_sheet
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.numeric.precision import proved
from ae_cli.problem.questions import Item
from ae_cli.support import limits
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.parallel import each_of
from ae_cli.support.text import listed, quoted

NOT_HANDED_IN = "Nothing was handed in."


class Marked(NamedTuple):
    response: str
    judgement: Judgement
    out_of: Number
    by_hand: HandMark | None = None
    is_rewritten: bool = False
    """Whether the response is only what a spreadsheet has left of it in the marks file."""

    @property
    def is_by_hand(self) -> bool:
        return self.by_hand is not None and self.by_hand.counts

    @property
    def score(self) -> Number:
        if self.by_hand and self.is_by_hand:
            return self.by_hand.amount
        return self.out_of if self.judgement.verdict.earns_marks else ZERO

    @property
    def waits(self) -> bool:
        """For the instructor to look at it."""
        is_unsure = self.judgement.verdict in (Verdict.unreadable, Verdict.manual) or self.judgement.needs_review
        return not self.is_by_hand and (is_unsure or self.by_hand is not None)


class Student(NamedTuple):
    person: Person
    answers: dict[str, Marked]
    flags: list[str]
    others: Mapping[Title, str]
    drawn: Mapping[str, str]
    is_absent: bool = False
    is_unknown: bool = False
    """Whether they have no variant, so that their answers are kept but not marked."""

    @property
    def id(self) -> str:
        return self.person.id

    @property
    def score(self) -> Number:
        return total(answer.score for answer in self.answers.values())

    @property
    def out_of(self) -> Number:
        return total(answer.out_of for answer in self.answers.values())

    @property
    def to_review(self) -> list[str]:
        return [name for name, answer in self.answers.items() if answer.waits]


class MarkedSheet(NamedTuple):
    homework: Homework
    questions: list[str]
    everybody: list[Student]
    earlier: EarlierMarks
    conventions: list[str]
    matching: list[tuple[str, str, str]]
    notices: list[str]

    @property
    def students(self) -> list[Student]:
        return [each for each in self.everybody if not (each.is_absent or each.is_unknown)]


class Sources(NamedTuple):
    responses: Sequence[Path] = ()
    marks: Path | None = None
    id_title: str | None = None
    attempt: str | None = None
    """`last`, `first` or `best`. With None the last counts, but a sheet of one's own may not repeat a student."""


def _class_of(homework: Homework, exports: Sequence[Export]) -> Directory:
    """Those with a variant, or where there are none, those who have responded."""
    known = Directory(homework.students)
    if not homework.students:
        for person, row in (each for export in exports for each in export.students):
            with blaming(row.place):
                known.add(person)
    return known


def mark_class(problems: Path, sources: Sources) -> MarkedSheet:
    exports = [Export(read_sheet(path, limits.RESPONSE_BYTES), sources.id_title) for path in sources.responses]
    homework = Homework(problems)
    earlier = read_marks(sources.marks, _class_of(homework, exports)) if sources.marks else NO_MARKS
    refuse_other_homework(earlier, homework.identities)
    marking = _Marking(homework, earlier, sources.attempt or "last")
    batches = [
        downloaded(each, homework, marking.model)
        if each.layout.answers
        else own_sheet(each, marking.model, allows_repeats=sources.attempt is not None)
        for each in exports
    ]
    if batches:
        require_every_question(marking.out_of, batches, [title for title, _ in earlier.titles])
    register = Register(homework.students, earlier, batches)
    everybody = each_of(lambda entry: proved(marking.student, entry), register.entries(), "students marked")
    stated = (each.solution.conventions(each.questions.values()) for each in marking.model if len(marking.model) == 1)
    matching = [line for batch in batches for line in batch.matching]
    return MarkedSheet(homework, list(marking.out_of), everybody, earlier, next(stated, []), matching, register.notices)


class _Marking:
    def __init__(self, homework: Homework, earlier: EarlierMarks, attempt: str) -> None:
        self.homework, self.earlier, self.attempt = homework, earlier, attempt
        complete = next((each.id for each in homework.students if not homework.lacks(each.id)), "")
        if lacking := homework.lacks(complete):
            raise InputError(
                f"no student has every problem, {quoted(lacking)} included", hint="run `ae variants` for them all"
            )
        self.model = homework.markers(complete)
        self.out_of = {self._name(marker, item): item.marks for marker in self.model for item in marker.items}

    def _name(self, marker: Marker, item: Item) -> str:
        return question_name(marker, item, several=len(self.homework.ids) > 1)

    def student(self, entry: Entry) -> Student:
        def merit(submission: Submission) -> tuple[float, int]:
            """Of two that score alike, one that awaits review may yet score more."""
            tried = self._marked(entry.person, submission)
            return float(tried.score), len(tried.to_review)

        attempts = Attempts(entry.submissions, self.earlier.students.get(entry.person.id), self.attempt)
        marked = self._marked(entry.person, attempts.counted(merit))
        if attempts.most > 1:
            marked.flags.append(f"There are {attempts.most} submissions, and the {self.attempt} is marked.")
        if entry.is_unfinished:
            marked.flags.append("An attempt was never finished, and is not marked.")
        return marked

    def _drawn(self, record: Record | None, submission: Submission) -> dict[str, str]:
        if record is None:
            return dict(submission.drawn)
        drawn = {}
        for code in record.cell(CODES).split():
            if code in self.homework.by_code:
                drawn[self.homework.by_code[code].id] = code
            elif len(submission.drawn) < len(self.homework.ids):
                hint = "name the folder that the quiz was made from, with its givens as they were"
                raise InputError(f"no problem or variant here has the code {quoted(code)}", record.place, hint)
        return drawn | dict(submission.drawn)

    def _marked(self, person: Person, submission: Submission) -> Student:
        record = self.earlier.students.get(person.id)
        drawn = self._drawn(record, submission)
        stored = {name: record.cell(name) for name in self.out_of if name not in submission.answers} if record else {}
        responses = dict.fromkeys(self.out_of, "") | stored | dict(submission.answers)
        has_marks = record is not None and any(
            record.cell(name + BY_HAND) or record.cell(name + VERDICT) for name in self.out_of
        )
        is_absent = submission is NOTHING and not any(stored.values()) and not has_marks
        flags, lacking = (
            [NOT_HANDED_IN] if is_absent else [],
            None if is_absent else self.homework.lacks(person.id, drawn),
        )
        judgements = dict.fromkeys(self.out_of, Judgement(Verdict.blank))
        if lacking:
            flags = [f"There is no variant of {quoted(lacking)} for this id, so nothing is marked. Is it mistyped?"]
        elif not is_absent:
            judgements = dict(self._judgements(person.id, drawn, responses, flags))
        answers = {name: Marked(responses[name], judgements[name], most) for name, most in self.out_of.items()}
        for name, answer in answers.items():
            if record and name in stored and (name, 0) in record.cells and not record.has_the_very_answer(name):
                answer = _as_marked_before(answer, record, name)
            answers[name] = answer._replace(by_hand=_hand_mark(submission, record, name, answer, name in stored))
        if outdated := [name for name, answer in answers.items() if answer.by_hand and not answer.is_by_hand]:
            flags.append(f"The answer to {listed(outdated)} has changed since its mark by hand, which is not counted.")
        return Student(person, answers, flags, submission.others, drawn, is_absent, bool(lacking))

    def _judgements(
        self, student: str, drawn: Mapping[str, str], responses: Mapping[str, str], flags: list[str]
    ) -> Iterator[tuple[str, Judgement]]:
        for marker, model in zip(self.homework.markers(student, drawn), self.model, strict=True):
            problem = marker.solution.problem
            if [item.address for item in marker.items] != [item.address for item in model.items]:
                raise InputError(
                    "this variant asks other questions than the rest", problem.place, "run `ae variants` again"
                )
            judged = marker.mark({item.address: responses[self._name(marker, item)] for item in marker.items})
            is_suspect = any(each.numbers for each in judged.values())
            book = self.homework.answer_books.get(problem.id) if is_suspect else None
            if book and problem.variant and (owner := book.owner(problem.variant.student.id, judged)):
                whose = "another variant" if problem.id in drawn else f"the variant of student {quoted(owner)}"
                flags.append(f"The answers to {quoted(problem.id)} fit {whose}, so nothing is carried.")
                judged = {address: _uncarried(each) for address, each in judged.items()}
            yield from ((self._name(marker, item), judged[item.address]) for item in marker.items)


def _uncarried(judgement: Judgement) -> Judgement:
    return Judgement(Verdict.wrong) if judgement.verdict in (Verdict.carried, Verdict.slip) else judgement


def _as_marked_before(answer: Marked, record: Record, name: str) -> Marked:
    """A spreadsheet has rewritten the only copy, as 1/2 into a date, so the verdict on the true one stands."""
    with suppress(ValueError):
        verdict = Verdict(record.cell(name + VERDICT))
        if not record.is_edited(name + VERDICT):
            is_the_same = verdict is answer.judgement.verdict
            return answer._replace(judgement=answer.judgement if is_the_same else Judgement(verdict), is_rewritten=True)
    return answer


def _hand_mark(
    submission: Submission, record: Record | None, name: str, answer: Marked, is_stored: bool
) -> HandMark | None:
    """One in the response sheet wins, unless the marks file's was typed since the last run."""
    is_newer = record is not None and bool(record.cell(name + BY_HAND)) and record.is_edited(name + BY_HAND)
    if name in submission.by_hand and not is_newer:
        return hand_mark(submission.by_hand[name], name, answer.response, answer.out_of)
    return recorded_mark(record, name, answer.response, answer.out_of, is_stored) if record else None
