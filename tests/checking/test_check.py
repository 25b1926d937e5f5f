"""`ae check`: when an answer holds, why one does not, and the reports."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from ae_cli.autoencoder.linear import repairs
from ae_cli.autoencoder.losses import loss, residuals
from ae_cli.autoencoder.model.activations import Sigmoid
from ae_cli.autoencoder.pca import spectrum
from ae_cli.autoencoder.training import backward
from ae_cli.graph.quantity import Route

from helpers.common import BUNDLED, GIVEN, PROBLEMS

TIE = "given: {S: [[1, 0], [0, 1]], d_z: 1}\n"
FLAT = "given: {S: [[1, 0], [0, 0]], D: [1, 0]}\n"
LINE = "given: {data: [[1, 2], [-1, -2]], E: identity(2)}\n"
RELU = "symbols: [x]\ngiven: {data: x, encoder: [{W: 0.5, b: 30, activation: relu}]}\n"
SYMBOLS = "symbols: [x, w, u]\ngiven: {data: x, E: w, D: u}\n"


@pytest.mark.parametrize(
    ("given", "answers", "holds"),
    [
        (GIVEN, "loss: 52/25", True),
        (GIVEN, "loss: 2.1", True),
        (GIVEN, "loss: 2.10", False),
        (GIVEN, "loss: 2", False),
        (GIVEN, "loss: ~2", True),
        (GIVEN, "loss: 208%", True),
        (GIVEN, "repairs[1].loss: 1.369...", True),
        (GIVEN, "repairs[1].loss: 1.370...", False),
        (GIVEN, "repairs[1].loss: 1369863/1000000", False),
        (GIVEN, "repairs[2].tangent: 0.187", True),
        (GIVEN, "repairs[2].tangent: 0.188", True),
        (GIVEN, "limit.kind: Minimum", True),
        (GIVEN, "limit.kind: saddle", False),
        (GIVEN, "codes: [1, 2.2, -1]", False),
        (GIVEN, "limit.direction: [-4, -3]", True),
        (GIVEN, "limit.direction: [0, 0]", False),
        (GIVEN, "limit.direction: [3, 4]", False),
        (GIVEN, "eigenvectors: [[-0.8, -0.6], [0.6, -0.8]]", True),
        (GIVEN, "eigenvectors[1]: [4, 3]", False),
        (GIVEN, "scores: [-2, -2, 2, 2]", True),
        (GIVEN, "scores: [-2, 2, 2, 2]", False),
        (GIVEN, "optimum.E: [4, 3], optimum.D: [4/25, 3/25]", True),
        (GIVEN, "optimum.E: [-0.8, -0.6], optimum.D: [0.8, 0.6]", False),
        (TIE, "eigenvectors: [[3/5, 4/5], [4/5, -3/5]]", True),
        (TIE, "eigenvectors: [[3/5, 4/5], [4/5, 3/5]]", False),
        (FLAT, "best_encoder: [1, 7]", True),
        (FLAT, "best_encoder: [2, 0]", False),
        (LINE, "repairs[1].D: [[1, 0], [2, 0]], repairs[2].E: [[1/5, 2/5], [0, 0]]", True),
        (LINE, "repairs[2].E: [[1/5, 2/5], [0, 0]]", False),
        ("given: {S: [[2, 1], [1, 2]], E: [1, 0]}\n", "limit.direction: [0.0, 0.1]", False),
        (GIVEN, "limit.direction: [0.1, 0.0]", False),
        (GIVEN, "limit.direction: [0.1, 0.1]", False),
        (GIVEN, "limit.direction: [~1, ~1]", False),
        (GIVEN, "limit.direction: [1, 0.8]", False),
        (GIVEN, "limit.direction: [0.8, 0.6]", True),
        (GIVEN, "limit.direction: [1.33, 1]", True),
        (GIVEN, "limit.direction[1]: 0.8", True),
        (RELU, "codes: x/2 + 30", False),
        (RELU, "codes: (abs(x + 60) + x + 60)/4", True),
        (SYMBOLS, "grad_E: -2*(x - u*w*x)*u*x", True),
        (SYMBOLS, "grad_E: -2*(x - u*w*x)*u*abs(x)", False),
    ],
)
def test_printed_answers(ae, write, given, answers, holds):
    assert ae("check", write(f"{given}answers: {{{answers}}}")).status == (0 if holds else 1)


@pytest.mark.parametrize(
    ("given", "answer", "cause"),
    [
        (GIVEN, "loss: 8.32", "`points: sum`"),
        (GIVEN, "eigenvalues: [5.333, 1.333]", "`divisor: n-1`"),
        (GIVEN, "repairs[1].loss: 1.101887", "the value of `repairs[2].loss`"),
        (GIVEN, "repairs[1].loss: -1.37", "sign"),
        (GIVEN, "repairs[1].loss: 13.70", "power of ten"),
        (GIVEN, "repairs[1].loss: 1.369867", "last digit"),
        (GIVEN, "limit.loss: 4", "eigenvalue that is kept"),
        ("given: {E: [1, 2], D: [1, 0]}\n", "map: [[1, 0], [2, 0]]", "transposed"),
        ("given: {data: 1, reconstructions: 0.25}\n", "bce: 2", "`log: 2`"),
        ("given: {mu: 0, variance: 4, epsilon: 1}\n", "sample: 4", "σ"),
        ("given: {data: 1, E: 1/3, D: 30}\n", "loss: 79.21", "rounded too early"),
    ],
)
def test_a_wrong_answer_gets_its_cause(ae, write, given, answer, cause):
    run = ae("check", write(f"{given}answers:\n  {answer}"))
    assert run.status == 1
    assert f"p.yaml:{given.count(chr(10)) + 2}:" in run.out
    assert cause in run.out


@pytest.mark.parametrize(
    ("rule", "address", "route"),
    [
        (loss.errors, "loss", "trace formula"),
        (repairs.best_decoder, "repairs[1].loss", "uncorrelated"),
        (spectrum.eigenvectors, "eigenvectors", "S u = λ u"),
        (spectrum.eigenvectors, "eigenvectors", "solves the first row"),
        (residuals.residuals, "mse", "multiplied out"),
        (backward.grad_codes, "grad_E", "finite differences"),
    ],
)
def test_a_second_route_catches_a_broken_rule(ae, write, monkeypatch, rule, address, route):
    path = write(GIVEN.replace("D: [1, 0]", "D: [1, 1]") + f"find: ['{address}']\nanswers: {{n: 4}}")
    assert ae("check", path).status == 0
    right = rule.rules[0]
    monkeypatch.setattr(rule, "rules", [lambda s, *indices: right(s, *indices) * 2])
    run = ae("check", path)
    assert run.status == 1
    assert route in run.out


def test_a_second_route_whose_shapes_do_not_fit_is_not_passed_over(ae, write, monkeypatch):
    faulty = Route("a fault", lambda s: (residuals.residuals(s) @ residuals.residuals(s)).sum())
    monkeypatch.setattr(loss.loss, "routes", [faulty])
    run = ae("check", write(GIVEN + "answers: {loss: 2.08}"))
    assert run.status == 2
    assert "the shapes do not fit" in run.out + run.err


def test_a_second_route_catches_a_broken_slope(ae, write, monkeypatch):
    path = write("given: {data: 0, encoder: [{W: 2, activation: sigmoid}]}\nfind: [jacobian]\nanswers: {n: 1}")
    assert ae("check", path).status == 0
    monkeypatch.setattr(Sigmoid, "slopes", lambda own, a, h: h)
    assert "finite differences" in ae("check", path).out


def test_two_kinks_that_cancel_raise_no_false_alarm(ae, write):
    """relu(x) − relu(−x) is x, yet by relu′(0) = 0 its slope at 0 is 0."""
    encoder = [{"W": [[1], [-1]], "activation": "relu"}, {"W": [[1, -1]]}]
    assert ae("check", write({"given": {"data": 0, "encoder": encoder}, "answers": {"jacobian": 0}})).status == 0


def test_a_slip_inside_the_tolerance_is_warned_of(ae, write):
    run = ae("check", write("given: {mu: 1, variance: 1.0001, epsilon: 1}\nanswers: {sample: 2.00005}"))
    assert run.status == 0
    assert "would still be marked correct" in run.out


@pytest.fixture
def course(write):
    write(GIVEN + "answers: {loss: 2.08}", "problems/good.yml")
    write("given: [", "problems/week1/broken.yaml")
    write(GIVEN + "answers:\n  loss: 2.09", "problems/week2/wrong.yaml")


@pytest.mark.usefixtures("course")
def test_all_goes_on_past_a_bad_file_from_any_folder(ae, monkeypatch):
    monkeypatch.chdir("problems/week1")
    run = ae("check", "--all", "--format", "json")
    assert run.status == 2
    assert "broken.yaml:1:" in run.err
    assert [file["status"] for file in json.loads(run.out)["files"]] == ["holds", "refused", "fails"]


@pytest.mark.usefixtures("course")
def test_junit_and_github_reports(ae):
    suites = ElementTree.fromstring(ae("check", "--all", "--format", "junit").out)
    assert [(each.get("failures"), each.get("errors")) for each in suites] == [("0", "0"), ("0", "1"), ("1", "0")]
    annotations = ae("check", "--all", "--format", "github").out
    file = "problems/week2/wrong.yaml"
    assert f"::error file={file},line=6::{file}:6: loss is printed as 2.09, but is 2.08" in annotations


def test_nothing_to_check_is_not_a_pass(ae, write):
    Path(".git").mkdir()
    assert ae("check", "--all").status == 2
    Path("problems").mkdir()
    assert ae("check", "--all").status == 2
    assert ae("check", write(GIVEN + "find: [loss]")).status == 2
    assert "cannot fail" in ae("check", write(GIVEN + "answers: {loss: loss}")).err


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("find: [loss]  # why\n", "find: [loss]  # why\nanswers:\n  loss: 52/25\n"),
        ("find: [loss, n]\nanswers: {n: 4}  # é\n", "find: [loss, n]\nanswers: {n: 4, loss: 52/25}  # é\n"),
        (
            "answers:\n    n: 5 # mine\n\nfind: [n, loss]",
            "answers:\n    n: 5 # mine\n    loss: 52/25\n\nfind: [n, loss]",
        ),
        ("find: [n]\nanswers:\n", "find: [n]\nanswers:\n  n: 4\n"),
        ("parts:\n  b:\n    find: [n]\n", "parts:\n  b:\n    find: [n]\n    answers:\n      n: 4\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_record_adds_answers_and_touches_nothing_else(ae, write, before, after, newline):
    def saved(text):
        return f"# Café ☕ 𝑥\n{GIVEN}{text}".replace("\n", newline).encode("utf-8-sig")

    path = write(saved(before))
    ae("check", path, "--record")
    assert path.read_bytes() == saved(after)


@pytest.mark.parametrize("answers", [{}, {"answers": {}}, {"answers": {"n": 2}}])
def test_record_leaves_json_valid(ae, write, answers):
    problem = {"given": {"data": [[1, 2], [-1, -2]], "E": [1, 0]}, "find": ["repairs[1].D", "limit.kind"], **answers}
    path = write(json.dumps(problem, indent=2))
    assert ae("check", path, "--record").status == 0
    recorded = {"repairs[1].D": ["1", "2"], "limit.kind": "minimum"}
    assert json.loads(path.read_text())["answers"] == answers.get("answers", {}) | recorded


def test_record_leaves_braces_that_any_reader_of_yaml_takes(ae, write):
    path = write("{given: {data: [[1, 2], [-1, -2]], E: [1, 0]}, find: ['repairs[1].D']}")
    assert ae("check", path, "--record").status == 0
    assert yaml.safe_load(path.read_text())["answers"] == {"repairs[1].D": [1, 2]}


def test_the_search_for_a_cause_survives_a_matrix_of_zeros(ae, write):
    problem = {"conventions": {"error": "bce"}, "given": {"data": 0, "reconstructions": 0.2}, "answers": {"loss": 5}}
    assert "0.223144" in ae("check", write(problem)).out


def test_a_route_that_cannot_move_a_given_is_not_run(ae, write):
    problem = {"given": {"residuals": [1, 2], "codes": 2, "D": [1, 1]}, "answers": {"grad_D": [-4, -8]}}
    assert ae("check", write(problem)).status == 0


def test_a_long_expression_holds_as_we_print_it(ae, write):
    layers = {
        "encoder": [{"W": [[2, 0], [2, 2], [1, 2]], "activation": "softplus"}],
        "decoder": [{"W": [[-1, 1, 2], [-2, -2, 2]], "activation": "elu"}],
    }
    problem = {"symbols": ["w"], "given": {"data": [[-1, -1], ["w", 2], [-1, -1]], **layers}}
    solved = json.loads(ae("solve", write(problem | {"find": ["mae"]}), "--format", "json").out)
    printed = solved["results"]["mae"]["exact"]
    assert ae("check", write(problem | {"answers": {"mae": printed}})).status == 0
    assert ae("check", write(problem | {"answers": {"mae": f"1 + {printed}"}})).status != 0


@pytest.mark.parametrize(
    "problem",
    [
        pytest.param({"given": {"mu": 0, "sigma": 1}, "answers": {"kl": 0}}, id="the prior itself"),
        pytest.param({"given": {"d_x": 1, "levels": 243, "code_levels": 3}, "answers": {"min_d_z": 5}}, id="3^5"),
    ],
)
def test_a_second_route_accepts_a_value_on_its_bound(ae, write, problem):
    assert ae("check", write(problem)).status == 0


def test_every_bundled_answer_holds(ae):
    run = ae("check", PROBLEMS)
    assert run.status == 0
    assert "warning" not in run.out
    assert run.out.count("holds  ") == len(BUNDLED)
