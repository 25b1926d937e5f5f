"""A course's macros, images and links."""

import base64
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pypdf import PdfReader

from ae_cli.render.maths.macros import Macros, read_macros
from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.symbols import COMMANDS, MARKS, OPERATORS, OPERATORS_WITH_LIMITS
from ae_cli.render.maths.to_latex import to_latex
from ae_cli.support.errors import Place

from helpers.common import GIVEN
from helpers.keys import document

PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC")
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">{}</svg>'
MACROS = r"""% Notation
\usepackage{amsmath}
\newcommand{\R}{\mathbb{R}}
\newcommand\norm[2][2]{\left\| #2 \right\|_{#1}}
\def\pair#1#2{(#1, #2)}
\DeclareMathOperator*{\argmin}{arg\,min}
\DeclarePairedDelimiter{\abs}{\lvert}{\rvert}
\let\oldvec\vec
\renewcommand{\vec}[1]{\oldvec{\mathbf #1}}
"""
EVERYDAY = [
    r"$D_{\rm KL} + {\bf x} + \mathop{\mathrm{tr}} A \mathbin{\|} B$",
    r"$$x \xrightarrow{E} z \tag{1} \label{eq:code}$$",
    r"$\sum_{\substack{i < n \\ j < m}} {a \over b} \phantom{-} \hspace{1em} \textsf{T} \pmb{\mu}$",
    r"$\bm{\mathsfit{A}} \in \Bbb R \mkern-2mu \nicefrac{1}{2} \allowbreak \sum_{\mathclap{i < n}} \kern1em x$",
    r"\begin{eqnarray} a & = & b \nonumber \\ & = & c \end{eqnarray}",
    r"\begin{multline*} a + b \\ + c \end{multline*}",
    r"$x \not\perp y \not< z \not\approx \frac{\cancel{2} a}{\cancel{2}} \bmod n \pmod{m} \limsup_n \varPhi \upmu$",
    r"$\begin{array}{cc|c} 1 & 2 & 3 \\ \hline 4 & 5 & 6 \end{array} \begin{bmatrix*}[r] -1 \\ 2 \end{bmatrix*}$",
    r"$$\begin{alignedat}{2} a &= b &\quad c &= d \\ e &= f & g &= h \end{alignedat}$$",
]


def problem(statement, more=""):
    return f"{GIVEN}find: [loss]\n{more}statement: |\n" + "".join(f"  {line}\n" for line in statement.splitlines())


@pytest.mark.parametrize(
    "typed, meant",
    [
        (r"\R^2", r"\mathbb{R}^2"),
        (r"\norm{x}", r"\left\| x \right\|_{2}"),
        (r"\norm[1]{\R}", r"\left\| \mathbb{R} \right\|_{1}"),
        (r"\pair a{bc}", "(a, bc)"),
        (r"\argmin_x", r"\operatorname*{arg\,min}_x"),
        (r"\vec x", r"\vec{\mathbf x}"),
        (r"\abs*{x}", r"\left\lvert x\right\rvert"),
        (r"\abs[\big]{x}", r"\left\lvert x\right\rvert"),
        (r"\Rightarrow", r"\Rightarrow"),
    ],
)
def test_a_macro_is_replaced_as_tex_would(typed, meant):
    assert read_macros(MACROS, Place("m.tex"), Macros({})).expanded(typed) == meant


def test_macros_images_links_and_everyday_commands_reach_every_format(ae, write, program):
    write(MACROS, "macros.tex")
    write(PNG, "net work.png")
    write(SVG.format('<rect width="9" height="9"/>'), "plane.svg")
    text = [r"$\norm{\vec x} \in \R$", "![The net](net%20work.png)", "![A plane](plane.svg)", *EVERYDAY]
    path = write(problem("\n\n".join([*text, "[notes](https://example.org/a_b#c)"]), "macros: {file: macros.tex}\n"))
    for name in ("k.pdf", "k.html", "k.md", "t.tex"):
        assert (run := ae("key", path, "-o", name)).status == 0, run.err
    page = PdfReader("k.pdf").pages[0]
    assert len(page.images) == 1
    assert "ℝ" in page.extract_text()
    assert [each.get_object()["/A"]["/URI"] for each in page.annotations] == ["https://example.org/a_b#c"]
    html = Path("k.html").read_text("utf-8")
    assert base64.b64encode(PNG).decode() in html
    assert 'href="https://example.org/a_b#c"' in html
    targets = re.findall(r"!\[The net\]\((.*?)\)", Path("k.md").read_text("utf-8"))
    assert [Path(each).read_bytes() for each in targets] == [PNG]
    run = subprocess.run([program("pdflatex"), "-halt-on-error", "-no-shell-escape", "t.tex"], capture_output=True)
    assert run.returncode == 0, run.stdout[-2000:]
    assert len(PdfReader("t.pdf").pages[0].images) == 1


def test_every_symbol_and_accent_is_known_to_latex(ae, write, program):
    words = [*COMMANDS, *OPERATORS, *OPERATORS_WITH_LIMITS]
    formulas = [*(rf"$a \{name} b$" for name in words), *(rf"$\{name}{{x}}$" for name in MARKS)]
    path = write(problem("\n".join(formulas)))
    assert [ae("key", path, "--worksheet", "-o", name).status for name in ("k.pdf", "t.tex")] == [0, 0]
    run = subprocess.run([program("pdflatex"), "-halt-on-error", "-no-shell-escape", "t.tex"], capture_output=True)
    assert run.returncode == 0, run.stdout[-2000:]


@pytest.mark.parametrize(
    "formula, advice",
    [
        (r"\E[x]", "is not known; define it under `macros`"),
        (r"\lamda", "is not known; did you mean `\\lambda`?"),
        (r"\eqref{eq:code}", "give one a `\\tag{1}`"),
        (r"\not x", "needs a relation"),
    ],
)
def test_a_refused_formula_says_what_to_do(refusal, formula, advice):
    assert advice in refusal(problem(f"${formula}$"), "key", "-o", "k.html")


def test_a_macro_may_be_named_as_mathjax_allows():
    assert read_macros(r"\newcommand{iid}{\sim}", Place("m.tex"), Macros({})).expanded(r"x \iid p") == r"x \sim p"


def test_a_formula_between_empty_groups_reaches_the_pdf(ae, write):
    assert ae("key", write(problem("Before ${}98765{}$ and after.")), "-o", "k.pdf").status == 0
    assert "98765" in PdfReader("k.pdf").pages[0].extract_text()


def test_an_array_keeps_its_inner_lines():
    array = read_maths(r"\begin{array}{|cc|c|} \hline 1 & 2 & 3 \\ \hline 4 & 5 & 6 \\ \hline \end{array}")
    assert to_latex(array) == r"\begin{array}{cc|c} 1 & 2 & 3 \\ \hline 4 & 5 & 6 \end{array}"


@pytest.mark.parametrize(
    "text, warning",
    [
        (r"Take $\E[x]$.", "p.yaml:7: warning: no key or worksheet can be written: the mathematics"),
        ("![The net](lost.png)", "there is no file `lost.png`"),
        (r"It is \textbf{not} centred.", "`\\textbf` is outside mathematics"),
        (r"Take $\textbf{x}$, `\emph{y}` and C:\data.", None),
    ],
)
def test_check_warns_of_text_that_will_not_print(ae, write, text, warning):
    run = ae("check", write(problem(text) + "answers: {loss: 2.08}"))
    assert run.status == 0
    assert warning in run.out if warning else "warning" not in run.out


def test_variants_take_their_macros_and_images_with_them(ae, write):
    write(MACROS, "macros.tex")
    write(PNG, "net.png")
    path = write(problem("$\\R$\n\n![The net](net.png)", "macros: {file: macros.tex}\n"))
    assert ae("variants", path, "-n", 2, "--seed", 1, "-o", "class").status == 0
    assert ae("quiz", "class", "-o", "quiz.xml").status == 0
    quiz = Path("quiz.xml").read_text("utf-8")
    assert r"\mathbb R" in quiz
    assert base64.b64encode(PNG).decode() in quiz
    shutil.move("class", "elsewhere")
    for name in (path, "macros.tex", "net.png"):
        Path(name).unlink()
    sheet = document(ae, "elsewhere", "--worksheet")
    assert sheet.count(r"\mathbb R") == 2
    assert sheet.count("![The net]") == 2


@pytest.mark.parametrize("macros", [r"\def\a{\a}", r"\def\a{\b\b}\def\b{\a\a}", r"\def\b#1{\b{#1#1}}\def\a{\b x}"])
def test_a_macro_without_end_is_refused(refusal, macros):
    assert "without end" in refusal(problem(r"$\a$", f"macros: '{macros}'\n"))


@pytest.mark.parametrize("text, more", [("![x](../out.png)", ""), ("x", "macros: {file: ../out.tex}\n")])
def test_nothing_outside_the_course_is_read(refusal, text, more):
    Path("../out.png").write_bytes(PNG)
    Path("../out.tex").write_text(MACROS)
    assert "outside" in refusal(problem(text, more), "key", "-o", "k.html")


@pytest.mark.parametrize(
    "inner",
    [
        "<script>1</script>",
        '<rect onload="1"/>',
        '<image href="../secret.png"/>',
        "<style>@import 'a.css';</style>",
        '<rect fill="url(other.svg#a)"/>',
    ],
)
def test_an_svg_that_runs_or_reads_is_refused(refusal, write, inner):
    write(SVG.format(inner), "a.svg")
    assert "has a script, or reads another file" in refusal(problem("![x](a.svg)"), "key", "-o", "k.html")


def test_a_damaged_image_is_an_error_that_names_it(refusal, write):
    write(PNG[:40], "a.png")
    write(PNG, "sound.png")
    assert refusal(problem("![x](sound.png) ![y](a.png)"), "key", "-o", "k.pdf").startswith("a.png:1: this image is")
