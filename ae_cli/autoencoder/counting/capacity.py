"""How many bits an input and a code can hold, and which loss suits the data."""

from ae_cli.autoencoder.data.points import d_x, data
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Scalar, Word
from ae_cli.graph.working import Idea, Working
from ae_cli.support.errors import Unsuited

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
    "data_kind", Word("continuous", "binary"), "the kind of data", doc="`continuous` or `binary`."
)


@data_kind.validated
def require_binary_data(s: Scope) -> None:
    if data_kind(s) != "binary":
        return
    if s.gives(levels) and levels(s) > 2:
        raise Unsuited(f"`data_kind` is `binary`, but `levels` is {levels(s)}", hint="make them agree")
    if not data(s).is_symbolic and any(x < 0 or x > 1 for x in data(s).cells):
        raise Unsuited("`data_kind` is `binary`, but `data` has entries outside 0 to 1", hint="make them agree")


@levels.validated
def require_enough_levels(s: Scope) -> None:
    points = data(s)
    if points.rational is not None:
        most = max(len({entry.value for entry in points.column(j).cells}) for j in range(points.cols))
        if most > levels(s):
            cause = f"`levels` is {levels(s)}, but an entry of `data` takes {most} values"
            raise Unsuited(cause, hint="make them agree")


_IN_NATS = Formula("right * ln(2)", "used the other log base: natural logarithms")


@CAPACITY.formula("input_bits", Scalar(), "the number of bits in an input", "B[data]")
def input_bits(s: Scope) -> Formula:
    """d_x log₂ `levels`."""
    sentence = "An entry with {levels} possible values carries {log2(levels)} bits, and the entries are free to differ."
    return Formula("d_x * log2(levels)", sentence)


input_bits.add_slips(Formula("d_x * levels", "used the number of levels, not its logarithm"), _IN_NATS)


@CAPACITY.formula("code_bits", Scalar(), "the number of bits in one slot of the code", "B[codes]")
def code_bits(s: Scope) -> Formula:
    """log₂ `code_levels`."""
    return Formula("log2(code_levels)", "A slot with {code_levels} possible values holds {log2(code_levels)} bits.")


code_bits.add_slips(_IN_NATS)


@CAPACITY.formula("min_d_z", Count(0), "the least width of a lossless code", "d[min]")
def min_d_z(s: Scope) -> Formula:
    """The least number of slots that can tell all inputs apart: `input_bits` / `code_bits`, rounded up."""
    why = Idea("To lose nothing, the code needs at least as many bits as the input, and slots come whole.")
    return Formula("ceil(input_bits / code_bits)", why)


@min_d_z.satisfies("that many slots have enough codes for all inputs, and one fewer has not")
def is_just_enough(s: Scope) -> bool | None:
    if max(d_x(s) * levels(s).bit_length(), min_d_z(s) * code_levels(s).bit_length()) > _LONGEST_EXACT_COUNT:
        return None
    inputs, codes = levels(s) ** d_x(s), code_levels(s) ** min_d_z(s)
    return bool(codes // code_levels(s) < inputs <= codes)


min_d_z.add_slips(Formula("floor(input_bits / code_bits)", "rounded down"))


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
