"""What each student is told of their marks. A document holds nothing about any other student."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ae_cli.classroom.columns_of_marks import commented_on
from ae_cli.classroom.marked_class import MarkedClass
from ae_cli.classroom.record import Record
from ae_cli.classroom.scoring import Marked, Student
from ae_cli.documents.compose import document_for, title_of
from ae_cli.documents.output import Files, manifest, rendered, split_paths, written_files
from ae_cli.documents.section import Section
from ae_cli.documents.solutions import Solutions
from ae_cli.marking.verdicts import Verdict, verdict_in_words
from ae_cli.marking.wrappings import unmarked
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Question
from ae_cli.render import document
from ae_cli.render.document import Block, Box, Document, Paragraph, Run, Title, plain, with_a_lead
from ae_cli.support import limits


def _out_of(score: Number, most: Number) -> str:
    return f"{spelling.brief(score)} of {spelling.brief(most)}"


def _comments(record: Record, question: str = "") -> Iterator[Block]:
    for column in dict.fromkeys(each.column for each in record.edits):
        if commented_on(column) == question:
            yield from (Paragraph([Run("Comment: ", bold=True), Run(text)]) for text in record.texts(column))


def _answer(section: Section, key: Section, item: Item, answer: Marked) -> Block:
    is_a_value = isinstance(item.question, Question)
    typed = unmarked(answer.response[: limits.RESPONSE_LENGTH.most]) if is_a_value else answer.response
    is_answered = typed and answer.judgement.verdict is not Verdict.blank
    theirs = [Run("You wrote: "), Run(typed, code=is_a_value), Run(" — ")] if is_answered else []
    said = "Marked by hand." if answer.is_by_hand else verdict_in_words(answer.judgement, section.items)
    is_open = answer.waits and answer.judgement.verdict in (Verdict.unreadable, Verdict.manual)
    for_now = ", until a marker has looked at it" if answer.waits and answer.score < answer.out_of else ""
    marks = "It is not marked yet." if is_open else f"Marks: {_out_of(answer.score, answer.out_of)}{for_now}."
    verdict = Paragraph([*theirs, Run(f"{said} "), Run(marks, bold=True)])
    right = key.right_answer(item._replace(label=""))
    return document.Question("", "", section.asked(item), [verdict, Box(right)] if right else [verdict])


def _answers(section: Section, answers: Mapping[str, tuple[str, Marked]], record: Record) -> Iterator[Block]:
    key = Section(section.solution, for_students=False)
    numeric = [item for item in section.items if isinstance(item.question, Question)]
    lost = [item for item in numeric if answers[item.address][1].score < item.marks]
    tried = [item for item in lost if answers[item.address][1].judgement.verdict is not Verdict.blank]
    first_wrong = next(iter(tried or lost), None)
    yield from section.setting(section.problem.top)
    for part in section.parts:
        if part.name:
            yield from section.setting(part)
        for item in (each for each in section.items if each.part is part):
            name, answer = answers[item.address]
            yield _answer(section, key, item, answer)
            yield from _comments(record, name)
            if first_wrong and item.address == first_wrong.address and (steps := Solutions(key).steps_for(item)):
                yield document.Solution(with_a_lead([Run("How to work it. ", italic=True)], steps))


def _document(sheet: MarkedClass, student: Student, paper: str | None) -> Document:
    record, markers = student.record, sheet.homework.markers(student.id, student.counted.drawn)
    first = markers[0].solution.problem
    details = [f"For {student.person.in_words}", f"Marks: {_out_of(student.score, student.out_of)}"]
    blocks: list[Block] = [Title(title_of(first, "Feedback"), first.handout.course, details)]
    if not student.adjustment.is_plain_zero:
        blocks.append(Paragraph(plain(f"That includes an adjustment of {spelling.brief(student.adjustment)}.")))
    blocks += _comments(record)
    for marker in markers:
        problem = marker.solution.problem
        names = {item.address: sheet.homework.name(problem.id, item.address) for item in marker.items}
        answers = {address: (name, student.answers[name]) for address, name in names.items()}
        section, number = Section(marker.solution, for_students=True), sheet.homework.numbers[problem.id]
        blocks.append(document.Problem(number, section.title, "", list(_answers(section, answers, record))))
    page = first.page._replace(paper=paper or first.page.paper)
    return document_for(first, page, f"Feedback: {', '.join(sheet.homework.ids[:6])}", [blocks])


def feedback_files(sheet: MarkedClass, output: Path, paper: str | None) -> Files:
    """For those who handed something in, and a manifest of who gets which."""
    students = dict(zip(split_paths(output, [each.id for each in sheet.students]), sheet.students, strict=True))

    def written(path: Path) -> Files:
        return rendered(_document(sheet, students[path], paper), path)

    return written_files(written, list(students)) | manifest(
        output, ((each.id, path) for path, each in students.items())
    )
