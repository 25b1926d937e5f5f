"""The catalogue as documentation, from the rules themselves."""

import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import values
from ae_cli.graph.letters import Letters
from ae_cli.graph.quantity import NO_DEFAULT, Quantity
from ae_cli.graph.setup import Lettering
from ae_cli.graph.shapes import Shape
from ae_cli.support.errors import InputError
from ae_cli.support.text import listed, quoted, suggestion

_GROUPS = "Groups"
_WIDTH = 120
_LETTERS = Letters(CATALOGUE, Lettering())


class Article(NamedTuple):
    name: str
    family: str
    shape: str
    meaning: str
    checks: list[str]
    slips: list[str]


def _article(quantity: Quantity[Any]) -> Article:
    shape, sentences = quantity.shape or Shape(), [quantity.doc]
    if quantity.default not in (NO_DEFAULT, None, ()) and shape.is_value:
        default = shape.present(quantity.default)
        sentences.append(f"Default: `{default if isinstance(default, str) else values.as_text(default)}`.")
    checks = list(dict.fromkeys(route.words for route in quantity.routes))
    slips = list(dict.fromkeys(_LETTERS.in_words(slip.words) for slip in quantity.slips))
    return Article(quantity.name, quantity.family.name, shape.description, " ".join(sentences), checks, slips)


def articles(name: str | None = None) -> list[Article]:
    """All of them, or those of one name, group or family."""
    every = [_article(quantity) for quantity in (*CATALOGUE.quantities, *CATALOGUE.conventions)]
    groups = (group for family in CATALOGUE.families for group in family.groups)
    every += [Article(group.name, _GROUPS, "a group", f"Asks {group.asks}.", [], []) for group in groups]
    if name is None:
        return every

    def stem(text: str) -> list[str]:
        return [piece.split("[")[0] for piece in text.split(".")]

    found = [each for each in every if stem(each.name)[: len(stem(name))] == stem(name)]
    found = found or [
        each for each in every if name.casefold() in (each.family.casefold(), *stem(each.name.casefold()))
    ]
    if not found:
        hint = suggestion(name, [each.name for each in every], "`ae quantities` lists them all")
        raise InputError(f"there is no quantity {quoted(name)}", hint=hint)
    return found


def by_family(entries: list[Article]) -> Iterator[tuple[str, list[Article]]]:
    for family in dict.fromkeys(each.family for each in entries):
        yield family, [each for each in entries if each.family == family]


def _escaped(cell: str) -> str:
    return cell.replace("|", "\\|")


def _section(family: str, entries: list[Article]) -> list[str]:
    if family == CATALOGUE.conventions[0].family.name:
        names = listed([f"`{each.name}`" for each in entries])
        return [textwrap.fill(f"{names} are in [Conventions](conventions.md).", _WIDTH)]
    return ["| Name | Meaning |", "|---|---|", *(f"| `{each.name}` | {_escaped(each.meaning)} |" for each in entries)]


def as_markdown() -> str:
    lines = [
        "# Quantities",
        "",
        "Generated from the rules by `ae quantities --markdown`. Any quantity may be given, asked for, or read in a",
        "formula, and a group stands for several. `ae quantities NAME` adds its shape, second routes and named slips.",
    ]
    for family, entries in by_family(articles()):
        lines += ["", f"## {family}", "", *_section(family, entries)]
    return "\n".join(lines) + "\n"
