"""Layer normalisation, over all the entries of each point."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ae_cli.autoencoder.model.layers.by_formulas import FormulaLayer
from ae_cli.autoencoder.model.layers.fields import Numbers, one_for_each
from ae_cli.autoencoder.model.layers.layer import Setting
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.formula.values import Dims
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Slip
from ae_cli.graph.shapes import NOT_NEGATIVE, Scalar
from ae_cli.graph.working import Idea, Operand, Operands, unnamed
from ae_cli.numeric import linalg, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable

_USUAL_EPSILON = Number.of(1, 100_000)
_FIELDS = {WEIGHTS: "scale", BIAS: "shift"}


def _over_one_fewer(layer: "LayerNorm", x: Matrix) -> Matrix | None:
    formula = Formula("hadamard(W, (x[p] - m[p]) / sqrt(v[p] * d / (d - 1) + small)) + b", d=x.cols)
    return layer.applied(formula, x) if x.cols > 1 else None


@dataclass(frozen=True, eq=False)
class LayerNorm(FormulaLayer):
    """Its scale and shift are its weights and its bias. They start at 1 and 0."""

    key = "layer_norm"
    short_title = "norm"
    fields: ClassVar = {"epsilon": Scalar(NOT_NEGATIVE), "scale": Numbers(), "shift": Numbers()}
    stands_alone = True
    is_decayed = False
    slips = (Slip("took the variance over one entry fewer", _over_one_fewer),)

    epsilon: Number

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        dims, parameters = setting.known_inputs(), {}
        if isinstance(size := math.prod(dims), int) and size <= limits.DIMENSION.most:
            usual = {WEIGHTS: Matrix.vector([ONE]), BIAS: Matrix.vector([ZERO])}
            parameters = {
                name: one_for_each(fields.get(key, usual[name]), size, "unit", key) for name, key in _FIELDS.items()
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

    def operands(self, known: Operands) -> Mapping[str, Operand | Formula]:
        x, small = known["x"], unnamed(self.epsilon)
        m = Formula("m = mean(x[p])", x=x).evaluated()
        v = Formula("v = mean((x[p] - m[p])^2)", x=x, m=m).evaluated()
        if "g" not in known:
            return {"m": m, "v": v, "small": small}
        t = Formula("sqrt(v[p] + small)", v=v, small=small).matrix()
        u = Formula("(x[p] - m[p]) / t[p]", x=x, m=m, t=t).matrix()
        return {"t": t, "u": u, "c": Formula("hadamard(W, g[p])", **known).matrix()}

    def forward_formula(self) -> Formula:
        sentence = Idea("Take off the mean {m} of the entries, and divide by the root of their variance {v}.")
        standardised = Formula("(x[p] - m[p]) / sqrt(v[p] + small)", sentence)
        scale, shift = self.parameters[WEIGHTS], self.parameters[BIAS]
        is_plain = linalg.is_zero(shift) and linalg.is_zero(scale.map(lambda each: each - 1))
        return standardised if is_plain else standardised.extended("hadamard(W, {}) + b")

    def backward_formula(self) -> Formula:
        sentence = Idea(
            "Each entry also moves the mean and the variance. Here {u} is the standardised input, {t} its deviation, "
            "and {c} the gradient times the scale."
        )
        return Formula("(c[p] - mean(c[p]) - mean(hadamard(c[p], u[p])) * u[p]) / t[p]", sentence)

    def gradient_formula(self, name: str) -> Formula:
        if name == BIAS:
            return Formula("g[p]")
        return Formula("hadamard(g[p], u[p])", Idea("The scale multiplies the standardised input {u}."))

    def jacobian(self, point: Matrix) -> Matrix:
        raise Inapplicable("`jacobian` and `contraction` do not go through a `layer_norm`")
