"""What `ae quiz` writes. The values of I.12.B01 are worked by hand: loss 52/25, D = (1, 36/73), and then 100/73."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from helpers.common import BUNDLED, GIVEN
from helpers.quizzes import QTI, in_canvas, in_moodle

FIND = "find: [loss, 'repairs[1].D', 'repairs[1].loss']\n"


@pytest.fixture
def quiz(ae, write):
    def questions(problem, *options, name="q.xml"):
        run = ae("quiz", write(problem), "-o", name, *options)
        assert run.status == 0, run.err
        return in_moodle(name) if name.endswith(".xml") else in_canvas(name)

    return questions


def test_boxes_take_what_marking_takes(quiz):
    loss, first, second, later = quiz(GIVEN + FIND)[0].fields
    assert all(map(loss.passes, ["2.08", "2.080000", "2.081"]))
    assert not any(map(loss.passes, ["2.1", "2.07", "0"]))
    assert first.passes("1")
    assert all(map(second.passes, ["0.493", "0.49", "0.493151"]))
    assert not second.passes("0.5")
    assert all(map(later.passes, ["1.37", "1.36", "1.3699"]))
    assert not any(map(later.passes, ["1.39", "1.4", "1.374"]))


def test_a_slip_fails_and_is_named(quiz):
    is_right, _, feedback = quiz(GIVEN + FIND)[0].fields[0].matched("8.32")
    assert not is_right
    assert "summed over the points" in feedback


def test_no_tolerance_is_wide_enough_to_pass_a_slip(quiz):
    """Over n − 1, the variance of these 20 points is 20/19 times 2.5."""
    given = {"data": [[1], [-1], [2], [-2]] * 5}
    box = quiz({"given": given, "find": ["total_variance"], "tolerance": "10%"})[0].fields[0]
    assert box.passes("2.5")
    assert box.passes("2.52")
    assert not box.passes("2.63")


def test_the_start_does_not_pass_for_a_tiny_step(quiz):
    """E = 1.00005 and D = 0.5001, so the loss falls from 0.25 to (1 − 0.500125)²."""
    question = quiz("given: {data: 1, E: 1, D: 0.5, learning_rate: 0.0001}\nfind: ['descent[1]']")[0]
    assert all(box.passes(text) for box, text in zip(question.fields, ["1.00005", "0.5001", "0.249875"], strict=True))
    assert not any(box.passes(text) for box, text in zip(question.fields, ["1", "0.5", "0.25"], strict=True))


def test_a_free_sign_is_stated_and_no_mixture_passes(quiz):
    question = quiz(GIVEN + "find: ['eigenvectors[1]']")[0]
    assert "largest size positive" in question.seen
    assert question.fields[0].passes("0.8")
    assert not question.fields[1].passes("-0.6")


def test_either_sign_passes_where_one_box_has_it(quiz):
    boxes = quiz("given: {S: [[4, 0], [0, 1]]}\nfind: ['eigenvectors[1]']")[0].fields
    assert boxes[0].passes("1")
    assert boxes[0].passes("-1")
    assert boxes[1].passes("0")


def test_weights_are_whole_and_in_proportion_to_the_marks(quiz):
    assert [box.weight for box in quiz(GIVEN + FIND + "marks: {loss: 0.25}")[0].fields] == [1, 2, 2, 4]


def test_what_a_student_sees_has_no_answer_and_no_name(ae, write):
    write(GIVEN + FIND + "remarks: It ends at {{repairs[1].loss}}.")
    write("First name,Last name,Email address\nIda,Sample,ida@example.org\n", "roster.csv")
    ae("variants", "p.yaml", "--roster", "roster.csv", "--seed", 1, "-o", "class")
    assert ae("quiz", "class", "-o", "pool.xml").status == 0
    assert not re.search("Ida|Sample|ida@", Path("pool.xml").read_text("utf-8"))
    ae("quiz", "p.yaml", "-o", "q.xml")
    assert in_moodle("q.xml")[0].feedback == ""
    ae("quiz", "p.yaml", "--solutions", "-o", "q.xml")
    question = in_moodle("q.xml")[0]
    assert not re.search(r"2\.08|0\.493|1\.3[67]", question.seen)
    assert "1.369863" in question.feedback
    widths = {max(len(key.split(":")[0]) for _, key, _ in box.answers) for box in question.fields}
    assert len(widths) == 1


def test_the_authors_text_stays_text(quiz):
    words = r"<b>x</b> ]]> {1:NUMERICAL:=5:1} {#1} @@PLUGINFILE@@/a.png"
    problem = {"statement": words + r" $\text{{1:SA:=z}}$", "title": "a & b", "id": "a/b"}
    question = quiz(problem | {"given": {"data": 1, "E": 1, "D": 2}, "find": ["loss"]})[0]
    assert len(question.fields) == 1
    assert words in question.seen
    assert question.category == "$course$/top/ae/a//b"
    assert not re.search(r"\{[0-9]*:S|\{#|@@|<b>", question.text)


def test_words_letters_infinity_and_essays(quiz):
    problem = {
        "conventions": {"error": "bce"},
        "given": {"data": 1, "reconstructions": 0},
        "find": ["bce", {"is_on": "1 > 0"}],
        "discuss": [
            {"id": "one", "ask": "Which?", "options": ["a ~ }", "b"], "answer": "b"},
            {"id": "two", "ask": "Which?", "options": ["a", "b", "c"], "answer": ["a", "c"]},
            {"id": "why", "ask": "Why?", "answer": "Because."},
        ],
    }
    question, essay = quiz(problem)
    assert [box.right for box in question.fields] == ["inf", "true", "B", "A, C"]
    assert essay.category.endswith("p (why)")
    assert "Why?" in essay.seen
    assert "Because" not in essay.seen


def test_choices_are_made_from_the_slips(quiz):
    menus = quiz(GIVEN + FIND, "--choices", 4)[0].fields
    assert [len({key for _, key, _ in menu.answers}) for menu in menus] == [4, 4, 4]
    assert [menu.right for menu in menus] == ["2.08", "(1.00, 0.49)", "1.37"]
    assert "summed over the points" in menus[0].matched("8.32")[2]


def test_no_wrong_option_is_another_right_answer(quiz):
    menu = quiz(GIVEN + "find: [limit.direction]", "--choices", 12)[0].fields[0]
    directions = [[*map(float, re.findall(r"[-0-9.]+", key))] for is_right, key, _ in menu.answers if not is_right]
    assert len(directions) == 11
    assert all(abs(0.6 * x - 0.8 * y) > 0.001 for x, y in directions)


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_every_bundled_problem_passes_its_own_solution(ae, path):
    assert ae("quiz", path, "-o", "q.xml").status == 0
    boxes = [box for question in in_moodle("q.xml") for box in question.fields]
    assert boxes
    assert all(box.passes(box.right) for box in boxes)
    numbers = [box for box in boxes if box.kind == "NUMERICAL"]
    assert not any(box.passes(str(float(box.right) * 1.1 + 0.01)) for box in numbers if float(box.right) >= 0)


def test_canvas_lists_only_right_answers_for_a_blank(quiz):
    (item,) = quiz(GIVEN + FIND, name="q.zip")
    assert item.kind == "fill_in_multiple_blanks_question"
    assert all(item.text.count(f"[{name}]") == 1 for name in item.blanks)
    loss, _, second, _ = item.blanks.values()
    assert {"2.08", "2.080", "52/25"} <= set(loss)
    assert "8.32" not in loss
    assert {"0.493", ".493", "0.4932", "0.493151", "36/73"} <= set(second)


def test_canvas_takes_a_lone_number_with_a_tolerance(quiz):
    (item,) = quiz(GIVEN + "find: [loss]", name="q.zip")
    low, high = (float(item.element.findtext(f".//{bound}", None, QTI)) for bound in ("vargte", "varlte"))
    assert item.kind == "numerical_question"
    assert 2.07 < low < 2.08 < high < 2.09


@pytest.mark.parametrize("name", ["q.xml", "q.zip"])
def test_the_same_input_gives_the_same_bytes(quiz, name):
    contents = [quiz(GIVEN + FIND, "--choices", 3, name=name) and Path(name).read_bytes() for _ in range(2)]
    assert contents[0] == contents[1]


def test_refusals(ae, write, refusal):
    assert ".xml for Moodle" in refusal(GIVEN + FIND, "quiz", "-o", "q.pdf")
    assert "limit of 200 boxes" in refusal(
        {"given": {"data": [[1] * 15, [-1] * 15]}, "find": ["S"]}, "quiz", "-o", "q.xml"
    )
    assert ae("quiz", write(GIVEN + "answers: {loss: 3}"), "-o", "q.xml").status == 1
    assert not Path("q.xml").exists()


def test_canvas_is_never_given_more_than_it_keeps(ae, write):
    """It replaces a question of over 16,384 characters, and cannot save one with over 5,120 of feedback."""
    write(GIVEN + "find: [S, eigenvalues, eigenvectors, 'repairs[1]', 'repairs[2]', 'repairs[3]', grad_E, grad_D]")
    assert ae("quiz", "p.yaml", "--solutions", "-o", "q.zip").status == 0
    with zipfile.ZipFile("q.zip") as package:
        quiz = ElementTree.fromstring(package.read(package.namelist()[1]))
    (feedback,) = ["".join(each.itertext()) for each in quiz.iter() if each.get("ident") == "general_fb"]
    assert 3_000 < len(feedback) <= 5_120
    assert "rest of the solution" in feedback
    run = ae("quiz", write(GIVEN + FIND + "statement: " + "A long story. " * 1_200), "-o", "long.zip")
    assert run.status == 2
    assert "16,384" in run.err
    assert not Path("long.zip").exists()


def test_line_ends_do_not_change_the_options(ae, write):
    for name, end in (("lf.xml", "\n"), ("crlf.xml", "\r\n")):
        ae("quiz", write((GIVEN + FIND).replace("\n", end).encode()), "--choices", 4, "-o", name)
    assert Path("lf.xml").read_bytes() == Path("crlf.xml").read_bytes()
