"""How the gradients are explained, checked and got wrong. Their rules are in `gradients`."""

import random
from collections.abc import Callable
from functools import partial

from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Line, Lines, Operand, Term, Working, first_point, for_each_point, say
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.quantities import gradients, pulls, scale, variational
from ae_cli.quantities.conventions import clamp, error, factor
from ae_cli.quantities.data import S, d_x, data, n
from ae_cli.quantities.descent import reweighted
from ae_cli.quantities.errors import clamped
from ae_cli.quantities.forward import (
    code_layer,
    feeder,
    is_at_a_kink,
    last_layer,
    layer_input,
    output_name,
    pre_name,
    reconstructions,
    table_name,
)
from ae_cli.quantities.gradients import by, grad_b, grad_codes, grad_out, grad_pre, grad_W
from ae_cli.quantities.network import (
    MU_HEAD,
    Layer,
    as_written,
    every_layer,
    heads,
    is_xW,
    layer,
    layer_b,
    turned_for_columns,
    twin,
    weights_in_formula,
    whole_map,
)
from ae_cli.quantities.penalties import l1, objective, slopes, weight_decay

_NUDGE = Number.of(1, 10**30)
_AGREEMENT_BITS = 50
_MOST_POINTS_WRITTEN = 2
_MOST_ENTRIES_WORKED = 4


def _point_line(s: Scope, name: str, formula: str, whole: Matrix, **operands: Operand) -> Working:
    """The gradient by `name` for the first point, and the table for all."""
    yield first_point(n(s))(f"{by(s, name)} = {formula}", **operands)
    yield from for_each_point(table_name(by(s, name)), whole)


def _first(s: Scope, name: str, whole: Matrix) -> Term:
    return Term(first_point(n(s)).symbol(name), whole.row(0))


def _weighted(s: Scope, formula: str) -> tuple[str, dict[str, Operand]]:
    weight = gradients.error_weight(s)
    return (formula, {}) if scale.is_one(weight) else (f"omega * ({formula})", {"omega": weight})


def _weight_in_words(s: Scope) -> Working:
    weight = gradients.error_weight(s)
    if not scale.is_one(weight):
        yield say("Under these conventions an entry's error counts $\\omega$ times in the loss, which is @.", weight)


def _back_through(s: Scope, i: int, tag: str = "") -> tuple[str, dict[str, Operand]]:
    name, W, on_right = weights_in_formula(s, i)
    formula = f"delta{tag} * transpose({name})" if on_right else f"transpose({name}) * delta{tag}"
    return formula, {name: W, f"delta{tag}": _first(s, by(s, pre_name(s, i)), grad_pre(s, i))}


def _slopes_entry_by_entry(s: Scope, i: int) -> Working:
    whole, targets, guesses = s.unwatched(grad_out, i), data(s).row(0), reconstructions(s).row(0)
    for j, (x, guess) in enumerate(zip(targets.cells[:_MOST_ENTRIES_WORKED], guesses.cells, strict=False), 1):
        at = Lines(j=j if len(targets) > 1 else "")
        if clamp(s) is not None and not guess.is_symbolic and clamped(s, guess).compare(guess):
            yield f"The clamp holds entry {j} still, so its slope is 0."
            yield at.state("g_j", 0)
            continue
        if x.is_plain_zero:
            slope = "1 / (1 - xhat_j)"
        elif scale.is_one(x):
            slope = "-1 / xhat_j"
        else:
            slope = "(1 - x_j) / (1 - xhat_j) - x_j / xhat_j"
        formula, operands = _weighted(s, slope)
        yield at(f"g_j = {formula}", x_j=x, xhat_j=guess, **operands)
    yield first_point(n(s)).state(by(s, output_name(s, i)), whole.row(0))
    yield from for_each_point(table_name(by(s, output_name(s, i))), whole)


def _output_working(s: Scope, i: int) -> Working:
    x, name = data(s).row(0), output_name(s, i)
    if error(s) == "squared":
        yield "Start at the output. The slope of $(x - \\hat{x})^2$ is $-2(x - \\hat{x})$."
        formula, operands = _weighted(s, "-2 * (x_p - xhat_p)")
    elif clamp(s) is None and all(cell.is_symbolic or 0 < float(cell) < 1 for cell in reconstructions(s).row(0).cells):
        yield "Start at the output, with the slope of the cross-entropy."
        formula, operands = _weighted(s, "(1 - x_p) / (1 - xhat_p) - x_p / xhat_p")
    else:
        yield "Start at the output, with the slope of the cross-entropy. A term with a factor 0 drops out."
        yield from _weight_in_words(s)
        yield from _slopes_entry_by_entry(s, i)
        return
    yield from _weight_in_words(s)
    whole = s.unwatched(grad_out, i)
    yield from _point_line(s, name, formula, whole, x_p=x, xhat_p=reconstructions(s).row(0), **operands)


def _head_working(s: Scope, i: int) -> Working:
    operands: dict[str, Operand] = {
        "back": _first(s, by(s, "z_p"), grad_codes(s)),
        "k": Term(r"\omega_{\text{KL}}", gradients.kl_scale(s)),
    }
    yield say(r"A point's KL term has the weight $\omega_{\text{KL}}$, which is @.", gradients.kl_scale(s))
    if i == MU_HEAD:
        yield "The sample moves with $\\mu$ one for one, and the KL term, times its weight, pulls $\\mu$ towards 0."
        formula, operands["mu_p"] = "back + k * mu_p", variational.mu(s).row(0)
    else:
        yield "The sample moves by $\\sigma\\epsilon/2$ for each unit of $\\ell$, and the KL term pulls $\\sigma$ to 1."
        formula = "hadamard(back, hadamard(sigma_p, epsilon_p)) / 2 + k * (sigma_p^2 - 1) / 2"
        for each in (variational.sigma, variational.epsilon):
            operands[f"{each.name}_p"] = variational.like_mu(s, each).row(0)
    yield from _point_line(s, output_name(s, i), formula, s.unwatched(grad_out, i), **operands)


@grad_out.worked
def _(s: Scope, i: int) -> Working:
    if i == last_layer(s):
        yield from _output_working(s, i)
    elif i < 0:
        yield from _head_working(s, i)
    elif i != code_layer(s) or heads(s):
        readers = [head for head, _ in heads(s)] if i == code_layer(s) else [i + 1]
        yield "The gradient goes back through the same weights that carried the values forward."
        parts = [_back_through(s, reader, str(tag)) for tag, reader in enumerate(readers)]
        operands = {name: operand for _, more in parts for name, operand in more.items()}
        formula = " + ".join(formula for formula, _ in parts)
        yield from _point_line(s, output_name(s, i), formula, s.unwatched(grad_out, i), **operands)


@grad_out.titled
def _(s: Scope, i: int) -> str | None:
    name = {"z_p": "code", "xhat_p": "reconstruction", "mu_p": "mean", "ell_p": "log-variance"}.get(output_name(s, i))
    return name and f"the gradient at the {name}"


@grad_codes.worked
def _(s: Scope) -> Working:
    formula, operands = _back_through(s, code_layer(s) + 1)
    yield "The code affects the loss only through the decoder, so pass back through it."
    yield from (said := list(pulls.on_the_code(s)))
    added, more = pulls.as_terms(said)
    yield from _point_line(s, "z_p", formula + added, s.unwatched(grad_codes), **operands, **more)


@slopes.defined
def define_slope_at_zero(s: Scope) -> str | None:
    has_relu = any(each.activation == "relu" for each in every_layer(s).values())
    return r"Take $\operatorname{ReLU}'(0) = 0$." if has_relu else None


@grad_codes.defined
def define_sign_of_zero(s: Scope) -> str | None:
    if not scale.is_on(s, l1):
        return None
    return r"The slope of $|z|$ is $\operatorname{sign}(z)$, with $\operatorname{sign}(0) = 0$."


@grad_pre.worked
def _(s: Scope, i: int) -> Working:
    if layer(s, i).activation == "linear":
        return
    if gradients.is_logit(s, i):
        yield "The sigmoid's slope cancels the cross-entropy's denominator, leaving the miss."
        yield from _weight_in_words(s)
        formula, operands = _weighted(s, "xhat_p - x_p")
        operands |= {"xhat_p": reconstructions(s).row(0), "x_p": data(s).row(0)}
    else:
        yield "Multiply by the activation's slope, entry by entry."
        back = _first(s, by(s, output_name(s, i)), grad_out(s, i))
        formula, operands = "hadamard(back, slope)", {"back": back, "slope": _first(s, f"s_p__{i}", slopes(s, i))}
        yield from (said := list(pulls.through_the_slopes(s, i)))
        added, more = pulls.as_terms(said)
        formula, operands = formula + added, operands | more
    yield from _point_line(s, pre_name(s, i), formula, s.unwatched(grad_pre, i), **operands)


def _outer_products(s: Scope, i: int, on_right: bool) -> tuple[str, dict[str, Operand]]:
    """The sum over the points of gradient times input, in the orientation that the weights are written in."""
    back, inputs, source = grad_pre(s, i), layer_input(s, i), output_name(s, feeder(s, i))
    if n(s) > _MOST_POINTS_WRITTEN:
        formula = "transpose(H) * Delta" if on_right else "transpose(Delta) * H"
        return formula, {"Delta": back, "H": inputs}
    operands: dict[str, Operand] = {}
    for p in range(n(s)):
        at = Lines(p=p + 1 if n(s) > 1 else "")
        for name, symbol, rows in (("back", by(s, pre_name(s, i)), back), ("input", source, inputs)):
            operands[f"{name}{p}"] = Term(at.symbol(symbol), rows.row(p).reshaped(1, rows.cols, flat=not on_right))
    product = "transpose(input{0}) * back{0}" if on_right else "back{0} * transpose(input{0})"
    return " + ".join(map(product.format, range(n(s)))), operands


def _weights_line(s: Scope, i: int, said: list[str | Line]) -> Line:
    name, W, on_right = weights_in_formula(s, i)

    def oriented(matrix: Matrix) -> Matrix:
        return matrix.T if on_right else matrix

    if s.gives(data):
        formula, operands = _outer_products(s, i, on_right)
    else:
        formula, operands = pulls.around_layer(s, i, "(I - M) * S", "S * transpose(I - M)")
        formula, units = scale.in_loss_units(s, f"-2 * {formula}")
        operands |= units | {"I": Matrix.identity(d_x(s)), "M": whole_map(s), "S": S(s)}
    added, more = pulls.as_terms(said)
    if not gradients.is_borrowed(s, i):
        if other := twin(s, i):
            share = oriented(as_written(s, grad_W(s, other)))
            added, more["share"] = f"{added} + transpose(share)", Term(by(s, weights_in_formula(s, other)[0]), share)
        if scale.is_on(s, weight_decay):
            added, more = f"{added} + 2 * lambda_w * {name}", more | {"lambda_w": weight_decay(s), name: W}
    return Lines()(f"{by(s, name)} = {formula}{added}", **operands | more)


@grad_W.worked
def _(s: Scope, i: int) -> Working:
    sentences = ["A weight's gradient is the gradient at the unit that it feeds, times the input that it carries."]
    if not s.gives(data):
        sentences = ["Differentiate the loss, written as a trace with $S$."]
    elif n(s) > _MOST_POINTS_WRITTEN:
        sentences.append("With the points' gradients as the rows of $\\Delta$, and their inputs of $H$, that is:")
    if gradients.is_borrowed(s, i):
        sentences.append("This is the decoder's share of the gradient for the tied matrix.")
    elif twin(s, i):
        sentences.append("The tied matrix is used twice, so add the decoder's share, transposed.")
    if scale.is_on(s, weight_decay) and not gradients.is_borrowed(s, i):
        sentences.append("Decay adds a pull towards 0.")
    yield " ".join(sentences)
    yield from (said := list(pulls.on_the_weights(s, i)))
    yield _weights_line(s, i, said)


@grad_W.titled
def _(s: Scope, i: int) -> str | None:
    return {"E": "the gradient for the encoder", "D": "the gradient for the decoder"}.get(weights_in_formula(s, i)[0])


def _short_gradient(name: str, s: Scope) -> Working:
    i = 1 if name == "E" else last_layer(s)
    if is_xW(s) and s.asks(f"grad_{name}"):
        yield from turned_for_columns(by(s, name), Term(by(s, f"W_{i}"), grad_W(s, i)))


gradients.grad_E.worked(partial(_short_gradient, "E"))
gradients.grad_D.worked(partial(_short_gradient, "D"))


@grad_b.worked
def _(s: Scope, i: int) -> Working:
    over = ", summed over the points" * (n(s) > 1)
    yield f"A bias is a weight on a constant 1, so its gradient is that of its unit{over}."
    name, rows = by(s, pre_name(s, i)), grad_pre(s, i)
    if n(s) > _MOST_POINTS_WRITTEN:
        yield "The rows of $\\Delta$ are the points' gradients, and $\\mathbf{1}$ is a row of ones."
        ones = Term(r"\mathbf{1}", Matrix.filled(1, n(s), Number.of(1)).flattened())
        yield Lines()(f"{by(s, f'b_{i}')} = ones * Delta", ones=ones, Delta=rows)
        return
    operands = {f"back{p}": Term(Lines(p=p + 1 if n(s) > 1 else "").symbol(name), rows.row(p)) for p in range(n(s))}
    yield Lines()(f"{by(s, f'b_{i}')} = {' + '.join(operands)}", **operands)


def _agrees_with_differences(s: Scope, gradient: Matrix, nudged: Callable[[Matrix], dict[int, Layer]]) -> bool | None:
    """Compare the slope along one fixed direction with finite differences. At a kink there is nothing to compare."""
    if is_at_a_kink(s, every_layer(s)):
        return None
    draw = random.Random(0)
    way = Matrix(*gradient.shape, [Number.of(draw.randrange(1, 10)) for _ in gradient.cells])
    below, here, above = (objective(s.moved(reweighted(s, nudged(way * _NUDGE * k)))) for k in (-1, 0, 1))
    slope = gradient.dot(way)
    size = abs(slope) + 1

    def is_small(difference: Number) -> bool:
        return Number((difference / size).ball).is_negligible(_AGREEMENT_BITS)

    if not is_small((above + below - here * 2) / _NUDGE):
        return None
    return is_small((above - below) / _NUDGE / 2 - slope)


@grad_W.route("each gradient agrees with finite differences of the objective")
def _(s: Scope, i: int) -> bool | None:
    if gradients.is_borrowed(s, i):
        return None
    this = layer(s, i)
    return _agrees_with_differences(s, as_written(s, grad_W(s, i)), lambda step: {i: this._replace(W=this.W + step)})


@grad_b.route("each gradient agrees with finite differences of the objective")
def _(s: Scope, i: int) -> bool | None:
    return _agrees_with_differences(s, grad_b(s, i), lambda step: {i: layer(s, i)._replace(b=layer_b(s, i) + step)})


def _rescaled(gradient: Quantity[Matrix], by: Number, s: Scope, i: int) -> Matrix | None:
    """Only where backpropagation starts, so that the mistake is made once."""
    return gradient(s, i) * by if i == last_layer(s) else None


grad_pre.slip("lost the sign of the gradient")(partial(_rescaled, grad_pre, Number.of(-1)))
grad_out.slip("lost the sign of the gradient")(partial(_rescaled, grad_out, Number.of(-1)))
grad_W.slip("lost the sign of the gradient")(lambda s, i: -grad_W(s, i))


@grad_out.slip("lost the factor 2 of the squared error")
def _(s: Scope, i: int) -> Matrix | None:
    return grad_out(s, i) / 2 if i == last_layer(s) and error(s) == "squared" and scale.is_one(factor(s)) else None


@grad_pre.slip("left out the activation's slope")
def _(s: Scope, i: int) -> Matrix | None:
    return grad_out(s, i) if layer(s, i).activation != "linear" else None


@grad_W.slip("left out the decoder's share of the tied gradient")
def _(s: Scope, i: int) -> Matrix | None:
    other = twin(s, i)
    return grad_W(s, i) - grad_W(s, other).T if other and not gradients.is_borrowed(s, i) else None
