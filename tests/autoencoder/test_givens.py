"""No given is ignored, and no quantity answers for another model."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

from ae_cli.autoencoder import CATALOGUE

from helpers.common import GIVEN, assert_close, tenths

POINTS = [[1, 2], [-1, -2], [2, 1], [-2, -1]]
BARE = {"data": POINTS, "E": [1, 0.5], "D": [1, 0.25]}
SIGMOID = {"data": [[1, 0], [0.5, 1]], "encoder": [{"W": [[1, 2]], "activation": "sigmoid"}]}
SIGMOID |= {"decoder": [{"W": [[1], [-2]], "activation": "sigmoid"}]}
MOMENTS = {"data": [1, 2], "mu": 0.5, "epsilon": 1, "D": [1, 1]}
HEADS = {"data": [1, 2], "mu_head": {"W": [[1, 1]]}, "log_variance_head": {"W": [[0.1, 0]]}}
STEPS = BARE | {"learning_rate": 0.1}
POWER = {"S": [[2, 1], [1, 3]], "power_start": [1, 0]}
BITS = {"d_x": 4, "levels": 4, "code_levels": 4}

# For each name that has no rule: a problem, a question, and another value that must change the answer.
CHANGES = {
    "data": (BARE, "loss", [[1, 1], [0, 2]]),
    "encoder": (SIGMOID, "loss", [{"W": [[1, 2]]}]),
    "decoder": (SIGMOID, "loss", [{"W": [[1], [1]]}]),
    "mu_head": (HEADS, "kl", {"W": [[1, 0]]}),
    "log_variance_head": (HEADS, "kl", {"W": [[1, 0]]}),
    "tied": ({"widths": [4, 2, 4]}, "parameters", True),
    "repair_steps": (BARE, "repairs", 1),
    "repair_first": (BARE, "repairs[1].loss", "encoder"),
    "learning_rate": (STEPS, "descent", 0.2),
    "optimiser": (STEPS, "descent", "adam"),
    "descent_steps": (STEPS, "descent", 2),
    "corrupted": (BARE, "mse", "data / 2"),
    "noise": (BARE, "mse", 1),
    "weight_decay": (BARE, "grad_E", 1),
    "l1": (BARE, "grad_E", 1),
    "contraction": (SIGMOID, "grad_E", 1),
    "sparsity_target": (SIGMOID | {"sparsity_target": 0.1, "sparsity_weight": 1}, "grad_E", 0.2),
    "sparsity_weight": (SIGMOID | {"sparsity_target": 0.1, "sparsity_weight": 1}, "grad_E", 2),
    "epsilon": (MOMENTS | {"sigma": 1}, "loss", 2),
    "kl_weight": (MOMENTS | {"sigma": 1}, "objective", 2),
    "target": (BARE, "loss", "2 * data"),
    "mask": (BARE, "loss", [1, 0]),
    "levels": (BITS, "min_d_z", 16),
    "code_levels": (BITS, "min_d_z", 16),
    "input_shape": ({"input_shape": 4, "encoder": [{"dense": 2}]}, "encoder_parameters", 5),
    "explained_target": ({"eigenvalues": [3, 1], "explained_target": 0.5}, "min_components", 0.8),
    "power_start": (POWER, "power", [1, 1]),
    "power_matrix": (POWER, "power", [[1, 2], [0, 1]]),
    "power_steps": (POWER, "power", 1),
    "new_data": (BARE | {"new_data": [1, 0]}, "new.errors", [0, 1]),
    "threshold": (BARE | {"threshold": 1}, "anomalies", 100),
    "prior": (MOMENTS | {"sigma": 1}, "kl", {"sigma": 2}),
    "decoder_variance": (MOMENTS | {"sigma": 1, "decoder_variance": 1}, "elbo", 2),
    "data_kind": ({"data_kind": "binary"}, "suggested_loss", "continuous"),
}


def test_every_plain_given_is_tried():
    assert {each.name for each in CATALOGUE.quantities if not each.rules} <= set(CHANGES)


@pytest.mark.parametrize("name", CHANGES)
def test_changing_a_given_changes_an_answer(solve, name):
    given, question, other = CHANGES[name]
    problem = {"format": 2, "given": given, "find": [question]}
    assert solve(problem) != solve(problem | {"given": given | {name: other}})


@pytest.mark.parametrize(
    ("given", "question", "cause"),
    [
        (BARE | {"biases": True}, "parameters", "`biases` is given"),
        ({"E": [1, 0], "widths": [2, 1, 2], "biases": True}, "parameters", "`biases` is given"),
        ({"encoder": [{"W": 1, "b": 0}], "D": 1, "biases": False}, "parameters", "some layers"),
        ({"data": POINTS, "d_z": 1, "biases": True}, "optimum.loss", "`biases` speaks"),
        ({"D": [1, 0], "widths": [2, 3, 2]}, "parameters", "`widths` must end"),
        ({"E": [1, 0], "widths": [2, 3, 2]}, "parameters", "`widths` must start"),
        ({"codes": [1, 2, 3], "widths": [4, 2, 4]}, "compression", "`widths`"),
        ({"mu": [1, 2, 3], "sigma": 1, "widths": [4, 2, 4]}, "d_z", "`widths`"),
        ({"mu": [1, 2], "sigma": 1, "widths": [4, 2, 4]}, "parameters", "variational"),
        ({"codes": [1, 2, 3], "D": [1, 0]}, "compression", "code's width 1"),
        (BARE | {"kl_weight": 2}, "objective", "no KL term"),
        ({"data": POINTS, "d_z": 1, "sigma": 2}, "eigenvalues", "variational code"),
        (BARE | {"mu": [1, 1, 1, 1], "sigma": 1, "epsilon": 0}, "loss", "would not reach"),
        (SIGMOID | {"noise": 1}, "codes", "linear model"),
        (BARE | {"noise": 1, "l1": 1}, "penalty", "closed form"),
        ({"data": 0.5, "E": 1, "D": 1, "noise": 1}, "bce", "closed form"),
        ({"S": [[2, 1], [1, 2]], "corrupted": [0, 0], "E": [1, 0], "D": [1, 0]}, "grad_D", "needs `data`"),
        ({"data": 1, "reconstructions": 2, "noise": 1}, "mse", "needs `D`"),
        ({"data": POINTS, "data_kind": "binary"}, "suggested_loss", "outside 0 to 1"),
        ({"S": [[2, 0], [0, 1]], "decoder": [{"W": [[1], [0]], "b": 1}]}, "optimum.loss", "`mean`"),
        (BARE, "loss[1]", "one number"),
        (BARE, "sum(errors)[1]", "one number"),
        (BARE, "codes > 0", "2 of the 4 entries"),
    ],
)
def test_what_contradicts_or_reaches_nothing_is_refused(refusal, given, question, cause):
    assert cause in refusal({"given": given, "find": [question]})


def test_an_ordering_of_a_list(ae, solve, write):
    results = solve(GIVEN + "find: [errors > 0, errors > 4]")
    assert [result["text"] for result in results.values()] == ["true", "false"]
    path = write(GIVEN + "find: [loss]\nrequire: [errors > 1]")
    assert ae("variants", path, "-n", 3, "--seed", 1, "-o", "c").status == 0
    assert ae("solve", "c", "--find", "min(errors) > 1").out.count("true") == 3


def test_a_part_with_other_points_needs_its_own_corruption(solve, refusal):
    def problem(at_the_top, **part):
        given = {"a": 1, "data": ["a", 2], "corrupted": at_the_top, "E": [1, 1]}
        return {"given": given, "parts": {"b": {"given": part, "find": ["codes"]}}}

    assert "`corrupted`" in refusal(problem([1, 0], data=[5, 7]))
    assert "`corrupted`" in refusal(problem([1, 0], a=5))
    assert solve(problem([1, 0], E=[3, 1]))["b.codes"]["exact"] == "3"
    assert solve(problem("data * diag(1, 0)", data=[5, 7]))["b.codes"]["exact"] == "5"
    assert solve(problem([1, 0], data=[5, 7], corrupted=None))["b.codes"]["exact"] == "12"


@pytest.mark.parametrize("divisor", ["n", "n-1"])
@pytest.mark.parametrize("seed", range(4))
def test_the_best_model_with_a_bias_is_principal_components(solve, seed, divisor):
    X = tenths(np.random.default_rng(seed), 6, 3) + 5
    model = {"encoder": [{"W": np.ones((2, 3))}, {"W": [[1, 1]]}, {"W": [[1], [1]]}]}
    model["decoder"] = [{"W": np.ones((3, 2)), "b": 0, "activation": "tanh"}]
    find = ["optimum.loss", "elbow", "bottleneck", "d_z"]
    losses = [np.sum((X - (pca := PCA(k).fit(X)).inverse_transform(pca.transform(X))) ** 2) / 6 for k in (1, 2, 3)]
    moments = {"S": (X.T @ X).round(6), "mean": [f"{total:.1f}/6" for total in X.sum(axis=0)], "n": 6}
    for rules, points in (({"divisor": divisor}, {"data": X.round(6)}), ({"divisor": "1"}, moments)):
        results = solve({"conventions": rules, "given": points | model, "find": find})
        assert_close(results["optimum.loss"], losses[0])
        assert_close(results["elbow"], losses)
        assert (results["bottleneck"]["text"], results["d_z"]["exact"]) == ("undercomplete", "2")


def test_the_narrowest_of_the_widths_is_the_bottleneck(solve):
    results = solve({"given": {"widths": [4, 2, 5, 2, 4]}, "find": ["bottleneck"]})
    assert results["bottleneck"]["text"] == "undercomplete"


def test_every_error_under_noise_is_its_mean_over_corruptions(solve):
    """Errors are quadratic in the noise, so the four corners ±σ have the same mean as a Gaussian."""
    model, point = {"E": [0.5, 0.25], "D": [1, 3]}, np.array([1, 2])
    corners = point + np.array([[a, b] for a in (-0.5, 0.5) for b in (-0.5, 0.5)])
    squares = ((point - np.outer(corners @ model["E"], model["D"])) ** 2).mean(axis=0)
    results = solve({"given": {"data": point, "noise": 0.25, **model}, "find": ["entry_errors", "errors", "mse"]})
    assert_close(results["entry_errors"], squares)
    assert_close(results["errors"], squares.sum())
    assert_close(results["mse"], squares.mean())


@pytest.mark.parametrize("typed", [{"codes": 3}, {"mu": 3, "sigma": 1, "epsilon": 0}])
def test_a_part_inherits_typed_codes_as_in_the_first_release(solve, typed):
    """The reconstruction is (3, 3), so the loss is 2² + 4²."""
    part = {"given": {"data": [5, 7]}, "find": ["loss"]}
    assert_close(solve({"given": {"data": [1, 2], "D": [1, 1]} | typed, "parts": {"b": part}})["b.loss"], 20)


@pytest.mark.parametrize("given", [{"S": [[1, 4], [4, 100]]}, {"eigenvalues": [5, 3, 1]}])
def test_variances_that_are_not_standard_are_refused(refusal, given):
    problem = {"conventions": {"standardise": "n-1"}, "given": given, "find": ["explained"]}
    assert "correlation matrix" in refusal(problem)


def test_a_correlation_matrix_may_be_given(solve):
    problem = {"conventions": {"standardise": "n-1"}, "given": {"S": [[1, 0.4], [0.4, 1]]}, "find": ["eigenvalues"]}
    assert_close(solve(problem)["eigenvalues"], [1.4, 0.6])


def test_deviations_are_never_ignored(refusal):
    given = {"S": [[2, 1], [1, 2]], "mean": [1, 2], "deviations": [2, 3], "d_z": 1, "new_data": [3, 2]}
    assert "nothing is divided" in refusal({"given": given, "find": ["new.scores"]})


def test_a_new_point_is_restored_to_the_units_of_the_data(solve):
    """In standard units the point is (1, 0), and its foot on the diagonal is (½, ½)."""
    given = {"S": [[1, 0.4], [0.4, 1]], "mean": [1, 2], "deviations": [2, 3], "d_z": 1, "new_data": [3, 2]}
    results = solve({"conventions": {"standardise": "n"}, "given": given, "find": ["new.restored"]})
    assert_close(results["new.restored"], [2, 3.5])


def test_a_transposed_convolution_takes_a_given_code(solve):
    """Each entry of the code stamps the kernel, and the stamps add up."""
    given = {"code_shape": [2, 2], "codes": [[1, 2], [3, 4]], "decoder": [{"conv_transpose": 1, "W": [[1, 0], [2, 1]]}]}
    results = solve({"given": given, "find": ["reconstructions"]})
    assert_close(results["reconstructions"], [[1, 2, 0], [5, 9, 2], [6, 11, 4]])


@pytest.mark.parametrize(
    ("given", "objective"),
    [
        ({"loss": 2, "kl": 0.5, "kl_weight": 4}, "4"),
        ({"loss": 2, "penalty": 0.5}, "5/2"),
        ({"data": [1, 2], "sample": 3, "D": [1, 0]}, "8"),
        ({"data": [1, 2], "E": [1, 0], "D": [1, 0], "L1": 0.5, "weight_decay": 1}, "13/2"),
        ({"data": [1, 2], "E": [1, 0], "D": [1, 0], "sigma": 0.5, "noise": "sigma^2"}, "17/4"),
        ({"Sigma": [[2, -1], [-1, 3]], "S": "Sigma", "E": [1, 0], "D": [1, 0]}, "3"),
    ],
)
def test_givens_in_place_of_a_model(solve, given, objective):
    assert solve({"given": given, "find": ["objective"]})["objective"]["exact"] == objective


def test_a_part_with_other_data_keeps_the_model_and_redoes_its_formulas(solve):
    results = solve("""
        given: {data: [[1, 2], [-1, -2]], E: [1, 0], D: best_decoder}
        find: [D]
        parts:
          other: {given: {data: [[1, 3], [-1, -3]]}, find: [D]}
          held_out: {given: {data: [1, 5], D: main.D}, find: [loss]}
    """)
    assert [each["exact"] for each in results.values()] == [["1", "2"], ["1", "3"], "9"]


@pytest.mark.parametrize(
    ("problem", "line", "cause"),
    [
        ("given:\n  data: 1\n  reconstructions: 1.2\nfind: [bce]", 3, "1.2"),
        ("given:\n  mu: 0\n  variance: -1\nfind: [kl]", 3, "-1"),
        ("given:\n  data: [1, 2]\n  E: [1, 0, 0]\nfind: [codes]", 3, "2 entries"),
        ("given:\n  S: 1\n  encoder: [{W: 1, activation: relu}]\nfind: [repairs]", 3, "relu"),
        (GIVEN + "  l1: 1\nfind: [optimum]", 6, "no minimum"),
        ("given:\n  data: [[1, 0], [0, 1]]\nfind: [S]", 2, "centre"),
        (GIVEN + "find: [mse, grad_E]", 5, "entries: mean"),
        ("given:\n  data: [1, 2]\n  E: [1, 0]\n  D: transpose(E)\nfind: [grad_E]", 4, "tied"),
        ("symbols: [a]\ngiven:\n  S: [[a, 0], [0, 1]]\nfind: [eigenvalues]", 4, "symbols"),
        ("given:\n  S: [[1, 2], [2, 1]]\nfind: [rank]", 2, "negative eigenvalue"),
        (GIVEN + "  sigma: 0.5\nfind: [loss]", 5, "`noise`"),
        (GIVEN + "  layers[2].b: [0, 2]\nfind: [loss]", 5, "no bias"),
        ("given:\n  data: [1, 2]\n  widths: [3, 1, 3]\nfind: [parameters]", 3, "start with [2]"),
        (GIVEN + "  penalty: 1\nfind: [grad_E]", 6, "no gradient"),
        (GIVEN + "  l1: 1\n  penalty: 1\nfind: [loss]", 6, "make it 1.6"),
        (
            "given:\n  eigenvalues: [3, 1]\n  eigenvectors: [[1, 1], [1, 0]]\n  d_z: 2\nfind: [optimum.map]",
            3,
            "right angles",
        ),
        ("given:\n  data: [1, 2]\n  W: [[1, 1]]\n  E: W\n  D: Transpose(W)\nfind: [grad_E]", 5, "tied"),
        (GIVEN + "conventions: {centre: true}\nparts:\n  new: {given: {data: [5, 5]}, find: [codes]}", 7, "main.mean"),
        ("given:\n  data:\n    - 1 -2\n    - 3 -1\nfind: [n]", 3, "add commas"),
        (GIVEN + "  loss: 2.07\nfind: [codes]", 5, "make it 2.08"),
    ],
)
def test_what_has_no_answer_is_an_error_with_its_line(refusal, problem, line, cause):
    message = refusal(problem)
    assert message.startswith(f"p.yaml:{line}:")
    assert cause in message


AT_A_SPREAD = {"data": [1, 0], "mu": 0.2, "sigma": 1, "D": [2, 1]}
WITH_HEADS = {"data": 1, "mu_head": {"W": 2}, "log_variance_head": {"W": 0}, "D": 1, "epsilon": 0}


@pytest.mark.parametrize(
    ("given", "error", "gradient", "cause"),
    [
        ({"data": 0.5, "E": 1, "D": 1, "noise": 1}, "absolute", "layers[1].grad_out", "closed form"),
        (AT_A_SPREAD | {"noise": 5}, "squared", "grad_D", "this one is variational"),
        (WITH_HEADS | {"contraction": 1}, "squared", "mu_head.grad_W", "no Jacobian"),
        (WITH_HEADS | {"contraction": 1}, "squared", "grad_mu", "no Jacobian"),
        ({"data": 1, "E": 1, "D": 2, "codebook_loss": 2}, "squared", "grad_E", "needs a codebook"),
        (AT_A_SPREAD | {"layers[1].grad_out": [2, 2]}, "squared", "grad_sigma", "that of one draw"),
        (AT_A_SPREAD | {"layers[1].grad_out": [2, 2]}, "squared", "grad_D", "that of one draw"),
        (AT_A_SPREAD, "absolute", "grad_sigma", "needs `epsilon`"),
        (AT_A_SPREAD, "bce", "grad_log_variance", "needs `epsilon`"),
        (AT_A_SPREAD | {"mask": [1, 0]}, "squared", "grad_sigma", "beside a `mask`"),
    ],
)
def test_a_loss_with_no_closed_form_has_no_gradient(refusal, given, error, gradient, cause):
    assert cause in refusal({"format": 2, "given": given, "conventions": {"error": error}, "find": [gradient]})


@pytest.mark.parametrize("terms", [{"kl_terms": [1, 2]}, {"codebook_loss": 2, "commitment_loss": 1}])
def test_the_objective_has_the_terms_that_are_given(solve, terms):
    assert solve({"format": 2, "given": terms | {"loss": 1}, "find": ["objective"]})["objective"]["exact"] == "4"


def test_there_is_no_best_bias_where_there_is_no_best_model(refusal):
    given = {"data": [[1, 2], [3, 4]], "d_z": 1, "target": [[10, 10], [20, 20]]}
    assert "has a `target`" in refusal({"format": 2, "given": given, "find": ["optimum.layers[2].b"]})


def test_the_given_jacobians_of_one_unit_are_one_for_each_point(solve):
    """Their squared lengths are 2 and 8."""
    given = {"data": [[1, 2], [3, 1]], "d_z": 1, "contraction": 1, "jacobian": [[1, -1], [2, 2]]}
    assert solve({"given": given, "find": ["penalty"]})["penalty"]["exact"] == "5"


@pytest.mark.parametrize("sizes", [{"singular_values": [1, 4]}, {"explained": [0.2, 0.8]}])
def test_given_eigenvectors_are_put_in_order_with_their_sizes(solve, sizes):
    given = sizes | {"eigenvectors": [[1, 0], [0, 1]], "d_z": 1, "new_data": [3, 5]}
    assert solve({"given": given, "find": ["new.scores"]})["new.scores"]["exact"] == "5"


@pytest.mark.parametrize(("covariance", "cause"), [(2, "the code has width 2"), ([2, 3], "square")])
def test_a_given_posterior_must_fit_the_code(refusal, covariance, cause):
    given = {"mu": [1, 1], "variance": 1, "posterior.mu": [3, 1], "posterior.covariance": covariance}
    assert cause in refusal({"given": given, "find": ["elbo_gap"]})


def test_a_list_for_a_layer_of_one_unit_is_of_several_points(solve):
    given = {"E": [1, 1], "l1": 1, "layers[1].out": [1, 2, 3]}
    assert solve({"given": given, "find": ["penalty"]})["penalty"]["exact"] == "2"


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ({"kl_terms": [1, 2], "d_z": 1}, "kl"),
        ({"kl_terms": [1, 2], "d_z": 2, "data": [[1, 2], [3, 4]]}, "kl"),
        ({"scores": [1, 2], "d_z": 1, "S": [[2, 1], [1, 2]]}, "whitened"),
        ({"grad_mu": [1, 2, 3], "mu": [1, 0]}, "grad_mu"),
    ],
)
def test_a_flat_list_is_not_read_against_the_codes_width(refusal, given, asked):
    assert "with a row for each point" in refusal({"format": 2, "given": given, "find": [asked]})


def test_the_kl_terms_of_one_unit_are_averaged_over_their_rows(solve):
    assert solve({"given": {"kl_terms": [[1], [2]], "d_z": 1}, "find": ["kl"]})["kl"]["exact"] == "3/2"
