"""The author's text with its `{{slots}}` filled, as plain text."""

import re

from ae_cli.formula import values
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import SLOT, Part, Prose
from ae_cli.problem.solution import Solution
from ae_cli.render.slots import needs_brackets
from ae_cli.support.errors import blaming


def filled_in(solution: Solution, part: Part, prose: Prose) -> str:
    scope = solution.graph.scope(part.name)
    with blaming(prose.place):
        texts = proved(lambda: [values.as_text(scope.evaluate(slot), most=12) for slot in prose.slots()])

    def filled(slot: re.Match[str]) -> str:
        text, before = texts.pop(0), prose.text[: slot.start()]
        is_in_maths = before.count("$") % 2 == 1
        return f"({text})" if needs_brackets(before, text, prose.text[slot.end() :], is_in_maths) else text

    return " ".join(SLOT.sub(filled, prose.text).split())
