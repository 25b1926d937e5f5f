"""Right answers are paid however they are typed, and wrong ones are not. Each value is spelt here from its fraction."""

import csv
import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from helpers.common import GIVEN

ANY_NUMBER = r"""
    @d@ | @d@. | +@d@ | @p@/@q@ | @p@ / @q@ | @p@÷@q@ | (@p@)/(@q@) | @p@⁄@q@ | @comma@ | @braced@ | @raised@
    \frac{@p@}{@q@} | $\dfrac{@p@}{@q@}$ | \(\tfrac{@p@}{@q@}\) | {@p@ \over @q@} | @p@ \div @q@
    \frac{\sqrt{@square@}}{@q@} | \sqrt{\frac{@square@}{@q@^2}} | @p@ \cdot @q@^{-1} | \boxed{@d@}
    L = \frac{@p@}{@q@} \approx @d@ | \mathcal{L}_1 = @d@ | @d@\,\text{units} | \text{loss} = @d@
    The loss is $\frac{@p@}{@q@}$. | @p@/@q@ or @d@ | @p@/@q@ = @d@ | about @d@ | ≈ @d@ | ~@d@ | @d@ (3 d.p.)
    @w@ @r@/@q@ | @w@\frac{@r@}{@q@} | @w@ \frac{@r@}{@q@} | @w@ + @r@/@q@ | @d@e0 | @d@ \times 10^{0}
    \left(\frac{@p@}{@q@}\right) | e^{\ln @d@} | \log_2 2^{1} \cdot @d@ | np.sqrt(@square@)/@q@
"""
ANY_VECTOR = r"""
    (@a@, @b@) | [@a@ @b@] | @a@; @b@ | <@a@, @b@> | (@a@, @b@)^T | (@a@, @b@)ᵀ | [@a@, @b@]' | [@a@, @b@].T
    \left(@a@, \frac{@p@}{@q@}\right)^\top | \binom{@a@}{@b@} | \langle @a@, @b@ \rangle | x = @a@, y = @b@
    \begin{pmatrix} @a@ \\ @b@ \end{pmatrix} | \begin{bmatrix} @a@ & @b@ \end{bmatrix}^{T} | @a@⏎@b@
    \left[\begin{array}{c} @a@ \\ \frac{@p@}{@q@} \end{array}\right] | \frac{1}{@q@}(@q@, @p@) | (@q@, @p@)/@q@
    D_1 = (@a@,\ @b@)^{\mathsf{T}} | d1 = @a@⏎d2 = @b@ | @a@ and @b@ | \{@a@, @b@\}
"""
ANY_MATRIX = r"""
    [@a@ @b@; @c@ @d@] | [[@a@, @b@], [@c@, @d@]] | @a@, @b@⏎@c@, @d@ | [@a@ @c@; @b@ @d@]' | [[@a@, @c@], [@b@, @d@]]^T
    \begin{pmatrix}@a@&@b@\\@c@&@d@\end{pmatrix} | \begin{bmatrix}⏎@a@ & @b@ \\⏎@c@ & @d@⏎\end{bmatrix}
    \begin{pmatrix}@a@&@c@\\@b@&@d@\end{pmatrix}^\top | \frac{2}{2}\begin{pmatrix}@a@&@b@\\@c@&@d@\end{pmatrix}
    \left(\begin{array}{cc}@a@&@b@\\@c@&@d@\end{array}\right) | {{@a@, @b@}, {@c@, @d@}} | (@a@, @b@), (@c@, @d@)
"""


def spelt(forms, pieces):
    filled = re.sub(r"@(\w+)@", lambda match: str(pieces[match[1]]), forms.strip())
    return [each.replace("⏎", "\n") for each in re.split(r" \| |\n +", filled)]


def of_a_number(value):
    p, q, decimal = value.numerator, value.denominator, f"{float(value):.3f}"
    marks = {name: decimal.replace(".", point) for name, point in (("comma", ","), ("braced", "{,}"), ("raised", "·"))}
    return {"p": p, "q": q, "d": decimal, "w": p // q, "r": p % q, "square": p * p, **marks}


def of_a_vector(second):
    return {"a": 1, "b": f"{float(second):.3f}", "p": second.numerator, "q": second.denominator}


@pytest.fixture
def verdicts(ae, write):
    def by_answer(problem, address, answers):
        with Path("r.csv").open("w", newline="", encoding="utf-8") as sheet:
            csv.writer(sheet).writerows([["student", address], *([f"s{at}", each] for at, each in enumerate(answers))])
        run = ae("mark", write(f"{problem}find: ['{address}']"), "r.csv", "--format", "json")
        students = json.loads(run.out)["students"]
        return {each: students[f"s{at}"]["answers"][address]["verdict"] for at, each in enumerate(answers)}

    return by_answer


@pytest.mark.parametrize(
    ("address", "forms", "right", "wrong"),
    [
        ("loss", ANY_NUMBER, of_a_number(Fraction(52, 25)), of_a_number(Fraction(77, 25))),
        ("repairs[1].loss", ANY_NUMBER, of_a_number(Fraction(100, 73)), of_a_number(Fraction(173, 73))),
        ("repairs[1].D", ANY_VECTOR, of_a_vector(Fraction(36, 73)), of_a_vector(Fraction(46, 73))),
        ("map", ANY_MATRIX, {"a": 1, "b": 0, "c": 0.5, "d": 0}, {"a": 1, "b": 0.5, "c": 0, "d": 0}),
    ],
)
def test_every_spelling_is_read(verdicts, address, forms, right, wrong):
    problem = GIVEN.replace("D: [1, 0]", "D: [1, 0.5]") if address == "map" else GIVEN
    found = verdicts(problem, address, spelt(forms, right))
    # Where a comma has three digits after it, the answer may be a thousand times as much.
    assert {answer for answer, verdict in found.items() if verdict != "correct"} <= {
        right.get("comma"),
        right.get("braced"),
    }
    assert "wrong" not in found.values()
    assert "correct" not in verdicts(problem, address, spelt(forms, wrong)).values()


THIRDS = "given: {data: [[0, 2], [0, 2], [1, 0]], E: [1, 0], D: [1, 0]}\n"
BITS = "conventions: {error: bce, log: 2}\ngiven: {data: 1, reconstructions: 0.3}\n"
FLATTENED = "conventions: {layout: hwc}\ngiven: {input_shape: [12, 12, 3], encoder: [{conv: 13, kernel: 3}, flatten]}\n"
NATS = BITS.replace("log: 2", "log: e")


@pytest.mark.parametrize(
    ("problem", "address", "right", "not_right"),
    [
        (THIRDS, "loss", [r"2\frac23", "2⅔", "2 ⅔", r"2.\overline{6}", "4(2/3)"], [r"4\frac{2}{3}", "4⅔", "4 2/3"]),
        (BITS, "loss", ["-log(0.3)", "-log₂ 0.3", r"-\log_{2}(0.3)", "log_2(10/3)"], ["-ln 0.3", "-np.log(0.3)"]),
        (NATS, "loss", ["-log(0.3)", r"\ln\frac{10}{3}", "‐log_e(0.3)"], ["-log_2(0.3)", r"-\log_{10} 0.3"]),
        (GIVEN, "eigenvectors[1]", ["±(0.8, 0.6)"], ["±(0.6, 0.8)"]),
        (FLATTENED, "layers[2].shape", ["(None, 1300)", "10x10x13=1300", "1.300"], ["(None, 130)", "1.30"]),
        (FLATTENED, "layers[1].parameters", ["3x3x3x13+13 = 364"], ["3x3x3x13", "3.640"]),
        (GIVEN, "eigenvectors[2]", ["[0.6 - 0.8]"], ["[0.8 - 0.6]"]),
        (GIVEN, "best_decoder", [], ["±(1, 0.493)"]),
        ("symbols: [x, w]\ngiven: {data: x, E: w}\n", "codes", [r"w\mathbf{x}"], [r"w\hat{x}"]),
        (
            GIVEN,
            "loss",
            ["2.08 (2 + 0.08)", r"\frac{\partial J}{\partial w} = 2.08"],
            ["2.08 or 2.5", "2.08 or 2.1", "2 or 2.08 or 3"],
        ),
        (GIVEN, "explained[1]", [r"80\%", "80 per cent", "80 %"], ["80", "0.8 percent"]),
        (GIVEN, "eigenvalues", ["λ = 4 or 1", "λ=1 or λ=4", r"\lambda_1=4,\ \lambda_2=1"], ["4 or 1 or 2", "4 or 2"]),
        (
            GIVEN,
            "eigenvectors",
            ["[[0.8, -0.6], [0.6, 0.8]]", r"\frac15\begin{pmatrix}4&-3\\3&4\end{pmatrix}", "(0.8,0.6)^T, (-0.6,0.8)^T"],
            ["v1 = (0.8, -0.6), v2 = (0.6, 0.8)", "(0.8, -0.6), (0.6, 0.8)", "[[0.6, 0.8], [-0.8, 0.6]]"],
        ),
    ],
)
def test_what_needs_the_question_to_be_read(verdicts, problem, address, right, not_right):
    found = verdicts(problem, address, [*right, *not_right])
    assert [answer for answer, verdict in found.items() if verdict == "correct"] == right
