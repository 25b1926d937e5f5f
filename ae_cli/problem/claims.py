"""What a question claims: that what is to be shown is so, and that its options differ."""

import re
from itertools import pairwise
from typing import NamedTuple

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import Value
from ae_cli.graph.matrix_forms import FormScope
from ae_cli.graph.scope import Scope
from ae_cli.numeric.number import Number
from ae_cli.problem.parts import Discussion, Part, Posed, Problem
from ae_cli.problem.prose import filled_in
from ae_cli.problem.typed_numbers import numbers_in
from ae_cli.support.errors import CannotTell, PartlyTrue, Place
from ae_cli.support.text import quoted

_MOST_ITEMS_QUOTED = 6
# As in `is 3`, `is $3$` and `that $L_1 = 3$`, but not `at $x = 3$` or `that $2L = 3$`.
_STATES_A_VALUE = re.compile(
    r"(?:\b(?:is|equals) \$?|\b(?:is|that) \$(?:\\(?!sqrt|ln|log|exp)[a-z]+ ?)?\{?[A-Za-z]*\}?(?:_\w)?"
    r" ?(?:=|≈|\\approx) ?)$"
)


def chain_to_show(problem: Problem, part: Part, posed: Posed) -> list[Node]:
    """Formulas that must all be equal: the left side, the author's steps, and any right side."""
    assert posed.show
    own = problem.setups[part.name].own.get(posed.show.text)
    if sides := syntax.sides_of(own.formula if own else None):
        left, right = sides
        return [left, *posed.steps, *([] if right in posed.steps[-1:] else [right])]
    return [posed.show.address, *posed.steps]


class FalseClaim(NamedTuple):
    place: Place
    words: str


def _false_link(s: Scope, left: Node, right: Node) -> FalseClaim | None:
    link, place = f"`{syntax.source(left)} = {syntax.source(right)}`", right.place or left.place or s.setup.place
    try:
        if isinstance(s, FormScope):
            found = s.graph.counterexample(s.part, left, right)
            return FalseClaim(place, f"{link} is false: {found}") if found else None
        first, second = s.evaluate(left), s.evaluate(right)
        if values.same(first, second):
            return None
    except CannotTell as doubt:
        return FalseClaim(place, f"{link} cannot be decided: {doubt.message}")
    sides = (values.as_text(side, most=_MOST_ITEMS_QUOTED) for side in (first, second))
    return FalseClaim(place, "{} is false: the left side is {}, and the right {}".format(link, *sides))


def first_false(s: Scope, problem: Problem, part: Part, posed: Posed) -> FalseClaim | None:
    """Of its links, or the comparison itself."""
    assert posed.show
    chain = chain_to_show(problem, part, posed)
    if chain[1:]:
        found = next(filter(None, (_false_link(s, *link) for link in pairwise(chain))), None)
        return found._replace(place=posed.show.place) if found and found.place == s.setup.place else found
    try:
        is_false = s.evaluate(posed.show.address) is False
    except (CannotTell, PartlyTrue) as doubt:
        return FalseClaim(posed.show.place, f"`{posed.show.text}` cannot be decided: {doubt.message}")
    return FalseClaim(posed.show.place, f"`{posed.show.text}` is false") if is_false else None


def misstated_value(posed: Posed, value: Value) -> FalseClaim | None:
    """Where the question ends on a number for the value that is to be shown, and that is another."""
    assert posed.show
    if not (posed.words and isinstance(value, Number) and value.value is not None) or posed.words.formulas():
        return None
    text, typed = posed.words.text, [*numbers_in(posed.words.text)]
    if not typed or any(each.entry.holds(value) for each in typed):
        return None
    _, start, end = typed[-1]
    if not _STATES_A_VALUE.search(text[:start]) or text[end:].strip("$. \n"):
        return None
    name, true = posed.show.text, values.as_text(value)
    words = f"students are to show that `{name}` is {text[start:end]}, but it is {true}; write {{{{{name}}}}} instead"
    return FalseClaim(posed.words.place_of(start), words)


def repeated_option(s: Scope, question: Discussion) -> FalseClaim | None:
    """Two options may come to be the same once their values are filled in."""
    if not any(option.formulas() for option in question.options):
        return None
    texts = [filled_in(s, option) for option in question.options]
    for option, text in zip(question.options, texts, strict=True):
        if texts.count(text) > 1:
            return FalseClaim(option.place, f"two options of `{question.id}` are both {quoted(text)}")
    return None
