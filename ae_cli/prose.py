"""The author's text with its `{{slots}}` filled, as plain text."""

from ae_cli.errors import blaming
from ae_cli.formula import values
from ae_cli.numeric.precision import proved
from ae_cli.problem.model import SLOT, Part, Prose
from ae_cli.solve import Solution


def filled_in(solution: Solution, part: Part, prose: Prose) -> str:
    scope = solution.graph.scope(part.name)
    with blaming(prose.place):
        texts = proved(lambda: [values.as_text(scope.evaluate(slot), most=12) for slot in prose.slots()])
    return " ".join(SLOT.sub(lambda _: texts.pop(0), prose.text).split())
