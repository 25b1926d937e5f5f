"""The contraction penalty: the squared entries of the code's Jacobian."""

from collections.abc import Sequence
from typing import Any

from ae_cli.autoencoder.data.noise import corrupted
from ae_cli.autoencoder.data.points import d_x, n
from ae_cli.autoencoder.data.standardising import centred
from ae_cli.autoencoder.losses.scale import over_points, point_weight
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.model.forward import (
    at_the_worked_point,
    codes,
    is_at_a_kink,
    layer_input,
    out,
    output_term,
    pre,
    slopes,
    slopes_term,
)
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import INPUT, Name, Node, encoder_nodes, last_encoder_node, node
from ae_cli.autoencoder.model.sampling import is_variational
from ae_cli.autoencoder.model.weights import weight_symbols
from ae_cli.autoencoder.training.penalties.penalty import (
    REGULARISED,
    SHRINKS_FOR_EVER,
    Amount,
    Penalty,
    penalty_weight,
    share_symbol,
)
from ae_cli.formula.values import Stack, Value, as_matrix
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import MatrixPerPoint
from ae_cli.graph.working import Idea, Item, Operands, Term, Working, for_each_point
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number, total
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable

_NUDGE = Number.of(1, 10**35)

contraction = penalty_weight(
    "contraction",
    "the weight of the contraction",
    "lambda[c]",
    "Multiplies each ‖`jacobian`‖².",
    "each point's {contraction * sum_of(gradient(codes[j], data[k])^2, j, k)}",
)


def _activation_jacobians(s: Scope, this: Node) -> list[Matrix]:
    return [this.activation.jacobian(row) for row in slopes(s, this.name).each_row()]


def _layer_jacobians(s: Scope, this: Node) -> list[Matrix]:
    return [this.layer.jacobian(point) for point in layer_input(s, this.name).each_row()]


def _pre_jacobians(s: Scope, this: Node) -> list[Matrix]:
    """For each point, the derivative of the layer's pre-activations by the input."""
    if this.input == INPUT:
        return _layer_jacobians(s, this)
    return [*map(Matrix.__matmul__, _layer_jacobians(s, this), jacobian_up_to(s, this.input))]


@REGULARISED.intermediate("the Jacobian of {layer i}'s output", "i")
def jacobian_up_to(s: Scope, name: Name) -> tuple[Matrix, ...]:
    """For each point, the derivative of the layer's output by the input."""
    limits.ENTRIES.enforce(len(out(s, name)) * encoder_nodes(s)[0].layer.input_size)
    this = node(s, name)
    return tuple(map(Matrix.__matmul__, _activation_jacobians(s, this), _pre_jacobians(s, this)))


@jacobian_up_to.defined
def define_jacobian(s: Scope) -> str | None:
    return "The code's derivatives are taken at the corrupted input." if s.gives(corrupted) else None


def _is_last(s: Scope, this: Node) -> bool:
    return this.name == last_encoder_node(s).name


class _Product:
    """A product of the first point's matrices, as a formula."""

    def __init__(self, s: Scope) -> None:
        self.s, self.operands = s, Operands()

    def of(self, *factors: str) -> str:
        return " * ".join(filter(None, factors))

    def activation(self, this: Node) -> str:
        if this.activation.is_linear:
            return ""
        self.operands[name := f"slopes{this.name}"] = slopes_term(self.s, this.name)
        return this.activation.jacobian_formula(name)

    def layer(self, this: Node) -> str:
        factor, named = this.layer.as_factor(
            weight_symbols(self.s, this.name), self.s.worked_row(layer_input(self.s, this.name))
        )
        self.operands |= named
        return factor

    def before(self, this: Node) -> str:
        if this.input == INPUT:
            return ""
        symbol, name = f"jacobian[layer({this.input}), p]", f"jacobian{this.input}"
        self.operands[name] = Term(symbol, jacobian_up_to(self.s, this.input)[self.s.worked_point])
        return name

    def gradient(self, this: Node) -> str:
        symbol, name = f"B[layer({this.name}), p]", f"by_jacobian{this.name}"
        self.operands[name] = Term(symbol, gradient_by_jacobian(self.s, this.name)[self.s.worked_point])
        return name


@jacobian_up_to.worked
def explain_jacobian(s: Scope, name: Name) -> Working:
    yield "By the chain rule, each layer contributes its weights, with each row scaled by that unit's slope."
    this, product, every = node(s, name), _Product(s), jacobian_up_to(s, name)
    formula = product.of(product.activation(this), product.layer(this), product.before(this))
    symbol = "jacobian[p]" if _is_last(s, this) else f"jacobian[layer({name}), p]"
    yield s.at_the_point(len(every))(f"{symbol} = {formula}", **product.operands).held_to(every[s.worked_point])
    if _is_last(s, this):
        yield from for_each_point("norm(jacobian)^2", Matrix.vector(each.squared_norm() for each in every).T)


@jacobian_up_to.titled
def title_jacobian(s: Scope, name: Name) -> str | None:
    return "the Jacobian of the code" if _is_last(s, node(s, name)) else None


class _Jacobians(MatrixPerPoint):
    """Those of a code of one unit are written as a row for each point."""

    def accept(self, value: Value, s: Any) -> Stack:
        if isinstance(value, Matrix) and value.rows > 1 and s.has(d_z) and d_z(s) == 1:
            return tuple(row.reshaped(1, value.cols) for row in value.each_row())
        return super().accept(value, s)


@REGULARISED.rule("jacobian", _Jacobians(), "the Jacobian of the code", "G")
def jacobian(s: Scope) -> tuple[Matrix, ...]:
    """The derivative of the code by the input: d_z × d_x for each point."""
    if is_variational(s):
        raise Inapplicable("a sampled code has no Jacobian here", s.place(contraction), hint="leave out `contraction`")
    return jacobian_up_to(s, last_encoder_node(s).name)


@jacobian.satisfies("the Jacobian agrees with finite differences of the code")
def jacobian_agrees_with_differences(s: Scope) -> bool | None:
    if s.gives(corrupted) or is_at_a_kink(s, encoder_nodes(s)):
        return None
    direction = Matrix.of([[j + 1] for j in range(d_x(s))])
    step = direction.flattened().repeated(n(s)) * _NUDGE
    below, above = (codes(s.moved({centred: centred(s) + step * sign})) for sign in (-1, 1))
    ours = Matrix.stack([each @ direction for each in jacobian(s)])
    return ((above - below) / _NUDGE / 2 - ours).map(lambda miss: Number(miss.ball)).is_negligible()


def _next(s: Scope, this: Node) -> Node:
    return next(each for each in encoder_nodes(s) if each.input == this.name)


@REGULARISED.intermediate("the contraction's gradient at {layer i}", "i")
def gradient_by_jacobian(s: Scope, name: Name) -> tuple[Matrix, ...]:
    """For each point, the gradient of the penalty by the Jacobian of the layer's output."""
    if _is_last(s, node(s, name)):
        return tuple(each * (contraction(s) * point_weight(s, n(s)) * 2) for each in jacobian(s))
    later = _next(s, node(s, name))
    return tuple(layer.T @ each for layer, each in zip(_layer_jacobians(s, later), _by_pre(s, later), strict=True))


def _by_pre(s: Scope, this: Node) -> list[Matrix]:
    """The same by the Jacobian of its pre-activations."""
    pairs = zip(_activation_jacobians(s, this), gradient_by_jacobian(s, this.name), strict=True)
    return [activation.T @ each for activation, each in pairs]


@gradient_by_jacobian.worked
def explain_gradient_by_jacobian(s: Scope, name: Name) -> Working:
    at, this, product = s.at_the_point(n(s)), node(s, name), _Product(s)
    found = s.quote(gradient_by_jacobian, name)[s.worked_point]
    if _is_last(s, this):
        yield "The contraction term is a sum of squares, so its gradient {B} by the Jacobian is a multiple of that."
        doubled = Formula("2 * contraction * own", own=Term("jacobian[p]", jacobian(s)[s.worked_point]))
        yield over_points(s, doubled, n(s)).line(at, f"B[layer({name}), p]").held_to(found)
        return
    yield "It goes back through each layer as the other gradients do."
    later = _next(s, this)
    formula = product.of(f"transpose({product.layer(later)})", product.activation(later), product.gradient(later))
    yield at(f"B[layer({name}), p] = {formula}", **product.operands).held_to(found)


def _is_contracted(s: Scope, this: Node) -> bool:
    return any(each.name == this.name for each in encoder_nodes(s))


class Contraction(Penalty):
    weight = contraction
    charges_for = "the square of every entry of the Jacobian"
    obstacle_to_an_optimum = SHRINKS_FOR_EVER

    def amount(self, s: Scope) -> Amount:
        return Amount("sum_of(jacobian^2)", total(each.squared_norm() for each in jacobian(s)), len(jacobian(s)))

    def inputs(self, s: Scope) -> Sequence[Name]:
        if is_variational(s):
            s.require(jacobian)  # It says why there is none, and so no gradient.
        return ()

    def share_at_pre(self, s: Scope, this: Node) -> Matrix | None:
        """It reaches the pre-activations through the slopes that they set."""
        if not _is_contracted(s, this) or not this.activation.curvature_formula:
            return None
        rows = zip(pre(s, this.name).each_row(), out(s, this.name).each_row(), strict=True)
        pairs = zip(gradient_by_jacobian(s, this.name), _pre_jacobians(s, this), strict=True)
        by_activation = [gradient @ before.T for gradient, before in pairs]
        shares = [
            this.activation.through_jacobian(a, h, each) for (a, h), each in zip(rows, by_activation, strict=True)
        ]
        return Matrix.stack(shares)

    def explain_share_at_pre(self, s: Scope, this: Node) -> Formula | None:
        if not _is_contracted(s, this) or not this.activation.curvature_formula:
            return None
        at, product, activation = s.at_the_point(n(s)), _Product(s), this.activation
        before = product.of(product.layer(this), product.before(this))
        by_activation = at(f"C = {product.gradient(this)} * transpose({before})", **product.operands)
        working: list[Item] = [
            "The contraction term depends on the activation's Jacobian too, with the gradient {C}. That Jacobian moves "
            "with the pre-activations, which adds a share {g}.",
            by_activation,
        ]
        operands = {"C": by_activation.as_term(), "h": output_term(s, this.name)}
        if activation.slope_formula:
            terms = {"h": operands["h"], "s": slopes_term(s, this.name)}
            curvature = at_the_worked_point(s, this.name, Formula(activation.curvature_formula), **terms).line(
                at, "s[prime]"
            )
            working += ["Here {s[prime]} is the slope of {s}, and diag takes the diagonal.", curvature]
            operands["c"] = curvature.as_term()
        return Formula(activation.through_jacobian_formula, *working, **operands).on_its_own_line("g", "by_contraction")

    def share_of_weights(self, s: Scope, this: Node) -> Matrix | None:
        if not _is_contracted(s, this):
            return None
        shares = _by_pre(s, this)
        if this.input != INPUT:
            shares = [each @ before.T for each, before in zip(shares, jacobian_up_to(s, this.input), strict=True)]
        return this.layer.gradient_from_matrix(sum(shares[1:], shares[0]))

    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        with s.aside():
            share = self.share_of_weights(s, this)
        if share is None:
            return None
        at, product, symbols = s.at_the_point(n(s)), _Product(s), weight_symbols(s, this.name)
        symbol, whole = share_symbol("contraction"), this.layer.shown(WEIGHTS, symbols, share)
        reason = "The contraction adds the gradient of its term, since the weights are a factor of the Jacobian."
        before = product.before(this)
        by_matrix = product.of(product.activation(this), product.gradient(this), before and f"transpose({before})")
        formula = this.layer.formula_from_matrix(symbols, by_matrix)
        if formula is None:
            return stated(whole, reason).on_its_own_line(symbol, "by_contraction")
        first = Formula(formula, reason, **product.operands)
        if n(s) > 1:
            others = Term("sum_of(g[i], others)", as_matrix(whole) - as_matrix(first.value(s)))
            more = Idea(
                "One point's share is written out. Each other point adds its own, {g[i]}, found in the same way."
            )
            first = first.extended("{} + others", more, others=others)
        *says, last = first.steps(at, symbol)
        return Formula("by_contraction", *says, last, by_contraction=last.as_term())
