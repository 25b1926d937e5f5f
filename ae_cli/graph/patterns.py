"""Where a course puts an index, how it marks a vector or a matrix, and its signs for a transpose and a sigmoid."""

from collections.abc import Mapping
from typing import NamedTuple

from ae_cli.graph.setup import PATTERNS, SIGNS
from ae_cli.render.maths import building
from ae_cli.render.maths.building import NOTHING, row, single
from ae_cli.render.maths.reader import marker, read_maths, read_with_inserts
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Array, Maths, Scripts
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted

_PLACEHOLDER = "#"
_USUAL = {
    "point": "_#",
    "layer": "^{(#)}",
    "of_layer": "_#",
    "step": "^{(#)}",
    "of_step": "_#",
    "vector": "#",
    "matrix": "#",
}
INDEX_KINDS = ("point", "layer", "of_layer", "step", "of_step")
"""`of_layer` and `of_step` are subscripts, unless the course places `layer` and `step`."""
_EXAMPLES = {"vector": r"\mathbf{#}", "matrix": r"\mathbf{#}"}


class Placed(NamedTuple):
    below: tuple[Maths, ...] = ()
    above: tuple[Maths, ...] = ()
    after: tuple[Maths, ...] = ()


def _filled(pattern: str, inside: Maths) -> Maths:
    latex = pattern.replace(_PLACEHOLDER, f"{{{marker(0)}}}")
    return single(read_with_inserts(latex, [inside], lambda before, value, after, is_raised: value))


def _sign(latex: str) -> Maths:
    """With or without its `^`."""
    maths = single(read_maths(latex))
    return maths.above if isinstance(maths, Scripts) and maths.base == NOTHING and maths.above else maths


class Patterns:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._patterns = {kind: chosen.get(kind.removeprefix("of_"), usual) for kind, usual in _USUAL.items()}
        self.signs = {name: single(_sign(chosen[name])) for name in SIGNS if name in chosen}

    def placed(self, kind: str, index: Maths) -> Placed:
        maths = _filled(self._patterns[kind], index)
        if isinstance(maths, Scripts) and maths.base == NOTHING:
            return Placed((single(maths.below),) if maths.below else (), (maths.above,) if maths.above else ())
        return Placed(after=(row(maths),))

    def wrapped(self, kind: str, letter: Maths) -> Maths:
        return _filled(self._patterns[kind], letter) if kind else letter


def require_to_be_settable(name: str, latex: str) -> None:
    """Of one entry under `notation`."""
    is_a_pattern = name in PATTERNS and name not in SIGNS
    if is_a_pattern and latex.count(_PLACEHOLDER) != 1:
        example = _EXAMPLES.get(name, "^{(#)}")
        raise InputError(f"the pattern for `{name}` needs one `#`", hint=f"write it in quotes, as in '{example}'")
    maths = _filled(latex, read_maths("x")) if is_a_pattern else read_maths(latex)
    pieces = building.outermost(maths)
    is_more = any(isinstance(each, Array) or building.role_of(each) == "relation" for each in pieces)
    if is_more or not to_text(maths).strip() or (_PLACEHOLDER in latex and not is_a_pattern):
        raise InputError(f"{quoted(latex)} is not a symbol", hint=r"write a letter in LaTeX, such as W_e or \Sigma")
