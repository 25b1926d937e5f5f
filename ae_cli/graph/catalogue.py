"""Finding the quantity or group that an address names."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ae_cli.formula.syntax import Node, Segment
from ae_cli.graph.quantity import Convention, Family, Group, NamedIndex, Quantity
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted, suggestion


class Match(NamedTuple):
    target: Quantity[Any] | Group
    indices: tuple[int, ...]
    picks: tuple[int, ...]


def _pattern(name: str) -> str:
    return re.sub(r"\[\w\]", "[]", name)


class Catalogue:
    def __init__(
        self,
        families: Sequence[Family],
        conventions: Sequence[Convention[Any]],
        named_indices: Iterable[tuple[str, NamedIndex]],
    ) -> None:
        self.families, self.conventions = families, conventions
        self.quantities = [quantity for family in families for quantity in family.quantities]
        groups = [group for family in families for group in family.groups]
        self._targets: dict[str, Quantity[Any] | Group] = {_pattern(target.name): target for target in self.quantities}
        self._targets |= {_pattern(group.name): group for group in groups}
        self._named = {index.word: (series, index) for series, index in named_indices}
        words = {word for pattern in self._targets for word in re.findall(r"\w+", pattern)} | set(self._named)
        self._by_lower_case = {word.casefold(): word for word in words}
        self.heads = sorted({re.split(r"\W", pattern)[0] for pattern in self._targets})

    def head(self, name: str) -> str | None:
        """The catalogue's spelling of a first name. Letter case is free, but for single letters: `e` is not `E`."""
        spelling = self._by_lower_case.get(name.casefold()) if len(name) > 1 else name
        return spelling if spelling in self.heads else None

    def find(self, segments: Sequence[Segment], integers: Callable[[tuple[Node, ...]], tuple[int, ...]]) -> Match:
        pattern, indices = "", ()  # type: str, tuple[int, ...]
        for position, (written, nodes) in enumerate(segments):
            name = self._by_lower_case.get(written.casefold(), written)
            numbers, is_last = integers(nodes), position == len(segments) - 1
            if name in self._named and not numbers and not is_last:
                name, index = self._named[name]
                numbers = (index,)
            elif not is_last and any(number < 0 for number in numbers):
                raise InputError(f"the index of `{name}` cannot be negative")
            pattern += ("." if pattern else "") + name
            if len(numbers) == 1 and (not is_last or f"{pattern}[]" in self._targets):
                pattern, indices, numbers = f"{pattern}[]", indices + numbers, ()
            target = self._targets.get(pattern)
            if is_last and target and not (numbers and isinstance(target, Group)):
                return Match(target, indices, numbers)
            if numbers:
                break
        names = [target.name for target in self._targets.values()]
        raise InputError(f"there is no quantity {quoted(pattern.replace('[]', '[…]'))}{suggestion(pattern, names)}")
