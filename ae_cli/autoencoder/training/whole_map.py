"""Gradients that reach a linear model's weights through its one matrix M: from S, from noise, and from a code."""

from ae_cli.autoencoder.data.noise import is_noisy
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.loss import require_squared, require_to_go_by_S
from ae_cli.autoencoder.model.expectation import averages_over_the_code, decoder_map
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import Name, Node, decoder_nodes, every_node, require_linear
from ae_cli.autoencoder.model.sampling import covariance_at, mu
from ae_cli.autoencoder.model.weights import product_of_layers, weight_symbols, whole_map
from ae_cli.autoencoder.training.backward import error_weight, require_the_expected_error
from ae_cli.autoencoder.training.penalties.penalty import share_symbol
from ae_cli.autoencoder.training.reader import Reader
from ae_cli.graph.formulas import Formula, product, transposed
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.numeric.matrix import Matrix


def _around(s: Scope, name: Name) -> tuple[Formula, Formula]:
    """The products before a layer and after it, within the map. That is the decoder alone where the code varies."""
    nodes = list(decoder_nodes(s) if averages_over_the_code(s) else every_node(s).values())
    position = [each.name for each in nodes].index(name)
    return product_of_layers(s, nodes[:position]), product_of_layers(s, nodes[position + 1 :])


def _by_weights(s: Scope, this: Node, by_map: Formula) -> Formula:
    """A gradient by the map, as one by this layer's weights."""
    earlier, later = s.remembered(_around, this.name)
    whole = decoder_map(s) if averages_over_the_code(s) else whole_map(s)
    by_matrix = product(transposed(later), by_map, transposed(earlier)).adding(map=whole)
    symbols = weight_symbols(s, this.name)
    if text := this.layer.formula_from_matrix(symbols, by_matrix.text):
        return by_matrix.extended(text)
    sentence = "Take the gradient by the layer's matrix, and add up the entries that each weight stands in: {A}."
    gradient = this.layer.gradient_from_matrix(by_matrix.matrix(s))
    return Formula("A", sentence, A=this.layer.shown(WEIGHTS, symbols, gradient))


def gradient_from_S(s: Scope, this: Node) -> Formula:
    require_to_go_by_S(s)
    slope = _by_weights(s, this, Formula("(I - map) * S", I=Matrix.identity(d_x(s)))).extended("-2 * {}")
    return scale.in_loss_units(s, slope).introduced_by("Differentiate the loss, written as a trace with {S}.")


class Noise(Reader):
    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        if not is_noisy(s):
            return None
        require_squared(s, "Gaussian `noise`")
        require_linear(s, "Gaussian `noise`")
        weight = scale.weighted_noise(s)
        sentence = f"The expected noise adds the gradient of its term, {slot(f'{weight.text} * norm(map)^2')}."
        share = _by_weights(s, this, Formula("map")).extended(f"2 * {weight.text} * {{}}", **weight.operands)
        return share.introduced_by(sentence, *weight.says).on_its_own_line(share_symbol("noise"), "by_noise")


class CodeSpread(Reader):
    """The expected error has a term in the decoder's matrix and the covariances of the codes."""

    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        if not averages_over_the_code(s) or this.name not in [each.name for each in decoder_nodes(s)]:
            return None
        require_the_expected_error(s)
        sentence = (
            "The code's spread adds {omega * trace(map * C * transpose(map))} to the loss, where {map} is the "
            "decoder's matrix, {C} the sum of the codes' covariances, and {omega} what an entry's error counts for."
        )
        first, *rest = (covariance_at(s, point) for point in range(mu(s).rows))
        share = _by_weights(s, this, Formula("map * C", C=sum(rest, first))).introduced_by(sentence)
        return share.extended("2 * omega * {}", omega=error_weight(s)).on_its_own_line(
            share_symbol("spread"), "by_spread"
        )
