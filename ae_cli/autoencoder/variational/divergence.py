"""The code's distance from the prior, and the prior's from the code."""

from collections.abc import Callable
from functools import partial

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.conventions import in_log_unit
from ae_cli.autoencoder.losses.scale import is_one, over_points
from ae_cli.autoencoder.model.sampling import (
    covariance_at,
    has_independent_units,
    like_mu,
    log_variance,
    mu,
    sample,
    sigma,
    variance,
)
from ae_cli.autoencoder.model.specs import mu_head
from ae_cli.autoencoder.variational.gaussians import Gaussian
from ae_cli.autoencoder.variational.prior import prior, prior_of_width
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, Said, sum_of_every_entry, written_sum
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, PerPoint, Scalar
from ae_cli.graph.working import Derivation, Idea, Operands, Term, Working
from ae_cli.numeric import functions, linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.support.errors import Inapplicable, Unsuited

DIVERGENCE = Family("Variational", recomputed_on_override=True)
_MOST_ENTRIES_RECHECKED = 24

kl_weight: Quantity[Number] = DIVERGENCE.given(
    "kl_weight", Scalar(NOT_NEGATIVE), "the weight of the KL term", "beta", "Multiplies `kl` in `penalty`.", default=ONE
)


@kl_weight.defined
def define_kl_term(s: Scope) -> str:
    term = "kl_weight * kl" if s.gives(kl_weight) else "kl"
    meaning = "" if s.asks("kl") else ", the code's divergence from the prior,"
    return f"The objective {{objective}} adds {slot(term)}{meaning} to the loss."


kl_weight.add_slips(
    Formula("1", "left out the weight {kl_weight} of the KL term"), when=lambda s: not is_one(kl_weight(s))
)


@kl_weight.validated
def require_a_kl_term(s: Scope) -> None:
    if not s.anywhere(mu, mu_head, kl, kl_terms) and not s.is_mentioned("optimum"):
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
    return {"variance": like_mu(s, variance), "log_variance": like_mu(s, log_variance)}


def _prior_moments(s: Scope) -> Operands:
    return {"m": the_prior(s).mean, "t": Term("tau^2", linalg.diagonal_of(the_prior(s).covariance))}


def _term_of_a_unit(s: Scope) -> Formula:
    if not goes_unit_by_unit(s):
        raise Inapplicable("the units are correlated, so the divergence has no term for each", hint="ask for `kl`")
    s.require(prior)
    s.require(mu)
    if not s.gives(prior):
        sentence = "Each unit pays for a mean away from 0 and a variance away from 1; {log_variance} is {ln(variance)}."
        return Formula(
            "(mu[p]^2 + variance[p] - 1 - log_variance[p]) / 2", sentence, _WHY_FROM_THE_STANDARD, **_moments(s)
        )
    return Formula(
        "(divide((mu[p] - m)^2 + variance[p], t) - 1 - log_variance[p] + ln(t)) / 2",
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


def point_by_point(s: Scope, symbol: str, in_nats: Callable[[int], Formula], count: int, *says: Said) -> Formula:
    """A formula for each point, in the problem's base, and over the points as `points` says. One of them is worked."""
    each = [in_log_unit(s, in_nats(point)) for point in range(count)]
    if count == 1:
        return each[0].introduced_by(*says)

    def work_one() -> Working:
        yield from each[s.worked_point].steps(s.at_the_point(count), f"{symbol}[p]")
        yield Idea("The other points go the same way.")

    total = written_sum(symbol, [formula.number(s) for formula in each], "i")
    return over_points(s, total, count).introduced_by(*says, work_one)


def by_matrices(s: Scope, pair_at: Callable[[int], tuple[Gaussian, Gaussian]], first: str, second: str) -> Formula:
    """The divergence of the first of each point's pair from the second."""
    names = Idea(
        f"Let the {first} have mean {{a}} and covariance {{A}}, and the {second} mean {{c}} and covariance {{C}}, "
        "in {d} dimensions."
    )
    return point_by_point(s, "k", lambda point: Gaussian.divergence_from(*pair_at(point)), mu(s).rows, names)


def _by_matrices(s: Scope) -> Formula:
    return by_matrices(s, lambda point: (code_at(s, point), the_prior(s)), "code", "prior")


@DIVERGENCE.formula(
    "kl", Scalar(EXTENDED), "the code's divergence from {normal(0, I)}", "divergence(distribution(q), distribution(p))"
)
def kl(s: Scope) -> Formula:
    """KL(code ‖ prior), combined over the points as `points` says. From N(0, I) it is ½ Σ (μ² + σ² − 1 − ln σ²)."""
    return _sum_of_the_units(s, "kl_terms", kl_terms(s)) if goes_unit_by_unit(s) else _by_matrices(s)


@kl.titled
def title_kl(s: Scope) -> str | None:
    return "the code's divergence from the prior" if s.gives(prior) else None


def _sum_of_the_units(s: Scope, symbol: str, terms: Matrix) -> Formula:
    total = sum_of_every_entry(symbol, terms).adding("The units are independent, so their divergences add.")
    return over_points(s, total, terms.rows)


@kl.satisfies("the divergence is not negative")
def kl_is_not_negative(s: Scope) -> bool:
    return kl(s) >= 0


@kl.route("the divergence unit by unit equals the formula for full covariances")
def kl_by_matrices(s: Scope) -> Number | None:
    is_of_use = goes_unit_by_unit(s) and len(mu(s)) <= _MOST_ENTRIES_RECHECKED and not s.gives(kl_terms)
    return _by_matrices(s).number(s) if is_of_use else None


def _terms_from(spread: Quantity[Matrix], takes_its_log: bool, s: Scope) -> Matrix | None:
    """Somebody who has just found a spread goes on from that, with the given logarithm or with their own."""
    if not s.asks(spread.name) or s.gives(kl_terms):
        return None
    found = like_mu(s, spread)
    variances = found.times(found) if spread is sigma else found
    logarithms = variances.map(functions.ln) if takes_its_log else like_mu(s, log_variance)
    return in_log_unit(s, _term_of_a_unit(s)).adding(variance=variances, log_variance=logarithms).matrix(s)


def _kl_from(spread: Quantity[Matrix], takes_its_log: bool, s: Scope) -> Number | None:
    terms = _terms_from(spread, takes_its_log, s)
    return _sum_of_the_units(s, "kl_terms", terms).number(s) if terms else None


for _spread, _takes_its_log in ((sigma, False), (sigma, True), (variance, True)):
    _words = f"`{_spread.name}`{' and its own logarithm give' if _takes_its_log else ' gives'} the same divergence"
    kl_terms.route(_words)(partial(_terms_from, _spread, _takes_its_log))
    kl.route(_words)(partial(_kl_from, _spread, _takes_its_log))

kl.add_slips(slips.LOST_THE_HALF)
kl.slip("averaged over the code's units instead of summing")(lambda s: kl(s) / mu(s).cols)
kl.add_slips(slips.negated("lost the sign"))


def _reverse_terms(s: Scope) -> Formula:
    sentence = (
        "Now the prior, with mean {m} and variance {tau^2}, is measured against the code; {log_variance} is "
        "{ln(variance)}."
    )
    formula = "(divide((mu[p] - m)^2 + t, variance[p]) - 1 + log_variance[p] - ln(t)) / 2"
    return in_log_unit(s, Formula(formula, sentence, **_moments(s) | _prior_moments(s)))


def _reversed_by_matrices(s: Scope) -> Formula:
    return by_matrices(s, lambda point: (the_prior(s), code_at(s, point)), "prior", "code")


@DIVERGENCE.formula(
    "reverse_kl",
    Scalar(EXTENDED),
    "the prior's divergence from the code",
    "divergence(distribution(p), distribution(q))",
)
def reverse_kl(s: Scope) -> Formula:
    """KL(prior ‖ code), which is not `kl`."""
    if not goes_unit_by_unit(s) or any(each.is_infinite for each in like_mu(s, log_variance).cells):
        return _reversed_by_matrices(s)
    terms = _reverse_terms(s)

    def work_one() -> Working:
        *before, line = terms.steps(s.at_the_point(mu(s).rows), "k[p]")
        yield from (*before, line.held_to(s.worked_row(terms.matrix(s))))

    return _sum_of_the_units(s, "k", terms.matrix(s)).introduced_by(work_one)


@reverse_kl.route("the divergence unit by unit equals the formula for full covariances")
def reverse_kl_by_matrices(s: Scope) -> Number | None:
    is_of_use = goes_unit_by_unit(s) and len(mu(s)) <= _MOST_ENTRIES_RECHECKED
    return _reversed_by_matrices(s).number(s) if is_of_use else None


reverse_kl.slip("took the divergence the other way round")(kl)


kl.add_slips(
    Formula("reverse_kl", "took the divergence the other way round"),
    when=lambda s: s.gives(prior) or s.asks("reverse_kl"),
)


def _log_ratio(s: Scope, point: int) -> Formula:
    def log_density(name: str, gaussian: Gaussian) -> Formula:
        formula, spread = "-(dot(z - m, inv(v) * (z - m)) + ln(det(v))) / 2", gaussian.covariance
        if linalg.is_diagonal(spread):
            formula, spread = "-sum(divide((z - m)^2, v) + ln(v)) / 2", linalg.diagonal_of(spread)
        return Formula(f"ln(distribution({name})) = {formula}", z=code, m=gaussian.mean, v=spread)

    code = Term("sample[p]" if mu(s).rows > 1 else "sample", sample(s).row(point))
    return Formula("of_q - of_p", of_q=log_density("q", code_at(s, point)), of_p=log_density("p", the_prior(s)))


@DIVERGENCE.formula("sampled_kl", Scalar(), "the divergence as estimated from the sample", "hat(KL)")
def sampled_kl(s: Scope) -> Formula:
    """log q(z) − log p(z) at `sample`, over the points as `points` says."""
    how = Idea("Take each log-density at the sample, from its mean {m} and variance {v}. Their constants cancel.")
    return point_by_point(s, "k", partial(_log_ratio, s), mu(s).rows, how)


sampled_kl.add_slips(Formula("kl", "gave the exact divergence, not its estimate"), slips.negated("lost the sign"))
