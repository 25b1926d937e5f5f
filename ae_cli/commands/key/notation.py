"""Symbols and formulas as LaTeX."""

import re
from collections.abc import Callable, Mapping

from ae_cli.formula import syntax
from ae_cli.formula.syntax import Address, Call, Listing, Literal, Negation, Node, Operation, Pick
from ae_cli.graph.working import AUTHORS, QUALIFIER
from ae_cli.render.maths.symbols import COMMANDS

_ACCENTED = re.compile(r"(\w+?)(hat|bar|tilde|check)")
_SUPERSCRIPTS = {"best": r"\star", "new": r"\text{new}"}
_CONSTANTS = {"inf": r"\infty", "true": r"\text{true}", "false": r"\text{false}"}
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "and": r"\text{ and }"}
_FUNCTIONS = {
    "log": r"\ln",
    "log2": r"\log_2",
    "log10": r"\log_{10}",
    "atan": r"\arctan",
    "trace": r"\operatorname{tr}",
}
_FUNCTIONS |= {"relu": r"\operatorname{ReLU}"}
_BRACKETS = {"abs": (r"\lvert", r"\rvert"), "norm": (r"\lVert", r"\rVert")}
_BRACKETS |= {"floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_RAISED = {"transpose": r"\top", "inv": "-1", "pinv": "+"}
_INFIX = {"hadamard": r"\odot", "dot": r"\cdot"}


def _letter(name: str) -> str:
    if name in COMMANDS and name[0].isalpha() and COMMANDS[name].role in ("letter", "plain"):
        return "\\varphi" if name == "phi" else "\\" + name
    return name if len(name) == 1 or name.isdigit() else rf"\text{{{name}}}"


def _authors(name: str) -> str:
    """`w1` and `w_1` are a letter with a subscript; a longer name is words."""
    match = re.fullmatch(r"([^\W\d_]+)(?:_?([0-9]+)|_([^\W_]))", name)
    if match and not _letter(match[1]).startswith("\\text"):
        return f"{_letter(match[1])}_{{{match[2] or match[3]}}}"
    return _CONSTANTS.get(name) or _letter(name.replace("_", " "))


def _coded(name: str) -> str:
    """Our own spelling: `xhat_1`, `W_2__1` for a subscript and a step, `dL_dE`."""
    if derivative := re.fullmatch(r"d([LJ])_d(.+)", name):
        return rf"\frac{{\partial {derivative[1]}}}{{\partial {_coded(derivative[2])}}}"
    name, _, step = name.partition("__")
    base, *scripts = name.split("_")
    accented = _ACCENTED.fullmatch(base)
    latex = rf"\{accented[2]}{{{_letter(accented[1])}}}" if accented else _letter(base)
    below = ",".join(_letter(script) for script in scripts if script not in _SUPERSCRIPTS)
    above = [_SUPERSCRIPTS[script] for script in scripts if script in _SUPERSCRIPTS]
    above += [f"({_letter(step)})"] if step else []
    return latex + f"_{{{below}}}" * bool(below) + f"^{{{' '.join(above)}}}" * bool(above)


def symbol_latex(symbol: str, part_letters: Mapping[str, str]) -> str:
    name, picks, part = (*symbol.split(QUALIFIER), "", "")[:3]
    latex = _authors(name[1:]) if name.startswith(AUTHORS) else name if "\\" in name or not name else _coded(name)
    if picks:
        latex = rf"\left({latex}\right)_{{{picks}}}" if re.search(r"[_^]|\\frac", latex) else f"{latex}_{{{picks}}}"
    return rf"{latex}\ \text{{in ({part_letters[part]})}}" if part_letters.get(part) else latex


def literal_latex(text: str) -> str:
    mantissa, _, exponent = text.lower().lstrip("~+ ").replace("%", r"\%").partition("e")
    power = f"10^{{{int(exponent)}}}" if exponent.lstrip("+-").isdigit() else ""
    return rf"{mantissa} \times {power}".removeprefix(r"1 \times ") if power else mantissa


def matrix_latex(rows: list[list[str]]) -> str:
    return r"\begin{bmatrix}" + r" \\ ".join(" & ".join(row) for row in rows) + r"\end{bmatrix}"


def tuple_latex(entries: list[str]) -> str:
    return bracketed(r",\, ".join(entries))


def bracketed(latex: str, left: str = "(", right: str = ")") -> str:
    if re.search(r"\\(frac|begin|sum|sqrt)", latex):
        return rf"\left{left} {latex} \right{right} "
    return f"{left} {latex} {right} "


class FormulaWriter:
    """`name` gives the LaTeX for an address. `lists` is how a flat list is set: `tuple`, `column` or `row`."""

    def __init__(self, name: Callable[[Address], str] | None = None, lists: str = "tuple") -> None:
        self.name = name or (lambda address: _authors(syntax.source(address)))
        self.lists = lists

    def __call__(self, node: Node) -> str:
        match node:
            case Literal(digits):
                return literal_latex(digits.text)
            case Address():
                return self.name(node)
            case Listing(items) if all(isinstance(item, Listing) for item in items):
                return matrix_latex([[*map(self, syntax.children(item))] for item in items])
            case Listing(items):
                entries = [*map(self, items)]
                if self.lists == "tuple":
                    return tuple_latex(entries)
                return matrix_latex([entries] if self.lists == "row" else [[entry] for entry in entries])
            case Negation(operand):
                return "-" + self.within(operand, 3)
            case Pick(operand, indices):
                return f"{bracketed(self(operand))}_{{{','.join(map(self, indices))}}}"
            case Call(function, arguments):
                return self.call(function.casefold(), arguments)
            case Operation(operator, left, right):
                return self.operation(operator, left, right)
        return r"\dots"

    def within(self, node: Node, least: int) -> str:
        """The node, in brackets if it holds together less tightly than `least`."""
        latex = self(node)
        is_infix = isinstance(node, Call) and node.function in _INFIX
        is_loose = (
            latex.startswith(("-", r"\sum", r"\operatorname{tr} ")) or r"\times" in latex or r"\text{in (" in latex
        )
        is_loose |= isinstance(node, Address) and " " in re.sub(r"\{.*\}", "", latex)
        tightness = 2.5 if is_infix else min(syntax.binding(node), 2 if latex.startswith("-") else 3 if is_loose else 9)
        return latex if tightness >= least else bracketed(latex)

    def in_fraction(self, node: Node) -> str:
        """A plain fraction within another is set with a slash."""
        match node:
            case Operation("/", Literal() as top, Literal() as bottom):
                return f"{self(top)}/{self(bottom)}"
        return self(node)

    def raised(self, base: Node, power: str) -> str:
        latex = self.within(base, 9)
        if isinstance(base, Call) and base.function in ("sin", "cos", "tan", "tanh") and power.isdigit():
            return latex.replace(base.function, f"{base.function}^{{{power}}}", 1)
        is_crowded = latex.startswith(r"\frac") or (
            not isinstance(base, Listing) and re.search(r"\^(\{[^{}]*(\{.*\})?\}|\S+)$", latex)
        )
        return f"{bracketed(latex) if is_crowded else latex}^{{{power}}}"

    def call(self, name: str, arguments: tuple[Node, ...]) -> str:
        inside = ", ".join(map(self, arguments))
        if name in _RAISED and arguments:
            return self.raised(arguments[0], _RAISED[name])
        if name in _INFIX:
            return f" {_INFIX[name]} ".join(self.within(argument, 3) for argument in arguments)
        if name in _BRACKETS:
            return bracketed(inside, *_BRACKETS[name])
        if name == "sqrt":
            return rf"\sqrt{{{inside}}}"
        if name == "identity":
            return f"I_{{{inside}}}"
        if name == "diff" and len(arguments) == 2:
            return rf"\frac{{\partial}}{{\partial {self(arguments[1])}}} {self.within(arguments[0], 9)}"
        if name == "exp" and len(inside) <= 8 and "(" not in inside:
            return f"e^{{{inside}}}"
        function = _FUNCTIONS.get(name, rf"\operatorname{{{name}}}")
        is_bracketed = len(arguments) == 1 and isinstance(arguments[0], Listing)
        return function + (inside if is_bracketed else bracketed(inside))

    def operation(self, operator: str, left: Node, right: Node) -> str:
        if operator == "^":
            return self.raised(left, self(right))
        if operator == "/":
            top, bottom = self.in_fraction(left), self.in_fraction(right)
            if r"\begin" in top and r"\begin" not in bottom:
                return rf"\frac{{1}}{{{bottom}}} {self.within(left, 3)}"
            sign = "-" * (top.startswith("-") and not (isinstance(left, Operation) and left.operator in "+-"))
            return rf"{sign}\frac{{{top[len(sign) :]}}}{{{bottom}}}"
        if operator == "*":
            is_sum = isinstance(left, Operation) and syntax.binding(left) < 3
            first, second = bracketed(self(left)) if is_sum else self(left), self.within(right, 3)
            needs_dot = re.match(r"[0-9.]|-|\\frac|\\text|\\sum|\\infty", second) or (
                first.endswith("}") and r"\text" in first[-30:]
            )
            return first + (r" \cdot " if needs_dot else r" \, ") + second
        level = syntax.BINDING[operator]
        second = self.within(
            right, level + 1 if operator == "-" or (operator == "+" and self(right).startswith("-")) else level
        )
        return f"{self.within(left, level)} {_RELATIONS.get(operator, operator)} {second}"
