"""Answers that are right for other numbers: the source problem's, or another student's."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TypeAlias

from ae_cli.formula import values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.values import Value
from ae_cli.marking.verdicts import Judgement, Verdict
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Problem
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import InputError

_CLOSE = 0.006
_DIGITS_THAT_ARE_CLOSE = 2
# One honest paper in a thousand might match somebody's by chance, were every digit that it got wrong a guess.
_DIGITS_BEYOND_CHANCE = 3
_DIGITS_WORTH_A_LOOK = 2

Sizes: TypeAlias = tuple[float, ...]
"""An answer's entries without their signs, which may be a free choice. Floats will do, since no digit is shown."""
Paper: TypeAlias = Mapping[str, Judgement]


def _sizes(value: Value) -> Sizes:
    cells = [] if isinstance(value, (str, bool)) else values.cells(value)
    with suppress(OverflowError):
        return tuple(abs(float(cell)) for cell in cells if cell.value is not None)
    return ()


def _is_close(stated: Iterable[float], right: Sizes) -> bool:
    stated, room = list(stated), _CLOSE * max(right, default=0)
    return len(stated) == len(right) > 0 and all(abs(abs(a) - b) <= room for a, b in zip(stated, right, strict=True))


def _agreeing_digits(stated: float, right: float) -> int:
    shown = len(f"{stated:.6g}".partition("e")[0].replace(".", "").lstrip("0"))
    return shown if f"{stated:.{shown}g}" == f"{right:.{shown}g}" else min(shown, _DIGITS_THAT_ARE_CLOSE)


def _printed(variant: Problem) -> Iterator[tuple[str, Sizes]]:
    for part in variant.parts:
        for ask, node in part.answers:
            with suppress(InputError):
                yield part.prefixed(ask.text), _sizes(proved(evaluate, node, among({})))


def _unexplained(paper: Paper) -> list[str]:
    """The answers that no slip, rounding or earlier error of the student's own accounts for."""
    wrong = {address: each for address, each in paper.items() if each.verdict is Verdict.wrong}
    return [address for address, each in wrong.items() if any(each.numbers) and not each.needs_review]


def _fitting(paper: Paper, addresses: Iterable[str], answers: Mapping[str, Sizes]) -> list[str]:
    """A word fits anybody's paper."""
    return [
        each for each in addresses if not paper[each].numbers or _is_close(paper[each].numbers, answers.get(each, ()))
    ]


def _carried_from(paper: Paper, copied: Collection[str]) -> list[str]:
    def follows(address: str) -> bool:
        return any(each in copied or follows(each) for each in paper[address].sources)

    return [*filter(follows, paper)]


def _refused(paper: Paper, copies: Collection[str]) -> Paper:
    note = "it answers the problem with other numbers"
    return {**paper, **{each: Judgement(Verdict.wrong, note, numbers=paper[each].numbers) for each in copies}}


class AnswerBook:
    """The answers to one problem's variants, and to their source."""

    def __init__(self, variants: Iterable[Problem], source: Solution | None) -> None:
        self._by_student = {each.variant.student.id: dict(_printed(each)) for each in variants if each.variant}
        self._by_size: dict[str, list[tuple[float, str]]] = {}
        for student, answers in self._by_student.items():
            for address, sizes in answers.items():
                self._by_size.setdefault(address, []).append((max(sizes, default=0), student))
        for entries in self._by_size.values():
            entries.sort()
        self._source = (
            {each.full_address: _sizes(source.value(each)) for each in source.all_questions} if source else {}
        )

    def without_copied_credit(self, student: str, paper: Paper) -> tuple[Paper, str | None]:
        """With the student whose paper it is, if chance is ruled out."""
        from_the_source = _carried_from(paper, _fitting(paper, _unexplained(paper), self._source))
        unexplained, paper = _unexplained(paper), _refused(paper, _fitting(paper, from_the_source, self._source))
        for other, digits in self._evidence(student, paper, unexplained).most_common(1):
            copied = _fitting(paper, unexplained, self._by_student[other])
            is_most = 2 * len(copied) >= len(unexplained)
            if is_most and digits >= math.log10(len(self._by_student)) + _DIGITS_BEYOND_CHANCE:
                return _refused(paper, _carried_from(paper, copied)), other
            if is_most and digits >= _DIGITS_WORTH_A_LOOK:
                return {**paper, **{each: _in_doubt(paper[each]) for each in _carried_from(paper, copied)}}, None
        return paper, None

    def _evidence(self, student: str, paper: Paper, unexplained: Iterable[str]) -> Counter[str]:
        """For each other student, how many digits are wrong here and right for them."""
        evidence = Counter[str]()
        for address in unexplained:
            numbers, entries = paper[address].numbers, self._by_size.get(address, [])
            if _is_close(numbers, self._source.get(address, ())):
                continue
            own, size = self._by_student[student].get(address, ()), max(map(abs, numbers))
            low = bisect_left(entries, size * (1 - 2 * _CLOSE), key=lambda entry: entry[0])
            high = bisect_right(entries, size * (1 + 2 * _CLOSE), key=lambda entry: entry[0])
            for _, other in entries[low:high]:
                if _is_close(numbers, theirs := self._by_student[other][address]):
                    pairs = {(abs(a), b) for a, b, mine in zip(numbers, theirs, own, strict=False) if b != mine}
                    evidence[other] += sum(_agreeing_digits(a, b) for a, b in pairs)
        return evidence


def _in_doubt(judgement: Judgement) -> Judgement:
    return judgement._replace(note=f"{judgement.note}, which is right for another variant", needs_review=True)
