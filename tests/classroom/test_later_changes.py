"""A class through a term: regrades, late students, resubmissions, feedback and practice."""

import csv
import json
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
import yaml

from helpers.common import AE, GIVEN

QUESTIONS = ["loss", "S", "repairs[1].D", "repairs[1].loss"]
PROBLEM = GIVEN + f"find: {json.dumps(QUESTIONS)}\ndiscuss: [{{id: why, ask: Why?}}]\n"
DRAW = ("variants", "p.yaml", "--seed", 1, "-o", "class")
MARK = ("mark", "class", "r.csv", "-o", "marks.csv")


def variant(student):
    return yaml.load(Path(f"class/{student}-p.yaml").read_text("utf-8"), yaml.BaseLoader)


def right_answers(student):
    return [str(variant(student)["answers"][name]).replace("'", "") for name in QUESTIONS]


def hand_in(rows, name="r.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["student", *QUESTIONS, "why"], *rows])


def marks():
    with Path("marks.csv").open(newline="", encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def save_marks(rows, encoding="utf-8"):
    with Path("marks.csv").open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list({title: None for row in rows for title in row}))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def term(ae, write):
    """Three students, of whom 003 is absent and 002 has the loss wrong. 001 has a mark by hand."""
    write(PROBLEM)
    ae(*DRAW, "-n", 3)
    hand_in([["001", *right_answers("001"), "Because."], ["002", "999", *right_answers("002")[1:], ""]])
    assert ae(*MARK).status == 0
    rows = marks()
    rows["001"] |= {"why.marks": "1", "comments": "Well argued."}
    save_marks(rows.values())


def scores():
    return {student: row["score"] for student, row in marks().items()}


def test_a_regrade_changes_nobodys_numbers(ae, write, term):
    before = [variant(student)["given"] for student in ("001", "002", "003")]
    write(PROBLEM + "tolerance: 2%\nmarks: {loss: 3}\n")
    for command in (MARK, ("key", "class", "-o", "key.md")):
        stopped = ae(*command)
        assert stopped.status == 2
        assert "ae variants p.yaml --seed 1 -o class" in stopped.err
    assert ae(*DRAW).status == 0
    assert [variant(student)["given"] for student in ("001", "002", "003")] == before
    ae(*MARK)
    assert scores() == {"001": "7", "002": "3", "003": ""}


def test_an_edit_that_cannot_keep_the_numbers_is_refused_by_name(ae, write, term):
    before = variant("001")
    write(PROBLEM.replace("D: [1, 0]", "D: [2, 0]"))
    assert "`D` has changed" in ae(*DRAW).err
    assert variant("001") == before


def test_a_late_batch_is_added_to_the_marks(ae, term):
    ae(*DRAW, "-n", 4)
    hand_in([["004", *right_answers("004"), ""]], "late.csv")
    assert ae("mark", "class", "late.csv", "-o", "marks.csv").status == 0
    assert scores() == {"001": "5", "002": "3", "003": "", "004": "4"}


def test_a_hand_mark_does_not_stand_on_a_new_answer(ae, term):
    hand_in([["001", *right_answers("001"), "No idea."]], "again.csv")
    ae("mark", "class", "r.csv", "again.csv", "-o", "marks.csv")
    row = marks()["001"]
    assert (row["score"], row["why.marks"]) == ("4", "was 1 for: Because.")
    assert "has changed" in row["flags"]
    ae(*MARK)
    assert marks()["001"]["why"] == "No idea."


def test_what_the_instructor_and_a_spreadsheet_do_survives(ae, term):
    rows = [row | {"student": row["student"].lstrip("0"), "Seat": "é1"} for row in marks().values()]
    rows[1]["notes"] = "Ask them about this."
    save_marks([*rows, {"student": "Average", "score": "3.5"}])
    for _ in range(2):
        assert ae(*MARK).status == 0
        assert scores() == {"001": "5", "002": "3", "003": "", "Average": "3.5"}
        assert (marks()["001"]["Seat"], marks()["001"]["comments"]) == ("é1", "Well argued.")
        assert "Ask them about this." in marks()["002"]["kept"]


@pytest.mark.parametrize("mishap", ["open", "encoding"])
def test_a_marks_file_that_cannot_be_trusted_is_left_alone(ae, term, mishap):
    if mishap == "open":
        Path("~$marks.csv").touch()
    else:
        save_marks([row | {"Seat": "é1"} for row in marks().values()], "cp1252")
    before, run = Path("marks.csv").read_bytes(), ae(*MARK)
    assert run.status == 2
    assert {"open": "close it", "encoding": "UTF-8"}[mishap] in run.err
    assert Path("marks.csv").read_bytes() == before


def test_a_stranger_or_a_total_stops_nobody(ae, term):
    hand_in([["099", "1", "", "", "", ""], ["003", *right_answers("003"), ""], ["Total", "7", "", "", "", ""]])
    found = json.loads(ae("mark", "class", "r.csv", "--format", "json").out)
    assert ({name: each["score"] for name, each in found["students"].items()}, found["unknown"]) == (
        {"003": 4},
        ["099"],
    )


@pytest.mark.parametrize(("attempt", "score"), [("first", 0), ("best", 4), ("last", 3)])
def test_which_attempt_counts(ae, term, attempt, score):
    right = right_answers("003")
    hand_in([["003", "999", "", "", "", ""], ["003", *right, ""], ["003", "998", *right[1:], ""]])
    run = ae("mark", "class", "r.csv", "--attempt", attempt, "--format", "json")
    assert json.loads(run.out)["students"]["003"]["score"] == score


def test_a_friends_answers_are_flagged_and_carry_nothing(ae, term):
    hand_in([["003", *right_answers("001"), ""]])
    student = json.loads(ae("mark", "class", "r.csv", "--format", "json").out)["students"]["003"]
    assert student["score"] == 0
    assert "`001`" in student["flags"][0]


def test_feedback_is_a_students_own(ae, term):
    hand_in([["003", *right_answers("001"), ""]], "late.csv")
    ae("mark", "class", "late.csv", "-o", "marks.csv")
    assert ae("feedback", "class", "marks.csv", "-o", "out/hw.md").status == 0
    texts = {student: Path(f"out/hw-{student}.md").read_text("utf-8") for student in ("001", "002", "003")}
    assert "Well argued." in texts["001"]
    assert "5 of 5" in texts["001"]
    assert "How to work" not in texts["001"]
    assert "999" in texts["002"]
    assert "How to work it" in texts["002"]
    assert "Well argued." not in texts["002"]
    assert "001" not in texts["003"]
    assert '"002","hw-002.md"' in Path("out/hw-manifest.csv").read_text("utf-8")


def test_feedback_says_when_a_mark_may_still_rise(ae, term):
    nearly = float(Fraction(right_answers("003")[0])) * 1.01
    hand_in([["003", f"{nearly:.6f}", *right_answers("003")[1:], ""]], "late.csv")
    ae("mark", "class", "late.csv", "-o", "marks.csv")
    ae("feedback", "class", "marks.csv", "-o", "out/hw.md")
    assert "Marks: 0 of 1, until a marker has looked at it." in Path("out/hw-003.md").read_text("utf-8")
    assert "until a marker" not in Path("out/hw-002.md").read_text("utf-8")


def test_a_corrected_roster_reaches_the_marks_but_not_what_was_typed(ae, write, term):
    def enrol(*names):
        write("student,name\n" + "".join(f"00{n},{name}\n" for n, name in enumerate(names, 1)), "roster.csv")
        assert ae(*DRAW, "--roster", "roster.csv").status == ae(*MARK).status == 0
        return [row["name"] for row in marks().values()]

    assert enrol("Frist", "Second", "Third") == ["Frist", "Second", "Third"]
    rows = marks()
    rows["002"]["name"] = "Preferred"
    save_marks(rows.values())
    assert enrol("First", "Second", "Third") == enrol("First", "Second", "Third") == ["First", "Preferred", "Third"]


def test_an_excused_student_is_not_chased(ae, write, term):
    assert "Nothing from: 003." in ae(*MARK).out
    said = ae("mark", "class", write("student,adjust\n003,excused\n", "excused.csv"), "-o", "marks.csv").out
    assert "Excused: 003." in said
    assert "Nothing from" not in said


def test_a_late_student_who_lacks_another_problem_of_the_folder_is_named(ae, write, term):
    other = ("variants", write(GIVEN + "find: [loss]\n", "q.yaml"), "--seed", 1, "-o", "class")
    assert "also has" not in ae(*other, "-n", 3).out
    assert "The folder also has `q`, which 004 will need" in ae(*DRAW, "-n", 4).out
    assert "also has" not in ae(*other, "-n", 4).out


def practise(typed):
    run = subprocess.run([*AE, "practice", "p.yaml", "--seed", "5"], input=typed, capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stderr) == (0, "")
    return " ".join(run.stdout.split())


def test_practice_names_the_slip_and_ends_with_the_input(write):
    """With only one learning rate to draw, the gradient is −0.5 and the step 0.1."""
    write("""
        given: {data: 1, E: 1, D: 0.5, learning_rate: 0.1}
        find: [grad_E, "descent[1].E", loss]
        vary: {learning_rate: [0.2]}
    """)
    said = practise("hint\none or two\n0.5\nskip\n0.9\n")
    for words in (
        "Hint:",
        "Type it again",
        "lost the sign of the gradient",
        "follows from your answer to (a)",
        "1 of 2",
    ):
        assert words in said
    said = practise("0.5\nhint\n-0.5\n7\n8\n9\n")
    assert "Hint: It looks as if you lost the sign" in said
    assert said.count("Try again") == 3
    assert "You got 1 of 2 by yourself, 1 of them on a later try" in said
    assert "You got 1 of 2" in practise("step\n-0.5\n1.1\nquit\n")


def merge_a_copy(ae, rows, **typed):
    marks_as_they_are = Path("marks.csv").read_bytes()
    save_marks([row | typed if row["student"] == "002" else row for row in rows])
    Path("marks.csv").rename("ida.csv")
    Path("marks.csv").write_bytes(marks_as_they_are)
    return ae("mark", "class", "ida.csv", "-o", "marks.csv").out


def test_a_marker_may_think_again(ae, term):
    ae(*MARK)
    rows = list(marks().values())
    for comment in ("Godo", "Good", "Godo"):
        merge_a_copy(ae, rows, comments=comment)
        assert marks()["002"]["comments"] == comment
    assert "undoes nothing" in " ".join(merge_a_copy(ae, rows).split())


def test_a_penalty_under_an_unknown_id_is_flagged(ae, write, term):
    run = ae("mark", "class", write("student,adjust\n021,-1\n", "late.csv"), "-o", "marks.csv", "--format", "json")
    assert json.loads(run.out)["unknown"] == ["021"]


def test_words_under_the_marks_of_a_later_question_wait_for_review(ae, write):
    problem = "given: {data: [1, 2], E: [1, 0], D: [1, 0]}\nfind: "
    write("student,loss,mse.marks\na,4,later\n", "r.csv")
    assert ae("mark", write(problem + "[loss]"), "r.csv", "-o", "m.csv").status == 0
    student = json.loads(ae("mark", write(problem + "[loss, mse]"), "-o", "m.csv", "--format", "json").out)["students"][
        "a"
    ]
    assert student["to_review"] == ["mse"]
    assert '"later"' in Path("m.csv").read_text("utf-8")
