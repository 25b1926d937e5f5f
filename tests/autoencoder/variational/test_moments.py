"""The code's moments in each of their forms, against hand calculation and SciPy."""

import numpy as np
import pytest
import torch
from scipy import optimize, stats

from helpers.keys import assert_is_sound
from helpers.tensors import assert_agrees


def test_the_sampled_divergence_and_the_best_code_agree_with_scipy(ae, write, solve):
    D, x, mu, sigma, z = np.array([[2, 1], [1, 1], [0, 1]]), np.array([1, 2, 0]), [1, -1], [0.5, 2], [1.5, -3]

    def negative_elbo(moments):
        mean, variance = moments[:2], np.exp(moments[2:])
        return ((x - D @ mean) ** 2).sum() + (D**2 @ variance).sum() + (mean**2 + variance - moments[2:]).sum() / 2

    best = optimize.minimize(negative_elbo, np.zeros(4), tol=1e-13, method="Powell").x
    expected = {"best_code.mu": best[:2], "best_code.variance": np.exp(best[2:])}
    expected["sampled_kl"] = (stats.norm.logpdf(z, mu, sigma) - stats.norm.logpdf(z)).sum()
    given = {"data": x.tolist(), "D": D.tolist(), "decoder_variance": 0.5, "mu": mu, "sigma": sigma, "epsilon": [1, -1]}
    problem = {"format": 2, "given": given, "find": [*expected]}
    assert_agrees(solve(problem), expected)
    assert_is_sound(ae, write, problem)


def test_one_mean_beside_a_width_is_every_units(solve):
    expected = torch.distributions.kl_divergence(
        torch.distributions.Normal(1.0, 2.0), torch.distributions.Normal(0.0, 1.0)
    )
    assert_agrees(solve("given: {mu: 1, sigma: 2, d_z: 3}\nfind: [kl]"), {"kl": 3 * expected})


@pytest.mark.parametrize(
    "spread", [{"sigma": [2, 0.5]}, {"variance": [4, 0.25]}, {"log_variance": ["ln(4)", "-ln(4)"]}]
)
def test_each_spelling_of_the_spread_gives_one_answer(solve, spread):
    results = solve({"given": {"mu": [1, -1], "epsilon": [0.5, 2], **spread}, "find": ["sample", "kl"]})
    assert results["sample"]["exact"] == ["2", "0"]
    assert results["kl"]["exact"] == "17/8"


def test_one_spread_may_stand_for_every_point(solve):
    results = solve({"given": {"mu": [[0, 1], [2, 3], [4, 5]], "sigma": 2, "epsilon": [1, -1]}, "find": ["sample"]})
    assert results["sample"]["exact"] == [["2", "-1"], ["4", "1"], ["6", "3"]]


@pytest.mark.parametrize("spread", [{"variance": [1, 4]}, {"sigma": [1, 2]}, {"log_variance": [0, "ln(4)"]}])
def test_a_flat_spread_is_by_unit_even_if_the_points_are_as_many(solve, spread):
    given = {"mu": [[0, 1], [0, 1]], "prior": {"mu": [0, 1], "variance": [1, 4]}} | spread
    assert solve({"given": given, "find": ["kl"]})["kl"]["exact"] == "0"


def test_a_given_output_of_the_decoder_is_that_of_a_draw(solve):
    given = {"data": [1], "mu": 1, "sigma": 2, "D": 1, "layers[1].out": 3}
    assert solve({"given": given, "find": ["loss"]})["loss"]["exact"] == "4"
