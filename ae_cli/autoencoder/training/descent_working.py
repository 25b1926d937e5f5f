"""How a descent is worked: its first step or two in full, and the rest in a table."""

from functools import partial
from typing import Any

from ae_cli.autoencoder.data.points import data, n
from ae_cli.autoencoder.losses.loss import error_kind, errors
from ae_cli.autoencoder.losses.residuals import residuals
from ae_cli.autoencoder.losses.scale import over_points
from ae_cli.autoencoder.model.expectation import averages_over_the_code, expected_code
from ae_cli.autoencoder.model.forward import reconstructions, slopes, value_at
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import CODE, Name, every_node, multiplies_rows, node
from ae_cli.autoencoder.model.retelling import inline_layer_working, inline_working
from ae_cli.autoencoder.model.sampling import is_variational, sample, sigma
from ae_cli.autoencoder.model.weights import VALUE_OF, short_name, turned_for_columns, weight_symbols
from ae_cli.autoencoder.training import descent
from ae_cli.autoencoder.training.backward import grad_codes, grad_out, grad_pre, is_taken_from_logits
from ae_cli.autoencoder.training.descent import (
    STATE,
    STEPPED,
    STEPPED_HALF,
    after,
    at_step,
    descent_loss,
    descent_objective,
    step_gradient,
)
from ae_cli.autoencoder.training.gradients import GRADIENT_OF
from ae_cli.autoencoder.training.objective import by, penalty
from ae_cli.autoencoder.training.optimisers import STATES
from ae_cli.autoencoder.training.schedule import batch, optimiser
from ae_cli.formula.values import Numeric
from ae_cli.graph.formulas import Formula
from ae_cli.graph.iteration import Iteration
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Idea, Operands, Series, Term, Working, for_each_point, line, total_of
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.text import listed


def _passes_worked(s: Scope) -> int:
    """Two steps are taken by hand, and more by a program."""
    return 2 if s.last_step == 2 else 1


_STEPS = Iteration(
    Series("step", "The later steps", "Each later step takes the gradient at the weights before it:"),
    moved=descent.moving,
    # A memory is empty at the first step, so only the second shows it at work.
    steps_worked=lambda s: 2 if optimiser(s).state else _passes_worked(s),
    moves_one_value=False,
)
_AFTER_THE_STEP = Series("point, after the step", counts_points=True)
_IN_THE_BATCH = Series("point of this pass", counts_points=True)


class _Parameter:
    """One parameter at one step, with the terms that its formulas are written in."""

    def __init__(self, s: Scope, t: int, name: Name, which: str) -> None:
        self.s, self.t, self.name, self.which = s, t, name, which
        self.symbols, self.layer = weight_symbols(s, name), node(s, name).layer
        self.symbol = self.symbols.parameter(which)

    def shown(self, value: Matrix) -> Numeric:
        return self.layer.shown(self.which, self.symbols, value)

    def state_symbol(self, state: str) -> str:
        return f"{state}[{self.symbol}]"

    def state(self, state: str, t: int) -> Term:
        return Term(at_step(self.state_symbol(state), t), self.shown(STATE[state, self.which](self.s, t, self.name)))

    def before(self) -> Term:
        if self.t == 1:
            return Term(self.symbol, self.shown(VALUE_OF[self.which](self.s, self.name)))
        return Term(at_step(self.symbol, self.t - 1), self.shown(STEPPED[self.which](self.s, self.t - 1, self.name)))

    def gradient(self) -> Term:
        if self.t == 1:
            return Term(by(self.s, self.symbol), self.shown(step_gradient(self.s, 1, self.name, self.which)))
        with self.s.aside():
            value = step_gradient(self.s, self.t, self.name, self.which)
        return Term(by(self.s, at_step(self.symbol, self.t - 1)), self.shown(value))

    def explain_gradient(self) -> Working:
        if self.t > 1:
            for key in descent.moving(self.s, self.t - 1):
                self.s.require(key.quantity, *key.indices)
            if self.t <= _passes_worked(self.s) and self.s.gives(data):
                self.s.require(descent.batch_gradients, self.t)
            else:
                yield Idea("The gradient at the weights of the step before is found just as the first was.")
            yield line.state(str(self.gradient().symbol), self.gradient().value)


def _explain_state(state: str, which: str, s: Scope, t: int, name: Name) -> Working:
    this, method = _Parameter(s, t, name, which), optimiser(s)
    if t:
        if state == method.state[0]:
            yield from this.explain_gradient()
        else:
            s.require(STATE[method.state[0], which], t, name)
        yield f"Update {STATES[state]} {slot(state)}, which starts at 0." if t == 1 else f"Update {STATES[state]}."
        operands = method.operands() | {f"old_{state}": this.state(state, t - 1), "g": this.gradient()}
        yield s.line(f"{at_step(this.state_symbol(state), t)} = {method.formulas().state[state]}", **operands)


def _explain_update(this: _Parameter) -> Working:
    s, method = this.s, optimiser(this.s)
    formulas = method.formulas()
    operands: Operands = {state: this.state(state, this.t) for state in method.state}
    operands |= method.operands() | {"g": this.gradient(), "t": this.t, "w": this.before()}
    if not method.state:
        yield from this.explain_gradient()
    yield method.reason if this.which == WEIGHTS or method.state else "The bias takes the same kind of step."
    for state, formula in formulas.corrected.items():
        yield (step := s.line(f"hat({state}) = {formula}", **operands))
        operands[f"corrected_{state}"] = step.as_term()
    yield s.line(f"{at_step(this.symbol, this.t)} = w - learning_rate * {formulas.direction}", **operands)


def _explain_stepped(which: str, s: Scope, t: int, name: Name) -> Working:
    this, lender = _Parameter(s, t, name, which), node(s, name).borrows_from
    if t and which == WEIGHTS and lender is not None:
        source = _Parameter(s, t + 1, lender, which)
        is_turned_already = multiplies_rows(s) and bool(short_name(s, name)) != bool(short_name(s, lender))
        is_turned_already |= not this.layer.is_one_matrix
        yield "The tied decoder follows the encoder."
        yield s.line(f"{at_step(this.symbol, t)} = {'w' if is_turned_already else 'transpose(w)'}", w=source.before())
    elif t:
        yield from _explain_update(this)


def _explain_stepped_half(half: Quantity[Matrix], s: Scope, t: int) -> Working:
    name = descent.node_name(s, half)
    if t == 1 and multiplies_rows(s) and s.asks(half.name) and not short_name(s, name):
        yield from turned_for_columns(
            f"descent[1].{half.name}", Term(at_step(f"layers[{name}].W", 1), STEPPED[WEIGHTS](s, 1, name))
        )


def _told(now: Scope, quantity: Quantity[Any], *indices: Any) -> Working:
    return inline_working(now, _IN_THE_BATCH, quantity, *indices)


def _introduce_the_pass(s: Scope, t: int) -> Working:
    if t > 1:
        yield Idea(f"Go forward and back again. In this pass each letter stands for its value after step {t - 1}.")
    if points := batch(s, t):
        numbers = [str(position + 1) for position in points]
        which = listed(numbers) if len(points) < 4 else f"{numbers[0]} to {numbers[-1]}"
        anew = ", numbered from 1 here" if points[0] and points[1:] else ""
        yield Idea(f"Use only point{'s' if points[1:] else ''} {which}{anew}, so that {{loss}} is this batch's loss.")


@descent.batch_gradients.worked
def _explain_pass(s: Scope, t: int) -> Working:
    if t > _passes_worked(s):
        return
    yield from _introduce_the_pass(s, t)
    with s.aside():
        now = descent.scope_of_step(s, t)
        working = [*_forward(now), "Now go back.", *_backward(now)]
    yield from working


def _forward(now: Scope) -> Working:
    for name, each in every_node(now).items():
        if each.input == CODE and averages_over_the_code(now):
            yield from _told(now, expected_code)
        elif each.input == CODE and is_variational(now):
            if not now.gives(sigma):
                yield from _told(now, sigma)
            yield from _told(now, sample)
        yield from inline_layer_working(now, _IN_THE_BATCH, name)
    yield from _told(now, reconstructions)
    if not error_kind(now).is_a_surprise:
        yield from _told(now, residuals)


def _backward(now: Scope) -> Working:
    for name, each in reversed(every_node(now).items()):
        if not is_taken_from_logits(now, name):
            yield from _told(now, grad_out, name)
            yield from _told(now, slopes, name)
        yield from _told(now, grad_pre, name)
        for which in each.layer.parameters:
            yield from _told(now, GRADIENT_OF[which], name)
        if each.input == CODE:
            yield from _told(now, grad_codes)


@descent_loss.worked
def _explain_loss(s: Scope, t: int) -> Working:
    if not 0 < t <= _passes_worked(s):
        return
    # Every gradient is worked first, going back through the layers, and then every update.
    for name, each in reversed(every_node(s).items()):
        for which in each.own_parameters:
            if t == 1 and batch(s, t) is None:
                s.require(GRADIENT_OF[which], name)
    for key in descent.moving(s, t):
        s.require(key.quantity, *key.indices)
    yield Idea("Run the model forward again.")
    with s.aside():
        now, value = after(s, t), descent_loss(s, t)
        shown = (
            {"codes": value_at(now, CODE), "reconstructions": reconstructions(now), "errors": errors(now).T}
            if s.gives(data)
            else {}
        )
    if shown and n(s) > 1:
        for symbol, rows in shown.items():
            yield from for_each_point(symbol, rows, _AFTER_THE_STEP)
        total = Formula("total", total=total_of("errors", shown["errors"].sum(), "i"))
        yield from over_points(s, total, n(s)).working(s, f"descent[{t}].loss")
        return
    yield from (line.state(symbol, shown[symbol].row(0)) for symbol in ("codes", "reconstructions") if shown)
    yield line.state(f"descent[{t}].loss", value)


@descent_objective.worked
def _explain_objective(s: Scope, t: int) -> Working:
    if 0 < t <= _passes_worked(s):
        yield "Add the penalty {penalty} at the new weights."
        with s.aside():
            charged = penalty(after(s, t))
        yield s.lines(t=t)("descent[t].objective = descent[t].loss + penalty[step(t)]", penalty=charged)


def _column(which: str, state: str, s: Scope, t: int, name: Name) -> Term:
    """For a parameter, or for one of the optimiser's states of it."""
    this = _Parameter(s, t, name, which)
    if state:
        return Term(this.state_symbol(state), this.state(state, t).value)
    return Term(this.symbol, this.shown(STEPPED[which](s, t, name)))


_STEPS.tabulates(descent_loss, _passes_worked, lambda s, t: Term("loss", descent_loss(s, t)))
_STEPS.tabulates(descent_objective, _passes_worked, lambda s, t: Term("objective", descent_objective(s, t)))
for _which, _quantity in STEPPED.items():
    _quantity.worked(partial(_explain_stepped, _which))
    _STEPS.tabulates(_quantity, column=partial(_column, _which, ""))
for (_state, _which), _quantity in STATE.items():
    _quantity.worked(partial(_explain_state, _state, _which))
    _STEPS.tabulates(_quantity, column=partial(_column, _which, _state))
for _half, _quantity in STEPPED_HALF.items():
    _quantity.worked(partial(_explain_stepped_half, _half))
