"""`ae solve` as tables that a person can check their own paper against."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from rich.console import RenderableType
from rich.text import Text

from ae_cli.formula import values
from ae_cli.formula.values import MatrixForm
from ae_cli.graph.scope import Target
from ae_cli.graph.shapes import POINT_AXIS
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.numeric.spelling import PLACES
from ae_cli.problem.parts import Part
from ae_cli.problem.prose import filled_in
from ae_cli.problem.solution import Question, Result, Solution, spell
from ae_cli.support.text import capitalised, elided
from ae_cli.terminal.cells import GAP, Cell, prefers_fractions
from ae_cli.terminal.given_table import givens_table
from ae_cli.terminal.grid import PADDING, Column, add_spaced_rows, plain_table, series_tables

T = TypeVar("T")
K = TypeVar("K")
_MOST_ROWS = 14
_MOST_POINTS = 9
_MOST_ENTRIES_A_STEP = 40


def solved(solution: Solution, places: int, width: int) -> Iterator[RenderableType]:
    problem, stated = solution.problem, list[str]()
    for part in problem.parts:
        questions = _without_middle_steps(part, solution.questions(part, "shown"))
        if part.name and not questions:
            continue
        results = [_result(solution, question, places) for question in _without_bulk(solution, part, questions)]
        title = filled_in(solution.graph.scope(part.name), part.title) if part.title else ""
        yield Text(": ".join(filter(None, [f"Part {part.name}" if part.name else problem.id, title])), "bold underline")
        yield from givens_table(solution, part, width)
        if (conventions := solution.conventions(questions)) and not set(conventions) <= set(stated):
            yield Text.assemble(("Conventions. ", "bold"), " ".join(conventions))
            stated = conventions
        yield from _tables(solution, results, places, width)
        comments = solution.comments(questions)
        if len(results) < len(questions):
            comments.append("Large matrices are shown at the last step only; `--format json` has them all.")
        if comments:
            yield Text("\n".join(comments))
    if problem.notes:
        yield Text("\n".join(note for _, note in problem.notes))


def _without_middle_steps(part: Part, questions: list[Question]) -> list[Question]:
    """Less the rows that a long run's table leaves out, so that they are not worked out in vain."""
    named = {ask.text for ask in part.find}
    runs = _grouped((each for each in questions if each.target.key.step is not None), _family)
    shown = {
        family: elided(sorted({each.target.key.indices[0] for each in run}), 2 * _MOST_ROWS)
        for family, run in runs.items()
    }
    return [
        each
        for each in questions
        if (step := each.target.key.step) is None or each.address in named or step in shown[_family(each)]
    ]


def _family(question: Question) -> tuple[str, str]:
    return question.target.key.part, question.target.key.quantity.family.name


def _is_large(value: values.Value) -> bool:
    return isinstance(value, (Matrix, tuple)) and len(values.cells(value)) > _MOST_ENTRIES_A_STEP


def _without_bulk(solution: Solution, part: Part, questions: list[Question]) -> list[Question]:
    """Less the large matrices that a group has at every step but its last."""
    named = {ask.text for ask in part.find}
    last = {question.target.key.quantity: question for question in questions}

    def is_bulk(question: Question) -> bool:
        quantity, value = question.target.key.quantity, solution.value(question)
        is_earlier = quantity.is_stepped and question is not last[quantity] and question.address not in named
        return is_earlier and _is_large(value)

    return [question for question in questions if not is_bulk(question)]


def _result(solution: Solution, question: Question, places: int) -> Result:
    """A table of points spells only those that it shows."""
    unspelled = Result(question, solution.value(question), [])
    return unspelled if _is_per_point(solution, unspelled) else solution.result(question, places)


def _grouped(items: Iterable[T], by: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(by(item), []).append(item)
    return groups


def _is_per_point(solution: Solution, result: Result) -> bool:
    target = result.question.target
    if isinstance(result.value, MatrixForm) or target.picks or not target.shape.is_per_point:
        return False
    return not solution.is_nested(result.question) and _count_of_points(result) > 1


def _count_of_points(result: Result) -> int:
    return values.as_matrix(result.value).shape[result.question.target.shape.axes.index(POINT_AXIS)]


class _Section(NamedTuple):
    """`kind` is `points`, `steps`, `rows` or `values`."""

    kind: str
    heading: str
    part: str = ""


def _section(solution: Solution, result: Result) -> _Section:
    question = result.question
    key = question.target.key
    if isinstance(result.value, MatrixForm):
        return _Section("values", "Result")
    if _is_per_point(solution, result):
        return _Section("points", "Point", key.part)
    if key.step is not None and not (question.target.picks or _is_large(result.value)):
        return _Section("steps", key.quantity.family.step_heading, key.part)
    if key.quantity.family.row_heading and question.group:
        return _Section("rows", key.quantity.family.row_heading, key.part)
    return _Section("values", capitalised(question.group) if question.group.isalpha() else "Result")


def _is_a_run(results: list[Result]) -> bool:
    return len(results) > 3 and len({result.question.target.key.step for result in results}) > 1


def _tables(solution: Solution, results: list[Result], places: int, width: int) -> Iterator[RenderableType]:
    sections = _grouped(results, partial(_section, solution))

    def settled(result: Result) -> _Section:
        section = _section(solution, result)
        return _Section("values", "Result") if section.kind == "steps" and not _is_a_run(sections[section]) else section

    for section, members in _grouped(results, settled).items():
        if section.kind == "points":
            yield from _points(solution, members, places, width)
        elif section.kind == "steps":
            yield from _steps(solution, section.heading, members, width)
        elif section.kind == "rows":
            yield from _rows(solution, section.heading, members, width)
        else:
            yield _values(section.heading, members, width)


def _values(heading: str, results: list[Result], width: int) -> RenderableType:
    table = plain_table(heading, "Value")
    room = width - min(max(len(heading), *(len(result.question.address) for result in results)), width // 2) - PADDING
    rows = []
    for result in results:
        if result.spelled is None:
            cell = Cell.of_text(values.word(result.value) or "")
        else:
            cell = Cell.of(result.spelled, prefers_fractions([result.spelled]))
        rows.append([[result.question.address], cell.within(room)])
    add_spaced_rows(table, rows)
    return table


def _column_heading(solution: Solution, question: Question, otherwise: str) -> str:
    key = question.target.key
    heading = solution.graph.scope(key.part).in_words(key.quantity.heading)
    return (key.part == question.part.name and heading) or otherwise


def _points(solution: Solution, results: list[Result], places: int, width: int) -> Iterator[RenderableType]:
    by_point = {_column_heading(solution, each.question, each.question.address): each.question for each in results}
    shown = elided(range(min(map(_count_of_points, results))), _MOST_POINTS)
    columns: dict[str, Column] = {}
    scope = solution.graph.scope(results[0].question.target.key.part)
    if (
        (source := proved(scope.axis_source, POINT_AXIS))
        and (heading := scope.in_words(source.quantity.heading))
        and heading not in by_point
        and not proved(solution.graph.row_dims, scope.key(source.quantity))
    ):
        key = scope.key(source.quantity)
        columns[heading] = proved(lambda: _cells(solution.graph.get(key), Target(key), shown, max(places, PLACES)))
    for heading, question in by_point.items():
        columns[heading] = solution.find(question, partial(_cells, target=question.target, shown=shown, places=places))
    yield from series_tables(("Point", [GAP if at is None else str(at + 1) for at in shown]), columns, width)


def _cells(value: values.Value, target: Target, shown: list[int | None], places: int) -> Column:
    points = values.as_matrix(value)
    point = points.row if target.shape.has_a_row_for_each_point else points.cells.__getitem__
    return [[] if at is None else [Cell.of(spell(point(at), places) or [])] for at in shown]


def _steps(solution: Solution, heading: str, results: list[Result], width: int) -> Iterator[RenderableType]:
    def member(result: Result) -> str:
        return re.sub(r"^\w+\[\d+\]\.", "", result.question.target.key.local_address)

    steps = elided(sorted({result.question.target.key.indices[0] for result in results}), _MOST_ROWS)
    columns: dict[str, Column] = {}
    by_column = _grouped(results, lambda each: each.question.target.key.quantity.heading or member(each))
    for title, members in by_column.items():
        shown = [result for result in members if result.question.target.key.step in steps]
        as_fractions = prefers_fractions([result.spelled or [] for result in shown])
        is_shared = any(member(result) != title.casefold() and member(result) != title for result in members)
        columns[title] = [
            [
                Cell.of(result.spelled or [], as_fractions, member(result) if is_shared else "")
                for result in shown
                if result.question.target.key.step == step
            ]
            for step in steps
        ]
    key = results[0].question.target.key
    describe, scope = key.quantity.family.step_label, solution.graph.scope(key.part)
    labels = [GAP if step is None else f"{step} {describe(scope, step)}".strip() for step in steps]
    filled = {title: column for title, column in columns.items() if any(column)}
    yield from series_tables((heading, labels), filled, width)


def _rows(solution: Solution, heading: str, results: list[Result], width: int) -> Iterator[RenderableType]:
    """A row for each index, and a column for each quantity."""
    by_column = _grouped(results, lambda each: each.question.target.key.quantity.heading)
    columns: dict[str, Column] = {
        title: [[Cell.of(each.spelled or [])] for each in members] for title, members in by_column.items()
    }
    keys = [each.question.target.key for each in next(iter(by_column.values()))]
    labels = [proved(key.quantity.family.row_label, solution.graph.scope(key.part), *key.indices) for key in keys]
    yield from series_tables((heading, labels), columns, width)
