"""What the backward walk is made of."""

from collections.abc import Sequence

from ae_cli.autoencoder.model.network import Name, Node
from ae_cli.autoencoder.model.weights import weight_symbols
from ae_cli.formula import values
from ae_cli.graph.formulas import Formula
from ae_cli.graph.scope import Scope
from ae_cli.numeric.matrix import Matrix


class Reader:
    """Anything through which the objective depends on the network: a layer, the loss, a penalty.

    It names the values that it reads, and gives its share of the gradient at each. Some also depend on a layer's
    pre-activations or weights directly. None is no share. A share has a row for each point, or the weights' shape.
    """

    def inputs(self, s: Scope) -> Sequence[Name]:
        return ()

    def formula(self, s: Scope, name: Name) -> Formula | None:
        """Of its share at one point. None if the share is passed on unchanged, under the same symbol."""
        raise NotImplementedError

    def share(self, s: Scope, name: Name) -> Matrix:
        """By its formula, unless it has a shorter way for all the points."""
        formula = self.formula(s, name)
        assert formula
        return formula.matrix(s)

    def share_at_pre(self, s: Scope, this: Node) -> Matrix | None:
        return None

    def explain_share_at_pre(self, s: Scope, this: Node) -> Formula | None:
        return None

    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        """Of its share over all the points, laid out as a key shows the weights."""
        return None

    def share_of_weights(self, s: Scope, this: Node) -> Matrix | None:
        formula = self.formula_at_weights(s, this)
        return as_the_weights(s, this, formula) if formula else None


def as_the_weights(s: Scope, this: Node, shown: Formula) -> Matrix:
    return this.layer.held(weight_symbols(s, this.name), values.numeric(shown.value(s)))
