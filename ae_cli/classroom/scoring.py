"""From a student's record to their verdicts and score."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ae_cli.classroom import amounts, unsealed
from ae_cli.classroom.attempts import Attempts
from ae_cli.classroom.columns_of_marks import ADJUST, COMMENTS, KEPT, VERSION, heading_of
from ae_cli.classroom.hand_marks import HandMark, hand_mark, with_their_circumstances
from ae_cli.classroom.homework import Homework
from ae_cli.classroom.record import BY_HAND, HandIn, Record
from ae_cli.lms.people import Person
from ae_cli.marking.verdicts import Judgement, Verdict
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.support.text import listed, quoted

NOT_HANDED_IN = "Nothing was handed in."


class Marked(NamedTuple):
    response: str
    handed_in: str
    """The response before any marker corrected it."""
    judgement: Judgement
    out_of: Number
    by_hand: HandMark | None = None
    is_disputed: bool = False
    """Whether two markers have corrected it differently."""

    @property
    def is_by_hand(self) -> bool:
        return self.by_hand is not None and self.by_hand.amount is not None

    @property
    def score(self) -> Number:
        if self.by_hand and self.by_hand.amount is not None:
            return self.by_hand.amount
        return self.out_of if self.judgement.verdict.earns_marks else ZERO

    @property
    def is_unsure(self) -> bool:
        """Whether it has no mark by hand, and only the instructor can say what it earns."""
        needs_a_person = self.judgement.verdict in (Verdict.unreadable, Verdict.manual) or self.judgement.needs_review
        return needs_a_person and not self.is_by_hand

    @property
    def waits(self) -> bool:
        """For the instructor to look at it."""
        is_open = self.is_unsure or self.by_hand is not None or self.is_disputed
        return is_open and not self.is_by_hand and not self.out_of.is_plain_zero


class Student(NamedTuple):
    record: Record
    answers: dict[str, Marked]
    flags: list[str]
    counted: HandIn
    is_absent: bool = False
    is_unknown: bool = False
    """Whether they have no variant, so that their answers are kept but not marked."""

    @property
    def person(self) -> Person:
        return self.record.person

    @property
    def id(self) -> str:
        return self.person.id

    @property
    def adjustments(self) -> list[str]:
        """More than one is a clash."""
        return sorted({each.text for each in self.record.standing(ADJUST)})

    @property
    def is_excused(self) -> bool:
        return self.adjustments == [amounts.EXCUSED]

    @property
    def has_marks(self) -> bool:
        return not (self.is_absent or self.is_unknown or self.is_excused)

    @property
    def adjustment(self) -> Number:
        is_plain = len(self.adjustments) == 1 and self.adjustments[0] and not self.is_excused
        return amounts.adjustment(self.adjustments[0], self.out_of) if is_plain else ZERO

    @property
    def score(self) -> Number:
        return max(total(answer.score for answer in self.answers.values()) + self.adjustment, ZERO)

    @property
    def out_of(self) -> Number:
        return total(answer.out_of for answer in self.answers.values())

    @property
    def to_review(self) -> list[str]:
        waiting = [name for name, answer in self.answers.items() if answer.waits and self.has_marks]
        return [*waiting, ADJUST] if self.adjustments[1:] else waiting


def scored(record: Record, homework: Homework, attempt: str) -> Student:
    """`attempt` is `last`, `first` or `best`."""
    tried: list[Student] = []

    def marked(hand_in: HandIn) -> Student:
        hand_in = _on_their_version(record, hand_in, homework)
        if not (known := [each for each in tried if each.counted == hand_in]):
            tried.append(_marked(record, hand_in, homework))
        return known[0] if known else tried[-1]

    def merit(hand_in: HandIn) -> tuple[float, float]:
        """What it may yet score comes first, so that no attempt is passed over for an answer that nobody has read."""
        answers = marked(hand_in).answers.values()
        most = total(each.out_of if each.is_unsure else each.score for each in answers)
        return float(most), float(total(each.score for each in answers))

    attempts = Attempts(record.hand_ins, attempt)
    student = marked(attempts.counted(merit))
    if attempts.most > 1:
        student.flags.append(f"There are {attempts.most} submissions, and the {attempt} is marked.")
        if attempt != "last" and student.adjustment < 0:
            student.flags.append(f"`{ADJUST}` counts whichever that is: empty it if it was for a later one.")
    if record.is_unfinished and not record.hand_ins:
        student.flags.append("An attempt was never finished, and is not marked.")
    if clashes := _other_clashes(record, student.answers):
        student.flags.append(f"Two markers typed different things under {listed(clashes)}, and both are shown.")
    return student


def _other_clashes(record: Record, questions: Iterable[str]) -> list[str]:
    ours = {KEPT, *(name + end for name in questions for end in ("", BY_HAND))}
    columns = dict.fromkeys(each.column for each in record.edits if each.column not in ours)
    return [heading_of(column) for column in columns if record.texts(column)[1:]]


def corrections(record: Record, name: str, handed_in: str) -> list[str]:
    """What markers typed over an answer. More than one is a clash."""
    return sorted({each.text for each in record.standing_for(name, handed_in)})


def _on_their_version(record: Record, hand_in: HandIn, homework: Homework) -> HandIn:
    """It goes by the column, so that a marker can correct it there."""
    versions = {homework.version_in(text) for text in record.texts(VERSION)}
    version = versions.pop() if len(versions) == 1 else None
    return replace(hand_in, drawn=homework.papers_of(version)) if version and not hand_in.drawn else hand_in


def _marked(record: Record, hand_in: HandIn, homework: Homework) -> Student:
    handed_in = {name: hand_in.answers.get(name, "") for name in homework.worths}
    corrected = {name: corrections(record, name, text) for name, text in handed_in.items()}
    responses = handed_in | {name: texts[0] for name, texts in corrected.items() if len(texts) == 1}
    has_a_mark = any(record.texts(name + BY_HAND) for name in responses)
    is_absent = not (record.hand_ins or has_a_mark or any(corrected.values()))
    flags, judgements = list[str](), dict.fromkeys(responses, Judgement(Verdict.blank))
    is_spoken_of = not is_absent or record.texts(ADJUST) or record.texts(COMMENTS)
    lacking = homework.lacks(record.person.id, hand_in.drawn) if is_spoken_of else None
    is_absent = is_absent and not lacking
    if is_absent:
        flags.append(NOT_HANDED_IN)
    elif lacking and homework.versions:
        flags.append(f"Nothing is marked until `{VERSION}` says {listed(list(homework.versions), 'or')}.")
    elif lacking:
        flags.append(f"There is no variant of {quoted(lacking)} for this id, so nothing is marked. Is it mistyped?")
    else:
        judgements = dict(_judgements(homework, record.person.id, hand_in, responses, flags))
        judgements |= {
            name: Judgement(Verdict(it)) for name, it in hand_in.settled.items() if not corrected.get(name, [it])
        }
    record, answers = unsealed.without_our_notes(record, {name: each.note for name, each in judgements.items()}), {}
    for name, worth in homework.worths.items():
        circumstances = (name, responses[name], judgements[name].verdict, worth)
        record = record if lacking else with_their_circumstances(record, *circumstances)
        by_hand, is_disputed = hand_mark(record, *circumstances), len(corrected[name]) > 1
        answers[name] = Marked(responses[name], handed_in[name], judgements[name], worth, by_hand, is_disputed)
        if is_disputed:
            flags.append(f"Two markers corrected {name} differently: {listed([*map(quoted, corrected[name])], 'or')}.")
        if by_hand and by_hand.doubt and answers[name].waits and not lacking:
            flags.append(f"The mark by hand for {name} is not counted, as {by_hand.doubt}.")
    return Student(record, answers, flags, hand_in, is_absent, bool(lacking))


def _judgements(
    homework: Homework, student: str, hand_in: HandIn, responses: Mapping[str, str], flags: list[str]
) -> Iterator[tuple[str, Judgement]]:
    for marker in homework.markers(student, hand_in.drawn):
        problem = marker.solution.problem
        names = {item.address: homework.name(problem.id, item.address) for item in marker.items}
        picked = [address for address, name in names.items() if name in hand_in.picked]
        answers = {address: responses[name] for address, name in names.items()}
        judged = marker.mark(answers, picked)
        if problem.variant and problem.id not in homework.common and any(each.numbers for each in judged.values()):
            judged, owner = homework.answer_book(problem.id).without_copied_credit(problem.variant.student.id, judged)
            if owner:
                whose = "another variant" if problem.id in hand_in.drawn else f"the variant of student {quoted(owner)}"
                flags.append(f"The answers to {quoted(problem.id)} fit {whose}, so they are not carried.")
        yield from ((name, judged[address]) for address, name in names.items())
