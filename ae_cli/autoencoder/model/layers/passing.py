"""Layers that keep the shape: an activation on its own, and two that are known only by their size."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from ae_cli.autoencoder.model.layers.layer import Layer, LayerSymbols, Setting
from ae_cli.formula.values import Dims
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Slip
from ae_cli.graph.shapes import Bounds, Scalar, Shape
from ae_cli.graph.working import Working, unnamed
from ae_cli.numeric.matrix import Matrix


class Passage(Layer):
    """It changes nothing, and leaves all to its activation."""

    key = "activation"
    short_title = ""
    is_affine = True
    fields: ClassVar[Mapping[str, Shape]] = {}

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        return cls(setting.known_inputs(), setting.known_inputs(), {})

    def description(self) -> list[str]:
        return ["no weights"]

    def action(self) -> str:
        return "has no weights, and hands its input to its activation"

    def forward(self, x: Matrix) -> Matrix:
        return x

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return gradient

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        yield symbols.at(f"{symbols.output} = x", x=symbols.at.term(symbols.input, x))

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        back = symbols.at.term(symbols.gradient, gradient)
        return Formula("back", "The layer has no weights, so the gradient passes as it is.", back=back)


class Dropout(Passage):
    key = "dropout"
    short_title = "dropout"
    fields: ClassVar = {key: Scalar(Bounds("from 0 to just under 1", lambda x: x >= 0 and x < 1))}
    stands_alone = True

    @property
    def has_values(self) -> bool:
        return False

    def description(self) -> list[str]:
        return ["dropout"]


class BatchNorm(Passage):
    key = "batch_norm"
    short_title = "norm"
    stands_alone = True
    count_slips = (
        Slip("counted the running statistics, which are not trained", lambda _, inputs: Formula("2 * right")),
    )

    def title(self) -> str:
        return "batch norm"

    def description(self) -> list[str]:
        return ["batch normalisation"]

    def count_formulas(self, inputs: Dims) -> dict[str, Formula]:
        return {
            "scale and shift": Formula("2 * c", "a scale and a shift for each channel or unit", c=unnamed(inputs[0]))
        }

    def statistics_for(self, inputs: Dims) -> int:
        return 2 * inputs[0]
