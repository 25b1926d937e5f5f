"""`ae mark`."""

from pathlib import Path

from ae_cli.cli.console import complain, show, working
from ae_cli.commands.mark import marks_file
from ae_cli.commands.mark.earlier import is_marks_file
from ae_cli.commands.mark.sheet import Sources, mark_class
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place
from ae_cli.support.saving import is_read_only, write_files
from ae_cli.support.tables import read_table
from ae_cli.support.text import quoted
from ae_cli.terminal.marked import marked


def _with_the_marks_apart(sources: Sources, output: Path | None) -> Sources:
    """The marks that there are: the output if it exists, or else a marks file that is given as the first responses."""
    responses = [path for path in sources.responses if not (output and path.resolve() == output.resolve())]
    if output and output.is_file() and output.stat().st_size:
        if len(responses) < len(sources.responses) and not is_marks_file(read_table(output)):
            raise InputError(
                "this would write over the responses", Place(str(output)), "choose another name for the marks"
            )
        return sources._replace(responses=responses, marks=output)
    first, *rest = sources.responses
    is_marks = first.suffix.lower() != ".xlsx" and is_marks_file(read_table(first, limits.RESPONSE_BYTES))
    return sources._replace(responses=rest, marks=first) if is_marks else sources


def run_mark(problems: Path, sources: Sources, output: Path | None, format: str) -> None:
    if output:
        marks_file.require_writable(output)
    sources = _with_the_marks_apart(sources, output)
    with working():
        sheet = mark_class(problems, sources)
    if output and sources.marks == output and is_read_only(output) and marks_file.has_the_same_scores(sheet):
        complain(f"{output} is read-only, and is left as it is: no score has changed.")
    elif output:
        write_files({output: marks_file.marks_as_csv(sheet)})
        if notice := marks_file.notice_of_typing_over(sheet):
            complain(notice)
    if format == "json":
        print(marks_file.marks_as_json(sheet))
        for name, wording, by in sheet.matching:
            complain(f"`{name}` is taken from {quoted(wording)}, by {by}.")
        for notice in sheet.notices:
            complain(notice)
        for student in (each for each in sheet.everybody if each.is_unknown):
            complain(f"Student {quoted(student.id)}: {student.flags[0]}")
    else:
        show(marked(sheet))
