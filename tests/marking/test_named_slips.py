"""Each named slip is made here by hand, and `ae mark` must name it."""

import json
from math import log

import pytest

from helpers.common import GIVEN


@pytest.fixture
def judge(ae, write):
    """The verdict and the note on one answer."""

    def judgement(given, address, answer):
        problem = write(f"{given}find: ['{address}']")
        run = ae("mark", problem, write(f'student,1\na,"{answer}"\n', "r.csv"), "--format", "json")
        assert run.status == 0, run.err
        marked = json.loads(run.out)["students"]["a"]["answers"][address]
        return marked["verdict"], marked["note"]

    return judgement


@pytest.fixture
def slip(judge):
    """The note on an answer, which must be marked as a slip."""

    def note(given, address, answer):
        verdict, words = judge(given, address, answer)
        assert verdict == "slip", words
        return words

    return note


@pytest.mark.parametrize(
    ("address", "answer", "words"),
    [
        ("residuals", "-3 -4 0; -2 3 -6", "lost the sign"),
        ("errors", "7, 11", "did not square"),
        ("loss", (5 + 7) / 2, "took the length of each residual"),
        ("loss", 74 / 6, "averaged over the entries"),
        ("loss", 74 / 4, "a factor 2 is lost"),
        ("mse", 74, "summed over the entries"),
        ("mse", 74 / 2, "divided by the number of points"),
        ("mse", (74 / 6) ** 0.5, "took the square root"),
    ],
)
def test_slips_in_the_squared_error(slip, address, answer, words):
    """The residuals are (3, 4, 0) and (2, −3, 6), of lengths 5 and 7, so their squares add up to 74."""
    given = "given: {data: [[4, 5, 1], [3, -2, 7]], reconstructions: [[1, 1, 1], [1, 1, 1]]}\n"
    assert words in slip(given, address, answer)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (log(0.9 * 0.8) / 2, "lost the minus sign"),
        (-log(0.9) / 2, "left out the (1 − x) term"),
        (-log(0.9 * 0.8), "summed over the entries"),
        (-log(0.9 * 0.8, 10) / 2, "log base: 10"),
    ],
)
def test_slips_in_the_cross_entropy(slip, answer, words):
    assert words in slip("given: {data: [1, 0], reconstructions: [0.9, 0.2]}\n", "bce", answer)


@pytest.mark.parametrize(
    ("address", "answer", "words"),
    [
        ("best_decoder", "2.92, 1.44", "left out the division by E S Eᵀ"),
        ("repairs[2].E", "1, 36/73", "left out the division by DᵀD"),
        ("repairs[2].E", "73/sqrt(6625), 36/sqrt(6625)", "divided by the length of D"),
        ("limit.rate", 4, "upside down"),
        ("limit.rate", 1 / 16, "the rate of the loss"),
        ("S", "11.68 5.76; 5.76 8.32", "left out the division in S"),
    ],
)
def test_slips_in_repairs(slip, address, answer, words):
    """S is [[2.92, 1.44], [1.44, 2.08]], with eigenvalues 4 and 1. The first repair gives D = (73, 36) / 73."""
    assert words in slip(GIVEN, address, answer)


@pytest.mark.parametrize(
    ("address", "kept"), [("repairs[1].loss", 5 - 100 / 73), ("optimum.loss", 4), ("limit.loss", 4)]
)
def test_the_variance_that_is_kept_is_in_the_units_of_the_loss(slip, address, kept):
    """The total variance is 5, and a sum over the four points is four times their mean."""
    assert "that is kept" in slip(GIVEN + "conventions: {points: sum}\n", address, 4 * kept)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (17 - log(4), "lost the factor ½"),
        ((17 - log(4)) / 6, "averaged over the code's units"),
        (-(17 - log(4)) / 2, "lost the sign"),
        ((17 - log(2)) / 2, "used ln σ for ln σ²"),
        ((15 - log(2)) / 2, "took σ for σ²"),
        ((29 - log(16)) / 2, "took the variance for σ"),
    ],
)
def test_slips_in_the_kl_divergence(slip, answer, words):
    """Σ μ² is 14 and Σ (σ² − 1) is 3, so the divergence is (17 − ln 4) / 2."""
    assert words in slip("given: {mu: [1, 2, 3], sigma: [2, 1, 1]}\n", "kl", answer)


DECAYED = "given: {data: 1, E: 2, D: 3, weight_decay: 0.1}\n"
NOISY = "given: {data: 1, E: 2, D: 3, noise: 0.1}\n"
SPARSE = "given: {codes: 0.5, sparsity_target: 0.1}\n"


@pytest.mark.parametrize(
    ("given", "address", "answer", "words"),
    [
        (DECAYED, "objective", 25, "left out the penalty"),
        (DECAYED, "objective", 25 - 1.3, "subtracted the penalty"),
        (NOISY, "loss", 25, "left out the noise"),
        (SPARSE, "sparsity_kl", 0.5 * log(0.5 / 0.1) + 0.5 * log(0.5 / 0.9), "the other way round"),
    ],
)
def test_slips_in_penalties_and_noise(slip, given, address, answer, words):
    """The plain loss is (1 − 6)², and the decay 0.1 × (4 + 9)."""
    assert words in slip(given, address, answer)


RELU = "given: {data: 2, encoder: [{W: -3, b: 1, activation: relu}]}\n"
BIASED = "given: {data: 2, encoder: [{W: 3, b: 1}]}\n"
SIGMOID = "given: {data: 1, encoder: [{W: 0, activation: sigmoid}], D: 1}\n"
TIED = "given: {data: [1, 2], E: [2, 0], tied: true}\n"
STEP = "given: {data: 1, E: 1, D: 0.5, learning_rate: 0.1}\n"
CENTRED = "conventions: {centre: true}\ngiven: {data: [[1], [5]], E: 1, D: 2}\n"


@pytest.mark.parametrize(
    ("given", "address", "answer", "words"),
    [
        (RELU, "codes", -5, "left out the activation"),
        (BIASED, "codes", 6, "left out the bias"),
        (CENTRED, "reconstructions", "-4, 4", "did not add the mean back"),
        (CENTRED, "codes", "1, 5", "did not subtract the mean"),
        # At the code the gradient is −2 (1 − 0.5).
        (SIGMOID, "grad_E", -1, "left out the activation's slope"),
        # The residual is (−3, 2), so at the code the gradient is −2 × 2 × −3, which multiplies the point.
        (TIED, "grad_E", "12, 24", "left out the decoder's share"),
        # The gradient is −0.5.
        (STEP, "descent[1].E", 1.5, "left out the learning rate"),
    ],
)
def test_slips_in_a_network(slip, given, address, answer, words):
    assert words in slip(given, address, answer)


WIDTHS = "given: {widths: [6, 2, 6], tied: true}\n"
LEVELS = "given: {d_x: 3, levels: 32, code_levels: 16}\n"


@pytest.mark.parametrize(
    ("given", "address", "answer", "words"),
    [
        (WIDTHS, "parameters", 12, "left out the biases"),
        (WIDTHS, "parameters", 12 + 12 + 2 + 6, "counted the tied weights twice"),
        (WIDTHS, "compression", "1/3", "upside down"),
        (LEVELS, "input_bits", 3 * 32, "not its logarithm"),
        (LEVELS, "input_bits", 3 * log(32), "natural logarithms"),
        (LEVELS, "code_bits", log(16), "natural logarithms"),
        (LEVELS, "min_d_z", 15 // 4, "rounded down"),
    ],
)
def test_slips_in_counting(slip, given, address, answer, words):
    assert words in slip(given, address, answer)


def test_nobody_is_said_to_have_centred_a_single_point(judge):
    """One point would be centred on itself, to a code of 0, and so x̂ would be x."""
    given = "given: {data: [1, 2], E: [1, 0], D: [3, 5]}\n"
    assert judge(given, "reconstructions", "1, 2")[0] == "wrong"
