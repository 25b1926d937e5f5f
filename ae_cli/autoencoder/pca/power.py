"""The power method, step by step."""

from ae_cli.autoencoder.conventions import CONVENTIONS
from ae_cli.autoencoder.data.moments import S
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.iteration import Iteration
from ae_cli.graph.quantity import Convention, Key, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Grid, Scalar, Vector, Word
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Series, Term
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, Misfit, Missing, Undefined, Unsuited
from ae_cli.support.text import counted

POWER = Family("Power method")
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


def _in_the_matrix_and(s: Scope, t: int, text: str, sentence: str) -> Formula:
    """In `A`, and in `v`, the vector after step t."""
    v = Term(f"power[{t}].vector", vector(s, t))
    return Formula(text, sentence, A=Term("power_matrix" if s.gives(power_matrix) else "S", _matrix(s)), v=v)


def goes_by_length(s: Scope) -> bool:
    return normalise(s) == _BY_LENGTH


@POWER.formula("power[t].product", Vector(), "the product at step {t}", "w[of_step(t)]", heading="Product")
def product(s: Scope, t: int) -> Formula:
    """The matrix times the vector of the step before."""
    if t == 0:
        raise Inapplicable("step 0 is the start, and has no product", hint="ask from step 1 on")
    sentence = "Multiplying stretches the vector most along the eigenvector whose eigenvalue is largest in size."
    formula = _in_the_matrix_and(s, t - 1, "A * v", sentence)
    return formula.known_to_be(formula.matrix(s).map(lambda x: x.iterated(t)))


@POWER.formula(
    "power[t].vector",
    Vector(),
    "the vector after step {t}",
    "v[of_step(t)]",
    heading="Vector",
    steps="steps of the power method",
)
def vector(s: Scope, t: int) -> Formula | Matrix:
    """The product, scaled as `normalise` says. 0 is `power_start`."""
    limits.POWER_STEPS.enforce(t)
    if t == 0:
        return power_start(s)
    if linalg.is_zero(product(s, t)):
        raise Undefined(
            f"the product at step {t} is 0, so it cannot be scaled", s.place(power_start), "start elsewhere"
        )
    w = Term(f"power[{t}].product", product(s, t))
    if goes_by_length(s):
        return Formula("w / norm(w)", "Scale the product to length 1.", w=w)
    return Formula(
        "w / r", "Divide by that entry, so that it becomes 1.", w=w, r=Term(f"power[{t}].value", value(s, t))
    )


@POWER.formula(
    "power[t].value", Scalar(), "the estimate of the eigenvalue at step {t}", "r[of_step(t)]", heading="Value"
)
def value(s: Scope, t: int) -> Formula:
    """The [estimate](components.md#the-power-method) of the eigenvalue."""
    if not goes_by_length(s):
        return stated(max(product(s, t).cells, key=abs), "Take the product's entry of largest size, with its sign.")
    sentence = "The Rayleigh quotient says how much the matrix stretches the vector along itself."
    return _in_the_matrix_and(s, t, "dot(v, A * v)" if t else "dot(v, A * v) / norm(v)^2", sentence)


_STEPS = Iteration(
    Series("step", "The later steps of the power method", "Each step multiplies and scales in the same way:"),
    moved=lambda s, t: [s.key(vector, t)],
)
for _quantity in (product, vector, value):
    _STEPS.tabulates(_quantity)


@value.route("the Rayleigh quotient is the same at any length of the vector")
def quotient_at_any_length(s: Scope, t: int) -> Number | None:
    along = vector(s, t)
    return (along @ _matrix(s)).dot(along) / along.squared_norm() if t and goes_by_length(s) else None


@vector.satisfies("the vector lies along the start times a power of the matrix")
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
