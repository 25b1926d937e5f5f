"""The power method, step by step."""

from typing import Any

from ae_cli.autoencoder.conventions import CONVENTIONS
from ae_cli.autoencoder.data.moments import S
from ae_cli.graph.family import Family
from ae_cli.graph.quantity import Convention, Key, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Grid, Scalar, Vector, Word
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Cell, Series, Working
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, Misfit, Missing, Undefined, Unsuited
from ae_cli.support.text import counted

POWER = Family("Power method")
_STEPS = Series("step", "The later steps of the power method", "Each step multiplies and scales in the same way:")
_STEPS_WORKED = 2
_MOST_STEPS_RECHECKED = 12
_BY_LENGTH = "length"
_STATEMENTS = {
    _BY_LENGTH: "The power method scales each vector to length 1, and its value is the Rayleigh quotient.",
    "largest": "The power method divides each vector by its entry of largest size, which is its value.",
}

normalise: Convention[str] = Convention(
    "normalise",
    CONVENTIONS,
    Word(*_STATEMENTS),
    doc="What the power method divides each product by. Also spelled `normalize`.",
    default=_BY_LENGTH,
    spellings=("normalize",),
    in_words=_STATEMENTS.__getitem__,
    mistakes=lambda s: {_BY_LENGTH: "scaled to length 1", "largest": "divided by the largest entry, not the length"},
)


def _square(matrix: Matrix) -> Matrix:
    if matrix.rows != matrix.cols:
        raise Misfit(f"must be square, not {matrix.size_in_words}")
    return matrix


power_start: Quantity[Matrix] = POWER.given(
    "power_start", Vector(), "the vector that the power method starts from", "power[0].vector", "`power[0].vector`."
)
power_matrix: Quantity[Matrix] = POWER.given(
    "power_matrix",
    Grid(check=_square),
    "the matrix",
    "A",
    "Any square matrix, for the power method in place of S.",
)
power_steps: Quantity[int] = POWER.given(
    "power_steps",
    Count(1, limits.POWER_STEPS),
    "the number of steps of the power method",
    "count",
    "How many steps `power` shows.",
    default=3,
)


def _matrix(s: Scope) -> Matrix:
    if not s.gives(power_matrix) and not s.has(S):
        raise Missing("it needs `power_matrix`, `S` or `data`", hint="add one of them under `given`")
    matrix = power_matrix(s) if s.gives(power_matrix) else S(s)
    if matrix.cols != len(power_start(s)):
        cause = f"the matrix is {matrix.size_in_words}, but `power_start` is {power_start(s).size_in_words}"
        raise Unsuited(f"the shapes do not fit: {cause}", s.place(power_start), "make them agree")
    return matrix


def _times(s: Scope, vector: Matrix) -> Matrix:
    return (vector @ _matrix(s).T).flattened()


def goes_by_length(s: Scope) -> bool:
    return normalise(s) == _BY_LENGTH


@POWER.rule("power[t].product", Vector(), "the product at step {t}", "w[of_step(t)]", heading="Product")
def product(s: Scope, t: int) -> Matrix:
    """The matrix times the vector of the step before."""
    if t == 0:
        raise Inapplicable("step 0 is the start, and has no product", hint="ask from step 1 on")
    return _times(s, vector(s, t - 1)).map(lambda x: x.iterated(t))


def _largest(entries: Matrix) -> Number:
    return max(entries.cells, key=abs)


@POWER.rule(
    "power[t].vector",
    Vector(),
    "the vector after step {t}",
    "v[of_step(t)]",
    heading="Vector",
    steps="steps of the power method",
)
def vector(s: Scope, t: int) -> Matrix:
    """The product, scaled as `normalise` says. 0 is `power_start`."""
    limits.POWER_STEPS.enforce(t)
    if t == 0:
        return power_start(s)
    if linalg.is_zero(product(s, t)):
        raise Undefined(
            f"the product at step {t} is 0, so it cannot be scaled", s.place(power_start), "start elsewhere"
        )
    return linalg.unit(product(s, t)) if goes_by_length(s) else product(s, t) / value(s, t)


@POWER.rule("power[t].value", Scalar(), "the estimate of the eigenvalue at step {t}", "r[of_step(t)]", heading="Value")
def value(s: Scope, t: int) -> Number:
    """The [estimate](components.md#the-power-method) of the eigenvalue."""
    if not goes_by_length(s):
        return _largest(product(s, t))
    return vector(s, t).dot(_times(s, vector(s, t))) / vector(s, t).squared_norm()


def _matrix_name(s: Scope) -> str:
    return "power_matrix" if s.gives(power_matrix) else "S"


def _in_the_table(s: Scope, quantity: Quantity[Any], t: int) -> Working:
    s.require(vector, t if quantity is value and goes_by_length(s) else _STEPS_WORKED)
    yield Cell(_STEPS, t, quantity.name.replace("[t]", ""), s.quote(quantity, t), is_outcome=quantity is value)


@product.worked
def explain_product(s: Scope, t: int) -> Working:
    if t > _STEPS_WORKED:
        yield from _in_the_table(s, product, t)
        return

    yield "Multiplying stretches the vector most along the eigenvector whose eigenvalue is largest in size."
    yield s.lines(t=t, u=t - 1)(f"power[t].product = {_matrix_name(s)} * power[u].vector")


@vector.worked
def explain_vector(s: Scope, t: int) -> Working:
    if t > _STEPS_WORKED:
        yield from _in_the_table(s, vector, t)
    elif t and goes_by_length(s):
        yield "Scale the product to length 1."
        yield s.lines(t=t)("power[t].vector = power[t].product / norm(power[t].product)")
    elif t:
        yield "Divide by that entry, so that it becomes 1."
        yield s.lines(t=t)("power[t].vector = power[t].product / power[t].value")


@value.worked
def explain_value(s: Scope, t: int) -> Working:
    if t > _STEPS_WORKED:
        yield from _in_the_table(s, value, t)
    elif goes_by_length(s):
        yield "The Rayleigh quotient says how much the matrix stretches the vector along itself."
        length = "" if t else " / norm(power[t].vector)^2"
        yield s.lines(t=t)(f"power[t].value = dot(power[t].vector, {_matrix_name(s)} * power[t].vector){length}")
    else:
        yield "Take the product's entry of largest size, with its sign."
        yield s.lines(t=t).state("power[t].value", _largest(product(s, t)))


@vector.route("the vector lies along the start times a power of the matrix")
def lies_along_the_power(s: Scope, t: int) -> bool | None:
    if not 0 < t <= _MOST_STEPS_RECHECKED:
        return None
    power = _matrix(s)
    for _ in range(t - 1):
        power = power @ _matrix(s)
    along = linalg.unit((power_start(s) @ power.T).flattened())
    return (vector(s, t) - along * along.dot(vector(s, t))).is_negligible()


@vector.slip("did not scale the vector")
def unscaled(s: Scope, t: int) -> Matrix | None:
    return product(s, t) if t else None


@value.slip("gave the length of the product, not the Rayleigh quotient")
def length_for_the_quotient(s: Scope, t: int) -> Number | None:
    return linalg.norm(product(s, t)) if t and goes_by_length(s) else None


@product.slip("multiplied by the transpose of the matrix")
def by_the_transpose(s: Scope, t: int) -> Matrix | None:
    return (vector(s, t - 1) @ _matrix(s)).flattened() if s.gives(power_matrix) else None


@product.teaches
def invariant_of_the_start(s: Scope, t: int) -> Invariant | None:
    if t > 1 or product(s, t).is_symbolic:
        return None
    return Invariant("whether the start is an eigenvector", linalg.rank(Matrix.stack([power_start(s), product(s, t)])))


def _members(s: Scope, t: int) -> list[Key]:
    return [s.key(each, t) for each in ((product, vector, value) if t else (vector,))]


POWER.group("power[t]", "the `product`, `vector` and `value` of step t", _members)
POWER.iteration(
    "power",
    "the `vector` and `value` of each step, up to `power_steps`",
    power_steps,
    _members,
    asked=lambda s, t: [s.key(vector, t), s.key(value, t)],
    shown=_members,
    question=lambda s, keys: (
        f"Take {counted(power_steps(s), 'step')} of the power method, and after each give the vector and its value"
    ),
)
