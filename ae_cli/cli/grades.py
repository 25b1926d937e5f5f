"""`ae grades`."""

import operator
from pathlib import Path

from ae_cli.classroom.grades import Request, upload
from ae_cli.support.errors import InputError, Place
from ae_cli.support.saving import write_files
from ae_cli.support.tables import read_table
from ae_cli.support.text import counted, printable, quoted


def _is_an_upload_like(headings: list[str], path: Path) -> bool:
    """Its headings may differ only in the column of grades."""
    theirs = next((row.cells for row in read_table(path).rows), [])
    return len(headings) == len(theirs) and sum(map(operator.ne, headings, theirs)) <= 1


def run_grades(request: Request, output: Path) -> None:
    if output.suffix.lower() != ".csv":
        raise InputError("the upload is written as CSV", Place(str(output)), hint="end the name in .csv")
    if output.resolve() in (request.marks.resolve(), request.gradebook.resolve()):
        raise InputError("this would write over a file that it reads", Place(str(output)), hint="choose another name")
    filled = upload(request)
    if output.is_file() and output.stat().st_size and not _is_an_upload_like(filled.headings, output):
        raise InputError("this is not an upload, and would be written over", Place(str(output)), "choose another name")
    write_files({output: filled.content})
    print(printable(f"Wrote {counted(filled.students, 'score')} under {quoted(filled.title)} to {output}."))
    for notice in filled.notices:
        print(printable(notice))
