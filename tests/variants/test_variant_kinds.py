"""A variant never contradicts its own text, and stays the kind of problem that its source is."""

import json
from pathlib import Path

import numpy as np
import pytest

from helpers.common import floats

MODEL = {"data": [[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]], "E": [1, 0], "D": [1, 0]}
"""Its loss is 2.08, and 100/73 after a repair."""
IMAGE = {"given": {"input_shape": [28, 28], "encoder": [{"conv": 1, "kernel": 3, "stride": 2}]}, "find": ["code_shape"]}
STEP = {"given": MODEL | {"learning_rate": 0.25}, "find": ["descent"], "vary": {"learning_rate": [0.1, 0.2]}}
LAYER = {"given": {"data": [1, 2], "encoder": [{"W": [[3, 7]]}]}, "find": ["codes"], "vary": {"encoder": "friendly"}}


@pytest.fixture
def drawn(ae, write):
    """The values at some addresses, in each of four variants."""

    def values(problem, *addresses):
        run = ae("variants", write(problem), "-n", 4, "--seed", 1, "-o", "class")
        assert run.status == 0, run.err
        assert ae("check", "class").status == 0
        lines = ae("solve", "class", "--format", "json", *(f"--find={each}" for each in addresses)).out.splitlines()
        return [[floats(json.loads(line)["results"][each]) for each in addresses] for line in lines]

    return values


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (IMAGE | {"statement": "A 28 by 28 image."}, "`input_shape` (28)"),
        (IMAGE | {"statement": "An image, 28x28."}, "`input_shape` (28)"),
        (IMAGE | {"statement": "It has 784 pixels.", "find": ["compression"]}, "`d_x` (784)"),
        (STEP | {"statement": "The rate is 1/4."}, "`learning_rate` (1/4)"),
        (STEP | {"statement": r"The rate is $\frac{1}{4}$."}, "`learning_rate`"),
        (STEP | {"statement": "The rate is ¼."}, "`learning_rate` (¼)"),
        (LAYER | {"statement": "The weights are 3 and 7."}, "`encoder` (3)"),
        ({"given": MODEL, "find": ["loss"], "ask": {"loss": "Show that it is 2.08."}}, "`loss` (2.08)"),
        ({"given": MODEL, "find": ["repairs[1].loss"], "statement": "It falls to 100/73."}, "(100/73)"),
        (
            {
                "given": MODEL,
                "find": ["loss"],
                "discuss": [{"ask": "Which?", "options": ["2.1", "5"], "answer": "2.1"}],
            },
            "`loss` (2.1)",
        ),
        (
            {"statement": "{{a}}", "let": {"a": 2}, "given": MODEL | {"data": ["a", 1]}, "find": ["loss"]},
            "put `a` under `vary`",
        ),
    ],
)
def test_text_that_would_go_stale_is_refused(refusal, problem, cause):
    assert cause in refusal(problem, "variants", "-n", 4, "--seed", 1, "-o", "class")


def test_a_number_that_does_not_change_may_be_typed_out(drawn):
    assert len(drawn(IMAGE | {"statement": "The kernel is 3 by 3, with stride 2."}, "code_shape")) == 4


def test_the_list_that_the_text_shows_is_the_one_that_is_drawn(drawn):
    problem = {"statement": "{{x}}", "let": {"x": [1, 2]}, "given": MODEL | {"data": "x"}, "find": ["loss"]}
    pairs = drawn(problem, "x", "data")
    assert all(np.array_equal(x, data) for x, data in pairs)
    assert len({tuple(x) for x, _ in pairs}) == 4


def test_probabilities_of_classes_stay_so(drawn):
    given = {"data": [0, 1, 0], "reconstructions": [0.2, 0.5, 0.3]}
    problem = {"conventions": {"error": "cross_entropy"}, "given": given, "find": ["loss"]}
    for target, output in drawn(problem | {"vary": dict.fromkeys(given, "friendly")}, *given):
        assert sorted(target) == [0, 0, 1]
        assert output.sum() == pytest.approx(1)


def test_widths_stay_those_of_an_autoencoder(drawn):
    problem = {"given": {"widths": [20, 8, 3, 8, 20]}, "find": ["parameters"], "vary": {"widths": "friendly"}}
    for (widths,) in drawn(problem, "widths"):
        assert list(widths) == list(widths[::-1])
        assert widths[0] > widths[1] > widths[2]


def test_the_decoder_still_comes_back_to_the_inputs_shape(drawn):
    settings = {"kernel": 3, "stride": 2, "padding": "same"}
    given = {
        "input_shape": [28, 28],
        "encoder": [{"conv": 1, **settings}],
        "decoder": [{"conv_transpose": 1, **settings}],
    }
    for start, end in drawn({"given": given, "find": ["d_z"]}, "input_shape", "output_shape"):
        assert list(start) == list(end)


def test_a_read_only_variant_of_format_1_stays_as_it_is_when_a_student_is_added(ae, write):
    source = write({"given": MODEL, "find": ["loss"]})
    ae("variants", source, "-n", 1, "--seed", 1, "-o", "class")
    issued = Path("class/001-p.yaml")
    issued.write_text(text := issued.read_text().replace("format: 2", "format: 1"))
    issued.chmod(0o444)
    assert ae("variants", source, "-n", 2, "--seed", 1, "-o", "class").status == 0
    assert issued.read_text() == text


def test_a_unit_vector_keeps_its_length(drawn):
    given = MODEL | {"E": [0.6, 0.8], "D": "transpose(E)"}
    for (E,) in drawn({"given": given, "find": ["loss"], "vary": {"E": "friendly"}}, "E"):
        assert np.linalg.norm(E) == pytest.approx(1, abs=1e-5)


def test_a_varied_name_that_is_a_quantity_only_by_chance_is_the_authors(drawn):
    given = {"n": 2, "data": [["n", 1], [1, 3]], "E": [1, 0], "D": [1, 1]}
    found = drawn({"given": given, "find": ["loss"], "vary": {"n": [3, 4, 5, 6, 7]}}, "data")
    assert len({points[0, 0] for (points,) in found} - {2}) == 4


@pytest.mark.parametrize(
    ("given", "vary", "statement"),
    [
        ({"data": [[1, 2], [3, 1]]}, {"data": "friendly"}, "| a | b |\n|--|--|\n| 1 | 2 |\n| 3 | 1 |"),
        ({"d_x": 12, "d_z": 3}, {"d_z": [2, 4, 6]}, "The code has three units."),
    ],
)
def test_numbers_in_a_table_or_in_words_are_seen(ae, write, given, vary, statement):
    find = ["mean"] if "data" in given else ["compression"]
    path = write({"statement": statement, "given": given, "find": find, "vary": vary})
    assert "types out the value" in ae("variants", path, "-n", 2, "--seed", 1, "-o", "class").err


def test_variants_differ_in_more_than_scale(ae, drawn):
    shapes = {tuple(np.round(abs(S) / S.trace(), 4).flat) for (S,) in drawn({"given": MODEL, "find": ["S"]}, "S")}
    assert len(shapes) == 4


def test_an_answer_that_most_share_is_pointed_out(ae, write):
    vary = {"side": {"from": 20, "to": 49}}
    problem = {
        "let": {"side": 30},
        "given": {"d_x": "side"},
        "find": ["d_x", {"big": "floor(side / 20)"}],
        "vary": vary,
    }
    said = ae("variants", write(problem), "-n", 24, "--seed", 1, "-o", "class").out
    sharing = sum("big: 1\n" in path.read_text() for path in Path("class").iterdir())
    assert f"`big` has the same answer for {sharing} of the 24 students" in said


def test_no_slip_lands_on_the_answer(drawn):
    """With a rate of 1, to leave the rate out would be right."""
    problem = STEP | {"find": ["descent[1].D"], "vary": {"learning_rate": [1, 1, 1, 1, 0.15, 0.35, 0.45, 0.75]}}
    assert 1 not in [rate for (rate,) in drawn(problem, "learning_rate")]
