"""Weight decay."""

from ae_cli.autoencoder.losses.scale import is_on
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import Node, every_node, node, require_values
from ae_cli.autoencoder.model.specs import tied
from ae_cli.autoencoder.model.weights import weight_symbols
from ae_cli.autoencoder.training.penalties.penalty import Amount, Penalty, penalty_weight
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Term
from ae_cli.numeric.number import total

weight_decay = penalty_weight(
    "weight_decay",
    "the weight decay",
    "lambda[w]",
    "Multiplies the sum of the squared weights.",
    "{weight_decay} times the sum of the squared weights {w} (not the biases)",
)


@weight_decay.commented
def comment_on_decay(s: Scope) -> str | None:
    formula = (
        "Weight decay adds {weight_decay} times each squared weight to the objective, and so {2 * weight_decay} times "
        "the weight to its gradient. Biases go free."
    )
    return formula if is_on(s, weight_decay) else None


def _is_decayed(this: Node) -> bool:
    return this.layer.is_decayed and WEIGHTS in this.own_parameters


class WeightDecay(Penalty):
    weight = weight_decay
    charges_for = "the square of every weight {w} (biases go free)"
    obstacle_to_an_optimum = ""

    def amount(self, s: Scope) -> Amount:
        nodes = every_node(s).values() or [node(s, 1)]
        for each in nodes:
            require_values(each)
        weights = [each.layer.parameters[WEIGHTS] for each in nodes if _is_decayed(each)]
        return Amount("sum_of(w^2)", total(matrix.squared_norm() for matrix in weights))

    def remark(self, s: Scope) -> str:
        return "A tied matrix counts once." if tied(s) else ""

    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        if not _is_decayed(this):
            return None
        symbols = weight_symbols(s, this.name)
        name, weights = symbols.parameter(WEIGHTS), this.layer.shown(WEIGHTS, symbols, this.layer.parameters[WEIGHTS])
        return Formula("2 * weight_decay * weights", "Decay adds a pull towards 0.", weights=Term(name, weights))
