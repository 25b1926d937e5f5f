"""The formula language, and the digits that it gives."""

import random
from decimal import ROUND_HALF_UP, Decimal, localcontext

import mpmath
import pytest


@pytest.fixture
def value(solve):
    return lambda formula, *options: solve({"find": [{"v": formula}]}, *options)["v"]


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("2.2", "11/5"),
        (".5 + 1e-7 + 74%", "12400001/10000000"),
        ("010", "10"),
        ("−1", "-1"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2**-1", "1/2"),
        ("(-8)^(1/3)", "-2"),
        ("2sqrt(5) - √5", "sqrt(5)"),
        ("3²", "9"),
        ("ceil(log2(243) / log2(3))", "5"),
        ("-ln(1e-7)", "7*ln(10)"),
        ("sqrt(3 + 2*sqrt(2)) - sqrt(2)", "1"),
        ("[1, 2] * [3, 4]", "11"),
        ("[[1, 2], [3, 4]] * [1, 1]", ["3", "7"]),
        ("[1, 1] * [[1, 2], [3, 4]]", ["4", "6"]),
        ("[1, 2] * transpose([1, 2])", [["1", "2"], ["2", "4"]]),
        ("inv([[1, 2], [3, 4]])", [["-2", "1"], ["3/2", "-1/2"]]),
        ("pinv([[1, 1], [1, 1]])[1]", ["1/4", "1/4"]),
        ("det([[sqrt(2), 1], [1, sqrt(2)]])", "1"),
        ("trace(diag(1, 2)^3)", "9"),
        ("norm((3, 4))", "5"),
        ("max(relu([-1, 2]), 1)", ["1", "2"]),
        ("-ln(0)", "inf"),
        ("mean([2, 4, 9])", "5"),
        ("std([2, 4, 4, 4, 5, 5, 7, 9])", "2"),
        ("sample_std(1, 3, 5)", "2"),
        ("argmin([3, 1, 1]) + 10 * argmax([3, 7, 7])", "22"),
        ("softmax([0, ln(3)])", ["1/4", "3/4"]),
        ("[5, 6, 7, 8][2:3]", ["6", "7"]),
        ("sum([5, 6, 7, 8][3:])", "15"),
        ("[[1, 2], [3, 4], [5, 6]][2:, 1]", ["3", "5"]),
        ("[[1, 2], [3, 4], [5, 6]][:2]", [["1", "2"], ["3", "4"]]),
        ("(2 * [[[1, 2], [3, 4]], [[5, 6], [7, 8]]])[2, 1]", ["10", "12"]),
    ],
)
def test_exact_values(value, formula, exact):
    assert value(formula)["exact"] == exact


@pytest.mark.parametrize(
    ("formula", "word"),
    [
        ("tanh(1/2) == 2*sigmoid(1) - 1", "true"),
        ("sigmoid(2000) < 1", "true"),
        ("erf(1e300) > 0", "true"),
        ("2 * sigmoid(-1e400) < 1", "true"),
        ("exp(-3000) > 0", "true"),
        ("1 + 1e-400 == 1", "false"),
        ("1 < 2 < 2", "false"),
    ],
)
def test_comparisons(value, formula, word):
    assert value(formula)["text"] == word


@pytest.mark.parametrize(
    ("formula", "places", "digits"),
    [("2.675", 2, "2.68"), ("-2.5", 0, "-3"), ("-1e-9", 6, "0.000000"), ("sqrt(2) * sqrt(2) / 16", 2, "0.13")],
)
def test_ties_round_away_from_zero_and_zero_has_no_sign(value, formula, places, digits):
    assert value(formula, "--places", places)["decimal"] == digits


def test_fractions_round_as_the_decimal_module_does(solve):
    draw = random.Random(1)
    pairs = [(draw.randint(1, 10**9), draw.choice([-1, 1]) * draw.choice([2 * 10**6, 7, 128, 999])) for _ in range(200)]
    with localcontext(prec=60):
        expected = [str((Decimal(a) / b).quantize(Decimal("1e-6"), ROUND_HALF_UP)) for a, b in pairs]
    assert solve({"find": [{"v": [f"{a}/{b}" for a, b in pairs]}]})["v"]["decimal"] == expected


def test_hundreds_of_places_agree_with_mpmath(value):
    with mpmath.workdps(450):
        expected = mpmath.nstr(mpmath.exp(mpmath.pi / 3) - mpmath.log(mpmath.atan(2)), 401, strip_zeros=False)
    assert value("exp(pi/3) - ln(atan(2))", "--places", 400)["decimal"] == expected


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1/0", "division by zero"),
        ("sqrt(-1)", "not real"),
        ("inf - inf", "no value"),
        ("1/2pi", "unclear"),
        ("2,5", "decimal comma"),
        ("sqr(2)", "did you mean `sqrt`"),
        ("[1, 2] + [1, 2, 3]", "shapes do not fit"),
        ("[1, 2][3]", "count from 1"),
        ("(1 + 2", "never closed"),
        ("__import__('os').system('touch ran')", "not a formula"),
        ("(1).__class__", "not a formula"),
        ("[x for x in 1]", "not a formula"),
    ],
)
def test_bad_formulas_are_refused_with_their_line(refusal, formula, cause):
    message = refusal(f'title: t\nfind:\n  - v: "{formula}"\n')
    assert message.startswith("p.yaml:3:")
    assert cause in message


def test_a_high_root_of_a_number_with_a_square_in_it_is_not_tidied_for_ever(solve):
    found = solve({"format": 2, "find": [{"a": "exp(123457/1018081 * ln(12))"}]})["a"]["decimal"]
    assert found == f"{12 ** (123457 / 1018081):.6f}"
