"""Symbols refer to quantities, and are written in the formula language.

In `residuals[p]` or `transpose(E) * repairs[t].D`, a name is the quantity at that address, and any other name is a
letter of the working's own. Only `letters.py` says which letter a quantity has. An index may also be:

| `p` | the point that is worked, or nothing if there is only one |
| `point(2)`, `layer(2)`, `step(2)`, `entry(1, 2)` | which one it is, for the notation to place |
| `of_layer(2)`, `of_step(2)` | the same, where the usual place is below |
| `best`, `new`, `prime` | a mark above the letter |

A sentence has its mathematics in braces: `The slope of {sigma^2} is {2 * sigma}.`
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ae_cli.formula import syntax
from ae_cli.formula.compiled import POINT
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Node, Pick, Segment

SLOT = re.compile(r"\{([^{}]+)\}")
RELATION = re.compile(" (=|<-) ")
_NAME = re.compile(r"[\w.]+")
Indices: TypeAlias = tuple[tuple[str, str], ...]
"""What each index letter stands for. An empty one is left out."""


class Notation(NamedTuple):
    """A symbol, with the entry that it picks and the other part that it belongs to."""

    name: str
    picks: tuple[int, ...] = ()
    part: str = ""
    is_authors: bool = False
    """Whether it is the author's own name, which is shown as it is spelled."""


Symbol: TypeAlias = str | Notation


def notation_of(symbol: Symbol) -> Notation:
    return Notation(symbol) if isinstance(symbol, str) else symbol


def slot(formula: str) -> str:
    """For a sentence."""
    return f"{{{formula}}}"


def with_names(formula: str, names: Mapping[str, str]) -> str:
    """With another text in place of each of those names."""
    return _NAME.sub(lambda name: names.get(name[0], name[0]), formula)


def about_any_point(sentence: str, symbols: Mapping[str, str]) -> str:
    """With no point's index in its mathematics, and with those symbols there for the names that they stand for."""

    def rewritten(braces: re.Match[str]) -> str:
        return with_names(braces[0].replace(f"[{POINT}]", ""), symbols)

    return type(sentence)(SLOT.sub(rewritten, sentence))


@lru_cache(maxsize=5_000)
def bound(symbol: str, indices: Indices = ()) -> str:
    """With its index letters filled in, and in one spelling, so that equal symbols are equal texts."""
    return symbol and syntax.source(with_indices(parse(symbol), dict(indices)))


def with_indices(node: Node, indices: Mapping[str, str]) -> Node:
    if isinstance(node, Address):
        segments = (Segment(name, tuple(_filled(its, indices))) for name, its in node.segments)
        return replace(node, segments=tuple(segments))
    if isinstance(node, Pick):
        operand, its = with_indices(node.operand, indices), tuple(_filled(node.indices, indices))
        return Pick(operand, its) if its else operand
    return syntax.rebuilt(node, lambda child: with_indices(child, indices))


def _filled(nodes: tuple[Node, ...], indices: Mapping[str, str]) -> Iterator[Node]:
    for node in nodes:
        if isinstance(node, Call):
            if arguments := tuple(_filled(node.arguments, indices)):
                yield replace(node, arguments=arguments)
        elif (name := syntax.bare_name(node) or "") not in indices:
            yield with_indices(node, indices)
        elif indices[name]:
            yield parse(f"point({indices[name]})" if name == POINT else indices[name])
