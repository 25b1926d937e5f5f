"""With no draw and a linear decoder, errors are exact expectations over a variational code."""

from ae_cli.autoencoder.model.network import decoder_nodes, output_node, require_linear_layers
from ae_cli.autoencoder.model.sampling import (
    SAMPLING,
    covariance_at,
    epsilon,
    has_independent_units,
    is_variational,
    like_mu,
    sample,
    variance,
)
from ae_cli.autoencoder.model.weights import product_of_layers
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint
from ae_cli.graph.working import Idea, Term
from ae_cli.numeric.matrix import Matrix

# A file that states one of these has taken a draw, though it does not say which.
_AT_A_DRAW = ("codes", "reconstructions", "residuals")
_IN_A_LAYER = ("layers[i].pre", "layers[i].out")


def averages_over_the_code(s: Scope) -> bool:
    if not is_variational(s) or s.gives(epsilon, sample) or any(each.name in _AT_A_DRAW for each in s.setup.stated):
        return False
    layers = {key.indices[0] for key in s.setup.givens if key.quantity.name in _IN_A_LAYER}
    return bool(decoder_nodes(s)) and all(each.is_linear and each.name not in layers for each in decoder_nodes(s))


@SAMPLING.intermediate()
def decoder_map(s: Scope) -> Matrix:
    """The matrix of a linear decoder of any depth, less its biases."""
    require_linear_layers(decoder_nodes(s) or [output_node(s)], "this closed form")
    return product_of_layers(s, decoder_nodes(s)).matrix(s)


@SAMPLING.intermediate_formula(
    PerPoint(), "the mean of the code, as the decoder's input", "bar(codes)", is_last_resort=True
)
def expected_code(s: Scope) -> Formula:
    why = "No draw is given. The decoder is linear, so its mean output is its output at the mean of the code."
    return Formula("mu[p]", Idea(why))


@expected_code.commented
def comment_on_expectations(s: Scope) -> str:
    return "No draw {epsilon} is given, so reconstructions, errors and losses are exact expectations over the code."


@SAMPLING.intermediate()
def column_lengths(s: Scope) -> Matrix:
    """Of the decoder's matrix, squared."""
    return decoder_map(s).times(decoder_map(s)).column_sums()


@expected_code.defined
@column_lengths.defined
def define_expectations(s: Scope) -> str:
    return "Reconstructions, errors and losses are exact expectations over the code."


@SAMPLING.intermediate_formula(PerPoint(), "the variance that the code passes to each entry", "v")
def passed_spread(s: Scope) -> Formula:
    s.require(decoder_map)
    decoding = product_of_layers(s, decoder_nodes(s))
    if has_independent_units(s):
        sentence = "Each unit's variance reaches an entry of the output times the square of the weight between them."
        return decoding.extended("hadamard({0}, {0}) * variance[p]", sentence, variance=like_mu(s, variance))
    return decoding.extended(
        "diag({0} * Sigma * transpose({0}))",
        "The code's covariance {code_covariance} passes through the decoder, and each entry gets its own variance.",
        Sigma=Term("code_covariance", covariance_at(s, 0)),
    )


passed_spread.add_slips(Formula("0 * right", "decoded only the mean, and left out the code's spread"))
