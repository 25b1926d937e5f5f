"""The kinds of value that a layer's keys take."""

import copy
import re
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeAlias

from ae_cli.autoencoder.model.layers.sized import BIAS
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Dims, Numeric, Value
from ae_cli.graph.shapes import REAL, Context, Count, Shape
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support import limits
from ae_cli.support.errors import Misfit, Missing, Unsuited
from ae_cli.support.text import counted

Pair: TypeAlias = tuple[int, int]
SIZE = Count(1, limits.SIDE, may_be_a_symbol=True)
SAME, VALID = "same", "valid"
# As a formula, 3×3 is 9.
_AS_SIZES_ARE_SAID = re.compile(r"[0-9]+(\*x?[0-9]+)+|[0-9]+\*(x[0-9]+)+")


class Numbers(Shape):
    """A matrix as it is written: a flat list stays one."""

    def accept(self, value: Value, s: Context) -> Matrix:
        matrix = values.as_matrix(value)
        limits.DIMENSION.enforce(max(matrix.shape))
        return matrix.map(REAL.check) if matrix.rational is None else matrix


class Kernels(Shape):
    def accept(self, value: Value, s: Context) -> Numeric:
        return values.mapped(values.numeric(value), REAL.check)


class Sizes(Shape):
    """A list of sizes, at most `most` of them."""

    description = "a width, or the sizes of an image"
    is_count = are_sizes = True

    def __init__(self, most: int = 3, least: int = 1) -> None:
        self.most, self.size = most, Count(least, limits.SIDE, may_be_a_symbol=True)

    def read(self, node: Node, s: Context) -> Any:
        written = syntax.source(node)
        if _AS_SIZES_ARE_SAID.fullmatch(written) and (self.most < 3 or "x" in written):
            sizes = ", ".join(re.findall("[0-9]+", written))
            raise Misfit("may be one product or several sizes", hint=f"write [{sizes}], or one number")
        return super().read(node, s)

    def accept(self, value: Value, s: Context) -> Any:
        entries = values.as_matrix(value)
        if not entries.is_vector or len(entries) > self.most:
            raise Misfit(
                f"must have at most {self.most} sizes, not {entries.size_in_words}", hint="leave out the batch"
            )
        return tuple(self.size.accept(entry, s) for entry in entries.cells)

    def present(self, held: Dims) -> Value:
        return Number.of(held[0]) if len(held) == 1 else Matrix.vector(map(Number.of, held))


class BothWays(Sizes):
    """One size for rows and columns, or one for each."""

    def __init__(self, least: int = 1) -> None:
        super().__init__(2, least)

    def one_way(self) -> Self:
        shape = copy.copy(self)
        shape.most = 1
        return shape

    def accept(self, value: Value, s: Context) -> Pair:
        sizes = super().accept(value, s)
        return sizes[0], sizes[-1]


class Padding(BothWays):
    def __init__(self) -> None:
        super().__init__(least=0)

    def read(self, node: Node, s: Context) -> Any:
        word = (syntax.bare_name(node) or "").casefold()
        if word in (SAME, VALID):
            return word
        return super().read(node, s)


def is_below_one(size: int) -> bool:
    """A size in symbols is taken to be large enough."""
    return isinstance(size, int) and size < 1


def require_within_the_limit(sides: Iterable[int]) -> None:
    limits.SIDE.enforce(max((side for side in sides if isinstance(side, int)), default=0))


def is_biased(fields: Mapping[str, Any], has_weights: bool) -> bool:
    """A layer with weights has a bias only with `b`, and one known by its size unless `bias` is false."""
    if not has_weights:
        if BIAS in fields:
            raise Missing("it has a `b` but no `W`", hint="add `W`, or leave `b` out")
        return bool(fields.get("bias", True))
    if fields.get("bias", BIAS in fields) != (BIAS in fields):
        raise Unsuited("`bias` and `b` disagree", hint="beside `W`, write the bias's values as `b` or leave it out")
    return BIAS in fields


def one_for_each(written: Matrix, count: int, unit: str, key: str = BIAS) -> Matrix:
    """One number stands for all."""
    if len(written) not in (1, count) or not written.is_vector:
        cause = f"`{key}` is {written.size_in_words}, but the layer has {counted(count, unit)}"
        raise Unsuited(cause, hint=f"give one for each {unit}")
    return Matrix.vector(written.cells * (count // len(written)))
