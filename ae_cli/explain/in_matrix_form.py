"""The working of a part whose symbols are matrices: a line for each step, with no numbers to put in."""

from collections.abc import Iterator

from ae_cli.explain.equations import Chain, two_to_a_line
from ae_cli.explain.numerals import Stage
from ae_cli.formula import syntax
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Node
from ae_cli.formula.values import MatrixForm
from ae_cli.graph.graph import Graph
from ae_cli.graph.letters import Letters
from ae_cli.graph.matrix_forms import FormGraph, with_terms
from ae_cli.graph.products import tidied
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import Notation
from ae_cli.graph.scope import Target
from ae_cli.graph.typesetting import FormulaWriter
from ae_cli.numeric.precision import proved
from ae_cli.render.document import Block, Equation
from ae_cli.render.maths.building import EQUALS
from ae_cli.render.maths.tree import Maths


def written(graph: Graph, letters: Letters, part: str, node: Node) -> Maths:
    """A formula of the author's, or a matrix form."""
    s = graph.scope(part)

    def name(address: Address) -> Maths:
        is_plain = s.is_plain_name(address)
        return letters.of(
            Notation(syntax.source(address), is_authors=True) if is_plain else s.symbol(s.target(address))
        )

    return FormulaWriter(name, signs=letters.patterns.signs)(node)


def as_an_answer(graph: Graph, letters: Letters, target: Target, form: MatrixForm) -> Chain:
    symbol = graph.scope(target.key.part).symbol(target)
    named = [Stage(EQUALS, [letters.of(symbol)])] if symbol.name else []
    return Chain(named, [], [], [Stage(EQUALS, [written(graph, letters, target.key.part, parse(form))])])


class FormNarrator:
    def __init__(self, graph: FormGraph, letters: Letters) -> None:
        self._graph, self._letters, self._told = graph, letters, set[Key]()

    def _resolved(self, key: Key) -> Key:
        """Past the steps that only rename."""
        step = None if self._graph.written(key) else self._graph.step(key)
        source = step.terms.get(step.formula) if step else None
        return self._resolved(source) if isinstance(source, Key) else key

    def _chain(self, key: Key, shown_as: Key) -> Iterator[Chain]:
        """After those that it needs."""
        graph, step = self._graph, self._graph.step(key)
        if key in self._told or graph.is_given(key) or not step:
            return
        self._told.add(key)
        terms: dict[str, Node] = {}
        shown: dict[str, Key] = {}
        for name, term in step.terms.items():
            if not isinstance(term, Key):
                terms[name] = term
            elif given := graph.setups[term.part].givens.get(term):
                terms[name] = given.node if syntax.bare_name(given.node) else parse(term.local_address)
            else:
                yield from self._chain(self._resolved(term), term)
                terms[name], shown[f"step{len(shown)}"] = parse(f"step{len(shown)}"), term
        s = graph.scope(key.part)

        def symbol(address: Address) -> Maths:
            term = shown.get(syntax.source(address))
            return (
                self._letters.of(s.symbol(Target(term))) if term else written(graph, self._letters, key.part, address)
            )

        formula = tidied(with_terms(parse(step.formula), terms), s.setup.symbols)
        maths = FormulaWriter(symbol, signs=self._letters.patterns.signs)(formula)
        yield Chain([Stage(EQUALS, [self._letters.of(s.symbol(Target(shown_as)))])], [], [], [Stage(EQUALS, [maths])])

    def tell(self, target: Target, is_an_answer: bool) -> list[Block]:
        """It ends in the form in the problem's symbols."""
        form = proved(self._graph.value, target)
        if not isinstance(form, MatrixForm):
            return []
        key, answer = self._resolved(target.key), as_an_answer(self._graph, self._letters, target, form)
        is_new, chains = key not in self._told, list(self._chain(key, target.key))
        if is_new and chains:
            answer = answer._replace(formula=chains.pop().result)
        last = Equation(answer.pieces(is_boxed=is_an_answer))
        return [*two_to_a_line(Equation(each.pieces()) for each in chains), last]
