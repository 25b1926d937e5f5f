"""Gradients, descent and optima against PyTorch and SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics import mean_absolute_error, mean_squared_error

from ae_cli.autoencoder.losses.error_kinds import ERROR_KINDS
from ae_cli.autoencoder.model.activations import ACTIVATIONS
from ae_cli.autoencoder.training.optimisers import OPTIMISERS
from ae_cli.graph import graph

from helpers.common import GIVEN, assert_close, tenths
from helpers.random_networks import Network

STATES = {
    "momentum": {"m": "momentum_buffer"},
    "rmsprop": {"v": "square_avg"},
    "adam": {"m": "exp_avg", "v": "exp_avg_sq"},
}


def gradient_of(address):
    return f"{address[:-1]}grad_{address[-1]}"


@pytest.mark.parametrize("seed", range(50))
def test_gradients_agree_with_pytorch(solve, seed):
    network = Network(seed)
    results = solve(network.problem(["objective", *map(gradient_of, network.weights)]))
    assert_close(results["objective"], network.objective().item())
    for address, gradient in network.gradients().items():
        assert_close(results[gradient_of(address)], network.as_written(address, gradient))


@pytest.mark.parametrize("seed", range(310, 324))
def test_second_routes_raise_no_false_alarm(ae, write, seed):
    problem = Network(seed).problem(["objective", "layers[1].grad_W"])
    assert ae("check", write(problem | {"answers": {"n": len(problem["given"]["data"])}})).status == 0


@pytest.mark.parametrize("seed", range(100, 140))
def test_descent_agrees_with_pytorchs_optimisers(solve, seed):
    network = Network(seed)
    layers = [address for address in network.weights if address.startswith("layers")]
    expected = {}
    problem = network.problem([])
    optimiser = network.descend(3)
    for address in layers:
        weights = network.weights[address]
        expected[f"descent[3].{address}"] = network.as_written(address, weights)
        for ours, theirs in STATES.get(network.optimiser["kind"], {}).items():
            state = network.as_written(address, optimiser.state[weights][theirs])
            expected[f"descent[3].{address[:-1]}{ours}_{address[-1]}"] = state * network.share_of_momentum
    expected["descent[3].objective"] = network.objective().item()
    results = solve(problem | {"find": list(expected)})
    for address, value in expected.items():
        assert_close(results[address], value)


def test_the_random_networks_use_every_activation_error_and_optimiser():
    networks = [Network(seed) for seed in range(100, 140)]
    assert {name for each in networks for name in each.activations.values()} == set(ACTIVATIONS)
    assert {each.conventions["error"] for each in networks} == set(ERROR_KINDS)
    assert {each.optimiser["kind"] for each in networks} == set(OPTIMISERS)


def test_metrics_agree_with_scikit_learn(solve):
    X, guess = tenths(np.random.default_rng(0), 2, 4, 3)
    results = solve({"given": {"data": X, "reconstructions": guess}, "find": ["mae", "rmse"]})
    assert_close(results["mae"], mean_absolute_error(X, guess))
    assert_close(results["rmse"], mean_squared_error(X, guess) ** 0.5)


@pytest.mark.parametrize("seed", range(20))
def test_optimum_agrees_with_numerical_minimisation(solve, seed):
    draw = np.random.default_rng(seed)
    size, width, X = 3, int(draw.integers(1, 4)), tenths(draw, 5, 3)
    noise, decay, tied = draw.choice([0, 0.3]), draw.choice([0, 0.2, 0.9]), bool(draw.random() < 0.4)
    rules = {"points": draw.choice(["mean", "sum"]), "entries": draw.choice(["mean", "sum"]), "factor": 0.5}
    rules |= {"centre": False, "divisor": draw.choice(["n", "n-1", "1"])}
    scale = 0.5 * (5 if rules["points"] == "sum" else 1) / (size if rules["entries"] == "mean" else 1)

    def objective(flat):
        E = flat[: width * size].reshape(width, size)
        D = E.T if tied else flat[width * size :].reshape(size, width)
        loss = ((X - X @ E.T @ D.T) ** 2).sum() / 5 + noise * ((D @ E) ** 2).sum()
        return scale * loss + decay * ((E**2).sum() + (0 if tied else (D**2).sum()))

    least = min(minimize(objective, draw.normal(size=2 * width * size), tol=1e-10).fun for _ in range(3))
    given = {"data": X, "d_z": width, "noise": noise, "weight_decay": decay, "tied": tied}
    results = solve({"conventions": rules, "given": given, "find": ["optimum"]}, "--places", 10)
    assert_close(results["optimum.objective"], least, 1e-5)
    ours = np.concatenate([np.ravel(results[f"optimum.{half}"]["decimal"]).astype(float) for half in "ED"])
    assert objective(ours) == pytest.approx(least, abs=1e-5)


def test_gaussian_noise_is_the_mean_over_corruptions(solve):
    """The loss is quadratic in the noise, so the four corners ±σ have the same mean as a Gaussian."""
    model = {"E": [0.5, 0.25], "D": [1, 2]}
    corners = [[1 + a, 2 + b] for a in (-0.5, 0.5) for b in (-0.5, 0.5)]
    find = ["loss", "grad_E", "grad_D"]
    closed = solve({"given": {"data": [1, 2], "noise": 0.25, **model}, "find": find})
    assert closed == solve({"given": {"data": [[1, 2]] * 4, "corrupted": corners, **model}, "find": find})
    assert closed["loss"]["exact"] == "25/64"


def test_a_thousand_steps_have_proved_digits(solve):
    X, E, D = np.array([[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]]), np.array([[1.0, 0]]), np.array([[1.0], [0]])
    for _ in range(1000):
        pull = -2 * (np.eye(2) - D @ E) @ X.T @ X / 4
        E, D = E - 0.001 * D.T @ pull, D - 0.001 * pull @ E.T
    results = solve(GIVEN + "  learning_rate: 0.001\nfind: ['descent[1].D', 'descent[1000]']", "--places", 10)
    assert results["descent[1].D"]["exact"] == ["1", "9/3125"]
    assert_close(results["descent[1000].E"], E, 1e-9)
    assert_close(results["descent[1000].D"], D, 1e-9)


def test_a_step_inside_a_leg_of_a_long_run_is_worked_again(solve, monkeypatch):
    monkeypatch.setattr(graph, "_STEPS_ALL_KEPT", 20)
    monkeypatch.setattr(graph, "_STEPS_IN_A_LEG", 10)
    X, E, D = np.array([[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]]), np.array([[1.0, 0]]), np.array([[1.0], [0]])
    expected, m_E, m_D = {}, 0, 0
    for t in range(1, 301):
        pull = -2 * (np.eye(2) - D @ E) @ X.T @ X / 4
        m_E, m_D = 0.9 * m_E + D.T @ pull, 0.9 * m_D + pull @ E.T
        E, D = E - 0.002 * m_E, D - 0.002 * m_D
        if t in (47, 50, 51, 295, 300):
            expected |= {f"descent[{t}].E": E, f"descent[{t}].layers[2].m_W": m_D}
    last_first = list(expected)[::-1]
    results = solve(GIVEN + f"  learning_rate: 0.002\n  optimiser: momentum\nfind: {last_first}", "--places", 10)
    for address, value in expected.items():
        assert_close(results[address], value, 1e-9)


def test_a_decoder_descends_under_given_moments(solve):
    """z = 2, so the gradient is −2(1 − 2)·2 = 4; then x̂ = 1.2."""
    given = {"data": 1, "mu": 1, "sigma": 2, "epsilon": 0.5, "D": 1, "learning_rate": 0.1}
    results = solve({"given": given, "find": ["descent[1]"]})
    assert [results[f"descent[1].{name}"]["exact"] for name in ("D", "loss")] == ["3/5", "1/25"]


def test_divergence_is_reported(refusal):
    message = refusal(GIVEN + "  learning_rate: 5\nfind: ['descent[50].loss']")
    assert message.startswith("p.yaml:5:")
    assert "diverges" in message


def test_a_digit_that_cannot_be_proved_is_not_printed(refusal):
    """The two sides are equal, but too long to hold exactly, and no interval can show that."""
    problem = GIVEN + "  learning_rate: 0.1\nfind: ['floor(descent[30].loss * 3 / descent[30].loss)']"
    assert "cannot be proved" in refusal(problem)


@pytest.mark.parametrize("quantity", ["pre", "out", "grad_out", "grad_pre"])
def test_a_given_at_a_layer_must_have_its_width(refusal, quantity):
    given = {"data": [[0, -1], [0, 0]], "D": [[2], [2]], f"layers[1].{quantity}": [[-1], [1]]}
    message = refusal({"format": 2, "conventions": {"centre": True}, "given": given, "find": ["mean"]})
    assert "has 1 entry for a point, but that layer gives 2" in message


def test_l1_does_not_pull_on_a_code_of_zero(solve):
    """With D = 0 only the penalty reaches E: 0.5 × sign(z) × x, for z = (0, 1)."""
    given = {"data": [1, 2], "E": [[2, -1], [1, 0]], "D": [[0, 0], [0, 0]], "l1": 0.5}
    assert_close(solve({"given": given, "find": ["grad_E"]})["grad_E"], [[0, 0], [0.5, 1]])
