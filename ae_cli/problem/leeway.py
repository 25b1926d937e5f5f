"""Reading how near an answer must be: `tolerance` and `precision`."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ae_cli.formula import values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.judging.tolerance import USUAL_PRECISIONS, USUAL_TOLERANCE, Leeway, Precision
from ae_cli.numeric.number import ZERO, Number
from ae_cli.numeric.precision import proved
from ae_cli.problem import keys
from ae_cli.problem.yaml_tree import Fields, Text, Tree
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.text import quoted

FOR_THE_REST = "default"
_PRECISION = re.compile(
    r"(?i)([0-9]{1,2}) *(?:(?P<figures>(?:significant )?(?:figures?|digits?)|s\.?f\.?)"
    r"|decimals?|(?:decimal )?places?|d\.?p\.?)"
)


class Strictness(NamedTuple):
    """What a part says, or inherits. None is the usual."""

    tolerance: Number | None = None
    precision: Precision | None = None
    by_question: tuple[tuple[Text, Number], ...] = ()

    def leeway(self, address: str, with_its_part: str) -> Leeway:
        """A stated precision replaces the usual tolerance, which would let coarser answers through."""
        tolerance = self.tolerance
        if self.by_question:
            own = {key.text: amount for key, amount in self.by_question}
            if owner := owner_of(with_its_part, own) or owner_of(address, own):
                tolerance = own[owner]
        if self.precision:
            return Leeway(ZERO if tolerance is None else tolerance, (self.precision,))
        return Leeway(USUAL_TOLERANCE if tolerance is None else tolerance, USUAL_PRECISIONS)


def squeezed(address: str) -> str:
    return "".join(address.split())


def is_within(address: str, group: str) -> bool:
    """Whether it is that question, or one of that group's."""
    name, key = squeezed(address), squeezed(group)
    return name == key or (name.startswith(key) and name[len(key)] in ".[")


def owner_of(address: str, groups: Iterable[str]) -> str | None:
    return max((group for group in groups if is_within(address, group)), key=len, default=None)


def amount_of(tree: Tree, what: str) -> Number:
    with blaming(tree.place):
        amount = proved(lambda: values.as_number(evaluate(keys.formula(tree), among({}))))
        if not amount.is_rational or amount < 0:
            raise InputError(f"{what} must be a plain number, zero or more")
    return amount


def _precision(tree: Tree) -> Precision:
    text = keys.text(tree, "`precision`").text
    match = _PRECISION.fullmatch(text)
    if not match or (match["figures"] and not int(match[1])):
        raise InputError(f"{quoted(text)} is no precision", tree.place, "write it as `2 decimals` or `4 figures`")
    return Precision(int(match[1]), "figures" if match["figures"] else "decimals")


def strictness_of(fields: Mapping[str, Tree], top: Strictness) -> Strictness:
    precision = _precision(fields["precision"]) if "precision" in fields else top.precision
    stated = fields.get("tolerance")
    if not isinstance(stated, Fields):
        return Strictness(amount_of(stated, "`tolerance`") if stated else top.tolerance, precision, top.by_question)
    amounts = [(key, amount_of(value, "`tolerance`")) for key, value in stated.pairs]
    rest = next((amount for key, amount in amounts if key.text == FOR_THE_REST), top.tolerance)
    return Strictness(rest, precision, (*top.by_question, *(each for each in amounts if each[0].text != FOR_THE_REST)))
