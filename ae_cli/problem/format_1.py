"""Format 1 has the author's names and the catalogue's together under `given`. This sorts them out, as in format 2.

A name that the catalogue had by 0.2.0 is the catalogue's wherever that fits the file, and any other is the author's.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, combinations, islice
from typing import TypeAlias

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Address, Literal, Node, Segment
from ae_cli.formula.values import Value
from ae_cli.formula.written import Written
from ae_cli.graph.unknowns import Kind
from ae_cli.numeric.precision import proved
from ae_cli.problem.declarations import Declared, likely_meant, names_in, stated_formulas
from ae_cli.problem.parts import Problem
from ae_cli.problem.solution import Solution
from ae_cli.problem.yaml_tree import Text
from ae_cli.support.errors import Contradicted, InputError, PastLimit
from ae_cli.support.text import quoted

NAMES_OF_0_1 = frozenset(
    """D E S bce best_decoder best_encoder biases bottleneck code_bits code_levels codes compression contraction
    corrupted d_x d_z data data_kind decoder descent descent_steps eigenvalues eigenvectors elbow encoder entry_errors
    epsilon errors explained grad_D grad_E input_bits jacobian kl kl_weight l1 layers learning_rate levels limit
    log_variance log_variance_head loss map mean min_d_z mse mu mu_head n noise objective optimum parameters penalty
    rank reconstructions repair_first repair_steps repairs residuals sample scores sigma sparsity_kl sparsity_target
    sparsity_weight stationary suggested_loss tied total_variance variance weight_decay widths""".split()
)
NAMES_OF_0_2 = NAMES_OF_0_1.union(
    """anomalies code_covariance code_shape cumulative decoder_parameters decoder_variance deviations distances elbo
    elbo_gap encoder_parameters explained_target grad_codebook grad_log_variance grad_mu grad_sigma input_shape kl_terms
    left_vectors log_evidence log_likelihood log_sigma mae min_components nearest new new_data optimiser output_shape
    posterior power power_matrix power_start power_steps ppca prior restored reverse_kl rmse running_statistics
    singular_values standardised summary threshold variational whitened""".split()
)
# With no model for them to belong to, both releases let these stand as the author's.
_LOOSE = ("sigma", "variance", "log_variance", "epsilon", "kl_weight", "biases")
_MATRICES = ("data", "E", "D")
_MOST_READINGS = 64

Declarations: TypeAlias = Mapping[str, Declared]
Names: TypeAlias = frozenset[str]


def migrated(declared: Declarations, read: Names, build: Callable[[Declarations], Problem]) -> Problem:
    """`read` has every name that the file reads, and `build` makes the problem of declarations in format 2."""
    names = _Names(declared, read)

    def problem_with(own: Names) -> Problem:
        return build({part: _sorted_out(each, names.authors | own) for part, each in declared.items()})

    own, cause = _reading(names, problem_with) if names.contested else (frozenset[str](), "")
    notes = [
        (key.place, f"`{name}` is taken as a name of your own, since format 1 has no such quantity.")
        for name, key in names.keys.items()
        if CATALOGUE.head(name) and CATALOGUE.head(name) not in NAMES_OF_0_2
    ]
    notes += [(names.keys[name].place, f"`{name}` is taken as a name of your own{cause}.") for name in sorted(own)]
    return replace(problem_with(own), format=1, notes=notes)


def _stated(declared: Declared) -> list[tuple[Text, Node]]:
    """A symbol that has a quantity's name, such as `mu`, is given as that quantity's value."""
    given = {key.text for key, _ in declared.given}
    return declared.given + [
        (symbol, Address((Segment(symbol.text),), place=symbol.place))
        for symbol, kind in declared.symbols
        if kind == Kind()
        and symbol.text in NAMES_OF_0_2
        and CATALOGUE.quantity(symbol.text)
        and symbol.text not in given
    ]


def _sorted_out(declared: Declared, own: Names) -> Declared:
    let = [(key, node) for key, node in declared.given if key.text in own]
    return replace(declared, let=let, given=[(key, node) for key, node in _stated(declared) if key.text not in own])


class _Names:
    """`authors` can only be the author's, and `contested` may be either. What nothing reads is never the author's."""

    def __init__(self, declared: Declarations, read: Names) -> None:
        stated = [pair for each in declared.values() for pair in _stated(each) if pair[0].text.isidentifier()]
        self.keys = {key.text: key for key, _ in reversed(stated)}
        self.in_givens = names_in(syntax.addresses(*stated_formulas(declared.values())))
        formulas = [node for each in declared.values() for node in each.formulas.values()]
        # `Data` is `data`, but a `Sigma` that formulas read is the author's Σ, not σ.
        capital_sigma = {"Sigma"} & self.keys.keys() & (self.in_givens | names_in(syntax.addresses(*formulas)))
        self.authors = frozenset(name for name in self.keys if CATALOGUE.head(name) not in NAMES_OF_0_2) | capital_sigma
        for name, key in reversed(self.keys.items()):
            if name in self.authors and name not in read:
                raise _unread(key)
        self.contested = sorted(
            {key.text for key, node in stated if key.text in read and self._may_be_own(key, node)} - self.authors
        )

    def _may_be_own(self, key: Text, node: Node) -> bool:
        name = CATALOGUE.head(key.text)
        if name in _MATRICES and not isinstance(node, Literal) and syntax.bare_name(node) != name:
            return False
        # To show a wrong `S` in the text must not excuse it from agreeing with the data.
        return name not in NAMES_OF_0_1 or name in _LOOSE or key.text in self.in_givens


def _unread(key: Text) -> InputError:
    if CATALOGUE.head(key.text):
        return InputError(f"the quantity {quoted(key.text)} needs `format: 2`", key.place, "add that line")
    hint = likely_meant(key.text).rstrip(".") or "use it in a formula or as {{name}} in the text, or remove it"
    return InputError(f"{quoted(key.text)} is not a quantity, and nothing reads it", key.place, hint)


def _readings(contested: list[str]) -> Iterator[Names]:
    """The sets of names that may be the author's, the fewest first."""
    by_size = chain.from_iterable(combinations(contested, size) for size in range(len(contested) + 1))
    yield from map(frozenset, islice(by_size, _MOST_READINGS))
    yield frozenset(name for name in contested if CATALOGUE.head(name) not in NAMES_OF_0_1)


def _solved(own: Names, problem_with: Callable[[Names], Problem]) -> Solution | InputError:
    try:
        solution = Solution(problem_with(own))
        solution.work_out(solution.all_questions)
    except PastLimit:
        raise
    except InputError as misfit:
        return misfit
    return solution


def _reading(names: _Names, problem_with: Callable[[Names], Problem]) -> tuple[Names, str]:
    """The contested names that are the author's, and why. If nothing fits, none is, so that the error is plain."""
    fitting, cause = list[Names](), ""
    for own in _readings(names.contested):
        solution = _solved(own, problem_with)
        # No release has let such a given pass, and that a formula reads it is no excuse.
        if isinstance(solution, Contradicted) and solution.outright in NAMES_OF_0_1.difference(_LOOSE) and not own:
            return own, cause
        if isinstance(solution, InputError):
            cause = cause or f", since otherwise {solution.cause}"
        elif not solution.problem.variant:
            _refuse_a_second_reading(names, own, solution, problem_with)
            if varied := _varied_though_determined(names, own, solution, problem_with):
                return own | varied, ", since the variants change it apart from the quantity"
            return own, cause
        elif proved(_has_its_own_answers, solution):
            return own, cause or ", as it was when this variant was drawn"
        else:
            fitting.append(own)
    return fitting[0] if fitting else frozenset(), cause


def _varied_though_determined(
    names: _Names, own: Names, solution: Solution, problem_with: Callable[[Names], Problem]
) -> Names:
    """Such as an `n` that is an entry of the data, and only by chance the number of points."""

    def is_determined(name: str) -> bool:
        quantity, rival = CATALOGUE.quantity(name), _solved(own | {name}, problem_with)
        if not (quantity and quantity.rules and isinstance(rival, Solution)):
            return False
        return any(proved(rival.graph.scope(part).has, quantity) for part in rival.graph.setups)

    varied = {key.text for part in solution.problem.parts for key, _ in part.vary}
    return frozenset(filter(is_determined, (varied & names.in_givens & set(names.contested)) - own))


def _has_its_own_answers(solution: Solution) -> bool:
    """A variant's answers record what its names meant when it was drawn."""
    for part in solution.problem.parts:
        for ask, node in part.answers:
            value = solution.value(solution.single(part, ask))
            if isinstance(value, (str, bool)):
                holds = syntax.source(node).casefold() == values.word(value)
            else:
                holds = Written.read(node, solution.graph.scope(part.name).resolve).holds(value)
            if not holds:
                return False
    return True


def _answers(solution: Solution) -> dict[str, Value]:
    return {question.full_address: solution.value(question) for question in solution.all_questions}


def _first_difference(one: Solution, other: Solution) -> str | None:
    ours, theirs = _answers(one), _answers(other)
    shared = ours.keys() & theirs.keys()
    return next(
        (each for each in ours | theirs if each not in shared or not values.same(ours[each], theirs[each])), None
    )


def _refuse_a_second_reading(
    names: _Names, own: Names, solution: Solution, problem_with: Callable[[Names], Problem]
) -> None:
    for name in names.contested:
        if name in own or name not in names.in_givens or solution.has_held(name):
            continue
        rival = _solved(own | {name}, problem_with)
        if isinstance(rival, Solution) and (address := proved(_first_difference, solution, rival)):
            raise InputError(
                f"a formula reads `{name}`, which is also a quantity, and `{address}` depends on which is meant",
                names.keys[name].place,
                hint=f"if it is a name of your own, move it to `let: {{{name}: …}}`; if it is the quantity, "
                "add `format: 2`",
            )
