"""Counting parameters."""

from itertools import pairwise
from typing import NamedTuple

from ae_cli.autoencoder.model.layers.layer import BIAS, WEIGHTS
from ae_cli.autoencoder.model.network import D, E, every_node
from ae_cli.autoencoder.model.sampling import is_variational
from ae_cli.autoencoder.model.specs import decoder, encoder, tied
from ae_cli.autoencoder.model.widths import has_both_halves, is_symmetric, widths
from ae_cli.graph.quantity import Family
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Flag, Scalar
from ae_cli.graph.working import Cell, Series, Term, Working, line
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.support.errors import InputError, Missing

SIZES = Family("Sizes")
_LAYERS = Series("layer")


@SIZES.rule("biases", Flag(), "a bias on every layer", is_open=lambda s: not every_node(s))
def biases(s: Scope) -> bool:
    """Whether the layers of `widths` have biases. They do, unless the layers that are written out have none."""
    having = {each.layer.has_bias for each in every_node(s).values()}
    if len(having) > 1:
        cause = "some layers have a `b` and some have none, so `biases` cannot speak for all"
        raise InputError(cause, s.place(biases, widths), hint="leave it out, and write out both halves")
    return having != {False}


@biases.validated
def require_layers_for_biases(s: Scope) -> None:
    if not s.anywhere(widths, E, D, encoder, decoder) and not s.is_mentioned("biases"):
        cause = "`biases` speaks of the layers of `widths`, and there are none"
        raise InputError(cause, hint="add them, or leave it out")


class _Counted(NamedTuple):
    inputs: Number
    units: Number
    weights: Number
    biases: Number


def _counts(s: Scope) -> list[_Counted]:
    if has_both_halves(s):
        return [
            _Counted(
                Number.of(each.layer.input_size),
                Number.of(each.layer.output_size),
                Number.of(each.layer.count(WEIGHTS) if each.borrows_from is None else 0),
                Number.of(each.layer.count(BIAS)),
            )
            for each in every_node(s).values()
        ]
    if s.gives(widths) and is_variational(s):
        raise Missing("it needs both heads and the decoder, since `widths` does not count a variational code twice")
    if tied(s) and not is_symmetric(s):
        raise InputError("under `tied` the `widths` must read the same in both directions", s.place(widths))
    owners = len(widths(s)) // 2 if tied(s) else len(widths(s))
    return [
        _Counted(inputs, units, inputs * units if position < owners else ZERO, units if biases(s) else ZERO)
        for position, (inputs, units) in enumerate(pairwise(widths(s).cells))
    ]


class Tally(Scalar):
    """A count that may be an expression in symbols."""

    is_count = True


@SIZES.rule("parameters", Tally(), "the number of trainable parameters", r"\text{parameters}")
def parameters(s: Scope) -> Number:
    """How many weights and biases are trained, from the model or from `widths`. A tied matrix counts once."""
    return total(each.weights + each.biases for each in _counts(s))


@parameters.worked
def explain_parameters(s: Scope) -> Working:
    counts = _counts(s)
    sentence = "A layer has a weight for each pair of an input and a unit"
    sentence += "." if all(each.biases.is_plain_zero for each in counts) else ", and a bias for each unit."
    yield f"{sentence} The tied decoder reuses the encoder's weights, so it adds none." if tied(s) else sentence
    for row, each in enumerate(counts, 1):
        yield from (Cell(_LAYERS, row, rf"\text{{{name}}}", value) for name, value in each._asdict().items())
    weights = Term(r"\text{weights}", total(each.weights for each in counts))
    units = Term(r"\text{biases}", total(each.biases for each in counts))
    yield line(r"\text{parameters} = weights + units", weights=weights, units=units)


@parameters.slip("left out the biases")
def weights_alone(s: Scope) -> Number:
    return total(each.weights for each in _counts(s))


@parameters.slip("counted the tied weights twice")
def tied_weights_twice(s: Scope) -> Number | None:
    return parameters(s) + weights_alone(s) if tied(s) else None
