"""Errors and their slopes, against hand calculation, PyTorch and scikit-learn."""

import math
from math import log

import pytest

from helpers.common import assert_close


@pytest.mark.parametrize(
    ("rules", "x", "guess", "expected"),
    [
        ({}, [1, 0], [0.9, 0.2], -(math.log(0.9) + math.log(0.8)) / 2),
        ({"log": 2}, 1, 0.25, 2),
        ({}, [1, 0], [1, 0], 0),
        ({}, 0, 1, math.inf),
        ({"clamp": "1e-7"}, 1, 0, 7 * math.log(10)),
    ],
)
def test_cross_entropy(solve, rules, x, guess, expected):
    results = solve({"conventions": rules, "given": {"data": x, "reconstructions": guess}, "find": ["bce"]})
    assert_close(results["bce"], expected)


@pytest.mark.parametrize(("x", "logit", "loss", "slope"), [(0, 2000, 2000, 1), (1, -2000, 2000, -1), (1, 2000, 0, 0)])
def test_a_huge_logit_stays_finite(solve, x, logit, loss, slope):
    given = {"data": x, "E": 1, "decoder": [{"W": 0, "b": logit, "activation": "sigmoid"}]}
    results = solve({"conventions": {"error": "bce"}, "given": given, "find": ["loss", "layers[2].grad_b", "loss > 0"]})
    assert_close(results["loss"], loss)
    assert_close(results["layers[2].grad_b"], slope)
    assert results["loss > 0"]["text"] == "true"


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
