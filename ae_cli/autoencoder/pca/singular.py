"""The singular values of the points, and their left vectors."""

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.conventions import divisor
from ae_cli.autoencoder.data.moments import divisor_value
from ae_cli.autoencoder.data.points import d_x, n
from ae_cli.autoencoder.data.standardising import centred
from ae_cli.autoencoder.pca import our_choices
from ae_cli.autoencoder.pca.spectrum import eigenvalues, eigenvector_columns, leading, singular_values
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Grid
from ae_cli.graph.working import Idea, Operands, Term, Working
from ae_cli.numeric import functions
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO
from ae_cli.support.errors import Inapplicable

SINGULAR = Family("Spectrum")
_MOST_VECTORS_WORKED = 3
_MOST_ENTRIES_ASSEMBLED = 16
_TIMES_THE_DIVISOR = {"n": "n * eigenvalues", "n-1": "(n - 1) * eigenvalues", "1": "eigenvalues"}


def _count(s: Scope) -> int:
    return min(n(s), d_x(s)) if s.has(n) else d_x(s)


@singular_values.by_formula
def roots_of_the_eigenvalues(s: Scope) -> Formula:
    sentence = (
        "The squared singular values of {stacked(data)} are the eigenvalues of "
        "{transpose(stacked(data)) * stacked(data)}, which is {S} without its divisor."
    )
    kept = Matrix.vector(value if value.sign() else ZERO for value in eigenvalues(s).cells[: _count(s)])
    return Formula(f"sqrt({_TIMES_THE_DIVISOR[divisor(s)]})", sentence, eigenvalues=kept)


@singular_values.satisfies("the squared singular values add up to the squared entries of the points")
def squares_add_up(s: Scope) -> bool:
    return (singular_values(s).squared_norm() - centred(s).squared_norm()).is_negligible()


singular_values.add_slips(slips.squared("left out the root"))


@singular_values.slip("took the roots of the eigenvalues of {S}, with its divisor")
def roots_with_the_divisor(s: Scope) -> Matrix:
    return singular_values(s) / functions.sqrt(divisor_value(s))


@SINGULAR.rule("left_vectors", Grid(), "the left singular vectors", "w", is_ranked=True, choice=our_choices.OUR_SIGNS)
def left_vectors(s: Scope) -> Matrix:
    """A row uᵢ for each singular value that is not 0, with X vᵢ = σᵢ uᵢ. Its sign goes with that of eigenvector i."""
    values = [value for value in singular_values(s).cells if value.sign()]
    if not values:
        raise Inapplicable("every singular value is 0, so there are no left vectors")
    pairs = zip(leading(s, len(values)).each_row(), values, strict=True)
    return Matrix.stack([(vector @ centred(s).T) / value for vector, value in pairs])


@left_vectors.worked
def explain_left_vectors(s: Scope) -> Working:
    yield "The eigenvectors of {S} are the right singular vectors. The points stretch each into a left one."
    left, points = left_vectors(s), Term("stacked(data)", centred(s))
    right = leading(s, left.rows)
    for i in range(min(left.rows, _MOST_VECTORS_WORKED)):
        yield s.lines(i=i + 1)("left_vectors[i] = X * eigenvectors[i] / singular_values[i]", X=points)
    if len(centred(s)) <= _MOST_ENTRIES_ASSEMBLED:
        factors: Operands = {"U": Term("stacked(left_vectors)", left.T), "V": eigenvector_columns(right)}
        factors["Sigma"] = Matrix.diagonal(singular_values(s).cells[: left.rows])
        yield Idea("With those vectors as columns, and the singular values on the diagonal of {Sigma}:")
        yield s.line("stacked(data) = U * Sigma * transpose(V)", **factors).held_to(centred(s))


@left_vectors.satisfies("the left vectors are orthonormal, and with the right ones give back the points")
def factors_give_the_points(s: Scope) -> bool:
    left = left_vectors(s)
    rebuilt = left.T @ Matrix.diagonal(singular_values(s).cells[: left.rows]) @ leading(s, left.rows)
    return (rebuilt - centred(s)).is_negligible() and (left @ left.T - Matrix.identity(left.rows)).is_negligible()


@left_vectors.slip("did not divide by the singular values")
def left_vectors_unscaled(s: Scope) -> Matrix:
    return Matrix.diagonal(singular_values(s).cells[: left_vectors(s).rows]) @ left_vectors(s)
