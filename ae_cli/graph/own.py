"""The author's own names, as quantities like any other."""

from dataclasses import replace
from typing import Any

from ae_cli.formula import syntax
from ae_cli.formula.syntax import Address, Node, Segment
from ae_cli.formula.values import Value
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.references import Notation, Symbol
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.shapes import Shape
from ae_cli.graph.working import POINTS, Line, Series, Term, Working

OWN = Family("Formulas")
PUT_IN = "Put the values found so far into the formula."


def own_given(name: str) -> Quantity[Value]:
    if name.isidentifier():
        return Quantity(name, OWN, Shape(), name.replace("_", " "), name)
    # A formula that goes by its own text, in which square brackets are an index.
    return Quantity(name, OWN, Shape(), name.translate(str.maketrans("[]", "()")))


class AuthorsFormula(Formula):
    """It is held to the limits on a user's text, and its names may be the author's own, or another part's."""

    def __init__(self, key: Key, node: Node) -> None:
        super().__init__("", PUT_IN)
        self.key, self.node = key, node

    def value(self, s: Any = None) -> Any:
        return s.evaluate(self.node)

    def working(self, s: Any, symbol: str = "", table: Series = POINTS) -> Working:
        yield from (PUT_IN, formula_line(s, s.symbol(Target(self.key)), self.node))


def own_formula(name: str, formula: Node) -> Quantity[Value]:
    quantity = own_given(name)
    quantity.formula = formula
    quantity.by_formula(lambda s: AuthorsFormula(s.key(quantity), formula))
    return quantity


def formula_line(s: Scope, symbol: Symbol, formula: Node) -> Line:
    """An author's formula as a line of working, with each address under its symbol."""
    terms: dict[str, Term] = {}

    def renamed(node: Node) -> Node:
        if not isinstance(node, Address):
            return syntax.rebuilt(node, renamed)
        is_plain = s.is_plain_name(node)
        shown = Notation(node.segments[0].name, is_authors=True) if is_plain else s.symbol(s.target(node))
        alias = f"term{len(terms)}"
        terms[alias] = Term(shown, s.resolve(node), stays_symbol=is_plain)
        return replace(node, segments=(Segment(alias),))

    return Line(symbol, s.evaluate(formula), renamed(formula), terms)
