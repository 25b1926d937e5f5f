"""Whether each printed answer holds."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

from ae_cli.checking.causes import likely_causes
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Call, Listing, Node
from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Entry, Written
from ae_cli.graph import answers
from ae_cli.graph.choices import Choices, is_of_rows_or_columns
from ae_cli.graph.graph import Graph
from ae_cli.graph.matrix_forms import FormGraph
from ae_cli.graph.own import OWN
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.numeric import spelling, symbolic
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import PerPrecision, Tally, at_the_limit, proved
from ae_cli.problem.claims import first_false, misstated_value, repeated_option
from ae_cli.problem.solution import Question, Solution
from ae_cli.support.errors import CannotTell, Inapplicable, InputError, Place, blaming

_MOST_ITEMS_QUOTED = 12
_LONGEST_QUOTED = 300

Answers: TypeAlias = list[tuple[Question, Node]]
"""As a file prints them."""


class Finding(NamedTuple):
    address: str
    place: Place
    holds: bool
    printed: str = ""
    true: str = ""
    causes: tuple[str, ...] = ()
    is_assumed: bool = False
    """Whether it holds only because no precision tells it from the true value."""
    fault: str = ""
    """What is wrong, where it is not a value that differs."""

    @property
    def complaint(self) -> str:
        why = f": {'; or '.join(self.causes)}" if self.causes else ""
        return self.fault or f"{self.address} is printed as {self.printed}, but is {self.true}{why}"


def findings_in_matrix_form(graph: FormGraph, printed: Answers) -> Iterator[Finding]:
    for question, node in printed:
        address, part = question.full_address, graph.numeric.scope(question.part.name)
        with blaming(question.place):
            proved(graph.numeric.value, question.target)
            named = [proved(part.target, each) for each in syntax.addresses(node) if not part.is_plain_name(each)]
            if question.target in named:
                raise InputError(
                    f"this answer is `{question.address}` itself, so it cannot fail", hint="write its form"
                )
            try:
                found = graph.counterexample_to(question.target, node)
                fault = f"{address} is not {syntax.source(node)}: {found}" if found else ""
            except CannotTell as doubt:
                fault = f"{address} cannot be tested: {doubt.message}"
        yield Finding(address, question.place, not fault, fault=fault)


def findings(graph: Graph, printed: Answers) -> list[Finding]:
    return _as_meant(graph, printed)[1]


def true_values(graph: Graph, printed: Answers) -> Callable[[Target], Value]:
    """Those that `findings` holds these answers to."""
    return _Claims(graph, _as_meant(graph, printed)[0]).true_value


def _as_meant(graph: Graph, printed: Answers) -> tuple[Answers, list[Finding]]:
    """Sets of vectors are taken as rows, unless they all hold as columns and more holds that way."""
    in_rows = list(_findings(graph, printed))
    sets = {at for at, (question, _) in enumerate(printed) if is_of_rows_or_columns(question.target)}
    if not sets or all(each.holds for each in in_rows):
        return printed, in_rows
    turned = [(question, _transposed(node) if at in sets else node) for at, (question, node) in enumerate(printed)]
    in_columns = list(_findings(graph, turned))
    is_better = sum(each.holds for each in in_columns) > sum(each.holds for each in in_rows)
    return (turned, in_columns) if is_better and all(in_columns[at].holds for at in sets) else (printed, in_rows)


def _transposed(node: Node) -> Node:
    """A matrix that is written out keeps the digits that its entries show."""
    if not isinstance(node, Listing):
        return Call("transpose", (node,), place=node.place)
    rows = [row.items for row in node.items if isinstance(row, Listing)]
    if len(rows) < len(node.items) or len(set(map(len, rows))) != 1:
        return node
    return replace(node, items=tuple(replace(node, items=column) for column in zip(*rows, strict=True)))


def _findings(graph: Graph, printed: Answers) -> Iterator[Finding]:
    claims = _Claims(graph, printed)
    afresh = _Claims(Graph(graph.catalogue, graph.setups), printed)
    for at, (question, _) in enumerate(printed):
        with blaming(question.place):
            finding = proved(_finding, claims, at)
            yield at_the_limit(partial(_finding, afresh, at)) if finding.is_assumed else finding


class _Claims:
    """A problem's printed answers, each read once at a precision."""

    def __init__(self, graph: Graph, printed: Answers) -> None:
        self.graph, self.printed = graph, printed
        self._claims, self._choices = PerPrecision[int, answers.Claim | None](), PerPrecision[None, Choices]()

    def read(self, at: int) -> answers.Claim | None:
        """None if the answer is a word."""
        return self._claims.result(self._read, at)

    def _read(self, at: int) -> answers.Claim | None:
        question, node = self.printed[at]
        if isinstance(true := self.graph.value(question.target), (str, bool)):
            return None
        with blaming(node.place), self.graph.records.watching() as read:
            try:
                written = Written.read(node, self.graph.scope(question.part.name).resolve)
            except Inapplicable:
                # A long constant in it may lose its exact form on being read, though we printed it so.
                items, cells = _items(node), values.cells(true)
                if len(items) != len(cells) or not all(map(_is_spelled_as, items, cells)):
                    raise
                written = Written(true, [*map(Entry, cells)])
        if question.target.key in read and not question.target.picks:
            cause = f"this answer is `{question.address}` itself, so it cannot fail"
            raise InputError(cause, node.place, hint="write its value")
        return answers.Claim(question.target, written)

    def _chosen(self, _: None) -> Choices:
        free = [at for at, (question, _) in enumerate(self.printed) if question.target.key.quantity.freedom]
        return Choices(self.graph, filter(None, map(self.read, free)))

    def true_value(self, target: Target) -> Value:
        """After the free choices that the printed answers make."""
        return self._choices.result(self._chosen, None).graph_for(target.key).value(target)


def _finding(claims: _Claims, at: int) -> Finding:
    graph, (question, node) = claims.graph, claims.printed[at]
    target = question.target
    value, claim = claims.true_value(target), claims.read(at)
    held = Finding(question.full_address, question.place, True, is_assumed=_rests_on_an_assumption(graph, target.key))

    def failed(true: str, *causes: str) -> Finding:
        stated = syntax.source(node)
        if len(stated) >= _LONGEST_QUOTED:
            stated = stated[: _LONGEST_QUOTED - 3] + "..."
        return Finding(question.full_address, question.place, False, stated, true, causes)

    if claim is None:
        word = values.word(value) or ""
        return held if syntax.source(node).casefold() == word else failed(word)
    written, true, assumptions = claim.written, values.numeric(value), Tally.assumptions
    try:
        holds = written.holds(_as_we_print_it(node, written, true))
    except CannotTell as doubt:
        return failed(_true_text(written, true), doubt.message)
    if not holds:
        return failed(_true_text(written, true), *likely_causes(graph, target, written, true))
    if Tally.assumptions != assumptions and any(entry.is_exact for entry in written.entries):
        held = held._replace(is_assumed=True)
    if cause := target.shape.too_coarse(written.value, true):
        return failed(_true_text(written, values.numeric(graph.value(target))), cause)
    return held


def _as_we_print_it(node: Node, written: Written, true: Numeric) -> Numeric:
    """The true value, with each entry that is written just as `ae solve` spells it left as it is written.

    To prove such an entry again, from its text, can take more algebra than the limits allow.
    """
    items = _items(node)
    if not written.fits(true) or len(items) != len(written.entries):
        return true

    def is_ours(item: Node, entry: Entry, cell: Number) -> bool:
        if entry.digits or cell.is_rational or symbolic.plainly_differ(entry.value, cell):
            return False
        return _is_spelled_as(item, cell)

    triples = zip(items, written.entries, values.cells(true), strict=True)
    return values.with_cells(
        true, [entry.value if is_ours(item, entry, cell) else cell for item, entry, cell in triples]
    )


def _is_spelled_as(item: Node, true: Number) -> bool:
    ours = spelling.exact(true)
    return ours is not None and "".join(ours.split()) == "".join(syntax.source(item).split())


def _items(node: Node) -> list[Node]:
    return [each for item in node.items for each in _items(item)] if isinstance(node, Listing) else [node]


def _rests_on_an_assumption(graph: Graph, key: Key) -> bool:
    """Whether one of the author's formulas behind it took two values as equal."""
    if not any(setup.own for setup in graph.setups.values()):
        return False
    return graph.records.assumed_equal(each for each in graph.closure([key]) if each.quantity.family is OWN)


def _true_text(written: Written, true: Numeric) -> str:
    """The value to six places, or to more if that is what it takes to see the difference."""
    units = [entry.digits.unit for entry in written.entries if entry.digits]
    places = max([spelling.PLACES, *(len(str(unit.value.q)) - 1 for unit in units)])

    def spelled(x: Number) -> str:
        return spelling.terminating(x, places) or spelling.decimal(x, places) or spelling.brief(x)

    text = values.as_text(true, spelled, _MOST_ITEMS_QUOTED)
    if not values.extents(true):
        number = values.as_number(true)
        exact = spelling.exact(number)
        if exact and len(exact) <= 30 and not spelling.terminating(number, places) and exact != text:
            return f"{text} (exactly {exact})"
        if not exact and written.entries[0].is_exact:
            return f"{text} when rounded, and not exactly that"
    return text


def findings_on_claims(solution: Solution) -> Iterator[Finding]:
    """What students are to show must be so. A value alone claims nothing, unless the question types it out."""
    for part in solution.problem.parts:
        s = solution.graph.scope(part.name)
        for posed in part.posed:
            if not posed.show:
                continue
            address, is_a_claim = part.prefixed(posed.show.text), posed.steps or posed.show.text in s.setup.own
            with blaming(posed.show.place):
                false = proved(first_false, s, solution.problem, part, posed) if is_a_claim else None
            false = false or solution.find(solution.single(part, posed.show), partial(misstated_value, posed))
            if false:
                yield Finding(address, false.place, False, fault=false.words)
            elif is_a_claim:
                yield Finding(address, posed.show.place, True)


def findings_on_options(solution: Solution) -> Iterator[Finding]:
    for part in solution.problem.parts:
        for question in part.discuss:
            if false := repeated_option(solution.graph.scope(part.name), question):
                yield Finding(part.prefixed(question.id), false.place, False, fault=false.words)
