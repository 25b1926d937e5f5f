"""Targets and masks, against PyTorch."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from helpers.keys import assert_is_sound
from helpers.tensors import as_lists, assert_agrees, trainable

COSTS = {
    "squared": lambda y, t: (y - t) ** 2,
    "absolute": lambda y, t: (y - t).abs(),
    "bce": lambda y, t: functional.binary_cross_entropy(y, t, reduction="none"),
    "cross_entropy": lambda y, t: -t * y.log(),
}


ACTIVATIONS = {"gelu": functional.gelu, "silu": functional.silu}


@pytest.mark.parametrize("entries", ["sum", "mean"])
@pytest.mark.parametrize(
    ("error", "activation"), [("squared", "gelu"), ("absolute", "silu"), ("bce", "gelu"), ("cross_entropy", "silu")]
)
def test_a_masked_target_agrees_with_pytorch(ae, write, solve, error, activation, entries):
    draw = np.random.default_rng(len(error))
    x, first, second = trainable(draw, 2, 4), trainable(draw, 2, 4), trainable(draw, 3, 2)
    target, mask = torch.tensor([[0.2, 1, 0], [1, 0.5, 0]], dtype=torch.double), torch.tensor([[1, 0, 1], [0, 1, 1]])
    logits = ACTIVATIONS[activation](x @ first.T) @ second.T
    last, output = ("softmax", logits.softmax(1)) if error == "cross_entropy" else ("sigmoid", logits.sigmoid())
    errors = (COSTS[error](output, target) * mask).sum(1) / (mask.sum(1) if entries == "mean" else 1)
    errors.mean().backward()
    expected = {"errors": errors, "layers[1].grad_W": first.grad, "layers[2].grad_W": second.grad}
    given = {"data": as_lists(x), "target": as_lists(target), "mask": as_lists(mask)}
    given |= {"encoder": [{"W": as_lists(first), "activation": activation}]}
    given |= {"decoder": [{"W": as_lists(second), "activation": last}]}
    problem = {"format": 2, "conventions": {"error": error, "entries": entries}, "given": given, "find": [*expected]}
    assert_agrees(solve(problem), expected)
    assert_agrees(solve(problem, "--find", "mse"), {"mse": ((output - target) ** 2 * mask).sum() / 4})
    assert_is_sound(ae, write, problem)


@pytest.mark.parametrize("name", ["target", "mask"])
@pytest.mark.parametrize("find", ["optimum", "repairs", "elbow", "limit"])
def test_a_closed_form_is_refused_beside_a_target_or_a_mask(refusal, name, find):
    given = {"data": [[1, 0], [-1, 0]], name: [[1, 0], [1, 1]], "E": [1, 0], "D": [1, 0]}
    assert f"has a `{name}`" in refusal({"format": 2, "given": given, "find": [find]})


def test_a_flat_mask_is_every_points_even_if_they_are_as_many_as_its_entries(solve):
    """The second entries are missed by 2 and by 1."""
    given = {"data": [[2, 0], [0, 1]], "E": [1, 0], "D": [1, 1], "mask": [0, 1]}
    assert solve({"format": 2, "given": given, "find": ["loss"]})["loss"]["exact"] == "5/2"


def test_a_masked_cross_entropy_is_told_after_the_forward_pass_and_of_the_target(ae, write):
    given = {"data": 1, "target": [1, 0], "mask": [1, 1], "E": 1}
    given |= {"decoder": [{"W": [[0], [1]], "activation": "softmax"}]}
    problem = {"format": 2, "conventions": {"error": "cross_entropy"}, "given": given, "find": ["loss"]}
    told = ae("solve", write(problem), "--explain").out
    assert "cross-entropy −y log" in told
    assert told.index("Code:") < told.index("Take the cross-entropy")
