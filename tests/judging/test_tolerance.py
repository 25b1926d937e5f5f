"""When a written number counts as the true one."""

import pytest

from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.literals import read_digits
from ae_cli.formula.parser import parse
from ae_cli.formula.written import Entry
from ae_cli.judging.pins import patched
from ae_cli.judging.tolerance import Leeway, Precision, Standard
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import proved

TIGHT = Leeway(Number.of(1, 10**6))


def value(formula):
    return evaluate(parse(formula), among({}))


def entry(text):
    return Entry(value(text), read_digits(text))


@pytest.mark.parametrize(
    ("text", "true", "is_accepted"),
    [
        ("0.333", "1/3", True),
        ("0.33", "1/3", False),
        ("0.335", "1/3", False),
        ("12300", "12345", True),
        ("0", "1e-9", False),
    ],
)
def test_three_right_figures_are_enough(text, true, is_accepted):
    assert Standard(TIGHT).accepts_entry(entry(text), value(true)) == is_accepted


@pytest.mark.parametrize(
    ("number", "precision", "rounded"),
    [
        ("12350", Precision(3, "figures"), "12400"),
        ("-0.0012345", Precision(3, "figures"), "-0.00123"),
        ("1000 * sqrt(200)", Precision(3, "figures"), "14100"),
        ("-0.125", Precision(2, "decimals"), "-0.13"),
        ("0", Precision(3, "figures"), "0"),
    ],
)
def test_rounding_on_paper_takes_a_tie_away_from_zero(number, precision, rounded):
    assert proved(lambda: precision.rounded(value(number))).value == value(rounded).value


def test_a_count_is_exact():
    assert not Standard(Leeway(Number.of(1, 10)), is_count=True).accepts_entry(entry("12300"), value("12301"))


def test_a_step_is_judged_on_its_change():
    standard, true, before = Standard(TIGHT, before=[value("1")]), value("1.00123"), value("1")
    assert not standard.accepts_entry(entry("1.00"), true, before)
    assert standard.accepts_entry(entry("1.0012"), true, before)


def test_values_that_round_alike_are_confused():
    assert Standard(TIGHT).confuses(value("1.231"), value("1.234"))
    assert not Standard(TIGHT).confuses(value("1.224"), value("1.234"))


@pytest.mark.parametrize(("true", "expected"), [("[[1, 2], [2, 4]]", [1, 9, 9, 4]), ("[[1, 2], [3, 4]]", [1, 9, 3, 4])])
def test_an_entry_stands_for_its_mirror_only_in_a_symmetric_matrix(true, expected):
    found = patched(value(true), value(true), [None, entry("9"), None, None])
    assert [cell.value for cell in found.cells] == expected
