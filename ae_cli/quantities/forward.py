"""The forward pass: from the points, through each layer, to the reconstructions."""

from collections.abc import Hashable, Iterable

from ae_cli.graph.quantity import Family
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint
from ae_cli.graph.working import Line, Operand, Working, first_point, for_each_point
from ae_cli.numeric.matrix import Matrix
from ae_cli.quantities import variational
from ae_cli.quantities.activations import ACTIVATIONS
from ae_cli.quantities.conventions import centre
from ae_cli.quantities.data import centred, less_mean, mean
from ae_cli.quantities.network import (
    LOG_VARIANCE_HEAD,
    MU_HEAD,
    d_z,
    decoder_layers,
    encoder_layers,
    heads,
    is_bare,
    is_xW,
    layer,
    require_linear,
    weights_in_formula,
)
from ae_cli.quantities.scale import corrupted, is_on, noise
from ae_cli.support.errors import InputError, Missing
from ae_cli.support.text import counted

FORWARD = Family("Forward", follows_weights=True)


def code_layer(s: Scope) -> int:
    """The number of the encoder's last layer, or 0 if it has none."""
    return len(encoder_layers(s))


def last_layer(s: Scope) -> int:
    if not decoder_layers(s):
        raise Missing("it needs a decoder; add `D` or `decoder` under `given`")
    return code_layer(s) + len(decoder_layers(s))


def feeder(s: Scope, i: int) -> int | None:
    """The layer whose output layer i reads: 0 for the points, None for the codes."""
    return code_layer(s) if i < 0 else None if i == code_layer(s) + 1 else i - 1


def layer_input(s: Scope, i: int) -> Matrix:
    if (source := feeder(s, i)) is None:
        return codes(s)
    if source:
        return out(s, source)
    if is_on(s, noise):
        require_linear(s, "Gaussian `noise`")
    return corrupted_input(s) if s.gives(corrupted) else centred(s)


@FORWARD.step("the centred corrupted inputs")
def corrupted_input(s: Scope) -> Matrix:
    return less_mean(s, corrupted(s))


@corrupted_input.worked
def explain_corrupted_input(s: Scope) -> Working:
    if centre(s):
        yield "The encoder works on the corrupted input's offset from the mean of the clean points."
        yield first_point(corrupted(s).rows)("ycheck_p = xtilde_p - xbar", xtilde_p=corrupted(s).row(0), xbar=mean(s))
        yield from for_each_point("ycheck", corrupted_input(s))


def output_name(s: Scope, i: int | None) -> str:
    """The symbol in the key for what layer i gives, or for the points (0) or the codes (None)."""
    if i is None or (i and i == code_layer(s) and not variational.is_variational(s)):
        return "z_p"
    if i == 0:
        if s.gives(corrupted):
            return "ycheck_p" if centre(s) else "xtilde_p"
        return "xcheck_p" if centre(s) else "x_p"
    if i < 0:
        return "mu_p" if i == MU_HEAD else "ell_p"
    is_output = i > code_layer(s) and i == last_layer(s) and not centre(s)
    return "xhat_p" if is_output else f"h_p__{i}"


def pre_name(s: Scope, i: int) -> str:
    return output_name(s, i) if layer(s, i).activation == "linear" else f"a_p__{i}"


def weights_name(s: Scope, i: int) -> str:
    """The symbol for `layers[i].W`, which is E or D only if it is written the same way round."""
    return f"W_{i}" if is_xW(s) else weights_in_formula(s, i)[0]


def table_name(name: str) -> str:
    return first_point(1).symbol(name)


@FORWARD.rule("layers[i].pre", PerPoint(), "the pre-activations of layer {i}", lambda s, i: table_name(pre_name(s, i)))
def pre(s: Scope, i: int) -> Matrix:
    """W x + b in layer i, before its activation."""
    this, inputs = layer(s, i), layer_input(s, i)
    if inputs.cols != this.W.cols:
        raise InputError(
            f"the shapes do not fit: layer {i} takes {counted(this.W.cols, 'input')}, but {inputs.cols} arrive; "
            "make them agree, or write its transpose",
            this.place,
        )
    return inputs @ this.W.T + this.b.repeated(inputs.rows) if this.b else inputs @ this.W.T


def _affine_line(s: Scope, i: int) -> Line:
    name, W, on_right = weights_in_formula(s, i)
    source, inputs, b = output_name(s, feeder(s, i)), layer_input(s, i), layer(s, i).b
    operands: dict[str, Operand] = {name: W, source: inputs.row(0), f"b_{i}": b or 0}
    formula = (f"{source} * {name}" if on_right else f"{name} * {source}") + (f" + b_{i}" if b else "")
    return first_point(inputs.rows)(f"{pre_name(s, i)} = {formula}", **operands)


def _purpose(s: Scope, i: int) -> str:
    this, name = layer(s, i), output_name(s, i)
    action = "multiplies by its weights" + " and adds its bias" * (this.b is not None)
    if i < 0:
        return f"The head for {'the mean' if i == MU_HEAD else 'the log-variance'} {action}."
    if name == "z_p" and is_bare(encoder_layers(s)):
        noisy = " It sees the corrupted input, never the clean one." * s.gives(corrupted)
        return f"The encoder turns {'a point' if not noisy else 'its input'} into a code.{noisy}"
    if i > code_layer(s) and is_bare(decoder_layers(s)):
        along = "steps that far along its one direction" if this.W.cols == 1 else "mixes its columns in those amounts"
        return f"The decoder reads the code and {along}."
    return f"Layer {i} {action}" + (", starting from the corrupted input." if i == 1 and s.gives(corrupted) else ".")


@pre.worked
def _(s: Scope, i: int) -> Working:
    if layer(s, i).activation != "linear":
        yield _purpose(s, i)
        yield _affine_line(s, i)
        yield from for_each_point(table_name(pre_name(s, i)), pre(s, i))
    else:
        out(s, i)  # With no activation the two are one step, which is worked there.


@pre.slip("left out the bias")
def _(s: Scope, i: int) -> Matrix | None:
    return layer_input(s, i) @ layer(s, i).W.T if layer(s, i).b else None


@FORWARD.rule("layers[i].out", PerPoint(), "the outputs of layer {i}", lambda s, i: table_name(output_name(s, i)))
def out(s: Scope, i: int) -> Matrix:
    """The output of layer i, after its activation."""
    activation = layer(s, i).activation
    return pre(s, i) if activation == "linear" else pre(s, i).map(ACTIVATIONS[activation].apply)


_EFFECTS = {
    "relu": "ReLU keeps what is positive and turns the rest to 0.",
    "sigmoid": "The sigmoid $1/(1 + e^{-a})$ squeezes each entry into $(0, 1)$.",
    "tanh": "The tanh squeezes each entry into $(-1, 1)$.",
}


@out.worked
def _(s: Scope, i: int) -> Working:
    activation, name = layer(s, i).activation, output_name(s, i)
    if activation == "linear":
        yield _purpose(s, i)
        yield _affine_line(s, i)
    else:
        yield _EFFECTS[activation]
        before = pre_name(s, i)
        yield first_point(pre(s, i).rows)(f"{name} = {activation}({before})", **{before: pre(s, i).row(0)})
    yield from for_each_point(table_name(name), out(s, i))


@out.titled
def _(s: Scope, i: int) -> str | None:
    names = {"z_p": "the codes", "xhat_p": "the reconstructions", "mu_p": "the mean", "ell_p": "the log-variance"}
    return names.get(output_name(s, i))


@out.slip("left out the activation")
def _(s: Scope, i: int) -> Matrix | None:
    return pre(s, i) if layer(s, i).activation != "linear" else None


@out.teaches
def _(s: Scope, i: int) -> Hashable:
    """Which ReLUs are active."""
    return layer(s, i).activation == "relu" and tuple(cell.sign() for cell in pre(s, i).cells)


def is_at_a_kink(s: Scope, layers: Iterable[int]) -> bool:
    """Whether a ReLU in these layers has an input of 0, where finite differences need not find our slope."""
    return any(not cell.sign() for i in layers if layer(s, i).activation == "relu" for cell in pre(s, i).cells)


@variational.mu.way
def _(s: Scope) -> Matrix:
    if MU_HEAD not in dict(heads(s)):
        raise Missing("it needs `mu` or `mu_head`; add one of them under `given`")
    return out(s, MU_HEAD)


@variational.log_variance.way
def _(s: Scope) -> Matrix:
    return out(s, LOG_VARIANCE_HEAD)


@FORWARD.rule("codes", PerPoint(), "the codes", "z", heading="code z")
def codes(s: Scope) -> Matrix:
    """z = E x, or the encoder's last output; in a variational model, `sample`."""
    if variational.is_variational(s):
        return variational.sample(s)
    if s.gives(variational.sample):
        if code_layer(s):
            cause = "`sample` and the encoder both give the code; add `mu_head`, or leave one out"
            raise InputError(cause, s.place(variational.sample))
        return variational.sample(s)
    if not code_layer(s):
        raise Missing("it needs an encoder; add `E` or `encoder` under `given`")
    return out(s, code_layer(s))


@d_z.way
def _(s: Scope) -> int:
    return codes(s).cols


@FORWARD.rule("reconstructions", PerPoint("d_x"), "the reconstructions", "xhat", heading="reconstruction")
def reconstructions(s: Scope) -> Matrix:
    """x̂ = D z, or the decoder's last output, with the mean added back if it was subtracted."""
    outputs = out(s, last_layer(s))
    return outputs + mean(s).repeated(outputs.rows) if centre(s) else outputs


@reconstructions.worked
def _(s: Scope) -> Working:
    if centre(s):
        outputs, name = out(s, last_layer(s)), output_name(s, last_layer(s))
        yield "Add the mean back."
        yield first_point(outputs.rows)(f"xhat_p = {name} + xbar", xbar=mean(s), **{name: outputs.row(0)})
        yield from for_each_point("xhat", reconstructions(s))


@reconstructions.slip("did not add the mean back")
def _(s: Scope) -> Matrix | None:
    return out(s, last_layer(s)) if centre(s) else None
