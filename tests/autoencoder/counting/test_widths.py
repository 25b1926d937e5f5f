"""Widths, counts and bits, against hand calculation."""

import pytest


@pytest.mark.parametrize(
    ("given", "address", "exact"),
    [
        ({"widths": [6, 4, 2, 4, 6]}, "parameters", str(28 + 10 + 12 + 30)),
        ({"widths": [6, 2, 6], "tied": True}, "parameters", str(12 + 2 + 6)),
        ({"widths": [6, 2, 6], "biases": False}, "parameters", "24"),
        ({"widths": [6, 9, 6]}, "compression", "2/3"),
        ({"d_x": 1, "levels": 243, "code_levels": 3}, "min_d_z", "5"),
        ({"d_x": 1, "levels": 244, "code_levels": 3}, "min_d_z", "6"),
    ],
)
def test_sizes(solve, given, address, exact):
    assert solve({"given": given, "find": [address]})[address]["exact"] == exact


@pytest.mark.parametrize(("widths", "width"), [([6, 2, 4, 2, 6], "4"), ([6, 2, 4, 3, 6], "2")])
def test_the_code_is_the_middle_of_symmetric_widths_and_else_the_narrowest(solve, widths, width):
    assert solve({"given": {"widths": widths}, "find": ["d_z"]})["d_z"]["exact"] == width
