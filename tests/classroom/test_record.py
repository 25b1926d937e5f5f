"""Whatever happens to a class, its marks file agrees with a plain model of it."""

import csv
import io
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from typer.testing import CliRunner

from ae_cli.cli.app import app

from helpers.common import GIVEN

STUDENTS = ["007", "012", "Ida"]
# The loss is 2.08, which 2.1 passes for at a tolerance of 2%, and the right option is handed out as B.
ANSWERS = {
    "loss": ["2.080", "2.1", "1/2", "=2.08"],
    "which": ["A", "B", "C"],
    "why": ["Because a < b.", "No idea.", "007"],
}
AS_A_SPREADSHEET_SAVES = {"2.080": "2.08", "1/2": "02-Jan", "007": "7", "012": "12"}

students, questions = st.sampled_from(STUDENTS), st.sampled_from(list(ANSWERS))
rows = st.fixed_dictionaries({name: st.sampled_from(["", *texts]) for name, texts in ANSWERS.items()})
sheets = st.dictionaries(students, rows, min_size=1)
hand_marks = st.tuples(students, questions, st.sampled_from(["0", "0.5", "1"]))


@dataclass
class Student:
    rows: list = field(default_factory=list)
    corrections: dict = field(default_factory=dict)
    """By the question and the answer that was handed in."""
    marks: dict = field(default_factory=dict)
    """By the question and the answer: the marks that stand, and the verdict and worth that they were given for."""
    comment: str = ""
    penalty: int = 0

    def take(self, row):
        is_known = any(all(earlier.get(name, "") == text for name, text in row.items()) for earlier in self.rows)
        if any(row.values()) and not is_known:
            self.rows.append({name: text for name, text in row.items() if text})

    def handed_in(self, name):
        return next((row[name] for row in reversed(self.rows) if name in row), "")

    def answer(self, name):
        return self.corrections.get((name, self.handed_in(name)), self.handed_in(name))


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.students = {name: Student() for name in STUDENTS}
        self.worths, self.names = dict.fromkeys(ANSWERS, 1), {name: name for name in ANSWERS}
        self.options, self.is_lenient, self.removed = ["The data", "The encoder", "The loss"], False, set()
        self.sheets, self.scores = [], {}

    def teardown(self):
        self.folder.cleanup()

    def path(self, name):
        return Path(self.folder.name, name)

    def verdict(self, name, answer):
        right = {"loss": ["2.080", "=2.08", *(["2.1"] if self.is_lenient else [])], "which": ["B"]}
        if not answer or name == "why":
            return "manual" if answer else "blank"
        return "correct" if answer in right[name] else "wrong"

    @property
    def asked(self):
        return [name for name in ANSWERS if name not in self.removed]

    def score(self, student):
        total = -student.penalty
        for name in self.asked:
            verdict, worth = self.verdict(name, student.answer(name)), self.worths[name]
            typed, circumstances = student.marks.get((name, student.answer(name)), ((), None))
            if len(typed) == 1 and circumstances == (verdict, worth):
                total += float(*typed)
            elif verdict == "correct":
                total += worth
        return max(total, 0)

    def write_the_source(self):
        discuss = {
            "which": f"{{id: {self.names['which']}, ask: Which?, options: {self.options}, answer: The encoder}}",
            "why": f"{{id: {self.names['why']}, ask: Why?}}",
        }
        text = GIVEN + f"find: [loss]\ndiscuss: [{', '.join(discuss[each] for each in self.asked[1:])}]\n"
        text += f"marks: {{{', '.join(f'{self.names[each]}: {self.worths[each]}' for each in self.asked)}}}\n"
        self.path("p.yaml").write_text(text + ("tolerance: 2%\n" if self.is_lenient else ""))

    def run(self, *names):
        files = [str(self.path(name)) for name in ("p.yaml", *names)]
        return CliRunner().invoke(app, ["mark", *files, "-o", str(self.path("m.csv"))], env={"COLUMNS": "300"})

    def mark(self, *names):
        result = self.run(*names)
        assert result.exit_code == 0, result.output
        scores = {name: self.score(each) for name, each in self.students.items() if each.rows}
        for name, before in self.scores.items():
            fall = f"{name} falls from {before:g} to {scores[name]:g}: "
            assert (fall in result.output.replace("`", "")) == (scores[name] < before), result.output
        self.scores = scores

    def read(self, name="m.csv"):
        return {row["student"]: row for row in csv.DictReader(io.StringIO(self.path(name).read_text("utf-8-sig")))}

    def save(self, table, name="m.csv"):
        with self.path(name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, table[0])
            writer.writeheader()
            writer.writerows(table)

    def type_in(self, student, column, text, name="m.csv"):
        """Whether that changed the cell."""
        table = self.read()
        is_new, table[student][column] = table[student][column].removeprefix("'") != text, text
        self.save(list(table.values()), name)
        return is_new

    def write_a_sheet(self, sheet, columns):
        """A whole one is headed with the labels that were handed out, and any other with today's addresses."""
        labels = {name: str(at) for at, name in enumerate(ANSWERS, 1)}
        labels = labels if len(columns) == len(labels) else {name: self.names[name] for name in sorted(columns)}
        table = [{"student": who} | {labels[each]: row[each] for each in labels} for who, row in sheet.items()]
        self.save(table, name := f"sheet{len(self.sheets)}.csv")
        return name

    @initialize(sheet=sheets)
    def first_sheet(self, sheet):
        self.write_the_source()
        self.a_sheet(sheet, set(ANSWERS))

    @rule(sheet=sheets, columns=st.sets(questions, min_size=1))
    def a_sheet(self, sheet, columns):
        columns = columns | {"loss"} if columns <= self.removed else columns
        self.sheets.append(self.write_a_sheet(sheet, columns))
        for who, row in sheet.items():
            self.students[who].take({name: row[name] for name in columns})
        self.mark(self.sheets[-1])

    @rule(data=st.data(), is_renamed=st.booleans())
    def an_old_sheet_again(self, data, is_renamed):
        name = data.draw(st.sampled_from(self.sheets))
        self.path("copy.csv").write_bytes(self.path(name).read_bytes())
        self.mark("copy.csv" if is_renamed else name)

    @rule(sheet=sheets)
    def an_interrupted_run(self, sheet):
        before = self.path("m.csv").read_bytes()
        with mock.patch.object(os, "replace", side_effect=KeyboardInterrupt):
            self.run(self.write_a_sheet(sheet, ANSWERS))
        assert self.path("m.csv").read_bytes() == before

    def can_mark(self, who, name):
        return self.students[who].rows and name in self.asked and self.worths[name]

    def note_marks(self, who, name, typed):
        answer = self.students[who].answer(name)
        self.students[who].marks[name, answer] = typed, (self.verdict(name, answer), self.worths[name])

    @rule(typed=hand_marks)
    def a_hand_mark(self, typed):
        who, name, mark = typed
        if self.can_mark(who, name):
            self.type_in(who, f"{self.names[name]}.marks", mark)
            self.note_marks(who, name, {mark})
            self.mark()

    @rule(both=st.lists(hand_marks, min_size=2, max_size=2), is_one_cell=st.booleans())
    def two_markers_copies(self, both, is_one_cell):
        both[1] = (*both[0][:2], both[1][2]) if is_one_cell else both[1]
        if all(self.can_mark(who, name) for who, name, _ in both):
            typed = {}
            for copy, (who, name, mark) in zip(("a.csv", "b.csv"), both, strict=True):
                if self.type_in(who, f"{self.names[name]}.marks", mark, copy):
                    typed.setdefault((who, name), set()).add(mark)
            for cell, marks in typed.items():
                self.note_marks(*cell, marks)
            self.mark("a.csv", "b.csv")

    @rule(
        who=students, comment=st.sampled_from(["Good.", "See me, please.", "-1 for style"]), penalty=st.integers(0, 2)
    )
    def a_comment_and_a_penalty(self, who, comment, penalty):
        if (student := self.students[who]).rows:
            student.comment, student.penalty = comment, penalty
            self.type_in(who, "comments", comment)
            self.type_in(who, "adjust", f"-{penalty}" if penalty else "")
            self.mark()

    @rule(who=students, name=questions, at=st.integers(0, 1))
    def a_corrected_answer(self, who, name, at):
        if (student := self.students[who]).rows and name in self.asked:
            if self.type_in(who, self.names[name], ANSWERS[name][at]):
                student.corrections[name, student.handed_in(name)] = ANSWERS[name][at]
            self.mark()

    @rule()
    def a_save_by_a_spreadsheet(self):
        if table := [*self.read().values()]:
            self.save(
                [{key: AS_A_SPREADSHEET_SAVES.get(cell, cell) for key, cell in row.items()} for row in table[::-1]]
            )
            self.mark()

    def regrade(self):
        self.write_the_source()
        self.mark()

    @rule(name=questions, worth=st.integers(0, 2), is_lenient=st.booleans())
    def new_marks_and_tolerance(self, name, worth, is_lenient):
        self.worths[name], self.is_lenient = worth, is_lenient
        self.regrade()

    @rule(name=st.sampled_from(["which", "why"]))
    def a_question_removed_or_put_back(self, name):
        self.removed ^= {name}
        self.regrade()

    @rule(name=st.sampled_from(["which", "why"]))
    def a_question_renamed(self, name):
        if name in self.asked:
            self.names[name] += "x"
            self.regrade()

    @precondition(lambda self: "which" in self.asked)
    @rule(options=st.sampled_from([["The encoder", "The loss"], ["The loss", "The data", "The encoder"]]))
    def options_removed_or_reordered(self, options):
        self.options = options
        self.regrade()

    @invariant()
    def the_file_is_the_model(self):
        table, before = self.read(), self.path("m.csv").read_bytes()
        assert {who: float(row["score"]) for who, row in table.items() if row["score"]} == self.scores
        assert not any(name in row for row in table.values() for name in ANSWERS if self.names[name] != name)
        for who, row in table.items():
            student = self.students[who]
            assert row["comments"].removeprefix("'") == student.comment
            assert [row[self.names[name]].removeprefix("'") for name in self.asked] == [
                *map(student.answer, self.asked)
            ]
        assert self.run().exit_code == 0
        assert self.path("m.csv").read_bytes() == before


pytestmark = pytest.mark.filterwarnings("ignore:The recursion limit")
TestTerm = Term.TestCase
TestTerm.settings = settings(
    max_examples=int(os.environ.get("AE_TERMS", "12")),
    stateful_step_count=20,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
