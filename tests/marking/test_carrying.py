"""`ae mark`: which errors are carried, and how near an answer must be. Every paper is worked here by hand."""

import json

import pytest

from helpers.common import GIVEN

# In GIVEN, S is [[2.92, 1.44], [1.44, 2.08]], the errors are (4, 0.16, 4, 0.16) and the loss is 2.08.
MISCOPIED_ERRORS = "4, 1.6, 4, 1.6"


@pytest.fixture
def verdicts(marked):
    """The verdicts, in order, where the problem asks just what is answered."""

    def in_order(given, answers):
        judged = marked(f"{given}find: {json.dumps([*answers])}", answers)
        return [judged[address]["verdict"] for address in answers]

    return in_order


@pytest.mark.parametrize(
    ("gain", "verdict"),
    [
        pytest.param("0.007137", "carried", id="both from the calculator"),
        pytest.param("0.010137", "carried", id="the carried one as written"),
        pytest.param("0.01", "carried", id="both as written"),
        pytest.param("0.0085", "wrong", id="from neither"),
    ],
)
def test_a_student_may_go_on_from_rounded_or_unrounded_answers(marked, gain, verdict):
    """Their errors average 1.377, written 1.38. The repaired loss is 100/73 = 1.369863, written 1.37.

    The gain is then 1.377 − 1.369863, or 1.38 − 1.369863, or 1.38 − 1.37.
    """
    answers = {"errors": "2.5, 0.254, 2.5, 0.254", "loss": "1.38", "repairs[1].loss": "1.37", "gain": gain}
    judged = marked(GIVEN + "find: [errors, loss, 'repairs[1].loss', {gain: 'loss - repairs[1].loss'}]", answers)
    assert [each["verdict"] for each in judged.values()] == ["wrong", "carried", "correct", verdict]


@pytest.mark.parametrize(
    ("loss", "verdict"),
    [
        pytest.param("1.75", "carried", id="by the definition"),
        pytest.param("2.5", "carried", id="by the key's formula"),
        pytest.param("2.25", "wrong", id="by neither"),
    ],
)
def test_an_error_is_carried_by_the_formula_that_the_key_shows(verdicts, loss, verdict):
    """With their D the definition gives 3 × 0.5² + 1, and the key's tr S − tr(E S D) gives 6 − (1.5 + 2)."""
    given = "given: {S: [[3, 0, 0], [0, 2, 0], [0, 0, 1]], E: [[1, 0, 0], [0, 1, 0]]}\n"
    assert verdicts(given, {"repairs[1].D": "0.5 0; 0 1; 0 0", "repairs[1].loss": loss}) == ["wrong", verdict]


def test_an_error_is_carried_by_a_second_route(verdicts):
    """The key finds the loss point by point, without S. By the trace formula it is S[2,2]."""
    assert verdicts(GIVEN, {"S": "2.92 1.44; 1.44 2.5", "loss": "2.5"}) == ["wrong", "carried"]


def test_an_all_zero_answer_is_not_carried(verdicts):
    given = "given: {data: [1, 2], E: [1, 0], D: [3, 5]}\n"
    assert verdicts(given, {"reconstructions": "1, 2", "residuals": "0, 0"}) == ["wrong", "wrong"]
    assert verdicts(given, {"reconstructions": "1, 3", "residuals": "0, -1"}) == ["wrong", "carried"]


@pytest.mark.parametrize("entry", ["S[1,2]", "S[2,1]"])
def test_an_entry_of_a_symmetric_matrix_stands_for_its_mirror_image(verdicts, entry):
    """The best decoder is the first column of S over S[1,1], and 1.752 / 2.92 is 0.6."""
    assert verdicts(GIVEN, {entry: "1.752", "best_decoder": "1, 0.6"}) == ["wrong", "carried"]


@pytest.mark.parametrize(("total", "verdict"), [("4", "carried"), ("7", "wrong")])
def test_an_entry_of_any_other_matrix_stands_alone(verdicts, total, verdict):
    """The map is [[1, 2], [0, 0]]. Theirs is [[1, 3], [0, 0]], and not [[1, 3], [3, 0]]."""
    assert verdicts("given: {E: [1, 2], D: [1, 0]}\n", {"map[1,2]": "3", "sum(map)": total}) == ["wrong", verdict]


def test_two_wrong_entries_of_one_matrix_are_carried_together(verdicts):
    answers = {"S[1,1]": "3.5", "S[2,2]": "2.7", "total_variance": "6.2"}
    assert verdicts(GIVEN, answers) == ["wrong", "wrong", "carried"]


def test_an_error_is_carried_to_a_question_that_is_asked_before_it(verdicts):
    assert verdicts(GIVEN, {"loss": "2.8", "errors": MISCOPIED_ERRORS}) == ["carried", "wrong"]


def test_an_error_is_carried_into_a_word(verdicts):
    assert verdicts(GIVEN, {"loss": "280", "loss > 100": "true"}) == ["wrong", "carried"]
    assert verdicts(GIVEN, {"loss": "28", "loss > 100": "true"}) == ["wrong", "wrong"]


def test_an_error_is_carried_into_a_part_that_reads_it(marked):
    problem = GIVEN + "find: [loss]\nparts: {b: {find: [{tenfold: 10 * main.loss}]}}"
    assert marked(problem, {"loss": "2.8", "b.tenfold": "28"})["b.tenfold"]["verdict"] == "carried"


def test_a_wrong_answer_to_an_unnamed_formula_with_an_index_is_marked(verdicts):
    assert verdicts(GIVEN, {"loss": "2.8", "loss - repairs[1].loss": "77"}) == ["wrong", "wrong"]


def test_an_unreadable_answer_does_not_spoil_the_next(verdicts):
    assert verdicts(GIVEN, {"errors": "no idea", "loss": "8.32"}) == ["unreadable", "slip"]


def test_an_impossible_answer_does_not_stop_another_from_being_carried(verdicts):
    """No variance is negative. With their μ = 3 and the true σ = 2, the sample is 3 + 2 × 5."""
    given = "given: {data: 1, mu_head: {W: 7}, log_variance: ln(4), epsilon: 5}\n"
    assert verdicts(given, {"mu": "3", "variance": "-4", "sample": "13"}) == ["wrong", "wrong", "carried"]


def test_the_note_names_only_the_answers_that_the_error_came_from(marked):
    answers = {"mean": "1, 1", "errors": MISCOPIED_ERRORS, "loss": "2.8"}
    assert marked(GIVEN + "find: [mean, errors, loss]", answers)["loss"]["note"] == "follows from their errors"


def test_a_slip_is_named_when_it_is_made_on_the_students_own_numbers(verdicts):
    """11.2 is the sum of their errors, where the mean is asked."""
    assert verdicts(GIVEN, {"errors": MISCOPIED_ERRORS, "loss": "11.2"}) == ["wrong", "slip"]


def test_one_slip_does_not_excuse_another(verdicts):
    """The errors are averaged over the entries, and the loss is the sum of the true errors."""
    assert verdicts(GIVEN, {"errors": "2, 0.08, 2, 0.08", "loss": "8.32"}) == ["slip", "slip"]


def test_the_halves_of_the_optimum_are_marked_together(verdicts):
    """Either sign of (0.8, 0.6) is right, but with opposite signs the model turns each point round."""
    assert verdicts(GIVEN, {"optimum.E": "-0.8, -0.6", "optimum.D": "-0.8, -0.6"}) == ["correct", "correct"]
    assert "wrong" in verdicts(GIVEN, {"optimum.E": "-0.8, -0.6", "optimum.D": "0.8, 0.6"})


@pytest.mark.parametrize(
    ("setting", "answer", "verdict"),
    [
        ("", "2.08208", "correct"),
        ("", "2.08209", "wrong"),
        ("", "2.07792", "correct"),
        ("", "2.07791", "wrong"),
        ("tolerance: 5%\n", "2.184", "correct"),
        ("tolerance: 5%\n", "2.185", "wrong"),
    ],
)
def test_the_tolerance_reaches_to_its_edge_and_no_further(verdicts, setting, answer, verdict):
    """Of 2.08, 0.1% is 0.00208 and 5% is 0.104."""
    assert verdicts(GIVEN + setting, {"loss": answer}) == [verdict]


@pytest.mark.parametrize(("answer", "verdict"), [("50992", "correct"), ("50993", "wrong"), ("51000", "wrong")])
def test_a_count_of_parameters_must_be_exact(verdicts, answer, verdict):
    """2 × 784 × 32 + 32 + 784 is 50,992."""
    assert verdicts("given: {widths: [784, 32, 784]}\n", {"parameters": answer}) == [verdict]


@pytest.mark.parametrize(("answer", "verdict"), [("1.014", "correct"), ("1.01", "wrong")])
def test_a_rounded_weight_must_show_two_figures_of_its_step(verdicts, answer, verdict):
    """The gradient is −0.5, so E moves by 0.0142."""
    given = "given: {data: 1, E: 1, D: 0.5, learning_rate: 0.0284}\n"
    assert verdicts(given, {"descent[1].E": answer}) == [verdict]


@pytest.mark.parametrize(("answer", "verdict"), [("1.09444", "correct"), ("1.09447", "wrong")])
def test_a_later_step_is_judged_on_its_own_change(verdicts, answer, verdict):
    """One step gives E = 1.05 and D = 0.6. The next adds 0.1 × 2 × 0.37 × 0.6 = 0.0444 to E."""
    given = "given: {data: 1, E: 1, D: 0.5, learning_rate: 0.1}\n"
    assert verdicts(given, {"descent[2].E": answer}) == [verdict]


@pytest.mark.parametrize(("answer", "verdict"), [("1.0002", "correct"), ("1.00", "wrong")])
def test_a_bias_is_judged_on_its_change(verdicts, answer, verdict):
    """The residual is 1, so the bias moves by 0.0002."""
    given = "given: {data: 2, E: 1, decoder: [{W: 0, b: 1}], learning_rate: 0.0001}\n"
    assert verdicts(given, {"descent[1].layers[2].b": answer}) == [verdict]


@pytest.mark.parametrize(("answer", "note"), [("-4, -1", "its sign is off"), ("4, -1", "the sign of entry 2 is off")])
def test_a_note_says_which_signs_are_off(marked, answer, note):
    assert marked(GIVEN + "find: [eigenvalues]", {"eigenvalues": answer})["eigenvalues"]["note"] == note


@pytest.mark.parametrize(("sigma", "is_warned"), [("1.0022", True), ("1.1", False)])
def test_a_slip_that_rounds_to_the_right_three_figures_is_warned_of(ae, write, sigma, is_warned):
    """σ = 1.0022 and σ² = 1.0044 are further apart than the tolerance, yet both are 1.00."""
    run = ae("check", write({"given": {"mu": 0, "sigma": sigma, "epsilon": 1}, "answers": {"sample": sigma}}))
    assert run.status == 0
    assert ("would still be marked correct" in run.out) == is_warned


@pytest.mark.parametrize(("answer", "verdict"), [("0.333334", "correct"), ("0.33333", "wrong"), ("0.333336", "wrong")])
def test_six_places_pass_after_a_step_however_small(verdicts, answer, verdict):
    """The gradient is -2 (1 - 1/3), so the step is 6e-7, to 0.33333393."""
    given = "given: {data: 1, E: 1/3, D: 1, learning_rate: 4.5e-7}\n"
    assert verdicts(given, {"descent[1].E": answer}) == [verdict]


@pytest.mark.parametrize(("answer", "verdict"), [("0.250000", "correct"), ("0.25", "wrong")])
def test_six_places_of_the_loss_pass_however_little_it_falls(verdicts, answer, verdict):
    """It falls from 1/4 by about the rate times the squared gradient, which is 1.25e-7."""
    given = "given: {data: 1, E: 1, D: 0.5, learning_rate: 1e-7}\n"
    assert verdicts(given, {"descent[1].loss": answer}) == [verdict]


@pytest.mark.parametrize(
    ("kl", "verdict"),
    [
        pytest.param("3.967", "carried", id="with the given logarithms"),
        pytest.param("3.799", "carried", id="with their own"),
        pytest.param("3.6", "wrong", id="with neither"),
    ],
)
def test_a_wrong_deviation_is_carried_into_the_divergence(verdicts, kl, verdict):
    """½ (5 + 0.368² + 1.949² − 2 + 1) is 3.967, and 2 ln(0.368 × 1.949) is −0.665."""
    given = "given: {mu: [2, -1], log_variance: [-2, 1]}\n"
    assert verdicts(given, {"sigma": "0.368, 1.949", "kl": kl}) == ["wrong", verdict]


DIAGONAL_CLOUD = "conventions: {centre: true}\ngiven: {data: [[5, 3], [1, 1], [4, 4], [2, 0]], d_z: 1}\n"


@pytest.mark.parametrize(("address", "share"), [("explained[1]", "0.75"), ("cumulative", "0.75, 1")])
def test_a_share_may_be_of_the_students_own_sum(verdicts, address, share):
    """The eigenvalues are 4.5 and 0.5."""
    assert verdicts(DIAGONAL_CLOUD, {"eigenvalues": "4.5, 1.5", address: share}) == ["wrong", "carried"]


@pytest.mark.parametrize(
    ("vector", "scores", "verdict"), [("1, 1", "3, -3, 3, -3", "carried"), ("1, 0", "2, -2, 1, -1", "wrong")]
)
def test_ones_are_work_only_where_they_point_the_right_way(verdicts, vector, scores, verdict):
    assert verdicts(DIAGONAL_CLOUD, {"eigenvectors[1]": vector, "scores": scores}) == ["wrong", verdict]


@pytest.mark.parametrize(("kl", "expected"), [("3", ["correct", "wrong"]), ("-", ["blank", "slip"])])
def test_no_slip_is_blamed_on_a_step_that_is_right(verdicts, kl, expected):
    """The loss is 1, and the divergence of the two units is 3. To average that would give an objective of 2.5."""
    given = "given: {data: 1, reconstructions: 0, mu: [1, 'sqrt(5)'], variance: 1}\n"
    assert verdicts(given, {"kl": kl, "objective": "2.5"}) == expected


SIGMOID = """conventions: {factor: 1/2}
given:
  data: [2.8, 4]
  encoder: [{W: [[0.3, -0.7]], b: 0.8, activation: sigmoid}]
  decoder: [{W: [[1.7], [0.8]], b: [0.1, 0.9]}]
"""


@pytest.mark.parametrize("precision", ["2 decimals", "3 decimals"])
@pytest.mark.parametrize(
    ("loss", "gradient", "expected"),
    [
        ("6.8628", "-3.1682, -4.5260", ["correct", "correct"]),
        ("13.7256", "-6.3364, -9.0520", ["slip", "carried"]),
        ("6.9628", "-3.3682, -4.8260", ["wrong", "wrong"]),
    ],
)
def test_working_to_more_places_than_are_asked_costs_nothing(verdicts, precision, loss, gradient, expected):
    """To four places the code is 0.2387, and the residual (2.2942, 2.9090)."""
    assert verdicts(f"{SIGMOID}precision: {precision}\n", {"loss": loss, "grad_E": gradient}) == expected
