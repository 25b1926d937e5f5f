"""Whether a mark that was typed by hand counts. It belongs to the answer, verdict and worth that it was given for."""

from dataclasses import replace
from typing import NamedTuple

from ae_cli.classroom import amounts
from ae_cli.classroom.record import BY_HAND, Record
from ae_cli.formula.literals import read_digits
from ae_cli.marking.verdicts import Verdict
from ae_cli.numeric.number import Number


class HandMark(NamedTuple):
    cell: str
    amount: Number | None = None
    """None if it does not count."""
    doubt: str = ""
    """Why it does not."""


def hand_mark(record: Record, name: str, answer: str, verdict: Verdict, worth: Number) -> HandMark | None:
    edits = record.standing_for(name + BY_HAND, answer)
    if not edits:
        for other in reversed(record.standing(name + BY_HAND)):
            if other.text:
                return HandMark(f"was {other.text} for: {other.answer}", doubt="its answer has changed since")
        return None
    texts = sorted({each.text for each in edits})
    if len(texts) > 1:
        return HandMark(f"clash: {' or '.join(text or 'none' for text in texts)}", doubt="two markers disagree on it")
    if not texts[0]:
        return None
    # What was typed before there was such a question has not been checked.
    if not (digits := read_digits(texts[0])):
        return HandMark(texts[0], doubt="it is not a number")
    amount, now = digits.value, amounts.spelled(worth)
    if amount <= worth and any(each.verdict in ("", verdict) and each.worth in ("", now) for each in edits):
        return HandMark(texts[0], amount)
    then = edits[-1]
    if then.worth not in ("", now) or amount > worth:
        return HandMark(f"was {then.text} of {then.worth or 'more'}", doubt=f"the question is now worth {now}")
    return HandMark(f"was {then.text} when {then.verdict}", doubt=f"the answer is now {verdict}")


def with_their_circumstances(record: Record, name: str, answer: str, verdict: Verdict, worth: Number) -> Record:
    """A mark that came before its answer had a verdict belongs to the first verdict that it gets."""
    unset = {each.id for each in record.standing_for(name + BY_HAND, answer) if not (each.verdict and each.worth)}
    if not unset:
        return record
    edits = [
        each._replace(verdict=each.verdict or verdict.value, worth=each.worth or amounts.spelled(worth))
        if each.id in unset
        else each
        for each in record.edits
    ]
    return replace(record, edits=edits)
