"""How each penalty's share of a gradient is worked in the key."""

from collections.abc import Iterator

from ae_cli.formula.values import as_matrix
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Line, Operand, Term, Working, first_point, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.quantities import gradients, penalties, scale
from ae_cli.quantities.activations import ACTIVATIONS
from ae_cli.quantities.conventions import in_log_unit, points
from ae_cli.quantities.data import n
from ae_cli.quantities.forward import code_layer, codes, out
from ae_cli.quantities.network import (
    every_layer,
    layer,
    product_of_weights,
    weights_in_formula,
    weights_on_a_column,
    whole_map,
)


def _named(name: str) -> str:
    return rf"g_{{\text{{{name}}}}}"


def as_terms(said: list[str | Line]) -> tuple[str, dict[str, Operand]]:
    """The results of these lines, as the end of a sum."""
    lines = [item for item in said if isinstance(item, Line)]
    operands: dict[str, Operand] = {f"pull{at}": Term(each.symbol, each.result) for at, each in enumerate(lines)}
    return "".join(f" + {name}" for name in operands), operands


def on_the_code(s: Scope) -> Iterator[str | Line]:
    if scale.is_on(s, penalties.l1):
        yield "The L1 term adds a push of fixed size, with the sign of each entry."
        signs = Term(r"\operatorname{sign}(z)", codes(s).row(0).map(lambda z: Number.of(z.sign())))
        formula = scale.over_points(s, "lambda_z * signs", n(s))
        yield line(f"{_named('L1')} = {formula}", lambda_z=penalties.l1(s), signs=signs, n=n(s))
    if penalties.is_sparse(s):
        yield "Sparsity adds the slope of its divergence, shared among the points."
        formula = in_log_unit(s, "lambda_s * ((1 - rho) / (1 - rhohat) - rho / rhohat)" + " / n" * (n(s) > 1))
        operands = {"lambda_s": penalties.sparsity_weight(s), "rho": penalties.sparsity_target(s)}
        yield line(f"{_named('sparsity')} = {formula}", **operands, rhohat=penalties.activity(s), n=n(s))


def around_layer(s: Scope, i: int, middle: str, turned: str) -> tuple[str, dict[str, Operand]]:
    """A gradient by the whole map, `middle`, taken back to layer i's weights. `turned` is its transpose."""
    later, after = product_of_weights(s, [j for j in every_layer(s) if j > i])
    earlier, before = product_of_weights(s, [j for j in every_layer(s) if j < i])
    if weights_in_formula(s, i)[2]:
        factors = [earlier, turned, later]
    else:
        factors = [later and f"transpose({later})", middle, earlier and f"transpose({earlier})"]
    return " * ".join(filter(None, factors)), after | before


def _jacobian_before(s: Scope, i: int) -> tuple[str, dict[str, Operand]]:
    """The factor that the layers before i contribute, for the first point."""
    if i == 1:
        return "", {}
    name = f"G_p__{i - 1}"
    return name, {name: penalties.stretches(s, i - 1)[0]}


@gradients.grad_stretches.worked
def explain_jacobian_gradient(s: Scope, i: int) -> Working:
    at = first_point(n(s))
    if code_layer(s) == 1:
        return
    if i == code_layer(s):
        yield "The contraction term is a sum of squares, so its gradient $B$ by the Jacobian is a multiple of that."
        formula = scale.over_points(s, "2 * lambda_c * G_p", n(s))
        yield at(f"B_p__{i} = {formula}", lambda_c=penalties.contraction(s), G_p=penalties.jacobian(s)[0], n=n(s))
        return
    yield "It goes back through each layer as the other gradients do."
    weights, operands = weights_on_a_column(s, i + 1)
    slopes, more = penalties.slope_factor(s, i + 1)
    operands |= more | {f"B_p__{i + 1}": gradients.grad_stretches(s, i + 1)[0]}
    yield at(f"B_p__{i} = transpose({weights}) * {slopes}B_p__{i + 1}", **operands)


def through_the_slopes(s: Scope, i: int) -> Iterator[str | Line]:
    if not gradients.is_contracted(s, i):
        return
    yield "The contraction term depends on the slopes too, and adds its own gradient through them."
    this = layer(s, i)
    bend = Term(r"s^\prime", out(s, i).row(0).map(ACTIVATIONS[this.activation].curvature))
    if code_layer(s) > 1:
        yield "Here $s'$ is the slope of $s$, and $\\operatorname{diag}$ takes the diagonal."
        weights, operands = weights_on_a_column(s, i)
        before, more = _jacobian_before(s, i)
        operands |= more | {f"B_p__{i}": gradients.grad_stretches(s, i)[0]}
        unscaled = " * ".join(filter(None, [weights, before]))
        yield first_point(n(s))(f"g = hadamard(bend, diag(B_p__{i} * transpose({unscaled})))", bend=bend, **operands)
        return
    yield "It is the sum of $s_j^2 w_j$, where $w_j$ adds up the squared weights of unit $j$; $s'$ is the slope of $s$."
    yield line(
        f"g = {scale.over_points(s, '2 * lambda_c * hadamard(hadamard(s, bend), w)', n(s))}",
        lambda_c=penalties.contraction(s),
        s=penalties.slopes(s, i).row(0),
        bend=bend,
        w=this.W.times(this.W).row_sums(),
        n=n(s),
    )


def _contraction_through_layers(s: Scope, i: int, whole: Matrix) -> Iterator[str | Line]:
    slopes, operands = penalties.slope_factor(s, i)
    before, more = _jacobian_before(s, i)
    operands |= more | {f"B_p__{i}": gradients.grad_stretches(s, i)[0]}
    formula = f"{slopes}B_p__{i}" + (f" * transpose({before})" if before else "")
    if weights_in_formula(s, i)[2]:
        formula = f"transpose({formula})"
    if n(s) == 1:
        yield first_point(1)(f"{_named('contraction')} = {formula}", **operands)
        return
    first = first_point(n(s))(f"{_named('contraction')} = {formula}", **operands)
    yield "The first point's share is written out. Each other point adds its own, $g_i$, found in the same way."
    others = Term(r"\sum_{i > 1} g_i", whole - as_matrix(first.result))
    yield first_point(n(s))(f"{_named('contraction')} = {formula} + others", others=others, **operands)


def on_the_weights(s: Scope, i: int) -> Iterator[str | Line]:
    name, W, on_right = weights_in_formula(s, i)
    with s.graph.watching():
        pulls = {label: pull.T if on_right else pull for label, pull in gradients.weight_pulls(s, i).items()}
    if "noise" in pulls:
        yield r"The expected noise adds the gradient of its term, $k\|M\|^2$, where $k$ is $\nu$ in the loss's units."
        formula, operands = around_layer(s, i, "M", "transpose(M)")
        yield line(f"{_named('noise')} = 2 * k * {formula}", k=scale.noise_weight(s), M=whole_map(s), **operands)
    if "contraction" in pulls:
        yield "The contraction adds the gradient of its term, since the weights are a factor of the Jacobian."
        if code_layer(s) > 1:
            yield from _contraction_through_layers(s, i, pulls["contraction"])
            return
        operands = {name: W, "lambda_c": penalties.contraction(s), "n": n(s)}
        if layer(s, i).activation == "linear":
            formula = f"2 * lambda_c * n * {name}" if n(s) > 1 and points(s) == "sum" else f"2 * lambda_c * {name}"
            yield line(f"{_named('contraction')} = {formula}", **operands)
            return
        slopes = penalties.slopes(s, i)
        squares = Matrix.diagonal(slopes.times(slopes).column_sums().cells)
        formula = f"2 * lambda_c * {name} * squares" if on_right else f"2 * lambda_c * squares * {name}"
        term = Term(r"\operatorname{diag}(\sum s^2)" if n(s) > 1 else r"\operatorname{diag}(s^2)", squares)
        yield line(f"{_named('contraction')} = {scale.over_points(s, formula, n(s))}", squares=term, **operands)
