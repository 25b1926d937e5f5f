"""`ae variants`, read back by another YAML reader and recomputed in NumPy."""

import os
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
import yaml

from helpers.common import BUNDLED, GIVEN

REPAIRS = GIVEN + "find: [loss, 'repairs[1]', limit]\n"


def read(folder="class"):
    return [yaml.load(path.read_text("utf-8"), yaml.BaseLoader) for path in sorted(Path(folder).iterdir())]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def variants(ae, write):
    def draw(problem, count):
        run = ae("variants", write(problem), "-n", count, "--seed", 7, "-o", "class")
        assert run.status == 0, run.err
        return read()

    return draw


def test_two_hundred_differ_and_agree_with_numpy(ae, variants):
    drawn = variants(REPAIRS, 200)
    assert len({str(each["given"]) for each in drawn}) == len({str(each["answers"]) for each in drawn}) == 200
    for each in drawn:
        X = np.array(each["given"]["data"], dtype=float)
        assert np.allclose(X, X.round(2))
        assert np.allclose(X.sum(axis=0), 0)
        decoder = np.linalg.lstsq(X[:, :1], X, rcond=None)[0]
        expected = [(X[:, 1] ** 2).mean(), *decoder[0], ((X - X[:, :1] @ decoder) ** 2).sum() / 4]
        printed = [float(Fraction(text)) for answer in each["answers"].values() for text in np.ravel(answer)]
        assert printed == pytest.approx([*expected, np.linalg.eigvalsh(X.T @ X / 4)[0]], abs=1e-6)
    assert ae("check", "class").status == 0


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_every_bundled_problem_gives_a_class(ae, path):
    """AE_FUZZ=10 makes it a class of thirty."""
    count = min(3 * int(os.environ.get("AE_FUZZ", "1")), 30)
    assert ae("variants", path, "-n", count, "--seed", 1, "-o", "class").status == 0
    assert len(read()) == count
    assert ae("check", "class").status == 0
    assert f"kept the {count} there" in ae("variants", path, "--seed", 1, "-o", "class").out


@pytest.mark.parametrize(
    "half",
    [
        [[1, 2], [2.2, 0.4]],
        [[3, 6, 6], [4, 2, -4], [2, -2, 1]],
        [[4, 4, 4, 4], [3, -3, 3, -3], [2, 2, -2, -2], [1, -1, -1, 1]],
        [[2, 4, 4], [2, 1, -2]],
        [[2, 4, 4], [2, 1, -2], [2, -2, 1]],
    ],
    ids=["2d", "3d", "4d", "singular", "tied"],
)
def test_friendly_data_keeps_a_rational_spectrum_with_its_rank_and_ties(variants, half):
    def spectrum(rows):
        X = sympy.Matrix(np.vectorize(Fraction)(np.array(rows, dtype=str)))
        return sorted((X.T * X).eigenvects(), key=lambda each: each[0])

    data = np.vstack([half, -np.array(half)])
    pattern = [(value == 0, count) for value, count, _ in spectrum(data)]
    for each in variants({"given": {"data": data}, "find": ["S"]}, 12):
        found = spectrum(each["given"]["data"])
        assert [(value == 0, count) for value, count, _ in found] == pattern
        assert all(
            value.is_Rational and (count > 1 or vectors[0].norm().is_Rational) for value, count, vectors in found
        )


def test_binary_stays_binary_and_probabilities_stay_inside(variants):
    given = {"data": [1, 0, 1], "reconstructions": [0.9, 0.2, 0.6]}
    for each in variants({"given": given, "find": ["bce"], "vary": dict.fromkeys(given, "friendly")}, 20):
        assert set(each["given"]["data"]) <= {"0", "1"}
        assert all(0 < float(entry) < 1 for entry in each["given"]["reconstructions"])


@pytest.mark.parametrize(
    ("data", "noisy", "corrupt"),
    [
        ([1, -1, 2], [1, 0, 2], lambda x: x * [1, 0, 1]),
        ([1, -1, 2], [1.5, -1, 1.8], lambda x: x + np.array([0.5, 0, -0.2])),
        ([1, 0, 1, 1], [1, 1, 0, 1], lambda x: np.array([x[0], 1 - x[1], 1 - x[2], x[3]])),
    ],
)
def test_corrupted_inputs_follow_the_points(variants, data, noisy, corrupt):
    weights = [1, 10, 100, 1000][: len(data)]
    for each in variants({"given": {"data": data, "corrupted": noisy, "E": weights}, "find": ["codes"]}, 4):
        x = np.array(each["given"]["data"], dtype=float)
        assert float(Fraction(each["answers"]["codes"])) == pytest.approx(corrupt(x) @ weights)


def test_the_same_relus_stay_active_and_requirements_hold(variants):
    W = np.array([[1, -1], [-1, 0.5]])
    given = {"data": [2, 1], "encoder": [{"W": W, "activation": "relu"}]}
    problem = {"given": given, "find": ["sum(codes)"], "vary": {"data": {"from": -9, "to": 9}}}
    for each in variants(problem | {"require": ["data[1,2] < 0"]}, 8):
        x = np.array(each["given"]["data"], dtype=float)
        assert np.sign(W @ x).tolist() == [1, -1]
        assert x[1] < 0


@pytest.mark.parametrize(
    ("more", "line", "cause"),
    [
        ("require: [loss < 0]", 6, "meet `loss < 0`"),
        ("statement: The first point is (1, 2).", 6, "{{data}}"),
        ("remarks: The loss is 2.08.", 6, "{{loss}}"),
        ("vary: {noise: [1, 2]}", 6, "not given"),
        ("vary: {E: [[1, 1], [2, 1]]}", 6, "differ"),
    ],
)
def test_what_cannot_be_drawn_is_refused(refusal, more, line, cause):
    message = refusal(REPAIRS + more, "variants", "-n", 5, "--seed", 1, "-o", "class")
    assert f"p.yaml:{line}:" in message
    assert cause in message
    assert not Path("class").exists()


def test_a_new_student_changes_nobody_else(ae, write):
    def draw(students, folder):
        roster = write("\n".join(["Student", *students]), "roster.csv")
        assert ae("variants", write(REPAIRS), "--roster", roster, "--seed", "x", "-o", folder).status == 0
        return contents(folder)

    students = [f"s{number}" for number in range(20)]
    before = draw(students[:12], "a")
    assert draw(students, "a") == draw(students, "at once")
    assert before.items() < draw(["new", *reversed(students)], "a").items()


def test_variants_handed_out_are_never_replaced(ae, write, variants):
    variants(REPAIRS, 3)
    before = contents("class")
    assert "seed `7`" in ae("variants", "p.yaml", "-n", 4, "--seed", 8, "-o", "class").err
    changed = write(REPAIRS.replace("E: [1, 0]", "E: [1, 1]"))
    assert "has changed" in ae("variants", changed, "-n", 4, "--seed", 7, "-o", "class").err
    assert contents("class") == before


def test_an_id_is_never_a_path(ae, write):
    students = ["../up", "/root", "a/b", "a_b", "007", "é"]
    roster = write("\n".join(["student", *students]), "roster.csv")
    ae("variants", write(REPAIRS), "--roster", roster, "--seed", 1, "-o", "class")
    ae("key", "class", "--worksheet", "--split", "-o", "sheets/w.md")
    assert {each["variant"]["student"] for each in read()} == set(students)
    assert len(list(Path("sheets").glob("*.md"))) == len(students)
    assert {path.name for path in Path().iterdir()} == {"p.yaml", "roster.csv", "class", "sheets"}


def test_a_given_matrix_never_becomes_a_multiple_of_the_identity(variants):
    problem = "given: {S: [[2, 1], [1, 2]], power_start: [1, -1], power_steps: 2}\nvary: {S: friendly}\nfind: [power]"
    for each in variants(problem, 6):
        assert np.ptp(np.linalg.eigvalsh(np.array(each["given"]["S"], dtype=float))) > 0


def test_no_variant_has_givens_that_contradict_each_other(ae, variants):
    """The first eigenvalue is 18, which no total below that can hold."""
    given = {"n": 8, "d_x": 3, "total_variance": 24, "singular_values[1]": 12}
    problem = {
        "format": 2,
        "given": given,
        "find": ["explained[1]"],
        "vary": {"total_variance": {"from": 10, "to": 40}},
    }
    assert all(int(each["given"]["total_variance"]) >= 18 for each in variants(problem, 15))


@pytest.mark.parametrize("asked", ["loss", "E"])
def test_descent_that_settles_in_the_original_does_not_run_away_in_a_variant(variants, asked):
    given = {"data": [[1, 2], [3, 1]], "E": [0.5, 0.25], "D": [1, 0.5], "learning_rate": 0.07}
    for each in variants({"given": given, "find": [f"descent[3].{asked}"]}, 12):
        X, E, D = np.array(each["given"]["data"], dtype=float), np.array(given["E"]), np.array(given["D"])
        start = ((np.outer(X @ E, D) - X) ** 2).sum()
        for _ in range(3):
            missed = np.outer(X @ E, D) - X
            E, D = E - 0.07 * (missed @ D) @ X, D - 0.07 * (X @ E) @ missed
        assert ((np.outer(X @ E, D) - X) ** 2).sum() < start if asked == "loss" else abs(E).max() <= 10


def test_measurements_stay_near_their_size(variants):
    heights = [[170, 65], [160, 55], [180, 80], [175, 70], [165, 60]]
    for each in variants({"conventions": {"centre": True}, "given": {"data": heights}, "find": ["mean", "S"]}, 20):
        X = np.array(each["given"]["data"], dtype=float)
        assert (X.min(axis=0) > [150, 45]).all()
        assert (X.max(axis=0) < [215, 110]).all()


def test_correlations_stay_correlations(variants):
    problem = {"given": {"S": [[1, -0.6], [-0.6, 1]]}, "vary": {"S": "friendly"}, "find": ["eigenvalues"]}
    for each in variants(problem, 20):
        S = np.array(each["given"]["S"], dtype=float)
        assert (np.diag(S) == 1).all()
        assert -1 < S[0, 1] == S[1, 0] < 0


def test_a_small_target_stays_small(variants):
    given = {"codes": [[0.1, 0.8], [0.3, 0.6]], "sparsity_target": 0.05, "sparsity_weight": 3}
    drawn = variants({"given": given, "vary": {"sparsity_target": "friendly"}, "find": ["penalty"]}, 12)
    assert max(float(each["given"]["sparsity_target"]) for each in drawn) < 0.25


def test_no_error_lands_on_a_threshold_that_the_original_s_are_clear_of(variants):
    given = {"new_data": [[3, 3.2], [2, -1]], "E": [0.5, 0.5], "D": [1, 1], "threshold": 0.5}
    problem = {"given": given, "vary": {"new_data": "friendly"}, "find": ["new.errors", "new.anomalies"]}
    for each in variants(problem, 12):
        assert not any(np.isclose((a - b) ** 2 / 2, 0.5) for a, b in np.array(each["given"]["new_data"], dtype=float))


CHOICE = "given: {S: [[5, 2], [2, 2]]}\nvary: {S: friendly}\nfind: [eigenvalues]\n"
CHOICE += "discuss: [{id: share, ask: The first explains, options: [less than half, most], answer: most}]\n"


def test_a_right_option_that_rounds_a_changing_value_is_refused(refusal):
    """The first eigenvalue is 6 of 7."""
    message = refusal(CHOICE.replace("most", "about 86%"), "variants", "-n", 4, "--seed", 1, "-o", "class")
    assert "this option types out the value" in message


@pytest.mark.parametrize(("held", "is_said"), [("", True), ("require: ['explained[1] > 0.5']", False)])
def test_a_right_option_that_nothing_holds_is_pointed_out(ae, write, held, is_said):
    run = ae("variants", write(CHOICE + held), "-n", 4, "--seed", 1, "-o", "class")
    assert ("the right option of `share`" in run.out) == is_said
