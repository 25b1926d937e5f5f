"""The layer that swaps a point's encoding for the nearest entry of a codebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ae_cli.autoencoder.model.layers.fields import Numbers
from ae_cli.autoencoder.model.layers.layer import Layer, LayerSymbols, Setting
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.formula.values import Dims
from ae_cli.graph.formulas import Formula, multiplied
from ae_cli.graph.shapes import NOT_NEGATIVE, Scalar
from ae_cli.graph.working import Idea
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Unsuited

_USUAL_COMMITMENT = Number.of(1, 4)


def first_least(row: Matrix) -> int:
    return min(range(len(row)), key=row.cells.__getitem__)


@dataclass(frozen=True, eq=False)
class Codebook(Layer):
    """Its entries are its weights. The loss gives them no gradient: only the quantising penalty does."""

    key = "codebook"
    fields: ClassVar = {key: Numbers(), "commitment": Scalar(NOT_NEGATIVE)}
    drawn_fields = (key,)
    is_decayed = False

    commitment: Number

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        entries, width = fields[cls.key], setting.width()
        entries = entries.reshaped(len(entries), 1) if entries.flat else entries
        if width not in (None, entries.cols):
            cause = f"the codebook is {entries.size_in_words}, with entries of {entries.cols}, but {width} arrive"
            raise Unsuited(cause, hint="write an entry in each row")
        return cls((entries.cols,), (entries.cols,), {WEIGHTS: entries}, fields.get("commitment", _USUAL_COMMITMENT))

    @property
    def entries(self) -> Matrix:
        return self.parameters[WEIGHTS]

    def distances(self, x: Matrix) -> Matrix:
        entries = self.entries.each_row()
        return Matrix.of([[(point - entry).squared_norm() for entry in entries] for point in x.each_row()])

    def count_formulas(self, inputs: Dims) -> dict[str, Formula]:
        return {WEIGHTS: multiplied(self.entries.shape, "entries × their width")}

    def description(self) -> list[str]:
        return ["a codebook with an entry in each row", f"commitment {{beta}} = {spelling.brief(self.commitment)}"]

    def action(self) -> str:
        return "swaps its input for the nearest entry of the codebook"

    def forward(self, x: Matrix) -> Matrix:
        return Matrix.stack([self.entries.row(first_least(row)) for row in self.distances(x).each_row()])

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return gradient

    def gradient(self, name: str, x: Matrix, gradient: Matrix) -> Matrix:
        return Matrix.filled(*self.entries.shape)

    def jacobian(self, point: Matrix) -> Matrix:
        raise Unsuited("a quantised code has no Jacobian", hint="leave out `contraction`")

    def is_at_a_kink(self, x: Matrix) -> bool:
        """Its gradients are not slopes of the objective anywhere."""
        return True

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        sentence = Idea("Choosing an entry has no slope, so the decoder's gradient is passed straight through.")
        return Formula("back", sentence, back=symbols.at.term(symbols.gradient, gradient))

    def explain_gradient(self, name: str, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        return Formula("", "The loss passes the codebook by, and gives it no gradient.")
