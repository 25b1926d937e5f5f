"""Tree to one line of Unicode, for a terminal."""

import re

from ae_cli.render.maths.building import NOTHING, outermost, single
from ae_cli.render.maths.symbols import CHARACTERS, ENVIRONMENTS, MARKS, SPACES, Symbol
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
)

_RAISED = dict(zip("0123456789+−()⊤T′∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀᵀ′*", strict=True))
_LOWERED = dict(zip("0123456789ij,", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ,", strict=True))


def _enclosed(maths: Maths) -> str:
    text = to_text(maths)
    is_bracketed = isinstance(single(maths), (Fenced, Array)) or outermost(maths) == [CHARACTERS[")"]]
    is_whole = is_bracketed or not re.search(r"[ /⋅]|(?<=.)−|^[0-9.]+[^0-9.]", text)
    return text if is_whole else f"({text})"


def _script(maths: Maths | None, small: dict[str, str], mark: str) -> str:
    if maths is None:
        return ""
    text = to_text(maths).replace(" ", "")
    return "".join(map(small.__getitem__, text)) if set(text) <= set(small) else mark + _enclosed(maths)


def _is_followed_by_a_factor(rest: tuple[Maths, ...]) -> bool:
    """On one line, 1/2 x could be read as 1/(2x)."""
    following = next((item for item in rest if not isinstance(item, Space) and item != NOTHING), None)
    if isinstance(following, Symbol):
        return following.role not in ("binary", "relation", "close", "comma") and following.char not in "|‖"
    return following is not None


def _row(items: tuple[Maths, ...]) -> str:
    text, previous = "", None
    for position, item in enumerate(items):
        piece, role = to_text(item), item.role if isinstance(item, Symbol) else ""
        if role == "relation" or (role == "binary" and not is_sign(previous)):
            piece = f" {piece} "
        elif role == "comma":
            piece += " "
        elif isinstance(item, Fraction) and _is_followed_by_a_factor(items[position + 1 :]):
            piece = f"({piece})"
        elif previous is not None and not is_sign(previous) and role != "close":
            is_large = isinstance(previous, (Scripts, Symbol)) and "∑" in to_text(previous)
            apart = is_operator(item) or is_large or (is_operator(previous) and not piece.startswith("("))
            if apart or isinstance(previous, Fraction) or isinstance(item, Fraction) or "_" in text[-6:]:
                piece = f" {piece}"
        text, previous = text + piece, item
    return re.sub(" +", " ", text).strip()


def to_text(maths: Maths) -> str:
    match maths:
        case Symbol(char):
            return char
        case Row(items):
            return _row(items)
        case Words(text):
            return text
        case Space(command):
            return " " if SPACES[command] > 0 else ""
        case Fraction(top, bottom, "binom"):
            return f"C({to_text(top)}, {to_text(bottom)})"
        case Fraction(top, bottom):
            below = _enclosed(bottom)
            is_product = isinstance(bottom, Row) and len(bottom.items) > 1 and below[:1] not in "(∂‖"
            return f"{_enclosed(top)}/{f'({below})' if is_product else below}"
        case Root(body, degree):
            under = _enclosed(body) if isinstance(body, Symbol) else f"({to_text(body)})"
            return f"{_script(degree, _RAISED, '')}√{under}"
        case Scripts(base, below, above):
            return to_text(base) + _script(below, _LOWERED, "_") + _script(above, _RAISED, "^")
        case Styled("phantom"):
            return " "
        case Styled("cancel", body):
            return "".join(char + "\N{COMBINING LONG STROKE OVERLAY}" for char in to_text(body))
        case Styled(command, body):
            return to_text(body) + (MARKS[command].combining if command in MARKS else "")
        case Fenced(left, body, right):
            return left + to_text(body) + right
        case Array(environment, rows, _):
            left, right, _ = ENVIRONMENTS[environment]
            gap = " " if environment in ("aligned", "cases") else ", "
            return left + "; ".join(gap.join(map(to_text, row)) for row in rows) + right
