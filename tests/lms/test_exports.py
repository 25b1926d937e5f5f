"""Rosters, downloads and gradebooks, from each system."""

import csv
import json
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from ae_cli.lms.exports import read_roster
from ae_cli.lms.people import Directory, Person

from helpers.exports import PROBLEM, RESPONSES, ROSTERS, lines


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
    assert "Wrote 0 variants" in run.out
    assert len(list(Path("class").iterdir())) == 2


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
    assert json.loads(run.out)["students"]["ida@example.org"]["to_review"] == ["1/2"]
    assert "by position" in run.err


def test_position_is_not_trusted_where_the_counts_differ(ae, write):
    write("Timestamp,Email,One,Two\n1/2/2026 9:00:00,ida@example.org,2.08,1.37\n", "r.csv")
    run = ae("mark", write(PROBLEM), "r.csv")
    assert run.status == 2
    assert "this has 2 questions and the homework 3" in run.err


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
        (
            "moodle",
            "First name,Last name,ID number,Email address,Quiz: HW 1 (Real),Last downloaded from this course",
            ["3.00", "1.00"],
        ),
        ("blackboard", "Last Name,First Name,Username,Student ID,HW 1 [Total Pts: 12 Score] |9", ["12.00", "4.00"]),
        ("brightspace", "OrgDefinedId,Username,HW 1 Points Grade,End-of-Line Indicator", ["12.00", "4.00"]),
    ],
)
def test_an_upload_has_one_column_of_grades_scaled_to_its_points(uploaded, system, header, grades):
    (titles, *rows), _ = uploaded(ROSTERS[system], "--column", "hw 1")
    column = next(at for at, title in enumerate(titles) if "HW" in title)
    assert ",".join(titles) == header
    assert [row[column] for row in rows] == grades


def test_points_that_are_not_the_gradebooks_are_pointed_out(uploaded):
    rows, said = uploaded(ROSTERS["canvas"], "--column", "hw 1", "--points", 6)
    assert rows[-1][-1] == "2.00"
    assert "The gradebook has this column out of 12" in said
    assert "The gradebook has" not in uploaded(ROSTERS["canvas"], "--column", "hw 1", "--points", 12)[1]


def test_an_upload_is_written_over_though_its_column_has_a_comma(uploaded):
    assert uploaded(ROSTERS["canvas"], "--column", "hw 1")[0][0][-1] == "HW 1 (12)"
    renamed = ROSTERS["canvas"].replace("HW 1 (12)", '"HW 1, again (12)"')
    assert uploaded(renamed, "--column", "again")[0][0][-1] == "HW 1, again (12)"


def test_a_worksheet_leaves_the_absent_out_and_clears_nothing(uploaded):
    worksheet = """Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade),Feedback comments
        Participant 1,Ida Sample,ida@example.org,,10.00,-,Well done
        Participant 2,Kit Sample,kit@example.org,,10.00,-,
        Participant 3,Lou Sample,lou@example.org,8.00,10.00,-,"""
    rows, said = uploaded(worksheet)
    assert [row[3:] for row in rows[1:]] == [["10.00", "10.00", "-"]]
    assert "not in the gradebook: Jon Señal" in said
    assert "grade stays: Lou Sample" in said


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


MOODLE = "Last name,First name,ID number,Email address,State,Started on,Response 1,Response 2,Response 3\n"
IDA_RIGHT = 'Sample,Ida,41,ida@example.org,Finished,-,2.08,"1, 0.493",1.37\n'
IDA_WRONG = "Sample,Ida,41,ida@example.org,Finished,-,7,-,-\n"


def marks_of(ae, *arguments):
    run = ae("mark", *arguments, "--format", "json")
    assert run.status == 0, run.err
    return json.loads(run.out)["students"]


def test_two_students_with_one_id_are_never_two_attempts(ae, write):
    download = write(MOODLE + IDA_RIGHT + "Señal,Jon,41,jon@example.org,Finished,-,7,-,-\n", "r.csv")
    assert "r.csv:3: two students have the id `41`" in ae("mark", write(PROBLEM), download).err
    assert [each["score"] for each in marks_of(ae, "p.yaml", download, "--id", "Email address").values()] == [3, 0]


@pytest.mark.parametrize(
    "known, asked",
    [
        (Person("72", "Ida Sample", "72", canvas_id="71"), Person("72", "Jon Señal", canvas_id="72")),
        (Person("41", "Ida Sample", "41", "ida"), Person("ida@example.com", "Ida Other", email="ida@example.com")),
        (Person("41", "Ida Sample", "41", "is2"), Person("is1@example.org", "Ida Sample", email="is1@example.org")),
    ],
)
def test_a_likeness_gives_way_to_a_contradiction(known, asked):
    assert Directory([known]).matches([asked]) == {}


def test_the_marks_of_another_homework_are_left_alone(ae, write):
    marks_of(ae, write(PROBLEM), write(MOODLE + IDA_RIGHT, "r.csv"), "-o", "m.csv")
    before, other = Path("m.csv").read_bytes(), write(PROBLEM.replace("2.2", "3.2"), "next.yaml")
    assert "another homework" in ae("mark", other, "r.csv", "-o", "m.csv").err
    assert "another homework" in ae("feedback", other, "m.csv", "-o", "f/f.html").err
    assert Path("m.csv").read_bytes() == before
    assert marks_of(ae, write(PROBLEM, "renamed.yaml"), "r.csv", "-o", "m.csv")["41"]["score"] == 3


@pytest.mark.parametrize("attempt, score", [("best", 3), ("first", 3), ("last", 0)])
def test_the_marks_file_holds_an_earlier_attempt(ae, write, attempt, score):
    marks_of(ae, write(PROBLEM), write(MOODLE + IDA_RIGHT, "r.csv"), "-o", "m.csv")
    later = write(MOODLE + IDA_WRONG, "later.csv")
    assert marks_of(ae, "p.yaml", later, "--attempt", attempt, "-o", "m.csv")["41"]["score"] == score


@pytest.mark.parametrize("attempt, score", [("best", 3), ("first", 1), ("last", 2)])
def test_attempts_are_chosen_for_each_quiz_of_a_homework(ae, write, attempt, score):
    one = write("student,1\nida,2.08\nida,7\n", "a.csv")
    other = write('student,2,3\nida,7,7\nida,"1, 0.493",1.37\n', "b.csv")
    for files in ((one, other), (other, one)):
        assert marks_of(ae, write(PROBLEM), *files, "--attempt", attempt)["ida"]["score"] == score


def test_of_two_equal_attempts_the_best_is_the_one_that_awaits_review(ae, write):
    sheet = write("student,1,2,3\nida,2.08,,2-Jan\nida,2.08,,\n", "r.csv")
    assert marks_of(ae, write(PROBLEM), sheet, "--attempt", "best")["ida"]["to_review"] == ["repairs[1].loss"]


@pytest.mark.parametrize(("typed", "score"), [(b"2.08", 1), (b"3 sqrt(2)", 0)])
def test_an_answer_typed_over_in_the_marks_file_counts(ae, write, typed, score):
    marks_of(ae, write(PROBLEM), write(MOODLE + IDA_WRONG, "r.csv"), "-o", "m.csv")
    Path("m.csv").write_bytes(Path("m.csv").read_bytes().replace(b'"7"', b'"%s"' % typed))
    assert marks_of(ae, "p.yaml", "r.csv", "-o", "m.csv")["41"]["score"] == score
    assert b"loss: corrected from `7`" in Path("m.csv").read_bytes()


def test_an_upload_is_written_only_over_another(ae, write):
    marks_of(ae, write(PROBLEM), write(MOODLE + IDA_RIGHT, "r.csv"), "-o", "m.csv")
    command = ["grades", "m.csv", write(lines(ROSTERS["canvas"]), "g.csv"), "--column", "HW 1", "-o"]
    for name in ("r.csv", write(Path("m.csv").read_bytes(), "other.csv")):
        assert "would be written over" in ae(*command, name).err
    assert [ae(*command, "up.csv").status for _ in range(2)] == [0, 0]


def test_an_attempt_on_another_day_is_another_attempt(ae, write):
    for day, row in ((1, IDA_RIGHT), (2, IDA_WRONG), (3, IDA_RIGHT)):
        completed = row.replace("Finished,-", f"Finished,-,{day} October 2026  9:05 AM")
        download = write(MOODLE.replace("Started on", "Started on,Completed") + completed, f"{day}.csv")
        found = marks_of(ae, write(PROBLEM), download, "-o", "m.csv")
    assert found["41"]["score"] == 3


def test_an_attempt_downloaded_in_another_time_zone_is_the_same_attempt(ae, write):
    def download(hour):
        completed = IDA_WRONG.replace("Finished,-", f"Finished,-,1 October 2026  {hour}:05 AM")
        return write(MOODLE.replace("Started on", "Started on,Completed") + completed, f"{hour}.csv")

    for sheet in (download(9), write('student,1,2,3\n41,2.08,"1, 0.493",1.37\n', "late.csv"), download(10)):
        found = marks_of(ae, write(PROBLEM), sheet, "-o", "m.csv")
    assert found["41"]["score"] == 3


FORM = "Timestamp,Email Address,Find the loss.,Find the best decoder.,Find the loss after repair 1."


@pytest.mark.parametrize("newer", ["10/2/2026", "10/25/2026"])
def test_an_older_download_undoes_nothing_though_its_date_has_two_readings(ae, write, newer):
    for day, answers in ((newer, '2.08,"1, 0.493",1.37'), ("10/1/2026", "7,,")):
        download = write(f"{FORM}\n{day} 18:02:11,ida@example.org,{answers}\n", "r.csv")
        found = marks_of(ae, write(PROBLEM), download, "-o", "m.csv")
    assert found["ida@example.org"]["score"] == 3


def test_a_markers_columns_count_in_a_download(ae, write):
    """Ida has 0.5 + 1 + 1, less half of 3. Jon never finished."""
    jon = "Señal,Jon,42,jon@example.org,In progress,-,-,-,-,excused,,\n"
    rows = MOODLE.replace("\n", ",Adjust,loss.marks,Comments\n") + IDA_RIGHT.replace("\n", ",-50%,0.5,Late.\n") + jon
    run = ae("mark", write(PROBLEM), write(rows, "r.csv"), "-o", "m.csv", "--format", "json")
    assert json.loads(run.out)["students"]["41"]["score"] == 1
    assert json.loads(run.out)["excused"] == ["42"]
    assert "Late." in Path("m.csv").read_text("utf-8-sig")


def test_a_forms_own_comments_are_not_a_markers(ae, write):
    row = '10/25/2026 18:02:11,ida@example.org,2.08,"1, 0.493",1.37,Too hard.,-1'
    form = "Timestamp,Email Address,1. Loss,2. Decoder,3. Loss again,Comments,adjust"
    marks = marks_of(ae, write(PROBLEM), write(f"{form}\n{row}\n", "r.csv"), "-o", "m.csv")
    assert marks["ida@example.org"]["score"] == 2
    assert "Too hard." not in Path("m.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(("shown_as", "score"), [("0%", 1.5), ("0.0", 2.5), ('0.0"%"', 2.5)])
def test_a_percentage_in_a_workbook_is_read_as_it_was_typed(ae, write, shown_as, score):
    rows = [["student", 1, 2, 3, "adjust"], ["ida", 2.08, "1, 0.493", 1.37, -0.5]]
    book = openpyxl.load_workbook(workbook(rows, "r.xlsx"))
    book.active["E2"].number_format = shown_as
    book.save("r.xlsx")
    assert marks_of(ae, write(PROBLEM), "r.xlsx")["ida"]["score"] == score


@pytest.mark.parametrize(("mark", "score"), [(5, 6), (0, 2)])
def test_the_best_attempt_is_not_chosen_until_each_essay_is_read(ae, write, mark, score):
    problem = write(PROBLEM + "discuss: [{id: why, ask: Why so, answer: Because.}]\nmarks: {why: 5}")
    attempts = IDA_WRONG.replace("7,-,-", "2.08,-,-,An essay.") + IDA_RIGHT.replace("1.37", "-,-")
    sheet = write(MOODLE.replace("\n", ",Response 4\n") + attempts, "r.csv")
    assert marks_of(ae, problem, sheet, "--attempt", "best", "-o", "m.csv")["41"]["to_review"] == ["why"]
    with Path("m.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    with Path("m.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([row, (row | {"why.marks": mark}).values()])
    assert marks_of(ae, problem, "-o", "m.csv")["41"]["score"] == score


CANVAS = [Person("1777", "Wei", "1777", canvas_id="1002"), Person("1002", "Bo", "1002", canvas_id="6")]
CANVAS += [Person("1004", "Al", "1004", canvas_id="7"), Person("1005", "Io", "1005", canvas_id="8")]


@pytest.mark.parametrize(
    ("ids", "names"),
    [
        (["1004", "1005", "6"], ["Al", "Io"]),
        (["7", "8", "1002"], ["Al", "Io", "Wei"]),
        (["1004", "1002"], ["Al", "Bo"]),
        (["006", "007"], []),
    ],
)
def test_a_list_has_student_numbers_or_canvas_ids_but_not_both(ids, names):
    assert sorted(match.person.name for match in Directory(CANVAS).matches([*map(Person, ids)]).values()) == names


def test_an_upload_says_who_is_excused(ae, write):
    marks_of(ae, write(PROBLEM), write("student,1,2,3,adjust\n41,2.08,,,\n42,,,,excused\n", "r.csv"), "-o", "m.csv")
    run = ae("grades", "m.csv", write(lines(ROSTERS["canvas"]), "g.csv"), "--column", "HW 1", "-o", "up.csv")
    assert "Excused in the marks file" in run.out + run.err
    assert "No marks" not in run.out + run.err


@pytest.mark.parametrize(("attempt", "is_said"), [("best", True), ("last", False)])
def test_a_penalty_that_may_be_for_another_attempt_is_pointed_out(ae, write, attempt, is_said):
    sheet = write("student,1,2,3,adjust\nida,2.08,,,\nida,7,,,-50%\n", "r.csv")
    flags = marks_of(ae, write(PROBLEM), sheet, "--attempt", attempt)["ida"]["flags"]
    assert any("`adjust` counts" in flag for flag in flags) == is_said
