"""The points as the best linear model encodes and rebuilds them."""

from collections.abc import Iterator

from ae_cli.autoencoder.data import mean, n
from ae_cli.autoencoder.linear import freedoms
from ae_cli.autoencoder.linear.best_moments import bias_takes_the_mean
from ae_cli.autoencoder.linear.optimum import best_pairs, optimum_D, optimum_E, optimum_loss
from ae_cli.autoencoder.model import scale
from ae_cli.autoencoder.noise import is_noisy
from ae_cli.autoencoder.standardising import centred, centred_symbol, centres, seen_points
from ae_cli.graph.quantity import Family, Sheet
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import PerPoint
from ae_cli.graph.working import Operands, Working, first_point, for_each_point
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number

BEST_CODES = Family("Best model")


def _inputs(s: Scope) -> Matrix:
    return centred(s) - mean(s).repeated(n(s)) if bias_takes_the_mean(s) else centred(s)


def _adds_the_mean(s: Scope) -> bool:
    return centres(s) or bias_takes_the_mean(s)


def _decoded(s: Scope, codes: Matrix, D: Matrix) -> Matrix:
    return codes @ D.T + mean(s).repeated(n(s)) if _adds_the_mean(s) else codes @ D.T


@BEST_CODES.rule(
    "optimum.codes",
    PerPoint(),
    "the code[s] of a best linear model",
    "z_best",
    since="0.2",
    choice=freedoms.OUR_OPTIMUM,
)
def optimum_codes(s: Scope) -> Matrix:
    """The points under `optimum.E`, taken about the mean if the best model has a bias."""
    return _inputs(s) @ optimum_E(s).T


@optimum_codes.worked
def explain_optimum_codes(s: Scope) -> Working:
    x = centred_symbol(s)
    operands: Operands = {x: centred(s).row(0), "E_best": optimum_E(s)}
    if bias_takes_the_mean(s):
        x, operands = f"({x} - xbar)", operands | {"xbar": mean(s)}
    yield "Pass each point through the best linear encoder."
    yield first_point(n(s))(f"z_best_p = E_best * {x}", **operands)
    yield from for_each_point("z_best", optimum_codes(s))


@optimum_codes.not_unique
def other_right_optimum_codes(s: Scope, sheet: Sheet) -> Iterator[Matrix]:
    ours, written = optimum_codes(s), sheet[s.key(optimum_codes)]
    if s.key(optimum_E) in sheet or s.key(optimum_D) in sheet:
        yield _inputs(s) @ list(best_pairs(s, sheet))[-1][1].T
        return
    yield ours @ freedoms.signs(ours, written, by_column=True)
    given = freedoms.at_face_value(ours, written)
    E = (linalg.pseudo_inverse(_inputs(s)) @ given).T
    as_an_encoder = {s.key(optimum_E): freedoms.as_entries(E)}
    if linalg.equal(_inputs(s) @ E.T, given) and any(linalg.equal(each, E) for _, each in best_pairs(s, as_an_encoder)):
        yield given


@BEST_CODES.rule(
    "optimum.reconstructions", PerPoint("d_x"), "the reconstruction[s] of a best linear model", "xhat_best", since="0.2"
)
def optimum_reconstructions(s: Scope) -> Matrix:
    """`optimum.codes` under `optimum.D`, with the mean added back. Together they are the best fit of that rank."""
    return _decoded(s, optimum_codes(s), optimum_D(s))


@optimum_reconstructions.worked
def explain_optimum_reconstructions(s: Scope) -> Working:
    operands: Operands = {"D_best": optimum_D(s), "z_best_p": optimum_codes(s).row(0)}
    if _adds_the_mean(s):
        yield "Decode each code, and add the mean back."
        yield first_point(n(s))("xhat_best_p = D_best * z_best_p + xbar", xbar=mean(s), **operands)
    else:
        yield "Decode each code."
        yield first_point(n(s))("xhat_best_p = D_best * z_best_p", **operands)
    yield from for_each_point("xhat_best", optimum_reconstructions(s))


@optimum_reconstructions.route("the best reconstructions have the best loss")
def reconstructions_are_best(s: Scope) -> bool | None:
    missed = (seen_points(s) - optimum_reconstructions(s)).squared_norm()
    loss: Number = missed * scale.entry_weight(s) * scale.point_weight(s, n(s))
    return None if is_noisy(s) else (loss - optimum_loss(s)).is_negligible()


@optimum_reconstructions.slip("did not add the mean back")
def reconstructions_without_the_mean(s: Scope) -> Matrix | None:
    return optimum_codes(s) @ optimum_D(s).T if _adds_the_mean(s) else None


@optimum_reconstructions.not_unique
def other_right_optimum_reconstructions(s: Scope, sheet: Sheet) -> Iterator[Matrix]:
    yield optimum_reconstructions(s)
    if s.key(optimum_E) in sheet or s.key(optimum_D) in sheet:
        yield from (_decoded(s, _inputs(s) @ E.T, D) for D, E in best_pairs(s, sheet))
