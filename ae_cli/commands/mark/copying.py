"""Noticing answers that are right for another student's numbers."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

from ae_cli.commands.mark.verdicts import Judgement, Verdict
from ae_cli.formula import values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Problem
from ae_cli.support.errors import InputError

_CLOSE = 0.006
_TOO_CLOSE_FOR_CHANCE = 2e-5
_LEAST_FITS = 2


def _is_close(stated: Iterable[float], right: Iterable[float], within: float = _CLOSE) -> bool:
    stated, right = list(stated), list(right)
    room = within * max(map(abs, right))
    return len(stated) == len(right) and all(abs(a - b) <= room for a, b in zip(stated, right, strict=True))


class AnswerBook:
    """The answers that are printed in one problem's variants. Floats will do, since no digit is shown."""

    def __init__(self, variants: Iterable[Problem]) -> None:
        self._by_question: dict[str, list[tuple[float, tuple[float, ...], str]]] = {}
        for variant in variants:
            assert variant.variant
            for part in variant.parts:
                for ask, node in part.answers:
                    with suppress(InputError, OverflowError):
                        cells = values.cells(values.numeric(proved(evaluate, node, among({}))))
                        if all(cell.value is not None for cell in cells):
                            numbers = tuple(map(float, cells))
                            entry = (max(map(abs, numbers)), numbers, variant.variant.student.id)
                            self._by_question.setdefault(part.prefixed(ask.text), []).append(entry)
        for entries in self._by_question.values():
            entries.sort()

    def owner(self, student: str, judgements: Mapping[str, Judgement]) -> str | None:
        """The other student whose variant at least half of the answers that are not right would be right for."""
        missed = {address: each.numbers for address, each in judgements.items() if any(each.numbers)}
        fits, exactly = Counter[str](), set[str]()
        for address, numbers in missed.items():
            entries, size = self._by_question.get(address, []), max(map(abs, numbers))
            low = bisect_left(entries, size * (1 - 2 * _CLOSE), key=lambda entry: entry[0])
            high = bisect_right(entries, size * (1 + 2 * _CLOSE), key=lambda entry: entry[0])
            for _, right, other in entries[low:high]:
                if other != student and _is_close(numbers, right):
                    fits[other] += 1
                    has_many_digits = any(float(f"{number:.3g}") != number for number in numbers)
                    if has_many_digits and _is_close(numbers, right, _TOO_CLOSE_FOR_CHANCE):
                        exactly.add(other)
        for other, count in fits.most_common(1):
            is_all_there_is = count == len(missed) == len(judgements) and other in exactly
            # Had they worked their own numbers, most of their answers would not be another's right ones.
            answered = sum(
                each.verdict is not Verdict.blank and each.verdict is not Verdict.manual for each in judgements.values()
            )
            if (count >= _LEAST_FITS or is_all_there_is) and 2 * count >= len(missed) and 3 * count >= answered:
                return other
        return None
