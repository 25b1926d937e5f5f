"""A spectrum of which only some entries are given. The rest are unknown, and never taken for 0."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from ae_cli.autoencoder.data.moments import S, divisor_value, over_the_divisor, scatter, total_variance
from ae_cli.autoencoder.data.points import d_x, data
from ae_cli.autoencoder.pca.components import SHARE, cumulative, explained
from ae_cli.autoencoder.pca.spectrum import eigenvalues, singular_values
from ae_cli.formula import values
from ae_cli.formula.values import Value
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, sum_of_terms
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Scalar, Shape
from ae_cli.graph.working import Operands, Term, unnamed
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number, total
from ae_cli.support.errors import Missing, Unsuited

IN_PART = Family("Spectrum")


def is_in_part(s: Scope) -> bool:
    return s.setup.gives_an_entry and not s.gives(data, S, scatter, eigenvalues, singular_values)


def _is_given(s: Scope, entry: Quantity[Any], i: int) -> bool:
    return s.key(entry, i) in s.setup.givens


def _entry_of(
    whole: Quantity[Matrix], shape: Shape, phrase: str, find: Callable[[Scope, int], Formula]
) -> Quantity[Any]:
    """`find` gives its formula in other entries."""
    name = f"{whole.name}[i]"
    whole.entry = Quantity(name, IN_PART, shape, phrase, name)

    @whole.entry.by_formula
    def one_entry(s: Scope, i: int) -> Formula | Value:
        if s.has(d_x) and i > d_x(s):
            raise Unsuited(f"there is no `{whole.name}[{i}]`, since a point has {d_x(s)} entries")
        return find(s, i) if is_in_part(s) else values.pick(whole(s), [i])

    return whole.entry


def _term(s: Scope, entry: Quantity[Any], i: int) -> Term:
    return Term(s.key(entry, i).local_address, entry(s, i))


def _is_direct(s: Scope, i: int) -> bool:
    has_a_share = _is_given(s, share, i) and s.gives(total_variance)
    return _is_given(s, eigenvalue, i) or _is_given(s, singular_value, i) or has_a_share


def _find_eigenvalue(s: Scope, i: int) -> Formula:
    if _is_given(s, singular_value, i):
        return over_the_divisor(s, Formula("root^2", root=_term(s, singular_value, i)))
    if _is_given(s, share, i) and s.gives(total_variance):
        return Formula("part * total_variance", part=_term(s, share, i))
    if s.gives(total_variance) and s.has(d_x) and d_x(s) <= len(s.setup.givens):
        others = [each for each in range(1, d_x(s) + 1) if each != i]
        if all(_is_direct(s, each) for each in others):
            known: Operands = {f"other{each}": _term(s, eigenvalue, each) for each in others}
            return Formula(" - ".join(["total_variance", *known]), **known)
    raise Missing(f"it needs `eigenvalues[{i}]`, which the givens leave unknown", hint="add that under `given`")


def _find_singular_value(s: Scope, i: int) -> Formula:
    return Formula("sqrt(by * value)", by=unnamed(divisor_value(s)), value=_term(s, eigenvalue, i))


def _find_share(s: Scope, i: int) -> Formula:
    return Formula("value / total_variance", value=_term(s, eigenvalue, i))


def _find_running_share(s: Scope, i: int) -> Formula:
    return sum_of_terms({f"share{each}": _term(s, share, each) for each in range(1, i + 1)})


eigenvalue = _entry_of(eigenvalues, Scalar(NOT_NEGATIVE), "eigenvalue {i} of {S}", _find_eigenvalue)
singular_value = _entry_of(singular_values, Scalar(NOT_NEGATIVE), "singular value {i}", _find_singular_value)
share = _entry_of(explained, Scalar(SHARE), "the share of the variance along direction {i}", _find_share)
running_share = _entry_of(cumulative, Scalar(SHARE), "the share of the first {i} directions", _find_running_share)


@eigenvalue.slip("did not square the singular value")
def unsquared(s: Scope, i: int) -> Number | None:
    return singular_value(s, i) / divisor_value(s) if _is_given(s, singular_value, i) else None


def require_a_possible_spectrum(s: Scope) -> None:
    given = sorted({key.indices[0] for key in s.setup.givens if key.quantity.family is IN_PART})
    if given and s.has(d_x) and given[-1] > d_x(s):
        raise Unsuited(f"there is no entry {given[-1]}, since a point has {d_x(s)} entries")
    for entry in (eigenvalue, singular_value, share):
        known = [entry(s, i) for i in sorted({*given, given[-1] + 1}) if _is_known(s, entry, i)] if given else []
        if any(later > earlier or later < 0 for earlier, later in pairwise(known)):
            raise Unsuited("no spectrum has these entries, since index 1 is the largest", hint="check their order")
        if entry is eigenvalue and s.gives(total_variance) and total(known) > total_variance(s):
            raise Unsuited("these eigenvalues add up to more than `total_variance`", hint="make them agree")


def _is_known(s: Scope, entry: Quantity[Any], i: int) -> bool:
    return not (s.has(d_x) and i > d_x(s)) and s.has(entry, i)


for _entry in (eigenvalue, singular_value, share):
    _entry.validated(require_a_possible_spectrum)


@eigenvalues.by_algorithm
def eigenvalues_from_their_entries(s: Scope) -> Matrix:
    if not is_in_part(s):
        raise Missing("it needs `S`")
    return Matrix.vector(eigenvalue(s, i) for i in range(1, d_x(s) + 1))


def kept_and_lost(s: Scope, width: int) -> Formula:
    """What a code of that width loses, from the total and the eigenvalues that it keeps."""
    kept: Operands = {f"kept{i}": _term(s, eigenvalue, i) for i in range(1, width + 1)}
    return Formula(" - ".join(["total_variance", *kept]), **kept)
