"""Each format, opened by the program that reads it."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from ae_cli.render.maths import symbols

from helpers.common import AE, GIVEN, PROBLEMS

HOSTILE = [r"50% of #1 & a_b", "<script>document.title='ran'</script>", r"\input{x}", '#read("x")', "Café αβ"]
OFFLINE = ["--disable-background-networking", "--disable-quic", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def hostile(write):
    maths = r'$50% of #1 & <script> #read("x") \text{<b> #read("x") 5%}$'
    statement = "\n\n".join([*HOSTILE, maths, "[x](javascript:alert(1))", "```\n\\end{document} ]\n```"])
    return write({"title": HOSTILE[0], "statement": statement, "given": {"data": 1}, "find": ["n"]})


@pytest.fixture
def page(program):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=OFFLINE)
        yield browser.new_page(viewport={"width": 375, "height": 700})
        browser.close()


@pytest.fixture
def compiled(program):
    def text_of(name):
        run = subprocess.run([program("pdflatex"), "-halt-on-error", "-no-shell-escape", name], capture_output=True)
        assert run.returncode == 0, run.stdout[-2000:]
        assert b"Overfull \\hbox" not in run.stdout, run.stdout[-2000:]
        return pdf_text(Path(name).with_suffix(".pdf"))

    return text_of


def pdf_text(path):
    return "".join("".join(page.extract_text().split()) for page in PdfReader(path).pages)


def test_html_in_a_browser_at_the_width_of_a_phone(ae, page):
    ae("key", PROBLEMS, "-o", "key.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("key.html").resolve().as_uri())
    assert len(requests) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    top, bottom = (page.locator("mfrac").first.locator("> *").nth(at).bounding_box() for at in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]
    assert page.get_by_role("img", name="along the bottom").count() >= 1
    assert "1.369863" in "".join(page.locator(".boxed").all_text_contents())


def test_hostile_text_stays_text_in_html(ae, hostile, page):
    ae("key", hostile, "-o", "key.html")
    page.goto(Path("key.html").resolve().as_uri())
    assert all(text in page.inner_text("main") for text in HOSTILE)
    assert page.locator("script, img, b, a").count() == 0


def test_hostile_text_stays_text_in_pdf(ae, hostile):
    ae("key", hostile, "-o", "key.pdf")
    assert all(text.replace(" ", "") in pdf_text("key.pdf") for text in HOSTILE)


def test_hostile_text_stays_text_in_tex(ae, hostile, compiled):
    ae("key", hostile, "-o", "key.tex")
    text = compiled("key.tex")
    assert all(each in text for each in ("50%of#1&", r"\input{x}", "<script>", r"\end{document}", "Answer"))


def test_hostile_text_stays_text_in_markdown(ae, hostile):
    ae("key", hostile, "-o", "key.md")
    html = MarkdownIt("commonmark").render(Path("key.md").read_text("utf-8"))
    assert "&lt;script&gt;" in html
    assert not re.search("<(script|img|b)>?[ >]", html)


@pytest.mark.parametrize("maths", [r"\input{x}", r"\frac{1}", r"\def\a{\a}\a", r"\left( x", r"\text{\input{x}}"])
def test_mathematics_that_cannot_be_rendered_is_an_error_with_its_line(refusal, maths):
    problem = f"{GIVEN}find: [loss]\nstatement: |\n  Fine.\n  Here is ${maths}$.\n"
    assert refusal(problem, "key", "-o", "key.pdf").startswith("p.yaml:8:")


def test_all_mathematics_that_is_accepted_compiles(ae, write, compiled):
    pieces = [f"a \\{name} b" for name in (*symbols.COMMANDS, *symbols.SPACES, *symbols.OPERATORS)]
    pieces += [f"\\{name}{{A}}_1^2" for name in (*symbols.MARKS, *symbols.FONTS, "boxed", "sqrt[3]", "operatorname")]
    pieces += [
        f"\\begin{{{name}}}{'{c}' * (name == 'array')} 1 \\\\ 2 \\end{{{name}}}" for name in symbols.ENVIRONMENTS
    ]
    pieces += [r"\max_i \binom{n}{k} \overset{!}{=} \left\langle x' \right|"]
    path = write({"statement": " ".join(f"${each}$," for each in pieces), "given": {"data": 1}, "find": ["n"]})
    assert [ae("key", path, "-o", name).status for name in ("a.pdf", "a.html", "a.md", "b.tex")] == [0] * 4
    assert "Answer" in compiled("b.tex")


@pytest.mark.parametrize("options", [[], ["--worksheet"]])
def test_the_tex_of_every_bundled_problem_compiles(ae, compiled, options):
    ae("key", PROBLEMS, "-o", "all.tex", *options)
    assert ("1.369863" in compiled("all.tex")) == (not options)


@pytest.mark.parametrize("name", ["key.pdf", "key.html"])
def test_the_same_input_gives_the_same_bytes(name):
    def written(hash_seed):
        command = [
            *AE,
            "key",
            PROBLEMS / "i12-b01.yaml",
            PROBLEMS / "training" / "gradient-in-symbols.yaml",
            "-o",
            name,
        ]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": hash_seed})
        return Path(name).read_bytes()

    assert written("1") == written("2")
