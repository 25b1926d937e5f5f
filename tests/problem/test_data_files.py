"""CSV data as spreadsheets save it, and where it may come from."""

import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest


def problem(file="d.csv", **more):
    return {"given": {"data": {"file": file, **more}}, "find": ["data"]}


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,2\n3,-4\n",
        "1.5,2\n3,-4",
        "3/2,4/2\n3,-4",
        "\ufeffa,b\r\n1.5,2\r\n3,-4\r\n",
        "Measurements\n\na,b\n1.5 , 2\n,\n3,-4\n\n",
        "Measurements\n1.5,2\n3,–4\n",
        "a;b\n1,5;2\n3;-4\n",
        "a\tb\n1.5\t2\n3\t−4\n",
        '"a","b",\n"1.5","2",\n"3","-4",\n',
    ],
)
def test_every_saving_gives_the_same_points(solve, write, text):
    write(text.encode(), "d.csv")
    assert solve(problem())["data"]["exact"] == [["3/2", "2"], ["3", "-4"]]


@pytest.mark.parametrize("columns", [["B", "a"], [3, 2]])
def test_columns_go_by_name_or_number(solve, write, columns):
    write("kind,a,b\nx,1,2\ny,3,4\n", "d.csv")
    assert solve(problem(columns=columns))["data"]["exact"] == [["2", "1"], ["4", "3"]]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a,b\n1,\n3,4\n", 2, "empty"),
        ("a,b\n1,2\n3\n", 3, "empty"),
        ("a,b\n1,2\nNA,4\n", 3, "not a number"),
        ("a,b\nNA,NA\n1,2\n3,4\n", 2, "not a number"),
        ("a,b\n1,2\n3,4,5\n", 3, "3 cells"),
        ("a,b\n1,x\n3,y\n", 2, "columns"),
        ('a,b\n"1,234",2\n', 2, "thousands"),
        ('a,b\n1,"2\n3,4\n', 2, "never closes"),
        ("a,b\n", 1, "no rows"),
        ("a\n1,5\n2,5\n3,7\n", 1, "mark decimals"),
        ("a,b\n1,5,2,5\n3,5,4,25\n", 1, "mark decimals"),
        ("a,b\n<0.1,<0.2\n3,4\n5,7\n", 2, "not a number"),
        ("a,b\nTRUE,FALSE\n3,4\n5,7\n", 2, "not a number"),
    ],
)
def test_nothing_is_dropped_or_guessed(refusal, write, text, line, cause):
    write(text, "d.csv")
    message = refusal(problem())
    assert message.startswith(f"d.csv:{line}:")
    assert cause in message


@pytest.mark.parametrize("name", ["../secret.csv", "link.csv", "absolute", ".hidden/d.csv", "notes.md"])
def test_a_problem_reads_only_tables_in_its_course(refusal, write, name):
    for place in ("../secret.csv", ".hidden/d.csv", "notes.md"):
        write("hunter2,1\n2,hunter2\n", place)
    Path("link.csv").symlink_to("../secret.csv")
    message = refusal(problem(str(Path("../secret.csv").resolve()) if name == "absolute" else name))
    assert message.startswith("p.yaml:1:")
    assert "hunter2" not in message


def test_data_may_lie_beside_the_problems_folder(ae, write):
    write("1,2\n", "data/d.csv")
    assert ae("solve", write(problem("../data/d.csv"), "problems/p.yaml")).status == 0


POINTS = [["3/2", "2"], ["3", "-4"], ["7", "9"]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1.5 2\n3 -4\n7 9\n", {}),
        ("# u v\n1.500000e+00  2.000000e+00\n  3.0e+00 -4.0e+00\n7 9\n", {}),
        ('"u" "v"\n"1" 1.5 2\n"2" 3 -4\n"3" 7 9\n', {}),
        ("u v w\n1.5 0 2\n3 0 -4\n7 0 9\n", {"columns": ["u", "w"]}),
        ("Measurements\n1.5,2\n3,-4\n7,9\n", {}),
        (",u,v\n0,1.5,2\n1,3,-4\n2,7,9\n", {}),
        (",u,v\n17,1.5,2\n4,3,-4\n9,7,9\n", {}),
        (",Unnamed: 0,u,v\n0,0,1.5,2\n1,1,3,-4\n2,2,7,9\n", {}),
        (",0,1\n0,1.5,2\n1,3,-4\n2,7,9\n", {}),
        ("No.,u,v\n1,1.5,2\n2,3,-4\n3,7,9\n", {}),
        ("3 2\n1.5 2\n3 -4\n7 9\n", {"header": True}),
        ("3\n1.5,2\n3,-4\n7,9\n", {}),
        ("3,2,small,large\n1.5,2,0\n3,-4,1\n7,9,1\n", {"columns": [1, 2]}),
        ("0,1\n1.5,2\n3,-4\n7,9\n", {"header": True}),
        ("name,2019,2020\na,1.5,2\nb,3,-4\nc,7,9\n", {"columns": [2019, 2020]}),
        ("name,u,v\na,1.5,2\nb,3,-4\nc,7,9\nTotal,11.5,7\nAverage,3.83,2.33\n", {"columns": ["u", "v"]}),
        ("id,u,v\n1,1.5,2\n2,3,-4\n3,7,9\nSum:,11.5,7\n", {}),
        ("u,v\n1.5,2\n3,-4\n7,9\n11.5,7\n", {"footer": 1}),
        ("name,u,v\na,1.5,2\nb,3,-4\nMax,7,9\n", {"columns": ["u", "v"], "footer": 0}),
    ],
)
def test_what_is_not_a_point_is_left_out(solve, write, text, options):
    write(text.encode(), "d.csv")
    assert solve(problem(**options))["data"]["exact"] == POINTS


@pytest.mark.parametrize(
    ("text", "line", "way_to_say", "settled", "count"),
    [
        ("NO,CO\n1,5\n2,7\n3,2\n", 1, "columns", {"columns": ["NO", "CO"]}, 3),
        ("Student ID,x,y\n101,1,5\n104,2,7\n102,4,2\n", 1, "columns", {"columns": ["x", "y"]}, 3),
        ("x,y\n1,5\n2,7\n6,3\n9,15\n3,5\n", 5, "footer: 2", {"footer": 2}, 3),
        ("0,1\n1,2\n-1,-2\n", 1, "header", {"header": False}, 3),
        ("0\n5\n7\n", 1, "header", {"header": True}, 2),
        ("2019,2020\n3,4\n5,7\n", 1, "header", {"header": True}, 2),
        ("1,2,3\n0.5,0.2,0.1\n0.7,0.9,0.4\n", 1, "header", {"header": True}, 2),
        ("t,10,20\n1.5,6,7\n2.5,8,9\n", 1, "header", {"header": True}, 2),
        ("3,2\n1,5\n8,6\n2,2\n", 1, "header", {"header": False}, 4),
        ("u,v\n1,2\n3,5\n4,1\n8,8\n", 5, "footer: 1", {"footer": 0}, 4),
        ("u,v\n1,2\n3,5\n4,1\n2.67,2.67\n", 5, "footer: 1", {"footer": 1}, 3),
        ("u,v\n1,2\n3,5\nMax,5\n", 4, "footer: 1", {"footer": 1}, 2),
        ("1,9\n2,4\n3,7\n4,7\n5,1\n", 1, "columns", {"columns": [1, 2]}, 5),
    ],
)
def test_what_may_be_a_point_is_asked_about(solve, refusal, write, text, line, way_to_say, settled, count):
    write(text, "d.csv")
    message = refusal(problem())
    assert message.startswith(f"d.csv:{line}:")
    assert way_to_say in message
    assert len(solve(problem(**settled))["data"]["exact"]) == count


@pytest.mark.parametrize("text", ["1,2\n3,4\n5,6", "1,2,3\n4,5,6\n7,8,9", "x,y\n1,2\n2,4\n3,6", "1,0\n0,1\n1,1"])
def test_small_tables_of_whole_numbers_are_points(solve, write, text):
    write(text, "d.csv")
    assert solve(problem())["data"]["exact"] == [row.split(",") for row in text.splitlines()[-3:]]


@pytest.mark.parametrize(
    "text",
    [
        'u,v\n"1,204.5",2\n"3,000",0.125\n',
        "u;v\n1.204,5;2\n3.000;0,125\n",
        "u;v\n1 204,5;2\n3\u00a0000;0,125\n",
        "u\tv\n1'204.5\t2\n3'000\t0.125\n",
    ],
)
def test_grouped_digits(solve, write, text):
    write(text.encode(), "d.csv")
    assert solve(problem())["data"]["exact"] == [["2409/2", "2"], ["3000", "1/8"]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("d.xlsx")


def test_a_workbook(solve, refusal):
    rows = [[None, "Results"], [], [None, "u", "v"], [None, 0.1 + 0.2, 2], [None, "3", -4.5]]
    workbook(first=rows)
    assert solve(problem("d.xlsx"))["data"]["exact"] == [["3/10", "2"], ["3", "-9/2"]]
    workbook(first=rows, second=[["u"], [5], [datetime.date(2024, 1, 2)]])
    assert "`first` or `second`" in refusal(problem("d.xlsx"))
    assert solve(problem("d.xlsx", sheet="First", columns=["v"]))["data"]["exact"] == ["2", "-9/2"]
    assert refusal(problem("d.xlsx", sheet="second")).startswith("d.xlsx:3:")


def test_a_workbook_that_is_damaged_or_huge(refusal, write):
    write("u,v\n1,2\n", "d.xlsx")
    assert "cannot be read as a workbook" in refusal(problem("d.xlsx"))
    with zipfile.ZipFile("d.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 50_000_001)
    assert "once it is unpacked" in refusal(problem("d.xlsx"))


def test_a_date_in_another_column_does_not_say_what_a_comma_is(solve, write):
    write("date;x;y\n1.12;1,234;2,500\n2.12;1,000;3,250\n", "d.csv")
    assert solve(problem(columns=["x", "y"]))["data"]["exact"] == [["617/500", "5/2"], ["1", "13/4"]]


def test_spaces_that_may_part_columns_do_not_group_thousands(refusal, write):
    write("Pixels\n12 255\n34 128\n", "d.csv")
    assert "spaces" in refusal(problem())


@pytest.mark.parametrize("row", [0, 1, 2])
def test_a_row_of_formulas_that_were_never_calculated_does_not_vanish(refusal, row):
    rows = [[1, 2], [3, 5]]
    rows.insert(row, ["=1+1", "=2+2"])
    workbook(first=[["u", "v"], *rows])
    assert refusal(problem("d.xlsx")).startswith(f"d.xlsx:{row + 2}:")


def test_a_first_row_with_dashes_for_minus_signs_is_a_point(solve, write):
    write("–1,–2\n3,4\n5,7\n".encode(), "d.csv")
    assert solve(problem())["data"]["exact"] == [["-1", "-2"], ["3", "4"], ["5", "7"]]


def test_a_title_over_two_columns_of_whole_numbers_is_said_to_be_one(solve, write):
    write("Points\n1,5\n4,2\n", "d.csv")
    assert solve(problem(header=False))["data"]["exact"] == [["1", "5"], ["4", "2"]]
