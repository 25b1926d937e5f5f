"""Probabilistic PCA: the likeliest linear Gaussian model of the points."""

from ae_cli.autoencoder.conventions import divisor
from ae_cli.autoencoder.data.moments import divisor_value
from ae_cli.autoencoder.data.points import d_x, n
from ae_cli.autoencoder.linear.best_moments import directions, moments, variance_letter, variances
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.pca.spectrum import eigenvector_columns
from ae_cli.autoencoder.variational.prior import prior, prior_of_width
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, written_sum
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Scalar, Vector, Weights
from ae_cli.graph.working import Idea, Term, leading_entries
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Inapplicable

PPCA = Family("Variational")


@PPCA.intermediate_formula(Vector(), "the variances over {n}", "s")
def mean_squares(s: Scope) -> Formula | Matrix:
    """The eigenvalues of XᵀX/n, whatever S is divided by."""
    if divisor(s) == "n":
        return variances(s)
    values = Term(variance_letter(s), variances(s))
    sentence = "A likelihood counts each of the {n} points once, so take the eigenvalues {s[i]} over {n}."
    return Formula("values * (n - 1) / n" if divisor(s) == "n-1" else "values / n", sentence, values=values)


@mean_squares.defined
def define_mean_squares(s: Scope) -> str | None:
    return None if divisor(s) == "n" else "A likelihood takes the variances over {n}, whatever {S} is divided by."


def mean_square_letter(s: Scope) -> str:
    return variance_letter(s) if divisor(s) == "n" else "s"


@mean_squares.slip("used the eigenvalues of {S}, where the likelihood needs them over {n}")
def with_the_divisor_of_S(s: Scope) -> Matrix | None:
    return None if divisor(s) == "n" else variances(s)


def _width(s: Scope) -> int:
    if d_z(s) >= d_x(s):
        raise Inapplicable("probabilistic PCA needs a code narrower than the input, to leave some noise", s.place(d_z))
    return d_z(s)


@PPCA.formula("ppca.variance", Scalar(), "the noise variance of probabilistic PCA", "s[best]")
def ppca_variance(s: Scope) -> Formula:
    """In the likeliest linear Gaussian model of width `d_z`: the mean of the dropped eigenvalues of XᵀX/n."""
    why = Idea("The noise must account for the directions that the code leaves out, so it takes their mean variance.")
    dropped = written_sum(mean_square_letter(s), mean_squares(s).cells[_width(s) :], "i", d_z(s) + 1)
    return dropped.extended("{} / (d_x - d_z)", why)


ppca_variance.add_slips(Formula("(d_x - d_z) * right", "summed the dropped variances instead of averaging"))


@PPCA.formula(
    "ppca.D",
    Weights("d_x", None, upright=True),
    "the decoder of probabilistic PCA",
    "D[literal(ML)]",
    choice="Take its columns along the unit eigenvectors, each with its first entry of largest size positive.",
)
def ppca_D(s: Scope) -> Formula:
    """Column i is √(sᵢ − `ppca.variance`) times eigenvector i. Any rotation of the code is as good."""
    if s.gives(prior) and not linalg.equal(prior_of_width(s, _width(s)).covariance, Matrix.identity(_width(s))):
        raise Inapplicable("`ppca.D` is for a code of variance 1, and this `prior` has another", s.place(prior))
    why = Idea("Each eigenvector, a column of {stacked(eigenvectors)}, carries the variance that the noise does not.")
    kept = leading_entries(mean_square_letter(s), mean_squares(s), _width(s))
    return Formula("U * diag(sqrt(s - ppca.variance))", why, U=eigenvector_columns(directions(s, d_z(s))), s=kept)


@ppca_D.satisfies("the model's covariance keeps the leading directions of the points, and their total variance")
def ppca_is_stationary(s: Scope) -> bool:
    D, observed = ppca_D(s), moments(s) * (1 if divisor(s) == "n" else divisor_value(s) / n(s))
    modelled = D @ D.T + Matrix.identity(d_x(s)) * ppca_variance(s)
    return ((modelled - observed) @ D).is_negligible() and (modelled - observed).trace().is_negligible()


ppca_D.add_slips(Formula("U * diag(sqrt(s))", "did not take the noise off the eigenvalues"))


PPCA.group("ppca", "its `D` and `variance`", lambda s: [s.key(ppca_D), s.key(ppca_variance)])
