"""A layer whose steps are each one formula, from which come both their values and their working."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cache

from ae_cli.autoencoder.model.layers.layer import Layer, LayerSymbols
from ae_cli.graph.formulas import Formula, added
from ae_cli.graph.quantity import Slip
from ae_cli.graph.references import about_any_point
from ae_cli.graph.working import Lines, Operand, Operands, Term, Working, of_any_point
from ae_cli.numeric.matrix import Matrix

_MOST_POINTS_WRITTEN = 2


class FormulaLayer(Layer):
    """Its formulas read its input `x[p]`, the gradient `g[p]` at its output, and its parameters `W` and `b`."""

    @abstractmethod
    def forward_formula(self) -> Formula: ...

    @abstractmethod
    def backward_formula(self) -> Formula:
        """For the gradient at its input."""

    def gradient_formula(self, name: str) -> Formula:
        """For one point's share of the gradient by that parameter."""
        raise NotImplementedError(f"{type(self).__name__} has a parameter, so it needs a `gradient_formula`")

    def operands(self, known: Operands) -> Mapping[str, Operand | Formula]:
        """Any other names that its formulas read, for values that they share or that take no line of working."""
        return {}

    def applied(self, formula: Formula, x: Matrix, gradient: Matrix | None = None) -> Matrix:
        return self._filled(formula, LayerSymbols("1"), x, gradient).matrix()

    def _filled(self, formula: Formula, symbols: LayerSymbols, x: Matrix, gradient: Matrix | None = None) -> Formula:
        known: Operands = {name: Term(symbols.parameter(name), value) for name, value in self.parameters.items()}
        known["x"] = symbols.at.term(symbols.input, x)
        if gradient:
            known["g"] = symbols.at.term(symbols.gradient, gradient)
        others = cache(lambda: self.operands(known))

        def filled(part: Formula) -> Formula:
            names = part.names - part.operands.keys()
            readable = known if names <= known.keys() else {**known, **others()}
            return part.adding(**{name: operand for name, operand in readable.items() if name in names})

        return formula.throughout(filled)

    def _worded(self, formula: Formula, symbols: LayerSymbols) -> Formula:
        """Its sentences name what it reads by the same symbols as its line does."""
        names = {name: symbols.parameter(name) for name in self.parameters}
        names |= {"x": of_any_point(symbols.input), "g": of_any_point(symbols.gradient)}

        def worded(part: Formula) -> Formula:
            says = (about_any_point(said, names) if isinstance(said, str) else said for said in part.says)
            return Formula(part.text, *says, **part.operands)

        return formula.throughout(worded)

    def forward(self, x: Matrix) -> Matrix:
        return self.applied(self.forward_formula(), x)

    def backward(self, x: Matrix, gradient: Matrix) -> Matrix:
        return self.applied(self.backward_formula(), x, gradient)

    def gradient(self, name: str, x: Matrix, gradient: Matrix) -> Matrix:
        shares = self.applied(self.gradient_formula(name), x, gradient)
        return shares.column_sums().reshaped(*self.parameters[name].shape, self.parameters[name].flat)

    def explain_forward(self, symbols: LayerSymbols, x: Matrix) -> Working:
        formula = self._worded(self.forward_formula(), symbols)
        yield from self._filled(formula, symbols, x).steps(symbols.at, symbols.output)

    def explain_backward(self, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        formula = self._worded(self.backward_formula(), symbols)
        return self._filled(formula, symbols, x, gradient).as_a_summand(symbols.at, symbols.label)

    def explain_gradient(self, name: str, symbols: LayerSymbols, x: Matrix, gradient: Matrix) -> Formula:
        formula = self._worded(self.gradient_formula(name), symbols)

        def share(point: int) -> Formula:
            at = Lines(p=point + 1 if x.rows > 1 else "")
            filled = self._filled(formula, symbols._replace(at=at), x.row(point), gradient.row(point))
            return filled.as_a_summand(at, f"{symbols.label}_{point}")

        if x.rows > _MOST_POINTS_WRITTEN:
            return super().explain_gradient(name, symbols, x, gradient).introduced_by(*formula.says)
        return added(map(share, range(x.rows)))


def slip_formula(text: str, words: str) -> Slip:
    """For such a layer's `slips`: its output, as a student has wrongly found it."""
    return Slip(words, lambda layer, x: layer.applied(Formula(text), x))
