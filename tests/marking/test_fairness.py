"""Marking errs in neither direction."""

import json

import pytest

from ae_cli.autoencoder.training import gradients
from ae_cli.graph.quantity import Route
from ae_cli.marking.paper import Marker
from ae_cli.marking.verdicts import Verdict
from ae_cli.problem.load import load
from ae_cli.problem.solution import Solution

from helpers.common import GIVEN
from helpers.simulated_class import RIGHT, verdicts
from helpers.simulated_copying import HONEST, outcomes


def test_rounding_costs_nothing_and_no_work_earns_nothing(tmp_path):
    counts, unfair = verdicts(tmp_path, [6, 29, 41])
    assert sum(count for (habit, _), count in counts.items() if habit in RIGHT) > 200
    assert unfair == []
    assert counts["rounds to three figures", "review"] == counts["rounds to three decimals", "review"] == 0


def test_copying_earns_nothing_and_no_honest_student_is_flagged(tmp_path):
    counts = outcomes(tmp_path, 24, seed=3)
    assert [counts[habit, "flagged"] + counts[habit, "unfair"] for habit in HONEST] == [0] * len(HONEST)
    assert counts["copies a friend", "flagged"] >= 4
    assert counts["copies the source", "fair"] >= 16
    assert counts["copies a friend", "unfair"] == counts["copies the source", "unfair"] == 0


@pytest.fixture
def verdict(marked):
    return lambda problem, address, answer: marked(f"{problem}find: ['{address}']", {address: answer})[address]


@pytest.mark.parametrize(
    ("address", "answer"),
    [
        ("loss", "The loss is 2.08."),
        ("loss", "Loss: 2.08 (3 s.f.)"),
        ("loss", "52/25 (2.08)"),
        ("loss", r"\(L \approx 2.08\)"),
        ("loss", "<p>2.08&nbsp;</p>"),
        ("loss", "\u200b2.08\u200e"),
        ("loss", "np.float64(2.08)"),
        ("loss", "tensor(2.0800, grad_fn=<MeanBackward0>)"),
        ("loss", "ans =\n\n    2.0800"),
        ("S", "array([[2.92, 1.44],\n       [1.44, 2.08]])"),
        ("S", "[[2.92 1.44]\n [1.44 2.08]]"),
        ("S", "2.92\t1.44\r\n1.44\t2.08"),
        ("S", "<table><tr><td>2.92</td><td>1.44</td></tr><tr><td>1.44</td><td>2.08</td></tr></table>"),
    ],
)
def test_what_stands_round_a_value_is_passed_over(verdict, address, answer):
    assert verdict(GIVEN, address, answer)["verdict"] == "correct"


@pytest.mark.parametrize(
    ("address", "answer"),
    [
        ("ln(25/14)", "ln 25/14"),
        ("exp(1/2)", "e^1/2"),
        ("loss", "not 2.08"),
        ("loss", "minus 2.08"),
        ("1/2", "02-Jan"),
        ("1/2", "1/2/2026"),
    ],
)
def test_an_ambiguous_answer_is_quoted_and_left_to_a_person(verdict, address, answer):
    found = verdict(GIVEN, address, answer)
    assert found["verdict"] == "unreadable"
    assert answer in found["note"]


def test_an_ambiguous_answer_that_is_wrong_either_way_is_wrong(verdict):
    assert verdict(GIVEN, "loss", "ln 25/14")["verdict"] == "wrong"


@pytest.mark.parametrize(("answer", "expected"), [("0.25", "wrong"), ("0.250", "wrong"), ("0.249875", "correct")])
def test_the_starting_loss_does_not_pass_for_the_next(verdict, answer, expected):
    """E = 1.00005 and D = 0.5001, so the loss falls from 0.25 to (1 − 0.500125)²."""
    given = "given: {data: 1, E: 1, D: 0.5, learning_rate: 0.0001}\n"
    assert verdict(given, "descent[1].loss", answer)["verdict"] == expected


@pytest.mark.parametrize(
    ("setting", "answer", "expected"),
    [
        ("precision: 1 decimal", "1.4", "correct"),
        ("precision: 2 decimals", "1.3712", "correct"),
        ("precision: 2 decimals", "1.3912", "wrong"),
        ("precision: 5 figures", "1.37", "wrong"),
        ("precision: 5 figures", "1.3705", "wrong"),
        ("precision: 5 figures", "1.3699", "correct"),
        ("tolerance: {'repairs[1]': 5%}", "1.42", "correct"),
        ("tolerance: {default: 5%, 'repairs[1].loss': 1%}", "1.42", "wrong"),
    ],
)
def test_precision_and_tolerance(verdict, setting, answer, expected):
    """The true value is 100/73."""
    assert verdict(f"{GIVEN}{setting}\n", "repairs[1].loss", answer)["verdict"] == expected


def test_a_stated_order_is_held_to(verdict):
    problem = GIVEN + "statement: List them in decreasing order.\n"
    assert verdict(problem, "eigenvalues", "1, 4")["verdict"] == "wrong"


def test_nothing_follows_from_an_invented_identity(marked):
    answers = {"S": "1 0; 0 1", "eigenvalues": "1, 1", "total_variance": "2", "explained": "0.5, 0.5"}
    found = marked(f"{GIVEN}find: [{', '.join(answers)}]", answers)
    assert [each["score"] for each in found.values()] == [0, 0, 0, 0]


def test_flags_may_be_words(verdict):
    """The errors are 4, 0.16, 4 and 0.16."""
    assert verdict(GIVEN + "  threshold: 1\n", "anomalies", "yes, no, True, False")["verdict"] == "correct"


def test_a_slip_is_charged_once_wherever_it_is_made(marked):
    """Summed over the four points, the losses are 4 × 2.08, 4 × 100/73 and 4 × 1."""
    answers = {"loss": "8.32", "repairs[1].loss": "5.48", "optimum.loss": "4"}
    found = marked(f"{GIVEN}find: {json.dumps([*answers])}", answers)
    assert [each["verdict"] for each in found.values()] == ["slip", "carried", "carried"]


def test_a_carried_value_may_equal_a_given(marked):
    """From the wrong code 2, the reconstruction is 2 D, which is the point itself."""
    problem = "given: {data: [4, 6], E: [1, 0], D: [2, 3]}\nfind: [codes, reconstructions]"
    assert marked(problem, {"codes": "2", "reconstructions": "4, 6"})["reconstructions"]["verdict"] == "carried"
    assert marked(problem, {"codes": "3", "reconstructions": "4, 6"})["reconstructions"]["score"] == 0


def test_vectors_in_columns_set_the_signs_that_follow(ae, write, marked):
    """With v₁ = −(0.8, 0.6), the first point (1, 2) has the score −2."""
    problem, columns = f"{GIVEN}  d_z: 1\n", "[[-0.8, 0.6], [-0.6, -0.8]]"
    for score, holds in (("-2", True), ("2", False)):
        found = marked(problem + "find: [eigenvectors, 'scores[1]']", {"eigenvectors": columns, "scores[1]": score})
        assert [each["score"] for each in found.values()] == [1, holds]
        printed = write(problem + f"answers: {{eigenvectors: {columns}, 'scores[1]': {score}}}")
        assert (ae("check", printed).status == 0) == holds


@pytest.mark.parametrize(
    ("S", "answer", "expected"),
    [
        ([[8, 1], [1, 8]], "0.709, 0.709", "correct"),
        ([[6, 1], [1, 5]], "0.847, 0.525", "correct"),
        ([[8, 1], [1, 8]], "0.712, 0.712", "wrong"),
    ],
)
def test_an_eigenvector_may_be_divided_by_its_rounded_length(verdict, S, answer, expected):
    """(1, 1) / 1.41, and (1, 0.62) / 1.18."""
    assert verdict(f"given: {{S: {S}}}\n", "eigenvectors[1]", answer)["verdict"] == expected


def test_marking_does_not_work_out_the_conditions_that_a_check_tests(write, monkeypatch):
    def finite_differences(*arguments):
        raise AssertionError("it gives no value that a student could have")

    monkeypatch.setattr(gradients.grad_W, "routes", [Route("a condition", finite_differences, is_a_condition=True)])
    marker = Marker(
        Solution(load(write("given: {data: [1, 2], E: [1, 0], D: [1, 1]}\nfind: [codes, 'layers[1].grad_W']")))
    )
    # With z = 3 the residual is (-2, -1), so the gradient is 6 x. This is neither that nor the true (-2, -4).
    assert marker.mark({"codes": "3", "layers[1].grad_W": "(5, 7)"})["layers[1].grad_W"].verdict is Verdict.wrong


@pytest.mark.parametrize(("typed", "is_reviewed"), [("0.5m^2 + 0.318", True), ("0.5m^2 + 0.818", False)])
def test_an_expression_with_a_rounded_number_in_it_is_looked_at(marked, typed, is_reviewed):
    """It is m²/2 + ln 2 − 3/8."""
    answer = marked("symbols: [m]\ngiven: {mu: m, sigma: 0.5}\nfind: [kl]", {"kl": typed})["kl"]
    assert ("rounded numbers" in answer["note"]) == is_reviewed


def test_an_exponent_without_brackets_is_not_taken_the_wrong_way(marked):
    problem = "symbols: [w, x]\ngiven: {data: [x], encoder: [{W: w, activation: sigmoid}], D: 1}\nfind: [codes]"
    assert marked(problem, {"codes": "1/(1+e^-wx)"})["codes"]["verdict"] == "unreadable"


def test_a_decimal_exponent_has_one_reading(marked):
    problem = "given: {mu: 0, log_variance: -0.5}\nfind: [variance]"
    assert marked(problem, {"variance": "e^-0.5"})["variance"]["verdict"] == "correct"
