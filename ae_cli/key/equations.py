"""Values and lines of working as LaTeX. An equals sign is only written where it is true."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ae_cli.errors import InputError
from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Listing, Literal, Node, Operation
from ae_cli.formula.values import Numeric, Value
from ae_cli.graph.working import Line
from ae_cli.key.notation import FormulaWriter, matrix_latex, symbol_latex, tuple_latex
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.text import elided

APPROX = r"\approx"

_LONGEST_FRACTION = 11
_LONGEST_FORM = 34
_LONGEST_EXPRESSION = 260
_LONGEST_DECIMAL = 40
_WIDEST_ROW = 66
_MOST_ROWS = 10
_MOST_OPERAND_ENTRIES = 36
_MOST_SQUARES = 6


class Shown(NamedTuple):
    """A number or formula as it is printed, in the formula language."""

    text: str
    is_exact: bool


def exactly(x: Number) -> str | None:
    """The exact value, if it is short enough to read."""
    x = spelling.recognised(x)
    if (plain := spelling.terminating(x, 12)) and len(plain.lstrip("-0.")) <= (8 if "." in plain else _LONGEST_DECIMAL):
        return plain
    text = spelling.exact(x)
    longest = _LONGEST_FRACTION if x.is_rational else _LONGEST_FORM if x.value is not None else float("inf")
    return text if text and len(text) <= longest and text.count("sqrt") < 3 else None


def approximately(x: Number, places: int) -> Shown:
    if x.value is None:
        return Shown(exactly(x) or "", True)
    if (power := int(functions.magnitude(x))) > _LONGEST_DECIMAL:
        return Shown(f"{spelling.decimal(x / Number.of(10**power), places)}e{power}", False)
    plain = spelling.terminating(spelling.recognised(x), places)
    return Shown(plain or spelling.decimal(x, places) or "", plain is not None)


def _as_operand(x: Number, places: int) -> Shown:
    text = exactly(x)
    is_simple = text and (x.value is None or x.is_rational or (len(text) <= 16 and "(" not in text.replace("sqrt(", "")))
    return Shown(text, True) if text and is_simple else approximately(x, places)


def _rows(value: Numeric) -> list[list[Number]]:
    matrix = Matrix.stack([row for each in value for row in each.each_row()]) if isinstance(value, tuple) else values.as_matrix(value)
    return [row.cells for row in matrix.each_row()]


def _laid_out(value: Numeric, show: Callable[[Number], Shown | None]) -> Shown | None:
    """LaTeX for the value, with the middle of a large one left out; None if `show` has nothing for an entry."""
    rows, is_flat = _rows(value), isinstance(value, Matrix) and value.flat
    kept = elided(rows, _MOST_ROWS)
    for most in range(min(len(rows[0]), 16), 0, -1):
        entries = [[x and (show(x) or Shown("", False)) for x in elided(row, most)] if row else None for row in kept]
        widths = [sum(min(len(x.text), 14) + 2 if x else 3 for x in row) for row in entries if row]
        if max(widths) <= _WIDEST_ROW * (1.3 if is_flat else 1) or most <= 3:
            break
    shown = [x for row in entries if row for x in row if x]
    if not all(x.text for x in shown):
        return None
    columns = len(entries[0] or ())
    latex = [[_number_latex(x.text) if x else r"\cdots" for x in row] if row else [r"\vdots"] * columns for row in entries]
    whole = latex[0][0] if not values.extents(value) else tuple_latex(latex[0]) if is_flat else matrix_latex(latex)
    return Shown(whole, all(x.is_exact for x in shown))


def _number_latex(text: str) -> str:
    return FormulaWriter()(parse(text)) if len(text) <= _LONGEST_EXPRESSION else r"\text{(too long to print)}"


def result_pieces(value: Value, places: int, relation: str = "=") -> list[str]:
    """`= exact`, `≈ decimal`, or both. `relation` is ≈ where what comes before is rounded."""
    if isinstance(value, str | bool):
        return [rf"= \text{{{values.word(value)}}}"]
    exact = _laid_out(value, lambda x: Shown(text, True) if (text := exactly(x)) else None)
    decimal = _laid_out(value, lambda x: approximately(x, places))
    pieces = [f"{relation} {exact.text}"] if exact else []
    if decimal and not (exact and exact.text == decimal.text):
        pieces.append(f"{('=' if exact else relation) if decimal.is_exact else APPROX} {decimal.text}")
    return pieces


def value_latex(value: Value, places: int) -> Shown:
    """One spelling, for a sentence or a table."""
    if isinstance(value, str | bool):
        return Shown(rf"\text{{{values.word(value)}}}", True)
    return _laid_out(value, lambda x: _as_operand(x, places)) or Shown("", True)


def given_latex(value: Value, places: int) -> Shown:
    """A given keeps every digit that it has."""

    def in_full(x: Number) -> Shown:
        text = spelling.terminating(x, 30) or spelling.exact(x)
        return Shown(text, True) if text else approximately(x, places)

    return value_latex(value, places) if isinstance(value, str | bool) else _laid_out(value, in_full) or Shown("", True)


def _is_scalar(node: Node, line: Line) -> bool:
    value = evaluate(node, among({name: term.value for name, term in line.terms.items()}))
    return not isinstance(value, str | bool) and not values.extents(value)


def _simplified(node: Node, line: Line) -> Node:
    """Without the marks of matrix algebra on what are single numbers."""
    node = syntax.rebuilt(node, lambda child: _simplified(child, line))
    match node:
        case Call("transpose" | "diag" | "trace", (operand,)) if _is_scalar(operand, line):
            return operand
        case Call("hadamard" | "dot", (left, right)) if _is_scalar(left, line):
            return Operation("*", left, right)
        case Operation("^", Call("norm", (operand,)), power) if _is_scalar(operand, line) and syntax.source(power) == "2":
            return Operation("^", operand, power)
    return node


class Numbers(NamedTuple):
    """A formula with its numbers put in."""

    node: Node
    is_exact: bool


def _substituted(formula: Node, line: Line, places: int) -> Numbers | None:
    shown: list[Shown] = []

    def number(x: Number) -> Node:
        shown.append(_as_operand(x, places))
        return parse(shown[-1].text)

    def literal(value: Value) -> Node:
        if isinstance(value, str | bool | tuple) or len(values.cells(value)) > _MOST_OPERAND_ENTRIES:
            raise InputError("this is too large to put in")
        rows = [Listing(tuple(map(number, row))) for row in _rows(value)]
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


def _comes_close(numbers: Numbers, line: Line) -> bool:
    """Whether somebody who works out the rounded numbers gets the result, to about five figures."""
    with suppress(InputError):
        found = evaluate(numbers.node, among({name: term.value for name, term in line.terms.items()}))
        if isinstance(found, str | bool) or isinstance(line.result, str | bool):
            return found == line.result
        pairs = zip(values.cells(found), values.cells(line.result), strict=True)
        return all(abs(float(a) - float(b)) <= 1e-5 * max(1, abs(float(b))) for a, b in pairs)
    return False


def numbers_put_in(line: Line, places: int) -> Numbers | None:
    """With as many places as it takes to give the result; None where the operands are too large to write out."""
    if line.formula is None:
        return None
    for more in (0, 3, 6):
        numbers = _substituted(_simplified(line.formula, line), line, places + more)
        if numbers is None or numbers.is_exact or _comes_close(numbers, line):
            return numbers
    return None


def _list_style(node: Node) -> str:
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


def _terms(node: Node, write: FormulaWriter) -> list[str]:
    """A long sum in pieces, so that a line may break before a + or −."""
    latex = write(node)
    if isinstance(node, Operation) and node.operator in "+-" and len(latex) > 110:
        return [*_terms(node.left, write), "{}" + latex[len(write(node.left)) :]]
    return [latex]


def line_pieces(line: Line, places: int, part_letters: Mapping[str, str], with_result: bool = True) -> list[str]:
    """symbol, = formula, = numbers, = exact, ≈ decimal: each only if it adds something."""

    def name(address: Address) -> str:
        term = line.terms.get(syntax.source(address))
        return symbol_latex(term.symbol if term else syntax.source(address), part_letters)

    stages: list[tuple[str, list[str]]] = [("", [symbol_latex(line.symbol, part_letters)])] if line.symbol else []
    if line.formula is not None:
        stages.append(("=", _terms(_simplified(line.formula, line), FormulaWriter(name))))
    numbers = numbers_put_in(line, places) if with_result else None
    is_renaming = isinstance(line.formula, Address)
    relation = "="
    if numbers and not is_renaming and len(syntax.source(numbers.node)) <= 3 * _LONGEST_EXPRESSION:
        relation = "=" if numbers.is_exact else APPROX
        stages.append((relation, _terms(numbers.node, FormulaWriter(name, _list_style(numbers.node)))))
    for piece in result_pieces(line.result, places, relation) if with_result else ():
        sign, latex = piece.split(" ", 1)
        stages.append((sign, [latex]))
    pieces, previous = list[str](), None
    for sign, (first, *rest) in stages:
        if (whole := "".join("".join([first, *rest]).split())) != previous:
            pieces += [f"{{}} {sign} {first}" if pieces else first, *rest]
        previous = whole
    return pieces
