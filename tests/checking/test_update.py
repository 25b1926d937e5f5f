import json

import pytest

GIVEN = "given: {data: [[1, 3], [2, 1]], E: [1, 0], D: [1, 0]}\nanswers:\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  loss: 4  # by hand\n", "  loss: 5  # by hand\n"),
        ("  loss / 3: '1.234'\n", "  loss / 3: '1.667'\n"),
        ("  loss / 3: 1.234...\n", "  loss / 3: 1.666...\n"),
        ("  loss / 3: ~4\n", "  loss / 3: ~2\n"),
        ("  loss / 30: 12.5%\n", "  loss / 30: 16.7%\n"),
        ("  loss / 3000: 1.2e-3\n", "  loss / 3000: 1.7e-03\n"),
        ("  loss / 3: 4/3\n", "  loss / 3: 5/3\n"),
        ("  codes:\n    - 1.0  # first\n    - 7\n", "  codes:\n    - 1.0  # first\n    - 2\n"),
        ("  codes: [1, 2, 3]\n", "  codes: [1, 2]\n"),
    ],
)
def test_only_what_fails_is_rewritten_and_in_its_own_style(ae, write, old, new):
    path = write((GIVEN + old).replace("\n", "\r\n").encode())
    run = ae("check", path, "--update")
    assert path.read_bytes() == (GIVEN + new).replace("\n", "\r\n").encode()
    assert (run.status, "→" in run.out) == (0, True)


def test_an_answer_that_is_an_alias_of_a_given_does_not_change_the_given(ae, write):
    text = b"given: {data: [[1, 3], [2, 1]], E: &e [1, 0], D: [1, 0]}\nanswers:\n  codes: *e\n"
    path = write(text)
    assert ae("check", path, "--update").status == 2
    assert path.read_bytes() == text


def test_an_answer_that_two_parts_share_is_left_alone(ae, write):
    text = (
        GIVEN.replace("answers:", "answers: &a") + "  loss: 5\nparts: {b: {given: {E: [0, 1]}, answers: *a}}"
    ).encode()
    path = write(text)
    assert (ae("check", path, "--update").status, path.read_bytes()) == (2, text)


def test_json_stays_json(ae, write):
    path = write({"given": {"data": [[1, 3], [2, 1]], "E": [1, 0], "D": [1, 0]}, "answers": {"loss/3": 1, "codes": 0}})
    assert ae("check", path, "--update").status == 0
    assert json.loads(path.read_text())["answers"] == {"loss/3": "5/3", "codes": ["1", "2"]}


@pytest.mark.parametrize(
    ("width", "answers", "old", "new"),
    [
        (
            2,
            "{eigenvectors: [[-0.8, -0.6], [0.6, -0.9]], scores: [[-2, -1], [-2, 1], [2, 1], [2, -1]]}",
            "-0.9",
            "-0.8",
        ),
        (1, "{optimum.E: [1.6, 1.2], optimum.D: [0.4, 0.35]}", "0.35", "0.3"),
    ],
)
def test_the_authors_signs_and_scales_stay(ae, write, width, answers, old, new):
    text = f"given: {{data: [[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]], d_z: {width}}}\nanswers: {answers}\n"
    path = write(text.encode())
    assert ae("check", path, "--update").status == 0
    assert path.read_text("utf-8") == text.replace(old, new)
