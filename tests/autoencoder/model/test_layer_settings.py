"""Each key of a layer is used or refused by name, and a library's word has that library's meaning."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from helpers.common import assert_close
from helpers.keys import assert_is_sound

IMAGE = {"input_shape": [6, 6]}
CONV = {"conv": 1, "kernel": 3}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"input_shape": 4, "encoder": [{"linear": 32}]}, "`{dense: …}`"),
        ({"input_shape": 4, "encoder": [{"elu": 0.5}]}, "`elu` is an activation, and takes no number"),
        ({"input_shape": 4, "encoder": [{"relu": False}]}, "takes no number"),
        ({"encoder": [{"codebook": [[1], [2]], "activation": "tanh"}]}, "no `activation`"),
        ({"mu_head": {"codebook": [[1], [2]]}}, "last of the encoder"),
        ({"input_shape": 4, "mu_head": {"dense": 2}, "log_variance_head": {"dense": 3}}, "`log_variance_head` gives 3"),
        (IMAGE | {"tied": True, "encoder": [CONV], "decoder": [{"conv_transpose": 1, "kernel": 5}]}, "`kernel`"),
        ({"input_shape": 4, "tied": True, "encoder": [{"dense": 2}], "decoder": [{"dense": 5}]}, "sizes agree"),
        (
            {
                "code_shape": [2, 2],
                "decoder": [{"conv_transpose": 1, "W": np.eye(3), "stride": 2, "padding": "same", "output_padding": 1}],
            },
            "backends disagree",
        ),
    ],
)
def test_refusals(refusal, given, cause):
    assert cause in refusal({"given": given, "find": ["summary"]})


@pytest.mark.parametrize("kernel", [1, 2, 3, 4])
@pytest.mark.parametrize(
    ("padding", "extra"), [("same", None), ("same", 0), ("same", 1), ("valid", None), ("valid", 1)]
)
def test_a_transposed_convolution_has_the_size_that_keras_gives(solve, kernel, padding, extra):
    """The formulas are those of `compute_conv_transpose_output_shape`, for a side of 4 and a stride of 3."""
    if padding == "valid":
        side = 9 + kernel + (max(kernel, 3) - kernel if extra is None else extra)
    else:
        side = 12 if extra is None else 9 + kernel % 2 + extra
    layer = {"conv_transpose": 1, "kernel": kernel, "stride": 3, "padding": padding, "output_padding": extra}
    results = solve({"given": {"code_shape": [4, 4], "decoder": [layer]}, "find": ["output_shape"]})
    assert_close(results["output_shape"], [side, side])


def test_a_same_average_leaves_the_padding_out(ae, write, solve):
    x = torch.arange(1.0, 10, dtype=torch.float64).reshape(1, 1, 3, 3)
    w = torch.ones(1, 1, 1, 1, dtype=torch.float64, requires_grad=True)
    y = functional.avg_pool2d(functional.conv2d(x, w), 3, 1, 1, count_include_pad=False)
    ((y - x) ** 2).sum().backward()
    given = {"input_shape": [3, 3], "data": x[0, 0].numpy(), "encoder": [{"conv": 1, "W": 1}]}
    problem = {"given": given | {"decoder": [{"average_pool": 3, "stride": 1, "padding": "same"}]}}
    problem["find"] = ["reconstructions", "layers[1].grad_W"]
    assert_close(solve(problem)["reconstructions"], y.detach().numpy())
    assert_close(solve(problem)["layers[1].grad_W"], w.grad.numpy())
    assert_is_sound(ae, write, problem)


def test_one_log_variance_for_two_units_gets_the_sum_of_their_gradients(ae, write, solve):
    x, epsilon = torch.tensor([[1.0, 2], [0, -1]]).double(), torch.tensor([0.5, -1]).double()
    w = torch.tensor([[0.5, 0.25]], dtype=torch.float64, requires_grad=True)
    log_variance = (x @ w.T).expand(2, 2)
    z = x + (log_variance / 2).exp() * epsilon
    ((z - x) ** 2 + (x**2 + log_variance.exp() - 1 - log_variance) / 2).sum(1).mean().backward()
    heads = {"mu_head": {"W": np.eye(2)}, "log_variance_head": {"W": w.detach().numpy()}}
    given = {"data": x.numpy(), **heads, "epsilon": epsilon.numpy(), "D": np.eye(2), "learning_rate": 0.1}
    problem = {"given": given, "find": ["log_variance_head.grad_W", "grad_sigma", "descent"]}
    assert_close(solve(problem)["log_variance_head.grad_W"], w.grad.numpy())
    assert_is_sound(ae, write, problem)


MODEL = {"data": [1, 2], "E": [1, 0], "D": [1, 1], "learning_rate": 0.1}


@pytest.mark.parametrize(
    ("given", "address", "words"),
    [
        ({"input_shape": [100, 4], "encoder": [CONV]}, "code_shape", "an image of 100 rows and 4 columns"),
        (MODEL | {"weight_decay": 0.1}, "grad_E", "2λ_w times the weight"),
        (MODEL | {"optimiser": "rmsprop"}, "descent[1].E", "β = 0.9"),
    ],
)
def test_the_output_says_what_a_library_would_take_otherwise(ae, write, given, address, words):
    assert words in " ".join(ae("solve", write({"given": given, "find": [address]})).out.split())


def test_the_deepest_network_is_solved(solve):
    """Each layer multiplies by 1, so the residual is 0 until the last, which doubles."""
    given = {"data": 1, "encoder": [{"W": 1}] * 100, "decoder": [{"W": 1}] * 99 + [{"W": 2}], "learning_rate": 0.001}
    results = solve({"given": given, "find": ["layers[1].grad_W", "descent[1].loss"]})
    assert_close(results["layers[1].grad_W"], 4)
    assert_close(results["descent[1].loss"], (0.996**199 * 1.998 - 1) ** 2)
