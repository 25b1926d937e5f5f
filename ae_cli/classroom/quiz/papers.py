"""One problem as a question of a quiz: the worksheet with fields in it, and the key for afterwards."""

import math
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ae_cli.classroom.quiz.codes import (
    Code,
    Style,
    box_shapes,
    essay_code,
    is_an_essay,
    label_in_a_quiz,
    layout_code,
    variant_code,
)
from ae_cli.classroom.quiz.fields import Ask, DropDown, Field, NumberBox, Option, Paper, TextBox
from ae_cli.classroom.quiz.number_boxes import Boxes, Wrong
from ae_cli.classroom.quiz.options import drop_down
from ae_cli.documents.section import Section, marks_of, precision_in_words
from ae_cli.documents.solutions import Solutions
from ae_cli.formula import syntax, values
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Node, Operation, Segment
from ae_cli.formula.values import MatrixForm, Numeric
from ae_cli.formula.written import Entry, Written
from ae_cli.graph.shapes import Word
from ae_cli.judging.tolerance import Standard
from ae_cli.marking.paper import Marker
from ae_cli.marking.rounding import could_be_rounding, relative_miss
from ae_cli.marking.verdicts import Verdict
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number, total
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Discussion, option_letter
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Question, Solution
from ae_cli.render.document import Block, Paragraph, Run, marks_in_words, plain
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import capitalised, listed

_MOST_DRIFT = 0.02
_LARGEST = 1e15
_ANSWERED_APART = "Write this out in its own question of the quiz."


def _code_line(code: Code) -> Paragraph:
    return Paragraph(plain(f"Question code: {code}"), is_aside=True)


def _is_a_plain_number(x: Number) -> bool:
    return x.value is not None and abs(float(x)) < _LARGEST


def _as_people_type(*formulas: str) -> TextBox:
    forms = (form for each in formulas for form in (each, each.replace(" ", ""), re.sub(r"[ *]", "", each)))
    return TextBox(list(dict.fromkeys(forms)))


def _with_raised_transposes(node: Node) -> Node:
    node = syntax.rebuilt(node, _with_raised_transposes)
    is_a_transpose = isinstance(node, Call) and node.function == "transpose"
    return Operation("^", syntax.children(node)[0], Address((Segment("T"),))) if is_a_transpose else node


def _as_text_box(x: Number) -> TextBox:
    if x.is_infinite:
        return TextBox([("-" if x.sign() < 0 else "") + word for word in ("inf", "∞", "infinity")])
    return _as_people_type(spelling.exact(x) or spelling.brief(x))


def _negated(decimal: str) -> str:
    return decimal[1:] if decimal.startswith("-") else f"-{decimal}"


def _with_either_sign(box: NumberBox) -> NumberBox:
    others = [*map(_negated, (box.right.centre, *box.roundings))]
    slips = [each for each in box.slips if abs(float(each.centre) + float(box.right.centre)) > float(each.radius)]
    return box._replace(roundings=[*box.roundings, *others], slips=slips)


class _Setter:
    def __init__(self, solution: Solution, choices: int | None) -> None:
        self.solution, self.marker, self.choices = solution, Marker(solution), choices
        self.sheet = Section(solution, for_students=True)
        style = Style.choices if choices else Style.boxes
        shapes = box_shapes(solution, self.sheet.items, style)
        limits.QUIZ_BOXES.enforce(sum(math.prod(shape) for _, shape in shapes))
        self.shapes = {item.address: shape for item, shape in shapes}
        self.code = Code(variant_code(solution.problem), style, layout_code(shapes))
        self.marks = total(item.marks for item, _ in shapes)

    def paper(self, with_solutions: bool) -> Paper:
        asks = []
        pending: list[Block] = []
        for part in self.sheet.parts:
            pending += self.sheet.opening(part)
            for item in (each for each in self.sheet.items if each.part is part):
                if not is_an_essay(item):
                    asks.append(self._ask(item, pending))
                    pending = []
                elif item.posed.show:
                    pending += [*self.sheet.asked(item), Paragraph(plain(_ANSWERED_APART), is_aside=True)]
        top = self.solution.problem.top
        opening = [_code_line(self.code), self.sheet.heading(), self._instructions(asks), *self.sheet.setting(top)]
        key = Solutions(Section(self.solution, for_students=False)).without_the_setting() if with_solutions else ()
        return Paper(self.code, self.marks, opening, asks, list(key), pending)

    def _instructions(self, asks: list[Ask]) -> Paragraph:
        said = f"{capitalised(marks_in_words(spelling.brief(self.marks)))} in all."
        if any(isinstance(field, NumberBox) for ask in asks for field in ask.fields):
            said += (
                f" Give decimals to at least {self.sheet.precision()}, and keep more figures as you work."
                " Type one number in each box, as in -0.375, with no fraction or comma; inf stands for ∞."
            )
        return Paragraph(plain(said), is_aside=True)

    def _ask(self, item: Item, before: list[Block]) -> Ask:
        if isinstance(item.question, Discussion):
            fields, notes = self._letters(item.question, self._draw(item))
        else:
            fields, notes = proved(self._fields, item, item.question)
        *blocks, asked = *before, *self.sheet.asked(item)
        worth = [Run(f" [{marks_in_words(marks_of([item]))}]")] if self.sheet.page.marks else []
        blocks += [Paragraph([*asked.text, *worth])] if isinstance(asked, Paragraph) else [asked, Paragraph(worth)]
        if notes:
            blocks.append(Paragraph(plain(" ".join(notes)), is_aside=True))
        return Ask(label_in_a_quiz(item), item.marks, blocks, self.shapes[item.address], fields)

    def _letters(self, question: Discussion, draw: random.Random) -> tuple[list[Field], list[str]]:
        """The options stand in the question, where their mathematics can be set."""
        letters = [*map(option_letter, range(len(question.options)))]
        right = [letters[at] for at in sorted(question.right)]
        if len(right) == 1:
            return [DropDown([Option(each, each in right) for each in letters])], []
        if not self.choices:
            return [TextBox([gap.join(right) for gap in (", ", ",", " ", "")])], ["Type their letters, in order."]
        sets = {", ".join(right)}
        while len(sets) < min(self.choices, 2 ** len(letters) - 1 - len(letters)):
            sets.add(", ".join(sorted(draw.sample(letters, draw.randint(2, len(letters))))))
        sets |= set(letters) if len(sets) < 2 else set()
        return [DropDown([Option(each, each == ", ".join(right)) for each in sorted(sets)])], []

    def _draw(self, item: Item) -> random.Random:
        """Not from the code alone, which a student can see, nor from the line ends, which a checkout may change."""
        text = self.solution.problem.text.replace("\r\n", "\n")
        return random.Random(f"{text}\n{item.address}")

    def _is_right(self, item: Item, response: str) -> bool:
        return self.marker.judged_alone(item.address, response).verdict is Verdict.correct

    def _fields(self, item: Item, question: Question) -> tuple[list[Field], list[str]]:
        true = self.solution.graph.value(question.target)
        if isinstance(true, MatrixForm):
            raised = syntax.source(_with_raised_transposes(parse(true)))
            return [_as_people_type(raised, raised.replace("*", " "), true)], ["Write a transpose as in W^T."]
        if isinstance(true, (str, bool)):
            shape = question.target.shape
            words = shape.options if isinstance(shape, Word) else ("true", "false")
            return [DropDown([Option(each, each.lower() == values.word(true)) for each in words])], []
        standard, slips = question.standard(self.solution.graph), list(self._slips(question, true))
        notes = ["List them from the largest down."] if self.marker.takes_any_order(item.address) else []
        if self.choices:
            return [drop_down(true, slips, standard, partial(self._is_right, item), self.choices, self._draw(item))], []
        cells = values.cells(true)
        if not all(map(_is_a_plain_number, cells)):
            return [self._lone_box(x, question) for x in cells], notes
        finite = [each for each in slips if all(map(_is_a_plain_number, each.entries))]
        boxes = Boxes(cells, standard, finite, list(self._on_paper(question, true)))
        fields = [boxes.box(at) for at in range(len(cells))]
        if boxes.needs_more_figures:
            notes.append("Give this to six decimal places, and to at least six significant figures.")
        elif item.part.strictness.precision != self.solution.problem.top.strictness.precision:
            notes.append(f"Give at least {precision_in_words(item.part.strictness.precision)}.")
        if question.target.key.quantity.choice and self._has_a_free_sign(item, cells, true):
            # Each box is marked alone, so to take either sign in all of them would pass any mixture.
            notes.append(self.sheet.author.letters.in_words(question.target.key.quantity.choice))
            signed = [at for at, x in enumerate(cells) if not x.is_negligible()]
            if len(signed) == 1:
                fields[signed[0]] = _with_either_sign(fields[signed[0]])
        return [*fields], notes

    def _lone_box(self, x: Number, question: Question) -> Field:
        if not _is_a_plain_number(x):
            return _as_text_box(x)
        return Boxes([x], Standard(question.leeway), [], []).box(0)

    def _has_a_free_sign(self, item: Item, cells: list[Number], true: Numeric) -> bool:
        opposite = values.with_cells(true, [-x.bare() for x in cells])
        return self._is_right(item, values.as_text(opposite, lambda x: spelling.decimal_or_longer(x, 9) or ""))

    def _slips(self, question: Question, true: Numeric) -> Iterator[Wrong]:
        mistakes = self.marker.mistakes
        for mistake in mistakes.behind(question.target.key):
            outcome = mistakes.outcome(question.target, mistake)
            if outcome is None or isinstance(outcome, (str, bool)) or values.extents(outcome) != values.extents(true):
                continue
            with suppress(InputError):
                if not values.agree(values.flat(outcome), values.flat(true)):
                    yield Wrong(values.cells(outcome), f"It looks as if you {mistake.words}.")

    def _on_paper(self, question: Question, true: Numeric) -> Iterator[list[Number]]:
        standard = question.standard(self.solution.graph)
        if not self.marker.is_by_hand(question.full_address):
            return
        for graph in self.marker.rounded.graphs(question.leeway.precisions, {}):
            with suppress(InputError):
                found = values.numeric(graph.value(question.target))
                written = Written(found, [*map(Entry, values.cells(found))])
                is_near = relative_miss(found, true) <= _MOST_DRIFT and could_be_rounding(written, true, standard)
                if is_near and all(x.is_rational for x in values.cells(found)):
                    yield values.cells(found)


def _essay(setter: _Setter, item: Item) -> Paper:
    code = Code(essay_code(setter.solution.problem.id, item), Style.essay)
    sheet, words = setter.sheet, setter.sheet.asked(item)
    if item.is_on_paper and setter.shapes:
        # Its numbers are in the question with the boxes, of which each student draws their own.
        task = sheet.task_of(item).items
        labels = listed([label_in_a_quiz(each) for each in task if not each.is_for_the_method])
        words = [Paragraph(plain(f"Write out your working for {labels} of this problem."))]
    elif not setter.shapes:
        words = [*sheet.setting(setter.solution.problem.top), *sheet.opening(item.part), *words]
    return Paper(code, item.marks, [_code_line(code), sheet.heading(), *words], [], [])


def papers_of(solution: Solution, choices: int | None, with_solutions: bool) -> dict[str, Paper]:
    """By the name of the pool that each goes into. A system has no box for an essay among others."""
    setter, name = _Setter(solution, choices), solution.problem.id
    papers = {name: setter.paper(with_solutions)} if setter.shapes else {}
    return papers | {
        f"{name} ({item.address})": _essay(setter, item) for item in filter(is_an_essay, setter.sheet.items)
    }
