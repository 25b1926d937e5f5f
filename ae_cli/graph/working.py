"""What a rule says when it shows its work: sentences, lines of calculation and table cells."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Value
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number, total

AUTHORS = "="
"""Marks a symbol that is the author's own name, to be shown as it is spelled."""
QUALIFIER = "\t"
"""Separates a symbol from the entry that it picks and the part that it belongs to."""

_LONGEST_WRITTEN_SUM = 6


class Term(NamedTuple):
    """A value under a symbol. A symbol is LaTeX if it has a backslash, else a name such as `xhat_1` or `dL_dE`."""

    symbol: str
    value: Value
    stays_symbol: bool = False


class Line(NamedTuple):
    """symbol = formula = the formula with its numbers put in = result."""

    symbol: str
    result: Value
    formula: Node | None = None
    terms: Mapping[str, Term] = {}


class Say(NamedTuple):
    """A sentence in Markdown. Each `@` stands for the next value."""

    text: str
    values: Sequence[Value] = ()


class Cell(NamedTuple):
    """One entry of a table that several steps fill together. `table` is also the heading over the row numbers."""

    table: str
    row: int
    symbol: str
    value: Value


Item: TypeAlias = str | Say | Line | Cell
Working: TypeAlias = Iterator[Item]
Operand: TypeAlias = Value | int | Term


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

    def __call__(self, equation: str, **operands: Operand) -> Line:
        """The line for `symbol = formula`. Its result is the formula's own value, so its equals signs are true."""
        symbol, formula = equation.rsplit(" = ", 1)
        terms = {
            name: operand if isinstance(operand, Term) else Term(self.symbol(name), _value(operand))
            for name, operand in operands.items()
        }
        node = parse(formula)
        result = evaluate(node, among({name: term.value for name, term in terms.items()}))
        return Line(self.symbol(symbol), result, node, terms)

    def state(self, symbol: str, value: Value | int) -> Line:
        return Line(self.symbol(symbol), _value(value))


line = Lines()


def written_sum(
    name: str, entries: Sequence[Number], long: str, first: int = 1, spelled_out: bool = True
) -> tuple[str, dict[str, Operand]]:
    """A sum as a formula with its operands: `(e_1 + e_2)`, or one term with the symbol `long` if it has many."""
    if not spelled_out or not 0 < len(entries) <= _LONGEST_WRITTEN_SUM:
        return "total", {"total": Term(long, total(entries))}
    operands: dict[str, Operand] = {f"{name}_{i}": entry for i, entry in enumerate(entries, first)}
    return f"({' + '.join(operands)})", operands


def first_point(count: int, **indices: int | str) -> Lines:
    """Lines in which the subscript `p` is the first point, and is left out if there is only one."""
    return Lines(p=1 if count > 1 else "", **indices)


def for_each_point(symbol: str, rows: Matrix) -> Iterator[Cell]:
    if rows.rows > 1:
        yield from (Cell("point", i, symbol, row) for i, row in enumerate(rows.each_row(), 1))
