"""Lines of working as mathematics. An equals sign is only written where it is true."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ae_cli.explain.numerals import (
    LONGEST_EXPRESSION,
    Spelling,
    Stage,
    as_sizes,
    factored,
    operand_spelling,
    result_stages,
    rows_of,
)
from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Listing, Literal, Node, Operation
from ae_cli.formula.values import MatrixForm, Value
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
from ae_cli.render.maths.tree import Maths, Row, Space, Styled
from ae_cli.support.errors import InputError

_MOST_OPERAND_ENTRIES = 36
_MOST_SQUARES = 6
_LONGEST_UNBROKEN = 52
_WIDEST_PAIR = 84
_LONGEST_BOXED = 72
_ZERO, _ONE, _TWO = map(parse, "012")
_IDLE = {"+": _ZERO, "-": _ZERO, "*": _ONE, "/": _ONE}


def _is_scalar(node: Node, line: Line) -> bool:
    if any(isinstance(term.value, MatrixForm) for term in line.terms.values()) or isinstance(line.result, MatrixForm):
        return False
    value = evaluate(node, among({name: term.value for name, term in line.terms.items()}))
    return not isinstance(value, (str, bool)) and not values.extents(value)


def _is_negative(node: Node) -> bool:
    return bool(re.fullmatch(r"-[0-9./]+", syntax.source(node)))


def _are_one_term(left: Node, right: Node, line: Line) -> bool:
    first, second = (line.terms.get(syntax.bare_name(each) or "") for each in (left, right))
    return first is not None and second is not None and first.symbol == second.symbol != ""


def simplified(node: Node, line: Line) -> Node:
    """Without the marks of matrix algebra on what are single numbers, and without factors of 1 and terms of 0."""
    node = syntax.rebuilt(node, lambda child: simplified(child, line))
    match node:
        case Call("transpose" | "diag" | "trace" | "det" | "sum" | "mean", (operand,)) if _is_scalar(operand, line):
            return operand
        case Call("transpose", (Call("transpose", (operand,)),)):
            return operand
        case Call("inv", (operand,)) if _is_scalar(operand, line):
            return Operation("/", _ONE, operand)
        case Call("norm", (operand,)) if _is_scalar(operand, line):
            return Call("abs", (operand,))
        case Call("divide", (top, bottom)) if _is_scalar(bottom, line):
            return Operation("/", top, bottom)
        case Call("hadamard" | "dot", (left, right)) if _is_scalar(left, line) or _is_scalar(right, line):
            is_a_square = _are_one_term(left, right, line)
            return Operation("^", left, _TWO) if is_a_square else Operation("*", left, right)
        case Operation("^", Call("abs", (operand,)), power) if power == _TWO and _is_scalar(operand, line):
            return Operation("^", operand, power)
        case Operation("*", factor, Operation("/", top, divisor)) if top == _ONE:
            return Operation("/", factor, divisor)
        case Operation("+", left, Operation("*", factor, Address() as vector)) if _is_negative(factor):
            return Operation("-", left, Operation("*", parse(syntax.source(factor)[1:]), vector))
        case Operation("*", left, right) if _ZERO in (left, right) and _is_scalar(node, line):
            return _ZERO
        case Operation(sign, left, right) if right == _IDLE.get(sign):
            return left
        case Operation("*" | "+" as sign, left, right) if left == _IDLE[sign]:
            return right
    return node


class Numbers(NamedTuple):
    """A formula with its numbers put in."""

    node: Node
    is_exact: bool


def _substituted(formula: Node, line: Line, places: int) -> Numbers | None:
    shown: list[Spelling] = []

    def literal(value: Value) -> Node:
        if isinstance(value, (str, bool, tuple)) or len(values.cells(value)) > _MOST_OPERAND_ENTRIES:
            raise InputError("this is too large to put in")
        if found := factored(value):
            return Operation("*", parse(found[0]), literal(found[1]))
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
    """With no division by 1, and a short squared length as its sum of squares."""
    match node:
        case Operation("/", left, right) if right == _ONE and isinstance(left, (Listing, Literal)):
            return left
        case Operation("*", left, Listing() as right) if left == _ONE:
            return right
        case Operation("^", Call("norm", (Listing(items),)), Literal(digits) as two) if digits.text == "2":
            if len(items) <= _MOST_SQUARES and not isinstance(items[0], Listing):
                squares: list[Node] = [replace(node, left=item, right=two) for item in items]
                return reduce(lambda a, b: Operation("+", a, b), squares)
    return node


def _comes_close(numbers: Numbers, line: Line, places: int) -> bool:
    """Whether somebody who works out the rounded numbers gets the result, to five figures or the last place shown."""
    with suppress(InputError):
        found = evaluate(numbers.node, among({name: term.value for name, term in line.terms.items()}))
        if isinstance(found, (str, bool)) or isinstance(line.result, (str, bool)):
            return found == line.result
        pairs = zip(values.cells(found), values.cells(line.result), strict=True)
        return all(abs(float(a) - float(b)) <= max(1e-5 * max(1, abs(float(b))), 10.0**-places) for a, b in pairs)
    return False


def numbers_put_in(line: Line, places: int) -> Numbers | None:
    """With as many places as it takes to give the result; None where the operands are too large to write out."""
    if line.formula is None:
        return None
    for more in (0, 1, 3, 6) if places < PLACES else (0, 3, 6):
        numbers = _substituted(simplified(line.formula, line), line, places + more)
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


def terms_used(line: Line) -> list[Term]:
    """A formula with a term that has no symbol is only shown with its numbers put in."""
    names = map(syntax.source, syntax.addresses(line.formula)) if line.formula else ()
    return [line.terms[name] for name in names if name in line.terms]


class Chain(NamedTuple):
    """symbol = formula = numbers = exact ≈ decimal. Any of them may be missing."""

    symbol: list[Stage]
    formula: list[Stage]
    numbers: list[Stage]
    result: list[Stage]

    def pieces(self, is_boxed: bool = False) -> list[Maths]:
        """A stage stands only if it adds something."""
        result = _boxed(self.result) if is_boxed else self.result
        pieces: list[Maths] = []
        stages = [*self.symbol, *self.formula, *self.numbers, *self.result]
        shown = [*self.symbol, *self.formula, *self.numbers, *result]
        for at, stage in enumerate(shown):
            is_in_the_result = at >= len(shown) - len(result)
            if is_in_the_result or printed(stage) not in map(printed, stages[at + 1 : at + 2]):
                first, *rest = stage.pieces
                pieces += [related(stage.relation, first) if pieces or stage.relation == APPROX else first, *rest]
        return pieces

    @property
    def fits_a_box(self) -> bool:
        return building.width(building.row(*self.result[-1].pieces)) <= _LONGEST_BOXED


def _boxed(result: list[Stage]) -> list[Stage]:
    """Both forms of it, or if that is too wide, the last."""
    first, *rest = result
    whole = building.row(*first.pieces, *(piece for each in rest for piece in (each.relation, *each.pieces)))
    if building.width(whole) <= _LONGEST_BOXED:
        return [Stage(first.relation, [Styled("boxed", whole)])]
    return [first, *_boxed(rest)] if rest else result


def printed(stage: Stage) -> str:
    """For telling whether it only repeats another."""
    return "".join(to_text(building.row(*stage.pieces)).split())


def formula_of(line: Line, letters: Letters) -> Chain:
    """With no numbers."""

    def name(address: Address) -> Maths:
        term = line.terms.get(syntax.source(address))
        return letters.of(term.symbol if term else syntax.source(address))

    symbol = [Stage(EQUALS, [letters.of(line.symbol)])] if notation_of(line.symbol).name else []
    if line.formula is None or not all(notation_of(term.symbol).name for term in terms_used(line)):
        return Chain(symbol, [], [], [])
    write = FormulaWriter(name, signs=letters.patterns.signs)
    return Chain(symbol, [Stage(EQUALS, _pieces(simplified(line.formula, line), write))], [], [])


def chain_of(line: Line, places: int, letters: Letters, is_in_passing: bool = False) -> Chain:
    def name(address: Address) -> Maths:
        """A value may hold the author's symbol `x`, which is not the formula's operand `x`."""
        term = line.terms.get(syntax.source(address))
        return letters.of(
            term.symbol if term and term.stays_symbol else Notation(syntax.source(address), is_authors=True)
        )

    is_one_term = line.formula is not None and isinstance(simplified(line.formula, line), Address)
    numbers, stages = None if is_one_term else numbers_put_in(line, places), []
    if numbers and len(syntax.source(numbers.node)) <= 3 * LONGEST_EXPRESSION:
        write = FormulaWriter(name, _list_style(numbers.node), signs=letters.patterns.signs)
        stages.append(Stage(EQUALS if numbers.is_exact else APPROX, _pieces(numbers.node, write)))
    is_rounded = any(stage.relation == APPROX for stage in stages)
    result = result_stages(line.result, places, is_rounded, is_in_passing)
    if line.are_sizes:
        result = [Stage(EQUALS, [as_sizes(line.result)])]
    return formula_of(line, letters)._replace(numbers=stages, result=result)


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
