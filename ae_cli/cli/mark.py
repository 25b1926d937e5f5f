"""`ae mark`."""

from pathlib import Path

from ae_cli.classroom import changes, report
from ae_cli.classroom.marked_class import Sources, mark_class
from ae_cli.cli.console import complain, show, working
from ae_cli.support.errors import InputError, Place
from ae_cli.support.saving import is_read_only, write_files
from ae_cli.support.text import quoted
from ae_cli.terminal.marked import marked


def _contents(path: Path | None) -> bytes | None:
    return path.read_bytes() if path and path.is_file() else None


def run_mark(problems: Path, sources: Sources, format: str) -> None:
    output = sources.marks
    if output:
        report.require_writable(output)
    before = _contents(output)
    with working():
        result = mark_class(problems, sources)
        table = report.marks_as_csv(result) if output else b""
    if output and before and is_read_only(output) and not changes.first_outdated(result):
        complain(f"{output} is read-only, and is left as it is: no score has changed.")
    elif output:
        report.require_writable(output)
        if _contents(output) != before:
            raise InputError("this file was saved while it was being marked", Place(str(output)), "run this again")
        write_files({output: table})
    said = [*changes.typed_over(result), *changes.falls(result)]
    if format == "json":
        print(report.marks_as_json(result))
        for name, wording, by in result.matching:
            complain(f"`{name}` is taken from {quoted(wording)}, by {by}.")
        for student in (each for each in result.everybody if each.is_unknown):
            complain(f"Student {quoted(student.id)}: {student.flags[0]}")
        for notice in (*result.notices, *said):
            complain(notice)
    else:
        show(marked(result, said))
