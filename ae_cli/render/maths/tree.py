"""The tree that mathematics is read into."""

from typing import NamedTuple, TypeAlias

from ae_cli.render.maths.symbols import Symbol


class Row(NamedTuple):
    items: tuple["Maths", ...]


class Words(NamedTuple):
    """Upright text. `kind` is `text`, `textbf`, `textit`, `textsf`, `operator`, or `limits` for one such as max."""

    text: str
    kind: str


class Space(NamedTuple):
    command: str


class Fraction(NamedTuple):
    """`command` is `frac`, `tfrac`, `dfrac` or `binom`."""

    top: "Maths"
    bottom: "Maths"
    command: str


class Root(NamedTuple):
    body: "Maths"
    degree: "Maths | None"


class Scripts(NamedTuple):
    base: "Maths"
    below: "Maths | None"
    above: "Maths | None"
    is_stacked: bool = False


class Styled(NamedTuple):
    """A body under a font, an accent, `boxed`, `cancel` or `phantom`."""

    command: str
    body: "Maths"


class Fenced(NamedTuple):
    """An empty string is no fence."""

    left: str
    body: "Maths"
    right: str


class Array(NamedTuple):
    environment: str
    rows: tuple[tuple["Maths", ...], ...]
    alignment: str
    """`l`, `c` or `r` for each column."""
    bars: tuple[int, ...] = ()
    """The columns that have a line on their left, counted from 0."""
    rules: tuple[int, ...] = ()
    """The rows that have a line above them."""


Maths: TypeAlias = Symbol | Row | Words | Space | Fraction | Root | Scripts | Styled | Fenced | Array


def takes_limits(base: Maths) -> bool:
    if isinstance(base, Styled):
        return base.command.endswith("brace")
    return (isinstance(base, Words) and base.kind == "limits") or (
        isinstance(base, Symbol) and base.char in "∑∏∐⋃⋂⋁⋀⨁⨂⨀"
    )


def is_operator(item: Maths) -> bool:
    base = item.base if isinstance(item, Scripts) else item
    return isinstance(base, Words) and base.kind in ("operator", "limits")


def is_sign(previous: Maths | None) -> bool:
    """Whether a + or − after this is a sign, and not an operation."""
    roles = ("binary", "relation", "open", "comma")
    return previous is None or isinstance(previous, Space) or (isinstance(previous, Symbol) and previous.role in roles)
