"""The one place that turns a reference to a quantity into its letter."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ae_cli.formula import syntax
from ae_cli.formula.compiled import POINT
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Literal, Node, Operation, Pick, Segment, name_of
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.patterns import INDEX_KINDS, Patterns
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.references import RELATION, SLOT, Symbol, notation_of, with_indices
from ae_cli.graph.setup import PATTERNS, Lettering
from ae_cli.graph.shapes import ANY_VALUE
from ae_cli.graph.typesetting import FormulaWriter, authors_name, is_words, letter
from ae_cli.render.maths import building
from ae_cli.render.maths.building import COMMA, NOTHING, THIN, bracketed, joined, row, scripted, text
from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.symbols import CHARACTERS, COMMANDS, FONTS, MARKS
from ae_cli.render.maths.symbols import Symbol as MathsSymbol
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Fraction, Maths, Scripts, Space, Styled, Words

_ACCENTS = ("hat", "bar", "tilde", "check")
_MARKS_ABOVE: dict[str, Maths] = {"best": COMMANDS["star"], "new": text("new"), "prime": COMMANDS["prime"]}
_RELATIONS = {"=": "=", "<-": r"\gets"}
_WITHOUT_BRACKETS = {"trace": r"\operatorname{tr}", "rank": r"\operatorname{rank}", "tan": r"\tan", "ln": r"\ln"}
_WITHOUT_BRACKETS |= {"log2": r"\log_2", "log10": r"\log_{10}"}


# No rule uses these, so a built-in letter that is taken can become one of them.
_SPARE_CAPITALS = ("F", "Phi", "Psi", "Gamma", "Omega", "Theta", "Xi", "Upsilon", "O")
_SPARE_SMALL = ("xi", "zeta", "chi", "psi", "phi", "upsilon", "vartheta", "varrho", "varpi", "iota")
_FAMILIAR_SPARES = 5
_INDEX_LETTERS = (*"ijkt", POINT)
_AUTHOR = "the author"


class _Lettered(NamedTuple):
    """A letter that can still take more scripts."""

    base: Maths
    below: tuple[Maths, ...] = ()
    above: tuple[Maths, ...] = ()
    after: tuple[Maths, ...] = ()
    accents: tuple[str, ...] = ()
    kind: str = ""
    """`vector` or `matrix`, until an entry is picked."""


def _head(quantity: Quantity[Any], catalogue: Catalogue) -> tuple[str, Sequence[Node]] | None:
    """Its own letter with its indices, unless its symbol is made of another quantity's."""
    match parse(quantity.symbol) if quantity.symbol else None:
        case Address((Segment(name, indices),)) if name == quantity.name or name not in catalogue.by_bare_name:
            return name, indices
        case Call("literal", (Address((Segment(name),)),)):
            return name, ()
    return None


def _derived_form(node: Node) -> tuple[str, str] | None:
    """What a gradient is by, or what stands at a step. Working writes these out, and not by a quantity's name."""
    match node:
        case Call("gradient", (_, Address() as by)):
            return "gradient", name_of(by)
        case Address(segments) if any(isinstance(it, Call) and it.function == "step" for it in segments[-1].indices):
            return "step", name_of(node)
    return None


class Letters:
    def __init__(self, catalogue: Catalogue, lettering: Lettering, parts: tuple[tuple[str, str], ...] = ()) -> None:
        """`parts` has the label of each part."""
        self._catalogue, self.parts = catalogue, dict(parts)
        self._chosen = {each.name: each.latex for each in lettering.chosen}
        self.patterns = Patterns(self._chosen)
        self._written: dict[tuple[str, bool], Maths] = {}
        self._spares: dict[tuple[str, str], Maths] = {}
        self._symbols = dict(lettering.symbols)
        self._owners: dict[str, str] = {}
        chosen = ((name, catalogue.by_bare_name[name]) for name in self._chosen.keys() & catalogue.by_bare_name.keys())
        self._derived = {
            form: name for name, each in chosen if each.symbol and (form := _derived_form(parse(each.symbol)))
        }
        self._claim_letters(lettering)

    def _claim_letters(self, lettering: Lettering) -> None:
        """The course's come first, then the author's, then those of the quantities that the problem names."""
        by_name = self._catalogue.by_bare_name
        topics = {each.family.name for name, each in by_name.items() if name.split(".")[0] in lettering.present}
        absent = self._catalogue.subject.apart - topics
        for each in sorted(lettering.chosen):
            if each.name not in PATTERNS and by_name[each.bare_name].family.name not in absent:
                self._owners.setdefault(spelling := to_text(read_maths(each.latex)), each.bare_name)
                # A σ² of the course's takes σ too, unless it is by nature the square of another quantity.
                if each.name in lettering.present and _head(by_name[each.name], self._catalogue):
                    self._owners.setdefault(spelling.removesuffix("²"), each.name)
        for name, stands_for in lettering.authors:
            self._owners.setdefault(to_text(authors_name(name)), stands_for or _AUTHOR)
        for name, quantity in by_name.items():
            is_present = set(name.split(".")) <= lettering.present and name not in (*self._chosen, *self._symbols)
            if is_present and (head := _head(quantity, self._catalogue)):
                self._owners.setdefault(self._spelling(*head), name)

    def _spelling(self, name: str, indices: Sequence[Node]) -> str:
        """With the scripts that are part of the symbol, and none that counts."""
        fixed = [each for each in indices if (syntax.bare_name(each) or POINT) not in _INDEX_LETTERS]
        return to_text(self._maths(self._indexed(_Lettered(letter(name)), fixed)))

    def _built_in(self, name: str, indices: Sequence[Node], owner: str) -> _Lettered:
        """It gives way if the letter is another's. One of the working's own has no `owner`."""
        # The working's own letter is the same one with a quantity's index and without, as in m and m_E.
        fixed = [each for each in indices if owner or syntax.bare_name(each) not in self._catalogue.by_bare_name]
        spelling, base = self._spelling(name, fixed), letter(name)
        is_free = self._catalogue.may_share_a_letter(self._owners.get(spelling, owner), owner)
        if not is_free and not isinstance(base, Words):
            base = self._spare(spelling, owner)
        return self._indexed(_Lettered(base), indices)

    def _spare(self, spelling: str, owner: str) -> Maths:
        if (spelling, owner) not in self._spares:
            names = _SPARE_CAPITALS if spelling[0].isupper() else _SPARE_SMALL
            # Where the search starts depends on the letter alone, so that a worksheet and its key agree.
            start = (ord(spelling[0]) + len(owner)) % _FAMILIAR_SPARES
            spares = [*map(letter, names[start:] + names[:start])]
            free = [each for each in spares if to_text(each) not in self._owners and each not in self._spares.values()]
            self._spares[spelling, owner] = free[0] if free else Styled("breve", spares[0])
        return self._spares[spelling, owner]

    def of(self, symbol: Symbol) -> Maths:
        notation = notation_of(symbol)
        if not notation.name:
            return NOTHING
        maths = authors_name(notation.name) if notation.is_authors else self.formula(notation.name)
        if notation.picks:
            is_crowded = any(isinstance(each, (Scripts, Fraction)) for each in building.descendants(maths))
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
            write, pieces = _SymbolWriter(self, is_displayed), RELATION.split(formula)
            parts = [read_maths(_RELATIONS[each]) if each in _RELATIONS else write(parse(each)) for each in pieces]
            self._written[formula, is_displayed] = row(*parts) if parts[1:] else parts[0]
        return self._written[formula, is_displayed]

    def in_words(self, sentence: str) -> str:
        """With its mathematics as plain text."""
        return SLOT.sub(lambda slot: to_text(self.formula(slot[1])), sentence)

    def symbol(self, node: Node) -> Maths:
        return self._maths(self._lettered(node))

    def chosen(self, name: str) -> Maths | None:
        return read_maths(self._chosen[name]) if name in self._chosen else None

    def is_renamed(self, node: Node) -> bool:
        """Whether it is a gradient or the like that the course has a letter for."""
        return _derived_form(node) in self._derived

    def _maths(self, symbol: _Lettered) -> Maths:
        is_in_a_font = isinstance(symbol.base, Styled) and symbol.base.command in FONTS
        maths = (
            symbol.base
            if is_in_a_font or isinstance(symbol.base, Words)
            else self.patterns.wrapped(symbol.kind, symbol.base)
        )
        for accent in symbol.accents:
            maths = Styled(accent, maths)
        if symbol.below or symbol.above:
            below, above = joined(symbol.below, COMMA), row(*symbol.above)
            maths = scripted(maths, below if symbol.below else None, above if symbol.above else None)
        return row(maths, *symbol.after) if symbol.after else maths

    def _lettered(self, node: Node, defining: str = "") -> _Lettered:
        """Within a quantity's own symbol, which is that of `defining`, its name is only a letter or words."""
        if self.is_renamed(node):
            return self._renamed(node)
        match node:
            case Address() if name_of(node) != defining and (found := self._catalogue.referred_to(node)):
                letters = found.quantity.index_letters
                own = dict.fromkeys(letters, "") | dict(zip(letters, map(syntax.source, found.indices), strict=False))
                return self._picked(self._of_a_quantity(name_of(node), own), found.quantity, found.picks)
            case Address(segments):
                return self._built_in(segments[-1].name, segments[-1].indices, defining)
            case Pick(Call("literal", (Address(segments),)), indices):
                return self._built_in(segments[0].name, indices, defining)
            case Call("literal", (Address(segments),)):
                return self._built_in(segments[0].name, (), defining)
            case Pick(operand, indices):
                return self._indexed(self._lettered(operand, defining), indices)
            case Operation("^", base, Literal() as power):
                inner = self._lettered(base)
                return inner._replace(above=(*inner.above, letter(power.digits.text)))
            case Call(accent, (operand,)) if accent in _ACCENTS:
                inner = self._lettered(operand)
                return inner._replace(accents=(*inner.accents, accent))
            case Call("stacked", (Address() as operand,)):
                return self._stacked(operand)
        return _Lettered(_SymbolWriter(self, is_displayed=False)(node))

    def _is_anothers(self, capital: Maths, small: Maths) -> bool:
        """The capital of the points is theirs too, and so is that of their reconstructions."""
        owner = self._owners.get(to_text(capital))
        if owner in self._catalogue.by_bare_name:
            return self._of_a_quantity(owner, {}).base != small
        return owner is not None

    def _stacked(self, vectors: Address) -> _Lettered:
        """The matrix of those vectors has their letter as a capital."""
        inner = self._lettered(vectors)
        capital = _capital(inner.base)
        if self._is_anothers(capital, inner.base):
            capital = self._spare(to_text(capital), name_of(vectors))
        return inner._replace(base=capital, kind="matrix")

    def _of_a_quantity(self, name: str, indices: Mapping[str, str]) -> _Lettered:
        quantity = self._catalogue.by_bare_name[name]
        if indices and (numbered := Key("", quantity, tuple(indices.values())).local_address) in self._chosen:
            return self._as_chosen(numbered, quantity.letter_kind)
        node = parse(self._symbols.get(name) or quantity.symbol or name)
        if name not in self._chosen:
            symbol = self._lettered(with_indices(node, indices), name)
            return (
                symbol._replace(kind=symbol.kind or quantity.letter_kind)
                if _head(quantity, self._catalogue)
                else symbol
            )
        counting = [each for each in syntax.children(node) if set(map(name_of, syntax.addresses(each))) & set(indices)]
        placed = with_indices(Pick(node, tuple(counting)), indices)
        return self._indexed(
            self._as_chosen(name, quantity.letter_kind), placed.indices if isinstance(placed, Pick) else ()
        )

    def _as_chosen(self, name: str, kind: str) -> _Lettered:
        maths = building.single(read_maths(self._chosen[name]))
        symbol = _Lettered(maths, kind=kind)
        if isinstance(maths, Scripts):
            below, above = ((each,) if each else () for each in (maths.below, maths.above))
            symbol = _Lettered(maths.base, below, above, kind=kind)
        if isinstance(symbol.base, Styled) and symbol.base.command in MARKS:
            symbol = symbol._replace(base=symbol.base.body, accents=(symbol.base.command,))
        return symbol if isinstance(symbol.base, (MathsSymbol, Styled)) else symbol._replace(kind="")

    def _renamed(self, node: Node) -> _Lettered:
        *path, last = syntax.addresses(node.arguments[1] if isinstance(node, Call) else node)[0].segments
        layers = [Call("layer", each.indices) for each in path if each.indices]
        form = _derived_form(node)
        assert form
        name = self._derived[form]
        return self._indexed(
            self._as_chosen(name, self._catalogue.by_bare_name[name].letter_kind), [*layers, *last.indices]
        )

    def _picked(self, symbol: _Lettered, quantity: Quantity[Any], picks: Sequence[Node]) -> _Lettered:
        """`i` counts the points, as does any pick from a list with an entry for each. One entry is no vector."""
        shape, indices = quantity.shape or ANY_VALUE, []
        for pick in picks:
            is_a_count = isinstance(pick, Literal) or syntax.bare_name(pick) in _INDEX_LETTERS
            is_a_row = syntax.bare_name(pick) in ("i", POINT) or not shape.has_a_row_for_each_point
            if is_a_count and is_a_row and shape.is_per_point:
                pick = Call("point", (pick,))
            elif (is_a_count and not quantity.is_ranked) or (isinstance(pick, Call) and pick.function == "entry"):
                symbol = symbol._replace(kind="")
            indices.append(pick)
        return self._indexed(symbol, indices)

    def _indexed(self, symbol: _Lettered, indices: Sequence[Node]) -> _Lettered:
        below, above, after = list(symbol.below), list(symbol.above), list(symbol.after)
        for index in indices:
            match index:
                case Call(kind, (which,)) if kind in INDEX_KINDS:
                    placed = self.patterns.placed(kind, self._index(which))
                    below, above, after = [*below, *placed.below], [*above, *placed.above], [*after, *placed.after]
                case Call("entry", which):
                    below.append(building.single(row(*map(self._index, which))))
                case _ if (name := syntax.bare_name(index) or "") in _MARKS_ABOVE:
                    above.append(_MARKS_ABOVE[name])
                case _:
                    below.append(self._index(index))
        return symbol._replace(below=tuple(below), above=tuple(above), after=tuple(after))

    def _index(self, node: Node) -> Maths:
        """A quantity in an index is only a name for it, so is neither bold nor indexed itself."""
        name = syntax.bare_name(node.arguments[0] if isinstance(node, Call) and node.function == "literal" else node)
        if name == "inf":
            return COMMANDS["infty"]
        if name and (isinstance(node, Call) or name not in self._catalogue.by_bare_name):
            return letter(name)
        return building.single(self._maths(self._lettered(node)._replace(kind="")))


def _capital(maths: Maths) -> Maths:
    if isinstance(maths, Styled):
        return maths._replace(body=_capital(building.single(maths.body)))
    if not isinstance(maths, MathsSymbol) or maths.role != "letter":
        return maths
    return COMMANDS.get(maths.command.capitalize(), maths) if maths.command else letter(maths.char.upper())


class _SymbolWriter(FormulaWriter):
    """It knows the signs that are shown but never evaluated. In a line of text it sets a formula close and low."""

    def __init__(self, letters: Letters, is_displayed: bool) -> None:
        super().__init__(letters.symbol, gap=THIN if is_displayed else NOTHING, signs=letters.patterns.signs)
        self._letters, self._is_displayed = letters, is_displayed

    def __call__(self, node: Node) -> Maths:
        is_a_letter = isinstance(node, Call) and node.function in (*_ACCENTS, "stacked", "literal")
        if is_a_letter or isinstance(node, Pick) or self._letters.is_renamed(node):
            return self._letters.symbol(node)
        return super().__call__(node)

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
                return row(self._letters.chosen("kl") or text("KL"), bracketed(between))
            case "distribution", (Address(segments),):
                return letter(segments[0].name)
            case "normal", _:
                return row(Styled("mathcal", letter("N")), building.as_tuple(map(self, arguments)))
            case "entry_at", _:
                return row(text("entry "), building.as_tuple(map(self, arguments)))
            case "bold", (body,):
                return Styled("mathbf", self(body))
            case _, (Address() | Operation("^", Address(), _) as operand,) if name in _WITHOUT_BRACKETS:
                return row(read_maths(_WITHOUT_BRACKETS[name]), self(operand))
        return super().call(name, arguments)


letters_for = lru_cache(maxsize=64)(Letters)
"""A class's variants share their letters, and so the formulas that have been set."""
