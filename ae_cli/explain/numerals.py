"""Values as mathematics: exact where that is short, else rounded, with the middle of a large one left out."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.formula.values import Numeric, Value
from ae_cli.graph.typesetting import FormulaWriter
from ae_cli.numeric import forms, functions, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.problem.formats import formatted
from ae_cli.problem.slots import EXACT
from ae_cli.render.maths import building
from ae_cli.render.maths.building import APPROX, COMMA, EQUALS, THIN, row, text
from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.symbols import CHARACTERS, COMMANDS
from ae_cli.render.maths.tree import Maths, Row, Space
from ae_cli.support.text import elided

LONGEST_EXPRESSION = 260
_LONGEST_FRACTION = 11
_LONGEST_FORM = 24
_LONGEST_OPERAND = 16
_MOST_ENTRIES_EXACT = 100
_LONGEST_DECIMAL = 40
_WIDEST_ROW = 66
_MOST_ROWS = 10
_MOST_MATRICES = 6
_MOST_FACTORED = 36


class Spelling(NamedTuple):
    """A number in the formula language."""

    text: str
    is_exact: bool


class Shown(NamedTuple):
    """A value as it is printed. It is cut if some of it is left out."""

    maths: Maths
    is_exact: bool = True
    is_cut: bool = False

    @property
    def relation(self) -> Maths:
        return EQUALS if self.is_exact else APPROX

    @property
    def pieces(self) -> list[Maths]:
        """A line may break between the matrices of a stack."""
        pieces: list[list[Maths]] = [[]]
        for item in building.items_of(self.maths):
            if item == THIN and any(map(building.has_a_matrix, pieces[-1])):
                pieces.append([])
            pieces[-1].append(item)
        return [self.maths] if len(pieces) == 1 else [Row(tuple(piece)) for piece in pieces]

    def marked(self) -> Maths:
        """With ≈ before it if it is rounded."""
        return self.maths if self.is_exact else Row((Row((APPROX,)), THIN, *building.items_of(self.maths)))


class Stage(NamedTuple):
    """One link of a chain such as L = formula = numbers ≈ decimal. A line may break between its pieces."""

    relation: Maths
    pieces: list[Maths]


def _short_decimal(x: Number) -> str | None:
    plain = spelling.terminating(spelling.recognised(x), 12)
    return plain if plain and len(plain.lstrip("-0.")) <= (8 if "." in plain else _LONGEST_DECIMAL) else None


def exactly(x: Number, among: int = 1) -> str | None:
    """The exact value, if it helps a reader. It must be shorter the more entries it stands `among`."""
    if plain := _short_decimal(x):
        return plain
    x = spelling.recognised(x)
    # Writing sigmoid(4/5) as the value of sigmoid(0.8) says nothing.
    if x.value is not None and x.form is not None and not forms.is_plain(x.form):
        return None
    written = spelling.exact(x)
    if not written or x.value is None:
        return written
    if x.is_rational:
        if len(written.lstrip("-")) > (_LONGEST_FRACTION if among <= 2 else 5):
            return None
        return min(written, spelling.terminating(x, 12) or written, key=len)
    return written if len(written) <= (_LONGEST_FORM if among <= 2 else 14) else None


def approximately(x: Number, places: int) -> Spelling:
    if x.value is None:
        return Spelling(exactly(x) or "", True)
    if (power := int(functions.magnitude(x))) > _LONGEST_DECIMAL:
        return Spelling(f"{spelling.decimal(x / Number.of(10**power), places)}e{power}", False)
    if abs(float(x)) < 10.0 ** -min(places, spelling.PLACES):
        # It would be shown as 0, or as one bare digit.
        places = max(places, min(2 - power, spelling.PLACES))
    plain = spelling.terminating(spelling.recognised(x), places)
    return Spelling(plain or spelling.decimal_or_longer(x, places) or "", plain is not None)


def operand_spelling(value: Numeric, places: int) -> Callable[[Number], Spelling]:
    """How the entries are written inside a formula: all exactly if all are simple, else all as decimals."""
    cells = values.cells(value)

    def simply(x: Number) -> str | None:
        exact = exactly(x, len(cells))
        if not exact or x.value is None or _short_decimal(x):
            return exact
        form = spelling.recognised(x).form
        return exact if len(exact) <= _LONGEST_OPERAND and not forms.has_a_logarithm(form) else None

    if len(cells) <= _MOST_ENTRIES_EXACT and all(map(simply, cells)):
        return lambda x: Spelling(simply(x) or "", True)
    return lambda x: approximately(x, places)


def factored(value: Value) -> tuple[str, Matrix] | None:
    """A root that every entry has, and the whole numbers that it multiplies, as in (1, 1)/√2."""
    if not isinstance(value, Matrix) or value.rational is not None or len(value) > _MOST_FACTORED or value.is_symbolic:
        return None
    if any(x.is_infinite for x in value.cells):
        return None
    squares = [spelling.recognised(x * x) for x in value.cells]
    others = [each.value for each in squares if each.is_rational and each.value]
    if len(others) < 2 or not all(each.is_rational for each in squares):
        return None
    common = Number.of(math.gcd(*(int(each.p) for each in others)), math.lcm(*(int(each.q) for each in others)))
    sizes = [functions.sqrt(each / common) for each in squares]
    if functions.sqrt(common).is_rational or common.fineness > 24 or not all(x.is_rational and x < 1000 for x in sizes):
        return None
    top = functions.sqrt(Number.of(int(common.value.p)))
    root = f"{top.value}/sqrt({common.value.q})" if top.is_rational else spelling.exact(functions.sqrt(common)) or ""
    whole = [size * x.sign() if size.sign() else size for size, x in zip(sizes, value.cells, strict=True)]
    return (root, Matrix(*value.shape, whole, value.flat)) if len(root) <= _LONGEST_OPERAND else None


def _exactly_laid_out(value: Numeric) -> Shown | None:
    if (found := factored(value)) and (whole := _exactly_laid_out(found[1])):
        return whole._replace(maths=row(_number(found[0]), THIN, whole.maths))
    return _laid_out(value, lambda x: Spelling(exactly(x, len(values.cells(value))) or "", True))


def as_sizes(value: Value) -> Maths:
    sizes = values.cells(values.numeric(value))
    written = [_number(exactly(size) or "") for size in sizes]
    is_a_sum = [len(sizes) > 1 and building.is_a_sum(each) for each in written]
    factors = (
        building.bracketed(each) if bracketed else each for each, bracketed in zip(written, is_a_sum, strict=True)
    )
    return building.joined(factors, COMMANDS["times"])


def rows_of(value: Numeric) -> list[list[Number]]:
    return [each.cells for each in values.as_table(value).each_row()]


def _stacked(stack: values.Stack, spell: Callable[[Number], Spelling]) -> Shown | None:
    """A list of matrices, or of such lists."""
    items = elided(stack, _MOST_MATRICES)
    shown = [_laid_out(item, spell) if item else None for item in items]
    if any(each is None and item is not None for each, item in zip(shown, items, strict=True)):
        return None
    maths = building.joined((each.maths if each else COMMANDS["dots"] for each in shown), COMMA, THIN)
    is_cut = any(each is None or each.is_cut for each in shown)
    return Shown(row(CHARACTERS["["], maths, CHARACTERS["]"]), all(each.is_exact for each in shown if each), is_cut)


def _laid_out(value: Numeric, spell: Callable[[Number], Spelling]) -> Shown | None:
    """None if `spell` has no text for an entry."""
    if isinstance(value, tuple):
        return _stacked(value, spell) if len(value) > 1 else _laid_out(value[0], spell)
    rows, is_flat = rows_of(value), isinstance(value, Matrix) and value.flat
    kept = elided(rows, _MOST_ROWS)
    for most in range(min(len(rows[0]), 16), 0, -1):
        entries = [[x and spell(x) for x in elided(cells, most)] if cells else None for cells in kept]
        widths = [sum(min(len(x.text), 14) + 2 if x else 3 for x in cells) for cells in entries if cells]
        if max(widths) <= _WIDEST_ROW * (1.3 if is_flat else 1) or most <= 3:
            break
    shown = [x for cells in entries if cells for x in cells if x]
    if not all(x.text for x in shown):
        return None
    gap: list[Maths] = [COMMANDS["vdots"] for _ in entries[0] or ()]
    grid = [[_number(x.text) if x else COMMANDS["cdots"] for x in cells] if cells else gap for cells in entries]
    is_cut = len(shown) < len(values.cells(value)) or any(len(x.text) > LONGEST_EXPRESSION for x in shown)
    whole = grid[0][0]
    if values.extents(value):
        whole = building.as_tuple(grid[0]) if is_flat else building.as_matrix(grid)
    return Shown(whole, all(x.is_exact for x in shown), is_cut)


def _number(written: str) -> Maths:
    return FormulaWriter()(parse(written)) if len(written) <= LONGEST_EXPRESSION else text("(too long to print)")


def _shown(value: Value, spell: Callable[[Number], Spelling]) -> Shown:
    if isinstance(value, (str, bool)):
        return Shown(text(values.word(value) or ""))
    return _laid_out(value, spell) or Shown(building.NOTHING)


def result_stages(value: Value, places: int, is_rounded_already: bool, is_in_passing: bool = False) -> list[Stage]:
    """`= exact`, `≈ decimal`, or both. A value in passing is only rounded if the lines that use it round it."""
    decimal = approximate(value, places)
    if isinstance(value, (str, bool)):
        return [Stage(EQUALS, decimal.pieces)]
    exact = _exactly_laid_out(value)
    if exact and is_in_passing and not is_rounded_already and in_a_sentence(value, places).is_exact:
        return [Stage(EQUALS, exact.pieces)]
    if not exact or exact.maths == decimal.maths:
        return [Stage(APPROX if is_rounded_already else decimal.relation, decimal.pieces)]
    if is_rounded_already and (is_in_passing or len(exact.pieces) > 1):
        return [Stage(APPROX, decimal.pieces)]
    if is_rounded_already:
        aside = building.bracketed(row(text("exactly"), Space(" "), exact.maths))
        return [Stage(APPROX, decimal.pieces), Stage(Space("quad"), [aside])]
    return [Stage(EQUALS, exact.pieces), Stage(decimal.relation, decimal.pieces)]


def approximate(value: Value, places: int) -> Shown:
    return _shown(value, lambda x: approximately(x, places))


def in_a_sentence(value: Value, places: int) -> Shown:
    if isinstance(value, (str, bool)):
        return approximate(value, places)
    return (factored(value) and _exactly_laid_out(value)) or _shown(value, operand_spelling(value, places))


def in_a_table(value: Value, places: int) -> Shown:
    """There, decimals are easier to compare than long fractions."""
    if factored(value):
        return in_a_sentence(value, places)
    if not isinstance(value, (str, bool)):
        spell = operand_spelling(value, places)
        if not any(re.fullmatch(r"-?[0-9/]{6,}", spell(x).text) for x in values.cells(value)[:_MOST_ENTRIES_EXACT]):
            return _shown(value, spell)
    return approximate(value, places)


def in_turn(rows: Sequence[Value], places: int) -> Shown:
    """The values of several points, one after another."""
    shown = [in_a_table(as_list(each), places) for each in rows]
    maths = building.joined((each.maths for each in shown), COMMA, Space(" "))
    return Shown(maths, all(each.is_exact for each in shown), any(each.is_cut for each in shown))


def in_a_format(value: Value, format: str) -> Shown:
    """The author has said how to round it, so it has no sign of that."""
    if isinstance(value, (str, bool)):
        return approximate(value, 0)
    grid = [[_formatted(formatted(x, format), format) for x in cells] for cells in rows_of(value)]
    if not values.extents(value):
        return Shown(grid[0][0])
    return Shown(building.as_tuple(grid[0]) if len(grid) == 1 else building.as_matrix(grid))


def _formatted(written: str, format: str) -> Maths:
    if format == EXACT or "inf" in written:
        return FormulaWriter()(parse(written))
    mantissa, _, power = written.replace(",", "{,}").replace("%", r"\%").partition("e")
    return read_maths(rf"{mantissa} \times 10^{{{int(power)}}}" if power else mantissa)


def _in_full(x: Number, places: int) -> Spelling:
    written = spelling.terminating(x, 30) or spelling.exact(x)
    return Spelling(written, True) if written else approximately(x, places)


def as_given(value: Value, places: int) -> Shown:
    """A given keeps every digit that it has."""
    return _shown(value, lambda x: _in_full(x, places))


def whole_rows(value: Numeric, places: int) -> list[list[Maths]]:
    """Each row as a list in pieces, between which a line may break."""
    rows = []
    for cells in rows_of(value):
        spellings = [_in_full(x, places) for x in cells]
        entries = [Shown(FormulaWriter()(parse(x.text)), x.is_exact).marked() for x in spellings]
        pieces: list[Maths] = [*(row(entry, COMMA) for entry in entries[:-1]), row(entries[-1], CHARACTERS[")"])]
        rows.append([row(CHARACTERS["("], pieces[0]), *pieces[1:]])
    return rows


def as_list(value: Value) -> Value:
    """One row or one column as a flat list, which takes less room."""
    is_vector = isinstance(value, Matrix) and value.is_vector
    return values.as_matrix(value).flattened() if is_vector else value
