"""A course's letters and pages, and assignments. The numbers are those of `course/`, worked by hand."""

import csv
import re
import subprocess
from pathlib import Path

import pytest
from pypdf import PdfReader
from pypdf.generic import IndirectObject

from helpers.common import GIVEN, PROBLEMS
from helpers.keys import document

ASKED = GIVEN + "find: [codes, loss]\n"


@pytest.fixture
def example(ae, monkeypatch):
    assert ae("init").status == 0
    monkeypatch.chdir("course")


def said(ae, *arguments):
    run = ae(*arguments)
    assert run.status == 0, run.err
    return " ".join(run.out.split())


def test_the_nearest_setting_wins_key_by_key(ae, write):
    write("conventions: {points: sum, factor: 1/2}", "course.yaml")
    write("title: One\nconventions: {factor: 3}\nproblems: [week/p.yaml]", "hw.yaml")
    path = write(GIVEN + "answers: {loss: 4.16}", "week/p.yaml")
    assert ae("check", path).status == 0
    assert "24.96" in ae("check", "hw.yaml").out
    assert ae("check", "--all").status == 1
    assert "course.yaml" in said(ae, "solve", path)


def test_notation_reaches_the_key_the_slips_and_the_quiz(ae, write):
    write("notation: {E: W_e, codes: h, loss: J, point: '^{(#)}'}", "course.yaml")
    path = write(GIVEN + "find: [codes, loss, grad_E]")
    assert "h⁽¹⁾ = W_e x⁽¹⁾" in said(ae, "solve", path, "--explain")
    assert r"\partial J}{\partial W_e" in document(ae, path, "--answers-only")
    said(ae, "variants", path, "-n", 2, "--seed", 1, "-o", "pool")
    for each in ("course.yaml", path):
        Path(each).unlink()
    said(ae, "quiz", "pool", "-o", "q.xml")
    assert "W_e" in Path("q.xml").read_text("utf-8")


def test_a_built_in_letter_gives_way(ae, write):
    key = said(ae, "solve", write("notation: {codes: L}\n" + ASKED), "--explain")
    assert "the codes L" in key
    assert re.search(r"the loss [^L]\.", key)


TWO_LAYERS = {
    "data": [1, 2],
    "encoder": [{"W": [[1, 0.5]], "b": 0.5, "activation": "sigmoid"}],
    "decoder": [{"W": [[1], [2]], "b": [0, 1]}],
}
DEEP = TWO_LAYERS | {"encoder": [{"W": [[1, 0], [0, 1]]}, *TWO_LAYERS["encoder"]]}
VARIATIONAL = {"data": [1, 2], "mu": 1, "sigma": 0.5, "epsilon": 1, "D": [1, 2]}
ADAM = {"data": [[1, 2], [0, 1]], "E": [1, 0], "D": [1, 1], "learning_rate": 0.1, "optimiser": "adam"}


@pytest.mark.parametrize(
    ("notation", "given", "address", "lines"),
    [
        ({"E": "W", "D": "V"}, TWO_LAYERS, "loss", ["A layer computes Wx + b", "W x + b₁", "V z + b₂"]),
        ({"E": "W"}, DEEP, "loss", ["W₁ x", "W₃ z + b₃"]),
        ({"layers.W": "A"}, TWO_LAYERS, "grad_D", ["A₁ x + b₁", "A₂ z + b₂", "∂L/∂A₂"]),
        ({"layers.W": "A"}, DEEP, "grad_D", ["A₁ x", "∂L/∂D"]),
        ({"layers[1].b": "b", "layers[2].b": "c"}, TWO_LAYERS, "loss", ["E x + b =", "D z + c ≈"]),
        ({"sigmoid": r"\sigma"}, TWO_LAYERS, "codes", ["z = σ(a⁽¹⁾) = σ(2.5)"]),
        ({"layers.pre": "z", "layers.out": "a"}, TWO_LAYERS, "codes", ["h = sigmoid(z⁽¹⁾)"]),
        ({"sample": "y"}, VARIATIONAL, "loss", ["y = μ + σ ϵ", "x̂ = D y"]),
        ({"sample": "z"}, TWO_LAYERS, "loss", ["x̂ = D z"]),
        ({"sample": "y", "codes": "y"}, VARIATIONAL, "loss", ["x̂ = D y"]),
        ({"n": "m"}, ADAM, "descent[1].D", ["φ ← β₁φ", "φ_D⁽¹⁾ = β₁ φ_D⁽⁰⁾"]),
        ({"point": "^{[#]}"}, TWO_LAYERS | {"data": [[1, 2], [0, 1]]}, "grad_E", ["a^(1)[1]", "s^(1)[1]"]),
    ],
)
def test_a_textbooks_letters(ae, write, notation, given, address, lines):
    key = said(ae, "solve", write({"notation": notation, "given": given, "find": [address]}), "--explain")
    assert [each for each in lines if each not in key] == []


@pytest.mark.parametrize(
    ("course", "line", "words"),
    [
        ("name: A\npages: {}", 2, "pages"),
        ("notation:\n  E: A\n  D: A", 3, "same letter"),
        ("notation:\n  encoderr: A", 2, "encoderr"),
        ("name: A\nnotation: {E: '\\input{x}'}", 2, "input"),
        ("name: A\npage: {detail: long}", 2, "long"),
        ("name: A\nmacros: {file: none.tex}", 2, "none.tex"),
    ],
)
def test_a_fault_in_a_course_has_its_line(write, refusal, course, line, words):
    write(course, "course.yaml")
    message = refusal(ASKED, "key", "-o", "k.md")
    assert message.startswith(f"course.yaml:{line}:")
    assert words in message


@pytest.mark.parametrize("problems", ["[p.yaml, none.yaml]", "[p.yaml, p.yaml]", "[hw.yaml]", "[../../x.yaml]"])
def test_a_fault_in_an_assignment_has_its_line(ae, write, problems):
    write(ASKED)
    run = ae("key", write(f"title: One\nproblems: {problems}", "hw.yaml"), "-o", "k.md")
    assert run.status == 2
    assert run.err.startswith("hw.yaml:2:")


def test_a_given_is_said_once_and_never_lacks(ae, write, refusal):
    statement = "statement: The points are {{data}}.\n"
    assert document(ae, write(statement + ASKED), "--worksheet").count("2.2") == 2
    assert document(ae, write(f"{statement}page: {{given: true}}\n{ASKED}"), "--worksheet").count("2.2") == 4
    assert "`E`" in refusal(f"{statement}page: {{given: false}}\n{ASKED}", "key", "--worksheet", "-o", "w.md")


def test_only_a_convention_that_matters_is_stated(ae, write):
    one_point = "given: {data: [1, 2], E: [1, 0], D: [1, 0]}\nfind: [loss]"
    assert "over points" not in document(ae, write(one_point), "--worksheet")
    assert "averaged over points" in document(ae, write(ASKED), "--worksheet")


def test_an_exam_has_its_lines_its_grid_and_its_pages(ae, example):
    said(ae, "key", "midterm.yaml", "--worksheet", "-o", "exam.pdf")
    pages = [" ".join(page.extract_text().split()) for page in PdfReader("exam.pdf").pages]
    assert all(each in pages[0] for each in ("Student ID", "Marks 6 4 4 14", f"Page 1 of {len(pages)}"))
    assert " ".join(pages).count("decimal places") == 1


def test_versions_are_marked_by_their_column_and_a_fixed_problem_is_everybodys(ae, write, example):
    said(ae, "variants", "midterm.yaml", "--versions", 2, "--seed", 1, "-o", "exam")
    said(ae, "key", "exam", "--worksheet", "-o", "papers.md")
    assert re.findall("Version (.)", Path("papers.md").read_text("utf-8")) == ["A", "B"]
    labels = ["1a.i", "1a.ii", "1b.i", "1c", "2a", "2b", "2c", *(f"3{each}" for each in "abcdefgh")]
    rows = [[name, version, *[""] * 6, "B", "28x28x8", "80", *[""] * 6] for name, version in ("xA", "yB")]
    write("\n".join(map(",".join, [["student", "version", *labels], *rows])), "r.csv")
    said(ae, "mark", "exam", "r.csv", "-o", "marks.csv")
    with Path("marks.csv").open(encoding="utf-8-sig") as marks:
        assert [(row["score"], row["out_of"]) for row in csv.DictReader(marks)] == [("2", "14")] * 2


@pytest.mark.parametrize("around", ["#", r"\begin{questions}\question Mine. # \end{questions}"])
def test_a_fragment_compiles_in_a_document_of_ones_own(ae, write, example, program, around):
    said(ae, "key", "homework.yaml", "--fragment", "-o", "body.tex")
    body = around.replace("#", r"\input{body}")
    write(rf"\documentclass[answers]{{exam}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}", "mine.tex")
    subprocess.run([program("pdflatex"), "-halt-on-error", "mine.tex"], capture_output=True, check=True)
    assert "2.44" in "".join(page.extract_text() for page in PdfReader("mine.pdf").pages).replace(":", ".")


def test_a_worksheets_source_has_no_solution(ae, example):
    said(ae, "key", "homework.yaml", "--worksheet", "-o", "w.tex")
    assert not re.search(r"begin\{solution|2\.44|15690", Path("w.tex").read_text("utf-8"))


def test_pandoc_reads_every_formula(ae, program):
    said(ae, "key", PROBLEMS, "-o", "key.qmd")
    run = subprocess.run([program("pandoc"), "-f", "markdown", "--mathml", "key.qmd"], capture_output=True, text=True)
    assert run.stderr == ""
    assert "$" not in run.stdout
    assert "<mfrac>" in run.stdout


def test_markdown_past_githubs_budget_says_so(ae, write):
    assert "GitHub" not in "".join(ae("key", write(ASKED), "-o", "k.md")[1:])
    assert "GitHub" in "".join(ae("key", PROBLEMS, "-o", "k.md")[1:])


def test_a_pdf_is_tagged_and_its_formulas_have_words(ae, write):
    said(ae, "key", write(ASKED), "-o", "k.pdf")
    reader = PdfReader("k.pdf")
    assert b"pdfuaid:part" in reader.trailer["/Root"]["/Metadata"].get_data()

    def words(node):
        node = node.get_object() if isinstance(node, IndirectObject) else node
        if isinstance(node, list):
            return [each for child in node for each in words(child)]
        if not isinstance(node, dict):
            return []
        return [node["/Alt"]] if node.get("/S") in ("/Formula", "/Figure") else words(node.get("/K", []))

    found = words(reader.trailer["/Root"]["/StructTreeRoot"])
    assert all(found)
    assert any("over" in each for each in found)
    assert not any("\\" in each for each in found)
