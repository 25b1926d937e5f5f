"""A rule, a slip or a share of a gradient, written once. Its value and its working both come from that formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Protocol, Self, TypeAlias

from ae_cli.formula import values
from ae_cli.formula.compiled import POINT, compiled
from ae_cli.formula.syntax import Address
from ae_cli.formula.values import Value
from ae_cli.graph.references import about_any_point, with_names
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
    def named(self, name: str, by_point: bool = False) -> Value: ...

    def referred_to(self, address: Address) -> Value: ...

    def lines(self, **indices: int | str) -> Lines: ...

    def at_the_point(self, count: int, **indices: int | str) -> Lines: ...


Said: TypeAlias = "Item | Formula | Callable[[], Iterable[Item]]"
"""What comes before a formula's line in a key: a sentence, say, or the working of an operand. A function is called
only for a key, so a solve does not pay for it."""


class Formula:
    """A name in `text` is a quantity, unless it is one of the `operands`.

    `mu[p]` is one point's row, and a formula with one is evaluated for each point. The text may begin with a symbol for
    its result, as in `Lambda = …`. Such a formula can be an operand of another, and is worked before it.
    """

    __slots__ = ("_value", "operands", "says", "symbol", "text")

    def __init__(self, text: str, /, *says: Said, **operands: Operand | Formula) -> None:
        self.symbol, _, self.text = text.rpartition(" = ")
        self.says, self.operands = says, operands
        self._value: Value | None = None

    @property
    def names(self) -> set[str]:
        return {read.name for read in compiled(self.text).reads}

    @property
    def is_per_point(self) -> bool:
        return compiled(self.text).is_per_point

    @property
    def own_symbol(self) -> str:
        """As an operand. A bare letter gets the index of the point, if it has a value for each."""
        return f"{self.symbol}[{POINT}]" if self.symbol.isidentifier() and self.is_per_point else self.symbol

    def extended(self, template: str, /, *says: Said, **operands: Operand | Formula) -> Formula:
        """A longer formula, which has this one at the `{}` of the template, as in `{} / n`."""
        return Formula(template.format(self.text), *self.says, *says, **self.operands | operands)

    def adding(self, /, *says: Said, **operands: Operand | Formula) -> Formula:
        """The same text, with more said after its own sentences, or with other operands."""
        return self.extended("{}", *says, **operands)

    def introduced_by(self, *says: Said) -> Formula:
        return Formula(self.text, *says, *self.says, **self.operands)

    def on_its_own_line(self, symbol: str, name: str) -> Formula:
        """As a term of a sum, worked first under `symbol`. `name` is one that no other term has."""
        term = self.extended(f"{symbol} = {{}}")
        return Formula(f"{name}[{POINT}]" if self.is_per_point else name, term, **{name: term})

    def throughout(self, change: Callable[[Formula], Formula]) -> Formula:
        """With the change made to it and to each formula within it, which keep their symbols."""

        @cache
        def changed(part: Formula) -> Formula:
            says = (changed(it) if isinstance(it, Formula) else it for it in part.says)
            operands = {name: changed(it) if isinstance(it, Formula) else it for name, it in part.operands.items()}
            return change(Formula(part.text, *says, **operands)).extended(f"{part.symbol} = {{}}")

        return changed(self)

    def as_a_summand(self, at: Lines, mark: str) -> Formula:
        """For a sum whose other terms have operands of the same names, or are about another point than `at`."""
        by_point = {read.name for read in compiled(self.text).reads if read.is_of_a_point}

        def bound(name: str, operand: Operand | Formula) -> Operand | Formula:
            if isinstance(operand, Formula):
                return operand.as_a_summand(at, mark).extended(f"{at.symbol(operand.own_symbol)} = {{}}")
            symbol = f"{name}[{POINT}]" if name in by_point else name
            return operand if isinstance(operand, Term) else at.term(symbol, value_of(operand))

        marked = {name: f"{name}_{mark}" for name in self.operands}
        operands = {marked[name]: bound(name, operand) for name, operand in self.operands.items()}
        return Formula(with_names(self.text, marked), *self.says, **operands)

    def evaluated(self, s: Reader | None = None) -> Self:
        """Keeps its value, for an operand that is read more than once."""
        return self.known_to_be(self.value(s))

    def known_to_be(self, value: Value) -> Self:
        """Where an algorithm finds its value more safely. A key still works the text, and holds it to this."""
        self._value = value
        return self

    def value(self, s: Reader | None = None) -> Value:
        """Without a scope, every name must be an operand."""
        if self._value is not None:
            return self._value
        formula, found = compiled(self.text), {}
        for written, name, address, is_of_a_point, has_other_indices in formula.reads:
            operand = self.operands.get(name)
            if operand is None:
                assert s, f"`{name}` is no operand of `{self.text}`"
                found[written] = s.referred_to(address) if has_other_indices else s.named(name, is_of_a_point)
            elif isinstance(operand, Formula):
                assert is_of_a_point or not operand.is_per_point, f"write `{name}[p]`, as it has a value for each point"
                found[written] = operand.value(s)
            else:
                found[written] = value_of(operand)
        return formula.function(found)

    def number(self, s: Reader | None = None) -> Number:
        return values.as_number(self.value(s))

    def matrix(self, s: Reader | None = None) -> Matrix:
        return values.as_matrix(self.value(s))

    def steps(self, at: Lines, symbol: str) -> tuple[*tuple[Item, ...], Line]:
        """What comes before it, with no sentence or line twice, and then its own line."""
        steps = _Steps(at)
        last = steps.line_of(self, symbol)
        return *steps.before, last

    def line(self, at: Lines, symbol: str) -> Line:
        return self.steps(at, symbol)[-1]

    def working(self, s: Reader, symbol: str, table: Series = POINTS) -> Working:
        """For one point, and then a table of them all."""
        if not self.is_per_point:
            yield from self.steps(s.lines(), self.symbol or symbol)
            return
        rows, symbol = self.matrix(s), self.symbol or f"{symbol}[{POINT}]"
        yield from self.steps(s.at_the_point(rows.rows), symbol)
        yield from for_each_point(symbol, rows, table)


class _Steps:
    def __init__(self, at: Lines) -> None:
        self.before: list[Item] = []
        self._at, self._worked = at, dict[Formula, Term]()

    def line_of(self, formula: Formula, symbol: str) -> Line:
        # An operand with sentences of its own is a step before this one.
        earlier = [it for it in formula.operands.values() if isinstance(it, Formula) and it.says]
        for said in (*(it for it in earlier if it not in formula.says), *formula.says):
            self._tell(said)
        operands = {name: self._term(it) if isinstance(it, Formula) else it for name, it in formula.operands.items()}
        if formula.text == _FOUND:
            return self._at.state(symbol, value_of(operands[_FOUND]))
        return self._at(f"{symbol} = {formula.text}", **operands)

    def _tell(self, said: Said) -> None:
        if isinstance(said, Formula):
            self._term(said)
        elif callable(said):
            self.before.extend(said())
        elif not isinstance(said, str):
            self.before.append(said)
        elif (sentence := about_any_point(said, {})) not in self.before:
            self.before.append(sentence)

    def _term(self, formula: Formula) -> Term:
        if formula not in self._worked:
            line = self.line_of(formula, formula.own_symbol)
            self.before.append(line)
            self._worked[formula] = line.as_term()
        return self._worked[formula]


def stated(value: Value | int, /, *says: Said) -> Formula:
    """A value that takes an algorithm, so that its line only states it."""
    return Formula(_FOUND, *says, **{_FOUND: unnamed(value)})


def multiplied(factors: Iterable[Number | int], /, *says: Said) -> Formula:
    operands = {f"factor{at}": unnamed(factor) for at, factor in enumerate(factors)}
    return Formula(" * ".join(operands), *says, **operands)


def added(terms: Iterable[Formula | None], /, *says: Said) -> Formula:
    """A term that is None is left out, and one with no text only adds what it says."""
    present = [term for term in terms if term]
    operands = {name: operand for term in present for name, operand in term.operands.items()}
    text = " + ".join(term.text for term in present if term.text)
    return Formula(text, *says, *(said for term in present for said in term.says), **operands)


def product(*factors: Formula) -> Formula:
    """Of matrices. One with no text is the identity."""
    operands = {name: operand for each in factors for name, operand in each.operands.items()}
    return Formula(" * ".join(each.text for each in factors if each.text), **operands)


def transposed(factor: Formula) -> Formula:
    return factor.extended("transpose({})") if factor.text else factor


def sum_of_terms(terms: Mapping[str, Operand], /, *says: Said) -> Formula:
    return Formula(" + ".join(terms), *says, **terms)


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
