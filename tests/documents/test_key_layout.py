"""What an instructor looks for on the page. I.12.B01 has S = [2.92, 1.44; 1.44, 2.08], with eigenvalues 4 and 1."""

import re

import pytest
from pypdf import PdfReader

from helpers.common import GIVEN, PROBLEMS
from helpers.keys import document

I12_B01 = PROBLEMS / "i12-b01.yaml"
REPAIRS = GIVEN + "find: [loss, 'repairs[1].D', 'repairs[1].loss', eigenvalues]\nmarks: {loss: 2}\n"


def test_each_question_has_its_marks_and_then_its_steps(ae, write):
    out = ae("solve", write(REPAIRS), "--explain").out
    _, first, second, *_ = re.split(r"(?m)^\([a-d]\) +Find", out)
    assert "[2 marks]" in first
    assert "(4 + 0.16 + 4 + 0.16)/4 = 2.08" in first
    assert "[1 mark]" in second
    assert "36/73" in second


def test_checks_are_few_and_worked(ae, write):
    checks = ae("solve", write(REPAIRS), "--explain").out.split("Check.")[1]
    assert re.search(r"4 \+ 1 = 5", checks)
    assert "tr S" in checks


def test_a_check_that_serves_two_answers_is_shown_once(ae, write):
    path = write("given: {data: [[3, 4], [1, 2]], E: [1, 0], D: [1, 0]}\nfind: [loss, mse]")
    assert ae("solve", path, "--explain", "--detail", "full").out.count("Multiplied out") == 1


@pytest.mark.parametrize("scaling, check", [("length", "0.8² + 0.6² = 1"), ("largest", "4 (1, 0.75) = (4, 3)")])
def test_the_power_method_has_a_check(ae, write, scaling, check):
    given = "given: {power_matrix: [[4, 1], [3, 2]], power_start: [1, 0], power_steps: 1}\nfind: [power]\n"
    checks = ae("solve", write(f"{given}conventions: {{normalise: {scaling}}}"), "--explain").out.split("Check.")[1]
    assert check in " ".join(checks.split())


def test_a_slip_that_runs_through_every_step_is_on_the_markers_sheet(ae, write):
    """Up the gradient, x = 1 and E = D = 1/2 give both 0.425, and so the loss (1 - 0.425²)²."""
    sheet = document(
        ae, write("given: {data: 1, E: 0.5, D: 0.5, learning_rate: 0.1}\nfind: ['descent[1].loss']"), "--answers-only"
    )
    assert re.search(rf"{(1 - 0.425**2) ** 2:.6f}\W*: went up the gradient: ascent for descent\.", sheet)
    assert "lost the sign of the gradient, in the gradient for the encoder" in sheet


def test_a_slip_is_not_placed_in_the_step_that_is_asked(ae, write):
    text = "given: {data: 1, E: 0.5, D: 0.5, learning_rate: 0.1}\nfind: [grad_E]"
    sheet = document(ae, write(text), "--answers-only")
    assert "lost the sign of the gradient." in sheet


def test_five_small_problems_make_a_worksheet_of_three_pages(ae, write):
    for name in "abcde":
        write(REPAIRS, f"{name}.yaml")
    assert ae("key", ".", "--worksheet", "-o", "w.pdf").status == 0
    assert len(pages := PdfReader("w.pdf").pages) <= 3
    assert "Problem 5" in pages[-1].extract_text()


def test_a_formula_is_derived_once_in_a_document(ae, write):
    write(REPAIRS, "a.yaml")
    write(REPAIRS, "b.yaml")
    assert document(ae, ".", "--detail", "full").count("is a quadratic in") == 1
    assert "is a quadratic in" not in document(ae, ".")


def test_the_markers_sheet_has_the_slips_with_their_values(ae, write):
    sheet = document(ae, write(REPAIRS), "--answers-only")
    assert re.search(r"8\.32.*summed over the points|summed over the points.*8\.32", sheet)


def test_places(ae, write):
    key = document(ae, write(REPAIRS), "--places", 3)
    assert "0.493" in key
    assert "1.370" in key
    assert not re.search(r"0\.4931|1\.3698", key)


@pytest.mark.parametrize("paper, size", [("a4", (595, 842)), ("letter", (612, 792))])
def test_paper(ae, write, paper, size):
    ae("key", write(REPAIRS), "--paper", paper, "-o", "k.pdf")
    assert tuple(map(round, PdfReader("k.pdf").pages[0].mediabox[2:])) == size


def test_the_key_of_the_first_problem_takes_three_pages(ae):
    ae("key", I12_B01, "-o", "k.pdf")
    assert len(PdfReader("k.pdf").pages) <= 3


def test_a_worksheet_has_the_course_the_date_and_the_total(ae, write):
    sheet = document(ae, write(REPAIRS), "--worksheet", "--course", "ML 101", "--due", "3 March")
    assert all(each in sheet for each in ("ML 101", "3 March", "5 marks"))


def test_a_key_has_the_places_that_its_paper_asks_for(ae, write):
    """grad_D is (-1, 0), so D[1] becomes 0.5 + 0.00012."""
    given = {"data": [1, 0], "E": [1, 0], "D": [0.5, 0], "learning_rate": 0.00012}
    problem = {"format": 2, "page": {"places": 3}, "given": given, "find": ["descent[1].D"]}
    assert "0.50012" in document(ae, write(problem))
    assert "1.3699" in document(ae, write(f"{REPAIRS}\nprecision: 4 decimals"), "--places", 2)
