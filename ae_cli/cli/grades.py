"""`ae grades`."""

from pathlib import Path

from ae_cli.commands.grades import Request, upload
from ae_cli.support.errors import InputError, Place
from ae_cli.support.files import write_files
from ae_cli.support.text import counted, printable, quoted


def run_grades(request: Request, output: Path) -> None:
    if output.suffix.lower() != ".csv":
        raise InputError("the upload is written as CSV", Place(str(output)), hint="end the name in .csv")
    if output.resolve() in (request.marks.resolve(), request.gradebook.resolve()):
        raise InputError("this would write over a file that it reads", Place(str(output)), hint="choose another name")
    filled = upload(request)
    write_files({output: filled.content})
    print(printable(f"Wrote {counted(filled.students, 'score')} under {quoted(filled.title)} to {output}."))
    for notice in filled.notices:
        print(printable(notice))
