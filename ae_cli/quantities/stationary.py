"""Whether the starting model is already at rest."""

from ae_cli.graph.quantity import Family
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Word
from ae_cli.graph.working import Working, say
from ae_cli.numeric import linalg
from ae_cli.quantities import scale
from ae_cli.quantities.gradients import grad_D, grad_E
from ae_cli.quantities.network import bare_halves
from ae_cli.quantities.optimum import optimum_loss, optimum_objective
from ae_cli.quantities.penalties import active_penalties, objective
from ae_cli.support.errors import Inapplicable

STATIONARY = Family("Limit")


@STATIONARY.rule(
    "stationary", Word("none", "minimum", "saddle"), "whether the start is stationary, and how", r"\text{the start}"
)
def stationary(s: Scope) -> str:
    """`none` if the gradient at E and D is not zero, `minimum` if the objective is the optimum's, else `saddle`."""
    bare_halves(s, "`stationary`")
    scale.require_squared(s, "`stationary`")
    if grad_E(s).is_symbolic or grad_D(s).is_symbolic:
        raise Inapplicable("whether the gradient is zero depends on the symbols; give numbers in their place")
    if not (linalg.is_zero(grad_E(s)) and linalg.is_zero(grad_D(s))):
        return "none"
    return "minimum" if objective(s).compare(optimum_objective(s)) == 0 else "saddle"


@stationary.worked
def _(s: Scope) -> Working:
    verdict, slopes = s.unwatched(stationary), (s.unwatched(grad_E), s.unwatched(grad_D))
    if verdict == "none":
        yield say(
            "The gradients for $E$ and $D$ are @ and @. They are not both zero, so the start is **not stationary**.",
            *slopes,
        )
        return
    what, here = "objective" if active_penalties(s) else "loss", s.unwatched(objective)
    least = optimum_objective(s) if active_penalties(s) else optimum_loss(s)
    yield "The gradients for $E$ and $D$ are both zero, so neither half can improve alone."
    if verdict == "minimum":
        yield say(f"The {what}, @, is the least possible at this width, so the start is a **minimum**.", here)
    else:
        yield say(f"Yet the {what} is @ where @ is possible, so the start is a **saddle**.", here, least)
