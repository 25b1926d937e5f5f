"""Counting: widths, parameters and bits."""

from functools import partial
from itertools import pairwise

from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Bounds, Count, Flag, Scalar, Vector, Word
from ae_cli.graph.working import Cell, Term, Working, line, say
from ae_cli.numeric import functions, linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.quantities.data import d_x, data
from ae_cli.quantities.forward import codes
from ae_cli.quantities.network import (
    D,
    E,
    d_z,
    decoder,
    decoder_layers,
    encoder,
    encoder_layers,
    every_layer,
    heads,
    mu_head,
    own_weights,
    tied,
    written_layers,
)
from ae_cli.quantities.variational import is_variational, mu, sample
from ae_cli.support.errors import Inapplicable, InputError, Missing
from ae_cli.support.text import counted

SIZES = Family("Sizes")

_WHOLE = Bounds("whole numbers, 1 or more", lambda x: x.is_rational and x.value.q == 1 and x > 0)
_LONGEST_EXACT_COUNT = 1_000_000


@SIZES.rule("biases", Flag(), "a bias on every layer")
def biases(s: Scope) -> bool:
    """Whether the layers of `widths` have biases. They do, unless the layers that are written out have none."""
    having = {each.b is not None for each in every_layer(s).values()}
    if len(having) > 1:
        raise InputError(
            "some layers have a `b` and some have none, so `biases` cannot speak for all; leave it out, "
            "and write out both halves",
            s.place(biases, widths),
        )
    return having != {False}


biases.is_open = lambda s: not every_layer(s)


@biases.validated
def require_layers_for_biases(s: Scope) -> None:
    if not s.anywhere(widths, E, D, encoder, decoder) and not s.is_mentioned("biases"):
        raise InputError("`biases` speaks of the layers of `widths`, and there are none; add them, or leave it out")


levels: Quantity[int] = SIZES.given("levels", Count(), "the number of values that an input entry can take", "q_x")
code_levels: Quantity[int] = SIZES.given(
    "code_levels", Count(2), "the number of values that a slot of the code can take", "q_z"
)
data_kind: Quantity[str] = SIZES.given("data_kind", Word("continuous", "binary"), "the kind of data")


@data_kind.validated
def require_binary_data(s: Scope) -> None:
    if data_kind(s) == "binary" and not data(s).is_symbolic and any(x < 0 or x > 1 for x in data(s).cells):
        raise InputError("`data_kind` is `binary`, but `data` has entries outside 0 to 1; make them agree")


def _has_model(s: Scope) -> bool:
    return bool(decoder_layers(s) and (encoder_layers(s) or heads(s)))


@SIZES.rule(
    "widths",
    Vector(bounds=_WHOLE),
    "the widths of the layers, from input to output",
    r"\text{widths}",
)
def widths(s: Scope) -> Matrix:
    """The widths from input to output. The code is the middle one if they are symmetric, else the narrowest."""
    if not _has_model(s) or heads(s):
        raise Missing("it needs `widths`, or an encoder and a decoder; add them under `given`")
    return Matrix.vector(map(Number.of, [d_x(s), *(each.W.rows for each in every_layer(s).values())]))


@widths.validated
def require_widths_to_fit(s: Scope) -> None:
    """Whatever else is known of the model must be what `widths` says."""

    def fits(known: list[int], stated: list[Number]) -> bool:
        return len(known) <= len(stated) and all(map(symbolic.equal, map(Number.of, known), stated))

    stated = widths(s).cells
    front = [each.W.rows for each in encoder_layers(s)] + [each.W.rows for _, each in heads(s)[:1]]
    if front or s.axis_source("d_x"):
        front.insert(0, d_x(s))
    back = [each.W.cols for each in decoder_layers(s)] + [each.W.rows for each in decoder_layers(s)[-1:]]
    if not fits(front, stated):
        raise InputError(f"`widths` must start with {front}, as the other givens do; make them agree")
    if not fits(back[::-1], stated[::-1]):
        raise InputError(f"`widths` must end with {back}, as the decoder does; make them agree")
    for code in (codes, mu, sample):
        if s.gives(code) and len(front) < 2 and not back and code(s).cols != _code_in_widths(s):
            raise InputError(
                f"`widths` has a code of width {_code_in_widths(s)}, but `{code.name}` has {code(s).cols} entries "
                "for a point; make them agree"
            )


def _is_symmetric(s: Scope) -> bool:
    return len(widths(s)) % 2 == 1 and linalg.equal(widths(s), Matrix.vector(reversed(widths(s).cells)))


def _given_widths(s: Scope) -> list[Number]:
    if not s.gives(widths):
        raise Missing("it needs `widths`")
    return widths(s).cells


@d_x.way
def _(s: Scope) -> int:
    return int(Count().accept(_given_widths(s)[0], s))


@d_z.way
def _code_in_widths(s: Scope) -> int:
    first, *inner = _given_widths(s)
    if len(inner) < 2 or not linalg.equal(Matrix.vector([first]), Matrix.vector(inner[-1:])):
        raise Inapplicable("`widths` must run from the input to an output of the same width to have a code in it")
    return int(Count().accept(inner[len(inner) // 2 - 1] if _is_symmetric(s) else min(inner[:-1]), s))


def _require_width(code: Quantity[Matrix], s: Scope) -> None:
    if code(s).cols != d_z(s):
        raise InputError(
            f"`{code.name}` has {counted(code(s).cols, 'entry', 'entries')} for a point, but the other givens make "
            f"the code's width {d_z(s)}; make them agree"
        )


for _code in (codes, mu, sample):
    _code.validated(partial(_require_width, _code))


@SIZES.step()
def narrowest(s: Scope) -> int:
    """The width of the narrowest hidden layer, which need not be the code."""
    hidden = [d_z(s)]
    # A half of one layer is not read, since its weights may be a formula of the best model's.
    if len(written_layers(s, encoder)) > 1 or s.gives(mu_head):
        hidden += [each.W.rows for each in encoder_layers(s)]
    if len(written_layers(s, decoder)) > 1:
        hidden += [each.W.cols for each in decoder_layers(s)]
    if s.gives(widths):
        hidden += [Count().accept(width, s) for width in widths(s).cells[1:-1]]
    return min(hidden)


@SIZES.rule("compression", Scalar(), "the compression ratio", r"\text{compression}")
def compression(s: Scope) -> Number:
    """d_x / d_z."""
    return Number.of(d_x(s), d_z(s))


@compression.worked
def _(s: Scope) -> Working:
    yield "Count how many input numbers share each number of the code."
    yield line(r"\text{compression} = d_x / d_z", d_x=d_x(s), d_z=d_z(s))


compression.slip("turned the ratio upside down")(lambda s: 1 / compression(s))


@SIZES.rule(
    "bottleneck", Word("undercomplete", "complete", "overcomplete"), "the kind of bottleneck", r"\text{the code}"
)
def bottleneck(s: Scope) -> str:
    """Whether the narrowest hidden layer is narrower than the input, as wide, or wider."""
    if narrowest(s) == d_x(s):
        return "complete"
    return "undercomplete" if narrowest(s) < d_x(s) else "overcomplete"


@bottleneck.worked
def _(s: Scope) -> Working:
    lesson = {
        "undercomplete": "The model must choose what to keep.",
        "complete": "The model can copy its input, so a low loss shows nothing about the data.",
        "overcomplete": "The model can copy its input with room to spare, unless a penalty or noise stops it.",
    }[verdict := s.unwatched(bottleneck)]
    neck = "code" if narrowest(s) == d_z(s) else "narrowest hidden layer"
    yield say(f"The {neck} has width @ and the input @, so the model is **{verdict}**. {lesson}", narrowest(s), d_x(s))


def _shapes(s: Scope) -> list[tuple[Number, Number]]:
    """Each layer's inputs and units."""
    if _has_model(s):
        return [(Number.of(each.W.cols), Number.of(each.W.rows)) for each in every_layer(s).values()]
    return list(pairwise(widths(s).cells))


def _counts(s: Scope) -> list[tuple[Number, Number]]:
    """The weights and the biases that each layer adds."""
    if _has_model(s):
        return [
            (Number.of(len(each.W) * (i in own_weights(s))), Number.of(len(each.b or ())))
            for i, each in every_layer(s).items()
        ]
    if s.gives(widths) and is_variational(s):
        raise Missing("it needs both heads and the decoder, since `widths` does not count a variational code twice")
    if tied(s) and not _is_symmetric(s):
        raise InputError("under `tied` the `widths` must read the same in both directions", s.place(widths))
    owners = len(widths(s)) // 2 if tied(s) else len(widths(s))
    return [
        (inputs * units if i < owners else ZERO, units if biases(s) else ZERO)
        for i, (inputs, units) in enumerate(_shapes(s))
    ]


class _Tally(Scalar):
    """A count that may be an expression in symbols."""

    is_count = True


@SIZES.rule("parameters", _Tally(), "the number of trainable parameters", r"\text{parameters}")
def parameters(s: Scope) -> Number:
    """How many weights and biases are trained, from the model or from `widths`. A tied matrix counts once."""
    return total(weights + units for weights, units in _counts(s))


@parameters.worked
def _(s: Scope) -> Working:
    counts, shapes = _counts(s), _shapes(s)
    biased = any(not units.is_plain_zero for _, units in counts)
    yield (
        f"A layer has a weight for each pair of an input and a unit{', and a bias for each unit' * biased}."
        + " The tied decoder reuses the encoder's weights, so it adds none." * tied(s)
    )
    for i, (weights, units) in enumerate(counts, 1):
        yield Cell("layer", i, r"\text{inputs}", shapes[i - 1][0])
        yield Cell("layer", i, r"\text{units}", shapes[i - 1][1])
        yield Cell("layer", i, r"\text{weights}", weights)
        yield Cell("layer", i, r"\text{biases}", units)
    sums = [
        Term(rf"\text{{{name}}}", total(column))
        for name, column in zip(("weights", "biases"), zip(*counts, strict=True), strict=True)
    ]
    yield line(r"\text{parameters} = weights + units", weights=sums[0], units=sums[1])


parameters.slip("left out the biases")(lambda s: total(weights for weights, _ in _counts(s)))


@parameters.slip("counted the tied weights twice")
def _(s: Scope) -> Number | None:
    return total(weights * 2 + units for weights, units in _counts(s)) if tied(s) else None


def _bits(count: int) -> Number:
    return functions.ln(Number.of(count)) / functions.ln(Number.of(2))


@SIZES.rule("input_bits", Scalar(), "the number of bits in an input", "B_x")
def input_bits(s: Scope) -> Number:
    """d_x log₂ `levels`."""
    return _bits(levels(s)) * d_x(s)


@input_bits.worked
def _(s: Scope) -> Working:
    yield "An entry with $q_x$ possible values carries $\\log_2 q_x$ bits, and the entries are free to differ."
    yield line("B_x = d_x * log2(q_x)", d_x=d_x(s), q_x=levels(s))


input_bits.slip("used the number of levels, not its logarithm")(lambda s: Number.of(levels(s) * d_x(s)))
input_bits.slip("used the other log base: natural logarithms")(lambda s: functions.ln(Number.of(levels(s))) * d_x(s))


@SIZES.rule("code_bits", Scalar(), "the number of bits in one slot of the code", "B_z")
def code_bits(s: Scope) -> Number:
    """log₂ `code_levels`."""
    return _bits(code_levels(s))


@code_bits.worked
def _(s: Scope) -> Working:
    yield "A slot with $q_z$ possible values holds $\\log_2 q_z$ bits."
    yield line("B_z = log2(q_z)", q_z=code_levels(s))


code_bits.slip("used the other log base: natural logarithms")(lambda s: functions.ln(Number.of(code_levels(s))))


@SIZES.rule("min_d_z", Count(0), "the least width of a lossless code", "d_min")
def min_d_z(s: Scope) -> int:
    """The least number of slots that can tell all inputs apart: `input_bits` / `code_bits`, rounded up."""
    return int(functions.ceil(input_bits(s) / code_bits(s)).value.p)


@min_d_z.worked
def _(s: Scope) -> Working:
    yield "To lose nothing, the code needs at least as many bits as the input, and slots come whole."
    yield line("d_min = ceil(B_x / B_z)", B_x=input_bits(s), B_z=code_bits(s))


@min_d_z.route("that many slots have enough codes for all inputs, and one fewer has not")
def _(s: Scope) -> bool | None:
    if max(d_x(s) * levels(s).bit_length(), min_d_z(s) * code_levels(s).bit_length()) > _LONGEST_EXACT_COUNT:
        return None
    inputs, codes = levels(s) ** d_x(s), code_levels(s) ** min_d_z(s)
    return bool(codes // code_levels(s) < inputs <= codes)


min_d_z.slip("rounded down")(lambda s: int(functions.floor(input_bits(s) / code_bits(s)).value.p))


@SIZES.rule("suggested_loss", Word("mse", "bce"), "the loss that suits the data", r"\text{the loss}")
def suggested_loss(s: Scope) -> str:
    """`mse` for `continuous` data, `bce` for `binary`."""
    return "bce" if data_kind(s) == "binary" else "mse"


@suggested_loss.worked
def _(s: Scope) -> Working:
    if data_kind(s) == "binary":
        yield "Each entry is 0 or 1, so an output is a probability, and the cross-entropy (**BCE**) scores it."
    else:
        yield "The entries are real numbers, not probabilities, so the mean squared error (**MSE**) suits them."
