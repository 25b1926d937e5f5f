"""Which conventions a page states: by default, those that could change an answer that is asked."""

from collections.abc import Sequence
from typing import Any

from ae_cli.formula import values
from ae_cli.formula.parser import parse
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Convention, Key
from ae_cli.graph.scope import Target
from ae_cli.graph.shapes import Word
from ae_cli.judging.mistakes import is_by_hand
from ae_cli.numeric.precision import proved
from ae_cli.support.errors import InputError


def _changes(graph: Graph, key: Key, setting: str, targets: Sequence[Target]) -> bool:
    """A setting under which there is no answer changes it too."""
    try:
        other = graph.pinned({key: lambda s: Target(key).shape.read(parse(setting), s)})
        with graph.without_forms():
            return not all(values.agree(other.value(each), graph.value(each)) for each in targets)
    except InputError:
        return True


def _matters(graph: Graph, key: Key, convention: Convention[Any], targets: Sequence[Target]) -> bool:
    settings = convention.shape.options if isinstance(convention.shape, Word) else convention.settings
    current = graph.get(key)
    others = [each for each in settings if not isinstance(current, (str, bool)) or each != values.word(current)]
    return any(_changes(graph, key, setting, targets) for setting in others)


def conventions_to_state(graph: Graph, targets: Sequence[Target], every_one: bool) -> list[Convention[Any]]:
    graph = graph.numeric
    closure = graph.closure(each.key for each in targets)
    is_tried = not every_one and is_by_hand(graph, closure)

    def is_stated(key: Key, convention: Convention[Any]) -> bool:
        has_words = bool(convention.in_words(graph.get(key)))
        return has_words and (not is_tried or _matters(graph, key, convention, targets))

    conventions = graph.catalogue.conventions
    return [
        each for each in conventions if any(proved(is_stated, key, each) for key in closure if key.quantity is each)
    ]
