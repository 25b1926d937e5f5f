"""Drawing one problem's variants, each unlike the others."""

import random
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ae_cli.commands.variants.lesson import Lesson, Unmet
from ae_cli.commands.variants.plan import plan, with_givens
from ae_cli.commands.variants.stale_prose import refuse_stale_prose
from ae_cli.commands.variants.writing import Plain, variant_text
from ae_cli.formula import syntax, values
from ae_cli.formula.printed import printed_entry
from ae_cli.formula.syntax import Node
from ae_cli.graph.catalogue import Tier
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Convention, Key
from ae_cli.graph.scope import TOP, Target
from ae_cli.numeric.precision import proved
from ae_cli.problem.agreement import reconciled
from ae_cli.problem.parts import Problem, Variant
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import InputError, Place
from ae_cli.support.text import counted, printable, quoted

TIERS = [Tier(0, 2.3), Tier(0, 4.5), Tier(1, 1.5), Tier(1, 2.5), Tier(1, 4.5), Tier(2, 2.5), Tier(2, 4.5)]
_DRAWS_BEFORE_MORE_DIGITS = 60
_DRAWS_AT_MOST_DIGITS = 400
_REPEATS_COUNT_FOR = 0.25
# A roster starts where the choices are many, so that two students seldom draw alike and their order does not matter.
_ROSTER_TIER = 4
_DIFFER = "differ from the original and from the other variants, in givens and in answers"


class Drawing:
    def __init__(self, original: Solution, seed: str, from_roster: bool) -> None:
        original.require_questions()
        self.original, self.problem, self.seed, self.from_roster = original, original.problem, seed, from_roster
        self.varied = plan(original)
        self.lesson = proved(Lesson, original)
        self.tier = 0
        self.tried: dict[str, tuple[str, Place | None]] = {}
        self.answers_taken = {proved(self._signature, original.graph)}
        self.made = 0
        for each in self.varied:
            proved(self._refuse_stale, Target(each.key), is_given=True)

    def keep(self, variant: Problem) -> None:
        """Take note of a variant that has been handed out, which must be one of this very problem and seed."""
        assert variant.variant
        givens = {
            (key.part, key.local_address): given.node
            for setup in variant.setups.values()
            for key, given in setup.givens.items()
        }
        drawn = {
            each.key: node for each in self.varied if (node := givens.get((each.key.part, each.key.local_address)))
        }
        student, hint = (
            variant.variant.student,
            "it is never replaced, so delete the old variants or use another folder",
        )
        if variant.variant.seed != self.seed:
            raise InputError(
                f"this variant was drawn with seed {quoted(variant.variant.seed)}", variant.place, hint=hint
            )
        with suppress(InputError):
            graph = self._graph_with(drawn)
            if self._text(student, drawn, graph) == variant.text.replace("\r\n", "\n"):
                self.answers_taken.add(proved(self._signature, graph))
                return
        raise InputError("this variant, or the problem that it came from, has changed since", variant.place, hint=hint)

    def text_for(self, student: str) -> str:
        if not self.varied:
            return self._text(student, {}, self.original.graph)
        draw = random.Random(f"{self.seed}\n{self.problem.id}\n{student}")
        failures: Counter[tuple[str, Place | None]] = Counter()
        for tier in range(_ROSTER_TIER if self.from_roster else self.tier, len(TIERS)):
            self.tier, effort = tier, 0.0
            while effort < (_DRAWS_AT_MOST_DIGITS if tier == len(TIERS) - 1 else _DRAWS_BEFORE_MORE_DIGITS):
                nodes = [each.draw(draw, TIERS[tier]) for each in self.varied]
                drawn = {each.key: node for each, node in zip(self.varied, nodes, strict=True) if node}
                name = "; ".join(map(syntax.source, drawn.values()))
                if not all(nodes):
                    self.tried[name] = "be friendly numbers of at most two decimals", None
                effort += _REPEATS_COUNT_FOR if name in self.tried and all(nodes) else 1
                if name not in self.tried:
                    try:
                        self.tried[name] = _DIFFER, None
                        return self._accepted(student, drawn)
                    except Unmet as unmet:
                        self.tried[name] = unmet.condition, unmet.place
                failures[self.tried[name]] += 1
        raise self._refusal(failures)

    def _graph_with(self, drawn: Mapping[Key, Node]) -> Graph:
        return Graph(self.original.graph.catalogue, reconciled(with_givens(self.problem.setups, drawn)))

    def _accepted(self, student: str, drawn: Mapping[Key, Node]) -> str:
        try:
            graph = self._graph_with(drawn)
            proved(self.lesson.require_authors, graph)
            # Most draws that fail are an earlier one with its points in another order, which is quick to see.
            if (signature := proved(self._signature, graph)) in self.answers_taken:
                raise Unmet(_DIFFER)
            proved(self.lesson.require, graph)
            text = self._text(student, drawn, graph)
        except InputError as error:
            raise Unmet(f"give a problem that can be solved ({error.message})", error.place) from None
        if not self.made:
            proved(self._refuse_stale_results, graph)
        self.made += 1
        self.answers_taken.add(signature)
        return text

    def _text(self, student: str, drawn: Mapping[Key, Node], graph: Graph) -> str:
        origin = Variant(printable(self.problem.path.name), self.seed, student)
        return variant_text(self.problem, origin, drawn, proved(self._printed, graph))

    def _signature(self, graph: Graph) -> str:
        return "; ".join(values.as_text(graph.value(question.target)) for question in self.lesson.questions)

    def _printed(self, graph: Graph) -> dict[str, dict[str, Plain]]:
        answers: dict[str, dict[str, Plain]] = {part.name: {} for part in self.problem.parts}
        for question in self.lesson.questions:
            value = graph.value(question.target)
            printed: Any = values.word(value) or values.nested(values.numeric(value), printed_entry)
            answers[question.part.name][question.address] = printed
        return answers

    def _refuse_stale(self, target: Target, is_given: bool) -> None:
        key = target.key
        if not target.shape.is_value or isinstance(key.quantity, Convention):
            return
        for part in self.problem.parts:
            inheritors = [each for each, given in self.problem.setups[part.name].givens.items() if given.inherited]
            is_near = part.name == key.part or (
                not key.part and key.local_address in [each.local_address for each in inheritors]
            )
            if is_near or not is_given:
                name = key.local_address if is_near else f"{key.part or TOP}.{key.local_address}"
                refuse_stale_prose(part, name + target.suffix, self.original.graph.value(target), is_given)

    def _refuse_stale_results(self, graph: Graph) -> None:
        """Answers, and givens that are formulas of what varies, go stale as surely as what is drawn."""
        setups = self.original.graph.setups.values()
        givens = [Target(key) for setup in setups for key, given in setup.givens.items() if not given.inherited]
        for target in (*givens, *(question.target for question in self.lesson.questions)):
            if _changes(self.original.graph, graph, target):
                self._refuse_stale(target, is_given=target in givens)

    def _refusal(self, failures: Counter[tuple[str, Place | None]]) -> InputError:
        (condition, place), count = failures.most_common(1)[0]
        loosen = ", or loosen `require`" if any(part.require for part in self.problem.parts) else ""
        made = f"after {counted(self.made, 'variant')}, " if self.made else ""
        percent = round(100 * count / failures.total())
        return InputError(
            f"{made}no further one can be drawn: {percent}% of the draws fail to {condition}",
            place or self.varied[0].place,
            hint=f"let more change under `vary`{loosen}",
        )


def _changes(before: Graph, after: Graph, target: Target) -> bool:
    try:
        return not values.same(before.value(target), after.value(target))
    except InputError:
        return False
