"""The corners of the rules: clamps, kinks, near equality, free choices, and what a variant keeps."""

from math import log
from pathlib import Path

import pytest
import yaml

from helpers.common import GIVEN, assert_close

CLAMPED = {"error": "bce", "clamp": 0.1}


def test_a_clamped_entry_has_no_gradient(solve):
    """x̂ is D. The clamp holds 0.05 and 0.95 still, and at 0.5 the slope of −ln x̂ is −2."""
    given = {"data": [1, 0, 1], "E": [1, 0, 0], "D": [0.05, 0.95, 0.5]}
    results = solve({"conventions": CLAMPED, "given": given, "find": ["loss", "grad_D"]})
    assert_close(results["loss"], -log(0.1 * 0.1 * 0.5))
    assert_close(results["grad_D"], [0, 0, -2])


def test_the_clamp_holds_a_sigmoid_too(solve):
    """sigmoid(−5) is held at 0.1. At sigmoid(0) the gradient is x̂ − x."""
    given = {"data": [1, 1], "E": [1, 0], "decoder": [{"W": [[0], [0]], "b": [-5, 0], "activation": "sigmoid"}]}
    results = solve({"conventions": CLAMPED, "given": given, "find": ["loss", "layers[2].grad_b"]})
    assert_close(results["loss"], -log(0.1 * 0.5))
    assert_close(results["layers[2].grad_b"], [0, -0.5])


def test_the_cross_entropy_is_taken_after_the_mean_is_added_back(solve):
    """x̂ is sigmoid(0) + 0.25 for each point, and one point of the four is 1."""
    given = {"data": [[1], [0], [0], [0]], "E": 1, "decoder": [{"W": 0, "activation": "sigmoid"}]}
    results = solve({"conventions": {"centre": True}, "given": given, "find": ["bce"]})
    assert_close(results["bce"], -(log(0.75) + 3 * log(0.25)) / 4)


def test_l1_does_not_pull_on_a_code_of_zero(solve):
    """With D = 0 only the penalty reaches E: 0.5 × sign(z) × x, for z = (0, 1)."""
    given = {"data": [1, 2], "E": [[2, -1], [1, 0]], "D": [[0, 0], [0, 0]], "l1": 0.5}
    assert_close(solve({"given": given, "find": ["grad_E"]})["grad_E"], [[0, 0], [0.5, 1]])


@pytest.mark.parametrize(("E", "D"), [([1, 0], [1, 0]), ([1, 0], [1, 0.5])], ids=["best encoder", "best decoder"])
def test_a_start_is_not_stationary_while_one_half_can_improve(solve, E, D):
    """In the first E is D⁺, and in the second D is S Eᵀ / E S Eᵀ. Neither lies along an eigenvector."""
    results = solve({"given": {"S": [[2, 1], [1, 2]], "E": E, "D": D}, "find": ["stationary"]})
    assert results["stationary"]["text"] == "none"


@pytest.mark.parametrize(("widths", "width"), [([6, 2, 4, 2, 6], "4"), ([6, 2, 4, 3, 6], "2")])
def test_the_code_is_the_middle_of_symmetric_widths_and_else_the_narrowest(solve, widths, width):
    assert solve({"given": {"widths": widths}, "find": ["d_z"]})["d_z"]["exact"] == width


def test_values_that_differ_within_300_places_are_told_apart(solve):
    """Newton's steps come down to √2 from above, and each squares (x − √2) / (x + √2).

    That starts at 0.075, so after eight steps the gap is about 1e-288, though no value on the way is small.
    """
    steps = {f"x{i + 1}": f"(x{i} + 2 / x{i}) / 2" for i in range(8)}
    find = [{"is_equal": "x8 == sqrt(2)"}, {"is_larger": "x8 > sqrt(2)"}]
    results = solve({"given": {"x0": "sqrt(2.7)", **steps}, "find": find})
    assert (results["is_equal"]["text"], results["is_larger"]["text"]) == ("false", "true")


def test_values_that_are_taken_as_equal_are_said_to_be(ae, write):
    run = ae("solve", write({"find": [{"euler": "atan(1/2) + atan(1/3) == pi/4"}]}), "--format", "json")
    assert '"true"' in run.out and "cannot be told apart at 300 places" in run.out


TIED = "given: {S: [[4, 0], [0, 1]], E: [1, 1], tied: true}\n"
UNTIED = "given: {S: [[4, 0], [0, 1]], d_z: 1}\n"
SPHERE = "given: {data: [[5, 0], [-5, 0], [0, 5], [0, -5]], d_z: 1}\n"


@pytest.mark.parametrize(
    ("given", "answers", "status"),
    [
        (UNTIED, "optimum.E: [2, 0], optimum.D: [1/2, 0]", 0),
        (TIED, "optimum.E: [2, 0], optimum.D: [1/2, 0]", 1),
        (TIED, "optimum.E: [-1, 0], optimum.D: [-1, 0]", 0),
        (GIVEN, "eigenvectors: [[3/5, 4/5], [4/5, -3/5]]", 1),
        (SPHERE, "scores: [3, -3, 4, -4]", 0),
        (SPHERE, "scores: [3, 4, -3, -4]", 1),
        (SPHERE, "optimum.map: [[1/2, 1/2], [1/2, 1/2]]", 0),
        # It loses 4 × (1/2)², as the optimum loses 1, but no code of width one has a map of rank two.
        (UNTIED, "optimum.map: [[1/2, 0], [0, 1]]", 1),
    ],
)
def test_a_free_choice_has_its_bounds(ae, write, given, answers, status):
    assert ae("check", write(f"{given}answers: {{{answers}}}")).status == status


@pytest.mark.parametrize(
    "problem",
    [
        pytest.param({"given": {"mu": 0, "sigma": 1}, "answers": {"kl": 0}}, id="the prior itself"),
        pytest.param({"given": {"d_x": 1, "levels": 243, "code_levels": 3}, "answers": {"min_d_z": 5}}, id="3^5"),
    ],
)
def test_a_second_route_accepts_a_value_on_its_bound(ae, write, problem):
    assert ae("check", write(problem)).status == 0


@pytest.fixture
def only_draw(ae, write):
    """The option for `name` that is drawn, which must be the only one that can be."""

    def drawn(problem, name, options):
        path = write(problem | {"vary": {name: options}})
        too_many = ae("variants", path, "-n", 2, "--seed", 1, "-o", "class")
        assert too_many.status == 2 and "no further one can be drawn" in too_many.err
        run = ae("variants", path, "-n", 1, "--seed", 1, "-o", "class")
        assert run.status == 0, run.err
        (variant,) = Path("class").iterdir()
        return yaml.safe_load(variant.read_text("utf-8"))["given"][name]

    return drawn


def test_a_variant_has_zeros_just_where_the_original_has(only_draw):
    problem = {"given": {"data": [0, 1]}, "find": ["mean"]}
    assert only_draw(problem, "data", [[2, 3], [0, 0], [2, 0], [0, 5]]) == [0, 5]


def test_a_variant_keeps_a_word_answer(only_draw):
    problem = {"given": {"d_x": 6, "d_z": 2}, "find": ["bottleneck", "d_z"]}
    assert only_draw(problem, "d_z", [3, 6, 9]) == 3


def test_a_variant_keeps_its_answers_apart(only_draw):
    problem = {"given": {"d_x": 6, "d_z": 2}, "find": ["d_x", "d_z"]}
    assert only_draw(problem, "d_z", [6, 4]) == 4


def test_no_slip_lands_on_a_variants_right_answer(only_draw):
    """At d_z = 6 the ratio is the same upside down."""
    problem = {"given": {"d_x": 6, "d_z": 2}, "find": ["compression"]}
    assert only_draw(problem, "d_z", [6, 3]) == 3


def test_a_variant_drops_the_same_directions(only_draw):
    """A decay of 2 drops the direction of variance 1, and one of 0.25 does not."""
    problem = {"given": {"S": [[9, 0], [0, 1]], "d_z": 2, "weight_decay": 0.5}, "find": ["optimum.objective"]}
    assert only_draw(problem, "weight_decay", [2, 0.25]) == 0.25


def test_a_variant_keeps_a_tie(only_draw):
    problem = {"given": {"S": [[2, 0], [0, 2]]}, "find": ["eigenvalues"]}
    assert only_draw(problem, "S", [[[5, 0], [0, 3]], [[3, 0], [0, 3]]]) == [[3, 0], [0, 3]]


def test_a_requirement_on_a_list_is_one_on_every_entry(only_draw):
    problem = {"given": {"data": [1, 2]}, "find": ["mean"], "require": ["mean > 0"]}
    assert only_draw(problem, "data", [[3, -4], [-3, -4], [3, 4]]) == [3, 4]
