"""What a rule says when it shows its work: sentences, lines of calculation and table cells."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from ae_cli.formula import values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Dims, Value
from ae_cli.graph.on_paper import result_of
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number, total
from ae_cli.support.errors import InputError

_LONGEST_WRITTEN_SUM = 6


class Notation(NamedTuple):
    """A symbol, with the entry that it picks and the other part that it belongs to.

    `name` is LaTeX if it has a backslash, and else a code such as `xhat_1`, `W_2__1` (after one step) or `dL_dE`.
    An author's name is shown as it is spelled.
    """

    name: str
    picks: tuple[int, ...] = ()
    part: str = ""
    is_authors: bool = False


Symbol: TypeAlias = str | Notation


def notation_of(symbol: Symbol) -> Notation:
    return Notation(symbol) if isinstance(symbol, str) else symbol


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

    def as_term(self) -> Term:
        return Term(self.symbol, self.result)


class Say(NamedTuple):
    """A sentence in Markdown. Each `@` stands for the next value."""

    text: str
    values: Sequence[Value] = ()


class Derivation(NamedTuple):
    """Where a formula comes from, which a document shows once. `lines` are LaTeX."""

    sentence: str
    lines: tuple[str, ...]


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


class Summand(NamedTuple):
    """One term of a line that several objects contribute to, and the working that must come before that line."""

    formula: str
    operands: Operands
    before: Sequence[Item] = ()

    @staticmethod
    def worked(name: str, *working: Item) -> "Summand":
        """The result of the last line of this working, under `name` in the formula."""
        last = working[-1]
        assert isinstance(last, Line)
        return Summand(name, {name: last.as_term()}, working)


class Stated(NamedTuple):
    """A value within a structured given, with the node that it was read from."""

    symbol: str
    node: Node
    value: Value


class Statement(NamedTuple):
    """One line of the Given section, for a given that is a structure."""

    words: str
    fields: Sequence[Stated] = ()


def _value(operand: Value | int) -> Value:
    return Number.of(operand) if isinstance(operand, int) and not isinstance(operand, bool) else operand


def say(text: str, *values: Value | int) -> Say:
    return Say(text, [*map(_value, values)])


class Lines:
    """Writes lines. `Lines(t=2)` shows the name `E_t` as E₂; an empty index drops the subscript."""

    def __init__(self, **indices: int | str) -> None:
        self._indices = indices

    def symbol(self, name: str) -> str:
        if "\\" in name:
            return name
        base, *scripts = name.split("_")
        kept = [str(self._indices.get(script, script)) for script in scripts if self._indices.get(script) != ""]
        return "_".join([base, *kept]).rstrip("_")

    def term(self, name: str, value: Value) -> Term:
        return Term(self.symbol(name), value)

    def __call__(self, equation: str, **operands: Operand) -> Line:
        """The line for `symbol = formula`. Its result is the formula's own value, so its equals signs are true."""
        symbol, formula = equation.rsplit(" = ", 1)
        terms = {
            name: operand if isinstance(operand, Term) else self.term(name, _value(operand))
            for name, operand in operands.items()
        }
        node = parse(formula)
        result = result_of(node, among({name: term.value for name, term in terms.items()}))
        return Line(self.symbol(symbol), result, node, terms)

    def state(self, symbol: str, value: Value | int) -> Line:
        return Line(self.symbol(symbol), _value(value))

    def sum(self, symbol: str, summands: Sequence[Summand]) -> Working:
        operands: Operands = {}
        said: list[Item] = []
        for summand in summands:
            said += [item for item in summand.before if not (isinstance(item, str) and item in said)]
            operands |= summand.operands
        yield from said
        yield self(f"{symbol} = {' + '.join(filter(None, (summand.formula for summand in summands)))}", **operands)


line = Lines()


def written_sum(
    name: str, entries: Sequence[Number], long: str, first: int = 1, spelled_out: bool = True
) -> tuple[str, Operands]:
    """A sum as a formula with its operands: `(e_1 + e_2)`, or one term with the symbol `long` if it has many."""
    if not spelled_out or not 0 < len(entries) <= _LONGEST_WRITTEN_SUM:
        return "total", {"total": Term(long, total(entries))}
    operands: Operands = {f"{name}_{i}": entry for i, entry in enumerate(entries, first)}
    return f"({' + '.join(operands)})", operands


def first_point(count: int, **indices: int | str) -> Lines:
    """Lines in which the subscript `p` is the first point, and is left out if there is only one."""
    return Lines(p=1 if count > 1 else "", **indices)


def of_any_point(name: str) -> str:
    """The symbol without its subscript `p`."""
    return first_point(1).symbol(name)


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
