"""A system's download of responses, as a batch."""

from dataclasses import replace

from ae_cli.classroom.columns import Matcher, Pairing, match_columns
from ae_cli.classroom.columns_of_marks import ADJUST, COMMENTS
from ae_cli.classroom.homework import Homework
from ae_cli.classroom.quiz.codes import code_in
from ae_cli.classroom.record import BY_HAND, FOR_COMMENTS, HandIn
from ae_cli.classroom.round_trip import QuizReader
from ae_cli.classroom.submissions import Batch, Submission, typed_in
from ae_cli.lms.boxes import is_from_moodles_boxes
from ae_cli.lms.downloads import Attempt, Slot, answer_columns, attempts_in
from ae_cli.lms.exports import Export
from ae_cli.support.errors import InputError, blaming
from ae_cli.support.progress import tracked

_TICK = "in Moodle's Results > Responses, tick “question text” under “Show the”, and download it again"


def _markers_columns(export: Export, homework: Homework) -> dict[int, str]:
    """Those that the instructor has added. A form may ask students for their `Comments`, so there case counts."""
    header = export.header
    by_question = [cell if cell.casefold().endswith((BY_HAND, FOR_COMMENTS)) else "" for cell in header.cells]
    asked = answer_columns(export)
    for_the_whole = {
        at: title
        for at, title in enumerate(export.headings)
        if title == ADJUST or (title == COMMENTS and (at not in asked or header.cell(at) == COMMENTS))
    }
    return match_columns(homework, header._replace(cells=by_question)) | for_the_whole


def downloaded(export: Export, homework: Homework) -> Batch:
    added = _markers_columns(export, homework)
    attempts = attempts_in(export, other_columns=added)
    finished = [each for each in attempts if each.is_finished]
    if not finished:
        raise InputError("nobody has finished an attempt", export.header.place, "download it again when they have")
    if any(code_in(slot.wording) for attempt in finished for slot in attempt.slots):
        reader = QuizReader(export, homework)
        submissions = [_submission(each, reader.hand_in(each)) for each in tracked(finished, "attempts read")]
        questions = {name for each in submissions if each.hand_in for name in each.hand_in.answers}
        batch = Batch(export.header, submissions, questions)
    else:
        _refuse_boxes(export, finished)
        batch = _by_wording(export, finished, Matcher(homework))
    return batch._replace(
        submissions=_with_what_markers_typed(batch.submissions, export, added, set(homework.worths)),
        unfinished=[each.person for each in attempts if not each.is_finished],
        notices=[export.layout.caution] if export.layout.caution else [],
        columns=[*added.values()],
    )


def _with_what_markers_typed(
    submissions: list[Submission], export: Export, columns: dict[int, str], questions: set[str]
) -> list[Submission]:
    """Also in a row with no finished attempt, as that of a student who is excused."""
    by_place = {each.place: each for each in submissions}
    for person, row in export.students:
        with blaming(row.place):
            if typed := typed_in(row, columns, questions):
                by_place[row.place] = by_place.get(row.place, Submission(person, row.place, None))._replace(typed=typed)
    return list(by_place.values())


def _submission(attempt: Attempt, hand_in: HandIn) -> Submission:
    whole = replace(hand_in, is_whole=True, moment=attempt.moment, stamp=attempt.stamp)
    return Submission(attempt.person, attempt.row.place, whole)


def _refuse_boxes(export: Export, attempts: list[Attempt]) -> None:
    """One student's typing must not pass for the system's."""
    by_column: dict[int, list[Slot]] = {}
    for slot in (slot for attempt in attempts for slot in attempt.slots if slot.response not in ("", "-")):
        by_column.setdefault(slot.column, []).append(slot)
    for slots in by_column.values():
        if all(is_from_moodles_boxes(each.response) for each in slots):
            if not slots[0].wording:
                raise InputError("this download lacks the text that says who drew what", export.header.place, _TICK)
            cause = "the questions here have several boxes, but no code from `ae quiz` to say what each is for"
            raise InputError(cause, export.header.place, "leave the code in each question's text")


def _by_wording(export: Export, attempts: list[Attempt], matcher: Matcher) -> Batch:
    """A system may shuffle the questions for each student, so each order of wordings is paired by itself."""
    known: dict[tuple[str, ...], list[Pairing]] = {}
    submissions, matching = [], dict[tuple[str, str], tuple[str, str, str]]()
    for attempt in attempts:
        slots = attempt.slots
        wordings = tuple(slot.wording for slot in slots)
        if wordings not in known:
            known[wordings] = matcher.pairings(wordings, attempt.row.place if known else export.header.place)
        for name, at, by in known[wordings]:
            matching.setdefault((name, by), (name, slots[at].wording or slots[at].heading, by))
        submissions.append(_submission(attempt, HandIn({name: slots[at].response for name, at, _ in known[wordings]})))
    return Batch(export.header, submissions, set(matcher.names), matching=list(matching.values()))
