"""Autoencoders: every quantity with its rule, its working, its second routes and its slips."""

from ae_cli.autoencoder import conventions, data, figures, noise
from ae_cli.autoencoder.drawing import corruption, friendly
from ae_cli.autoencoder.linear import optimum, repair_limit, repairs, spectrum, stationary
from ae_cli.autoencoder.model import (
    capacity,
    forward,
    loss,
    metrics,
    network,
    residuals,
    sampling,
    sizes,
    specs,
    weights,
    widths,
)
from ae_cli.autoencoder.training import descent, descent_working, gradients, objective, schedule
from ae_cli.autoencoder.training.penalties import penalty
from ae_cli.autoencoder.variational import divergence
from ae_cli.graph.catalogue import Catalogue, Subject

_USUAL_NAMES = {
    "data": ("x", "X"),
    "codes": ("z",),
    "reconstructions": ("x_hat", "xhat"),
    "learning_rate": ("lr", "eta"),
    "kl_weight": ("beta",),
    "log_variance": ("logvar",),
}
_HINTS = {usual: f"did you mean `{name}`?" for name, others in _USUAL_NAMES.items() for usual in others}
_HINTS["batch_size"] = "write `optimiser: {kind: sgd, batch_size: …}`"
_HINTS["momentum"] = "write `optimiser: {kind: momentum, beta: …}`"

CATALOGUE = Catalogue(
    families=[
        data.DATA,
        spectrum.SPECTRUM,
        specs.MODEL,
        forward.FORWARD,
        residuals.ERRORS,
        metrics.METRICS,
        optimum.BEST_MODEL,
        repairs.REPAIR,
        repair_limit.LIMIT,
        stationary.STATIONARY,
        gradients.GRADIENTS,
        schedule.SCHEDULE,
        descent.DESCENT,
        noise.NOISE,
        penalty.REGULARISED,
        objective.OBJECTIVE,
        sampling.SAMPLING,
        divergence.DIVERGENCE,
        widths.WIDTHS,
        sizes.SIZES,
        capacity.CAPACITY,
    ],
    conventions=[
        loss.error,
        conventions.entries,
        conventions.points,
        conventions.factor,
        data.centre,
        conventions.divisor,
        conventions.log,
        conventions.clamp,
        conventions.product,
    ],
    derivations={
        data.d_x: [data.d_x_from_the_givens, widths.d_x_from_the_layers, widths.d_x_from_widths],
        widths.d_z: [widths.d_z_from_the_layers, widths.d_z_from_mu, widths.d_z_from_the_codes, widths.d_z_from_widths],
        data.S: [data.S_from_the_points, spectrum.S_from_its_spectrum],
        data.total_variance: [data.trace_of_S, spectrum.sum_of_the_eigenvalues],
        data.rank: [data.rank_of_S, spectrum.count_of_positive_eigenvalues],
        network.E: [weights.E_from_the_layers],
        network.D: [weights.D_from_the_layers],
        sampling.mu: [forward.mu_from_its_head],
        sampling.log_variance: [sampling.log_of_the_variance, forward.log_variance_from_its_head],
        loss.loss: [loss.loss_from_the_errors, loss.loss_without_points],
    },
    working=descent_working.WORKING,
    named_indices=[("layers", head) for head in network.HEADS],
    subject=Subject(figures.figures, friendly.friendly, data.data, corruption.followers, _HINTS, [specs.tied]),
)
