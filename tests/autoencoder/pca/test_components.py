"""Standardising, singular values, new points and the power method, against scikit-learn, SciPy and NumPy."""

import numpy as np
import pytest
from scipy.linalg import svd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from helpers.common import assert_close, floats, tenths
from helpers.keys import assert_is_sound


def assert_close_but_for_signs(result, expected):
    """Column by column."""
    ours = floats(result).reshape(expected.shape)
    np.testing.assert_allclose(ours * np.sign((ours * expected).sum(axis=0)), expected, atol=2e-6)


@pytest.mark.parametrize("seed", range(6))
def test_a_pipeline_agrees_with_scikit_learn(ae, write, solve, seed):
    draw = np.random.default_rng(seed)
    X, new = tenths(draw, 6, 3) * [1, 10, 100] + 3, tenths(draw, 2, 3)
    X, is_standardised = X.round(3), seed % 2 == 0
    rules = ({"standardise": "n"} if is_standardised else {"centre": True}) | {"divisor": "n-1"}
    given = {"data": X, "E": "eigenvectors[1:2]", "tied": True, "new_data": new, "explained_target": 0.9}
    given["threshold"] = "mean(errors) + 0.5 * sample_std(errors)"
    find = ["whitened", "cumulative", "min_components", "restored", "errors", "anomalies", "new.scores", "new"]
    problem = {"conventions": rules, "given": given, "find": [*find, "optimum.reconstructions"]}
    results, scaler = solve(problem), StandardScaler(with_mean=is_standardised, with_std=is_standardised).fit(X)
    Z, fresh = scaler.transform(X), scaler.transform(new)
    pca = PCA(2).fit(Z)
    errors, new_errors = (((each - pca.inverse_transform(pca.transform(each))) ** 2).sum(axis=1) for each in (Z, fresh))
    assert_close_but_for_signs(results["whitened"], PCA(2, whiten=True).fit_transform(Z))
    assert_close_but_for_signs(results["new.scores"], pca.transform(fresh))
    assert_close(results["cumulative"], PCA().fit(Z).explained_variance_ratio_.cumsum())
    assert_close(results["min_components"], PCA(0.9).fit(Z).n_components_)
    assert_close(results["optimum.reconstructions"], pca.inverse_transform(pca.transform(Z)))
    assert_close(results["restored"], scaler.inverse_transform(pca.inverse_transform(pca.transform(Z))))
    assert_close(results["new.errors"], new_errors)
    threshold = errors.mean() + 0.5 * errors.std(ddof=1)
    assert_close(results["anomalies"], errors > threshold)
    assert_close(results["new.anomalies"], new_errors > threshold)
    if seed < 2:
        assert_is_sound(ae, write, problem)


@pytest.mark.parametrize("first_is_uncorrelated", [False, True])
def test_many_standardised_columns_agree_with_scikit_learn(solve, first_is_uncorrelated):
    X = np.tile(tenths(np.random.default_rng(1), 30, 22), (2, 1))
    if first_is_uncorrelated:
        X[:, 0] = np.repeat([1, -1], 30)
    results = solve({"conventions": {"standardise": "n"}, "given": {"data": X}, "find": ["S", "eigenvectors"]})
    assert [row[at] for at, row in enumerate(results["S"]["exact"])] == ["1"] * 22
    assert_close(results["S"], np.corrcoef(X.T))
    directions = PCA().fit(StandardScaler().fit_transform(X)).components_
    assert_close(results["eigenvectors"], [row * np.sign(max(row, key=abs)) for row in directions])


def test_new_points_with_only_a_mean_and_S(ae, write, solve):
    """Less the mean the point is (3, 1), and the first eigenvector is (1, 1)/√2."""
    given = {"mean": [1, 1], "S": [[2, 1], [1, 2]], "d_z": 1, "new_data": [4, 2]}
    problem = {"given": given, "find": ["new.scores", "new.reconstructions", "new.errors"]}
    assert [each["exact"] for each in solve(problem).values()] == ["2*sqrt(2)", ["3", "3"], "2"]
    assert_is_sound(ae, write, problem)


def test_new_points_never_get_the_old_points_codes(refusal):
    given = {"data": [1, 2], "codes": 3, "D": [1, 1], "new_data": [5, 5]}
    assert "encoder" in refusal({"given": given, "find": ["new.errors"]})


@pytest.mark.parametrize("shape", [(2, 3), (4, 2), (3, 3)])
def test_singular_values_agree_with_scipy(ae, write, solve, shape):
    X = tenths(np.random.default_rng(sum(shape)), *shape)
    problem = {"conventions": {"centre": False, "divisor": "n-1"}, "given": {"data": X}}
    problem["find"] = ["singular_values", "left_vectors", "eigenvectors"]
    results, (_, values, _) = solve(problem, "--places", 10), svd(X)
    assert_close(results["singular_values"], values)
    left, right = floats(results["left_vectors"]), floats(results["eigenvectors"])[: len(values)]
    np.testing.assert_allclose(left.T * values @ right, X, atol=1e-8)
    assert_is_sound(ae, write, problem)


def test_singular_values_alone_give_the_shares(ae, write, solve):
    problem = {
        "given": {"singular_values": [1, 4, 2], "explained_target": "20/21"},
        "find": ["explained", "min_components"],
    }
    assert [each["exact"] for each in solve(problem).values()] == [["16/21", "4/21", "1/21"], "2"]
    assert_is_sound(ae, write, problem)


@pytest.mark.parametrize(
    ("answers", "holds"),
    [
        ({"left_vectors": [[-1, 0], [0, 1]]}, True),
        ({"left_vectors": [[-1, 0], [0, 1]], "eigenvectors[1]": [0, -1]}, True),
        ({"left_vectors": [[-1, 0], [0, -1]], "eigenvectors[1]": [0, -1]}, True),
        ({"left_vectors": [[1, 0], [0, 1]], "eigenvectors[1]": [0, -1]}, False),
        ({"optimum.codes": [6, 0]}, True),
        ({"optimum.codes": [6, 1]}, False),
        ({"optimum.codes": [-3, 0], "optimum.E": [0, -1]}, True),
        ({"optimum.codes": [3, 0], "optimum.E": [0, -1]}, False),
    ],
)
def test_signs_are_judged_together(ae, write, answers, holds):
    problem = {"conventions": {"centre": False}, "given": {"data": [[0, 3], [2, 0]], "d_z": 1}, "answers": answers}
    assert ae("check", write(problem)).status == (0 if holds else 1)


@pytest.mark.parametrize("normalise", ["length", "largest"])
@pytest.mark.parametrize("seed", range(3))
def test_the_power_method_agrees_with_numpy(ae, write, solve, seed, normalise):
    draw = np.random.default_rng(seed)
    A, v = tenths(draw, 3, 3), tenths(draw, 3)
    problem = {"conventions": {"normalise": normalise}, "given": {"power_matrix": A, "power_start": v}}
    results = solve(problem | {"find": ["power", "power[40]"]})
    for step in range(1, 41):
        w = A @ v
        largest = w[np.abs(w).argmax()]
        v = w / (np.linalg.norm(w) if normalise == "length" else largest)
        if step in (1, 2, 3, 40):
            assert_close(results[f"power[{step}].vector"], v)
            assert_close(results[f"power[{step}].value"], v @ A @ v if normalise == "length" else largest)
    assert_is_sound(ae, write, problem | {"find": ["power"]})


@pytest.mark.parametrize(
    ("rules", "given", "question", "cause"),
    [
        ({"standardise": True}, {}, "S", "`n-1`"),
        ({"standardise": "n", "centre": False}, {}, "S", "`centre`"),
        ({"standardise": "n"}, {"data": [[1, 2], [1, 3]]}, "S", "column 1"),
        ({"standardise": "n", "error": "bce"}, {"E": [1, 0], "D": [0, 0]}, "loss", "standard units"),
        ({}, {}, "deviations", "standardise"),
        ({"centre": True}, {"data": [[1, 2], [2, 4]]}, "whitened", "d_z: 1"),
        ({"centre": True}, {"explained_target": 95}, "min_components", "95%"),
        ({}, {"power_matrix": [[0, 1], [0, 0]], "power_start": [1, 0]}, "power", "is 0"),
        ({"centre": True}, {"power_start": [1, 0, 0]}, "power", "2 × 2"),
    ],
)
def test_what_is_unclear_is_refused(refusal, rules, given, question, cause):
    assert cause in refusal(
        {"conventions": rules, "given": {"data": [[1, 0], [0, 0.5], [0, 1]]} | given, "find": [question]}
    )


def test_the_other_divisor_is_named_and_then_carried(marked):
    """The offsets are ±1 and ±2, so over n − 1 the deviations are √2 and 2√2."""
    problem = {
        "conventions": {"standardise": "n-1"},
        "given": {"data": [[0, 0], [2, 4]]},
        "find": ["deviations", "standardised"],
    }
    answers = marked(problem, {"deviations": "1, 2", "standardised": "-1 -1; 1 1"})
    assert "over n, not n − 1" in answers["deviations"]["note"]
    assert answers["standardised"]["verdict"] == "carried"


def test_a_new_point_about_the_training_mean(solve):
    results = solve("""
        conventions: {centre: true}
        given: {data: [[1, 1], [3, 3]], E: [1, 1]}
        parts:
          new: {conventions: {centre: false}, given: {data: (5, 5) - main.mean}, find: [codes]}
    """)
    assert results["new.codes"]["exact"] == "6"
