"""What many test files share."""

import importlib
import json
import pkgutil
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ae_cli.autoencoder

ROOT = Path(__file__).parents[2]
PROBLEMS = ROOT / "problems"
BUNDLED = sorted(PROBLEMS.rglob("*.yaml"))
AE = [sys.executable, "-m", "ae_cli"]
# The problem I.12.B01, on lines 1 to 4.
GIVEN = "given:\n  data: [[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]]\n  E: [1, 0]\n  D: [1, 0]\n"


class Run(NamedTuple):
    status: int
    out: str
    err: str


def as_yaml(content):
    if isinstance(content, str):
        return textwrap.dedent(content).lstrip("\n")
    return json.dumps(content, default=lambda array: array.tolist())


def floats(result):
    return np.array(result["decimal"], dtype=float)


def assert_close(result, expected, tolerance=1e-6):
    """Six places are within half of 1e-6 of the truth; the rest is room for NumPy's own error."""
    np.testing.assert_allclose(floats(result), np.squeeze(expected), rtol=1e-9, atol=tolerance)


def tenths(draw, *shape, reach=20):
    return draw.integers(-reach, reach + 1, shape) / 10


def every_module_of_rules():
    found = pkgutil.walk_packages(ae_cli.autoencoder.__path__, "ae_cli.autoencoder.")
    return [importlib.import_module(each.name) for each in found]
