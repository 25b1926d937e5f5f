"""The equations of each derivation hold, by SymPy's own calculus on a model in symbols."""

import pytest
import sympy
from sympy import Matrix, Rational, Symbol, exp, log

from ae_cli.formula import syntax
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Listing, Literal, Negation, Operation
from ae_cli.graph.working import Derivation

from helpers.common import every_module_of_rules

DERIVATIONS = {
    name: each
    for module in every_module_of_rules()
    for name, each in vars(module).items()
    if isinstance(each, Derivation)
}
Z, A = sympy.symbols("z a", real=True)
MU, M, X = sympy.symbols("mu m x", real=True)
SIGMA, TAU = sympy.symbols("sigma tau", positive=True)


def matrix(name, rows, columns):
    return Matrix(rows, columns, lambda i, j: Symbol(f"{name}{i}{j}"))


def best_decoder():
    points, E, D = (
        Matrix([[1, 2, 0], [3, 1, 1], [0, 1, 2], [1, 5, 1]]),
        Matrix([[1, 0, 2], [0, 1, 1]]),
        matrix("d", 3, 2),
    )
    missed = points - points * E.T * D.T
    best = (points * E.T).solve_least_squares(points).T
    names = {"S": points.T * points / 4, "E": E, "D": D, "loss": sum(each**2 for each in missed) / 4}
    return names, dict(zip(D, best, strict=True))


def best_encoder():
    x, z, D = matrix("x", 3, 1), matrix("z", 2, 1), Matrix([[1, 0], [2, 1], [1, 3]])
    names = {"data": x, "codes": z, "D": D, "E": D.pinv(), "errors": sum(each**2 for each in x - D * z)}
    return names, dict(zip(z, D.solve_least_squares(x), strict=True))


def cross_entropy():
    guess = 1 / (1 + exp(-A))
    return {"data": X, "layers.pre": A, "reconstructions": guess, "errors": -log(guess**X * (1 - guess) ** (1 - X))}, {}


def divergence(mean, deviation):
    closed_form = log(deviation / SIGMA) + (SIGMA**2 + (MU - mean) ** 2) / (2 * deviation**2) - Rational(1, 2)
    return {"codes": Z, "mu": MU, "variance": SIGMA**2, "m": mean, "tau": deviation, "kl_terms": closed_form}, {}


MODELS = {
    "_WHY_THIS_DECODER": best_decoder,
    "_WHY_THIS_ENCODER": best_encoder,
    "_WHY_THE_MISS": cross_entropy,
    "_WHY_FROM_THE_STANDARD": lambda: divergence(Rational(0), Rational(1)),
    "_WHY_FROM_ANY_PRIOR": lambda: divergence(M, TAU),
}


def gradient(of, by):
    if isinstance(by, Matrix):
        return by.applyfunc(of.diff)
    return of.diff(A) / by.diff(A)


def expected(polynomial):
    """Of a quadratic in z, which is Gaussian."""
    square, linear, constant = (sympy.expand(polynomial).coeff(Z, power) for power in (2, 1, 0))
    return square * (MU**2 + SIGMA**2) + linear * MU + constant


FUNCTIONS = {"gradient": gradient, "expected": expected, "ln": log, "trace": Matrix.trace}
FUNCTIONS |= {"transpose": Matrix.transpose, "norm": lambda vector: sympy.sqrt(vector.dot(vector))}


def value(node, names):
    match node:
        case Literal(digits):
            return Rational(digits.text)
        case Address():
            return names[syntax.source(node)]
        case Listing((only,)):
            return value(only, names)
        case Negation(operand):
            return -value(operand, names)
        case Call(function, arguments):
            return FUNCTIONS[function](*(value(each, names) for each in arguments))
        case Operation(sign, left, right):
            a, b = value(left, names), value(right, names)
            found = {"+": a.__add__, "-": a.__sub__, "*": lambda b: a * b, "/": a.__truediv__, "^": a.__pow__}[sign](b)
            return found[0] if isinstance(found, Matrix) and found.shape == (1, 1) else found


def assert_holds(chain, names, at):
    first, *others = (value(parse(side), names) for side in chain.split(" = "))
    for other in others:
        gap = Matrix([first - other]).subs(at)
        somewhere = {each: Rational(k + 2, k + 9) for k, each in enumerate(sorted(gap.free_symbols, key=str))}
        assert gap.subs(somewhere).evalf(30).norm() < 1e-20, chain


@pytest.mark.parametrize("name", DERIVATIONS)
def test_a_derivation_is_true(name):
    derivation, (names, least) = DERIVATIONS[name], MODELS[name]()
    for identity in derivation.identities:
        assert_holds(identity, names, {})
    if derivation.zero_where:
        assert_holds(derivation.zero_where, names, least)
        assert value(parse(derivation.identities[-1].split(" = ")[-1]), names).subs(least).expand().is_zero_matrix
