"""A given that the others determine is held to them, and none is passed over."""

import math

import pytest

from helpers.common import assert_close

CROSS = [[2, 1], [-2, -1], [1, 2], [-1, -2]]
"""Its eigenvectors are (1, 1)/√2 and (1, −1)/√2."""
ROOT = 2**0.5


def problem(given, *find, **conventions):
    return {"format": 2, "conventions": conventions, "given": given, "find": list(find)}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"mean": [3, 4], "data": "[[5, 1], [1, 7]] - mean"}, "`mean` is given, but"),
        ({"mean": 3, "data": [["mean", 1], [1, 3]]}, "`mean` is given, but"),
        ({"n": 5, "data": [["n", 0], [0, 1]]}, "`n` is given, but"),
        ({"d_x": 3, "data": [["d_x", 0], [0, 1]]}, "`d_x` is given, but"),
        ({"codes": [[1], [2]], "D": [1, 2], "data": "codes * transpose(D)", "E": [1, 1]}, "`codes` is given, but"),
        ({"corrupted": [1, 2, 3], "data": ["corrupted[1,1]", 2]}, "`corrupted` must have 2"),
        ({"explained": [50, 30, 20]}, "shares from 0 to 1"),
        ({"explained": [0.5, 0.4, 0.3]}, "add up to 1.2"),
        ({"cumulative": [0.5, 0.3, 0.2]}, "never fall"),
        ({"cumulative": [50, 80, 100]}, "shares from 0 to 1"),
        ({"n": 4, "d_x": 2, "singular_values": [10]}, "`singular_values` has 1 entry"),
        ({"d_x": 3, "singular_values": [2, 1]}, "`singular_values` has 2 entries"),
        ({"n": 2, "singular_values": [3, 2, 1]}, "at most 2"),
    ],
)
def test_refusals(refusal, given, cause):
    assert cause in refusal(problem(given, "1 + 1", centre=False))


def test_a_given_that_a_formula_reads_may_agree(solve):
    given = {"mean": [3, 4], "data": "[[2, -3], [-2, 3]] + mean"}
    assert_close(solve(problem(given, "S", centre=True))["S"], [[4, -6], [-6, 9]])


@pytest.mark.parametrize("more", [{"n": 1}, {"n": 4, "rank": 1}])
def test_singular_values_that_are_left_out_are_zero_where_the_givens_show_it(solve, more):
    assert_close(solve(problem({"d_x": 2, "singular_values": [10], **more}, "explained"))["explained"], [1, 0])


def test_rounded_shares_may_add_up_to_a_little_more(solve):
    given = {"explained": [0.17, 0.67, 0.17], "explained_target": 0.6}
    assert_close(solve(problem(given, "min_components"))["min_components"], 1)


def test_a_rounded_given_keeps_its_sign_and_becomes_exact(solve):
    given = {"data": CROSS, "eigenvectors": [[-0.707, -0.707], [0.707, -0.707]], "E": "eigenvectors[1]"}
    assert_close(solve(problem(given, "codes"))["codes"], [-3 / ROOT, 3 / ROOT, -3 / ROOT, 3 / ROOT])


def test_the_sign_of_a_given_is_that_of_all_that_goes_with_it(solve):
    given = {"data": CROSS, "d_z": 1, "scores": [-2.121, 2.121, -2.121, 2.121], "new_data": [1, 1]}
    results = solve(problem(given, "eigenvectors[1]", "new.scores"))
    assert_close(results["eigenvectors[1]"], [-1 / ROOT, -1 / ROOT])
    assert_close(results["new.scores"], -ROOT)


def test_two_givens_cannot_choose_two_signs(refusal):
    given = {"data": CROSS, "d_z": 1, "scores": [-2.121, 2.121, -2.121, 2.121]}
    assert "`scores` is given, but" in refusal(
        problem(given | {"eigenvectors": [[0.707, 0.707], [0.707, -0.707]]}, "n")
    )


@pytest.mark.parametrize("more", [{"D": "optimum.D"}, {"tied": True}, {"D": "optimum.D", "weight_decay": 0}])
def test_a_model_may_be_set_to_the_optimum(solve, more):
    given = {"data": [[3, 0], [-3, 0], [0, 1], [0, -1]], "d_z": 1, "E": "optimum.E", **more}
    assert_close(solve(problem(given, "loss"))["loss"], 0.5)


def test_a_decoder_may_stand_only_in_the_parts(solve):
    decoder = [{"conv_transpose": 1, "W": [[1, 0], [0, 1]]}]
    top = {"given": {"code_shape": [2, 2], "codes": [[1, 2], [3, 4]]}}
    results = solve(top | {"parts": {"a": {"given": {"decoder": decoder}, "find": ["reconstructions"]}}})
    assert_close(results["a.reconstructions"], [[1, 2, 0], [3, 5, 2], [0, 3, 4]])


STEP = {"D": [1, 1], "learning_rate": 0.1}


@pytest.mark.parametrize(
    ("given", "address", "cause"),
    [
        (
            STEP | {"residuals": [1, 2], "codes": 2},
            "descent[1].loss",
            "`residuals` is given for the model as it starts",
        ),
        (STEP | {"loss": 3, "E": [1, 0], "grad_E": [1, 1], "grad_D": [1, 1]}, "descent[1].loss", "`data`"),
        (STEP | {"E": [1, 0], "grad_E": [1, 1], "grad_D": [1, 1]}, "descent[2].E", "as it starts"),
        ({"data": [1, 2], "reconstructions": [1, 1], "learning_rate": 0.1}, "descent[1].loss", "needs weights"),
    ],
)
def test_a_given_value_does_not_outlast_a_step(refusal, given, address, cause):
    assert cause in refusal(problem(given, address))


def test_a_given_gradient_serves_for_the_first_step(solve):
    given = STEP | {"E": [1, 0], "grad_E": [1, 1], "grad_D": [1, 1]}
    assert_close(solve(problem(given, "descent[1].E"))["descent[1].E"], [0.9, -0.1])


def test_a_code_with_no_encoder_stays_as_given(solve):
    """D moves to (1.4, 1.8), which leaves the residual (0.2, 0.4)."""
    given = STEP | {"data": [3, 4], "codes": 2}
    assert_close(solve(problem(given, "descent[1].loss"))["descent[1].loss"], 0.2)


@pytest.mark.parametrize(
    ("given", "name", "value"),
    [
        ({"data": [[1, 2], [3, 1]], "map": [[1, 0], [0, 0]]}, "loss", 2.5),
        ({"errors": [2, 4], "d_x": 2}, "mse", 1.5),
        ({"kl_terms": [1, 2]}, "kl", 3),
    ],
)
def test_a_given_from_further_on_determines_what_follows(solve, refusal, given, name, value):
    assert_close(solve(problem(given, name))[name], value)
    assert f"`{name}` is given, but" in refusal(problem(given | {name: 7}, name))


@pytest.mark.parametrize("spread", [{"sigma": 1}, {"code_covariance": [[1]]}])
def test_a_spread_that_repeats_its_head_moves_with_it(solve, spread):
    heads = {"mu_head": {"W": [[1, 0]]}, "log_variance_head": {"W": [[0, 0]]}}
    given = {"data": [1, 2], "D": [1, 1], "epsilon": 0.5, "learning_rate": 0.1} | heads
    asked = ("kl", "descent[1].loss")
    assert solve(problem(given | spread, *asked)) == solve(problem(given, *asked))


def test_one_log_variance_serves_every_unit_of_a_given_mean(solve):
    """With ln σ² = 1 in both units, the divergence is ½ (1 + 2 (e − 2))."""
    given = {"data": [1, 2], "mu": [1, 0], "log_variance_head": {"W": [[1, 0]]}, "D": [[1, 0], [1, 1]]}
    assert_close(solve(problem(given, "kl"))["kl"], math.e - 1.5)


def test_in_format_1_being_read_does_not_excuse_a_wrong_given(refusal):
    given = {"S": [[5, 2], [2, 2]], "eigenvectors": [[1, 0], [0, 1]], "E": "eigenvectors[1]", "D": "transpose(E)"}
    assert "`eigenvectors` is given, but" in refusal({"given": given, "find": ["loss"]})
