"""`questions`, `solution`, `show`, `steps`, `method` and formats. The numbers are those of I.12.B01."""

import csv
import re
from pathlib import Path

import pytest

from helpers.common import GIVEN
from helpers.keys import document

QUESTIONS = f"""format: 2
{GIVEN}questions:
  - {{ask: Find the codes and the loss., find: [codes, loss], marks: 3, method: 1}}
  - ask: Show that the best decoder is {{{{best_decoder}}}}.
    show: best_decoder
    solution: Regress. {{{{working best_decoder}}}} The loss falls to {{{{repairs[1].loss:.2f}}}}.
  - {{id: why, ask: 'Why does it fall?', solution: The old decoder was a choice.}}
"""


def test_a_key_has_the_authors_words_and_a_worksheet_only_the_shown_value(ae, write):
    key, sheet = document(ae, write(QUESTIONS)), document(ae, "p.yaml", "--worksheet")
    assert all(each in key for each in ("Regress.", "to 1.37.", "2.92", "was a choice"))
    assert "{73}" in sheet
    assert not any(each in sheet for each in ("Regress", "1.37", "2.92", "choice"))


def test_a_question_may_not_state_another_answer(refusal):
    assert "students see" in refusal(QUESTIONS.replace("Show that", "Use {{codes}} to show that"))


@pytest.mark.parametrize(
    ("format", "shown"),
    [(".2f", "1.37"), (".1e", r"1.4\times 10^0"), (".3g", "1.37"), (".1%", r"137.0\%"), ("exact", r"\frac{100}{73}")],
)
def test_a_value_takes_pythons_formats(ae, write, format, shown):
    assert re.search(
        rf"is \W*{re.escape(shown)}[`.]",
        document(ae, write(f"{GIVEN}find: [loss]\nsolution: It is {{{{repairs[1].loss:{format}}}}}.")),
    )


def test_a_tie_is_rounded_from_the_exact_value(ae, write):
    assert "is 2.68." in document(ae, write(f"{GIVEN}find: [loss]\nsolution: It is {{{{loss + 0.595:.2f}}}}."))


def test_marks_are_shared_and_the_method_waits_for_a_marker(ae, write):
    write("student,codes,loss,why\ns1,,2.08,\n", "r.csv")
    assert ae("mark", write(QUESTIONS), "r.csv", "-o", "m.csv").status == 0
    with Path("m.csv").open(encoding="utf-8-sig") as marks:
        (row,) = csv.DictReader(marks)
    assert (row["score"], row["out_of"]) == ("1.5", "6")
    assert "codes_method" in row["to_review"]


@pytest.mark.parametrize(("last", "status"), [("4 - 3*cos(phi)^2", 0), ("4 + 3*cos(phi)^2", 1)])
def test_the_first_false_step_is_named(ae, write, last, status):
    run = ae(
        "check",
        write(f"""
        symbols: [phi]
        given: {{S: [[4, 0], [0, 1]], E: [cos(phi), sin(phi)], D: transpose(E)}}
        questions: [{{show: loss == 1 + 3*sin(phi)^2, steps: [5 - 4*cos(phi)^2 - sin(phi)^2, {last}]}}]
    """),
    )
    assert run.status == status
    assert (f"= {last}` is false" in run.out) == bool(status)
