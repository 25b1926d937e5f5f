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
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.iteration import Iteration
from ae_cli.graph.on_paper import as_on_paper
from ae_cli.graph.quantity import Key, Quantity
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Count, Scalar, Weights, Word
from ae_cli.graph.working import Derivation, Idea, Series, Term, Working
from ae_cli.numeric import forms, linalg, symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, NoValue

_GRAM = "transpose(D) * D"
_SPACED_MOMENT = "{E} {S} {transpose(E)}"
_SETTLED_AFTER = 2
_MOST_ENTRIES_RECHECKED = 5_000


def _name_of_the_half(s: Scope, t: int) -> str:
    if t == 0:
        return "start"
    return "decoder" if moves_decoder(s, t) else "encoder"


REPAIR = Family("Repair", step_heading="Repair", step_label=_name_of_the_half)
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


def _is_singular(matrix: Matrix) -> bool:
    return linalg.generic_rank(matrix) < matrix.rows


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


_REGRESS = Idea("With the encoder fixed, regress the points on their codes.")


def _decoder_for(s: Scope, kept: Term, known_rank: int | None = None) -> Formula:
    cross = Formula(f"S * transpose({kept.symbol}) = S * transpose(E)", E=kept).evaluated(s)
    own = Formula(f"{kept.symbol} * {cross.symbol} = E * cross", E=kept, cross=cross).evaluated(s)
    before, moments = (_REGRESS, _WHY_THIS_DECODER, cross, own), own.matrix(s)
    rank = linalg.generic_rank(moments) if known_rank is None else known_rank
    if rank == moments.rows:
        return Formula("cross * inv(own)" if rank > 1 else "cross / own", *before, cross=cross, own=own)
    tie = "Some of the code never varies, so many decoders are equally good. The pseudo-inverse picks the smallest."
    smallest = Formula("cross * pinv(own)", *before, tie, cross=cross, own=own)
    return smallest.known_to_be(cross.matrix(s) @ linalg.pseudo_inverse(moments, rank))


def _encoder_for(kept: Term, known_rank: int | None = None) -> Formula:
    D = values.as_matrix(kept.value)
    why = Idea(f"With the decoder fixed, project each point on the decoder's {'line' if D.cols == 1 else 'span'}.")
    gram = Formula(f"transpose({kept.symbol}) * {kept.symbol} = transpose(D) * D", D=kept)
    rank = linalg.generic_rank(D) if known_rank is None else known_rank
    text = "inv(gram) * transpose(D)" if D.cols > 1 else "transpose(D) / gram"
    best = Formula(text, why, _WHY_THIS_ENCODER, gram, gram=gram, D=kept)
    if rank < D.cols:
        tie = "The decoder's columns are not independent, so many encoders tie. The pseudo-inverse picks the smallest."
        best = best.extended("pinv(gram) * transpose(D)", tie)
    # Unless it is tall, going by DᵀD would lengthen an exact form, or have to prove that a ball is 0.
    return best if rank == D.cols < D.rows else best.known_to_be(linalg.pseudo_inverse(D, rank))


def _where_it_holds(name: str, inverted: Matrix) -> str | None:
    """What is divided by may cancel, and leave no trace in the answer."""
    may_be_singular = inverted.is_symbolic and symbolic.resolved(linalg.determinant(inverted)).is_symbolic
    return f"This is for those values of the symbols at which {name} has an inverse." if may_be_singular else None


def _decoder_comment(s: Scope, E: Matrix) -> str | None:
    if not _is_singular(moments := E @ S(s) @ E.T):
        return _where_it_holds(_SPACED_MOMENT, moments)
    return f"{_SPACED_MOMENT} is singular, so the best decoder is not unique; the pseudo-inverse is used."


def _encoder_comment(s: Scope, D: Matrix) -> str | None:
    gram = D.T @ D
    if _is_singular(gram):
        return f"{slot(_GRAM)} is singular, so the best encoder is not unique; the pseudo-inverse is used."
    if s.gives(data, S, scatter) and _spans_less(s):
        return "{S} is singular, so the best encoder is not unique; the pseudo-inverse is used."
    return _where_it_holds(slot(_GRAM), gram)


def _spans_less(s: Scope) -> bool:
    try:
        return rank(s) < d_x(s)
    except NoValue:
        return False  # The best encoder does not need S, so it must not fail for want of it.


@REPAIR.formula("best_decoder", Weights("d_x", None, upright=True), "the best decoder for the given encoder", "D[new]")
def best_decoder(s: Scope) -> Formula:
    """The best decoder for the given encoder: S Eᵀ (E S Eᵀ)⁺."""
    s.require(repairable)
    return _decoder_for(s, Term("E", E(s)))


best_decoder.commented(lambda s: _decoder_comment(s, E(s)))
best_decoder.add_slips(Formula("S * transpose(E)", f"left out the division by {_SPACED_MOMENT}"))


@best_decoder.satisfies("the residuals of the best decoder are uncorrelated with the codes")
def residuals_are_uncorrelated(s: Scope) -> bool:
    return ((S(s) - best_decoder(s) @ E(s) @ S(s)) @ E(s).T).is_negligible()


@REPAIR.formula("best_encoder", Weights(None, "d_x"), "the best encoder for the given decoder", "E[new]")
def best_encoder(s: Scope) -> Formula:
    """The best encoder for the given decoder: D⁺."""
    decoder = D(s)
    s.require(repairable)
    return _encoder_for(Term("D", decoder))


best_encoder.commented(lambda s: _encoder_comment(s, D(s)))
best_encoder.add_slips(Formula("transpose(D)", f"left out the division by {slot(_GRAM)}"))


@best_encoder.satisfies("the residuals of the best encoder are at right angles to the decoder")
def residuals_are_perpendicular(s: Scope) -> bool:
    return (D(s).T - D(s).T @ D(s) @ best_encoder(s)).is_negligible()


def _half_moved_at(s: Scope, t: int) -> Quantity[Matrix]:
    return repair_D if moves_decoder(s, t) else repair_E


def _kept_at(s: Scope, t: int) -> Term:
    """The half that repair t holds."""
    half, name = (repair_E, "E") if moves_decoder(s, t) else (repair_D, "D")
    return Term(f"repairs[{t - 1}].{name}" if t > 1 else name, half(s, t - 1))


def _repair(s: Scope, t: int) -> Formula:
    kept = _kept_at(s, t)
    # After one sweep the rank no longer changes, which spares deciding it from balls.
    is_settled = t > _SETTLED_AFTER and values.as_matrix(kept.value).rational is None
    rank = linalg.generic_rank(repaired(s, _SETTLED_AFTER)) if is_settled else None
    return _decoder_for(s, kept, rank) if moves_decoder(s, t) else _encoder_for(kept, rank)


@REPAIR.intermediate(index="t", steps="repairs")
def repaired(s: Scope, t: int) -> Matrix:
    """The half that repair t replaces."""
    if t == 1:
        return best_decoder(s) if moves_decoder(s, t) else best_encoder(s)
    half = _repair(s, t).matrix(s)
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


REPAIRS = Iteration(
    Series("repair", "The later repairs", "Each later repair is done in the same way, from the half before it:"),
    moved=lambda s, t: [s.key(_half_moved_at(s, t), t)],
)


def _describe(half: Quantity[Matrix], other: Quantity[Matrix], first: Quantity[Matrix]) -> None:
    """Attach what `repairs[t].D` and `repairs[t].E` share. `first` is the same repair made from the start."""
    is_decoder = half is repair_D

    def moves(s: Scope, t: int) -> bool:
        return t > 0 and _half_moved_at(s, t) is half

    @half.worked
    def explain_half(s: Scope, t: int) -> Working:
        if moves(s, t):
            above = f"The first repair puts in the best {'decoder' if is_decoder else 'encoder'}, which is above."
            is_above = t == 1 and (s.asks(first.name) or s.gives(first))
            yield from (Formula(first.name, above) if is_above else _repair(s, t)).working(s, s.key(half, t).reference)

    heading = half.name.replace("[t]", "")
    REPAIRS.tabulates(half, column=lambda s, t: Term(heading, half(s, t)) if moves(s, t) else None)

    @half.commented
    def comment_on_half(s: Scope, t: int) -> str | None:
        if not moves(s, t) or t > _SETTLED_AFTER + 1:
            return None
        return (_decoder_comment if is_decoder else _encoder_comment)(s, other(s, t))

    @half.slip(f"left out the division by {_SPACED_MOMENT if is_decoder else slot(_GRAM)}")
    def without_the_division(s: Scope, t: int) -> Matrix | None:
        if not moves(s, t):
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
    if t == 0:
        yield "Before any repair, the loss is that of the given model."
        yield s.line("repairs[0].loss = loss")
        return
    s.require(total_variance)
    yield Idea("After a repair, the loss is the total less what is kept.")
    yield from scale.in_loss_units(s, _total_less_what_is_kept(s, t)).working(s, f"repairs[{t}].loss")


REPAIRS.tabulates(repair_loss)


def _total_less_what_is_kept(s: Scope, t: int) -> Formula:
    encoder, decoder = repair_E(s, t), repair_D(s, t)
    if encoder.rows > 1 or linalg.is_zero(decoder @ encoder @ S(s)):
        held, moved = _kept_at(s, t), _kept_at(s, t + 1)
        halves = {"E": held, "D": moved} if moves_decoder(s, t) else {"E": moved, "D": held}
        return Formula("total_variance - kept", kept=Formula("kept = trace(E * S * D)", **halves))
    name = _kept_at(s, t).symbol
    if moves_decoder(s, t):
        cross = Term(f"S * transpose({name})", (S(s) @ encoder.T).flattened())
        own = Term(f"{name} * {cross.symbol}", encoder @ S(s) @ encoder.T)
        return Formula("total_variance - norm(cross)^2 / own", cross=cross, own=own)
    along = Formula(f"transpose({name}) * S * {name} = transpose(D) * S * D", D=Term(name, decoder))
    return Formula(
        "total_variance - along / gram", along=along, gram=Term(f"transpose({name}) * {name}", decoder.T @ decoder)
    )


@repair_loss.route("after a repair the loss is the total variance, less the part that is rebuilt")
def total_less_what_is_rebuilt(s: Scope, t: int) -> Number | None:
    if t == 0:
        return None
    ES, turned = (repair_E(s, t) @ S(s)).flattened(), repair_D(s, t).T.flattened()
    lost = as_on_paper("total - dot(ES, D)", total=S(s).trace(), ES=ES, D=turned)
    return values.as_number(lost) * scale.trace_scale(s)


@repair_loss.route("the loss after each repair, point by point, equals the trace formula")
def repair_loss_point_by_point(s: Scope, t: int) -> Number | None:
    if t > _SETTLED_AFTER and len(centred(s)) > _MOST_ENTRIES_RECHECKED:
        return None
    missed = centred(s) - centred(s) @ repair_E(s, t).T @ repair_D(s, t).T
    return missed.squared_norm() * scale.entry_weight(s) * scale.point_weight(s, n(s))


@repair_loss.route("after a repair, the loss is the total variance less what is kept")
def repair_loss_from_what_is_kept(s: Scope, t: int) -> Number | None:
    if t == 0:
        return None
    if moves_decoder(s, t):
        kept = (repair_E(s, t) @ S(s)).dot(_decoder_for(s, _kept_at(s, t)).matrix(s).T)
    else:
        kept = (linalg.pseudo_inverse(repair_D(s, t)) @ S(s)).dot(repair_D(s, t).T)
    return (total_variance(s) - kept) * scale.trace_scale(s)


@repair_loss.satisfies("no repair raises the loss")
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
    return [*(REPAIRS.moved(s, t) if t else ()), s.key(repair_loss, t)]
