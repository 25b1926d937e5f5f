"""The numbers in a data file's cells, with their decimal marks and separators of thousands."""

import re
from collections.abc import Iterable

from flint import fmpq

from ae_cli.formula.literals import read_digits
from ae_cli.support.errors import InputError

_OTHER_MARK = {",": ".", ".": ","}
_SPACERS = " '’\u00a0\u2009\u202f"
_GROUPED = re.compile(rf"[-+−–]?[1-9][0-9]{{0,2}}([,.{_SPACERS}])[0-9]{{3}}((?:\1[0-9]{{3}})*)((?!\1)[,.][0-9]+)?")


def _separator(text: str) -> str | None:
    """The separator of thousands, if the text can be read in no other way."""
    match = _GROUPED.fullmatch(text)
    return match[1] if match and (match[1] in _SPACERS or match[2] or match[3]) else None


def _is_ambiguous(text: str) -> bool:
    return bool(_GROUPED.fullmatch(text)) and not _separator(text)


def _value(text: str) -> fmpq | None:
    """With any mark that may be a decimal one taken as that."""
    if separator := _separator(text):
        text = text.replace(separator, "")
    top, slash, bottom = text.replace(",", ".").replace("–", "-").partition("/")
    above, below = read_digits(top.strip()), read_digits(bottom.strip() if slash else "1")
    if not above or not below or below.value.is_plain_zero:
        return None
    value: fmpq = above.value.value / below.value.value
    return value


def is_number(text: str) -> bool:
    return _value(text) is not None


class NumberReader:
    """Reads `1,234` and `1.234` as the other cells of the same file show that it must be read."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        texts = [text for text in set(cells) if "," in text or "." in text]
        self._separators = {separator for text in texts if (separator := _separator(text))} & {",", "."}
        plain = [text.replace(_separator(text) or " ", "") for text in texts if not _is_ambiguous(text)]
        self._decimal_marks = {mark for mark in ",." for text in plain if mark in text and is_number(text)}
        self._has_commas = any("," in text and is_number(text) for text in texts)
        self._delimiter = delimiter

    def __call__(self, text: str) -> fmpq:
        if _is_ambiguous(text):
            mark = "," if "," in text else "."
            text = text.replace(mark, "") if self._groups_thousands(mark) else text
        if (value := _value(text)) is None:
            raise InputError("which is not a number", hint="correct it, or choose the data with `columns: [...]`")
        return value

    def _groups_thousands(self, mark: str) -> bool:
        other = _OTHER_MARK[mark]
        is_separator = mark in self._separators or (mark == "," and other in self._decimal_marks)
        is_decimal = mark in self._decimal_marks or other in self._separators
        if is_separator != is_decimal:
            return is_separator
        if not is_separator and (self._delimiter == ";" if mark == "," else not self._has_commas):
            return False
        raise InputError("which could be thousands or decimals", hint="write decimals with a point, and no separators")

    def roughly(self, text: str) -> float | None:
        """For telling points from other rows, never for a result."""
        try:
            return float(self(text))
        except (InputError, OverflowError):
            return None
