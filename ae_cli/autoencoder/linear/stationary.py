"""Whether the starting model is already at rest."""

from ae_cli.autoencoder.linear.optimum import optimum_loss, optimum_objective
from ae_cli.autoencoder.losses.loss import require_squared
from ae_cli.autoencoder.model.network import require_bare_halves
from ae_cli.autoencoder.training.gradients import grad_D, grad_E
from ae_cli.autoencoder.training.objective import objective, penalty_names
from ae_cli.graph.family import Family
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Word
from ae_cli.graph.working import Working, say
from ae_cli.numeric import linalg
from ae_cli.support.errors import Inapplicable

STATIONARY = Family("Limit")


@STATIONARY.rule(
    "stationary",
    Word("none", "minimum", "saddle"),
    "whether the start is stationary, and how",
    "the_start",
    question="whether the start is stationary, and how (none, minimum or saddle)",
)
def stationary(s: Scope) -> str:
    """`none` if the gradient at E and D is not zero, `minimum` if the objective is the optimum's, else `saddle`."""
    require_bare_halves(s, "`stationary`")
    require_squared(s, "`stationary`")
    if grad_E(s).is_symbolic or grad_D(s).is_symbolic:
        raise Inapplicable("whether the gradient is zero depends on the symbols", hint="give numbers in their place")
    if not (linalg.is_zero(grad_E(s)) and linalg.is_zero(grad_D(s))):
        return "none"
    return "minimum" if objective(s).compare(optimum_objective(s)) == 0 else "saddle"


@stationary.worked
def explain_stationary(s: Scope) -> Working:
    verdict, slopes = s.quote(stationary), (s.quote(grad_E), s.quote(grad_D))
    if verdict == "none":
        yield say(
            "The gradients for {E} and {D} are @ and @. They are not both zero, so the start is **not stationary**.",
            *slopes,
        )
        return
    what, here = "objective" if penalty_names(s) else "loss", s.quote(objective)
    least = optimum_objective(s) if penalty_names(s) else optimum_loss(s)
    yield "The gradients for {E} and {D} are both zero, so neither half can improve alone."
    if verdict == "minimum":
        yield say(f"The {what}, @, is the least possible at this width, so the start is a **minimum**.", here)
    else:
        yield say(f"Yet the {what} is @ where @ is possible, so the start is a **saddle**.", here, least)
