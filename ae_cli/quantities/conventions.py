"""The choices on which courses disagree, each with the words that an output states it in."""

from collections.abc import Callable, Mapping
from typing import Any

from ae_cli.graph.quantity import Convention, Family
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import POSITIVE, Bounds, Flag, Scalar, Shape, Word
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.number import HALF, ONE, Number

CONVENTIONS = Family("Conventions")
ALL: list[Convention[Any]] = []


def _convention(
    name: str, shape: Shape, default: Any, doc: str, in_words: Callable[[Any], str], mistakes: Mapping[str, str]
) -> Convention[Any]:
    ALL.append(Convention(name, CONVENTIONS, shape, doc=doc, default=default, in_words=in_words, mistakes=mistakes))
    return ALL[-1]


def _choice(name: str, doc: str, **options: tuple[str, str]) -> Convention[str]:
    """Each option has its statement and the mistake of using it unasked. The first is the default."""
    words = {option.lstrip("_").replace("_", "-"): texts for option, texts in options.items()}
    mistakes = {option: mistake for option, (_, mistake) in words.items() if mistake}
    return _convention(name, Word(*words), next(iter(words)), doc, lambda option: words[option][0], mistakes)


error = _choice(
    "error",
    "The error of one entry.",
    squared=("An entry's error is its squared difference.", "used the squared error, not the cross-entropy"),
    bce=("An entry's error is its binary cross-entropy.", "used the cross-entropy, not the squared error"),
)
entries = _choice(
    "entries",
    "How the errors of a point's entries are combined.",
    sum=("A point's error is the sum over its entries.", "summed over the entries instead of averaging"),
    mean=("A point's error is the mean over its entries.", "averaged over the entries instead of summing"),
)
points = _choice(
    "points",
    "How the points' errors, and their `l1`, `contraction` and `kl` terms, are combined.",
    mean=("Terms are averaged over the points.", "averaged over the points instead of summing"),
    sum=("Terms are summed over the points.", "summed over the points instead of averaging"),
)
factor: Convention[Number] = _convention(
    "factor",
    Scalar(POSITIVE),
    ONE,
    "Multiplies each point's error, as in ½‖x − x̂‖².",
    lambda value: (
        f"Each point's error is multiplied by {spelling.exact(value) or spelling.brief(value)}."
        if value.is_symbolic or value.compare(1)
        else ""
    ),
    {"1": "left out the factor on the error", "1/2": "halved the result: a factor 2 is lost"},
)
centre: Convention[bool] = _convention(
    "centre",
    Flag(),
    False,
    "Subtract the mean before encoding, and add it back after decoding. Also spelled `center`.",
    lambda on: "The mean is subtracted first, and added back after decoding." if on else "No mean is subtracted.",
    {"true": "subtracted the mean, which this problem does not", "false": "did not subtract the mean"},
)
divisor = _choice(
    "divisor",
    "S = XᵀX / divisor. No loss depends on it when the data are given.",
    n=("S is XᵀX divided by n.", "divided by n in S"),
    n_1=("S is XᵀX divided by n − 1.", "divided by n − 1 in S"),
    _1=("S is XᵀX, with no divisor.", "left out the division in S"),
)
log = _choice(
    "log",
    "The base for `bce`, `kl` and `sparsity_kl`.",
    e=("Logarithms are natural.", "used the other log base: natural logarithms"),
    _2=("Logarithms are to base 2.", "used the other log base: 2"),
    _10=("Logarithms are to base 10.", "used the other log base: 10"),
)
clamp: Convention[Number | None] = _convention(
    "clamp",
    Scalar(Bounds("between 0 and 1/2", lambda x: x > 0 and x < HALF)),
    None,
    "ε, to hold x̂ in [ε, 1 − ε] inside the cross-entropy. Without it the value may be `inf`; 0·log 0 is 0.",
    lambda value: (
        "Reconstructions are not clamped, and 0 log 0 is 0."
        if value is None
        else f"Inside the logarithm a reconstruction is kept at least {spelling.brief(value)} from 0 and from 1."
    ),
    {},
)
product: Convention[str] = _convention(
    "product",
    Word("Wx", "xW"),
    "Wx",
    "How a layer's `W`, and its gradient, is written. `E` and `D` are always `Wx`.",
    lambda order: (
        "A layer computes Wx + b, with x a column." if order == "Wx" else "A layer computes xW + b, with x a row."
    ),
    {"Wx": "multiplied by the transpose of W", "xW": "multiplied by the transpose of W"},
)


def log_unit(s: Scope) -> Number:
    """What a natural logarithm is divided by to be in the problem's base."""
    return ONE if log(s) == "e" else functions.ln(Number.of(int(log(s))))


def log_name(s: Scope) -> str:
    return "ln" if log(s) == "e" else f"log{log(s)}"


def in_log_unit(s: Scope, formula: str) -> str:
    return formula if log(s) == "e" else f"({formula}) / ln({log(s)})"
