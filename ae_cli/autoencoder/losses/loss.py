"""From each entry's error to the loss."""

from ae_cli.autoencoder.conventions import CONVENTIONS, entries, factor, points
from ae_cli.autoencoder.data.moments import S
from ae_cli.autoencoder.data.noise import corrupted, is_noisy, noise
from ae_cli.autoencoder.data.points import d_x, data, n
from ae_cli.autoencoder.data.targets import mask, masked, require_plain_reconstruction, with_its_target
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.error_kinds import ERROR_KINDS, SQUARED, ErrorKind
from ae_cli.autoencoder.losses.residuals import ERRORS, is_an_expectation, residuals
from ae_cli.autoencoder.model.expectation import averages_over_the_code
from ae_cli.autoencoder.model.forward import codes, reconstructions
from ae_cli.autoencoder.model.network import D, E, every_node, require_comparable
from ae_cli.autoencoder.model.sampling import is_variational
from ae_cli.graph.formulas import Formula, added, stated, written_sum
from ae_cli.graph.quantity import Convention, Quantity, Slip
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, PerPoint, Scalar, Vector, Word
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, Line, Working, for_each_point
from ae_cli.numeric import forms, functions
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Inapplicable, Missing

_MOST_POINTS_BY_HAND = 100

error: Convention[str] = Convention(
    "error",
    CONVENTIONS,
    Word(*ERROR_KINDS),
    doc="The error of one entry.",
    default=SQUARED.name,
    in_words=lambda name: ERROR_KINDS[name].statement,
    mistakes=lambda s: error_kind(s).confusions,
)


def error_kind(s: Scope) -> ErrorKind:
    return ERROR_KINDS[error(s)]


def require_squared(s: Scope, what: str) -> None:
    """Of every entry of a point, as the closed forms assume."""
    require_plain_reconstruction(s, what)
    if not error_kind(s).is_quadratic:
        raise Inapplicable(f"{what} needs the squared error, and this problem has `error: {error(s)}`", s.place(error))


def require_a_closed_form(s: Scope, kind: ErrorKind) -> None:
    """For an error that is an expectation, and so for its slope."""
    if not kind.is_quadratic and is_noisy(s):
        raise Inapplicable("under Gaussian `noise` only the squared error has a closed form", s.place(noise))
    if is_noisy(s) and is_variational(s):
        raise Inapplicable("Gaussian `noise` needs a linear model, and this one is variational", s.place(noise))
    if not kind.is_quadratic and averages_over_the_code(s):
        raise Missing(
            "it needs `epsilon`, as only a squared error has a mean in closed form", hint="add that under `given`"
        )
    if s.gives(mask) and is_an_expectation(s):
        raise Inapplicable("an expected error has no closed form here beside a `mask`", s.place(mask))


@ERRORS.intermediate("the error of each entry", "k", symbol="entry_errors")
def costs(s: Scope, kind: ErrorKind) -> Matrix:
    require_a_closed_form(s, kind)
    return masked(s, kind.costs(s))


@costs.worked
def explain_costs(s: Scope, kind: ErrorKind) -> Working:
    if s.gives(mask):
        yield Idea(f"Take the {with_its_target(s, kind.noun)} of each entry that counts, and 0 for the others.")
        if kind.is_quadratic:
            counted = kind.formula(s).extended("hadamard(mask[p], {})")
        else:
            s.require(reconstructions)
            counted = stated(s.worked_row(costs(s, kind)))
        yield counted.line(s.at_the_point(n(s)), "entry_errors[p]")
    else:
        yield from kind.explain_costs(s)
    yield from for_each_point("entry_errors", costs(s, kind))


@costs.titled
def title_costs(s: Scope, kind: ErrorKind) -> str:
    return kind.phrase


@costs.add_slips_of_kinds(
    (slip for kind in ERROR_KINDS.values() for slip in kind.slips), own=lambda s, kind: kind.slips
)
def slip_of_the_error(slip: Slip, s: Scope, kind: ErrorKind) -> Matrix:
    return masked(s, slip.function(s))


@costs.teaches
def invariant_of_the_error(s: Scope, kind: ErrorKind) -> Invariant | None:
    return kind.variant_invariant(s)


@ERRORS.rule("entry_errors", PerPoint("d_x", EXTENDED), "the error of each entry", "q")
def entry_errors(s: Scope) -> Matrix:
    """Each entry's error, as `error` says."""
    return costs(s, error_kind(s))


@entry_errors.defined
def define_entry_errors(s: Scope) -> str | None:
    return "An entry's own error is without that factor." if s.asks("entry_errors") and s.gives(factor) else None


# They are made in `costs`, which the reference does not list.
entry_errors.slips = [each._replace(applies=lambda s: False) for each in costs.slips]


@ERRORS.rule("errors", Vector("n", EXTENDED), "the error[ of each point]", "e", heading="error")
def errors(s: Scope) -> Matrix:
    """Each point's `entry_errors`, summed or averaged as `entries` says, times `factor`."""
    return scale.shared_out(s, entry_errors(s)).row_sums() * scale.entry_weight(s)


def _point_error(s: Scope, symbol: str) -> tuple[str, Line]:
    total = None if s.gives(entry_errors) else error_kind(s).point_total(s)
    if total is None:
        total = written_sum("entry_errors[p]", s.worked_row(entry_errors(s)).cells, "j").adding("its entries' errors")
    terms, line = total.says[0], scale.over_entries(s, total).line(s.at_the_point(n(s)), symbol)
    times = "" if scale.is_one(factor(s)) else ", times the factor {c}"
    return f"A point's error is the {entries(s)} of {terms}{times}.", line


@errors.worked
def explain_errors(s: Scope) -> Working:
    yield from _point_error(s, "errors[p]")
    yield from for_each_point("errors", errors(s).T)


loss: Quantity[Number] = ERRORS.given(
    "loss",
    Scalar(EXTENDED),
    "the loss",
    "L",
    "The `errors`, averaged or summed as `points` says. Without data it is found from S.",
)


@loss.by_formula
def loss_from_the_errors(s: Scope) -> Formula:
    total = scale.over_points(s, written_sum("errors", errors(s).cells, "i"), len(errors(s)))
    return total.adding(lambda: [f"The loss is the {points(s)} of the points' errors."])


@loss.by_formula
def loss_without_points(s: Scope) -> Formula:
    if s.gives(data):
        raise Missing("it needs a model")
    return _by_the_trace_formula(s)


@loss.worked
def explain_loss(s: Scope) -> Working:
    if s.gives(data, entry_errors, residuals) and n(s) == 1 and not s.gives(errors) and not s.asks("errors"):
        reason, result = _point_error(s, "loss")
        yield from (f"{reason} With one point, that is the loss.", result)
    else:
        yield from loss.working_of_its_formula(s)


def _by_the_trace_formula(s: Scope) -> Formula:
    if not s.has(S):
        raise Missing("it needs `data`")
    require_comparable(s)
    require_to_go_by_S(s)
    why = Idea("A point's residual is {(I - map) * data}, so the mean of its squared length can be read from {S}.")
    missed = Formula("trace((I - map) * S * transpose(I - map))", why, I=Matrix.identity(d_x(s)))
    if not is_noisy(s):
        return scale.in_loss_units(s, missed)
    why = Idea("The noise passes through {map} and is independent of the point, so on average it adds its own error.")
    let_in = scale.weighted_noise(s).extended("{} * norm(map)^2").introduced_by(why)
    return added([scale.in_loss_units(s, missed).on_its_own_line("loss[clean]", "clean"), let_in])


def require_to_go_by_S(s: Scope) -> None:
    """Refuse unless the loss depends on the points only through S."""
    nodes = every_node(s).values()
    require_plain_reconstruction(s, "a loss from S")
    if s.gives(corrupted):
        raise Missing("it needs `data`")
    if not error_kind(s).is_quadratic or any(each.layer.has_bias or not each.is_linear for each in nodes):
        raise Missing("it needs `data`, since S settles only the squared error of a linear model without bias")


@loss.route("the loss point by point equals the trace formula")
def loss_by_the_trace_formula(s: Scope) -> Number | None:
    return _by_the_trace_formula(s).number(s) if s.gives(data) and not s.gives(reconstructions, codes) else None


@loss.route("the loss equals the trace formula multiplied out")
def loss_multiplied_out(s: Scope) -> Number | None:
    return None if s.gives(data) else scale.linear_loss(s, D(s), E(s))


@loss.slip("took the length of each residual, not its square")
def loss_of_lengths(s: Scope) -> Number | None:
    if not error_kind(s).is_quadratic or n(s) > _MOST_POINTS_BY_HAND:
        return None
    squares = errors(s)
    with forms.left_out():
        lengths = squares.map(functions.sqrt).sum()
    return lengths * scale.point_weight(s, n(s))
