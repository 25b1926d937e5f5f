"""Prose that types out a number which variants will change."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.literals import read_digits
from ae_cli.formula.syntax import Digits
from ae_cli.formula.values import Value
from ae_cli.formula.written import Entry
from ae_cli.numeric.number import Number
from ae_cli.problem.parts import SLOT, Part, Prose
from ae_cli.support.errors import InputError

# Not a subscript, an exponent, or a piece of a name or a section number.
_NUMBER = re.compile(
    r"(?<![\w^.])(?<![_^]\{)(?<![_^]\{\()"
    r"[-−]?(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]*\.?[0-9]+)(?:e-?[0-9]+)?(?: ?\\?%)?(?!\.?[0-9])"
)
_REFERENCE = re.compile(
    r"(?i)\b(?:layer|step|repair|part|figure|chapter|section|problem|"
    r"exercise|question|lecture|week|homework|table|page)s? [0-9.]+|^ *[0-9]+\.",
    re.M,
)
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_BETWEEN_ENTRIES = re.compile(r"(?:[\s,;&$]|\\[\\,; ])+")


class Typed(NamedTuple):
    digits: Digits
    start: int
    end: int


def _numbers(text: str) -> Iterator[Typed]:
    for pattern in (SLOT, _REFERENCE):
        text = pattern.sub(lambda match: "#" * len(match[0]), text)
    for match in _NUMBER.finditer(text):
        with suppress(InputError):
            if digits := read_digits(re.sub(r"[,\\]", "", match[0])):
                yield Typed(digits, *match.span())


def _offset_of(prose: Prose, name: str, value: Value, is_given: bool) -> int | None:
    """Where the prose spells out the value: whole, a row of it, or one entry with digits enough to be no accident."""
    if isinstance(value, str | bool | tuple):
        return None
    matrix, typed = values.as_matrix(value), list(_numbers(prose.text))
    cells = [cell for cell in matrix.cells if cell.value is not None]
    if not cells:
        return None
    for number in typed:
        is_telling = number.digits.significant >= (2 if is_given else 3) and (
            len(cells) == 1 or not number.digits.is_whole
        )
        if (is_telling or (is_given and len(cells) == 1)) and _is_among(number, cells, is_given):
            return number.start
    if len(cells) == 1:
        spelled = [word for count, word in enumerate(_WORDS) if cells[0].compare(count) == 0]
        match = re.search(rf"(?i)\b{spelled[0]} (?:\w+ )?{re.escape(name)}\b", prose.text) if spelled else None
        return match.start() if match else None
    for row in (matrix.flattened() if matrix.is_vector else matrix).each_row():
        for at in range(len(typed) - len(row) + 1):
            run = typed[at : at + len(row)]
            gaps = [prose.text[first.end : second.start] for first, second in pairwise(run)]
            if all(map(_BETWEEN_ENTRIES.fullmatch, gaps)) and all(
                _is_among(each, [cell], is_given) for each, cell in zip(run, row.cells, strict=True)
            ):
                return run[0].start
    return None


def _is_among(number: Typed, cells: list[Number], exactly: bool) -> bool:
    entry = Entry(number.digits.value, None if exactly else number.digits)
    return any(cell.value is not None and entry.holds(cell) for cell in cells)


def refuse_stale_prose(part: Part, name: str, value: Value, is_given: bool) -> None:
    """`name` is how this part would write the value's slot. An answer can only be typed out in text for the key."""
    for prose in part.all_prose():
        may_hold_it = is_given or prose not in part.shown_to_students()
        if prose is not part.source and may_hold_it and (at := _offset_of(prose, name, value, is_given)) is not None:
            raise InputError(
                f"this text types out the value of `{name}`, which the variants change",
                prose.place_of(at),
                hint=f"write {{{{{name}}}}} instead (or, if that number is something else, write it in words)",
            )
