"""Which of a student's hand-ins count."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate

from ae_cli.classroom.record import HandIn

NOTHING = HandIn({})


def _then(earlier: HandIn, later: HandIn) -> HandIn:
    """An empty cell of a sheet erases nothing, but an attempt counts as a whole."""
    news = {name: text for name, text in later.answers.items() if (text or later.is_whole) and name not in later.stale}
    return HandIn(
        {**earlier.answers, **news},
        drawn={**earlier.drawn, **later.drawn},
        picked=[name for name in earlier.picked if name not in news] + [*later.picked],
        settled={name: each for name, each in earlier.settled.items() if name not in news} | dict(later.settled),
    )


def together(hand_ins: Sequence[HandIn]) -> HandIn:
    return reduce(_then, hand_ins, NOTHING)


def _by_sitting(hand_ins: Sequence[HandIn]) -> list[list[HandIn]]:
    """Those with a question in common are attempts at one thing. A homework may be set as several quizzes."""
    groups: list[set[str]] = []
    for questions in (set(each.answers) for each in hand_ins):
        apart = [group for group in groups if group.isdisjoint(questions)]
        groups = [*apart, questions.union(*(group for group in groups if group not in apart))]
    return [[each for each in hand_ins if group & each.answers.keys()] for group in groups if group]


class Attempts:
    def __init__(self, hand_ins: Sequence[HandIn], rule: str) -> None:
        self.rule = rule
        self._sittings = [list(accumulate(each, _then, initial=NOTHING))[1:] for each in _by_sitting(hand_ins)]

    @property
    def most(self) -> int:
        """At any one sitting whose answers changed."""
        changed = (each for each in self._sittings if any(later.answers != each[0].answers for later in each))
        return max(map(len, changed), default=1)

    def counted(self, merit: Callable[[HandIn], tuple[float, float]]) -> HandIn:
        chosen = [each[0] if self.rule == "first" else each[-1] for each in self._sittings]

        def merit_in_place(at: int, attempt: HandIn) -> tuple[float, float]:
            return merit(together([*chosen[:at], attempt, *chosen[at + 1 :]]))

        for at, sitting in enumerate(self._sittings):
            if self.rule == "best" and len(sitting) > 1:
                # Reversed, so that the latest wins a tie.
                chosen[at] = max(reversed(sitting), key=partial(merit_in_place, at))
        return together(chosen)
