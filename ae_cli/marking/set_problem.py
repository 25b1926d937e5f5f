"""What all who were set the same problem share, worked out once."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.graph.choices import Choice, choice_in, is_of_rows_or_columns
from ae_cli.graph.quantity import Convention
from ae_cli.graph.scope import Target
from ae_cli.judging.mistakes import Mistakes, is_by_hand
from ae_cli.marking.rounding import RoundedWork
from ae_cli.problem.questions import worksheet_questions
from ae_cli.problem.solution import Question, Solution
from ae_cli.support import limits

_STATES_AN_ORDER = re.compile(r"(?i)\border|sorted|(de|in)creasing|(de|a)scending|(larg|small)est (first|to)")
_VECTORS_APART = re.compile(r"(?s)=[^=]*[,;][^=]*=|^[^(\[]*\([^(\[][^)]*[,;].*\).*\([^)]*[,;]|\\end.*\\begin|\\binom")


class SetProblem:
    def __init__(self, solution: Solution) -> None:
        self.solution, self.items = solution, worksheet_questions(solution)
        self.questions = {item.address: item.question for item in self.items if isinstance(item.question, Question)}
        self.by_target = {each.target: each for each in self.questions.values()}
        solution.work_out(self.questions.values())
        self.graph = solution.graph.for_comparing()
        self.mistakes, self.rounded = Mistakes(self.graph), RoundedWork(self.graph)
        self.closures = {address: self.graph.closure([each.target.key]) for address, each in self.questions.items()}
        self.choices = {address: self._shown_choices_behind(address) for address in self.questions}
        self._is_by_hand: dict[str, bool] = {}

    @cached_property
    def _shown_choices(self) -> list[Choice]:
        return [*dict.fromkeys(filter(None, (choice_in(target.key) for target in self.by_target)))]

    def _shown_choices_behind(self, address: str) -> list[Choice]:
        """The free choices that bear on this answer, and that it or another one shows."""
        behind = {choice_in(key) for key in self.closures[address] if key.quantity.freedom}
        return [choice for choice in self._shown_choices if choice in behind]

    def is_by_hand(self, address: str) -> bool:
        if address not in self._is_by_hand:
            self._is_by_hand[address] = is_by_hand(self.graph, self.closures[address])
        return self._is_by_hand[address]

    def takes_any_order(self, address: str) -> bool:
        item = next(each for each in self.items if each.address == address)
        target = self.questions[address].target
        words = [
            prose.text
            for prose in (item.posed.words, item.part.statement, self.solution.problem.top.statement)
            if prose
        ]
        return target.key.quantity.is_a_set and not target.picks and not any(map(_STATES_AN_ORDER.search, words))

    def may_be_in_columns(self, responses: Mapping[str, str]) -> list[str]:
        """The answers that are a matrix of vectors, and not vectors that are each set apart."""
        matrices = [address for address, each in self.questions.items() if is_of_rows_or_columns(each.target)]
        return [
            address
            for address in matrices
            if address in responses
            and len(values.extents(values.numeric(self.graph.value(self.questions[address].target)))) == 2
            and not _VECTORS_APART.search(responses[address][: limits.RESPONSE_LENGTH.most])
        ]

    def log_base(self, part: str) -> str:
        base = next(each for each in self.graph.catalogue.conventions if each.name == "log")
        return str(base(self.graph.scope(part)))

    def givens_behind(self, address: str) -> Iterator[Numeric]:
        for key in self.closures[address]:
            if self.graph.is_given(key) and Target(key).shape.is_value and not isinstance(key.quantity, Convention):
                value = self.graph.value(Target(key))
                if not isinstance(value, (str, bool)):
                    yield value
