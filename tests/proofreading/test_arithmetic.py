import json
import math
import random
from pathlib import Path

import pytest

from ae_cli.proofreading.notes import proofread


@pytest.fixture
def read(write):
    return lambda text, name="notes.tex": proofread(write(text.encode() if isinstance(text, str) else text, name))


def lines(findings):
    return [place.line for place, _ in findings]


# Each is true as it stands, and false with the second number in place of the first.
@pytest.mark.parametrize(
    ("latex", "right", "wrong"),
    [
        (r"3 \cdot 3 \cdot 16 \cdot 32 + 32 = 4{,}640", "640", "604"),
        (r"12 \times 1,000 = 12,000", "12,000", "12,100"),
        (r"\sqrt{7} \approx 2.646", "646", "645"),
        (r"\sqrt[3]{27} + 2^{-1} = 3.5", "3.5", "3.2"),
        (r"\frac{7}{8} = 87.5\%", "87.5", "78.5"),
        (r"\frac{1}{3} = 33\frac{1}{3}\%", "33", "23"),
        (r"2\tfrac{1}{2} = 2.5", "2.5", "2.25"),
        (r"\frac{10}{3} = 3", "= 3", "= 4"),
        (r"\frac{2}{3} = 0.666\ldots", "666", "668"),
        (r"\ln 2 = 0.6931", "6931", "6913"),
        (r"\log 8 = 3", "3", "4"),
        (r"\log 1000 = 3", "= 3", "= 4"),
        (r"\log_5 125 = 3", "= 3", "= 2"),
        (r"e^{-1/2} = 0.6065", "6065", "6055"),
        (r"\cos 60^\circ = 0.5", "0.5", "0.6"),
        (r"\binom{6}{2} \cdot 3! = 90", "90", "80"),
        (r"1/8000 = 1.25 \times 10^{-4}", "-4", "-3"),
        (r"3 \cdot 4 = 12\,\text{m}", "12", "13"),
        (r"(1, 2) \cdot (3, 4) = 11", "11", "10"),
        (r"\|(3, 4)\| = 5", "5", "7"),
        (r"\det\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} = -2", "-2", "2"),
        (
            r"\begin{bmatrix} 1 & 2 \\ 0 & 1 \end{bmatrix} \begin{bmatrix} 3 \\ 4 \end{bmatrix} = (11, 4)^\top",
            "11",
            "7",
        ),
        (r"6/4 = L(\theta) = \boxed{1.5}", "1.5", "1.4"),
        (r"\begin{aligned} L &= 1 + 2 \\ &\quad + 3 \\ &= 6 \end{aligned}", "6", "5"),
        (r"2 \cdot 10^9 \cdot 512 = 10^{12}", "12}", "11}"),
        (r"\frac12 (1 + 0.25 - 1 - \ln 0.25) = 0.818", "818", "918"),
        (r"-\ln 0.9 - \ln 0.8 = 0.329", "329", "429"),
        (r"\|(1, 2) - (1, 0)\|_2^2 = 4", "4", "5"),
        (r"\underbrace{784 \cdot 32}_{\text{weights}} + \num{32} \pause = \textcolor{red}{25120}", "120", "210"),
        (r"32/784 \approx \SI{4.1}{\percent}", "4.1", "4.8"),
        (r"\frac12 \bigl[3 + 5\bigr] = \Big(2 \cdot 2\Big)", "2 \\cdot 2", "2 \\cdot 3"),
        (r"\det\begin{pmatrix} \phantom{-}1 & 2 \\[2pt] -3 & 4 \end{pmatrix} = 10", "10", "12"),
        (r"\begin{aligned} P &= 7 \cdot 3 && \text{(weights)} \\ &= 21 \end{aligned}", "21", "24"),
        (r"\begin{aligned} P &= 7 \cdot 3 \quad \text{(weights)} \\ &= 21 \end{aligned}", "21", "24"),
        (r"\begin{aligned} -\ln a &= 0.105 \\ -\ln 0.8 &= 0.223 \end{aligned}", "223", "932"),
        (r"10 - 2 - 3 - \\ - 4 = 1", "= 1", "= 9"),
        (r"1.2345 \approx 1.23", "x 1.23", "x 1.24"),
    ],
)
def test_a_true_link_holds_and_a_false_one_is_found(read, latex, right, wrong):
    true, false = read(f"\\[ {latex} \\]"), read("\\[ " + wrong.join(latex.rsplit(right, 1)) + " \\]")
    assert (true.links, true.failures, true.warnings) == (1, [], [])
    assert lines(false.failures) == [1]


@pytest.mark.parametrize(
    "text",
    [
        r"$x + 1 = 3$ and $f(2) = 5$",
        r"This gives $0 = 1$, which is absurd.",
        r"Modulo five, or in $\mathbb{Z}_5$, $2 \cdot 3 = 1$.",
        r"In binary, $11 + 1 = 100$.",
        r"$17 \div 5 = 3$ with 2 over, and $19 \div 5 = 3$ with 4",
        r"$7 + 8 = 3 \pmod{12}$",
        r"$2^{30} = 1.07$ billion, $1/23 = 43.5$ MHz",
        r"$2\,\text{km} = 2000\,\text{m}$",
        r"The chain has $\pi(1) = 1/8$.",
        r"$1/6 = 0.1(6)$",
        r"$32/784 = 4.08$\%, or $32/784 \approx 4$ percent",
        r"$(32 \times 784) \cdot (784 \times 10) = (32 \times 10)$",
        r"$2 \cdot 3 != 7$",
        r"at n/2 + $1 = 44/2 + 1$",
        r"$a = 1, \quad 2 = b$",
        r"$1 + 2 \mysign 3 = 4$",
        r"$1024 \approx 10^3$ and $0.998 \approx 1.001$",
        "\\begin{align} 1 + 2 &+ \\\\ 3 &= 6 \\end{align}",
        r"\begin{align} a &= 2 \cdot 3 & b &= 4 + 1 \\ &= 6 & &= 5 \end{align}",
        r"\begin{align} a &= 2 \cdot 3, & b &= 4 + 1 \\ &= 6, & &= 5 \end{align}",
        r"It costs \$5 = \$6 less \$1.",
        "% $1 + 1 = 3$",
        "$1 + 1 = 3$ % ae: ignore",
        r"\verb|$1 + 1 = 3$| \begin{verbatim} $1 + 1 = 3$ \end{verbatim}",
    ],
)
def test_what_may_be_meant_otherwise_raises_no_alarm(read, text):
    assert read(text).failures == []


def test_sums_worked_by_python_hold_and_fail_when_a_digit_is_changed(read):
    draw, true, false = random.Random(5), [], []
    for _ in range(150):
        a, b, c = draw.randint(20, 99), draw.randint(2, 19), draw.randint(2, 99)
        digits = f"{a / b + math.sqrt(c) * math.log(b):.4f}"
        at = draw.choice([at for at, char in enumerate(digits) if char != "."])
        left = rf"\frac{{{a}}}{{{b}}} + \sqrt{{{c}}} \ln({b})"
        true.append(f"${left} = {digits}$")
        false.append(f"${left} = {digits[:at]}{(int(digits[at]) + 3) % 10 or 5}{digits[at + 1 :]}$")
    assert read("\n".join(true)).failures == []
    assert lines(read("\n".join(false)).failures) == [*range(1, 151)]


def test_a_link_that_needs_its_operands_rounded_is_a_warning(read):
    proof = read("$0.333 \\times 3.00 = 1.000$")
    assert (proof.failures, lines(proof.warnings)) == ([], [1])


@pytest.mark.parametrize(
    ("latex", "said"),
    [
        (r"\sqrt{2} = 1.441", "two digits have changed places"),
        (r"\log_2 256 = 7", "comes to 8"),
        (r"1/2(3 + 5) = 3", "comes to 4,"),
        (r"2/3 = 0.666", "cut off, not rounded"),
        (r"1/80 = 0.125", "10 times too large"),
        (r"3 - 5.5 = 2.5", "sign"),
        (r"\sin(-\pi/4) = \sin(\pi/4)", "-0.707107, not 0.707107"),
    ],
)
def test_a_finding_gives_the_value_and_the_cause(read, latex, said):
    assert said in read(f"${latex}$").failures[0][1]


def test_a_false_side_in_a_chain_is_reported_once_on_its_own_row(read):
    proof = read("\\begin{align}\nL &= 2 \\cdot 6 \\\\\n&= 4 + 9 \\\\\n&= 12\n\\end{align}")
    assert (proof.links, lines(proof.failures)) == (2, [3])


def test_macros_and_inputs_are_followed(read, write):
    write(b"\\newcommand{\\half}[1]{\\frac{#1}{2}}", "macros.tex")
    write(b"\n$\\half{7} = 3.4$ \\input{notes}", "parts/one.tex")
    proof = read("\\input{macros} \\include{parts/one} \\input{missing} $\\half{3} = 1.5$")
    assert [(Path(place.file).name, place.line) for place, _ in proof.failures] == [("one.tex", 2)]
    assert proof.links == 2


def test_an_input_that_is_not_there_is_not_passed_over_in_silence(read):
    [(place, said)] = read("\\usepackage{amsmath} \\input{plot.pgf}\n\\include{chapter2}").warnings
    assert place.line == 2
    assert "`chapter2` is not checked" in said


def test_an_input_from_outside_the_course_is_not_read(read, tmp_path):
    (tmp_path / "private.tex").write_text("$1 + 1 = 3$")
    assert read(f"\\input{{../private}} \\input{{{tmp_path / 'private'}}}").links == 0


def test_markdown_is_read_without_its_code(read):
    text = "It is $5 or $6.\n\n```python\n$1 + 1 = 3$\n```\n`$1+1=3$`\n$$\n2 + 2 = 5\n$$\n```math\n3 + 3 = 7\n```\n"
    assert lines(read(text, "notes.md").failures) == [8, 11]


def test_a_quotation_and_a_list_are_read_but_not_indented_code(read):
    text = "Code:\n\n    $1 + 1 = 3$\n\n- An item\n\n    $2 + 2 = 5$\n\n> $$\n> 3 + 3\n> = 7\n> $$\n"
    assert lines(read(text, "notes.md").failures) == [7, 11]


def test_a_notebook_s_finding_is_on_the_line_of_its_file(read):
    cells = [
        {"cell_type": "code", "source": ["'$1 + 1 = 3$'"]},
        {"cell_type": "markdown", "source": ["Right: $1 + 1 = 2$\n", "Wrong: $2 + 2 = 5$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    [line] = lines(read(text, "notes.ipynb").failures)
    assert "Wrong" in text.splitlines()[line - 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_notes_read_however_they_were_saved(read, encoding):
    assert lines(read("Déjà vu\r\n$2 + 2 = 5$\r\n".encode(encoding)).failures) == [2]


@pytest.mark.parametrize(
    "text",
    [
        "\\def\\a{\\a\\a} $\\a = 1$",
        "$9^{9^{9^9}} = 2$ $(10!)! = 1$ $1/0 = 1$ $\\sqrt{-1} = 1$",
        "$" + "(" * 900 + "1" + ")" * 900 + " = 2$",
        "\\[ \\begin{align} \\( { " * 500,
    ],
    ids=["endless", "huge", "deep", "unclosed"],
)
def test_what_cannot_be_read_is_passed_over_and_the_rest_is_checked(read, text):
    assert lines(read("$2 + 2 = 5$\n\n" + text).failures) == [1]


def test_the_command_annotates_the_line_and_leaves_the_notes_alone(ae, write):
    path = write(b"\n$2 + 2 = 5$\n", "notes.tex")
    run = ae("check", path, "--format", "github")
    assert run.status == 1
    assert "::error file=notes.tex,line=2" in run.out
    assert path.read_bytes() == b"\n$2 + 2 = 5$\n"


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{alignat}{2} 3 \cdot 4 &= 15 \end{alignat}",
        r"\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}} $\beta$ \be 3 \cdot 4 = 15 \ee",
        r"\input parts/one",
        r"\import{parts/}{one}",
    ],
)
def test_mathematics_is_found_however_it_is_opened_or_brought_in(read, write, text):
    write(b"$3 \\cdot 4 = 15$", "parts/one.tex")
    [(_, said)] = read(text).failures
    assert "comes to 12, not 15" in said
