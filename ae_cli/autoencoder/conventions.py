"""The choices on which courses disagree, each with the words that an output states it in."""

from collections.abc import Mapping
from typing import NamedTuple

from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Convention
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import POSITIVE, Bounds, Scalar, Word
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.number import HALF, ONE, Number

CONVENTIONS = Family("Conventions")
_GRAM = slot("transpose(stacked(data)) * stacked(data)")
_TRANSPOSED = "multiplied by the transpose of {layers.W}"


class Option(NamedTuple):
    statement: str
    mistake: str
    """What a student who used it unasked has done."""


def _choice(name: str, doc: str, options: Mapping[str, Option]) -> Convention[str]:
    """The first option is the default."""
    mistakes = {setting: option.mistake for setting, option in options.items()}
    return Convention(
        name,
        CONVENTIONS,
        Word(*options),
        doc=doc,
        default=next(iter(options)),
        in_words=lambda setting: options[setting].statement,
        mistakes=lambda s: mistakes,
    )


entries = _choice(
    "entries",
    "How the errors of a point's entries are combined.",
    {
        "sum": Option("A point's error is the sum over its entries.", "summed over the entries instead of averaging"),
        "mean": Option("A point's error is the mean over its entries.", "averaged over the entries instead of summing"),
    },
)
points = _choice(
    "points",
    "How the points' errors, and their `l1`, `contraction` and `kl` terms, are combined.",
    {
        "mean": Option("Terms are averaged over the points.", "averaged over the points instead of summing"),
        "sum": Option("Terms are summed over the points.", "summed over the points instead of averaging"),
    },
)
divisor = _choice(
    "divisor",
    "S = XᵀX / divisor. No loss depends on it when the data are given.",
    {
        "n": Option(f"{{S}} is {_GRAM} divided by {{n}}.", "divided by {n} in {S}"),
        "n-1": Option(f"{{S}} is {_GRAM} divided by {{n}} − 1.", "divided by {n} − 1 in {S}"),
        "1": Option(f"{{S}} is {_GRAM}, with no divisor.", "left out the division in {S}"),
    },
)
log = _choice(
    "log",
    "The base for the cross-entropies, `kl` and `sparsity_kl`.",
    {
        "e": Option("Logarithms are natural.", "used the other log base: natural logarithms"),
        "2": Option("Logarithms are to base 2.", "used the other log base: 2"),
        "10": Option("Logarithms are to base 10.", "used the other log base: 10"),
    },
)
product = _choice(
    "product",
    "How a layer's `W`, and its gradient, is written. `E` and `D` are always `Wx`.",
    {
        "Wx": Option("A layer computes {layers.W * data + layers.b}, with {data} a column.", _TRANSPOSED),
        "xW": Option("A layer computes {data * layers.W + layers.b}, with {data} a row.", _TRANSPOSED),
    },
)


def _state_factor(value: Number) -> str:
    if not value.is_symbolic and value.compare(1) == 0:
        return ""
    return f"Each point's error is multiplied by {spelling.exact(value) or spelling.brief(value)}."


factor: Convention[Number] = Convention(
    "factor",
    CONVENTIONS,
    Scalar(POSITIVE),
    doc="Multiplies each point's error, as in ½‖x − x̂‖².",
    default=ONE,
    in_words=_state_factor,
    settings=("1", "1/2"),
    mistakes=lambda s: {"1": "left out the factor on the error", "1/2": "halved the result: a factor 2 is lost"},
)


def _state_clamp(margin: Number | None) -> str:
    if margin is None:
        return "Reconstructions are not clamped, and 0 log 0 is 0."
    return f"Inside the logarithm a reconstruction is kept at least {spelling.brief(margin)} from 0 and from 1."


clamp: Convention[Number | None] = Convention(
    "clamp",
    CONVENTIONS,
    Scalar(Bounds("between 0 and 1/2", lambda x: x > 0 and x < HALF)),
    doc="ε, to hold x̂ in [ε, 1 − ε] inside a cross-entropy. Without it the value may be `inf`; 0·log 0 is 0.",
    default=None,
    in_words=_state_clamp,
    settings=("1e-7", "1e-12"),
)


def log_unit(s: Scope) -> Number:
    """What a natural logarithm is divided by to be in the problem's base."""
    return ONE if log(s) == "e" else functions.ln(Number.of(int(log(s))))


def log_name(s: Scope) -> str:
    return "ln" if log(s) == "e" else f"log{log(s)}"


def in_log_unit(s: Scope, in_nats: Formula) -> Formula:
    return in_nats if log(s) == "e" else in_nats.extended(f"({{}}) / ln({log(s)})")
