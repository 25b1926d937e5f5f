"""The points as a model sees them: as they are, centred, or in standard units."""

from collections.abc import Mapping
from typing import Any

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.conventions import CONVENTIONS
from ae_cli.autoencoder.data.points import DATA, data, mean, n
from ae_cli.formula import values
from ae_cli.formula.values import Value
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Convention
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import POSITIVE, Context, Flag, PerPoint, Vector, Word
from ae_cli.graph.working import Term
from ae_cli.numeric import linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Misfit, Missing, Unsuited


def _state_centring(is_on: bool) -> str:
    return "The mean is subtracted first, and added back after decoding." if is_on else "No mean is subtracted."


def _centring_mistakes(s: Scope) -> Mapping[str, str]:
    if n(s) == 1 or linalg.is_zero(mean(s)):
        return {}
    return {"true": "subtracted the mean, which this problem does not", "false": "did not subtract the mean"}


centre: Convention[bool] = Convention(
    "centre",
    CONVENTIONS,
    Flag(),
    doc="Subtract the mean before encoding, and add it back after decoding. Also spelled `center`.",
    default=False,
    spellings=("center",),
    in_words=_state_centring,
    mistakes=_centring_mistakes,
)


class _Standardising(Word):
    def accept(self, value: Value, s: Context) -> Any:
        if values.word(value) in ("true", "yes"):
            hint = "write `n`, as scikit-learn does, or `n-1`, as R and pandas do"
            raise Misfit("must say what a deviation's sum of squares is divided by", hint=hint)
        return super().accept("false" if values.word(value) == "no" else value, s)


def _state_standardising(setting: str) -> str:
    over = {"false": "", "n": "{n}", "n-1": "{n} − 1"}[setting]
    return over and f"Each column is centred and divided by its standard deviation, taken over {over}."


def _standardising_mistakes(s: Scope) -> Mapping[str, str]:
    return {"n": "took the deviations over {n}, not {n} − 1", "n-1": "took the deviations over {n} − 1, not {n}"}


standardise: Convention[str] = Convention(
    "standardise",
    CONVENTIONS,
    _Standardising("false", "n", "n-1"),
    doc="Centre each column, and divide it by its deviation over this divisor. Also spelled `standardize`.",
    default="false",
    spellings=("standardize",),
    in_words=_state_standardising,
    mistakes=_standardising_mistakes,
)


def standardises(s: Scope) -> bool:
    return s.gives(standardise) and standardise(s) != "false"


@standardise.validated
def refuse_standardising_without_centring(s: Scope) -> None:
    if standardises(s) and s.gives(centre) and not centre(s) and s.inherits(centre) == s.inherits(standardise):
        raise Unsuited("`standardise` subtracts the mean, but `centre` is false", hint="leave `centre` out")


def centres(s: Scope) -> bool:
    """Whether the mean is taken off before encoding and put back after decoding. Standard units have none."""
    return not standardises(s) and centre(s)


def deviation_divisor(s: Scope) -> int:
    if not standardises(s):
        hint = "add `conventions: {standardise: n}` or `n-1`"
        raise Missing("it needs to know what a deviation's sum of squares is divided by", hint=hint)
    return n(s) if standardise(s) == "n" else n(s) - 1


def offsets(s: Scope) -> Matrix:
    return data(s) - mean(s).repeated(n(s))


@DATA.formula("deviations", Vector("d_x", POSITIVE), "the standard deviation of each column", "literal(sigma)[data]")
def deviations(s: Scope) -> Formula:
    """Each column's standard deviation, over the divisor that `standardise` names."""
    count, rows = "n" if deviation_divisor(s) == n(s) else "(n - 1)", offsets(s)
    squares = rows.times(rows).column_sums()
    for column, cell in enumerate(squares.cells, 1):
        if symbolic.is_zero(cell):
            cause = f"column {column} of the data never changes, so it has no deviation to divide by"
            raise Unsuited(cause, s.place(data), "leave it out, or use `centre` in place of `standardise`")
    return Formula(
        f"sqrt(squares / {count})",
        "In each column, add up the squared offsets from the mean, divide, and take the root.",
        squares=Term("sum_of((data[i] - mean)^2, i)", squares),
    )


@deviations.validated
def refuse_deviations_that_divide_nothing(s: Scope) -> None:
    if not standardises(s):
        hint = "add `conventions: {standardise: n}` or `n-1`, or leave it out"
        raise Unsuited("`deviations` is given, but nothing is divided by it", hint=hint)


deviations.add_slips(slips.squared("gave the variances, not their roots"))


def in_standard_units(points: Term, *says: str) -> Formula:
    sentence = "Take off the mean, and divide each entry by its column's deviation."
    return Formula("divide(x[p] - mean, deviations)", *says, sentence, x=points)


def in_the_datas_units(rows: Matrix) -> Formula:
    return Formula(
        "restored[p] = hadamard(reconstructions[p], deviations) + mean",
        "Undo the standardising: multiply by each column's deviation, and add its mean.",
        reconstructions=rows,
    )


@DATA.formula("standardised", PerPoint("d_x"), "the standardised point[s]", "check(data)")
def standardised(s: Scope) -> Formula:
    """The points in standard units: each less `mean`, over `deviations`."""
    return in_standard_units(Term("data[p]", data(s)))


def state_the_units(s: Scope) -> str | None:
    return "Reconstructions and errors are in standard units." if standardises(s) else None


@standardised.satisfies("each standardised column has mean 0 and variance 1")
def columns_are_standard(s: Scope) -> bool | None:
    if s.gives(mean, deviations):
        return None
    variances = standardised(s).times(standardised(s)).column_sums() / deviation_divisor(s)
    return standardised(s).column_sums().is_negligible() and variances.map(lambda v: v - 1).is_negligible()


def seen_points(s: Scope) -> Matrix:
    """In the units that the model rebuilds them in."""
    return standardised(s) if standardises(s) else data(s)


def seen_symbol(s: Scope) -> str:
    return "standardised[p]" if standardises(s) else "data[p]"


@DATA.intermediate_formula(PerPoint(), "the centred points", "check(data)")
def centred(s: Scope) -> Formula | Matrix:
    if not centres(s):
        return seen_points(s)
    if n(s) == 1 and s.inherits(centre) and not s.inherits(data):
        hint = "give it as `new_data` at the top, or subtract `main.mean` and set `conventions: {centre: false}` here"
        raise Unsuited("this part's one point would be centred on itself", s.place(data), hint)
    return Formula("data[p] - mean", "The model works on each point's offset from the mean.")


def is_shifted(s: Scope) -> bool:
    """Whether the model sees the points less their mean, in either way."""
    return standardises(s) or centre(s)


def centred_symbol(s: Scope) -> str:
    return "check(data)[p]" if centres(s) else seen_symbol(s)
