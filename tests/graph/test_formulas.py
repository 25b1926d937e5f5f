"""Rules that are one formula, on a subject of their own: triangles, one for each point."""

from fractions import Fraction

import numpy as np
import pytest

from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, added
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.setup import Given, Setup
from ae_cli.graph.shapes import Grid, Scalar, Vector
from ae_cli.graph.working import Cell, Line, Lines
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Place

TRIANGLES = Family("Triangles")
legs = TRIANGLES.given("legs", Grid(), "the legs")
margins = TRIANGLES.given("margins", Grid(), "what each leg is lengthened by")
scale = TRIANGLES.given("scale", Scalar(), "the scale")


@TRIANGLES.formula("hypotenuses", Vector("n"), "the hypotenuses", "c")
def hypotenuses(s):
    if s.gives(scale):
        return Formula("scale * norm(legs[p])", "Scale it.")
    if s.gives(margins):
        return Formula("norm(legs[p] + margins[p])", "Lengthen the legs.")
    return Formula("norm(legs[p])", "Use Pythagoras.")


hypotenuses.add_slips(Formula("sum(legs[p])", "added the legs"))
hypotenuses.add_slips(Formula("right / scale", "did not scale"), when=lambda s: s.gives(scale))


@TRIANGLES.formula("squares", Grid(), "the squares", "q")
def squares(s):
    return Formula("legs[p]^2 / k", "Square.", k=Formula("k = 1 + one", "Count the {legs[p]}.", one=1))


CATALOGUE = Catalogue([TRIANGLES], [], {}, [], [], None)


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


def test_an_operand_that_is_a_formula_is_worked_first():
    first, inner, second, outer, *_ = squares.working(scope_of())
    assert (first, second) == ("Count the {legs}.", "Square.")
    assert (inner.symbol, entries(inner.result)) == ("k", [2])
    assert entries(outer.result) == [Fraction(9, 2), 8]


def test_one_number_for_each_point_goes_with_that_points_row():
    s, expected = scope_of(), [Fraction(3, 5), Fraction(4, 5), Fraction(5, 13), Fraction(12, 13)]
    assert entries(Formula("legs[p] / hypotenuses[p]").value(s)) == expected
    assert entries(Formula("legs[p] / c[p]", c=Formula("c = norm(legs[p])")).value(s)) == expected
    assert entries(Formula("legs[p] - c[p]", c=Formula("c = min(legs[p])")).value(s)) == [0, 1, 0, 7]


def test_an_operand_with_a_value_for_each_point_must_be_read_by_point():
    with pytest.raises(AssertionError, match=r"write `c\[p\]`"):
        Formula("legs[p] / c", c=Formula("c = norm(legs[p])")).value(scope_of())


def test_summands_keep_their_own_operands_and_points():
    shares = [
        Formula("2 * u[p]", u=Matrix.of([row])).as_a_summand(Lines(p=at), str(at))
        for at, row in enumerate([[1, 2], [30, 40]], 1)
    ]
    line = added(shares).line(Lines(), "total")
    assert entries(line.result) == [62, 84]
    assert [term.symbol for term in line.terms.values()] == [Lines(p=at).symbol("u[p]") for at in (1, 2)]


def test_a_slip_is_a_formula_too():
    summed, unscaled = hypotenuses.slips
    assert (summed.words, entries(hypotenuses.with_slip(summed, scope_of()))) == ("added the legs", [7, 17])
    assert not unscaled.applies(scope_of())
    assert entries(hypotenuses.with_slip(unscaled, scope_of(scale="3"))) == [5, 13]


@pytest.mark.parametrize("points", [1, 2, 3, 250])
@pytest.mark.parametrize(
    ("text", "of_a_point"),
    [
        ("A * (x[p] - b) / 2", lambda A, b, x: A @ (x - b) / 2),
        ("transpose(A) * (A * x[p]) + b", lambda A, b, x: A.T @ A @ x + b),
        ("divide(x[p], b)^2 - hadamard(b, x[p])", lambda A, b, x: (x / b) ** 2 - b * x),
        ("x[p] / norm(x[p])^2", lambda A, b, x: x / (x @ x)),
        ("dot(x[p], b) * x[p]", lambda A, b, x: (x @ b) * x),
        ("x[p] * transpose(A)", lambda A, b, x: A @ x),
        ("A * x[p] - max(x[p])", lambda A, b, x: A @ x - x.max()),
    ],
)
def test_a_formula_for_all_points_at_once_gives_what_numpy_does_point_by_point(text, of_a_point, points):
    draw = np.random.default_rng(points)
    A, b, x = draw.integers(1, 9, (3, 2)), draw.integers(1, 9, 2), draw.integers(1, 9, (points, 2))
    operands = {"A": Matrix.of(A.tolist()), "b": Matrix.of([b.tolist()]).flattened(), "x": Matrix.of(x.tolist())}
    found = Formula(text, **operands).matrix(scope_of())
    assert found.rows == points
    assert [*map(float, found.cells)] == pytest.approx(np.ravel([of_a_point(A, b, row) for row in x]))


@pytest.mark.parametrize(
    ("text", "said"), [("scal * 2", "`scal`.*did you mean `scale`"), ("length(legs)", "no function `length`")]
)
def test_a_misspelt_name_is_named(text, said):
    with pytest.raises(AssertionError, match=said):
        Formula(text, "").value(scope_of())
