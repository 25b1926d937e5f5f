"""Past each stated limit there is a refusal that names it."""

import pytest

from helpers.common import GIVEN

ALIASES = "given:\n  a0: &a0 [1, 1]\n" + "".join(f"  a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(30))
SQUARINGS = {"a0": 10} | {f"a{i + 1}": f"a{i} * a{i}" for i in range(40)}
SYMBOLIC_SQUARINGS = {"a0": "x + 1"} | {f"a{i + 1}": f"sin(a{i}) * cos(a{i}) + a{i}" for i in range(40)}
WIDE = {"data": "identity(200)", "E": "identity(200)", "D": "E", "learning_rate": 1}
PAST = {
    "bytes in a problem file": "# " + "x" * 1_000_000,
    "values in a problem file": ALIASES,
    "levels of nesting": "given: {data: " + "[" * 500 + "]" * 500 + "}",
    "parts in a problem": {"parts": {f"p{i}": {} for i in range(101)}},
    "characters in a formula": {"find": ["1+" * 3000 + "1"]},
    "operations in a row": {"find": ["-" * 3000 + "pi"]},
    "each need the next": {"given": {f"a{i}": f"a{i + 1}" for i in range(600)} | {"a600": 1}, "find": ["a0"]},
    "digits in a number": {"find": ["1" * 2000]},
    "power of ten": {"given": SQUARINGS, "find": ["a40"]},
    "terms in an expression": {"symbols": ["x"], "given": SYMBOLIC_SQUARINGS, "find": ["a40"]},
    "rows or columns": {"find": ["identity(10^9)"]},
    "dimensions for eigenvalues": {"given": {"S": "identity(101)"}, "find": ["eigenvalues"]},
    "dimensions × digits": {"given": {"S": "diag(1e3999, 1e-3999, 1)"}, "find": ["eigenvalues"]},
    "entries in a matrix": {"given": {"v": [1] * 1500}, "find": ["v * transpose(v)"]},
    "layers in a half": {"given": {"data": 1, "encoder": [{"W": 1}] * 101}, "find": ["codes"]},
    "1,000 repairs": GIVEN + "find: ['repairs[1000000].loss']",
    "20,000 steps of descent": GIVEN + "  learning_rate: 0.1\nfind: ['descent[10^9].loss']",
    "steps of descent × weights": {"given": WIDE, "find": ["descent[100].loss"]},
}


@pytest.mark.parametrize("limit", PAST)
def test_the_refusal_names_the_limit(refusal, limit):
    message = refusal(PAST[limit])
    assert message.startswith("p.yaml:")
    assert "past the limit" in message
    assert limit in message


@pytest.mark.parametrize("formula", ["9^9^9^9", "1e999999999", "exp(1e9)", "[[1, 1], [1, 2]]^(10^9)", "0.5^(10^9)"])
def test_huge_powers(refusal, formula):
    assert "power of ten" in refusal({"find": [{"v": formula}]})


def test_places_and_variants(refusal):
    problem = GIVEN + "find: [loss]"
    assert "decimal places" in refusal(problem, "solve", "--places", 10**9)
    assert "variants in one run" in refusal(problem, "variants", "-n", 10**9, "--seed", 1, "-o", "class")


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ({"singular_values": [2, 1, 0], "n": 3, "d_x": 10**9}, "eigenvalues"),
        ({"S": 1, "d_z": 10**9, "kl_weight": 1, "prior": {"mu": 0}}, "optimum.loss"),
    ],
)
def test_a_huge_width_is_refused_before_memory_is_spent(refusal, given, address):
    assert "past the limit" in refusal({"given": given, "find": [address]})
