"""A problem's key: each question, with the steps that it adds and its answer in a box, or the author's own solution."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from ae_cli.documents.grouped import as_a_table, is_a_table
from ae_cli.documents.section import Section, marks_of
from ae_cli.explain import wording
from ae_cli.explain.checks import worked_checks
from ae_cli.explain.equations import related, two_to_a_line
from ae_cli.explain.in_matrix_form import FormNarrator
from ae_cli.explain.narrator import Narrator
from ae_cli.explain.walk import Walk
from ae_cli.formula import values
from ae_cli.graph.matrix_forms import FormGraph
from ae_cli.graph.own import formula_line
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target, View
from ae_cli.graph.working import Derivation, Detail
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.problem.claims import chain_to_show
from ae_cli.problem.labels import in_brackets
from ae_cli.problem.parts import Part
from ae_cli.problem.questions import Item, Task, part_letter
from ae_cli.problem.slots import Prose
from ae_cli.problem.solution import Question
from ae_cli.render import document
from ae_cli.render.document import (
    Block,
    Box,
    Equation,
    Figure,
    Figures,
    Inline,
    Paragraph,
    Run,
    Solution,
    marks_in_words,
    plain,
    with_a_lead,
)
from ae_cli.render.maths.building import EQUALS, row
from ae_cli.support.text import capitalised

_PAGE_WIDTH = 640
"""In points. A row of figures is scaled down to the page."""
_CHECKS_IN_A_PROBLEM = {Detail.brief: 0, Detail.normal: 1, Detail.full: 3}
_MOST_VECTORS_APART = 4
_MOST_ANSWERS_LISTED = 24


def _side_by_side(figures: list[Figure]) -> list[Figures]:
    rows: list[list[Figure]] = []
    for figure in figures:
        if not rows or sum(each.drawing.width for each in (*rows[-1], figure)) > _PAGE_WIDTH:
            rows.append([])
        rows[-1].append(figure)
    return [*map(Figures, rows)]


class Solutions:
    def __init__(self, section: Section, derived: set[Derivation] | None = None) -> None:
        """`derived` has the formulas that the document has derived already."""
        self.section, self.graph, self.page = section, section.solution.graph, section.page
        self._walk = Walk(self.graph, section.author.telling)
        self._narrator = Narrator(section.author, self.page.detail, derived)
        self._forms = FormNarrator(self.graph, section.author.letters) if isinstance(self.graph, FormGraph) else None
        self._boxed: set[Target] = set()
        self._checked: dict[Inline, Any] = {}
        self._commented: set[str] = set()
        self._worked_under: dict[Key, str] = {}

    def key(self) -> Iterator[Block]:
        figures = self._figures()
        yield from self.section.in_parts(lambda part: [*self._part(part, figures.get(part.name, []))])
        yield from self._remarks(self.section.problem.top)

    def without_the_setting(self) -> Iterator[Block]:
        """For somebody who has the problem before them."""
        for part in self.section.parts:
            for block in self._part(part, []):
                is_in_a_part = isinstance(block, document.Question) and (
                    letter := part_letter(self.section.problem, part)
                )
                yield document.Part(letter, [], [block]) if is_in_a_part else block
        yield from self._remarks(self.section.problem.top)

    def steps_for(self, item: Item) -> list[Block]:
        """The working of one answer, from the answers before it."""
        task = self.section.task_of(item)
        if task.posed.solution:
            return self._authors(task.part, task.posed.solution)
        assert isinstance(item.question, Question)
        key = item.question.target.key
        before = self.section.items[: [each.address for each in self.section.items].index(item.address)]
        earlier = [each.question.target.key for each in before if isinstance(each.question, Question)]
        self._walk.take_as_known(each for each in earlier if key not in self.graph.closure([each]))
        return self._working(item.part, item.question.target)

    def derived(self, question: Question) -> list[Block]:
        """Every step to one value, whatever words the author has for it."""
        blocks = self._working(question.part, question.target, [question.target])
        is_answered = question.target in self._boxed or self._has_matrices(question.part)
        return blocks if is_answered else [*blocks, self.section.value_of(question, is_boxed=True)]

    def _figures(self) -> dict[str, list[Figure]]:
        """A textbook has room for one in a problem."""
        if self.page.figures is False or (self.page.detail is Detail.brief and not self.page.figures):
            return {}
        names = [part.name for part in self.section.parts if not self._has_matrices(part)]
        views = [
            View(self.graph.scope(name), [key for key in self.section.needed if key.part == name]) for name in names
        ]
        shown: list[tuple[str, Figure]] = []
        for name, figures in zip(names, self.graph.catalogue.subject.teaching().figures(views), strict=True):
            shown += [(name, figure) for figure in figures if all(figure != each for _, each in shown)]
        shown = shown if self.page.figures or self.page.detail is Detail.full else shown[:1]
        return {name: [figure for its, figure in shown if its == name] for name in names}

    def _remarks(self, part: Part) -> Iterator[Block]:
        if part.remarks:
            yield Solution(with_a_lead([Run("Remarks. ", italic=True)], self._authors(part, part.remarks)))

    def _authors(self, part: Part, prose: Prose, answers: Sequence[Target] = ()) -> list[Block]:
        return self.section.author.blocks(part, prose, partial(self._working, part, answers=answers))

    def _working(self, part: Part, target: Target, answers: Sequence[Target] = ()) -> list[Block]:
        """Without the steps that have been shown. Any of the `answers` that it comes to is boxed."""
        if self._forms and self._has_matrices(part):
            blocks = self._forms.tell(target, is_an_answer=False)
        else:
            blocks = self._narrator.tell(part.name, self._walk.steps_to([target.key]), answers)
            self._boxed |= self._narrator.answered
        return blocks or [Equation(proved(self.section.chain, target, part).pieces())]

    def _has_matrices(self, part: Part) -> bool:
        return self.graph.setups[part.name].has_matrices

    def _in_matrix_form(self, questions: Iterable[Question], is_derived: bool) -> Iterator[Block]:
        assert self._forms
        for question in questions:
            working = self._forms.tell(question.target, is_an_answer=True) if is_derived else []
            yield from working or [self.section.value_of(question, is_boxed=True)]

    def _is_the_authors(self, part: Part) -> bool:
        return bool(part.solution or self.section.problem.top.solution)

    def _part(self, part: Part, figures: list[Figure]) -> Iterator[Block]:
        section, top = self.section, self.section.problem.top
        for task in section.of(part):
            text, blocks = wording.text_of(section.author, task), list(self._solution(task))
            yield document.Question(task.label, section.marks(task.items), text, [Solution(blocks)] if blocks else [])
        after = self._authors(part, part.solution) if part.name and part.solution else []
        under_the_top = [each for each in section.parts if not (each.name and each.solution)]
        if top.solution and part is under_the_top[-1]:
            after += self._authors(top, top.solution)
        if after := [*after, *self._checks(part), *_side_by_side(figures)]:
            yield Solution(after)
        if part.name:
            yield from self._remarks(part)

    def _checks(self, part: Part) -> list[Equation]:
        """An author who writes the solution writes its checks."""
        most = _CHECKS_IN_A_PROBLEM[Detail.full if self.page.checks else self.page.detail]
        if (
            self.page.checks is False
            or self._has_matrices(part)
            or (self._is_the_authors(part) and not self.page.checks)
        ):
            return []
        found = self.section.solution.needed_by(each for task in self.section.of(part) for each in task.questions)
        own = [key for key in found if key.part == part.name and (not part.name or key in self._worked_under)]
        return list(islice(worked_checks(self.section.author, own, self._checked), most - len(self._checked)))

    def _solution(self, task: Task) -> Iterator[Block]:
        posed, questions = task.posed, task.questions
        if posed.discussion and posed.discussion.options:
            yield Box(self.section.model_answer(task.items[0]._replace(posed=posed._replace(solution=None))))
        if posed.solution:
            yield from self._authors(task.part, posed.solution, [each.target for each in questions])
        if posed.show:
            yield from self._proof(task, self.section.solution.single(task.part, posed.show))
        if not questions:
            return
        is_derived = not (posed.solution or self._is_the_authors(task.part))
        if self._has_matrices(task.part):
            yield from self._in_matrix_form(questions, is_derived)
            return
        steps = self._walk.steps_to(each.target.key for each in questions) if is_derived else []
        answers = [each for question in questions for each in self._one_by_one(question)]
        if is_a_table(task) and self.page.detail < Detail.full:
            yield from proved(as_a_table, self.section, task, self._narrator, steps)
        else:
            working = self._narrator.tell(task.part.name, steps, [each.target for each in answers])
            boxed = self._narrator.answered | (self._boxed if posed.solution else set())
            yield from working or (self._pointer(questions[0]) if is_derived else [])
            yield from self._answers([each for each in answers if each.target not in boxed], task)
        self._worked_under |= dict.fromkeys((step.key for step in steps), task.full_label)
        if not posed.method.is_plain_zero and self.page.marks:
            yield Paragraph(
                plain(f"Of these, the method has {marks_in_words(marks_of(task.items[-1:]))}."), is_aside=True
            )
        yield from self._comments(questions)

    def _one_by_one(self, question: Question) -> list[Question]:
        """A few eigenvectors are an answer each."""
        target, value = question.target, self.section.solution.value(question)
        is_a_set = target.key.quantity.is_ranked and not target.picks and isinstance(value, Matrix) and not value.flat
        if not is_a_set or values.as_matrix(value).rows > _MOST_VECTORS_APART:
            return [question]
        rows = range(1, values.as_matrix(value).rows + 1)
        return [question._replace(target=Target(target.key, (number,))) for number in rows]

    def _answers(self, questions: Sequence[Question], task: Task) -> Iterator[Block]:
        """Those that the working has not ended in."""
        if is_a_table(task) and len(questions) > 1:
            yield from proved(as_a_table, self.section, task, self._narrator, [])
            return
        blocks = []
        for question in questions[:_MOST_ANSWERS_LISTED]:
            symbol = self.graph.scope(task.part.name).symbol(question.target)
            needs_words = len(task.questions) > 1 and self.section.author.letters.is_spelled_out(symbol)
            words = f"{capitalised(proved(self.section.author.described, question.target))}: " if needs_words else ""
            blocks.append(self.section.value_of(question, self.section.author.with_symbols(words), is_boxed=True))
        equations = [each for each in blocks if isinstance(each, Equation)]
        yield from two_to_a_line(equations) if len(equations) == len(blocks) else blocks
        if len(questions) > _MOST_ANSWERS_LISTED:
            yield Paragraph(
                [Run("The rest are left out for length; "), Run("ae solve", code=True), Run(" gives them.")]
            )

    def _proof(self, task: Task, claim: Question) -> Iterator[Block]:
        """The author's chain; or else, if they have no words for it, the working of what it reads."""
        author, s = self.section.author, self.graph.scope(task.part.name)
        if task.posed.steps:
            lines = [
                proved(formula_line, s, "", each) for each in chain_to_show(self.section.problem, task.part, task.posed)
            ]
            first, *rest = (row(*author.equation(line, with_result=False).pieces) for line in lines)
            yield Equation([first, *(related(EQUALS, each) for each in rest)])
        elif not (task.posed.solution or self._is_the_authors(task.part)):
            is_a_comparison = isinstance(self.section.solution.value(claim), bool) and claim.target.key.quantity.formula
            targets = author.reads(claim.target.key) if is_a_comparison else [claim.target]
            if self._has_matrices(task.part):
                found = (claim._replace(target=each) for each in targets if not self.graph.is_given(each.key))
                yield from self._in_matrix_form(found, is_derived=True)
                return
            steps = self._walk.steps_to(each.key for each in targets)
            yield from self._narrator.tell(task.part.name, steps, targets)
            for target in (each for each in targets if each not in self._narrator.answered):
                if not self.graph.is_given(target.key):
                    yield self.section.value_of(claim._replace(target=target), is_boxed=True)

    def _comments(self, questions: list[Question]) -> Iterator[Block]:
        """Less those that the conventions or the working have said."""
        said = self.section.solution.comments(questions, is_beside_working=True)
        if news := [each for each in said if each not in self._commented]:
            self._commented.update(news)
            yield Paragraph(plain(" ".join(news)), is_aside=True)

    def _pointer(self, question: Question) -> list[Block]:
        key = question.target.key
        labels = (self._worked_under.get(each) for each in (key, *self.graph.aliases(key), key._replace(part="")))
        label = next(filter(None, labels), None)
        return [Paragraph(plain(f"This was found in {in_brackets(label)}."))] if label else []
