"""The one list of questions that a worksheet prints and that marking reads."""

import re
from string import ascii_lowercase
from typing import NamedTuple

from ae_cli.formula import syntax
from ae_cli.numeric.number import ONE, Number
from ae_cli.problem.leeway import is_within, squeezed
from ae_cli.problem.parts import Discussion, Part, Problem, Prose
from ae_cli.problem.solution import Question, Solution
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted, suggestion


class Item(NamedTuple):
    """`label` is its number on the worksheet, such as `3` or `b2`."""

    label: str
    address: str
    marks: Number
    part: Part
    question: Question | Discussion
    words: Prose | None = None
    """The author's own wording."""


def top_comes_last(problem: Problem) -> bool:
    """Whether the top's questions only make sense after the parts: they read a part, or only discuss."""
    top, names = problem.top, [part.name for part in problem.parts]
    nodes = [ask.address for ask in top.find] + [own.formula for own in problem.setups[""].own.values() if own.formula]
    reads_a_part = any(address.segments[0].name in names for node in nodes for address in syntax.addresses(node))
    return len(names) > 1 and (reads_a_part or not top.find)


def asking_order(problem: Problem) -> list[Part]:
    return [*problem.parts[1:], problem.top] if top_comes_last(problem) else problem.parts


def is_lettered(problem: Problem) -> bool:
    """Whether the author has named the parts by letter or Roman numeral."""
    return all(re.fullmatch(r"\(?([A-Za-z]|[ivx]+)\)?", part.name) for part in problem.parts[1:])


def part_letter(problem: Problem, part: Part) -> str:
    """Parts go by letter, as a name such as `saddle` gives the answer away. The top has one if it asks anything."""
    if is_lettered(problem):
        return part.name.strip("()")
    asking = [each.name for each in asking_order(problem) if each.name or each.find or each.discuss]
    if len(problem.parts) == 1 or part.name not in asking:
        return ""
    rounds, letter = divmod(asking.index(part.name), len(ascii_lowercase))
    return ascii_lowercase[letter] * (rounds + 1)


def worksheet_questions(solution: Solution) -> list[Item]:
    problem, items = solution.problem, list[Item]()
    marks = {squeezed(part.prefixed(key.text)): (key, amount) for part in problem.parts for key, amount in part.marks}
    used = set()
    wordings = {
        squeezed(part.prefixed(key.text)): (key, words) for part in problem.parts for key, words in part.wordings
    }
    for part in asking_order(problem):
        letter = part_letter(problem, part)
        asked: list[tuple[str, Question | Discussion]] = [
            (question.full_address, question) for question in solution.all_questions if question.part is part
        ]
        for discussion in part.discuss:
            if (address := part.prefixed(discussion.id)) in dict(asked):
                raise InputError(f"two questions are called {quoted(address)}", discussion.ask.place, hint="rename one")
            asked.append((address, discussion))
        for number, (address, question) in enumerate(asked, 1):
            # Marks for a group, such as `repairs`, go to each of its questions that has none of its own.
            name = squeezed(address)
            owners = [key for key in marks if is_within(name, key)]
            used.update(owners)
            worth = marks[max(owners, key=len)][1] if owners else ONE
            worded = wordings.pop(name, None) if isinstance(question, Question) else None
            items.append(
                Item(
                    problem.labels.get(address, f"{letter}{number}"),
                    address,
                    worth,
                    part,
                    question,
                    worded[1] if worded else None,
                )
            )
    for name, (key, _) in wordings.items():
        hint = suggestion(name, [item.address for item in items], "add it to `find`, by itself and not as a group")
        raise InputError(f"`ask` has words for {quoted(key.text)}, which is not a question", key.place, hint)
    for name, (key, _) in marks.items():
        if name not in used:
            hint = suggestion(name, [item.address for item in items], "add it to `find`")
            raise InputError(f"there are marks for {quoted(key.text)}, which is not a question", key.place, hint=hint)
    _refuse_idle_tolerances(problem, [item.question for item in items if isinstance(item.question, Question)])
    return items


def _refuse_idle_tolerances(problem: Problem, questions: list[Question]) -> None:
    names = [name for question in questions for name in (question.address, question.full_address)]
    for key, _ in (each for part in problem.parts for each in part.strictness.by_question):
        if not any(is_within(name, key.text) for name in names):
            hint = suggestion(key.text, names, "add it to `find`")
            raise InputError(f"there is a tolerance for {quoted(key.text)}, which is not a question", key.place, hint)


def require_sound_marks(solution: Solution) -> None:
    """Raises what `worksheet_questions` would: for marks that go to no question, or two questions of one name."""
    worksheet_questions(solution)
