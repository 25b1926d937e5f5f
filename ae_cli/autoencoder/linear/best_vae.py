"""The best linear Gaussian VAE, and the directions in which it collapses."""

from ae_cli.autoencoder.conventions import in_log_unit, log_unit, points
from ae_cli.autoencoder.counting.widths import narrowest
from ae_cli.autoencoder.data.noise import corrupted, is_noisy
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.linear.ppca import mean_square_letter, mean_squares
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.loss import require_squared
from ae_cli.autoencoder.model.sampling import is_variational, variational
from ae_cli.autoencoder.model.specs import ends_with_a_bias, tied
from ae_cli.autoencoder.training.objective import active_penalties
from ae_cli.autoencoder.variational.divergence import kl_weight
from ae_cli.autoencoder.variational.prior import prior, prior_of_width
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, stated, written_sum
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, Scalar
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, leading_entries
from ae_cli.numeric import functions, linalg
from ae_cli.numeric.number import INFINITY, ZERO, Number
from ae_cli.support.errors import Inapplicable
from ae_cli.support.text import counted

BEST_VAE = Family("Best model")


def wants_the_best_vae(s: Scope) -> bool:
    return s.gives(kl_weight) or is_variational(s) or (s.gives(variational) and variational(s))


@BEST_VAE.intermediate_formula(Scalar(), "the variance below which a direction collapses", "theta")
def collapse_level(s: Scope) -> Formula:
    require_squared(s, "`optimum`")
    others = [each.name(s) for each in active_penalties(s) if each.weight is not kl_weight]
    others += [each.name for each, is_on in ((corrupted, s.gives(corrupted)), (tied, tied(s))) if is_on]
    if others or is_noisy(s):
        raise Inapplicable(f"the best variational model has no closed form under `{(others or ['noise'])[0]}`")
    s.require(prior)
    if s.gives(prior) and not ends_with_a_bias(s) and not linalg.is_zero(prior_of_width(s, narrowest(s)).mean):
        raise Inapplicable("with no bias, the best variational model needs a `prior` of mean 0", s.place(prior))
    each = f"{mean_square_letter(s)}[i]"
    why = Idea(
        f"Along a direction of variance {slot(each)}, leaving an error {{e}} costs {{w * e}}, where {{w}} is what an "
        f"entry's error counts for, and {{kl_weight / 2}} times {slot(f'ln({each} / e)')}. Their sum is least at "
        "{e = theta}."
    )
    return in_log_unit(s, Formula("kl_weight / (2 * w)", why, w=scale.entry_weight(s)))


collapse_level.add_slips(Formula("2 * right", "lost the ½ of the KL term"))


def _active(s: Scope) -> list[Number]:
    """The variances of the directions that the code carries."""
    return [value for value in mean_squares(s).cells[: narrowest(s)] if value > collapse_level(s)]


@collapse_level.teaches
def invariant_of_the_collapse(s: Scope) -> Invariant:
    return Invariant("how many of the code's units collapse", len(_active(s)))


@collapse_level.commented
def describe_the_best_vae(s: Scope) -> str:
    idle = narrowest(s) - len(_active(s))
    collapse = f" The KL term makes {counted(idle, 'unit')} of its code collapse to the prior." if idle else ""
    return f"The optimum is the best linear Gaussian VAE of width {narrowest(s)}.{collapse}"


@collapse_level.defined
def define_the_best_vae(s: Scope) -> str:
    return "The best model is a linear Gaussian VAE, and its loss is the expectation over the code."


def _times_the_points(s: Scope, of_one: Formula) -> Formula:
    return of_one.extended("n * {}") if points(s) == "sum" else of_one


def _errors_left(s: Scope) -> list[Number]:
    active = len(_active(s))
    return [collapse_level(s)] * active + mean_squares(s).cells[active:]


def vae_loss(s: Scope) -> Formula:
    errors, each = written_sum("e", _errors_left(s), "i"), f"{mean_square_letter(s)}[i]"
    why = Idea(
        f"The code can take the {counted(min(narrowest(s), d_x(s)), 'leading direction')}. One with "
        f"{slot(f'{each} > theta')} is left with the error {{e[i] = theta}}. Any other is left with all of "
        f"{slot(each)}. Each counts {{w}} times in the loss."
    )
    return _times_the_points(s, errors.extended("w * {}", why, w=scale.entry_weight(s)))


@BEST_VAE.formula("optimum.kl", Scalar(EXTENDED), "the KL divergence of the best linear VAE", "KL[best]")
def optimum_kl(s: Scope) -> Formula:
    """The KL term of the [best linear VAE](variational.md#the-best-linear-models)."""
    if not wants_the_best_vae(s):
        raise Inapplicable("`optimum.kl` needs a variational model", hint="add `kl_weight` under `given`")
    if not _active(s):
        return stated(ZERO, "Every unit has collapsed to the prior.")
    if collapse_level(s).is_plain_zero:
        return stated(INFINITY, "With no weight on it, the code has no spread.")
    sentence = "Each direction that the code carries pays for the share of its variance that it removes."
    active = leading_entries(mean_square_letter(s), mean_squares(s), len(_active(s)))
    in_nats = Formula("sum(ln(active / theta)) / 2", sentence, active=active, theta=collapse_level(s))
    return _times_the_points(s, in_log_unit(s, in_nats))


@optimum_kl.satisfies("no other error along a direction of the code gives a lower objective")
def vae_is_least(s: Scope) -> bool | None:
    def cost(value: Number, error: Number) -> Number:
        return error * scale.entry_weight(s) + kl_weight(s) * functions.ln(value / error) / 2 / log_unit(s)

    pairs = zip(mean_squares(s).cells[: narrowest(s)], _errors_left(s), strict=False)
    nudged = [(value, error, error * Number.of(step, 100)) for value, error in pairs for step in (99, 101) if error > 0]
    return all(cost(value, other) > cost(value, error) for value, error, other in nudged if other < value)


def vae_objective(s: Scope) -> Formula:
    text = "optimum.loss" if kl_weight(s).is_plain_zero else "optimum.loss + kl_weight * optimum.kl"
    return Formula(text, "Add the weighted divergence to the loss.")
