"""What every kind of layer can do. Values have a row for each point, with its entries in one flat list."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from ae_cli.formula import values
from ae_cli.formula.values import Value
from ae_cli.graph.quantity import Trait
from ae_cli.graph.shapes import REAL, Context, Shape
from ae_cli.graph.working import Lines, Operands, Summand, Term, Working
from ae_cli.numeric.matrix import Matrix
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, InputError

Dims: TypeAlias = tuple[int, ...]
WEIGHTS, BIAS = "W", "b"


class Numbers(Shape):
    """A matrix as it is written: a flat list stays one."""

    def accept(self, value: Value, s: Context) -> Matrix:
        matrix = values.as_matrix(value)
        limits.DIMENSION.enforce(max(matrix.shape))
        return matrix.map(REAL.check) if matrix.rational is None else matrix


class Setting(NamedTuple):
    """What a layer is built into."""

    inputs: Dims | None
    multiplies_rows: bool
    """Whether the problem writes xW."""
    matrix: Matrix | None = None
    """The map that `E`, `D` or a tie supplies, acting on a column."""


class Symbols(NamedTuple):
    """What a layer's values are called in the key. `at` writes lines for the first point."""

    at: Lines
    label: str
    input: str
    output: str
    gradient: str
    """The gradient at the output, before any activation."""
    short_name: str = ""
    """`E` or `D`, if the weights go by that."""

    def parameter(self, name: str) -> str:
        return self.short_name if self.short_name and name == WEIGHTS else f"{name}_{self.label}"


class LayerSlip(NamedTuple):
    """Its function takes the layer and its inputs, and gives None where it cannot be made."""

    words: str
    function: Callable[[Any, Matrix], Matrix | None]


@dataclass(frozen=True)
class Layer(ABC):
    key: ClassVar[str]
    """The key that makes a layer one of this kind."""
    fields: ClassVar[Mapping[str, Shape]]
    is_affine: ClassVar[bool] = True
    slips: ClassVar[tuple[LayerSlip, ...]] = ()

    inputs: Dims
    outputs: Dims
    parameters: Mapping[str, Matrix]
    """As the problem writes them."""

    @classmethod
    @abstractmethod
    def build(cls, fields: Mapping[str, Any], setting: Setting) -> Self: ...

    @abstractmethod
    def forward(self, x: Matrix) -> Matrix: ...

    @abstractmethod
    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        """The gradient at the inputs, from that at the outputs."""

    @abstractmethod
    def action(self) -> str:
        """Completes `Layer 2 …`."""

    @abstractmethod
    def explain_forward(self, symbols: Symbols, x: Matrix) -> Working: ...

    @abstractmethod
    def explain_backward(self, symbols: Symbols, x: Matrix, gradient: Matrix) -> Summand: ...

    def gradient(self, name: str, x: Matrix, gradient: Matrix) -> Matrix:
        """By a parameter, summed over the points."""
        raise NotImplementedError

    def explain_gradient(self, name: str, symbols: Symbols, x: Matrix, gradient: Matrix) -> Summand:
        raise NotImplementedError

    @property
    def input_size(self) -> int:
        return math.prod(self.inputs)

    @property
    def output_size(self) -> int:
        return math.prod(self.outputs)

    @property
    def has_bias(self) -> bool:
        return BIAS in self.parameters

    @property
    def is_one_matrix(self) -> bool:
        """Whether its weights are the very matrix that it multiplies by, as `E` and `D` are."""
        return False

    def count(self, name: str) -> int:
        return len(self.parameters.get(name, ()))

    def traits(self) -> list[str]:
        """What the Given section says of it, beside its values."""
        return []

    def trait(self, x: Matrix) -> Trait | None:
        return None

    def is_at_a_kink(self, x: Matrix) -> bool:
        return False

    def with_parameters(self, changed: Mapping[str, Matrix]) -> Self:
        return replace(self, parameters={**self.parameters, **changed})

    def jacobian(self, point: Matrix) -> Matrix:
        return self.backward(point.repeated(self.output_size), Matrix.identity(self.output_size))

    def matrix(self) -> Matrix:
        """The map of an affine layer, less its bias, acting on a column."""
        return self.jacobian(Matrix.filled(1, self.input_size))

    def gradient_from_matrix(self, by_matrix: Matrix) -> Matrix:
        """A gradient by `matrix()`, as one by the weights."""
        return self.gradient(WEIGHTS, Matrix.identity(self.input_size), by_matrix.T)

    def as_factor(self, symbols: Symbols, point: Matrix | None = None) -> tuple[str, Operands]:
        """Its matrix, or its Jacobian at a point, in a formula that acts on a column."""
        symbol = rf"\text{{(matrix of layer {symbols.label})}}"
        name = f"matrix{symbols.label}"
        return name, {name: Term(symbol, self.matrix() if point is None else self.jacobian(point))}

    def formula_from_matrix(self, symbols: Symbols, by_matrix: str) -> str | None:
        """`gradient_from_matrix` as a formula, if it has one."""
        return None

    def shown(self, name: str, symbols: Symbols, value: Matrix) -> Matrix:
        """A value of the parameter's shape, as it stands under the parameter's symbol."""
        return value

    def for_a_column(self, value: Matrix) -> Matrix:
        """Turns a value of the weights' shape into the shape of `matrix()`, or back."""
        raise Inapplicable("this layer is not one matrix, so it has no `E` or `D`", hint="use `layers[i]` for it")

    def mirrored(self, weights: Matrix) -> Matrix:
        """Turns a value of the weights' shape into that of the layer tied to this one, or back."""
        raise InputError("only dense layers can be `tied`", hint="write the decoder's weights out")
