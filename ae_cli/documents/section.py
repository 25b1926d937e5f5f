"""What a key, a worksheet, a quiz and feedback all say of a problem: its setting, its questions and their answers."""

from collections.abc import Iterator

from ae_cli.documents.entries import ItemOrRun, questions_in, step_of
from ae_cli.documents.given_section import given_blocks
from ae_cli.explain.author import Author
from ae_cli.explain.narrator import Narrator
from ae_cli.explain.numerals import as_list
from ae_cli.explain.walk import Walk
from ae_cli.formula import values
from ae_cli.graph.own import OWN
from ae_cli.graph.working import Line
from ae_cli.judging.tolerance import Precision
from ae_cli.numeric import spelling
from ae_cli.problem.parts import Discussion, Part
from ae_cli.problem.questions import Item, asking_order, is_lettered, part_letter, top_comes_last, worksheet_questions
from ae_cli.problem.solution import Question, Solution
from ae_cli.render.document import Block, Equation, Heading, Inline, Paragraph, Run, Together, plain
from ae_cli.support.text import capitalised, counted


def precision_in_words(precision: Precision | None) -> str:
    if precision is None:
        return "three significant figures"
    return counted(precision.digits, "significant figure" if precision.kind == "figures" else "decimal place")


class Section:
    """For students, it gives nothing away but through `answer`, `model_answer` and `steps_for`."""

    def __init__(self, solution: Solution, for_students: bool, places: int = spelling.PLACES) -> None:
        self.solution, self.problem, self.for_students = solution, solution.problem, for_students
        self.author = Author(solution, places, for_students)
        self.items = worksheet_questions(solution)
        self.parts = asking_order(self.problem)
        self._stated: list[str] = []
        solution.work_out(questions_in(self.items))

    def title(self, whose: str = "") -> Heading:
        words = self.author.inline(self.problem.top, self.problem.top.title)
        return Heading(1, [Run(f"{self.problem.id}: " if words else self.problem.id), *words, Run(whose)])

    def of(self, part: Part) -> list[Item]:
        return [item for item in self.items if item.part is part]

    def precision(self) -> str:
        quantities = [question.target.key.quantity for question in questions_in(self.items)]
        has_steps = any(each.is_update or each.rejects_initial_value for each in quantities)
        exception = " (and values after a step of descent to six places)" if has_steps else ""
        return precision_in_words(self.problem.top.strictness.precision) + exception

    def instructions(self) -> str:
        said = f"Give exact values, or decimals to at least {self.precision()}. Keep more figures as you work."
        found = map(self.solution.value, questions_in(self.items))
        if any(not values.word(value) and values.extents(values.numeric(value)) for value in found):
            said += " If you type your answers, write a list as (a, b), and a matrix row by row, as [[a, b], [c, d]]."
        return said

    def part_heading(self, part: Part) -> Heading:
        if not part.name:
            return Heading(2, plain(f"({part_letter(self.problem, part)}) Putting it together".removeprefix("() ")))
        title = [] if self.for_students else self.author.inline(part, part.title)
        is_named = not (self.for_students or title or is_lettered(self.problem))
        name = f" {capitalised(part.name.replace('_', ' '))}" if is_named else " "
        return Heading(2, [Run(f"({part_letter(self.problem, part)}){name}"), *title])

    def first_heading(self, part: Part, words: str) -> Heading:
        """The top has no heading of its own, so its letter stands here."""
        letter = "" if part.name or top_comes_last(self.problem) else part_letter(self.problem, part)
        return Heading(3, plain(f"({letter}) {words}" if letter else words))

    def source(self, part: Part) -> Iterator[Block]:
        if part.source and not self.for_students:
            yield Paragraph([Run("Source: "), *self.author.inline(part, part.source)], is_aside=True)

    def setting(self, part: Part) -> Iterator[Block]:
        """The statement and the givens."""
        if part.name:
            yield self.part_heading(part)
        yield from self.source(part)
        yield from self.author.blocks(part, part.statement)
        inherits = any(given.inherited for given in self.problem.setups[part.name].givens.values())
        if givens := list(given_blocks(self.author, part)):
            yield Together(
                [Heading(3, plain("Given, with the rest as at the start" if inherits else "Given")), *givens]
            )

    def opening(self, part: Part) -> Iterator[Block]:
        """What comes before a part's questions, once the top's setting has been shown."""
        if part.name:
            yield from self.setting(part)
        elif part is not self.parts[0] and self.of(part):
            yield self.part_heading(part)
        questions = questions_in(self.of(part))
        conventions = self.solution.conventions(questions, self.author.letters.parts)
        definitions = self.author.definitions([each for each in questions if each.target.key.part == part.name])
        if not {*conventions, *definitions} <= set(self._stated):
            defined = self.author.ours(" ".join(definitions))
            stated = " ".join([*conventions, ""]).replace(" − ", "\N{NO-BREAK SPACE}−\N{NO-BREAK SPACE}")
            yield Paragraph([Run("Conventions. ", bold=True), Run(stated), *defined])
            self._stated = conventions + definitions

    def legend(self, part: Part) -> Iterator[Block]:
        asked = [question.target.key for question in questions_in(self.of(part))]
        return self.author.legend(asked, after=list(self.solution.graph.setups[part.name].shown))

    def asked(self, entry: ItemOrRun) -> Equation:
        if isinstance(entry, Item):
            return self.author.question(entry)
        label = Run(f"{entry[0].label} to {entry[-1].label}. ", bold=True)
        return Equation([], [label, Run(f"The same, for steps {step_of(entry[0])} to {step_of(entry[-1])}.")])

    def steps_for(self, item: Item) -> Iterator[Block]:
        """The working of one question, from the answers to those before it."""
        graph = self.solution.graph
        walk, earlier = Walk(graph), questions_in(self.items[: self.items.index(item)])
        key = questions_in([item])[0].target.key
        walk.steps_to(each.target.key for each in earlier if key not in graph.closure([each.target.key]))
        author = Author(self.solution, self.author.places)
        for blocks in Narrator(author).tell(item.part.name, walk.steps_to([key])):
            yield from blocks

    def model_answer(self, item: Item) -> list[Block]:
        question = item.question
        assert isinstance(question, Discussion)
        right: list[Block] = [Paragraph(self.author.option(item.part, question, at)) for at in sorted(question.right)]
        return right or self.author.blocks(item.part, question.answer)

    def value_of(self, question: Question, lead: Inline, symbol_may_be_words: bool = False) -> Equation:
        target, s = question.target, self.solution.graph.scope(question.part.name)

        def stated(value: values.Value) -> Equation:
            if word := values.word(value):
                return Equation([], [*lead, Run(word, bold=True)])
            symbol = (
                ""
                if self.author.letters.is_spelled_out(s.symbol(target)) and not symbol_may_be_words
                else s.symbol(target)
            )
            return self.author.equation(Line(symbol, as_list(value) if target.shape.is_per_point else value), lead)

        return self.solution.find(question, stated)

    def answer(self, entry: ItemOrRun, with_marks: bool = False) -> Equation:
        """With its label, and what it is."""
        if isinstance(entry, list):
            omission = [Run("These are left out for length; "), Run("ae solve --format json", code=True)]
            return Equation([], [self.asked(entry).lead[0], *omission, Run(" gives them.")])
        assert isinstance(entry.question, Question)
        target = entry.question.target
        lead = [Run(f"{entry.label}. ", bold=True), Run(f"[{spelling.brief(entry.marks)}] " if with_marks else "")]
        if target.key.quantity.family is not OWN or target.picks:
            return self.value_of(entry.question, [*lead, Run(f"{capitalised(self.author.described(target))}: ")])
        is_a_word = values.word(self.solution.value(entry.question)) is not None
        return self.value_of(
            entry.question, [*lead, Run(f"{capitalised(self.author.described(target))}: " if is_a_word else "")], True
        )
