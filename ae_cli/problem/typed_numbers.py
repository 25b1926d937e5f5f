"""The numbers that an author's text types out."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ae_cli.formula.literals import read_digits
from ae_cli.formula.written import Entry
from ae_cli.numeric.number import Number
from ae_cli.problem.slots import SLOT
from ae_cli.support.errors import PastLimit

_DECIMAL = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]*\.?[0-9]+)(?:e-?[0-9]+)?(?: ?\\?%)?(?!\.?[0-9])"
# Not a subscript, an exponent, or a piece of a name or a section number. The 28 of 3x28 is one.
NUMBER = re.compile(
    r"(?:(?<![\w^.])|(?<=[0-9]x))(?<![_^]\{)(?<![_^]\{\()(?P<minus>[-−])?(?:"
    r"\\[dt]?frac *(?P<latex>\{[0-9]+\} *\{[0-9]+\}|[0-9] ?[0-9])|(?P<slash>[0-9]+ ?/ ?[0-9]+)(?!\.?[0-9])"
    rf"|(?P<sign>[¼-¾⅐-⅞])|(?P<decimal>{_DECIMAL}))"
)
_REFERENCE = re.compile(
    r"(?i)\b(?:layer|step|repair|part|figure|chapter|section|problem|"
    r"exercise|question|lecture|week|homework|table|page)s? [0-9.]+|^ *[0-9]+\.(?![0-9])",
    re.M,
)


class Typed(NamedTuple):
    entry: Entry
    start: int
    end: int

    def is_among(self, cells: list[Number], exactly: bool) -> bool:
        return any((Entry(self.entry.value) if exactly else self.entry).holds(cell) for cell in cells)


def _entry(match: re.Match[str]) -> Entry | None:
    if match["decimal"]:
        digits = read_digits(re.sub(r"[,\\]", "", match[0]))
        return digits and Entry(digits.value, digits)
    text = match["latex"] or match["slash"] or unicodedata.normalize("NFKD", match["sign"])
    top, bottom = map(int, re.findall("[0-9]" if text.isdigit() else "[0-9]+", text[:200]))
    return Entry(Number.of(-top if match["minus"] else top, bottom)) if bottom else None


def numbers_in(text: str) -> Iterator[Typed]:
    for pattern in (SLOT, _REFERENCE):
        text = pattern.sub(lambda match: "#" * len(match[0]), text)
    for match in NUMBER.finditer(text):
        with suppress(PastLimit, ValueError):
            if entry := _entry(match):
                yield Typed(entry, *match.span())
