"""The moments that the best linear model works on: S, or with a bias the moments about the mean."""

from ae_cli.graph.quantity import Family
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Term, Working, line
from ae_cli.numeric import linalg
from ae_cli.numeric.eigen import Spectrum
from ae_cli.numeric.matrix import Matrix
from ae_cli.quantities.conventions import centre, divisor
from ae_cli.quantities.data import S, d_x, data, divisor_value, mean, n
from ae_cli.quantities.network import ends_with_a_bias
from ae_cli.quantities.spectrum import eigenvalues, finding_eigenvalues, leading
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Missing

BEST_MODEL = Family("Best model")
_MOST_DIRECTIONS_SHOWN = 4


@BEST_MODEL.step()
def bias_takes_the_mean(s: Scope) -> bool:
    """Whether the best model has a bias, and a mean for it to take that S still holds."""
    if not ends_with_a_bias(s) or centre(s):
        return False
    if not s.has(mean):
        raise Missing(
            "it needs `data` or `mean`, since the decoder's bias lets the best model work about the mean; "
            "add one, or `conventions: {centre: true}` if S is already about the mean"
        )
    return not linalg.is_zero(mean(s))


@BEST_MODEL.step("the moments about the mean")
def central_moments(s: Scope) -> Matrix:
    if s.gives(data):
        offsets = data(s) - mean(s).repeated(n(s))
        return offsets.T @ offsets / divisor_value(s)
    outer = mean(s).T @ mean(s)
    return S(s) - (outer if divisor(s) == "n" else outer * n(s) / divisor_value(s))


@central_moments.worked
def explain_central_moments(s: Scope) -> Working:
    yield "The decoder's bias can carry the mean, so the best model only has to pass each point's offset from it."
    scaled = {"n": "total / n", "n-1": "total / (n - 1)", "1": "total"}[divisor(s)]
    if s.gives(data):
        offsets = data(s) - mean(s).repeated(n(s))
        total = Term(r"\sum_i (x_i - \bar{x})(x_i - \bar{x})^\top", offsets.T @ offsets)
        yield line(f"C = {scaled}", total=total, n=n(s))
    else:
        share = "" if divisor(s) == "n" else scaled.replace("total", "n") + " * "
        count = n(s) if share else 1
        yield line(f"C = S - {share}xbar * transpose(xbar)", S=S(s), xbar=mean(s), n=count)


@BEST_MODEL.step()
def central_spectrum(s: Scope) -> Spectrum:
    limits.SPECTRUM.enforce(d_x(s))
    spectrum = Spectrum(central_moments(s))
    if spectrum.values[-1] < 0:
        raise InputError("`mean` is too large for this S, so no data could give both; check them", s.place(mean))
    return spectrum


@BEST_MODEL.step("the eigenvalues about the mean")
def central_eigenvalues(s: Scope) -> Matrix:
    return Matrix.vector(central_spectrum(s).values)


@central_eigenvalues.worked
def explain_central_eigenvalues(s: Scope) -> Working:
    return finding_eigenvalues("C", central_moments(s), central_eigenvalues(s))


@BEST_MODEL.step("the eigenvectors about the mean")
def central_eigenvectors(s: Scope) -> Matrix:
    return central_spectrum(s).vectors


@central_eigenvectors.worked
def explain_central_eigenvectors(s: Scope) -> Working:
    count = min(len(central_eigenvalues(s)), _MOST_DIRECTIONS_SHOWN)
    yield r"Solve $(C - \lambda I)u = 0$ for each eigenvalue, and scale to length 1. Either sign is right."
    for i in range(count):
        yield line.state(f"u_{i + 1}", central_eigenvectors(s).row(i))


def moments(s: Scope) -> Matrix:
    return central_moments(s) if bias_takes_the_mean(s) else S(s)


def variances(s: Scope) -> Matrix:
    return central_eigenvalues(s) if bias_takes_the_mean(s) else eigenvalues(s)


def directions(s: Scope, count: int) -> Matrix:
    return Matrix.stack(central_eigenvectors(s).each_row()[:count]) if bias_takes_the_mean(s) else leading(s, count)
