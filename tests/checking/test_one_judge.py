"""Any true facts of a model may be the givens. What `solve` then prints is the model's, and `check` holds it."""

import json
import os
import random
import re

import numpy as np
import pytest

from ae_cli.explain.walk import UNWORKED

from helpers.common import floats

SEEDS = range(24 * int(os.environ.get("AE_FUZZ", "1")))
SPECTRAL = """mean S total_variance rank singular_values eigenvalues eigenvectors scores elbow explained cumulative
whitened left_vectors n d_x d_z optimum.E optimum.D optimum.map optimum.loss optimum.codes optimum.reconstructions"""
PASS = """codes reconstructions residuals entry_errors errors loss mse rmse mae penalty objective grad_E grad_D map n
d_x d_z layers[1].out layers[2].out layers[2].grad_out layers[1].grad_W descent[1].E descent[1].D descent[1].loss
descent[2].D descent[2].objective parameters compression"""
REPAIRS = """S eigenvalues eigenvectors total_variance loss best_decoder best_encoder repairs[1].D repairs[1].loss
repairs[2].E repairs[2].loss limit.loss limit.map limit.direction limit.rate n"""
VARIATIONAL = """variance log_variance log_sigma sample codes reconstructions residuals loss kl kl_terms reverse_kl
objective grad_mu grad_sigma grad_D log_likelihood elbo posterior.mu posterior.covariance log_evidence
descent[1].loss"""


def random_model(draw):
    """The conventions, the givens, and the addresses of what follows from them."""
    size = draw.choice([2, 2, 3])

    def numbers(rows, columns):
        return [[draw.randint(-2, 2) for _ in range(columns)] for _ in range(rows)]

    conventions = {"centre": draw.random() < 0.3, "points": draw.choice(["mean", "sum"])}
    conventions |= {"divisor": draw.choice(["n", "n", "n-1", "1"]), "error": "squared", "entries": "sum"}
    given = {"data": numbers(draw.randint(2, 4), size)}
    model = {"E": numbers(1, size), "D": numbers(size, 1)}
    addresses = draw.choice([SPECTRAL, PASS, PASS, REPAIRS, VARIATIONAL])
    if addresses == SPECTRAL:
        given["d_z"] = 1
    elif addresses == VARIATIONAL:
        count = len(given["data"])
        given |= {"mu": numbers(count, 1), "sigma": 0.5, "epsilon": numbers(count, 1), "D": model["D"]}
        given |= {"decoder_variance": 2, "learning_rate": 0.1}
    else:
        given |= model | ({"learning_rate": 0.1, "weight_decay": draw.choice([0, 0.5])} if addresses == PASS else {})
    return conventions, given, addresses.split()


def answered(ae, write, problem, addresses):
    """The results for those of the addresses that are not refused."""
    path, results = write(problem), {}
    for address in addresses:
        run = ae("solve", path, "--find", address, "--format", "json")
        results |= json.loads(run.out)["results"] if run.status == 0 else {}
    return results


def is_exact(result):
    return None not in np.array(result["exact"], dtype=object).ravel()


def as_given(address, result, model):
    """A column is flat in results, and must stay a column where nothing else says how many points there are."""
    is_per_point = address in ("codes", "scores", "whitened", "sample", "layers[1].out", "optimum.codes", "kl_terms")
    return np.reshape(result["exact"], (len(model["data"]), -1)) if is_per_point else result["exact"]


@pytest.mark.parametrize("seed", SEEDS)
def test_true_facts_as_givens(ae, write, seed):
    draw = random.Random(seed)
    conventions, model, addresses = random_model(draw)
    problem = {"format": 2, "conventions": conventions, "given": model}
    facts = {each: it for each, it in answered(ae, write, problem, draw.sample(addresses, 12)).items() if is_exact(it)}
    stated = draw.sample(sorted(facts), min(len(facts), draw.randint(1, 3)))
    dropped = draw.choice([[], ["data"], ["data"], ["E"], ["D"]])
    given = {name: value for name, value in model.items() if name not in dropped}
    problem["given"] = given | {address: as_given(address, facts[address], model) for address in stated}
    results = answered(ae, write, problem, sorted(facts.keys() - set(stated)))
    is_for_one_step = any(address.endswith("grad_out") for address in stated)
    assert dropped or is_for_one_step or results.keys() == facts.keys() - set(stated)
    if "singular_values" in facts and dropped:
        return  # Nothing then says how many points there are, or how long.
    # With a half left out, the penalty is that of the other half, and a step moves only that.
    for address in () if dropped in (["E"], ["D"]) else results:
        np.testing.assert_allclose(floats(results[address]), floats(facts[address]), atol=1e-6, err_msg=address)
    if results:
        path = write(
            problem
            | {"answers": {each: it["exact"] if is_exact(it) else it["decimal"] for each, it in results.items()}}
        )
        checked = ae("check", path)
        assert checked.status == 0, checked.out + checked.err
        assert not re.findall(f".{{40}}{UNWORKED}.{{40}}", " ".join(ae("solve", path, "--explain").out.split()))


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_expressions_in_symbols_hold_as_they_are_printed(ae, write, seed):
    draw = random.Random(seed)

    def layer(rows, columns):
        activation = draw.choice(["linear", "softplus", "sigmoid", "tanh", "relu", "elu"])
        return [{"W": [[draw.randint(-2, 2) for _ in range(columns)] for _ in range(rows)], "activation": activation}]

    width = draw.randint(1, 3)
    data = [[draw.choice([1, -1, 2, "w", "w", "v"]) for _ in range(2)] for _ in range(draw.randint(1, 3))]
    problem = {
        "conventions": {"error": "squared", "entries": "sum"},
        "symbols": ["w", "v"],
        "given": {"data": data, "encoder": layer(width, 2), "decoder": layer(2, width)},
    }
    results = answered(ae, write, problem, draw.sample(["rmse", "mae", "loss", "errors", "layers[2].grad_W"], 2))
    if answers := {address: result["exact"] for address, result in results.items() if is_exact(result)}:
        checked = ae("check", write(problem | {"answers": answers}))
        assert checked.status == 0, checked
