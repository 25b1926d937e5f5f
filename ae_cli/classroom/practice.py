"""One sitting with one problem: fresh numbers, a question at a time, with a hint and then the step on request."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ae_cli.documents.section import Section
from ae_cli.documents.solutions import Solutions
from ae_cli.explain.walk import Walk
from ae_cli.lms.people import Person
from ae_cli.marking.paper import Marker
from ae_cli.marking.verdicts import Judgement, Verdict, verdict_in_words
from ae_cli.problem.load import load, read_problem
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Question, Solution
from ae_cli.render.document import Block, Heading, Paragraph, Run, plain
from ae_cli.support.errors import InputError
from ae_cli.support.text import capitalised
from ae_cli.variants.drawing import Drawing
from ae_cli.variants.issuing import Issuer

_MOST_HINTS = 2
_MOST_TRIES = 3


class Sitting:
    def __init__(self, path: Path, seed: str) -> None:
        solution = Solution(load(path))
        solution.require_questions()
        self.notice = f"These numbers are those of `--seed {seed}`."
        try:
            solution = Solution(read_problem(Drawing(Issuer(solution), seed).text_for(Person("practice")), path))
        except InputError as error:
            self.notice = f"These are the problem's own numbers, since no others can be drawn: {error.cause}."
        self.marker, self.section = Marker(solution), Section(solution, for_students=True)
        self._key = Section(solution, for_students=False)
        self.responses: dict[str, str] = {}
        self.judgements: dict[str, Judgement] = {}
        self._tries: Counter[str] = Counter()
        self.shown: set[str] = set()
        """The questions whose step was shown before they were answered."""

    def opening(self) -> Iterator[Block]:
        yield self.section.heading()
        yield Paragraph(plain(" ".join([self.notice, *self.section.instructions()])), is_aside=True)
        yield from self.section.setting(self.marker.solution.problem.top)

    def questions(self) -> Iterator[tuple[Item, list[Block]]]:
        """Each with all that is to be shown before it is answered."""
        for part in self.section.parts:
            before = list(self.section.opening(part))
            for item in (each for each in self.section.items if each.part is part and not each.is_for_the_method):
                yield item, [*before, *self.section.asked(item)]
                before = []

    def hint(self, item: Item) -> list[Block]:
        """About their slip, if their last try had one. Else the reason for the last steps, with no number in it."""
        if (tried := self.judgements.get(item.address)) and tried.verdict is Verdict.slip:
            return [Paragraph([*plain("Hint: ", bold=True), Run(f"It looks as if you {tried.note}.")])]
        if not isinstance(item.question, Question):
            return [Paragraph(plain("This question has no hint."))]
        steps = Walk(self.marker.solution.graph).steps_to([item.question.target.key])
        reasons = [" ".join(said for said in step.items[:1] if isinstance(said, str)) for step in steps]
        sentences = [*dict.fromkeys(filter(None, reasons))][-_MOST_HINTS:] or ["It can be read off what is given."]
        return [Paragraph([*plain("Hint: ", bold=True), *self.section.author.ours(" ".join(sentences))])]

    def step(self, item: Item) -> list[Block]:
        self.shown.add(item.address)
        if not isinstance(item.question, Question):
            return self._key.model_answer(item)
        return [*Solutions(self._key).steps_for(item), self._key.answer(item)]

    def judge(self, item: Item, response: str) -> tuple[bool, list[Block]]:
        """Whether the question is over, and what to say. With no response, their last try stands."""
        if not response and item.address in self.judgements:
            return True, []
        judgement = self.marker.mark(self.responses | {item.address: response})[item.address]
        if judgement.verdict is Verdict.unreadable:
            return False, [Paragraph(plain(f"{capitalised(judgement.note)}. Type it again."))]
        self.responses[item.address], self.judgements[item.address] = response, judgement
        self._tries[item.address] += 1
        if judgement.verdict is Verdict.manual:
            return True, [Paragraph(plain("Only a person can mark this.")), *self._key.model_answer(item)]
        said = plain(verdict_in_words(judgement, self.section.items), bold=True)
        if judgement.verdict in (Verdict.wrong, Verdict.slip) and self._tries[item.address] < _MOST_TRIES:
            return False, [Paragraph([*said, Run(" Try again, or type `hint`, or `skip` to go on from that answer.")])]
        return True, [Paragraph(said)]

    def closing(self) -> Iterator[Block]:
        """The right values come last, so that an error can be carried as it would be on paper."""
        items = [item for item in self.section.items if item.address in self.judgements]
        verdicts = {item.address: self.judgements[item.address].verdict for item in items}
        if missed := [item for item in items if verdicts[item.address] not in (Verdict.correct, Verdict.manual)]:
            yield Heading(plain("The right values"))
            for item in missed:
                yield from self._key.right_answer(item)
        marked = [address for address, verdict in verdicts.items() if verdict is not Verdict.manual]
        earned = [address for address in marked if verdicts[address].earns_marks and address not in self.shown]
        retried = sum(self._tries[address] > 1 for address in earned)
        tries = f", {retried} of them on a later try" if retried else ""
        yield Paragraph(plain(f"You got {len(earned)} of {len(marked)} by yourself{tries}.", bold=True))
