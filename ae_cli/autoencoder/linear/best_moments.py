"""The moments that the best linear model works on: S, or with a bias the moments about the mean."""

from ae_cli.autoencoder.conventions import divisor
from ae_cli.autoencoder.data.moments import S, over_the_divisor
from ae_cli.autoencoder.data.points import d_x, data, mean
from ae_cli.autoencoder.data.standardising import centre, is_shifted, offsets
from ae_cli.autoencoder.model.network import D
from ae_cli.autoencoder.model.specs import decoder, ends_with_a_bias
from ae_cli.autoencoder.pca.spectrum import eigenvalues, finding_eigenvalues, leading
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Grid
from ae_cli.graph.working import Idea, Term, Working, line
from ae_cli.numeric import linalg
from ae_cli.numeric.eigen import Spectrum
from ae_cli.numeric.matrix import Matrix
from ae_cli.support import limits
from ae_cli.support.errors import Missing, Unsuited

BEST_MODEL = Family("Best model")
_MOST_DIRECTIONS_SHOWN = 4


def best_has_a_bias(s: Scope) -> bool:
    """With no decoder to go by, it has one if that is asked for, unless that would change what the file settles."""
    if s.gives(decoder, D) or not (s.asks("optimum") and s.asks("b")):
        return ends_with_a_bias(s)
    return is_shifted(s) or not s.gives(centre) or (s.has(mean) and linalg.is_zero(mean(s)))


@BEST_MODEL.intermediate()
def bias_takes_the_mean(s: Scope) -> bool:
    """Whether the best model has a bias, and a mean for it to take that S still holds."""
    if not best_has_a_bias(s) or is_shifted(s):
        return False
    if not s.has(mean):
        raise Missing(
            "it needs `data` or `mean`, since the decoder's bias lets the best model work about the mean",
            hint="add one, or `conventions: {centre: true}` if S is already about the mean",
        )
    return not linalg.is_zero(mean(s))


@BEST_MODEL.intermediate_formula(Grid(), "the moments about the mean", "C")
def central_moments(s: Scope) -> Formula:
    why = Idea("The decoder's bias can carry the mean, so the best model only has to pass each point's offset from it.")
    if s.gives(data):
        rows = offsets(s)
        total = Term("sum_of((data[i] - mean) * transpose(data[i] - mean), i)", rows.T @ rows)
        return over_the_divisor(s, Formula("total", why, total=total))
    share = "" if divisor(s) == "n" else over_the_divisor(s, Formula("n")).text + " * "
    return Formula(f"S - {share}mean * transpose(mean)", why)


@BEST_MODEL.intermediate()
def central_spectrum(s: Scope) -> Spectrum:
    limits.SPECTRUM.enforce(d_x(s))
    spectrum = Spectrum(central_moments(s))
    if spectrum.values[-1] < 0:
        raise Unsuited("`mean` is too large for this S, so no data could give both", s.place(mean), hint="check them")
    return spectrum


@BEST_MODEL.intermediate("the eigenvalues about the mean", symbol="gamma")
def central_eigenvalues(s: Scope) -> Matrix:
    return Matrix.vector(central_spectrum(s).values)


@central_eigenvalues.worked
def explain_central_eigenvalues(s: Scope) -> Working:
    spread = "sum of squares" if divisor(s) == "1" else "variance"
    return finding_eigenvalues("C", central_moments(s), central_eigenvalues(s), "gamma", spread)


@BEST_MODEL.intermediate("the eigenvectors about the mean")
def central_eigenvectors(s: Scope) -> Matrix:
    return central_spectrum(s).vectors


@central_eigenvectors.worked
def explain_central_eigenvectors(s: Scope) -> Working:
    count = min(len(central_eigenvalues(s)), _MOST_DIRECTIONS_SHOWN)
    yield "Solve {(C - gamma * I) * w = 0} for each eigenvalue, and scale to length 1. Either sign is right."
    for i in range(count):
        yield line.state(f"w[{i + 1}]", central_eigenvectors(s).row(i))


def moments(s: Scope) -> Matrix:
    return central_moments(s) if bias_takes_the_mean(s) else S(s)


def variances(s: Scope) -> Matrix:
    return central_eigenvalues(s) if bias_takes_the_mean(s) else eigenvalues(s)


def variance_letter(s: Scope) -> str:
    """Those about the mean have their own, since a problem may ask for the eigenvalues of S too."""
    return "gamma" if bias_takes_the_mean(s) else "eigenvalues"


def directions(s: Scope, count: int) -> Matrix:
    return Matrix.stack(central_eigenvectors(s).each_row()[:count]) if bias_takes_the_mean(s) else leading(s, count)


def first_direction(s: Scope) -> str:
    return "w[1]" if bias_takes_the_mean(s) else "eigenvectors[1]"
