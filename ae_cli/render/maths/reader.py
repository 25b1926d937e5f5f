"""LaTeX to tree."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

from ae_cli.render.maths import symbols, synonyms
from ae_cli.render.maths.building import bracketed, descendants, first_of, row, scripted
from ae_cli.render.maths.macros import Macros
from ae_cli.render.maths.symbols import CHARACTERS, COMMANDS, ENVIRONMENTS, Symbol
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Array, Fenced, Fraction, Maths, Root, Row, Scripts, Space, Styled, Words
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted, suggestion

_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|\ue010[0-9]+\ue011|\S)", re.DOTALL)
MARKER = re.compile("\ue010([0-9]+)\ue011")
_LONE_MARKER = re.compile(rf"\s*(?:(?:\\(?:math[a-z]+|boldsymbol|bm))?\{{\s*)?{MARKER.pattern}(?:\s*\}})?")
_NUMBER = re.compile(r"[0-9]*(?:\.[0-9]+)?")
_ENDS = ("}", "&", "\\\\", "\\right", "\\end", "")
_SLANTED = re.compile("var(Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega)")
_BETWEEN = {"\\over": "frac", "\\choose": "binom"}
_ARROWS = {"xrightarrow": "longrightarrow", "xleftarrow": "longleftarrow"}
_LENGTH = re.compile(r"\s*(-?[0-9]*\.?[0-9]+)\s*(em|ex|pt|mu|mm|cm|in)\s*")
_EMS = {"em": 1, "ex": 0.43, "pt": 0.1, "mu": 1 / 18, "mm": 0.28, "cm": 2.8, "in": 7.2}
_MOST_QUADS = 8
_SPACED = Space(":")
_MATHS_IN_TEXT = re.compile(r"(\$|\\\(|\ue010[0-9]+\ue011)|\\.")
_FENCES = "()[]{}|‖⟨⟩⌈⌉⌊⌋"
_MOST_COLUMNS = 40
# A name this short is a course's own, not a misspelling.
_LONGEST_INITIALS = 3


Placer: TypeAlias = Callable[[Maths | None, Maths, Maths | None, bool], Maths]
"""Sets an inserted value between its neighbours, given whether it is raised to a power."""


_NO_MACROS = Macros({})


@lru_cache(maxsize=20_000)
def read_maths(latex: str) -> Maths:
    return read_with_inserts(latex, (), lambda before, value, after, is_raised: value)


def read_with_inserts(latex: str, inserts: Sequence[Maths], place: Placer, macros: Macros = _NO_MACROS) -> Maths:
    """`marker(n)` in the LaTeX stands for the nth of `inserts`."""
    latex = macros.expanded(_without_comments(unicodedata.normalize("NFC", latex)))
    reader = _Reader(latex, inserts, place)
    rows = reader.rows(0, columns="&" in latex and "\\\\" in latex)
    reader.expect("")
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    return reader.array("aligned" if "&" in latex else "gathered", rows)


def marker(number: int) -> str:
    return f"\ue010{number}\ue011"


def _without_comments(latex: str) -> str:
    """A % straight after a number, or with nothing after it, can only be meant as a per cent sign."""

    def settled(match: re.Match[str]) -> str:
        if match[0].startswith("\\"):
            return match[0]
        before, rest, is_last_line = latex[: match.start()], match[0][1:], match.end() == len(latex)
        if re.search(r"[0-9\ue011]\}?$", before) or (is_last_line and not rest.strip()):
            return "\\%" + _without_comments(rest)
        if is_last_line and not re.fullmatch(r"[^\W\d_]+(?:[\s,.;:'-]+[^\W_]+)*[\s.!?]*", rest.strip()):
            cause = "`%` starts a comment, which would hide the rest; write `\\%`, or end the line after the comment"
            raise InputError(f"the mathematics {quoted(latex)} cannot be rendered: {cause}")
        return ""

    return re.sub(r"\\.|%.*", settled, latex) if "%" in latex else latex


def _as_an_operator(body: Maths, kind: str) -> Maths:
    """A word is one. Anything else stays as it is."""
    leaves = [each for each in descendants(body) if not isinstance(each, (Row, Styled))]
    is_a_word = all(
        isinstance(each, (Words, Space)) or (isinstance(each, Symbol) and each.char.isascii()) for each in leaves
    )
    return Words(to_text(body), kind) if is_a_word and len(to_text(body)) > 1 else body


def _inner(lines: Iterable[int], count: int) -> tuple[int, ...]:
    return tuple(sorted({line for line in lines if 0 < line < count}))


class _Reader:
    def __init__(self, latex: str, inserts: Sequence[Maths], place: Placer) -> None:
        self.latex, self.at, self.inserts, self.place = latex, 0, inserts, place

    def inserted(self, token: str) -> Maths | None:
        match = MARKER.fullmatch(token)
        return self.inserts[int(match[1])] if match and int(match[1]) < len(self.inserts) else None

    def refusal(self, cause: str) -> InputError:
        return InputError(f"the mathematics {quoted(MARKER.sub('…', self.latex))} cannot be rendered: {cause}")

    def peek(self) -> str:
        match = _TOKEN.match(self.latex, self.at)
        return match[1] if match else ""

    def take(self) -> str:
        match = _TOKEN.match(self.latex, self.at)
        self.at = match.end() if match else len(self.latex)
        return match[1] if match else ""

    def expect(self, wanted: str) -> None:
        if (found := self.take()) != wanted:
            raise self.refusal(
                f"{quoted(wanted)} is missing; add it" if wanted else f"remove the stray {quoted(found)}"
            )

    def rows(self, depth: int, columns: bool, rules: list[int] | None = None) -> list[list[Maths]]:
        """Each row that has a line above it is added to `rules`."""
        rows = [[self.row(depth, columns)]]
        while self.peek() in ("&", "\\\\"):
            if self.take() == "\\\\":
                rows.append([])
                self.bracketed(r"\*?(?:\s*\[-?[0-9. ]+(?:pt|em|ex|mm|cm|in)\])?")
                if rules is not None and self.peek() == "\\hline":
                    rules.append(len(rows) - 1)
            rows[-1].append(self.row(depth, columns))
        return rows[:-1] if len(rows) > 1 and rows[-1] == [Row(())] else rows

    def bracketed(self, pattern: str) -> str | None:
        match = re.compile(pattern).match(self.latex, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else None

    def row(self, depth: int, columns: bool = False, until: str = "") -> Maths:
        limits.NESTING.enforce(depth)
        items: list[Maths] = []
        values: dict[int, Maths] = {}
        tag: list[Maths] = []
        while ((token := self.peek()) not in _ENDS or (token == "&" and not columns)) and token != until:
            if token in ("^", "_", "'"):
                items.append(self.scripted(items.pop() if items else Row(()), depth))
                continue
            if token in _BETWEEN:
                self.take()
                top = self.as_row(items, values)
                return Row((Fraction(top, self.row(depth + 1, columns, until), _BETWEEN[token]),))
            if token[1:] in synonyms.SWITCHES and token[0] == "\\":
                self.take()
                items.append(Styled(synonyms.SWITCHES[token[1:]], self.row(depth + 1, columns, until)))
                continue
            if token == "\\tag":
                self.take()
                is_bare = self.bracketed(r"\*")
                words = self.text_with_maths("text", depth)
                tag = [Space("qquad"), words if is_bare else bracketed(words)]
                continue
            start = self.at
            if (item := self.atom(depth)) is not None:
                if _LONE_MARKER.fullmatch(self.latex, start, self.at):
                    values[len(items)] = item
                items.append(item)
        return self.as_row(items + tag, values)

    def as_row(self, items: list[Maths], values: dict[int, Maths]) -> Maths:
        if values:
            return row(*self.with_values_placed(items, values))
        return items[0] if len(items) == 1 and not isinstance(items[0], (Scripts, Fraction)) else Row(tuple(items))

    def with_values_placed(self, items: list[Maths], values: dict[int, Maths]) -> list[Maths]:
        """From the right, so that of two values side by side it is the second that gets the brackets."""
        placed = [item if at in values else Row((item,)) for at, item in enumerate(items)]
        for at, value in reversed(values.items()):
            before = next((each for each in reversed(row(*placed[:at]).items) if not isinstance(each, Space)), None)
            after, item = first_of(row(*placed[at + 1 :])), items[at]
            if item is value or not isinstance(item, Scripts):
                placed[at] = self.place(before, value, after, False)
            else:
                placed[at] = scripted(self.place(before, value, after, item.above is not None), item.below, item.above)
        return placed

    def scripted(self, base: Maths, depth: int) -> Scripts:
        scripts: dict[str, Maths] = {}
        primes: tuple[Maths, ...] = ()
        while (token := self.peek()) in ("^", "_", "'"):
            self.take()
            if token == "'":
                primes += (COMMANDS["prime"],)
            elif token in scripts:
                raise self.refusal(f"two `{token}` follow each other; put braces round the first")
            else:
                scripts[token] = self.argument(depth, token)
        above = Row((*primes, *([scripts["^"]] if "^" in scripts else []))) if primes else scripts.get("^")
        return Scripts(base, scripts.get("_"), above)

    def argument(self, depth: int, of: str) -> Maths:
        limits.NESTING.enforce(depth)
        item = None if self.peek() in (*_ENDS, "^", "_") else self.atom(depth + 1, whole_number=False)
        if item is None:
            raise self.refusal(f"{quoted(of)} needs something after it; add that, or write `\\_` for an underscore")
        return item

    def atom(self, depth: int, whole_number: bool = True) -> Maths | None:
        token = self.take()
        if MARKER.fullmatch(token):
            return self.inserted(token)
        if token == "{":
            body = self.row(depth + 1)
            self.expect("}")
            return Row((body,)) if isinstance(body, Symbol) and body.role == "comma" else body
        if token.startswith("\\") and len(token) > 1:
            return self.command(synonyms.OTHER_NAMES.get(token[1:], token[1:]), depth)
        if token in "0123456789":
            return Symbol(token + ((whole_number and self.bracketed(_NUMBER.pattern)) or ""), "number")
        if token in ("\\", "\N{REPLACEMENT CHARACTER}"):
            raise self.refusal("it has a stray backslash or control character; in YAML, put LaTeX in single quotes")
        if token == "~":
            return Space(" ")
        return (
            Symbol(token, "letter")
            if token.isascii() and token.isalpha()
            else CHARACTERS.get(token) or Words(token, "text")
        )

    def braced(self) -> str:
        self.expect("{")
        start, level = self.at, 1
        for match in re.compile(r"\\.|[{}]", re.DOTALL).finditer(self.latex, start):
            level += {"{": 1, "}": -1}.get(match[0], 0)
            if not level:
                self.at = match.end()
                return self.latex[start : match.start()]
        raise self.refusal("`}` is missing; add it")

    def as_words(self, raw: str) -> str:
        raw = re.sub(
            r"\\(?:rm|bf|it|sf|tt|sc|small|tiny|scriptsize|xspace|emph|(?:math|text)(?:rm|sf|bf|it))\b ?", "", raw
        )
        if command := re.search(r"\\[A-Za-z]+", re.sub(r"\\[^A-Za-z]", "", raw)):
            raise self.refusal(f"{quoted(command[0])} cannot stand in text; close the text before it")
        spaced = re.sub(r"\\[,;]|(?<!\\)~", " ", raw)
        return re.sub(r"\s+", " ", re.sub(r"\\(.)|[{}]", lambda match: match[1] or "", spaced))

    def text(self) -> str:
        return self.as_words(self.braced())

    def text_with_maths(self, kind: str, depth: int) -> Maths:
        raw, bold_count = re.subn(r"\\boldmath\b\s*", "", self.braced())
        inner, items = _Reader(raw, self.inserts, self.place), list[Maths]()
        while match := next((each for each in _MATHS_IN_TEXT.finditer(inner.latex, inner.at) if each[1]), None):
            items.append(Words(self.as_words(inner.latex[inner.at : match.start()]), kind))
            inner.at = match.end()
            if MARKER.fullmatch(match[1]):
                items.append(self.inserted(match[1]) or Row(()))
                continue
            closer = "$" if match[1] == "$" else "\\)"
            maths = inner.row(depth + 1, until=closer)
            items.append(Styled("boldsymbol", maths) if bold_count else maths)
            inner.expect(closer)
        last = Words(self.as_words(inner.latex[inner.at :]), kind)
        return Row(tuple(item for item in (*items, last) if item != Words("", kind))) if items else last

    def fence(self) -> str:
        token = self.take()
        symbol = COMMANDS.get(token[1:]) if token.startswith("\\") else None
        char = symbol.char if symbol else {"<": "⟨", ">": "⟩", ".": ""}.get(token, token)
        if char not in _FENCES or not token:
            raise self.refusal("`\\left` and `\\right` each need a bracket after them")
        return char

    def command(self, name: str, depth: int) -> Maths | None:
        def argument() -> Maths:
            return self.argument(depth, "\\" + name)

        if name in COMMANDS or name in symbols.SPACES:
            return COMMANDS.get(name) or Space(name)
        if name in symbols.OPERATORS or name in symbols.OPERATORS_WITH_LIMITS:
            return Words(name, "operator" if name in symbols.OPERATORS else "limits")
        if name in symbols.MARKS or name in symbols.FONTS or name in ("boxed", "phantom", "cancel"):
            return Styled(name, argument())
        if name in synonyms.TEXTS:
            return self.text_with_maths(synonyms.TEXTS[name], depth)
        if name in synonyms.AS_THEIR_ARGUMENT:
            return argument()
        if slanted := _SLANTED.fullmatch(name):
            return Styled("mathit", COMMANDS[slanted[1]])
        if name.startswith("up") and name[2:] in COMMANDS:
            return Styled("mathrm", COMMANDS[name[2:]])
        match name:
            case "frac" | "tfrac" | "dfrac" | "binom":
                return Fraction(argument(), argument(), name)
            case "operatorname":
                kind = "limits" if self.bracketed(r"\*") else "operator"
                return Words(self.text(), kind)
            case "overset" | "underset":
                script, base = argument(), argument()
                below, above = (None, script) if name == "overset" else (script, None)
                return Row((Scripts(base, below, above, is_stacked=True),))
            case "sqrt":
                degree = self.optional(depth)
                return Root(argument(), degree)
            case "left":
                left, body = self.fence(), self.row(depth + 1)
                self.expect("\\right")
                return Fenced(left, body, self.fence())
            case "textcolor":
                self.braced()
                return argument()
            case "mathop":
                return _as_an_operator(argument(), "operator" if self.peek() == "\\nolimits" else "limits")
            case "mathbin" | "mathrel":
                body = argument()
                is_spaced = isinstance(body, Symbol) and body.role in ("binary", "relation")
                return body if is_spaced else Row((_SPACED, body, _SPACED))
            case "xrightarrow" | "xleftarrow":
                below, arrow = self.optional(depth), COMMANDS[_ARROWS[name]]
                under = arrow if below is None else Scripts(arrow, below, None, is_stacked=True)
                return Row((_SPACED, Scripts(under, None, argument(), is_stacked=True), _SPACED))
            case "substack":
                self.expect("{")
                rows = self.rows(depth + 1, columns=False)
                self.expect("}")
                return self.array("smallmatrix", rows)
            case "hspace":
                self.bracketed(r"\*")
                return self.space(self.braced())
            case "kern" | "mkern":
                return self.space(self.bracketed(_LENGTH.pattern) or "")
            case "coloneqq":
                return Row((_SPACED, Row((CHARACTERS[":"],)), Row((CHARACTERS["="],)), _SPACED))
            case "begin":
                return self.environment(depth)
            case "bmod":
                return Row((_SPACED, Words("mod", "text"), _SPACED))
            case "pmod":
                return row(Space("enspace"), bracketed(row(Words("mod", "text"), _SPACED, argument())))
            case "not":
                return self.negated(argument())
            case "ref" | "eqref":
                raise self.refusal("equations are not numbered here; give one a `\\tag{1}`, and write (1) for it")
        if synonyms.SIZED.fullmatch(name):
            fence = self.fence() if self.peek() in (".", "<", ">") else ""
            return CHARACTERS[fence] if fence else None
        if name in synonyms.IGNORED_WITH_AN_ARGUMENT:
            self.braced()
        if name in synonyms.IGNORED_WITH_AN_ARGUMENT or synonyms.IGNORED.fullmatch(name):
            return None
        known = [
            "\\" + each for each in (*COMMANDS, *symbols.MARKS, *symbols.FONTS, *symbols.OPERATORS, "frac", "sqrt")
        ]
        hint = suggestion("\\" + name, known, "") if len(name) > _LONGEST_INITIALS else ""
        hint = f"{hint} If it is your own, define it under `macros`" if hint else "define it under `macros`"
        raise self.refusal(f"the command {quoted(chr(92) + name)} is not known; {hint}")

    def negated(self, relation: Maths) -> Symbol:
        if not isinstance(relation, Symbol) or relation.role != "relation":
            raise self.refusal("`\\not` needs a relation after it, as in `\\not\\perp`")
        struck = unicodedata.normalize("NFC", relation.char + "\N{COMBINING LONG SOLIDUS OVERLAY}")
        after = f"\\{relation.command}" if relation.command else relation.char
        return CHARACTERS.get(struck) or Symbol(struck, "relation", f"not{after} ")

    def optional(self, depth: int) -> Maths | None:
        if not self.bracketed(r"\s*\["):
            return None
        body = self.row(depth + 1, until="]")
        self.expect("]")
        return body

    def space(self, length: str) -> Maths:
        """The nearest that the named spaces come to it."""
        if not (match := _LENGTH.fullmatch(length)):
            raise self.refusal(f"{quoted(length)} is not a length such as 1em or 5mm")
        ems = float(match[1]) * _EMS[match[2]]
        if ems > symbols.SPACES["quad"]:
            return Row((Space("quad"),) * round(min(ems, _MOST_QUADS)))
        return Space(min(symbols.SPACES, key=lambda name: abs(symbols.SPACES[name] - ems)))

    def environment(self, depth: int) -> Array:
        written = self.text()
        name = synonyms.OTHER_ENVIRONMENTS.get(written.rstrip("*"), written.rstrip("*"))
        if name not in ENVIRONMENTS:
            raise self.refusal(f"the environment {quoted(written)} is not known; use one such as bmatrix or aligned")
        columns = self.columns(written, name)
        rules: list[int] = []
        rows = self.rows(depth + 1, columns=True, rules=rules)
        self.expect("\\end")
        if self.text() != written:
            raise self.refusal(f"`\\end{{{written}}}` is missing; add it")
        if written.startswith("eqnarray"):
            rows = [[cells[0], row(Row((Row(()),)), *cells[1:])] for cells in rows]
        array = self.array(name, rows, columns.replace("|", ""))
        if name != "array":
            return array
        bars = accumulate(map(len, columns.split("|")[:-1]))
        return array._replace(bars=_inner(bars, len(array.alignment)), rules=_inner(rules, len(rows)))

    def columns(self, written: str, name: str) -> str:
        """Takes an environment's options. Those of its columns are `l`, `c`, `r` and `|`."""
        if written.endswith("matrix*"):
            return (self.bracketed(r"\[[lcr]\]") or "").strip("[]")
        if name in ("aligned", "gathered", "array"):
            self.bracketed(r"\s*\[[tbc]\]")
        if written.startswith(("alignat", "alignedat")):
            self.braced()
        return re.sub("[^lcr|]", "", self.text()) if name == "array" else ""

    def array(self, name: str, rows: list[list[Maths]], alignment: str = "") -> Array:
        width = max(map(len, rows))
        if width > (most := {"cases": 2, "gathered": 1}.get(name, _MOST_COLUMNS)):
            raise self.refusal(f"{name} has room for {most} columns; remove an `&`")
        padded = tuple((*row, *[Row(())] * (width - len(row))) for row in rows)
        return Array(name, padded, ((alignment or ENVIRONMENTS[name][2]) * width)[:width])
