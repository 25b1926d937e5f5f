"""Problem files as people type and save them."""

import pytest

from helpers.common import GIVEN

CLEAN = GIVEN + "conventions:\n  points: sum\nfind: [loss, 'repairs[1].D']\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        "---\n# a comment\n" + CLEAN + "...\n",
        CLEAN.replace("given", "Given").replace("points: sum", "POINTS: Sum").replace("data", "Data"),
        CLEAN.replace("[[1, 2], [2.2, 0.4]", "[(1, 2), (11/5, .4)"),
        CLEAN.replace("-2.2", "−2.2").replace("0.4]", "4e-1]"),
        CLEAN.replace("E: [1, 0]", "E: [max(1, 0), '0']"),
        CLEAN.replace("E: [1, 0]\n  D: [1, 0]", "E: &start [1, 0]\n  D: *start"),
        CLEAN.replace("'", ""),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("  E: [1, 0]\n", "  <<: [{E: [1, 0], D: [9, 9]}, {E: [8, 8]}]\n"),
        "title: null\n" + CLEAN.replace("  points", "  clamp: null\n  points").replace("  E", "  noise: ~\n  E"),
        CLEAN.replace("E: [1, 0]", "encoder: [{W: [[1, 0]], b: null, activation: null}]"),
    ],
)
def test_messy_files_read_as_clean_ones(solve, text):
    results = solve(text.encode())
    assert results["loss"]["exact"] == "208/25"
    assert results["repairs[1].D"]["exact"] == ["1", "36/73"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("- 1\n- 2", 1, "key: value"),
        ("format: 3\nnew_key: 1", 1, "format `3`"),
        (GIVEN + "fnid: [loss]", 5, "did you mean `find`"),
        (GIVEN + "  nosie: 0.1\nfind: [loss]", 5, "did you mean `noise`"),
        (GIVEN + "  points: sum\nfind: [loss]", 5, "under `conventions`"),
        (GIVEN + "  E: [0, 1]\nfind: [loss]", 5, "line 3"),
        (GIVEN + "find: [los]", 5, "did you mean `loss`"),
        (GIVEN + "find: [e]", 5, "exp(1)"),
        (GIVEN + "conventions: {points: total}\nfind: [loss]", 5, "`mean` or `sum`"),
        (GIVEN + "parts:\n  main: {find: [loss]}", 6, "cannot be called"),
        (GIVEN + "statement: The loss is {{loss}}.\nfind: [loss]", 5, "not a given"),
        (GIVEN, 1, "nothing is asked"),
        ("given:\n  data: [1,5, 2,25]\nfind: [n]", 2, "decimal comma"),
        ("given:\n  data:\n    - [1, 2]\n    - [3]\nfind: [n]", 4, "same length"),
        ("given:\n  data:\nfind: [n]", 2, "missing"),
        ('title: "$\\theta$"', 1, "single quotes"),
        ('title: "The slope\n  $\\nabla L$"', 2, "single quotes"),
        ('title: "$\\bar x$"', 1, "single quotes"),
        ('title: "$$\\rm x$$"', 1, "single quotes"),
        ("given:\n  count: 1,250,992\nfind: [count]", 2, "1250992"),
        ("given:\n  data: [1, null]\nfind: [n]", 2, "missing"),
        (GIVEN + "answers: {loss: null}", 5, "missing"),
        (GIVEN + "  <<: 3\nfind: [loss]", 5, "merges"),
        ("given:\n\tdata: 1\nfind: [n]", 2, "tabs"),
        ("given:\n  a: b\n  b: a\nfind: [a]", 2, "circular"),
        ("given:\n  data: [1, 2]\nfind: [loss]", 3, "add"),
    ],
)
def test_errors_have_the_line_and_the_cause(refusal, text, line, cause):
    message = refusal(text)
    assert message.startswith(f"p.yaml:{line}:")
    assert cause in message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_refused_with_the_mend(refusal, encoding):
    assert "save it with the encoding UTF-8" in refusal(("title: Café\n" + CLEAN).encode(encoding))


def test_a_rounded_given_gives_way_to_the_exact_value(solve):
    results = solve(GIVEN + "  best_decoder: [1, 0.49]\nfind: ['repairs[1].loss']")
    assert results["repairs[1].loss"]["exact"] == "100/73"


def test_null_keeps_a_part_from_inheriting(ae, solve, write):
    problem = GIVEN + "  noise: 1\nparts: {noisy: {find: [loss]}, clean: {given: {noise: null}, find: [loss]}}"
    assert [result["exact"] for result in solve(problem).values()] == ["77/25", "52/25"]
    assert ae("variants", write(problem), "-n", 1, "--seed", 1, "-o", "class").status == 0
    assert ae("check", "class").status == 0


def test_escapes_that_are_meant_are_kept(ae, write):
    path = write({"statement": "It costs $5.\nnext, $\\theta$ and\n\tabout $x$.", "given": {"data": 1}, "find": ["n"]})
    assert "next, θ and" in ae("solve", path, "--explain").out


def test_a_lost_backslash_between_escaped_brackets_is_refused(refusal):
    assert "single quotes" in refusal('statement: "\\\\(\\nu\\\\)"\n' + GIVEN + "find: [n]")
