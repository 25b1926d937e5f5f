"""Steps that each start from the one before. A key works the first few, and gives each later one a row of a table."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Scalar
from ae_cli.graph.working import Cell, Series, Term, Working


class Iteration(NamedTuple):
    table: Series
    moved: Callable[[Scope, int], Sequence[Key]]
    """What a step changes."""
    steps_worked: Callable[[Scope], int] = lambda s: 2
    moves_one_value: bool = True
    """If so, a key always works it, and a row that has an outcome such as a loss has that value too."""

    def tabulates(
        self,
        quantity: Quantity[Any],
        steps_worked: Callable[[Scope], int] | None = None,
        column: Callable[..., Term | None] | None = None,
    ) -> None:
        """`column` gives its heading and its entry, or None at a step without one."""

        def abridged(s: Scope, t: int, *indices: Any) -> Working:
            last = (steps_worked or self.steps_worked)(s)
            if t <= last:
                assert quantity.working
                yield from quantity.working(s, t, *indices)
                return
            with s.aside():
                heading = quantity.name.replace("[t]", "")
                entry = column(s, t, *indices) if column else Term(heading, quantity(s, t))
            if entry:
                is_outcome = isinstance(quantity.shape, Scalar)
                s.require(quantity, last, *indices)
                for key in self._shown_before(s, t, is_outcome):
                    s.require(key.quantity, *key.indices)
                yield Cell(self.table, t, str(entry.symbol), entry.value, is_outcome)

        quantity.abridged = abridged

    def _shown_before(self, s: Scope, t: int, is_outcome: bool) -> list[Key]:
        steps = [*range(1, min(t, self.steps_worked(s)) + 1)] if is_outcome or self.moves_one_value else []
        steps += [t] if is_outcome and self.moves_one_value else []
        return [key for step in steps for key in self.moved(s, step)]
