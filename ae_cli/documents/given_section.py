"""The Given section of a key or worksheet."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ae_cli.explain.author import Author
from ae_cli.explain.calculations import is_a_calculation, is_typed_out
from ae_cli.explain.numerals import as_given, as_list, whole_rows
from ae_cli.formula import values
from ae_cli.formula.syntax import Constant, Listing, Node
from ae_cli.formula.values import Numeric, Value
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import Notation, Symbol
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.typesetting import FormulaWriter, authors_name
from ae_cli.graph.working import Statement
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Part
from ae_cli.render.document import Block, Equation, InlineMaths, Paragraph, Run, plain
from ae_cli.render.maths import building
from ae_cli.render.maths.building import COMMA, EQUALS, NOTHING, row
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.tree import Maths, Row, Space
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.text import capitalised, counted, elided, listed

_MOST_POINTS_IN_A_KEY = 8
_IN_WORDS = {"true": "yes", "false": "no"}


def given_blocks(author: Author, part: Part) -> Iterator[Block]:
    s = author.graph.scope(part.name)
    stated = list(s.setup.shown)
    for key in sorted(stated, key=lambda key: key.quantity.family is not OWN):
        if not author.is_hidden(key) and (key.quantity.family is not OWN or _must_be_listed(author, key)):
            with blaming(s.setup.givens[key].place):
                yield from proved(_given, author, s, key)
    yield from author.legend(stated, after=[])
    if withdrawn := [
        s.usual_phrase(key) for key in author.graph.setups[""].shown if key.quantity.name in s.setup.withdrawn
    ]:
        yield Paragraph(plain(f"Leave out {listed(withdrawn)}."))
    if s.setup.symbols and "symbols" in part.fields:
        names = map(authors_name, s.setup.symbols)
        yield Equation([building.joined(names, COMMA)], plain("Real unknowns: "))


def _shows_value_alone(author: Author, key: Key, node: Node) -> bool:
    is_a_plain_list = isinstance(node, Listing) and not author.takes_working(key)
    return is_typed_out(node) or (is_a_plain_list and not is_a_calculation(author.graph, key))


def _must_be_listed(author: Author, own: Key) -> bool:
    if _is_in_a_shown_formula(author, own):
        return True
    # The statement abridges a large value, so a worksheet must have it here.
    with suppress(InputError):
        return author.for_students and proved(lambda: as_given(author.graph.get(own), author.places)).is_cut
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


def _given(author: Author, s: Scope, key: Key) -> list[Block]:
    target, node = Target(key), s.setup.givens[key].node
    symbol, words = s.symbol(target), capitalised(s.usual_phrase(key))
    try:
        if key.quantity.statements:
            return [block for each in key.quantity.statements(s) for block in _structure(author, key, each)]
        value, words = author.graph.value(target), capitalised(author.described(target))
    except InputError:
        if s.part or author.solution.problem.top.find:
            raise
        # The top may use a name that only its parts give.
        name = row(author.letters.of(symbol), EQUALS) if symbol.name else NOTHING
        return [Equation([row(name, FormulaWriter()(node))], plain(f"{words}: "))]
    if word := values.word(value):
        return [Paragraph(plain(f"{words}: {_IN_WORDS.get(word, word)}."))]
    if target.shape.has_a_row_for_each_point and not author.graph.row_dims(key):
        if values.as_matrix(value).rows > 1 and _shows_value_alone(author, key, node):
            return _points(author, key, symbol, node)
        value = as_list(value)
    return _stated(author, key, symbol, node, value, "" if key.quantity.family is OWN else f"{words}: ")


def _equality(author: Author, symbol: Symbol, value: Value) -> Maths:
    shown = as_given(value, author.places)
    return row(author.letters.of(symbol), shown.relation, shown.maths)


def _stated(author: Author, key: Key, symbol: Symbol, node: Node, value: Value, lead: str) -> list[Block]:
    """A formula is shown with its value only in a key, and only if that is no step of the solution."""
    if not _shows_value_alone(author, key, node):
        is_a_step = is_a_calculation(author.graph, key)
        line = formula_line(author.graph.scope(key.part), symbol, node)._replace(result=value)
        return [author.equation(line, plain(lead), with_result=not (author.for_students or is_a_step))]
    shown, is_named = as_given(value, author.places), not (lead and author.letters.is_spelled_out(symbol))
    if author.for_students and shown.is_cut and not isinstance(node, Constant):
        return _row_by_row(author, symbol if is_named else "", values.numeric(value), lead)
    first, *rest = shown.pieces
    return [
        Equation(
            [row(author.letters.of(symbol), shown.relation, first) if is_named else first, *rest],
            plain(lead),
        )
    ]


def _row_by_row(author: Author, symbol: Symbol, value: Numeric, lead: str) -> list[Block]:
    """For what is too large to stand in brackets, since a student needs every entry."""
    name, rows = author.letters.of(symbol), whole_rows(value, author.places)
    if len(rows) == 1:
        start = [] if name == NOTHING else [Row((*building.items_of(name), EQUALS, NOTHING))]
        return [Equation([*start, *rows[0]], plain(lead))]
    heading = Paragraph([Run(lead), InlineMaths(name), Run(f", {values.size_in_words(value)}, row by row:")])
    return [heading, *(Equation(pieces, plain(f"Row {number}: ")) for number, pieces in enumerate(rows, 1))]


def _points(author: Author, key: Key, symbol: Notation, node: Node) -> list[Block]:
    points, lead = author.graph.get(key), capitalised(author.graph.scope(key.part).usual_phrase(key))
    rows = list(enumerate(points.each_row(), 1))
    is_whole = author.for_students and not isinstance(node, Constant)
    if is_whole and any(as_given(point, author.places).is_cut for _, point in rows):
        return _row_by_row(author, symbol, points, f"{lead}: ")
    shown = elided(rows, len(rows) if is_whole else _MOST_POINTS_IN_A_KEY)
    # The matrix of the points has a capital letter, and one point the small one.
    one = symbol._replace(name=re.sub(r"stacked\((.*?)\)", r"\1", symbol.name))
    pieces = [
        _equality(author, one._replace(picks=(each[0],)), each[1]) if each else COMMANDS["dots"] for each in shown
    ]
    if None in shown:
        files = {path.name for path in author.solution.problem.data_files if isinstance(node, Constant)}
        lead += f" ({', in '.join([counted(len(rows), 'row'), *sorted(files)])})"
    return [Equation([*(row(piece, COMMA, Space(" ")) for piece in pieces[:-1]), pieces[-1]], plain(f"{lead}: "))]


def _structure(author: Author, key: Key, statement: Statement) -> list[Block]:
    """Its values stand side by side, unless one takes several lines."""
    words = author.letters.in_words(statement.words)
    blocks = [block for field in statement.fields for block in _stated(author, key, *field, lead="")]
    if len(blocks) > len(statement.fields):
        return [Paragraph(plain(f"{words}:")), *blocks]
    pieces: list[Maths] = []
    for block in blocks:
        assert isinstance(block, Equation)
        pieces += [Space("quad"), *block.pieces] if pieces else block.pieces
    return [Equation(pieces, plain(f"{words}: " if pieces else f"{words}."))]
