"""Convolutional layers and their sizes, against PyTorch."""

import re

import numpy as np
import pytest
import torch
from torch import nn

from helpers.common import assert_close
from helpers.keys import assert_is_sound, document
from helpers.random_images import ImageNetwork

IMAGE = {"input_shape": [3, 3], "data": [[1, 2, 0], [0, 1, 3], [2, 0, 1]]}
KERNEL = {"conv": 1, "W": [[1, 2], [0, -1]]}


def gradient_of(address):
    return f"{address[:-1]}grad_{address[-1]}"


@pytest.mark.parametrize("seed", range(24))
def test_values_shapes_counts_and_gradients_agree_with_pytorch(solve, seed):
    network = ImageNetwork(seed)
    results = solve(network.problem(["loss", "layers", "summary", "parameters"]))
    loss = network.loss()
    assert_close(results["loss"], loss.item())
    assert_close(results["parameters"], sum(each.numel() for each in network.weights.values()))
    for number, value in enumerate(network.values[1:], 1):
        assert_close(results[f"layers[{number}].out"], value.detach().numpy())
        assert_close(results[f"layers[{number}].shape"], network.written(value.shape[1:]))
    for address, gradient in zip(network.weights, torch.autograd.grad(loss, [*network.weights.values()]), strict=True):
        assert_close(results[gradient_of(address)], gradient.numpy())


@pytest.mark.parametrize("seed", range(50, 56))
def test_descent_agrees_with_pytorch(solve, seed):
    network = ImageNetwork(seed)
    settings = {"learning_rate": 0.01, "optimiser": {"kind": "adam", "epsilon": 0.01}, "weight_decay": 0.1}
    results = solve(network.problem(["descent[2]"], **settings))
    optimiser = torch.optim.Adam(network.weights.values(), 0.01, eps=0.01)
    for _ in range(2):
        optimiser.zero_grad()
        decay = sum((each**2).sum() for address, each in network.weights.items() if address.endswith("W"))
        (network.loss() + 0.1 * decay).backward()
        optimiser.step()
    for address, weights in network.weights.items():
        assert_close(results[f"descent[2].{address}"], weights.detach().numpy())


@pytest.mark.parametrize("seed", range(60, 68))
def test_the_working_is_sound(ae, write, seed):
    find = ["summary", "layers[1].grad_W", "descent[1].layers[1].W"]
    assert_is_sound(ae, write, ImageNetwork(seed).problem(find, learning_rate=0.01, weight_decay=0.5))


def test_a_model_known_by_its_size_agrees_with_pytorch(solve):
    encoder = [
        {"conv": 8, "kernel": 5, "stride": 2, "bias": False},
        "batch_norm",
        {"leaky_relu": 0.2},
        {"dropout": 0.1},
    ]
    encoder += [{"max_pool": 3, "stride": 2}, "flatten", {"dense": 6}, "batch_norm"]
    theirs = [nn.Conv2d(3, 8, 5, 2, bias=False), nn.BatchNorm2d(8), nn.LeakyReLU(), nn.Dropout(), nn.MaxPool2d(3, 2)]
    model = nn.Sequential(*theirs, nn.Flatten(), nn.LazyLinear(6), nn.BatchNorm1d(6))
    given = {"input_shape": [3, 30, 41], "encoder": encoder}
    find = ["summary", "encoder_parameters", "running_statistics"]
    results, value = solve({"conventions": {"layout": "chw"}, "given": given, "find": find}), torch.zeros(2, 3, 30, 41)
    for number, layer in enumerate(model, 1):
        value = layer(value)
        assert_close(results[f"layers[{number}].shape"], value.shape[1:])
        assert_close(results[f"layers[{number}].parameters"], sum(each.numel() for each in layer.parameters()))
    assert_close(results["encoder_parameters"], sum(each.numel() for each in model.parameters()))
    assert_close(results["running_statistics"], sum(each.numel() for each in model.buffers() if each.dim()))


def test_tied_kernels_agree_with_pytorch(ae, write, solve):
    given = IMAGE | {"encoder": [KERNEL, "tanh"], "decoder": [{"conv_transpose": 1}], "tied": True}
    problem = {"given": given | {"learning_rate": 0.1}, "find": ["layers[1].grad_W", "parameters", "descent"]}
    x, W = (torch.tensor([[each]], dtype=float, requires_grad=True) for each in (IMAGE["data"], KERNEL["W"]))
    ((nn.functional.conv_transpose2d(nn.functional.conv2d(x, W).tanh(), W) - x) ** 2).sum().backward()
    results = solve(problem)
    assert_close(results["layers[1].grad_W"], W.grad.numpy())
    assert results["parameters"]["exact"] == "4"
    assert_is_sound(ae, write, problem)


@pytest.mark.parametrize(
    ("sizes", "kind"), [([9], "undercomplete"), ([20], "overcomplete"), ([20, 4, 20], "undercomplete")]
)
def test_layers_that_only_hand_on_the_input_are_not_hidden(solve, sizes, kind):
    given = {"input_shape": [4, 4], "encoder": ["flatten", *({"dense": size} for size in sizes)]}
    given["decoder"] = [{"dense": 16}, "sigmoid", {"reshape": [4, 4]}]
    assert solve({"given": given, "find": ["bottleneck"]})["bottleneck"]["text"] == kind


def test_widths_have_a_summary_too(solve):
    given = {"widths": [6, 4, 2, 4, 6], "variational": True}
    results = solve({"given": given, "find": ["summary", "encoder_parameters", "mu_head.parameters", "code_shape"]})
    assert [each["exact"] for each in results.values()] == "4 28 2 20 4 12 6 30 48 10 2".split()


def test_a_decoder_that_ends_short_is_warned_of_and_has_no_loss(ae, write, refusal):
    problem = {"given": IMAGE | {"encoder": [{"max_pool": 2}], "decoder": [{"upsample": 2}]}}
    checked = ae("check", write(problem | {"answers": {"output_shape": [2, 2]}}))
    assert checked.status == 0
    assert "2 × 2" in checked.out
    assert "3 × 3" in checked.out
    for rules in ({}, {"error": "bce"}):
        assert re.search("2 × 2 in layer 2.*3 × 3", refusal(problem | {"conventions": rules, "find": ["loss"]}))


@pytest.mark.parametrize(
    ("encoder", "cause"),
    [
        ([KERNEL, {"dense": 2}], "layer 2.*flat 4.*2 × 2.*`flatten`"),
        ([{"conv": 1, "kernel": 4}], "layer 1.*4 × 4.*3 × 3"),
        (["flatten", {"max_pool": 2}], "layer 2.*image.*9"),
        ([{"reshape": [2, 4]}], "layer 1.*2 × 4.*3 × 3"),
        ([{"conv": 2, "kernel": 2}], "layer 1.*`conventions: {layout"),
        ([KERNEL | {"kernel": 3}], "layer 1.*2 × 2.*3 × 3"),
        ([{"conv": 1, "W": [1, 2]}], "`kernel`"),
        ([{"conv": 1, "kernel": "2×2"}], r"\[2, 2\]"),
        ([{"conv": 1, "kernel": "2x2"}], r"\[2, 2\]"),
        ([{"conv2d": 1, "kernel": 2}], "did you mean `conv`"),
        ([{"gain": 3}], "no kind of layer `gain`; the kinds are dense, conv,"),
        ([{"activaton": "relu"}], "did you mean `activation`"),
        ([KERNEL, "softmax"], "layer 2.*flat"),
        ([{"conv": 1, "kernel": 2}], "layer 1 is known only by its size"),
        ([KERNEL, "dropout"], "only shapes and counts"),
        ([{"upsample": 1000}], "limit of 1,000,000"),
        ([{"max_pool": 2, "padding": 2}], "nothing but padding"),
        ([{"conv_transpose": 1, "kernel": 2, "output_padding": 1}], "less than the stride"),
    ],
)
def test_a_bad_layer_is_named_with_its_shapes(refusal, encoder, cause):
    assert re.search(cause, refusal({"given": IMAGE | {"encoder": encoder}, "find": ["codes"]}))


@pytest.mark.parametrize(("data", "cause"), [(np.ones((3, 4, 2)), "2 × 3 × 4"), (np.ones(24), "flat")])
def test_an_image_in_another_order_is_refused(refusal, data, cause):
    given = {"input_shape": [3, 4, 2], "data": data, "encoder": ["flatten"]}
    assert cause in refusal({"conventions": {"layout": "hwc"}, "given": given, "find": ["codes"]})


def test_a_wrong_size_is_named_and_then_carried(marked):
    given = {"input_shape": [7, 7, 3], "encoder": [{"conv": 4, "kernel": 2, "stride": 2}, "flatten", {"dense": 2}]}
    responses = {"layers[1].shape": "4x4x4", "layers[1].parameters": "20", "layers[2].shape": "64"}
    responses |= {"layers[3].parameters": "130", "encoder_parameters": "150"}
    answers = marked({"conventions": {"layout": "hwc"}, "given": given, "find": list(responses)}, responses)
    assert [each["verdict"] for each in answers.values()] == ["slip", "slip", "carried", "carried", "carried"]
    assert "rounded" in answers["layers[1].shape"]["note"]
    assert "channels" in answers["layers[1].parameters"]["note"]


@pytest.mark.parametrize("typed", ["(None, 3, 3, 4)", "3 × 3 × 4", "[3,3,4]", "3 by 3 by 4"])
def test_a_shape_as_students_type_it(marked, typed):
    given = {"input_shape": [7, 7, 3], "encoder": [{"conv": 4, "kernel": 2, "stride": 2}]}
    problem = {"conventions": {"layout": "hwc"}, "given": given, "find": ["code_shape"]}
    assert marked(problem, {"code_shape": typed})["code_shape"]["verdict"] == "correct"


def test_a_flipped_kernel_is_named_and_then_carried(marked):
    """Unflipped, the first layer gives [[4, -1], [2, 6]]."""
    problem = {"given": IMAGE | {"encoder": [KERNEL, {"max_pool": 2}]}, "find": ["layers[1].out", "codes"]}
    answers = marked(problem, {"layers[1].out": "0 3; 4 0", "codes": "4"})
    assert (answers["layers[1].out"]["note"], answers["codes"]["verdict"]) == ("flipped the kernel", "carried")


@pytest.mark.parametrize("data", [[[1, 0, 0], [0, 1, 1], [1, 0, 1]], np.arange(18).reshape(2, 3, 3)])
def test_variants_draw_other_images(ae, write, data):
    path = write({"given": IMAGE | {"data": data, "encoder": [KERNEL]}, "find": ["codes"]})
    assert ae("variants", path, "-n", 5, "--seed", 1, "-o", "class").status == 0
    assert "5 of 5 answers hold" in ae("check", "class").out


def test_a_summary_is_a_table_with_a_figure(ae, write):
    given = {"input_shape": [224, 224, 3], "encoder": [{"conv": 64, "kernel": 3, "padding": "same"}] * 50}
    problem = {"conventions": {"layout": "hwc"}, "given": given, "find": ["summary"]}
    assert re.search(r"\n1 conv +\(224, 224, 64\) +1792\n", ae("solve", write(problem)).out)
    given["encoder"] = given["encoder"][:3]
    assert "The shape after each layer" in document(ae, write(problem))


def test_a_key_works_the_first_window_of_a_pooling(ae, write):
    path = write("given: {input_shape: [2, 2], data: [[1, 4], [3, 2]], encoder: [{max_pool: 2}]}\nfind: [codes]")
    shown = "".join(ae("solve", path, "--explain").out.split())
    assert "max(1,4,3,2)=4" in shown
