"""The verdicts on one student's answers to one problem."""

import copy
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.values import MatrixForm, Numeric
from ae_cli.formula.written import Written
from ae_cli.graph.answers import Claim
from ae_cli.graph.graph import Graph
from ae_cli.graph.matrix_forms import FormGraph
from ae_cli.graph.on_paper import habits, writing_with
from ae_cli.graph.quantity import Key
from ae_cli.judging.mistakes import Mistakes
from ae_cli.judging.resemblance import resemblances
from ae_cli.judging.tolerance import NEAR_MISS, USUAL_TOLERANCE, Leeway
from ae_cli.marking import no_work
from ae_cli.marking.choices import judged_choice
from ae_cli.marking.in_matrix_form import judged_in_matrix_form
from ae_cli.marking.rounding import (
    MOST_DRIFT,
    could_be_rounding,
    has_rounded_coefficients,
    is_in_the_rounded_working,
    is_within_their_drift,
    looks_rounded,
    relative_miss,
    with_a_step_kept,
)
from ae_cli.marking.script import Script
from ae_cli.marking.set_problem import SetProblem
from ae_cli.marking.typed_answers import Ambiguous, Unreadable
from ae_cli.marking.verdicts import Judgement, Verdict, carried_from
from ae_cli.marking.wrappings import EMPTY_BOX, UNCLEAR, is_no_answer, unmarked
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Discussion
from ae_cli.problem.prose import filled_in
from ae_cli.problem.questions import Item
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted

_NOT_TRIED = "the work is too long to follow an earlier error through"


class Marker(SetProblem):
    def mark(self, responses: Mapping[str, str], picked: Collection[str] = ()) -> Mapping[str, Judgement]:
        """What was `picked` from a drop-down is no step that the student took, so it is judged alone."""
        most = limits.RESPONSE_LENGTH.most
        given = {address: text for address, text in responses.items() if len(text) > most or not is_no_answer(text)}
        picks = given.keys() & self.questions.keys() & set(picked)
        apart = {address: self.judged_alone(address, given[address]) for address in picks}
        apart |= {address: found for address, text in given.items() if (found := _from_its_boxes(text))}
        apart |= self._in_matrix_form(given)
        worked = {address: text for address, text in given.items() if address not in apart}
        judged = _Paper(self, worked).judged()
        in_doubt = [each for each in judged if judged[each].verdict is not Verdict.correct]
        if in_doubt and (columns := self.may_be_in_columns(worked)):
            judged = max(judged, _Paper(self, worked, columns).judged(), key=partial(_merit, columns))
        judged |= {address: each for address, each in apart.items() if address in judged}
        return {item.address: judged.get(item.address) or self._in_words(item, given) for item in self.items}

    def _in_matrix_form(self, given: Mapping[str, str]) -> dict[str, Judgement]:
        if not isinstance(self.graph, FormGraph):
            return {}
        targets = {address: self.questions[address].target for address in given.keys() & self.questions.keys()}
        return {
            address: judged_in_matrix_form(self.graph, target, given[address])
            for address, target in targets.items()
            if isinstance(self.graph.value(target), MatrixForm)
        }

    def judged_alone(self, address: str, response: str) -> Judgement:
        return _Paper(self, {address: response}).judge(address)

    def _in_words(self, item: Item, given: Mapping[str, str]) -> Judgement:
        """Working is on paper, so it waits for a marker once its answers, or for a proof any, are handed in."""
        question, response = item.question, given.get(item.address, "")
        if isinstance(question, Discussion) and not given.keys().isdisjoint(question.working_of):
            return Judgement(Verdict.manual)
        if not response:
            return Judgement(Verdict.manual if item.posed.show and given else Verdict.blank)
        if not isinstance(question, Discussion) or not question.options:
            return Judgement(Verdict.manual)
        options = [filled_in(self.solution.graph.scope(item.part.name), each) for each in question.options]
        return judged_choice(question, options, unmarked(response[: limits.RESPONSE_LENGTH.most]))


def _merit(matrices: list[str], judged: Mapping[str, Judgement]) -> tuple[int, ...]:
    """Of a paper under one reading of its matrices of vectors."""
    verdicts = [each.verdict for each in judged.values()]
    right_matrices = sum(judged[each].verdict.earns_marks for each in matrices)
    return sum(each.earns_marks for each in verdicts), right_matrices, -verdicts.count(Verdict.unreadable)


def _from_its_boxes(text: str) -> Judgement | None:
    if text.startswith(UNCLEAR):
        return Judgement(Verdict.unreadable, f"{quoted(text.removeprefix(UNCLEAR))} cannot be split among its boxes")
    return Judgement(Verdict.wrong, "a box was left empty") if EMPTY_BOX in text else None


def _may_be_zero(graph: Graph, key: Key) -> bool:
    return any(each.quantity.may_be_zero for each in (key, *graph.aliases(key)))


class _Way(NamedTuple):
    """How a student may have worked: the graph with their errors in it, and the answers that show those."""

    graph: Graph
    sources: list[str]


class _Paper:
    def __init__(self, marker: Marker, responses: Mapping[str, str], in_columns: Collection[str] = ()) -> None:
        self.marker, self.graph, self.responses, self._in_columns = marker, marker.graph, responses, in_columns
        self.verdicts: dict[str, Verdict] = {}
        self.workless: set[str] = set()
        """The wrong answers that nothing may be carried from."""
        self._made_up: set[float] = set()
        self._slips: dict[str, str] = {}
        """The words for the slip in each answer that has been charged for one."""
        self.script = Script(marker, responses, in_columns)

    def judged(self) -> dict[str, Judgement]:
        # A quantity needs more than anything that it follows from, so this order has every cause before its effect.
        in_order = sorted(self.marker.questions, key=lambda each: len(self.marker.closures[each]))
        judged = {address: self.judge(address) for address in in_order}
        for charged, words in self._slips.items():
            # Of the answers that each make one slip afresh, it is the first on the sheet that pays for it.
            afresh = [
                each for each in in_order if judged[each].sources == (charged,) and not self._upstream(each, [charged])
            ]
            first = min([charged, *afresh], key=list(self.marker.questions).index)
            judged |= {
                each: carried_from([first])._replace(numbers=judged[each].numbers) for each in (charged, *afresh)
            }
            judged[first] = Judgement(Verdict.slip, words, numbers=judged[first].numbers)
        return judged

    def judge(self, address: str) -> Judgement:
        try:
            judgement = proved(self._judged, address) if self.responses.get(address) else Judgement(Verdict.blank)
        except Ambiguous as doubt:
            judgement = self._under_every_reading(address, doubt)
        except Unreadable as cause:
            judgement = self._unreadable(address, str(cause))
        except InputError as error:
            judgement = self._unreadable(address, f"cannot be judged: {error.cause}")
        self.verdicts[address] = judgement.verdict
        if judgement.verdict is Verdict.slip:
            self._slips[address] = judgement.note
        return judgement

    def _unreadable(self, address: str, cause: str) -> Judgement:
        return Judgement(Verdict.unreadable, f"{quoted(self.responses[address])} {cause}")

    def _under_every_reading(self, address: str, doubt: Ambiguous) -> Judgement:
        self.workless.add(address)
        judgements = []
        for written in doubt.readings:
            supposed = copy.copy(self)
            supposed.script = Script(self.marker, self.responses, self._in_columns, {address: written})
            try:
                judgements.append(proved(supposed._judged, address))
            except InputError:
                return self._unreadable(address, str(doubt))
        is_settled = len({each.verdict for each in judgements}) == 1
        return judgements[0] if is_settled else self._unreadable(address, str(doubt))

    def _judged(self, address: str) -> Judgement:
        question, claim = self.marker.questions[address], self.script.claim(address)
        if self.script.accepted(self.graph, question, claim):
            return Judgement(Verdict.correct)
        if isinstance(claim, str):
            return self._explained(address) or Judgement(Verdict.wrong)
        written, true = claim.written, values.numeric(self.script.chosen(address))
        if not written.fits(true):
            return Judgement(Verdict.wrong, next(resemblances(written, true), ""))
        with self.graph.without_forms():
            if self.marker.is_by_hand(address) and self._is_rounded(address, _Way(self.graph, [])):
                return Judgement(Verdict.correct)
            found = self._for_the_work_shown(address, written, true) or self._wrong(address, written, true)
        return found._replace(numbers=tuple(float(x) for x in values.cells(written.value) if x.value is not None))

    def _for_the_work_shown(self, address: str, written: Written, true: Numeric) -> Judgement | None:
        may_be_zero = _may_be_zero(self.graph, self.marker.questions[address].target.key)
        # A zero that should not be one follows from anything.
        if no_work.is_impossible(written, true) or (no_work.is_all_zero(written.value) and not may_be_zero):
            self.workless.add(address)
            return None
        if not may_be_zero and self._repeats_an_answer(written, true):
            self.workless.add(address)
        found = self._explained(address)
        is_a_given = any(no_work.repeats(written, true, each, each) for each in self.marker.givens_behind(address))
        if is_a_given and not may_be_zero and not (found and found.verdict is Verdict.carried):
            self.workless.add(address)
        if not found and not may_be_zero and no_work.is_trivial(written, true, self._made_up):
            self._made_up |= no_work.entries_of(written.value)
            self.workless.add(address)
        return found

    def _wrong(self, address: str, written: Written, true: Numeric) -> Judgement:
        standard = self.marker.questions[address].standard(self.graph)
        is_near = not standard.is_count and relative_miss(written.value, true) <= NEAR_MISS
        if written.holds(true):
            return Judgement(Verdict.wrong, "it has too few figures", needs_review=is_near)
        if is_near:
            return Judgement(Verdict.wrong, "it is within 2% of the right value", needs_review=True)
        if "." in self.responses[address] and has_rounded_coefficients(written.value, true):
            return Judgement(Verdict.wrong, "it is near the right expression, with rounded numbers", needs_review=True)
        follows_an_error = self._upstream(
            address, [each for each in self._answered() if not self.verdicts[each].earns_marks]
        )
        if follows_an_error and not self.marker.is_by_hand(address):
            return Judgement(Verdict.wrong, _NOT_TRIED, needs_review=True)
        return Judgement(Verdict.wrong, next(resemblances(written, true), ""))

    def _answered(self) -> list[str]:
        return [each for each, verdict in self.verdicts.items() if verdict not in (Verdict.blank, Verdict.unreadable)]

    def _earlier(self, address: str) -> list[str]:
        """The answers so far that this one could have been worked from."""
        key, parts = self.marker.questions[address].target.key, {each.part for each in self.marker.closures[address]}
        keys = {each: self.marker.questions[each].target.key for each in self._answered() if each not in self.workless}
        return [each for each, other in keys.items() if other != key and other.part in parts]

    def _is_rounded(self, address: str, way: _Way) -> bool:
        """From the student's own right answers as they wrote them, or with every step rounded, or both."""
        question, claim = self.marker.questions[address], self.script.claim(address)
        if isinstance(claim, str):
            return False
        target, written = claim
        true, standard = values.numeric(self.script.meant(way.graph, address)), question.standard(way.graph)
        if not could_be_rounding(written, true, standard):
            return False
        right = [each for each in self._earlier(address) if self.verdicts[each].earns_marks]
        right = [each for each in right if way.sources or self.verdicts[each] is Verdict.correct]
        pins, precisions = self.script.pins(right, set(right))[0], question.leeway.precisions
        if pins and self.script.follows(way.graph.pinned(pins), address):
            return True
        if not looks_rounded(written, standard):
            return False
        rounded = list(self.marker.rounded.graphs(precisions, way.graph.pins))
        graphs = [*(each.pinned(pins) for each in rounded if pins), *rounded]
        if any(self.script.follows(graph, address) for graph in graphs):
            return True
        if any(is_in_the_rounded_working(graph, target, written, true, standard) for graph in graphs):
            return True
        if is_within_their_drift(rounded, target, written, true, standard):
            return True
        return any(self._follows_with_other_habits(graph, address) for graph in graphs)

    def _follows_with_other_habits(self, rounded: Graph, address: str) -> bool:
        """Of somebody who writes down the products in a sum, or who does not write down one of the steps."""
        assert rounded.rounding
        with writing_with(habits(rounded.rounding)[-1]):
            if self.script.follows(rounded, address):
                return True
        others = with_a_step_kept(rounded, self.marker.questions[address].target.key)
        return any(self.script.follows(graph, address) for graph in others)

    def _repeats_an_answer(self, written: Written, true: Numeric) -> bool:
        for other in self._answered():
            with suppress(Unreadable):
                if isinstance(claim := self.script.claim(other), Claim):
                    its_true = values.numeric(self.graph.value(claim.target))
                    if no_work.repeats(written, true, claim.written.value, its_true):
                        return True
        return False

    def _explained(self, address: str) -> Judgement | None:
        if not self.marker.is_by_hand(address):
            return None
        own = [] if address in self.workless else list(self._own_ways(address))
        if followed := next((way for way in own if self.script.follows(way.graph, address)), None):
            return carried_from(self._upstream(address, followed.sources) or followed.sources)
        astray = [way._replace(sources=causes) for way in own[:1] if (causes := self._errors_behind(address, way))]
        known = [self.marker.mistakes, *(Mistakes(way.graph) for way in astray)]
        again = [] if address in self.workless else list(self._with_their_slips(address, known, astray))
        if followed := next((way for way in again if self.script.follows(way.graph, address)), None):
            return carried_from(followed.sources)
        is_nearly_followed = False
        for way in (*astray, *again):
            with suppress(InputError):
                miss = self._least_miss(address, way)
                is_nearly_followed |= miss <= NEAR_MISS
                if miss <= MOST_DRIFT or self._is_rounded(address, way):
                    return carried_from(way.sources)
        for mistakes in known:
            for mistake in mistakes.behind(self.marker.questions[address].target.key):
                slipped = mistakes.graph_with(mistake)
                if self._gives(slipped, address) and not self._spoils_a_right_step(mistakes.graph, slipped, address):
                    return Judgement(Verdict.slip, mistake.words)
        if is_nearly_followed:
            return Judgement(Verdict.wrong, "it is within 2% of what an earlier error leads to", needs_review=True)
        return None

    def _least_miss(self, address: str, way: _Way) -> float:
        """After an error there are too many ways to work and round for each to be tried."""
        if isinstance(claim := self.script.claim(address), str):
            return math.inf
        standard = self.marker.questions[address].standard(way.graph)
        found = [
            values.numeric(self.script.meant(way.graph, address)),
            *self.script.by_other_formulas(way.graph, claim),
        ]
        possible = [each for each in found if could_be_rounding(claim.written, each, standard)]
        return min((relative_miss(claim.written.value, each) for each in possible), default=math.inf)

    def _errors_behind(self, address: str, way: _Way) -> list[str]:
        """Within a family, such as eigenvalues and eigenvectors, one is worked by hand from another."""
        family = self.marker.questions[address].target.key.quantity.family
        kin = [each for each in way.sources if self.marker.questions[each].target.key.quantity.family is family]
        return [
            each for each in self._upstream(address, way.sources) or kin if self.verdicts[each] is not Verdict.correct
        ]

    def _with_their_slips(self, address: str, known: list[Mistakes], astray: list[_Way]) -> Iterator[_Way]:
        """A slip is charged once, wherever it is made again, and whatever else has gone wrong on the way."""
        if not self._slips:
            return
        for mistakes, causes in zip(known, [[], *(way.sources for way in astray)], strict=True):
            behind = mistakes.behind(self.marker.questions[address].target.key)
            repeated = [each for each in behind if each.words in self._slips.values()]
            for made in dict.fromkeys([*((each,) for each in repeated), tuple(repeated)] if repeated else []):
                words = {each.words for each in made}
                charged = [each for each, slip in self._slips.items() if slip in words]
                yield _Way(mistakes.graph_with(*made), [*dict.fromkeys([*causes, *charged])])

    def _gives(self, graph: Graph, address: str) -> bool:
        """However strictly an answer is marked, a slip is known by as few digits as usual."""
        question, claim = self.marker.questions[address], self.script.claim(address)
        with suppress(InputError):
            if self.script.accepted(graph, question, claim):
                return True
            if isinstance(claim, Claim) and question.leeway.states_its_precision:
                usual = question.standard(graph)._replace(leeway=Leeway(USUAL_TOLERANCE))
                slipped, true = values.numeric(self.script.meant(graph, address)), self.script.chosen(address)
                return usual.accepts(claim.written, slipped) and not usual.accepts(claim.written, values.numeric(true))
        return False

    def _spoils_a_right_step(self, graph: Graph, slipped: Graph, address: str) -> bool:
        """Then the student has not made that slip, and it gives their answer only by chance."""
        right = [each for each, verdict in self.verdicts.items() if verdict is Verdict.correct]
        for step in self._upstream(address, right):
            target = self.marker.questions[step].target
            with suppress(InputError):
                if not (values.agree(slipped.value(target), graph.value(target)) or self._gives(slipped, step)):
                    return True
        return False

    def _own_ways(self, address: str) -> Iterator[_Way]:
        """With the student's earlier answers put in. They may have gone on from what they wrote, or from the
        unrounded value in their calculator, so the right answers are first left out and then put in."""
        earlier, tried = self._earlier(address), list[set[str]]()
        for trusted in ((Verdict.correct, Verdict.carried), (Verdict.correct,), ()):
            as_written = {each for each in earlier if self.verdicts[each] not in trusted}
            if as_written not in tried:
                tried.append(as_written)
                pins, sources = self.script.pins(earlier, as_written)
                if pins:
                    yield _Way(self.graph.pinned(pins), sources)

    def _upstream(self, address: str, sources: list[str]) -> list[str]:
        closure = set(self.marker.closures[address])
        return [each for each in sources if self.marker.questions[each].target.key in closure]
