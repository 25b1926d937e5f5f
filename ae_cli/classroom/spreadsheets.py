"""Telling what a spreadsheet does to a cell on its own from what somebody typed into it."""

import re
from decimal import Decimal

from ae_cli.marking.wrappings import is_a_date

_NUMBER = re.compile(r"(?i)([-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]{1,3})?) ?(%?)")
_IN_BRACKETS = re.compile(r"\(([0-9.,]+)\)")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(?:[.,][0-9]{3})+")
_TIME = re.compile(r"(?i)[0-9]{1,4}:[0-9]{2}(?::[0-9]{2})?(?: [ap]m)?")
_MAY_BECOME_A_DATE = re.compile(r"[0-9]{1,4}(?: ?[-/.:] ?[0-9]{1,4}){1,2}\.?")
_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:[0-9]+|#+")
_FIGURES_SHOWN = 9


def _number(text: str) -> Decimal | None:
    """An accountant's (2) is −2."""
    match = _NUMBER.fullmatch(_IN_BRACKETS.sub(r"-\1", text))
    return Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else None


def is_a_spreadsheets_doing(text: str) -> bool:
    """Whether nobody would have typed it as an answer."""
    return is_a_date(text) or bool(_ERROR.fullmatch(text) or _TIME.fullmatch(text))


def is_same_cell(written: str, found: str) -> bool:
    """Whether opening and saving the file could have turned the first into the second."""
    if written == found:
        return True
    written, found = " ".join(written.split()), " ".join(found.split())
    if written == found or (found in ("TRUE", "FALSE") and written.upper() == found):
        return True
    if is_a_spreadsheets_doing(found) and written:
        is_an_error = bool(_ERROR.fullmatch(found))
        return is_an_error or is_a_spreadsheets_doing(written) or bool(_MAY_BECOME_A_DATE.fullmatch(written))
    if _THOUSANDS.fullmatch(written) and re.sub("[.,]", "", written) == found:
        return True
    before, after = _number(written), _number(found)
    if before is None or after is None:
        return False
    is_shortened = "E" in found or len(after.as_tuple().digits) >= _FIGURES_SHOWN or len(found) > _FIGURES_SHOWN
    return before == after or (
        is_shortened and abs(before - after) <= Decimal(5).scaleb(int(after.as_tuple().exponent) - 1)
    )
