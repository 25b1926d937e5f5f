"""What the output is compared with, and which of its entries count."""

from ae_cli.autoencoder.data.points import d_x, data, n
from ae_cli.autoencoder.data.standardising import is_shifted, seen_points, seen_symbol
from ae_cli.graph.family import Family
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Bounds, PerPoint, PerPointOrShared
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support.errors import Inapplicable, Unsuited

TARGETS = Family("Data")

target: Quantity[Matrix] = TARGETS.given(
    "target", PerPoint(), "the target[s]", "y", "What the loss compares the output with, in place of `data`."
)


def output_width(s: Scope) -> int:
    return target(s).cols if s.gives(target) else d_x(s)


mask: Quantity[Matrix] = TARGETS.given(
    "mask",
    PerPointOrShared(output_width, Bounds("0 or 1", lambda x: x.is_rational and x.value in (0, 1))),
    "the mask",
    "m",
    "1 for each entry that counts in the loss and the mean errors, and 0 for the rest. One row may serve every point.",
)


def target_or_data(s: Scope) -> Quantity[Matrix]:
    return target if s.gives(target) else data


def targets(s: Scope) -> Matrix:
    return target(s) if s.gives(target) else seen_points(s)


def target_symbol(s: Scope) -> str:
    return "target[p]" if s.gives(target) else seen_symbol(s)


def with_its_target(s: Scope, sentence: str) -> str:
    """For words about an error, which name the point as what is to be rebuilt."""
    return sentence.replace(data.name, target_or_data(s).name)


def require_plain_reconstruction(s: Scope, what: str) -> None:
    for each in (target, mask):
        if s.gives(each):
            cause = f"{what} assumes that all of each point is to be rebuilt, and this problem has a `{each.name}`"
            raise Inapplicable(cause, s.place(each))


@target.validated
def refuse_a_target_of_shifted_points(s: Scope) -> None:
    if is_shifted(s):
        raise Unsuited("a `target` cannot be centred or standardised with the points", hint="give both as they are")


@mask.validated
def require_the_mask_to_fit(s: Scope) -> None:
    if mask(s).is_symbolic or mask(s).cols != output_width(s):
        raise Unsuited(f"`mask` must have a 0 or a 1 for each of the {output_width(s)} entries of an output")
    if any(count.is_plain_zero for count in mask(s).row_sums().cells):
        raise Unsuited("`mask` leaves a point with no entry that counts", hint="leave that point out")


@mask.defined
def define_mask(s: Scope) -> str:
    return "The mask is for the errors alone: only its entries with a 1 count, and a mean error is over those."


@mask.slip("counted the entries that the mask leaves out")
def with_no_mask(s: Scope) -> Matrix:
    return mask(s).map(lambda x: ONE)


@mask.slip("read the mask the other way round")
def with_the_mask_turned(s: Scope) -> Matrix:
    return mask(s).map(lambda x: 1 - x)


@target.slip("compared the output with the input, not with the target")
def input_for_target(s: Scope) -> Matrix | None:
    return data(s) if data(s).shape == target(s).shape else None


def each_points_mask(s: Scope) -> Matrix:
    return mask(s) if mask(s).rows == n(s) else mask(s).repeated(n(s))


def masked(s: Scope, rows: Matrix) -> Matrix:
    """An entry that does not count may be infinite, so it is not multiplied by 0."""
    if not s.gives(mask):
        return rows
    return rows.map(lambda x, counts: ZERO if counts.is_plain_zero else x, each_points_mask(s))


def entries_counted(s: Scope) -> Number:
    """Over all the points."""
    return each_points_mask(s).sum() if s.gives(mask) else Number.of(n(s) * output_width(s))
