"""`ae mark` for a person."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from ae_cli.classroom.marked_class import MarkedClass
from ae_cli.classroom.scoring import NOT_HANDED_IN
from ae_cli.marking.verdicts import Verdict
from ae_cli.numeric import spelling
from ae_cli.support.text import counted, quoted
from ae_cli.terminal.grid import add_row, plain_table

_SIGNS = dict(zip(Verdict, "+csx.?m", strict=True))


def marked(sheet: MarkedClass, changes: Sequence[str]) -> Iterator[RenderableType]:
    """`changes` come last, where they cannot be missed."""
    if sheet.matching:
        matching = plain_table("Question", "Is taken from", "By")
        for name, wording, by in sheet.matching:
            add_row(matching, name, quoted(wording), by)
        yield matching
    yield from map(Text, sheet.notices)
    students = plain_table("Student", "Score", "Answers, in order")
    for student in sheet.students:
        signs = " ".join(_SIGNS[answer.judgement.verdict] for answer in student.answers.values())
        add_row(
            students,
            student.person.described,
            f"{spelling.brief(student.score)} / {spelling.brief(student.out_of)}",
            signs,
        )
    yield students
    yield Text("  ".join(f"{sign} {verdict}" for verdict, sign in _SIGNS.items()), "dim")
    answers = [answer for student in sheet.students for answer in student.answers.values()]
    verdicts = [verdict for verdict in Verdict if any(answer.judgement.verdict is verdict for answer in answers)]
    questions = plain_table("Question", *(_SIGNS[verdict] for verdict in verdicts), "Commonest slip")
    for name in sheet.homework.worths:
        judgements = [student.answers[name].judgement for student in sheet.students]
        counts = Counter(judgement.verdict for judgement in judgements)
        slips = Counter(judgement.note for judgement in judgements if judgement.verdict is Verdict.slip)
        commonest = "".join(f"{words} ({count})" for words, count in slips.most_common(1))
        add_row(questions, name, *(str(counts[verdict] or "") for verdict in verdicts), commonest)
    yield questions
    yield from _for_the_instructor(sheet)
    if sheet.homework.conventions:
        yield Text.assemble(("Conventions. ", "bold"), " ".join(sheet.homework.conventions))
    if changes:
        yield Text("\n".join(changes), "bold")


def _for_the_instructor(sheet: MarkedClass) -> Iterator[RenderableType]:
    waiting = [
        (student, name, student.answers[name])
        for student in sheet.students
        for name in student.to_review
        if name in student.answers
    ]
    unsure = plain_table("Student", "Question", "Answer", title="To review, and scored 0 until you mark them")
    for student, name, answer in waiting:
        judgement = answer.judgement
        if judgement.verdict is Verdict.unreadable:
            add_row(unsure, student.id, name, judgement.note)
        elif judgement.needs_review:
            add_row(unsure, student.id, name, f"{quoted(answer.response)}: {judgement.note}")
    if unsure.row_count:
        yield unsure
    flags = plain_table("Student", "Flag")
    for student in sheet.everybody:
        for flag in (each for each in student.flags if each != NOT_HANDED_IN):
            add_row(flags, student.id, flag)
    if flags.row_count:
        yield flags
    if waiting:
        yield Text(
            f"{counted(len(waiting), 'answer')} to mark by hand, in a column named after the question and `.marks`."
        )
    if excused := [each.id for each in sheet.everybody if each.is_excused]:
        yield Text(f"Excused: {', '.join(excused)}.")
    if absent := [each.id for each in sheet.everybody if each.is_absent and not each.is_excused]:
        yield Text(f"Nothing from: {', '.join(absent)}.")
