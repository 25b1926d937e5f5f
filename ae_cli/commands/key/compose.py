"""A problem as a section of a key, of a marker's sheet, or of a worksheet."""

from collections.abc import Iterator, Sequence
from typing import Literal

from ae_cli.commands.check.routes import run_routes
from ae_cli.commands.key.author import Author
from ae_cli.commands.key.given_section import given_blocks
from ae_cli.commands.key.notation import is_spelled_out
from ae_cli.commands.key.numerals import as_list
from ae_cli.commands.key.steps import solution_blocks
from ae_cli.commands.key.walk import Walk
from ae_cli.formula import values
from ae_cli.graph.own import OWN
from ae_cli.graph.scope import View
from ae_cli.graph.working import Line
from ae_cli.judging.tolerance import Precision
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number, total
from ae_cli.problem.parts import Discussion, Part
from ae_cli.problem.questions import Item, asking_order, is_lettered, part_letter, top_comes_last, worksheet_questions
from ae_cli.problem.solution import Question, Solution
from ae_cli.render import markup
from ae_cli.render.document import (
    Block,
    Box,
    Equation,
    Figure,
    Figures,
    Heading,
    Inline,
    Listing,
    PageBreak,
    Paragraph,
    Room,
    Run,
    plain,
)
from ae_cli.support.errors import blaming
from ae_cli.support.text import capitalised, counted

Kind = Literal["key", "answers", "worksheet"]

_STEPS_LISTED = 6
_PAGE_WIDTH = 460


def compose(solutions: Sequence[Solution], kind: Kind, places: int = spelling.PLACES) -> Iterator[Block]:
    previous = None
    for position, solution in enumerate(solutions):
        student = solution.problem.variant.student.in_words if solution.problem.variant else ""
        is_new_student = position == 0 or student != previous
        if position and is_new_student and kind != "answers":
            yield PageBreak()
        if kind == "worksheet" and is_new_student:
            yield Paragraph(plain(f"For {student}" if student else "Name:", bold=True))
        with blaming(solution.problem.place):
            yield from Section(solution, kind, places).blocks(student)
        previous = student


def _questions(items: list[Item]) -> list[Question]:
    return [item.question for item in items if isinstance(item.question, Question)]


def _step_of(item: Item) -> int | None:
    return item.question.target.key.step if isinstance(item.question, Question) else None


def _abridged(items: list[Item]) -> list[Item | list[Item]]:
    """The middle steps of a long run are gathered into one list."""
    steps = sorted({step for item in items if (step := _step_of(item)) is not None})
    middle = set(steps[_STEPS_LISTED - 2 : -1]) if len(steps) > 2 * _STEPS_LISTED else set()
    entries: list[Item | list[Item]] = []
    for item in items:
        if _step_of(item) not in middle:
            entries.append(item)
        elif entries and isinstance(last := entries[-1], list):
            last.append(item)
        else:
            entries.append([item])
    return entries


def _lines_for(entry: Item | list[Item]) -> int:
    """The same room for every answer of a kind, so that its size gives nothing away."""
    if isinstance(entry, Item) and isinstance(entry.question, Discussion):
        return 1 if entry.question.options else 6
    return 4


def precision_in_words(precision: Precision | None) -> str:
    if precision is None:
        return "three significant figures"
    return counted(precision.digits, "significant figure" if precision.kind == "figures" else "decimal place")


def marks_in_words(amount: Number) -> str:
    return "1 mark" if amount.compare(1) == 0 else f"{spelling.brief(amount)} marks"


def _marks(items: list[Item]) -> str:
    return marks_in_words(total(item.marks for item in items))


def _side_by_side(figures: list[Figure]) -> list[Figures]:
    rows: list[list[Figure]] = []
    for figure in figures:
        if not rows or sum(each.drawing.width for each in (*rows[-1], figure)) > _PAGE_WIDTH:
            rows.append([])
        rows[-1].append(figure)
    return [*map(Figures, rows)]


class Section:
    def __init__(self, solution: Solution, kind: Kind, places: int = spelling.PLACES) -> None:
        self.solution, self.kind, self.problem = solution, kind, solution.problem
        self.author = Author(solution, places, for_students=kind == "worksheet")
        self.items = worksheet_questions(solution)
        self.walk = Walk(solution.graph)
        self.parts = asking_order(self.problem)
        self.stated: list[str] = []
        solution.work_out(_questions(self.items))

    def title(self, whose: str = "") -> Heading:
        words = self.author.inline(self.problem.top, self.problem.top.title)
        return Heading(1, [Run(f"{self.problem.id}: " if words else self.problem.id), *words, Run(whose)])

    def steps_for(self, item: Item) -> Iterator[Block]:
        """The working of one question, from the answers to those before it."""
        walk, earlier = Walk(self.solution.graph), _questions(self.items[: self.items.index(item)])
        key = _questions([item])[0].target.key
        walk.steps_to(each.target.key for each in earlier if key not in self.solution.graph.closure([each.target.key]))
        return solution_blocks(Author(self.solution, self.author.places), item.part.name, walk.steps_to([key]))

    def of(self, part: Part) -> list[Item]:
        return [item for item in self.items if item.part is part]

    def blocks(self, student: str) -> Iterator[Block]:
        problem, top = self.problem, self.problem.top
        yield self.title(f" ({student})" if student and self.kind != "worksheet" else "")
        if self.kind == "answers":
            yield from self.marker_sheet()
            return
        if self.kind == "key" and top.source:
            yield Paragraph([Run("Source: "), *self.author.inline(top, top.source)], is_aside=True)
        if self.kind == "worksheet":
            yield Paragraph(plain(self.instructions()), is_aside=True)
        order = self.parts
        drawn = self.solution.graph.catalogue.subject.figures([*map(self.view, order)]) if self.kind == "key" else []
        yield from self.setting(top)
        for position, part in enumerate(order):
            if part.name:
                yield from self.setting(part)
            elif position and self.of(part):
                yield Heading(2, plain(f"({part_letter(problem, part)}) Putting it together".removeprefix("() ")))
            yield from self.conventions(part)
            if self.kind == "worksheet":
                yield from self.worksheet(part)
            else:
                yield from self.worked(part, _side_by_side(drawn[position]))
        if self.kind == "key" and top.remarks:
            yield Heading(3 if len(problem.parts) == 1 else 2, plain("Remarks"))
            yield from self.author.blocks(top, top.remarks)

    def view(self, part: Part) -> View:
        used = self.solution.graph.closure(question.target.key for question in _questions(self.items))
        return View(self.solution.graph.scope(part.name), [key for key in used if key.part == part.name])

    def precision(self) -> str:
        quantities = [question.target.key.quantity for question in _questions(self.items)]
        has_steps = any(each.is_update or each.leaves_its_start for each in quantities)
        exception = " (and values after a step of descent to six places)" if has_steps else ""
        return precision_in_words(self.problem.top.strictness.precision) + exception

    def instructions(self) -> str:
        return (
            f"{capitalised(_marks(self.items))} in all. Give exact values, or decimals to at least {self.precision()}. "
            "Keep more figures as you work."
        )

    def openings(self) -> Iterator[tuple[Part, list[Block]]]:
        """Each part, with what a student must be told before its first question."""
        for part in self.parts:
            before = [*(self.setting(part) if part.name else ()), *self.conventions(part)]
            yield part, [*before, *self.author.legend([each.target.key for each in _questions(self.of(part))])]

    def solutions(self) -> Iterator[Block]:
        """For somebody who has the problem before them."""
        for part in self.parts:
            if part.name and self.of(part):
                yield self.part_heading(part)
            yield from self.worked(part, [])

    def part_heading(self, part: Part) -> Heading:
        title = self.author.inline(part, part.title) if self.kind != "worksheet" and part.name else []
        is_named = self.kind != "worksheet" and not title and not is_lettered(self.problem)
        name = f" {capitalised(part.name.replace('_', ' '))}" if is_named else " "
        return Heading(2, [Run(f"({part_letter(self.problem, part)}){name}"), *title])

    def first_heading(self, part: Part, words: str) -> Inline:
        """The top has no heading of its own, so its letter stands here."""
        letter = "" if part.name or top_comes_last(self.problem) else part_letter(self.problem, part)
        return plain(f"({letter}) {words}" if letter else words)

    def setting(self, part: Part) -> Iterator[Block]:
        """The statement and the givens."""
        if part.name:
            yield self.part_heading(part)
            if self.kind == "key" and part.source:
                yield Paragraph([Run("Source: "), *self.author.inline(part, part.source)], is_aside=True)
        elif part.statement:
            yield Heading(3, plain("Statement"))
        yield from self.author.blocks(part, part.statement)
        inherits = any(given.inherited for given in self.problem.setups[part.name].givens.values())
        if givens := list(given_blocks(self.author, part)):
            yield Heading(3, plain("Given, with the rest as at the start" if inherits else "Given"))
            yield from givens

    def conventions(self, part: Part) -> Iterator[Block]:
        questions = _questions(self.of(part))
        conventions = self.solution.conventions(questions, self.author.letters)
        definitions = self.author.definitions([each for each in questions if each.target.key.part == part.name])
        if not {*conventions, *definitions} <= set(self.stated):
            defined = markup.inline_of(" ".join(definitions), part.place)
            yield Paragraph([Run("Conventions. ", bold=True), Run(" ".join([*conventions, ""])), *defined])
            self.stated = conventions + definitions

    def asked(self, entry: Item | list[Item]) -> Equation:
        if isinstance(entry, Item):
            return self.author.question(entry)
        label = Run(f"{entry[0].label} to {entry[-1].label}. ", bold=True)
        return Equation([], [label, Run(f"The same, for steps {_step_of(entry[0])} to {_step_of(entry[-1])}.")])

    def worksheet(self, part: Part) -> Iterator[Block]:
        if items := self.of(part):
            yield Heading(3, self.first_heading(part, "Questions"))
            if (precision := part.strictness.precision) != self.problem.top.strictness.precision:
                yield Paragraph(plain(f"Here, give at least {precision_in_words(precision)}."), is_aside=True)
            yield from self.author.legend([question.target.key for question in _questions(items)])
        for entry in _abridged(items):
            yield Room(self.asked(entry), _marks([entry] if isinstance(entry, Item) else entry), _lines_for(entry))

    def worked(self, part: Part, drawn: Sequence[Block]) -> Iterator[Block]:
        items = self.of(part)
        numeric, questions = [item for item in items if isinstance(item.question, Question)], _questions(items)
        if numeric:
            yield Heading(3, self.first_heading(part, "Find"))
            yield from map(self.asked, _abridged(numeric))
            yield from self.author.legend([question.target.key for question in questions])
            if steps := self.walk.steps_to(question.target.key for question in questions):
                yield Heading(3, plain("Solution"))
                yield from solution_blocks(self.author, part.name, steps)
        yield from drawn
        if numeric:
            yield Heading(3, plain("Answer"))
            yield Box([self.answer(entry) for entry in _abridged(numeric)])
            yield from self.notes(questions)
            runs = run_routes(self.solution.graph, [question.target.key for question in questions])
            if checks := list(dict.fromkeys(run.words for run in runs if run.holds)):
                yield Heading(3, plain("Check"))
                yield Listing([[Paragraph(plain(f"{capitalised(words)}."))] for words in checks])
        if essays := [item for item in items if isinstance(item.question, Discussion)]:
            yield Heading(3, plain("Discussion"))
            for item in essays:
                yield from self.essay(item)
        if part.name and part.remarks:
            yield Heading(3, plain("Remarks"))
            yield from self.author.blocks(part, part.remarks)

    def notes(self, questions: list[Question]) -> Iterator[Block]:
        if comments := self.solution.comments(questions):
            yield Paragraph(plain(" ".join(comments)), is_aside=True)

    def essay(self, item: Item) -> Iterator[Block]:
        assert isinstance(item.question, Discussion)
        yield Paragraph(self.author.question(item).lead)
        if answer := self.model_answer(item):
            yield Box(answer)

    def model_answer(self, item: Item) -> list[Block]:
        question = item.question
        assert isinstance(question, Discussion)
        right: list[Block] = [Paragraph(self.author.option(item.part, question, at)) for at in sorted(question.right)]
        return right or self.author.blocks(item.part, question.answer)

    def answer(self, entry: Item | list[Item], with_marks: bool = False) -> Equation:
        if isinstance(entry, list):
            omission = [Run("These are left out for length; "), Run("ae solve --format json", code=True)]
            return Equation([], [self.asked(entry).lead[0], *omission, Run(" gives them.")])
        question = entry.question
        assert isinstance(question, Question)
        target, s = question.target, self.solution.graph.scope(question.part.name)
        lead = [Run(f"{entry.label}. ", bold=True), Run(f"[{spelling.brief(entry.marks)}] " if with_marks else "")]
        words = (
            "" if target.key.quantity.family is OWN and not target.picks else capitalised(self.author.described(target))
        )

        def stated(value: values.Value) -> Equation:
            if word := values.word(value):
                return Equation([], [*lead, Run(f"{words or capitalised(target.key.phrase)}: "), Run(word, bold=True)])
            symbol = "" if words and is_spelled_out(s.symbol(target)) else s.symbol(target)
            line = Line(symbol, as_list(value) if target.shape.is_per_point else value)
            return self.author.equation(line, [*lead, Run(f"{words}: " if words else "")])

        return self.solution.find(question, stated)

    def marker_sheet(self) -> Iterator[Block]:
        for entry in _abridged(self.items):
            if isinstance(entry, Item) and isinstance(entry.question, Discussion):
                label, *words = self.author.question(entry).lead
                yield Equation([], [label, Run(f"[{spelling.brief(entry.marks)}] "), *words])
                yield from self.model_answer(entry)
            else:
                yield self.answer(entry, with_marks=True)
        questions = _questions(self.items)
        said = [*self.solution.conventions(questions, self.author.letters), *self.solution.comments(questions)]
        yield Paragraph(plain(" ".join([f"{capitalised(_marks(self.items))} in all.", *said])), is_aside=True)
