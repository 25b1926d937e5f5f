"""The tree that formulas, and the lists and mappings of a problem file, are read into."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from ae_cli.formula.values import Value
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Place


@dataclass(frozen=True, slots=True)
class Node:
    place: Place | None = field(default=None, kw_only=True, compare=False)

    def at(self, place: Place) -> Self:
        """As `replace` would do it, in a third of the time."""
        names: tuple[str, ...] = self.__match_args__
        return type(self)(*[getattr(self, name) for name in names], place=place)


class Digits(NamedTuple):
    """How a number was typed. `unit` is the worth of its last digit."""

    text: str
    value: Number
    unit: Number
    significant: int
    is_whole: bool
    is_cut: bool


@dataclass(frozen=True, slots=True)
class Literal(Node):
    digits: Digits


class Segment(NamedTuple):
    name: str
    indices: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Address(Node):
    segments: tuple[Segment, ...]


@dataclass(frozen=True, slots=True)
class Call(Node):
    function: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Operation(Node):
    operator: str
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Negation(Node):
    operand: Node


@dataclass(frozen=True, slots=True)
class Pick(Node):
    operand: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Slice(Node):
    """An index of a Pick that runs from one position to another."""

    first: Node | None
    last: Node | None


@dataclass(frozen=True, slots=True)
class Listing(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Structure(Node):
    fields: Mapping[str, Node]


@dataclass(frozen=True, slots=True)
class Constant(Node):
    """A value that was not typed as a formula, such as the contents of a CSV file."""

    value: Value


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Literal():
            return ()
        case Operation():
            return node.left, node.right
        case Address():
            return tuple([index for segment in node.segments for index in segment.indices])
        case Listing(items) | Call(_, items):
            return items
        case Negation(operand):
            return (operand,)
        case Pick(operand, indices):
            return operand, *indices
        case Slice(first, last):
            return tuple(filter(None, (first, last)))
        case Structure(fields):
            return tuple(fields.values())
    return ()


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to its operands."""
    match node:
        case Call(_, arguments):
            return replace(node, arguments=tuple(map(change, arguments)))
        case Listing(items):
            return replace(node, items=tuple(map(change, items)))
        case Operation(_, left, right):
            return replace(node, left=change(left), right=change(right))
        case Negation(operand):
            return replace(node, operand=change(operand))
        case Pick(operand, indices):
            return replace(node, operand=change(operand), indices=tuple(map(change, indices)))
        case Slice(first, last):
            return replace(node, first=first and change(first), last=last and change(last))
    return node


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))


def addresses(*nodes: Node) -> list[Address]:
    found = []
    for node in nodes:
        if isinstance(node, Address):
            found.append(node)
        if not isinstance(node, Literal):
            found += addresses(*children(node))
    return found


def sides_of(node: Node | None) -> tuple[Node, Node] | None:
    """Of an equation."""
    return (node.left, node.right) if isinstance(node, Operation) and node.operator == "==" else None


def under_a_squared_norm(node: Node) -> Node | None:
    """The v of `norm(v)^2`. Going by way of the root would lose the exact value of a long sum of squares."""
    match node:
        case Operation("^", Call("norm", (vector,)), Literal(digits)) if digits.text == "2":
            return vector
    return None


def name_of(address: Address) -> str:
    """Without its indices: `repairs.D`."""
    return ".".join(segment.name for segment in address.segments)


def bare_name(node: Node | None) -> str | None:
    """The name, if the node is nothing but one: this is how a word such as `relu` is read."""
    if isinstance(node, Address) and len(node.segments) == 1 and not node.segments[0].indices:
        return node.segments[0].name
    return None


BINDING = {"and": 0, "<": 1, "<=": 1, ">": 1, ">=": 1, "==": 1, "!=": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 5}


def binding(node: Node) -> int:
    """How tightly a node holds together, for deciding on brackets."""
    if isinstance(node, Negation) or (isinstance(node, Literal) and node.digits.text.startswith("-")):
        return 2
    return BINDING[node.operator] if isinstance(node, Operation) else 9


def source(node: Node) -> str:
    """The node as a formula again."""
    match node:
        case Literal():
            return node.digits.text
        case Listing(items):
            return f"[{_joined(items)}]"
        case Address(segments):
            return ".".join(name + (f"[{_joined(indices, ',')}]" if indices else "") for name, indices in segments)
        case Call(function, arguments):
            return f"{function}({_joined(arguments)})"
        case Operation(operator, left, right):
            level = BINDING[operator]
            sign = operator if level >= 3 else f" {operator} "
            least = 2 if level == 3 and not isinstance(left, Operation) else level + (operator == "^")
            return _within(left, least) + sign + _within(right, level + (operator != "^"))
        case Negation(operand):
            return "-" + _within(operand, 3)
        case Pick(operand, indices):
            return f"{_within(operand, 9)}[{_joined(indices, ',')}]"
        case Slice(first, last):
            return ":".join(source(end) if end else "" for end in (first, last))
        case Structure(fields):
            return "{" + ", ".join(f"{name}: {source(value)}" for name, value in fields.items()) + "}"
    return "…"


def _joined(items: tuple[Node, ...], gap: str = ", ") -> str:
    return gap.join(map(source, items))


def _within(operand: Node, least: int) -> str:
    return source(operand) if binding(operand) >= least else f"({source(operand)})"
