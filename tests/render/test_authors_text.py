"""The author's text reaches the page as it was meant."""

import re

import pytest

from ae_cli.render.document import Equation, InlineMaths, Paragraph, Table, Verbatim
from ae_cli.render.markup import blocks_of
from ae_cli.render.maths.to_text import to_text
from ae_cli.support.errors import InputError, Place

from helpers.keys import document


def spelled(spans):
    def one(span):
        if isinstance(span, InlineMaths):
            return f"‹{to_text(span.maths)}›"
        return f"«{span.text}»" if span.italic or span.bold else span.text

    return "".join(map(one, spans)).strip()


def page(text):
    """‹Mathematics›, «emphasis», ⟦displayed mathematics⟧."""
    pieces = []
    for block in blocks_of(text, Place("p.yaml")):
        if isinstance(block, Paragraph):
            pieces.append(spelled(block.text))
        elif isinstance(block, Equation):
            pieces.append(f"⟦{to_text(block.pieces[0])}⟧")
        elif isinstance(block, Table):
            pieces += [spelled(cell) for row in block.rows for cell in row]
        else:
            assert isinstance(block, Verbatim)
            pieces.append(block.text)
    return " ".join(pieces)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"28$\times$28 and $z$", "28‹×›28 and ‹z›"),
        (r"$3\times$3, $2$x and $2x$", "‹3 ×›3, ‹2›x and ‹2x›"),
        ("$5 and $6", "$5 and $6"),
        ("from $5-$10, or $5/$6", "from $5-$10, or $5/$6"),
        (r"It costs $5, and $\alpha$ is small.", "It costs $5, and ‹α› is small."),
        ("Let $x$ cost $5 and $y$ cost $6.", "Let ‹x› cost $5 and ‹y› cost $6."),
        (r"Pay $5 for 28$\times$28.", "Pay $5 for 28‹×›28."),
        ("$3.50 ($x$ units)", "$3.50 (‹x› units)"),
        ("5$ or 6$, for $x$", "5$ or 6$, for ‹x›"),
        ("$ x $ and $2 + y $.", "‹x› and ‹2 + y›."),
        (r"\$x\$ and `$` and `$y$`", "$x$ and $ and $y$"),
        (r"\(a\) is \[ b \] so", "‹a› is ⟦b⟧ so"),
        ("So\n\\begin{equation}\na\n- b\n\\end{equation}\nholds", "So ⟦a − b⟧ holds"),
        ("$$\na\n\n+ b\n$$", "⟦a + b⟧"),
        ("a | b\n-|-\n$|x|$ | 2", "‹|x|› 2"),
        ("2*3*0.01, a*b*c, (a+b)*(c)*d and 2**3**4", "2*3*0.01, a*b*c, (a+b)*(c)*d and 2**3**4"),
        ("2*$x$*3 and $a$*$b$*$c$", "2*‹x›*3 and ‹a›*‹b›*‹c›"),
        ("w₁*x₁*2, 2*‖W‖*3, σ′*w*x, 3!*2!*4, |a|*|b|*|c|", "w₁*x₁*2, 2*‖W‖*3, σ′*w*x, 3!*2!*4, |a|*|b|*|c|"),
        ("W*x + b*y, or 2*-3*.5", "W*x + b*y, or 2*-3*.5"),
        ("the *k*th, *about 2*3* and **bold**", "the «k»th, «about 2*3» and «bold»"),
        ("{x}_i + y_{j}", "{x}_i + y_{j}"),
        ("[1]: Fisher", "[1]: Fisher"),
        (r"$\text{if $x>0$, \(y\)}$ then", "‹if x > 0, y› then"),
        ("$$a % first\n+ b$$ $c % a remark$", "⟦a + b⟧ ‹c›"),
        (r"$50% + 5\%$ $p %$", "‹50% + 5%› ‹p%›"),
        (r"$\bigg. f \bigg|_0 \big< u \big>$", "‹f|₀⟨u⟩›"),
        (r"$\begin{aligned}[t] a \\[-2pt] b \end{aligned}$", "‹a; b›"),
    ],
)
def test_text(text, shown):
    assert page(text) == shown


def test_a_comment_may_not_hide_mathematics():
    with pytest.raises(InputError, match="comment"):
        page("$10 % 3 = 1$")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("${{neg}}^2$", "(−4)²"),
        ("{{neg}}² and {{neg}}^2", "(−4)² and (−4)^2"),
        ("${{{neg}}}^2$", "(−4)²"),
        (r"$\mathbf{{{neg}}}^2$", "(−4)²"),
        (r"$\frac{{neg}}{{pos}}$", "−4/3"),
        ("2{{pos}} and 1/{{third}}", "2(3) and 1/(1/3)"),
        ("${{pos}}^2$", "3²"),
        ("${{third}}^2$", "(1/3)²"),
        ("$x - {{neg}}$", "x − (−4)"),
        ("$x + {{neg}}$", "x + (−4)"),
        ("$x = {{neg}} + 1$", "x = −4 + 1"),
        ("$2{{pos}}$", "2(3)"),
        ("${{pos}}{{pos}}$", "3(3)"),
        ("$w{{neg}}$", "w(−4)"),
        ("${{neg}}w$", "−4w"),
        (r"$2 \cdot {{neg}}$", "2 ⋅ (−4)"),
        ("${{sum}}w$", "(1 + √2)w"),
        ("$1 - {{sum}}$", "1 − (1 + √2)"),
        ("$1 + {{sum}}$", "1 + 1 + √2"),
        ("$1/{{third}}$", "1/(1/3)"),
        ("$x^{{neg}}$", "x⁻⁴"),
        (r"$\text{rate {{third}}}$", "rate 1/3"),
        ("5 - {{neg}}, but it is {{neg}}", "5 - (−4), but it is −4"),
        ("${{pos}} and ${{pos}}", "$3 and $3"),
    ],
)
def test_a_value_is_bracketed_where_it_needs_it(ae, write, text, shown):
    given = {"neg": -4, "pos": 3, "third": "1/3", "sum": "1 + sqrt(2)", "data": ["neg", "pos", "third", "sum"]}
    explained = ae("solve", write({"statement": text, "given": given, "find": ["n"]}), "--explain").out
    assert explained.split("\n", 1)[1].split("Given")[0].strip() == shown


def test_a_title_in_the_terminal_is_bracketed_too(ae, write):
    assert "Find (-4)^2" in ae("solve", write({"title": "Find {{data}}^2", "given": {"data": -4}, "find": ["n"]})).out


def table(rows, columns, start):
    return [[start + row * columns + column for column in range(columns)] for row in range(rows)]


@pytest.mark.parametrize("name", ["sheet.md", "sheet.pdf", "sheet.tex"])
def test_a_worksheet_has_every_typed_number(ae, write, name):
    given = {
        "data": table(14, 45, 10_000),
        "encoder": [{"W": table(13, 45, 20_000), "b": table(1, 13, 30_000)[0]}],
        "extra": table(1, 30, 40_000)[0],
    }
    path = write({"statement": "Take {{data}} and {{extra}}.", "given": given, "find": ["codes"]})
    assert ae("key", path, "--worksheet", "-o", name).status == 0
    sheet = document(ae, path, "--worksheet")
    typed = {*range(10_000, 10_630), *range(20_000, 20_585), *range(30_000, 30_013), *range(40_000, 40_030)}
    assert set(map(int, re.findall(r"\d{5}", sheet))) == typed
    assert "dots" not in sheet
