"""One student's answers to one problem."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from ae_cli.commands.mark.choices import judged_choice
from ae_cli.commands.mark.typed_answers import Unreadable, read_numbers, read_word
from ae_cli.commands.mark.verdicts import Judgement, Verdict
from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.graph import answers
from ae_cli.graph.answers import Claim
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.quantity import Key
from ae_cli.graph.shapes import Word
from ae_cli.graph.working import Line, notation_of
from ae_cli.judging.mistakes import Mistake, Mistakes, is_by_hand
from ae_cli.judging.pins import patched, pins_for
from ae_cli.judging.resemblance import resemblances
from ae_cli.judging.tolerance import standard_for
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import per_precision, proved
from ae_cli.problem.parts import Discussion
from ae_cli.problem.prose import filled_in
from ae_cli.problem.questions import Item, worksheet_questions
from ae_cli.problem.solution import Question, Solution
from ae_cli.support.errors import InputError
from ae_cli.support.text import listed


class Marker:
    """What all students of one problem share."""

    def __init__(self, solution: Solution) -> None:
        self.solution, self.graph, self.items = solution, solution.graph, worksheet_questions(solution)
        self.mistakes = Mistakes(self.graph)
        self.questions = {item.address: item.question for item in self.items if isinstance(item.question, Question)}
        solution.work_out(self.questions.values())
        self.closures = {address: self.graph.closure([each.target.key]) for address, each in self.questions.items()}

    def mark(self, responses: Mapping[str, str]) -> dict[str, Judgement]:
        paper = _Paper(self, responses)
        # A quantity needs more than anything that it follows from, so this order has every cause before its effect.
        judged = {
            address: paper.judge(address)
            for address in sorted(self.questions, key=lambda each: len(self.closures[each]))
        }
        return {
            item.address: judged.get(item.address) or self._in_words(item, responses.get(item.address, ""))
            for item in self.items
        }

    def _in_words(self, item: Item, response: str) -> Judgement:
        question = item.question
        if not response:
            return Judgement(Verdict.blank)
        if not isinstance(question, Discussion) or not question.options:
            return Judgement(Verdict.manual)
        return judged_choice(
            question, [filled_in(self.solution, item.part, each) for each in question.options], response
        )


def _is_all_zero(value: Numeric) -> bool:
    return linalg.is_zero(values.flat(value))


def _may_be_zero(graph: Graph, key: Key) -> bool:
    return any(each.quantity.may_be_zero for each in (key, *graph.aliases(key)))


class _Paper:
    def __init__(self, marker: Marker, responses: Mapping[str, str]) -> None:
        self.marker, self.graph, self.responses = marker, marker.graph, responses
        self.verdicts: dict[str, Verdict] = {}
        self._claim = per_precision(self._read)
        self._chosen = per_precision(partial(self._meant, self.graph))

    def judge(self, address: str) -> Judgement:
        try:
            judgement = proved(self._judged, address) if self.responses.get(address) else Judgement(Verdict.blank)
        except Unreadable as cause:
            judgement = Judgement(Verdict.unreadable, str(cause))
        except InputError as error:
            judgement = Judgement(Verdict.unreadable, error.cause)
        self.verdicts[address] = judgement.verdict
        return judgement

    def _read(self, address: str) -> Claim | str:
        target = self.marker.questions[address].target
        true, text = self.graph.value(target), self.responses[address]
        if isinstance(true, str | bool):
            return read_word(text, target.shape.options if isinstance(target.shape, Word) else ("true", "false"))
        symbols = self.graph.setups[target.key.part].symbols
        return Claim(target, read_numbers(text, true, symbols, target.shape.is_count))

    def _related(self, question: Question) -> Iterator[Claim]:
        """The answers that may share a free choice with this one."""
        key = question.target.key
        for address, other in self.marker.questions.items():
            if answers.share_a_choice(key, other.target.key) and self.responses.get(address):
                with suppress(Unreadable, InputError):
                    if isinstance(claim := self._claim(address), Claim):
                        yield claim

    def _meant(self, graph: Graph, address: str) -> Numeric:
        """The whole right value that the student evidently went for."""
        question = self.marker.questions[address]
        key = question.target.key
        if not key.quantity.choices:
            return answers.whole(graph, key)
        standard = standard_for(graph, question.target, question.part.tolerance)
        return answers.meant(graph, key, answers.sheet_of(graph, self._related(question)), standard.accepts_entry)

    def _accepted(self, graph: Graph, question: Question, claim: Claim | str) -> bool:
        target = question.target
        if isinstance(claim, str):
            return values.word(graph.value(target)) == claim
        true = answers.portion(target, self._meant(graph, question.full_address))
        return standard_for(graph, target, question.part.tolerance).accepts(claim.written, true)

    def _judged(self, address: str) -> Judgement:
        question, claim = self.marker.questions[address], self._claim(address)
        if self._accepted(self.graph, question, claim):
            return Judgement(Verdict.correct)
        if isinstance(claim, str):
            return self._explained(address, claim) or Judgement(Verdict.wrong)
        written, true = claim.written, answers.portion(question.target, self._chosen(address))
        # A zero that should not be one follows from anything, and shows no working.
        is_trivial = _is_all_zero(written.value) and not _may_be_zero(self.graph, question.target.key)
        if written.fits(true) and not is_trivial and (found := self._explained(address, claim)):
            return found
        note = "it has too few figures" if written.holds(true) else next(resemblances(written, true), "")
        return Judgement(Verdict.wrong, note)

    def _explained(self, address: str, claim: Claim | str) -> Judgement | None:
        question, own = self.marker.questions[address], list(self._own_graphs(address))
        for graph, sources in own:
            with suppress(InputError):
                if self._accepted(graph, question, claim) or self._by_another_formula(graph, question, claim):
                    causes = self._upstream(address, sources) or sources
                    return Judgement(Verdict.carried, f"follows from their {listed(causes)}")
        slipped = self._upstream(address, [each for each, verdict in self.verdicts.items() if verdict is Verdict.slip])
        for mistake in self._mistakes_giving(self.marker.mistakes, address) if slipped else ():
            # One slip is charged once, though it may also run through values that were not asked for.
            if causes := [each for each in slipped if self._gives(self.marker.mistakes, mistake, each)]:
                return Judgement(Verdict.carried, f"follows from their {listed(causes)}")
        changed = [graph for graph, sources in own[:1] if self._upstream(address, sources)]
        for mistakes in (self.marker.mistakes, *map(Mistakes, changed)):
            for mistake in self._mistakes_giving(mistakes, address):
                return Judgement(Verdict.slip, mistake.words)
        return None

    def _mistakes_giving(self, mistakes: Mistakes, address: str) -> Iterator[Mistake]:
        known = mistakes.behind(self.marker.questions[address].target.key)
        return (mistake for mistake in known if self._gives(mistakes, mistake, address))

    def _gives(self, mistakes: Mistakes, mistake: Mistake, address: str) -> bool:
        with suppress(InputError):
            return self._accepted(mistakes.graph_with(mistake), self.marker.questions[address], self._claim(address))
        return False

    def _by_another_formula(self, graph: Graph, question: Question, claim: Claim | str) -> bool:
        """Whether it follows by the formula that the key shows, or by a second route."""
        target, key = question.target, question.target.key
        if isinstance(claim, str) or target.picks:
            return False
        s, found = graph.scope(key.part), list[object]()
        symbol = s.symbol(target)
        for route in key.quantity.routes:
            with suppress(InputError):
                found.append(route.function(s, *key.indices))
        with suppress(InputError):
            steps = key.quantity.working(s, *key.indices) if key.quantity.working else ()
            found += [step.result for step in steps if isinstance(step, Line) and notation_of(step.symbol) == symbol]
        standard = standard_for(graph, target, question.part.tolerance)
        return any(isinstance(value, Number | Matrix) and standard.accepts(claim.written, value) for value in found)

    def _own_graphs(self, address: str) -> Iterator[tuple[Graph, list[str]]]:
        """The graph with the student's earlier answers in it. They may have gone on from what they wrote, or from
        the unrounded value in their calculator, so the right answers are first left out and then put in."""
        key = self.marker.questions[address].target.key
        if not is_by_hand(self.graph, self.marker.closures[address]):
            return
        parts = {each.part for each in self.marker.closures[address]}
        earlier = [
            each
            for each, verdict in self.verdicts.items()
            if verdict not in (Verdict.blank, Verdict.unreadable)
            and (other := self.marker.questions[each].target.key) != key
            and other.part in parts
        ]
        tried: list[set[str]] = []
        for trusted in ((Verdict.correct, Verdict.carried), (Verdict.correct,), ()):
            as_written = {each for each in earlier if self.verdicts[each] not in trusted}
            if as_written not in tried:
                tried.append(as_written)
                pins, sources = self._pins(earlier, as_written)
                if pins:
                    yield self.graph.pinned(pins), sources

    def _upstream(self, address: str, sources: list[str]) -> list[str]:
        closure = set(self.marker.closures[address])
        return [each for each in sources if self.marker.questions[each].target.key in closure]

    def _pins(self, earlier: list[str], as_written: set[str]) -> tuple[dict[Key, Pin], list[str]]:
        held: dict[Key, Numeric] = {}
        sources = []
        for address in earlier:
            question, claim = self.marker.questions[address], self._claim(address)
            key = question.target.key
            if isinstance(claim, str) or (address not in as_written and not key.quantity.choices):
                continue
            true = answers.whole(self.graph, key)
            if address not in as_written:
                value = self._chosen(address)
            elif claim.written.fits(answers.portion(question.target, true)) and not _is_all_zero(claim.written.value):
                value = patched(held.get(key, true), true, answers.sheet_of(self.graph, [claim])[key])
            else:
                continue
            if not values.same(value, true):
                held[key] = value
                sources.append(address)
        return pins_for(self.graph, held), sources
