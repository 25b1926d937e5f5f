"""Every slip gives the value that it is worked out to give here by hand."""

from math import e, log, log10, pi, sqrt

import pytest

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import values
from ae_cli.graph.quantity import Quantity
from ae_cli.judging.mistakes import Mistakes
from ae_cli.numeric.precision import proved
from ae_cli.problem.load import load
from ae_cli.problem.solution import Solution

from helpers.common import every_module_of_rules

CROSS = "data: [[3, 1], [-1, 1], [1, 2], [1, 0]]"
"""About their mean (1, 1), these are (±2, 0) and (0, ±1)."""
STEP = "data: 1, E: 1, D: 0.5, learning_rate: 0.1"
"""The gradient for E is −0.5."""
IMAGE = "input_shape: [2, 2], data: [[1, 2], [3, 4]]"
LEAST, LN_4PI = 1 / (1 + e), log(4 * pi)

# By the givens and any conventions: what is asked, where the slip is made, some of its words, and what it gives.
SLIPS = {
    # The residuals are (3, 4, 0) and (2, −3, 6), of lengths 5 and 7.
    ("data: [[4, 5, 1], [3, -2, 7]], reconstructions: [[1, 1, 1], [1, 1, 1]]", ""): [
        ("residuals", "residuals", "lost the sign", [-3, -4, 0, -2, 3, -6]),
        ("errors", "costs[k]", "did not square", [7, 11]),
        ("loss", "loss", "length of each residual", 6),
        ("mse", "mse", "summed", 74),
        ("mse", "mse", "number of points", 37),
        ("mse", "mse", "square root", sqrt(74 / 6)),
        ("rmse", "rmse", "left out the root", 74 / 6),
        ("mae", "mae", "summed", 18),
        ("mae", "mae", "number of points", 9),
        ("mae", "costs[k]", "absolute values", 2),
    ],
    ("data: [1, 0], reconstructions: [0.9, 0.2]", ""): [
        ("bce", "bce", "summed", -log(0.72)),
        ("bce", "costs[k]", "minus sign", log(0.72) / 2),
        ("bce", "costs[k]", "term of the cross-entropy", -log(0.9) / 2),
    ],
    # The divergence is (17 − ln 4) / 2, and the other way round (12.5 + ln 4) / 2.
    ("mu: [1, 2, 3], sigma: [2, 1, 1], prior: {mu: 0}", ""): [
        ("kl", "kl", "factor ½", 17 - log(4)),
        ("kl", "kl", "averaged", (17 - log(4)) / 6),
        ("kl", "kl", "lost the sign", (log(4) - 17) / 2),
        ("kl", "kl", "other way round", (12.5 + log(4)) / 2),
        ("reverse_kl", "reverse_kl", "other way round", (17 - log(4)) / 2),
        ("kl", "kl_terms", "used {log_sigma}", (17 - log(2)) / 2),
        ("kl", "kl_terms", "factor ½", 17 - log(4)),
        ("variance", "variance", "took {sigma} for", [2, 1, 1]),
        ("variance", "variance", "squared it", [16, 1, 1]),
    ],
    ("mu: 2, sigma: 1, kl_weight: 3", ""): [("penalty", "kl_weight", "left out the weight", 2)],
    ("mu: 0, variance: 4", ""): [("sigma", "sigma", "took {variance}", 4)],
    ("mu: 0, log_sigma: 3", ""): [("log_variance", "log_variance", "took {log_sigma}", 3)],
    ("mu: 1, sigma: 1, prior: {mu: 0, sigma: 2}", ""): [
        ("kl", "prior", "for the prior", 0.5),
        ("kl", "prior", "mixed up", log(2) / 2),
    ],
    # The squared error is 4, the divergence ½, the points' covariance diag(3, 2), and the posterior N(⅓, ⅔).
    ("data: [1, 2], mu: 1, sigma: 1, epsilon: 0, D: [1, 0], decoder_variance: 2", ""): [
        ("log_likelihood", "log_likelihood", "2π", -1 - log(2)),
        ("log_likelihood", "log_likelihood", "constant once", -1 - LN_4PI / 2),
        ("log_likelihood", "log_likelihood", "lost the sign", 1 + LN_4PI),
        ("log_likelihood", "decoder_variance", "squared it", -0.5 - log(8 * pi)),
        ("elbo", "elbo", "added the KL", -0.5 - LN_4PI),
        ("elbo", "elbo", "negative", 1.5 + LN_4PI),
        ("posterior.covariance", "posterior.covariance", "precision", 1.5),
        ("posterior.mu", "posterior.mu", "did not divide", 2 / 3),
        ("log_evidence", "log_evidence", "2π", -(7 / 3 + log(6)) / 2),
        ("log_evidence", "log_evidence", "determinant", -7 / 6 - log(2 * pi)),
        ("elbo_gap", "elbo_gap", "other way round", (2 / 3 + 4 / 9 - 1 + log(1.5)) / 2),
    ],
    # The sample is 4, and the loss's gradient there is 10. The KL term adds 1 for μ, and 4 for ln σ².
    ("data: [1, 2], mu: 1, sigma: 3, epsilon: 1, D: [1, 1]", ""): [
        ("grad_mu", "grad_mu", "KL term", 10),
        ("grad_log_variance", "grad_log_variance", "KL term", 15),
        ("grad_log_variance", "grad_log_variance", "took the gradient", 38 / 3),
        ("grad_sigma", "grad_sigma", "gave the gradient", 19),
    ],
    ("data: [1, 2], mu: 1, sigma: 3, D: [1, 1]", ""): [("loss", "passed_spread", "only the mean", 1)],
    ("codes: 0.5, sparsity_target: 0.1", ""): [("sparsity_kl", "sparsity_kl", "other way", log(25 / 9) / 2)],
    ("data: 1, E: 2, D: 3, weight_decay: 0.1", ""): [
        ("objective", "objective", "left out the penalty", 25),
        ("objective", "objective", "subtracted", 23.7),
    ],
    ("data: 1, E: 2, D: 3, noise: 0.1", ""): [("loss", "passed_noise", "left out the noise", 25)],
    ("S: 'diag([9, 4, 1])', d_z: 1", ""): [
        ("ppca.variance", "ppca.variance", "summed", 5),
        ("ppca.D", "ppca.D", "noise off", [3, 0, 0]),
        ("optimum.loss", "optimum.loss", "that is kept", 9),
    ],
    ("S: 'diag([9, 4, 1])', d_z: 1, n: 3", "divisor: n-1"): [
        ("ppca.variance", "mean_squares", "the likelihood needs", 2.5),
        ("optimum.loss", "trace_scale", "gave the variance", 5),
    ],
    ("S: 'diag([9, 4, 1])', d_z: 1, kl_weight: 2", ""): [("optimum.loss", "collapse_level", "lost the ½", 2 + 4 + 1)],
    (f"{CROSS}, E: [1, 0], D: [1, 0], new_data: [4, 3], threshold: 4", "centre: true"): [
        ("new.scores", "new_inputs", "did not centre", 4),
        ("new.reconstructions", "new.reconstructions", "mean back", [3, 0]),
        ("new.anomalies", "new.anomalies", "only equals", 1),
        ("reconstructions", "reconstructions", "mean back", [2, 0, -2, 0, 0, 0, 0, 0]),
        ("optimum.reconstructions", "optimum.reconstructions", "mean back", [2, 0, -2, 0, 0, 0, 0, 0]),
        ("whitened", "whitened", "not by their roots", [1, -1, 0, 0]),
        ("left_vectors", "left_vectors", "did not divide", [2, -2, 0, 0, 0, 0, 1, -1]),
        ("singular_values", "singular_values", "left out the root", [8, 2]),
        ("singular_values", "singular_values", "with its divisor", [sqrt(2), sqrt(0.5)]),
    ],
    (f"{CROSS}, E: [1, 0], D: [1, 0]", "standardise: n"): [
        ("deviations", "deviations", "gave the variances", [2, 0.5]),
        ("restored", "restored", "did not multiply", [1 + sqrt(2), 1, 1 - sqrt(2), 1, 1, 1, 1, 1]),
    ],
    ("errors: [1, 2], threshold: 2", ""): [("anomalies", "anomalies", "only equals", [0, 1])],
    ("singular_values: [3, 1]", ""): [("explained", "explained", "did not square", [0.75, 0.25])],
    ("explained: [0.5, 0.3, 0.2], explained_target: 0.7", ""): [("min_components", "min_components", "short", 1)],
    # The eigenvalues are 4 and 1, and the first repair gives D = (73, 36) / 73 with the loss 100/73.
    ("S: [[2.92, 1.44], [1.44, 2.08]], E: [1, 0], D: [2, 0]", ""): [
        ("best_decoder", "best_decoder", "division", [2.92, 1.44]),
        ("best_encoder", "best_encoder", "division", [2, 0]),
        ("repairs[1].D", "repairs[t].D", "division", [2.92, 1.44]),
        ("repairs[2].E", "repairs[t].E", "division", [1, 36 / 73]),
        ("repairs[2].E", "repairs[t].E", "by the length", [73 / sqrt(6625), 36 / sqrt(6625)]),
        ("repairs[1].loss", "repairs[t].loss", "that is kept", 5 - 100 / 73),
        ("limit.loss", "limit.loss", "that is kept", 4),
        ("limit.rate", "limit.rate", "upside down", 4),
        ("limit.rate", "limit.rate", "rate of the loss", 1 / 16),
    ],
    ("power_matrix: [[1, 2], [0, 1]], power_start: [1, 1]", ""): [
        ("power[1].product", "power[t].product", "transpose", [1, 3]),
        ("power[1].vector", "power[t].vector", "did not scale", [3, 1]),
        ("power[1].value", "power[t].value", "length of the product", sqrt(10)),
    ],
    ("data: 1, E: 2, D: 3", ""): [
        ("layers[2].grad_out", "layers[i].grad_out", "lost the sign", -10),
        ("layers[2].grad_out", "layers[i].grad_out", "factor 2", 5),
        ("layers[1].grad_W", "layers[i].grad_W", "lost the sign", -30),
    ],
    # The pre-activation is −2, the output −1, and the gradient there −4.
    ("data: 1, E: 2, decoder: [{W: -1, activation: leaky_relu, slope: 0.5}]", ""): [
        ("reconstructions", "layers[i].out", "left out the activation", -2),
        ("reconstructions", "layers[i].out", "no leak", 0),
        ("layers[2].grad_pre", "layers[i].grad_pre", "lost the sign", 2),
        ("layers[2].grad_pre", "layers[i].grad_pre", "activation's slope", -4),
        ("layers[2].grad_pre", "layers[i].grad_pre", "through the leak", 0),
    ],
    ("data: 1, E: 2, decoder: [{W: 0, activation: softplus}]", ""): [
        ("reconstructions", "layers[i].out", "base 10", log10(2)),
        ("layers[2].grad_pre", "layers[i].grad_pre", "at its output", 2 * (log(2) - 1) * 2 / 3),
    ],
    ("data: 2, encoder: [{W: -1, activation: elu}]", ""): [("codes", "layers[i].out", "of the ELU", e**-2)],
    ("data: [1, 0], E: [1, 0], decoder: [{W: [[1], [2]], activation: softmax}]", ""): [
        ("reconstructions", "layers[i].out", "by its total", [e, e * e]),
        ("reconstructions", "layers[i].out", "exponentiate", [1 / 3, 2 / 3]),
        ("layers[2].grad_pre", "layers[i].grad_pre", "diagonal", [x * LEAST * (1 - LEAST) ** 2 for x in (-2, 2)]),
    ],
    ("data: [1, -3], encoder: [{top_k: 1}]", ""): [("codes", "layers[i].out", "largest in size", [0, -3])],
    ("data: [1, 2], E: [2, 0], tied: true", ""): [("grad_E", "layers[i].grad_W", "decoder's share", [12, 24])],
    ("data: 2, encoder: [{W: 3, b: 1}]", ""): [("codes", "layers[i].pre", "left out the bias", 6)],
    (f"{IMAGE}, encoder: [{{conv: 1, W: [[1, 0], [0, 0]]}}]", ""): [("codes", "layers[i].pre", "flipped", 4)],
    (f"{IMAGE}, encoder: [{{max_pool: 2}}]", ""): [("codes", "layers[i].pre", "window's mean", 2.5)],
    (f"{IMAGE}, encoder: [{{average_pool: 2}}]", ""): [
        ("codes", "layers[i].pre", "window's maximum", 4),
        ("codes", "layers[i].pre", "did not divide", 10),
    ],
    ("input_shape: [2, 1, 2], data: [[[1, 2]], [[3, 4]]], encoder: [flatten]", "layout: chw"): [
        ("codes", "layers[i].pre", "other layout", [1, 3, 2, 4]),
        ("code_shape", "layers[i].shape", "left out the channels", 2),
    ],
    # The window can move 10 + 4 − 3 = 11 places, so it stops 6 times.
    ("input_shape: [10, 10], encoder: [{conv: 1, kernel: 3, stride: 2, padding: 2}]", ""): [
        ("code_shape", "layers[i].shape", "rounded", [7, 7]),
        ("code_shape", "layers[i].shape", "left out the padding", [4, 4]),
        ("code_shape", "layers[i].shape", "one side", [5, 5]),
        ("code_shape", "layers[i].shape", "left out the stride", [12, 12]),
        ("code_shape", "layers[i].shape", "+ 1", [5, 5]),
    ],
    ("input_shape: [4, 4], encoder: [{conv_transpose: 1, kernel: 5, stride: 2, padding: 1, output_padding: 1}]", ""): [
        ("code_shape", "layers[i].shape", "only multiplied", [8, 8]),
        ("code_shape", "layers[i].shape", "output padding", [9, 9]),
        ("code_shape", "layers[i].shape", "added the padding", [14, 14]),
    ],
    ("input_shape: [2, 5, 5], encoder: [{conv: 3, kernel: 3}, {upsample: 2}, batch_norm]", "layout: chw"): [
        ("layers[1].parameters", "layers[i].parameters", "left out the biases", 54),
        ("layers[1].parameters", "layers[i].parameters", "input channels", 27 + 3),
        ("layers[1].parameters", "layers[i].parameters", "its own bias", 54 + 27),
        ("layers[2].shape", "layers[i].shape", "channels too", [6, 6, 6]),
        ("layers[3].parameters", "layers[i].parameters", "running statistics", 12),
    ],
    ("d_x: 4, encoder: [{dense: 2}, batch_norm], decoder: [{dense: 4}]", ""): [
        ("parameters", "parameters", "running statistics", 10 + 4 + 12 + 4)
    ],
    ("widths: [6, 2, 6], tied: true", ""): [
        ("parameters", "parameters", "left out the biases", 12),
        ("parameters", "parameters", "twice", 12 + 12 + 2 + 6),
        ("compression", "compression", "upside down", 1 / 3),
    ],
    ("widths: [6, 2, 6], variational: true", ""): [
        ("parameters", "parameters", "two heads", 14 + 18),
        ("encoder_parameters", "encoder_parameters", "two heads", 14),
        ("encoder_parameters", "encoder_parameters", "left out the biases", 24),
        ("decoder_parameters", "decoder_parameters", "left out the biases", 12),
    ],
    ("d_x: 3, levels: 32, code_levels: 16", ""): [
        ("input_bits", "input_bits", "not its logarithm", 96),
        ("input_bits", "input_bits", "natural", 3 * log(32)),
        ("code_bits", "code_bits", "natural", log(16)),
        ("min_d_z", "min_d_z", "rounded down", 3),
    ],
    ("data: 1, E: 1, decoder: [{W: 0.5, b: 0}], learning_rate: 0.1", ""): [
        ("descent[1].E", "learning_rate", "ascent", 0.95),
        ("descent[1].E", "learning_rate", "left out the learning rate", 1.5),
        ("descent[1].E", "descent[t].layers[i].W", "ascent", 0.95),
        ("descent[1].layers[2].b", "descent[t].layers[i].b", "ascent", -0.1),
    ],
    (f"{STEP}, optimiser: {{kind: momentum, averaged: true}}", ""): [
        ("descent[1].E", "optimiser", "plain step", 1.05),
        ("descent[1].E", "optimiser", "mixed up momentum", 1.05),
    ],
    (f"{STEP}, optimiser: {{kind: rmsprop, epsilon: 0}}", ""): [
        ("descent[1].E", "optimiser", "left out the root", 1 + 0.05 / 0.025),
        ("descent[1].E", "optimiser", "swapped", 1 + 0.05 / sqrt(0.225)),
    ],
    (f"{STEP}, optimiser: {{kind: adam, epsilon: 0}}", ""): [
        ("descent[1].E", "optimiser", "bias corrections", 1 + 0.005 / sqrt(0.00025))
    ],
    ("data: [[1], [3]], E: 1, D: 0.5, learning_rate: 0.1, optimiser: {batch_size: 1}", ""): [
        ("descent[1].E", "optimiser", "all the points", 1.25)
    ],
    ("data: [3, 4], encoder: [{codebook: [[0, 0], [3, 3]]}]", ""): [
        ("distances", "distances", "not their squares", [5, 1]),
        ("nearest", "nearest", "from 0", 1),
        ("penalty", "quantising_cost", "commitment", 1),
        ("commitment_loss", "commitment_loss", "weight", 1),
    ],
    # The squared errors are 1, 4 and 16.
    ("data: [0, 0, 0], target: [2, 3, 5], reconstructions: [1, 1, 1], mask: [1, 1, 0]", ""): [
        ("loss", "mask", "leaves out", 21),
        ("loss", "mask", "other way round", 16),
        ("loss", "target", "with the input", 2),
        ("mse", "mse", "all the entries", 5 / 3),
        ("mae", "mae", "all the entries", 1),
    ],
    ("data: [[1], [-1]]", ""): [("scatter", "scatter", "divided", 1)],
    ("'singular_values[1]': 10, n: 4", ""): [("eigenvalues[1]", "eigenvalues[i]", "did not square", 2.5)],
    ("data: [[1, 1], [5, 1]], d_z: 1", ""): [("optimum.layers[1].b", "optimum.layers[i].b", "sign", 3)],
    # The posterior's precision is [[2, 1], [1, 2]].
    ("data: 1, D: [[1, 1]], decoder_variance: 1", ""): [
        ("best_code.variance", "best_code.variance", "diagonal", [2 / 3] * 2)
    ],
    ("mu: 1, sigma: 1, epsilon: 1", ""): [
        ("sampled_kl", "sampled_kl", "exact", 0.5),
        ("sampled_kl", "sampled_kl", "sign", -1.5),
    ],
    ("data: 1, encoder: [{W: 2, activation: gelu}]", ""): [("codes", "layers[i].out", "ReLU for the GELU", 2)],
    ("data: 1, encoder: [{W: -1, activation: silu}]", ""): [("codes", "layers[i].out", "by its input", LEAST)],
    ("data: [1, 2, 3], encoder: [{layer_norm: true, epsilon: 0}]", ""): [
        ("codes", "layers[i].pre", "fewer", [-1, 0, 1])
    ],
    ("input_shape: [4, 9], encoder: [{conv1d: 6, kernel: 3, groups: 2}]", "layout: chw"): [
        ("encoder_parameters", "layers[i].parameters", "groups", 78)
    ],
}
CASES = [(*setting, *case) for setting, cases in SLIPS.items() for case in cases]


@pytest.mark.parametrize(("given", "conventions", "asked", "made_at", "words", "expected"), CASES)
def test_a_slip_gives_its_value(write, given, conventions, asked, made_at, words, expected):
    solution = Solution(
        load(write(f"format: 2\nconventions: {{{conventions}}}\ngiven: {{{given}}}\nfind: ['{asked}']"))
    )
    solution.work_out(solution.all_questions)
    target, mistakes = solution.all_questions[0].target, Mistakes(solution.graph)
    known = (each for each in mistakes.behind(target.key) if each.slip and each.key.quantity.name == made_at)
    mistake = next(each for each in known if words in each.slip.words)
    found = [float(cell) for cell in values.cells(proved(mistakes.outcome, target, mistake))]
    assert found == pytest.approx(expected if isinstance(expected, list) else [expected])


def test_no_slip_is_left_out():
    declared = (each for module in every_module_of_rules() for each in vars(module).values())
    quantities = {each for each in (*CATALOGUE.quantities, *declared) if isinstance(each, Quantity)}
    # These only list the slips of the costs that they are made of.
    quantities -= {CATALOGUE.quantity("entry_errors")}
    slips = {(each.name, slip.words) for each in quantities for slip in each.slips}
    assert not {(name, said) for name, said in slips if not any(name == case[3] and case[4] in said for case in CASES)}
