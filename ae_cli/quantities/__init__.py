"""The rules, a file a family. Each rule's working, second routes and slips stand beside it."""

from ae_cli.graph.catalogue import Catalogue
from ae_cli.quantities import (
    best_moments,
    chain_rule,  # noqa: F401
    conventions,
    data,
    descent,
    errors,
    forward,
    gradients,
    limit,
    network,
    optimum,  # noqa: F401
    penalties,
    repairs,
    scale,
    sizes,
    spectrum,
    stationary,
    variational,
)

CATALOGUE = Catalogue(
    [
        data.DATA,
        spectrum.SPECTRUM,
        network.MODEL,
        forward.FORWARD,
        errors.ERRORS,
        best_moments.BEST_MODEL,
        repairs.REPAIR,
        limit.LIMIT,
        stationary.STATIONARY,
        gradients.GRADIENTS,
        descent.DESCENT,
        scale.NOISE,
        penalties.REGULARISED,
        variational.VARIATIONAL,
        network.WIDTH,
        sizes.SIZES,
    ],
    conventions.ALL,
    [("layers", network.MU_HEAD), ("layers", network.LOG_VARIANCE_HEAD)],
)
