"""Whatever solves has a key, and its working can be followed."""

import re
from pathlib import Path

import pytest

from ae_cli.explain.walk import Walk
from ae_cli.graph.working import Line
from ae_cli.numeric.precision import proved
from ae_cli.problem.load import load
from ae_cli.problem.solution import Solution

from helpers.common import BUNDLED, GIVEN
from helpers.keys import assert_can_be_followed, assert_steps_are_true, document, in_full, undefined_symbols
from helpers.random_networks import Network
from helpers.random_problems import linear_problem


@pytest.mark.parametrize("seed", range(6))
def test_random_linear_problems(ae, write, seed):
    path = write(linear_problem(seed))
    assert_can_be_followed(ae, path)
    assert proved(assert_steps_are_true, path)


@pytest.mark.parametrize("seed", range(400, 410))
def test_random_networks(ae, write, seed):
    network = Network(seed)
    gradients = [f"{address[:-1]}grad_{address[-1]}" for address in network.weights]
    path = write(network.problem(["objective", *gradients, "descent"]))
    assert_can_be_followed(ae, path)
    assert proved(assert_steps_are_true, path)


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_bundled_problems_define_their_symbols(path):
    assert not proved(undefined_symbols, path)


@pytest.mark.parametrize("product", ["Wx", "xW"])
@pytest.mark.parametrize("count", [1, 3])
def test_the_contraction_gradient_has_a_formula_at_any_depth(ae, write, product, count):
    weights = [[[0.5, -0.2], [0.1, 0.4]], [[0.3, 0.7], [-0.6, 0.2]], [[0.9, 0.1], [0.2, -0.5]]]
    layers = [{"W": W, "activation": name} for W, name in zip(weights, ["tanh", "linear", "sigmoid"], strict=True)]
    given = {"data": [[1, 2], [0, 1], [2, -1]][:count], "encoder": layers, "D": "identity(2)", "contraction": 2}
    path = write(
        {"conventions": {"product": product}, "given": given, "find": ["layers[1].grad_W", "layers[2].grad_W"]}
    )
    assert_can_be_followed(ae, path)
    assert proved(assert_steps_are_true, path)
    solution = Solution(load(path))
    steps = Walk(solution.graph).steps_to(question.target.key for question in solution.all_questions)
    assert all(item.formula for step in steps for item in step.items if isinstance(item, Line))


@pytest.mark.parametrize(
    "problem",
    [
        "given: {S: [[2, 1, 0], [1, 3, 1], [0, 1, 5]], E: [1, 0, 0]}\nfind: [limit, limit.direction]",
        "conventions: {error: bce, clamp: 0.1}\n"
        "given: {data: [1, 0, 0.5], E: [1, 1, 0], D: [0.95, 0.5, 0.25]}\nfind: [grad_E]",
        "conventions: {error: bce}\ngiven: {data: [1, 0], E: [1, 1], D: [1, 0.5]}\nfind: [grad_E]",
        "conventions: {product: xW, points: sum, divisor: 1}\n"
        "given: {S: [[2, 1], [1, 3]], encoder: [{W: [[1, 2], [0, 1]]}, {W: [[1], [2]]}], D: [1, 1]}\n"
        "find: ['layers[1].grad_W', 'layers[2].grad_W', grad_D, loss]",
        "conventions: {centre: true}\n"
        "given: {data: [[1, 2], [3, 0]], corrupted: [[1, 0], [3, 0]], E: [1, 1], D: [1, 0]}\nfind: [loss, grad_E]",
        "given: {S: [[2, 1, 0], [1, 3, 1], [0, 1, 5]], E: [[1, 0, 0], [0, 1, 0]], D: [[1, 0], [0, 1], [0, 0]]}\n"
        "find: ['repairs[2].loss', 'repairs[1].loss']",
        "conventions: {factor: 1/2, centre: false}\ngiven: {data: 3, E: 1, D: 1/3}\nfind: [loss, grad_E, repairs]",
    ],
)
def test_corners_of_the_working(ae, write, problem):
    path = write(problem)
    assert_can_be_followed(ae, path)
    assert proved(assert_steps_are_true, path)


def test_the_centring_of_corrupted_inputs_is_a_step(ae, write):
    given = {"data": [[1, 2], [3, 0]], "corrupted": [[1, 0], [3, 0]], "E": [1, 1]}
    path = write({"conventions": {"centre": True}, "given": given, "find": ["codes"]})
    assert "(1, 0) − (2, 1) = (−1, −1)" in in_full(ae, path)


def test_working_that_cannot_be_proved_does_not_stop_a_key(ae, write):
    """The formula's operand is exactly a tie in the seventh place, and too long to be held exactly."""
    tie = "descent[30].loss / descent[30].loss / 2000000"
    path = write(GIVEN + f"  learning_rate: 0.1\n  tie: {tie}\nfind: [{{third: tie + 1/3}}]")
    assert ae("solve", path, "--format", "json").status == 0
    assert ae("key", path, "-o", "key.md").status == 0
    assert "0.333334" in Path("key.md").read_text("utf-8")


@pytest.mark.parametrize(("find", "stated"), [("grad_E", ["ReLU", "sign"]), ("jacobian", ["ReLU"]), ("objective", [])])
def test_a_worksheet_states_the_slopes_at_zero_where_they_matter(ae, write, find, stated):
    given = {"data": [1, 1], "encoder": [{"W": [[1, -1]], "activation": "relu"}], "D": [1, 2], "l1": 1}
    sheet = document(ae, write({"given": given, "find": [find]}), "--worksheet")
    assert sorted(re.findall(r"(ReLU|sign)(?: at 0 to be 0|[^`(]{0,30}\(0\)=0)", sheet)) == stated


def test_an_authors_symbol_is_not_taken_for_an_operand(ae, write):
    path = write("symbols: [x, w, u]\ngiven: {data: x, E: w, D: u}\nfind: [reconstructions]")
    assert "x̂ = D z = u w x\n" in ae("solve", path, "--explain").out


@pytest.mark.parametrize("formula", ["loss - repairs[1].loss", "2 * eigenvalues[1]"])
def test_an_unnamed_formula_with_an_index_has_a_key(ae, write, formula):
    assert_can_be_followed(ae, write(GIVEN + f"find: ['{formula}']"))


def test_a_common_root_is_taken_out_only_if_it_is_short(ae, write):
    problem = write("given: {data: [5, 2, 3], encoder: [{layer_norm: true}]}\nfind: [codes]")
    assert "√14000090)/1400009) (5" not in ae("solve", problem, "--explain").out
    problem = write("given: {data: [5, 2, 3], encoder: [{layer_norm: true, epsilon: 0}]}\nfind: [codes]")
    assert "(1/√14) (5, −4, −1)" in ae("solve", problem, "--explain").out


def test_a_list_over_a_number_has_one_pair_of_brackets(ae, write):
    problem = write("given: {mu: [0, 0], log_variance: [1, 3]}\nfind: [sigma]")
    assert "exp((1, 3)/2)" in ae("solve", problem, "--explain").out
