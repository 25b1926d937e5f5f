"""The contraction penalty: the squared entries of the code's Jacobian."""

from collections.abc import Callable, Sequence
from typing import Any

from ae_cli.autoencoder.data.noise import corrupted
from ae_cli.autoencoder.data.points import d_x, n
from ae_cli.autoencoder.data.standardising import centred
from ae_cli.autoencoder.losses.scale import over_points
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.model.forward import (
    codes,
    is_at_a_kink,
    layer_input,
    out,
    pre,
    pre_symbol,
    slopes,
    slopes_symbol,
    value_symbol,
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
from ae_cli.formula.compiled import row_for
from ae_cli.formula.values import Stack, Value, as_matrix
from ae_cli.graph.formulas import Formula, product, stated, transposed
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import MatrixPerPoint
from ae_cli.graph.working import Idea, Term, Working, for_each_point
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


class _Chain:
    """The chain rule through one layer at one point. Its factors come first, and then their products."""

    def __init__(self, s: Scope, name: Name, point: int) -> None:
        self.s, self.this, self.point = s, node(s, name), point

    def _row(self, quantity: Quantity[Matrix], symbol: Callable[[Scope, Name], str]) -> Term:
        return Term(self.s.remembered(symbol, self.this.name), row_for(self.point, quantity(self.s, self.this.name)))

    def _of_the_activation(self) -> Formula:
        activation, name = self.this.activation, f"slopes{self.this.name}"
        if activation.is_linear:
            return Formula("")
        return Formula(activation.jacobian_formula.format(name), **{name: self._row(slopes, slopes_symbol)})

    def _of_the_layer(self) -> Formula:
        inputs = row_for(self.point, layer_input(self.s, self.this.name))
        return self.this.layer.as_factor(weight_symbols(self.s, self.this.name), inputs)

    def _of_those_before(self) -> Formula:
        if (before := self.this.input) == INPUT:
            return Formula("")
        return Formula("G", G=Term(f"jacobian[layer({before}), p]", jacobian_up_to(self.s, before)[self.point]))

    def _gradient(self) -> Formula:
        name = self.this.name
        return Formula("B", B=Term(f"B[layer({name}), p]", gradient_by_jacobian(self.s, name)[self.point]))

    def jacobian(self) -> Formula:
        return product(self._of_the_activation(), self._of_the_layer(), self._of_those_before())

    def gradient_before(self) -> Formula:
        """By the Jacobian of its input. That of an activation is symmetric."""
        return product(transposed(self._of_the_layer()), self._of_the_activation(), self._gradient())

    def gradient_by_matrix(self) -> Formula:
        return product(self._of_the_activation(), self._gradient(), transposed(self._of_those_before()))

    def gradient_by_pre(self) -> Formula:
        """The pre-activations set the slopes."""
        activation = self.this.activation
        after = transposed(product(self._of_the_layer(), self._of_those_before()))
        by_activation = product(self._gradient(), after).extended("C = {}")
        sentence = (
            "The contraction term depends on the activation's Jacobian too, with the gradient {C}. That Jacobian moves "
            "with the pre-activations, which adds a share {g}."
        )
        a, h = self._row(pre, pre_symbol), self._row(out, value_symbol)
        share = Formula(activation.through_jacobian_formula, sentence, by_activation, C=by_activation, h=h)
        if not activation.slope_formula:
            return share
        known = {"a": a, "h": h, "s": self._row(slopes, slopes_symbol), **activation.operands(as_matrix(a.value))}
        curvature = Formula(f"s[prime] = {activation.curvature_formula}", **known)
        return share.adding("Here {s[prime]} is the slope of {s}, and diag takes the diagonal.", curvature, c=curvature)


def _at_every_point(s: Scope, name: Name, formula: Callable[[_Chain], Formula]) -> tuple[Matrix, ...]:
    return tuple(formula(_Chain(s, name, point)).matrix() for point in range(out(s, name).rows))


@REGULARISED.intermediate("the Jacobian of {layer i}'s output", "i")
def jacobian_up_to(s: Scope, name: Name) -> tuple[Matrix, ...]:
    """For each point, the derivative of the layer's output by the input."""
    limits.ENTRIES.enforce(len(out(s, name)) * encoder_nodes(s)[0].layer.input_size)
    return _at_every_point(s, name, _Chain.jacobian)


@jacobian_up_to.defined
def define_jacobian(s: Scope) -> str | None:
    return "The code's derivatives are taken at the corrupted input." if s.gives(corrupted) else None


def _is_last(s: Scope, this: Node) -> bool:
    return this.name == last_encoder_node(s).name


@jacobian_up_to.worked
def explain_jacobian(s: Scope, name: Name) -> Working:
    yield "By the chain rule, each layer contributes its weights, with each row scaled by that unit's slope."
    is_last, every = _is_last(s, node(s, name)), jacobian_up_to(s, name)
    symbol = "jacobian[p]" if is_last else f"jacobian[layer({name}), p]"
    formula = _Chain(s, name, s.worked_point).jacobian()
    yield formula.line(s.at_the_point(len(every)), symbol).held_to(every[s.worked_point])
    if is_last:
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


def _gradient_by_jacobian(s: Scope, name: Name, point: int) -> Formula:
    if not _is_last(s, node(s, name)):
        later = next(each for each in encoder_nodes(s) if each.input == name)
        sentence = "It goes back through each layer as the other gradients do."
        return _Chain(s, later.name, point).gradient_before().adding(sentence)
    sentence = "The contraction term is a sum of squares, so its gradient {B} by the Jacobian is a multiple of that."
    doubled = Formula("2 * contraction * own", sentence, own=Term("jacobian[p]", jacobian(s)[point]))
    return over_points(s, doubled, n(s))


@REGULARISED.intermediate("the contraction's gradient at {layer i}", "i")
def gradient_by_jacobian(s: Scope, name: Name) -> tuple[Matrix, ...]:
    """For each point, the gradient of the penalty by the Jacobian of the layer's output."""
    return tuple(_gradient_by_jacobian(s, name, point).matrix(s) for point in range(len(jacobian(s))))


@gradient_by_jacobian.worked
def explain_gradient_by_jacobian(s: Scope, name: Name) -> Working:
    formula = _gradient_by_jacobian(s, name, s.worked_point)
    *says, line = formula.steps(s.at_the_point(n(s)), f"B[layer({name}), p]")
    yield from (*says, line.held_to(s.quote(gradient_by_jacobian, name)[s.worked_point]))


def _is_contracted(s: Scope, this: Node) -> bool:
    return any(each.name == this.name for each in encoder_nodes(s))


def _has_curvature(s: Scope, this: Node) -> bool:
    return _is_contracted(s, this) and bool(this.activation.curvature_formula)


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
        return Matrix.stack(_at_every_point(s, this.name, _Chain.gradient_by_pre)) if _has_curvature(s, this) else None

    def explain_share_at_pre(self, s: Scope, this: Node) -> Formula | None:
        if not _has_curvature(s, this):
            return None
        return _Chain(s, this.name, s.worked_point).gradient_by_pre().on_its_own_line("g", "by_contraction")

    def share_of_weights(self, s: Scope, this: Node) -> Matrix | None:
        if not _is_contracted(s, this):
            return None
        first, *rest = _at_every_point(s, this.name, _Chain.gradient_by_matrix)
        return this.layer.gradient_from_matrix(sum(rest, first))

    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        with s.aside():
            share = self.share_of_weights(s, this)
        if share is None:
            return None
        symbols, symbol = weight_symbols(s, this.name), share_symbol("contraction")
        whole = this.layer.shown(WEIGHTS, symbols, share)
        reason = "The contraction adds the gradient of its term, since the weights are a factor of the Jacobian."
        by_matrix = _Chain(s, this.name, s.worked_point).gradient_by_matrix()
        text = this.layer.formula_from_matrix(symbols, by_matrix.text)
        if text is None:
            return stated(whole, reason).on_its_own_line(symbol, "by_contraction")
        first = by_matrix.extended(text, reason)
        if n(s) > 1:
            others = Term("sum_of(g[i], others)", as_matrix(whole) - first.matrix())
            more = Idea(
                "One point's share is written out. Each other point adds its own, {g[i]}, found in the same way."
            )
            first = first.extended("{} + others", more, others=others)
        *says, last = first.steps(s.at_the_point(n(s)), symbol)
        return Formula("by_contraction", *says, last, by_contraction=last.as_term())
