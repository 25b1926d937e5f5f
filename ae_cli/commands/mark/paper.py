"""The verdicts on one student's answers to one problem."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ae_cli.commands.mark import no_work
from ae_cli.commands.mark.choices import judged_choice
from ae_cli.commands.mark.rounding import (
    NEAR_MISS,
    could_be_rounding,
    is_in_the_rounded_working,
    looks_rounded,
    relative_miss,
    with_a_step_kept,
)
from ae_cli.commands.mark.script import Script
from ae_cli.commands.mark.set_problem import SetProblem
from ae_cli.commands.mark.typed_answers import Ambiguous, Unreadable
from ae_cli.commands.mark.verdicts import Judgement, Verdict, carried_from
from ae_cli.commands.mark.wrappings import EMPTY_BOX, UNCLEAR, is_no_answer, unmarked
from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Written
from ae_cli.graph.answers import Claim
from ae_cli.graph.graph import Graph
from ae_cli.graph.on_paper import habits, writing_with
from ae_cli.graph.quantity import Key
from ae_cli.judging.mistakes import Mistake, Mistakes, is_by_hand
from ae_cli.judging.resemblance import resemblances
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Discussion
from ae_cli.problem.prose import filled_in
from ae_cli.problem.questions import Item
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted

_NOT_TRIED = "the work is too long to follow an earlier error through"


class Marker(SetProblem):
    def mark(self, responses: Mapping[str, str]) -> dict[str, Judgement]:
        most = limits.RESPONSE_LENGTH.most
        given = {address: text for address, text in responses.items() if len(text) > most or not is_no_answer(text)}
        unfit = {address: found for address, text in given.items() if (found := _from_its_boxes(text))}
        paper = _Paper(self, {address: text for address, text in given.items() if address not in unfit})
        # A quantity needs more than anything that it follows from, so this order has every cause before its effect.
        judged = {
            address: paper.judge(address)
            for address in sorted(self.questions, key=lambda each: len(self.closures[each]))
        }
        judged |= {address: each for address, each in unfit.items() if address in judged}
        return {
            item.address: judged.get(item.address) or self._in_words(item, given.get(item.address, ""))
            for item in self.items
        }

    def judged_alone(self, address: str, response: str) -> Judgement:
        return _Paper(self, {address: response}).judge(address)

    def _in_words(self, item: Item, response: str) -> Judgement:
        question = item.question
        if not response:
            return Judgement(Verdict.blank)
        if not isinstance(question, Discussion) or not question.options:
            return Judgement(Verdict.manual)
        options = [filled_in(self.solution, item.part, each) for each in question.options]
        return judged_choice(question, options, unmarked(response[: limits.RESPONSE_LENGTH.most]))


def _from_its_boxes(text: str) -> Judgement | None:
    if text.startswith(UNCLEAR):
        return Judgement(Verdict.unreadable, f"{quoted(text.removeprefix(UNCLEAR))} cannot be split among its boxes")
    return Judgement(Verdict.wrong, "a box was left empty") if EMPTY_BOX in text else None


def _may_be_zero(graph: Graph, key: Key) -> bool:
    return any(each.quantity.may_be_zero for each in (key, *graph.aliases(key)))


class _Paper:
    def __init__(self, marker: Marker, responses: Mapping[str, str]) -> None:
        self.marker, self.graph, self.responses = marker, marker.graph, responses
        self.verdicts: dict[str, Verdict] = {}
        self.workless: set[str] = set()
        """The wrong answers that nothing may be carried from."""
        self._made_up: set[float] = set()
        self.script = Script(marker, responses)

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
        return judgement

    def _unreadable(self, address: str, cause: str) -> Judgement:
        return Judgement(Verdict.unreadable, f"{quoted(self.responses[address])} {cause}")

    def _under_every_reading(self, address: str, doubt: Ambiguous) -> Judgement:
        self.workless.add(address)
        judgements = []
        for written in doubt.readings:
            supposed = copy.copy(self)
            supposed.script = Script(self.marker, self.responses, {address: written})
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
        could_be = could_be_rounding(written, true, question.standard(self.graph))
        if could_be and self._is_rounded_on_the_way(address, claim, true):
            return Judgement(Verdict.correct)
        found = self._for_the_work_shown(address, written, true) or self._wrong(address, written, true)
        return found._replace(numbers=tuple(float(x) for x in values.cells(written.value) if x.value is not None))

    def _for_the_work_shown(self, address: str, written: Written, true: Numeric) -> Judgement | None:
        may_be_zero = _may_be_zero(self.graph, self.marker.questions[address].target.key)
        # A zero that should not be one follows from anything.
        if no_work.is_impossible(written, true) or (no_work.is_all_zero(written.value) and not may_be_zero):
            self.workless.add(address)
            return None
        if not may_be_zero and self._is_a_repetition(address, written, true):
            self.workless.add(address)
        found = self._explained(address)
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
        follows_an_error = self._upstream(
            address, [each for each in self._answered() if not self.verdicts[each].earns_marks]
        )
        if follows_an_error and not is_by_hand(self.graph, self.marker.closures[address]):
            return Judgement(Verdict.wrong, _NOT_TRIED, needs_review=True)
        return Judgement(Verdict.wrong, next(resemblances(written, true), ""))

    def _answered(self) -> list[str]:
        return [each for each, verdict in self.verdicts.items() if verdict not in (Verdict.blank, Verdict.unreadable)]

    def _earlier(self, address: str) -> list[str]:
        """The answers so far that this one could have been worked from."""
        key, parts = self.marker.questions[address].target.key, {each.part for each in self.marker.closures[address]}
        keys = {each: self.marker.questions[each].target.key for each in self._answered() if each not in self.workless}
        return [each for each, other in keys.items() if other != key and other.part in parts]

    def _is_rounded_on_the_way(self, address: str, claim: Claim, true: Numeric) -> bool:
        """From the student's own right answers as they wrote them, or with every step rounded, or both."""
        question = self.marker.questions[address]
        if not is_by_hand(self.graph, self.marker.closures[address]):
            return False
        right = [each for each in self._earlier(address) if self.verdicts[each] is Verdict.correct]
        pins, precisions = self.script.pins(right, set(right))[0], question.leeway.precisions
        if pins and self.script.follows(self.graph.pinned(pins), address):
            return True
        target, standard = question.target, question.standard(self.graph)
        if not looks_rounded(claim.written, standard):
            return False
        graphs = [*self.marker.rounded.graphs(precisions, pins)] if pins else []
        graphs += self.marker.rounded.graphs(precisions, {})
        if any(self.script.follows(graph, address) for graph in graphs):
            return True
        if any(is_in_the_rounded_working(graph, target, claim.written, true, standard) for graph in graphs):
            return True
        if self.marker.rounded.is_within_their_drift(target, claim.written, true, standard):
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

    def _is_a_repetition(self, address: str, written: Written, true: Numeric) -> bool:
        if any(no_work.repeats(written, true, given, given) for given in self.marker.givens_behind(address)):
            return True
        for other in self._answered():
            with suppress(Unreadable):
                if isinstance(claim := self.script.claim(other), Claim):
                    its_true = values.numeric(self.graph.value(claim.target))
                    if no_work.repeats(written, true, claim.written.value, its_true):
                        return True
        return False

    def _explained(self, address: str) -> Judgement | None:
        own = [] if address in self.workless else list(self._own_graphs(address))
        for graph, sources in own:
            if self.script.follows(graph, address):
                return carried_from(self._upstream(address, sources) or sources)
        if address not in self.workless and (causes := self._with_the_same_slip(address)):
            return carried_from(causes)
        changed = [graph for graph, sources in own[:1] if self._upstream(address, sources)]
        for mistakes in (self.marker.mistakes, *map(Mistakes, changed)):
            for mistake in self._mistakes_giving(mistakes, address):
                return Judgement(Verdict.slip, mistake.words)
        return None

    def _with_the_same_slip(self, address: str) -> list[str]:
        """One slip is charged once, though it may also run through values that were not asked for."""
        slipped = self._upstream(address, [each for each, verdict in self.verdicts.items() if verdict is Verdict.slip])
        if not slipped:
            return []
        for mistake in self._mistakes_giving(self.marker.mistakes, address):
            if causes := [each for each in slipped if self._gives(self.marker.mistakes, mistake, each)]:
                return causes
        return []

    def _mistakes_giving(self, mistakes: Mistakes, address: str) -> Iterator[Mistake]:
        known = mistakes.behind(self.marker.questions[address].target.key)
        return (mistake for mistake in known if self._gives(mistakes, mistake, address))

    def _gives(self, mistakes: Mistakes, mistake: Mistake, address: str) -> bool:
        with suppress(InputError, Unreadable):
            return self.script.accepted(
                mistakes.graph_with(mistake), self.marker.questions[address], self.script.claim(address)
            )
        return False

    def _own_graphs(self, address: str) -> Iterator[tuple[Graph, list[str]]]:
        """The graph with the student's earlier answers in it. They may have gone on from what they wrote, or from
        the unrounded value in their calculator, so the right answers are first left out and then put in."""
        if not is_by_hand(self.graph, self.marker.closures[address]):
            return
        earlier, tried = self._earlier(address), list[set[str]]()
        for trusted in ((Verdict.correct, Verdict.carried), (Verdict.correct,), ()):
            as_written = {each for each in earlier if self.verdicts[each] not in trusted}
            if as_written not in tried:
                tried.append(as_written)
                pins, sources = self.script.pins(earlier, as_written)
                if pins:
                    yield self.graph.pinned(pins), sources

    def _upstream(self, address: str, sources: list[str]) -> list[str]:
        closure = set(self.marker.closures[address])
        return [each for each in sources if self.marker.questions[each].target.key in closure]
