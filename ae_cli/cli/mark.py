"""`ae mark`."""

from pathlib import Path

from ae_cli.cli.console import show, working
from ae_cli.commands.mark import marks_file
from ae_cli.commands.mark.sheet import mark_sheet
from ae_cli.support.files import write_files
from ae_cli.terminal.marked import marked


def run_mark(problems: Path, responses: Path, output: Path | None, format: str) -> None:
    earlier = marks_file.hand_marks_in(output, responses) if output else {}
    with working():
        sheet = mark_sheet(problems, responses, earlier)
    if output:
        marks_file.refuse_losing(earlier, sheet)
        write_files({output: marks_file.as_csv(sheet)})
    if format == "json":
        print(marks_file.as_json(sheet))
    else:
        show(marked(sheet))
