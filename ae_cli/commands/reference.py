"""The catalogue as documentation, from the rules themselves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import values
from ae_cli.graph.quantity import NO_DEFAULT, Quantity
from ae_cli.graph.shapes import Shape
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted, suggestion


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
        sentences.append(f"Default: `{values.as_text(shape.present(quantity.default))}`.")
    checks = list(dict.fromkeys(route.words for route in quantity.routes))
    slips = list(dict.fromkeys(slip.words for slip in (*quantity.slips, *quantity.possible_slips)))
    return Article(quantity.name, quantity.family.name, shape.description, " ".join(sentences), checks, slips)


def articles(name: str | None = None) -> list[Article]:
    """All of them, or those of one name, group or family."""
    every = [_article(quantity) for quantity in (*CATALOGUE.quantities, *CATALOGUE.conventions)]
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


def as_markdown() -> str:
    lines = [
        "# Quantities",
        "",
        "Generated from the rules by `ae quantities --markdown`. Any of these may be given, asked for, or read in a",
        "formula. `ae quantities NAME` adds each one's second routes and named slips.",
    ]
    for family, entries in by_family(articles()):
        lines += ["", f"## {family}", "", "| Name | Shape | Meaning |", "|---|---|---|"]
        lines += [f"| `{each.name}` | {each.shape} | {_escaped(each.meaning)} |" for each in entries]
    return "\n".join(lines) + "\n"
