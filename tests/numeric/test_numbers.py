"""Numbers, their precision and matrices, without any problem."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from ae_cli.numeric import functions, linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.numeric.precision import FIRST_BITS, Undecided, proved, working_bits
from ae_cli.support.errors import PastLimit


def matrix_of(array):
    return Matrix(*array.shape, [Number.of(int(entry)) for entry in array.flat])


def as_array(matrix):
    return np.array([float(cell) for cell in matrix.cells]).reshape(matrix.shape)


@pytest.mark.parametrize("seed", range(5))
def test_fractions_stay_exact(seed):
    pairs = np.random.default_rng(seed).integers(1, 99, (3, 2)).tolist()
    (a, b, c), (x, y, z) = [Number.of(*pair) for pair in pairs], [Fraction(*pair) for pair in pairs]
    assert str(((a - b) * c / (a + c)).value) == str((x - y) * z / (x + z))


@pytest.mark.parametrize("name", ["exp", "ln", "sqrt", "tanh"])
def test_functions_agree_with_mpmath(name):
    found = proved(lambda: float(getattr(functions, name)(Number.of(7, 3))))
    assert found == pytest.approx(float(getattr(mpmath, name)(mpmath.mpf(7) / 3)), rel=1e-14)


def test_precision_rises_until_a_sign_is_certain():
    tried = []

    def sign():
        tried.append(working_bits())
        return (functions.exp(Number.of(1, 10**200)) - ONE).sign()

    before = working_bits()
    assert proved(sign) == 1
    assert tried[0] == FIRST_BITS < tried[-1]
    assert working_bits() == before


def test_what_no_precision_settles_is_refused():
    def never():
        raise Undecided

    with pytest.raises(PastLimit):
        proved(never)


@pytest.mark.parametrize("seed", range(8))
def test_rank_and_pseudo_inverse_agree_with_numpy(seed):
    draw = np.random.default_rng(seed)
    array = draw.integers(-2, 3, (4, 2)) @ draw.integers(-2, 3, (2, 3))
    assert linalg.rank(matrix_of(array)) == np.linalg.matrix_rank(array)
    np.testing.assert_allclose(as_array(linalg.pseudo_inverse(matrix_of(array))), np.linalg.pinv(array), atol=1e-12)


def test_symbols_come_out_as_a_person_writes_them(solve):
    results = solve("""
        symbols: [phi]
        given:
          data: [[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]]
          E: cos(phi) * eigenvectors[1] + sin(phi) * eigenvectors[2]
          D: transpose(E)
        find: [loss]
    """)
    assert results["loss"] == {"exact": "1 + 3*sin(phi)^2", "decimal": None}


def test_the_logarithm_of_a_long_quotient_in_symbols_is_left_as_it_is(ae, write):
    layer = {"W": [[0, 0, 0], [0.5, 1, 0.5]], "activation": "softmax"}
    given = {"data": [["a", -1, 0], [1, 1, 0], ["a", 2, -1]], "encoder": [layer], "sparsity_target": 0.2}
    problem = {"symbols": {"a": "positive"}, "given": given, "find": ["sparsity_kl"]}
    assert ae("solve", write(problem), "--explain").status == 0
