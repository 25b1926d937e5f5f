"""What a denoising model is given in place of the clean points."""

from ae_cli.autoencoder.data.points import data
from ae_cli.autoencoder.data.standardising import (
    centred,
    centred_symbol,
    centres,
    in_standard_units,
    is_shifted,
    standardises,
)
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, PerPoint, Scalar
from ae_cli.graph.working import Term
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number
from ae_cli.support.errors import Unsuited

NOISE = Family("Regularised", recomputed_on_override=True)

corrupted: Quantity[Matrix] = NOISE.given(
    "corrupted", PerPoint("d_x"), "the corrupted input[s]", "tilde(data)", "Noisy inputs. The target stays `data`."
)
noise: Quantity[Number] = NOISE.given(
    "noise",
    Scalar(NOT_NEGATIVE),
    "the variance of the input noise",
    "nu",
    "The variance of Gaussian noise on each input entry, for a linear model.",
    default=ZERO,
)


def is_noisy(s: Scope) -> bool:
    return not noise(s).is_plain_zero


@noise.defined
def define_noise(s: Scope) -> str | None:
    return "The errors and the loss are the expected ones over the noise." if is_noisy(s) else None


@corrupted.validated
def refuse_if_of_other_points(s: Scope) -> None:
    """An inherited formula follows the part's own points, and typed-out numbers do not."""
    top = s.graph.scope("")
    if not s.inherits(corrupted) or not top.gives(data) or linalg.equal(data(s), data(top)):
        return
    with s.graph.records.watching() as read:
        s.evaluate(s.written(corrupted))
    if all(s.setup.givens[key].inherited for key in s.graph.records.closure(read) if key in s.setup.givens):
        raise Unsuited(
            f"part `{s.part}` has other `data` than the top, whose `corrupted` does not belong to it",
            s.place(data),
            hint="give the part its own, or `corrupted: null` for none",
        )


@NOISE.intermediate_formula(PerPoint(), "the centred corrupted inputs", "check(y)")
def corrupted_input(s: Scope) -> Formula | Matrix:
    if standardises(s):
        return in_standard_units(Term("corrupted[p]", corrupted(s)))
    sentence = "The encoder works on the corrupted input's offset from the mean of the clean points."
    return Formula("corrupted[p] - mean", sentence) if centres(s) else corrupted(s)


def model_input(s: Scope) -> Matrix:
    return corrupted_input(s) if s.gives(corrupted) else centred(s)


def input_symbol(s: Scope) -> str:
    if not s.gives(corrupted):
        return centred_symbol(s)
    return "check(y)[p]" if is_shifted(s) else "corrupted[p]"
