"""Refusing a gradient where the author may mean that of another function than the one that we would take."""

from ae_cli.autoencoder.conventions import entries
from ae_cli.autoencoder.losses.error_kinds import ERROR_KINDS
from ae_cli.autoencoder.losses.loss import error, error_kind
from ae_cli.autoencoder.model.network import D, E
from ae_cli.autoencoder.model.specs import decoder, encoder, tied
from ae_cli.autoencoder.training.objective import FIXED, given_as_a_number
from ae_cli.formula import syntax
from ae_cli.formula.syntax import Call, Node
from ae_cli.graph.scope import Scope
from ae_cli.support.errors import Missing, Unsuited

_ASKS_FOR_A_GRADIENT = (
    "grad_out",
    "grad_pre",
    "grad_W",
    "grad_b",
    "grad_E",
    "grad_D",
    "descent",
    "grad_mu",
    "grad_sigma",
    "grad_log_variance",
)


def _names(node: Node) -> set[str]:
    return {address.segments[0].name for address in syntax.addresses(node)}


def _transposed_names(node: Node) -> set[str]:
    calls = [each for each in syntax.walk(node) if isinstance(each, Call) and each.function.lower() == "transpose"]
    return {name for call in calls for name in _names(call)}


def _require_a_stated_loss(s: Scope) -> None:
    for kind in ERROR_KINDS.values():
        is_the_loss = error_kind(s) is kind and entries(s) == "mean"
        for name in kind.means:
            if s.asks(name) and not (is_the_loss or (s.gives(error) and s.gives(entries))):
                hint = f"say what `loss` is, as in `conventions: {{error: {kind.name}, entries: mean}}`"
                raise Unsuited(f"`{name}` is asked beside a gradient, which is of `loss`", hint=hint)


def _require_a_stated_tie(s: Scope) -> None:
    for mine, theirs in (((E, encoder), (D, decoder)), ((D, decoder), (E, encoder))):
        nodes = [s.written(each) for each in theirs if s.gives(each)]
        own = {name for node in nodes for name in _names(node) - _transposed_names(node) if name in s.setup.own}
        for half in mine:
            if s.gives(half) and not _transposed_names(s.written(half)).isdisjoint({theirs[0].name, "layers", *own}):
                raise Unsuited(
                    "one half is the transpose of the other, so the gradient depends on whether they are one matrix",
                    s.place(half),
                    hint="add `tied: true` or `tied: false` under `given`",
                )


@FIXED.intermediate()
def clear_gradient(s: Scope) -> bool:
    if name := given_as_a_number(s):
        cause = f"it needs what `{name}` is made of, since a bare number has no gradient"
        raise Missing(cause, hint="give that instead")
    if s.asks(*_ASKS_FOR_A_GRADIENT):
        _require_a_stated_loss(s)
        if not s.gives(tied):
            _require_a_stated_tie(s)
    return True
