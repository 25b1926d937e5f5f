"""Tree to MathML Core."""

import unicodedata
from contextlib import suppress
from html import escape

from ae_cli.render.maths.symbols import ENVIRONMENTS, FONTS, MARKS, SPACES, Symbol
from ae_cli.render.maths.tree import (
    Array,
    Fenced,
    Fraction,
    Maths,
    Root,
    Row,
    Scripts,
    Space,
    Styled,
    Words,
    is_operator,
    is_sign,
    takes_limits,
)

_ALIGN = {"l": "left", "c": "center", "r": "right"}
_THIN = '<mspace width="0.17em"></mspace>'


def _in_font(char: str, font: str) -> str:
    """Browsers know no `mathvariant` but `normal`, so a font is a choice of character."""
    plain = unicodedata.name(char, "").replace("LATIN ", "").replace("GREEK ", "").replace("LETTER ", "")
    for name in (f"MATHEMATICAL {font} {plain}", f"{font} {plain}", f"MATHEMATICAL {font.split()[0]} {plain}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return char


def _symbol(symbol: Symbol, font: str | None, as_sign: bool = False) -> str:
    text = escape("".join(_in_font(char, font) for char in symbol.char) if font else symbol.char)
    match symbol.role:
        case "number":
            return f"<mn>{text}</mn>"
        case "letter" if font is None:
            return f"<mi>{text}</mi>"
        case "letter" | "plain":
            return f'<mi mathvariant="normal">{text}</mi>'
        case "open" | "close":
            return f'<mo stretchy="false" lspace="0" rspace="0">{text}</mo>'
    return f'<mo form="{"prefix" if as_sign or symbol.role == "large" else "infix"}">{text}</mo>'


def _fenced(left: str, body: str, right: str) -> str:
    opening = f'<mo form="prefix" stretchy="true">{left}</mo>' if left else ""
    closing = f'<mo form="postfix" stretchy="true">{right}</mo>' if right else ""
    return f"<mrow>{opening}{body}{closing}</mrow>"


def _row(items: tuple[Maths, ...], font: str | None) -> str:
    pieces, previous = [], None
    for item in items:
        opens = isinstance(item, Fenced) or (isinstance(item, Symbol) and item.role == "open")
        is_spaced = isinstance(item, Symbol) and item.role in ("binary", "relation", "close", "comma")
        if previous is not None and (
            (is_operator(previous) and not opens and not is_spaced) or (is_operator(item) and not is_sign(previous))
        ):
            pieces.append(_THIN)
        as_sign = isinstance(item, Symbol) and item.role == "binary" and is_sign(previous)
        pieces.append(_symbol(item, font, as_sign) if isinstance(item, Symbol) else to_mathml(item, font))
        previous = item
    return f"<mrow>{''.join(pieces)}</mrow>"


def to_mathml(maths: Maths, font: str | None = None) -> str:
    def inner(*children: Maths | None) -> str:
        return "".join(to_mathml(child, font) for child in children if child is not None)

    match maths:
        case Symbol():
            return _symbol(maths, font)
        case Row(items):
            return _row(items, font)
        case Words(text, "operator" | "limits"):
            return f'<mi mathvariant="normal">{escape(text)}</mi>'
        case Words(text, kind):
            # Not mtext, which MathML counts as space, so that a sign between two words would lose its own.
            return f'<mi mathvariant="normal" class="{kind}">{escape(text).replace(" ", "&#160;")}</mi>'
        case Space(command):
            return f'<mspace width="{max(SPACES[command], 0)}em"></mspace>'
        case Fraction(top, bottom, "binom"):
            return _fenced("(", f'<mfrac linethickness="0">{inner(top, bottom)}</mfrac>', ")")
        case Fraction(top, bottom, command):
            style = {"tfrac": ' displaystyle="false"', "dfrac": ' displaystyle="true"'}.get(command, "")
            return f"<mfrac{style}>{inner(top, bottom)}</mfrac>"
        case Root(body, degree):
            return f"<msqrt>{inner(body)}</msqrt>" if degree is None else f"<mroot>{inner(body, degree)}</mroot>"
        case Scripts(base, below, above, is_stacked):
            tags = ("under", "over") if is_stacked or takes_limits(base) else ("sub", "sup")
            tag = "m" + "".join(name for name, script in zip(tags, (below, above), strict=True) if script is not None)
            return f"<{tag}>{inner(base, below, above)}</{tag}>"
        case Styled("phantom", body):
            return f"<mphantom>{inner(body)}</mphantom>"
        case Styled("boxed" | "cancel" as command, body):
            return f'<mrow class="{command}">{inner(body)}</mrow>'
        case Styled(command, body) if command in FONTS:
            return to_mathml(body, FONTS[command][0])
        case Styled(command, body):
            mark, stretchy = MARKS[command], str(command.startswith(("wide", "over", "under"))).lower()
            tag, accent = ("munder", "accentunder") if mark.is_under else ("mover", "accent")
            return f'<{tag} {accent}="true">{inner(body)}<mo stretchy="{stretchy}">{mark.char}</mo></{tag}>'
        case Fenced(left, body, right):
            return _fenced(left, inner(body), right)
        case Array():
            return _table(maths, font)


def _table(array: Array, font: str | None) -> str:
    looks = [f"{_ALIGN[side]} bar" if at in array.bars else _ALIGN[side] for at, side in enumerate(array.alignment)]
    lines = ""
    for at, row in enumerate(array.rows):
        cells = (f'<mtd class="{look}">{to_mathml(cell, font)}</mtd>' for cell, look in zip(row, looks, strict=True))
        opening = '<mtr class="rule">' if at in array.rules else "<mtr>"
        lines += f"{opening}{''.join(cells)}</mtr>"
    left, right, _ = ENVIRONMENTS[array.environment]
    return _fenced(left, f'<mtable class="{array.environment}">{lines}</mtable>', right)
