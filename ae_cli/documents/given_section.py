"""The Given section of a key or worksheet."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from ae_cli.explain.author import Author
from ae_cli.explain.calculations import is_a_calculation, is_typed_out, named_in
from ae_cli.explain.in_matrix_form import written
from ae_cli.explain.numerals import as_given, as_list, as_sizes, whole_rows
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Constant, Node
from ae_cli.formula.values import Numeric, Value
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import NO_DEFAULT, Convention, Key
from ae_cli.graph.references import Notation, Symbol
from ae_cli.graph.scope import Scope, Target
from ae_cli.graph.typesetting import FormulaWriter, authors_name
from ae_cli.graph.unknowns import Kind, size_letters
from ae_cli.graph.working import Statement
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Part
from ae_cli.problem.slots import Prose
from ae_cli.render.document import (
    Block,
    Equation,
    Inline,
    InlineMaths,
    Listing,
    Paragraph,
    Run,
    Span,
    plain,
    with_a_lead,
)
from ae_cli.render.markup import as_plain_text
from ae_cli.render.maths import building
from ae_cli.render.maths.building import COMMA, EQUALS, NOTHING, row
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Array, Maths, Row, Space
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.text import capitalised, counted, elided, listed, quoted

_MOST_POINTS_IN_A_KEY = 8
_LONGEST_IN_A_SENTENCE = 48
_IN_WORDS = {"true": "yes", "false": "no"}


def _shown_by(author: Author, part: Part, texts: Iterable[Prose | None]) -> set[Key]:
    """The givens that these show, and those that are only another name for one of them."""
    slots = [slot for prose in texts if prose for slot in prose.slots()]
    shown = set[Key]()
    for slot in slots:
        # The top may use a name that only its parts give.
        with suppress(InputError):
            shown |= set(filter(None, [proved(author.shows_whole, part, slot)]))
    for key, given in author.graph.setups[part.name].shown.items():
        if syntax.bare_name(given.node) and any(
            each.key in shown and each.key.quantity.family is OWN for each in author.reads(key)
        ):
            shown.add(key)
    return shown


def _refuse_a_lacking_given(author: Author, part: Part, needed: Collection[Key]) -> None:
    shown = _shown_by(author, part, part.shown_to_students())

    def is_known(key: Key) -> bool:
        sources = [each.key for each in author.reads(key) if each.key != key]
        given = author.graph.setups[key.part].givens.get(key)
        return key in shown or bool(given and (given.inherited or (sources and all(map(is_known, sources)))))

    lacking = [
        key
        for key in author.graph.setups[part.name].shown
        if key.local_address in {each.local_address for each in needed}
        and key.quantity.family is not OWN
        and not (author.is_hidden(key) or is_known(key))
    ]
    if lacking:
        names = listed([quoted(key.local_address) for key in lacking])
        hint = f"write {{{{{lacking[0].local_address}}}}} in the statement, or leave `given: false` out of `page`"
        place = author.graph.setups[part.name].givens[lacking[0]].place
        raise InputError(f"students need {names}, which this page would not show", place, hint)


def _to_be_listed(author: Author, part: Part, lists_all: bool | None, needed: Collection[Key]) -> list[Key]:
    stated = [key for key in author.graph.setups[part.name].shown if not author.is_hidden(key)]
    if lists_all is False:
        if author.for_students:
            _refuse_a_lacking_given(author, part, needed)
        author.unlisted |= set(stated)
        return []
    shown = set() if lists_all else _shown_by(author, part, [part.statement])
    author.unlisted |= {key for key in shown if key.quantity.family is not OWN}

    def is_listed(key: Key) -> bool:
        if key.quantity.family is OWN:
            return _must_be_listed(author, key)
        # How many steps to take is in the question's own words.
        only_counts = Target(key).shape.is_count and key.quantity.default is not NO_DEFAULT and key not in needed
        return key not in shown and (bool(lists_all) or not only_counts)

    return sorted(filter(is_listed, stated), key=lambda key: key.quantity.family is not OWN)


def _is_short(block: Block) -> bool:
    if not isinstance(block, Equation):
        return False
    maths = row(*block.pieces)
    is_tall = any(isinstance(each, Array) and len(each.rows) > 2 for each in building.descendants(maths))
    return not is_tall and building.width(maths) + len(as_plain_text(block.lead)) // 2 <= _LONGEST_IN_A_SENTENCE


def _in_one_sentence(blocks: Iterable[Block]) -> Paragraph:
    spans: list[Span] = []
    for block in blocks:
        assert isinstance(block, Equation)
        spans += [*block.lead, *([InlineMaths(row(*block.pieces))] if block.pieces else []), Run("; ")]
    return Paragraph([*spans[:-1], Run(".")])


def _run_together(blocks: list[Block], opening: str) -> list[Block]:
    """Short ones that follow one another stand in one sentence."""
    together: list[Block] = []
    for are_short, run in groupby(blocks, _is_short):
        group = list(run)
        together += [_in_one_sentence(group)] if are_short else group
    if not together:
        return []
    return [*with_a_lead([Run(opening, italic=True)], together[:1]), *map(_capitalised, together[1:])]


def _capitalised(block: Block) -> Block:
    match block:
        case Equation(_, [Run() as first, *rest]):
            return block._replace(lead=[first._replace(text=capitalised(first.text)), *rest])
        case Paragraph([Run() as first, *rest]):
            return block._replace(text=[first._replace(text=capitalised(first.text)), *rest])
    return block


def given_blocks(author: Author, part: Part, lists_all: bool | None, needed: Collection[Key]) -> Iterator[Block]:
    """With None, it lists those that the statement does not show."""
    s, blocks = author.graph.scope(part.name), list[Block]()
    keys = _to_be_listed(author, part, lists_all, needed)
    for key in keys:
        with blaming(s.setup.givens[key].place):
            blocks += proved(_given, author, s, key)
    if s.setup.symbols and "symbols" in part.fields and lists_all is not False:
        blocks = [*_unknowns(s), *blocks]
    inherits = any(given.inherited for key, given in s.setup.givens.items() if not isinstance(key.quantity, Convention))
    yield from _run_together(blocks, "Given, with the rest as at the start: " if inherits else "Given: ")
    in_the_statement = _shown_by(author, part, [part.statement]) if author.for_students else set()
    as_formulas = [key for key in s.setup.shown if key in in_the_statement and author.takes_working(key)]
    yield from author.legend([*keys, *as_formulas], after=[])
    left_out = s.setup.withdrawn - {name for key in s.setup.shown for name in key.quantity.replaces}
    if withdrawn := [s.usual_phrase(key) for key in author.graph.setups[""].shown if key.quantity.name in left_out]:
        yield Paragraph(plain(f"Leave out {listed(withdrawn)}."))


def _unknowns(s: Scope) -> list[Block]:
    """The letters of a shape speak for themselves."""
    by_kind: dict[Kind, list[Maths]] = {}
    for name, kind in s.setup.symbols.items():
        if name not in size_letters(s.setup.symbols):
            by_kind.setdefault(kind, []).append(authors_name(name))
    return [Equation([building.joined(names, COMMA)], _kind_of(kind, len(names))) for kind, names in by_kind.items()]


def _kind_of(kind: Kind, count: int) -> Inline:
    if not kind.shape:
        return plain(f"{kind.word} {'numbers' if count > 1 else 'number'} ")
    sizes = InlineMaths(building.joined((authors_name(str(size)) for size in (*kind.shape, 1)[:2]), COMMANDS["times"]))
    noun = ("vectors", "matrices")[len(kind.shape) - 1] if count > 1 else ("vector", "matrix")[len(kind.shape) - 1]
    columns = " with orthonormal columns," if kind.is_orthonormal else ""
    return [Run("symmetric " if kind.is_symmetric else ""), sizes, Run(f" {noun}{columns} ")]


def _shows_value_alone(author: Author, key: Key, node: Node) -> bool:
    is_a_plain_list = isinstance(node, syntax.Listing) and not author.takes_working(key)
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
    symbol = s.symbol(target)
    try:
        if key.quantity.statements:
            return _structure(author, key, list(key.quantity.statements(s)))
        value, words = author.graph.value(target), author.described(target)
        # Reading puts these in order, which may be part of the work.
        value = s.evaluate(node) if key.quantity.is_ranked and not key.indices and is_typed_out(node) else value
    except InputError:
        if s.part or author.solution.problem.top.find:
            raise
        # The top may use a name that only its parts give.
        name = row(author.letters.of(symbol), EQUALS) if symbol.name else NOTHING
        return [Equation([row(name, FormulaWriter()(node))], plain(f"{s.usual_phrase(key).removeprefix('the ')} "))]
    words = words.removeprefix("the ").replace(f" {{{key.quantity.name}}}", "")
    if values.is_a_word(value) and (word := values.word(value)):
        return [Equation([], author.with_symbols(f"{words}: {_IN_WORDS.get(word, word)}"))]
    lead = [] if key.quantity.family is OWN else author.with_symbols(f"{words}{', ' if words.endswith('}') else ' '}")
    if target.shape.are_sizes and _shows_value_alone(author, key, node):
        return [Equation([as_sizes(value)], lead)]
    if target.shape.has_a_row_for_each_point and not author.graph.row_dims(key) and not isinstance(value, str):
        if values.as_matrix(value).rows > 1 and _shows_value_alone(author, key, node):
            return _points(author, key, symbol, node)
        value = as_list(value)
    return _stated(author, key, symbol, node, value, lead)


def _equality(author: Author, symbol: Symbol, value: Value) -> Maths:
    shown = as_given(value, author.places)
    return row(author.letters.of(symbol), shown.relation, shown.maths)


def _stated(author: Author, key: Key, symbol: Symbol, node: Node, value: Value, lead: Inline) -> list[Block]:
    """A formula is shown with its value only in a key, and only if that is no step of the solution."""
    if author.graph.setups[key.part].has_matrices and not is_typed_out(node):
        name, formula = author.letters.of(symbol), written(author.graph, author.letters, key.part, node)
        return [Equation([formula if to_text(name) == to_text(formula) else row(name, EQUALS, formula)], lead)]
    if not _shows_value_alone(author, key, node):
        is_a_step = is_a_calculation(author.graph, key)
        line = formula_line(author.graph.scope(key.part), symbol, node)._replace(result=value)
        return [author.equation(line, lead, with_result=not (author.for_students or is_a_step))]
    shown, is_named = as_given(value, author.places), not (lead and author.letters.is_spelled_out(symbol))
    if author.for_students and shown.is_cut and not isinstance(node, Constant):
        return _row_by_row(author, symbol if is_named else "", values.numeric(value), lead)
    first, *rest = shown.pieces
    return [
        Equation(
            [row(author.letters.of(symbol), shown.relation, first) if is_named else first, *rest],
            lead,
        )
    ]


def _row_by_row(author: Author, symbol: Symbol, value: Numeric, lead: Inline) -> list[Block]:
    """For what is too large to stand in brackets, since a student needs every entry."""
    name, rows = author.letters.of(symbol), whole_rows(value, author.places)
    if len(rows) == 1:
        start = [] if name == NOTHING else [Row((*building.items_of(name), EQUALS, NOTHING))]
        return [Equation([*start, *rows[0]], lead)]
    heading = Paragraph([*lead, InlineMaths(name), Run(f", {values.size_in_words(value)}, row by row:")])
    return [heading, *(Equation(pieces, plain(f"Row {number}: ")) for number, pieces in enumerate(rows, 1))]


def _points(author: Author, key: Key, symbol: Notation, node: Node) -> list[Block]:
    points, lead = author.graph.get(key), author.graph.scope(key.part).usual_phrase(key).removeprefix("the ")
    rows = list(enumerate(points.each_row(), 1))
    is_whole = author.for_students and not isinstance(node, Constant)
    if is_whole and any(as_given(point, author.places).is_cut for _, point in rows):
        return _row_by_row(author, symbol, points, plain(f"{lead} "))
    shown = elided(rows, len(rows) if is_whole else _MOST_POINTS_IN_A_KEY)
    s = author.graph.scope(key.part)
    pieces = [
        _equality(author, s.symbol(Target(key, (each[0],))), each[1]) if each else COMMANDS["dots"] for each in shown
    ]
    if None in shown:
        files = {path.name for path in author.solution.problem.data_files if isinstance(node, Constant)}
        lead += f" ({', in '.join([counted(len(rows), 'row'), *sorted(files)])})"
    return [Equation([*(row(piece, COMMA, Space(" ")) for piece in pieces[:-1]), pieces[-1]], plain(f"{lead} "))]


def _in_words(author: Author, key: Key, statement: Statement) -> Inline:
    """As the author wrote it, if the words would have the value of something that students are to find."""
    s, spans = author.graph.scope(key.part), list[Span]()
    read = (target.key for node in statement.settings.values() for target in named_in(s, node))
    if not (author.for_students and any(map(author.is_an_answer, read))):
        return author.with_symbols(statement.words)
    for name, node in statement.settings.items():
        maths = author.formula(s, node) if named_in(s, node) else FormulaWriter()(node)
        spans += [Run(f"{', ' if spans else ''}{name}: "), InlineMaths(maths)]
    return spans


def _statement(author: Author, key: Key, statement: Statement) -> list[Block]:
    """Its values stand side by side, unless one takes several lines."""
    words = _in_words(author, key, statement)
    blocks = [block for field in statement.fields for block in _stated(author, key, *field, lead=[])]
    if len(blocks) > len(statement.fields):
        return [Paragraph([*words, Run(":")]), *blocks]
    pieces: list[Maths] = []
    for block in blocks:
        assert isinstance(block, Equation)
        pieces = [*pieces[:-1], row(pieces[-1], COMMA, Space(" ")), *block.pieces] if pieces else [*block.pieces]
    return [Equation(pieces, [*words, Run(": " if pieces else "")])]


def _structure(author: Author, key: Key, statements: list[Statement]) -> list[Block]:
    """Layers stand in a list under their numbers."""
    items = [_statement(author, key, each) for each in statements]
    if statements[0].number is None:
        return items[0]
    if not items[1:]:
        return with_a_lead(plain(f"{key.quantity.name}, "), items[0])
    return [
        Paragraph(plain(f"{key.quantity.name} layers:")),
        Listing(items, statements[0].number),
    ]
