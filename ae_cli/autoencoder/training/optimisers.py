"""The optimisers. Each is one class here, listed in OPTIMISERS.

An optimiser keeps a state for each parameter, which starts at 0, and gives the direction that the learning rate scales.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

from ae_cli.formula.compiled import compiled
from ae_cli.formula.values import Value
from ae_cli.graph.quantity import Slip
from ae_cli.graph.references import slot, with_names
from ae_cli.graph.shapes import NOT_NEGATIVE, Bounds, Flag, Scalar, Shape
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Operands, Term, value_of
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.text import listed

_MEMORY = Scalar(Bounds("from 0 to just under 1", lambda x: x >= 0 and x < 1))
_NINE_TENTHS = Number.of(9, 10)
_NEARLY_ONE = Number.of(999, 1000)
_TINY = Number.of(1, 10**8)


class Formulas(NamedTuple):
    """In `g` (the gradient), the state, `old_` and the state before the step, `t` and `operands`."""

    state: Mapping[str, str]
    corrected: Mapping[str, str]
    """The states with their bias taken out, which the others read as `corrected_` and the state."""
    slope: str
    size: str = ""
    """What each entry of the slope is divided by."""

    @property
    def direction(self) -> str:
        return f"divide({self.slope}, {self.size})" if self.size else self.slope


@dataclass(frozen=True, eq=False)
class Optimiser:
    """Plain gradient descent."""

    name: ClassVar[str] = "sgd"
    settings: ClassVar[Mapping[str, Shape]] = {}
    state: ClassVar[tuple[str, ...]] = ()
    reason: ClassVar[str] = (
        "Step against the gradient. Every gradient is taken at the old weights, so the order does not matter."
    )
    slips: ClassVar[tuple[Slip, ...]] = ()
    """Each takes the optimiser, and gives the one that the student has in effect used."""

    batch_size: int | None = None

    def remembered(self, name: str, before: Matrix, gradient: Matrix) -> Matrix:
        """One of its states after the step."""
        return compiled(self.formulas().state[name]).matrix(g=gradient, **{f"old_{name}": before}, **self._settings)

    def direction(self, state: Mapping[str, Matrix], gradient: Matrix, t: int) -> Matrix:
        formulas, known = self.formulas(), {**self._settings, **state, "g": gradient, "t": Number.of(t)}
        for name, formula in formulas.corrected.items():
            known[f"corrected_{name}"] = compiled(formula).matrix(**known)
        slope = compiled(formulas.slope).matrix(**known)
        if not formulas.size:
            return slope
        # With an epsilon of 0, an entry that has had no gradient stays where it is.
        return slope.map(lambda x, size: x if x.is_plain_zero else x / size, compiled(formulas.size).matrix(**known))

    @cached_property
    def _settings(self) -> dict[str, Value]:
        return {name: value_of(operand) for name, operand in self.operands().items()}

    def formulas(self) -> Formulas:
        return Formulas({}, {}, "g")

    def operands(self) -> Operands:
        return {}

    def described(self) -> str:
        return "plain gradient descent"

    def definition(self) -> str:
        """For a worksheet. Libraries disagree on all but the plain step."""
        formulas = self.formulas()
        if not formulas.state:
            return "A step moves all weights at once, each by {-learning_rate} times its gradient."
        start = slot(" = ".join([*self.state, "0"]))
        updates = [slot(f"{name} <- {self._as_told(formula)}") for name, formula in formulas.state.items()]
        step = slot(f"w <- w - learning_rate * {self._as_told(formulas.direction)}")
        entrywise = ", entry by entry" if formulas.size else ""
        if not formulas.corrected:
            return f"From {start}, a step with gradient {{g}} sets {listed([*updates, step])}{entrywise}."
        corrected = [slot(f"hat({name}) = {self._as_told(formula)}") for name, formula in formulas.corrected.items()]
        return (
            f"From {start}, step {{t}} with gradient {{g}} sets {listed(updates)}. "
            f"Then {step}{entrywise}, with {listed(corrected)}."
        )

    def _as_told(self, formula: str) -> str:
        """For one entry, and with each name under its symbol."""
        symbols = {name: str(each.symbol) for name, each in self.operands().items() if isinstance(each, Term)}
        for state in self.state:
            symbols |= {f"old_{state}": state, f"corrected_{state}": f"hat({state})"}
        for_one_entry = re.sub(r"divide\((\w+), (.*)\)", r"\1 / (\2)", formula.replace("hadamard(g, g)", "g^2"))
        return with_names(for_one_entry, symbols)

    def variant_invariant(self, gradient: Matrix) -> Invariant | None:
        return None


_PLAIN = Slip("took a plain step of descent, without the optimiser", lambda own: Optimiser(own.batch_size))


@dataclass(frozen=True, eq=False)
class Momentum(Optimiser):
    name = "momentum"
    settings: ClassVar = {"beta": _MEMORY, "averaged": Flag()}
    state = ("m",)
    reason = "Step against the momentum, not the gradient itself."
    slips = (
        _PLAIN,
        Slip("mixed up momentum with and without {1 - beta}", lambda own: replace(own, averaged=not own.averaged)),
    )

    beta: Number = _NINE_TENTHS
    averaged: bool = False

    def formulas(self) -> Formulas:
        return Formulas({"m": "beta * old_m + (1 - beta) * g" if self.averaged else "beta * old_m + g"}, {}, "m")

    def operands(self) -> Operands:
        return {"beta": self.beta}

    def described(self) -> str:
        return f"{'averaged momentum' if self.averaged else 'momentum'}, with {{beta}} = {spelling.brief(self.beta)}"


@dataclass(frozen=True, eq=False)
class Normalising(Optimiser):
    """One that divides by the root of a mean squared gradient. Its last two fields only serve its slips."""

    epsilon: Number = _TINY
    takes_the_root: bool = True
    corrects: bool = True

    def size(self, mean_square: str) -> str:
        return f"sqrt({mean_square}) + epsilon" if self.takes_the_root else f"{mean_square} + epsilon"

    def variant_invariant(self, gradient: Matrix) -> Invariant | None:
        """A first step is of one size whatever the gradient's, so a zero is what sets an entry apart."""
        return Invariant("which entries of the gradient are 0", [entry.is_plain_zero for entry in gradient.cells])


_NO_ROOT = Slip("left out the root of {v}", lambda own: replace(own, takes_the_root=False))


@dataclass(frozen=True, eq=False)
class RMSProp(Normalising):
    name = "rmsprop"
    settings: ClassVar = {"beta": _MEMORY, "epsilon": Scalar(NOT_NEGATIVE)}
    state = ("v",)
    reason = "Divide each entry of the gradient by its recent size, and step against that."
    slips = (_PLAIN, _NO_ROOT, Slip("swapped {beta} and {1 - beta}", lambda own: replace(own, beta=1 - own.beta)))

    beta: Number = _NINE_TENTHS

    def formulas(self) -> Formulas:
        return Formulas({"v": "beta * old_v + (1 - beta) * hadamard(g, g)"}, {}, "g", self.size("v"))

    def operands(self) -> Operands:
        return {"beta": self.beta, "epsilon": Term("varepsilon", self.epsilon)}

    def described(self) -> str:
        return (
            f"RMSProp, with {{beta}} = {spelling.brief(self.beta)} and {{varepsilon}} = {spelling.brief(self.epsilon)}"
        )


@dataclass(frozen=True, eq=False)
class Adam(Normalising):
    name = "adam"
    settings: ClassVar = {"beta1": _MEMORY, "beta2": _MEMORY, "epsilon": Scalar(NOT_NEGATIVE)}
    state = ("m", "v")
    reason = "Both means start at 0, so at step {t} correct them. Then step by the first over the root of the second."
    slips = (
        _PLAIN,
        Slip("left out Adam's bias corrections", lambda own: replace(own, corrects=False)),
        _NO_ROOT,
    )

    beta1: Number = _NINE_TENTHS
    beta2: Number = _NEARLY_ONE

    def formulas(self) -> Formulas:
        return Formulas(
            {"m": "beta_1 * old_m + (1 - beta_1) * g", "v": "beta_2 * old_v + (1 - beta_2) * hadamard(g, g)"},
            {"m": "m / (1 - beta_1^t)", "v": "v / (1 - beta_2^t)"} if self.corrects else {"m": "m", "v": "v"},
            "corrected_m",
            self.size("corrected_v"),
        )

    def operands(self) -> Operands:
        return {
            "beta_1": Term("beta[1]", self.beta1),
            "beta_2": Term("beta[2]", self.beta2),
            "epsilon": Term("varepsilon", self.epsilon),
        }

    def described(self) -> str:
        first, second, epsilon = map(spelling.brief, (self.beta1, self.beta2, self.epsilon))
        return f"Adam, with {{beta[1]}} = {first}, {{beta[2]}} = {second} and {{varepsilon}} = {epsilon}"


OPTIMISERS: dict[str, type[Optimiser]] = {kind.name: kind for kind in (Optimiser, Momentum, RMSProp, Adam)}
STATES = {"m": "the momentum", "v": "the mean squared gradient"}
