"""What a reconstruction misses, and the noise that reaches it."""

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.noise import corrupted, is_noisy
from ae_cli.autoencoder.data.targets import target_symbol, targets
from ae_cli.autoencoder.model.expectation import averages_over_the_code, passed_spread
from ae_cli.autoencoder.model.network import require_comparable, require_linear
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint, Vector
from ae_cli.graph.working import Term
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


@ERRORS.intermediate_formula(Vector(), "the noise that reaches each entry", "v")
def passed_noise(s: Scope) -> Formula:
    require_linear(s, "Gaussian `noise`")
    return Formula(
        "noise * diag(map * transpose(map))",
        "The noise passes through {map}. Each entry of the output gets the variance {noise} times the sum of the "
        "squares in its row of {map}.",
    )


passed_noise.add_slips(Formula("0 * right", "left out the noise"))


def is_an_expectation(s: Scope) -> bool:
    return is_noisy(s) or averages_over_the_code(s)


def output_variances(s: Scope) -> Matrix:
    """What an expected squared error has beyond its residual's square: a row for each point, or one for all."""
    return passed_spread(s) if averages_over_the_code(s) and not is_noisy(s) else passed_noise(s)
