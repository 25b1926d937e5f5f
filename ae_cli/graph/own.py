"""The author's own names, as quantities like any other."""

from dataclasses import replace

from ae_cli.formula import syntax
from ae_cli.formula.syntax import Address, Node, Segment
from ae_cli.formula.values import Value
from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Shape
from ae_cli.graph.working import AUTHORS, Line, Term, Working

OWN = Family("Formulas")


def own_given(name: str) -> Quantity[Value]:
    return Quantity(name, OWN, Shape(), name.replace("_", " "), AUTHORS + name if name.isidentifier() else "")


def own_formula(name: str, formula: Node) -> Quantity[Value]:
    quantity = own_given(name)
    quantity.formula = formula
    quantity.way(lambda s: s.evaluate(formula))

    @quantity.worked
    def _(s: Scope) -> Working:
        yield "Put the values found so far into the formula."
        yield formula_line(s, str(quantity.symbol), formula)

    return quantity


def formula_line(s: Scope, symbol: str, formula: Node) -> Line:
    """An author's formula as a line of working, with each address under its symbol."""
    terms: dict[str, Term] = {}

    def renamed(node: Node) -> Node:
        if not isinstance(node, Address):
            return syntax.rebuilt(node, renamed)
        name = node.segments[0].name
        is_plain = s.is_plain_name(node)
        shown = AUTHORS + name if is_plain else s.symbol(s.target(node))
        terms[alias := f"term{len(terms)}"] = Term(shown, s.resolve(node), stays_symbol=is_plain)
        return replace(node, segments=(Segment(alias),))

    return Line(symbol, s.evaluate(formula), renamed(formula), terms)
