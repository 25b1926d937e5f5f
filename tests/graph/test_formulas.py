"""Rules that are one formula, on a subject of their own: triangles, one for each point."""

from fractions import Fraction

import pytest

from ae_cli.formula import syntax, values
from ae_cli.formula.compiled import compiled
from ae_cli.formula.parser import parse
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.formulas import Formula
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Family, Key
from ae_cli.graph.setup import Given, Setup
from ae_cli.graph.shapes import Grid, Scalar, Vector
from ae_cli.graph.working import Cell, Line
from ae_cli.support.errors import Place

TRIANGLES = Family("Triangles")
legs = TRIANGLES.given("legs", Grid(), "the legs")
margins = TRIANGLES.given("margins", Grid(), "what each leg is lengthened by")
scale = TRIANGLES.given("scale", Scalar(), "the scale")
hypotenuses = TRIANGLES.formula(
    "hypotenuses",
    Vector(),
    "the hypotenuses",
    "c",
    "",
    Formula("scale * norm(legs[p])", "Scale it.", when=lambda s: s.gives(scale)),
    Formula("norm(legs[p] + margins[p])", "Lengthen the legs.", when=lambda s: s.gives(margins)),
    Formula("norm(legs[p])", "Use Pythagoras."),
)
hypotenuses.slips_by(
    Formula("sum(legs[p])", "added the legs"),
    Formula("right / scale", "did not scale", when=lambda s: s.gives(scale)),
)
squares = TRIANGLES.formula(
    "squares", Grid(), "the squares", "q", "", Formula("legs[p]^2 / k", "Square.", where={"k": lambda s: 2})
)
CATALOGUE = Catalogue([TRIANGLES], [], {}, {}, {}, [], [], None)


def scope_of(**formulas):
    given = {"legs": "[[3, 4], [5, 12]]"} | formulas
    givens = {Key("", CATALOGUE.quantity(name)): Given(parse(text), Place("p", 1)) for name, text in given.items()}
    return Graph(CATALOGUE, {"": Setup("", Place("p"), givens, {}, (), *[frozenset()] * 3)}).scope("")


def entries(value):
    return [Fraction(str(cell.value)) for cell in values.cells(value)]


@pytest.mark.parametrize(
    ("more", "sentence", "expected"),
    [
        ({}, "Use Pythagoras.", [5, 13]),
        ({"scale": "2"}, "Scale it.", [10, 26]),
        ({"legs": "[[2, 4], [4, 12]]", "margins": "[1, 0]"}, "Lengthen the legs.", [5, 13]),
    ],
)
def test_the_formula_that_applies_gives_the_value_and_the_working(more, sentence, expected):
    s = scope_of(**more)
    said, line, *cells = hypotenuses.working(s)
    assert entries(hypotenuses(s)) == expected
    assert said == sentence
    assert isinstance(line, Line)
    assert entries(line.result) == expected[:1]
    assert [entries(cell.value) for cell in cells if isinstance(cell, Cell)] == [[each] for each in expected]


def test_a_power_of_each_points_row_is_no_matrix_power():
    assert entries(squares(scope_of())) == [Fraction(9, 2), 8, Fraction(25, 2), 72]


def test_a_slip_is_a_formula_too():
    added, unscaled = hypotenuses.slips
    assert (added.words, entries(added.function(scope_of()))) == ("added the legs", [7, 17])
    assert unscaled.function(scope_of()) is None
    assert entries(unscaled.function(scope_of(scale="3"))) == [5, 13]


@pytest.mark.parametrize(
    ("formula", "is_entrywise"),
    [("(a^2 - ln(b)) / 2", True), ("hadamard(a, 1 - b)", True), ("a * b", False), ("a / sum(a)", False)],
)
def test_only_a_formula_that_mixes_no_entries_is_evaluated_for_all_points_at_once(formula, is_entrywise):
    assert compiled(formula).is_entrywise is is_entrywise
    assert set(compiled(formula).reads) == {*map(syntax.source, syntax.addresses(parse(formula)))}


@pytest.mark.parametrize(
    ("text", "said"), [("scal * 2", "`scal`.*did you mean `scale`"), ("length(legs)", "no function `length`")]
)
def test_a_misspelt_name_is_named(text, said):
    with pytest.raises(AssertionError, match=said):
        Formula(text, "").value(scope_of())
