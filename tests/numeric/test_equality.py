"""Equality of expressions is decided, never sampled. The expected verdicts are textbook identities."""

import random

import pytest

from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.numeric import spelling, symbolic
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import Tally, proved
from ae_cli.support.errors import CannotTell


def number(text):
    return evaluate(parse(text), among({name: Number.symbol(name) for name in "xyzuwb"}))


def equal(left, right):
    return proved(lambda: symbolic.equal(number(left), number(right)))


IDENTITIES = [
    ("(x^2 - y^2)/(x - y)", "x + y"),
    ("1/x + 1/y", "(x + y)/(x*y)"),
    ("sqrt(x^2 + 20*x + 100)", "abs(x + 10)"),
    ("relu(x) - relu(-x)", "x"),
    ("relu(relu(x - 3) - 4)", "relu(x - 7)"),
    ("relu(x - 900) + relu(800 - x)", "relu(abs(x - 850) - 50)"),
    ("abs(x*y)", "abs(x)*abs(y)"),
    ("u*relu(w*x + b)", "u*(w*x + b + abs(w*x + b))/2"),
    ("abs(x + y) + abs(x - y)", "abs(x) + abs(y) + abs(abs(x) - abs(y))"),
    ("abs(x^2 - 2*x*y + 2*y^2 + 1)", "x^2 - 2*x*y + 2*y^2 + 1"),
    ("relu(x - sqrt(2))", "relu(sqrt(2)*x - 2)/sqrt(2)"),
    ("-ln(x/255 - 1/2)", "ln(510) - ln(2*x - 255)"),
    ("ln(x^2)/2", "ln(x)"),
    ("-ln(sigmoid(w*x))", "ln(1 + exp(w*x)) - w*x"),
    ("sigmoid(x)*(1 - sigmoid(x))", "exp(-x)/(1 + exp(-x))^2"),
    ("tanh(x/2)", "2*sigmoid(x) - 1"),
    ("sqrt(exp(x))", "exp(x/2)"),
    ("exp(x + y/3)*exp(y/2)", "exp(x)*exp(5*y/6)"),
    ("relu(tanh(x))", "tanh(relu(x))"),
    ("log2(x^3)", "3*ln(x)/ln(2)"),
    ("2^(x + 1)", "2*exp(x*ln(2))"),
    ("sin(2*x)", "2*sin(x)*cos(x)"),
    ("cos(x - y)", "cos(x)*cos(y) + sin(x)*sin(y)"),
    ("4 - 3*cos(x)^2", "5/2 - 3*cos(2*x)/2"),
    ("sqrt(1 - sin(x)^2)", "abs(cos(x))"),
    ("sin(x + pi/3)", "sin(x)/2 + sqrt(3)*cos(x)/2"),
    ("1 + tan(x)^2", "1/cos(x)^2"),
    ("1/(sqrt(x) + 1)", "(sqrt(x) - 1)/(x - 1)"),
    ("x/sqrt(x^2 + y^2)", "x*sqrt(x^2 + y^2)/(x^2 + y^2)"),
    ("(8*x)^(1/3)", "2*x^(1/3)"),
    ("ln(6)", "ln(2) + ln(3)"),
    ("sigmoid(1/2)", "1/(1 + exp(-1/2))"),
]
DIFFERENCES = [
    ("relu(x - 6) - 2*relu(x - 7) + relu(x - 8)", "0"),
    ("relu(1e-30 - abs(x - 12345.678))", "0"),
    ("relu(x - 1e12)", "0"),
    ("relu(1e-6 - (x - 50)^2 - (y + 70)^2)", "0"),
    ("relu(1e-9 - abs(x - 100*sqrt(2)))", "0"),
    ("exp(x)*relu(0.001 - abs(x - 40))", "0"),
    ("relu(sigmoid(x) - 0.999999)", "0"),
    ("sqrt(x^2 + 20*x + 100)", "x + 10"),
    ("(x^4 + 400*x^2 + 40000)^(1/4)", "sqrt(x^2 + 199)"),
    ("ln(x - 500)", "ln(x - 501)"),
    ("ln(x - 500)", "ln(500 - x)"),
    ("x + 1e-400", "x"),
    ("relu(x*y - 1e9)", "relu(x*y - 1e9 - 1)"),
]


@pytest.mark.parametrize(("left", "right"), IDENTITIES)
def test_an_identity_is_proved_with_nothing_assumed(left, right):
    assumptions = Tally.assumptions
    assert equal(left, right)
    assert Tally.assumptions == assumptions
    assert not equal(left, f"{right} + 1e-20")


@pytest.mark.parametrize(("left", "right"), DIFFERENCES)
def test_a_difference_is_found_wherever_it_lies(left, right):
    assert not equal(left, right)


@pytest.mark.parametrize("seed", range(20))
def test_a_random_bump_is_not_zero_and_is_its_other_form(seed):
    draw = random.Random(seed)
    middle, width = draw.randrange(-(10**6), 10**6), f"{draw.randrange(1, 99)}e-{draw.randrange(9)}"
    line = f"({draw.randrange(1, 9)}*x + {draw.randrange(9)}*y + {middle})"
    bump = f"relu({line} + {width}) - 2*relu({line}) + relu({line} - {width})"
    assert not equal(bump, "0")
    assert equal(bump, f"relu({width} - abs({line}))")


def test_what_cannot_be_decided_is_said_to_be_so(ae, write):
    with pytest.raises(CannotTell):
        equal("atan(x) + atan(1/x)", "pi*abs(x)/(2*x)")
    path = write("symbols: [x]\nfind: [{angle: 2*atan(x/(1 + sqrt(1 + x^2)))}]\nanswers: {angle: atan(x)}")
    run = ae("check", path)
    assert run.status == 1
    assert "cannot tell" in run.out


@pytest.mark.parametrize(
    ("text", "decimal"),
    [
        ("(sin(x)^2 + cos(x)^2)/3", "0.333333"),
        ("(x^2 - 1)/(x - 1) - x", "1.000000"),
        ("relu(x) - relu(-x) - x + sqrt(2)", "1.414214"),
        ("ln(2*x) - ln(x)", "0.693147"),
        ("sigmoid(x) + sigmoid(-x)", "1.000000"),
        ("relu(x - 100)", None),
        ("abs(x)/x", None),
    ],
)
def test_a_constant_expression_is_a_number(text, decimal):
    assert proved(lambda: spelling.decimal(number(text))) == decimal


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        ("1 + (sqrt(2) - 1)^3000", "1"),
        ("(1 + sqrt(2))^2000 - floor((1 + sqrt(2))^2000)", "1"),
        ("sqrt(2) + tiny * tiny * tiny", "sqrt(2)"),
        ("cos(tiny * tiny) == 1", "true"),
        ("atan(1/tiny^4)", "pi/2"),
    ],
)
def test_values_that_differ_far_down_do_not_pass(ae, write, formula, answer):
    problem = {"given": {"tiny": "(sqrt(3) - 1)^900"}, "find": ["tiny", {"v": formula}], "answers": {"v": answer}}
    assert ae("check", write(problem)).status == 1


@pytest.mark.parametrize("format", ["table", "json", "junit", "github"])
def test_an_equality_without_proof_is_said_in_every_format(ae, write, format):
    """Euler's identity for arctangents is true, and outside the algebra that `ae` knows."""
    run = ae("check", write("find: [{v: atan(1/2) + atan(1/3)}]\nanswers: {v: pi/4}"), "--format", format)
    assert run.status == 0
    assert "cannot be told apart at the limit of 81,920 bits" in run.out
    run = ae("check", write("find: [{v: ln(6)}]\nanswers: {v: ln(2) + ln(3)}"), "--format", format)
    assert run.status == 0
    assert "told apart" not in run.out


def test_values_that_differ_within_300_places_are_told_apart(solve):
    """Newton's steps come down to √2 from above, and each squares (x − √2) / (x + √2).

    That starts at 0.075, so after eight steps the gap is about 1e-288, though no value on the way is small.
    """
    steps = {f"x{i + 1}": f"(x{i} + 2 / x{i}) / 2" for i in range(8)}
    find = [{"is_equal": "x8 == sqrt(2)"}, {"is_larger": "x8 > sqrt(2)"}]
    results = solve({"given": {"x0": "sqrt(2.7)", **steps}, "find": find})
    assert (results["is_equal"]["text"], results["is_larger"]["text"]) == ("false", "true")


def test_values_that_are_taken_as_equal_are_said_to_be(ae, write):
    run = ae("solve", write({"find": [{"euler": "atan(1/2) + atan(1/3) == pi/4"}]}), "--format", "json")
    assert '"true"' in run.out
    assert "cannot be told apart at 300 places" in run.out
