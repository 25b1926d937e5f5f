"""The operators and functions of the formula language, on values."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ae_cli.formula import values
from ae_cli.formula.values import Numeric, Value, as_matrix, as_number, numeric
from ae_cli.numeric import functions, linalg, spelling, symbolic
from ae_cli.numeric.least import minimiser
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number, total
from ae_cli.support import limits
from ae_cli.support.errors import InputError, PartlyTrue


def _is_scalar(value: Numeric) -> bool:
    return not values.extents(value)


def _entrywise(function: Callable[[Number, Number], Number], left: Value, right: Value) -> Numeric:
    """A number goes with every entry, and a list with every row."""
    if isinstance(left, Number) and isinstance(right, Number):
        return function(left, right)
    left, right = numeric(left), numeric(right)
    if _is_scalar(right):
        second = as_number(right)
        return values.mapped(left, lambda first: function(first, second))
    if _is_scalar(left):
        return _entrywise(lambda a, b: function(b, a), right, left)
    if isinstance(left, tuple) and values.extents(left) == values.extents(right):
        return values.with_cells(left, [*map(function, values.cells(left), values.cells(right))])
    a, b = as_matrix(left), as_matrix(right)
    if a.is_vector and b.is_vector and len(a) == len(b):
        a = a.reshaped(*b.shape, b.flat) if a.flat else a
        b = b.reshaped(*a.shape)
    elif b.rows == 1 and a.cols == b.cols:
        b = b.repeated(a.rows)
    elif a.rows == 1 and a.cols == b.cols:
        a = a.repeated(b.rows)
    return a.map(function, b)


def _sum(function: Callable[[Any, Any], Any], left: Value, right: Value) -> Numeric:
    """Matrices that are alike are added whole, which FLINT does much faster."""
    if isinstance(left, Matrix) and isinstance(right, Matrix):
        if left.rows > right.rows == 1 and left.cols == right.cols > 1:
            right = right.repeated(left.rows)
        if (left.shape, left.flat) == (right.shape, right.flat):
            whole: Matrix = function(left, right)
            return whole
    return _entrywise(function, left, right)


def _product(left: Value, right: Value) -> Numeric:
    """A flat list is a row on the left and a column on the right; where only the other reading fits, it is that."""
    left, right = numeric(left), numeric(right)
    if isinstance(left, Number) and isinstance(right, Matrix):
        return right * left
    if isinstance(left, Number) or isinstance(right, Number):
        return _entrywise(operator.mul, left, right)
    a, b = as_matrix(left), as_matrix(right)
    if a.flat and not b.flat and b.rows == 1 and a.cols > 1:
        return a.T @ b
    is_list = b.flat or (b.rows == 1 and a.cols == b.cols and not (a.rows == 1 and not a.flat))
    if is_list and a.cols == len(b):
        return (a @ b.reshaped(len(b), 1)).flattened()
    if a.cols != b.rows and (_is_scalar(a) or _is_scalar(b)):
        return _entrywise(operator.mul, a, b)
    return (a @ b).flattened() if a.flat and a.cols == b.rows else a @ b


def _divide(left: Value, right: Value) -> Numeric:
    """A divisor that goes with many entries is inverted once."""
    return _entrywise(operator.mul, left, values.mapped(numeric(right), Number.reciprocal))


def _quotient(left: Value, right: Value) -> Numeric:
    divisor = numeric(right)
    if isinstance(left, (Number, Matrix)) and _is_scalar(divisor):
        return left / as_number(divisor)
    if isinstance(divisor, Matrix) and not divisor.is_vector:
        raise InputError("a matrix cannot divide", hint="multiply by inv(...) of it")
    return _divide(left, divisor)


def _square(value: Value) -> Matrix:
    matrix = as_matrix(value)
    if matrix.rows != matrix.cols:
        raise InputError(f"a square matrix is needed here, and this is {matrix.size_in_words}")
    return matrix.reshaped(*matrix.shape)


def _power(left: Value, right: Value) -> Numeric:
    """Of a square matrix, its matrix power; of a list, each entry's power."""
    base = numeric(left)
    if not isinstance(base, Matrix) or base.is_vector or not _is_scalar(numeric(right)):
        return _entrywise(functions.power, base, right)
    if base.rows != base.cols:
        raise InputError(f"a {base.size_in_words} matrix has no power", hint="hadamard(A, A) squares each entry")
    count = values.as_integer(right)
    limits.EXPONENT.enforce(abs(count))
    limits.SPECTRUM.enforce(base.rows)
    factor = linalg.inverse(base) if count < 0 else base
    result, bounded = Matrix.identity(base.rows), partial(Number.bounded, among=len(base))
    for bit in f"{abs(count):b}":
        result = (result @ result @ factor if bit == "1" else result @ result).map(bounded)
    return result


def _ordering(holds: Callable[[int, int], bool], left: Value, right: Value) -> bool:
    """True if it is so of every entry, and false if it is so of none."""
    signs = _entrywise(lambda a, b: Number.of(a.compare(b)), left, right)
    verdicts = [holds(sign.sign(), 0) for sign in values.cells(signs)]
    if any(verdicts) and not all(verdicts):
        entries = f"{sum(verdicts)} of the {len(verdicts)} entries"
        raise PartlyTrue(
            f"this comparison holds for {entries}, so it is neither true nor false",
            hint="compare min(...) or max(...), or one entry",
        )
    return all(verdicts)


OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": partial(_sum, operator.add),
    "-": partial(_sum, operator.sub),
    "*": _product,
    "/": _quotient,
    "^": _power,
    "<": partial(_ordering, operator.lt),
    "<=": partial(_ordering, operator.le),
    ">": partial(_ordering, operator.gt),
    ">=": partial(_ordering, operator.ge),
    "==": values.same,
    "!=": lambda left, right: not values.same(left, right),
    "and": lambda left, right: left is True and right is True,
}


class Function(NamedTuple):
    apply: Callable[..., Value]
    arguments: int | None = 1
    is_entrywise: bool = False


def _of_each(function: Callable[[Number], Number]) -> Function:
    return Function(lambda value: values.mapped(numeric(value), function), is_entrywise=True)


def _in_base(base: int) -> Function:
    return _of_each(lambda x: functions.ln(x) / functions.ln(Number.of(base)))


def _extreme(choose: Callable[..., Number]) -> Function:
    """Of one argument, its least or greatest entry; of several, the choice entry by entry."""

    def apply(first: Value, *others: Value) -> Value:
        for other in others:
            first = _entrywise(choose, first, other)
        return first if others else choose(values.cells(numeric(first)))

    return Function(apply, None)


def _every_entry(items: tuple[Value, ...]) -> Matrix:
    return Matrix.vector(cell for item in items for cell in values.flat(item).cells)


def _mean(*items: Value) -> Number:
    entries = _every_entry(items)
    return entries.sum() / len(entries)


def _deviation(lost: int, *items: Value) -> Number:
    """Over the number of entries less `lost`."""
    entries, middle = _every_entry(items), _mean(*items)
    if len(entries) <= lost:
        raise InputError("a sample's deviation needs two values or more")
    return functions.sqrt(entries.map(lambda x: x - middle).squared_norm() / (len(entries) - lost))


def _position_of(choose: Callable[..., int], *items: Value) -> Number:
    """From 1, and the first of a tie."""
    entries = _every_entry(items).cells
    return Number.of(choose(range(len(entries)), key=entries.__getitem__) + 1)


def _softmax(value: Value) -> Matrix:
    matrix = as_matrix(value)
    return linalg.softmax(matrix.flattened()) if matrix.is_vector else matrix.map_rows(linalg.softmax)


def _dot(left: Value, right: Value) -> Number:
    a, b = as_matrix(left), as_matrix(right)
    if values.extents(a) != values.extents(b):
        raise InputError(f"the shapes do not fit: dot of {a.size_in_words} and {b.size_in_words}")
    return a.dot(b)


def _transpose(value: Value) -> Value:
    """A flat list stands for a column here, as in uᵀSu and uuᵀ."""
    if isinstance(value, Number):
        return value
    matrix = as_matrix(value)
    return matrix.reshaped(1, len(matrix)) if matrix.flat else matrix.T


def _diag(*arguments: Value) -> Matrix:
    matrix = as_matrix(arguments[0]) if len(arguments) == 1 else Matrix.vector(map(as_number, arguments))
    if not matrix.is_vector:
        return Matrix.vector(_square(matrix).cells[:: matrix.cols + 1])
    limits.DIMENSION.enforce(len(matrix))
    return Matrix.diagonal(matrix.cells)


def _identity(value: Value) -> Matrix:
    size = values.as_integer(value)
    if size < 1:
        raise InputError("identity needs a size of 1 or more")
    return Matrix.identity(size)


def _ones(value: Value) -> Matrix:
    limits.DIMENSION.enforce(size := values.as_integer(value))
    if size < 1:
        raise InputError("ones needs a size of 1 or more")
    return Matrix.vector([ONE] * size)


def _diff(value: Value, symbol: Value) -> Numeric:
    return values.mapped(numeric(value), lambda x: symbolic.derivative(spelling.tidy(x), as_number(symbol)))


FUNCTIONS: dict[str, Function] = {
    "sqrt": _of_each(functions.sqrt),
    "exp": _of_each(functions.exp),
    "ln": _of_each(functions.ln),
    "log": _of_each(functions.ln),
    "log2": _in_base(2),
    "log10": _in_base(10),
    "sin": _of_each(functions.sin),
    "cos": _of_each(functions.cos),
    "tan": _of_each(functions.tan),
    "atan": _of_each(functions.atan),
    "tanh": _of_each(functions.tanh),
    "sigmoid": _of_each(functions.sigmoid),
    "relu": _of_each(functions.relu),
    "erf": _of_each(functions.erf),
    "abs": _of_each(abs),
    "sign": _of_each(lambda x: Number.of(x.sign())),
    "heaviside": _of_each(lambda x: Number.of(int(x > 0))),
    "floor": _of_each(functions.floor),
    "ceil": _of_each(functions.ceil),
    "min": _extreme(min),
    "max": _extreme(max),
    "sum": Function(lambda *items: total(values.flat(item).sum() for item in items), None),
    "mean": Function(_mean, None),
    "std": Function(partial(_deviation, 0), None),
    "sample_std": Function(partial(_deviation, 1), None),
    "argmin": Function(partial(_position_of, min), None),
    "argmax": Function(partial(_position_of, max), None),
    "softmax": Function(_softmax),
    "dot": Function(_dot, 2),
    "outer": Function(lambda left, right: values.flat(left).T @ values.flat(right), 2),
    "hadamard": Function(partial(_entrywise, operator.mul), 2, is_entrywise=True),
    "divide": Function(_divide, 2, is_entrywise=True),
    "norm": Function(lambda value: linalg.norm(values.flat(value))),
    "trace": Function(lambda value: _square(value).trace()),
    "det": Function(lambda value: linalg.determinant(_square(value))),
    "inv": Function(lambda value: linalg.inverse(_square(value))),
    "pinv": Function(lambda value: linalg.pseudo_inverse(as_matrix(value))),
    "transpose": Function(_transpose),
    "diag": Function(_diag, None),
    "identity": Function(_identity),
    "ones": Function(_ones),
    "diff": Function(_diff, 2),
    "minimiser": Function(lambda value, symbol: minimiser(as_number(value), as_number(symbol)), 2),
}
