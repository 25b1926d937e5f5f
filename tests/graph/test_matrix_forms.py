"""Symbols with a kind, sizes in symbols, and matrices in symbols."""

import itertools
import re

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from helpers.keys import document

LINEAR = """
symbols: {X: [N, P], U: [K, P], V: [P, K]}
conventions: {points: sum}
let: {R: X * transpose(U) * transpose(V) - X}
given: {data: X, E: U, D: V}
"""
ACTIVATIONS = {"linear": nn.Identity(), "relu": nn.ReLU(), "tanh": nn.Tanh(), "sigmoid": nn.Sigmoid()}
ACTIVATIONS |= {"softplus": nn.Softplus(), "elu": nn.ELU(), "gelu": nn.GELU(), "softmax": nn.Softmax(-1)}
COSTS = {
    "squared": lambda y, t: (y - t) ** 2,
    "absolute": lambda y, t: (y - t).abs(),
    "bce": lambda y, t: functional.binary_cross_entropy(y, t, reduction="none"),
    "cross_entropy": lambda y, t: -t * y.log(),
}


@pytest.mark.parametrize(
    ("hidden", "error", "last", "has_rows"),
    [
        *((name, "squared", "linear", at % 2 == 0) for at, name in enumerate(ACTIVATIONS)),
        ("relu", "bce", "sigmoid", True),
        ("softmax", "absolute", "tanh", True),
        ("tanh", "cross_entropy", "softmax", True),
        ("sigmoid", "cross_entropy", "softmax", False),
    ],
)
def test_a_matrix_form_agrees_with_autograd_at_other_sizes(solve, hidden, error, last, has_rows):
    given = {"encoder": [{"W": "U", "b": "c", "activation": hidden}], "decoder": [{"W": "V", "activation": last}]}
    given["data"] = "X"
    symbols = {"X": ["N", "P"] if has_rows else ["P"], "U": ["K", "P"], "c": ["K"], "V": ["P", "K"]}
    asked, problem = ["loss", "grad_E", "layers[1].grad_b", "grad_D"], {"conventions": {"error": error}, "given": given}
    forms = [each["text"] for each in solve(problem | {"symbols": symbols, "find": asked}).values()]

    draw = np.random.default_rng(0)
    numbers = {"X": draw.integers(1, 10, (6, 7) if has_rows else 7) / 10}
    numbers |= {
        name: draw.integers(-9, 10, shape) / 10 + 0.013 for name, shape in (("U", (5, 7)), ("c", 5), ("V", (7, 5)))
    }
    X, U, c, V = (torch.tensor(each, requires_grad=True) for each in numbers.values())
    loss = COSTS[error](ACTIVATIONS[last](ACTIVATIONS[hidden](X @ U.T + c) @ V.T), X.detach()).sum(-1).mean()
    loss.backward()
    let = {name: each.round(3).tolist() for name, each in numbers.items()} | {"N": 6, "P": 7, "K": 5}
    found = solve(problem | {"let": let, "find": [{f"form{at}": form} for at, form in enumerate(forms)]})
    for ours, theirs in zip(found.values(), (loss.detach(), U.grad, c.grad, V.grad), strict=True):
        assert np.array(ours["decimal"], dtype=float) == pytest.approx(theirs.numpy(), abs=2e-6)


def test_a_claim_is_said_to_be_tested_and_a_false_one_gets_its_smallest_instance(ae, write):
    right = ae("check", write(LINEAR + "answers: {grad_E: 2 * transpose(V) * transpose(R) * X}"))
    assert right.status == 0
    assert "tested" in right.out
    assert "proved" not in right.out
    wrong = ae("check", write(LINEAR + "answers: {grad_E: 2 * transpose(V) * transpose(X) * R}"))
    assert wrong.status == 1
    assert "N = 1, P = 2, K = 1" in wrong.out
    misfit = ae("check", write(LINEAR + "answers: {grad_D: 2 * R * X * transpose(U)}"))
    assert misfit.status == 1


def test_a_slope_that_only_positive_weights_would_hide_is_caught(ae, write):
    problem = """
        symbols: {X: [N, P], U: [K, P], V: [P, K]}
        conventions: {error: bce, points: sum}
        given: {data: X, encoder: [{W: U, activation: relu}], decoder: [{W: V, activation: sigmoid}]}
        answers: {grad_E: transpose(V) * transpose(reconstructions - X) * X}
    """
    assert ae("check", write(problem)).status == 1


@pytest.mark.parametrize(("narrowed", "status"), [("true", 0), ("false", 1)])
def test_a_claim_may_rest_on_orthonormal_columns(ae, write, narrowed, status):
    problem = f"""
        symbols: {{C: {{shape: [P, P], symmetric: true}}, Q: {{shape: [P, K], orthonormal: {narrowed}}}}}
        given: {{S: C, D: Q, E: transpose(Q)}}
        questions: [{{show: loss == trace(C) - trace(transpose(Q) * C * Q)}}]
    """
    assert ae("check", write(problem)).status == status


def test_what_has_no_matrix_form_is_refused_unless_the_author_gives_one(ae, write, refusal):
    assert "no matrix form" in refusal(LINEAR + "find: [errors]")
    assert ae("check", write(LINEAR + "answers: {errors: 'hadamard(R, R) * ones(P)'}")).status == 0


@pytest.mark.parametrize("options", [[], ["--worksheet"], ["--answers-only"], ["--detail", "full"]])
def test_no_number_of_a_trial_reaches_a_page(ae, write, options):
    page = document(ae, write(LINEAR + "find: [codes, loss, grad_E, grad_D, n]"), *options)
    assert not re.search(r"[0-9]\.[0-9]|[3-9]", re.sub(r"[0-9]+ marks", "", page))


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("2 V^T (X U^T V^T - X)^T X", "correct"),
        ("2 Vᵀ Rᵀ X", "correct"),
        (r"$2 V^\top (VUX^\top - X^\top) X$", "correct"),
        ("2 * V.T @ R.T @ X", "correct"),
        ("-2 V^T R^T X", "slip"),
        ("2 V^T X^T R", "wrong"),
        ("grad_E", "unreadable"),
    ],
)
def test_a_students_matrix_form_is_tried(marked, typed, verdict):
    assert marked(LINEAR + "find: [grad_E]", {"grad_E": typed})["grad_E"]["verdict"] == verdict


def test_sizes_in_symbols_agree_with_pytorch_at_each_size(solve):
    encoder = [{"conv": "c", "kernel": "k", "stride": 2, "padding": 1}, {"max_pool": 2}, "flatten", {"dense": 3}]
    symbols, asked = dict.fromkeys("chwk", "whole"), ["layers[2].shape", "encoder_parameters"]
    problem = {"conventions": {"layout": "chw"}, "given": {"input_shape": [2, "h", "w"], "encoder": encoder}}
    shape, count = (each["exact"] for each in solve(problem | {"symbols": symbols, "find": asked}).values())
    for h, k in itertools.product(range(9, 13), (2, 3)):
        layers = nn.Sequential(nn.Conv2d(2, 5, k, 2, 1), nn.MaxPool2d(2))
        output = layers(torch.zeros(2, h, 14))
        weights = sum(each.numel() for each in (*layers.parameters(), *nn.Linear(output.numel(), 3).parameters()))
        found = solve(
            {"let": {"c": 5, "h": h, "w": 14, "k": k}, "find": [{"a": f"[{', '.join(shape)}]"}, {"b": count}]}
        )
        assert (found["a"]["exact"], found["b"]["exact"]) == ([*map(str, output.shape)], str(weights))


@pytest.mark.parametrize(
    ("side", "status"),
    [("floor((h - 1)/2)", 0), ("ceil(h/2) - 1", 0), ("h - floor(h/2) - 1", 0), ("(h - 1)/2", 1), ("floor(h/2) - 1", 1)],
)
def test_floors_are_compared_at_every_remainder(ae, write, side, status):
    given = "given: {input_shape: [h, 9], encoder: [{conv: 1, kernel: 3, stride: 2}]}"
    assert ae("check", write(f"symbols: {{h: whole}}\n{given}\nanswers: {{'code_shape[1]': {side}}}")).status == status


def test_a_size_in_symbols_decides_nothing_that_needs_its_value(refusal):
    sizes = "symbols: {p: whole, k: whole}\ngiven: {d_x: p, d_z: k}\n"
    assert "as numbers" in refusal(sizes + "find: [bottleneck]")
    assert "whole" in refusal("symbols: [h]\ngiven: {input_shape: [h, h], encoder: [flatten]}\nfind: [d_z]")


@pytest.mark.parametrize(("kind", "status"), [("positive", 0), ("real", 1)])
def test_a_positive_symbol_is_its_own_size(ae, write, kind, status):
    problem = f"symbols: {{s: {kind}}}\ngiven: {{mu: 0, variance: s^2}}\nanswers: {{sigma: s}}"
    assert ae("check", write(problem)).status == status


@pytest.mark.parametrize(
    ("formula", "least"),
    [
        ("(x - a)^2 + 3*x", "a - 3/2"),
        ("-3*ln(x) - ln(1 - x)", "3/4"),
        ("exp(x) - a*x", "ln(a)"),
        ("x^4 + 32*x", "-2"),
        ("x^4 - x^2", None),
        ("x^3", None),
        ("-x^2", None),
        ("b*x^2", None),
        ("x^2 + 1/x", None),
        ("sin(x)", None),
    ],
)
def test_a_minimiser_is_found_only_where_there_is_just_one(ae, write, formula, least):
    problem = (
        f"format: 2\nsymbols: {{x: real, a: positive, b: real}}\nanswers:\n  minimiser({formula}, x): {least or 0}"
    )
    assert ae("check", write(problem)).status == (0 if least else 2)


@pytest.mark.parametrize(
    ("shape", "point", "column"), [("[P, 1]", "transpose(x)", "x"), ("[1, P]", "x", "transpose(x)")]
)
def test_one_point_that_is_given_as_a_row_is_multiplied_as_a_column(solve, marked, shape, point, column):
    problem = f"symbols: {{x: {shape}, U: [K, P], V: [P, K]}}\ngiven: {{data: {point}, E: U, D: V}}\nfind: [codes]"
    assert solve(problem)["codes"]["text"] == f"U*{column}"
    assert marked(problem, {"codes": f"U*{column}"})["codes"]["verdict"] == "correct"
    assert marked(problem, {"codes": f"2*U*{column}"})["codes"]["verdict"] != "correct"


def test_a_form_that_has_a_value_at_only_some_sizes_is_tried_at_those(ae, write):
    problem = LINEAR.replace("{points: sum}", "{centre: false}") + "answers: {best_encoder: pinv(V)}"
    assert ae("check", write(problem)).status == 0
    assert ae("check", write(problem.replace("pinv", "transpose"))).status == 1


def test_a_proof_works_each_quantity_once(ae, write):
    key = document(ae, write(LINEAR + "questions: [{show: 'loss == sum(hadamard(residuals, residuals))'}]"))
    assert key.count("boxed") == 2
