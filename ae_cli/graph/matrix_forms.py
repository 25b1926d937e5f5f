"""A problem whose symbols are matrices. Rules run on one typical instance, and what is shown is a tested formula."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from ae_cli.formula import syntax, values
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Node
from ae_cli.formula.values import MatrixForm, Value
from ae_cli.graph.graph import Graph
from ae_cli.graph.own import OWN
from ae_cli.graph.products import tidied
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import Notation, bound
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.teaching import FormStep
from ae_cli.graph.trials import Trials
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, NoValue, PastLimit

_LONGEST_IN_SYMBOLS_ALONE = 200
_MOST_NODES = 3_000


class FormScope(Scope):
    graph: "FormGraph"

    def evaluate(self, node: Node) -> Value:
        return self.graph.form_of(self.part, node)

    def symbol(self, target: Target) -> Notation:
        step = None if target.picks else self.graph.step(target.key)
        return Notation(bound(step.symbol)) if step and step.symbol else super().symbol(target)


class FormGraph(Graph):
    """`stated` has the author's answers, which stand in where no rule has a matrix form."""

    def __init__(self, typical: Graph, trials: Trials, stated: Mapping[Target, Node]) -> None:
        super().__init__(typical.catalogue, typical.setups)
        self._typical, self.trials, self._stated, self.records = typical, trials, stated, typical.records
        self._forms: dict[Target, Value] = {}
        self._steps: dict[Key, FormStep | None] = {}

    @property
    def numeric(self) -> Graph:
        return self._typical

    def scope(self, part: str) -> Scope:
        return FormScope(self, self.setups[part]) if self.setups[part].has_matrices else super().scope(part)

    def get(self, key: tuple[Any, ...]) -> Any:
        return self._typical.get(key)

    def value(self, target: Target) -> Value:
        number = self._typical.value(target)
        if not self.setups[target.key.part].has_matrices or not self._varies(target.key):
            return number
        if target not in self._forms:
            self._forms[target] = self._tested_form(target)
        return self._forms[target]

    def _varies(self, key: Key) -> bool:
        self.get(key)
        nodes = ((each.part, self.written(each)) for each in self.closure([key]))
        addresses = ((part, address) for part, node in nodes if node for address in syntax.addresses(node))
        return any(address.segments[0].name in self.setups[part].symbols for part, address in addresses)

    def step(self, key: Key) -> FormStep | None:
        if key not in self._steps:
            self._steps[key] = None
            if key.quantity.family is not OWN:
                with suppress(NoValue):
                    rule = self.catalogue.subject.teaching().matrix_form
                    self._steps[key] = proved(rule, self._typical.scope(key.part), key)
        return self._steps[key]

    def counterexample(self, part: str, true: Node, claimed: Node) -> str | None:
        sides = (partial(_evaluated, part, node) for node in (true, claimed))
        return self.trials.counterexample(*sides)

    def counterexample_to(self, target: Target, claimed: Node) -> str | None:
        def true(graph: Graph) -> Value:
            """That of a lone point is a list, which may be written as a row or a column."""
            value = graph.value(target)
            is_of_one_point = target.shape.has_a_row_for_each_point and isinstance(value, Matrix) and value.rows == 1
            return values.flat(value) if is_of_one_point else value

        return self.trials.counterexample(true, partial(_evaluated, target.key.part, claimed))

    def form_of(self, part: str, node: Node) -> Value:
        """Of a formula of the author's. A comparison is true if no trial tells against it."""
        number = self._typical.scope(part).evaluate(node)
        if isinstance(number, bool):
            sides = syntax.sides_of(node) or (node, _TRUE)
            return self.counterexample(part, *sides) is None
        if isinstance(node, Address) and not self.scope(part).is_plain_name(node):
            return self.value(self._typical.scope(part).target(node))
        form = self._expanded(part, node, is_whole=True)
        has_symbols = any(each.segments[0].name in self.setups[part].symbols for each in syntax.addresses(form))
        return MatrixForm(syntax.source(form)) if has_symbols else number

    def _tested_form(self, target: Target) -> Value:
        key, stated = target.key, self._stated.get(target)
        if isinstance(self._typical.value(target), bool) and (comparison := self.written(key)):
            return self.form_of(key.part, comparison)
        for form in chain(self._candidates(target), [stated] if stated else []):
            if len(text := syntax.source(form)) <= limits.FORMULA_LENGTH.most and not self.counterexample_to(
                target, form
            ):
                return MatrixForm(text)
        hint = "write it under `answers`, and `ae check` will test that"
        raise Inapplicable(f"no matrix form of `{key.local_address}{target.suffix}` is known here", hint=hint)

    def _candidates(self, target: Target) -> Iterator[Node]:
        """In the symbols alone if that is short, and else with the forward pass under its names."""
        with suppress(Inapplicable):
            for is_whole in (True, False):
                with suppress(PastLimit):
                    form = self._of_a_target(target, is_whole, is_asked=True)
                    form = tidied(form, self.setups[target.key.part].symbols)
                    if not is_whole or len(syntax.source(form)) <= _LONGEST_IN_SYMBOLS_ALONE:
                        yield form

    def _of_a_target(self, target: Target, is_whole: bool, is_asked: bool = False) -> Node:
        key = target.key
        if not self._varies(key):
            return parse(values.as_text(self._typical.value(target), lambda x: spelling.exact(x) or spelling.brief(x)))
        step = None if (written := self.written(key)) else self.step(key)
        if target.picks or not (written or step):
            raise Inapplicable(f"no matrix form of `{key.local_address}{target.suffix}` is known here")
        if written:
            return self._expanded(key.part, written, is_whole)
        assert step
        if step.is_a_landmark and not (is_whole or is_asked):
            return parse(key.local_address)
        terms = {
            name: self._of_a_target(Target(term), is_whole)
            if isinstance(term, Key)
            else self._expanded(key.part, term, is_whole)
            for name, term in step.terms.items()
        }
        form = with_terms(parse(step.formula), terms)
        if next(islice(syntax.walk(form), _MOST_NODES, None), None):
            raise limits.FORMULA_LENGTH.refusal()
        return form

    def _expanded(self, part: str, node: Node, is_whole: bool) -> Node:
        s = self._typical.scope(part)
        if not isinstance(node, Address):
            return syntax.rebuilt(node, lambda child: self._expanded(part, child, is_whole))
        return node if s.is_plain_name(node) else self._of_a_target(s.target(node), is_whole)


_TRUE = parse("true")


def _evaluated(part: str, node: Node, graph: Graph) -> Value:
    return graph.scope(part).evaluate(node)


def with_terms(node: Node, terms: Mapping[str, Node]) -> Node:
    return terms.get(syntax.bare_name(node) or "") or syntax.rebuilt(node, lambda child: with_terms(child, terms))
