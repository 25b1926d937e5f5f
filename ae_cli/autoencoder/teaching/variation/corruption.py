"""Corrupted inputs that are typed out must follow the points: the same entries masked, flipped or moved."""

from collections.abc import Collection
from typing import Any

from ae_cli.autoencoder.data.noise import corrupted
from ae_cli.autoencoder.data.points import data
from ae_cli.formula import syntax
from ae_cli.formula.parser import parse
from ae_cli.formula.printed import as_node
from ae_cli.formula.syntax import Node
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.numeric import linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO


def followers(s: Scope, drawn: Collection[Quantity[Any]]) -> dict[Quantity[Any], Node]:
    if data not in drawn or corrupted in drawn or not s.gives(corrupted) or s.inherits(corrupted):
        return {}
    return {} if any(syntax.addresses(s.written(corrupted))) else {corrupted: _as_a_formula(data(s), corrupted(s))}


def _as_a_formula(clean: Matrix, noisy: Matrix) -> Node:
    def typed(matrix: Matrix) -> str:
        return syntax.source(as_node(matrix))

    kept = clean.map(lambda x, y: ONE if symbolic.equal(x, y) else ZERO, noisy)
    if linalg.equal(clean.times(kept), noisy):
        return parse(f"hadamard(data, {typed(kept)})")
    if linalg.equal(clean.map(lambda x, same: x if same > 0 else 1 - x, kept), noisy):
        return parse(f"abs(data - {typed(kept.map(lambda same: 1 - same))})")
    return parse(f"data + {typed(noisy - clean)}")
