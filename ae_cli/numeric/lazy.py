"""SymPy takes longer to import than a problem in fractions takes to solve, so it waits until a form is needed."""

from importlib import import_module
from typing import Any


class _OnFirstUse:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        found = getattr(import_module(self._module), name)
        setattr(self, name, found)
        return found


sympy = _OnFirstUse("sympy")
sympy_classes = _OnFirstUse("ae_cli.numeric.sympy_classes")
