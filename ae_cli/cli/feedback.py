"""`ae feedback`."""

from pathlib import Path

from ae_cli.cli.console import complain, working
from ae_cli.commands.feedback import feedback_files
from ae_cli.commands.key.output import refuse_unknown_format
from ae_cli.commands.mark.earlier import is_marks_file
from ae_cli.commands.mark.marks_file import has_the_same_scores
from ae_cli.commands.mark.sheet import Sources, mark_class
from ae_cli.support.errors import InputError, Place
from ae_cli.support.saving import write_files
from ae_cli.support.tables import read_table
from ae_cli.support.text import counted, printable


def run_feedback(problems: Path, marks: Path, output: Path, paper: str) -> None:
    refuse_unknown_format(output)
    if not is_marks_file(read_table(marks)):
        raise InputError(
            "this is not a marks file", Place(str(marks)), "write one first, with `ae mark … -o marks.csv`"
        )
    with working():
        sheet = mark_class(problems, Sources(marks=marks))
        contents = feedback_files(sheet, output, paper)
    write_files(contents)
    manifest = list(contents)[-1]
    print(
        printable(f"Wrote feedback for {counted(len(sheet.students), 'student')}; {manifest} says who gets which file.")
    )
    if waiting := sum(len(student.to_review) for student in sheet.students):
        complain(f"{marks} still has {counted(waiting, 'answer')} to review.")
    if not has_the_same_scores(sheet):
        complain(f"The feedback has scores that the `score` column of {marks} does not yet: run `ae mark` again.")
