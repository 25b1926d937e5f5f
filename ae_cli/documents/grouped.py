"""A question such as `summary`, whose answers are a table with a row for each layer."""

from collections.abc import Callable, Sequence
from typing import Any

from ae_cli.documents.section import Section
from ae_cli.explain.equations import printed
from ae_cli.explain.narrator import Narrator
from ae_cli.explain.walk import Step
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.scope import Target
from ae_cli.problem.questions import Task
from ae_cli.render.document import Block, Inline, InlineMaths, Run, Table, plain, with_a_lead
from ae_cli.render.maths.building import row


def is_a_table(task: Task) -> bool:
    keys = [each.target.key for each in task.questions]
    is_a_group = len(keys) > 1 and all(each.group for each in task.questions)
    return is_a_group and all(key.quantity.family.row_heading for key in keys)


def _table(section: Section, task: Task, cell: Callable[[Key], Inline]) -> Table:
    keys = [each.target.key for each in task.questions]
    family, s = keys[0].quantity.family, section.solution.graph.scope(keys[0].part)
    columns: list[Quantity[Any]] = list(dict.fromkeys(key.quantity for key in keys))
    rows = [
        [plain(family.row_label(s, index)), *(cell(s.key(column, index)) for column in columns)]
        for index in dict.fromkeys(key.indices[0] for key in keys)
    ]
    return Table([plain(family.row_heading), *(plain(column.heading) for column in columns)], rows)


def as_a_form(section: Section, task: Task) -> Table:
    return _table(section, task, lambda key: [])._replace(is_a_form=True)


def as_a_table(section: Section, task: Task, narrator: Narrator, steps: Sequence[Step]) -> list[Block]:
    """Each rule once, and then its numbers in each row."""
    asked = {each.target.key for each in task.questions}
    blocks = narrator.tell(task.part.name, [step for step in steps if step.key not in asked])
    worked = {step.key: narrator.in_a_row(step) for step in steps if step.key in asked}

    def cell(key: Key) -> Inline:
        chains = worked[key][1] if key in worked else []
        *sides, answer = [
            each._replace(symbol=[], formula=[] if each.numbers else each.formula)
            for each in chains or [section.chain(Target(key), task.part)]
        ]
        while sides and printed(sides[-1].result[-1]) == printed(answer.result[-1]):
            answer = sides.pop()
        spans = [span for each in sides for span in (InlineMaths(row(*each.pieces())), Run(", "))]
        return [*spans[:-1], Run(", so " if spans else ""), InlineMaths(row(*answer.pieces()))]

    for key, (rules, _) in worked.items():
        label = key.quantity.family.row_label(section.solution.graph.scope(key.part), *key.indices)
        blocks += with_a_lead([Run(f"Row {label.replace(' ', ', ', 1)}. ", italic=True)], rules) if rules else []
    return [*blocks, _table(section, task, cell)]
