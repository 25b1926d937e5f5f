"""The working of a pass through the network in a moved scope, whose values are no steps of their own."""

from typing import Any

from ae_cli.autoencoder.model.forward import out, pre
from ae_cli.autoencoder.model.network import Name
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.working import Cell, Series, Working, nested_along


def inline_working(now: Scope, table: Series, quantity: Quantity[Any], *indices: Any) -> Working:
    """`table` takes the values of the points after the first."""
    assert quantity.working
    dims = quantity.row_dims(now, *indices) if quantity.row_dims else None
    for said in quantity.working(now, *indices):
        item = nested_along(dims, said) if dims else said
        yield item._replace(series=table) if isinstance(item, Cell) else item


def inline_layer_working(now: Scope, table: Series, name: Name) -> Working:
    yield from inline_working(now, table, pre, name)
    yield from inline_working(now, table, out, name)
