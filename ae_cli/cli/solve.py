"""`ae solve`."""

import json
from pathlib import Path

from ae_cli.cli.console import BAD_INPUT, complain, console, show, working
from ae_cli.formula import values
from ae_cli.formula.values import Nested
from ae_cli.problem.discover import problem_files
from ae_cli.problem.load import load
from ae_cli.problem.solution import JSON_FORMAT, Result, Solution, Spelled
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place, blaming


def run_solve(paths: list[Path], find: list[str], places: int, explain: bool, format: str) -> int:
    status = 0
    for position, path in enumerate(problem_files(paths)):
        try:
            with blaming(Place(str(path))):
                limits.PLACES.enforce(places)
                _solve_file(path, find, places, explain, format, position)
        except InputError as error:
            complain(error)
            status = BAD_INPUT
    return status


def _solve_file(path: Path, find: list[str], places: int, explain: bool, format: str, position: int) -> None:
    with working():
        solution = Solution(load(path, find))
        solution.require_questions()
        if format == "json":
            if explain:
                raise InputError("`--explain` writes for a person", hint="leave out `--format json`")
            line = json.dumps(_as_json(solution, places))
        elif explain:
            from ae_cli.terminal.explained import explained

            blocks = list(explained(solution, places, console().width))
        else:
            from ae_cli.terminal.solved import solved

            blocks = list(solved(solution, places, console().width))
    if format == "json":
        print(line)
    else:
        show(["", *blocks] if position else blocks)


def _as_json(solution: Solution, places: int) -> dict[str, object]:
    def side(spelled: "Nested[Spelled]", name: str) -> object:
        return [side(item, name) for item in spelled] if isinstance(spelled, list) else getattr(spelled, name)

    def entry(result: Result) -> dict[str, object]:
        if result.spelled is None:
            return {"text": values.word(result.value)}
        return {name: side(result.spelled, name) for name in Spelled._fields}

    questions = [question for part in solution.problem.parts for question in solution.questions(part, "members")]
    return {
        "format": JSON_FORMAT,
        "id": solution.problem.id,
        "results": {question.full_address: entry(solution.result(question, places)) for question in questions},
        "conventions": solution.conventions(questions),
        "notes": [note for _, note in solution.problem.notes] + solution.comments(questions),
    }
