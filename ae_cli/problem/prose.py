"""The author's text with its `{{slots}}` filled, as plain text."""

import re

from ae_cli.formula import values
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import SLOT, Part, Prose
from ae_cli.problem.solution import Solution
from ae_cli.render.maths import building
from ae_cli.render.maths.symbols import CHARACTERS
from ae_cli.render.maths.tree import Maths
from ae_cli.render.slots import needs_brackets_in_text
from ae_cli.support.errors import blaming


def filled_in(solution: Solution, part: Part, prose: Prose) -> str:
    scope = solution.graph.scope(part.name)
    with blaming(prose.place):
        texts = proved(lambda: [values.as_text(scope.evaluate(slot), most=12) for slot in prose.slots()])

    def filled(slot: re.Match[str]) -> str:
        text = texts.pop(0)
        needs_brackets = needs_brackets_in_text(prose.text[: slot.start()], _outline(text), prose.text[slot.end() :])
        return f"({text})" if needs_brackets else text

    return " ".join(SLOT.sub(filled, prose.text).split())


def _outline(text: str) -> Maths:
    """Enough of a value's form to tell whether it needs brackets."""
    return building.row(*(CHARACTERS.get(piece) or building.text(piece) for piece in re.findall(r"[\w.]+|\S", text)))
