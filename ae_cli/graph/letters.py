"""The one place that turns a reference to a quantity into its letter."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ae_cli.formula import syntax
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Literal, Node, Operation, Pick
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.references import SLOT, Symbol, name_of, notation_of, with_indices
from ae_cli.graph.typesetting import FormulaWriter, authors_name, is_words, letter
from ae_cli.render.maths import building
from ae_cli.render.maths.building import COMMA, NOTHING, THIN, bracketed, joined, row, scripted, text
from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.symbols import CHARACTERS, COMMANDS
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Fraction, Maths, Scripts, Space, Styled, Words

_ACCENTS = ("hat", "bar", "tilde", "check")
_MARKS_ABOVE: dict[str, Maths] = {"best": COMMANDS["star"], "new": text("new"), "prime": COMMANDS["prime"]}
_RELATIONS = {"=": "=", "<-": r"\gets"}
_RELATION = re.compile(" (=|<-) ")
_WITHOUT_BRACKETS = {"trace": r"\operatorname{tr}", "rank": r"\operatorname{rank}", "tan": r"\tan", "ln": r"\ln"}
_WITHOUT_BRACKETS |= {"log2": r"\log_2", "log10": r"\log_{10}"}


class _Lettered(NamedTuple):
    """A letter that can still take more scripts."""

    base: Maths
    below: tuple[Maths, ...] = ()
    above: tuple[Maths, ...] = ()

    @property
    def maths(self) -> Maths:
        if not (self.below or self.above):
            return self.base
        below, above = joined(self.below, COMMA), row(*self.above)
        return scripted(self.base, below if self.below else None, above if self.above else None)


class Letters:
    def __init__(self, catalogue: Catalogue, chosen: Mapping[str, str], parts: Mapping[str, str] | None = None) -> None:
        """`chosen` has LaTeX in place of some quantities' own symbols, and `parts` the label of each part."""
        self._catalogue, self._chosen, self.parts = catalogue, chosen, parts or {}
        self._written: dict[tuple[str, bool], Maths] = {}

    def of(self, symbol: Symbol) -> Maths:
        notation = notation_of(symbol)
        if not notation.name:
            return NOTHING
        maths = authors_name(notation.name) if notation.is_authors else self.formula(notation.name)
        if notation.picks:
            is_crowded = any(isinstance(each, Scripts | Fraction) for each in building.descendants(maths))
            picks = joined((letter(str(pick)) for pick in notation.picks), COMMA)
            maths = scripted(bracketed(maths) if is_crowded else maths, picks)
        label = self.parts.get(notation.part)
        return row(maths, Space(" "), text(f"in ({label})")) if label else maths

    def is_spelled_out(self, symbol: Symbol) -> bool:
        """Whether the symbol is only words, which would repeat the phrase beside it."""
        first = building.first_of(self.of(symbol))
        return notation_of(symbol).is_authors or (isinstance(first, Words) and is_words(first) and first.text.islower())

    def formula(self, formula: str, is_displayed: bool = False) -> Maths:
        """It may be a chain, as in `a = b = c`."""
        if (formula, is_displayed) not in self._written:
            write, pieces = _SymbolWriter(self, is_displayed), _RELATION.split(formula)
            parts = [read_maths(_RELATIONS[each]) if each in _RELATIONS else write(parse(each)) for each in pieces]
            self._written[formula, is_displayed] = row(*parts) if parts[1:] else parts[0]
        return self._written[formula, is_displayed]

    def in_words(self, sentence: str) -> str:
        """With its mathematics as plain text."""
        return SLOT.sub(lambda slot: to_text(self.formula(slot[1])), sentence)

    def lettered(self, node: Node, defining: str = "") -> _Lettered:
        """Within a quantity's own symbol, which is that of `defining`, its name is only a letter or words."""
        match node:
            case Address() if name_of(node) != defining and (found := self._catalogue.referred_to(node)):
                letters = found.quantity.index_letters
                own = dict.fromkeys(letters, "") | dict(zip(letters, map(syntax.source, found.indices), strict=False))
                return self._indexed(self._of_a_quantity(name_of(node), found.quantity.letter, own), found.picks)
            case Address(segments):
                return self._indexed(_Lettered(letter(segments[-1].name)), segments[-1].indices)
            case Pick(operand, indices):
                return self._indexed(self.lettered(operand, defining), indices)
            case Operation("^", base, Literal() as power):
                inner = self.lettered(base)
                return inner._replace(above=(*inner.above, letter(power.digits.text)))
            case Call(accent, (operand,)) if accent in _ACCENTS:
                inner = self.lettered(operand)
                return inner._replace(base=Styled(accent, inner.base))
            case Call("stacked", (operand,)):
                inner = self.lettered(operand)
                return inner._replace(base=_capital(inner.base))
            case Call("literal", (Address(segments),)):
                return _Lettered(letter(segments[0].name))
        return _Lettered(_SymbolWriter(self, is_displayed=False)(node))

    def _of_a_quantity(self, name: str, symbol: str, indices: Mapping[str, str]) -> _Lettered:
        node = parse(symbol)
        if name not in self._chosen:
            return self.lettered(with_indices(node, indices), name)
        its_own = [each for each in syntax.children(node) if set(map(name_of, syntax.addresses(each))) & set(indices)]
        placed = with_indices(Pick(node, tuple(its_own)), indices)
        maths = building.single(read_maths(self._chosen[name]))
        chosen = _Lettered(maths)
        if isinstance(maths, Scripts):
            chosen = _Lettered(maths.base, (maths.below,) if maths.below else (), (maths.above,) if maths.above else ())
        return self._indexed(chosen, placed.indices if isinstance(placed, Pick) else ())

    def _indexed(self, symbol: _Lettered, indices: Sequence[Node]) -> _Lettered:
        below, above = list(symbol.below), list(symbol.above)
        for index in indices:
            match index:
                case Call("layer" | "step", (which,)):
                    above.append(bracketed(self._index(which)))
                case Call("point" | "entry", which):
                    below.append(building.single(row(*map(self._index, which))))
                case _ if (name := syntax.bare_name(index) or "") in _MARKS_ABOVE:
                    above.append(_MARKS_ABOVE[name])
                case _:
                    below.append(self._index(index))
        return _Lettered(symbol.base, tuple(below), tuple(above))

    def _index(self, node: Node) -> Maths:
        return COMMANDS["infty"] if syntax.bare_name(node) == "inf" else building.single(self.lettered(node).maths)


def _capital(maths: Maths) -> Maths:
    """The matrix whose rows are those vectors."""
    small = to_text(maths)
    return letter(small.upper()) if len(small) == 1 and small.isascii() else maths


class _SymbolWriter(FormulaWriter):
    """It knows the signs that are shown but never evaluated. In a line of text it sets a formula close and low."""

    def __init__(self, letters: Letters, is_displayed: bool) -> None:
        super().__init__(lambda address: letters.lettered(address).maths, gap=THIN if is_displayed else NOTHING)
        self._letters, self._is_displayed = letters, is_displayed

    def __call__(self, node: Node) -> Maths:
        is_a_letter = isinstance(node, Call) and node.function in (*_ACCENTS, "stacked", "literal")
        return self._letters.lettered(node).maths if is_a_letter or isinstance(node, Pick) else super().__call__(node)

    def quotient(self, above: Node, below: Node) -> Maths:
        if self._is_displayed:
            return super().quotient(above, below)
        return row(self.factor(above), CHARACTERS["/"], self.whole(below))

    def call(self, name: str, arguments: tuple[Node, ...]) -> Maths:
        match name, arguments:
            case "gradient", (of, by):
                return Fraction(row(COMMANDS["partial"], self(of)), row(COMMANDS["partial"], self(by)), "frac")
            case "sum_of", (term, *over):
                sign = scripted(COMMANDS["sum"], joined(map(self, over), COMMA)) if over else COMMANDS["sum"]
                return row(sign, self.factor(term))
            case "expected", (term,):
                return row(read_maths(r"\mathbb{E}"), building.bracketed(self(term), "["))
            case "indicator", (condition,):
                return building.bracketed(self(condition), "[")
            case "log_density", (point, *given):
                return row(read_maths(r"\log p"), bracketed(joined(map(self, (point, *given)), COMMANDS["mid"])))
            case "divergence", (first, second):
                between = row(self(first), THIN, COMMANDS["|"], THIN, self(second))
                return row(self._letters.formula("kl"), bracketed(between))
            case "normal", _:
                return row(letter("N"), building.as_tuple(map(self, arguments)))
            case "entry_at", _:
                return row(text("entry "), building.as_tuple(map(self, arguments)))
            case "bold", (body,):
                return Styled("mathbf", self(body))
            case _, (Address() | Operation("^", Address(), _) as operand,) if name in _WITHOUT_BRACKETS:
                return row(read_maths(_WITHOUT_BRACKETS[name]), self(operand))
        return super().call(name, arguments)
