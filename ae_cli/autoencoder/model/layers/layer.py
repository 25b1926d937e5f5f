"""What every kind of layer can do. Values have a row for each point, with its entries in one flat list."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

from ae_cli.autoencoder.model.layers.layouts import Layout
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS, Sized
from ae_cli.formula import values
from ae_cli.formula.values import Dims, Numeric
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.quantity import Slip
from ae_cli.graph.shapes import Shape
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, Item, Lines, Term, Working, line, unnamed
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Inapplicable, Missing, Unsuited


class Setting(NamedTuple):
    """What a layer is built into."""

    inputs: Dims | None
    multiplies_rows: bool
    """Whether the problem writes xW."""
    layout: Layout
    matrix: Matrix | None = None
    """The map that `E` or `D` supplies, acting on a column."""
    lender: "Layer | None" = None
    """The layer that it mirrors, under `tied`."""

    def known_inputs(self) -> Dims:
        if self.inputs is None:
            hint = "add `input_shape` under `given`, or `code_shape` for a decoder alone"
            raise Missing("it needs the shape of what it is given", hint=hint)
        return self.inputs

    def image(self, is_a_sequence: bool) -> Dims:
        if is_a_sequence != self.layout.is_a_sequence:
            raise Unsuited("it slides in two dimensions, and other layers in one", hint="use its `1d` kind")
        if len(self.known_inputs()) == 1:
            hint = "give an `input_shape` such as [28, 28], or put a `reshape` before it"
            raise Unsuited(
                f"it needs an image, such as 1 × {self.known_inputs()[0]}, but a flat {self.known_inputs()[0]} arrives",
                hint=hint,
            )
        return self.known_inputs()

    def width(self) -> int | None:
        if self.inputs and len(self.inputs) > 1:
            cause = f"it needs a flat {math.prod(self.inputs)}, but {self.layout.in_words(self.inputs)} arrives"
            raise Unsuited(cause, hint="put `flatten` before it")
        return self.inputs[0] if self.inputs else None


class LayerSymbols(NamedTuple):
    """What a layer's values are called in the key. `at` writes lines for the first point."""

    label: str
    at: Lines = line
    input: str = "x"
    output: str = ""
    gradient: str = "g"
    """The gradient at the output, before any activation."""
    short_name: str = ""
    """`E` or `D`, if the weights go by that."""

    def parameter(self, name: str) -> str:
        return self.short_name if self.short_name and name == WEIGHTS else f"layers[{self.label}].{name}"


class Layer(Sized, ABC):
    """A kind needs its `key` and `fields`, and the four abstract methods. One that is trained needs `gradient` too."""

    key: ClassVar[str]
    """The key that makes a layer one of this kind."""
    fields: ClassVar[Mapping[str, Shape]]
    drawn_fields: ClassVar[tuple[str, ...]] = (WEIGHTS, BIAS)
    """Those that a variant draws anew."""
    is_affine: ClassVar[bool] = False
    """Whether it is a matrix times its inputs, plus at most its parameter `b`. Closed forms rely on that."""
    is_decayed: ClassVar[bool] = True
    is_one_dimensional: ClassVar[bool] = False
    stands_alone: ClassVar[bool] = False
    """Whether its key, with no settings, is a whole layer."""
    mirror_key: ClassVar[str] = ""
    """The kind that can be tied to it."""
    usual_settings: ClassVar[tuple[str, ...]] = ()
    """What its description leaves unsaid. Each completes `Unless stated, …`."""
    backward_sentence: ClassVar[str] = "The gradient goes back through the layer."
    slips: ClassVar[tuple[Slip, ...]] = ()
    """Each takes the layer and its inputs."""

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

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        """`x` is the point that is worked. Without a formula, the result is only stated."""
        yield symbols.at.state(symbols.output, self.forward(x).row(0))

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        return self.stated_backward(symbols, x, gradient, Idea(self.backward_sentence))

    def stated_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix, *says: Item) -> Formula:
        name = f"back{symbols.label}"
        return Formula(name, *says, **{name: unnamed(self.backward(x, gradient).row(0))})

    def gradient(self, name: str, x: Matrix, gradient: Matrix) -> Matrix:
        """By a parameter, summed over the points."""
        raise NotImplementedError(f"{type(self).__name__} has a parameter, so it needs a `gradient`")

    def explain_gradient(self, name: str, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        return stated(self.gradient(name, x, gradient), Idea("Add up the shares of the points."))

    @property
    def short_title(self) -> str:
        """For a figure. If it is empty, the layer goes by its activation."""
        return self.key

    @property
    def is_one_matrix(self) -> bool:
        """Whether its weights are the very matrix that it multiplies by, as `E` and `D` are."""
        return False

    @property
    def weight_dims(self) -> Dims | None:
        """How each row of its weights nests, if it does."""
        return None

    def key_of_parameter(self, name: str) -> str:
        """The key that a parameter is written under."""
        return name if name in self.fields else self.key

    def title(self) -> str:
        return self.key.replace("_", " ")

    def definition(self) -> str:
        """What a student must be told of it, in Markdown."""
        return ""

    def description(self) -> list[str]:
        """What the Given section says of it, beside its values."""
        return [self.action()]

    def variant_invariant(self, x: Matrix) -> Invariant | None:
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

    def as_factor(self, symbols: LayerSymbols, point: Matrix | None = None) -> Formula:
        """Its matrix, or its Jacobian at a point, in a formula that acts on a column."""
        symbol = f"matrix_of_layer[{symbols.label}]"
        name = f"matrix{symbols.label}"
        return Formula(name, **{name: Term(symbol, self.matrix() if point is None else self.jacobian(point))})

    def formula_from_matrix(self, symbols: LayerSymbols, by_matrix: str) -> str | None:
        """`gradient_from_matrix` as a formula, if it has one."""
        return None

    def shown(self, name: str, symbols: LayerSymbols, value: Matrix) -> Numeric:
        """A value of the parameter's shape, as it stands under the parameter's symbol."""
        dims = self.weight_dims if name == WEIGHTS else None
        return values.shaped(value.cells, (value.rows, *dims)) if dims else value

    def held(self, symbols: LayerSymbols, shown: Numeric) -> Matrix:
        """The reverse of `shown`, for its weights."""
        return Matrix(*self.parameters[WEIGHTS].shape, values.cells(shown), self.parameters[WEIGHTS].flat)

    def for_a_column(self, value: Matrix) -> Matrix:
        """Turns a value of the weights' shape into the shape of `matrix()`, or back."""
        raise Inapplicable("this layer is not one matrix, so it has no `E` or `D`", hint="use `layers[i]` for it")

    def tied_sizes(self, mirrored: bool = False) -> Dims:
        """The sizes of its weights, or of those of the layer that it mirrors."""
        ends = (self.outputs[0], self.inputs[0])
        return *(ends[::-1] if mirrored else ends), *(self.weight_dims or ())[1:]

    def mirrored(self, weights: Matrix) -> Matrix:
        """Turns a value of the weights' shape into that of the layer tied to this one, or back."""
        return weights
