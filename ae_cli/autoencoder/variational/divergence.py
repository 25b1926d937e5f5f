"""The code's distance from the prior, and the prior's from the code."""

from collections.abc import Callable
from functools import partial

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.conventions import in_log_unit, log_unit
from ae_cli.autoencoder.losses.scale import over_points, point_weight
from ae_cli.autoencoder.model.sampling import (
    covariance_at,
    has_independent_units,
    like_mu,
    log_variance,
    mu,
    sample,
    variance,
)
from ae_cli.autoencoder.model.specs import mu_head
from ae_cli.autoencoder.variational.gaussians import Gaussian
from ae_cli.autoencoder.variational.prior import prior, prior_of_width
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, sum_of_every_entry, written_sum
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, PerPoint, Scalar
from ae_cli.graph.working import Derivation, Idea, Operands, Term, Working, line
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import INFINITY, ONE, Number, total
from ae_cli.support.errors import Inapplicable, Unsuited

DIVERGENCE = Family("Variational", recomputed_on_override=True)
_MOST_ENTRIES_RECHECKED = 24

kl_weight: Quantity[Number] = DIVERGENCE.given(
    "kl_weight", Scalar(NOT_NEGATIVE), "the weight of the KL term", "beta", "Multiplies `kl` in `penalty`.", default=ONE
)


@kl_weight.defined
def define_kl_term(s: Scope) -> str:
    term = "kl_weight * kl" if s.gives(kl_weight) else "kl"
    source = "the prior" if s.gives(prior) else "{normal(0, I)}"
    meaning = "" if s.asks("kl") else f", the code's divergence from {source},"
    return f"The objective adds {slot(term)}{meaning} to the loss."


@kl_weight.validated
def require_a_kl_term(s: Scope) -> None:
    if not s.anywhere(mu, mu_head, kl) and not s.is_mentioned("optimum"):
        raise Unsuited("`kl_weight` has no KL term to multiply", hint="add `mu` or `mu_head`, or leave it out")


def code_at(s: Scope, point: int) -> Gaussian:
    return Gaussian(mu(s).row(point), covariance_at(s, point))


def the_prior(s: Scope) -> Gaussian:
    return prior_of_width(s, mu(s).cols)


def goes_unit_by_unit(s: Scope) -> bool:
    return has_independent_units(s) and (not s.gives(prior) or linalg.is_diagonal(the_prior(s).covariance))


_AN_EXPECTATION = "The divergence is the mean, over the code {codes}, of its log-density less the prior's."
_WHY_FROM_THE_STANDARD = Derivation(
    _AN_EXPECTATION,
    (
        "kl_terms = expected(-ln(variance) / 2 - (codes - mu)^2 / (2 * variance) + codes^2 / 2)",
        "expected((codes - mu)^2) = variance",
        "expected(codes^2) = mu^2 + variance",
        "kl_terms = (mu^2 + variance - 1 - ln(variance)) / 2",
    ),
)
_WHY_FROM_ANY_PRIOR = Derivation(
    _AN_EXPECTATION,
    (
        "kl_terms = expected(ln(tau^2 / variance) / 2 - (codes - mu)^2 / (2 * variance) + (codes - m)^2 / (2 * tau^2))",
        "expected((codes - mu)^2) = variance",
        "expected((codes - m)^2) = (mu - m)^2 + variance",
    ),
)


def _moments(s: Scope) -> Operands:
    return {"v": Term("variance", like_mu(s, variance)), "log_variance": like_mu(s, log_variance)}


def _prior_moments(s: Scope) -> Operands:
    return {"m": the_prior(s).mean, "t": Term("tau^2", linalg.diagonal_of(the_prior(s).covariance))}


def _term_of_a_unit(s: Scope) -> Formula:
    if not goes_unit_by_unit(s):
        raise Inapplicable("the units are correlated, so the divergence has no term for each", hint="ask for `kl`")
    s.require(prior)
    s.require(mu)
    if not s.gives(prior):
        sentence = "Each unit pays for a mean away from 0 and a variance away from 1; {log_variance} is {ln(variance)}."
        return Formula("(mu[p]^2 + v[p] - 1 - log_variance[p]) / 2", sentence, _WHY_FROM_THE_STANDARD, **_moments(s))
    return Formula(
        "(divide((mu[p] - m)^2 + v[p], t) - 1 - log_variance[p] + ln(t)) / 2",
        "Each unit is measured against the prior's mean {m} and variance {tau^2}; {log_variance} is {ln(variance)}.",
        _WHY_FROM_ANY_PRIOR,
        **_prior_moments(s) | _moments(s),
    )


@DIVERGENCE.formula("kl_terms", PerPoint(bounds=EXTENDED), "the KL divergence of each unit", "k")
def kl_terms(s: Scope) -> Formula:
    """Each unit's share of `kl`, where the code and the prior are both diagonal."""
    return in_log_unit(s, _term_of_a_unit(s))


@kl_terms.slip("used {log_sigma} for {ln(variance)}")
def with_the_log_of_sigma(s: Scope) -> Formula:
    return in_log_unit(s, _term_of_a_unit(s)).adding(log_variance=like_mu(s, log_variance) / 2)


kl_terms.add_slips(slips.LOST_THE_HALF)


def summed_over_points(s: Scope, of_a_point: Callable[[int], Number], count: int) -> Number:
    """From natural logarithms to the problem's base, and over the points as `points` says."""
    return total(map(of_a_point, range(count))) * point_weight(s, count) / log_unit(s)


def explain_by_matrices(
    s: Scope, symbol: str, pairs: list[tuple[Gaussian, Gaussian]], names: tuple[str, str]
) -> Working:
    """The divergence of the first of each pair from the second."""
    (first, second), count = pairs[0], len(pairs)
    yield Idea(
        f"Let the {names[0]} have mean {{a}} and covariance {{A}}, and the {names[1]} mean {{c}} and covariance {{C}}, "
        "in {d} dimensions."
    )
    if first.divergence_from(second).is_infinite:
        yield "One of them has no spread in some direction, so the divergence is infinite."
        yield line.state(symbol, INFINITY)
        return
    operands: Operands = {"a": first.mean, "A": first.covariance, "c": second.mean, "C": second.covariance}
    divergence = Formula(
        "(t + q - d + ln(r)) / 2",
        t=Formula("t = trace(inv(C) * A)", **operands),
        q=Formula("q = transpose(a - c) * inv(C) * (a - c)", **operands),
        r=Formula("r = det(C) / det(A)", **operands),
        d=len(first.mean),
    )
    yield from in_log_unit(s, divergence).working(s, "k[1]" if count > 1 else symbol)
    if count > 1:
        yield Idea("That is for the first point. The others go the same way.")
        every = written_sum("k", [a.divergence_from(c) / log_unit(s) for a, c in pairs])
        yield from over_points(s, every, count).working(s, symbol)


def _by_matrices(s: Scope) -> Number:
    return summed_over_points(s, lambda point: code_at(s, point).divergence_from(the_prior(s)), mu(s).rows)


@DIVERGENCE.rule(
    "kl", Scalar(EXTENDED), "the code's divergence from {normal(0, I)}", "divergence(distribution(q), distribution(p))"
)
def kl(s: Scope) -> Number:
    """KL(code ‖ prior), combined over the points as `points` says. From N(0, I) it is ½ Σ (μ² + σ² − 1 − ln σ²)."""
    return _sum_of_the_units(s, "kl_terms", kl_terms(s)).number(s) if goes_unit_by_unit(s) else _by_matrices(s)


@kl.titled
def title_kl(s: Scope) -> str | None:
    return "the code's divergence from the prior" if s.gives(prior) else None


def _sum_of_the_units(s: Scope, symbol: str, terms: Matrix) -> Formula:
    total = sum_of_every_entry(symbol, terms).adding("The units are independent, so their divergences add.")
    return over_points(s, total, terms.rows)


@kl.worked
def explain_kl(s: Scope) -> Working:
    if goes_unit_by_unit(s):
        return _sum_of_the_units(s, "kl_terms", kl_terms(s)).working(s, "kl")
    return explain_by_matrices(s, "kl", [(code_at(s, at), the_prior(s)) for at in range(mu(s).rows)], ("code", "prior"))


@kl.route("the divergence is not negative")
def kl_is_not_negative(s: Scope) -> bool:
    return kl(s) >= 0


@kl.route("the divergence unit by unit equals the formula for full covariances")
def kl_by_matrices(s: Scope) -> Number | None:
    is_of_use = goes_unit_by_unit(s) and len(mu(s)) <= _MOST_ENTRIES_RECHECKED and not s.gives(kl_terms)
    return _by_matrices(s) if is_of_use else None


kl.add_slips(slips.LOST_THE_HALF)
kl.slip("averaged over the code's units instead of summing")(lambda s: kl(s) / mu(s).cols)
kl.add_slips(slips.negated("lost the sign"))


def _reverse_terms(s: Scope) -> Formula:
    sentence = (
        "Now the prior, with mean {m} and variance {tau^2}, is measured against the code; {log_variance} is "
        "{ln(variance)}."
    )
    formula = "(divide((mu[p] - m)^2 + t, v[p]) - 1 + log_variance[p] - ln(t)) / 2"
    return in_log_unit(s, Formula(formula, sentence, **_moments(s) | _prior_moments(s)))


def _reversed_by_matrices(s: Scope) -> Number:
    return summed_over_points(s, lambda point: the_prior(s).divergence_from(code_at(s, point)), mu(s).rows)


@DIVERGENCE.rule(
    "reverse_kl",
    Scalar(EXTENDED),
    "the prior's divergence from the code",
    "divergence(distribution(p), distribution(q))",
)
def reverse_kl(s: Scope) -> Number:
    """KL(prior ‖ code), which is not `kl`."""
    if not goes_unit_by_unit(s):
        return _reversed_by_matrices(s)
    if any(each.is_infinite for each in like_mu(s, log_variance).cells):
        return INFINITY
    return _sum_of_the_units(s, "k", _reverse_terms(s).matrix(s)).number(s)


@reverse_kl.worked
def explain_reverse_kl(s: Scope) -> Working:
    if not goes_unit_by_unit(s) or reverse_kl(s).is_infinite:
        pairs = [(the_prior(s), code_at(s, at)) for at in range(mu(s).rows)]
        yield from explain_by_matrices(s, "reverse_kl", pairs, ("prior", "code"))
        return
    formula = _reverse_terms(s)
    terms = formula.matrix(s)
    yield from formula.says
    yield formula.line(s.at_the_point(terms.rows), "k[p]").held_to(s.worked_row(terms))
    yield from _sum_of_the_units(s, "k", terms).working(s, "reverse_kl")


@reverse_kl.route("the divergence unit by unit equals the formula for full covariances")
def reverse_kl_by_matrices(s: Scope) -> Number | None:
    return _reversed_by_matrices(s) if goes_unit_by_unit(s) and len(mu(s)) <= _MOST_ENTRIES_RECHECKED else None


reverse_kl.slip("took the divergence the other way round")(kl)


kl.add_slips(
    Formula("reverse_kl", "took the divergence the other way round"),
    when=lambda s: s.gives(prior) or s.asks("reverse_kl"),
)


def _log_ratio(s: Scope, point: int) -> Number:
    code = sample(s).row(point)
    return code_at(s, point).log_density(code) - the_prior(s).log_density(code)


@DIVERGENCE.rule("sampled_kl", Scalar(), "the divergence as estimated from the sample", "hat(KL)")
def sampled_kl(s: Scope) -> Number:
    """log q(z) − log p(z) at `sample`, over the points as `points` says."""
    return summed_over_points(s, partial(_log_ratio, s), mu(s).rows)


@sampled_kl.worked
def explain_sampled_kl(s: Scope) -> Working:
    count, code = mu(s).rows, s.worked_row(sample(s))
    at, densities = s.at_the_point(count), Operands()
    yield Idea("Take each log-density at the sample, from its mean {m} and variance {v}. Their constants cancel.")
    for name, gaussian in (("q", code_at(s, s.worked_point)), ("p", the_prior(s))):
        formula, spread = "-(dot(z - m, inv(v) * (z - m)) + ln(det(v))) / 2", gaussian.covariance
        if linalg.is_diagonal(spread):
            formula, spread = "-sum(divide((z - m)^2, v) + ln(v)) / 2", linalg.diagonal_of(spread)
        z = at.term("sample[p]", code)
        yield (density := at(f"ln(distribution({name})) = {formula}", z=z, m=gaussian.mean, v=spread))
        densities[f"of_{name}"] = density.as_term()
    yield in_log_unit(s, Formula("of_q - of_p", **densities)).line(at, "k[p]" if count > 1 else "sampled_kl")
    if count > 1:
        every = written_sum("k", [_log_ratio(s, point) / log_unit(s) for point in range(count)], "i")
        yield from over_points(s, every, count).working(s, "sampled_kl")


sampled_kl.add_slips(Formula("kl", "gave the exact divergence, not its estimate"), slips.negated("lost the sign"))
