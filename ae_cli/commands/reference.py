"""The catalogue as documentation, from the rules themselves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ae_cli.formula import values
from ae_cli.graph.quantity import NO_DEFAULT, Quantity
from ae_cli.graph.shapes import Shape
from ae_cli.quantities import CATALOGUE
from ae_cli.support.errors import InputError
from ae_cli.support.text import capitalised, quoted, suggestion


class Article(NamedTuple):
    name: str
    family: str
    shape: str
    meaning: str
    checks: list[str]
    slips: list[str]


def _article(quantity: Quantity[Any]) -> Article:
    shape, phrase = quantity.shape or Shape(), quantity.phrase.replace("{", "").replace("}", "")
    says_it = quantity.doc.startswith(("The ", "Each ", "How ", "Whether ", "Unit ")) and bool(quantity.ways)
    sentences = [f"{capitalised(phrase)}." if phrase and not says_it else "", quantity.doc]
    if quantity.default not in (NO_DEFAULT, None, ()):
        default = shape.present(quantity.default)
        sentences.append(f"Default: `{default if isinstance(default, str) else values.as_text(default)}`.")
    checks = list(dict.fromkeys(route.words for route in quantity.routes))
    slips = list(dict.fromkeys(slip.words for slip in quantity.slips))
    return Article(
        quantity.name, quantity.family.name, shape.description, " ".join(filter(None, sentences)), checks, slips
    )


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
        mend = suggestion(name, [each.name for each in every], "`ae quantities` lists them all")
        raise InputError(f"there is no quantity {quoted(name)}{mend}")
    return found


def by_family(entries: list[Article]) -> Iterator[tuple[str, list[Article]]]:
    for family in dict.fromkeys(each.family for each in entries):
        yield family, [each for each in entries if each.family == family]


def as_markdown() -> str:
    lines = [
        "# Quantities",
        "",
        "Generated from the rules by `ae quantities --markdown`. Any of these may be given, asked for, or read in a",
        "formula. `ae quantities NAME` adds each one's second routes and named slips.",
    ]
    for family, entries in by_family(articles()):
        lines += ["", f"## {family}", "", "| Name | Shape | Meaning |", "|---|---|---|"]
        lines += [f"| `{each.name}` | {each.shape} | {each.meaning.replace('|', chr(92) + '|')} |" for each in entries]
    return "\n".join(lines) + "\n"
