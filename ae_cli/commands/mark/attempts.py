"""Which of a student's submissions count."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate

from ae_cli.commands.mark.earlier import VERDICT, Record
from ae_cli.commands.mark.submissions import NOTHING, Submission


def _by_sitting(submissions: Sequence[Submission]) -> list[list[Submission]]:
    """Those with a question in common are attempts at one thing. A homework may be set as several quizzes."""
    groups: list[set[str]] = []
    for questions in (set(each.answers) for each in submissions):
        apart = [group for group in groups if group.isdisjoint(questions)]
        groups = [*apart, questions.union(*(group for group in groups if group not in apart))]
    with_answers = [[each for each in submissions if group & each.answers.keys()] for group in groups if group]
    return with_answers + [[each] for each in submissions if not each.answers]


def _is_an_earlier_attempt(record: Record | None, attempts: Sequence[Submission]) -> bool:
    """Whether the marks file has answers to these questions that came from none of these submissions."""
    if record is None or not any(record.cell(name + VERDICT) and record.cell(name) for name in attempts[0].answers):
        return False
    return not any(all(record.had(*answer) for answer in each.answers.items()) for each in attempts)


class Attempts:
    def __init__(self, submissions: Sequence[Submission], record: Record | None, rule: str) -> None:
        self.rule = rule
        self._sittings: list[list[Submission]] = []
        for sitting in _by_sitting(submissions):
            so_far = list(accumulate(sitting, Submission.then))
            # Where nothing is submitted, the answers in the marks file stand.
            has_earlier = rule != "last" and _is_an_earlier_attempt(record, so_far)
            self._sittings.append([NOTHING, *so_far] if has_earlier else so_far)

    @property
    def most(self) -> int:
        """At any one sitting whose answers changed."""
        changed = (each for each in self._sittings if any(later.answers != each[0].answers for later in each))
        return max(map(len, changed), default=1)

    def counted(self, merit: Callable[[Submission], tuple[float, int]]) -> Submission:
        chosen = [each[0] if self.rule == "first" else each[-1] for each in self._sittings]

        def merit_in_place(at: int, attempt: Submission) -> tuple[float, int]:
            return merit(_together([*chosen[:at], attempt, *chosen[at + 1 :]]))

        for at, sitting in enumerate(self._sittings):
            if self.rule == "best" and len(sitting) > 1:
                # Reversed, so that the latest wins a tie.
                chosen[at] = max(reversed(sitting), key=partial(merit_in_place, at))
        return _together(chosen)


def _together(submissions: Sequence[Submission]) -> Submission:
    return reduce(Submission.then, submissions) if submissions else NOTHING
