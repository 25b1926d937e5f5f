"""Repairs: the best decoder for an encoder, the best encoder for a decoder, and the two in turn."""

from ae_cli.autoencoder.data.moments import S, rank, scatter, total_variance
from ae_cli.autoencoder.data.noise import corrupted, is_noisy
from ae_cli.autoencoder.data.points import d_x, data, n
from ae_cli.autoencoder.data.standardising import centred
from ae_cli.autoencoder.losses import scale
from ae_cli.autoencoder.losses.loss import loss, require_squared
from ae_cli.autoencoder.model.network import D, E, encoder_nodes, is_bare, require_bare_halves
from ae_cli.autoencoder.model.specs import decoder, encoder, mu_head, tied
from ae_cli.autoencoder.training.objective import penalty_names
from ae_cli.formula import values
from ae_cli.formula.evaluate import among
from ae_cli.formula.parser import parse
from ae_cli.formula.values import Value
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.on_paper import result_of
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Scalar, Weights, Word
from ae_cli.graph.working import Cell, Derivation, Idea, Operands, Series, Term, Working
from ae_cli.numeric import forms, linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, NoValue

LATER_REPAIRS = Series(
    "repair", "The later repairs", "Each later repair is done in the same way, from the half before it:"
)
_REPAIRS_WORKED = 2
_GRAM = "transpose(D) * D"
_SPACED_MOMENT = "{E} {S} {transpose(E)}"
_SETTLED_AFTER = 2
_MOST_ENTRIES_RECHECKED = 5_000


def _half_moved(s: Scope, t: int) -> str:
    if t == 0:
        return "start"
    return "decoder" if moves_decoder(s, t) else "encoder"


REPAIR = Family("Repair", step_heading="Repair", step_label=_half_moved)
repair_steps: Quantity[int] = REPAIR.given(
    "repair_steps",
    Count(0, limits.REPAIRS),
    "the number of repairs",
    "count",
    "How many repairs `repairs` shows.",
    default=4,
)
repair_first: Quantity[str] = REPAIR.given(
    "repair_first",
    Word("decoder", "encoder"),
    "the half that is repaired first",
    doc="`decoder` or `encoder`.",
    default="decoder",
)


@repair_first.defined
def define_repair_first(s: Scope) -> str:
    return f"A repair holds one half and puts in the best other half, starting with the {repair_first(s)}."


@REPAIR.intermediate()
def repairable(s: Scope) -> bool:
    # Only layers written out can break the rule, and a half that is a formula may itself be a repair of the other.
    if s.gives(decoder, mu_head) or tied(s) or (s.gives(encoder) and not is_bare(encoder_nodes(s))):
        require_bare_halves(s, "a repair")
    require_squared(s, "a repair")
    extras = penalty_names(s)
    if is_noisy(s) or s.gives(corrupted):
        extras.append("noise" if is_noisy(s) else "corrupted")
    if extras:
        raise Inapplicable(f"a repair lowers the plain squared error, and does not apply under `{extras[0]}`")
    return True


def moves_decoder(s: Scope, t: int) -> bool:
    """At 0, whether the decoder is the half that the first repair keeps."""
    return (repair_first(s) == "decoder") == (t % 2 == 1)


def _decoder_for(s: Scope, E: Matrix, known_rank: int | None = None) -> Matrix:
    cross = S(s) @ E.T
    return cross @ linalg.pseudo_inverse(E @ cross, known_rank)


def _is_singular(matrix: Matrix) -> bool:
    return not matrix.is_symbolic and linalg.rank(matrix) < matrix.rows


_WHY_THIS_DECODER = Derivation(
    "Up to a constant factor, the loss is a quadratic in {D}, which is least where its gradient is 0.",
    (
        "loss = trace(S) - 2 * trace(D * E * S) + trace(D * E * S * transpose(E) * transpose(D))",
        "gradient(loss, D) = -2 * S * transpose(E) + 2 * D * E * S * transpose(E)",
    ),
    zero_where="D * [E * S * transpose(E)] = S * transpose(E)",
)
_WHY_THIS_ENCODER = Derivation(
    "A point's error is a quadratic in its code {codes}, which is {E * data}. It is least where its gradient is 0.",
    (
        "norm(data - D * codes)^2 = transpose(data) * data - 2 * transpose(codes) * transpose(D) * data"
        " + transpose(codes) * transpose(D) * D * codes",
        "gradient(errors, codes) = -2 * transpose(D) * data + 2 * transpose(D) * D * codes",
    ),
    zero_where="[transpose(D) * D] * E = transpose(D)",
)


def _decoder_working(s: Scope, symbol: str, kept: Term) -> Working:
    yield Idea("With the encoder fixed, regress the points on their codes.")
    yield _WHY_THIS_DECODER
    E = values.as_matrix(kept.value)
    yield (cross := s.line(f"S * transpose({kept.symbol}) = S * transpose(E)", E=kept))
    yield (own := s.line(f"{kept.symbol} * {cross.symbol} = E * cross", E=kept, cross=cross.as_term()))
    terms = {"own": own.as_term(), "cross": cross.as_term()}
    if _is_singular(E @ S(s) @ E.T):
        yield "Some of the code never varies, so many decoders are equally good. The pseudo-inverse picks the smallest."
        yield s.line(f"{symbol} = cross * pinv(own)", **terms)
    else:
        yield s.line(f"{symbol} = {'cross / own' if E.rows == 1 else 'cross * inv(own)'}", **terms)


def _encoder_working(s: Scope, symbol: str, kept: Term) -> Working:
    D = values.as_matrix(kept.value)
    yield Idea(f"With the decoder fixed, project each point on the decoder's {'line' if D.cols == 1 else 'span'}.")
    yield _WHY_THIS_ENCODER
    yield (gram := s.line(f"transpose({kept.symbol}) * {kept.symbol} = transpose(D) * D", D=kept))
    terms: Operands = {"gram": gram.as_term(), "D": kept}
    if _is_singular(D.T @ D):
        yield "The decoder's columns are not independent, so many encoders tie. The pseudo-inverse picks the smallest."
        yield s.line(f"{symbol} = pinv(gram) * transpose(D)", **terms)
    else:
        yield s.line(f"{symbol} = {'transpose(D) / gram' if D.cols == 1 else 'inv(gram) * transpose(D)'}", **terms)


def _decoder_comment(s: Scope, E: Matrix) -> str | None:
    singular = _is_singular(E @ S(s) @ E.T)
    if not singular:
        return None
    return f"{_SPACED_MOMENT} is singular, so the best decoder is not unique; the pseudo-inverse is used."


def _encoder_comment(s: Scope, D: Matrix) -> str | None:
    if _is_singular(D.T @ D):
        return f"{slot(_GRAM)} is singular, so the best encoder is not unique; the pseudo-inverse is used."
    if s.gives(data, S, scatter) and _spans_less(s):
        return "{S} is singular, so the best encoder is not unique; the pseudo-inverse is used."
    return None


def _spans_less(s: Scope) -> bool:
    try:
        return rank(s) < d_x(s)
    except NoValue:
        return False  # The best encoder does not need S, so it must not fail for want of it.


@REPAIR.rule("best_decoder", Weights("d_x", None, upright=True), "the best decoder for the given encoder", "D[new]")
def best_decoder(s: Scope) -> Matrix:
    """The best decoder for the given encoder: S Eᵀ (E S Eᵀ)⁺."""
    s.require(repairable)
    return _decoder_for(s, E(s))


best_decoder.worked(lambda s: _decoder_working(s, "best_decoder", Term("E", E(s))))
best_decoder.commented(lambda s: _decoder_comment(s, E(s)))
best_decoder.slip(f"left out the division by {_SPACED_MOMENT}")(lambda s: S(s) @ E(s).T)


@best_decoder.route("the residuals of the best decoder are uncorrelated with the codes")
def residuals_are_uncorrelated(s: Scope) -> bool:
    return ((S(s) - best_decoder(s) @ E(s) @ S(s)) @ E(s).T).is_negligible()


@REPAIR.rule("best_encoder", Weights(None, "d_x"), "the best encoder for the given decoder", "E[new]")
def best_encoder(s: Scope) -> Matrix:
    """The best encoder for the given decoder: D⁺."""
    decoder = D(s)
    s.require(repairable)
    return linalg.pseudo_inverse(decoder)


best_encoder.worked(lambda s: _encoder_working(s, "best_encoder", Term("D", D(s))))
best_encoder.commented(lambda s: _encoder_comment(s, D(s)))
best_encoder.slip(f"left out the division by {slot(_GRAM)}")(lambda s: D(s).T)


@best_encoder.route("the residuals of the best encoder are at right angles to the decoder")
def residuals_are_perpendicular(s: Scope) -> bool:
    return (D(s).T - D(s).T @ D(s) @ best_encoder(s)).is_negligible()


@REPAIR.intermediate(index="t", steps="repairs")
def repaired(s: Scope, t: int) -> Matrix:
    """The half that repair t replaces."""
    if t == 1:
        return best_decoder(s) if moves_decoder(s, t) else best_encoder(s)
    kept = repair_E(s, t - 1) if moves_decoder(s, t) else repair_D(s, t - 1)
    # After one sweep the rank no longer changes, which spares deciding it from balls.
    settled = t > _SETTLED_AFTER and kept.rational is None and not kept.is_symbolic
    known = linalg.rank(repaired(s, _SETTLED_AFTER)) if settled else None
    half = _decoder_for(s, kept, known) if moves_decoder(s, t) else linalg.pseudo_inverse(kept, known)
    return half.map(lambda x: x.iterated(t, len(half)))


def _half_after(s: Scope, t: int, start: Quantity[Matrix]) -> Matrix:
    s.require(repairable)
    limits.REPAIRS.enforce(t)
    if t == 0:
        return start(s)
    if moves_decoder(s, t) == (start is D):
        return repaired(s, t)
    return (repair_D if start is D else repair_E)(s, t - 1)


@REPAIR.rule("repairs[t].E", Weights(None, "d_x"), "the encoder after repair {t}", "E[of_step(t)]", heading="New half")
def repair_E(s: Scope, t: int) -> Matrix:
    """The encoder after t repairs, which take turns. 0 is the start."""
    return _half_after(s, t, E)


@REPAIR.rule(
    "repairs[t].D",
    Weights("d_x", None, upright=True),
    "the decoder after repair {t}",
    "D[of_step(t)]",
    heading="New half",
)
def repair_D(s: Scope, t: int) -> Matrix:
    """The decoder after t repairs."""
    return _half_after(s, t, D)


def _later_repair(s: Scope, t: int, symbol: str, value: Matrix | Number) -> Working:
    """The first sweep is worked, and every later repair is a row of one table."""
    for earlier in range(1, _REPAIRS_WORKED + 1):
        s.require(repair_D if moves_decoder(s, earlier) else repair_E, earlier)
    yield Cell(LATER_REPAIRS, t, symbol, value, is_outcome=isinstance(value, Number))


def _describe(half: Quantity[Matrix], other: Quantity[Matrix], first: Quantity[Matrix]) -> None:
    """Attach what `repairs[t].D` and `repairs[t].E` share. `first` is the same repair made from the start."""
    is_decoder = half is repair_D
    name, others = ("D", "E") if is_decoder else ("E", "D")

    def moved_at(s: Scope, t: int) -> int:
        return t if moves_decoder(s, t) == is_decoder else max(t - 1, 0)

    @half.worked
    def explain_half(s: Scope, t: int) -> Working:
        if t and t == moved_at(s, t):
            symbol = f"repairs[{t}].{name}"
            if t > _REPAIRS_WORKED:
                yield from _later_repair(s, t, f"repairs.{name}", s.quote(half, t))
            elif t == 1 and (s.asks(first.name) or s.gives(first)):
                yield f"The first repair puts in the best {'decoder' if is_decoder else 'encoder'}, which is above."
                yield s.line(f"{symbol} = {first.name}")
            else:
                kept = Term(f"repairs[{t - 1}].{others}" if t > 1 else others, other(s, t - 1))
                yield from (_decoder_working if is_decoder else _encoder_working)(s, symbol, kept)

    @half.commented
    def comment_on_half(s: Scope, t: int) -> str | None:
        if not 0 < t == moved_at(s, t) <= _SETTLED_AFTER + 1:
            return None
        return (_decoder_comment if is_decoder else _encoder_comment)(s, other(s, t))

    @half.slip(f"left out the division by {_SPACED_MOMENT if is_decoder else slot(_GRAM)}")
    def without_the_division(s: Scope, t: int) -> Matrix | None:
        if not 0 < t == moved_at(s, t):
            return None
        return S(s) @ other(s, t).T if is_decoder else other(s, t).T


_describe(repair_D, repair_E, best_decoder)
_describe(repair_E, repair_D, best_encoder)


@repair_E.slip("divided by the length of {D}, not by its square")
def divided_by_the_length(s: Scope, t: int) -> Matrix | None:
    kept = repair_D(s, t)
    if not t or kept.cols > 1 or moves_decoder(s, t):
        return None
    with forms.left_out():
        return kept.T / linalg.norm(kept)


@REPAIR.intermediate(index="t")
def lost_after(s: Scope, t: int) -> Number:
    return scale.variance_lost(repair_D(s, t), repair_E(s, t), S(s), total_variance(s))


@REPAIR.rule("repairs[t].loss", Scalar(), "the loss after repair {t}", "loss[of_step(t)]", heading="Loss")
def repair_loss(s: Scope, t: int) -> Number:
    """The loss after t repairs."""
    if t == 0:
        s.require(repairable)
        return loss(s) if s.stands_in(loss) else scale.linear_loss(s, D(s), E(s))
    return lost_after(s, t) * scale.trace_scale(s)


@repair_loss.worked
def explain_repair_loss(s: Scope, t: int) -> Working:
    if t > _REPAIRS_WORKED:
        s.require(repair_loss, _REPAIRS_WORKED)
        s.require(repair_D if moves_decoder(s, t) else repair_E, t)
        yield from _later_repair(s, t, "repairs.loss", s.quote(repair_loss, t))
        return
    if t == 0:
        yield "Before any repair, the loss is that of the given model."
        yield s.line("repairs[0].loss = loss")
        return
    s.require(total_variance)
    yield Idea("After a repair, the loss is the total less what is kept.")
    yield from scale.in_loss_units(s, _total_less_what_is_kept(s, t)).working(s, f"repairs[{t}].loss")


def _total_less_what_is_kept(s: Scope, t: int) -> Formula:
    encoder, decoder = repair_E(s, t), repair_D(s, t)
    if encoder.rows > 1 or linalg.is_zero(decoder @ encoder @ S(s)):
        return Formula("total_variance - kept", kept=Formula("kept = trace(E * S * D)", E=encoder, D=decoder))
    if moves_decoder(s, t):
        name = f"repairs[{t - 1}].E" if t > 1 else "E"
        cross = Term(f"S * transpose({name})", (S(s) @ encoder.T).flattened())
        own = Term(f"{name} * {cross.symbol}", encoder @ S(s) @ encoder.T)
        return Formula("total_variance - norm(cross)^2 / own", cross=cross, own=own)
    name = f"repairs[{t - 1}].D" if t > 1 else "D"
    along = Formula(f"transpose({name}) * S * {name} = transpose(D) * S * D", D=Term(name, decoder))
    return Formula(
        "total_variance - along / gram", along=along, gram=Term(f"transpose({name}) * {name}", decoder.T @ decoder)
    )


@repair_loss.route("after a repair the loss is the total variance, less the part that is rebuilt")
def total_less_what_is_rebuilt(s: Scope, t: int) -> Number | None:
    if t == 0:
        return None
    terms: dict[str, Value] = {"ES": (repair_E(s, t) @ S(s)).flattened(), "D": repair_D(s, t).T.flattened()}
    # As a formula, so that marking can replay it with its products rounded.
    lost = result_of(parse("total - dot(ES, D)"), among(terms | {"total": S(s).trace()}))
    return values.as_number(lost) * scale.trace_scale(s)


@repair_loss.route("the loss after each repair, point by point, equals the trace formula")
def repair_loss_point_by_point(s: Scope, t: int) -> Number | None:
    if t > _REPAIRS_WORKED and len(centred(s)) > _MOST_ENTRIES_RECHECKED:
        return None
    missed = centred(s) - centred(s) @ repair_E(s, t).T @ repair_D(s, t).T
    return missed.squared_norm() * scale.entry_weight(s) * scale.point_weight(s, n(s))


@repair_loss.route("after a repair, the loss is the total variance less what is kept")
def repair_loss_from_what_is_kept(s: Scope, t: int) -> Number | None:
    if t == 0:
        return None
    if moves_decoder(s, t):
        kept = (repair_E(s, t) @ S(s)).dot(_decoder_for(s, repair_E(s, t)).T)
    else:
        kept = (linalg.pseudo_inverse(repair_D(s, t)) @ S(s)).dot(repair_D(s, t).T)
    return (total_variance(s) - kept) * scale.trace_scale(s)


@repair_loss.route("no repair raises the loss")
def loss_does_not_rise(s: Scope, t: int) -> bool | None:
    if t == 0:
        return None
    gain = repair_loss(s, t - 1) - repair_loss(s, t)
    return gain.is_negligible() or gain > 0


@repair_loss.slip("gave the variance that is kept, not what is lost")
def kept_for_lost(s: Scope, t: int) -> Number:
    return total_variance(s) * scale.trace_scale(s) - repair_loss(s, t)


def questions(s: Scope, t: int) -> list[Key]:
    """What a course asks of one repair: the half that moved, and the loss."""
    moved = [s.key(repair_D if moves_decoder(s, t) else repair_E, t)] if t else []
    return [*moved, s.key(repair_loss, t)]
