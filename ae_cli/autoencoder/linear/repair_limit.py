"""Where the repairs lead, derived from the start and the spectrum, never by iterating."""

from collections.abc import Iterator
from typing import NamedTuple

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.data.moments import S, total_variance
from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.linear import repairs
from ae_cli.autoencoder.linear.optimum import optimum_loss
from ae_cli.autoencoder.linear.repairs import (
    REPAIR,
    REPAIRS,
    moves_decoder,
    repair_D,
    repair_E,
    repair_loss,
    repair_steps,
)
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.model.network import D, E
from ae_cli.autoencoder.pca.spectrum import eigenvalues, eigenvector_columns, full_basis
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, stated, sum_of_terms
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Direction, Grid, Scalar, Word
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Detail, Idea, Term, Working, line, numbered_terms, say
from ae_cli.numeric import linalg, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.support.errors import Inapplicable
from ae_cli.support.text import counted, listed

LIMIT = Family("Limit")

_MOST_TERMS_WRITTEN = 4
_MOST_DROPPED_WRITTEN = 6
_KIND_OF_LIMIT = "whether the limit is a minimum or a saddle"


class Survivor(NamedTuple):
    """A direction that the limit keeps. `position` is that of an eigenvalue that it belongs to, from 0."""

    position: int
    vector: Matrix


def _start(s: Scope) -> Matrix:
    """Its rows span the code's subspace before the first sweep."""
    s.require(repairs.repairable)
    start = E(s) if moves_decoder(s, 1) else D(s).T
    if start.is_symbolic:
        raise Inapplicable("the limit depends on which eigenvectors the start misses, so it needs numbers, not symbols")
    return start


def _eigenspaces(s: Scope) -> Iterator[range]:
    """The positions of each positive eigenvalue, largest first."""
    values, first = eigenvalues(s).cells, 0
    for end in range(1, len(values) + 1):
        if end == len(values) or values[end] < values[first]:
            if values[first] > 0:
                yield range(first, end)
            first = end


@LIMIT.intermediate()
def coordinates(s: Scope) -> Matrix:
    """The start along each eigenvector."""
    return _start(s) @ full_basis(s).T


@LIMIT.intermediate("where the repairs lead")
def survivors(s: Scope) -> tuple[Survivor, ...]:
    rows, eigenvectors, found = coordinates(s).each_row(), full_basis(s).each_row(), list[Survivor]()
    for space in _eigenspaces(s):
        if not rows:
            break
        leads, _, rows = linalg.echelon(rows, space)
        basis = eigenvectors[space.start : space.stop]
        if len(space) > 1:
            parts = [Matrix.vector(row.cells[space.start : space.stop]) for row in leads]
            basis = linalg.orthogonalised((part @ Matrix.stack(basis)).row(0) for part in parts)
        found += map(Survivor, space, basis[: len(leads)])
    return tuple(found)


def _present(s: Scope) -> list[int]:
    """At width one, the first position of each positive eigenvalue that the start has a part along."""
    cells = coordinates(s).cells
    return [space.start for space in _eigenspaces(s) if any(cells[i].sign() for i in space)]


def _require_direction(s: Scope, what: str) -> None:
    if _start(s).rows != 1:
        raise Inapplicable(f"{what} needs a code of width one, and this one has width {_start(s).rows}")
    if not survivors(s):
        raise Inapplicable(f"there is no {what}: the start sees none of the variance, so the repairs give the zero map")


def _named(positions: list[int], symbol: str) -> str:
    return listed([slot(f"{symbol}[{i + 1}]") for i in positions])


@survivors.worked
def explain_survivors(s: Scope) -> Working:
    start, kept = _start(s), [each.position for each in survivors(s)]
    half = "encoder" if moves_decoder(s, 1) else "decoder"
    yield "The decoder's repair multiplies the code's direction by {S}, and the encoder's copies the result."
    yield Idea("Two repairs multiply the direction by {S}, which scales each eigenvector by its eigenvalue.")
    if start.rows == 1 and d_x(s) <= _MOST_TERMS_WRITTEN:
        name = "transpose(E)" if moves_decoder(s, 1) else "D"
        yield f"Write the starting {half} in the eigenvectors, with {{c[i] = dot({name}, eigenvectors[i])}}."
        operands, terms = numbered_terms("c", coordinates(s).cells), []
        for i, vector in enumerate(full_basis(s).each_row(), 1):
            operands[f"u_{i}"] = Term(f"eigenvectors[{i}]", vector, stays_symbol=True)
            terms.append(f"c_{i} * u_{i}")
        yield s.line(f"{name} = {' + '.join(terms)}", **operands).held_to(start)
    else:
        yield (
            f"Write the starting {half}'s directions, the rows of {{V}}, in the eigenvectors, the columns of "
            f"{{stacked(eigenvectors)}}."
        )
        yield s.line("C = V * U", V=start, U=eigenvector_columns(full_basis(s))).held_to(coordinates(s))
    if not kept:
        yield Idea(
            "The start has no part along any direction in which the points vary, so the repairs give the zero map."
        )
    elif start.rows > 1:
        names = _named(kept, "eigenvalues")
        yield Idea(f"Put {{C}} in echelon form. Each row's leading part outgrows the rest; they belong to {names}.")
    else:
        yield from _one_survivor(s)


def _one_survivor(s: Scope) -> Working:
    first, *others = _present(s)
    values, name = eigenvalues(s).cells, _named([first], "eigenvectors")
    if first:
        yield Idea(f"The start has no part along {_named(list(range(first)), 'eigenvectors')}, and never gains one.")
    if not others:
        yield Idea("It lies in one eigenspace, so its direction never changes.")
        return
    yield Idea(f"The part along {name} outgrows the rest.")
    exactly = len(others) == 1 and values[-1] > 0
    sentence = (
        f"{'At each' if exactly else 'In the long run, at each'} sweep the tangent of the angle left is divided by @."
    )
    yield say(sentence, values[first] / values[others[0]], detail=Detail.full)


@survivors.teaches
def invariant_of_survivors(s: Scope) -> Invariant:
    return Invariant("which eigenvalues the limit keeps", [each.position for each in survivors(s)])


@LIMIT.formula("limit.loss", Scalar(), "the loss that the repairs tend to", "loss[inf]")
def limit_loss(s: Scope) -> Formula:
    """The loss that the repairs tend to: the sum of the eigenvalues that do not survive."""
    kept, values = {each.position for each in survivors(s)}, eigenvalues(s).cells
    dropped = {f"lost{i}": Term(f"eigenvalues[{i + 1}]", values[i]) for i in range(d_x(s)) if i not in kept}
    if not dropped:
        return stated(ZERO, "Every direction survives, so nothing is lost.")
    lost = sum_of_terms(dropped)
    if len(dropped) > _MOST_DROPPED_WRITTEN:
        whole = total(value for i, value in enumerate(values) if i not in kept)
        lost = Formula("total", total=Term("sum_of(eigenvalues[i], dropped)", whole))
    return scale.in_loss_units(s, lost).introduced_by(Idea("The other directions are lost."))


@limit_loss.route("the limit's loss equals the trace formula at its map")
def limit_loss_by_the_trace_formula(s: Scope) -> Number:
    return (total_variance(s) - limit_map(s).dot(S(s))) * scale.trace_scale(s)


@limit_loss.satisfies("the limit's loss lies between the optimum's and that after one sweep")
def limit_loss_is_within_bounds(s: Scope) -> bool:
    gaps = (limit_loss(s) - optimum_loss(s), repair_loss(s, 2) - limit_loss(s))
    return all(gap.is_negligible() or gap > 0 for gap in gaps)


@limit_loss.slip("gave the eigenvalue that is kept, not the one that is dropped")
def kept_for_dropped(s: Scope) -> Number:
    return total(eigenvalues(s).cells[each.position] for each in survivors(s)) * scale.trace_scale(s)


@LIMIT.rule("limit.map", Grid("d_x", "d_x"), "the matrix that the repairs tend to", "map[inf]")
def limit_map(s: Scope) -> Matrix:
    """The projection onto the directions that [survive](conventions.md#repairs-and-their-limit)."""
    if not survivors(s):
        return Matrix.filled(d_x(s), d_x(s))
    rows = [each.vector for each in survivors(s)]
    return Matrix.stack(rows).T @ Matrix.stack([row / row.squared_norm() for row in rows])


@limit_map.worked
def explain_limit_map(s: Scope) -> Working:
    if survivors(s):
        yield Idea("The limit projects onto the surviving unit directions, the columns of {stacked(eigenvectors)}.")
        yield s.line(
            "limit.map = U * transpose(U)",
            U=eigenvector_columns(Matrix.stack([linalg.unit(each.vector) for each in survivors(s)])),
        )
    else:
        yield "Nothing survives."
        yield line.state("limit.map", limit_map(s))


def _first_missed(s: Scope) -> int | None:
    """The position of the largest eigenvalue that a best model would keep and the limit does not."""
    values, kept = eigenvalues(s).cells, [each.position for each in survivors(s)]
    return next((i for i in range(min(_start(s).rows, d_x(s))) if i not in kept and values[i] > 0), None)


@LIMIT.rule("limit.kind", Word("minimum", "saddle"), _KIND_OF_LIMIT, "the_limit", question=_KIND_OF_LIMIT)
def limit_kind(s: Scope) -> str:
    """`minimum` when the limit's loss is the least possible at this width, else `saddle`."""
    return "minimum" if _first_missed(s) is None else "saddle"


@limit_kind.worked
def explain_limit_kind(s: Scope) -> Working:
    if (missed := _first_missed(s)) is None:
        yield "The limit keeps the largest eigenvalues that its width allows, so it is a minimum."
    else:
        value, vector = _named([missed], "eigenvalues"), _named([missed], "eigenvectors")
        yield f"The limit misses {value}, so any nudge towards {vector} would grow and lower the loss."


def _valued(s: Scope, position: int) -> str:
    value = spelling.recognised(eigenvalues(s).cells[position])
    relation = "=" if spelling.terminating(value, 12) else "≈"
    return f"{_named([position], 'eigenvalues')} {relation} {spelling.brief(value)}"


@limit_kind.commented
def comment_on_limit_kind(s: Scope) -> str:
    sweep = "Each sweep multiplies the code's subspace by {S}"
    if (missed := _first_missed(s)) is not None:
        return f"{sweep}, which cannot bring in a direction that the start lacks, so {_valued(s, missed)} is missed."
    kept = [_valued(s, each.position) for each in survivors(s)]
    if 0 < len(kept) <= _MOST_TERMS_WRITTEN:
        return f"{sweep}, so the largest {'eigenvalue wins' if len(kept) == 1 else 'eigenvalues win'}: {listed(kept)}."
    return f"{sweep}, so the largest eigenvalues win, and the start misses none that it needs."


@LIMIT.formula(
    "limit.direction",
    Direction("d_x"),
    "the direction that the repairs tend to",
    "eigenvectors[inf]",
    choice="Take it of unit length, with its first entry of largest size positive.",
)
def direction(s: Scope) -> Formula:
    """At width one, the unit vector that both halves tend to, signed like an eigenvector."""
    _require_direction(s, "`limit.direction`")
    sentence = "The direction is that of the surviving part; any multiple of it names the same line."
    return stated(linalg.oriented(survivors(s)[0].vector), sentence)


@LIMIT.formula("limit.rate", Scalar(), "the factor by which a sweep shrinks the tangent", "rate")
def rate(s: Scope) -> Formula:
    """At width one, the second-largest eigenvalue present in the start over the largest; 0 if only one is."""
    _require_direction(s, "`limit.rate`")
    first, *others = _present(s)
    if not others:
        return stated(ZERO, "Only one positive eigenvalue is present in the start, so nothing is left to die away.")
    why = Idea("The slowest part to die away is that of the next eigenvalue present in the start.")
    return Formula(f"eigenvalues[{others[0] + 1}] / eigenvalues[{first + 1}]", why)


rate.defined(lambda s: "A sweep repairs each half once. The tangent is that of a half's angle to its limit.")
rate.add_slips(slips.UPSIDE_DOWN, slips.squared("gave the rate of the loss, which is the square of the tangent's"))


def heading(s: Scope, t: int) -> Matrix:
    """The half just repaired, as a list."""
    return (repair_D if moves_decoder(s, t) else repair_E)(s, t).flattened()


@REPAIR.formula(
    "repairs[t].tangent",
    Scalar(),
    "the tangent of the angle to the limit after repair {t}",
    "tan(theta[of_step(t)])",
    heading="Tangent",
)
def tangent(s: Scope, t: int) -> Formula:
    """|tan| of the angle from the half just repaired (at 0, the half that the first repair keeps) to
    `limit.direction`."""
    _require_direction(s, "`repairs[t].tangent`")
    half = "D" if moves_decoder(s, t) else "E"
    return Formula(
        "norm(v - dot(v, u) * u) / abs(dot(v, u))",
        Idea("Split the direction into its part along the limit and the rest. The tangent is the rest over that part."),
        v=Term(f"repairs[{t}].{half}" if t else half, heading(s, t)),
        u=Term("limit.direction", linalg.unit(direction(s))),
    )


tangent.defined(lambda s: "The angle is that of the half just repaired, or at first of the half that is held.")


REPAIRS.tabulates(tangent, steps_worked=lambda s: 1)


def _members(s: Scope, t: int) -> list[Key]:
    return [s.key(each, t) for each in (repair_E, repair_D, repair_loss, tangent)]


def _shown(s: Scope, t: int) -> list[Key]:
    return [*repairs.questions(s, t), s.key(tangent, t)] if t else _members(s, t)


REPAIR.group("repairs[t]", "the half that repair t moves, and the loss", _members, repairs.questions)


def _question(s: Scope, keys: list[Key]) -> str:
    return f"Make {counted(repair_steps(s), 'repair')}, and after each give the new half and the loss"


REPAIR.iteration(
    "repairs", "`repairs[t]`, up to `repair_steps`", repair_steps, _members, repairs.questions, _shown, _question
)


LIMIT.group(
    "limit",
    "its `loss`",
    lambda s: [s.key(each) for each in (limit_loss, limit_map, limit_kind, direction, rate)],
    lambda s: [s.key(limit_loss)],
    lambda s: [s.key(each) for each in (S, eigenvalues, direction, rate, limit_map, limit_loss, limit_kind)],
)
