"""Shortening a working as a textbook does. A line is only rewritten with values that are equal, so it stays true."""

from collections.abc import Collection, Iterable, Sequence

from ae_cli.explain.equations import simplified, terms_used
from ae_cli.explain.numerals import operand_spelling
from ae_cli.explain.truth import coincide
from ae_cli.explain.walk import Step
from ae_cli.formula import syntax, values
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Node, Operation, Pick, Segment, name_of
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.own import OWN
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import RELATION, SLOT, Notation, Symbol, notation_of
from ae_cli.graph.working import Line, Term

_NEEDS_NO_WORDS = {"I"}


def _formula(line: Line) -> Node | None:
    return line.formula and simplified(line.formula, line)


def _renames(line: Line) -> Term | None:
    """The term that it only gives another name to."""
    term = line.terms.get(syntax.bare_name(_formula(line)) or "")
    return term if term and notation_of(term.symbol).name else None


def _is_a_difference(line: Line) -> bool:
    match _formula(line):
        case Operation("-", Address(), Address()):
            return all(notation_of(term.symbol).name for term in terms_used(line))
    return False


def _uses(lines: Iterable[Line], symbol: Symbol) -> int:
    return sum(notation_of(term.symbol) == notation_of(symbol) for line in lines for term in terms_used(line))


class Folding:
    def __init__(self, catalogue: Catalogue, places: int) -> None:
        self._catalogue, self._places = catalogue, places
        self._inlined: dict[Notation, Step] = {}
        self._renamed: dict[Notation, Step] = {}
        """A step whose result goes by the name that this later one gives it."""
        self.explained = set(_NEEDS_NO_WORDS)
        """The letters of the working's own that the reader has been told of."""

    def fold(self, steps: Sequence[Step], asked: Collection[Key]) -> dict[Step, Step | None]:
        """The steps that get no line, each with the earlier one that speaks for it, if any."""
        folded: dict[Step, Step | None] = {}
        for at, step in enumerate(steps):
            is_the_authors = step.key.quantity.family is OWN or step.graph.is_given(step.key)
            if len(step.lines) != 1 or is_the_authors:
                continue
            (line,) = step.lines
            source, later = _renames(line), [each for other in steps[at + 1 :] for each in other.lines]
            if step.key not in asked and (source or (_is_a_difference(line) and _uses(later, line.symbol) == 1)):
                self._inlined[notation_of(line.symbol)], folded[step] = step, None
            elif source:
                makers = [each for each in steps[:at] if each.lines and each.key not in asked and each not in folded]
                if makers and notation_of(makers[-1].lines[-1].symbol) == notation_of(source.symbol):
                    self._renamed[notation_of(source.symbol)], folded[step] = step, makers[-1]
        return folded

    def _its_name(self, symbol: Symbol, value: values.Value) -> Symbol:
        later = self._renamed.get(notation_of(symbol))
        return later.lines[0].symbol if later and coincide(later.refreshed().lines[0].result, value) else symbol

    def applied(self, line: Line) -> Line:
        terms: dict[str, Term] = {}

        def rewritten(node: Node, source: Line) -> Node:
            term = source.terms.get(syntax.bare_name(node) or "")
            if term is None:
                return syntax.rebuilt(node, lambda child: rewritten(child, source))
            step = self._inlined.get(notation_of(term.symbol))
            inner = step.refreshed().lines[0] if step else None
            if inner and inner.formula and inner is not source and coincide(inner.result, term.value):
                return rewritten(inner.formula, inner)
            terms[alias := f"term{len(terms)}"] = term._replace(symbol=self._its_name(term.symbol, term.value))
            return Address((Segment(alias),))

        formula = line.formula and rewritten(line.formula, line)
        return line._replace(symbol=self._its_name(line.symbol, line.result), formula=formula, terms=terms)

    def own_letter(self, symbol: Symbol) -> str | None:
        """Its letter, if that is no quantity's and not the author's."""
        notation = notation_of(symbol)
        return self._own_letter(parse(notation.name)) if notation.name and not notation.is_authors else None

    def _own_letter(self, node: Node) -> str | None:
        match node:
            case Address() if name_of(node) not in self._catalogue.by_bare_name:
                return name_of(node)
            case Call("literal", (Address() as letter,)):
                return name_of(letter)
            case Pick(operand, _):
                return self._own_letter(operand)
        return None

    def letters_in(self, sentence: str) -> set[str]:
        formulas = (piece for slot in SLOT.findall(sentence) for piece in RELATION.split(slot)[::2])
        return {letter for each in formulas for node in syntax.walk(parse(each)) if (letter := self._own_letter(node))}

    def with_numbers_for_letters(self, line: Line, explained: Collection[str]) -> Line:
        """A number stands for itself, where its letter would need a sentence."""
        terms = dict(line.terms)

        def rewritten(node: Node) -> Node:
            name = syntax.bare_name(node) or ""
            if (term := line.terms.get(name)) is None:
                return syntax.rebuilt(node, rewritten)
            letter = self.own_letter(term.symbol)
            if not letter or letter in explained or term.stays_symbol or not is_one_number(term):
                return node
            spelled = operand_spelling(values.numeric(term.value), self._places)(values.as_number(term.value))
            if spelled.is_exact and not values.as_number(term.value).is_symbolic:
                return parse(spelled.text)
            terms[name] = term._replace(symbol="")
            return node

        return line._replace(formula=line.formula and rewritten(line.formula), terms=terms)


def is_one_number(term: Term) -> bool:
    return not isinstance(term.value, (str, bool)) and not values.extents(term.value)
