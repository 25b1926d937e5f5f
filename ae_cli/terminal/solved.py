"""`ae solve` as tables that a person can check their own paper against."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from rich.console import RenderableType
from rich.text import Text

from ae_cli.formula import values
from ae_cli.graph.quantity import Key
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.problem.model import Part
from ae_cli.prose import filled_in
from ae_cli.quantities.data import data
from ae_cli.solve import Question, Result, Solution
from ae_cli.terminal import grid
from ae_cli.terminal.givens import givens_table
from ae_cli.terminal.grid import GAP, Lines, add_row, plain_table
from ae_cli.text import elided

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
        results = [solution.result(question, places) for question in _without_bulk(solution, part, questions)]
        title = filled_in(solution, part, part.title) if part.title else ""
        yield Text(": ".join(filter(None, [f"Part {part.name}" if part.name else problem.id, title])), "bold underline")
        yield from givens_table(solution, part, width)
        if (conventions := solution.conventions(questions)) and not set(conventions) <= set(stated):
            yield Text.assemble(("Conventions. ", "bold"), " ".join(conventions))
            stated = conventions
        for section in _grouped(results, _section).values():
            yield from _section_tables(solution, section, width)
        omitted = ["Large matrices are shown at the last step only; `--format json` has them all."]
        if comments := solution.comments(questions) + omitted * (len(results) < len(questions)):
            yield Text("\n".join(comments))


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
    return isinstance(value, Matrix) and len(value) > _MOST_ENTRIES_A_STEP


def _without_bulk(solution: Solution, part: Part, questions: list[Question]) -> list[Question]:
    """Less the large matrices that a group has at every step but its last."""
    named = {ask.text for ask in part.find}
    last = {question.target.key.quantity: question for question in questions}

    def is_bulk(question: Question) -> bool:
        quantity, value = question.target.key.quantity, solution.value(question)
        is_earlier = quantity.is_stepped and question is not last[quantity] and question.address not in named
        return is_earlier and _is_large(value)

    return [question for question in questions if not is_bulk(question)]


def _grouped(items: Iterable[T], by: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(by(item), []).append(item)
    return groups


def _is_per_point(result: Result) -> bool:
    target = result.question.target
    if target.picks or "n" not in target.shape.axes:
        return False
    return values.as_matrix(result.value).shape[target.shape.axes.index("n")] > 1


def _section(result: Result) -> tuple[str, str, str]:
    target = result.question.target
    quantity, part = target.key.quantity, target.key.part
    if _is_per_point(result):
        return "points", "", part
    kind = "steps" if quantity.is_stepped and not (target.picks or _is_large(result.value)) else "values"
    return kind, quantity.family.name, part


def _section_tables(solution: Solution, results: list[Result], width: int) -> Iterator[RenderableType]:
    kind, family, _ = _section(results[0])
    if kind == "points":
        yield from _points(solution, results, width)
    elif kind == "steps" and len(results) > 3 and len({each.question.target.key.indices[0] for each in results}) > 1:
        yield from _steps(solution, results, width)
    else:
        table = plain_table(family, "Exact", "Decimal")
        room = width - max(len(family), *(len(result.question.address) for result in results)) - 3
        cells = [_cells(result, room) for result in results]
        # Each row fits, but the widest exact value and the widest decimal may be in different rows.
        widest = max(grid.width_of(right) for _, right in cells)
        for result, (left, right) in zip(results, cells, strict=True):
            gives_way = any(right) and grid.width_of(left) + widest + 2 > room
            add_row(table, result.question.address, [] if gives_way else left, right)
        yield table


def _cells(result: Result, width: int) -> tuple[Lines, Lines]:
    if result.spelled is None:
        return [values.word(result.value) or ""], []
    exact, decimal = grid.exact_and_decimal(result.spelled, width)
    return exact, [] if result.question.target.shape.is_count else decimal


def _points(solution: Solution, results: list[Result], width: int) -> Iterator[RenderableType]:
    by_point = {result.question.address: result.spelled for result in results if isinstance(result.spelled, list)}
    shown = elided(range(min(map(len, by_point.values()))), _MOST_POINTS)
    columns: dict[str, list[grid.Entry | None]] = {}
    scope = solution.graph.scope(results[0].question.target.key.part)
    if scope.gives(data) and "data" not in by_point:
        columns["data"] = [None if at is None else proved(_point, solution, scope.key(data), at) for at in shown]
    columns |= {name: [None if at is None else rows[at] for at in shown] for name, rows in by_point.items()}
    yield from grid.series_tables("", ("Point", [GAP if at is None else str(at + 1) for at in shown]), columns, width)


def _point(solution: Solution, key: Key, at: int) -> str:
    entries = [spelling.brief(x) if x else GAP for x in elided(solution.graph.get(key).row(at).cells, 12)]
    return "\n".join(entry.rjust(max(map(len, entries))) for entry in entries)


def _steps(solution: Solution, results: list[Result], width: int) -> Iterator[RenderableType]:
    by_step = _grouped(results, lambda result: result.question.target.key.indices[0])
    steps = elided(sorted(by_step), _MOST_ROWS)
    key = results[0].question.target.key
    columns: dict[str, list[grid.Entry | None]] = {}
    for row, step in enumerate(steps):
        for result in () if step is None else by_step[step]:
            member = re.sub(r"^\w+\[\d+\]\.", "", result.question.target.key.local_address)
            columns.setdefault(member, [None] * len(steps))[row] = result.spelled
    describe, scope = key.quantity.family.step_label, solution.graph.scope(key.part)
    labels = [GAP if step is None else f"{step} {describe(scope, step)}" if describe else str(step) for step in steps]
    yield from grid.series_tables("", (key.quantity.name.split("[")[0].capitalize(), labels), columns, width)
