"""Putting trees of mathematics together, and asking what they look like."""

from collections.abc import Iterable, Iterator, Sequence

from ae_cli.render.maths.symbols import CHARACTERS, COMMANDS, Symbol
from ae_cli.render.maths.tree import Array, Fenced, Fraction, Maths, Root, Row, Scripts, Space, Styled, Words

NOTHING = Row(())
THIN = Space(",")
MINUS = CHARACTERS["-"]
COMMA = CHARACTERS[","]
EQUALS = CHARACTERS["="]
APPROX = COMMANDS["approx"]
_SURELY_NARROW = 40
_BRACKETS = {left: (CHARACTERS[left], CHARACTERS[right]) for left, right in ("()", "[]")} | {
    COMMANDS[f"l{name}"].char: (COMMANDS[f"l{name}"], COMMANDS[f"r{name}"])
    for name in ("vert", "Vert", "floor", "ceil")
}


def items_of(maths: Maths) -> tuple[Maths, ...]:
    return maths.items if isinstance(maths, Row) else (maths,)


def row(*parts: Maths) -> Row:
    """The parts side by side, with no group round any of them."""
    return Row(tuple(item for part in parts for item in items_of(part)))


def single(maths: Maths) -> Maths:
    """A row of one item as that item."""
    return maths.items[0] if isinstance(maths, Row) and len(maths.items) == 1 else maths


def joined(parts: Iterable[Maths], *gap: Maths) -> Row:
    return row(*[item for at, part in enumerate(parts) for item in ((*gap, part) if at else (part,))])


def text(words: str) -> Words:
    return Words(words, "text")


def scripted(base: Maths, below: Maths | None = None, above: Maths | None = None) -> Row:
    """The scripts go on the base's last item, as they do in TeX."""
    *before, last = items_of(base) or (NOTHING,)
    if isinstance(last, Scripts) and not (below and last.below) and not (above and last.above):
        below, above = below or last.below, above or last.above
        last = last.base
    return Row((*before, Scripts(last, below and single(below), above and single(above))))


def descendants(maths: Maths | None) -> Iterator[Maths]:
    if maths is None:
        return
    yield maths
    children: Sequence[Maths | None] = ()
    match maths:
        case Row(items):
            children = items
        case Fraction(first, second, _) | Root(first, second):
            children = (first, second)
        case Scripts(base, below, above):
            children = (base, below, above)
        case Styled(_, body) | Fenced(_, body, _):
            children = (body,)
        case Array(_, rows, _):
            children = [cell for cells in rows for cell in cells]
    for child in children:
        yield from descendants(child)


def is_tall(maths: Maths) -> bool:
    return any(isinstance(each, (Fraction, Array, Root)) or role_of(each) == "large" for each in descendants(maths))


def has_a_matrix(maths: Maths) -> bool:
    return any(isinstance(each, Array) for each in descendants(maths))


def bracketed(maths: Maths, opening: str = "(") -> Row:
    left, right = _BRACKETS[opening]
    return row(Fenced(left.char, single(maths), right.char)) if is_tall(maths) else row(left, maths, right)


def as_tuple(entries: Iterable[Maths]) -> Row:
    return bracketed(joined(entries, COMMA, THIN))


def as_matrix(rows: Sequence[Sequence[Maths]]) -> Array:
    return Array("bmatrix", tuple(tuple(map(single, cells)) for cells in rows), "c" * len(rows[0]))


def role_of(maths: Maths | None) -> str:
    base = maths.base if isinstance(maths, Scripts) else maths
    return base.role if isinstance(base, Symbol) else ""


def outermost(maths: Maths) -> list[Maths]:
    """The items that stand in no bracket, but for spaces. A bracket is there as its closing item."""
    found: list[Maths] = []
    depth = 0
    for item in items_of(maths):
        depth += (role_of(item) == "open") - (role_of(item) == "close")
        if depth <= 0 and not isinstance(item, Space):
            found += outermost(item) if isinstance(item, Row) else [item]
    return found


def first_of(maths: Maths) -> Maths | None:
    """The first thing that is printed, less its scripts."""
    first: Maths | None = next((item for item in items_of(maths) if not isinstance(item, Space)), None)
    if isinstance(first, Scripts):
        first = first.base
    return first_of(first) if isinstance(first, Row) else first


def is_negative(maths: Maths) -> bool:
    return first_of(maths) == MINUS


def is_a_sum(maths: Maths) -> bool:
    return any(item in (MINUS, CHARACTERS["+"]) for item in outermost(maths)[1:])


def starts_like_a_number(maths: Maths) -> bool:
    first = first_of(maths)
    return isinstance(first, Fraction) or role_of(first) == "number"


def width(maths: Maths | None) -> int:
    """Roughly, in digits, as it is printed."""
    match maths:
        case Symbol(char, role):
            return len(char) + {"relation": 2, "binary": 1}.get(role, 0)
        case Words(words):
            return len(words)
        case Row(items):
            return sum(map(width, items))
        case Fraction(top, bottom):
            return max(width(top), width(bottom)) + 1
        case Scripts(base, below, above):
            return width(base) + max(width(below), width(above))
        case Root(body) | Fenced(_, body):
            return width(body) + 2
        case Styled(_, body):
            return width(body)
        case Array(_, rows):
            return sum(max(map(width, column)) + 2 for column in zip(*rows, strict=True))
    return 0


def may_be_wide(maths: Maths) -> bool:
    """False if it surely fits any page, which spares a writer measuring it."""
    return width(maths) > _SURELY_NARROW
