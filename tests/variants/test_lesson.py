"""What a variant keeps of its original."""

from pathlib import Path

import pytest
import yaml


@pytest.fixture
def only_draw(ae, write):
    """The option for `name` that is drawn, which must be the only one that can be."""

    def drawn(problem, name, options):
        path = write(problem | {"vary": {name: options}})
        too_many = ae("variants", path, "-n", 2, "--seed", 1, "-o", "class")
        assert too_many.status == 2
        assert "no further one can be drawn" in too_many.err
        run = ae("variants", path, "-n", 1, "--seed", 1, "-o", "class")
        assert run.status == 0, run.err
        (variant,) = Path("class").iterdir()
        return yaml.safe_load(variant.read_text("utf-8"))["given"][name]

    return drawn


def test_a_variant_has_zeros_just_where_the_original_has(only_draw):
    problem = {"given": {"data": [0, 1]}, "find": ["mean"]}
    assert only_draw(problem, "data", [[2, 3], [0, 0], [2, 0], [0, 5]]) == [0, 5]


def test_a_variant_keeps_a_word_answer(only_draw):
    problem = {"given": {"d_x": 6, "d_z": 2}, "find": ["bottleneck", "d_z"]}
    assert only_draw(problem, "d_z", [3, 6, 9]) == 3


def test_a_variant_keeps_its_answers_apart(only_draw):
    problem = {"given": {"d_x": 6, "d_z": 2}, "find": ["d_x", "d_z"]}
    assert only_draw(problem, "d_z", [6, 4]) == 4


def test_no_slip_lands_on_a_variants_right_answer(only_draw):
    """At d_z = 6 the ratio is the same upside down."""
    problem = {"given": {"d_x": 6, "d_z": 2}, "find": ["compression"]}
    assert only_draw(problem, "d_z", [6, 3]) == 3


def test_a_variant_drops_the_same_directions(only_draw):
    """A decay of 2 drops the direction of variance 1, and one of 0.25 does not."""
    problem = {"given": {"S": [[9, 0], [0, 1]], "d_z": 2, "weight_decay": 0.5}, "find": ["optimum.objective"]}
    assert only_draw(problem, "weight_decay", [2, 0.25]) == 0.25


def test_a_variant_keeps_a_tie(only_draw):
    problem = {"given": {"S": [[2, 0], [0, 2]]}, "find": ["eigenvalues"]}
    assert only_draw(problem, "S", [[[5, 0], [0, 3]], [[3, 0], [0, 3]]]) == [[3, 0], [0, 3]]


def test_a_requirement_on_a_list_is_one_on_every_entry(only_draw):
    problem = {"given": {"data": [1, 2]}, "find": ["mean"], "require": ["mean > 0"]}
    assert only_draw(problem, "data", [[3, -4], [-3, -4], [3, 4]]) == [3, 4]
