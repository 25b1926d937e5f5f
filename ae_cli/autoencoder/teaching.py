"""The figures, checks and drawing of numbers, which only keys and variants load."""

from ae_cli.autoencoder.checks import CHECKS
from ae_cli.autoencoder.data import data
from ae_cli.autoencoder.drawing.corruption import followers
from ae_cli.autoencoder.drawing.friendly import friendly
from ae_cli.autoencoder.figures import figures
from ae_cli.autoencoder.model.dimensions import input_shape
from ae_cli.graph.teaching import Teaching

TEACHING = Teaching(figures, CHECKS, friendly, [data, input_shape], followers)
