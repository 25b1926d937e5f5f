"""Reading a given that is a mapping, such as `{kind: adam, beta1: 0.5}`."""

from collections.abc import Mapping
from typing import Any

from ae_cli.formula.syntax import Node, Structure
from ae_cli.graph.shapes import Context, Shape
from ae_cli.support.errors import InputError, Misfit, blaming
from ae_cli.support.text import listed, quoted, suggestion


def fields_of(record: Structure) -> dict[str, Node]:
    """By their names in lower case."""
    fields: dict[str, Node] = {}
    for name, node in record.fields.items():
        if fields.setdefault(name.casefold(), node) is not node:
            raise InputError(f"{quoted(name)} is given twice here", node.place, hint="remove one")
    return fields


def read_fields(fields: Mapping[str, Node], shapes: Mapping[str, Shape], what: str, s: Context) -> dict[str, Any]:
    """The values by their names in `shapes`. Any other field is refused."""
    names, found = {name.casefold(): name for name in shapes}, {}
    for written, node in fields.items():
        if written not in names:
            known = listed([f"`{name}`" for name in shapes])
            hint = suggestion(written, shapes, f"it may have {known}" if known else "remove it")
            raise InputError(f"{what} has no key {quoted(written)}", node.place, hint)
        try:
            with blaming(node.place):
                found[names[written]] = shapes[names[written]].read(node, s)
        except Misfit as misfit:
            raise misfit.of(names[written]) from None
    return found
