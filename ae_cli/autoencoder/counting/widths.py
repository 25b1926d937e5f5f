"""How wide the code and the other layers are."""

import math
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.model.dimensions import code_shape, d_z, input_shape
from ae_cli.autoencoder.model.forward import codes
from ae_cli.autoencoder.model.network import Name, Node, code_dims, decoder_nodes, encoder_nodes, every_node, head_nodes
from ae_cli.autoencoder.model.sampling import mu, sample, variational
from ae_cli.autoencoder.model.specs import decoder, encoder, has_images, mu_head, written_layers
from ae_cli.formula.values import Dims
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, multiplied
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Bounds, Count, Scalar, Vector, Word
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Working, say
from ae_cli.numeric import linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Inapplicable, Missing, Unsuited
from ae_cli.support.text import counted

WIDTHS = Family("Sizes")
_WHOLE = Bounds("whole numbers, 1 or more", lambda x: x.is_rational and x.value.q == 1 and x > 0)
_LESSONS = {
    "undercomplete": "It has fewer numbers than its input to carry a point in.",
    "complete": "Its width alone does not force it to leave anything out.",
    "overcomplete": "It has room to spare, so its width does not force it to leave anything out.",
}


def has_both_halves(s: Scope) -> bool:
    return bool(decoder_nodes(s) and (encoder_nodes(s) or head_nodes(s)))


@WIDTHS.rule("widths", Vector(bounds=_WHOLE), "the widths of the layers, from input to output", "widths")
def widths(s: Scope) -> Matrix:
    """The widths from input to output. The code is the middle one if they are symmetric, else the narrowest."""
    if not has_both_halves(s) or head_nodes(s):
        raise Missing("it needs `widths`, or an encoder and a decoder", hint="add them under `given`")
    return Matrix.vector(map(Number.of, [d_x(s), *(each.layer.output_size for each in every_node(s).values())]))


@widths.validated
def require_widths_to_fit(s: Scope) -> None:
    """Whatever else is known of the model must be what `widths` says."""

    def fits(known: list[int], stated: list[Number]) -> bool:
        return len(known) <= len(stated) and all(map(symbolic.equal, map(Number.of, known), stated))

    stated = widths(s).cells
    front = [each.layer.output_size for each in encoder_nodes(s) + head_nodes(s)[:1]]
    if front or s.size("d_x"):
        front.insert(0, d_x(s))
    back = [each.layer.input_size for each in decoder_nodes(s)]
    back += [each.layer.output_size for each in decoder_nodes(s)[-1:]]
    if not fits(front, stated):
        raise Unsuited(f"`widths` must start with {front}, as the other givens do", hint="make them agree")
    if not fits(back[::-1], stated[::-1]):
        raise Unsuited(f"`widths` must end with {back}, as the decoder does", hint="make them agree")
    for code in (codes, mu, sample):
        if s.gives(code) and len(front) < 2 and not back and code(s).cols != d_z_from_widths(s):
            cause = f"`widths` has a code of width {d_z_from_widths(s)}, but `{code.name}` has {code(s).cols} entries"
            raise Unsuited(f"{cause} for a point", hint="make them agree")


@widths.teaches
def invariant_of_the_widths(s: Scope) -> Invariant | None:
    if widths(s).is_symbolic:
        return None
    cells = widths(s).cells
    steps = [after.compare(before) for before, after in pairwise(cells)]
    mirrored = [width.compare(other) == 0 for width, other in zip(cells, reversed(cells), strict=True)]
    return Invariant("where `widths` narrows and widens, and which widths mirror each other", (steps, mirrored))


def is_symmetric(s: Scope) -> bool:
    return len(widths(s)) % 2 == 1 and linalg.equal(widths(s), Matrix.vector(reversed(widths(s).cells)))


def _given_widths(s: Scope) -> list[Number]:
    if not s.gives(widths):
        raise Missing("it needs `widths`")
    return widths(s).cells


def as_count(s: Scope, width: Number) -> int:
    if width.is_symbolic and not width.form.is_integer:
        hint = "give a number, or declare its symbols `whole`"
        raise Inapplicable("this needs whole widths, and one is in real symbols", s.place(widths), hint)
    return Count(may_be_a_symbol=True).accept(width, s)


def goes_by_widths(s: Scope) -> bool:
    """Whether sizes come from `widths`, which may describe more than the layers that are written out."""
    return s.gives(widths) and not has_both_halves(s)


def code_position(s: Scope) -> int:
    """The number of the layer of `widths` that gives the code."""
    first, *inner = _given_widths(s)
    if len(inner) < 2 or not symbolic.equal(first, inner[-1]):
        raise Inapplicable("`widths` must run from the input to an output of the same width to have a code in it")
    return len(inner) // 2 if is_symmetric(s) else 1 + min(range(len(inner) - 1), key=inner.__getitem__)


def width_after(s: Scope, name: Name) -> Number:
    if not isinstance(name, int):
        if not (s.gives(variational) and variational(s)):
            raise Missing(f"it needs `{name.word}`", hint="add that, or `variational: true` beside `widths`")
        return widths(s).cells[code_position(s)]
    if not 1 <= name < len(widths(s)):
        raise Unsuited(f"there is no layer {name}: layers count from 1, and `widths` has {len(widths(s)) - 1}")
    return widths(s).cells[name]


def _entries_of(what: str, shape: Dims) -> Formula | int:
    return multiplied(shape, f"Multiply the sizes of {what}.") if len(shape) > 1 else shape[0]


@d_x.by_formula
def d_x_from_its_shape(s: Scope) -> Formula | int:
    if not s.gives(input_shape):
        raise Missing("it needs `d_x`", hint="add that or `data` under `given`")
    return _entries_of("the input", input_shape(s))


@d_x.by_algorithm
def d_x_from_the_layers(s: Scope) -> int:
    if not every_node(s):
        raise Missing("it needs a model")
    before_the_code = encoder_nodes(s) + head_nodes(s)
    return before_the_code[0].layer.input_size if before_the_code else decoder_nodes(s)[-1].layer.output_size


@d_x.by_algorithm
def d_x_from_widths(s: Scope) -> int:
    return as_count(s, _given_widths(s)[0])


@d_z.by_formula
def d_z_from_the_layers(s: Scope) -> Formula | int:
    if has_images(s) and s.has(code_shape):
        return _entries_of("the code", code_shape(s))
    if dims := code_dims(s):
        return math.prod(dims)
    if decoder_nodes(s):
        return decoder_nodes(s)[0].layer.input_size
    raise Missing("it needs the width of the code", hint="add `d_z` or `E` under `given`")


@d_z.by_algorithm
def d_z_from_mu(s: Scope) -> int:
    return mu(s).cols


def _one_mean_stands_for_all(s: Scope) -> bool:
    return s.gives(mu) and len(mu(s)) == 1 and not every_node(s)


d_z.is_open = _one_mean_stands_for_all


@d_z.by_algorithm
def d_z_from_the_codes(s: Scope) -> int:
    return codes(s).cols


@d_z.by_algorithm
def d_z_from_widths(s: Scope) -> int:
    return as_count(s, _given_widths(s)[code_position(s)])


def require_the_codes_width(quantity: Quantity[Matrix], s: Scope) -> None:
    """For a given that has an entry for each unit of the code."""
    if quantity(s).cols != d_z(s):
        cause = f"`{quantity.name}` has {counted(quantity(s).cols, 'entry', 'entries')} for a point"
        hint = "make them agree, with a row for each point"
        raise Unsuited(f"{cause}, but the other givens make the code's width {d_z(s)}", hint=hint)


def _past_the_plumbing(nodes: Sequence[Node]) -> Iterator[Node]:
    """Less the first layers that only hand on the input or the output, as `flatten` does."""
    return dropwhile(lambda each: not each.layer.has_weights and each.layer.input_size == each.layer.output_size, nodes)


@WIDTHS.intermediate()
def narrowest(s: Scope) -> int:
    """The width of the narrowest hidden layer, which need not be the code."""
    hidden = [d_z(s)]
    # A half of one layer is not read, since its weights may be a formula of the best model's.
    if len(written_layers(s, encoder)) > 1 or s.gives(mu_head):
        hidden += [each.layer.output_size for each in _past_the_plumbing(encoder_nodes(s))]
    if len(written_layers(s, decoder)) > 1:
        hidden += [each.layer.input_size for each in _past_the_plumbing(decoder_nodes(s)[::-1])]
    if s.gives(widths):
        hidden += [as_count(s, width) for width in widths(s).cells[1:-1]]
    return min(hidden)


@WIDTHS.formula("compression", Scalar(), "the compression ratio", "compression")
def compression(s: Scope) -> Formula:
    """d_x / d_z."""
    return Formula("d_x / d_z", "Count how many input numbers share each number of the code.")


@compression.teaches
def invariant_of_the_compression(s: Scope) -> Invariant:
    return Invariant("whether the code is narrower than the input", compression(s).compare(1))


compression.add_slips(slips.UPSIDE_DOWN)


@WIDTHS.rule("bottleneck", Word(*_LESSONS), "the kind of bottleneck", "the_code")
def bottleneck(s: Scope) -> str:
    """`undercomplete`, `complete` or `overcomplete`: the narrowest hidden layer against the input."""
    if narrowest(s) == d_x(s):
        return "complete"
    return "undercomplete" if narrowest(s) < d_x(s) else "overcomplete"


@bottleneck.worked
def explain_bottleneck(s: Scope) -> Working:
    verdict, neck = s.quote(bottleneck), "code" if narrowest(s) == d_z(s) else "narrowest hidden layer"
    sentence = f"The {neck} has width @ and the input @, so the model is **{verdict}**. {_LESSONS[verdict]}"
    yield say(sentence, narrowest(s), d_x(s))
