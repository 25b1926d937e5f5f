"""A problem as students get it: the questions with their marks, and room to work."""

from collections.abc import Iterator

from ae_cli.documents.entries import ItemOrRun, abridged, marks_of, questions_in
from ae_cli.documents.section import Section, precision_in_words
from ae_cli.explain.walk import Step, Walk
from ae_cli.formula import values
from ae_cli.graph.working import Line
from ae_cli.problem.parts import Discussion
from ae_cli.problem.questions import Item
from ae_cli.render.document import AnswerSpace, Block, Paragraph, Question, plain
from ae_cli.support.text import capitalised

_LEAST_LINES, _MOST_LINES, _LINES_FOR_AN_ESSAY, _LINES_FOR_A_WORD = 3, 20, 6, 4
_ROWS_BY_HAND = 6


def _lines_in(step: Step) -> float:
    """Handwriting takes half as much again as print, and a matrix a line for each row."""
    results = [item.result for item in step.items if isinstance(item, Line)]
    rows = (1 if values.word(each) else values.as_table(values.numeric(each)).rows for each in results)
    in_tables = min(len({cell.row for cell in step.cells}), _ROWS_BY_HAND)
    return sum(0.5 + min(each, _ROWS_BY_HAND) for each in rows) + (
        in_tables - 1 if results and in_tables else 3 * in_tables
    )


def _room_for(entry: ItemOrRun, section: Section, walk: Walk) -> int:
    if isinstance(entry, Item) and isinstance(entry.question, Discussion):
        return 1 if entry.question.options else _LINES_FOR_AN_ESSAY
    questions = questions_in([entry])
    steps = walk.steps_to(question.target.key for question in questions[:_MOST_LINES])
    # The working for one word may be longer than for another, which would give it away.
    if values.word(section.solution.value(questions[0])):
        return _LINES_FOR_A_WORD
    return min(max(round(1 + sum(map(_lines_in, steps))), _LEAST_LINES), _MOST_LINES)


def worksheet(section: Section, is_one_of_several: bool) -> Iterator[Block]:
    top, walk = section.problem.top, Walk(section.solution.graph)
    worth = f"{capitalised(marks_of(section.items))}. " if is_one_of_several else ""
    yield Paragraph(plain(worth + section.instructions()), is_aside=True)
    yield from section.setting(top)
    for part in section.parts:
        yield from section.opening(part)
        if items := section.of(part):
            yield section.first_heading(part, "Questions")
            if (precision := part.strictness.precision) != top.strictness.precision:
                yield Paragraph(plain(f"Here, give at least {precision_in_words(precision)}."), is_aside=True)
            yield from section.legend(part)
        for entry in abridged(items):
            yield Question(section.asked(entry), marks_of([entry]), AnswerSpace(_room_for(entry, section, walk)))
