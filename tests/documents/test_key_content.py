"""What a key and a worksheet say."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from ae_cli.autoencoder.data.points import data
from ae_cli.formula import syntax, values
from ae_cli.numeric.precision import proved
from ae_cli.problem.load import load
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import InputError

from helpers.common import BUNDLED, GIVEN
from helpers.keys import assert_steps_are_true, document, in_full


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_the_numbers_put_in_give_each_stated_result(path):
    assert proved(assert_steps_are_true, path)


@pytest.mark.parametrize("divisor", ["n", "n-1", "1"])
@pytest.mark.parametrize("points", ["mean", "sum"])
def test_the_working_of_linear_problems_is_true(write, divisor, points):
    rules = {"divisor": divisor, "points": points, "entries": "mean", "factor": 0.5, "centre": True}
    given = {"data": [[1, 2, 0], [3, 1, 1], [0, 0, 2], [1, 5, 1]], "E": [1, 0, 1], "D": [1, 1, 0]}
    noisy = {"given": {"noise": 0.5, "weight_decay": 0.1}, "find": ["optimum.objective", "grad_E", "grad_D"]}
    problem = {"conventions": rules, "given": given, "find": ["repairs", "limit", "scores"], "parts": {"noisy": noisy}}
    assert proved(assert_steps_are_true, write(problem))


def numbers_in(text):
    return set(re.findall(r"\d+(?:\.\d+)?", text))


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_no_worksheet_has_an_answer(ae, path):
    """Every number on it is typed among the file's givens or its text for students, or is a small count."""
    sheet, problem = document(ae, path, "--worksheet"), load(path)
    sources = [syntax.source(given.node) for setup in problem.setups.values() for given in setup.givens.values()]
    sources += [prose.text for part in problem.parts for prose in part.shown_to_students()]
    sources += [problem.id, "0.0000001", "0.00001", "150 rows", f"{7 * 7 * 8} units"]
    with suppress(InputError):
        sources.append(values.as_text(proved(data, Solution(problem).graph.scope(""))))
    unlabelled = re.sub(r"\b\d+\. |\d+ marks|[Ll]ayer \d+|_\{?\d+", "", sheet)
    assert numbers_in(unlabelled) - numbers_in(" ".join(sources)) <= set("01234")
    assert not re.search(r"\\approx|\.svg|# (Solution|Answer|Check|Remarks)", sheet)
    for part in problem.parts:
        secrets = [
            part.remarks,
            *(each.solution for each in part.posed),
            part.solution,
            part.title if part.name else None,
        ]
        assert not any(prose.text[:30] in sheet for prose in filter(None, secrets))


def test_a_worksheet_shows_formulas_without_their_values(ae, write):
    sheet = document(
        ae,
        write("""
            statement: Start from {{E}}, with {{d_x}} entries.
            given: {S: [[2.92, 1.44], [1.44, 2.08]], E: "eigenvectors[2]", D: transpose(E), d_x: 2}
            parts:
              unstable: {title: A trap, find: [eigenvectors, limit.kind]}
        """),
        "--worksheet",
    )
    assert "Start from $`u_2`$" in sheet
    assert "(i)" in sheet
    assert not re.search(r"0\.6|0\.8|\\frac|(?i:unstable|trap)", sheet)


@pytest.mark.parametrize(
    ("given", "find", "sentence"),
    [
        ({"S": [[4, 0], [0, 1]], "E": [0, 1]}, "limit.kind", "any nudge"),
        ({"S": [[1, 0], [0, 1]], "d_z": 1}, "optimum", "falls in a tie"),
        ({"S": [[1, 0], [0, 0]], "E": [0, 1]}, "best_decoder", "pseudo-inverse picks the smallest"),
        ({"S": [[4, 0], [0, 1]], "d_z": 3}, "optimum", "can copy every point"),
    ],
)
def test_sentences_follow_the_facts(ae, write, given, find, sentence):
    assert sentence in document(ae, write({"given": given, "find": [find]}), "--detail", "full")
    assert sentence not in document(ae, write(GIVEN + f"find: [{find}]"), "--detail", "full")


def test_parts_that_the_author_lettered_keep_their_letters(ae, write):
    sheet = document(ae, write(GIVEN + "find: [n]\nparts: {a: {find: [codes]}, b: {find: [loss]}}"), "--worksheet")
    assert re.findall(r"\([ab]\)|(?<=Find the )\w+", sheet) == ["number", "(a)", "codes", "(b)", "loss"]


def test_only_what_is_asked_is_worked(ae, write):
    key = document(ae, write(GIVEN + "find: [codes]"))
    assert "Find the codes" in key
    assert not re.search("loss|eigen|residual", key)


def test_long_descents_and_large_data_stay_short(ae, write):
    np.savetxt("d.csv", np.random.default_rng(0).integers(0, 9, (500, 12)), "%d", ",")
    large = {"conventions": {"centre": True}, "given": {"data": {"file": "d.csv"}, "E": [1] * 12, "D": [0.1] * 12}}
    for problem in (
        large | {"find": ["codes", "repairs"]},
        GIVEN + "  learning_rate: 0.01\n  descent_steps: 300\nfind: [descent]",
    ):
        assert len(document(ae, write(problem)).splitlines()) < 400


def test_no_key_from_failing_answers_or_over_a_problem(ae, write):
    assert ae("key", write(GIVEN + "answers: {loss: 2.09}"), "-o", "key.pdf").status == 1
    assert not Path("key.pdf").exists()
    path = write(GIVEN + "find: [loss]")
    Path("link.md").symlink_to(path)
    assert [ae("key", path, "-o", name).status for name in (path, "link.md")] == [2, 2]
    assert path.read_text().startswith("given")


def test_folders_go_in_natural_order_and_split(ae, write):
    for name in ("ex10", "ex2"):
        write(GIVEN + f"title: {name}\nfind: [loss]", f"week/{name}.yaml")
    assert re.findall(r"Problem [12]: (\w+)", document(ae, "week", "--answers-only")) == ["ex2", "ex10"]
    ae("key", "week", "--split", "-o", "out/key.html")
    assert {path.name for path in Path("out").iterdir()} == {"key-ex2.html", "key-ex10.html"}


@pytest.mark.parametrize(("length", "is_drawn"), [(12, True), ("T", False)])
def test_the_shapes_of_a_sequence_are_drawn_only_at_a_known_length(ae, write, length, is_drawn):
    given = {"input_shape": [length, 4], "encoder": [{"conv1d": 8, "kernel": 3}]}
    problem = {"format": 2, "conventions": {"layout": "hwc"}, "given": given, "find": ["summary"]}
    key = document(ae, write(problem if is_drawn else problem | {"symbols": {"T": "whole"}}))
    assert ("a sequence, taller with its length" in key) == (".svg" in key) == is_drawn


@pytest.mark.parametrize("draw", [{}, {"epsilon": 1}])
def test_a_likelihood_is_written_as_an_expectation_where_there_is_no_draw(ae, write, draw):
    given = {"data": [3, 1], "D": [2, 1], "decoder_variance": 1, "mu": 1, "variance": 0.25} | draw
    key = document(ae, write({"given": given, "find": ["log_likelihood", "elbo"]}))
    assert key.count(r"\log p(x") == 3
    assert key.count(r"\mathbb E") == (0 if draw else 3)


def test_a_key_has_one_figure_unless_it_is_in_full(ae, write):
    path = write(GIVEN + "find: [codes, loss, repairs, limit]")
    assert [document(ae, path, "--detail", each).count(".svg") for each in ("brief", "normal", "full")] == [0, 1, 3]


@pytest.mark.parametrize(
    ("conventions", "word"),
    [
        ({"centre": True}, "variance"),
        ({"centre": False}, "mean square"),
        ({"centre": True, "divisor": 1}, "sum of squares"),
    ],
)
def test_an_eigenvalue_is_called_a_variance_only_where_it_is_one(ae, write, conventions, word):
    problem = {"conventions": conventions, "given": {"data": [[2, 2], [-1, 1], [0, 1]]}}
    said = in_full(ae, write(problem | {"find": ["eigenvalues", "explained"]}))
    assert f"is the {word} of the points" in said
    assert ("variance" in said) == (word == "variance")


def test_no_model_is_said_to_copy_its_input_for_its_width_alone(ae, write):
    given = {"data": [[1, 2], [3, 1]], "encoder": [{"W": [[1, 0], [0, 1]]}, {"codebook": [[0, 0], [1, 1]]}]}
    assert "copy" not in ae("solve", write({"given": given, "find": ["bottleneck"]}), "--explain").out


@pytest.mark.parametrize(("last", "is_worked"), [(2, True), (3, False)])
def test_two_steps_of_descent_are_both_worked(ae, write, last, is_worked):
    """By hand, step 1 gives E = (0.525, 0.55) and D = (0.85, 0.875), so the second residual starts with −0.38125."""
    given = {"data": [1, 2], "E": [0.5, 0.5], "D": [1, 0.5], "learning_rate": 0.1}
    path = write({"given": given, "find": [f"descent[{last}].D", f"descent[{last}].loss"]})
    assert ("-0.38125" in document(ae, path)) == is_worked
    assert proved(assert_steps_are_true, path)
