"""What a key, a worksheet, a quiz and feedback all say of a problem: its setting, its questions and their answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from ae_cli.documents.conventions import conventions_to_state
from ae_cli.documents.given_section import given_blocks
from ae_cli.explain import wording
from ae_cli.explain.author import Author
from ae_cli.explain.equations import Chain, chain_of
from ae_cli.explain.in_matrix_form import as_an_answer
from ae_cli.explain.numerals import Stage, as_list, in_turn
from ae_cli.formula import values
from ae_cli.formula.values import MatrixForm
from ae_cli.graph.own import OWN
from ae_cli.graph.scope import Target
from ae_cli.graph.working import Line
from ae_cli.judging.tolerance import Precision
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import total
from ae_cli.numeric.precision import proved
from ae_cli.problem.labels import in_brackets
from ae_cli.problem.page import Page
from ae_cli.problem.parts import Discussion, Part
from ae_cli.problem.questions import Item, Task, asking_order, part_letter
from ae_cli.problem.solution import Question, Solution
from ae_cli.render import document
from ae_cli.render.document import Block, Box, Equation, Heading, Inline, Paragraph, Run, plain, with_a_lead
from ae_cli.render.maths import building
from ae_cli.support.errors import InputError
from ae_cli.support.text import capitalised, counted, quoted

_MOST_POINTS_IN_TURN = 6


def precision_in_words(precision: Precision | None) -> str:
    if precision is None:
        return "three significant figures"
    return counted(precision.digits, "significant figure" if precision.kind == "figures" else "decimal place")


def _follows_a_step(question: Question) -> bool:
    quantity = question.target.key.quantity
    return quantity.is_update or quantity.rejects_initial_value


def _places_asked(question: Question) -> int:
    """A key with fewer would box an answer that is marked wrong."""
    precision = question.part.strictness.precision
    stated = precision.digits if precision and precision.kind == "decimals" else 0
    return max(stated, spelling.PLACES if _follows_a_step(question) else 0)


def marks_of(items: Iterable[Item]) -> str:
    marks = total(item.marks for item in items)
    return spelling.terminating(marks, 4) or spelling.exact(marks) or ""


class Section:
    """For students, it gives nothing away but through `answer` and `model_answer`."""

    def __init__(self, solution: Solution, for_students: bool, page: Page | None = None) -> None:
        self.solution, self.problem, self.for_students = solution, solution.problem, for_students
        page = page or self.problem.page
        self.page = page._replace(places=max([page.places, *map(_places_asked, solution.all_questions)]))
        self.author = Author(solution, self.page.places, for_students)
        self.tasks, self.parts = self.author.tasks, asking_order(self.problem)
        self.items = [item for task in self.tasks for item in task.items]
        self._questions = {part.name: self._questions_of(part) for part in self.parts}
        self._to_be_found = [
            each for part in self.parts for each in (*self._questions[part.name], *solution.offered(part))
        ]
        solution.work_out(self._to_be_found)
        self.needed = solution.needed_by(self._to_be_found)
        self._refuse_one_letter_twice()

    def _questions_of(self, part: Part) -> list[Question]:
        return [*(each for task in self.of(part) for each in task.questions), *self.solution.to_show(part)]

    def _refuse_one_letter_twice(self) -> None:
        catalogue = self.solution.graph.catalogue
        givens = [key for setup in self.problem.setups.values() for key in setup.givens]
        used = {key.quantity for key in (*self.needed, *givens)}
        first: dict[object, str] = {}
        for name, _, place in self.problem.setups[""].lettering.chosen:
            if (quantity := catalogue.by_bare_name.get(name)) in used and quantity:
                letter = building.row(self.author.letters.formula(name)), tuple(quantity.index_letters)
                if not catalogue.may_share_a_letter(other := first.setdefault(letter, name), name):
                    cause = f"{quoted(other)} and {quoted(name)} have the same letter, and {self.problem.id} has both"
                    raise InputError(cause, place, hint="give one another, here or in that problem")

    @cached_property
    def title(self) -> Inline:
        return self.author.inline(self.problem.top, self.problem.top.title)

    def heading(self) -> Heading:
        """For a problem that stands alone, with no number."""
        return Heading(self.title or plain(self.problem.id))

    def of(self, part: Part) -> list[Task]:
        return [task for task in self.tasks if task.part is part]

    def marks(self, items: Iterable[Item]) -> str:
        return marks_of(items) if self.page.marks else ""

    def precision(self, among: Sequence["Section"] = ()) -> str:
        """One sentence may speak for all the problems `among` which it stands."""
        tasks = [task for section in among or [self] for task in section.tasks]
        has_steps = any(_follows_a_step(question) for task in tasks for question in task.questions)
        exception = " (and values after a step of descent to six places)" if has_steps else ""
        return precision_in_words(self.problem.top.strictness.precision) + exception

    def instructions(self, among: Sequence["Section"] = ()) -> list[str]:
        found = [self.solution.value(question) for task in self.tasks for question in task.questions]
        numbers = [values.numeric(value) for value in found if not values.word(value)]
        said = [f"Give exact values, or decimals to at least {self.precision(among)}."] if numbers else []
        if any(map(values.extents, numbers)) and not self.problem.handout.is_exam:
            said.append("If you type your answers, write a list as (a, b), and a matrix by rows, as [[a, b], [c, d]].")
        return said

    def in_parts(self, blocks_of: Callable[[Part], list[Block]]) -> Iterator[Block]:
        """The top's setting, and then each part under its letter."""
        yield from self.setting(self.problem.top)
        for part in self.parts:
            blocks = [*self.opening(part), *blocks_of(part)]
            if (letter := part_letter(self.problem, part)) and blocks:
                title = self.author.inline(part, part.title) if part.name and not self.for_students else []
                yield document.Part(letter, title, blocks)
            else:
                yield from blocks

    def source(self, part: Part) -> Iterator[Block]:
        if part.source and self.page.source and not self.for_students:
            yield Paragraph([Run("Source: "), *self.author.inline(part, part.source)], is_aside=True)

    def setting(self, part: Part) -> Iterator[Block]:
        """The statement and the givens. The top's has the conventions that hold throughout."""
        yield from self.source(part)
        yield from self.author.blocks(part, part.statement)
        yield from given_blocks(self.author, part, self.page.given, self.needed)
        if not part.name:
            yield from self._stating(self._throughout)

    def opening(self, part: Part) -> Iterator[Block]:
        """What comes before a part's questions, once the top's setting has been shown."""
        if part.name:
            yield from self.setting(part)
            if self._undoes_a_change(part):
                yield Paragraph([Run("Take the givens as at the start.", italic=True)])
        yield from self._stating([each for each in self._conventions[part.name] if each not in self._throughout])
        if (precision := part.strictness.precision) != self.problem.top.strictness.precision and self.for_students:
            yield Paragraph(plain(f"Here, give at least {precision_in_words(precision)}."), is_aside=True)
        asked = [question.target.key for question in self._questions[part.name]]
        yield from self.author.legend(asked, after=list(self.solution.graph.setups[part.name].shown))

    def _undoes_a_change(self, part: Part) -> bool:
        """Whether it has no givens of its own, and follows a part that has. Students would go on with those."""
        setups = [self.problem.setups[each.name] for each in self.parts[: self.parts.index(part) + 1] if each.name]
        *earlier, own = (bool(each.shown or each.withdrawn) for each in setups)
        return any(earlier) and not own and any(key.part == part.name for key in self.needed)

    @cached_property
    def _conventions(self) -> dict[str, list[str]]:
        """By part, with what a student must be told to answer as we do."""
        graph, stated = self.solution.graph, {part.name: list[str]() for part in self.parts}
        if self.page.conventions is False:
            return stated
        targets = [question.target for question in self._to_be_found]
        matter = conventions_to_state(graph, targets, every_one=bool(self.page.conventions))
        for name in dict.fromkeys(key.part for key in self.needed if not graph.is_given(key)):
            s, own = graph.scope(name), [key for key in self.needed if key.part == name]
            usable = [each for each in matter if s.has(each)]
            conventions = proved(graph.catalogue.subject.teaching().conventions, s, usable)
            stated[name] = [*filter(None, conventions), *self.author.definitions(own)]
        return {name: list(dict.fromkeys(sentences)) for name, sentences in stated.items()}

    @cached_property
    def _throughout(self) -> list[str]:
        first, *others = [sentences for sentences in self._conventions.values() if sentences] or [[]]
        return [sentence for sentence in first if all(sentence in each for each in others)]

    def _stating(self, sentences: list[str]) -> Iterator[Block]:
        if sentences:
            yield Paragraph(
                self.author.ours(" ".join(sentences).replace(" − ", "\N{NO-BREAK SPACE}−\N{NO-BREAK SPACE}"))
            )

    def task_of(self, item: Item) -> Task:
        return next(task for task in self.tasks if any(each.address == item.address for each in task.items))

    def label(self, item: Item) -> Inline:
        return [Run(f"{in_brackets(item.label)} ", bold=True)] if item.label else []

    def asked(self, item: Item) -> list[Block]:
        """For a page that takes one answer at a time. The first of several has its question's words before it."""
        task = self.task_of(item)
        if len(task.items) == 1:
            return with_a_lead(self.label(item), wording.text_of(self.author, task))
        question = item.question
        words = (
            proved(wording.request, self.author, question) if isinstance(question, Question) else plain("The working.")
        )
        opening = self.author.blocks(task.part, task.posed.words) if item.address == task.items[0].address else []
        return [*opening, Paragraph([*self.label(item), *words])]

    def right_answer(self, item: Item) -> list[Block]:
        return [self.answer(item)] if isinstance(item.question, Question) else self.model_answer(item)

    def model_answer(self, item: Item) -> list[Block]:
        question = item.question
        assert isinstance(question, Discussion)
        right = [Paragraph(wording.option(self.author, item.part, question, at)) for at in sorted(question.right)]
        return [] if question.working_of else [*right, *self.author.blocks(item.part, item.posed.solution)]

    def chain(self, target: Target, part: Part) -> Chain:
        """The answer under its symbol. A few points' rows stand one after another."""
        graph, letters = self.solution.graph, self.author.letters
        symbol, value = graph.scope(part.name).symbol(target), graph.value(target)
        if isinstance(value, MatrixForm):
            return as_an_answer(graph, letters, target, value)
        is_shown = target.key.quantity.family is OWN or not (letters.is_spelled_out(symbol) or values.word(value))
        has_rows = target.shape.has_a_row_for_each_point
        line = Line(symbol if is_shown else "", as_list(value) if has_rows else value, are_sizes=target.shape.are_sizes)
        chain = chain_of(line, self.page.places, letters)
        if has_rows and isinstance(line.result, Matrix) and 1 < line.result.rows <= _MOST_POINTS_IN_TURN:
            listing = in_turn(line.result.each_row(), self.page.places)
            listed = chain._replace(result=[Stage(listing.relation, [listing.maths])])
            return listed if listed.fits_a_box and not listing.is_cut and not graph.row_dims(target.key) else chain
        return chain

    def value_of(self, question: Question, lead: Inline = (), is_boxed: bool = False) -> Block:
        def stated(value: values.Value) -> Block:
            chain = self.chain(question.target, question.part)
            equation = Equation(chain.pieces(is_boxed), lead)
            return Box([equation]) if is_boxed and not chain.fits_a_box else equation

        return self.solution.find(question, stated)

    def answer(self, item: Item, more: str = "") -> Block:
        """With its label, and what it is."""
        assert isinstance(item.question, Question)
        target = item.question.target
        is_named = target.key.quantity.family is OWN and not target.picks and target.key.quantity.symbol
        words = [] if is_named else self.author.with_symbols(f"{capitalised(proved(self.author.described, target))}: ")
        return self.value_of(item.question, [*self.label(item), Run(more), *words])
