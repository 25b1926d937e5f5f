"""The brackets that a value needs where it is put into an author's text, as in (−3)² or 2 − (x + 1)."""

import re

from ae_cli.render.maths import building
from ae_cli.render.maths.building import MINUS, is_a_sum, is_negative, outermost, role_of, starts_like_a_number
from ae_cli.render.maths.symbols import CHARACTERS, COMMANDS, Symbol
from ae_cli.render.maths.tree import Fenced, Fraction, Maths, Root, Scripts, Styled, is_operator

_TIMES = [COMMANDS[name] for name in ("cdot", "times", "ast", "odot")]
_OVER = [CHARACTERS["/"], COMMANDS["div"]]
_LESS = [MINUS, COMMANDS["pm"], COMMANDS["mp"]]
_RAISES = re.compile(r" ?(?:\^|\*\*[0-9(]|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ])")
_AFTER_AN_OPERATOR = re.compile(r"[0-9)\ue011] ?[-+−*×·/^] ?$")
_AFTER_A_SLASH = re.compile(r"[0-9)\ue011] ?/ ?$")
_BEFORE_A_FACTOR = re.compile(r" ?[*×·/] ?[0-9(]")


def _is_whole(value: Maths) -> bool:
    """Whether a power after it is a power of all of it."""
    items = outermost(value)
    if len(items) != 1 or isinstance(items[0], (Fraction, Root)):
        return False
    return not (isinstance(items[0], Scripts) and items[0].above)


def _is_a_factor(item: Maths | None, side: str) -> bool:
    """`side` is the kind of bracket that a factor turns towards the value."""
    if item is None:
        return False
    base = item.base if isinstance(item, Scripts) else item
    if isinstance(base, Symbol):
        return base.role in ("letter", "number", side)
    return is_operator(item) or isinstance(base, (Fenced, Fraction, Root, Styled))


def in_mathematics(before: Maths | None, value: Maths, after: Maths | None, is_raised: bool) -> Maths:
    """The value, in brackets if its neighbours call for them."""
    bare = value.body if isinstance(value, Styled) else value
    return building.bracketed(value) if _needs_brackets(before, bare, after, is_raised) else value


def _needs_brackets(before: Maths | None, value: Maths, after: Maths | None, is_raised: bool) -> bool:
    if (is_raised or after == CHARACTERS["!"]) and not _is_whole(value):
        return True
    if before in _OVER:
        return len(outermost(value)) > 1 or isinstance(building.first_of(value), Fraction)
    meets_a_number = isinstance(before, Symbol) and before.role == "number" and starts_like_a_number(value)
    if meets_a_number or (role_of(after) == "number" and not is_raised):
        return True
    if before in _TIMES or before in _LESS or _is_a_factor(before, "close"):
        return is_negative(value) or is_a_sum(value)
    if before == CHARACTERS["+"] and is_negative(value):
        return True
    return is_a_sum(value) and (after in _TIMES or after in _OVER or _is_a_factor(after, "open"))


def needs_brackets_in_text(before: str, value: Maths, after: str) -> bool:
    """Outside mathematics a letter beside the value is a word, and a hyphen may be one."""
    if _RAISES.match(after):
        return not _is_whole(value)
    if before[-1:].isdigit():
        return is_negative(value) or starts_like_a_number(value)
    if _AFTER_A_SLASH.search(before[-4:]):
        return not _is_whole(value)
    if _AFTER_AN_OPERATOR.search(before[-4:]):
        return is_negative(value) or is_a_sum(value)
    return is_a_sum(value) and _BEFORE_A_FACTOR.match(after) is not None
