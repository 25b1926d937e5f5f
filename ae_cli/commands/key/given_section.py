"""The Given section of a key or worksheet."""

from collections.abc import Iterator
from contextlib import suppress

from ae_cli.commands.key import markup
from ae_cli.commands.key.author import Author, is_spelled_out, is_typed_out
from ae_cli.commands.key.notation import FormulaWriter, symbol_latex
from ae_cli.commands.key.numerals import APPROX, as_list, given_latex, is_cut, whole_rows
from ae_cli.formula import values
from ae_cli.formula.syntax import Constant, Listing, Node, Record
from ae_cli.formula.values import Numeric, Value
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.working import AUTHORS, QUALIFIER
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Part
from ae_cli.quantities.forward import code_layer
from ae_cli.quantities.gradients import is_borrowed
from ae_cli.quantities.network import (
    LOG_VARIANCE_HEAD,
    MU_HEAD,
    decoder,
    layer,
    log_variance_head,
    mu_head,
    weights_in_formula,
)
from ae_cli.render.document import Block, Equation, Paragraph, Run, plain
from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.tree import Maths
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.text import capitalised, counted, elided, listed

_MOST_POINTS_FROM_A_FILE = 8


def given_blocks(author: Author, part: Part) -> Iterator[Block]:
    s = author.graph.scope(part.name)
    stated = list(s.setup.shown)
    for key in sorted(stated, key=lambda key: key.quantity.family is not OWN):
        if not author.is_hidden(key) and (key.quantity.family is not OWN or _must_be_listed(author, key)):
            with blaming(s.setup.givens[key].place):
                yield from proved(_given, author, s, key)
    yield from author.legend(stated)
    if withdrawn := [key.phrase for key in author.graph.setups[""].shown if key.quantity.name in s.setup.withdrawn]:
        yield Paragraph(plain(f"Leave out {listed(withdrawn)}."))
    if s.setup.symbols and "symbols" in part.fields:
        names = ", ".join(symbol_latex(AUTHORS + name, {}) for name in s.setup.symbols)
        yield Equation([read_maths(names)], plain("Real unknowns: "))


def _shows_value_alone(author: Author, key: Key, node: Node) -> bool:
    return is_typed_out(node) or (isinstance(node, Listing) and not author.takes_working(key))


def _must_be_listed(author: Author, own: Key) -> bool:
    if _is_in_a_shown_formula(author, own):
        return True
    # The statement abridges a large value, so a worksheet must have it here.
    with suppress(InputError):
        return author.for_students and is_cut(proved(lambda: given_latex(author.graph.get(own), author.places)))
    return False


def _is_in_a_shown_formula(author: Author, own: Key) -> bool:
    """A name that only fills the statement, or the entries of a list, would be clutter."""
    for part, setup in author.graph.setups.items():
        formulas = [Key(part, quantity) for quantity in setup.own.values() if quantity.formula]
        formulas += [
            key
            for key, given in setup.givens.items()
            if not (Target(key).shape.is_value and _shows_value_alone(author, key, given.node))
        ]
        if any(target.key.quantity.name == own.quantity.name for key in formulas for target in author.reads(key)):
            return True
    return False


def _typed(author: Author, symbol: str, value: Value) -> str:
    shown = given_latex(value, author.places)
    return f"{symbol_latex(symbol, author.letters)} {'=' if shown.is_exact else APPROX} {shown.text}"


def _stated(author: Author, s: Scope, key: Key, symbol: str, node: Node, value: Value, lead: str) -> list[Block]:
    """A formula is shown with its value in a key, and without it on a worksheet."""
    if not _shows_value_alone(author, key, node):
        line = formula_line(s, symbol, node)._replace(result=value)
        return [author.equation(line, plain(lead), with_result=not author.for_students)]
    name = "" if lead and is_spelled_out(symbol) else symbol_latex(symbol, author.letters)
    if author.for_students and is_cut(given_latex(value, author.places)) and not isinstance(node, Constant):
        return _row_by_row(author, name, values.numeric(value), lead)
    shown = _typed(author, symbol, value) if name else given_latex(value, author.places).text
    return [Equation([read_maths(shown)], plain(lead))]


def _row_by_row(author: Author, name: str, value: Numeric, lead: str) -> list[Block]:
    """For what is too large to stand in brackets, since a student needs every entry."""
    rows = [[read_maths(piece) for piece in row] for row in whole_rows(value, author.places)]
    if len(rows) == 1:
        return [Equation([read_maths(f"{name} = {{}}"), *rows[0]] if name else rows[0], plain(lead))]
    heading = Paragraph([Run(lead), markup.formula(name), Run(f", {values.size_in_words(value)}, row by row:")])
    return [heading, *(Equation(row, plain(f"Row {number}: ")) for number, row in enumerate(rows, 1))]


def _given(author: Author, s: Scope, key: Key) -> list[Block]:
    target, node = Target(key), s.setup.givens[key].node
    symbol, words = s.symbol(target), capitalised(key.phrase)
    try:
        if not target.shape.is_value:
            return list(_layers(author, s, key, node))
        value, words = author.graph.value(target), capitalised(author.described(target))
    except InputError:
        if s.part or author.solution.problem.top.find:
            raise
        # The top may use a name that only its parts give.
        name = f"{symbol_latex(symbol, {})} = " * bool(symbol)
        return [Equation([read_maths(name + FormulaWriter()(node))], plain(f"{words}: "))]
    if word := values.word(value):
        return [Paragraph(plain(f"{words}: { {'true': 'yes', 'false': 'no'}.get(word, word) }."))]
    if target.shape.axes[0] == "n":
        if values.as_matrix(value).rows > 1 and _shows_value_alone(author, key, node):
            return _points(author, key, symbol, node)
        value = as_list(value)
    return _stated(author, s, key, symbol, node, value, "" if key.quantity.family is OWN else f"{words}: ")


def _points(author: Author, key: Key, symbol: str, node: Node) -> list[Block]:
    rows = list(enumerate(author.graph.get(key).each_row(), 1))
    is_from_file = isinstance(node, Constant)
    if author.for_students and not is_from_file and any(is_cut(given_latex(row, author.places)) for _, row in rows):
        name = symbol_latex(symbol, author.letters)
        return _row_by_row(author, name, author.graph.get(key), f"{capitalised(key.phrase)}: ")
    symbol = symbol.replace("X", "x")
    shown = elided(rows, _MOST_POINTS_FROM_A_FILE if is_from_file or not author.for_students else len(rows))
    pieces = [_typed(author, f"{symbol}{QUALIFIER}{entry[0]}", entry[1]) if entry else r"\dots" for entry in shown]
    files = {path.name for path in author.solution.problem.data_files if is_from_file}
    origin = f" ({counted(len(rows), 'row')}{''.join(f', in {name}' for name in sorted(files))})" * (None in shown)
    maths = [*(read_maths(rf"{piece},\ ") for piece in pieces[:-1]), read_maths(pieces[-1])]
    return [Equation(maths, plain(f"{capitalised(key.phrase)}{origin}: "))]


def _layers(author: Author, s: Scope, key: Key, node: Node) -> Iterator[Block]:
    head = {mu_head: MU_HEAD, log_variance_head: LOG_VARIANCE_HEAD}.get(key.quantity)
    first = code_layer(s) + 1 if key.quantity is decoder else 1
    for offset, record in enumerate(node.items if isinstance(node, Listing) else (node,)):
        assert isinstance(record, Record)
        i, fields = head or first + offset, {name.lower(): value for name, value in record.fields.items()}
        name, W, _ = weights_in_formula(s, i)
        stated = [
            _stated(author, s, key, symbol, fields[field], value, "")
            for field, symbol, value in (("w", name, W), ("b", f"b_{i}", layer(s, i).b))
            if field in fields and value is not None
        ]
        where = capitalised(key.phrase) if head else f"Layer {i}, in the {key.quantity.name}"
        traits = [
            layer(s, i).activation.replace("relu", "ReLU"),
            *["no bias"] * ("b" not in fields),
            *["tied"] * is_borrowed(s, i),
        ]
        yield from _side_by_side(f"{where} ({', '.join(traits)})", stated)


def _side_by_side(lead: str, stated: list[list[Block]]) -> list[Block]:
    blocks = [block for each in stated for block in each]
    if len(blocks) > len(stated):
        return [Paragraph(plain(f"{lead}:")), *blocks]
    pieces: list[Maths] = []
    for block in blocks:
        assert isinstance(block, Equation)
        pieces += [read_maths(r"\quad"), *block.pieces] if pieces else block.pieces
    return [Equation(pieces, plain(f"{lead}: " if pieces else f"{lead}."))]
