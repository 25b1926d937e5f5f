"""Finding chains of `=` and `≈` in notes. Where it is unclear how far a side reaches, the side is not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ae_cli.render.maths import symbols, synonyms
from ae_cli.render.maths.macros import Macros

_DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|aligned|IEEEeqnarray"
_FORMULA = re.compile(
    rf"\\begin\{{(?P<name>(?:{_DISPLAYS})\*?)\}}(?:(?:(?<=nat\}})|(?<=nat\*\}}))\{{[0-9]+\}})?"
    r"(?P<environment>(?s:(?!\\begin\{(?P=name)\}).){0,20000}?)\\end\{(?P=name)\}"
    r"|\\\[(?P<display>(?s:\\[^\[\]]|[^\\])*+)\\\]|\\\((?P<inline>(?s:\\[^()]|[^\\])*+)\\\)"
    r"|\$\$(?P<double>(?s:.{0,20000}?))\$\$"
    r"|\\.|\$(?P<single>(?:[^$\\\n]|\\.|\n(?![ \t]*\n)){1,2000}+)\$"
)
_DISPLAY_EDGE = re.compile(rf"\s*\\(begin|end)\{{(?:{_DISPLAYS})\*?\}}\s*")
_MAY_HAVE_A_LINK = re.compile(r"[=≈]|\\approx|\\simeq|\\doteq")
_TOKEN = re.compile(
    r"(?P<rows>\\(?:begin|end)\{(?:align|alignat|aligned|alignedat|split|gather|gathered|eqnarray|equation)\*?\}"
    r"(?:\[[tbc]\])?(?:\{[0-9]\})?)"
    r"|(?P<idle>\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag|displaystyle|textstyle|qedhere|pause)\b"
    r"|(?:&&?|\\q?quad)(?:\s|\\q?quad)*\(?\\text\{[^{}]*\}\)?(?=\s*(?:\\\\|\\end\b|\Z)))"
    r"|(?P<text>\\(?:text[a-z]{0,6}|mbox|hbox|intertext)\s*\{(?P<words>[^{}]*)\})"
    r"|(?P<open>\\begin\{[^{}]*\}|\\left\b\s*(?:\\[a-zA-Z]+|\\?.)|\\\{|\\l(?:angle|floor|ceil)\b|[{(\[])"
    r"|(?P<close>\\end\{[^{}]*\}|\\right\b\s*(?:\\[a-zA-Z]+|\\?.)|\\\}|\\r(?:angle|floor|ceil)\b|[})\]])"
    r"|(?P<row>\\\\\*?(?:\s*\[[^\]\n]{0,12}\])?)"
    r"|(?P<command>\\[A-Za-z]+|\\.)|(?P<mark>(?<=\s)!=|[=≈&;<>≤≥≠→⇒]|(?<![0-9]),|,(?![0-9])|\.(?=\s|$))",
    re.DOTALL,
)
_EQUAL, _ABOUT = {"="}, {"≈", r"\approx", r"\simeq", r"\doteq"}
_PARTING = {*";,<>≤≥≠→⇒", "!=", r"\cr", r"\newline"} | {
    f"\\{name}" for name, symbol in symbols.COMMANDS.items() if symbol.role == "relation" and symbol.char not in "∣:"
}
_GAPS = {r"\quad", r"\qquad"}
_JOINING_WORDS = re.compile(
    r"(?i)\s*[,.;]?\s*(and|or|so|if|for|where|when|then|thus|hence|since|with|but|while|i\.e\.|as|at|because|gives)\b"
)
_KNOWN = {
    *(*symbols.COMMANDS, *symbols.SPACES, *symbols.MARKS, *symbols.FONTS, *symbols.OPERATORS, *synonyms.OTHER_NAMES),
    *(*symbols.OPERATORS_WITH_LIMITS, "frac", "tfrac", "dfrac", "sqrt", "binom", "operatorname"),
}
_SPACE = r"(?:\s|\\[,;:! ]|\\q?quad\b|~|\{\})"
_OPERATOR = r"(?:[-+−*/×·]|\\(?:times|cdot|div)\b)"
_ENDS_IN_AN_OPERAND = re.compile(r"[\w})\]]\s*$")
_ENDS_OPEN = re.compile(rf"{_OPERATOR}{_SPACE}*$")
_GOES_ON = re.compile(
    rf"(?P<column>(?:{_SPACE}*&)*){_SPACE}*(?:(?P<relation>[=≈]|\\approx|\\simeq|\\doteq)|{_OPERATOR})"
)
_A_NEGATIVE_LEFT_SIDE = re.compile(r"\s*[-−](?:[^&=\\]|\\[^\\])+&\s*(?:[=≈]|\\approx)")
_AN_OPERATOR = re.compile(r"[\w)$] ?[+×] ?\Z")
_PERCENT = re.compile(r"(?:[ ~]|\\,)?(?:\\?%|per ?cent\b)")
_A_SCALE = re.compile(
    r"(?:</span>)?[\s~]{0,3}(?:thousand|[mb]illion|trillion|[kKMGT](?:[A-Z]\w*|i?[Bb]\w*)?\b|[kcmnµ][msg]\b)"
)
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_DRESS = (
    (re.compile(r"\\(?:SI|qty)\{([^{}]*)\}\{\\percent\}"), r"\1\\%"),
    (re.compile(r"\\(?:SI|qty)\{([^{}]*)\}\{([^{}]*)\}"), r"\1\\text{\2}"),
    (re.compile(r"\\[Bb]igg?[lrm]?(?![A-Za-z])\.?|\\h?phantom\{(?:[-+=]|\{\}=\{\})\}"), ""),
    (re.compile(r"(\\\\)\[[-0-9.]+ ?[a-z]{2}\]"), r"\1"),
    (re.compile(r"\\num\{([^{}]*)\}"), r"\1"),
    (re.compile(r"\\(?:alert(?:<[^<>]*>)?|(?:text)?color\{[^{}]*\})"), ""),
    (re.compile(rf"\\(?:under|over)brace({_BRACED})(?:[_^]{_BRACED})?"), r"\1"),
)
_NOT_ARITHMETIC = re.compile(r"mod\b|\\(?:oplus|equiv)\b")


class Formula(NamedTuple):
    latex: str
    start: int
    starts_in_the_text: bool
    """As in n/2 + $1 = 23$."""
    ending: str
    """As LaTeX, what the text goes on with in $2^{30} = 1.07$ billion, or $1/4 = 25$%."""


def _ending(text: str, at: int) -> str:
    if _PERCENT.match(text, at):
        return r"\%"
    return r"\text{scaled}" if _A_SCALE.match(text, at) else ""


def _with_plain_displays(text: str, macros: Macros) -> str:
    """For a course that opens and closes them with macros. Every character keeps its offset."""
    for name, macro in macros.by_name.items():
        if edge := _DISPLAY_EDGE.fullmatch("".join(macro.body)):
            bracket = r"\\[" if edge[1] == "begin" else r"\\]"
            text = re.sub(re.escape(name) + "(?![A-Za-z])", bracket + " " * (len(name) - 2), text)
    return text


def formulas_in(text: str, macros: Macros) -> Iterator[Formula]:
    text, at = _with_plain_displays(text, macros), 0
    while match := _FORMULA.search(text, at):
        kind, at = match.lastgroup, match.end()
        if kind == "single" and text[at : at + 1].isdigit() and match[kind][-1].isspace():
            at -= 1  # The first dollar sign is a price's, and so may the second be.
        elif kind:
            is_begun = _AN_OPERATOR.search(text, max(match.start() - 4, 0), match.start())
            yield Formula(match[kind], match.start(kind), bool(is_begun), _ending(text, at))


def undressed(latex: str) -> str:
    """Without the colours, sizes, labels and number formats that change no value."""
    for pattern, replacement in _DRESS if "\\" in latex else ():
        latex = pattern.sub(replacement, latex)
    return latex


def may_have_a_link(latex: str) -> bool:
    return bool(_MAY_HAVE_A_LINK.search(latex))


@dataclass
class Side:
    is_about: bool = False
    """Whether it comes after ≈."""
    start: int = -1
    pieces: list[str] = field(default_factory=list)
    is_unclear: bool = False
    """Whether it may be only a part of what was meant, or may be two things."""

    @property
    def latex(self) -> str:
        return "".join(self.pieces).strip()


class _Splitter:
    def __init__(self, latex: str) -> None:
        self.latex, self.depth = latex, 0
        self.chains: list[list[Side]] = [[Side()]]
        self.has_columns = self.row_has_a_relation = False
        self.indent_end = 0
        """Where a row that goes on from the one above begins in earnest."""

    @property
    def side(self) -> Side:
        return self.chains[-1][-1]

    def add(self, text: str, start: int) -> None:
        if self.side.start < 0 and text.strip():
            self.side.start = start + len(text) - len(text.lstrip())
        self.side.pieces.append(text)

    def part(self) -> None:
        self.chains.append([Side()])

    def _is_open(self) -> bool:
        return self.side.start < 0 or bool(_ENDS_OPEN.search(self.side.latex[-40:]))

    def split(self) -> list[list[Side]]:
        at = 0
        for token in _TOKEN.finditer(self.latex):
            self.add(self.latex[at : token.start()], at)
            at = token.end()
            self.depth += (token.lastgroup == "open") - (token.lastgroup == "close")
            if token.lastgroup == "idle":
                continue
            if self.depth < 0:
                self.side.is_unclear, self.depth = True, 0
            if self.depth or token.lastgroup == "close":
                self.add(token[0], token.start())
            else:
                self._at_the_top(token)
        self.add(self.latex[at:], at)
        return [chain for chain in self.chains if chain[1:]]

    def _at_the_top(self, token: re.Match[str]) -> None:
        sign, onward = token[0], _GOES_ON.match(self.latex, token.end())
        if sign in _EQUAL or sign in _ABOUT:
            self.chains[-1].append(Side(is_about=sign in _ABOUT))
            self.row_has_a_relation = True
        elif token["row"]:
            self._new_row(onward, token.end())
            self.row_has_a_relation = False
        elif sign == "&" and self._starts_a_column(onward):
            self.has_columns = True
            self.part()
        elif sign == "&" or sign in _GAPS:
            if not (self._is_open() or token.start() < self.indent_end or (onward and onward["relation"])):
                self.side.is_unclear |= bool(onward)
                self.has_columns |= sign == "&"
                self.part()
                self.side.is_unclear = bool(onward)
        elif token["rows"] or sign in _PARTING or sign == "." or _JOINING_WORDS.match(token["words"] or ""):
            self.part()
        else:
            is_unknown = token["command"] and sign[1:] not in _KNOWN
            self.side.is_unclear |= bool((is_unknown or token["text"]) and self._may_part_two_things(token))
            self.add(sign, token.start())

    def _starts_a_column(self, onward: re.Match[str] | None) -> bool:
        """After an equation that has ended, or before one whose left side is in the row above."""
        has_ended = self.row_has_a_relation and not self.chains[-1][1:] and self.side.start < 0
        return has_ended or bool(self.has_columns and onward and onward["column"])

    def _may_part_two_things(self, token: re.Match[str]) -> bool:
        """Between two operands, an unknown command may be a relation of the author's."""
        follows = re.match(
            r"\s*[^\s=&\\.,^/]|\s*\\(?!approx|\\|text|[,; ])", self.latex[token.end() : token.end() + 40]
        )
        return bool(follows and _ENDS_IN_AN_OPERAND.search(self.side.latex[-20:]))

    def _new_row(self, onward: re.Match[str] | None, at: int) -> None:
        is_plain = self._is_open() or (onward and (onward["relation"] or onward["column"]))
        if onward and onward[0].endswith("-") and self.side.latex.endswith("-"):
            self.side.pieces = [self.side.latex[:-1]]  # Some repeat the sign at which a line breaks.
        if not is_plain and self.row_has_a_relation and _A_NEGATIVE_LEFT_SIDE.match(self.latex, at):
            self.part()
        elif self.has_columns or not is_plain:
            is_unclear = bool(onward and not onward["relation"]) or bool(_ENDS_OPEN.search(self.side.latex[-40:]))
            self.side.is_unclear |= is_unclear
            self.part()
            self.side.is_unclear = is_unclear
        elif onward:
            self.indent_end = onward.end()


def chains_in(formula: Formula) -> list[list[Side]]:
    if _NOT_ARITHMETIC.search(formula.latex):
        return []
    splitter = _Splitter(formula.latex)
    splitter.side.is_unclear = formula.starts_in_the_text
    chains = splitter.split()
    splitter.side.pieces.append(formula.ending)
    return chains
