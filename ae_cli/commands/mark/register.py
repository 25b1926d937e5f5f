"""Who is in the class: those with a variant, those in the marks file, and those who have handed something in."""

from collections.abc import Sequence
from typing import NamedTuple

from ae_cli.commands.mark.earlier import CODES, EarlierMarks
from ae_cli.commands.mark.submissions import Batch, Submission
from ae_cli.lms.people import Directory, Person, weak_matches
from ae_cli.support.errors import blaming


class Entry(NamedTuple):
    person: Person
    submissions: list[Submission]
    is_unfinished: bool
    """Whether they began an attempt and finished none."""


class Register:
    def __init__(self, with_variants: Sequence[Person], earlier: EarlierMarks, batches: Sequence[Batch]) -> None:
        is_a_pool = (CODES, 0) in earlier.titles or any(
            each.drawn for batch in batches for _, each in batch.submissions
        )
        # A quiz draws from the variants as it likes, so those that are only numbered belong to nobody.
        self._with_variants = [each for each in with_variants if each.details or not is_a_pool]
        self._known = Directory([*self._with_variants, *earlier.people])
        self._submissions: dict[str, list[Submission]] = {student: [] for student in earlier.students}
        self._unfinished: set[str] = set()
        self.notices: list[str] = []
        for batch in batches:
            with blaming(batch.header.place):
                self._take(batch)

    def _take(self, batch: Batch) -> None:
        people = list(dict.fromkeys([*(person for person, _ in batch.submissions), *batch.unfinished]))
        matches = self._known.matches(people)
        self.notices += weak_matches(matches)
        for person in people:
            self._known.add(person._replace(id=matches[person].person.id) if person in matches else person)
        ids = {each: self._known[matches[each].person.id if each in matches else each.id].id for each in people}
        for person, submission in batch.submissions:
            self._submissions.setdefault(ids[person], []).append(submission)
        for person in batch.unfinished:
            self._submissions.setdefault(ids[person], [])
            self._unfinished.add(ids[person])

    def entries(self) -> list[Entry]:
        everybody = dict(self._submissions)
        for person in self._with_variants:
            everybody.setdefault(person.id, [])
        return [
            Entry(self._known[student], submissions, student in self._unfinished and not submissions)
            for student, submissions in everybody.items()
        ]
