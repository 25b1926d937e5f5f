"""Solve, check, write up and mark by-hand autoencoder problems."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ae_cli.support.errors import InputError

if TYPE_CHECKING:
    from ae_cli.api import LoadedProblem

__all__ = ["InputError", "load"]
__version__ = "0.2.0"


def load(path: str | PathLike[str]) -> "LoadedProblem":
    """Read a problem file, to ask it for values with `find`."""
    from ae_cli.api import LoadedProblem  # The solver takes a while to import, and `ae --help` does not need it.

    return LoadedProblem(Path(path))
