"""The points as the best linear model encodes and rebuilds them."""

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.noise import is_noisy
from ae_cli.autoencoder.data.points import d_x, mean, n
from ae_cli.autoencoder.data.standardising import centred, centred_symbol, centres, seen_points
from ae_cli.autoencoder.linear.best_moments import best_has_a_bias, bias_takes_the_mean
from ae_cli.autoencoder.linear.optimum import optimum_D, optimum_E, optimum_loss
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.model.network import E, encoder_nodes
from ae_cli.autoencoder.model.specs import decoder, encoder
from ae_cli.autoencoder.pca import our_choices
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint, Vector
from ae_cli.graph.working import Idea, Term
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Inapplicable, Unsuited

BEST_CODES = Family("Best model")


def best_inputs(s: Scope) -> Matrix:
    return centred(s) - mean(s).repeated(n(s)) if bias_takes_the_mean(s) else centred(s)


def _adds_the_mean(s: Scope) -> bool:
    return centres(s) or bias_takes_the_mean(s)


@BEST_CODES.formula(
    "optimum.codes", PerPoint(), "the best linear code[s]", "codes[best]", choice=our_choices.OUR_OPTIMUM
)
def optimum_codes(s: Scope) -> Formula:
    """The points under `optimum.E`, taken about the mean if the best model has a bias."""
    text = "optimum.E * (x[p] - mean)" if bias_takes_the_mean(s) else "optimum.E * x[p]"
    return Formula(text, "Pass each point through the best linear encoder.", x=Term(centred_symbol(s), centred(s)))


@BEST_CODES.formula(
    "optimum.reconstructions", PerPoint("d_x"), "the best linear reconstruction[s]", "reconstructions[best]"
)
def optimum_reconstructions(s: Scope) -> Formula:
    """`optimum.codes` under `optimum.D`, with the mean added back. Together they are the best fit of that rank."""
    if _adds_the_mean(s):
        return Formula("optimum.D * optimum.codes[p] + mean", "Decode each code, and add the mean back.")
    return Formula("optimum.D * optimum.codes[p]", "Decode each code.")


@optimum_reconstructions.satisfies("the best reconstructions have the best loss")
def reconstructions_are_best(s: Scope) -> bool | None:
    missed = (seen_points(s) - optimum_reconstructions(s)).squared_norm()
    loss: Number = missed * scale.entry_weight(s) * scale.point_weight(s, n(s))
    return None if is_noisy(s) else (loss - optimum_loss(s)).is_negligible()


optimum_reconstructions.add_slips(Formula("right[p] - mean", "did not add the mean back"), when=_adds_the_mean)


def encoder_may_have_a_bias(s: Scope) -> bool:
    return not s.gives(E, encoder) or any(each.layer.has_bias for each in encoder_nodes(s))


def _biases_do_the_centring(s: Scope) -> bool:
    """Written layers come after the centring, and have no mean left to carry."""
    return bias_takes_the_mean(s) or (centres(s) and not s.gives(decoder) and s.has(mean))


def mean_to_carry(s: Scope) -> Matrix:
    return mean(s) if _biases_do_the_centring(s) else Matrix.filled(1, d_x(s)).flattened()


@BEST_CODES.formula(
    "optimum.layers[i].b",
    Vector(),
    "the bias of layer {i} in a best linear model",
    "b[of_layer(i), best]",
    choice=our_choices.OUR_OPTIMUM,
)
def optimum_b(s: Scope, layer: int) -> Formula:
    """Of its encoder (1) or decoder (2): −E x̄ and x̄. Any pair is right that rebuilds the mean with its weights."""
    if layer not in (1, 2):
        raise Unsuited("the best linear model has two layers: 1 is its encoder, and 2 its decoder")
    if not best_has_a_bias(s) or (layer == 1 and not encoder_may_have_a_bias(s)):
        hint = "write one in the layer itself, as in `decoder: [{dense: 2}]`"
        raise Inapplicable(f"the {'encoder' if best_has_a_bias(s) else 'decoder'} has no bias", hint=hint)
    with s.aside():
        s.require(optimum_D)  # There is no best bias where there is no best model.
    text = "-optimum.E * mean" if layer == 1 else "mean"
    if not encoder_may_have_a_bias(s):
        text = "mean - optimum.D * optimum.E * mean"
    copy = Matrix.vector(mean_to_carry(s).cells)  # So that the bias is no other name for the mean.
    bias = Formula(text, Idea("The biases must let the mean pass unchanged."), mean=copy)
    if _biases_do_the_centring(s):
        return bias
    return stated(bias.value(s), "The layers see points whose mean is 0, so they need no bias.")


@optimum_b.satisfies("with its biases, the best model rebuilds the mean")
def rebuilds_the_mean(s: Scope, layer: int) -> bool:
    code = mean_to_carry(s) @ optimum_E(s).T
    if encoder_may_have_a_bias(s):
        code = code.flattened() + optimum_b(s, 1)
    return ((code @ optimum_D(s).T).flattened() + optimum_b(s, 2) - mean_to_carry(s)).is_negligible()


optimum_b.add_slips(slips.negated("lost the sign of the bias"))
