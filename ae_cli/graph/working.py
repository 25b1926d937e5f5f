"""What a rule says when it shows its work: sentences, lines of calculation and table cells."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ae_cli.formula import syntax, values
from ae_cli.formula.compiled import POINT, Read, row_for
from ae_cli.formula.evaluate import CONSTANTS, among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Node, Segment, name_of
from ae_cli.formula.values import Dims, Value
from ae_cli.graph.on_paper import result_of
from ae_cli.graph.references import Symbol, bound, with_indices
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.sizes import Size
from ae_cli.support.errors import InputError


class Detail(IntEnum):
    """How much of a working is told."""

    brief = 1
    normal = 2
    full = 3


class Idea(str):
    """A sentence that a textbook would print. Any other stands only in full detail, or where no formula says it."""


class Term(NamedTuple):
    """A value under a symbol."""

    symbol: Symbol
    value: Value
    stays_symbol: bool = False


class Line(NamedTuple):
    """symbol = formula = the formula with its numbers put in = result."""

    symbol: Symbol
    result: Value
    formula: Node | None = None
    terms: Mapping[str, Term] = {}
    expected: Value | None = None
    """What the result must be, for a line whose symbol is neither its step's nor used again."""
    detail: Detail = Detail.brief
    """The least at which it is told."""
    are_sizes: bool = False
    """Whether its result is a shape, as in 24 × 24 × 32."""

    def in_full_only(self) -> "Line":
        return self._replace(detail=Detail.full)

    def held_to(self, value: Value | int) -> "Line":
        return self._replace(expected=as_value(value))

    def as_term(self) -> Term:
        return Term(self.symbol, self.result)


class Say(NamedTuple):
    """A sentence in Markdown, with its mathematics in braces. Each `@` stands for the next value."""

    text: str
    values: Sequence[Value] = ()
    detail: Detail = Detail.normal


class Derivation(NamedTuple):
    """Where a formula comes from, which a document shows once."""

    sentence: str
    identities: tuple[str, ...]
    """Chains of equations that hold for any values."""
    zero_where: str = ""
    """The equation under which the last of them is 0."""


class Check(NamedTuple):
    """A test that a student can do: the line comes out `=`, `<=`, `>=` or `~` (near) what it is set `against`."""

    sentence: str
    line: Line
    relation: str
    against: Term


class Series(NamedTuple):
    """A table with numbered rows. One with a `title` is filled by several steps together, after its `sentence`."""

    heading: str
    title: str = ""
    sentence: str = ""
    counts_points: bool = False


POINTS = Series("point", "The other points", "The same steps, for every point:", counts_points=True)


class Cell(NamedTuple):
    series: Series
    row: int
    symbol: str
    value: Value
    is_outcome: bool = False
    """Whether its column follows from the others, and so stands last."""


Item: TypeAlias = str | Say | Line | Cell | Derivation
Working: TypeAlias = Iterator[Item]
Operand: TypeAlias = Value | int | Term
Operands: TypeAlias = dict[str, Operand]


class Stated(NamedTuple):
    """A value within a structured given, with the node that it was read from."""

    symbol: str
    node: Node
    value: Value


class Statement(NamedTuple):
    """One line of the Given section, for a given that is a structure."""

    words: str
    fields: Sequence[Stated] = ()
    number: int | None = None
    settings: Mapping[str, Node] = {}
    """The formulas whose values stand in the words."""


def as_value(operand: Value | int) -> Value:
    return Number.of(operand) if isinstance(operand, (int, Size)) and not isinstance(operand, bool) else operand


def value_of(operand: Operand) -> Value:
    return operand.value if isinstance(operand, Term) else as_value(operand)


def unnamed(value: Value | int) -> Term:
    """An operand that is shown only as its value."""
    return Term("", as_value(value))


def say(text: str, *values: Value | int, detail: Detail = Detail.normal) -> Say:
    return Say(text, [*map(as_value, values)], detail)


@lru_cache(maxsize=2_000)
def _with_aliases(formula: str) -> tuple[Node, Mapping[str, Read]]:
    """The formula with a plain name in place of each address, and what each of those reads."""
    reads: dict[str, Read] = {}

    def renamed(node: Node) -> Node:
        if not isinstance(node, Address) or name_of(node) in CONSTANTS:
            return syntax.rebuilt(node, renamed)
        reads[alias := f"term{len(reads)}"] = Read.of(node)
        return Address((Segment(alias),))

    return renamed(parse(formula)), reads


class Lines:
    """Writes lines in references. With `t=2`, `repairs[t].E` is the encoder after repair 2.

    A quantity in a formula has the value that `lookup` gives it. An operand of the same name stands in for that, and
    gives any other name its value. One that is a Term also has its own symbol. `x[p]` is the row at `worked_point`.
    """

    def __init__(
        self, lookup: Callable[[Address], Value] | None = None, worked_point: int = 0, /, **indices: int | str
    ) -> None:
        self._lookup, self._worked_point = lookup or among({}), worked_point
        self._indices = tuple((letter, str(index)) for letter, index in indices.items())

    def symbol(self, symbol: str) -> str:
        return bound(symbol, self._indices)

    def term(self, symbol: str, value: Value) -> Term:
        return Term(self.symbol(symbol), value)

    def __call__(self, equation: str, /, **operands: Operand) -> Line:
        """The line for `symbol = formula`. Its result is the formula's own value, so its equals signs are true."""
        symbol, formula = equation.rsplit(" = ", 1)
        node, reads = _with_aliases(formula)
        terms = {alias: self._operand(read, operands) for alias, read in reads.items()}
        result = result_of(node, among({name: term.value for name, term in terms.items()}))
        return Line(self.symbol(symbol), result, node, terms)

    def _operand(self, read: Read, operands: Operands) -> Term:
        operand = operands.get(read.name)
        if operand is None:
            indices = {letter: index for letter, index in self._indices if letter != POINT}
            numbered = with_indices(read.address, indices) if read.has_other_indices else read.address
            assert isinstance(numbered, Address)
            operand = self._lookup(numbered)
        symbol, value, stays_symbol = operand if isinstance(operand, Term) else Term(read.written, as_value(operand))
        if read.is_of_a_point and isinstance(value, Matrix):
            value = row_for(self._worked_point, value)
        return Term(self.symbol(symbol) if isinstance(symbol, str) else symbol, value, stays_symbol)

    def state(self, symbol: str, value: Value | int) -> Line:
        return Line(self.symbol(symbol), as_value(value))


line = Lines()


def numbered_terms(symbol: str, entries: Sequence[Number], first: int = 1) -> Operands:
    """The entries of a quantity, each under its own symbol."""
    name = "".join(filter(str.isalnum, symbol))
    return {f"{name}_{i}": Term(symbol and f"{symbol}[{i}]", entry) for i, entry in enumerate(entries, first)}


def leading_entries(symbol: str, entries: Matrix, count: int) -> Term:
    which = "[1]" if count == 1 else f"[1:{count}]"
    return Term(symbol + which if count < len(entries) else symbol, Matrix.vector(entries.cells[:count]))


def total_of(symbol: str, value: Value, index: str = "", first: int = 1) -> Term:
    if not index:
        return Term(f"sum_of({symbol})", value)
    return Term(f"sum_of({symbol}[{index}], {index if first == 1 else f'{index} > {first - 1}'})", value)


def of_any_point(symbol: str) -> str:
    return bound(symbol, ((POINT, ""),))


def for_each_point(symbol: str, rows: Matrix, series: Series = POINTS) -> Iterator[Cell]:
    if rows.rows > 1:
        yield from (Cell(series, i, of_any_point(symbol), row) for i, row in enumerate(rows.each_row(), 1))


def nested_along(dims: Dims, item: Item) -> Item:
    """The item with its flat lists of that size laid out as images. A line keeps them if its formula needs lists."""

    def nested(value: Value) -> Value:
        is_one_row = isinstance(value, Matrix) and value.rows == 1 and len(value) == math.prod(dims)
        return values.shaped(values.flat(value).cells, dims) if is_one_row else value

    if isinstance(item, Cell):
        return item._replace(value=nested(item.value))
    if not isinstance(item, Line):
        return item
    result = nested(item.result)
    if item.formula is None or result is item.result:
        return item._replace(result=result)
    terms = {name: term._replace(value=nested(term.value)) for name, term in item.terms.items()}
    with suppress(InputError):
        found = evaluate(item.formula, among({name: term.value for name, term in terms.items()}))
        if values.extents(values.numeric(found)) == values.without_ones(dims):
            return item._replace(result=result, terms=terms)
    return item
