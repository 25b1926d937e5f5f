"""The checks that a key works for a student."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ae_cli.explain.author import Author
from ae_cli.explain.equations import numbers_put_in, related
from ae_cli.explain.walk import if_possible
from ae_cli.formula import values
from ae_cli.formula.syntax import Address
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import notation_of
from ae_cli.graph.working import Check, Line
from ae_cli.render.document import Equation, Inline, Run
from ae_cli.render.maths.building import APPROX, EQUALS, NOTHING, descendants, items_of, row
from ae_cli.render.maths.symbols import COMMANDS

_NEAR = 0.01
_MOST_ENTRIES = 6
_TRIES_OF_A_CHECK = 3
_SIGNS = {"<=": COMMANDS["le"], ">=": COMMANDS["ge"], "~": APPROX}


def holds(check: Check) -> bool:
    ours, theirs = (values.cells(values.numeric(each)) for each in (check.line.result, check.against.value))
    if len(ours) != len(theirs) or len(ours) > _MOST_ENTRIES or any(x.value is None for x in ours + theirs):
        return False
    gaps = [a.bare() - b.bare() for a, b in zip(ours, theirs, strict=True)]
    match check.relation:
        case "=":
            return all(gap.is_negligible() for gap in gaps)
        case "~":
            return all(abs(float(gap)) < _NEAR * abs(float(x)) for gap, x in zip(gaps, theirs, strict=True))
    sign = 1 if check.relation == ">=" else -1
    return all(gap.is_plain_zero or (not gap.is_negligible() and gap.sign() == sign) for gap in gaps)


def _as_equation(author: Author, check: Check) -> Equation:
    pieces = [*author.equation(check.line).pieces]
    if (first := items_of(pieces[0]))[:2] == (NOTHING, APPROX):
        # With no formula before them, the rounded numbers open the line.
        pieces[0] = row(*first[2:])
    symbol, value, _ = check.against
    if check.relation != "=":
        name, *rest = author.equation(Line(symbol, value)).pieces
        pieces += [related(_SIGNS[check.relation], name), *rest]
    elif notation_of(symbol).name:
        if pieces[2:] and APPROX in items_of(pieces[-1])[:2] and APPROX not in descendants(row(*pieces[:-1])):
            pieces.pop()  # The exact value shows the equality, which its decimal would blur.
        is_rounded = APPROX in descendants(row(*pieces))
        named = author.equation(Line(symbol, value), with_result=False).pieces
        pieces.append(related(APPROX if is_rounded else EQUALS, *named))
    return Equation(pieces, (Run("Check. ", italic=True), *author.ours(check.sentence), Run(": ")))


def _worked(author: Author, make: Callable[..., Check | None], key: Key, known: set[Key]) -> Equation | None:
    """Only with its numbers in it, and from no step of a run that the solution has not taken."""
    graph = author.graph
    with graph.records.watching() as read:
        check = make(author.telling(key.part), *key.indices)
    if check is None or any(each.quantity.is_stepped and each not in known for each in read) or not holds(check):
        return None
    is_one_value = isinstance(check.line.formula, Address)
    return _as_equation(author, check) if is_one_value or numbers_put_in(check.line, author.places) else None


def worked_checks(author: Author, found: Sequence[Key], shown: dict[Inline, Any]) -> Iterator[Equation]:
    """For the keys that a part's steps have found. `shown` has each sentence so far, with the function that made it."""
    known = set(author.graph.closure(found))
    for quantity, make in author.graph.catalogue.subject.teaching().checks.items():
        if make in shown.values():
            continue
        keys = [key for key in found if key.quantity is quantity and not author.graph.is_given(key)]
        keys.sort(key=lambda key: key.step or 0)
        for key in keys[:_TRIES_OF_A_CHECK]:
            equation = if_possible(partial(_worked, author, make, key, known))
            if equation and equation.lead not in shown:
                shown[equation.lead] = make
                yield equation
                break
