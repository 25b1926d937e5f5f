"""A part's givens as a table, in the author's own digits."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from rich.console import RenderableType

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Constant, Listing, Literal, Node
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Target
from ae_cli.graph.setup import Given
from ae_cli.graph.unknowns import Kind, size_letters
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Part
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import InputError
from ae_cli.support.text import elided
from ae_cli.terminal.cells import Lines, aligned, prefixed, rows_of
from ae_cli.terminal.grid import add_row, plain_table


def givens_table(solution: Solution, part: Part, width: int) -> Iterator[RenderableType]:
    setup = solution.problem.setups[part.name]
    own = setup.shown
    table = plain_table("Given", " ")
    room = width - max((len(key.local_address) for key in own), default=0) - 8
    for key, given in own.items():
        add_row(table, key.local_address, _given_lines(solution, key, given, room))
    if setup.symbols:
        shown = {name: kind for name, kind in setup.symbols.items() if name not in size_letters(setup.symbols)}
        kinds = (name if kind == Kind() else f"{name} ({kind.in_words})" for name, kind in shown.items())
        add_row(table, "symbols", ", ".join(kinds))
    if table.row_count:
        yield table


def _depth(node: Node) -> int:
    return 1 + _depth(node.items[0]) if isinstance(node, Listing) else 0


def _as_typed(node: Node, width: int) -> Lines | None:
    """Numbers and lists of them, in the author's own digits."""
    if _depth(node) > 2:
        blocks = [_as_typed(item, width) for item in syntax.children(node)]
        return [line for block in blocks for line in ("", *(block or ()))][1:] if all(blocks) else None
    rows = node.items if isinstance(node, Listing) and isinstance(node.items[0], Listing) else (node,)
    entries = [row.items if isinstance(row, Listing) else (row,) for row in rows]
    if len(set(map(len, entries))) > 1 or not all(isinstance(entry, Literal) for row in entries for entry in row):
        return None
    texts = [[syntax.source(entry) for entry in row] for row in entries]
    return texts[0] if isinstance(node, Literal) else aligned(texts, width)


def _given_lines(solution: Solution, key: Key, given: Given, width: int) -> Lines:
    node = given.node
    if not Target(key).shape.is_value:
        items = node.items if isinstance(node, Listing) else (node,)
        return [line for item in items for line in _structure_lines(item, width, is_listed=len(items) > 1)]
    if typed := _as_typed(node, width):
        in_a_row = ", ".join(re.sub(r"(?<=[( ]) +", "", line) for line in typed)
        are_points = Target(key).shape.has_a_row_for_each_point and not proved(solution.graph.row_dims, key)
        return [in_a_row] if are_points and len(in_a_row) <= width else typed
    formula = "" if isinstance(node, Constant) else syntax.source(node)
    with suppress(InputError):
        lines = proved(_value_lines, solution, key, width - min(len(formula) + 3, 30))
        if "".join(lines).strip("()") != formula.strip("[]") and any(map(str.isdigit, "".join(lines))):
            joined = [f"{formula} → {lines[0]}"] if len(lines) == 1 and len(formula) < 27 else [formula, *lines]
            return joined if formula else lines
    return [formula]


def _value_lines(solution: Solution, key: Key, width: int) -> Lines:
    value = solution.graph.value(Target(key))
    if isinstance(value, (str, bool)):
        return []
    if isinstance(value, Matrix) and not value.is_vector:
        value = Matrix.stack([value.row(at) for at in elided(range(value.rows), 30) if at is not None])
    texts = rows_of(values.nested(value, spelling.brief))
    return aligned(texts, width) if values.extents(value) else texts[0]


def _structure_lines(item: Node, width: int, is_listed: bool) -> Lines:
    lines = [syntax.source(item)]
    has_a_matrix = any(_depth(node) > 1 for node in syntax.children(item))
    if isinstance(item, syntax.Structure) and not has_a_matrix:
        fields = (f"{name}: {syntax.source(node)}".replace(" ", "\0") for name, node in item.fields.items())
        wrapped = textwrap.wrap(", ".join(fields), max(width - 2, 20), break_long_words=False, break_on_hyphens=False)
        lines = [line.replace("\0", " ") for line in wrapped] or lines
    elif isinstance(item, syntax.Structure):
        margin = max(map(len, item.fields), default=0) + 1
        lines = [
            line
            for name, node in item.fields.items()
            for line in prefixed(name.ljust(margin), _as_typed(node, width - margin - 2) or [syntax.source(node)])
        ]
    return prefixed("- ", lines) if is_listed else lines
