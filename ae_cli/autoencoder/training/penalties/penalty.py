"""What every penalty can do."""

from typing import ClassVar, NamedTuple

from ae_cli.autoencoder.losses.scale import is_on, over_points
from ae_cli.autoencoder.training.reader import Reader
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Scalar
from ae_cli.graph.working import Term
from ae_cli.numeric.number import ZERO, Number

REGULARISED = Family("Regularised", recomputed_on_override=True)


class Amount(NamedTuple):
    """What a penalty's weight multiplies, and how many points that is summed over."""

    symbol: str
    value: Number
    points: int = 1


class Penalty(Reader):
    weight: ClassVar[Quantity[Number]]
    charges_for: ClassVar[str]
    has_a_closed_form_under_noise: ClassVar[bool] = True
    obstacle_to_an_optimum: ClassVar[str] = "the best linear model has no closed form under it"
    """Empty if the optimum allows for it."""

    def name(self, s: Scope) -> str:
        """The given that turns it on."""
        return self.weight.name

    def is_on(self, s: Scope) -> bool:
        return is_on(s, self.weight)

    def amount(self, s: Scope) -> Amount:
        raise NotImplementedError

    def term(self, s: Scope) -> Formula:
        """What it adds to the objective."""
        amount, name = self.amount(s), f"of_{self.weight.name}"
        text = f"{self.weight.name} * {name}" if s.gives(self.weight) else name
        return over_points(s, Formula(text, **{name: Term(amount.symbol, amount.value)}), amount.points)

    def remark(self, s: Scope) -> str:
        return ""


SHRINKS_FOR_EVER = "the encoder can shrink for ever while the decoder grows, so no minimum is reached"


def penalty_weight(name: str, phrase: str, symbol: str, doc: str, term: str) -> Quantity[Number]:
    weight: Quantity[Number] = REGULARISED.given(name, Scalar(NOT_NEGATIVE), phrase, symbol, doc, default=ZERO)
    weight.defined(lambda s: f"The objective {{objective}} adds {term} to the loss." if is_on(s, weight) else None)
    return weight


def share_symbol(name: str) -> str:
    return f"g[literal({name})]"
