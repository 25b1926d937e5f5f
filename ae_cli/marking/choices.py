"""A student's answer to a multiple-choice question: letters, or the text of the options."""

import re

from ae_cli.marking.spellings import FULL_WIDTH
from ae_cli.marking.verdicts import Judgement, Verdict
from ae_cli.problem.parts import Discussion, option_letter
from ae_cli.support import limits
from ae_cli.support.text import quoted

_BETWEEN = re.compile(r"(?i)\s*(?:[,;&+/\n]|\band\b)\s*")
_LETTER = re.compile(r"(?i)(?:option |answer:? )?[(\[]?([a-z])[)\].:]?")
_LETTER_AND_TEXT = re.compile(r"(?is)[(\[]?([a-z])[)\].:] *(.+)")


def _plainly(text: str) -> str:
    return "".join(text.translate(FULL_WIDTH).replace("−", "-").split()).replace("$", "").rstrip(".")


def _by_text(text: str, options: list[str]) -> int | None:
    for fold in (_plainly, lambda each: _plainly(each).casefold()):
        matches = [at for at, option in enumerate(options) if fold(option) == fold(text)]
        if len(matches) == 1:
            return matches[0]
    return None


def _by_letter(text: str, options: list[str]) -> int | None:
    letters = [*map(option_letter, range(len(options)))]
    match = _LETTER.fullmatch(text) or _LETTER_AND_TEXT.fullmatch(text)
    if not match or match[1].upper() not in letters:
        return None
    position = letters.index(match[1].upper())
    return position if match.re is _LETTER or _by_text(match[2], options) == position else None


def _readings(response: str, options: list[str]) -> set[frozenset[int]]:
    readings = set()
    for pieces in ([response], _BETWEEN.split(response), re.split(r"\s*[;\n]\s*", response), response.split()):
        for read in (_by_text, _by_letter):
            chosen = [read(piece.strip(), options) for piece in pieces if piece.strip()]
            if chosen and None not in chosen:
                readings.add(frozenset(at for at in chosen if at is not None))
        if readings:
            return readings
    # Letters that are run together, as in AC, are in order; a word such as `bad` is not.
    if list(response.upper()) == sorted(set(response.upper())) and len(response) > 1:
        return _readings(", ".join(response), options) if response.isalpha() else set()
    return set()


def judged_choice(question: Discussion, options: list[str], response: str) -> Judgement:
    """`options` are their texts, with any values filled in."""
    readings = _readings(response[: limits.RESPONSE_LENGTH.most].strip(), options)
    verdicts = {reading == question.right for reading in readings}
    if not verdicts:
        last = option_letter(len(options) - 1)
        return Judgement(Verdict.unreadable, f"{quoted(response)} is neither a letter from A to {last} nor an option")
    if len(verdicts) > 1:
        return Judgement(Verdict.unreadable, f"{quoted(response)} is one option's letter, and another's text")
    if verdicts == {True}:
        return Judgement(Verdict.correct)
    is_partial = all(reading < question.right for reading in readings)
    return Judgement(Verdict.wrong, "it has only some of the right options" if is_partial else "")
