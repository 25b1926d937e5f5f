"""Text to tree. Python's `ast` sees only placeholders and operators, and its result passes a whitelist."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache

from ae_cli.formula import literals
from ae_cli.formula.syntax import Address, Call, Listing, Literal, Negation, Node, Operation, Pick, Segment, Slice
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place
from ae_cli.support.text import quoted

NAME = r"[^\W\d]\w*"

_AS_ON_PAPER = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "⁄": "/", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~"}
    | {"∞": " inf ", "π": " pi ", "…": "...", "½": "(1/2)", "¼": "(1/4)", "¾": "(3/4)", "⅓": "(1/3)", "⅔": "(2/3)"}
)
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_RAISED = re.compile(r"([⁰¹²³⁴⁵⁶⁷⁸⁹⁻]++)(?=( *[^\W\d]| *[(√])?)")
_SPACED_ROW = re.compile(r"(?:^|\[) *-?[0-9./]+(?: +-[0-9./]+)+ *(?:$|\])")
# Most recorded answers are these, and need no parser.
_FRACTION = re.compile(r"(-?[0-9]+)/([0-9]+)")
_TOKEN = re.compile(
    rf"\s*(?:(?P<number>(?:~\ ?-?)?{literals.UNSIGNED})|(?P<name>{NAME})"
    r"|(?P<sign>\*\*|[<>=!]=|[-+*/^<>=()\[\],.√])|(\S))"
)
_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_HINTS = {
    ";": "separate entries with commas, and write decimals with a point",
    ":": "a slice stands in an index, as in a[2:5], and `name: formula` goes without quotes",
    "@": "`*` is the matrix product",
    "'": "for a transpose, write transpose(W)",
}
_IN_PYTHON = {"^": "**", "=": "=="}


def parse(text: str, place: Place | None = None, factors: Collection[str] = ()) -> Node:
    """A name in `factors` multiplies a bracket after it, where any other name calls a function."""
    try:
        if digits := literals.read_digits(text):
            return Literal(digits, place=place)
        limits.FORMULA_LENGTH.enforce(len(text))
        tree = _tree(text, tuple(factors))
    except InputError as error:
        raise error.at(place) from None
    return tree.at(place) if place else tree


@lru_cache(maxsize=5_000)
def _tree(text: str, factors: tuple[str, ...]) -> Node:
    """Only the root gets a place, so a class's files can share the rest."""
    if fraction := _FRACTION.fullmatch(text):
        return Operation("/", parse(fraction[1]), parse(fraction[2]))
    return _Reader(text, factors).tree()


class _Reader:
    def __init__(self, text: str, factors: Collection[str]) -> None:
        self.text, self.factors = text, factors
        self.words: dict[str, str] = {}

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{quoted(self.text)} is not a formula: {cause}")

    def tree(self) -> Node:
        if mixed := re.search(r"[0-9] ?[½¼¾⅓⅔]", self.text):
            raise self.refusal(f"`{mixed[0]}` may be a sum or a product; write `+` or `*` in it")
        text = _RAISED.sub(_as_power, self.text)
        text = re.sub(r"\s", " ", text.translate(_AS_ON_PAPER))
        self.check_brackets(text)
        if _SPACED_ROW.search(text):
            raise self.refusal("it may be a list or a difference; add commas, or a space after the minus sign")
        try:
            body = ast.parse(" ".join(self.tokens(text)), mode="eval").body
        except SyntaxError:
            raise self.refusal("look for a missing operator, operand or comma") from None
        except (RecursionError, MemoryError):
            raise limits.FORMULA_DEPTH.refusal() from None
        return self.convert(body, 0)

    def check_brackets(self, text: str) -> None:
        levels = [""]
        for piece in re.split(r"([()\[\]])", text):
            if piece in ("(", "["):
                limits.NESTING.enforce(len(levels))
                levels.append(piece)
            elif piece in (")", "]"):
                if len(levels) == 1 or levels[-1][0] + piece not in ("()", "[]"):
                    raise self.refusal("its brackets do not match")
                literals.refuse_decimal_commas(levels.pop())
                levels[-1] += "_"
            else:
                levels[-1] += piece
        if len(levels) > 1:
            raise self.refusal("a bracket is never closed")
        if tight := literals.TIGHT_COMMA.search(levels[0]):
            raise literals.decimal_comma(tight[0])

    def placeholder(self, kind: str, text: str) -> str:
        self.words[name := f"{kind}_{len(self.words)}"] = text
        return name

    def tokens(self, text: str) -> Iterator[str]:
        last, last_kind, before_operand = "", "", ""
        openers: list[str] = []
        for match in _TOKEN.finditer(text):
            token, kind = match[0].strip(), match.lastgroup
            if token == ":" and re.search(r"[\w)\]] *\[[^][]*$", text[: match.start()]):
                kind = "sign"
            if kind is None:
                raise self.refusal(f"{quoted(token)} has no meaning in one; {_HINTS.get(token, 'remove it')}")
            after_factor = last_kind == "number" or last == ")" or last in self.factors
            if after_factor and (kind == "name" or token in ("(", "√")):
                if before_operand in ("/", "^", "√"):
                    raise self.refusal(f"it is unclear how far the `{before_operand}` reaches; add brackets or `*`")
                yield "*"
                last, last_kind = "*", "sign"
            if token in ("(", "["):
                is_suffix = last_kind == "name" or last == "]"
                openers.append(before_operand if is_suffix else last)
            elif token in (")", "]"):
                before_operand = openers.pop()
            elif kind != "sign":
                before_operand = last
            if token == "√":
                yield self.placeholder("name", "sqrt")
            elif kind == "sign":
                yield _IN_PYTHON.get(token, token)
            else:
                yield f"({self.placeholder(kind, token)})" if last == "√" else self.placeholder(kind, token)
            last, last_kind = token, kind

    def convert(self, node: ast.expr, depth: int) -> Node:
        limits.FORMULA_DEPTH.enforce(depth)

        def inner(*nodes: ast.expr) -> tuple[Node, ...]:
            return tuple(self.convert(item, depth + 1) for item in nodes)

        match node:
            case ast.Name(name) if name.startswith("name"):
                return Address((Segment(self.words[name]),))
            case ast.Name(name) if digits := literals.read_digits(self.words[name]):
                return Literal(digits)
            case ast.UnaryOp(ast.UAdd(), operand):
                return inner(operand)[0]
            case ast.UnaryOp(ast.USub(), operand):
                return _negated(*inner(operand))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return Operation(_OPERATORS[type(operator)], *inner(left, right))
            case ast.Compare(left, [operator, *more], [right, *rest]):
                first = Operation(_OPERATORS[type(operator)], *inner(left, right))
                return Operation("and", first, *inner(ast.Compare(right, more, rest))) if more else first
            case ast.List(items) | ast.Tuple(items) if items:
                return Listing(inner(*items))
            case ast.Call(ast.Name(name), arguments, []) if name.startswith("name"):
                return Call(self.words[name], inner(*arguments))
            case ast.Subscript(operand, index):
                indices = inner(*index.elts) if isinstance(index, ast.Tuple) else inner(index)
                return _indexed(inner(operand)[0], indices)
            case ast.Slice(first, last, None):
                return Slice(*(inner(end)[0] if end else None for end in (first, last)))
            case ast.Attribute(operand, name) if name.startswith("name"):
                if isinstance(head := inner(operand)[0], Address):
                    return replace(head, segments=(*head.segments, Segment(self.words[name])))
        raise self.refusal("only numbers, names, + - * / ^, brackets, comparisons and the listed functions may be used")


def _as_power(raised: re.Match[str]) -> str:
    """x²y is x^(2)*y."""
    power = f"^({raised[1].translate(SUPERSCRIPTS)})"
    return f"{power}*" if raised[2] else power


def _negated(node: Node) -> Node:
    if isinstance(node, Literal) and (digits := literals.read_digits("-" + node.digits.text)):
        return replace(node, digits=digits)
    return Negation(node)


def _indexed(node: Node, indices: tuple[Node, ...]) -> Node:
    if isinstance(node, Address) and not any(isinstance(index, Slice) for index in indices):
        *path, (name, earlier) = node.segments
        return replace(node, segments=(*path, Segment(name, earlier + indices)))
    return Pick(node, indices)
