"""Marks that the instructor set by hand. One counts only for the answer that it was set on."""

import re
from typing import NamedTuple

from ae_cli.commands.mark.earlier import VERDICT, Record
from ae_cli.commands.mark.homework import BY_HAND
from ae_cli.commands.mark.verdicts import Verdict
from ae_cli.formula.literals import read_digits
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.tables import Row
from ae_cli.support.text import quoted

_OUTDATED = re.compile(r"(?s)was (\S+) for: ?(.*)")
_UNEARNED = [verdict.value for verdict in Verdict if not verdict.earns_marks]


class HandMark(NamedTuple):
    amount: Number
    set_on: str | None = None
    """The answer that it was for, if the student has since given another."""

    @property
    def counts(self) -> bool:
        return self.set_on is None

    @property
    def cell(self) -> str:
        return spelling.brief(self.amount) if self.counts else f"was {spelling.brief(self.amount)} for: {self.set_on}"


def hand_mark(source: Row, name: str, response: str, out_of: Number) -> HandMark:
    """`source` is a row of the one cell."""
    outdated = _OUTDATED.fullmatch(source.cell(0))
    text = outdated[1] if outdated else source.cell(0)
    with blaming(source.place):
        digits = read_digits(text.replace(",", "."))
        if not digits or "%" in digits.text or digits.value < 0 or (digits.value > out_of and not outdated):
            hint = f"give a number from 0 to {spelling.brief(out_of)}, and put words under `comments`"
            raise InputError(f"the marks for `{name}` are {quoted(text)}", hint=hint)
    is_for_another = outdated and (outdated[2].split() != response.split() or digits.value > out_of)
    return HandMark(digits.value, outdated[2] if outdated and is_for_another else None)


def recorded_mark(record: Record, name: str, response: str, out_of: Number, is_stored: bool) -> HandMark | None:
    """`is_stored` says that the response is the marks file's own."""
    if typed := record.cell(name + BY_HAND):
        mark = hand_mark(Row(record.place, [typed]), name, response, out_of)
        is_on_this_answer = is_stored or _OUTDATED.fullmatch(typed) or record.had(name, response)
        return mark if is_on_this_answer else mark._replace(set_on=record.cell(name))
    if record.cell(name + VERDICT) in _UNEARNED and record.cell(f"{name}.score").strip("0.,"):
        hint = f"move it to {quoted(name + BY_HAND)}"
        raise InputError(f"the score typed under {quoted(name + '.score')} would be lost", record.place, hint)
    return None
