"""What was typed into each box of a question, from the one cell that a download joins them in."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

_FIRST_PART = re.compile(r"(\w+) 1 ?:")


class Typed(NamedTuple):
    text: str
    is_certain: bool = True
    """False where the cell could be cut into boxes in another way too."""


Cutter: TypeAlias = Callable[[str, Sequence[str]], list[Typed]]
"""Takes the cell, and for each box the label of its question."""


def is_from_moodles_boxes(cell: str) -> bool:
    return cell.startswith("part 1:")


def in_moodle(cell: str, labels: Sequence[str]) -> list[Typed]:
    """`part 1: a; part 2: b`. Nothing is escaped, so a student can type what looks like the start of another box."""
    first, count = _FIRST_PART.match(cell), len(labels)
    if not first:
        return [Typed("")] * count if cell in ("", "-") else [Typed(cell, is_certain=False)] * count
    marks = [(int(each[1]), each) for each in re.finditer(rf"; {first[1]} ([0-9]{{1,4}}) ?:", cell)]
    earliest, latest = [first], list[re.Match[str]]()
    for number, mark in marks:
        if number == len(earliest) + 1 <= count:
            earliest.append(mark)
    for number, mark in reversed(marks):
        if number == count - len(latest) > 1:
            latest.append(mark)
    latest = [first, *reversed(latest)]
    if len(earliest) < count:
        return [Typed(cell, is_certain=False)] * count
    ends = [[mark.start() for mark in side[1:]] + [len(cell)] for side in (earliest, latest)]
    return [
        Typed(cell[earliest[at].end() : ends[1][at]].strip(), earliest[at] is latest[at] and ends[0][at] == ends[1][at])
        for at in range(count)
    ]


def _between_commas(cell: str) -> list[str]:
    return [piece.replace("\\,", ",").strip() for piece in re.split(r"(?<!\\),", cell)]


def in_canvas(cell: str, labels: Sequence[str]) -> list[Typed]:
    """`a,b`. An empty box may be dropped, and then nothing says which it was."""
    pieces = _between_commas(cell) if len(labels) > 1 else [cell.replace("\\,", ",")]
    if len(pieces) == len(labels):
        return [*map(Typed, pieces)]
    return [Typed(cell, is_certain=False) if any(pieces) else Typed("")] * len(labels)


def labelled_in_canvas(cell: str, labels: Sequence[str]) -> list[Typed]:
    """Drop-downs whose options each start with their question's label, since those left alone are dropped."""
    chosen = dict(piece.partition(": ")[::2] for piece in _between_commas(cell))
    return [Typed(chosen.get(label, "")) for label in labels]


def one_box_only(cell: str, labels: Sequence[str]) -> list[Typed]:
    """For a system that joins several boxes in a way that is not known."""
    if len(labels) == 1:
        return [Typed(cell.removeprefix(f"{labels[0]}: "))]
    return [Typed(cell, is_certain=not cell)] * len(labels)
