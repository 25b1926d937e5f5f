"""Eigenvalues and eigenvectors of a symmetric matrix: real, sorted, and exact up to degree two."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from flint import ctx, fmpq_mat, fmpq_poly

from ae_cli.numeric import functions, linalg, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number
from ae_cli.numeric.precision import Undecided, working_bits
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable

# A Krylov sum cancels about this much for each power of the matrix in it.
_BITS_LOST_PER_DEGREE = 16
# Elimination keeps exact forms, but for all the vectors its time goes as the fourth power of the size.
_MOST_ROWS_ELIMINATED = 20


class _Factor(NamedTuple):
    """An irreducible factor of the characteristic polynomial. Its roots share their rational workings."""

    polynomial: Any
    multiplicity: int
    roots: list[Number]


class Spectrum:
    def __init__(self, matrix: Matrix) -> None:
        if matrix.is_symbolic:
            raise Inapplicable(
                "eigenvalues cannot be ordered while S depends on the symbols", hint="give numbers for them"
            )
        limits.SPECTRUM.enforce(matrix.rows)
        self._matrix = matrix if matrix.rational is not None else matrix.map(spelling.recognised)
        if self._matrix.rational is not None:
            tops, bottom = self._matrix.rational.numer_denom()
            bits = max(each.bit_length() for each in (*tops.entries(), bottom))
            limits.SPECTRUM_DIGITS.enforce(matrix.rows * bits * math.log10(2))
        self._bits = working_bits() + _BITS_LOST_PER_DEGREE * matrix.rows
        with ctx.workprec(self._bits):
            self._factors = [] if self._matrix.rational is None else list(self._factorise())
        values = [root for factor in self._factors for root in factor.roots for _ in range(factor.multiplicity)]
        self.values = sorted(values, reverse=True) or self._enclosed_values()

    @cached_property
    def vectors(self) -> Matrix:
        """Unit eigenvectors, one a row, in the order of `values`."""
        with ctx.workprec(self._bits):
            irrational = [factor for factor in self._factors if len(factor.roots) > 1]
            spaces = {id(root): basis for factor in irrational for root, basis in self._eigenspaces(factor)}
            if not self._factors and len(set(map(id, self.values))) == self._matrix.rows > _MOST_ROWS_ELIMINATED:
                spaces = {id(value): [row] for value, row in zip(self.values, self._enclosed_vectors(), strict=True)}
            rows: list[Matrix] = []
            for key, run in groupby(self.values, key=id):
                value, *repeats = run
                basis = spaces.get(key) or self._null_space(value, 1 + len(repeats))
                rows += map(linalg.oriented, linalg.orthogonalised(basis))
        return Matrix.stack(rows)

    def _factorise(self) -> Iterator[_Factor]:
        for polynomial, multiplicity in self._matrix.rational.charpoly().factor()[1]:
            monic = polynomial / polynomial.leading_coefficient()
            match list(map(Number, monic.coeffs())):
                case [c, _]:
                    roots = [-c]
                case [c, b, _]:
                    gap = functions.sqrt(b * b - c * 4)
                    roots = [(gap - b) / 2, (-gap - b) / 2]
                case _:
                    depth = self._matrix.fineness()
                    roots = [Number(root.real, None, depth) for root, _ in monic.complex_roots()]
            yield _Factor(monic, multiplicity, roots)

    def _eigenspaces(self, factor: _Factor) -> Iterator[tuple[Number, list[Matrix]]]:
        """If f(S) w = 0 and f(λ) = 0, then q(S) w is an eigenvector for λ, where q = f / (x - λ)."""
        coefficients = list(map(Number, factor.polynomial.coeffs()))
        quotients = []
        for root in factor.roots:
            quotient = [ONE]
            for coefficient in coefficients[-2:0:-1]:
                quotient.append(quotient[-1] * root + coefficient)
            quotients.append(quotient[::-1])
        blocks = [Matrix.of(quotients) @ krylov for krylov in self._krylov_blocks(factor)]
        for i, root in enumerate(factor.roots):
            yield root, [block.row(i) for block in blocks]

    def _krylov_blocks(self, factor: _Factor) -> Iterator[Matrix]:
        """The rows w, S w, S² w, ... for enough independent w that f(S) sends to zero."""
        degree, size = factor.polynomial.degree(), self._matrix.rows
        others = fmpq_poly([1])
        for other in self._factors:
            others *= 1 if other is factor else other.polynomial
        if degree <= others.degree():
            seeds = linalg.null_space(self._polynomial_of_matrix(factor.polynomial))
        else:
            seeds = self._polynomial_of_matrix(others).each_row()
        spanned: list[Matrix] = []
        for seed in seeds:
            found = len(spanned)
            if found < degree * factor.multiplicity and linalg.rank(Matrix.stack([*spanned, seed])) > found:
                block = [seed.reshaped(1, size)]
                while len(block) < degree:
                    block.append(block[-1] @ self._matrix)
                spanned += block
                yield Matrix.stack(block)

    def _polynomial_of_matrix(self, polynomial: Any) -> Matrix:
        size = self._matrix.rows
        unit, result = Matrix.identity(size).rational, fmpq_mat(size, size)
        for coefficient in reversed(polynomial.coeffs()):
            result = result * self._matrix.rational + unit * coefficient
        return Matrix(size, size, result)

    def _enclosures(self, **options: bool) -> Any:
        try:
            return self._matrix.balls().eig(**options)
        except ValueError:
            raise Undecided from None

    def _enclosed_values(self) -> list[Number]:
        """The eigenvalues of a matrix with irrational entries. Equal ones are the same object."""
        enclosures = self._enclosures(multiple=True)
        depth = self._matrix.fineness()
        values: list[Number] = []
        for value in sorted((Number(ball.real, None, depth) for ball in enclosures), reverse=True):
            values.append(values[-1] if values and values[-1].compare(value) == 0 else spelling.recognised(value))
        return values

    def _enclosed_vectors(self) -> Iterator[Matrix]:
        """For eigenvalues that all differ. Arb's vectors have a complex factor, which dividing by an entry removes."""
        values, columns = self._enclosures(right=True)
        depth = self._matrix.fineness()
        for at in sorted(range(len(values)), key=lambda at: Number(values[at].real, None, depth), reverse=True):
            column = [columns[row, at] for row in range(len(values))]
            largest = max(column, key=lambda entry: entry.abs_lower())
            yield Matrix.vector(Number((entry / largest).real, None, depth) for entry in column)

    def _null_space(self, value: Number, multiplicity: int) -> list[Matrix]:
        size = self._matrix.rows
        return linalg.null_space(self._matrix - Matrix.identity(size) * value, size - multiplicity)
