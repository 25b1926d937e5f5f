"""Eigenvalues and eigenvectors, whole or in part."""

import numpy as np
import pytest

from helpers.common import assert_close


@pytest.mark.parametrize(
    ("given", "find", "exact"),
    [
        ("{scatter: [[3, 2], [2, 6]], n: 30}", "eigenvalues[1]", "7/30"),
        ("{data: [[1, 2], [-1, -2]]}", "scatter[1,2]", "4"),
        ("{'singular_values[1]': 10, n: 4}", "eigenvalues[1]", "25"),
        ("{'eigenvalues[1]': 6, d_x: 2, total_variance: 8}", "explained[2]", "1/4"),
        ("{'eigenvalues[1]': 6, 'eigenvalues[2]': 3, total_variance: 10, d_z: 2}", "optimum.loss", "1"),
        ("{eigenvalues: [2, 3], eigenvectors: [[1, 1], [2, -2]]}", "S[1,2]", "-1/2"),
        ("{'eigenvectors[1]': [3, 4], d_z: 1, new_data: [5, 5]}", "new.scores[1,1]", "7"),
    ],
)
def test_a_spectrum_as_it_comes(solve, given, find, exact):
    assert solve(f"format: 2\ngiven: {given}\nfind: ['{find}']")[find]["exact"] == exact


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("{'singular_values[1]': 10, n: 4, d_x: 2}", "unknown"),
        ("{'eigenvalues[1]': 1, 'eigenvalues[2]': 3}", "largest"),
        ("{'eigenvalues[1]': 2, d_x: 2, total_variance: 8}", "largest"),
        ("{'eigenvalues[1]': 5, S: [[4, 0], [0, 1]]}", "make it 4"),
    ],
)
def test_the_rest_of_a_spectrum_is_unknown_and_never_zero(refusal, given, words):
    assert words in refusal(f"format: 2\ngiven: {given}\nfind: ['eigenvalues[2]']")


def test_irrational_eigenvalues_are_exact_to_degree_two(solve):
    results = solve("given: {S: [[2, 1], [1, 1]]}\nfind: [eigenvalues]")
    assert results["eigenvalues"]["exact"] == ["(3 + sqrt(5))/2", "(3 - sqrt(5))/2"]


def test_a_part_shares_the_spectrum_only_if_it_has_the_same_S(solve):
    parts = {
        "same": {"find": ["eigenvalues"]},
        "unbiased": {"conventions": {"divisor": "n-1"}, "find": ["eigenvalues"]},
        "shifted": {"conventions": {"centre": False}, "find": ["eigenvalues"]},
    }
    X = np.array([[1, 2], [3, 1], [0, -2], [4, 3]])
    results = solve({"conventions": {"centre": True}, "given": {"data": X}, "find": ["eigenvalues"], "parts": parts})
    for part, S in {"same": np.cov(X.T, ddof=0), "unbiased": np.cov(X.T), "shifted": X.T @ X / 4}.items():
        assert_close(results[f"{part}.eigenvalues"], np.linalg.eigvalsh(S)[::-1])
