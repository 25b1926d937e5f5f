"""The graph on a subject of its own: a rectangle."""

import weakref

import pytest

from ae_cli.formula.parser import parse
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.setup import Given, Setup
from ae_cli.graph.shapes import POSITIVE, Scalar
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import proved
from ae_cli.support.errors import Circular, InputError, Missing, Place

RECTANGLE = Family("Rectangle", recomputed_on_override=True)
width = RECTANGLE.given("width", Scalar(POSITIVE), "the width")
height = RECTANGLE.given("height", Scalar(POSITIVE), "the height")
side = RECTANGLE.given("side", Scalar(POSITIVE), "the side")
area = RECTANGLE.given("area", Scalar(), "the area")
calls = []


@RECTANGLE.rule("perimeter", Scalar(), "the perimeter")
def perimeter(s):
    calls.append("perimeter")
    return (width(s) + height(s)) * 2


@RECTANGLE.rule("folds[t].area", Scalar(), "the area after {t} folds", steps="folds")
def folded(s, t):
    return folded(s, t - 1) / 2 if t else area(s)


area.by_algorithm(lambda s: width(s) * height(s))
area.by_formula(lambda s: Formula("side^2"))
CATALOGUE = Catalogue([RECTANGLE], [], {}, [], [], None)


def graph_of(**formulas):
    quantities = {each.name: each for each in CATALOGUE.quantities}
    givens = {
        Key("", quantities[name]): Given(parse(formula), Place("p.yaml", line))
        for line, (name, formula) in enumerate(formulas.items(), 1)
    }
    return Graph(CATALOGUE, {"": Setup("", Place("p.yaml"), givens, {}, (), *[frozenset()] * 3)})


def find(graph, formula):
    return proved(graph.scope("").evaluate, parse(formula)).value


def test_rules_are_tried_in_their_declared_order():
    assert find(graph_of(width="2", height="3", side="5"), "area") == 6
    assert find(graph_of(width="2", side="5"), "area") == 25


def test_a_lack_names_what_the_first_rule_needs():
    with pytest.raises(Missing, match="`height`"):
        find(graph_of(width="2"), "area")


def test_a_rule_runs_once_and_only_when_it_is_needed():
    calls.clear()
    graph = graph_of(width="2", height="3")
    assert (find(graph, "area"), calls) == (6, [])
    assert (find(graph, "perimeter + Perimeter"), calls) == (20, ["perimeter"])


def test_a_pin_redoes_only_what_follows_from_it():
    graph = graph_of(width="2", height="3")
    find(graph, "perimeter + folds[1].area")
    calls.clear()
    pinned = graph.pinned({Key("", area): lambda s: Number.of(10)})
    assert (find(pinned, "folds[1].area"), find(pinned, "perimeter"), calls) == (5, 10, [])
    assert find(graph, "folds[1].area") == 3


def test_a_moved_scope_leaves_the_graph_as_it_was():
    graph = graph_of(width="2", height="3")
    assert area(graph.scope("").moved({width: Number.of(7)})).value == 21
    assert find(graph, "area") == 6


def test_a_graph_is_freed_as_soon_as_it_is_dropped():
    graph = graph_of(width="2", height="3")
    find(graph, "perimeter + folds[2].area")
    reference = weakref.ref(graph)
    del graph
    assert reference() is None


def test_steps_do_not_recurse():
    assert find(graph_of(side="1"), "folds[900].area * 2^900") == 1


def test_a_long_run_keeps_few_steps_and_still_knows_what_it_rests_on():
    graph = graph_of(side="3")
    assert find(graph, "folds[3000].area * 2^3000") == 9
    assert len(graph.records.by_key) < 1200
    assert Key("", side) in graph.closure([Key("", folded, (3000,))])
    assert find(graph, "folds[2345].area * 2^2345") == 9
    assert find(graph.pinned({Key("", side): lambda s: Number.of(2)}), "folds[3000].area * 2^3000") == 4


def test_a_circle_and_a_misfit_have_their_lines():
    with pytest.raises(Circular, match=r"p\.yaml:2: .*`area` needs `height` needs `area`"):
        find(graph_of(width="2", height="area"), "area")
    with pytest.raises(InputError, match=r"p\.yaml:1: `width` must be positive"):
        find(graph_of(width="-2", height="1"), "area")


def test_a_division_by_zero_names_what_was_asked(refusal):
    given = {"data": [[0, 0], [0, 0]]}
    assert "cannot find `explained`: division by zero" in refusal({"given": given, "find": ["explained"]})
