"""A part's questions as a document lists them: one by one, but for the middle of a long run."""

from collections.abc import Iterable
from typing import TypeAlias

from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number, total
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Question

ItemOrRun: TypeAlias = Item | list[Item]
_STEPS_LISTED = 6


def items_in(entries: Iterable[ItemOrRun]) -> list[Item]:
    return [item for entry in entries for item in (entry if isinstance(entry, list) else [entry])]


def questions_in(entries: Iterable[ItemOrRun]) -> list[Question]:
    return [item.question for item in items_in(entries) if isinstance(item.question, Question)]


def step_of(item: Item) -> int | None:
    return item.question.target.key.step if isinstance(item.question, Question) else None


def abridged(items: list[Item]) -> list[ItemOrRun]:
    steps = sorted({step for item in items if (step := step_of(item)) is not None})
    middle = set(steps[_STEPS_LISTED - 2 : -1]) if len(steps) > 2 * _STEPS_LISTED else set()
    entries: list[ItemOrRun] = []
    for item in items:
        if step_of(item) not in middle:
            entries.append(item)
        elif entries and isinstance(last := entries[-1], list):
            last.append(item)
        else:
            entries.append([item])
    return entries


def marks_in_words(amount: Number) -> str:
    return "1 mark" if amount.compare(1) == 0 else f"{spelling.brief(amount)} marks"


def marks_of(entries: Iterable[ItemOrRun]) -> str:
    return marks_in_words(total(item.marks for item in items_in(entries)))
