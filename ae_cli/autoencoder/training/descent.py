"""Descent: all parameters move at once. The first steps are exact; later ones are balls with proved digits."""

from functools import partial

from ae_cli.autoencoder.data.points import data, n
from ae_cli.autoencoder.losses.loss import loss
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.autoencoder.model.network import (
    D,
    E,
    Name,
    encoder_nodes,
    every_node,
    multiplies_rows,
    node,
    output_node,
    with_parameters,
)
from ae_cli.autoencoder.model.weights import VALUE_OF, require_parameter, short_name, weights_symbol, whole_half
from ae_cli.autoencoder.training.backward import has_an_upstream_gradient
from ae_cli.autoencoder.training.gradients import GRADIENT_OF, GRADIENT_OF_HALF
from ae_cli.autoencoder.training.objective import penalty, penalty_names
from ae_cli.autoencoder.training.optimisers import STATES
from ae_cli.autoencoder.training.schedule import batch, descent_steps, learning_rate, on_a_batch, optimiser
from ae_cli.graph.family import Family
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.scope import Replacements, Scope
from ae_cli.graph.shapes import EXTENDED, Scalar, Vector, Weights
from ae_cli.graph.traits import Invariant
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import Undecided
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, Unsuited

DESCENT = Family("Learning")
NOUNS = {WEIGHTS: "weights", BIAS: "bias"}
_DIVERGED = 10**100
_BLOWN_UP = 10
_WIDEST_USEFUL_BALL = 2.0**-20


@DESCENT.intermediate(index="i")
def half_of(s: Scope, name: Name) -> Quantity[Matrix] | None:
    """E or D, if the layer goes by that too, so that a value given or pinned under either name counts."""
    return whole_half(s, name)


def _stepped_parameter(s: Scope, t: int, name: Name, which: str) -> Matrix:
    half = half_of(s, name) if which == WEIGHTS else None
    return node(s, name).layer.for_a_column(STEPPED_HALF[half](s, t)) if half else STEPPED[which](s, t, name)


@DESCENT.intermediate(index="t", steps="steps of descent")
def network_after(s: Scope, t: int) -> Replacements:
    changed = {
        name: {which: _stepped_parameter(s, t, name, which) for which in each.own_parameters}
        for name, each in every_node(s).items()
    }
    return with_parameters(s, changed)


def at_step(symbol: str, t: int) -> str:
    return f"{symbol}[step({t})]"


def _require_weights(s: Scope) -> None:
    if not any(each.own_parameters for each in every_node(s).values()):
        raise Inapplicable("descent needs weights to move", hint="add `E` and `D` under `given`")


@DESCENT.intermediate()
def work_per_step(s: Scope) -> int:
    _require_weights(s)
    return sum(each.layer.work for each in every_node(s).values()) * ((n(s) if s.gives(data) else 0) + 10)


def after(s: Scope, t: int) -> Scope:
    """The problem as it stands after t steps."""
    limits.DESCENT.enforce(t)
    limits.DESCENT_WORK.enforce(t * work_per_step(s))
    return s.moved(network_after(s, t)) if t else s


@DESCENT.intermediate("the gradients for step {t}", "t")
def batch_gradients(s: Scope, t: int) -> dict[tuple[Name, str], Matrix]:
    now = scope_of_step(s, t)
    return {
        (name, which): GRADIENT_OF[which](now, name)
        for name, each in every_node(s).items()
        for which in each.own_parameters
    }


def scope_of_step(s: Scope, t: int) -> Scope:
    """Where step t takes its gradients."""
    limits.DESCENT.enforce(t)
    before, points = after(s, t - 1), batch(s, t)
    if (t > 1 or points is not None) and has_an_upstream_gradient(s):
        raise Inapplicable("a given `grad_out` holds only for one step, on all the points")
    return before if points is None else on_a_batch(s, network_after(s, t - 1) if t > 1 else {}, points)


def step_gradient(s: Scope, t: int, name: Name, which: str) -> Matrix:
    if batch(s, t) is not None:
        return batch_gradients(s, t)[name, which]
    now, half = scope_of_step(s, t), half_of(s, name) if which == WEIGHTS else None
    return node(s, name).layer.for_a_column(GRADIENT_OF_HALF[half](now)) if half else GRADIENT_OF[which](now, name)


def _remembered(state: str, which: str, s: Scope, t: int, name: Name) -> Matrix:
    require_parameter(s, name, which)
    if state not in optimiser(s).state:
        cause = f"`{optimiser(s).name}` keeps no `{state}`"
        raise Inapplicable(cause, s.place(optimiser), hint="choose an `optimiser` that does")
    this = node(s, name)
    if which not in this.own_parameters:
        raise Inapplicable(
            f"under `tied` layer {name} has no state of its own", hint=f"ask of layer {this.borrows_from}"
        )
    if t == 0:
        return this.layer.parameters[which].map(lambda x: Number.of(0))
    gradient = step_gradient(s, t, name, which)
    kept = optimiser(s).remembered(state, STATE[state, which](s, t - 1, name), gradient)
    return kept.map(lambda x: x.iterated(t))


def _moved(s: Scope, t: int, weight: Number, change: Number) -> Number:
    moved = (weight - change).iterated(t)
    if moved.value is not None:
        if abs(moved.value) > _DIVERGED:
            cause = f"the descent diverges: a weight passes 10^100 at step {t}"
            raise Unsuited(cause, s.place(learning_rate), hint="lower `learning_rate`")
        if not moved.is_rational and not moved.value.rad() < _WIDEST_USEFUL_BALL:
            raise Undecided
    return moved


def _stepped(s: Scope, t: int, name: Name, which: str) -> Matrix:
    if t == 0:
        return VALUE_OF[which](s, name)
    require_parameter(s, name, which)
    gradient, method, rate = step_gradient(s, t, name, which), optimiser(s), learning_rate(s)
    direction = method.direction({state: STATE[state, which](s, t, name) for state in method.state}, gradient, t)
    before = VALUE_OF[which](after(s, t - 1), name)
    return before.map(lambda weight, slope: _moved(s, t, weight, rate * slope), direction)


@DESCENT.rule(
    "descent[t].layers[i].W",
    Weights(),
    "{layer i}'s weights after step {t}",
    "layers[i].W[step(t)]",
    symbol_here=lambda s, t, name: at_step(weights_symbol(s, name), t),
    is_update=True,
)
def descent_W(s: Scope, t: int, name: Name) -> Matrix:
    """Layer i's weights after t steps."""
    lender = node(s, name).borrows_from
    if t and lender is not None:
        return node(s, lender).layer.mirrored(_stepped_parameter(s, t, lender, WEIGHTS))
    return _stepped(s, t, name, WEIGHTS)


@DESCENT.rule(
    "descent[t].layers[i].b", Vector(), "{layer i}'s bias after step {t}", "layers[i].b[step(t)]", is_update=True
)
def descent_b(s: Scope, t: int, name: Name) -> Matrix:
    """Layer i's bias after t steps."""
    return _stepped(s, t, name, BIAS)


@descent_W.titled
def title_weights(s: Scope, t: int, name: Name) -> str | None:
    half = {"E": "encoder", "D": "decoder"}.get(short_name(s, name))
    return half and f"the {half} after step {t}"


STEPPED = {WEIGHTS: descent_W, BIAS: descent_b}


def parameter_symbol(s: Scope, name: Name, which: str) -> str:
    return weights_symbol(s, name) if which == WEIGHTS else f"layers[{name}].{which}"


def state_symbol(s: Scope, state: str, name: Name, which: str) -> str:
    return f"{state}[{parameter_symbol(s, name, which)}]"


def _state(state: str, which: str) -> Quantity[Matrix]:
    return DESCENT.given(
        f"descent[t].layers[i].{state}_{which}",
        Weights() if which == WEIGHTS else Vector(),
        f"{STATES[state]} of {{layer i}}'s {NOUNS[which]} after step {{t}}",
        "",
        f"The optimiser's {state} for layer i's {NOUNS[which]}, uncorrected.",
        symbol_here=lambda s, t, name: at_step(state_symbol(s, state, name, which), t),
        rules=[partial(_remembered, state, which)],
    )


STATE = {(state, which): _state(state, which) for which in STEPPED for state in STATES}


def node_name(s: Scope, half: Quantity[Matrix]) -> Name:
    s.require(half)
    return encoder_nodes(s)[0].name if half is E else output_node(s).name


def _stepped_half(s: Scope, t: int, half: Quantity[Matrix]) -> Matrix:
    name = node_name(s, half)
    return node(s, name).layer.for_a_column(descent_W(s, t, name))


@DESCENT.rule("descent[t].E", Weights(None, "d_x"), "the encoder after step {t}", "E[step(t)]", is_update=True)
def descent_E(s: Scope, t: int) -> Matrix:
    """E after t steps."""
    return _stepped_half(s, t, E)


@DESCENT.rule("descent[t].D", Weights("d_x", upright=True), "the decoder after step {t}", "D[step(t)]", is_update=True)
def descent_D(s: Scope, t: int) -> Matrix:
    """D after t steps."""
    return _stepped_half(s, t, D)


STEPPED_HALF = {E: descent_E, D: descent_D}


@DESCENT.rule(
    "descent[t].loss",
    Scalar(EXTENDED),
    "the loss after step {t}",
    "loss[step(t)]",
    heading="Loss",
    rejects_initial_value=True,
)
def descent_loss(s: Scope, t: int) -> Number:
    """The loss after t steps, over all the points."""
    return loss(after(s, t))


@DESCENT.rule(
    "descent[t].objective",
    Scalar(EXTENDED),
    "the objective after step {t}",
    "objective[step(t)]",
    heading="Objective",
    rejects_initial_value=True,
)
def descent_objective(s: Scope, t: int) -> Number:
    """The objective after t steps."""
    return descent_loss(s, t) + penalty(after(s, t))


def _uphill(which: str, s: Scope, t: int, name: Name) -> Matrix | None:
    return STEPPED[which](s, t - 1, name) * 2 - STEPPED[which](s, t, name) if t else None


def _invariant_of_a_step(which: str, s: Scope, t: int, name: Name) -> Invariant | None:
    if not t or which not in node(s, name).own_parameters:
        return None
    if t == 1 and (of_the_optimiser := optimiser(s).variant_invariant(step_gradient(s, t, name, which))):
        return of_the_optimiser
    first, now = VALUE_OF[which](s, name), STEPPED[which](s, t, name)
    if first.is_symbolic or now.is_symbolic:
        return None
    start, largest = (max(abs(float(cell)) for cell in each.cells) for each in (first, now))
    return Invariant("whether descent makes a weight blow up", largest > _BLOWN_UP * max(start, 1))


for _which, _quantity in STEPPED.items():
    _quantity.slip("went up the gradient: ascent for descent")(partial(_uphill, _which))
    _quantity.teaches(partial(_invariant_of_a_step, _which))


@descent_loss.teaches
def invariant_of_the_loss(s: Scope, t: int) -> Invariant | None:
    start, now = loss(s), descent_loss(s, t)
    if start.is_symbolic or now.is_symbolic:
        return None
    return Invariant("whether descent lowers the loss", float(now) < float(start))


def moving(s: Scope, t: int) -> list[Key]:
    """The parameters that move, under their short names where they have them."""
    _require_weights(s)
    keys = []
    for name, each in every_node(s).items():
        for which in each.own_parameters:
            half = half_of(s, name) if which == WEIGHTS and not multiplies_rows(s) else None
            keys.append(s.key(STEPPED_HALF[half], t) if half else s.key(STEPPED[which], t, name))
    return keys


def _asked(s: Scope, t: int) -> list[Key]:
    return [*moving(s, t), s.key(descent_loss, t)]


def _shown(s: Scope, t: int) -> list[Key]:
    return [*_asked(s, t), s.key(descent_objective, t)] if penalty_names(s) else _asked(s, t)


def _layer_parameters(s: Scope, t: int, name: Name) -> list[Key]:
    return [s.key(quantity, t, name) for quantity in STEPPED.values()]


def _layer_members(s: Scope, t: int, name: Name) -> list[Key]:
    states = [s.key(STATE[state, which], t, name) for which in STEPPED for state in optimiser(s).state]
    return _layer_parameters(s, t, name) + states


def _layer_asked(s: Scope, t: int, name: Name) -> list[Key]:
    return [s.key(STEPPED[which], t, name) for which in node(s, name).layer.parameters or [WEIGHTS]]


def _members(s: Scope, t: int) -> list[Key]:
    layers = [key for name in every_node(s) for key in _layer_members(s, t, name)]
    return [s.key(descent_E, t), s.key(descent_D, t), *layers, s.key(descent_loss, t), s.key(descent_objective, t)]


DESCENT.group("descent[t].layers[i]", "the layer's weights and bias after step t", _layer_members, _layer_asked)


def _after_one_step(s: Scope, keys: list[Key]) -> str:
    return f"Find the parameters and the loss after step {keys[0].step} of descent"


def _after_each_step(s: Scope, keys: list[Key]) -> str:
    if descent_steps(s) == 1:
        return "Take one step of descent, and give the new parameters and the loss"
    return f"Take {descent_steps(s):,} steps of descent, and after each give the parameters and the loss"


DESCENT.group("descent[t]", "the weights and the loss after step t", _members, _asked, _shown, _after_one_step)
DESCENT.iteration(
    "descent", "`descent[t]`, up to `descent_steps`", descent_steps, _members, _asked, _shown, _after_each_step
)
