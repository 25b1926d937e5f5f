"""How a wrong answer resembles the right one, from the two values alone."""

import re
from collections.abc import Iterator

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Written
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.text import listed

_POWERS_OF_TEN = {power: spelling.ten_to(power) for power in range(-6, 7) if power}


def resemblances(written: Written, true: Numeric) -> Iterator[str]:
    """The likeliest first."""
    if not written.fits(true):
        yield next(_transposed(written, true), f"it should be {values.size_in_words(true)}")
        return
    for search in (_transposed, _signs, _powers_of_ten, _reversed, _multiple):
        yield from search(written, true)


def _reversed(written: Written, true: Numeric) -> Iterator[str]:
    if isinstance(true, Matrix) and true.is_vector and written.holds(values.with_cells(true, true.cells[::-1])):
        yield "its entries are in the opposite order"


def _transposed(written: Written, true: Numeric) -> Iterator[str]:
    if isinstance(true, Matrix) and not true.flat and written.holds(true.T):
        yield "it is transposed"


def wrong_entries(written: Written, true: Numeric) -> list[int]:
    pairs = zip(written.entries, values.cells(true), strict=True)
    return [position for position, (entry, cell) in enumerate(pairs) if not entry.holds(cell)]


def _signs(written: Written, true: Numeric) -> Iterator[str]:
    wrong, cells = wrong_entries(written, true), values.cells(true)
    if all(written.entries[position].holds(-cells[position]) for position in wrong):
        partly = len(wrong) < sum(not cell.is_plain_zero for cell in cells)
        yield f"the sign of entry {listed([str(at + 1) for at in wrong[:8]])} is off" if partly else "its sign is off"


def _powers_of_ten(written: Written, true: Numeric) -> Iterator[str]:
    wrong, cells = wrong_entries(written, true), values.cells(true)
    entries = [(written.entries[position], cells[position]) for position in wrong]
    for power, factor in _POWERS_OF_TEN.items():
        if all(entry.holds(cell * factor) and not entry.value.is_plain_zero for entry, cell in entries):
            yield f"a power of ten is off: it is {10 ** abs(power):,} times too {'large' if power > 0 else 'small'}"


def _multiple(written: Written, true: Numeric) -> Iterator[str]:
    if is_only_of_the_wrong_length(written, true):
        yield "it points the right way, but has the wrong length"


def is_only_of_the_wrong_length(written: Written, true: Numeric) -> bool:
    stated, cells = values.flat(written.value), values.flat(true)
    if len(cells) == 1 or any(cell.value is None for cell in stated.cells + cells.cells) or cells.dot(stated) <= 0:
        return False
    scaled = cells * (stated.squared_norm() / cells.dot(stated))
    # Rounding alone lets a list that is nearly right, or of small whole numbers, pass for a multiple.
    is_parallel = float((scaled - stated).squared_norm()) * 100 < float((cells - stated).squared_norm())
    return is_parallel and written.holds(values.with_cells(true, scaled.cells))


def last_digit(written: Written, true: Numeric) -> Iterator[str]:
    cells = values.cells(true)
    entries = [(written.entries[position], cells[position]) for position in wrong_entries(written, true)]
    if not all(entry.digits and cell.value is not None for entry, cell in entries):
        return
    distances = [abs(entry.value - cell) / entry.digits.unit for entry, cell in entries if entry.digits]
    if all(entry.is_exact for entry, _ in entries):
        if max(distances) * 2 <= 1:
            yield f"a whole number claims to be exact; write `~{entries[0][0].value.value}` for a rounded one"
    elif max(distances) < 1 and all(abs(entry.value) < abs(cell) for entry, cell in entries):
        yield "only the last digit is off: it was cut off, not rounded; end it with `...` if that is meant"
    elif max(distances) < 10 and all(entry.digits and entry.digits.significant > 2 for entry, _ in entries):
        yield "only the last digit is off"


def differs_in_one_place(typed: str, true: str) -> bool:
    """By one digit, or by two that have changed places."""
    places = [at for at, pair in enumerate(zip(typed, true, strict=False)) if pair[0] != pair[1]]
    is_a_swap = len(places) == 2 and places[1] - places[0] <= 2 and sorted(typed) == sorted(true)
    return len(typed) == len(true) and (len(places) == 1 or is_a_swap)


def misprints(written: Written, true: Numeric) -> Iterator[str]:
    """For a number in notes, which has no rule to have slipped in."""
    if not written.fits(true) or not wrong_entries(written, true):
        return
    if any(not entry.digits or entry.digits.significant > 1 for entry in written.entries) or written.entries[1:]:
        yield from resemblances(written, true)
    yield from (cause.partition("; ")[0] for cause in last_digit(written, true) if "cut off" in cause)
    if (
        len(written.entries) == 1
        and (digits := written.entries[0].digits)
        and digits.significant > 2
        and digits.value * values.as_number(true) > 0
    ):
        typed = re.sub("[^0-9]", "", digits.text).lstrip("0")
        ours = (spelling.decimal(abs(values.as_number(true)) / digits.unit, 0) or "").lstrip("0")
        if typed[:-1] == ours[:-1]:
            yield "only the last digit is off"
        elif differs_in_one_place(typed, ours):
            yield "two digits have changed places" if sorted(typed) == sorted(ours) else "one digit is off"
