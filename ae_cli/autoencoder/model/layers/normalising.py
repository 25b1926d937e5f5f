"""Layer normalisation, over all the entries of each point."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from ae_cli.autoencoder.model.layers.fields import Numbers, one_bias_each
from ae_cli.autoencoder.model.layers.layer import Layer, LayerSymbols, Setting
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.formula.values import Dims
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.quantity import Slip
from ae_cli.graph.shapes import NOT_NEGATIVE, Scalar
from ae_cli.graph.working import Idea, Operands, Term, Working, unnamed
from ae_cli.numeric import functions, linalg, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable

_USUAL_EPSILON = Number.of(1, 100_000)
_FIELDS = {WEIGHTS: "scale", BIAS: "shift"}


def _over_one_fewer(layer: "LayerNorm", x: Matrix) -> Matrix | None:
    return replace(layer, lost=1).forward(x) if x.cols > 1 else None


@dataclass(frozen=True, eq=False)
class LayerNorm(Layer):
    """Its scale and shift are its weights and its bias. They start at 1 and 0."""

    key = "layer_norm"
    short_title = "norm"
    fields: ClassVar = {"epsilon": Scalar(NOT_NEGATIVE), "scale": Numbers(), "shift": Numbers()}
    stands_alone = True
    is_decayed = False
    slips = (Slip("took the variance over one entry fewer", _over_one_fewer),)

    epsilon: Number
    lost: int = 0
    """What the variance's divisor falls short of the number of entries by."""

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        dims, parameters = setting.known_inputs(), {}
        if isinstance(size := math.prod(dims), int) and size <= limits.DIMENSION.most:
            usual = {WEIGHTS: Matrix.vector([ONE]), BIAS: Matrix.vector([ZERO])}
            parameters = {
                name: one_bias_each(fields.get(key, usual[name]), size, "unit", key) for name, key in _FIELDS.items()
            }
        return cls(dims, dims, parameters, fields.get("epsilon", _USUAL_EPSILON))

    def key_of_parameter(self, name: str) -> str:
        return _FIELDS[name]

    def count_formulas(self, inputs: Dims) -> dict[str, Formula]:
        words = {WEIGHTS: "a scale for each entry", BIAS: "plus a shift for each"}
        return {name: Formula("entries", words[name], entries=unnamed(math.prod(inputs))) for name in _FIELDS}

    def description(self) -> list[str]:
        return [f"layer normalisation with epsilon {spelling.brief(self.epsilon)}"]

    def definition(self) -> str:
        return (
            "Layer normalisation adds its epsilon to the variance, which is a plain mean of squares; "
            "unless stated, its scale is 1 and its shift 0."
        )

    def action(self) -> str:
        return "standardises the entries of a point, and then scales and shifts each"

    def _centred(self, point: Matrix) -> Matrix:
        middle = point.sum() / len(point)
        return point.map(lambda entry: entry - middle)

    def _deviation(self, point: Matrix) -> Number:
        return functions.sqrt(self._centred(point).squared_norm() / (len(point) - self.lost) + self.epsilon)

    def _standardised(self, point: Matrix) -> Matrix:
        return self._centred(point) / self._deviation(point)

    def forward(self, x: Matrix) -> Matrix:
        scale, shift = self.parameters[WEIGHTS], self.parameters[BIAS]
        return x.map_rows(lambda point: self._standardised(point).times(scale) + shift)

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        def of_a_point(point: Matrix, at_the_output: Matrix) -> Matrix:
            u, g = self._standardised(point), at_the_output.times(self.parameters[WEIGHTS])
            return (self._centred(g) - u * (g.dot(u) / len(u))) / self._deviation(point)

        return x.map_rows(of_a_point, gradient)

    def gradient(self, name: str, x: Matrix, gradient: Matrix) -> Matrix:
        return (gradient.times(x.map_rows(self._standardised)) if name == WEIGHTS else gradient).column_sums()

    def jacobian(self, point: Matrix) -> Matrix:
        raise Inapplicable("`jacobian` and `contraction` do not go through a `layer_norm`")

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        at = symbols.at
        point = at.term(symbols.input, x)
        yield Idea("Take off the mean {m} of the entries, and divide by the root of their variance {v}.")
        yield (middle := at("m = mean(x)", x=point))
        yield (spread := at("v = mean((x - m)^2)", x=point, m=middle.result))
        formula = "(x - m) / sqrt(v + small)"
        operands: Operands = {"x": point, "m": middle.result, "v": spread.result, "small": unnamed(self.epsilon)}
        scale, shift = self.parameters[WEIGHTS], self.parameters[BIAS]
        if not (linalg.is_zero(shift) and linalg.is_zero(scale.map(lambda each: each - 1))):
            formula = f"hadamard(scale, {formula}) + shift"
            operands |= {
                "scale": Term(symbols.parameter(WEIGHTS), scale),
                "shift": Term(symbols.parameter(BIAS), shift),
            }
        yield at(f"{symbols.output} = {formula}", **operands)

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        sentence = Idea(
            "Each entry also moves the mean and the variance. Here {u} is the standardised input, {t} its deviation, "
            "and {g} the gradient times the scale."
        )
        scaled = gradient.times(self.parameters[WEIGHTS])
        operands: Operands = {"u": self._standardised(x), "g": scaled, "t": self._deviation(x)}
        return Formula("(g - mean(g) - mean(hadamard(g, u)) * u) / t", sentence, **operands)

    def explain_gradient(self, name: str, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        times = ", times the standardised input" if name == WEIGHTS else ""
        sentence = Idea(f"Over the points, add up the gradient at the layer's output{times}.")
        return stated(self.gradient(name, x, gradient), sentence)
