"""A side that is wholly numbers, as each formula that it could mean."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ae_cli.formula import syntax
from ae_cli.formula.literals import read_digits
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Call, Listing, Literal, Negation, Node, Operation
from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.symbols import Symbol
from ae_cli.render.maths.tree import Array, Fenced, Fraction, Maths, Root, Row, Scripts, Space, Styled, Words
from ae_cli.support.errors import InputError

_LONGEST_SIDE = 2_000
_LARGEST_FACTORIAL = 500
_MOST_READINGS = 12

_SPACE = r"(?:\s|\\[,;:! ]|~)"
_WORDS = r"\\(?:text[a-z]{0,6}|mbox|mathrm|unit)\s*\{(?:[^{}]|\{[^{}]*\})*\}"
_UNIT = re.compile(rf"(?<=[0-9}})\]%])(?:{_SPACE}*(?:[/.]|\\cdot)?{_SPACE}*{_WORDS}(?:\^\{{?-?[0-9]\}}?)?)++{_SPACE}*$")
_HAS_A_LETTER = re.compile(r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]+\})?|\\[A-Za-z]+|\\.|(?P<letter>[A-DF-SU-Za-df-z])")
_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:(?:\{,\}|,\\!|\\,|,)[0-9]{3}(?![0-9]))+")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9])\{,\}(?=[0-9])")
_MAY_BE_NO_PRODUCT = re.compile(
    r"^\\pi$|\\pi ?\([0-9]+\)(?!\^)|^[0-9]+\.[0-9]*\([0-9]+\)\.?$|^\([0-9]+ ?\\times ?[0-9]+\)$"
)
"""π may be a variable or a function, 0.1(6) a repeating decimal, and (3 × 4) a shape."""
_AS_TEX_TAKES_IT = (
    (re.compile(r"(?<![0-9])\.(?=[0-9])"), "0."),
    (re.compile(r"(?<=[0-9])[eE]([-+]?[0-9]+)"), r"\\times 10^{\1}"),
    (re.compile(r"\\\$|\.$"), ""),
    (re.compile(r"(?<!\\)%"), r"\\%"),
    (re.compile(r"([0-9]+\s*\\[td]?frac\{[0-9]+\}\{[0-9]+\})(?=\s*\\%)"), r"(\1)"),
)
_FUNCTIONS = {"ln": "ln", "exp": "exp", "sin": "sin", "cos": "cos", "tan": "tan", "tanh": "tanh", "arctan": "atan"}
_FUNCTIONS |= {"det": "det", "min": "min", "max": "max", "log": "log", "lg": "log"}
_FENCES = {"(": ")", "[": "]", "⌊": "⌋", "⌈": "⌉", "|": "|", "‖": "‖", "⟨": "⟩"}
_WITHIN = {"⌊": "floor", "⌈": "ceil", "‖": "norm"}
_MATRICES = {"matrix": "", "array": "", "smallmatrix": "", "pmatrix": "", "bmatrix": "", "vmatrix": "det"}
_TIMES = {"⋅", "×", "∗"}
_PLAIN_STYLES = {"boxed", "mathbf", "mathrm", "boldsymbol", "underline", "cancel", "mathit", "mathsf", "underbrace"}
_ONE, _DEGREE, _HUNDRED = parse("1"), parse("pi / 180"), parse("100")


class _Unread(Exception):
    pass


class Readings(NamedTuple):
    """The likeliest first."""

    nodes: list[Node]
    unit: str = ""
    is_doubtful: bool = False
    """Whether it may mean something else again, so that it cannot be called wrong."""


def _flat(maths: Maths) -> Iterator[Maths]:
    """Braces round an operand hold it together, and those round one mark do nothing."""
    for item in maths.items if isinstance(maths, Row) else (maths,):
        if isinstance(item, Styled) and item.command in _PLAIN_STYLES:
            yield from _flat(item.body)
        elif isinstance(item, Row) and len(item.items) < 2:
            yield from _flat(item)
        elif not isinstance(item, Space) and item != Words("", "text"):
            yield item


def _char(item: Maths | None) -> str:
    base = item.base if isinstance(item, Scripts) else item
    return base.char if isinstance(base, Symbol) else ""


def _literal(text: str) -> Node:
    if not (digits := read_digits(text)):
        raise _Unread
    return Literal(digits)


def _whole(node: Node) -> int:
    if not (isinstance(node, Literal) and node.digits.is_whole and 0 <= node.digits.value.value <= _LARGEST_FACTORIAL):
        raise _Unread
    return int(node.digits.value.value)


def _counted(number: int) -> Node:
    """As an operation, so that it is not taken for a value that may be rounded."""
    return Operation("*", _literal(str(number)), _ONE)


class _Reader:
    """Where notation has two meanings it takes the one in `choices`, and notes in `met` that there were others."""

    def __init__(self, choices: dict[str, int]) -> None:
        self.choices, self.met, self.is_doubtful = choices, dict[str, int](), False
        self.items: list[Maths] = []
        self.closer = ""

    def choose(self, doubt: str, count: int = 2) -> int:
        self.met[doubt] = count
        return self.choices.get(doubt, 0)

    def whole(self, maths: Maths) -> Node:
        outer = self.items, self.closer
        self.items, self.closer = [*_flat(maths)][::-1], ""
        node = self._list()
        if self.items:
            raise _Unread
        self.items, self.closer = outer
        return node

    def _next(self) -> str:
        return _char(self.items[-1]) if self.items else ""

    def _takes(self, *chars: str) -> str:
        is_there = self.items and isinstance(self.items[-1], Symbol) and self._next() in chars
        return _char(self.items.pop()) if is_there else ""

    def _list(self) -> Node:
        entries = [self._sum()]
        while self._takes(","):
            entries.append(self._sum())
        return Listing(tuple(entries)) if entries[1:] else entries[0]

    def _sum(self) -> Node:
        node = self._product()
        while sign := self._takes("+", "−"):
            node = Operation(sign.replace("−", "-"), node, self._product())
            self.is_doubtful |= "pi" in (syntax.bare_name(node.left), syntax.bare_name(node.right))
        return node

    def _signed(self, is_a_divisor: bool = False) -> Node:
        if sign := self._takes("−", "+"):
            operand = self._signed(is_a_divisor)
            if sign == "−" and isinstance(operand, Literal) and operand.digits.text[0] != "-":
                return _literal(f"-{operand.digits.text}")
            return Negation(operand) if sign == "−" else operand
        node = self._factor()
        while self._starts_a_factor() and not (is_a_divisor and self.choose("1/2π")):
            node = self._beside(node)
        return node

    def _product(self) -> Node:
        node = self._signed()
        while True:
            if sign := self._takes("/", "÷"):
                node = Operation("/", node, self._signed(is_a_divisor=True))
                node = Call("floor", (node,)) if sign == "÷" and self.choose("remainder") else node
            elif sign := self._takes(*_TIMES):
                node = self._times(node, self._signed(), sign)
            elif self._starts_a_factor():
                node = self._beside(node)
            else:
                return node

    def _times(self, left: Node, right: Node, sign: str = "") -> Node:
        if isinstance(left, Listing) and isinstance(right, Listing):
            are_vectors = all(
                len(each.items) == 1 or all(len(syntax.children(it)) < 2 for it in each.items) for each in (left, right)
            )
            is_flat = not isinstance(left.items[0], Listing)
            if sign == "⋅" and are_vectors and (is_flat or len(left.items) == len(right.items)):
                return Call("dot", (left, right))
            if sign == "∗" or (are_vectors and (sign == "×" or is_flat)):
                raise _Unread
        return Operation("*", left, right)

    def _beside(self, left: Node) -> Node:
        is_a_fraction, is_a_number = isinstance(self.items[-1], Fraction), self._next()[:1].isdigit()
        right = self._factor()
        if is_a_number and isinstance(left, Literal):
            raise _Unread
        is_plain = isinstance(right, Operation) and all(
            isinstance(each, Literal) for each in (left, right.left, right.right)
        )
        return (
            Operation("+", left, right)
            if is_a_fraction and is_plain and not self.choose("2½")
            else self._times(left, right)
        )

    def _starts_a_factor(self) -> bool:
        char = self._next()
        return bool(self.items) and (
            not char or char[0].isdigit() or char in "eπ" or (char in _FENCES and char != self.closer)
        )

    def _factor(self) -> Node:
        if not self.items:
            raise _Unread
        item = self.items.pop()
        base, scripts = (item.base, item) if isinstance(item, Scripts) else (item, None)
        if isinstance(base, Words):
            return self._function(base, scripts)
        if isinstance(base, Symbol) and base.char in _FENCES and not scripts:
            node, scripts = self._bracketed(base.char)
        elif isinstance(base, Symbol) and base.char == "e":
            power = self.whole(scripts.above) if scripts and scripts.above and not scripts.below else _ONE
            self.is_doubtful |= isinstance(power, Literal) and power.digits.text in ("1", "2")
            return Call("exp", (power,))
        else:
            node = self._atom(base)
        return self._after(self._raised(node, scripts) if scripts else node)

    def _after(self, node: Node) -> Node:
        if self._takes("!"):
            return self._after(_counted(math.factorial(_whole(node))))
        if self._takes("%"):
            self.is_doubtful |= self._starts_a_factor()  # A remainder, as programs write it.
            as_a_share = (
                _literal(f"{node.digits.text}%") if isinstance(node, Literal) else Operation("/", node, _HUNDRED)
            )
            return node if self.choose("%") else as_a_share
        if isinstance(node, Literal) and "." in node.digits.text and self._takes("…", "⋯"):
            return _literal(f"{node.digits.text}...")
        return node

    def _bracketed(self, opener: str) -> tuple[Node, Scripts | None]:
        outer, self.closer = self.closer, _FENCES[opener]
        node = self._list()
        if self._next() != self.closer:
            raise _Unread
        closer, self.closer = self.items.pop(), outer
        scripts = closer if isinstance(closer, Scripts) else None
        if scripts and opener == "‖" and _char(scripts.below) in ("2", "F"):
            scripts = scripts._replace(below=None) if scripts.above else None
        return self._within(opener, node), scripts

    def _within(self, opener: str, node: Node) -> Node:
        if opener == "|":
            is_a_matrix = isinstance(node, Listing) and len(syntax.children(node.items[0])) > 1
            return Call("det" if is_a_matrix else "norm", (node,))
        if opener not in _FENCES or (
            opener == "⟨" and any(isinstance(each, Listing) for each in syntax.children(node))
        ):
            raise _Unread
        self.is_doubtful |= opener == "[" and isinstance(node, Literal)
        return Call(_WITHIN[opener], (node,)) if opener in _WITHIN else node

    def _atom(self, maths: Maths) -> Node:
        match maths:
            case Symbol(char, "number"):
                self.is_doubtful |= bool(re.match("0[0-9]", char))
                return _literal(char)
            case Symbol("π"):
                return parse("pi")
            case Fraction(top, bottom, "binom"):
                self.is_doubtful |= _whole(self.whole(top)) < _whole(self.whole(bottom))
                return _counted(math.comb(_whole(self.whole(top)), _whole(self.whole(bottom))))
            case Fraction(top, bottom):
                return Operation("/", self.whole(top), self.whole(bottom))
            case Root(body, None):
                return Call("sqrt", (self.whole(body),))
            case Root(body, degree) if degree:
                return Operation("^", self.whole(body), Operation("/", _ONE, self.whole(degree)))
            case Fenced(left, body, right) if _FENCES.get(left) == right:
                return self._within(left, self.whole(body))
            case Array(name, rows, _, ()) if name in _MATRICES:
                matrix = Listing(tuple(Listing(tuple(map(self.whole, cells))) for cells in rows))
                return Call("det", (matrix,)) if _MATRICES[name] else matrix
            case Row(items) if items:
                return self.whole(maths)
            case Styled(command, body) if command in _PLAIN_STYLES:
                return self.whole(body)
        raise _Unread

    def _raised(self, node: Node, scripts: Scripts) -> Node:
        if scripts.below or not scripts.above or scripts.is_stacked:
            raise _Unread
        marks = "".join(each.text if isinstance(each, Words) else _char(each) for each in _flat(scripts.above))
        if marks in ("T", "⊤", "⊺") and isinstance(node, Listing):
            return Call("transpose", (node,)) if isinstance(node.items[0], Listing) else node
        if marks == "∘":
            return node if self.choose("°") else Operation("*", node, _DEGREE)
        return Operation("^", node, self.whole(scripts.above))

    def _function(self, name: Words, scripts: Scripts | None) -> Node:
        if name.text not in _FUNCTIONS or (scripts and scripts.below and name.text != "log"):
            raise _Unread
        function, argument = _FUNCTIONS[name.text], self._argument()
        if function in ("sin", "cos", "tan") and "°" not in self.met and self.choose("degrees"):
            argument = Operation("*", argument, _DEGREE)
        node: Node = Call(function, (argument,))
        if function == "log":
            base = self.whole(scripts.below) if scripts and scripts.below else None
            bare = ("ln", "log2", "log10")[0 if base else self.choose("log", 3)]
            node = Operation("/", Call("ln", (argument,)), Call("ln", (base,))) if base else Call(bare, (argument,))
        if not (scripts and scripts.above):
            return node
        if syntax.source(power := self.whole(scripts.above)) == "-1":
            raise _Unread
        return Operation("^", node, power)

    def _argument(self) -> Node:
        """Without brackets, it may reach over a factor or a slash."""
        last = self.items[-1] if self.items else None
        if self._next() in ("(", "[") or isinstance(last, Fenced):
            return self._factor_before_a_power()
        self.is_doubtful |= isinstance(last, Scripts) and isinstance(last.base, Fenced)
        node = self._factor()
        while self.items and not isinstance(self.items[-1], (Words, Scripts)) and self._starts_a_factor():
            node = node if self.choose("reach") else self._beside(node)
            if self.choices.get("reach"):
                break
        if self._next() in ("/", *_TIMES) and self.choose("slash"):
            node = Operation("/" if self._takes("/", *_TIMES) == "/" else "*", node, self._signed(is_a_divisor=True))
        return node

    def _factor_before_a_power(self) -> Node:
        """The square in ln(2)² may be of either."""
        node = self._factor()
        self.is_doubtful |= isinstance(node, Operation) and node.operator == "^"
        return node


def _spellings(latex: str) -> Iterator[tuple[str, bool]]:
    """With its commas as thousands, and as decimal commas; each with whether it is in doubt."""
    for pattern, replacement in _AS_TEX_TAKES_IT:
        latex = pattern.sub(replacement, latex)
    grouped = _THOUSANDS.sub(lambda number: re.sub("[^0-9]", "", number[0]), latex)
    is_in_a_list = grouped != latex and bool(re.search(r"[(\[][^)\]]*[0-9],[0-9]{3}", latex))
    has_a_loose_comma = bool(re.search("[0-9],[0-9]", grouped)) and not re.search(r"[(\[]|\\langle", grouped)
    yield (
        _DECIMAL_COMMA.sub(".", grouped.replace(",", ".") if has_a_loose_comma else grouped),
        is_in_a_list or has_a_loose_comma,
    )
    if grouped != latex:
        yield (latex if is_in_a_list else re.sub(r"\{,\}|,", ".", latex)), False


@lru_cache(maxsize=50_000)
def readings_of(latex: str) -> Readings | None:
    """None if it has a letter, or anything else that is not arithmetic."""
    if len(latex) > _LONGEST_SIDE or not re.search(r"[0-9]|\\pi", latex):
        return None
    unit = _UNIT.search(latex) if "\\" in latex else None
    latex = latex[: unit.start()] if unit else latex
    if any(match["letter"] for match in _HAS_A_LETTER.finditer(latex)):
        return None
    nodes, is_doubtful = [], bool(_MAY_BE_NO_PRODUCT.search(latex.strip()))
    for spelling, is_in_doubt in _spellings(latex):
        try:
            maths, first = read_maths(spelling), _Reader({})
            nodes.append(first.whole(maths))
            others = [dict(zip(first.met, each, strict=True)) for each in product(*map(range, first.met.values()))]
            nodes += [_Reader(choices).whole(maths) for choices in others[1:_MOST_READINGS]]
            is_doubtful |= is_in_doubt or first.is_doubtful
        except (_Unread, InputError, RecursionError):
            break
    words = re.sub(r"\\[a-z]+|[\s{}~]|\\[,;:! ]", "", unit[0]) if unit else ""
    return Readings(nodes, words, is_doubtful) if nodes else None
