"""Autoencoders: every quantity with its rule, its working, its second routes and its slips."""

from typing import TYPE_CHECKING

from ae_cli.autoencoder import conventions, nesting, new_points, symbols
from ae_cli.autoencoder.counting import capacity, layer_shapes, parameters, widths
from ae_cli.autoencoder.data import noise, points, standardising, targets
from ae_cli.autoencoder.freedoms import FREEDOMS
from ae_cli.autoencoder.linear import best_codes, best_vae, optimum, ppca, repair_limit, repairs, stationary
from ae_cli.autoencoder.losses import loss, metrics, residuals
from ae_cli.autoencoder.model import dimensions, forward, network, quantising, sampling, specs
from ae_cli.autoencoder.pca import components, power, singular, spectrum
from ae_cli.autoencoder.training import (
    backward,
    descent,
    descent_working,  # noqa: F401 (it adds the working of descent)
    gradients,
    moment_gradients,
    objective,
    schedule,
)
from ae_cli.autoencoder.training.penalties import penalty
from ae_cli.autoencoder.variational import bound, divergence, posterior, prior
from ae_cli.graph.catalogue import Catalogue, Subject

if TYPE_CHECKING:
    from ae_cli.graph.teaching import Teaching

_USUAL_NAMES = {
    "data": ("x", "X"),
    "codes": ("z",),
    "reconstructions": ("x_hat", "xhat"),
    "learning_rate": ("lr", "eta"),
    "kl_weight": ("beta",),
    "log_variance": ("logvar",),
}
_HINTS = {usual: f"did you mean `{name}`?" for name, others in _USUAL_NAMES.items() for usual in others}
_HINTS["batch_size"] = "write `optimiser: {kind: sgd, batch_size: …}`."
_HINTS["momentum"] = "write `optimiser: {kind: momentum, beta: …}`."


def _teaching() -> "Teaching":
    from ae_cli.autoencoder.teaching import TEACHING

    return TEACHING


CATALOGUE = Catalogue(
    families=[
        points.DATA,
        targets.TARGETS,
        spectrum.SPECTRUM,
        components.COMPONENTS,
        singular.SINGULAR,
        power.POWER,
        specs.MODEL,
        forward.FORWARD,
        residuals.ERRORS,
        metrics.METRICS,
        optimum.OPTIMUM,
        best_codes.BEST_CODES,
        best_vae.BEST_VAE,
        new_points.NEW,
        repairs.REPAIR,
        repair_limit.LIMIT,
        stationary.STATIONARY,
        backward.GRADIENTS,
        gradients.BY_PARAMETERS,
        schedule.SCHEDULE,
        descent.DESCENT,
        noise.NOISE,
        penalty.REGULARISED,
        objective.OBJECTIVE,
        sampling.SAMPLING,
        prior.PRIOR,
        divergence.DIVERGENCE,
        moment_gradients.MOMENT_GRADIENTS,
        bound.BOUND,
        posterior.POSTERIOR,
        ppca.PPCA,
        quantising.QUANTISED,
        dimensions.DIMENSIONS,
        widths.WIDTHS,
        layer_shapes.SUMMARY,
        parameters.PARAMETERS,
        capacity.CAPACITY,
    ],
    conventions=[
        loss.error,
        conventions.entries,
        conventions.points,
        conventions.factor,
        standardising.centre,
        conventions.divisor,
        conventions.log,
        conventions.clamp,
        conventions.product,
        standardising.standardise,
        dimensions.layout,
        power.normalise,
    ],
    nesting=nesting.NESTING,
    named_indices=[("layers", head) for head in network.HEADS],
    freedoms=FREEDOMS,
    subject=Subject(_HINTS, [specs.tied], symbols.better_symbols, symbols.NAMESAKES, {"Variational"}, _teaching),
)
