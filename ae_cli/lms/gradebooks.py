"""One column of a gradebook, filled in as the system's import takes it."""

import re
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from ae_cli.lms.exports import Export
from ae_cli.lms.people import Person
from ae_cli.support.errors import InputError
from ae_cli.support.tables import Row, as_csv, heading
from ae_cli.support.text import listed, quoted

_HUNDREDTH = Decimal("0.01")
_MOST_NAMED = 12


class GradeColumn:
    def __init__(self, export: Export, name: str | None) -> None:
        if export.layout.grades is None:
            hint = "export it from Canvas, Moodle, Blackboard or Brightspace, and leave its headings as they are"
            raise InputError(f"this is {export.layout.title}, not a gradebook", export.header.place, hint)
        self.export, self.grades = export, export.layout.grades
        self.at = self._chosen(name)
        self.title = export.header.cell(self.at)
        self._kept = [
            at for at, title in enumerate(export.headings) if at == self.at or re.fullmatch(self.grades.keeps, title)
        ]
        marked = (row for row in export.rows if heading(row.cell(0)) == self.grades.points_in_row != "")
        self._points_row = next(marked, None)

    def _chosen(self, wanted: str | None) -> int:
        """By its whole heading, by its name, or by a piece of one name alone."""
        header, headings = self.export.header, self.export.headings
        matches = {at: re.fullmatch(self.grades.column, title) for at, title in enumerate(headings)}
        names = {at: match[1] for at, match in matches.items() if match}
        if not names:
            raise InputError("there is no column of grades here", header.place, "add the assignment, and export again")
        text = heading(wanted or "")
        found = (
            [at for at in names if headings[at] == text]
            or [at for at in names if names[at] == text]
            or [at for at in names if not text or re.search(rf"(?<!\w){re.escape(text)}(?!\w)", headings[at])]
        )
        if len(found) != 1:
            options = listed([quoted(header.cell(at)) for at in (found or list(names))[:_MOST_NAMED]], "or")
            cause = "there are several columns to fill" if found else f"there is no column {quoted(wanted or '')}"
            raise InputError(cause, header.place, f"give `--column` one of {options}")
        return found[0]

    def _points_as_written(self, row: Row) -> str | None:
        if self._points_row:
            return self._points_row.cell(self.at)
        if (at := self.export.column(self.grades.points_in_column)) is not None:
            return row.cell(at)
        stated = self.grades.points_in_heading and re.search(self.grades.points_in_heading, heading(self.title))
        return stated[1] if stated else None

    def points(self) -> Fraction | None:
        """None if the export does not say."""
        row = self.export.students[0][1]
        if (text := self._points_as_written(row)) is None:
            return None
        number = _with_a_point(text)
        if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", number) or not Fraction(number):
            hint = "give it points in the system and export again, or give `--points`"
            raise InputError(f"{quoted(self.title)} is out of {quoted(text)}", (self._points_row or row).place, hint)
        return Fraction(number)

    def has_a_grade(self, row: Row) -> bool:
        return row.cell(self.at) not in ("", "-")

    def is_excused(self, row: Row) -> bool:
        return heading(row.cell(self.at)) in ("ex", "excused", "exempt", "excluded")

    def _line(self, row: Row, cell: str) -> list[str]:
        return [cell if at == self.at else row.cell(at) for at in self._kept]

    @property
    def headings(self) -> list[str]:
        """Those of the upload."""
        return self._line(self.export.header, re.sub(self.grades.dropped_from_heading, "", self.title))

    def filled(self, scores: Mapping[Person, Fraction], encoding: str) -> bytes:
        """It has no other column of grades, and no empty cell, which Moodle would store as a grade."""
        export = self.export
        has_commas = re.fullmatch(r"[0-9]+,[0-9]{2}", self._points_as_written(export.students[0][1]) or "")
        rows = [self.headings]
        if self._points_row:
            rows.append(self._line(self._points_row, self._points_row.cell(self.at)))
        for person, row in export.students:
            if person in scores:
                rows.append(self._line(row, _to_two_places(scores[person]).replace(".", "," if has_commas else ".")))
        encoding = encoding if self.grades.takes_a_byte_order_mark else "utf-8"
        return as_csv(rows, export.table.delimiter if export.table.delimiter == ";" else ",", encoding)


def _with_a_point(number: str) -> str:
    """1,000.00 and 1.000,00 are a thousand, and 3,00 is three."""
    return re.sub(r"[.,](?=[0-9]{3}(?![0-9]))(?=.*[.,])", "", number).replace(",", ".")


def _to_two_places(score: Fraction) -> str:
    return str((Decimal(score.numerator) / score.denominator).quantize(_HUNDREDTH, ROUND_HALF_UP))
