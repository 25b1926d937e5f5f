"""CSV data as spreadsheets save it, and where it may come from."""

from pathlib import Path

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
    ],
)
def test_nothing_is_dropped_or_guessed(refusal, write, text, line, cause):
    write(text, "d.csv")
    message = refusal(problem())
    assert message.startswith(f"d.csv:{line}:") and cause in message


@pytest.mark.parametrize("name", ["../secret.csv", "link.csv", "absolute", ".hidden/d.csv", "notes.md"])
def test_a_problem_reads_only_tables_in_its_course(refusal, write, name):
    for place in ("../secret.csv", ".hidden/d.csv", "notes.md"):
        write("hunter2,1\n2,hunter2\n", place)
    Path("link.csv").symlink_to("../secret.csv")
    message = refusal(problem(str(Path("../secret.csv").resolve()) if name == "absolute" else name))
    assert message.startswith("p.yaml:1:") and "hunter2" not in message


def test_data_may_lie_beside_the_problems_folder(ae, write):
    write("1,2\n", "data/d.csv")
    assert ae("solve", write(problem("../data/d.csv"), "problems/p.yaml")).status == 0
