"""What the conventions multiply a loss by, and the loss of a linear model in terms of S."""

from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, PerPoint, Scalar
from ae_cli.graph.working import Operand, Working, line, say
from ae_cli.numeric import linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.quantities.conventions import divisor, entries, error, factor, points
from ae_cli.quantities.data import S, d_x, data, divisor_value, n, total_variance
from ae_cli.support.errors import Inapplicable, InputError

NOISE = Family("Regularised")

corrupted: Quantity[Matrix] = NOISE.given(
    "corrupted", PerPoint("d_x"), "the corrupted inputs", "xtilde", "Noisy inputs. The target stays `data`."
)
noise: Quantity[Number] = NOISE.given(
    "noise",
    Scalar(NOT_NEGATIVE),
    "the variance of the input noise",
    "nu",
    "The variance of Gaussian noise on each input entry, for a linear model. Errors and losses are then expectations.",
    default=ZERO,
)


noise.defined(lambda s: "The errors and the loss are the expected ones over the noise." if is_on(s, noise) else None)


@corrupted.validated
def refuse_corruption_of_other_points(s: Scope) -> None:
    """An inherited formula follows the part's own points, and typed-out numbers do not."""
    top = s.graph.scope("")
    if not s.inherits(corrupted) or not top.gives(data) or linalg.equal(data(s), data(top)):
        return
    formula = s.setup.givens[s.key(corrupted)].node
    with s.graph.watching() as read:
        s.evaluate(formula)
    if all(s.setup.givens[key].inherited for key in s.graph.closure(read) if key in s.setup.givens):
        raise InputError(
            f"part `{s.part}` has other `data` than the top, whose `corrupted` does not belong to it; "
            "give the part its own, or `corrupted: null` for none",
            s.place(data),
        )


def is_on(s: Scope, weight: Quantity[Number]) -> bool:
    return not weight(s).is_plain_zero


def is_one(x: Number) -> bool:
    return symbolic.equal(x, ONE)


def point_weight(s: Scope, count: int) -> Number:
    """What a term that belongs to one of `count` points counts for."""
    return Number.of(1, count) if count > 1 and points(s) == "mean" else ONE


def over_points(s: Scope, formula: str, count: int) -> str:
    return f"{formula} / n" if count > 1 and points(s) == "mean" else formula


@NOISE.step()
def entry_weight(s: Scope) -> Number:
    """What an entry's error counts for in its point's."""
    return factor(s) / (d_x(s) if entries(s) == "mean" else 1)


def over_entries(s: Scope, formula: str) -> tuple[str, dict[str, Operand]]:
    """A formula for a sum over a point's entries, with the factor and divisor that the conventions put on it."""
    formula = formula if is_one(factor(s)) else f"c * {formula}"
    return f"{formula} / d_x" if entries(s) == "mean" else formula, {"c": factor(s), "d_x": d_x(s)}


def noise_weight(s: Scope) -> Number:
    """The expected loss grows by this times the sum of the squared entries of the model's map."""
    if not is_on(s, noise):
        return ZERO
    return noise(s) * entry_weight(s) * (n(s) if points(s) == "sum" else 1)


def noise_weight_in_words(s: Scope) -> Working:
    if is_on(s, noise) and not is_one(weight := noise_weight(s) / noise(s)):
        yield say("Under these conventions an entry's noise counts $k$ times in the loss, which is @.", weight)


@NOISE.step("the units of the loss")
def trace_scale(s: Scope) -> Number:
    """What turns a variance, as S measures it, into loss. It reads n only where n does not cancel."""
    if (divisor(s), points(s)) in (("n", "mean"), ("1", "sum")):
        return entry_weight(s)
    return entry_weight(s) * divisor_value(s) / (n(s) if points(s) == "mean" else 1)


@trace_scale.worked
def _(s: Scope) -> Working:
    if not is_one(trace_scale(s)):
        yield "Under these conventions, variance that is lost counts $\\kappa$ times in the loss."
        ratios = {("n", "sum"): "n", ("n-1", "sum"): "(n - 1)", ("n-1", "mean"): "(n - 1) / n", ("1", "mean"): "1 / n"}
        if ratio := ratios.get((divisor(s), points(s))):
            yield "That undoes the divisor of $S$, and combines the points as the loss does."
        if not is_one(factor(s)):
            yield "The factor on the error is $c$."
        formula, operands = over_entries(s, ratio or "1")
        yield line(f"kappa = {formula.replace(' * 1', '')}", **operands, n=n(s) if ratio else 1)


@trace_scale.slip("gave the variance over n − 1, where the loss is over n points")
def _(s: Scope) -> Number | None:
    return trace_scale(s) * n(s) / (n(s) - 1) if divisor(s) == "n-1" else None


def in_loss_units(s: Scope, formula: str) -> tuple[str, dict[str, Operand]]:
    return formula if is_one(trace_scale(s)) else f"kappa * ({formula})", {"kappa": trace_scale(s)}


def require_squared(s: Scope, what: str) -> None:
    if error(s) != "squared":
        raise Inapplicable(f"{what} needs the squared error, and this problem has `error: bce`", s.place(error))


def linear_loss(s: Scope, D: Matrix, E: Matrix, moments: Matrix | None = None) -> Number:
    """tr((I − DE) S (I − DE)ᵀ) in the units of `loss`, multiplied out so that nothing is d_x × d_x."""
    ES, gram = E @ (moments or S(s)), D.T @ D
    lost = (moments.trace() if moments else total_variance(s)) - ES.dot(D.T) * 2 + (ES @ E.T).dot(gram)
    return lost * trace_scale(s) + (noise_weight(s) * (E @ E.T).dot(gram) if is_on(s, noise) else 0)
