"""What a run changes in the marks file: the scores that fall and why, and whether the file is out of date."""

from collections.abc import Iterator

from ae_cli.classroom import amounts, unsealed
from ae_cli.classroom.columns_of_marks import ADJUST, KEPT, OUT_OF, SCORE
from ae_cli.classroom.marked_class import MarkedClass
from ae_cli.classroom.marks_file import MarksRow
from ae_cli.classroom.record import BY_HAND, VERDICT
from ae_cli.classroom.report import results
from ae_cli.classroom.scoring import Marked, Student
from ae_cli.classroom.spreadsheets import is_same_cell
from ae_cli.formula.literals import read_digits
from ae_cli.marking.verdicts import Verdict
from ae_cli.numeric import spelling
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support.text import capitalised, elided_words, listed, quoted


def _reason(name: str, now: Marked, row: MarksRow) -> str:
    was = row.written.get(name, "")
    if not is_same_cell(now.response, was):
        answer = f"{quoted(now.response)}, which is {now.judgement.verdict}" if now.response else "blank"
        return f"the answer to {name} is now {answer}"
    if now.by_hand and now.by_hand.doubt:
        return f"the mark by hand for {name} is not counted, as {now.by_hand.doubt}"
    if now.by_hand:
        return f"the mark by hand for {name} is now {now.by_hand.cell}"
    if row.written.get(name + VERDICT) != now.judgement.verdict:
        return f"{name} was {row.written.get(name + VERDICT)}, and is now {now.judgement.verdict}"
    if row.written.get(name + BY_HAND):
        return f"the mark by hand for {name} was removed"
    return f"{name} is now worth {spelling.brief(now.out_of)}"


def _reasons(student: Student, row: MarksRow) -> Iterator[str]:
    if student.is_unknown:
        yield student.flags[0].rstrip(".")
        return
    for name, score in _scores_before(student, row).items():
        if name not in student.answers:
            if score > 0:
                yield f"{name} is no longer asked"
        elif student.answers[name].score < score:
            yield _reason(name, student.answers[name], row)
    if (now := " or ".join(student.adjustments)) != row.written.get(ADJUST, "") or now.endswith("%"):
        yield f"`adjust` is {now or 'now empty'}"


def _scores_before(student: Student, row: MarksRow) -> dict[str, Number]:
    """A row with no seal does not say, so each question is taken to have had all of its marks, or none."""
    if row.seal:
        return {name: amounts.amount(score) for name, score in row.seal.scores.items()}
    earned = [
        name
        for name in unsealed.questions_in(row.written)
        if row.written[name + VERDICT] in (Verdict.correct, Verdict.carried) or row.written.get(name + BY_HAND)
    ]
    return {name: student.answers[name].out_of if name in student.answers else ONE for name in earned}


def falls(marked: MarkedClass) -> Iterator[str]:
    for student in marked.everybody:
        row = marked.earlier.rows.get(student.id)
        if not row or not (before := read_digits(row.written.get(SCORE, "").replace(",", "."))):
            continue
        now = spelling.brief(student.score if student.has_marks else ZERO)
        if before.value > amounts.amount(now):
            why = "; ".join(_reasons(student, row)) or "the questions are now worth other marks"
            fall = f"from {spelling.brief(before.value)} to {now if student.has_marks else 'no score'}"
            yield f"{capitalised(student.person.in_words)} falls {fall}: {why}."


def typed_over(marked: MarkedClass) -> Iterator[str]:
    students = [
        student.id
        for student in marked.everybody
        if (row := marked.earlier.rows.get(student.id))
        and any(each.column == KEPT and not each.replaces and each in student.record.edits for each in row.typed)
    ]
    if students:
        yield (
            f"What was typed over the results of {listed(elided_words(students, 8))} is now under `{KEPT}`, and is not "
            f"counted. Marks count from the columns that end in `{BY_HAND}`, and from `{ADJUST}`."
        )


def first_outdated(marked: MarkedClass) -> Student | None:
    """A student whose score, verdicts or answers in the marks file are not what marking gives now."""
    for student in marked.everybody:
        row, now = marked.earlier.rows.get(student.id), results(student)
        shown = [SCORE, OUT_OF, *(name + end for name in student.answers for end in ("", VERDICT))]
        if student.has_marks and not (
            row and all(is_same_cell(now[each], row.written.get(each, "")) for each in shown)
        ):
            return student
        if row and not student.has_marks and row.written.get(SCORE, "") not in ("", "0"):
            return student
    return None
