"""A student's answer as they typed it. Each way to read it is tried, and the answer's shape decides between them."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among
from ae_cli.formula.literals import read_digits
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address
from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Entry, Written
from ae_cli.graph.unknowns import Unknowns
from ae_cli.marking.spellings import FUNCTIONS, TRANSPOSED, alternatives, as_formula, in_plain_signs
from ae_cli.marking.typed_latex import without_latex
from ae_cli.marking.wrappings import is_a_date, unmarked, without_words
from ae_cli.numeric import functions
from ae_cli.numeric.number import INFINITY, ONE, Number
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import listed

_DECIMAL = r"-?[0-9]+(?:\.[0-9]+)?"
_DECIMALS = rf"{_DECIMAL}(?:, {_DECIMAL})*"
_PLAIN = re.compile(rf"{_DECIMALS}|\({_DECIMALS}\)|\[{_DECIMALS}\]")
_GAP_BETWEEN_ENTRIES = re.compile(r"(?<=[\w)\]%∞]) +(?=[-+]?[\w(\[.√∞])")
_TIGHT_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[, '\u00a0\u202f][0-9]{3})+(?:\.[0-9]+)?")
_THOUSANDS_BY_POINTS = re.compile(r"[1-9][0-9]{0,2}(?!\.000$)(?:\.[0-9]{3})+")
_SPACED_MINUS = re.compile(r"(?<=[0-9]) - (?=[0-9.])")
_BETWEEN_SIZES = re.compile(r"(?i)(?<=[0-9]) *(?:[x×*]|by) *(?=[0-9])")
_BATCH = re.compile(r"(?i)\b(?:none|batch) *, *")
_IN_BRACKETS_AFTER = re.compile(
    r"(?i)(.*[0-9)%])( ?)[(\[] ?(≈|~|=|about |approx\.? |i\.e\.,? )? ?(-?[0-9.,/]+%?|[0-9.][-+*×·/^0-9. ]+)[)\]]\.?"
)
_OR = re.compile(r"(?i),? or ")
_YES, _NO = re.compile(r"(?i)\b(?:yes|true)\b"), re.compile(r"(?i)\b(?:no|false)\b(?! *\w)")
_NEGATION = re.compile(r"\b(not|no|non|isn't|neither|nor|or)\b")
_SYNONYMS = {"yes": "true", "no": "false", "min": "minimum", "not stationary": "none", "mean squared error": "mse"}
_SYNONYMS |= {"binary cross entropy": "bce", "cross entropy": "bce", "under complete": "undercomplete"}
_SYNONYMS |= {"over complete": "overcomplete"}
_ROUGHLY = Number.of(1, 100)


class Unreadable(Exception):
    """Its words go on from the answer as it was typed."""


class Ambiguous(Unreadable):
    def __init__(self, readings: Sequence[Written]) -> None:
        super().__init__(f"could be {listed(sorted({values.as_text(each.value, most=4) for each in readings}), 'or')}")
        self.readings = readings


class Wanted(NamedTuple):
    """What a question calls for, which decides between the ways to read an answer."""

    true: Numeric
    symbols: Unknowns = MappingProxyType({})
    is_count: bool = False
    log_base: str = "e"

    def transposed(self) -> "Wanted":
        return self._replace(true=values.as_matrix(self.true).T)


def read_word(text: str, options: Sequence[str]) -> str:
    """The one option that the answer names."""
    said = " ".join(re.findall(r"[\w']+", unmarked(text[: limits.RESPONSE_LENGTH.most]).casefold()))
    said = _SYNONYMS.get(said, said)
    named = [option for option in options if option in said.split()]
    if len(named) != 1 or _NEGATION.search(said):
        raise Unreadable(f"should be one of {listed(options, 'or')}")
    return named[0]


def read_numbers(text: str, wanted: Wanted) -> Written:
    """Raises Unreadable unless there is just one thing that it can mean. That may have the wrong shape."""
    if len(text) > limits.RESPONSE_LENGTH.most:
        raise Unreadable(f"is past the limit of {limits.RESPONSE_LENGTH.most:,} {limits.RESPONSE_LENGTH.what}")
    if wanted.is_count and _THOUSANDS_BY_POINTS.fullmatch(text):
        text = text.replace(".", "")
    return _plain_decimals(text, wanted.true) or _in_any_spelling(text, wanted)


def _plain_decimals(text: str, true: Numeric) -> Written | None:
    """Most answers are just their numbers, and are spared the search."""
    if not _PLAIN.fullmatch(text):
        return None
    with suppress(InputError):
        entries = [Entry(digits.value, digits) for digits in map(read_digits, text.strip("()[]").split(", ")) if digits]
        if len(entries) == len(values.cells(true)):
            return Written(values.with_cells(true, [entry.value for entry in entries]), entries)
    return None


def _in_any_spelling(text: str, wanted: Wanted) -> Written:
    text, shape = unmarked(text), values.extents(wanted.true)
    if is_a_date(text):
        raise Unreadable("is a date, which a spreadsheet may have made of a fraction")
    try:
        text = in_plain_signs(without_latex(text), wanted.log_base)
    except InputError:
        raise Unreadable("cannot be read as LaTeX") from None
    if wanted.is_count and all(cell.is_rational and float(cell) in (0, 1) for cell in values.cells(wanted.true)):
        text = _YES.sub("1", _NO.sub("0", text))
    if wanted.is_count:
        # A shape is said as 14 × 14 × 32, and Keras prints the batch before it as None.
        text = _BETWEEN_SIZES.sub(", " if shape else "*", _BATCH.sub("", text))
    choices = _OR.split(text)
    if len(shape) == 1 and shape[0] == len(choices) and not re.search(r"[,;]", text):
        choices = [", ".join(choices)]
    limits.ALTERNATIVES.enforce(len(choices))
    return _only([each for choice in choices for each in _readings(without_words(choice, wanted.symbols), wanted)])


def _readings(text: str, wanted: Wanted) -> list[Written]:
    reader, readings, failure = _Reader(wanted), list[Written](), None
    for meaning in alternatives(text, is_one_number=not values.extents(wanted.true)):
        try:
            readings += reader.with_any_remark(meaning)
        except Ambiguous as doubt:
            readings += doubt.readings
        except Unreadable as cause:
            failure = failure or cause
    if not readings:
        raise failure or Unreadable("cannot be read")
    return [each for each in readings if each.fits(wanted.true)] or readings


def _only(readings: Sequence[Written]) -> Written:
    if any(not values.same(each.value, readings[0].value) for each in readings[1:]):
        raise Ambiguous(readings)
    return readings[0]


def _are_close(first: Numeric, second: Numeric) -> bool:
    pairs = list(zip(values.cells(first), values.cells(second), strict=False))
    if values.extents(first) != values.extents(second) or any(a.value is None or b.value is None for a, b in pairs):
        return values.same(first, second)
    return all(abs(a - b) <= (abs(a) + _ROUGHLY) * _ROUGHLY * 5 for a, b in pairs)


class _Reader:
    def __init__(self, wanted: Wanted) -> None:
        self.wanted, self.true, self.symbols, self.is_count = wanted, wanted.true, wanted.symbols, wanted.is_count

    def resolve(self, address: Address) -> Value:
        """Never to the problem's quantities: `loss` is no answer to a question about the loss."""
        names: dict[str, Value] = {"e": functions.exp(ONE), "Inf": INFINITY, "INF": INFINITY}
        return among(names | {name: Number.symbol(name, kind.word) for name, kind in self.symbols.items()})(address)

    def with_any_remark(self, text: str) -> list[Written]:
        """In `100/73 (1.37)` the bracket repeats the value. If it does not, it may be a factor or a second answer."""
        remark = (
            None
            if values.extents(self.true) or re.search(r"log(2|10) ?\([^()]*\)$", text)
            else _IN_BRACKETS_AFTER.fullmatch(text)
        )
        if remark is None:
            return [self.chain(text)]
        try:
            value, again = self.chain(remark[1]), self.chain(remark[4])
        except Unreadable:
            return [self.chain(text)]
        if _are_close(value.value, again.value):
            return [value]
        if remark[3]:
            raise Unreadable("gives two different values")
        if not remark[2] or re.search(r"[0-9] ?[-+*×·]", remark[4]):
            return [self.chain(text)]
        return [value, again, self.chain(f"({remark[1]}) * ({remark[4]})")]

    def chain(self, text: str) -> Written:
        """In `L = 100/73 ≈ 1.37` the name is passed over, and the two values must be the same one."""
        sides = re.split(r"[=≈]", as_formula(text, self.symbols))
        *earlier, last = [side for side in map(str.strip, sides) if side] or [""]
        stated = [self.read(side) for side in earlier if re.search(r"^[-+(\[.√0-9][^∂]*$", side)] + [self.read(last)]
        if not all(_are_close(stated[0].value, each.value) for each in stated[1:]):
            raise Unreadable("gives two different values")
        return stated[0]

    def read(self, text: str) -> Written:
        if text.endswith(TRANSPOSED) and text.count(TRANSPOSED) == 1 and len(values.extents(self.true)) == 2:
            return _Reader(self.wanted.transposed()).read(text.removesuffix(TRANSPOSED)).transposed()
        text = text.replace(TRANSPOSED, "")
        if values.extents(self.true) and (scaled := _as_a_scaled_list(text)):
            with suppress(InputError):
                factor = values.as_number(self.evaluated(scaled[0]).value)
                value = values.mapped(self.read(scaled[1]).value, factor.__mul__)
                return Written(value, [*map(Entry, values.cells(value))])
        readings = dict[str, Written]()
        for spelling in dict.fromkeys(self.spellings(text)):
            with suppress(InputError):
                readings[spelling] = self.evaluated(spelling)
        if fitting := [each for each in map(self.in_shape, readings.values()) if each]:
            return _only(fitting)
        plain = readings.get(_with_rows(_TIGHT_COMMA.sub(", ", text)))
        if plain and values.extents(self.true) and ("." in text or not _TIGHT_COMMA.search(text)):
            return plain
        raise Unreadable(f"cannot be read as {values.size_in_words(self.true)}")

    def spellings(self, text: str) -> Iterator[str]:
        is_grouped = bool(_THOUSANDS.fullmatch(text)) and not values.extents(self.true)
        if is_grouped:
            yield re.sub(r"[^-+0-9.]", "", text)
        if is_grouped and self.is_count:
            return
        for commas in (_TIGHT_COMMA.sub(", ", text), _TIGHT_COMMA.sub(".", text)):
            for spaced in (commas, _GAP_BETWEEN_ENTRIES.sub(", ", commas)):
                yield _with_rows(spaced)
        yield _with_rows(_SPACED_MINUS.sub(", -", text))

    def evaluated(self, text: str) -> Written:
        node = parse(text, factors=self.symbols)
        for call in (item for item in syntax.walk(node) if isinstance(item, syntax.Call)):
            if not re.fullmatch(FUNCTIONS, call.function.casefold()):
                raise InputError("it uses something that is not a number or a standard function")
        return Written.read(node, self.resolve)

    def in_shape(self, written: Written) -> Written | None:
        """A list may be written as a row or a column, and a matrix as its rows one after another."""
        stated, wanted = values.extents(written.value), values.extents(self.true)
        is_row_by_row = len(wanted) > 2 and stated == (math.prod(wanted[:-1]), wanted[-1])
        if stated == wanted or is_row_by_row or stated == (len(values.cells(self.true)),):
            return written._replace(value=values.with_cells(self.true, values.cells(written.value)))
        return None


def _as_a_scaled_list(text: str) -> tuple[str, str] | None:
    """The factor and the list in `(1/25) [73 36; 36 52]`, or in `[3 4] / 5`."""
    if divided := re.fullmatch(r"(?s)([(\[].*[)\]]) ?/ ?([^,;\[\]]+)", text):
        text = f"1/({divided[2]}) {divided[1]}"
    for opening in re.finditer(r"[(\[]", text):
        factor, listing = text[: opening.start()].strip(" *·⋅×"), text[opening.start() :]
        if re.search(r"[,;\[]", factor):
            break
        if (
            factor
            and re.fullmatch(r"(?s)\[.*\]|\(.*[,;].*\)", listing)
            and _is_balanced(factor)
            and _is_balanced(listing[1:-1])
        ):
            return {"-": "-1"}.get(factor, factor), listing
    return None


def _with_rows(text: str) -> str:
    """`1, 2; 3, 4` as `[[1, 2], [3, 4]]`, or `(1; 2), (3; 4)` with commas."""
    for body in (text, text[1:-1] if re.fullmatch(r"(?s)[(\[].*[)\]]", text) else text):
        rows = re.split(r"[;\n]", body)
        if len(rows) > 1 and all(map(_is_balanced, rows)):
            return "[" + ", ".join(f"({row})" for row in rows) + "]"
    return re.sub(r"[;\n]", ", ", text)


def _is_balanced(text: str) -> bool:
    depth = 0
    for char in text:
        depth += (char in "([") - (char in ")]")
        if depth < 0:
            return False
    return depth == 0
