"""A rule, a slip or a share of a gradient, written once. Its value and its working both come from that formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, Self, TypeAlias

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
    Operands,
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


Said: TypeAlias = Item | Callable[[], Iterable[Item]]
"""What comes before a formula's line in a key. A function is called only for a key, so a solve does not pay for it."""


class Formula:
    """A name in `text` is a quantity, unless it is one of the `operands`.

    `mu[p]` is one point's row, and a formula with one is evaluated for each point. The text may begin with a symbol for
    its result, as in `Lambda = …`. Such a formula can be an operand of another, and is worked before it.
    """

    __slots__ = ("_said", "_value", "operands", "symbol", "text")

    def __init__(self, text: str, /, *says: Said, **operands: Operand | Formula) -> None:
        self.symbol, _, self.text = text.rpartition(" = ")
        self._said, self.operands = says, operands
        self._value: Value | None = None

    @property
    def says(self) -> list[Item]:
        return [item for each in self._said for item in (each() if callable(each) else [each])]

    def extended(self, template: str, /, *says: Said, **operands: Operand | Formula) -> Formula:
        """A longer formula, which has this one at the `{}` of the template, as in `{} / n`."""
        return Formula(template.format(self.text), *self._said, *says, **self.operands | operands)

    def adding(self, /, *says: Said, **operands: Operand | Formula) -> Formula:
        """The same text, with more said after its own sentences, or with other operands."""
        return self.extended("{}", *says, **operands)

    def introduced_by(self, *says: Said) -> Formula:
        return Formula(self.text, *says, *self._said, **self.operands)

    def on_its_own_line(self, symbol: str, name: str) -> Formula:
        """As a term of a sum, worked first under `symbol`. `name` is one that no other term has."""
        return Formula(name, **{name: self.extended(f"{symbol} = {{}}")})

    def evaluated(self, s: Reader) -> Self:
        """Keeps its value, for an operand that is read more than once."""
        self._value = self.value(s)
        return self

    def value(self, s: Reader) -> Value:
        if self._value is not None:
            return self._value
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


def stated(value: Value | int, /, *says: Said) -> Formula:
    """A value that takes an algorithm, so that its line only states it."""
    return Formula(_FOUND, *says, **{_FOUND: unnamed(value)})


def multiplied(factors: Iterable[int], /, *says: Said) -> Formula:
    operands = {f"factor{at}": unnamed(factor) for at, factor in enumerate(factors)}
    return Formula(" * ".join(operands), *says, **operands)


def added(terms: Sequence[Formula], /, *says: Said) -> Formula:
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
    """What comes before each term, with no sentence or line twice, and then the line for their sum."""
    said, worked = list[Item](), dict[Formula, Term]()

    def operands_of(formula: Formula) -> Operands:
        said.extend([item for item in formula.says if not (isinstance(item, str) and item in said)])
        return {name: as_a_term(it) if isinstance(it, Formula) else it for name, it in formula.operands.items()}

    def as_a_term(formula: Formula) -> Term:
        if formula not in worked:
            said.append(line := line_for(formula.symbol, [formula]))
            worked[formula] = line.as_term()
        return worked[formula]

    def line_for(symbol: str, terms: Sequence[Formula]) -> Line:
        operands = {name: operand for term in terms for name, operand in operands_of(term).items()}
        text = " + ".join(term.text for term in terms if term.text)
        return at.state(symbol, value_of(operands[_FOUND])) if text == _FOUND else at(f"{symbol} = {text}", **operands)

    last = line_for(symbol, list(terms))
    return *said, last
