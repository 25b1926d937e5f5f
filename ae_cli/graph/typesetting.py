"""Formulas as trees of mathematics."""

import re
from collections.abc import Callable, Mapping
from typing import Literal as OneOf

from ae_cli.formula import syntax
from ae_cli.formula.syntax import Address, Call, Listing, Literal, Negation, Node, Operation, Pick, Slice
from ae_cli.render.maths import building, symbols
from ae_cli.render.maths.building import COMMA, MINUS, NOTHING, THIN, bracketed, joined, row, scripted, single, text
from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.symbols import CHARACTERS, COMMANDS
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Fraction, Maths, Root, Scripts, Words

ListStyle = OneOf["tuple", "column", "row"]

_CONSTANTS: dict[str, Maths] = {"inf": COMMANDS["infty"], "true": text("true"), "false": text("false")}
_OPERATORS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "and": r"\text{ and }"}
_FUNCTIONS = {"log": r"\ln", "log2": r"\log_2", "log10": r"\log_{10}", "atan": r"\arctan"}
_FUNCTIONS |= {"trace": r"\operatorname{tr}", "relu": r"\operatorname{ReLU}", "sample_std": r"\operatorname{sd}"}
_BRACKETS = {"abs": "|", "norm": "‖", "floor": "⌊", "ceil": "⌈"}
_RAISED = {"inv": "-1", "pinv": "+"}
_INFIX = {"hadamard": COMMANDS["odot"], "dot": COMMANDS["cdot"], "divide": COMMANDS["oslash"]}
_LONGEST_EXPONENT = 8
# How tightly a thing holds together, on the scale of `syntax.binding`.
_SUM, _INFIX_PRODUCT, _PRODUCT, _WHOLE = 2, 2.5, 3, 9


def letter(name: str) -> Maths:
    """A Latin or Greek letter, or else words."""
    if name in COMMANDS and name[0].isalpha() and COMMANDS[name].char.isalpha():
        return COMMANDS["varphi" if name == "phi" else name]
    return read_maths(name) if name.isalnum() and (len(name) == 1 or name.isdigit()) else text(name.replace("_", " "))


def authors_name(name: str) -> Maths:
    """`w1` and `w_1` are a letter with a subscript; a longer name is words."""
    match = re.fullmatch(r"([^\W\d_]+)(?:_?([0-9]+)|_([^\W_]))", name)
    if match and not isinstance(letter(match[1]), Words):
        return scripted(letter(match[1]), letter(match[2] or match[3]))
    return _CONSTANTS.get(name) or letter(name)


def is_words(maths: Maths | None) -> bool:
    return isinstance(maths, Words) and maths.kind == "text"


def _literal(written: str) -> Maths:
    mantissa, _, exponent = written.lower().lstrip("~+ ").replace("%", r"\%").partition("e")
    if not exponent.lstrip("+-").isdigit():
        return read_maths(mantissa)
    power = f"10^{{{int(exponent)}}}"
    return read_maths(power if mantissa == "1" else rf"{mantissa} \times {power}")


class FormulaWriter:
    """`name` gives the mathematics for an address, `lists` is how a flat list is set, and `gap` parts two factors.

    `signs` has the course's own, by the name of their function.
    """

    def __init__(
        self,
        name: Callable[[Address], Maths] | None = None,
        lists: ListStyle = "tuple",
        gap: Maths = THIN,
        signs: Mapping[str, Maths] = {},
    ) -> None:
        self.name = name or (lambda address: authors_name(syntax.source(address)))
        self.lists, self.gap, self.signs = lists, gap, signs

    def __call__(self, node: Node) -> Maths:
        match node:
            case Literal(digits):
                return _literal(digits.text)
            case Address():
                return self.name(node)
            case Listing(items):
                return self.listing(items)
            case Negation(operand):
                return row(MINUS, self.factor(operand))
            case Pick(operand, indices):
                whole = self(operand) if isinstance(operand, Listing) else bracketed(self(operand))
                return scripted(whole, joined(map(self, indices), COMMA))
            case Slice(first, last):
                return row(self(first) if first else NOTHING, text(":"), self(last) if last else NOTHING)
            case Call(function, arguments):
                return self.call(function.casefold(), arguments)
            case Operation("^", base, power):
                return self.raised(base, self(power))
            case Operation("/", top, bottom):
                return self.quotient(top, bottom)
            case Operation("*", left, right):
                return self.product(left, right)
            case Operation(_, left, _):
                return row(self.within(left, syntax.binding(node)), self.continuation(node))
        return COMMANDS["dots"]

    def listing(self, items: tuple[Node, ...]) -> Maths:
        if all(isinstance(item, Listing) for item in items):
            return building.as_matrix([[*map(self, syntax.children(item))] for item in items])
        entries = [*map(self, items)]
        if self.lists == "tuple":
            return building.as_tuple(entries)
        return building.as_matrix([entries] if self.lists == "row" else [[entry] for entry in entries])

    def within(self, node: Node, least: float) -> Maths:
        """The node, in brackets if it holds together less tightly than `least`."""
        maths = self(node)
        return maths if _tightness(node, maths) >= least else bracketed(maths)

    def factor(self, node: Node) -> Maths:
        return self.within(node, _PRODUCT)

    def whole(self, node: Node) -> Maths:
        return self.within(node, _WHOLE)

    def continuation(self, node: Operation) -> Maths:
        """The operator of a sum or a comparison, and what follows it."""
        level = syntax.binding(node)
        if node.operator == "-" or (node.operator == "+" and building.is_negative(self(node.right))):
            level += 1
        return row(read_maths(_OPERATORS.get(node.operator, node.operator)), self.within(node.right, level))

    def raised(self, base: Node, power: Maths) -> Maths:
        maths = self.whole(base)
        is_trigonometric = isinstance(base, Call) and base.function in ("sin", "cos", "tan", "tanh")
        if is_trigonometric and building.role_of(single(power)) == "number":
            function, *argument = building.items_of(maths)
            return row(scripted(function, above=power), *argument)
        last = building.items_of(maths)[-1]
        is_crowded = isinstance(last, Fraction) or (isinstance(last, Scripts) and last.above is not None)
        return scripted(bracketed(maths) if is_crowded else maths, above=power)

    def call(self, name: str, arguments: tuple[Node, ...]) -> Maths:
        if name == "transpose" and arguments:
            return self.raised(arguments[0], self.signs.get(name, COMMANDS["top"]))
        if name in _RAISED and arguments:
            return self.raised(arguments[0], read_maths(_RAISED[name]))
        if name in _INFIX:
            # AB ⊙ C could be read either way.
            factors = (bracketed(self(each)) if _is_of_two_letters(each) else self.factor(each) for each in arguments)
            return joined(factors, _INFIX[name])
        if name == "diff" and len(arguments) == 2:
            by = Fraction(COMMANDS["partial"], row(COMMANDS["partial"], self(arguments[1])), "frac")
            return row(by, self.whole(arguments[0]))
        if name == "outer" and len(arguments) == 2:
            return self.product(arguments[0], Call("transpose", arguments[1:]))
        if name == "minimiser" and len(arguments) == 2:
            return row(
                scripted(read_maths(r"\operatorname*{arg\,min}"), self(arguments[1])), THIN, self.factor(arguments[0])
            )
        inside = joined(map(self, arguments), COMMA)
        if name == "heaviside":
            return row(read_maths(r"\mathbf{1}"), bracketed(row(inside, read_maths("> 0")), "["))
        if name == "ones":
            return scripted(single(read_maths(r"\mathbf{1}")), inside)
        if name in _BRACKETS:
            return bracketed(inside, _BRACKETS[name])
        if name == "sqrt":
            return Root(single(inside), None)
        if name == "identity":
            return scripted(letter("I"), inside)
        if name == "exp" and _fits_in_an_exponent(inside):
            return scripted(letter("e"), above=inside)
        function = read_maths(_FUNCTIONS[name]) if name in _FUNCTIONS else Words(name, _operator_kind(name))
        is_bracketed = len(arguments) == 1 and isinstance(arguments[0], Listing)
        return row(self.signs.get(name, function), inside if is_bracketed else bracketed(inside))

    def in_fraction(self, node: Node) -> Maths:
        """A plain fraction within another is set with a slash."""
        match node:
            case Operation("/", Literal() as top, Literal() as bottom):
                return row(self(top), CHARACTERS["/"], self(bottom))
        return self(node)

    def quotient(self, above: Node, below: Node) -> Maths:
        top, bottom = self.in_fraction(above), single(self.in_fraction(below))
        if building.has_a_matrix(top) and not building.has_a_matrix(bottom):
            factor = self.factor(above)
            dot = [COMMANDS["cdot"]] if building.starts_like_a_number(factor) else []
            return row(Fraction(letter("1"), bottom, "frac"), *dot, factor)
        first, *rest = building.items_of(top)
        if first == MINUS and not building.is_a_sum(top):
            return row(MINUS, Fraction(single(row(*rest)), bottom, "frac"))
        return row(Fraction(single(top), bottom, "frac"))

    def product(self, left: Node, right: Node) -> Maths:
        is_loose = isinstance(left, Operation) and syntax.binding(left) < _PRODUCT
        is_loose = is_loose or (isinstance(left, Call) and left.function in _INFIX)
        first, second = bracketed(self(left)) if is_loose else self(left), self.factor(right)
        start, end = building.first_of(second), building.items_of(first)[-1]
        needs_dot = (
            building.starts_like_a_number(second)
            or start in (COMMANDS["sum"], COMMANDS["infty"])
            or is_words(start)
            or is_words(end.base if isinstance(end, Scripts) else end)
        )
        return row(first, COMMANDS["cdot"] if needs_dot else self.gap, second)


def _is_of_two_letters(node: Node) -> bool:
    return isinstance(node, Operation) and node.operator == "*" and all(map(syntax.addresses, (node.left, node.right)))


def _operator_kind(name: str) -> str:
    return "limits" if name in symbols.OPERATORS_WITH_LIMITS else "operator"


def _fits_in_an_exponent(maths: Maths) -> bool:
    has_brackets = any(building.role_of(each) == "open" for each in building.descendants(maths))
    return len(to_text(maths)) <= _LONGEST_EXPONENT and not has_brackets and not building.is_tall(maths)


def _tightness(node: Node, maths: Maths) -> float:
    if building.is_negative(maths):
        return min(syntax.binding(node), _SUM)
    if isinstance(node, Call) and node.function in _INFIX:
        return _INFIX_PRODUCT
    # A symbol such as tr S, and a number such as 2 × 10⁻³, are products too.
    if isinstance(node, (Address, Literal)) and len(building.outermost(maths)) > 1:
        return _WHOLE if isinstance(node, Literal) and COMMANDS["times"] not in building.outermost(maths) else _PRODUCT
    return syntax.binding(node)
