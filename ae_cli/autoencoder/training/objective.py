"""The objective: the loss and every penalty that the problem has."""

from typing import Any

from ae_cli.autoencoder.data.noise import is_noisy, noise
from ae_cli.autoencoder.losses.scale import is_on
from ae_cli.autoencoder.model.quantising import is_quantised
from ae_cli.autoencoder.model.sampling import is_variational
from ae_cli.autoencoder.training.penalties import PENALTIES
from ae_cli.autoencoder.training.penalties.commitment import codebook_loss, commitment_loss
from ae_cli.autoencoder.training.penalties.penalty import Penalty
from ae_cli.autoencoder.variational.divergence import kl, kl_terms
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, added, stated
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, Scalar
from ae_cli.numeric.number import ZERO
from ae_cli.support.errors import Inapplicable, Missing

OBJECTIVE = Family("Regularised", recomputed_on_override=True)
# What does not change as the weights move is evaluated once for a whole descent.
FIXED = Family("Regularised")


@FIXED.intermediate()
def active_penalties(s: Scope) -> tuple[Penalty, ...]:
    active = tuple(each for each in PENALTIES if each.is_on(s))
    if not all(each.has_a_closed_form_under_noise for each in active) and is_noisy(s):
        raise Inapplicable("a penalty on the code has no closed form under Gaussian `noise`", s.place(noise))
    return active


def given_as_a_number(s: Scope) -> str | None:
    """The penalty that is given with nothing that it is made of, if there is one."""
    terms: list[Quantity[Any]] = [] if is_variational(s) else [kl, kl_terms]
    terms += [] if is_quantised(s) else [codebook_loss, commitment_loss]
    if term := next(filter(s.gives, terms), None):
        return term.name
    if not s.gives(penalty) or is_variational(s) or is_quantised(s):
        return None
    return None if s.gives(*(each.weight for each in PENALTIES)) else penalty.name


def penalty_names(s: Scope) -> list[str]:
    """The givens that put a penalty on this problem."""
    names = [each.name(s) for each in active_penalties(s)]
    return names or list(filter(None, [given_as_a_number(s)]))


@OBJECTIVE.formula("penalty", Scalar(EXTENDED), "the penalty", "P", is_open=lambda s: not penalty_names(s))
def penalty(s: Scope) -> Formula:
    """The sum of the weight decay, L1, contraction, sparsity and KL terms that the problem has."""
    if given_as_a_number(s) == penalty.name:
        raise Missing("it needs the terms of the penalty", hint="give those instead")
    charged = [each for each in active_penalties(s) if is_on(s, each.weight)]
    if not charged:
        return stated(ZERO, "This problem has no penalty.")
    charges = f"The penalty charges for {' and for '.join(each.charges_for for each in charged)}."
    sentence = " ".join(filter(None, [charges, *(each.remark(s) for each in charged)]))
    return added([each.term(s) for each in charged], sentence)


@OBJECTIVE.formula("objective", Scalar(EXTENDED), "the objective", "J")
def objective(s: Scope) -> Formula:
    """`loss` + `penalty`: what training lowers."""
    return Formula("loss + penalty", "Training lowers the loss and the penalty together.")


objective.add_slips(Formula("loss", "left out the penalty"), Formula("loss - penalty", "subtracted the penalty"))


def what_is_lowered(s: Scope) -> str:
    return "objective" if penalty_names(s) else "loss"


def by(s: Scope, symbol: str) -> str:
    """The symbol for the gradient by `symbol`."""
    return f"gradient({what_is_lowered(s)}, {symbol})"
