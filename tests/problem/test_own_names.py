"""A file keeps its meaning when the catalogue gains one of its names."""

import pytest

from ae_cli.autoencoder import CATALOGUE

MODEL = {"data": [[1, 2], [-1, -2]], "E": [1, 0], "D": [1, 0]}
NEWER = [name for name in CATALOGUE.heads if CATALOGUE.is_newer(name)]
FIRST_RELEASE = """
D E S bce best_decoder best_encoder biases bottleneck code_bits code_levels codes compression contraction corrupted
d_x d_z data data_kind decoder descent descent_steps eigenvalues eigenvectors elbow encoder entry_errors epsilon
errors explained grad_D grad_E input_bits jacobian kl kl_weight l1 layers learning_rate levels limit log_variance
log_variance_head loss map mean min_d_z mse mu mu_head n noise objective optimum parameters penalty rank
reconstructions repair_first repair_steps repairs residuals sample scores sigma sparsity_kl sparsity_target
sparsity_weight stationary suggested_loss tied total_variance variance weight_decay widths
"""


def test_no_name_is_reserved_that_the_first_release_left_free():
    assert {name for name in CATALOGUE.heads if CATALOGUE.is_reserved(name)} <= set(FIRST_RELEASE.split())


@pytest.mark.parametrize("name", NEWER)
def test_a_newer_name_may_be_a_given_a_formula_a_part_or_a_symbol(solve, name):
    """The loss is 4."""
    assert solve({"given": MODEL | {name: 3}, "find": [{"mine": f"loss * {name}"}]})["mine"]["exact"] == "12"
    assert solve({"given": MODEL, "find": [{name: "loss + 1"}, {"mine": f"2 * {name}"}]})["mine"]["exact"] == "10"
    in_a_part = {"given": MODEL, "find": [{"mine": f"{name}.loss"}], "parts": {name: {"given": {"D": [1, 2]}}}}
    assert solve(in_a_part)["mine"]["exact"] == "0"
    assert (
        solve({"symbols": [name], "given": MODEL, "find": [{"mine": f"loss * {name}"}]})["mine"]["exact"] == f"4*{name}"
    )


def test_a_newer_given_that_no_formula_reads_is_the_catalogues(solve):
    """Adam's first step is η against the sign of the gradient."""
    given = MODEL | {"learning_rate": 0.5, "optimiser": {"kind": "adam", "epsilon": 0}}
    assert solve({"given": given, "find": ["descent[1].D"]})["descent[1].D"]["exact"] == ["1", "1/2"]
