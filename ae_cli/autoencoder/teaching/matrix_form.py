"""The forward pass and the gradients of dense layers in matrix form: a row for each point, or one point as a column.

None of these is trusted: each is tested against the rule for numbers before it is shown.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from ae_cli.autoencoder.conventions import entries, factor, log, points
from ae_cli.autoencoder.counting.parameters import layer_parameters, parameters
from ae_cli.autoencoder.data.moments import S, over_the_divisor
from ae_cli.autoencoder.data.noise import corrupted
from ae_cli.autoencoder.data.points import d_x, data, mean, n
from ae_cli.autoencoder.data.standardising import centred, centres
from ae_cli.autoencoder.data.targets import output_width, target, target_or_data
from ae_cli.autoencoder.linear.repairs import best_decoder, best_encoder
from ae_cli.autoencoder.losses.loss import error_kind, loss
from ae_cli.autoencoder.losses.residuals import residuals
from ae_cli.autoencoder.model.activations import Sigmoid
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.model.forward import codes, out, pre, pre_symbol, reconstructions, value_symbol
from ae_cli.autoencoder.model.layers.sized import BIAS, WEIGHTS
from ae_cli.autoencoder.model.network import (
    CODE,
    INPUT,
    D,
    E,
    Name,
    borrower,
    encoder_nodes,
    every_node,
    last_encoder_node,
    multiplies_rows,
    node,
    output_node,
)
from ae_cli.autoencoder.model.specs import decoder, encoder, written_layers
from ae_cli.autoencoder.model.weights import layer_b, layer_W, whole_half, whole_map
from ae_cli.autoencoder.training.backward import grad_out, grad_pre, is_taken_from_logits
from ae_cli.autoencoder.training.descent import descent_b, descent_D, descent_E, descent_W
from ae_cli.autoencoder.training.gradients import grad_b, grad_D, grad_E, grad_W
from ae_cli.autoencoder.training.objective import by, objective, penalty, penalty_names
from ae_cli.autoencoder.training.penalties.decay import weight_decay
from ae_cli.autoencoder.training.penalties.sparsity import l1
from ae_cli.autoencoder.training.schedule import learning_rate
from ae_cli.formula import syntax, values
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Node
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.teaching import FormStep
from ae_cli.graph.unknowns import size_letters
from ae_cli.numeric import spelling
from ae_cli.support.errors import Inapplicable

Terms: TypeAlias = dict[str, Key | Node]


class _Forms:
    def __init__(self, s: Scope) -> None:
        self.s = s
        self.has_rows = not s.gives(data) or n(s) > 1

    def size(self, count: int) -> str:
        """The typical instance has a different number for each letter."""
        letters = size_letters(self.s.setup.symbols)
        return next((each for each in letters if values.as_integer(self.s.setup.instance[each]) == count), str(count))

    def step(
        self, formula: str, symbol: str = "", is_a_landmark: bool = False, /, **terms: Key | Node | str
    ) -> FormStep:
        """A term that is text is a formula in the author's symbols."""
        read = {each.segments[0].name for each in syntax.addresses(parse(formula))}
        used = {name: parse(term) if isinstance(term, str) else term for name, term in terms.items() if name in read}
        return FormStep(formula, used, symbol, is_a_landmark)

    def stacked(self, symbol: str) -> str:
        symbol = symbol.removesuffix("[p]")
        return f"stacked({symbol})" if self.has_rows and isinstance(parse(symbol), Address) else symbol

    def points(self, quantity: Quantity[Any]) -> Key | Node:
        """One point is a column here, though it may be given as a row."""
        s = self.s
        if self.has_rows or not s.gives(quantity) or values.as_matrix(s.evaluate(s.written(quantity))).flat:
            return s.key(quantity)
        return Call("transpose", (s.written(quantity),))

    def value(self, name: Name) -> Key | Node:
        s = self.s
        if name != INPUT:
            return s.key(codes) if name == CODE else s.key(out, name)
        clean = centred if centres(s) else data
        return self.points(corrupted if s.gives(corrupted) else clean)

    def field(self, name: Name, key: str) -> Node:
        s = self.s
        before = len(encoder_nodes(s))
        if isinstance(name, int):
            half, position = (encoder, name - 1) if name <= before else (decoder, name - 1 - before)
            for fields in written_layers(s, half)[position : position + 1]:
                if key.casefold() in fields:
                    return fields[key.casefold()]
        raise Inapplicable("only dense layers with weights have a matrix form")

    def written(self, name: Name, which: str) -> Node:
        """As `product` writes it."""
        s, this = self.s, node(self.s, name)
        if which == WEIGHTS and this.borrows_from is not None:
            return Call("transpose", (self.written(this.borrows_from, WEIGHTS),))
        if which == WEIGHTS and (half := whole_half(s, name)) and s.gives(half):
            return Call("transpose", (s.written(half),)) if multiplies_rows(s) else s.written(half)
        return self.field(name, which)

    def acting(self, name: Name) -> Node:
        """The layer's matrix, on a column."""
        weights = self.written(name, WEIGHTS)
        return Call("transpose", (weights,)) if multiplies_rows(self.s) else weights

    def weight(self) -> str:
        """Of one entry's error in the loss."""
        s = self.s
        text = f"({spelling.exact(factor(s))})" + (f" / {self.size(output_width(s))}" if entries(s) == "mean" else "")
        text += f" / ln({log(s)})" if error_kind(s).is_a_surprise and log(s) != "e" else ""
        return self.over_points(text)

    def over_points(self, formula: str) -> str:
        is_a_mean = self.s.gives(data) and self.has_rows and points(self.s) == "mean"
        return f"{formula} / {self.size(n(self.s))}" if is_a_mean else formula

    def compared(self) -> Terms:
        return {"t": self.points(target_or_data(self.s)), "y": self.s.key(reconstructions)}

    def of_the_activation(self, name: Name) -> Terms:
        s, activation = self.s, node(self.s, name).activation
        terms: Terms = {"a": s.key(pre, name), "h": s.key(out, name)}
        return terms | ({"alpha": self.field(name, "slope")} if "slope" in activation.options else {})

    def pre(self, name: Name) -> FormStep:
        this, formula = node(self.s, name), "x * transpose(W)" if self.has_rows else "W * x"
        terms: Terms = {"x": self.value(this.input), "W": self.acting(name)}
        if this.layer.has_bias:
            formula += " + outer(ones(N), b)" if self.has_rows else " + b"
            terms["b"] = self.written(name, BIAS)
        return self.step(formula, self.stacked(pre_symbol(self.s, name)), True, N=self.size(n(self.s)), **terms)

    def out(self, name: Name) -> FormStep:
        activation = node(self.s, name).activation
        formula = "a" if activation.is_linear else activation.formula_at_any_size or activation.formula.text
        return self.step(formula, self.stacked(value_symbol(self.s, name)), True, **self.of_the_activation(name))

    def codes(self) -> FormStep:
        return self.step("h", self.stacked("codes"), h=self.s.key(out, last_encoder_node(self.s).name))

    def reconstructions(self) -> FormStep:
        s, formula = self.s, "h + outer(ones(N), m)" if centres(self.s) else "h"
        terms: Terms = {"h": s.key(out, output_node(s).name), "m": s.key(mean)}
        return self.step(formula, self.stacked("reconstructions"), N=self.size(n(s)), **terms)

    def residuals(self) -> FormStep:
        return self.step("t - y", self.stacked("residuals"), **self.compared())

    def mean(self) -> FormStep:
        return self.step("transpose(x) * ones(N) / N", x=self.s.key(data), N=self.size(n(self.s)))

    def centred(self) -> FormStep:
        terms: Terms = {"x": self.s.key(data), "m": self.s.key(mean)}
        return self.step("x - outer(ones(N), m)", "check(stacked(data))", N=self.size(n(self.s)), **terms)

    def S(self) -> FormStep:
        formula = over_the_divisor(self.s, Formula("transpose(x) * x" if self.has_rows else "outer(x, x)")).text
        return self.step(formula, x=self.s.key(centred if centres(self.s) else data), n=self.size(n(self.s)))

    def whole_map(self) -> FormStep:
        factors = {f"W{name}": self.acting(name) for name in reversed(every_node(self.s))}
        return self.step(" * ".join(factors), **factors)

    def _from_S(self, formula: str, symbol: str = "") -> FormStep:
        s = self.s
        terms: Terms = {each.name: s.key(each) for each in (S, E, D)}
        return self.step(formula, symbol, P=self.size(d_x(s)), c=self.weight(), M=s.key(whole_map), **terms)

    def loss(self) -> FormStep:
        if not self.s.gives(data):
            return self._from_S("c * trace((identity(P) - M) * S * transpose(identity(P) - M))")
        return self.step(f"c * ({error_kind(self.s).total_at_any_size})", c=self.weight(), **self.compared())

    def best_decoder(self) -> FormStep:
        return self._from_S("S * transpose(E) * inv(E * S * transpose(E))")

    def best_encoder(self) -> FormStep:
        return self._from_S("inv(transpose(D) * D) * transpose(D)")

    def _penalties(self) -> Terms:
        return {"decay": self.s.key(weight_decay), "l1": self.s.key(l1), "z": self.s.key(codes)}

    def penalty(self) -> FormStep:
        s = self.s
        own = [name for name, each in every_node(s).items() if WEIGHTS in each.own_parameters]
        weights = {f"W{name}": self.written(name, WEIGHTS) for name in own}
        terms = [f"decay * ({' + '.join(f'norm({each})^2' for each in weights)})"] if s.gives(weight_decay) else []
        terms += ["c * l1 * sum(abs(z))"] if s.gives(l1) else []
        return self.step(" + ".join(terms) or "0", c=self.over_points("1"), **self._penalties(), **weights)

    def objective(self) -> FormStep:
        return self.step("L + P" if penalty_names(self.s) else "L", L=self.s.key(loss), P=self.s.key(penalty))

    def grad_out(self, name: Name) -> FormStep:
        s, symbol = self.s, by(self.s, self.stacked(value_symbol(self.s, name)))
        if name == output_node(s).name:
            return self.step(f"c * ({error_kind(s).slope_at_any_size})", symbol, c=self.weight(), **self.compared())
        assert isinstance(name, int)
        formula = "g * W" if self.has_rows else "transpose(W) * g"
        formula += " + c * l1 * sign(z)" if s.gives(l1) and name == len(encoder_nodes(s)) else ""
        terms: Terms = {"g": s.key(grad_pre, name + 1), "W": self.acting(name + 1), **self._penalties()}
        return self.step(formula, symbol, c=self.over_points("1"), **terms)

    def grad_pre(self, name: Name) -> FormStep:
        s, activation = self.s, node(self.s, name).activation
        totals = "({}) * outer(ones(K), ones(K))" if self.has_rows else "sum({})"
        if activation.is_linear:
            formula = "g"
        elif is_taken_from_logits(s, name):
            formula = (
                "c * (y - t)" if isinstance(activation, Sigmoid) else f"c * (hadamard(y, {totals.format('t')}) - t)"
            )
        elif activation.slope_formula:
            formula = f"hadamard(g, {activation.slope_at_any_size or activation.slope_formula.text or 0})"
        else:
            formula = f"hadamard(h, g - {totals.format('hadamard(g, h)')})"
        terms: Terms = {"g": s.key(grad_out, name), **self.of_the_activation(name), **self.compared()}
        sizes = {"c": self.weight(), "K": self.size(node(s, name).layer.output_size)}
        return self.step(formula, by(s, self.stacked(pre_symbol(s, name))), **sizes, **terms)

    def grad_W(self, name: Name) -> FormStep:
        s, this = self.s, node(self.s, name)
        if not s.gives(data):
            missed = "(M - identity(P)) * S"
            return self._from_S(f"2 * c * {f'transpose(D) * {missed}' if name == 1 else f'{missed} * transpose(E)'}")
        formula = "transpose(g) * x" if self.has_rows else "g * transpose(x)"
        formula = f"transpose({formula})" if multiplies_rows(s) else formula
        terms: Terms = {"g": s.key(grad_pre, name), "x": self.value(this.input), "W": self.written(name, WEIGHTS)}
        if other := borrower(s, name):
            formula, terms["share"] = f"{formula} + transpose(share)", s.key(grad_W, other.name)
        formula += " + 2 * decay * W" if s.gives(weight_decay) and this.borrows_from is None else ""
        return self.step(formula, **terms, **self._penalties())

    def grad_b(self, name: Name) -> FormStep:
        formula = "transpose(g) * ones(N)" if self.has_rows else "g"
        return self.step(formula, g=self.s.key(grad_pre, name), N=self.size(n(self.s)))

    def _for_a_column(self, key: Key) -> FormStep:
        return self.step("transpose(g)" if multiplies_rows(self.s) else "g", g=key)

    def grad_E(self) -> FormStep:
        return self._for_a_column(self.s.key(grad_W, 1))

    def grad_D(self) -> FormStep:
        return self._for_a_column(self.s.key(grad_W, output_node(self.s).name))

    def stepped(self, t: int, now: Key, gradient: Key) -> FormStep | None:
        return self.step("w - eta * g", w=now, eta=self.s.key(learning_rate), g=gradient) if t == 1 else None

    def parameters(self, name: Name) -> FormStep:
        layer = node(self.s, name).layer
        formula = "inputs * units + units" if layer.has_bias else "inputs * units"
        return self.step(formula, inputs=self.size(layer.input_size), units=self.size(layer.output_size))

    def every_parameter(self) -> FormStep:
        counts = {f"N{name}": self.s.key(layer_parameters, name) for name in every_node(self.s)}
        return self.step(" + ".join(counts), **counts)


_RULES: dict[Quantity[Any], Callable[..., FormStep | None]] = {
    data: lambda forms: forms.step("0", forms.stacked("data")),
    target: lambda forms: forms.step("0", forms.stacked("target")),
    n: lambda forms: forms.step("N", N=forms.size(n(forms.s))),
    d_x: lambda forms: forms.step("N", N=forms.size(d_x(forms.s))),
    d_z: lambda forms: forms.step("N", N=forms.size(d_z(forms.s))),
    E: lambda forms: forms.step("W", W=forms.acting(1)),
    D: lambda forms: forms.step("W", W=forms.acting(output_node(forms.s).name)),
    layer_W: lambda forms, name: forms.step("W", W=forms.written(name, WEIGHTS)),
    layer_b: lambda forms, name: forms.step("b", b=forms.written(name, BIAS)),
    descent_E: lambda forms, t: forms.stepped(t, forms.s.key(E), forms.s.key(grad_E)),
    descent_D: lambda forms, t: forms.stepped(t, forms.s.key(D), forms.s.key(grad_D)),
    descent_W: lambda forms, t, name: forms.stepped(t, forms.s.key(layer_W, name), forms.s.key(grad_W, name)),
    descent_b: lambda forms, t, name: forms.stepped(t, forms.s.key(layer_b, name), forms.s.key(grad_b, name)),
    layer_parameters: _Forms.parameters,
    parameters: _Forms.every_parameter,
    mean: _Forms.mean,
    centred: _Forms.centred,
    S: _Forms.S,
    whole_map: _Forms.whole_map,
    pre: _Forms.pre,
    out: _Forms.out,
    codes: _Forms.codes,
    reconstructions: _Forms.reconstructions,
    residuals: _Forms.residuals,
    loss: _Forms.loss,
    penalty: _Forms.penalty,
    objective: _Forms.objective,
    best_decoder: _Forms.best_decoder,
    best_encoder: _Forms.best_encoder,
    grad_out: _Forms.grad_out,
    grad_pre: _Forms.grad_pre,
    grad_W: _Forms.grad_W,
    grad_b: _Forms.grad_b,
    grad_E: _Forms.grad_E,
    grad_D: _Forms.grad_D,
}


def matrix_form(s: Scope, key: Key) -> FormStep | None:
    rule = _RULES.get(key.quantity)
    return rule(_Forms(s), *key.indices) if rule else None
