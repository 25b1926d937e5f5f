"""The dense layer: W x + b."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ae_cli.autoencoder.model.layers.fields import SIZE, Numbers, is_biased, one_for_each
from ae_cli.autoencoder.model.layers.layer import Layer, LayerSymbols, Setting
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.formula import values
from ae_cli.formula.values import Dims, Numeric
from ae_cli.graph.formulas import Formula, multiplied, sum_of_terms
from ae_cli.graph.quantity import Slip
from ae_cli.graph.shapes import Flag
from ae_cli.graph.working import Lines, Operands, Term, Working, unnamed
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.support.errors import Missing, Unsuited
from ae_cli.support.text import counted

_MOST_POINTS_WRITTEN = 2


def _without_the_bias(layer: "Dense", x: Matrix) -> Matrix | None:
    return x @ layer.matrix().T if layer.has_bias else None


@dataclass(frozen=True, eq=False)
class Dense(Layer):
    key = "dense"
    is_affine = True
    mirror_key = key
    fields: ClassVar = {WEIGHTS: Numbers(), BIAS: Numbers(), key: SIZE, "bias": Flag()}
    slips = (Slip("left out the bias", _without_the_bias),)

    multiplies_rows: bool
    adds_a_bias: bool

    @classmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self:
        width, lender = setting.width(), setting.lender
        if lender and lender.has_values:
            setting = setting._replace(matrix=lender.matrix().T)
        units = fields.get(cls.key, lender.input_size if lender else None)
        if units and WEIGHTS not in fields and setting.matrix is None:
            adds_a_bias = is_biased(fields, has_weights=False)
            return cls(setting.known_inputs(), (units,), {}, setting.multiplies_rows, adds_a_bias)
        matrix = _matrix(fields.get(WEIGHTS), setting, width)
        if fields.get(cls.key, matrix.rows) != matrix.rows:
            cause = f"it has {counted(fields[cls.key], 'unit')}, but its weights are for {matrix.rows}"
            raise Unsuited(cause, hint="make them agree")
        parameters = {WEIGHTS: matrix.T if setting.multiplies_rows else matrix}
        if adds_a_bias := is_biased(fields, has_weights=True):
            parameters[BIAS] = one_for_each(fields[BIAS], matrix.rows, "unit")
        return cls((matrix.cols,), (matrix.rows,), parameters, setting.multiplies_rows, adds_a_bias)

    @property
    def has_bias(self) -> bool:
        return self.adds_a_bias

    @property
    def is_one_matrix(self) -> bool:
        return bool(self.parameters)

    def outputs_for(self, inputs: Dims) -> Dims:
        return self.outputs

    def explain_outputs(self, inputs: Dims) -> Working:
        yield "A dense layer gives one number for each of its units."

    def count_formulas(self, inputs: Dims) -> dict[str, Formula]:
        return dense_counts(math.prod(inputs), self.output_size, self.adds_a_bias)

    def for_a_column(self, value: Matrix) -> Matrix:
        return value.T if self.multiplies_rows else value

    def matrix(self) -> Matrix:
        return self.for_a_column(self.parameters[WEIGHTS])

    def mirrored(self, weights: Matrix) -> Matrix:
        return weights.T

    def forward(self, x: Matrix) -> Matrix:
        weights = self.parameters[WEIGHTS]
        product = x @ (weights if self.multiplies_rows else weights.T)
        return product + self.parameters[BIAS].repeated(x.rows) if self.has_bias else product

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return gradient @ self.matrix()

    def gradient(self, name: str, x: Matrix, gradient: Matrix) -> Matrix:
        if name == BIAS:
            return gradient.column_sums()
        return x.T @ gradient if self.multiplies_rows else gradient.T @ x

    def gradient_from_matrix(self, by_matrix: Matrix) -> Matrix:
        return self.for_a_column(by_matrix)

    def description(self) -> list[str]:
        size = [] if self.parameters else [f"dense with {counted(self.output_size, 'unit')}"]
        return size if self.has_bias else [*size, "no bias"]

    def action(self) -> str:
        return "multiplies by its weights and adds its bias" if self.has_bias else "multiplies by its weights"

    def _stands_on_the_right(self, symbols: LayerSymbols) -> bool:
        return self.multiplies_rows and not symbols.short_name

    def shown(self, name: str, symbols: LayerSymbols, value: Matrix) -> Matrix:
        return self.for_a_column(value) if name == WEIGHTS and symbols.short_name else value

    def held(self, symbols: LayerSymbols, shown: Numeric) -> Matrix:
        return self.shown(WEIGHTS, symbols, values.as_matrix(shown))

    def _weights(self, symbols: LayerSymbols) -> tuple[str, Operands]:
        name, weights = f"weights{symbols.label}", self.shown(WEIGHTS, symbols, self.parameters[WEIGHTS])
        return name, {name: Term(symbols.parameter(WEIGHTS), weights)}

    def as_factor(self, symbols: LayerSymbols, point: Matrix | None = None) -> Formula:
        name, operands = self._weights(symbols)
        return Formula(f"transpose({name})" if self._stands_on_the_right(symbols) else name, **operands)

    def formula_from_matrix(self, symbols: LayerSymbols, by_matrix: str) -> str:
        return f"transpose({by_matrix})" if self._stands_on_the_right(symbols) else by_matrix

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        name, operands = self._weights(symbols)
        formula = f"x * {name}" if self._stands_on_the_right(symbols) else f"{name} * x"
        if self.has_bias:
            formula += " + bias"
            operands["bias"] = Term(symbols.parameter(BIAS), self.parameters[BIAS])
        yield symbols.at(f"{symbols.output} = {formula}", x=symbols.at.term(symbols.input, x), **operands)

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        name, operands = self._weights(symbols)
        back = f"back{symbols.label}"
        formula = f"{back} * transpose({name})" if self._stands_on_the_right(symbols) else f"transpose({name}) * {back}"
        sentence = "The gradient goes back through the same weights that carried the values forward."
        return Formula(formula, sentence, **operands | {back: symbols.at.term(symbols.gradient, gradient)})

    def explain_gradient(self, name: str, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        if name == BIAS:
            return _sum_of_rows(symbols, gradient)
        on_the_right = self._stands_on_the_right(symbols)
        reason = "A weight's gradient is the gradient at the unit that it feeds, times the input that it carries."
        if x.rows > _MOST_POINTS_WRITTEN:
            rows = "The rows of {Delta} are the points' gradients, and those of {H} their inputs."
            formula = "transpose(H) * Delta" if on_the_right else "transpose(Delta) * H"
            return Formula(formula, f"{reason} {rows}", Delta=gradient, H=x)
        operands: Operands = {}
        for p, at in enumerate(_each_point(x.rows)):
            for role, symbol, matrix in (("back", symbols.gradient, gradient), ("input", symbols.input, x)):
                operands[f"{role}{p}"] = at.term(symbol, matrix.row(p).reshaped(1, matrix.cols, flat=not on_the_right))
        product = "transpose(input{0}) * back{0}" if on_the_right else "back{0} * transpose(input{0})"
        return Formula(" + ".join(map(product.format, range(x.rows))), reason, **operands)


def dense_counts(inputs: Number | int, units: Number | int, has_bias: bool) -> dict[str, Formula]:
    counts = {WEIGHTS: multiplied((inputs, units), "inputs × units")}
    if has_bias:
        counts[BIAS] = Formula("units", "plus a bias for each unit", units=unnamed(units))
    return counts


def _each_point(count: int) -> list[Lines]:
    return [Lines(p=p) for p in range(1, count + 1)] if count > 1 else [Lines(p="")]


def _sum_of_rows(symbols: LayerSymbols, gradient: Matrix) -> Formula:
    reason = "A bias is a weight on a constant 1, so its gradient is that of its unit"
    sentences = [f"{reason}, summed over the points." if gradient.rows > 1 else f"{reason}."]
    if gradient.rows > _MOST_POINTS_WRITTEN:
        sentences.append("The rows of {Delta} are the points' gradients, and {bold(1)} is a row of ones.")
        ones = Term("bold(1)", Matrix.filled(1, gradient.rows, ONE).flattened())
        return Formula("ones * Delta", *sentences, ones=ones, Delta=gradient)
    operands: Operands = {
        f"back{p}": at.term(symbols.gradient, gradient.row(p)) for p, at in enumerate(_each_point(gradient.rows))
    }
    return sum_of_terms(operands, *sentences)


def _matrix(written: Matrix | None, setting: Setting, width: int | None) -> Matrix:
    if written is None:
        if setting.matrix is None:
            raise Missing(
                "it has no `W`", hint="add one, or its size as `dense`, or `tied: true` if it mirrors the encoder"
            )
        matrix = setting.matrix
    elif written.flat:
        matrix = written.reshaped(len(written), 1) if width == 1 else written.reshaped(1, len(written))
    else:
        matrix = written.T if setting.multiplies_rows else written
    if width not in (None, matrix.cols):
        hint = "make them agree"
        if matrix.rows == width:
            other = "Wx" if setting.multiplies_rows else "xW"
            hint = (
                f"write its transpose, or set `conventions: {{product: {other}}}`" if written else "write its transpose"
            )
        size, taken = (written or matrix).size_in_words, counted(matrix.cols, "input")
        raise Unsuited(
            f"the shapes do not fit: these weights are {size} and take {taken}, but {width} arrive", hint=hint
        )
    return matrix
