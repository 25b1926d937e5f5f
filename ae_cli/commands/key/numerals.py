"""Values as LaTeX: exact where that is short, else rounded, with the middle of a large one left out."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ae_cli.commands.key.notation import FormulaWriter, bracketed, matrix_latex, tuple_latex
from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.formula.values import Numeric, Value
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.text import elided

APPROX = r"\approx"
LONGEST_EXPRESSION = 260

_LONGEST_FRACTION = 11
_LONGEST_FORM = 24
_MOST_ENTRIES_EXACT = 100
_LONGEST_DECIMAL = 40
_WIDEST_ROW = 66
_MOST_ROWS = 10


class Shown(NamedTuple):
    """A number or formula as it is printed, in the formula language."""

    text: str
    is_exact: bool


def _short_decimal(x: Number) -> str | None:
    plain = spelling.terminating(spelling.recognised(x), 12)
    return plain if plain and len(plain.lstrip("-0.")) <= (8 if "." in plain else _LONGEST_DECIMAL) else None


def exactly(x: Number, among: int = 1) -> str | None:
    """The exact value, if it helps a reader. It must be shorter the more entries it stands `among`."""
    if plain := _short_decimal(x):
        return plain
    text = spelling.exact(x)
    if not text or x.value is None:
        return text
    if spelling.recognised(x).is_rational:
        return text if len(text.lstrip("-")) <= (_LONGEST_FRACTION if among <= 2 else 5) else None
    # Writing sigmoid(4/5) as the value of sigmoid(0.8) says nothing.
    is_plain = not re.search(r"sigmoid|tanh|exp|sqrt\([^)]*sqrt", text)
    return text if is_plain and len(text) <= (_LONGEST_FORM if among <= 2 else 14) else None


def approximately(x: Number, places: int) -> Shown:
    if x.value is None:
        return Shown(exactly(x) or "", True)
    if (power := int(functions.magnitude(x))) > _LONGEST_DECIMAL:
        return Shown(f"{spelling.decimal(x / Number.of(10**power), places)}e{power}", False)
    plain = spelling.terminating(spelling.recognised(x), places)
    return Shown(plain or spelling.decimal_or_longer(x, places) or "", plain is not None)


def operand_spelling(value: Numeric, places: int) -> Callable[[Number], Shown]:
    """How the entries are written inside a formula: all exactly if all are simple, else all as decimals."""
    cells = values.cells(value)

    def simply(x: Number) -> str | None:
        text = exactly(x, len(cells))
        return (
            text if text and (x.value is None or ("ln" not in text and len(text) <= 16) or _short_decimal(x)) else None
        )

    if len(cells) <= _MOST_ENTRIES_EXACT and all(map(simply, cells)):
        return lambda x: Shown(simply(x) or "", True)
    return lambda x: approximately(x, places)


def rows_of(value: Numeric) -> list[list[Number]]:
    matrix = (
        Matrix.stack([row for each in value for row in each.each_row()])
        if isinstance(value, tuple)
        else values.as_matrix(value)
    )
    return [row.cells for row in matrix.each_row()]


def _laid_out(value: Numeric, show: Callable[[Number], Shown | None]) -> Shown | None:
    """LaTeX for the value, with the middle of a large one left out; None if `show` has nothing for an entry."""
    rows, is_flat = rows_of(value), isinstance(value, Matrix) and value.flat
    kept = elided(rows, _MOST_ROWS)
    for most in range(min(len(rows[0]), 16), 0, -1):
        entries = [[x and (show(x) or Shown("", False)) for x in elided(row, most)] if row else None for row in kept]
        widths = [sum(min(len(x.text), 14) + 2 if x else 3 for x in row) for row in entries if row]
        if max(widths) <= _WIDEST_ROW * (1.3 if is_flat else 1) or most <= 3:
            break
    shown = [x for row in entries if row for x in row if x]
    if not all(x.text for x in shown):
        return None
    columns = len(entries[0] or ())
    latex = [
        [_number_latex(x.text) if x else r"\cdots" for x in row] if row else [r"\vdots"] * columns for row in entries
    ]
    whole = latex[0][0] if not values.extents(value) else tuple_latex(latex[0]) if is_flat else matrix_latex(latex)
    return Shown(whole, all(x.is_exact for x in shown))


def _number_latex(text: str) -> str:
    return FormulaWriter()(parse(text)) if len(text) <= LONGEST_EXPRESSION else r"\text{(too long to print)}"


def result_pieces(value: Value, places: int, relation: str = "=") -> list[str]:
    """`= exact`, `≈ decimal`, or both. `relation` is ≈ where what comes before is rounded."""
    if isinstance(value, str | bool):
        return [rf"= \text{{{values.word(value)}}}"]
    exact = _laid_out(value, lambda x: Shown(text, True) if (text := exactly(x, len(values.cells(value)))) else None)
    decimal = _laid_out(value, lambda x: approximately(x, places))
    assert decimal
    if not exact or exact.text == decimal.text:
        return [f"{relation if decimal.is_exact else APPROX} {decimal.text}"]
    if relation == APPROX:
        return [f"{APPROX} {decimal.text}", r"\quad " + bracketed(rf"\text{{exactly}}\ {exact.text}")]
    return [f"= {exact.text}", f"{'=' if decimal.is_exact else APPROX} {decimal.text}"]


def value_latex(value: Value, places: int) -> Shown:
    """One spelling, for a sentence or a table."""
    if isinstance(value, str | bool):
        return Shown(rf"\text{{{values.word(value)}}}", True)
    return _laid_out(value, operand_spelling(value, places)) or Shown("", True)


def cell_latex(value: Value, places: int) -> Shown:
    """For a table, where decimals are easier to compare than long fractions."""
    if isinstance(value, str | bool):
        return value_latex(value, places)
    spell = operand_spelling(value, places)
    is_long = any(re.fullmatch(r"-?[0-9/]{6,}", spell(x).text) for x in values.cells(value)[:_MOST_ENTRIES_EXACT])
    return _laid_out(value, (lambda x: approximately(x, places)) if is_long else spell) or Shown("", True)


def _in_full(x: Number, places: int) -> Shown:
    text = spelling.terminating(x, 30) or spelling.exact(x)
    return Shown(text, True) if text else approximately(x, places)


def given_latex(value: Value, places: int) -> Shown:
    """A given keeps every digit that it has."""
    if isinstance(value, str | bool):
        return value_latex(value, places)
    return _laid_out(value, lambda x: _in_full(x, places)) or Shown("", True)


def is_cut(shown: Shown) -> bool:
    return bool(re.search(r"\\[cv]dots|too long to print", shown.text))


def whole_rows(value: Numeric, places: int) -> list[list[str]]:
    """Each row as a list in pieces, between which a line may break."""
    rows = []
    for row in rows_of(value):
        texts = [_in_full(x, places) for x in row]
        entries = [FormulaWriter()(parse(x.text)) if x.is_exact else f"{APPROX} {_number_latex(x.text)}" for x in texts]
        pieces = [f"{entry}," for entry in entries[:-1]] + [f"{entries[-1]})"]
        rows.append([f"({pieces[0]}", *pieces[1:]])
    return rows


def as_list(value: Value) -> Value:
    """One row or one column as a flat list, which takes less room."""
    is_vector = isinstance(value, Matrix) and value.is_vector
    return values.as_matrix(value).flattened() if is_vector else value
