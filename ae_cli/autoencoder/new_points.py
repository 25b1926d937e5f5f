"""New points, passed through the model of the old ones, and the errors that mark a point as an anomaly."""

from functools import partial
from typing import Any

from ae_cli.autoencoder.data import points as old
from ae_cli.autoencoder.data import standardising
from ae_cli.autoencoder.data.noise import corrupted_input, noise
from ae_cli.autoencoder.data.targets import require_plain_reconstruction
from ae_cli.autoencoder.linear.optimum import optimum_D, optimum_E
from ae_cli.autoencoder.losses.loss import costs, error_kind, errors
from ae_cli.autoencoder.losses.residuals import residuals
from ae_cli.autoencoder.losses.scale import entry_weight
from ae_cli.autoencoder.model.forward import codes, reconstructions
from ae_cli.autoencoder.model.network import bare_network, decoder_nodes, encoder_nodes
from ae_cli.autoencoder.model.retelling import inline_layer_working, inline_working
from ae_cli.autoencoder.model.sampling import is_variational
from ae_cli.autoencoder.pca import our_choices
from ae_cli.autoencoder.pca.spectrum import scores_of
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Replacements, Scope
from ae_cli.graph.shapes import EXTENDED, Counts, Grid, PerPoint, Scalar, Vector
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Idea, Series, Term, Working, line, say
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support.errors import Inapplicable

_NEW_POINTS = Series("new point", counts_points=True)
NEW = Family("New points", points=_NEW_POINTS)
_MOST_POINTS_NAMED = 8
_OF_NEW_POINTS = Idea("In the working for the new points, each letter and number is a new point's.")

new_data: Quantity[Matrix] = NEW.given(
    "new_data",
    Grid(None, "d_x"),
    "the new points",
    "stacked(data)[new]",
    "Points that the model was not built on, one a row.",
)
threshold: Quantity[Number] = NEW.given(
    "threshold", Scalar(), "the threshold", "errors[max]", "The error above which a point is an anomaly."
)


def _centres(s: Scope) -> bool:
    """A mean that is given beside S, with no points, can only be there to be subtracted."""
    is_there_for_this = (
        s.gives(old.mean) and not s.gives(old.data, standardising.centre) and not standardising.standardises(s)
    )
    return is_there_for_this or standardising.centres(s)


@NEW.intermediate_formula(PerPoint(), "the centred new points", "check(data)")
def new_inputs(s: Scope) -> Formula | Matrix:
    if standardising.standardises(s):
        sentence = "A new point gets the mean and the deviations of the old ones."
        return standardising.in_standard_units(Term("data[p]", new_data(s)), _OF_NEW_POINTS, sentence)
    sentence = "A new point is centred on the mean of the old ones."
    return Formula("data[p] - mean", _OF_NEW_POINTS, sentence, data=new_data(s)) if _centres(s) else new_data(s)


new_inputs.titled(lambda s: "the standardised new points" if standardising.standardises(s) else None)


@new_inputs.defined
@new_inputs.commented
def define_new_inputs(s: Scope) -> str | None:
    return "New points are centred on the given mean." if _centres(s) and not s.gives(standardising.centre) else None


@new_inputs.slip("did not centre the new points on the old mean")
def new_inputs_uncentred(s: Scope) -> Matrix | None:
    return new_data(s) if _centres(s) or standardising.standardises(s) else None


@NEW.formula(
    "new.scores",
    Grid(),
    "the new points' scores along the leading eigenvectors",
    "scores[new]",
    choice=our_choices.OUR_SIGNS,
)
def new_scores(s: Scope) -> Formula:
    """`scores`, for `new_data`."""
    symbol = "check(data)[p]" if _centres(s) or standardising.standardises(s) else "data[p]"
    return scores_of(s, Term(symbol, new_inputs(s)))


def has_a_model(s: Scope) -> bool:
    return bool(encoder_nodes(s) or decoder_nodes(s))


def _with_new_points(s: Scope, *found: tuple[Quantity[Any], Matrix]) -> Scope:
    """The problem with the new points in place of its own, and with no noise on them."""
    if is_variational(s):
        raise Inapplicable("new points have no draws for a variational code", hint="give them as `data` in a part")
    inputs = dict.fromkeys((standardising.centred, standardising.standardised, corrupted_input), new_inputs(s))
    points: Replacements = {
        old.data: new_data(s),
        old.n: new_data(s).rows,
        standardising.centre: _centres(s),
        noise: ZERO,
    }
    network = {} if has_a_model(s) else bare_network(s, optimum_E(s), optimum_D(s))
    return s.moved({**inputs, **points, **network, **dict(found)})


def _afresh(now: Scope, quantity: Quantity[Matrix]) -> Matrix:
    """By its rule alone: a value that the file gives for it belongs to the old points."""
    value: Matrix = now.derive(now.key(quantity))
    return value


@NEW.rule("new.codes", Grid(), "the new points' codes", "codes[new]", choice=our_choices.OUR_OPTIMUM)
def new_codes(s: Scope) -> Matrix:
    """`codes`, for `new_data`. With no model written, that is the best linear one."""
    return _afresh(_with_new_points(s), codes)


@new_codes.defined
def define_new_codes(s: Scope) -> str:
    model = "" if has_a_model(s) else "The new points go through the best linear model for the old ones. "
    return (model + ("New points get no noise." if s.gives(noise) else "")).strip()


@new_codes.worked
def explain_new_codes(s: Scope) -> Working:
    now = _with_new_points(s)
    yield _OF_NEW_POINTS
    yield "Pass the new points through the " + ("same encoder." if has_a_model(s) else "best linear encoder, {E}.")
    for each in encoder_nodes(now):
        yield from inline_layer_working(now, _NEW_POINTS, each.name)


@NEW.rule("new.reconstructions", Grid(None, "d_x"), "the new points' reconstructions", "reconstructions[new]")
def new_reconstructions(s: Scope) -> Matrix:
    """`reconstructions`, for `new_data`."""
    return _afresh(_with_new_points(s, (codes, new_codes(s))), reconstructions)


@new_reconstructions.worked
def explain_new_reconstructions(s: Scope) -> Working:
    now = _with_new_points(s, (codes, new_codes(s)))
    yield _OF_NEW_POINTS
    yield "Pass their codes through the " + ("same decoder." if has_a_model(s) else "best linear decoder, {D}.")
    for each in decoder_nodes(now):
        yield from inline_layer_working(now, _NEW_POINTS, each.name)
    yield from inline_working(now, _NEW_POINTS, reconstructions)


new_reconstructions.add_slips(Formula("right[p] - mean", "did not add the mean back"), when=_centres)


new_reconstructions.defined(standardising.state_the_units)


@NEW.formula("new.restored", Grid(None, "d_x"), "the new points' reconstructions in the data's units", "restored[new]")
def new_restored(s: Scope) -> Formula | Matrix:
    """`restored`, for `new_data`."""
    rows = new_reconstructions(s)
    return standardising.in_the_datas_units(rows) if standardising.standardises(s) else rows


def _with_new_reconstructions(s: Scope) -> Scope:
    return _with_new_points(s, (reconstructions, new_reconstructions(s)))


@NEW.rule("new.errors", Vector(bounds=EXTENDED), "the new points' errors", "errors[new]")
def new_errors(s: Scope) -> Matrix:
    """`errors`, for `new_data`."""
    require_plain_reconstruction(s, "a new point's error")
    return _afresh(_with_new_reconstructions(s), errors)


@new_errors.worked
def explain_new_errors(s: Scope) -> Working:
    now = _with_new_reconstructions(s)
    if not error_kind(s).is_a_surprise:
        yield from inline_working(now, _NEW_POINTS, residuals)
    if error_kind(s).point_total(now) is None:
        yield from inline_working(now, _NEW_POINTS, costs, error_kind(s))
    yield from inline_working(now, _NEW_POINTS, errors)


@new_errors.satisfies("a best linear model's error is the squared length of the point, less that of its code")
def new_errors_by_pythagoras(s: Scope) -> bool | None:
    if has_a_model(s) or not (optimum_E(s) @ optimum_D(s) - Matrix.identity(optimum_E(s).rows)).is_negligible():
        return None
    lost = new_inputs(s).times(new_inputs(s)).row_sums() - new_codes(s).times(new_codes(s)).row_sums()
    return (lost * entry_weight(s) - new_errors(s)).is_negligible()


def _flags(s: Scope, of: Quantity[Matrix]) -> Matrix:
    return of(s).map(lambda error: ONE if error > threshold(s) else ZERO)


def _explain_flags(of: Quantity[Matrix], symbol: str, s: Scope) -> Working:
    flags = _flags(s, of)
    above = [(number, error) for number, error in enumerate(of(s).cells, 1) if error > threshold(s)]
    yield say("A point gets a 1 if its error is strictly above the threshold, which is @.", threshold(s))
    for number, error in above[:_MOST_POINTS_NAMED]:
        yield say(f"Point {number} has @.", error)
    if len(above) <= _MOST_POINTS_NAMED:
        yield "No other is above it." if above else "None is above it."
    yield line.state(symbol, flags)


def _with_equals_flagged(of: Quantity[Matrix], s: Scope) -> Matrix:
    return of(s).map(lambda error: ONE if error >= threshold(s) else ZERO)


def _invariant_of_flags(of: Quantity[Matrix], s: Scope) -> Invariant:
    is_a_tie = any(error.compare(threshold(s)) == 0 for error in of(s).cells)
    return Invariant("whether an error equals the threshold", is_a_tie)


def _anomalies(name: str, of: Quantity[Matrix], length: str | None, phrase: str, symbol: str) -> Quantity[Matrix]:
    doc = f"1 for each of `{of.name}` that is strictly above `threshold`, and 0 for the rest."
    quantity: Quantity[Matrix] = NEW.given(
        name,
        Counts(length, least=0),
        phrase,
        symbol,
        doc,
        rules=[partial(_flags, of=of)],
        may_be_zero=True,
    )
    quantity.worked(partial(_explain_flags, of, name))
    quantity.defined(lambda s: "An anomaly has an error strictly above the threshold, and is flagged 1; others get 0.")
    quantity.teaches(partial(_invariant_of_flags, of))
    quantity.slip("flagged an error that only equals the threshold")(partial(_with_equals_flagged, of))
    return quantity


anomalies = _anomalies("anomalies", errors, "n", "the anomaly flag[s]", "f")
new_anomalies = _anomalies("new.anomalies", new_errors, None, "the new points' anomaly flags", "anomalies[new]")

NEW.group(
    "new",
    "its `codes`, `reconstructions` and `errors`",
    lambda s: [s.key(each) for each in (new_codes, new_reconstructions, new_errors, new_anomalies)],
    lambda s: [s.key(each) for each in (new_codes, new_reconstructions, new_errors)],
    question=lambda s, keys: "Find the new points' codes, reconstructions and errors",
)
