"""A rule, a slip or a share of a gradient, written once. Its value and its working both come from that formula."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

from ae_cli.formula import values
from ae_cli.formula.compiled import POINT, Read, compiled, is_of_a_point
from ae_cli.formula.syntax import Address
from ae_cli.formula.values import Value
from ae_cli.graph.working import (
    POINTS,
    Item,
    Line,
    Lines,
    Operand,
    Series,
    Term,
    Working,
    for_each_point,
    numbered_terms,
    total_of,
    unnamed,
    value_of,
)
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number, total

_LONGEST_WRITTEN_SUM = 6
_FOUND = "found"


class Reader(Protocol):
    def named(self, name: str) -> Value: ...

    def referred_to(self, address: Address) -> Value: ...

    def lines(self, **indices: int | str) -> Lines: ...

    def at_the_point(self, count: int, **indices: int | str) -> Lines: ...


class Formula:
    """A name in `text` is a quantity, unless it is one of the `operands`. `says` comes before its line in a key.

    `mu[p]` is one point's row, and a formula with one is evaluated for each point. The text may begin with a symbol for
    its result, as in `Lambda = …`. Such a formula can be an operand of another, and is worked before it.
    """

    __slots__ = ("operands", "says", "symbol", "text")

    def __init__(self, text: str, /, *says: Item, **operands: Operand | Formula) -> None:
        self.symbol, _, self.text = text.rpartition(" = ")
        self.says, self.operands = says, operands

    def within(self, template: str, /, *says: Item, **operands: Operand | Formula) -> Formula:
        """A longer formula, which has this one at the `{}` of the template."""
        return Formula(template.format(self.text), *self.says, *says, **self.operands | operands)

    def after(self, *says: Item) -> Formula:
        """With these said first."""
        return Formula(self.text, *says, *self.says, **self.operands)

    def under(self, symbol: str, name: str) -> Formula:
        """As a term of a sum, that is worked on a line of its own. `name` is one that no other term has."""
        return Formula(name, **{name: self.within(f"{symbol} = {{}}")})

    def value(self, s: Reader) -> Value:
        formula = compiled(self.text)
        return formula.function({read.written: self._operand(s, read) for read in formula.reads})

    def number(self, s: Reader) -> Number:
        return values.as_number(self.value(s))

    def matrix(self, s: Reader) -> Matrix:
        return values.as_matrix(self.value(s))

    def _operand(self, s: Reader, read: Read) -> Value:
        operand = self.operands.get(read.name)
        if operand is None:
            return s.referred_to(read.address) if read.has_other_indices else s.named(read.name)
        return operand.value(s) if isinstance(operand, Formula) else value_of(operand)

    def line(self, at: Lines, symbol: str) -> Line:
        """Without what comes before it."""
        return worked_sum(at, symbol, [self])[-1]

    def working(self, s: Reader, symbol: str, table: Series = POINTS) -> Working:
        """For one point, and then a table of them all."""
        if not any(is_of_a_point(read.address) for read in compiled(self.text).reads):
            yield from worked_sum(s.lines(), self.symbol or symbol, [self])
            return
        rows, symbol = self.matrix(s), self.symbol or f"{symbol}[{POINT}]"
        yield from worked_sum(s.at_the_point(rows.rows), symbol, [self])
        yield from for_each_point(symbol, rows, table)


def stated(value: Value | int, /, *says: Item) -> Formula:
    """A value that takes an algorithm, so that its line only states it."""
    return Formula(_FOUND, *says, **{_FOUND: unnamed(value)})


def multiplied(factors: Iterable[int], /, *says: Item) -> Formula:
    operands = {f"factor{at}": unnamed(factor) for at, factor in enumerate(factors)}
    return Formula(" * ".join(operands), *says, **operands)


def added(terms: Sequence[Formula], /, *says: Item) -> Formula:
    """Without what the terms say."""
    operands = {name: operand for term in terms for name, operand in term.operands.items()}
    return Formula(" + ".join(term.text for term in terms), *says, **operands)


def written_sum(symbol: str, entries: Sequence[Number], index: str = "", first: int = 1) -> Formula:
    """Term by term, or if they are many as one sum over the `index`."""
    if len(entries) == 1 and first == 1:
        return Formula("only", only=Term(symbol, entries[0]))
    if 0 < len(entries) <= _LONGEST_WRITTEN_SUM:
        operands = numbered_terms(symbol, entries, first)
        return Formula(f"({' + '.join(operands)})", **operands)
    return Formula("total", total=total_of(symbol, total(entries), index, first))


def sum_of_every_entry(symbol: str, rows: Matrix) -> Formula:
    """Only those of a single point are written out."""
    return written_sum(symbol, rows.cells) if rows.rows == 1 else Formula("total", total=total_of(symbol, rows.sum()))


def worked_sum(at: Lines, symbol: str, terms: Iterable[Formula]) -> tuple[*tuple[Item, ...], Line]:
    """What comes before each term, with no sentence twice, and then the line for their sum."""
    said, texts, operands = list[Item](), list[str](), dict[str, Operand]()
    for term in terms:
        before = list(term.says)
        for name, operand in term.operands.items():
            if isinstance(operand, Formula):
                *earlier, line = worked_sum(at, operand.symbol, [operand])
                before += [*earlier, line]
                operand = line.as_term()
            operands[name] = operand
        said += [item for item in before if not (isinstance(item, str) and item in said)]
        texts.append(term.text)
    if texts == [_FOUND]:
        return *said, at.state(symbol, value_of(operands[_FOUND]))
    return *said, at(f"{symbol} = {' + '.join(filter(None, texts))}", **operands)
