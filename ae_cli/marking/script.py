"""One student's answers as values: what each says, and which free choices they made."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.values import Numeric, Value
from ae_cli.formula.written import Written
from ae_cli.graph import answers
from ae_cli.graph.answers import Claim
from ae_cli.graph.choices import Choices, choice_in, is_free
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import Notation, notation_of
from ae_cli.graph.scope import Target
from ae_cli.graph.shapes import Word
from ae_cli.judging.pins import patched, pins_for
from ae_cli.marking import no_work
from ae_cli.marking.set_problem import SetProblem
from ae_cli.marking.typed_answers import Ambiguous, Unreadable, Wanted, read_numbers, read_word
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import PerPrecision
from ae_cli.problem.solution import Question
from ae_cli.support.errors import InputError, NoValue

_EITHER_SIGN = re.compile(r"(?:±|\+/?-|\\pm)\s*(?=[(\[\\])")


def _in_order(written: Written, order: list[int]) -> Written:
    """With its entries, or its rows, taken in that order."""
    size = len(written.entries) // len(order)
    entries = [entry for at in order for entry in written.entries[at * size : (at + 1) * size]]
    return Written(values.with_cells(written.value, [entry.value for entry in entries]), entries)


def _vectors_in(worked: Mapping[int, Value], claim: Claim) -> list[Matrix]:
    """A set of vectors is worked one to a line. Each is turned to point as it was written."""
    target, written = claim.target, claim.written.value
    if len(target.picks) > 1 or not isinstance(written, Matrix):
        return []
    stated, vectors = [written.flattened()] if target.picks else written.each_row(), []
    for at, row in enumerate(stated, 1):
        ours = worked.get(target.picks[0] if target.picks else at)
        if not isinstance(ours, Matrix) or len(ours.cells) != len(row.cells):
            return []
        vectors.append(-ours.flattened() if ours.flattened().dot(row) < 0 else ours.flattened())
    return [vectors[0] if target.picks else Matrix.stack(vectors)]


def _portions(wholes: Iterable[Numeric], target: Target, like: Numeric) -> Iterator[Numeric]:
    """The entries that are asked, of those that have an entry for each of ours."""
    for cells in map(values.cells, wholes):
        if len(cells) == len(values.cells(like)):
            yield answers.portion(target, values.with_cells(like, cells))


class _Judged(NamedTuple):
    claim: Claim
    true: Numeric
    passes: bool


class Script:
    def __init__(
        self,
        problem: SetProblem,
        responses: Mapping[str, str],
        in_columns: Collection[str],
        readings: Mapping[str, Written] | None = None,
    ) -> None:
        """`in_columns` has the answers whose vectors are read downwards. `readings` settles ambiguous ones."""
        self._in_columns = in_columns
        self.problem, self.graph, self.responses, self._readings = problem, problem.graph, responses, readings or {}
        self._last_judged: dict[Target, _Judged] = {}
        self._claims, self._chosen = PerPrecision[str, Claim | str](), PerPrecision[str, Value]()

    def claim(self, address: str) -> Claim | str:
        return self._claims.result(self._read, address)

    def chosen(self, address: str) -> Value:
        return self._chosen.result(partial(self.meant, self.graph), address)

    def _read(self, address: str) -> Claim | str:
        target = self.problem.questions[address].target
        true, text = self.graph.value(target), self.responses[address]
        if isinstance(true, (str, bool)):
            return read_word(text, target.shape.options if isinstance(target.shape, Word) else ("true", "false"))
        written = self._as_typed(address)
        if written.fits(true) and target.key.quantity.is_ranked and not target.picks:
            order = self._own_order.get((target.key.part, target.key.quantity.family.name))
            if order and values.extents(true)[:1] == (len(order),):
                in_order = _in_order(written, order)
                # Vectors may follow the student's own order of the values, or ours.
                is_as_typed = not target.key.quantity.is_a_set and self._is_right_alone(address, written)
                written = written if is_as_typed else in_order
        return Claim(target, written)

    def _is_right_alone(self, address: str, written: Written) -> bool:
        target = self.problem.questions[address].target
        judge = partial(self._passes, self.graph)
        chosen = Choices(self.graph, [Claim(target, written)], judge).graph_for(target.key)
        return judge(Claim(target, written), values.numeric(chosen.value(target)))

    def _as_typed(self, address: str) -> Written:
        target = self.problem.questions[address].target
        if address in self._readings:
            return self._readings[address]
        text, either_sign = _EITHER_SIGN.subn("", self.responses[address])
        true, symbols = values.numeric(self.graph.value(target)), self.graph.setups[target.key.part].symbols
        wanted = Wanted(true, symbols, target.shape.is_count, self.problem.log_base(target.key.part))
        written = read_numbers(text, wanted.transposed() if address in self._in_columns else wanted)
        written = written.transposed() if address in self._in_columns else written
        if either_sign:
            entries = [entry._replace(value=-entry.value) for entry in written.entries]
            raise Ambiguous([written, Written(values.mapped(written.value, Number.__neg__), entries)])
        return written

    @cached_property
    def _own_order(self) -> dict[tuple[str, str], list[int]]:
        """Where the student has listed values of any order, their positions from the largest down."""
        orders = {}
        for address, question in self.problem.questions.items():
            key = question.target.key
            if key.quantity.is_a_set and self.responses.get(address) and self.problem.takes_any_order(address):
                with suppress(Unreadable, InputError):
                    cells = values.cells(self._as_typed(address).value)
                    orders[key.part, key.quantity.family.name] = sorted(
                        range(len(cells)), key=lambda at: -abs(float(cells[at]))
                    )
        return orders

    def _choosing(self, address: str) -> Iterator[Claim]:
        """The answers that show a free choice which bears on this one."""
        for other, question in self.problem.questions.items():
            if self.responses.get(other) and choice_in(question.target.key) in self.problem.choices[address]:
                with suppress(Unreadable, InputError):
                    if isinstance(claim := self.claim(other), Claim):
                        yield claim

    def _passes(self, graph: Graph, claim: Claim, true: Numeric) -> bool:
        standard = self.problem.by_target[claim.target].standard(graph)
        # Most graphs that are tried share most of their values with the true one.
        last = self._last_judged.get(claim.target)
        if last and last.claim is claim and last.true is true and standard.before is None and standard.start is None:
            return last.passes
        written = claim.written
        passes = standard.accepts(written, true) and not claim.target.shape.too_coarse(written.value, true)
        self._last_judged[claim.target] = _Judged(claim, true, passes)
        return passes

    def meant(self, graph: Graph, address: str) -> Value:
        """The right value, after the student's own free choices."""
        target = self.problem.questions[address].target
        if any(is_free(graph, choice) for choice in self.problem.choices[address]):
            graph = Choices(graph, self._choosing(address), partial(self._passes, graph)).graph_for(target.key)
        return graph.value(target)

    def accepted(self, graph: Graph, question: Question, claim: Claim | str) -> bool:
        address, target = question.full_address, question.target
        rights = [self.chosen(address) if graph is self.graph else self.meant(graph, address)]
        # Where a given is a formula of a free choice, the worksheet says to take ours.
        if self.problem.choices[address] and not target.key.quantity.freedom:
            rights.append(graph.value(target))
        if isinstance(claim, str):
            return claim in map(values.word, rights)
        return any(self._passes(graph, claim, values.numeric(true)) for true in rights)

    def by_other_formulas(self, graph: Graph, claim: Claim) -> list[Numeric]:
        """The value by each second route, and by the quantity's own formulas before any rounding of their result."""
        target, key = claim.target, claim.target.key
        s, quantity, found = graph.scope(key.part), key.quantity, list[object]()
        is_a_set = quantity.is_ranked and quantity.freedom
        for route in (each for each in quantity.routes if not each.is_a_condition):
            with suppress(NoValue):
                found.append(route.function(s, *key.indices))
        lines: list[tuple[Notation, Value]] = []
        if graph.rounding or not quantity.is_one_formula:
            with suppress(NoValue):
                lines = [(notation_of(line.symbol), line.result) for line in quantity.replayed(s, *key.indices)]
        own = s.symbol(Target(key))
        if not is_a_set:
            found += [result for symbol, result in lines if symbol == own]
            wholes = [value for value in found if isinstance(value, (Number, Matrix))]
            return [*_portions(wholes, target, answers.whole(graph, key))] if target.picks else [*wholes]
        sets: list[Mapping[int, Value]] = [
            dict(enumerate(each.each_row(), 1)) for each in found if isinstance(each, Matrix)
        ]
        by_symbol = dict(lines)
        worked = ((at, by_symbol.get(Notation(f"{own.name}[{at}]"))) for at in range(1, len(lines) + 1))
        sets.append({at: value for at, value in worked if value})
        return [each for vectors in sets for each in _vectors_in(vectors, claim)]

    def _by_another_formula(self, graph: Graph, question: Question, claim: Claim | str) -> bool:
        if isinstance(claim, str):
            return False
        standard = question.standard(graph)
        return any(standard.accepts(claim.written, value) for value in self.by_other_formulas(graph, claim))

    def follows(self, graph: Graph, address: str) -> bool:
        """Whether the answer is right in a graph that has other values in it."""
        question, claim = self.problem.questions[address], self.claim(address)
        with suppress(InputError):
            return self.accepted(graph, question, claim) or self._by_another_formula(graph, question, claim)
        return False

    def pins(self, earlier: list[str], as_written: set[str]) -> tuple[dict[Key, Pin], list[str]]:
        """The student's own values, to put in place of ours, and the questions that they come from."""
        held: dict[Key, Numeric] = {}
        sources = []
        for address in earlier:
            target, claim = self.problem.questions[address].target, self.claim(address)
            if isinstance(claim, str):
                continue
            value = self._with_theirs_put_in(claim, held.get(target.key)) if address in as_written else None
            if value is not None:
                held[target.key] = value
                sources.append(address)
        return pins_for(self.graph, held), sources

    def _with_theirs_put_in(self, claim: Claim, so_far: Numeric | None) -> Numeric | None:
        """None if the claim changes nothing, or nothing can follow from it."""
        key = claim.target.key
        true = answers.whole(self.graph, key)
        if not claim.written.fits(answers.portion(claim.target, true)) or no_work.is_all_zero(claim.written.value):
            return None
        value = patched(true if so_far is None else so_far, true, answers.sheet_of(self.graph, [claim])[key])
        return None if values.same(value, true) else value
