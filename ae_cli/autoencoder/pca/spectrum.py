"""The eigenvalues and eigenvectors of S."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ae_cli.autoencoder.data.moments import (
    S,
    over_the_divisor,
    rank,
    scatter,
    spread_word,
    total_variance,
)
from ae_cli.autoencoder.data.points import d_x, data, n
from ae_cli.autoencoder.data.standardising import centred, centred_symbol, is_shifted
from ae_cli.autoencoder.model.dimensions import d_z
from ae_cli.autoencoder.pca import our_choices
from ae_cli.formula.syntax import Node
from ae_cli.formula.values import as_matrix, as_number, flat
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula, stated
from ae_cli.graph.on_paper import as_on_paper
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.references import slot
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Grid, PerPoint, Vector
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Detail, Idea, Line, Operands, Term, Working, line, say, unnamed
from ae_cli.numeric import functions, linalg, spelling, symbolic
from ae_cli.numeric.eigen import Spectrum
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO, Number
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Misfit, Missing, Unsuited
from ae_cli.support.text import counted

SPECTRUM = Family("Spectrum")


_MOST_VECTORS_SHOWN = 4
_MOST_ROWS_REDUCED = 4
_COEFFICIENTS = {
    2: {"t": "m11 + m22", "Delta": "m11 * m22 - m12^2"},
    3: {"t": "m11 + m22 + m33", "m": "m11*m22 - m12^2 + m11*m33 - m13^2 + m22*m33 - m23^2", "Delta": "det(matrix)"},
}
# A textbook's (0.71, 0.71) is used as it stands.
_ROUNDING_IN_A_UNIT_VECTOR = Number.of(1, 40)


@SPECTRUM.intermediate()
def spectrum(s: Scope) -> Spectrum:
    limits.SPECTRUM.enforce(d_x(s) if s.gives(data) else 0)
    if S(s).rational is not None and (s.inherits(data) or s.inherits(S)):
        # A part that keeps the points need not find their spectrum again.
        top = s.graph.scope("")
        with suppress(InputError), s.aside():
            if S(top).rational == S(s).rational:
                return spectrum(top)
    return Spectrum(S(s))


def largest_first(given: Matrix) -> Matrix:
    if given.is_symbolic:
        raise Misfit("must be numbers, since symbols cannot be put in order")
    return Matrix.vector(sorted(given.cells, reverse=True))


singular_values: Quantity[Matrix] = SPECTRUM.given(
    "singular_values",
    Vector(None, NOT_NEGATIVE, largest_first),
    "the singular values",
    "literal(sigma)",
    "Of the points as the model sees them, largest first.",
    is_ranked=True,
    is_a_set=True,
)


@singular_values.validated
def require_every_singular_value(s: Scope) -> None:
    """Those that are left out are 0 only where the givens show it."""
    count = len(singular_values(s))
    sizes = [size(s) for size in (n, d_x) if s.has(size)]
    if s.gives(data, S, scatter):
        return
    if sizes and count > min(sizes):
        cause = f"`singular_values` has {count} entries, but these points have at most {min(sizes)}"
        raise Unsuited(cause, hint="make them agree")
    if not s.has(d_x) or count == d_x(s) or singular_values(s).cells[-1].is_plain_zero:
        return
    most = n(s) - is_shifted(s) if s.has(n) else d_x(s)
    if count < (min(most, rank(s)) if s.gives(rank) else most):
        cause = f"`singular_values` has {counted(count, 'entry', 'entries')}, but there are min(n, d_x) of them"
        raise Unsuited(cause, hint="give them all, with any zeros, or give the `rank`")


def _from_singular_values(s: Scope) -> Formula:
    sentence = (
        "The squared singular values are the eigenvalues of {transpose(stacked(data)) * stacked(data)}, which {S} "
        "divides."
    )
    return over_the_divisor(s, Formula("hadamard(singular_values, singular_values)", sentence))


def _has_only_singular_values(s: Scope) -> bool:
    return s.gives(singular_values) and not s.gives(data, S, scatter)


@SPECTRUM.rule(
    "eigenvalues",
    Vector("d_x", NOT_NEGATIVE, largest_first),
    "the eigenvalues of {S}",
    "lambda",
    is_ranked=True,
    is_a_set=True,
)
def eigenvalues(s: Scope) -> Matrix:
    """The eigenvalues of S, largest first."""
    if not _has_only_singular_values(s):
        return Matrix.vector(spectrum(s).values)
    limits.DIMENSION.enforce(count := d_x(s) if s.has(d_x) else 0, s.place(d_x))
    squares = _from_singular_values(s).matrix(s)
    return Matrix.vector(squares.cells + [ZERO] * (count - len(squares)))


def has_ties(s: Scope) -> bool:
    return any(larger.compare(smaller) == 0 for larger, smaller in pairwise(eigenvalues(s).cells))


def _characteristic(name: str, letter: str, root: Number, coefficients: dict[str, Line]) -> Line:
    """Its terms take turns in sign, and one that is 0 is left out."""
    terms, size = [f"x^{len(coefficients)}"], len(coefficients)
    for at, (coefficient, found) in enumerate(coefficients.items(), 1):
        power = {0: "", 1: " * x"}.get(size - at, f" * x^{size - at}")
        if not as_number(found.result).is_plain_zero:
            terms.append(f"{'-' if at % 2 else '+'} {coefficient}{power}")
    operands: Operands = {coefficient: found.result for coefficient, found in coefficients.items()}
    polynomial = line(f"det({letter} * I - {name}) = {' '.join(terms)}", x=Term(letter, root.bare(), True), **operands)
    return polynomial._replace(result=ZERO, expected=polynomial.result)


def finding_eigenvalues(name: str, matrix: Matrix, values: Matrix, letter: str, spread: str) -> Working:
    explained = f"Each eigenvalue of {slot(name)} is the {spread} of the points along one principal direction."
    yield say(explained, detail=Detail.full)
    span = range(min(matrix.rows, 3))
    entries = {f"m{i + 1}{j + 1}": Term(f"{name}[entry({i + 1}, {j + 1})]", matrix[i, j]) for i in span for j in span}
    if linalg.is_diagonal(matrix):
        yield f"{slot(name)} is diagonal, so read them off."
    elif matrix.rows > 3:
        yield f"They are the roots of {slot(f'det({name} - {letter} * I) = 0')}."
    else:
        formulas = _COEFFICIENTS[matrix.rows].items()
        found = {each: line(f"{each} = {formula}", **entries, matrix=Term(name, matrix)) for each, formula in formulas}
        found["Delta"] = found["Delta"].held_to(math.prod(values.cells, start=ONE))
        yield from (each.in_full_only() for each in found.values())
        yield _characteristic(name, letter, values.cells[0], found)
        for i, sign in ((1, "+"), (2, "-")) if matrix.rows == 2 else ():
            root = f"{letter}[{i}] = (t {sign} sqrt(t^2 - 4 * Delta)) / 2"
            solved = line(root, t=found["t"].result, Delta=found["Delta"].result)
            yield solved.in_full_only() if values.cells[0].is_rational else solved
    yield line.state(letter, values)


@eigenvalues.worked
def explain_eigenvalues(s: Scope) -> Working:
    if _has_only_singular_values(s):
        yield from _from_singular_values(s).working(s, "eigenvalues")
    elif s.has(S):
        yield from finding_eigenvalues("S", S(s), eigenvalues(s), "eigenvalues", spread_word(s))


@eigenvalues.satisfies("the eigenvalues add up to the trace of S")
def eigenvalues_add_up(s: Scope) -> bool:
    return (eigenvalues(s).sum() - S(s).trace()).is_negligible()


@eigenvalues.teaches
def invariant_of_eigenvalues(s: Scope) -> Invariant:
    steps = [larger.compare(smaller) for larger, smaller in pairwise([*eigenvalues(s).cells, Number.of(0)])]
    return Invariant("which eigenvalues tie, and which are zero", steps)


@total_variance.by_formula
def sum_of_the_eigenvalues(s: Scope) -> Formula:
    return stated(eigenvalues(s).sum(), "The trace of {S} is the sum of its eigenvalues.")


@rank.by_algorithm
def count_of_positive_eigenvalues(s: Scope) -> int:
    return sum(value > 0 for value in eigenvalues(s).cells)


def _of_length_one(vector: Matrix) -> Matrix:
    square = vector.squared_norm()
    if symbolic.is_zero(square):
        raise Misfit("must have no row of zeros")
    is_near_enough = not square.is_symbolic and abs(square - 1) <= _ROUNDING_IN_A_UNIT_VECTOR
    return vector if is_near_enough or symbolic.equal(square, ONE) else linalg.unit(vector)


def _order_given(s: Scope) -> list[int]:
    """Where each direction stands among those whose sizes the file lists, from the largest down."""
    sizes = filter(None, map(s.graph.catalogue.quantity, ("eigenvalues", "singular_values", "explained")))
    listed = next((flat(s.evaluate(s.written(each))).cells for each in sizes if s.gives(each)), [])
    return sorted(range(len(listed)), key=listed.__getitem__, reverse=True)


class _Eigenvectors(Grid):
    """They may be given at any length, in the order of the eigenvalues beside them."""

    def read(self, node: Node, s: Any) -> Matrix:
        rows = super().read(node, s).each_row()
        if (order := _order_given(s)) != sorted(order):
            if len(rows) != len(order):
                raise Misfit("must have a row for each value of the spectrum, unless those are listed largest first")
            rows = [rows[at] for at in order]
        return Matrix.stack([*map(_of_length_one, rows)])


@SPECTRUM.rule(
    "eigenvectors",
    _Eigenvectors(None, "d_x"),
    "the unit eigenvectors of {S}",
    "u",
    is_ranked=True,
    choice=our_choices.OUR_SIGNS,
)
def eigenvectors(s: Scope) -> Matrix:
    """Unit eigenvectors of S, one a row. The first entry of largest size in each is positive."""
    return spectrum(s).vectors


@SPECTRUM.intermediate("the eigenvectors", "i", symbol="eigenvectors[i]")
def eigenvector(s: Scope, i: int) -> Matrix:
    """Each has a step of its own, so that a key works only those that it needs."""
    return eigenvectors(s).row(i - 1).flattened()


def _rest_on(s: Scope, positions: Sequence[int]) -> None:
    for position in positions[:_MOST_VECTORS_SHOWN]:
        s.require(eigenvector, position + 1)


def full_basis(s: Scope) -> Matrix:
    """The eigenvectors, for a rule that needs every one of them to be exactly that."""
    vectors = eigenvectors(s)
    _rest_on(s, range(vectors.rows))
    if s.gives(eigenvectors) and not linalg.equal(vectors @ vectors.T, Matrix.identity(vectors.cols)):
        raise Missing(
            f"it needs all {vectors.cols} `eigenvectors`, exactly of length 1 and at right angles",
            s.place(eigenvectors),
            hint="write them exactly, as in 1/sqrt(2), or give `S`",
        )
    return vectors


def leading(s: Scope, count: int) -> Matrix:
    """The first `count` eigenvectors."""
    if count > eigenvectors(s).rows:
        raise Missing(f"it needs {count} `eigenvectors`", s.place(eigenvectors), hint="add the others")
    vectors = Matrix.stack(eigenvectors(s).each_row()[:count])
    _rest_on(s, range(count))
    if s.gives(eigenvectors) and not vectors.is_symbolic:
        misses = vectors @ vectors.T - Matrix.identity(count)
        if any(abs(miss) > _ROUNDING_IN_A_UNIT_VECTOR for miss in misses.cells):
            raise Unsuited("`eigenvectors` must be at right angles", s.place(eigenvectors), hint="check them")
    return vectors


def eigenvector_columns(vectors: Matrix) -> Term:
    """Some eigenvectors, which we hold as rows, as the columns of a matrix."""
    return Term("stacked(eigenvectors)", vectors.T)


@S.by_formula
def S_from_its_spectrum(s: Scope) -> Formula:
    if not (s.gives(eigenvalues) and s.gives(eigenvectors)):
        raise Missing("it needs `eigenvalues` and `eigenvectors`")
    return stated(
        full_basis(s).T @ Matrix.diagonal(eigenvalues(s).cells) @ full_basis(s),
        "Rebuild {S} from its eigenvalues and eigenvectors, as the sum of "
        "{eigenvalues[i] * eigenvectors[i] * transpose(eigenvectors[i])}.",
    )


@eigenvectors.worked
def explain_eigenvectors(s: Scope) -> Working:
    wanted = s.wanted_rows(eigenvectors)
    _rest_on(s, range(s.quote(eigenvectors).rows) if wanted is None else list(wanted))
    return iter(())


@eigenvector.worked
def explain_eigenvector(s: Scope, i: int) -> Working:
    if s.gives(eigenvectors):
        s.require(eigenvectors)
        yield from _explain_a_given_one(s, i)
        return
    matrix, value, vector, at = S(s), eigenvalues(s).cells[i - 1], s.quote(eigenvector, i), s.lines(i=i)
    is_repeated = sum(value.compare(each) == 0 for each in eigenvalues(s).cells) > 1
    if is_repeated:
        yield Idea("This eigenvalue is repeated, so any perpendicular unit vectors of its eigenspace will do.")
    elif linalg.is_diagonal(matrix):
        yield "Those of a diagonal matrix are the axes."
    else:
        yield Idea(
            "Solve {(S - eigenvalues[i] * I) * eigenvectors[i] = 0}, and scale to length 1; either sign is right."
        )
        if d_x(s) == 2 or (d_x(s) <= _MOST_ROWS_REDUCED and spelling.recognised(value).is_rational):
            yield from _solving(s, i, vector)
            return
    yield at.state("eigenvectors[i]", vector)


def _is_as_given(s: Scope) -> bool:
    return linalg.equal(flat(s.evaluate(s.written(eigenvectors))), flat(eigenvectors(s)))


def _explain_a_given_one(s: Scope, i: int) -> Working:
    if not _is_as_given(s):
        given = as_matrix(s.evaluate(s.written(eigenvectors))).each_row()
        order = _order_given(s)
        vector = given[order[i - 1] if i <= len(order) else i - 1]
        yield Idea("Put the given eigenvectors in the order of falling eigenvalues, and scale each to length 1.")
        if linalg.equal(vector, eigenvector(s, i)):
            yield line.state(f"eigenvectors[{i}]", vector)
        else:
            yield s.lines(i=i)("eigenvectors[i] = given / norm(given)", given=unnamed(vector))


@eigenvectors.titled
def title_eigenvectors(s: Scope) -> str | None:
    return "the eigenvectors of {S}" if s.gives(eigenvectors) and not _is_as_given(s) else None


def _solving(s: Scope, i: int, vector: Matrix) -> Working:
    """The solution is shown in whole numbers where it has them, and else with its largest entry as 1."""
    at = s.lines(i=i)
    yield at.state("S - eigenvalues[i] * I", S(s) - Matrix.identity(d_x(s)) * eigenvalues(s).cells[i - 1])
    ratios = (vector / max(vector.cells, key=abs)).map(spelling.recognised)
    denominators = [int(each.value.q) for each in ratios.cells if each.is_rational]
    solution = ratios * math.lcm(*denominators) if len(denominators) == len(ratios) else ratios
    length = functions.sqrt(square := solution.squared_norm())
    formula, size = ("1 / size * solution", length) if length.is_rational else ("1 / sqrt(size) * solution", square)
    yield at(f"eigenvectors[i] = {formula}", solution=unnamed(solution), size=unnamed(size))


@eigenvectors.route("in two dimensions, each eigenvector solves the first row of (S − λI) u = 0")
def from_the_first_row(s: Scope) -> Matrix | None:
    matrix = S(s)
    if matrix.rows != 2 or matrix.is_symbolic or linalg.is_diagonal(matrix):
        return None
    rows = []
    for value, ours in zip(eigenvalues(s).cells, eigenvectors(s).each_row(), strict=False):
        second = as_number(as_on_paper("value - a", a=matrix[0, 0], value=value))
        solution = Matrix.vector([matrix[0, 1], second])
        rows.append(flat(as_on_paper("v / norm(v)", v=solution)) * solution.dot(ours).sign())
    return Matrix.stack(rows)


@eigenvectors.satisfies("S u = λ u for each eigenvector, and they are orthonormal")
def are_orthonormal_eigenvectors(s: Scope) -> bool:
    vectors = eigenvectors(s)
    misses = vectors @ S(s) - Matrix.diagonal(eigenvalues(s).cells) @ vectors
    return misses.is_negligible() and (vectors @ vectors.T - Matrix.identity(d_x(s))).is_negligible()


@eigenvectors.commented
def comment_on_eigenvectors(s: Scope) -> str | None:
    return "An eigenvalue is repeated, so any orthonormal basis of its eigenspace is right." if has_ties(s) else None


def score_count(s: Scope) -> int:
    return min(d_z(s), d_x(s)) if s.has(d_z) else eigenvectors(s).rows


def scores_of(s: Scope, points: Term) -> Formula:
    sentence = Idea("Project on the eigenvectors that are kept, the columns of {stacked(eigenvectors)}.")
    return Formula("transpose(U) * x[p]", sentence, U=eigenvector_columns(leading(s, score_count(s))), x=points)


@SPECTRUM.formula("scores", PerPoint(), "the scores along the leading eigenvectors", "y", choice=our_choices.OUR_SIGNS)
def scores(s: Scope) -> Formula:
    """The points along the first `d_z` eigenvectors, or along all of them if there is no `d_z`."""
    return scores_of(s, Term(centred_symbol(s), centred(s)))


@scores.validated
def require_a_score_for_each_unit(s: Scope) -> None:
    if s.has(d_z) and scores(s).cols != score_count(s):
        cause = f"`scores` has {counted(scores(s).cols, 'entry', 'entries')} for a point, but `d_z` is {d_z(s)}"
        raise Unsuited(cause, hint="make them agree, with a row for each point")
