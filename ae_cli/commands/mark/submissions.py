"""What each student handed in, from one response sheet or several."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ae_cli.commands.mark.columns import match_columns
from ae_cli.commands.mark.homework import NO_CODES
from ae_cli.commands.mark.paper import Marker
from ae_cli.lms.exports import Export
from ae_cli.lms.people import Person
from ae_cli.lms.rows import unguarded
from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row
from ae_cli.support.text import natural_order

Title: TypeAlias = tuple[str, int]
"""A column's heading, and how many columns before it have the same."""
_MOST_NAMED = 5


def titles_of(header: Row, width: int) -> list[Title]:
    seen, titles = Counter[str](), []
    for heading in map(unguarded, map(header.cell, range(width))):
        titles.append((heading, seen[heading]))
        seen[heading] += 1
    return titles


class Submission(NamedTuple):
    """By question. `others` has the sheet's columns that are no questions."""

    answers: Mapping[str, str]
    by_hand: Mapping[str, Row]
    """Marks typed into the sheet, each as a row of one cell."""
    others: Mapping[Title, str]
    drawn: Mapping[str, str] = NO_CODES
    """The code of the variant that a quiz drew, by problem."""

    def then(self, later: "Submission") -> "Submission":
        """A later sheet may have columns for only some of the questions."""
        unchanged = {
            name: row for name, row in self.by_hand.items() if later.answers.get(name) in (None, self.answers.get(name))
        }
        return Submission(
            {**self.answers, **later.answers},
            {**unchanged, **later.by_hand},
            {**self.others, **later.others},
            {**self.drawn, **later.drawn},
        )


NOTHING = Submission({}, {}, {})


class Batch(NamedTuple):
    """One file of responses, oldest first."""

    header: Row
    submissions: list[tuple[Person, Submission]]
    questions: set[str]
    """Those that it has a column for."""
    unfinished: Sequence[Person] = ()
    matching: Sequence[tuple[str, str, str]] = ()
    """For the instructor to look over: a question, the column that was taken for it, and why."""


def own_sheet(export: Export, markers: Sequence[Marker], allows_repeats: bool) -> Batch:
    """A row for each student, and a column for each question."""
    header = export.header
    if not allows_repeats:
        export.refuse_repeats("say which counts with `--attempt last`, `first` or `best`")
    columns, titles = match_columns(markers, header), titles_of(header, len(header.cells))
    used = {export.id_column, *(at for column in columns for at in (column.answer, column.by_hand))}
    submissions = []
    for person, row in export.students:
        if len(row.cells) > len(header.cells):
            hint = "put quotes round each answer that has a comma in it, and name every column"
            raise InputError(
                f"this row has {len(row.cells)} cells, and the header {len(header.cells)}", row.place, hint
            )
        answers = {column.name: unguarded(row.cell(column.answer)) for column in columns if column.answer is not None}
        typed = {column.name: row.cell(column.by_hand) for column in columns if column.by_hand is not None}
        by_hand = {name: Row(row.place, [cell]) for name, cell in typed.items() if cell}
        others = {title: unguarded(row.cell(at)) for at, title in enumerate(titles) if at not in used}
        submissions.append((person, Submission(answers, by_hand, others)))
    return Batch(header, submissions, {each.name for each in columns if (each.answer, each.by_hand) != (None, None)})


def require_every_question(names: Iterable[str], batches: Sequence[Batch], known: Iterable[str]) -> None:
    """`known` has the questions that the marks file has answers to."""
    present = {name for batch in batches for name in batch.questions}
    if lacking := sorted(set(names) - present - set(known if present else ()), key=natural_order):
        shown = ", ".join(f"`{name}`" for name in lacking[:_MOST_NAMED])
        more = f" (and {len(lacking) - _MOST_NAMED} more)" if len(lacking) > _MOST_NAMED else ""
        raise InputError(
            f"there is no column for {shown}{more}",
            batches[0].header.place,
            "add it, or also give the file that has it",
        )
