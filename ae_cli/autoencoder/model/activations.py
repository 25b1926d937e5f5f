"""The activations. Each is one class here, listed in ACTIVATIONS.

Matrices have a row for each point: `a` goes in and `h` comes out. Formulas call them by those names too, and
have `s` for the slopes and `g` for the gradient at `h`. A slip takes the activation and `a`, and on the way back also
`h` and `g`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cmp_to_key
from typing import ClassVar

from ae_cli.formula.compiled import compiled
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Slip
from ae_cli.graph.shapes import Count, Scalar, Shape
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Operands, Term, value_of
from ae_cli.numeric import functions, linalg, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support.errors import Unsuited

LEFT_OUT = Slip("left out the activation", lambda activation, a: a)
SLOPE_LEFT_OUT = Slip("left out the activation's slope", lambda activation, a, h, gradient: gradient)


@dataclass(frozen=True, eq=False)
class Activation:
    """By default it acts entry by entry, through the formulas of its working."""

    name: ClassVar[str]
    title: ClassVar[str]
    options: ClassVar[Mapping[str, Shape]] = {}
    """What a layer must give beside it."""
    is_linear: ClassVar[bool] = False
    needs_a_flat_input: ClassVar[bool] = False
    definition: ClassVar[str] = ""
    """What a student must be told of it, in Markdown."""
    slope_definition: ClassVar[str] = ""
    formula: ClassVar[Formula]
    slope_formula: ClassVar[Formula | None]
    backward_formula: ClassVar[Formula] = Formula(
        "hadamard(g, s)", "Multiply by the activation's slope, entry by entry."
    )
    formula_at_any_size: ClassVar[str] = ""
    slope_at_any_size: ClassVar[str] = ""
    """For matrices in symbols, where the formulas above will not do."""
    jacobian_formula: ClassVar[str] = "diag({})"
    """For one point, with a place for its slopes."""
    curvature_formula: ClassVar[str] = ""
    """For the slope of the slope, unless that is 0."""
    through_jacobian_formula: ClassVar[str] = "hadamard(c, diag(C))"
    """For one point, turns the gradient `C` by the Jacobian into one by `a`. The curvature is `c`."""
    forward_slips: ClassVar[tuple[Slip, ...]] = (LEFT_OUT,)
    backward_slips: ClassVar[tuple[Slip, ...]] = (SLOPE_LEFT_OUT,)

    def forward(self, a: Matrix) -> Matrix:
        return self._by(self.formula.text, a)

    def slopes(self, a: Matrix, h: Matrix) -> Matrix:
        """All that going back needs to know of going forward."""
        assert self.slope_formula
        return self._by(self.slope_formula.text, a, h=h)

    def _by(self, formula: str, a: Matrix, **known: Matrix) -> Matrix:
        function = compiled(formula)
        own = self.operands(a) if {read.name for read in function.reads} - {"a", *known} else {}
        result = function.matrix(a=a, **known, **{name: value_of(operand) for name, operand in own.items()})
        return result.reshaped(*a.shape, a.flat)

    def backward(self, slopes: Matrix, gradient: Matrix) -> Matrix:
        return self._by(self.backward_formula.text, gradient, g=gradient, s=slopes)

    def is_at_a_kink(self, a: Matrix) -> bool:
        return False

    def variant_invariant(self, a: Matrix) -> Invariant | None:
        return None

    def operands(self, a: Matrix) -> Operands:
        """What its formulas name, for one point."""
        return {}

    def described(self) -> str:
        return self.title

    def require_width(self, width: int) -> None:
        """Raises Unsuited if it cannot act on that many units."""


class Linear(Activation):
    name = title = "linear"
    is_linear = True
    slope_formula = None
    forward_slips = backward_slips = ()

    def forward(self, a: Matrix) -> Matrix:
        return a


class Rectifier(Activation):
    """One that treats positive inputs apart from the rest."""

    def is_at_a_kink(self, a: Matrix) -> bool:
        return any(not entry.sign() for entry in a.cells)

    def variant_invariant(self, a: Matrix) -> Invariant | None:
        return (
            None if a.is_symbolic else Invariant(f"which {self.title}s are active", [entry.sign() for entry in a.cells])
        )


class ReLU(Rectifier):
    name, title = "relu", "ReLU"
    slope_definition = "Take the slope of ReLU at 0 to be 0."
    formula = Formula("relu(a)", "ReLU keeps what is positive and turns the rest to 0.")
    slope_formula = Formula(
        "", "ReLU has slope 1 where its input was positive, and 0 elsewhere: a silent unit passes nothing back."
    )
    slope_at_any_size = "heaviside(a)"

    def slopes(self, a: Matrix, h: Matrix) -> Matrix:
        return h.map(lambda x: ONE if x > 0 else ZERO)


@dataclass(frozen=True, eq=False)
class LeakyReLU(Rectifier):
    name, title = "leaky_relu", "leaky ReLU"
    options: ClassVar = {"slope": Scalar()}
    definition = (
        "A leaky ReLU with slope {alpha} gives {layers.pre} for {layers.pre > 0}, and {alpha * layers.pre} otherwise."
    )
    slope_definition = "Take the slope of a leaky ReLU at 0 to be {alpha}."
    formula = Formula(
        "relu(a) - alpha * relu(-a)", "The leaky ReLU keeps what is positive, and scales the rest by its slope {alpha}."
    )
    slope_formula = Formula("", "The leaky ReLU has slope 1 where its input was positive, and {alpha} elsewhere.")
    slope_at_any_size = "alpha + (1 - alpha) * heaviside(a)"
    forward_slips = (LEFT_OUT, Slip("used a plain ReLU, with no leak", lambda own, a: ReLU().forward(a)))
    backward_slips = (
        SLOPE_LEFT_OUT,
        Slip("let nothing back through the leak", lambda own, a, h, gradient: gradient.times(ReLU().slopes(a, a))),
    )
    leak: Number

    def slopes(self, a: Matrix, h: Matrix) -> Matrix:
        return a.map(lambda x: ONE if x > 0 else self.leak)

    def operands(self, a: Matrix) -> Operands:
        return {"alpha": self.leak}

    def described(self) -> str:
        return f"leaky ReLU with slope {spelling.brief(self.leak)}"


class ELU(Rectifier):
    name, title = "elu", "ELU"
    definition = "An ELU gives {layers.pre} for {layers.pre > 0}, and {exp(layers.pre) - 1} otherwise."
    formula = Formula(
        "relu(a) + exp(-relu(-a)) - 1", "The ELU keeps what is positive, and turns the rest into {exp(layers.pre) - 1}."
    )
    slope_formula = Formula(
        "exp(min(a, 0))", "The ELU has slope 1 where its input was positive, and {exp(layers.pre)} elsewhere."
    )
    curvature_formula = "hadamard(s, negative)"
    forward_slips = (
        LEFT_OUT,
        Slip("left out the −1 of the ELU", lambda own, a: a.map(lambda x: x if x > 0 else functions.exp(x))),
    )

    def operands(self, a: Matrix) -> Operands:
        if a.is_symbolic:
            return {}
        return {"negative": Term("indicator(layers.pre <= 0)", a.map(lambda x: ZERO if x > 0 else ONE))}


class Sigmoid(Activation):
    name = title = "sigmoid"
    formula = Formula("sigmoid(a)", "The sigmoid {1 / (1 + exp(-layers.pre))} squeezes each entry into {(0, 1)}.")
    slope_formula = Formula("hadamard(h, 1 - h)", "The slope of the sigmoid can be found from its own output.")
    curvature_formula = "hadamard(s, 1 - 2 * h)"


class Tanh(Activation):
    name = title = "tanh"
    formula = Formula("tanh(a)", "The tanh squeezes each entry into {(-1, 1)}.")
    slope_formula = Formula("1 - hadamard(h, h)", "The slope of the tanh can be found from its own output.")
    curvature_formula = "-2 * hadamard(h, s)"


class Softplus(Activation):
    name = title = "softplus"
    definition = "The softplus of {layers.pre} is {ln(1 + exp(layers.pre))}."
    formula = Formula("ln(1 + exp(a))", "The softplus is a smooth ReLU, and is always positive.")
    slope_formula = Formula("sigmoid(a)", "The slope of the softplus is the sigmoid of its input.")
    curvature_formula = "hadamard(s, 1 - s)"
    forward_slips = (
        LEFT_OUT,
        Slip("took the softplus's logarithm to base 10", lambda own, a: own.forward(a) / functions.ln(Number.of(10))),
    )
    backward_slips = (
        SLOPE_LEFT_OUT,
        Slip(
            "took the softplus's slope at its output, not its input",
            lambda own, a, h, gradient: gradient.times(h.map(functions.sigmoid)),
        ),
    )

    def forward(self, a: Matrix) -> Matrix:
        """Its formula would lose the digits of a large input."""
        return a.map(functions.softplus)


class GELU(Activation):
    name, title = "gelu", "GELU"
    definition = "The GELU of {layers.pre} is {layers.pre * (1 + erf(layers.pre / sqrt(2))) / 2}."
    formula = Formula(
        "hadamard(a, 1 + erf(a / sqrt(2))) / 2",
        "The GELU scales each entry by the chance that a standard normal lies below it.",
    )
    slope_formula = Formula(
        "(1 + erf(a / sqrt(2))) / 2 + hadamard(a, exp(-hadamard(a, a) / 2)) / sqrt(2 * pi)",
        "By the product rule, the slope is that chance, plus the entry times the normal density.",
    )
    curvature_formula = "hadamard(2 - hadamard(a, a), exp(-hadamard(a, a) / 2)) / sqrt(2 * pi)"
    forward_slips = (LEFT_OUT, Slip("used a ReLU for the GELU", lambda own, a: ReLU().forward(a)))


class SiLU(Activation):
    name, title = "silu", "SiLU"
    definition = "The SiLU of {layers.pre} is {layers.pre * sigmoid(layers.pre)}."
    formula = Formula("hadamard(a, sigmoid(a))", "The SiLU scales each entry by its sigmoid.")
    slope_formula = Formula("h + hadamard(sigmoid(a), 1 - h)", "Its slope comes from the product rule.")
    curvature_formula = "hadamard(hadamard(sigmoid(a), sigmoid(-a)), 2 + a - 2 * h)"
    forward_slips = (
        LEFT_OUT,
        Slip("did not multiply the sigmoid by its input", lambda own, a: Sigmoid().forward(a)),
    )


class Softmax(Activation):
    """Its `slopes` are its outputs."""

    name = title = "softmax"
    needs_a_flat_input = True
    formula = Formula(
        "exp(a) / sum(exp(a))",
        "The softmax exponentiates each entry, and divides by their total so that they add up to 1.",
    )
    slope_formula = None
    backward_formula = Formula(
        "hadamard(h, g - dot(g, h))",
        "Each output of a softmax depends on every input, so subtract the gradient's mean under those outputs.",
    )
    formula_at_any_size = "softmax(a)"
    jacobian_formula = "(diag({0}) - {0} * transpose({0}))"
    curvature_formula = "h"
    through_jacobian_formula = "(diag(h) - h * transpose(h)) * (diag(C) - (C + transpose(C)) * h)"
    forward_slips = (
        LEFT_OUT,
        Slip("did not divide the softmax by its total", lambda own, a: a.map(functions.exp)),
        Slip("did not exponentiate in the softmax", lambda own, a: a.map_rows(lambda row: row / row.sum())),
    )
    backward_slips = (
        SLOPE_LEFT_OUT,
        Slip(
            "kept only the diagonal of the softmax's Jacobian",
            lambda own, a, h, gradient: gradient.times(Sigmoid().slopes(a, h)),
        ),
    )

    def forward(self, a: Matrix) -> Matrix:
        return a.map_rows(linalg.softmax)

    def slopes(self, a: Matrix, h: Matrix) -> Matrix:
        return h

    def backward(self, slopes: Matrix, gradient: Matrix) -> Matrix:
        return slopes.map_rows(lambda h, g: self._by(self.backward_formula.text, g, g=g, h=h), gradient)


def _mask_of_largest(row: Matrix, count: int) -> Matrix:
    """Sorting is stable, so a tie goes to the first."""

    def larger_first(one: int, other: int) -> int:
        return row.cells[other].compare(row.cells[one])

    by_size = sorted(range(len(row)), key=cmp_to_key(larger_first))
    return Matrix.vector(ONE if position in by_size[:count] else ZERO for position in range(len(row)))


@dataclass(frozen=True, eq=False)
class TopK(Activation):
    name, title = "top_k", "top-k"
    options: ClassVar = {"k": Count()}
    needs_a_flat_input = True
    definition = "Top-{k} keeps the {k} largest entries by value, the first of any tie, and turns the rest to 0."
    formula = Formula("hadamard(m, a)", "Mark the {k} largest entries with a 1 in {m}, and keep those.")
    slope_formula = Formula("", "The slope is 1 for an entry that was kept, and 0 for the rest.")
    forward_slips = (
        LEFT_OUT,
        Slip("kept the entries largest in size, not in value", lambda own, a: a.times(own.slopes(a.map(abs), a))),
    )
    count: int

    def forward(self, a: Matrix) -> Matrix:
        return a.times(self.slopes(a, a))

    def slopes(self, a: Matrix, h: Matrix) -> Matrix:
        return a.map_rows(lambda row: _mask_of_largest(row, self.count))

    def is_at_a_kink(self, a: Matrix) -> bool:
        rows = [sorted(row.cells, reverse=True) for row in a.each_row()]
        return self.count < a.cols and any(row[self.count - 1] <= row[self.count] for row in rows)

    def variant_invariant(self, a: Matrix) -> Invariant | None:
        kept = [entry.is_plain_zero for entry in self.slopes(a, a).cells]
        return Invariant("which entries top-k keeps, and whether a tie decides that", (kept, self.is_at_a_kink(a)))

    def operands(self, a: Matrix) -> Operands:
        return {"m": _mask_of_largest(a, self.count)}

    def described(self) -> str:
        return f"top-k with k = {self.count}"

    def require_width(self, width: int) -> None:
        if self.count > width:
            raise Unsuited(f"`k` is {self.count}, but the layer has only {width} units", hint="make it smaller")


ACTIVATIONS: dict[str, type[Activation]] = {
    kind.name: kind for kind in (Linear, ReLU, Sigmoid, Tanh, LeakyReLU, Softplus, ELU, GELU, SiLU, Softmax, TopK)
}
OTHER_SPELLINGS = {"identity": Linear.name, "none": Linear.name, "leakyrelu": LeakyReLU.name, "topk": TopK.name}
OTHER_SPELLINGS["swish"] = SiLU.name
