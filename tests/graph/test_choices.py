"""A free choice is made once, and all that follows is judged by it."""

import pytest

from helpers.common import GIVEN

CROSS = {"data": [[2, 1], [-2, -1], [1, 2], [-1, -2]], "d_z": 1, "new_data": [1, 1]}
"""The first eigenvector is ±(1, 1)/√2."""
ROUND = {"data": [[5, 0], [-5, 0], [0, 5], [0, -5]], "d_z": 1, "new_data": [5, 0]}
"""Every direction is an eigenvector. The answers below take (0.6, 0.8)."""
UP, DOWN = [2.121, -2.121, 2.121, -2.121], [-2.121, 2.121, -2.121, 2.121]
ALONG = [[1.8, 2.4], [-1.8, -2.4], [2.4, 3.2], [-2.4, -3.2]]


@pytest.mark.parametrize(
    ("given", "answers"),
    [
        (CROSS, {"eigenvectors[1]": [-0.707, -0.707], "scores": DOWN, "new.scores": -1.414}),
        (CROSS, {"scores": DOWN, "whitened": [-1, 1, -1, 1], "left_vectors[1]": [-0.5, 0.5, -0.5, 0.5]}),
        (CROSS | {"E": "eigenvectors[1]"}, {"eigenvectors[1]": [-0.707, -0.707], "codes": DOWN}),
        (CROSS, {"eigenvectors[1]": [-0.707, -0.707], "optimum.E": [0.707, 0.707], "optimum.codes": UP}),
        (CROSS, {"optimum.E": [1, 1], "optimum.D": [0.5, 0.5], "optimum.codes": [3, -3, 3, -3], "new.codes": 2}),
        (CROSS, {"optimum.codes": [3, -3, 3, -3], "new.codes": 2}),
        (CROSS | {"E": [1, 0]}, {"limit.direction": [2, 2], "sum(limit.direction)": 1.414}),
        (ROUND, {"eigenvectors[1]": [0.6, 0.8], "scores": [3, -3, 4, -4], "new.scores": 3, "new.errors": 16}),
        (ROUND, {"scores": [3, -3, 4, -4], "new.scores": 3, "optimum.reconstructions": ALONG}),
        (ROUND, {"new.scores": 3, "new.errors": 16}),
        (ROUND, {"optimum.map": [[0.36, 0.48], [0.48, 0.64]], "optimum.reconstructions": ALONG, "new.errors": 16}),
        (ROUND, {"optimum.reconstructions": ALONG, "new.reconstructions": [1.8, 2.4]}),
        (ROUND, {"optimum.E": [0.447, 0.894], "optimum.map": [[0.2, 0.4], [0.4, 0.8]]}),
        (ROUND, {"eigenvectors": [[0.707, 0.707], [-0.707, 0.707]], "scores": [3.536, -3.536, 3.536, -3.536]}),
    ],
)
def test_what_follows_from_one_choice_holds(ae, write, given, answers):
    run = ae("check", write({"format": 2, "given": given, "answers": answers}))
    assert run.status == 0, run.out


@pytest.mark.parametrize(
    ("given", "answers"),
    [
        (CROSS, {"eigenvectors[1]": [0.707, 0.707], "scores": DOWN}),
        (CROSS, {"scores": DOWN, "new.scores": 1.414}),
        (CROSS, {"scores": DOWN, "whitened": [1, -1, 1, -1]}),
        (CROSS | {"E": "eigenvectors[1]"}, {"eigenvectors[1]": [-0.707, -0.707], "codes": UP}),
        (CROSS | {"eigenvectors": [[0.707, 0.707], [0.707, -0.707]]}, {"n": 4, "scores": DOWN}),
        (CROSS, {"optimum.E": [1, 1], "new.codes": 1.414}),
        (CROSS, {"optimum.codes": DOWN, "new.codes": 1.414}),
        (ROUND, {"eigenvectors[1]": [0.6, 0.8], "scores": [5, -5, 0, 0]}),
        (ROUND, {"optimum.map": [[1, 0], [0, 0]], "optimum.reconstructions": ALONG}),
        (ROUND, {"n": 4, "scores": [3, -3, 3, -3]}),
    ],
)
def test_a_second_choice_fails(ae, write, given, answers):
    run = ae("check", write({"format": 2, "given": given, "answers": answers}))
    assert run.status == 1
    assert f"{[*answers][1]} does not hold" in run.out
    assert "1 of 2 answers holds" in run.out


TIED = "given: {S: [[4, 0], [0, 1]], E: [1, 1], tied: true}\n"


UNTIED = "given: {S: [[4, 0], [0, 1]], d_z: 1}\n"


SPHERE = "given: {data: [[5, 0], [-5, 0], [0, 5], [0, -5]], d_z: 1}\n"


@pytest.mark.parametrize(
    ("given", "answers", "status"),
    [
        (UNTIED, "optimum.E: [2, 0], optimum.D: [1/2, 0]", 0),
        (TIED, "optimum.E: [2, 0], optimum.D: [1/2, 0]", 1),
        (TIED, "optimum.E: [-1, 0], optimum.D: [-1, 0]", 0),
        (GIVEN, "eigenvectors: [[3/5, 4/5], [4/5, -3/5]]", 1),
        (SPHERE, "scores: [3, -3, 4, -4]", 0),
        (SPHERE, "scores: [3, 4, -3, -4]", 1),
        (SPHERE, "optimum.map: [[1/2, 1/2], [1/2, 1/2]]", 0),
        # It loses 4 × (1/2)², as the optimum loses 1, but no code of width one has a map of rank two.
        (UNTIED, "optimum.map: [[1/2, 0], [0, 1]]", 1),
    ],
)
def test_a_free_choice_has_its_bounds(ae, write, given, answers, status):
    assert ae("check", write(f"{given}answers: {{{answers}}}")).status == status
