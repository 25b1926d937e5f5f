"""Lines of working as mathematics. An equals sign is only written where it is true."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ae_cli.explain.numerals import LONGEST_EXPRESSION, Spelling, Stage, operand_spelling, result_stages, rows_of
from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Listing, Literal, Node, Operation
from ae_cli.formula.values import Value
from ae_cli.graph.letters import Letters
from ae_cli.graph.references import Notation, notation_of
from ae_cli.graph.typesetting import FormulaWriter, ListStyle
from ae_cli.graph.working import Line, Term
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.spelling import PLACES
from ae_cli.render.document import Equation
from ae_cli.render.markup import as_plain_text
from ae_cli.render.maths import building
from ae_cli.render.maths.building import APPROX, EQUALS, NOTHING
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Maths, Row, Space
from ae_cli.support.errors import InputError

_MOST_OPERAND_ENTRIES = 36
_MOST_SQUARES = 6
_LONGEST_UNBROKEN = 52
_WIDEST_PAIR = 96


def _is_scalar(node: Node, line: Line) -> bool:
    value = evaluate(node, among({name: term.value for name, term in line.terms.items()}))
    return not isinstance(value, str | bool) and not values.extents(value)


def _simplified(node: Node, line: Line) -> Node:
    """Without the marks of matrix algebra on what are single numbers."""
    node = syntax.rebuilt(node, lambda child: _simplified(child, line))
    match node:
        case Call("transpose" | "diag" | "trace", (operand,)) if _is_scalar(operand, line):
            return operand
        case Call("transpose", (Call("transpose", (operand,)),)):
            return operand
        case Call("divide", (top, bottom)) if _is_scalar(bottom, line):
            return Operation("/", top, bottom)
        case Call("hadamard" | "dot", (left, right)) if _is_scalar(left, line):
            return Operation("*", left, right)
        case Operation("^", Call("norm", (operand,)), power) if (
            _is_scalar(operand, line) and syntax.source(power) == "2"
        ):
            return Operation("^", operand, power)
    return node


class Numbers(NamedTuple):
    """A formula with its numbers put in."""

    node: Node
    is_exact: bool


def _substituted(formula: Node, line: Line, places: int) -> Numbers | None:
    shown: list[Spelling] = []

    def literal(value: Value) -> Node:
        if isinstance(value, str | bool | tuple) or len(values.cells(value)) > _MOST_OPERAND_ENTRIES:
            raise InputError("this is too large to put in")
        entries = [list(map(operand_spelling(value, places), row)) for row in rows_of(value)]
        shown.extend(entry for row in entries for entry in row)
        rows = [Listing(tuple(parse(entry.text) for entry in row)) for row in entries]
        if not values.extents(value):
            return rows[0].items[0]
        return rows[0] if isinstance(value, Matrix) and value.flat else Listing(tuple(rows))

    def is_term(node: Node) -> bool:
        term = line.terms.get(syntax.bare_name(node) or "")
        return term is not None and not term.stays_symbol

    def put_in(node: Node) -> Node:
        if is_term(node) or (isinstance(node, Call) and node.function == "transpose" and is_term(node.arguments[0])):
            return literal(evaluate(node, among({name: term.value for name, term in line.terms.items()})))
        return _tidied(syntax.rebuilt(node, put_in))

    with suppress(InputError):
        node = put_in(formula)
        return Numbers(node, all(each.is_exact for each in shown)) if shown else None
    return None


def _tidied(node: Node) -> Node:
    """a + (−2)u as a − 2u, and a short squared length as its sum of squares."""
    match node:
        case Operation("+", left, Operation("*", Literal(digits), Address() as vector)) if digits.text[0] == "-":
            return Operation("-", left, Operation("*", parse(digits.text[1:]), vector))
        case Operation("^", Call("norm", (Listing(items),)), Literal(digits) as two) if digits.text == "2":
            if len(items) <= _MOST_SQUARES and not isinstance(items[0], Listing):
                squares: list[Node] = [replace(node, left=item, right=two) for item in items]
                return reduce(lambda a, b: Operation("+", a, b), squares)
    return node


def _comes_close(numbers: Numbers, line: Line, places: int) -> bool:
    """Whether somebody who works out the rounded numbers gets the result, to five figures or the last place shown."""
    with suppress(InputError):
        found = evaluate(numbers.node, among({name: term.value for name, term in line.terms.items()}))
        if isinstance(found, str | bool) or isinstance(line.result, str | bool):
            return found == line.result
        pairs = zip(values.cells(found), values.cells(line.result), strict=True)
        return all(abs(float(a) - float(b)) <= max(1e-5 * max(1, abs(float(b))), 10.0**-places) for a, b in pairs)
    return False


def numbers_put_in(line: Line, places: int) -> Numbers | None:
    """With as many places as it takes to give the result; None where the operands are too large to write out."""
    if line.formula is None:
        return None
    for more in (0, 1, 3, 6) if places < PLACES else (0, 3, 6):
        numbers = _substituted(_simplified(line.formula, line), line, places + more)
        if numbers is None or numbers.is_exact or _comes_close(numbers, line, places):
            return numbers
    return None


def _list_style(node: Node) -> ListStyle:
    """Beside a matrix a list is a column, or a row if it multiplies from the left."""

    def is_matrix(item: Node) -> bool:
        return isinstance(item, Listing) and isinstance(item.items[0], Listing)

    products = [item for item in syntax.walk(node) if isinstance(item, Operation) and item.operator == "*"]
    if not any(is_matrix(side) for item in products for side in (item.left, item.right)):
        return "tuple"
    for item in products:
        if isinstance(item.left, Listing) and not is_matrix(item.left) and is_matrix(item.right):
            return "row" if len(syntax.children(item.right)) > 1 else "column"
    return "column"


def _pieces(node: Node, write: FormulaWriter) -> list[Maths]:
    """A long sum in pieces, so that a line may break before a + or −."""
    maths = write(node)
    if isinstance(node, Operation) and node.operator in "+-" and len(to_text(maths)) > _LONGEST_UNBROKEN:
        return [*_pieces(node.left, write), related(write.continuation(node))]
    return [maths]


def related(*parts: Maths) -> Row:
    """After an empty group, so that the operator or relation at its start is spaced as one."""
    return Row((NOTHING, *building.row(*parts).items))


def _used(line: Line) -> list[Term]:
    """A formula with a term that has no symbol is only shown with its numbers put in."""
    names = map(syntax.source, syntax.addresses(line.formula)) if line.formula else ()
    return [line.terms[name] for name in names if name in line.terms]


def _stages(line: Line, places: int, letters: Letters, with_result: bool) -> list[Stage]:
    def name(address: Address) -> Maths:
        term = line.terms.get(syntax.source(address))
        return letters.of(term.symbol if term else syntax.source(address))

    def name_among_numbers(address: Address) -> Maths:
        """A value may hold the author's symbol `x`, which is not the formula's operand `x`."""
        term = line.terms.get(syntax.source(address))
        if term and term.stays_symbol:
            return name(address)
        return letters.of(Notation(syntax.source(address), is_authors=True))

    stages = []
    if notation_of(line.symbol).name:
        stages.append(Stage(EQUALS, [letters.of(line.symbol)]))
    if line.formula is not None and all(notation_of(term.symbol).name for term in _used(line)):
        stages.append(Stage(EQUALS, _pieces(_simplified(line.formula, line), FormulaWriter(name))))
    if not with_result:
        return stages
    numbers = None if isinstance(line.formula, Address) else numbers_put_in(line, places)
    if numbers and len(syntax.source(numbers.node)) <= 3 * LONGEST_EXPRESSION:
        pieces = _pieces(numbers.node, FormulaWriter(name_among_numbers, _list_style(numbers.node)))
        stages.append(Stage(EQUALS if numbers.is_exact else APPROX, pieces))
    return stages + result_stages(line.result, places, any(stage.relation == APPROX for stage in stages))


def _printed(stage: Stage) -> str:
    """For telling whether it only repeats the stage before."""
    return "".join(to_text(building.row(*stage.pieces)).split())


def line_pieces(line: Line, places: int, letters: Letters, with_result: bool = True) -> list[Maths]:
    """symbol, = formula, = numbers, = exact, ≈ decimal: each only if it adds something."""
    pieces: list[Maths] = []
    previous = None
    for stage in _stages(line, places, letters, with_result):
        first, *rest = stage.pieces
        if _printed(stage) != previous:
            pieces += [related(stage.relation, first) if pieces or stage.relation == APPROX else first, *rest]
        previous = _printed(stage)
    return pieces


def _width(equation: Equation) -> int:
    return len(as_plain_text(equation.lead)) + sum(map(building.width, equation.pieces))


def two_to_a_line(equations: Iterable[Equation]) -> list[Equation]:
    """Short ones stand side by side, as they would on paper."""
    lines: list[Equation] = []
    has_room = False
    for equation in equations:
        has_room = has_room and not equation.lead and _width(lines[-1]) + _width(equation) <= _WIDEST_PAIR
        if has_room:
            *before, last = lines[-1].pieces
            # If the line must break after all, the second symbol goes down with its value.
            opening = building.row(*equation.pieces[:2])
            pieces = [*before, building.row(last, building.COMMA, Space("quad")), opening, *equation.pieces[2:]]
            lines[-1] = lines[-1]._replace(pieces=pieces)
        else:
            lines.append(equation)
        has_room = not has_room
    return lines
