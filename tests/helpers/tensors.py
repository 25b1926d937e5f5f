"""Setting our results against PyTorch's."""

import numpy as np
import pytest
import torch


def trainable(draw, *shape):
    return torch.tensor(draw.integers(-15, 16, shape) / 10 + 0.05, requires_grad=True)


def as_lists(tensor):
    return np.round(tensor.detach().numpy(), 10).tolist()


def assert_agrees(results, expected):
    for address, value in expected.items():
        ours = np.array(results[address]["decimal"], dtype=float).ravel()
        theirs = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        assert ours == pytest.approx(theirs.ravel(), abs=2e-6), address
