"""The errors of one entry. Each is one class here, listed in ERROR_KINDS."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from ae_cli.autoencoder.conventions import clamp, factor, log_name, log_unit
from ae_cli.autoencoder.data.noise import is_noisy
from ae_cli.autoencoder.data.points import n
from ae_cli.autoencoder.data.standardising import centres, standardise, standardises
from ae_cli.autoencoder.data.targets import (
    mask,
    masked,
    output_width,
    target_or_data,
    target_symbol,
    targets,
    with_its_target,
)
from ae_cli.autoencoder.losses import distributions
from ae_cli.autoencoder.losses.residuals import is_an_expectation, output_variances, residuals
from ae_cli.autoencoder.losses.scale import is_one
from ae_cli.autoencoder.model.activations import Activation, Sigmoid, Softmax
from ae_cli.autoencoder.model.forward import pre, reconstructions
from ae_cli.autoencoder.model.network import D, decoder_nodes, require_comparable
from ae_cli.autoencoder.model.specs import decoder
from ae_cli.formula.compiled import compiled
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity, Slip
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Derivation, Idea, Operands, Term, Working, line, say
from ae_cli.numeric import functions, linalg, spelling, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number
from ae_cli.support.errors import Inapplicable, Unsuited

_SATURATED_LOGIT = 10
_MOST_ENTRIES_WORKED = 4


class ErrorKind(ABC):
    name: ClassVar[str]
    noun: ClassVar[str]
    statement: ClassVar[str]
    phrase: ClassVar[str] = "the error of each entry"
    definition: ClassVar[str] = ""
    """What a student must be told before taking its slope."""
    means: ClassVar[tuple[str, ...]] = ()
    """The quantities that average it over every entry, whatever the loss is."""
    confusions: ClassVar[Mapping[str, str]] = {}
    """The kinds that a student may use in its place, each with the words for that."""
    is_quadratic: ClassVar[bool] = False
    """Whether S settles the loss of a linear model, and noise has a closed form."""
    is_a_surprise: ClassVar[bool] = False
    """Whether it is the log-probability of the entry, negated."""
    total_at_any_size: ClassVar[str]
    slope_at_any_size: ClassVar[str]
    """For matrices in symbols, in the targets `t` and the outputs `y`."""
    slips: ClassVar[tuple[Slip, ...]] = ()
    slope_slips: ClassVar[tuple[Slip, ...]] = ()
    """Their functions take the scope and the right gradient at the output."""

    def __str__(self) -> str:
        return self.name

    def formula(self, s: Scope) -> Formula:
        """For a point's costs. A kind that needs an algorithm has the next two methods instead."""
        raise NotImplementedError

    def costs(self, s: Scope) -> Matrix:
        return self.formula(s).matrix(s)

    def explain_costs(self, s: Scope) -> Working:
        yield from self.formula(s).steps(s.at_the_point(n(s)), "entry_errors[p]")

    @abstractmethod
    def slope_formula(self, s: Scope) -> Formula:
        """Of a point's costs by its reconstruction."""

    def point_total(self, s: Scope) -> Formula | None:
        """A shorter way to the sum of the first point's costs than through each of them."""
        return None

    def slopes_at_logits(self, s: Scope, weight: Number) -> Matrix | None:
        """By the last pre-activations, where the last activation's slope cancels against this error's."""
        return None

    def explain_slopes_at_logits(self, s: Scope) -> Formula:
        raise NotImplementedError

    def is_at_a_kink(self, s: Scope) -> bool:
        return False

    def variant_invariant(self, s: Scope) -> Invariant | None:
        return None

    def weight(self, s: Scope) -> Number:
        """What turns its slopes into the problem's units."""
        return Number.of(1)


_WHY_THE_MISS = Derivation(
    "For one entry, with {reconstructions} the sigmoid of {layers.pre}:",
    (
        "errors = -data * ln(reconstructions) - (1 - data) * ln(1 - reconstructions)",
        "gradient(errors, reconstructions) = -data / reconstructions + (1 - data) / (1 - reconstructions)"
        " = (reconstructions - data) / (reconstructions * (1 - reconstructions))",
        "gradient(reconstructions, layers.pre) = reconstructions * (1 - reconstructions)",
        "gradient(errors, layers.pre) = reconstructions - data",
    ),
)


def _target(s: Scope) -> Term:
    return Term(target_symbol(s), targets(s))


def _one_entry(s: Scope, indices: str, x: Number, guess: Number) -> Operands:
    return {"x": Term(f"{target_or_data(s).name}{indices}", x), "guess": Term(f"reconstructions{indices}", guess)}


def _slope_without_the_two(s: Scope, gradient: Matrix) -> Matrix | None:
    return gradient / 2 if is_one(factor(s)) else None


class Squared(ErrorKind):
    name, noun = "squared", "squared error"
    statement = "An entry's error is its squared difference."
    means = ("mse", "rmse")
    confusions: ClassVar = {"bce": "used the cross-entropy, not the squared error"}
    is_quadratic = True
    total_at_any_size, slope_at_any_size = "norm(t - y)^2", "2 * (y - t)"
    slips = (Slip("did not square the residuals", lambda s: residuals(s).map(abs)),)
    slope_slips = (Slip("lost the factor 2 of the squared error", _slope_without_the_two),)

    def formula(self, s: Scope) -> Formula:
        sentence = "Square each entry of the residual, so that misses of either sign count."
        squares = Formula("hadamard(residuals[p], residuals[p])", sentence)
        if not is_an_expectation(s):
            return squares
        source = "The noise is independent of the point" if is_noisy(s) else "The output varies with the code"
        spread = Term("v[p]" if output_variances(s).rows > 1 else "v", output_variances(s))
        return squares.extended("{} + v[p]", f"{source}, so on average it adds its variance.", v=spread)

    def point_total(self, s: Scope) -> Formula | None:
        if is_an_expectation(s) or s.gives(mask):
            return None
        return Formula("norm(residuals[p])^2", "the squares of its residual's entries")

    def slope_formula(self, s: Scope) -> Formula:
        sentence = "Start at the output. The slope of {(data - reconstructions)^2} is {-2 * (data - reconstructions)}."
        return Formula("-2 * residuals[p]", sentence)


class Absolute(ErrorKind):
    name, noun = "absolute", "absolute error"
    statement = "An entry's error is its absolute difference."
    phrase = "the absolute error of each entry"
    definition = "The slope of {abs(residuals)} is {sign(residuals)}, with {sign(0) = 0}."
    means = ("mae",)
    total_at_any_size, slope_at_any_size = "sum(abs(t - y))", "sign(y - t)"
    confusions: ClassVar = {"squared": "used the squared error, not the absolute one"}
    slips = (Slip("did not take the absolute values", residuals),)

    def formula(self, s: Scope) -> Formula:
        return Formula(
            "abs(residuals[p])", "Drop the sign of each entry of the residual, so that misses cannot cancel."
        )

    def slope_formula(self, s: Scope) -> Formula:
        sentence = (
            "Start at the output. The slope of {abs(data - reconstructions)} is 1 in size, however large the miss."
        )
        signs = residuals(s).map(lambda x: Number.of(x.sign()))
        return Formula("-signs[p]", sentence, signs=Term("sign(residuals[p])", signs))

    def is_at_a_kink(self, s: Scope) -> bool:
        return any(not entry.sign() for entry in residuals(s).cells)

    def variant_invariant(self, s: Scope) -> Invariant | None:
        if residuals(s).is_symbolic:
            return None
        signs = [entry.sign() for entry in residuals(s).cells]
        return Invariant("which residuals are 0, and whether their signs differ", ([not x for x in signs], set(signs)))


def clamped(s: Scope, x: Number) -> Number:
    margin = clamp(s)
    return x if margin is None else min(max(x, margin), 1 - margin)


def _is_clamped(s: Scope, guess: Number) -> bool:
    return clamp(s) is not None and not guess.is_symbolic and clamped(s, guess).compare(guess) != 0


def _require_probabilities(s: Scope, quantity: Quantity[Matrix], activation: str) -> None:
    if standardises(s):
        raise Inapplicable("the cross-entropy needs values from 0 to 1, not standard units", s.place(standardise))
    require_comparable(s)
    matrix = quantity(s)
    for position, cell in enumerate(matrix.cells):
        if not cell.is_symbolic and (cell < 0 or cell > 1):
            row, column = divmod(position, matrix.cols)
            entry = f"`{quantity.name}[{row + 1},{column + 1}]`"
            raise Unsuited(
                f"the cross-entropy needs values from 0 to 1, but {entry} is {spelling.brief(cell)}",
                s.place(quantity, row=row if matrix.rows > 1 else column) or s.place(decoder, D),
                "scale it, or use the squared error" if s.gives(quantity) else f"end the decoder with a {activation}",
            )


class Logarithmic(ErrorKind):
    """A cross-entropy. After its own activation it is taken from the logits, which keeps a huge one exact."""

    is_a_surprise = True
    activation: ClassVar[type[Activation]]

    @abstractmethod
    def entry_cost(self, x: Number, log: str) -> str:
        """In `guess` and its target `x`, and without the terms that x turns to 0, so that 0 log 0 is 0."""

    @abstractmethod
    def entry_slope(self, x: Number) -> str:
        """In the same way."""

    def of_probabilities(self, s: Scope) -> Matrix:
        def cost(x: Number, guess: Number) -> Number:
            return compiled(self.entry_cost(x, log_name(s))).number(x=x, guess=clamped(s, guess))

        return targets(s).map(cost, reconstructions(s))

    @abstractmethod
    def of_logits(self, x: Matrix, logits: Matrix) -> Matrix:
        """For one point, in natural logarithms."""

    def weight(self, s: Scope) -> Number:
        return log_unit(s).reciprocal()

    def logits(self, s: Scope) -> Matrix | None:
        last = decoder_nodes(s)[-1:]
        if not last or not isinstance(last[0].activation, self.activation) or centres(s) or clamp(s) is not None:
            return None
        return None if s.stands_in(reconstructions) else pre(s, last[0].name)

    def costs(self, s: Scope) -> Matrix:
        _require_probabilities(s, target_or_data(s), self.activation.name)
        if logits := self.logits(s):
            return targets(s).map_rows(self.of_logits, logits) / log_unit(s)
        _require_probabilities(s, reconstructions, self.activation.name)
        return self.of_probabilities(s)

    def slope_formula(self, s: Scope) -> Formula:
        def slope(x: Number, guess: Number) -> Number:
            return ZERO if _is_clamped(s, guess) else compiled(self.entry_slope(x)).number(x=x, guess=guess)

        if any(cell.is_infinite for cell in masked(s, self.costs(s)).cells):
            hint = "set `conventions: {clamp: ...}`"
            raise Inapplicable("the cross-entropy is infinite here, so it has no gradient", hint=hint)
        slopes = Term("g", targets(s).map(slope, reconstructions(s)))
        return Formula("g[p]", partial(self._explain_slopes, s), g=slopes)

    def _explain_slopes(self, s: Scope) -> Working:
        wanted, guesses = s.worked_row(targets(s)), s.worked_row(reconstructions(s))
        yield "Start at the output, with the cross-entropy's slope {g} for each entry."
        for j, (x, guess) in enumerate(zip(wanted.cells[:_MOST_ENTRIES_WORKED], guesses.cells, strict=False), 1):
            at = s.lines(j=j if len(wanted) > 1 else "")
            if _is_clamped(s, guess):
                yield from (Idea(f"The clamp holds entry {j} still, so its slope is 0."), at.state("g[j]", 0))
            else:
                yield at(f"g[j] = {self.entry_slope(x)}", **_one_entry(s, "[j]", x, guess))

    def explain_entries(self, s: Scope, sentence: str) -> Working:
        yield with_its_target(s, sentence)
        for j in range(min(output_width(s), _MOST_ENTRIES_WORKED)):
            x, guess = targets(s)[s.worked_point, j], reconstructions(s)[s.worked_point, j]
            if _is_clamped(s, guess):
                yield say("The clamp moves the reconstruction from @ to @.", guess, clamped(s, guess))
            cost = Formula(self.entry_cost(x, log_name(s)), **_one_entry(s, "[p, j]", x, clamped(s, guess)))
            if (logits := self.logits(s)) and not logits.is_symbolic:
                cost = self.from_its_logit(cost, s.worked_row(logits), j)
            *before, last = cost.steps(
                s.at_the_point(n(s), j=j + 1 if output_width(s) > 1 else ""), "entry_errors[p, j]"
            )
            yield from (*before, last)
            if isinstance(last.result, Number) and last.result.is_infinite:
                yield Idea("The model was certain and wrong, and the logarithm of 0 has no finite value.")
        if n(s) == 1 and output_width(s) > _MOST_ENTRIES_WORKED:
            yield line.state("entry_errors", s.worked_row(self.costs(s)))

    @abstractmethod
    def from_its_logit(self, cost: Formula, logits: Matrix, j: int) -> Formula:
        """The cost of entry j, rewritten if its guess is too near an end to write down."""


def _hits_only(s: Scope) -> Matrix:
    return CrossEntropy().of_probabilities(s)


def _negated(kind: str) -> Slip:
    return Slip("lost the minus sign of the cross-entropy", lambda s: -ERROR_KINDS[kind].costs(s))


class BinaryCrossEntropy(Logarithmic):
    name, noun = "bce", "binary cross-entropy"
    statement = "An entry's error is its binary cross-entropy."
    phrase = "the cross-entropy of each entry"
    means = ("bce",)
    confusions: ClassVar = {"squared": "used the squared error, not the cross-entropy"}
    slips = (_negated(name), Slip("left out the (1 − {data}) term of the cross-entropy", _hits_only))
    activation = Sigmoid
    total_at_any_size = "-sum(hadamard(t, ln(y)) + hadamard(1 - t, ln(1 - y)))"
    slope_at_any_size = "divide(1 - t, 1 - y) - divide(t, y)"

    def entry_cost(self, x: Number, log: str) -> str:
        if symbolic.is_zero(x):
            return f"-{log}(1 - guess)"
        return f"-{log}(guess)" if is_one(x) else f"-x * {log}(guess) - (1 - x) * {log}(1 - guess)"

    def entry_slope(self, x: Number) -> str:
        if symbolic.is_zero(x):
            return "1 / (1 - guess)"
        return "-1 / guess" if is_one(x) else "(1 - x) / (1 - guess) - x / guess"

    def of_logits(self, x: Matrix, logits: Matrix) -> Matrix:
        return x.map(lambda target, a: target * functions.softplus(-a) + (1 - target) * functions.softplus(a), logits)

    def explain_costs(self, s: Scope) -> Working:
        log = log_name(s)
        cost = slot(f"-data * {log}(reconstructions) - (1 - data) * {log}(1 - reconstructions)")
        remainder = "Where the target is 0 or 1 only one term remains: the surprise at the right answer."
        return self.explain_entries(s, f"An entry costs {cost}. {remainder}")

    def from_its_logit(self, cost: Formula, logits: Matrix, j: int) -> Formula:
        if abs(logits.cells[j]) <= _SATURATED_LOGIT:
            return cost
        why = Idea("The sigmoid is too close to its end to write down, so work from its input {layers.pre}.")
        text = cost.text.replace("1 - guess", "sigmoid(-a)").replace("guess", "sigmoid(a)")
        return cost.extended(text, why, a=Term("layers.pre[p, j]", logits.cells[j]))

    def slopes_at_logits(self, s: Scope, weight: Number) -> Matrix | None:
        if (logits := self.logits(s)) is None:
            return None
        _require_probabilities(s, target_or_data(s), self.activation.name)
        return targets(s).map(lambda x, a: (1 - x) * functions.sigmoid(a) - x * functions.sigmoid(-a), logits) * weight

    def explain_slopes_at_logits(self, s: Scope) -> Formula:
        sentence = Idea("The sigmoid's slope cancels the cross-entropy's denominator, leaving the miss.")
        return Formula("reconstructions[p] - x[p]", sentence, _WHY_THE_MISS, x=_target(s))


class CrossEntropy(Logarithmic):
    name, noun = "cross_entropy", "cross-entropy −{data} log {reconstructions}"
    statement = "An entry's error is its cross-entropy, −{data} log {reconstructions}."
    phrase = "the cross-entropy of each entry"
    confusions: ClassVar = {
        "bce": "used the binary cross-entropy, with a term for 1 − {data}",
        "squared": "used the squared error, not the cross-entropy",
    }
    slips = (_negated(name),)
    activation = Softmax
    total_at_any_size, slope_at_any_size = "-sum(hadamard(t, ln(y)))", "-divide(t, y)"

    def entry_cost(self, x: Number, log: str) -> str:
        return "0" if symbolic.is_zero(x) else f"-x * {log}(guess)"

    def entry_slope(self, x: Number) -> str:
        return "0" if symbolic.is_zero(x) else "-x / guess"

    def variant_invariant(self, s: Scope) -> Invariant:
        kinds = [distributions.kind_of(targets(s)), distributions.kind_of(reconstructions(s))]
        return Invariant("whether the targets are one-hot, and whether they and the outputs add up to 1", kinds)

    def of_logits(self, x: Matrix, logits: Matrix) -> Matrix:
        shifted = linalg.less_largest(logits)
        log_total = functions.ln(shifted.map(functions.exp).sum())
        return x.map(lambda target, a: target * (log_total - a), shifted)

    def explain_costs(self, s: Scope) -> Working:
        cost = slot(f"-data * {log_name(s)}(reconstructions)")
        return self.explain_entries(s, f"An entry costs {cost}, so one whose target is 0 costs nothing.")

    def from_its_logit(self, cost: Formula, logits: Matrix, j: int) -> Formula:
        if "guess" not in cost.text or float(linalg.softmax(logits).cells[j]) >= math.exp(-_SATURATED_LOGIT):
            return cost
        return cost.extended(
            cost.text.replace("guess", "exp(a) / sum(exp(every))"),
            Idea("This output is too small to write down, so work from the softmax's inputs {layers.pre}."),
            a=Term("layers.pre[p, j]", logits.cells[j]),
            every=Term("layers.pre[p]", logits),
        )

    def slopes_at_logits(self, s: Scope, weight: Number) -> Matrix | None:
        # An entry that a mask leaves out still takes its share of the softmax.
        if (logits := self.logits(s)) is None or s.gives(mask):
            return None
        _require_probabilities(s, target_or_data(s), self.activation.name)
        return targets(s).map_rows(lambda x, a: linalg.softmax(a) * x.sum() - x, logits) * weight

    def explain_slopes_at_logits(self, s: Scope) -> Formula:
        sentence = Idea("The softmax's Jacobian cancels the cross-entropy's denominator, leaving the miss.")
        if is_one(s.worked_row(targets(s)).sum()):
            return Formula("reconstructions[p] - x[p]", sentence, x=_target(s))
        total = "This target does not add up to 1, so its total scales the output."
        return Formula("sum(x[p]) * reconstructions[p] - x[p]", sentence, total, x=_target(s))


SQUARED, BINARY_CROSS_ENTROPY, ABSOLUTE = Squared(), BinaryCrossEntropy(), Absolute()
ERROR_KINDS: dict[str, ErrorKind] = {
    kind.name: kind for kind in (SQUARED, BINARY_CROSS_ENTROPY, ABSOLUTE, CrossEntropy())
}
