"""A drop-down's options: the answer, what the named slips give, and look-alikes to make up the number."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ae_cli.classroom.quiz.fields import DropDown, Option
from ae_cli.classroom.quiz.number_boxes import Wrong, places_for
from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.judging.tolerance import Standard
from ae_cli.numeric import spelling
from ae_cli.numeric.number import ONE, Number

_FACTORS = [Number.of(*ratio) for ratio in ((2, 1), (1, 2), (3, 2), (3, 1), (3, 4), (5, 4), (1, 4), (4, 1))]
_TRIES = 300
_MOST_MORE_PLACES = 12


def _spelled(true: Numeric, entries: list[Number], places: int) -> str:
    """Every option has the same number of places, so that none stands out."""

    def spell(x: Number) -> str:
        return spelling.decimal_or_longer(x.bare(), places) or spelling.exact(x) or ""

    return values.as_text(values.with_cells(true, entries), spell).replace("[", "(").replace("]", ")")


def _look_alikes(
    true: list[Number], slips: Sequence[Wrong], standard: Standard, draw: random.Random
) -> Iterator[Wrong]:
    """Each comes from any option so far, or the answer would be the one in the middle."""
    known, finite = [true, *(each.entries for each in slips)], [abs(float(x)) for x in true if x.value is not None]
    step = ONE if standard.is_count else Number.of(1, 10 ** places_for(max(finite, default=0), 2))
    origin = standard.before or [Number.of(0)] * len(true)
    for _ in range(_TRIES):
        entries, factor = list(draw.choice(known)), draw.choice(_FACTORS)
        for at in draw.choice([range(len(true)), [draw.randrange(len(true))]]):
            x = entries[at]
            if x.is_infinite:
                entries[at] = Number.of(draw.randrange(10))
            elif standard.is_count or x.is_plain_zero or (len(true) == 1 and draw.random() < 0.4):
                shifted = x + step * draw.randrange(1, 4) * draw.choice([-1, 1])
                turns_negative = not x.is_symbolic and x >= 0 and shifted < 0
                entries[at] = x + step if turns_negative else shifted
            else:
                entries[at] = origin[at] + (x - origin[at]) * factor
        known.append(entries)
        yield Wrong(entries)


def drop_down(
    true: Numeric,
    slips: Sequence[Wrong],
    standard: Standard,
    is_right: Callable[[str], bool],
    count: int,
    draw: random.Random,
) -> DropDown:
    """`is_right` is the verdict of `ae mark`, which passes the answer and no other option."""
    cells = values.cells(true)
    finite = [abs(float(x)) for x in cells if x.value is not None]
    fewest = 0 if standard.is_count else max(places_for(max(finite, default=0), 3), 2)
    finest = fewest + _MOST_MORE_PLACES
    places = next((each for each in range(fewest, finest) if is_right(_spelled(true, cells, each))), finest)
    options = {(right := _spelled(true, cells, places)): Option(right, is_right=True)}

    def is_new_and_wrong(wrong: Wrong) -> bool:
        text = _spelled(true, wrong.entries, places)
        return text not in options and not is_right(text)

    for candidates in (slips, _look_alikes(cells, slips, standard, draw)):
        for entries, feedback in islice(filter(is_new_and_wrong, candidates), count - len(options)):
            text = _spelled(true, entries, places)
            options[text] = Option(text, feedback=feedback)
    return DropDown(draw.sample(list(options.values()), len(options)))
