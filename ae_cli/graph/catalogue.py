"""The quantities of a subject, and finding the one that an address names."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ae_cli.formula.syntax import Address, Node, Segment, name_of
from ae_cli.formula.values import Dims
from ae_cli.graph.family import Family, Group
from ae_cli.graph.quantity import Convention, Freedom, NamedIndex, Quantity
from ae_cli.graph.setup import Lettering, Setup
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted, suggestion

if TYPE_CHECKING:
    from ae_cli.graph.teaching import Teaching


class Match(NamedTuple):
    target: Quantity[Any] | Group
    indices: tuple[Any, ...]
    picks: tuple[int, ...]


class Subject(NamedTuple):
    """What the commands must be told beyond the quantities."""

    usual_names: Mapping[str, str]
    """A hint for each name that courses use and the catalogue does not."""
    also_conventions: Sequence[Quantity[Any]]
    """Givens that may stand under `conventions` too."""
    symbols: Callable[[Collection[Setup], Lettering], Mapping[str, str]]
    """Any that suit a problem better than the usual ones."""
    namesakes: Collection[set[str]]
    """Pairs of quantities that may be one thing under two names."""
    apart: set[str]
    """The families whose letters are free in a problem that names none of their quantities."""
    teaching: Callable[[], "Teaching"]
    """A function, so that a solve does not wait for its imports."""


def _pattern(name: str) -> str:
    return re.sub(r"\[\w\]", "[]", name)


def _head(name: str) -> str:
    return re.split(r"\W", name)[0]


class Referent(NamedTuple):
    """What a reference names. It may leave out the quantity's own indices, as `layers.W` does."""

    quantity: Quantity[Any]
    indices: list[Node]
    picks: list[Node]


class Catalogue:
    def __init__(
        self,
        families: Sequence[Family],
        conventions: Sequence[Convention[Any]],
        nesting: Mapping[Quantity[Any], Callable[..., Dims | None]],
        named_indices: Iterable[tuple[str, NamedIndex]],
        freedoms: Sequence[Freedom],
        subject: Subject,
    ) -> None:
        """`nesting` gives the `row_dims` of those that have any. Each of `freedoms` may follow from those before."""
        self.families, self.conventions, self.freedoms, self.subject = families, conventions, freedoms, subject
        for freedom in freedoms:
            for quantity in freedom.shown_by:
                quantity.freedom = freedom
        for quantity, row_dims in nesting.items():
            quantity.row_dims = row_dims
        self.quantities = [quantity for family in families for quantity in family.quantities]
        groups = [group for family in families for group in family.groups]
        self._targets: dict[str, Quantity[Any] | Group] = {_pattern(target.name): target for target in self.quantities}
        self.groups = {group.name: group for group in groups}
        self._targets |= {_pattern(group.name): group for group in groups}
        self.by_bare_name = {_pattern(each.name).replace("[]", ""): each for each in self.quantities}
        self._named = {index.word: (series, index) for series, index in named_indices}
        words = {word for pattern in self._targets for word in re.findall(r"\w+", pattern)} | set(self._named)
        self._by_lower_case = {word.casefold(): word for word in words}
        self._by_lower_case |= {other: each.name for each in self.quantities for other in each.spellings}
        self.heads = dict.fromkeys(sorted(map(_head, self._targets)))
        self._found: dict[object, Match] = {}
        self.with_axis: dict[str, list[Quantity[Any]]] = {}
        for each in self.quantities:
            if each.shape and not each.shape.is_shared:
                for axis in filter(None, each.shape.axes):
                    self.with_axis.setdefault(axis, []).append(each)

    def head(self, name: str) -> str | None:
        """The catalogue's spelling of a first name. Letter case is free, but for single letters: `e` is not `E`."""
        spelling = self._by_lower_case.get(name.casefold()) if len(name) > 1 else name
        return spelling if spelling in self.heads else None

    def quantity(self, name: str) -> Quantity[Any] | None:
        """The quantity that this one word names."""
        target = self._targets.get(self.head(name) or "")
        return target if isinstance(target, Quantity) else None

    def may_share_a_letter(self, name: str, other: str) -> bool:
        return name == other or {name, other} in self.subject.namesakes

    def referred_to(self, address: Address) -> Referent | None:
        if (quantity := self.by_bare_name.get(name_of(address))) is None:
            return None
        return Referent(
            quantity,
            [each for segment in address.segments[:-1] for each in segment.indices],
            [*address.segments[-1].indices],
        )

    def find(self, segments: Sequence[Segment], integers: Callable[[tuple[Node, ...]], tuple[int, ...]]) -> Match:
        steps = tuple([(name, integers(nodes) if nodes else ()) for name, nodes in segments])
        if steps not in self._found:
            self._found[steps] = self._match(steps)
        return self._found[steps]

    def _match(self, steps: Sequence[tuple[str, tuple[Any, ...]]]) -> Match:
        pattern = ""
        indices: tuple[Any, ...] = ()
        for position, (written, numbers) in enumerate(steps):
            name = self._by_lower_case.get(written.casefold(), written)
            is_last = position == len(steps) - 1
            if name in self._named and not numbers and not is_last:
                name, index = self._named[name]
                numbers = (index,)
            elif not is_last and any(number < 0 for number in numbers):
                raise InputError(f"the index of `{name}` cannot be negative")
            pattern = f"{pattern}.{name}" if pattern else name
            if len(numbers) == 1 and (not is_last or f"{pattern}[]" in self._targets):
                pattern, indices, numbers = f"{pattern}[]", indices + numbers, ()
            target = self._targets.get(pattern)
            if is_last and target and not (numbers and isinstance(target, Group)):
                return Match(target, indices, numbers)
            if numbers:
                break
        hint = suggestion(pattern, [target.name for target in self._targets.values()], "see `ae quantities`")
        raise InputError(f"there is no quantity {quoted(pattern.replace('[]', '[…]'))}", hint=hint)
