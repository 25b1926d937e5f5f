"""Marking a whole response sheet."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ae_cli.commands.mark.homework import Column, Homework, match_columns
from ae_cli.commands.mark.paper import Marker
from ae_cli.commands.mark.verdicts import Judgement
from ae_cli.commands.roster import students_of, unguarded
from ae_cli.formula.literals import read_digits
from ae_cli.numeric import spelling
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.problem.questions import Item
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.progress import tracked
from ae_cli.support.tables import Row, read_table
from ae_cli.support.text import quoted


class Marked(NamedTuple):
    label: str
    response: str
    judgement: Judgement
    out_of: Number
    by_hand: Number | None

    @property
    def score(self) -> Number:
        return self.by_hand or (self.out_of if self.judgement.verdict.earns_marks else ZERO)


class Student(NamedTuple):
    id: str
    row: Row
    answers: dict[str, Marked]

    @property
    def score(self) -> Number:
        return total(answer.score for answer in self.answers.values())

    @property
    def out_of(self) -> Number:
        return total(answer.out_of for answer in self.answers.values())


class MarkedSheet(NamedTuple):
    header: Row
    columns: list[Column]
    students: list[Student]
    absent: list[str]
    conventions: list[str]


HandMarks = Mapping[tuple[str, str], Row]
"""By student and question: marks set by hand in an earlier marks file, each as a row of one cell."""


def mark_sheet(problems: Path, responses: Path, earlier: HandMarks) -> MarkedSheet:
    header, rows = students_of(read_table(responses))
    homework = Homework(problems)
    for student, row in rows.items():
        homework.require_variants(student, row.place)
        if len(row.cells) > len(header.cells):
            hint = "put quotes round each answer that has a comma in it, and name every column"
            raise InputError(
                f"this row has {len(row.cells)} cells, and the header {len(header.cells)}", row.place, hint=hint
            )
    first = homework.markers(next(iter(rows)))
    columns, students = match_columns(first, header), []
    for student, row in tracked(rows.items(), "students marked"):
        markers = homework.markers(student)
        for marker, model in zip(markers, first, strict=True):
            if [item.address for item in marker.items] != [item.address for item in model.items]:
                raise InputError(
                    "this variant asks other questions than the rest",
                    marker.solution.problem.place,
                    hint="mark it apart",
                )
        students.append(Student(student, row, _marked(markers, columns, student, row, earlier)))
    absent = sorted(set(homework.own) - {student.casefold() for student in rows})
    conventions = [sentence for marker in first for sentence in marker.solution.conventions(marker.questions.values())]
    return MarkedSheet(header, columns, students, absent, list(dict.fromkeys(conventions)) if len(first) == 1 else [])


def _marked(
    markers: list[Marker], columns: list[Column], student: str, row: Row, earlier: HandMarks
) -> dict[str, Marked]:
    remaining, answers = iter(columns), {}
    for marker in markers:
        own = [(item, next(remaining)) for item in marker.items]
        texts = {
            item.address: "" if column.answer is None else unguarded(row.cell(column.answer)) for item, column in own
        }
        judgements = marker.mark(texts)
        for item, column in own:
            typed = Row(row.place, [row.cell(column.by_hand)]) if column.by_hand is not None else None
            source = typed if typed and typed.cell(0) else earlier.get((student, column.name))
            by_hand = _by_hand(source, item, column.name) if source else None
            answers[column.name] = Marked(
                item.label, texts[item.address], judgements[item.address], item.marks, by_hand
            )
    return answers


def _by_hand(source: Row, item: Item, name: str) -> Number:
    with blaming(source.place):
        digits = read_digits(source.cell(0).replace(",", "."))
        if not digits or "%" in digits.text or digits.value < 0 or digits.value > item.marks:
            most = spelling.brief(item.marks)
            raise InputError(
                f"the marks for `{name}` are {quoted(source.cell(0))}", hint=f"give a number from 0 to {most}"
            )
    return digits.value
