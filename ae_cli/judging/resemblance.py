"""How a wrong answer resembles the right one, from the two values alone."""

from collections.abc import Iterator

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Written
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.text import listed

_POWERS_OF_TEN = {power: Number.of(10 ** max(power, 0), 10 ** max(-power, 0)) for power in range(-6, 7) if power}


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
    stated, cells = values.flat(written.value), values.flat(true)
    if len(cells) > 1 and all(cell.value is not None for cell in stated.cells + cells.cells) and cells.dot(stated) > 0:
        factor = stated.squared_norm() / cells.dot(stated)
        if written.holds(values.with_cells(true, (cells * factor).cells)):
            yield "it points the right way, but has the wrong length"
