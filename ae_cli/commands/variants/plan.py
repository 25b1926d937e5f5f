"""What `vary` says: which givens change, and how each is drawn."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from ae_cli.commands.variants.friendly import Friendly, Tier
from ae_cli.formula import syntax, values
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Listing, Node, Record
from ae_cli.formula.values import Value
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Scope
from ae_cli.graph.setup import Setup
from ae_cli.numeric import linalg, spelling, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.numeric.precision import proved
from ae_cli.problem import keys
from ae_cli.problem.parts import Part
from ae_cli.problem.solution import Solution
from ae_cli.problem.yaml_tree import Fields, Items, Text, Tree
from ae_cli.quantities.conventions import centre
from ae_cli.quantities.data import S, data
from ae_cli.quantities.scale import corrupted
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.text import quoted, suggestion

Drawer: TypeAlias = Callable[[random.Random, Tier], Node | None]


class Varied(NamedTuple):
    key: Key
    place: Place
    draw: Drawer


def plan(solution: Solution) -> list[Varied]:
    """Without `vary`, the data are drawn `friendly`."""
    problem, varied = solution.problem, list[Varied]()
    is_default = not any(part.vary for part in problem.parts)
    for part in problem.parts:
        s, stated = solution.graph.scope(part.name), _stated(problem.setups[part.name])
        if is_default and s.key(data) in stated.values():
            friendly = Text(s.place(data) or part.place, 0, 0, 0, text="friendly")
            varied.append(_varied(solution, s.key(data), friendly))
        varied += (_varied(solution, _named(part, name, stated), how) for name, how in part.vary)
    if not varied:
        raise InputError("there is no `data` to draw anew; say what may change under `vary`", problem.place)
    return varied + list(_corruptions(solution, varied))


def _corruptions(solution: Solution, varied: list[Varied]) -> Iterator[Varied]:
    """Corrupted inputs that are typed out must follow the points: the same entries masked, flipped or moved."""
    drawn = {id(solution.problem.setups[each.key.part].givens[each.key].node) for each in varied}
    for name, setup in solution.problem.setups.items():
        s = solution.graph.scope(name)
        clean, noisy = (setup.givens.get(s.key(each)) for each in (data, corrupted))
        is_fixed = noisy and not (noisy.inherited or id(noisy.node) in drawn or any(syntax.addresses(noisy.node)))
        if clean and noisy and is_fixed and id(clean.node) in drawn:
            formula = proved(_as_corruption, data(s), corrupted(s))
            yield Varied(s.key(corrupted), noisy.place, partial(lambda node, *_: node, formula))


def _as_corruption(clean: Matrix, noisy: Matrix) -> Node:
    def typed(matrix: Matrix) -> str:
        return syntax.source(as_node(matrix))

    kept = clean.map(lambda x, y: Number.of(symbolic.equal(x, y) * 1), noisy)
    if linalg.equal(clean.times(kept), noisy):
        return parse(f"hadamard(data, {typed(kept)})")
    if linalg.equal(clean.map(lambda x, same: x if same > 0 else 1 - x, kept), noisy):
        return parse(f"abs(data - {typed(kept.map(lambda same: 1 - same))})")
    return parse(f"data + {typed(noisy - clean)}")


def _stated(setup: Setup) -> dict[str, Key]:
    return {key.local_address: key for key, given in setup.givens.items() if not given.inherited}


def _named(part: Part, name: Text, stated: Mapping[str, Key]) -> Key:
    loosely = {address.casefold(): key for address, key in stated.items() if len(address) > 1}
    if key := stated.get(name.text) or loosely.get(name.text.casefold()):
        return key
    mend = suggestion(name.text, stated, f"give it {'in this part' if part.name else 'at the top'} first")
    raise InputError(f"{quoted(name.text)} is not given here, so it cannot vary{mend}", name.place)


def _varied(solution: Solution, key: Key, how: Tree) -> Varied:
    s, node = solution.graph.scope(key.part), solution.problem.setups[key.part].givens[key].node
    with blaming(how.place):
        if isinstance(how, Items) and how.items:
            options = [keys.formula(item) for item in how.items]
            return Varied(key, how.place, lambda draw, tier: draw.choice(options))
        return Varied(key, how.place, proved(_entrywise, s, key, node, how))


def _entrywise(s: Scope, key: Key, node: Node, how: Tree) -> Drawer:
    """A drawer for numbers, or for the weights and biases of each layer."""
    if isinstance(node, Record):
        inner = {
            name: _entrywise(s, key, value, how) for name, value in node.fields.items() if name.lower() in ("w", "b")
        }

        def layer(draw: random.Random, tier: Tier) -> Node | None:
            drawn = {name: drawer(draw, tier) for name, drawer in inner.items()}
            fields = {name: drawn.get(name, value) for name, value in node.fields.items()}
            return Record({name: value for name, value in fields.items() if value}) if all(fields.values()) else None

        return layer
    if isinstance(node, Listing) and isinstance(node.items[0], Record):
        layers = [_entrywise(s, key, item, how) for item in node.items]

        def half(draw: random.Random, tier: Tier) -> Node | None:
            drawn = [drawer(draw, tier) for drawer in layers]
            return Listing(tuple(filter(None, drawn))) if all(drawn) else None

        return half
    value = values.numeric(s.evaluate(node))
    if isinstance(how, Fields):
        pick = _range(s, how)
        return lambda draw, tier: as_node(values.mapped(value, lambda _: pick(draw)))
    if not isinstance(how, Text) or how.text.casefold() != "friendly":
        raise InputError("a given varies as `friendly`, as a list of choices, or as `{from: 1, to: 9, step: 1}`")
    if not any(cell.is_symbolic or cell.sign() for cell in values.cells(value)):
        return lambda draw, tier: as_node(value)
    friendly = Friendly(values.as_matrix(value), key.quantity is data, centre(s), key.quantity is S)

    def drawn_friendly(draw: random.Random, tier: Tier) -> Node | None:
        drawn = friendly.draw(draw, tier)
        return as_node(values.with_cells(value, drawn.cells)) if drawn else None

    return drawn_friendly


def _range(s: Scope, how: Fields) -> Callable[[random.Random], Number]:
    fields = keys.known_keys(how, "a range", ("from", "to", "step"))
    ends = {name: values.as_number(s.evaluate(keys.formula(tree))) for name, tree in fields.items()}
    low, high, step = ends.get("from"), ends.get("to"), ends.get("step", ONE)
    if not (low and high and all(end.is_rational for end in ends.values()) and low <= high and step > 0):
        raise InputError("a range needs plain numbers: `from`, a `to` that is no smaller, and a positive `step`")
    count = int(((high - low) / step).value.floor()) + 1
    return lambda draw: low + step * draw.randrange(count)


@lru_cache(maxsize=10_000)
def _typed_fraction(top: int, bottom: int) -> Node:
    return parse(spelling.terminating(Number.of(top, bottom), 30) or f"{top}/{bottom}")


def as_node(value: Value) -> Node:
    """The value as it would be typed."""

    def number(x: Number) -> Node:
        return _typed_fraction(int(x.value.p), int(x.value.q)) if x.is_rational else parse(spelling.exact(x) or "")

    if not isinstance(value, Matrix):
        return number(values.as_number(value))
    rows = [Listing(tuple(map(number, row.cells))) for row in value.each_row()]
    return rows[0] if value.flat else Listing(tuple(rows))


def with_givens(setups: Mapping[str, Setup], drawn: Mapping[Key, Node]) -> dict[str, Setup]:
    """The setups with the drawn values in place, in the parts that inherit them too."""
    by_node = {id(setups[key.part].givens[key].node): node for key, node in drawn.items()}
    return {
        name: replace(
            setup,
            givens={
                key: given._replace(node=by_node.get(id(given.node), given.node)) for key, given in setup.givens.items()
            },
        )
        for name, setup in setups.items()
    }
