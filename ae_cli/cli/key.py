"""`ae key`."""

from pathlib import Path

from ae_cli.checking.report import check
from ae_cli.cli.console import refuse_failures, working
from ae_cli.documents.compose import Design, Kind
from ae_cli.documents.output import documents, refuse_unknown_format
from ae_cli.problem.discover import problem_files
from ae_cli.problem.load import load
from ae_cli.problem.solution import Solution
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.progress import tracked
from ae_cli.support.saving import write_files
from ae_cli.support.text import counted, printable
from ae_cli.variants.freshness import fresh_sources


def kind_of(worksheet: bool, answers_only: bool) -> Kind:
    if worksheet and answers_only:
        raise InputError("a worksheet has no answers", hint="give `--worksheet` or `--answers-only`, not both")
    if worksheet:
        return "worksheet"
    return "answers" if answers_only else "key"


def run_key(paths: list[Path], output: Path, design: Design, split: bool) -> int:
    refuse_unknown_format(output)
    limits.PLACES.enforce(design.places)
    solutions, failures = [], []
    with working():
        for path in tracked(problem_files(paths), "files checked"):
            with blaming(Place(str(path))):
                solutions.append(solution := Solution(load(path)))
                solution.require_questions()
                failures += check(solution).failures
        fresh_sources([solution.problem for solution in solutions])
        contents = {} if failures else documents(solutions, design, output, split)
    if failures:
        return refuse_failures(failures)
    inputs = {file.resolve() for each in solutions for file in (each.problem.path, *each.problem.data_files)}
    for path in contents:
        if path.resolve() in inputs or path.resolve().suffix.lower() in (".yaml", ".yml"):
            raise InputError("this would write over a problem file", Place(str(path)), hint="choose another name")
    write_files(contents)
    written = [path for path in contents if path.suffix == output.suffix]
    where = f"{len(written):,} files, starting with {written[0]}" if len(written) > 1 else str(written[0])
    print(printable(f"Wrote {counted(len(solutions), 'problem')} to {where}."))
    return 0
