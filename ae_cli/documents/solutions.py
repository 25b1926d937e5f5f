"""A problem's key: each question with its marks, the steps that it adds, and its answer in a box."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ae_cli.documents.entries import ItemOrRun, abridged, items_in, marks_of, questions_in
from ae_cli.documents.section import Section
from ae_cli.explain.checks import worked_checks
from ae_cli.explain.equations import related, two_to_a_line
from ae_cli.explain.narrator import Narrator
from ae_cli.explain.walk import Step, Walk
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import View
from ae_cli.graph.working import Derivation
from ae_cli.problem.parts import Discussion, Part
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Question
from ae_cli.render import document
from ae_cli.render.document import Block, Box, Equation, Figure, Figures, Heading, Paragraph, Run, Together, plain
from ae_cli.render.markup import as_plain_text
from ae_cli.render.maths import building
from ae_cli.render.maths.building import NOTHING, items_of, row
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Maths, Space, Styled, Words

_PAGE_WIDTH = 640
"""In points. A row of figures is scaled down to the page."""
_CHECKS_IN_A_PROBLEM = 3
_LONGEST_BOXED = 72


def _side_by_side(figures: list[Figure]) -> list[Figures]:
    rows: list[list[Figure]] = []
    for figure in figures:
        if not rows or sum(each.drawing.width for each in (*rows[-1], figure)) > _PAGE_WIDTH:
            rows.append([])
        rows[-1].append(figure)
    return [*map(Figures, rows)]


def _text(pieces: Sequence[Maths]) -> str:
    return "".join(to_text(row(*pieces)).split())


def _with_its_end_boxed(working: Equation, answer: Equation) -> Equation | None:
    """If the line of working ends in the very answer."""
    value = [piece for piece in answer.pieces if items_of(piece)[:1] == (NOTHING,)]
    start = len(working.pieces) - len(value)
    if (
        not value
        or start < 1
        or _text(working.pieces[start:]) != _text(value)
        or building.width(row(*value)) > _LONGEST_BOXED
    ):
        return None
    _, relation, *rest = items_of(row(*value))
    return working._replace(pieces=[*working.pieces[:start], related(relation, Styled("boxed", row(*rest)))])


class Solutions:
    def __init__(self, section: Section, derived: set[Derivation] | None = None) -> None:
        """`derived` has the formulas that the document has derived already."""
        self.section, self.graph = section, section.solution.graph
        self._walk, self._narrator = Walk(self.graph), Narrator(section.author, derived)
        self._checked: set[Any] = set()
        self._worked_under: dict[Key, str] = {}

    def key(self) -> Iterator[Block]:
        section, top = self.section, self.section.problem.top
        yield from section.setting(top)
        drawn = self.graph.catalogue.subject.teaching().figures(self._views())
        shown: list[Figure] = []
        for part, figures in zip(section.parts, drawn, strict=True):
            yield from section.opening(part)
            yield from self._part(part, _side_by_side([figure for figure in figures if figure not in shown]))
            shown += figures
        yield from self._remarks(top)

    def without_the_setting(self) -> Iterator[Block]:
        """For somebody who has the problem before them."""
        for part in self.section.parts:
            if part.name and self.section.of(part):
                yield self.section.part_heading(part)
            yield from self._part(part, [])
        yield from self._remarks(self.section.problem.top)

    def _views(self) -> list[View]:
        used = self.section.solution.needed_by(questions_in(self.section.items))
        names = [part.name for part in self.section.parts]
        return [View(self.graph.scope(name), [key for key in used if key.part == name]) for name in names]

    def _remarks(self, part: Part) -> Iterator[Block]:
        if part.remarks:
            is_of_several_parts = not part.name and len(self.section.parts) > 1
            yield Heading(2 if is_of_several_parts else 3, plain("Remarks"))
            yield from self.section.author.blocks(part, part.remarks)

    def _part(self, part: Part, figures: Sequence[Block]) -> Iterator[Block]:
        section = self.section
        entries = abridged([item for item in section.of(part) if isinstance(item.question, Question)])
        steps = [self._walk.steps_to(each.target.key for each in questions_in([entry])) for entry in entries]
        if section.of(part):
            if not part.name and part is section.parts[0]:
                yield section.first_heading(part, "Solution")
            yield from section.legend(part)
            yield from self._questions(part, entries, steps)
        if comments := section.solution.comments(questions_in(entries)):
            yield Paragraph(plain(" ".join(comments)), is_aside=True)
        for item in (each for each in section.of(part) if isinstance(each.question, Discussion)):
            asked, answer = section.asked(item), section.model_answer(item)
            yield _solved(asked, [item], [Box(answer)] if answer else [])
        found = section.solution.needed_by(questions_in(entries))
        most = _CHECKS_IN_A_PROBLEM - len(self._checked)
        own = [key for key in found if key.part == part.name and (not part.name or key in self._worked_under)]
        if checks := list(islice(worked_checks(section.author, own, self._checked), most)):
            yield Together([Heading(3, plain("Check")), *checks])
        yield from figures
        if part.name:
            yield from self._remarks(part)

    def _untitled(self, entry: ItemOrRun, steps: list[Step]) -> set[Key]:
        """A question's only step needs no title, if it is the question's own."""
        shown = [step.key for step in steps if step.items]
        own = [key for each in questions_in([entry]) for key in (each.target.key, *self.graph.aliases(each.target.key))]
        return set(shown) if len(shown) == 1 and shown[0] in own else set()

    def _questions(self, part: Part, entries: list[ItemOrRun], steps: list[list[Step]]) -> Iterator[Block]:
        """Those that only add to a table stand together, above it."""
        untitled = {key for entry, own in zip(entries, steps, strict=True) for key in self._untitled(entry, own)}
        every_step = [step for own in steps for step in own]
        remaining = iter(self._narrator.tell(part.name, every_step, untitled))
        waiting: list[ItemOrRun] = []
        for entry, own in zip(entries, steps, strict=True):
            blocks = [block for each in islice(remaining, len(own)) for block in each]
            self._worked_under |= dict.fromkeys((step.key for step in own), items_in([entry])[0].label)
            is_only_in_a_table = bool(own) and not any(step.items for step in own)
            if waiting and blocks and not is_only_in_a_table:
                yield from self._group(waiting, [Paragraph(plain("These are in the next table."))])
                waiting = []
            waiting.append(entry)
            if blocks or entry is entries[-1] or not (is_only_in_a_table or waiting[1:]):
                yield from self._group(waiting, blocks)
                waiting = []

    def _group(self, entries: list[ItemOrRun], working: list[Block]) -> Iterator[Block]:
        asked = [self.section.asked(entry) for entry in entries]
        solution = list(self._solution(entries, working))
        if any(each.pieces for each in asked):
            yield from (_solved(text, [entry], []) for text, entry in zip(asked[:-1], entries, strict=False))
            yield _solved(asked[-1], entries[-1:], solution)
        else:
            words = [span for each in asked for span in (Run(" "), *each.lead)]
            yield _solved(Equation([], words[1:]), entries, solution)

    def _solution(self, entries: list[ItemOrRun], working: list[Block]) -> Iterator[Block]:
        item = entries[0]
        if len(entries) > 1 or not isinstance(item, Item):
            yield from working
            yield Box(two_to_a_line(map(self._briefly, entries)))
            return
        assert isinstance(item.question, Question)
        answer = self.section.value_of(item.question, [Run("Answer: ", italic=True)])
        named = self.section.value_of(item.question, [], symbol_may_be_words=True)
        if working and isinstance(last := working[-1], Equation) and (boxed := _with_its_end_boxed(last, named)):
            yield from [*working[:-1], boxed]
            return
        yield from working or self._pointer(item.question)
        yield _boxed(answer)

    def _briefly(self, entry: ItemOrRun) -> Equation:
        if isinstance(entry, list) or not isinstance(entry.question, Question):
            return self.section.answer(entry)
        answer = self.section.value_of(entry.question, [Run(f"{entry.label}. ", bold=True)])
        if not answer.pieces:
            return answer
        first, *rest = answer.pieces
        return Equation([row(Words(f"{entry.label}.", "textbf"), Space(" "), first), *rest])

    def _pointer(self, question: Question) -> Iterator[Block]:
        key = question.target.key
        labels = (self._worked_under.get(each) for each in (key, *self.graph.aliases(key), key._replace(part="")))
        if label := next(filter(None, labels), None):
            yield Paragraph(plain(f"This was found under {label}."))


def _solved(text: Equation, entries: list[ItemOrRun], blocks: list[Block]) -> document.Question:
    return document.Question(text, marks_of(entries), document.Solution(blocks))


def _boxed(answer: Equation) -> Block:
    if not answer.pieces:
        return answer._replace(
            pieces=[Styled("boxed", building.text(as_plain_text(answer.lead[-1:])))], lead=answer.lead[:-1]
        )
    if building.width(row(*answer.pieces)) > _LONGEST_BOXED:
        return Box([answer])
    return answer._replace(pieces=[Styled("boxed", row(*answer.pieces))])
