"""The author's text with its `{{slots}}` filled, as plain text."""

import re
from functools import partial

from ae_cli.formula import syntax, values
from ae_cli.graph import references
from ae_cli.graph.scope import Scope
from ae_cli.numeric import spelling
from ae_cli.numeric.precision import proved
from ae_cli.problem.formats import formatted
from ae_cli.problem.slots import SLOT, SYMBOL, Prose, Slot
from ae_cli.render.maths import building
from ae_cli.render.maths.symbols import CHARACTERS
from ae_cli.render.maths.tree import Maths
from ae_cli.render.slots import needs_brackets_in_text
from ae_cli.support.errors import blaming


def filled_in(s: Scope, prose: Prose) -> str:
    with blaming(prose.place):
        texts = proved(lambda: [_as_text(s, slot) for slot in prose.slots()])

    def filled(slot: re.Match[str]) -> str:
        text = texts.pop(0)
        needs_brackets = needs_brackets_in_text(prose.text[: slot.start()], _outline(text), prose.text[slot.end() :])
        return f"({text})" if needs_brackets else text

    return " ".join(SLOT.sub(filled, prose.text).split())


def _as_text(s: Scope, slot: Slot) -> str:
    if slot.kind == SYMBOL:
        return s.in_words(references.slot(syntax.source(slot.node)))
    spell = partial(formatted, format=slot.format) if slot.format else spelling.brief
    return values.as_text(s.evaluate(slot.node), spell, most=12)


def _outline(text: str) -> Maths:
    """Enough of a value's form to tell whether it needs brackets."""
    return building.row(*(CHARACTERS.get(piece) or building.text(piece) for piece in re.findall(r"[\w.]+|\S", text)))
