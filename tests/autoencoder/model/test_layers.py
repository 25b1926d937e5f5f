"""Sequences, groups, layer normalisation and the smooth activations, against PyTorch."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from helpers.keys import assert_is_sound
from helpers.tensors import as_lists, assert_agrees, trainable

ACTIVATIONS = {"gelu": functional.gelu, "silu": functional.silu}


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_contraction_through_the_smooth_activations_agrees_with_pytorch(solve, activation):
    draw = np.random.default_rng(1)
    x, E, D = trainable(draw, 2), trainable(draw, 2, 2), trainable(draw, 2, 2)
    jacobian = torch.autograd.functional.jacobian(lambda x: ACTIVATIONS[activation](E @ x), x, create_graph=True)
    (((D @ ACTIVATIONS[activation](E @ x) - x) ** 2).sum() + (jacobian**2).sum()).backward()
    given = {"data": as_lists(x), "encoder": [{"W": as_lists(E), "activation": activation}], "D": as_lists(D)}
    assert_agrees(solve({"given": given | {"contraction": 1}, "find": ["grad_E"]}), {"grad_E": E.grad})


@pytest.mark.parametrize("groups", [1, 2])
def test_sequences_and_groups_agree_with_pytorch(ae, write, solve, groups):
    draw = np.random.default_rng(groups)
    x, down, bias, up = (
        trainable(draw, 2, 9),
        trainable(draw, 4, 2 // groups, 3),
        trainable(draw, 4),
        trainable(draw, 4, 2 // groups, 4),
    )
    code = functional.max_pool1d(functional.conv1d(x, down, bias, padding=1, groups=groups), 2)
    code = functional.avg_pool1d(code, 2, 1)
    output = functional.conv_transpose1d(code, up, stride=2, output_padding=1, groups=groups)
    ((output - x) ** 2).sum().backward()
    encoder = [
        {"conv1d": 4, "W": as_lists(down), "b": as_lists(bias), "padding": 1, "groups": groups},
        {"max_pool1d": 2},
    ]
    encoder.append({"average_pool1d": 2, "stride": 1})
    decoder = [{"conv_transpose1d": 2, "W": as_lists(up), "stride": 2, "output_padding": 1, "groups": groups}]
    expected = {"codes": code, "reconstructions": output, "layers[1].grad_W": down.grad, "layers[4].grad_W": up.grad}
    expected |= {"code_shape": [3, 4], "parameters": down.numel() + 4 + up.numel()}
    given = {"input_shape": [9, 2], "data": as_lists(x), "encoder": encoder, "decoder": decoder}
    problem = {"conventions": {"layout": "hwc"}, "given": given, "find": [*expected]}
    assert_agrees(solve(problem), expected)
    assert_is_sound(ae, write, problem)


def test_layer_norm_agrees_with_pytorch(ae, write, solve):
    draw = np.random.default_rng(0)
    x, W, scale, shift, D = (trainable(draw, *shape) for shape in ((2, 2), (3, 2), (3,), (3,), (2, 3)))
    code = functional.layer_norm(x @ W.T, [3], scale, shift)
    ((code @ D.T - x) ** 2).sum(1).mean().backward()
    encoder = [{"W": as_lists(W)}, {"layer_norm": True, "scale": as_lists(scale), "shift": as_lists(shift)}]
    expected = {
        "codes": code,
        "layers[1].grad_W": W.grad,
        "layers[2].grad_W": scale.grad,
        "layers[2].grad_b": shift.grad,
    }
    problem = {"given": {"data": as_lists(x), "encoder": encoder, "D": as_lists(D)}, "find": [*expected]}
    assert_agrees(solve(problem), expected)
    assert_is_sound(ae, write, problem)


def test_two_heads_that_normalise_each_send_their_own_gradient_back(ae, write, solve):
    draw = np.random.default_rng(1)
    x, W, first, second, noise, D = (trainable(draw, *shape) for shape in ((2,), (3, 2), (3,), (3,), (3,), (2, 3)))
    mu, log_variance = (functional.layer_norm(W @ x, [3], scale) for scale in (first, second))
    kl = (mu**2 + log_variance.exp() - log_variance - 1).sum() / 2
    (((D @ (mu + (log_variance / 2).exp() * noise) - x) ** 2).sum() + kl).backward()
    given = {"data": as_lists(x), "encoder": [{"W": as_lists(W)}], "epsilon": as_lists(noise), "D": as_lists(D)}
    for head, scale in (("mu_head", first), ("log_variance_head", second)):
        given[head] = {"layer_norm": True, "scale": as_lists(scale)}
    expected = {"layers[1].grad_W": W.grad, "mu_head.grad_W": first.grad}
    problem = {"given": given, "find": [*expected]}
    assert_agrees(solve(problem), expected)
    assert_is_sound(ae, write, problem)


def test_an_upstream_gradient_starts_the_backward_pass(ae, write, solve):
    draw = np.random.default_rng(0)
    x, first, second, upstream = trainable(draw, 2), trainable(draw, 3, 2), trainable(draw, 2, 3), trainable(draw, 2)
    torch.sigmoid(second @ torch.tanh(first @ x)).backward(upstream)
    given = {"data": as_lists(x), "encoder": [{"W": as_lists(first), "activation": "tanh"}]}
    given |= {"decoder": [{"W": as_lists(second), "activation": "sigmoid"}], "layers[2].grad_out": as_lists(upstream)}
    problem = {"given": given, "find": ["grad_E"]}
    assert_agrees(solve(problem), {"grad_E": first.grad})
    assert_is_sound(ae, write, problem)
    assert ae("solve", write(problem | {"find": ["grad_E", "loss"]})).status == 2
