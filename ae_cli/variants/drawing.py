"""Drawing one problem's variants, each unlike the others."""

import random
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Node
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.teaching import Tier
from ae_cli.lms.people import Person
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Problem, Variant
from ae_cli.problem.solution import require_sound_givens
from ae_cli.support.errors import InputError, Place
from ae_cli.support.parallel import cores, on_every_core
from ae_cli.support.text import counted, quoted
from ae_cli.variants.forms import Form, form_of
from ae_cli.variants.hardness import decimals_in, is_as_hard, longest_answer
from ae_cli.variants.issuing import Issuer
from ae_cli.variants.lesson import Lesson, Unmet
from ae_cli.variants.stale_prose import StaleProse

TIERS = [Tier(0, 2.3), Tier(0, 4.5), Tier(1, 1.5), Tier(1, 2.5), Tier(1, 4.5), Tier(2, 2.5), Tier(2, 4.5)]
_DRAWS_AT_A_STAGE = 24
# So many draws that others already have show that the class has used a stage up.
_REPEATS_AT_A_STAGE = 3
_DRAWS_AT_THE_LAST = 400
_DRAWN_ALONE = 2
_WORTH_SHARING = 16
_NEWS_FOR_A_CORE = 3
_FEWEST_THAT_SHARE = 5
_SLACK, _ANY_HARDNESS = 2, 1000
_DIFFER = "differ from the original and from the other variants, in givens and in answers"
_FRIENDLY = "be friendly numbers of at most two decimals"
_AS_HARD = "have answers about as long as the original's"


class Stage(NamedTuple):
    tiers: Sequence[Tier]
    slack: int
    """How many digits longer or shorter than the original's the longest answer may be."""
    draws: int = _DRAWS_AT_A_STAGE
    needs_a_new_form: bool = False


def _stages(decimals: int) -> list[Stage]:
    """From numbers like the original's to any that will do, for a class that has used the others up."""
    near = [tier for tier in TIERS if tier.decimals <= decimals]
    stages = [Stage(near, _SLACK, needs_a_new_form=True)]
    stages += [Stage([tier], _SLACK) for tier in sorted(near, key=lambda tier: (tier.growth, -tier.decimals))]
    wider = [tier for tier in TIERS if tier.decimals >= min(decimals, 1)]
    stages += [Stage([tier], _SLACK + 2 + step) for step, tier in enumerate(wider)]
    # The last stage draws at every size, since some lessons hold only for whole numbers.
    return [*stages, Stage(TIERS, _ANY_HARDNESS, _DRAWS_AT_THE_LAST)]


Signature: TypeAlias = tuple[str, ...]
"""A draw's answers, as text."""
Taken: TypeAlias = Signature | Form
"""What one student's variant takes from those that can still be drawn."""
Failure: TypeAlias = tuple[str, Place | None]


class Candidate(NamedTuple):
    """What is known of a draw, whoever it is for. With no signature, it is at least that hard."""

    signature: Signature | None = None
    hardness: int = 0
    unmet: Failure | None = None


class News(NamedTuple):
    """What one student has taken, and what was learnt in drawing for them."""

    taken: set[Taken]
    known: dict[str, Candidate]


class Forecast(NamedTuple):
    """A variant drawn while others were. It stands if nobody has taken any answers that it found free."""

    text: str
    found_free: list[Taken]
    news: News


class Drawing:
    """A student's numbers depend only on the seed, their id, and the answers that others already have."""

    def __init__(self, issuer: Issuer, seed: str) -> None:
        original = issuer.original
        self.issuer, self.original, self.problem, self.seed = issuer, original, original.problem, seed
        self.varied, self.lesson = self.issuer.varied, proved(Lesson, original)
        questions = self.lesson.questions
        self._hardest_first = sorted(questions, key=lambda each: -longest_answer([original.value(each)]))
        self.hardness = longest_answer(map(original.value, questions))
        self._original_answers = proved(self._signature, original.graph)
        self.taken: set[Taken] = {self._original_answers, form_of(self._drawn_in(original.graph))}
        self._known: dict[str, Candidate] = {}
        self._found_free: list[Taken] = []
        self._stale_prose = StaleProse(original)
        self._stages = _stages(
            decimals_in(self.problem.setups[each.key.part].givens[each.key].node for each in self.varied)
        )

    def keep(self, variant: Problem, student: Person) -> str:
        """Takes note of a variant that has been handed out, and returns it as the source now has it."""
        assert variant.variant
        if variant.variant.seed != self.seed:
            hint = "give that seed, or use another folder for a new class"
            raise InputError(f"this variant was drawn with seed {quoted(variant.variant.seed)}", variant.place, hint)
        text, graph = self.issuer.refreshed(variant, student)
        self._take(graph, proved(self._signature, graph))
        return text

    @property
    def _signatures(self) -> list[Signature]:
        return [each for each in self.taken if isinstance(each, tuple) and each != self._original_answers]

    def shared_answers(self) -> Iterator[tuple[str, int, int]]:
        """Each question whose number is the same for most, for how many, and of how many. A word is meant to be."""
        size = len(signatures := self._signatures)
        for question, answers in zip(self.lesson.questions, zip(*signatures, strict=True), strict=False):
            most = max(Counter(answers).values())
            is_shared = most == size > 1 or (most >= _FEWEST_THAT_SHARE and 2 * most > size)
            if is_shared and not values.word(self.original.value(question)):
                yield question.full_address, most, size

    def texts_for(self, students: Sequence[Person]) -> Iterator[str]:
        """The same as drawing for each in turn."""
        alone = len(students) if cores() == 1 or len(students) < _WORTH_SHARING or not self.varied else _DRAWN_ALONE
        yield from map(self.text_for, students[:alone])
        if students[alone:]:
            yield from self._drawn_at_once(students[alone:])

    def _drawn_at_once(self, students: Sequence[Person]) -> Iterator[str]:
        recent = deque[News](maxlen=_NEWS_FOR_A_CORE * cores())
        forecasts = on_every_core(self._forecast, ((student, list(recent)) for student in students))
        for student, forecast in zip(students, forecasts, strict=True):
            learnt = forecast.news.known
            self._known |= learnt
            if not self.taken.isdisjoint(forecast.found_free):
                forecast = self._forecast((student, []))
            self.taken |= forecast.news.taken
            recent.append(forecast.news._replace(known=learnt | forecast.news.known))
            yield forecast.text

    def _forecast(self, task: tuple[Person, list[News]]) -> Forecast:
        student, recent = task
        for news in recent:
            self.taken |= news.taken
            self._known |= news.known
        self._found_free, known_before, taken_before = [], len(self._known), set(self.taken)
        text = self.text_for(student)
        taken, self.taken = self.taken - taken_before, taken_before
        return Forecast(text, self._found_free, News(taken, dict(islice(self._known.items(), known_before, None))))

    def text_for(self, student: Person) -> str:
        origin = self.issuer.origin(self.seed, student)
        if not self.varied:
            return self.issuer.text(origin, {}, self.original.graph)
        draw = random.Random(f"{self.seed}\n{self.problem.id}\n{student.id}")
        for stage in self._stages:
            failures: Counter[Failure] = Counter()
            for _ in range(stage.draws):
                tier = draw.choice(stage.tiers)
                nodes = [each.draw(draw, tier) for each in self.varied]
                drawn = {each.key: node for each, node in zip(self.varied, nodes, strict=True) if node}
                try:
                    if not all(nodes):
                        raise Unmet(_FRIENDLY)
                    return self._accepted(origin, drawn, stage)
                except Unmet as unmet:
                    failures[unmet.condition, unmet.place] += 1
                is_used_up = failures[_DIFFER, None] >= _REPEATS_AT_A_STAGE or failures[_FRIENDLY, None]
                if is_used_up and stage is not self._stages[-1]:
                    break
        raise self._refusal(failures)

    def _accepted(self, origin: Variant, drawn: Mapping[Key, Node], stage: Stage) -> str:
        """What is remembered only saves time: a draw fails for the same reason, whether or not it was met before."""
        name, slack = "; ".join(map(syntax.source, drawn.values())), stage.slack
        if stage.needs_a_new_form:
            self._require_a_new_form(drawn)
        if name in self._known:
            self._require_free(self._known[name], slack)
        try:
            graph = self.issuer.graph_with(drawn)
            proved(self.lesson.require_authors, graph)
            self.lesson.screen(graph)
            candidate = self._known[name] = proved(self._candidate, graph, slack)
        except (Unmet, InputError) as failure:
            raise self._ruled_out(name, Candidate(), failure) from None
        self._require_free(candidate, slack)
        try:
            proved(self.lesson.require, graph)
            require_sound_givens(self.problem, graph)
            text = self.issuer.text(origin, drawn, graph)
        except (Unmet, InputError) as failure:
            raise self._ruled_out(name, candidate, failure) from None
        assert candidate.signature is not None
        self._take(graph, candidate.signature)
        return text

    def _require_a_new_form(self, drawn: Mapping[Key, Node]) -> None:
        if form := form_of(drawn.values()):
            if form in self.taken:
                raise Unmet(_DIFFER)
            self._found_free.append(form)

    def _drawn_in(self, graph: Graph) -> list[Node]:
        return [given.node for each in self.varied if (given := graph.setups[each.key.part].givens.get(each.key))]

    def _ruled_out(self, name: str, candidate: Candidate, failure: Unmet | InputError) -> Unmet:
        if isinstance(failure, InputError):
            failure = Unmet(f"give a problem that can be solved ({failure.message})", failure.place)
        self._known[name] = candidate._replace(unmet=(failure.condition, failure.place))
        return failure

    def _require_free(self, candidate: Candidate, slack: int) -> None:
        if candidate.signature is not None:
            if not is_as_hard(self.hardness, candidate.hardness, slack):
                raise Unmet(_AS_HARD)
            if candidate.signature in self.taken:
                raise Unmet(_DIFFER)
            self._found_free.append(candidate.signature)
        if candidate.unmet:
            raise Unmet(*candidate.unmet)
        if self._is_too_hard(candidate.hardness, slack):
            raise Unmet(_AS_HARD)

    def _is_too_hard(self, hardness: int, slack: int) -> bool:
        return hardness > self.hardness and not is_as_hard(self.hardness, hardness, slack)

    def _take(self, graph: Graph, signature: Signature) -> None:
        proved(self._stale_prose.require_fresh, graph)
        self.taken |= {signature, form_of(self._drawn_in(graph))}

    def _candidate(self, graph: Graph, slack: int) -> Candidate:
        """Most draws that are too hard show it in the answers that are longest in the original."""
        hardness = 0
        for question in self._hardest_first:
            hardness = max(hardness, longest_answer([graph.value(question.target)]))
            if self._is_too_hard(hardness, slack):
                return Candidate(hardness=hardness)
        return Candidate(self._signature(graph), hardness)

    def _signature(self, graph: Graph) -> Signature:
        """With no value to find, variants are told apart by their givens."""
        if not self.lesson.questions:
            return tuple(map(syntax.source, self._drawn_in(graph)))
        return tuple(values.as_text(graph.value(question.target)) for question in self.lesson.questions)

    def _refusal(self, failures: Counter[Failure]) -> InputError:
        (condition, place), count = failures.most_common(1)[0]
        loosen = ", or loosen `require`" if any(part.require for part in self.problem.parts) else ""
        other_way = "ask for more values" if condition == _DIFFER else "write what must follow a change as a formula"
        made = f"after {counted(len(self._signatures), 'variant')}, " if self._signatures else ""
        percent = round(100 * count / failures.total())
        return InputError(
            f"{made}no further one can be drawn: {percent}% of the draws fail to {condition}",
            place or self.varied[0].place,
            hint=f"let more change under `vary`, or {other_way}{loosen}",
        )
