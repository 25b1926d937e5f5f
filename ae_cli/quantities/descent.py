"""Gradient descent: all weights move at once. The first steps are exact; later ones are balls with proved digits."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ae_cli.graph.quantity import Family, Key, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, POSITIVE, Count, Scalar, Vector, Weights
from ae_cli.graph.working import Cell, Lines, Term, Working, for_each_point, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import Undecided
from ae_cli.quantities import gradients
from ae_cli.quantities.data import data, n
from ae_cli.quantities.errors import errors, loss
from ae_cli.quantities.forward import code_layer, codes, last_layer, reconstructions, weights_name
from ae_cli.quantities.gradients import grad_b, grad_D, grad_E, grad_W
from ae_cli.quantities.network import (
    D,
    E,
    Layer,
    as_written,
    decoder_layers,
    encoder_layers,
    every_layer,
    heads,
    is_xW,
    layer,
    layer_b,
    layer_W,
    own_weights,
    turned_for_columns,
    twin,
    weights_in_formula,
)
from ae_cli.quantities.penalties import active_penalties, penalty
from ae_cli.quantities.scale import is_on, noise, over_points
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, InputError

DESCENT = Family("Learning")

_DIVERGED = 10**100
_WIDEST_USEFUL_BALL = 2.0**-20

learning_rate: Quantity[Number] = DESCENT.given("learning_rate", Scalar(POSITIVE), "the learning rate", "eta")
descent_steps: Quantity[int] = DESCENT.given(
    "descent_steps", Count(0, limits.DESCENT), "the number of steps", "T", "How many `descent` shows.", default=1
)


learning_rate.defined(lambda s: r"A step moves all weights at once, each by $-\eta$ times its gradient.")


def reweighted(s: Scope, changed: Mapping[int, Layer]) -> dict[Quantity[Any], object]:
    """The model with these layers in place of its own, ties kept, as `Scope.moved` takes it."""
    layers = every_layer(s) | dict(changed)
    for i in layers:
        if gradients.is_borrowed(s, i):
            layers[i] = layers[i]._replace(W=layers[twin(s, i) or i].W.T)
    middle = code_layer(s)
    return {
        encoder_layers: tuple(each for i, each in layers.items() if 0 < i <= middle),
        heads: tuple((i, each) for i, each in layers.items() if i < 0),
        decoder_layers: tuple(each for i, each in layers.items() if i > middle),
        every_layer: layers,
    }


@DESCENT.step(index="i")
def short_names(s: Scope, i: int) -> tuple[Quantity[Matrix], Quantity[Matrix]] | None:
    """The gradient and the step that stand for layer i if it is a whole half, so that either can be given."""
    if i == 1 == code_layer(s):
        return grad_E, descent_E
    return (grad_D, descent_D) if i > code_layer(s) and len(decoder_layers(s)) == 1 else None


@DESCENT.step(index="t", steps="steps of descent")
def model(s: Scope, t: int) -> dict[Quantity[Any], object]:
    changed = {}
    for i, each in every_layer(s).items():
        short = short_names(s, i)
        W = short[1](s, t) if short else as_written(s, descent_W(s, t, i))
        changed[i] = each._replace(W=W, b=each.b and descent_b(s, t, i))
    return reweighted(s, changed)


@DESCENT.step()
def work_per_step(s: Scope) -> int:
    return sum(len(each.W) for each in every_layer(s).values()) * ((n(s) if s.gives(data) else 0) + 10)


def after(s: Scope, t: int) -> Scope:
    """The problem as it stands after t steps."""
    limits.DESCENT.enforce(t)
    limits.DESCENT_WORK.enforce(t * work_per_step(s))
    return s.moved(model(s, t)) if t else s


def _stepped(s: Scope, t: int, weights: Matrix, gradient: Matrix) -> Matrix:
    rate = learning_rate(s)

    def step(weight: Number, slope: Number) -> Number:
        moved = (weight - rate * slope).iterated(t)
        if moved.value is not None:
            if abs(moved.value) > _DIVERGED:
                raise InputError(
                    f"the descent diverges: a weight passes 10^100 at step {t}; lower `learning_rate`",
                    s.place(learning_rate),
                )
            if not moved.is_rational and not moved.value.rad() < _WIDEST_USEFUL_BALL:
                raise Undecided
        return moved

    return weights.map(step, gradient)


def _before(s: Scope, t: int) -> Scope:
    limits.DESCENT.enforce(t)
    return after(s, t - 1)


def _gradient(now: Scope, i: int) -> Matrix:
    short = short_names(now, i)
    return as_written(now, short[0](now)) if short else grad_W(now, i)


@DESCENT.rule(
    "descent[t].layers[i].W",
    Weights(),
    "layer {i}'s weights after step {t}",
    lambda s, t, i: f"{weights_name(s, i)}__{t}",
    is_update=True,
)
def descent_W(s: Scope, t: int, i: int) -> Matrix:
    """Layer i's weights after t steps of W − `learning_rate` × gradient. 0 is the start."""
    if t == 0:
        return layer_W(s, i)
    if gradients.is_borrowed(s, i):
        layer(s, i)
        return descent_W(s, t, twin(s, i) or i).T
    now = _before(s, t)
    return _stepped(s, t, layer_W(now, i), _gradient(now, i))


@DESCENT.rule("descent[t].layers[i].b", Vector(), "layer {i}'s bias after step {t}", "b_{i}__{t}", is_update=True)
def descent_b(s: Scope, t: int, i: int) -> Matrix:
    """Layer i's bias after t steps."""
    if t == 0:
        return layer_b(s, i)
    now = _before(s, t)
    return _stepped(s, t, layer_b(now, i), grad_b(now, i))


@DESCENT.rule("descent[t].E", Weights(None, "d_x"), "the encoder after step {t}", "E__{t}", is_update=True)
def descent_E(s: Scope, t: int) -> Matrix:
    """E after t steps."""
    E(s)
    return as_written(s, descent_W(s, t, 1))


@DESCENT.rule("descent[t].D", Weights("d_x", upright=True), "the decoder after step {t}", "D__{t}", is_update=True)
def descent_D(s: Scope, t: int) -> Matrix:
    """D after t steps."""
    D(s)
    return descent_E(s, t).T if twin(s, 1) else as_written(s, descent_W(s, t, last_layer(s)))


@DESCENT.rule("descent[t].loss", Scalar(EXTENDED), "the loss after step {t}", "L__{t}", heading="Loss")
def descent_loss(s: Scope, t: int) -> Number:
    """The loss after t steps."""
    return loss(after(s, t))


@DESCENT.rule("descent[t].objective", Scalar(EXTENDED), "the objective after step {t}", "J__{t}", heading="Objective")
def descent_objective(s: Scope, t: int) -> Number:
    """The objective after t steps."""
    return descent_loss(s, t) + penalty(after(s, t))


def _later_step(s: Scope, t: int, symbol: str, quantity: Quantity[Any], *indices: int) -> Working:
    """The first step is worked, and every later one is a row of one table."""
    quantity(s, 1, *indices)
    yield Cell("step", t, symbol, s.unwatched(quantity, t, *indices))


def _update_line(s: Scope, name: str, weights: Matrix, gradient: Matrix) -> Working:
    slope = Term(gradients.by(s, name), gradient)
    yield line(f"{name}__1 = {name} - eta * slope", eta=learning_rate(s), slope=slope, **{name: weights})


@descent_W.worked
def _(s: Scope, t: int, i: int) -> Working:
    if t == 0:
        return
    name, W, on_right = weights_in_formula(s, i)

    def shown(matrix: Matrix) -> Matrix:
        return matrix if on_right else as_written(s, matrix)

    if t > 1:
        descent_W(s, 1, i)
        yield Cell("step", t, name, shown(s.unwatched(descent_W, t, i)))
    elif gradients.is_borrowed(s, i):
        source = weights_in_formula(s, other := twin(s, i) or i)[0]
        yield "The tied decoder follows the encoder."
        yield line(f"{name}__1 = transpose({source}__1)", **{f"{source}__1": shown(descent_W(s, 1, other))})
    else:
        yield "Step against the gradient. Every gradient is taken at the old weights, so the order does not matter."
        yield from _update_line(s, name, W, shown(_gradient(s, i)))


def _short_step(name: str, s: Scope, t: int) -> Working:
    i = 1 if name == "E" else last_layer(s)
    if t == 1 and is_xW(s) and s.asks(name):
        yield from turned_for_columns(f"{name}__1", Term(f"W_{i}__1", descent_W(s, 1, i)))


descent_E.worked(partial(_short_step, "E"))
descent_D.worked(partial(_short_step, "D"))


@descent_W.titled
def _(s: Scope, t: int, i: int) -> str | None:
    half = {"E": "encoder", "D": "decoder"}.get(weights_in_formula(s, i)[0])
    return half and f"the {half} after step {t}"


@descent_b.worked
def _(s: Scope, t: int, i: int) -> Working:
    if t > 1:
        yield from _later_step(s, t, f"b_{i}", descent_b, i)
    elif t:
        yield "The bias takes the same kind of step."
        yield from _update_line(s, f"b_{i}", layer_b(s, i), grad_b(s, i))


@descent_loss.worked
def _(s: Scope, t: int) -> Working:
    if t > 1:
        yield from _later_step(s, t, "L", descent_loss)
    elif t:
        # Reading them here puts every gradient, and then every update, before this step.
        for i, each in reversed(every_layer(s).items()):
            if i in own_weights(s):
                _gradient(s, i)
            if each.b:
                grad_b(s, i)
        for key in _weights(s, 1):
            key.quantity(s, *key.indices)
        yield "Run the model forward again with the new weights, just as before."
        with s.graph.watching():
            now, value = after(s, 1), descent_loss(s, 1)
            shown = [codes(now), reconstructions(now), errors(now).T] if s.gives(data) and not is_on(s, noise) else []
        for symbol, rows in zip(("z", "xhat", "e"), shown, strict=False):
            yield from (cell._replace(table="point, after the step") for cell in for_each_point(symbol, rows))
            if rows.rows == 1 and symbol != "e":
                yield line.state(symbol, rows.row(0))
        if shown and n(s) > 1:
            yield Lines()(f"L__1 = {over_points(s, 'total', n(s))}", total=Term(r"\sum_i e_i", shown[2].sum()), n=n(s))
        else:
            yield line.state("L__1", value)


@descent_objective.worked
def _(s: Scope, t: int) -> Working:
    if t > 1:
        yield from _later_step(s, t, "J", descent_objective)
    elif t:
        yield "Add the penalty at the new weights."
        with s.graph.watching():
            charged = penalty(after(s, 1))
        yield line("J__1 = L__1 + P__1", L__1=descent_loss(s, 1), P__1=charged)


def _uphill(quantity: Quantity[Matrix]) -> Callable[..., Matrix | None]:
    return lambda s, t, i: quantity(s, t - 1, i) * 2 - quantity(s, t, i) if t else None


descent_W.slip("went up the gradient: ascent for descent")(_uphill(descent_W))
descent_b.slip("went up the gradient: ascent for descent")(_uphill(descent_b))
learning_rate.slip("went up the gradient: ascent for descent")(lambda s: -learning_rate(s))
learning_rate.slip("left out the learning rate")(lambda s: Number.of(1))


def _weights(s: Scope, t: int) -> list[Key]:
    """The weights that move, under their short names where they have them."""
    if not every_layer(s):
        raise Inapplicable("descent needs weights to move; add `E` and `D` under `given`")
    keys = []
    for i, each in every_layer(s).items():
        if i in own_weights(s):
            short = None if is_xW(s) else short_names(s, i)
            keys.append(s.key(short[1], t) if short else s.key(descent_W, t, i))
        keys += [s.key(descent_b, t, i)] * (each.b is not None)
    return keys


def _asked(s: Scope, t: int) -> list[Key]:
    return [*_weights(s, t), s.key(descent_loss, t)]


def _layer_members(s: Scope, t: int, i: int) -> list[Key]:
    return [s.key(descent_W, t, i), s.key(descent_b, t, i)]


def _members(s: Scope, t: int) -> list[Key]:
    return _asked(s, t) + [s.key(descent_objective, t)] * bool(active_penalties(s))


def _everything(s: Scope, t: int) -> list[Key]:
    layers = [key for i in every_layer(s) for key in _layer_members(s, t, i)]
    return [s.key(descent_E, t), s.key(descent_D, t), *layers, s.key(descent_loss, t), s.key(descent_objective, t)]


DESCENT.group("descent[t].layers[i]", _layer_members)
DESCENT.group("descent[t]", _everything, _asked, _members)
DESCENT.group(
    "descent",
    lambda s: [key for t in range(descent_steps(s) + 1) for key in _everything(s, t)],
    lambda s: [key for t in range(1, descent_steps(s) + 1) for key in _asked(s, t)],
    lambda s: [key for t in range(descent_steps(s) + 1) for key in _members(s, t)],
)
