"""How each penalty's share of a gradient is worked in the key."""

from collections.abc import Iterator

from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Line, Operand, Term, line
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.quantities import gradients, penalties, scale
from ae_cli.quantities.activations import ACTIVATIONS
from ae_cli.quantities.conventions import in_log_unit
from ae_cli.quantities.data import n
from ae_cli.quantities.forward import code_layer, codes, out, weights_in_formula
from ae_cli.quantities.network import D, E, every_layer, layer, whole_map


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


def through_the_slopes(s: Scope, i: int) -> Iterator[str | Line]:
    if not gradients.is_contracted(s, i):
        return
    yield "The contraction term depends on the slopes too, and adds its own gradient through them."
    if code_layer(s) > 1:
        with s.graph.watching():
            pull = gradients.contraction_at_pre(s, i).row(0)
        yield line.state("g", pull)
        return
    yield "It is the sum of $s_j^2 w_j$, where $w_j$ adds up the squared weights of unit $j$; $s'$ is the slope of $s$."
    this = layer(s, i)
    yield line(
        f"g = {scale.over_points(s, '2 * lambda_c * hadamard(hadamard(s, bend), w)', n(s))}",
        lambda_c=penalties.contraction(s),
        s=penalties.slopes(s, i).row(0),
        bend=Term(r"s^\prime", out(s, i).row(0).map(ACTIVATIONS[this.activation].curvature)),
        w=this.W.times(this.W).row_sums(),
        n=n(s),
    )


def on_the_weights(s: Scope, i: int) -> Iterator[str | Line]:
    name, W, on_right = weights_in_formula(s, i)
    with s.graph.watching():
        pulls = {label: pull.T if on_right else pull for label, pull in gradients.weight_pulls(s, i).items()}
    if "noise" in pulls:
        yield r"The expected noise adds the gradient of its term, $k\|M\|^2$."
        if len(every_layer(s)) == 2 and not on_right:
            formula = "2 * k * transpose(D) * M" if i == 1 else "2 * k * M * transpose(E)"
            yield line(f"{_named('noise')} = {formula}", k=scale.noise_weight(s), D=D(s), E=E(s), M=whole_map(s))
        else:
            yield line.state(_named("noise"), pulls["noise"])
    if "contraction" in pulls:
        yield "The contraction adds the gradient of its term, since the weights are a factor of the Jacobian."
        if code_layer(s) == 1:
            slopes = penalties.slopes(s, i)
            squares = Matrix.diagonal(slopes.times(slopes).column_sums().cells)
            formula = f"2 * lambda_c * {name} * squares" if on_right else f"2 * lambda_c * squares * {name}"
            term = Term(r"\operatorname{diag}(" + r"\sum " * (n(s) > 1) + "s^2)", squares)
            operands: dict[str, Operand] = {name: W, "lambda_c": penalties.contraction(s), "squares": term, "n": n(s)}
            yield line(f"{_named('contraction')} = {scale.over_points(s, formula, n(s))}", **operands)
        else:
            yield line.state(_named("contraction"), pulls["contraction"])
