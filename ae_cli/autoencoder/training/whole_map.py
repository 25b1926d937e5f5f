"""Gradients that reach a linear model's weights through its one matrix M: from S, from noise, and from a code."""

from ae_cli.autoencoder.data.moments import S
from ae_cli.autoencoder.data.noise import is_noisy
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.loss import missed_map, require_squared
from ae_cli.autoencoder.model.expectation import averages_over_the_code, decoder_map
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import Node, decoder_nodes, every_node, require_linear
from ae_cli.autoencoder.model.sampling import covariance_at, mu
from ae_cli.autoencoder.model.weights import product_of_layers, weight_symbols, whole_map
from ae_cli.autoencoder.training.backward import error_weight
from ae_cli.autoencoder.training.penalties.penalty import share_symbol
from ae_cli.autoencoder.training.reader import Reader
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.numeric.matrix import Matrix


def _around(s: Scope, this: Node) -> tuple[list[Node], list[Node]]:
    """Within the map: that is the decoder alone where the code is what varies."""
    nodes = list(decoder_nodes(s) if averages_over_the_code(s) else every_node(s).values())
    position = [each.name for each in nodes].index(this.name)
    return nodes[:position], nodes[position + 1 :]


def _by_weights(s: Scope, this: Node, by_map: Matrix) -> Matrix:
    earlier, later = _around(s, this)
    for each in reversed(later):
        by_map = each.layer.matrix().T @ by_map
    for each in earlier:
        by_map = by_map @ each.layer.matrix().T
    return this.layer.gradient_from_matrix(by_map)


def _explain_by_weights(s: Scope, this: Node, by_map: str, whole: Matrix) -> Formula:
    """`whole` is the value, for a layer that has no formula for it."""
    (earlier, first), (later, second) = (product_of_layers(s, nodes) for nodes in _around(s, this))
    factors = [later and f"transpose({later})", by_map, earlier and f"transpose({earlier})"]
    formula = this.layer.formula_from_matrix(weight_symbols(s, this.name), " * ".join(filter(None, factors)))
    if formula is None:
        sentence = "Take the gradient by the layer's matrix, and add up the entries that each weight stands in: {A}."
        return Formula("A", sentence, A=this.layer.shown(WEIGHTS, weight_symbols(s, this.name), whole))
    return Formula(formula, **first | second | {"map": decoder_map(s) if averages_over_the_code(s) else whole_map(s)})


def gradient_from_S(s: Scope, this: Node) -> Matrix:
    return _by_weights(s, this, missed_map(s) @ S(s)) * (scale.trace_scale(s) * -2)


def explain_gradient_from_S(s: Scope, this: Node) -> Formula:
    inner = _explain_by_weights(s, this, "(I - map) * S", _by_weights(s, this, missed_map(s) @ S(s)))
    slope = scale.in_loss_units(s, inner.extended("-2 * {}", I=Matrix.identity(d_x(s))))
    return slope.introduced_by("Differentiate the loss, written as a trace with {S}.")


class Noise(Reader):
    def share_of_weights(self, s: Scope, this: Node) -> Matrix | None:
        if not is_noisy(s):
            return None
        require_squared(s, "Gaussian `noise`")
        require_linear(s, "Gaussian `noise`")
        return _by_weights(s, this, whole_map(s)) * (scale.noise_weight(s) * 2)

    def explain_share_of_weights(self, s: Scope, this: Node) -> Formula | None:
        if not is_noisy(s):
            return None
        inner = _explain_by_weights(s, this, "map", _by_weights(s, this, whole_map(s)))
        sentence = (
            "The expected noise adds the gradient of its term, {k * norm(map)^2}, where {k} is {noise} in the loss's "
            "units."
        )
        return (
            inner.extended("2 * k * {}", k=scale.noise_weight(s))
            .introduced_by(sentence)
            .on_its_own_line(share_symbol("noise"), "by_noise")
        )


class CodeSpread(Reader):
    """The expected error has a term in the decoder's matrix and the covariances of the codes."""

    def _applies(self, s: Scope, this: Node) -> bool:
        return averages_over_the_code(s) and this.name in [each.name for each in decoder_nodes(s)]

    def _covariances(self, s: Scope) -> Matrix:
        first, *rest = (covariance_at(s, point) for point in range(mu(s).rows))
        return sum(rest, first)

    def share_of_weights(self, s: Scope, this: Node) -> Matrix | None:
        if not self._applies(s, this):
            return None
        return _by_weights(s, this, decoder_map(s) @ self._covariances(s)) * (error_weight(s) * 2)

    def explain_share_of_weights(self, s: Scope, this: Node) -> Formula | None:
        if not self._applies(s, this):
            return None
        inner = _explain_by_weights(s, this, "map * C", _by_weights(s, this, decoder_map(s) @ self._covariances(s)))
        sentence = (
            "The code's spread adds {omega * trace(map * C * transpose(map))} to the loss, where {map} is the "
            "decoder's matrix, {C} the sum of the codes' covariances, and {omega} what an entry's error counts for."
        )
        share = inner.extended("2 * omega * {}", omega=error_weight(s), C=self._covariances(s))
        return share.introduced_by(sentence).on_its_own_line(share_symbol("spread"), "by_spread")
