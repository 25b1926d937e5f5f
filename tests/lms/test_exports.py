"""Each system's layout, with students of our own. Ida answers all three questions, and Jon only the loss."""

import csv
import json
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from ae_cli.lms.exports import read_roster
from ae_cli.lms.people import Directory, Person

from helpers.common import GIVEN

PROBLEM = GIVEN + "find: [loss, best_decoder, 'repairs[1].loss']\n"
ROSTERS = {
    "canvas": """Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),HW 1 (12),Final Score
        ,,,,,,Manual Posting,
            Points Possible,,,,,20.00,12.00,(read only)
        "Sample, Ida",71,0041,ida,A,17.00,,85
        "Señal, Jon",72,0042,jon,A,15.00,,75
        "Student, Test",79,,9c1e,A,,,""",
    "moodle": """"First name","Last name","ID number","Email address","Assignment: Essay (Real)","Quiz: HW 1 (Real)",\
"Course total (Real)","Last downloaded from this course"
        Ida,Sample,0041,ida@example.org,17.00,-,17.00,1700000000
        Jon,Señal,0042,jon@example.org,15.00,-,15.00,1700000000""",
    "blackboard": """Last Name,First Name,Username,Student ID,Availability,Essay [Total Pts: 20 Score] |8,\
HW 1 [Total Pts: 12 Score] |9
        Sample,Ida,ida,0041,Yes,17.00,
        Señal,Jon,jon,0042,Yes,15.00,
        Teacher_PreviewUser,A,teacher_previewuser,,Yes,,""",
    "brightspace": """OrgDefinedId,Username,Last Name,First Name,Essay Points Grade <Numeric MaxPoints:20>,\
HW 1 Points Grade <Numeric MaxPoints:12 Weight:5>,End-of-Line Indicator
        #0041,#ida,Sample,Ida,17,,#
        #0042,#jon,Señal,Jon,15,,#
        #demo,#zzdemo.student.77,ZZStudent,ZZDemo,,,#""",
    "gradescope": """Name,SID,Email,Role
        Ida Sample,0041,ida@example.org,Student
        Jon Señal,0042,jon@example.org,Student
        A Teacher,,teacher@example.org,Instructor
        A Helper,,helper@example.org,TA""",
}
RESPONSES = {
    "moodle": """Last name,First name,Email address,Status,Started,Completed,Response 1,Response 2,Response 3
        Sample,Ida,ida@example.org,Finished,-,10 March 2026  1:00 PM,2.08,"1, 0.493",1.37
        Sample,Ida,ida@example.org,Finished,-,9 March 2026  2:00 PM,7,-,-
        Sample,Ida,ida@example.org,In progress,-,-,-,-,-
        Señal,Jon,jon@example.org,Finished,-,10 March 2026  1:00 PM,2.08,-,-
        Overall average,,,,,,,,""",
    "canvas": """name,id,sis_id,section,submitted,attempt,5: Find the best decoder.,1.0,6: Find the loss.,1.0,\
7: And after repair 1?,1.0,n correct,n incorrect,score
        Ida Sample,71,0041,A,2026-03-10 13:00:00 UTC,2,"1, 0.493",0.0,2.08,0.0,1.37,0.0,0,3,0.0
        Jon Señal,72,0042,A,2026-03-10 12:00:00 UTC,1,,0.0,2.08,0.0,,0.0,0,3,0.0
        Ida Sample,71,0041,A,2026-03-09 14:00:00 UTC,1,,0.0,7,0.0,,0.0,0,3,0.0""",
    "blackboard": """Username,Last Name,First Name,Question ID 1,Question 1,Answer 1,Question 2,Answer 2,\
Question 3,Answer 3
        ida,Sample,Ida,1,The loss,7,Find the best decoder.,,Find the loss after repair 1.,
        ida,Sample,Ida,1,<p>Find the loss after repair 1.</p>,1.37,Find the best decoder.,"1, 0.493","The loss, L",2.08
        jon,Señal,Jon,1,"The loss, L",2.08,Find the best decoder.,<Unanswered>,\
Find the loss after repair 1.,<Unanswered>""",
    "google": """Timestamp,Email Address,Any comments?,Q3. The new error,Q1. The old error,Q2. The new half
        9/3/2026 14:00:00,ida@example.org,,,7,
        10/3/2026 13:00:00,ida@example.org,No,1.37,2.08,"1, 0.493"
        13/3/2026 13:00:00,jon@example.org,,,2.08,""",
}


def lines(text):
    return "\ufeff" + "\r\n".join(line.removeprefix(" " * 8) for line in text.splitlines())


def workbook(rows, name):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)
    return name


@pytest.fixture
def scores(ae, write):
    def by_student(responses, *options, problems=None):
        run = ae("mark", problems or write(PROBLEM), responses, "--format", "json", *options)
        assert run.status == 0, run.err
        return {student: each["score"] for student, each in json.loads(run.out)["students"].items()}

    return by_student


@pytest.mark.parametrize("system", ROSTERS)
@pytest.mark.parametrize("is_a_workbook", [False, True])
def test_a_roster_has_its_students_and_nobody_else(write, system, is_a_workbook):
    path = write(lines(ROSTERS[system]).encode(), "roster.csv")
    if is_a_workbook:
        path = Path(workbook(csv.reader(path.read_text("utf-8-sig").splitlines()), "roster.xlsx"))
    assert [person[:2] for person, _ in read_roster(path).students] == [("0041", "Ida Sample"), ("0042", "Jon Señal")]


@pytest.mark.parametrize("system", RESPONSES)
def test_the_last_finished_attempt_counts(write, scores, system):
    path = write(lines(RESPONSES[system]).encode(), "r.csv")
    assert sorted(scores(path).values()) == [1, 3]
    assert sorted(scores(path, "--attempt", "first").values()) == [0, 1]


@pytest.mark.parametrize(
    ("roster", "responses"), [("canvas", "google"), ("gradescope", "blackboard"), ("moodle", "canvas")]
)
def test_one_systems_roster_matches_anothers_responses(ae, write, scores, roster, responses):
    write(lines(ROSTERS[roster]).encode(), "roster.csv")
    assert ae("variants", write(PROBLEM), "--roster", "roster.csv", "--seed", 1, "-o", "class").status == 0
    assert set(scores(write(lines(RESPONSES[responses]).encode(), "r.csv"), problems="class")) == {"0041", "0042"}
    ae("key", "class/0042-p.yaml", "--worksheet", "-o", "sheet.md")
    assert "For Jon Señal, student 0042" in Path("sheet.md").read_text("utf-8")


def test_a_roster_from_another_system_gives_nobody_a_second_variant(ae, write):
    for system, options in (("gradescope", ["--id", "Email"]), ("canvas", [])):
        write(lines(ROSTERS[system]).encode(), "roster.csv")
        run = ae("variants", write(PROBLEM), "--roster", "roster.csv", "--seed", 1, "-o", "class", *options)
    assert "Wrote 0 variants" in run.out and len(list(Path("class").iterdir())) == 2


@pytest.mark.parametrize(
    ("known", "asked"),
    [
        ([Person("1", "Al Kim", "1"), Person("2", "Al Kim", "2")], [Person("k@x.org", "Al Kim", email="k@x.org")]),
        ([Person("1", "Al Kim", "1")], [Person("2", "Al Kim", "2")]),
        ([Person("1", "Al Kim")], [Person("2", "Al Kim")]),
        ([Person("1", "Al Kim", "1", "ak")], [Person("ak@x.org", "Bo Lee", email="ak@x.org")]),
        ([Person("1", "Al Kim", "1")], [Person(each, "Al Kim", email=each) for each in ("a@x.org", "b@x.org")]),
        ([Person("007")], [Person("0007")]),
    ],
)
def test_nobody_is_matched_where_another_could_be_meant(known, asked):
    assert Directory(known).matches(asked) == {}


def test_a_fraction_that_a_workbook_made_a_date_goes_to_review(ae, write):
    now, head = datetime(2026, 3, 10, 9), ["ID", "Start time", "Completion time", "Email", "Name"]
    rows = [[*head, "Find it", "Points - Find it"], [1, now, now, "ida@example.org", "Ida", datetime(2026, 1, 2), 0]]
    run = ae("mark", write("find: [1/2]"), workbook(rows, "r.xlsx"), "--format", "json")
    assert json.loads(run.out)["students"]["ida@example.org"]["to_review"] == ["1/2"] and "by position" in run.err


def test_position_is_not_trusted_where_the_counts_differ(ae, write):
    write("Timestamp,Email,One,Two\n1/2/2026 9:00:00,ida@example.org,2.08,1.37\n", "r.csv")
    run = ae("mark", write(PROBLEM), "r.csv")
    assert run.status == 2 and "this has 2 questions and the homework 3" in run.err


def test_a_workbook_that_unpacks_past_the_limit_is_refused(ae, write):
    with zipfile.ZipFile("r.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(51_000_000))
    assert "once it is unpacked" in ae("mark", write(PROBLEM), "r.xlsx").err


@pytest.fixture
def uploaded(ae, write):
    """Ida has 3 of 3, and Jon 1."""
    assert ae("mark", write(PROBLEM), write(lines(RESPONSES["moodle"]).encode(), "r.csv"), "-o", "m.csv").status == 0

    def rows(gradebook, *options):
        run = ae("grades", "m.csv", write(lines(gradebook).encode(), "book.csv"), "-o", "up.csv", *options)
        return (
            (list(csv.reader(Path("up.csv").read_text("utf-8-sig").splitlines())), run.out)
            if not run.status
            else run.err
        )

    return rows


@pytest.mark.parametrize(
    ("system", "header", "grades"),
    [
        ("canvas", "Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (12)", ["12.00", "12.00", "4.00"]),
        ("moodle", "First name,Last name,ID number,Email address,Quiz: HW 1 (Real)", ["3.00", "1.00"]),
        ("blackboard", "Last Name,First Name,Username,Student ID,HW 1 [Total Pts: 12 Score] |9", ["12.00", "4.00"]),
        ("brightspace", "OrgDefinedId,Username,HW 1 Points Grade,End-of-Line Indicator", ["12.00", "4.00"]),
    ],
)
def test_an_upload_has_one_column_of_grades_scaled_to_its_points(uploaded, system, header, grades):
    (titles, *rows), _ = uploaded(ROSTERS[system], "--column", "hw 1")
    column = next(at for at, title in enumerate(titles) if "HW" in title)
    assert ",".join(titles) == header and [row[column] for row in rows] == grades


def test_a_worksheet_leaves_the_absent_empty_and_clears_nothing(uploaded):
    worksheet = """Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade),Feedback comments
        Participant 1,Ida Sample,ida@example.org,,10.00,-,Well done
        Participant 2,Kit Sample,kit@example.org,,10.00,-,
        Participant 3,Lou Sample,lou@example.org,8.00,10.00,-,"""
    rows, said = uploaded(worksheet)
    assert [row[3:] for row in rows[1:]] == [["10.00", "10.00", "-"], ["", "10.00", "-"]]
    assert "not in the gradebook: Jon Señal" in said and "grade stays: Lou Sample" in said


def test_grades_wait_for_review_and_for_marks_by_hand_to_be_counted(ae, write, uploaded):
    assert "give `--column` one of" in uploaded(ROSTERS["canvas"])
    write(lines(RESPONSES["moodle"].replace("2.08,-,-", "ask me,-,-")).encode(), "r.csv")
    ae("mark", "p.yaml", "r.csv", "-o", "m.csv")
    assert "await your review, from jon@" in uploaded(ROSTERS["canvas"], "--column", "HW 1")
    assert uploaded(ROSTERS["canvas"], "--column", "HW 1", "--force")[0][-1][-1] == "0.00"
    Path("m.csv").write_bytes(Path("m.csv").read_bytes().replace(b'"unreadable",""', b'"unreadable","0.5"'))
    assert "run `ae mark` again" in uploaded(ROSTERS["canvas"], "--column", "HW 1", "--force")
    ae("mark", "p.yaml", "r.csv", "-o", "m.csv")
    assert uploaded(ROSTERS["canvas"], "--column", "HW 1")[0][-1][-1] == "2.00"
