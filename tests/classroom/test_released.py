"""The marks files of earlier releases open whole. Each file here is as that release wrote it."""

import csv
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")


def marks():
    with Path("m.csv").open(newline="", encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture(params=["0.1.0", "0.2.0"])
def stored(request):
    shutil.copy(RELEASED / "hw.yaml", "hw.yaml")
    return Path(shutil.copy(RELEASED / f"marks-{request.param}.csv", "m.csv"))


def test_answers_marks_and_columns_are_kept(ae, stored):
    assert ae("mark", "hw.yaml", "-o", stored).status == 0
    found = [[row[name] for name in ("score", "group", "loss", "why", "why.marks")] for row in marks().values()]
    assert found == [
        ["3", "Monday", "2.08", "Because.", "1"],
        ["0", "Friday", "8.32", "", ""],
        ["", "Friday", "", "", ""],
    ]
    assert "kept" not in marks()["012"]


def test_what_was_typed_since_is_kept(ae, stored):
    typed = stored.read_text("utf-8").replace("instead of averaging", "instead of averaging, as I told them")
    stored.write_text(typed.replace('"100/73"', '"3"'), "utf-8")
    run = ae("mark", "hw.yaml", "-o", stored)
    assert "falls from 3 to 2" in run.out
    assert "as I told them" in marks()["012"]["kept"]


def test_a_copy_from_before_a_resubmission_does_not_undo_it(ae, write, stored):
    shutil.copy(stored, "copy.csv")
    write(stored.read_bytes().replace(b'"8.32"', b'"2.08"'), "m.csv")
    ae("mark", "hw.yaml", "copy.csv", "-o", stored)
    assert marks()["012"]["loss"] == "2.08"
