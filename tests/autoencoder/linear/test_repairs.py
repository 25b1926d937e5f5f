"""The linear families against NumPy, scikit-learn and long iteration."""

import mpmath
import numpy as np
import pytest
import sympy
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from helpers.common import GIVEN, assert_close, floats, tenths


def pinv(matrix):
    return np.linalg.pinv(matrix, 1e-10)


@pytest.mark.parametrize("seed", range(40))
def test_forward_pass_and_repairs_agree_with_numpy(solve, seed):
    draw = np.random.default_rng(seed)
    count, size, width = draw.integers(2, 7), draw.integers(1, 5), draw.integers(1, 5)
    X, E, D = tenths(draw, count, size), tenths(draw, width, size), tenths(draw, size, width)
    rules = {"entries": draw.choice(["sum", "mean"]), "points": draw.choice(["sum", "mean"])}
    rules |= {"centre": bool(draw.integers(2)), "factor": draw.choice([1, 0.5]), "divisor": draw.choice(["n", "n-1"])}
    first = draw.choice(["decoder", "encoder"])
    given = {"data": X, "E": E, "D": D, "repair_first": first}
    results = solve({"conventions": rules, "given": given, "find": ["reconstructions", "loss", "S", "rank", "repairs"]})

    seen = X - X.mean(axis=0) * rules["centre"]

    def loss():
        errors = getattr((seen - seen @ E.T @ D.T) ** 2, rules["entries"])(axis=1)
        return rules["factor"] * getattr(errors, rules["points"])()

    assert_close(results["reconstructions"], seen @ E.T @ D.T + X - seen)
    assert_close(results["loss"], loss())
    assert_close(results["S"], seen.T @ seen / (count - (rules["divisor"] == "n-1")))
    assert_close(results["rank"], np.linalg.matrix_rank(seen, 1e-9))
    for t in range(1, 5):
        if (first == "decoder") == (t % 2 == 1):
            D = np.linalg.lstsq(seen @ E.T, seen, rcond=1e-10)[0].T
        else:
            E = pinv(D)
        assert_close(results[f"repairs[{t}].E"], E, 1e-5)
        assert_close(results[f"repairs[{t}].D"], D, 1e-5)
        assert_close(results[f"repairs[{t}].loss"], loss())


@pytest.mark.parametrize("seed", range(15))
def test_spectrum_agrees_with_scikit_learn(solve, seed):
    draw = np.random.default_rng(seed)
    size = int(draw.integers(2, 7))
    X, width = tenths(draw, size + 4, size), int(draw.integers(1, size + 1))
    find = ["eigenvalues", "eigenvectors", "explained", "scores", "elbow", "optimum.loss"]
    results = solve(
        {"conventions": {"centre": True, "divisor": "n-1"}, "given": {"data": X, "d_z": width}, "find": find}
    )

    def least_loss(kept):
        model = PCA(kept).fit(X)
        return ((X - model.inverse_transform(model.transform(X))) ** 2).sum(axis=1).mean()

    pca = PCA().fit(X)
    assert_close(results["eigenvalues"], pca.explained_variance_)
    assert_close(results["eigenvectors"], pca.components_)
    assert_close(results["explained"], pca.explained_variance_ratio_)
    assert_close(results["scores"], pca.transform(X)[:, :width])
    assert_close(results["elbow"], [*map(least_loss, range(1, size + 1))])
    assert_close(results["optimum.loss"], least_loss(width))


def iterated_map(S, start):
    """The projection onto the rows of start × S^4000, at a precision that keeps every direction."""
    rows = sympy.Matrix(start) * sympy.Matrix(S)
    with mpmath.workdps(12_000):
        power, basis = mpmath.matrix(S) ** 4000, []
        for i in rows.T.rref()[1]:
            vector = power * mpmath.matrix([*map(int, rows.row(i))])
            for unit in basis:
                vector -= unit * (unit.T * vector)[0]
            basis.append(vector / mpmath.norm(vector))
        projection = sum((unit * unit.T for unit in basis), mpmath.zeros(len(S)))
    return np.array(projection.tolist(), dtype=float)


def sparse_case(seed):
    """Few small entries make singular matrices, ties and missed eigenvectors common."""
    draw = np.random.default_rng(seed)
    size = draw.integers(2, 5)
    X = draw.choice([0, 0, 0, 1, -1, 2], (draw.integers(2, 6), size))
    return X, draw.choice([0, 0, 1, -1], (draw.integers(1, size + 1), size))


@pytest.mark.parametrize("seed", range(50))
def test_derived_limit_agrees_with_long_iteration(solve, seed):
    X, start = sparse_case(seed)
    model = {"E": start} if seed % 2 else {"D": start.T, "repair_first": "encoder"}
    results = solve({"conventions": {"centre": False}, "given": {"data": X, **model}, "find": ["limit"]})
    projection = iterated_map((X.T @ X).tolist(), start.tolist())
    loss = ((X - X @ projection) ** 2).sum() / len(X)
    least = np.linalg.eigvalsh(X.T @ X / len(X))[::-1][len(start) :].sum()
    assert_close(results["limit.map"], projection)
    assert_close(results["limit.loss"], loss)
    assert results["limit.kind"]["text"] == ("minimum" if loss < least + 1e-9 else "saddle")


def test_the_sparse_cases_include_starts_that_miss_the_first_eigenvector():
    def misses(X, start):
        return np.allclose(start @ np.linalg.eigh(X.T @ X)[1][:, -1], 0) and start.any()

    assert sum(misses(*sparse_case(seed)) for seed in range(50)) >= 5


def test_the_textbook_problem(solve):
    results = solve(GIVEN + "find: [repairs, limit]")
    losses = [results[f"repairs[{t}].loss"]["decimal"] for t in range(5)]
    assert losses == ["2.080000", "1.369863", "1.101887", "1.026137", "1.006577"]
    assert [results[f"repairs[{t}].tangent"]["exact"] for t in (0, 2, 4)] == ["3/4", "3/16", "3/64"]
    assert results["limit.direction"]["exact"] == ["4/5", "3/5"]
    assert results["limit.rate"]["exact"] == "1/4"


def test_three_hundred_repairs_keep_their_digits(solve):
    results = solve(GIVEN + "find: ['repairs[300].loss', 'repairs[300].tangent * 4^150']")
    assert [each["decimal"] for each in results.values()] == ["1.000000", "0.750000"]


@pytest.mark.parametrize(
    ("E", "D", "kind"),
    [([1, 0], [1, 0], "none"), ([1.6, 1.2], [0.4, 0.3], "minimum"), ([-0.6, 0.8], [-0.6, 0.8], "saddle")],
)
def test_stationary_classes_the_start(solve, E, D, kind):
    results = solve({"given": {"S": [[2.92, 1.44], [1.44, 2.08]], "E": E, "D": D}, "find": ["stationary"]})
    assert results["stationary"]["text"] == kind


def test_real_data_at_width_eight(solve):
    X, E = load_digits().data, np.kron(np.eye(8), np.ones(8))
    np.savetxt("digits.csv", X, "%d", ",")
    given = {"data": {"file": "digits.csv"}, "E": E}
    results = solve({"conventions": {"centre": True}, "given": given, "find": ["repairs[10]", "eigenvalues", "limit"]})
    seen = X - X.mean(axis=0)
    for _ in range(5):
        D = np.linalg.lstsq(seen @ E.T, seen, rcond=None)[0].T
        E = pinv(D)
    variances = np.linalg.eigvalsh(seen.T @ seen / len(X))[::-1]
    assert_close(results["repairs[10].E"], E)
    assert_close(results["repairs[10].loss"], ((seen - seen @ E.T @ D.T) ** 2).sum() / len(X))
    assert_close(results["eigenvalues"], variances)
    assert_close(results["limit.loss"], variances[8:].sum())
    assert floats(results["limit.map"]).shape == (64, 64)


@pytest.mark.parametrize(("E", "D"), [([1, 0], [1, 0]), ([1, 0], [1, 0.5])], ids=["best encoder", "best decoder"])
def test_a_start_is_not_stationary_while_one_half_can_improve(solve, E, D):
    """In the first E is D⁺, and in the second D is S Eᵀ / E S Eᵀ. Neither lies along an eigenvector."""
    results = solve({"given": {"S": [[2, 1], [1, 2]], "E": E, "D": D}, "find": ["stationary"]})
    assert results["stationary"]["text"] == "none"


def test_a_repair_in_symbols_says_where_it_holds(ae, write):
    """At a = 1 the two units are one, and half of the variance is lost."""
    problem = "symbols: [a]\ngiven: {S: [[1, 0], [0, 1]], E: [[1, a], [a, 1]]}\nfind: ['repairs[1].loss']"
    assert "has an inverse" in " ".join(ae("solve", write(problem)).out.split())
    assert "has an inverse" not in " ".join(ae("solve", write(problem.replace("[a, 1]", "[0, 1]"))).out.split())
