"""How much of the variance the leading directions keep, and the points along them at variance 1."""

from itertools import accumulate, pairwise

from ae_cli.autoencoder.data.moments import S, divisor_value, is_a_covariance, spread_word
from ae_cli.autoencoder.pca import our_choices
from ae_cli.autoencoder.pca.spectrum import eigenvalues, largest_first, scores, singular_values
from ae_cli.formula.written import Written
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import Bounds, Count, PerPoint, Scalar, Vector
from ae_cli.graph.working import Working, line, say, unnamed
from ae_cli.numeric import spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number, total
from ae_cli.support.errors import Misfit, Undefined, Unsuited

COMPONENTS = Family("Spectrum")


SHARE = Bounds("shares from 0 to 1, as in 0.5 or 50%", lambda x: x >= 0 and x <= 1)

explained_target: Quantity[Number] = COMPONENTS.given(
    "explained_target",
    Scalar(Bounds("above 0 and at most 1, as in 0.95 or 95%", lambda x: x > 0 and x <= 1)),
    "the share of the variance to keep",
    "literal(target)",
    "The share of the variance that `min_components` must reach.",
)


@COMPONENTS.formula(
    "explained", Vector("d_x", SHARE, largest_first), "the eigenvalues' shares of the variance", "shares"
)
def explained(s: Scope) -> Formula:
    """Each eigenvalue's share of their sum, or each squared singular value's."""
    if s.gives(singular_values) and not s.has(eigenvalues):
        return Formula(
            "hadamard(singular_values, singular_values) / norm(singular_values)^2",
            "What a direction holds of the points goes as the square of its singular value.",
        )
    return Formula(
        "eigenvalues / total_variance", f"A direction's share is its eigenvalue over the total {spread_word(s)}."
    )


@explained.validated
def require_shares_of_a_whole(s: Scope) -> None:
    """Shares that are rounded may add up to a little more."""
    least = total(entry.bounds[0] for entry in Written.read(s.written(explained), s.resolve).entries)
    if least > 1:
        cause = (
            f"the shares in `explained` add up to {spelling.brief(explained(s).sum())}, which is more than the whole"
        )
        raise Unsuited(cause, hint="correct them")


@explained.titled
def title_explained(s: Scope) -> str | None:
    return None if is_a_covariance(s) else "the eigenvalues' shares of their sum"


@explained.route("the eigenvalues' own sum gives the same shares")
def shares_of_their_own_sum(s: Scope) -> Matrix:
    return eigenvalues(s) / eigenvalues(s).sum()


@explained.satisfies("the shares add up to 1")
def shares_add_up(s: Scope) -> bool:
    return (explained(s).sum() - 1).is_negligible()


explained.add_slips(
    Formula("singular_values / sum(singular_values)", "did not square the singular values"),
    when=lambda s: s.gives(singular_values) or s.asks("singular_values"),
)


def _rising(totals: Matrix) -> Matrix:
    if not totals.is_symbolic and any(later < earlier for earlier, later in pairwise(totals.cells)):
        raise Misfit("must be running totals, which never fall", hint="give the shares themselves as `explained`")
    return totals


@COMPONENTS.rule(
    "cumulative", Vector("d_x", SHARE, _rising), "the running totals of the shares of the variance", "running_shares"
)
def cumulative(s: Scope) -> Matrix:
    """The running sums of `explained`."""
    totals = list(accumulate(explained(s).cells))
    # All that is left is 1 exactly, which a sum of intervals cannot show.
    last = max((at for at, share in enumerate(explained(s).cells) if not share.is_plain_zero), default=0)
    is_whole = not totals[last].is_rational and (totals[last] - 1).is_negligible()
    return Matrix.vector(totals[:last] + [ONE] * (len(totals) - last) if is_whole else totals)


@cumulative.titled
def title_cumulative(s: Scope) -> str | None:
    return None if is_a_covariance(s) else "the running totals of the eigenvalues' shares"


@cumulative.route("the eigenvalues' own sum gives the same running totals")
def totals_over_their_own_sum(s: Scope) -> Matrix:
    return Matrix.vector(accumulate(shares_of_their_own_sum(s).cells))


@cumulative.worked
def explain_cumulative(s: Scope) -> Working:
    yield "Add each share to those before it."
    if len(explained(s)) > 1:
        first, second = (unnamed(share) for share in explained(s).cells[:2])
        yield s.line("first_two = first + second", first=first, second=second).held_to(cumulative(s).cells[1])
    yield line.state("cumulative", cumulative(s))


@COMPONENTS.rule("min_components", Count(), "the fewest components that reach the target", "k[min]")
def min_components(s: Scope) -> int:
    """The fewest leading directions whose `cumulative` share is at least `explained_target`."""
    short = sum(share < explained_target(s) for share in cumulative(s).cells)
    if short == len(cumulative(s)):
        raise Undefined("all the shares together do not reach `explained_target`", s.place(explained_target))
    return short + 1


@min_components.worked
def explain_min_components(s: Scope) -> Working:
    count, totals = s.quote(min_components), cumulative(s).cells
    yield say("The first running total to reach @ is number @, at @.", explained_target(s), count, totals[count - 1])
    if count > 1:
        yield say("One component fewer keeps only @.", totals[count - 2])
    yield line.state("min_components", count)


@min_components.slip("stopped one component short of the target")
def one_short(s: Scope) -> int | None:
    return min_components(s) - 1 or None


def _spreads(s: Scope) -> Matrix:
    values = Matrix.vector(eigenvalues(s).cells[: scores(s).cols])
    for number, value in enumerate(values.cells, 1):
        if not value.sign():
            cause = f"eigenvalue {number} is 0, so its direction cannot be scaled to variance 1"
            raise Undefined(cause, hint=f"give `d_z: {number - 1}`" if number > 1 else "")
    return values


@COMPONENTS.formula("whitened", PerPoint(), "the whitened score[s]", "tilde(scores)", choice=our_choices.OUR_SIGNS)
def whitened(s: Scope) -> Formula:
    """`scores`, with each column over the root of its eigenvalue."""
    sentence = f"The {spread_word(s)} of a score is its eigenvalue, so divide by the root of that."
    return Formula("divide(scores[p], sqrt(eigenvalues))", sentence, eigenvalues=_spreads(s))


@whitened.satisfies("the whitened scores have the identity as their S")
def whitened_scores_are_white(s: Scope) -> bool | None:
    if s.gives(S, eigenvalues, scores):
        return None
    return (whitened(s).T @ whitened(s) / divisor_value(s) - Matrix.identity(whitened(s).cols)).is_negligible()


whitened.add_slips(Formula("divide(scores[p], eigenvalues)", "divided by the eigenvalues, not by their roots"))
