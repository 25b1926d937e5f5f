"""The Python entry point, for notebooks."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sympy

from ae_cli.formula import values
from ae_cli.formula.values import Nested
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.problem.load import load, read_problem
from ae_cli.problem.solution import Solution
from ae_cli.support import limits


@dataclass(frozen=True)
class Answer:
    """A word has only `text`. Anything else has `exact` and `decimal`, nested as the value is."""

    text: str | None = None
    exact: "Nested[sympy.Expr | None]" = None
    """SymPy values; None for an entry that has no short exact form."""
    decimal: "Nested[str | None]" = None
    """Correctly rounded; None for an entry with a symbol in it."""


class LoadedProblem:
    def __init__(self, path: Path) -> None:
        self._problem = load(path)
        self.id = self._problem.id

    def find(self, address: str, places: int = spelling.PLACES) -> Answer:
        """The value at an address, such as `saddle.limit.loss`, or of a formula. Raises InputError if it has none."""
        limits.PLACES.enforce(places)
        asking = read_problem(self._problem.text, self._problem.path, [address])
        solution = Solution(asking)

        def answer(value: values.Value) -> Answer:
            def each(convert: Callable[[Number], Any]) -> Any:
                return values.nested(values.numeric(value), convert)

            if word := values.word(value):
                return Answer(word)
            return Answer(None, each(_exact), each(lambda x: spelling.decimal(x, places)))

        return solution.find(solution.single(asking.top, asking.top.find[0]), answer)


def _exact(x: Number) -> "sympy.Expr | None":
    x = spelling.recognised(x)
    return x.expression if x.is_rational or x.is_infinite else x.form
