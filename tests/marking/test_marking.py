"""`ae mark` on a simulated class, whose papers are worked here in NumPy."""

import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest
import yaml

from helpers.common import GIVEN

QUESTIONS = ["loss", "S", "repairs[1].D", "repairs[1].loss", "repairs[2].E", "eigenvalues", "limit.loss"]
PROBLEM = GIVEN + f"find: {json.dumps(QUESTIONS)}\n"


def save(rows, name="r.csv", **dialect):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return name


def load_csv(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def mark(ae):
    def students(problems, rows, *options):
        run = ae("mark", problems, save(rows), "--format", "json", *options)
        assert run.status == 0, run.err
        return json.loads(run.out)["students"]

    return students


@pytest.fixture
def judge(mark, write):
    """The verdicts on one student's answers, with any notes of slips."""

    def verdicts(given, answers):
        path = write(f"{given}find: {json.dumps([*answers])}")
        marked = mark(path, [["student", *answers], ["a", *answers.values()]])["a"]["answers"].values()
        return [each["note"] if each["verdict"] == "slip" else each["verdict"] for each in marked]

    return verdicts


def paper(X, habit):
    """A student's answers, each worked from their own earlier ones, and the verdicts that they should get."""
    planted = dict.fromkeys(QUESTIONS, "correct")
    loss = (X[:, 1] ** 2).sum() / (1 if habit == "sums" else 4)
    S = X.T @ X / (3 if habit == "divides by n - 1" else 4)
    if habit == "miscopies S":
        S[1, 1] *= 1.17
    D = S[0] / (1 if habit == "does not divide" else S[0, 0]) * [1, 1.21 if habit == "miscopies D" else 1]
    missed = np.eye(2) - np.outer(D, [1, 0])
    eigenvalues = np.linalg.eigvalsh(S)[::-1]
    limit = eigenvalues[0 if habit == "keeps the wrong one" else 1] * (1.007 if habit == "is nearly right" else 1)
    planted |= {
        "is careful": {},
        "sums": {"loss": "slip"},
        "divides by n - 1": {
            "S": "slip",
            "repairs[1].loss": "carried",
            "eigenvalues": "carried",
            "limit.loss": "carried",
        },
        "miscopies S": {"S": "wrong", "repairs[1].loss": "carried", "eigenvalues": "carried", "limit.loss": "carried"},
        "does not divide": {"repairs[1].D": "slip", "repairs[1].loss": "carried", "repairs[2].E": "carried"},
        "miscopies D": {"repairs[1].D": "wrong", "repairs[1].loss": "carried", "repairs[2].E": "carried"},
        "keeps the wrong one": {"limit.loss": "slip"},
        "is nearly right": {"limit.loss": "wrong"},
    }[habit]
    return [loss, S, D, np.trace(missed @ S @ missed.T), D / (D @ D), eigenvalues, limit], planted


def typed(value, draw):
    if np.ndim(value) == 0:
        return draw.choice([f"{value:.6f}", f"{value:.6f}".replace(".", ","), f"x = {value:.6g}", f"{value * 3:.6f}/3"])
    rows = [[f"{entry:.6g}".replace("-", draw.choice("-−")) for entry in row] for row in np.atleast_2d(value)]
    if len(rows) > 1:
        return draw.choice([str(rows).replace("'", ""), "; ".join(map(" ".join, rows))])
    return draw.choice([f"({', '.join(rows[0])})", f"[{' '.join(rows[0])}]", "; ".join(rows[0])])


def test_every_verdict_of_a_simulated_class_is_as_planted(ae, write, mark):
    ae("variants", write(PROBLEM), "-n", 64, "--seed", 3, "-o", "class")
    habits = ["is careful", "sums", "divides by n - 1", "miscopies S", "does not divide", "miscopies D"]
    habits += ["keeps the wrong one", "is nearly right"]
    draw, rows, planted = random.Random(0), [["student", *QUESTIONS]], {}
    for number, path in enumerate(sorted(Path("class").iterdir())):
        variant = yaml.safe_load(path.read_text("utf-8"))
        student = variant["variant"]["student"]
        X = np.array(variant["given"]["data"], dtype=float)
        answers, planted[student] = paper(X, habits[number % 8])
        for name, answer, true in zip(QUESTIONS, answers, paper(X, "is careful")[0], strict=True):
            # Near its minimum, the loss hardly feels an error in the decoder.
            if np.allclose(answer, true, rtol=1e-3, atol=0):
                planted[student][name] = "correct"
        rows.append([student, *(typed(answer, draw) for answer in answers)])
    for student, marked in mark("class", rows).items():
        assert {name: each["verdict"] for name, each in marked["answers"].items()} == planted[student], student
        assert marked["score"] == sum(verdict in ("correct", "carried") for verdict in planted[student].values())


@pytest.mark.parametrize(
    ("address", "answer", "verdict"),
    [
        *[
            ("repairs[1].D", text, "correct")
            for text in ("(1, 36/73)", "1; 0.493", "[1 0.493]", "(1; 0,493)", "(1,0.493)ᵀ")
        ],
        *[
            ("loss", text, "correct")
            for text in ("2,08", "52/25", r"\frac{52}{25}", "L = 52/25 ≈ 2.08", "2.08.", "208%")
        ],
        *[("norm(D) * sqrt(20)", text, "correct") for text in ("2sqrt(5)", "2√5", "sqrt 20", "4.47")],
        *[
            ("0.00011272", text, "correct")
            for text in ("1.13×10^-4", "1.13*10^(-4)", "1.13 x 10⁻⁴", r"1.13\times10^{-4}")
        ],
        ("0.00011272", "1.2×10^-4", "wrong"),
        ("0.00011272", "0", "wrong"),
        ("500", "1 / 2 * 10^3", "correct"),
        ("250", "2^-2*10^3", "correct"),
        ("123.4", "123", "correct"),
        ("12345", "12300", "correct"),
        ("12345", "12000", "wrong"),
        ("-ln(0)", "∞", "correct"),
        ("-limit.loss", "−1", "correct"),
        ("repairs[2].loss", "1.10", "correct"),
        ("repairs[2].loss", "1.1", "correct"),
        ("repairs[2].loss", "1.104", "wrong"),
        ("repairs[1].D", "(1, 0.49)", "correct"),
        ("repairs[1].D", "(1, 0.5)", "wrong"),
        ("eigenvalues", "1, 4", "correct"),
        ("n", "4.001", "wrong"),
        ("limit.kind", "It is a Minimum.", "correct"),
        ("limit.kind", "not a minimum", "unreadable"),
        *[
            ("eigenvalues", text, "correct")
            for text in ("λ1 = 4, λ2 = 1", "4 and 1", "<4, 1>", "(1/2)(8, 2)", "½[8 2]")
        ],
        ("eigenvalues", "λ2 = 4, λ1 = 1", "unreadable"),
        ("S", r"\begin{pmatrix}2.92 & 1.44 \\ 1.44 & 2.08\end{pmatrix}", "correct"),
        ("S", "(1/25)[[73, 36], [36, 52]]", "correct"),
        ("S", "(2.92, 1.44) (1.44, 2.08)", "correct"),
        ("loss", "about 2.08", "correct"),
        ("S", "2.92, 1.44, 1.44, 2.08", "correct"),
        ("S", "(2.92, 1.44, 2.08)", "wrong"),
        ("loss", "[002.080]", "correct"),
        ("loss", "2, 08", "unreadable"),
        ("repairs[1].D", "（１，０．４９３）", "correct"),
        ("compression", "2:1", "correct"),
        ("loss", "-", "blank"),
        ("loss", "loss", "unreadable"),
        ("loss", "2.08 or 8.32", "unreadable"),
        ("loss", "2.08 = 8.32", "unreadable"),
        ("loss * 1000", "2,080", "unreadable"),
        ("loss", "9^9^9^9", "unreadable"),
        ("loss", "__import__('os').mkdir('ran')", "unreadable"),
        pytest.param("loss", "(" * 1_000_000, "unreadable", id="brackets"),
    ],
)
def test_one_answer(judge, address, answer, verdict):
    assert judge(GIVEN, {address: answer}) == [verdict]


STEP = "given: {data: 1, E: 1, D: 0.5, learning_rate: 0.001}\n"
DECAY = "symbols: [x, w, lambda]\ngiven: {data: x, E: w, D: 1, weight_decay: lambda}\n"
SIGMOID = "given: {data: 1, encoder: [{W: 0, activation: sigmoid}], D: 1}\n"
RELU = "given: {data: 1, encoder: [{W: 3, activation: relu}]}\n"
BIAS = "given: {data: 1, E: 1, decoder: [{W: 0.5, b: 0}], learning_rate: 0.1}\n"


@pytest.mark.parametrize(
    ("given", "answers", "verdicts"),
    [
        (GIVEN, {"eigenvectors[1]": "(-0.8, -0.6)", "scores": "-2, -2, 2, 2"}, ["correct", "correct"]),
        (GIVEN, {"eigenvectors[1]": "(-0.8, -0.6)", "sum(eigenvectors[1])": "-1.4"}, ["correct", "correct"]),
        (GIVEN, {"repairs[1].D": "(0, 0)", "repairs[1].loss": "5"}, ["wrong", "wrong"]),
        (GIVEN, {"errors": "4, 1.6, 4, 1.6", "loss": "2.8"}, ["wrong", "carried"]),
        (RELU, {"layers[1].pre": "-1", "codes": "0"}, ["wrong", "carried"]),
        (STEP, {"descent[1].E": "1.0005"}, ["correct"]),
        (STEP, {"descent[1].E": "1.00"}, ["wrong"]),
        (STEP, {"descent[1].E": "0.9995"}, ["went up the gradient: ascent for descent"]),
        (STEP, {"grad_E": "0.5", "descent[1].E": "0.9995"}, ["lost the sign of the gradient", "carried"]),
        (STEP, {"grad_E": "-0.25"}, ["lost the factor 2 of the squared error"]),
        ("given: {data: 1, reconstructions: 0.25}\n", {"bce": "2"}, ["used the other log base: 2"]),
        ("given: {mu: 0, variance: 4, epsilon: 1}\n", {"sample": "4"}, ["took σ² for σ"]),
        ("symbols: [x, w]\ngiven: {data: x, E: w, D: 1}\n", {"grad_E": "2x^2(w - 1)"}, ["correct"]),
        (DECAY, {"objective": "(x-wx)²+λ(w²+1)", "grad_E": "-2x²(1-w) + 2λw"}, ["correct", "correct"]),
        (DECAY, {"objective": "(x-wx)²+λw²", "grad_E": "2xy"}, ["wrong", "unreadable"]),
        # From z = 0.6: the error at the code is -2(1 - 0.6), and the sigmoid's slope 0.6 × 0.4.
        (SIGMOID, {"codes": "0.6", "grad_E": "-0.192"}, ["wrong", "carried"]),
        # The bias, which is not asked for, goes uphill too: x̂ = 0.4 × 0.95 − 0.1.
        (BIAS, {"grad_D": "1", "descent[1].loss": "0.5184"}, ["lost the sign of the gradient", "carried"]),
    ],
)
def test_slips_and_carried_errors(judge, given, answers, verdicts):
    assert judge(given, answers) == verdicts


@pytest.mark.parametrize(
    ("address", "answer", "note"),
    [
        ("eigenvectors[1]", "(4, 3)", "wrong length"),
        ("explained[1]", "80", "100 times too large"),
        ("repairs[1].loss", "1.4", "too few figures"),
        ("reconstructions", "[[1,2.2,-1,-2.2],[0,0,0,0]]", "transposed"),
    ],
)
def test_a_near_miss_is_wrong_with_a_note(mark, write, address, answer, note):
    path = write(f"{GIVEN}find: ['{address}']")
    marked = mark(path, [["student", address], ["a", answer]])["a"]["answers"][address]
    assert marked["verdict"] == "wrong"
    assert note in marked["note"]


def test_descent_asks_for_weights_the_way_round_that_they_are_given(mark, write):
    path = write("""
        conventions: {product: xW}
        given: {data: [1, 0], encoder: [{W: [[1, 1], [0, 1]]}], decoder: [{W: [[1, 0], [0, 1]]}], learning_rate: 0.1}
        find: [descent]
    """)
    rows = [["student", "1", "2", "3"], ["a", "1 0.8; 0 1", "1 -0.2; 0 0.8", "0.1936"]]
    assert mark(path, rows)["a"]["score"] == 3


SHORT = GIVEN + "find: [loss, n]\ndiscuss: [{id: why, ask: Why?}]\nmarks: {why: 3}\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffStudent,Time,N,LOSS,why\r\n007,noon,4,2.08,\r\n",
        "Homework 1\n\nstudent;Q1;Q2;Q3\n007 ;2,08;4;\n;;;\n",
        "2\tstudent\t1\t3\n4\t007\t2.08\t\n",
    ],
)
def test_sheets_as_they_are_saved(ae, write, text):
    run = ae("mark", write(SHORT), write(text.encode(), "r.csv"), "--format", "json")
    assert {name: each["score"] for name, each in json.loads(run.out)["students"].items()} == {"007": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("student,loss,why\na,1,\n", "no column for `n`"),
        ("student,loss,n,why\na,1,1,\nA,2,2,\n", "line 2"),
        ("student,loss,n,why\n,1,1,\n", "no student"),
        ("student,loss,1,n,why\na,1,1,1,\n", "two columns"),
        ("student,loss,n,why\na,2,08,4,because\n", "5 cells"),
        ("student,loss,n,why,why.marks\na,1,1,so,4\n", "from 0 to 3"),
    ],
)
def test_bad_sheets_are_refused(ae, write, text, cause):
    run = ae("mark", write(SHORT), write(text, "r.csv"))
    assert run.status == 2
    assert run.err.startswith("r.csv:")
    assert cause in run.err


def test_a_homework_has_one_total(ae, write, mark):
    write(GIVEN + "find: [n, loss]", "hw/one.yaml")
    write(GIVEN + "find: [d_x, loss]\nmarks: {d_x: 2.5}", "hw/two.yaml")
    ae("variants", "hw", "-n", 2, "--seed", 1, "-o", "class")
    header = ["student", "one:1", "one:loss", "d_x", "two:2"]
    marked = mark("class", [header, ["001", "4", "", "2", ""]])["001"]
    assert (marked["score"], marked["out_of"]) == (3.5, 5.5)
    assert mark("class", [header, ["1", "4", "", "2", ""]])["001"]["score"] == 3.5


def test_marks_by_hand_survive_and_text_never_becomes_a_formula(write, mark, ae):
    path, rows = write(SHORT), [["student", "name", "loss", "n", "why"], ["a", "@me", "=2.08", "-4+8", "=cmd()"]]
    mark(path, rows, "-o", "marks.csv")
    (row,) = load_csv("marks.csv")
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row.values())
    assert (row["name"], row["score"], row["to_review"]) == ("'@me", "2", "why")
    save([row, (row | {"why.marks": "1,5"}).values()], "marks.csv", delimiter=";")
    assert mark(path, rows, "-o", "marks.csv")["a"]["score"] == 3.5
    ae("mark", path, "marks.csv", "-o", "again.csv")
    assert Path("again.csv").read_bytes() == Path("marks.csv").read_bytes()
    assert "write over the responses" in ae("mark", path, "r.csv", "-o", "r.csv").err
