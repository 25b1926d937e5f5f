"""Priors, bounds, expectations and quantising, against PyTorch, SciPy and scikit-learn."""

import itertools

import numpy as np
import pytest
import torch
from scipy import stats
from scipy.optimize import minimize
from sklearn.decomposition import PCA
from torch.distributions import Bernoulli, Multinomial, MultivariateNormal, Normal, kl_divergence

from helpers.common import assert_close, tenths
from helpers.keys import assert_is_sound


def covariance(draw, size):
    root = tenths(draw, size, size, reach=9)
    return (root @ root.T + np.eye(size) / 2).round(2)


class Model:
    """A linear Gaussian decoder, with any prior and any form of the code's spread."""

    def __init__(self, seed):
        draw = np.random.default_rng(seed)
        count, size, width = (int(each) for each in draw.integers(1, 4, 3))
        self.rules = {"points": draw.choice(["mean", "sum"]), "log": draw.choice(["e", "2"])}
        self.rules |= {"error": "squared", "entries": draw.choice(["mean", "sum"]), "factor": 0.5}
        self.x, self.D, self.b = tenths(draw, count, size), tenths(draw, size, width) + 0.01, tenths(draw, size)
        self.D = self.D.round(2)
        self.mu, self.sigma = tenths(draw, count, width), draw.integers(2, 15, (count, width)) / 10
        self.spread = ["sigma", "variance", "log_sigma", "code_covariance"][seed % 4]
        self.covariances = np.array([np.diag(row**2) for row in self.sigma])
        spread = {"sigma": self.sigma, "variance": (self.sigma**2).round(2)}.get(self.spread)
        if self.spread == "log_sigma":
            spread = tenths(draw, count, width, reach=8)
            self.sigma = np.exp(spread)
            self.covariances = np.array([np.diag(row**2) for row in self.sigma])
        elif self.spread == "code_covariance":
            spread = covariance(draw, width)
            self.covariances = np.array([spread] * count)
        self.given = {"data": self.x, "decoder": [{"W": self.D, "b": self.b}], "decoder_variance": 0.4, "mu": self.mu}
        self.given |= {self.spread: spread, "kl_weight": 0.7}
        self.m, self.P = np.zeros(width), np.eye(width)
        if seed % 3:
            self.m, self.P = tenths(draw, width), covariance(draw, width) if seed % 3 == 1 else 2.25 * np.eye(width)
            self.given["prior"] = {"mu": self.m} | ({"covariance": self.P} if seed % 3 == 1 else {"sigma": 1.5})

    def problem(self, find, **more):
        return {"conventions": self.rules, "given": self.given | more, "find": find}

    def over_points(self, terms):
        return (terms.mean() if self.rules["points"] == "mean" else terms.sum()) / (
            np.log(2) if self.rules["log"] == "2" else 1
        )

    @property
    def prior(self):
        return MultivariateNormal(torch.tensor(self.m), torch.tensor(self.P))

    def corners(self):
        """The points μ ± columns of a root have a Gaussian's first two moments, which settle any quadratic's mean."""
        return np.array(list(itertools.product([-1.0, 1.0], repeat=self.mu.shape[1])))


@pytest.mark.parametrize("seed", range(12))
def test_the_bound_and_the_evidence(solve, seed):
    model = Model(seed)
    results = solve(
        model.problem(["kl", "reverse_kl", "log_likelihood", "elbo", "log_evidence", "elbo_gap", "posterior"])
    )
    code = MultivariateNormal(torch.tensor(model.mu), torch.tensor(model.covariances))
    kl = model.over_points(kl_divergence(code, model.prior)).item()
    assert_close(results["kl"], kl)
    assert_close(results["reverse_kl"], model.over_points(kl_divergence(model.prior, code)).item())
    draws = model.mu[:, None] + model.corners() @ np.linalg.cholesky(model.covariances).transpose(0, 2, 1)
    fit = stats.norm(draws @ model.D.T + model.b, np.sqrt(0.4)).logpdf(model.x[:, None]).sum(axis=2).mean(axis=1)
    assert_close(results["log_likelihood"], model.over_points(fit))
    assert_close(results["elbo"], model.over_points(fit) - kl)
    C, mean = model.D @ model.P @ model.D.T + 0.4 * np.eye(len(model.b)), model.D @ model.m + model.b
    evidence = model.over_points(np.atleast_1d(stats.multivariate_normal(mean, C).logpdf(model.x)))
    assert_close(results["log_evidence"], evidence)
    assert_close(results["elbo_gap"], evidence - model.over_points(fit) + kl)
    gain = model.P @ model.D.T @ np.linalg.inv(C)
    assert_close(results["posterior.mu"], model.m + (model.x - mean) @ gain.T)
    assert_close(results["posterior.covariance"], model.P - gain @ model.D @ model.P)


@pytest.mark.parametrize("is_drawn", [False, True])
@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5, 6, 8, 9, 10])
def test_gradients_through_the_draw_or_its_mean(solve, seed, is_drawn):
    model = Model(seed)
    epsilon = tenths(np.random.default_rng(seed), *model.mu.shape)
    find = ["objective", "grad_mu", "grad_sigma", "grad_log_variance", "layers[1].grad_W", "layers[1].grad_b"]
    results = solve(model.problem(find, **({"epsilon": epsilon} if is_drawn else {})))
    mu, sigma, D, b = (torch.tensor(each, requires_grad=True) for each in (model.mu, model.sigma, model.D, model.b))
    draws = mu[:, None] + sigma[:, None] * torch.tensor(epsilon[:, None] if is_drawn else model.corners())
    squares = ((draws @ D.T + b - torch.tensor(model.x[:, None])) ** 2).mean(dim=1)
    loss = 0.5 * getattr(getattr(squares, model.rules["entries"])(dim=1), model.rules["points"])()
    objective = loss + 0.7 * model.over_points(
        kl_divergence(MultivariateNormal(mu, torch.diag_embed(sigma**2)), model.prior)
    )
    objective.backward()
    expected = [objective, mu.grad, sigma.grad, sigma.grad * sigma / 2, D.grad, b.grad]
    for address, value in zip(find, expected, strict=True):
        assert_close(results[address], value.detach().numpy())


@pytest.mark.parametrize("seed", range(7))
def test_the_working_is_sound(ae, write, seed):
    model = Model(seed)
    find = ["reverse_kl", "elbo", "log_evidence", "elbo_gap", "mse", "grad_mu", "layers[1].grad_W", "descent"]
    find += [] if model.spread == "code_covariance" else ["grad_sigma"]
    assert_is_sound(ae, write, model.problem(find, learning_rate=0.1))


def test_likelihoods_of_bits_and_of_a_class(solve):
    x, guess = [0.0, 1.0, 0.0], [0.2, 0.7, 0.1]
    given = {"data": x, "reconstructions": guess, "mu": 1, "sigma": 2}
    kl = kl_divergence(Normal(1, 2), Normal(0, 1)).item()
    for error, family in (("bce", Bernoulli), ("cross_entropy", Multinomial)):
        rules = {"error": error, "entries": "mean", "factor": 3}
        fit = family(probs=torch.tensor(guess, dtype=float)).log_prob(torch.tensor(x, dtype=float)).sum().item()
        assert_close(solve({"conventions": rules, "given": given, "find": ["elbo"]})["elbo"], fit - kl)


def test_a_given_reconstruction_is_that_of_a_draw(solve):
    given = {"data": 1, "mu": 1, "sigma": 1, "D": 2}
    assert solve({"given": given | {"reconstructions": 3}, "find": ["loss"]})["loss"]["exact"] == "4"
    assert solve({"given": given | {"loss": 7}, "find": ["objective"]})["objective"]["exact"] == "15/2"


@pytest.mark.parametrize(
    ("rules", "more", "question", "cause"),
    [
        ({}, {}, "elbo", "`decoder_variance`"),
        ({}, {}, "codes", "`epsilon`"),
        ({}, {}, "mae", "`epsilon`"),
        ({"error": "bce"}, {}, "grad_mu", "`epsilon`"),
        ({"error": "bce"}, {"decoder_variance": 1}, "kl", "Gaussian decoder"),
        ({}, {"D": None, "decoder": [{"W": [[1, 1]], "activation": "tanh"}]}, "loss", "`epsilon`"),
        ({}, {"sigma": None, "code_covariance": [[2, 1], [1, 2]]}, "kl_terms", "correlated"),
        ({}, {"sigma": None, "code_covariance": [[2, 1], [1, 2]], "epsilon": 1}, "sample", "not diagonal"),
        ({}, {"prior": {"mu": [1, 2, 3]}}, "kl", "width 2"),
        ({}, {"prior": {"sigma": 1, "variance": 1}}, "kl", "twice"),
        ({}, {"prior": {"covariance": [[1, 1], [1, 1]]}}, "kl", "eigenvalue of 0"),
    ],
)
def test_what_has_no_closed_form_is_refused(refusal, rules, more, question, cause):
    given = {"data": 0.5, "mu": [0.1, 0.2], "sigma": 1, "D": [[1, 1]]} | more
    assert cause in refusal({"conventions": rules, "given": given, "find": [question]})


@pytest.mark.parametrize("divisor", ["n", "n-1", "1"])
def test_probabilistic_pca_agrees_with_scikit_learn(ae, write, solve, divisor):
    """scikit-learn divides by n − 1."""
    X = tenths(np.random.default_rng(1), 6, 4)
    problem = {"conventions": {"centre": True, "divisor": divisor}, "given": {"data": X, "d_z": 2}, "find": ["ppca"]}
    results, theirs = solve(problem, "--places", 10), PCA(2).fit(X)
    D, variance = (np.array(results[f"ppca.{name}"]["decimal"], dtype=float) for name in ("D", "variance"))
    np.testing.assert_allclose(D @ D.T + variance * np.eye(4), theirs.get_covariance() * 5 / 6, atol=1e-8)
    assert_is_sound(ae, write, problem)


@pytest.mark.parametrize("seed", range(6))
def test_the_best_vae_agrees_with_numerical_minimisation(ae, write, solve, seed):
    draw = np.random.default_rng(seed)
    X, beta = tenths(draw, 5, 3), [0.2, 0.9, 2.5][seed % 3]
    rules = {"centre": False, "divisor": "n-1", "points": ["mean", "sum"][seed % 2], "log": ["e", "2"][seed // 3]}
    count, unit = 5 if rules["points"] == "sum" else 1, np.log(2) if rules["log"] == "2" else 1

    def parts(flat):
        E, D, logs = flat[:6].reshape(2, 3), flat[6:12].reshape(3, 2), flat[12:]
        loss = ((X - X @ E.T @ D.T) ** 2).sum() / 5 + (D**2 * np.exp(logs)).sum()
        return count * loss, count * (((X @ E.T) ** 2).sum() / 5 + (np.exp(logs) - 1 - logs).sum()) / 2 / unit

    best = minimize(lambda flat: np.dot(parts(flat), [1, beta]), draw.normal(size=14) / 2, tol=1e-11)
    problem = {"conventions": rules, "given": {"data": X, "d_z": 2, "kl_weight": beta}}
    problem["find"] = ["optimum.loss", "optimum.kl", "optimum.objective"]
    for result, expected in zip(solve(problem).values(), [*parts(best.x), best.fun], strict=True):
        assert_close(result, expected, 2e-3)
    assert_is_sound(ae, write, problem)


@pytest.mark.parametrize("seed", range(6))
def test_quantising_agrees_with_pytorchs_straight_through_estimator(ae, write, solve, seed):
    draw = np.random.default_rng(seed)
    arrays = [tenths(draw, *shape) for shape in ((1 + seed % 3, 3), (2, 3), (4, 2), (3, 2))]
    encoder = [{"W": arrays[1], "activation": "tanh"}, {"codebook": arrays[2], "commitment": 0.3}]
    given = {"data": arrays[0], "encoder": encoder, "D": arrays[3], "weight_decay": 0.1, "learning_rate": 0.5}
    find = ["nearest", "objective", "layers[1].grad_W", "grad_codebook", "grad_D", "descent[1].layers[2].W"]
    x, E, book, D = (torch.tensor(array, requires_grad=True) for array in arrays)
    h = (x @ E.T).tanh()
    chosen = torch.cdist(h, book).argmin(dim=1)
    z = book[chosen]
    errors = ((h + (z - h).detach()) @ D.T - x.detach()) ** 2
    pulls = (h.detach() - z) ** 2 + 0.3 * (h - z.detach()) ** 2
    objective = (errors.sum() + pulls.sum()) / len(x) + 0.1 * ((E**2).sum() + (D**2).sum())
    objective.backward()
    results = solve({"given": given, "find": find})
    for address, value in zip(
        find, [chosen + 1, objective, E.grad, book.grad, D.grad, book - 0.5 * book.grad], strict=True
    ):
        assert_close(results[address], value.detach().numpy())
    assert_is_sound(ae, write, {"given": given, "find": find})


def test_a_lost_two_pi_is_named_and_then_carried(marked):
    """The residual is 1 and the divergence ½, and with a variance of 1 all of the constant is the 2π."""
    given = {"data": 3, "mu": 1, "sigma": 1, "epsilon": 1, "D": 1, "decoder_variance": 1}
    responses = {"log_likelihood": "-0.5", "kl": "0.5", "elbo": "-1"}
    answers = marked({"given": given, "find": list(responses)}, responses)
    assert (answers["log_likelihood"]["note"], answers["elbo"]["verdict"]) == ("lost the 2π", "carried")


def test_a_wrong_nearest_entry_is_carried_into_the_code(marked):
    given = {"data": [1, 2], "encoder": [{"codebook": [[1, 1], [4, 0], [0, 5]]}]}
    answers = marked({"given": given, "find": ["nearest", "codes"]}, {"nearest": "3", "codes": "0, 5"})
    assert [each["verdict"] for each in answers.values()] == ["wrong", "carried"]
