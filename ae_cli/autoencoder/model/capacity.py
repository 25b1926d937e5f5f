"""How many bits an input and a code can hold, and which loss suits the data."""

from ae_cli.autoencoder.data import d_x, data
from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Scalar, Word
from ae_cli.graph.working import Working
from ae_cli.numeric import functions
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError

CAPACITY = Family("Sizes")
_LONGEST_EXACT_COUNT = 1_000_000

levels: Quantity[int] = CAPACITY.given(
    "levels",
    Count(),
    "the number of values that an input entry can take",
    "q[data]",
    "How many values an input entry can take.",
)
code_levels: Quantity[int] = CAPACITY.given(
    "code_levels",
    Count(2),
    "the number of values that a slot of the code can take",
    "q[codes]",
    "How many values a slot of the code can take.",
)
data_kind: Quantity[str] = CAPACITY.given(
    "data_kind", Word("continuous", "binary"), "the kind of data", doc="What `suggested_loss` goes by."
)


@data_kind.validated
def require_binary_data(s: Scope) -> None:
    if data_kind(s) != "binary":
        return
    if s.gives(levels) and levels(s) > 2:
        raise InputError(f"`data_kind` is `binary`, but `levels` is {levels(s)}", hint="make them agree")
    if not data(s).is_symbolic and any(x < 0 or x > 1 for x in data(s).cells):
        raise InputError("`data_kind` is `binary`, but `data` has entries outside 0 to 1", hint="make them agree")


@levels.validated
def require_enough_levels(s: Scope) -> None:
    points = data(s)
    if points.rational is not None:
        most = max(len({entry.value for entry in points.column(j).cells}) for j in range(points.cols))
        if most > levels(s):
            cause = f"`levels` is {levels(s)}, but an entry of `data` takes {most} values"
            raise InputError(cause, hint="make them agree")


def _nats(count: int) -> Number:
    return functions.ln(Number.of(count))


@CAPACITY.rule("input_bits", Scalar(), "the number of bits in an input", "B[data]")
def input_bits(s: Scope) -> Number:
    """d_x log₂ `levels`."""
    return _nats(levels(s)) / _nats(2) * d_x(s)


@input_bits.worked
def explain_input_bits(s: Scope) -> Working:
    yield "An entry with {levels} possible values carries {log2(levels)} bits, and the entries are free to differ."
    yield s.line("input_bits = d_x * log2(levels)")


@input_bits.slip("used the number of levels, not its logarithm")
def levels_for_bits(s: Scope) -> Number:
    return Number.of(levels(s) * d_x(s))


@input_bits.slip("used the other log base: natural logarithms")
def input_nats(s: Scope) -> Number:
    return _nats(levels(s)) * d_x(s)


@CAPACITY.rule("code_bits", Scalar(), "the number of bits in one slot of the code", "B[codes]")
def code_bits(s: Scope) -> Number:
    """log₂ `code_levels`."""
    return _nats(code_levels(s)) / _nats(2)


@code_bits.worked
def explain_code_bits(s: Scope) -> Working:
    yield "A slot with {code_levels} possible values holds {log2(code_levels)} bits."
    yield s.line("code_bits = log2(code_levels)")


@code_bits.slip("used the other log base: natural logarithms")
def code_nats(s: Scope) -> Number:
    return _nats(code_levels(s))


@CAPACITY.rule("min_d_z", Count(0), "the least width of a lossless code", "d[min]")
def min_d_z(s: Scope) -> int:
    """The least number of slots that can tell all inputs apart: `input_bits` / `code_bits`, rounded up."""
    return int(functions.ceil(input_bits(s) / code_bits(s)).value.p)


@min_d_z.worked
def explain_min_d_z(s: Scope) -> Working:
    yield "To lose nothing, the code needs at least as many bits as the input, and slots come whole."
    yield s.line("min_d_z = ceil(input_bits / code_bits)")


@min_d_z.route("that many slots have enough codes for all inputs, and one fewer has not")
def is_just_enough(s: Scope) -> bool | None:
    if max(d_x(s) * levels(s).bit_length(), min_d_z(s) * code_levels(s).bit_length()) > _LONGEST_EXACT_COUNT:
        return None
    inputs, codes = levels(s) ** d_x(s), code_levels(s) ** min_d_z(s)
    return bool(codes // code_levels(s) < inputs <= codes)


@min_d_z.slip("rounded down")
def rounded_down(s: Scope) -> int:
    return int(functions.floor(input_bits(s) / code_bits(s)).value.p)


@CAPACITY.rule("suggested_loss", Word("mse", "bce"), "the loss that suits the data", "the_loss")
def suggested_loss(s: Scope) -> str:
    """`mse` for `continuous` data, `bce` for `binary`."""
    return "bce" if data_kind(s) == "binary" else "mse"


@suggested_loss.worked
def explain_suggested_loss(s: Scope) -> Working:
    if data_kind(s) == "binary":
        yield "Each entry is 0 or 1, so an output is a probability, and the cross-entropy (**BCE**) scores it."
    else:
        yield "The entries are real numbers, not probabilities, so the mean squared error (**MSE**) suits them."
