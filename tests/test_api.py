from fractions import Fraction

import numpy as np
import pytest
import sympy

import ae_cli

DATA = [[1, 3], [2, 1]]


@pytest.mark.parametrize(
    "given",
    [
        {"data": DATA, "E": [0.5, 0], "D": (2, 0)},
        {"data": DATA, "E": [Fraction(1, 2), 0], "D": range(2, -1, -2)},
        {"data": np.array(DATA), "E": np.array([[0.5, 0]], dtype=np.float32), "D": [np.int64(2), np.float64(0)]},
        {"data": sympy.Matrix(DATA), "E": [1 / sympy.sqrt(2), 0], "D": sympy.Matrix([sympy.sqrt(2), 0])},
    ],
    ids=["floats", "fractions", "numpy", "sympy"],
)
def test_a_problem_is_built_from_python_s_values(given):
    assert ae_cli.Problem(given=given).find("loss").exact == 5
    assert ae_cli.Problem(given=given, conventions={"entries": "mean"}).find("loss").exact == sympy.Rational(5, 2)


@pytest.mark.parametrize("assumed", [{}, {"real": True}, {"nonnegative": True}])
def test_sympy_s_symbols_come_back_as_themselves(assumed):
    t = sympy.Symbol("t", **assumed)
    loss = ae_cli.Problem(given={"data": DATA, "E": [t, 0], "D": [1, 0]}).find("loss").exact
    assert sympy.expand(loss - (5 * (1 - t) ** 2 + 10) / 2) == 0


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_numpy_s_matrix_is_an_array():
    assert ae_cli.Problem(given={"data": np.matrix(DATA)}).find("data").exact == DATA


@pytest.mark.parametrize("arguments", [(["data"],), ("data", None), ("data", 2.5)])
def test_an_argument_of_the_wrong_type_is_bad_input(arguments):
    with pytest.raises(ae_cli.InputError):
        ae_cli.Problem(given={"data": DATA}).find(*arguments)


def test_a_notebook_is_given_mathematics():
    problem = ae_cli.Problem(given={"data": DATA, "E": [1, 0], "D": [1, 0]}, find=["loss"], notation={"loss": "J"})
    assert "\\begin{bmatrix}" in problem._repr_markdown_()
    assert "J=5" in problem.find("loss")._repr_markdown_()
    working = problem.explain("loss")._repr_markdown_()
    assert working.startswith("*Codes:*")
    assert "\\frac{9+1}{2}" in working


def test_places_cannot_be_negative():
    with pytest.raises(ae_cli.InputError):
        ae_cli.Problem(given={"data": DATA}).find("n", places=-1)


@pytest.mark.parametrize("entry", [float("nan"), 1j, object()])
def test_a_value_that_is_no_real_number_is_refused(entry):
    with pytest.raises(ae_cli.InputError):
        ae_cli.Problem(given={"data": DATA, "E": [entry, 0], "D": [1, 0]}).find("loss")
