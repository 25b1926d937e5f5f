"""The marks as a CSV file, which can itself be marked again, and as JSON."""

import csv
import io
import json
import re
from contextlib import suppress
from pathlib import Path

from ae_cli.commands.mark.homework import BY_HAND
from ae_cli.commands.mark.sheet import HandMarks, MarkedSheet, Student
from ae_cli.commands.mark.verdicts import Verdict
from ae_cli.commands.roster import students_of, unguarded
from ae_cli.numeric import spelling
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import Row, read_table
from ae_cli.support.text import quoted

_TOTALS = ("score", "out_of", "to_review")
_DETAILS = (".verdict", ".note", ".score")
_UNEARNED = [verdict.value for verdict in Verdict if not verdict.earns_marks]
_PLAIN_NUMBER = re.compile(r"-[0-9]*\.?[0-9]+")


def _is_marks_file(header: Row) -> bool:
    return set(_TOTALS) <= set(header.cells)


def hand_marks_in(output: Path, responses: Path) -> HandMarks:
    """The marks set by hand in the file that is about to be replaced."""
    if output.suffix.lower() != ".csv":
        raise InputError("the marks are written as CSV", Place(str(output)), hint="end the name in .csv")
    if not output.is_file() or not output.stat().st_size:
        return {}
    header, rows = None, dict[str, Row]()
    with suppress(InputError):
        header, rows = students_of(read_table(output))
    if not header or not _is_marks_file(header):
        what = "the responses" if output.resolve() == responses.resolve() else "a file that is not a marks file"
        raise InputError(f"this would write over {what}", Place(str(output)), hint="choose another name, or delete it")
    titles, found = [*map(unguarded, header.cells)], {}
    for student, row in rows.items():
        cells = dict(zip(titles, row.cells, strict=False))
        for name in (title.removesuffix(BY_HAND) for title in titles if title.endswith(BY_HAND)):
            if typed := cells.get(name + BY_HAND):
                found[student, name] = Row(row.place, [typed])
            elif cells.get(f"{name}.verdict") in _UNEARNED and cells.get(f"{name}.score", "").strip("0.,"):
                hint = f"move it to {quoted(name + BY_HAND)}, or set it back to 0"
                raise InputError(f"the score typed under {quoted(name + '.score')} would be lost", row.place, hint=hint)
    return found


def refuse_losing(earlier: HandMarks, sheet: MarkedSheet) -> None:
    kept = {(student.id, name) for student in sheet.students for name in student.answers}
    for (student, name), row in earlier.items():
        if (student, name) not in kept:
            raise InputError(
                f"the marks set by hand for {quoted(student)} on {quoted(name)} would be lost",
                row.place,
                hint="write to another file",
            )


def _guarded(cell: str) -> str:
    """A spreadsheet runs a cell that starts with one of these; an apostrophe keeps it text."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def to_review(student: Student) -> list[str]:
    """The questions that wait for the instructor."""
    return [
        name
        for name, answer in student.answers.items()
        if answer.judgement.verdict in (Verdict.unreadable, Verdict.manual) and answer.by_hand is None
    ]


def as_csv(sheet: MarkedSheet) -> bytes:
    ours = {*_TOTALS, *(column.name + detail for column in sheet.columns for detail in _DETAILS)}
    used = {at for column in sheet.columns for at in (column.answer, column.by_hand)}
    is_again = _is_marks_file(sheet.header)
    passed = [at for at, cell in enumerate(sheet.header.cells) if at not in used and not (is_again and cell in ours)]
    titles = [f"{cell} (yours)" if (cell := sheet.header.cells[at]) in ours else cell for at in passed]
    rows = [[*titles, *_TOTALS, *(column.name + end for column in sheet.columns for end in ("", *_DETAILS, BY_HAND))]]
    for student in sheet.students:
        totals = [spelling.brief(student.score), spelling.brief(student.out_of), "; ".join(to_review(student))]
        rows.append([*map(student.row.cell, passed), *totals])
        for answer in student.answers.values():
            by_hand = spelling.brief(answer.by_hand) if answer.by_hand else ""
            rows[-1] += [answer.response, *answer.judgement, spelling.brief(answer.score), by_hand]
    text = io.StringIO()
    # Quoted throughout, so that no cell is cut in two where a spreadsheet expects semicolons.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([*map(_guarded, row)] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def as_json(sheet: MarkedSheet) -> str:
    def amount(x: Number) -> int | float:
        return int(x.value.p) if x.value.q == 1 else float(spelling.brief(x))

    students = {
        student.id: {
            "score": amount(student.score),
            "out_of": amount(student.out_of),
            "answers": {
                name: {
                    **answer.judgement._asdict(),
                    "score": amount(answer.score),
                    "by_hand": answer.by_hand is not None,
                }
                for name, answer in student.answers.items()
            },
        }
        for student in sheet.students
    }
    return json.dumps({"students": students, "absent": sheet.absent, "conventions": sheet.conventions})
