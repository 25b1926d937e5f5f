"""What a row of each quantity is shaped like: the input, the code or a layer. An image or a kernel is held flat."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ae_cli.autoencoder import new_points
from ae_cli.autoencoder.counting.widths import require_the_codes_width
from ae_cli.autoencoder.data import noise, points, standardising, targets
from ae_cli.autoencoder.losses import loss, residuals
from ae_cli.autoencoder.model import forward, sampling, weights
from ae_cli.autoencoder.model.dimensions import code_shape, given_dims, input_shape
from ae_cli.autoencoder.model.layers.sized import WEIGHTS
from ae_cli.autoencoder.model.network import Name, code_dims, decoder_nodes, node
from ae_cli.autoencoder.model.specs import has_images
from ae_cli.autoencoder.training import backward, descent, gradients, moment_gradients
from ae_cli.autoencoder.variational import divergence
from ae_cli.formula.values import Dims
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope

WEIGHT_STATES = [state for (_, which), state in descent.STATE.items() if which == WEIGHTS]


def _if_an_image(dims: Dims | None) -> Dims | None:
    return dims if dims and len(dims) > 1 else None


def _of_the_input(s: Scope, *indices: Any) -> Dims | None:
    return _if_an_image(given_dims(s, input_shape))


def _of_the_code(s: Scope) -> Dims | None:
    return _if_an_image(code_dims(s) or given_dims(s, code_shape)) if has_images(s) else None


def _of_the_output(s: Scope) -> Dims | None:
    last = decoder_nodes(s)[-1:] if has_images(s) else ()
    return _if_an_image(last[0].layer.outputs) if last else _of_the_input(s)


def _of_a_target(s: Scope, *indices: Any) -> Dims | None:
    return _of_the_output(s) if s.gives(targets.target) else _of_the_input(s)


def _of_a_layer(s: Scope, name: Name) -> Dims | None:
    return _if_an_image(node(s, name).layer.outputs) if has_images(s) else None


def _of_its_weights(s: Scope, *indices: Any) -> Dims | None:
    return node(s, indices[-1]).layer.weight_dims if has_images(s) else None


_OF_THE_CODE = [forward.codes, backward.grad_codes, sampling.mu, sampling.sample, *moment_gradients.BY_MOMENTS]
for _quantity in (*_OF_THE_CODE, divergence.kl_terms):
    _quantity.validated(partial(require_the_codes_width, _quantity))

_QUANTITIES: Mapping[Callable[..., Dims | None], Sequence[Quantity[Any]]] = {
    _of_the_input: [
        *(points.data, points.mean, standardising.deviations, standardising.centred, standardising.standardised),
        *(noise.corrupted, noise.corrupted_input, new_points.new_data, new_points.new_inputs),
    ],
    _of_a_target: [targets.target, targets.mask, residuals.residuals, loss.costs, loss.entry_errors],
    _of_the_code: [*_OF_THE_CODE, new_points.new_codes],
    _of_the_output: [
        forward.reconstructions,
        forward.restored,
        new_points.new_reconstructions,
        new_points.new_restored,
    ],
    _of_a_layer: [forward.pre, forward.out, forward.slopes, backward.grad_pre, backward.grad_out],
    _of_its_weights: [weights.layer_W, gradients.grad_W, descent.descent_W, *WEIGHT_STATES],
}
NESTING = {quantity: row_dims for row_dims, quantities in _QUANTITIES.items() for quantity in quantities}
