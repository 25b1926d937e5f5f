"""What a reconstruction misses, and the noise that reaches it."""

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.noise import corrupted, is_noisy, noise
from ae_cli.autoencoder.data.points import n
from ae_cli.autoencoder.data.targets import target_symbol, targets
from ae_cli.autoencoder.model.expectation import averages_over_the_code, passed_spread
from ae_cli.autoencoder.model.network import require_comparable, require_linear
from ae_cli.autoencoder.model.weights import whole_map
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint
from ae_cli.graph.working import Term, Working
from ae_cli.numeric.matrix import Matrix

ERRORS = Family("Errors", recomputed_on_override=True)


@ERRORS.formula("residuals", PerPoint("d_x"), "the residual[s]", "r", heading="residual")
def residuals(s: Scope) -> Formula:
    """x − x̂."""
    require_comparable(s)
    missed = (
        "what the reconstruction misses of the clean point" if s.gives(corrupted) else "what the reconstruction misses"
    )
    return Formula("x[p] - reconstructions[p]", f"The residual is {missed}.", x=Term(target_symbol(s), targets(s)))


residuals.add_slips(slips.negated("lost the sign: this is {reconstructions - data}"))


@ERRORS.intermediate("the noise that reaches each entry", symbol="v")
def passed_noise(s: Scope) -> Matrix:
    """The variance of each entry of a reconstruction."""
    require_linear(s, "Gaussian `noise`")
    return whole_map(s).times(whole_map(s)).row_sums() * noise(s)


@passed_noise.worked
def explain_passed_noise(s: Scope) -> Working:
    yield (
        "The noise passes through {map}. Each entry of the output gets the variance {noise} times the sum of the "
        "squares in its row of {map}."
    )
    yield s.line("v = noise * diag(map * transpose(map))")


passed_noise.add_slips(Formula("0 * right", "left out the noise"))


def is_an_expectation(s: Scope) -> bool:
    return is_noisy(s) or averages_over_the_code(s)


def output_variances(s: Scope) -> Matrix:
    """What an expected squared error has beyond its residual's square, for each point and entry."""
    if averages_over_the_code(s) and not is_noisy(s):
        return passed_spread(s)
    return passed_noise(s).repeated(n(s))
