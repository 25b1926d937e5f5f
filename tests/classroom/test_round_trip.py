"""A quiz is sat, downloaded and marked. Each student's answers are worked in NumPy, from the numbers that they saw."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from helpers.common import GIVEN
from helpers.quizzes import canvas_download, in_canvas, in_moodle, moodle_download

PROBLEM = GIVEN + "find: [S, total_variance, loss]\n"


def worked(question, factor=1):
    """With a factor on S, that is carried."""
    points = np.array(re.findall(r"x_[0-9] ?=\(([-0-9.]+),\\,([-0-9.]+)\)", question.seen), dtype=float)
    S = points.T @ points / len(points)
    return [f"{each:.5f}" for each in (*(factor * S).flat, factor * S.trace(), S[1, 1])]


@pytest.fixture
def pool(ae, write):
    def export(name="q.xml", *options, problem=PROBLEM):
        assert ae("variants", write(problem), "-n", 3, "--seed", 1, "-o", "pool").status == 0
        assert ae("quiz", "pool", "-o", name, *options).status == 0
        return in_moodle(name) if name.endswith(".xml") else in_canvas(name)

    return export


@pytest.fixture
def verdicts(ae):
    def of_each_student(download, *options):
        run = ae("mark", "pool", download, "--format", "json", *options)
        assert run.status == 0, run.err
        found = json.loads(run.out)
        assert not found["absent"]
        assert not found["unknown"]
        return [[answer["verdict"] for answer in each["answers"].values()] for each in found["students"].values()]

    return of_each_student


def test_each_student_is_marked_on_what_they_drew_with_errors_carried(pool, verdicts):
    first, second, third = pool()
    sat = [
        ("ida", [(third, worked(third))]),
        ("jon", [(first, worked(first, 1.7))]),
        ("kit", [(second, worked(third))]),
    ]
    found = verdicts(moodle_download(sat))
    assert found[:2] == [["correct"] * 3, ["wrong", "carried", "correct"]]
    assert found[2] == ["wrong"] * 3


def test_the_marks_file_remembers_the_draw_through_a_regrade_and_feedback(ae, pool, verdicts):
    question = pool()[1]
    typed = [*worked(question)[:5], str(float(worked(question)[5]) * 1.03)]
    assert verdicts(moodle_download([("ida", [(question, typed)])]), "-o", "m.csv")[0][2] == "wrong"
    Path("p.yaml").write_text(PROBLEM + "tolerance: 5%")
    assert ae("variants", "p.yaml", "--seed", 1, "-o", "pool").status == 0
    assert verdicts("m.csv") == [["correct"] * 3]
    assert ae("mark", "pool", "m.csv", "-o", "m.csv").status == 0
    assert ae("feedback", "pool", "m.csv", "-o", "f/hw.html").status == 0
    assert "For Ida Sample" in Path("f/hw-ida@example.org.html").read_text("utf-8")


def test_typing_the_start_of_another_box_gains_nothing(pool, verdicts):
    question = pool()[0]
    *S, total, loss = worked(question)
    sat = [
        ("ida", [(question, [*S, f"7; part 6: {loss}", "7"])]),
        ("jon", [(question, [*S, total, f"7; part 6: {loss}"])]),
        ("kit", [(question, [f"{S[0]}, {S[1]}", "", *S[2:], total, loss])]),
    ]
    assert verdicts(moodle_download(sat)) == [
        ["correct", "unreadable", "unreadable"],
        ["correct", "unreadable", "unreadable"],
        ["unreadable", "correct", "correct"],
    ]


def test_decimal_commas_and_empty_boxes(pool, verdicts):
    question = pool()[0]
    typed = [each.replace(".", ",") for each in worked(question)]
    sat = [("ida", [(question, typed)]), ("jon", [(question, [*typed[:3], "", "", ""])])]
    assert verdicts(moodle_download(sat)) == [["correct"] * 3, ["wrong", "blank", "blank"]]


def test_an_essay_comes_back_for_marking_by_hand(pool, verdicts):
    question, _, _, essay = pool(problem=PROBLEM + "discuss: [Why?]")
    sat = [("ida", [(question, worked(question)), (essay, ["Because."])])]
    assert verdicts(moodle_download(sat)) == [["correct", "correct", "correct", "manual"]]


def test_what_cannot_be_marked_says_why(ae, pool):
    question = pool()[0]
    sat = [("ida", [(question, worked(question))])]
    assert "tick “question text”" in ae("mark", "pool", moodle_download(sat, with_text=False)).err
    assert "no problem or variant here has the code" in ae("mark", "p.yaml", moodle_download(sat)).err
    Path("p.yaml").write_text(GIVEN + "find: [S, loss, total_variance]\n")
    ae("variants", "p.yaml", "--seed", 1, "-o", "pool")
    assert "have changed since this quiz" in ae("mark", "pool", "download.csv").err


def test_canvas_boxes(pool, verdicts):
    items = pool("q.zip")
    right = worked(items[2])
    attempts = [
        ("Ida Sample", 2, ",".join(each.replace(".", "\\,") for each in right)),
        ("Jon Sample", 2, ",".join(right[1:])),
        ("Kit Sample", 0, ""),
    ]
    assert verdicts(canvas_download(items, attempts)) == [["blank"] * 3, ["unreadable"] * 3, ["correct"] * 3]


def test_canvas_drop_downs_that_were_left_alone(pool, verdicts):
    items = pool("q.zip", "--choices", 3)
    loss = float(worked(items[1])[5])
    chosen = min(list(items[1].blanks.values())[2], key=lambda text: abs(float(text.split()[-1]) - loss))
    assert verdicts(canvas_download(items, [("Ida Sample", 1, chosen)])) == [["blank", "blank", "correct"]]
