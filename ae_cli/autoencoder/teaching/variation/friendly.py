"""Friendly numbers, constructed backwards: from small whole scores and a rational rotation, not by trial."""

import math
import random
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from ae_cli.autoencoder.counting.widths import widths
from ae_cli.autoencoder.data.moments import S
from ae_cli.autoencoder.data.points import data
from ae_cli.autoencoder.data.standardising import is_shifted
from ae_cli.autoencoder.losses import distributions
from ae_cli.autoencoder.losses.error_kinds import CrossEntropy
from ae_cli.autoencoder.losses.loss import error_kind
from ae_cli.autoencoder.model.activations import Softmax
from ae_cli.autoencoder.model.dimensions import input_shape, layout_of
from ae_cli.autoencoder.model.forward import reconstructions
from ae_cli.autoencoder.model.sampling import code_covariance
from ae_cli.autoencoder.model.specs import decoder, has_images
from ae_cli.autoencoder.new_points import new_data
from ae_cli.autoencoder.pca.components import explained
from ae_cli.autoencoder.teaching.variation.images import other_image, other_sides
from ae_cli.autoencoder.teaching.variation.kinds import (
    above,
    floors_of,
    is_a_slanted_unit_vector,
    is_of_correlations,
    other_correlations,
    other_distributions,
    other_unit_vector,
    other_widths,
)
from ae_cli.autoencoder.teaching.variation.lattice import (
    Rows,
    dot,
    perpendiculars,
    primitive,
    random_column,
    random_combination,
    rotation,
    shuffled,
    skew_frame,
)
from ae_cli.formula import values
from ae_cli.graph.own import OWN
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.teaching import MatrixDrawer, Tier
from ae_cli.numeric import forms, linalg, spelling
from ae_cli.numeric.eigen import Spectrum
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import Unsuited

_MOST_POINTS_CONSTRUCTED = 100
_MOST_DIMENSIONS_CONSTRUCTED = 8
_TRIES = 60
_MOST_GROWTH_OF_WEIGHTS = 1.5


class Structure(NamedTuple):
    """The spectrum to keep: `ties[i]` says that eigenvalue i equals the one before."""

    ties: list[bool]
    frame: Rows
    has_rational_vectors: bool

    @staticmethod
    def of(moments: Matrix) -> "Structure | None":
        if moments.rational is None or not 1 < moments.rows <= _MOST_DIMENSIONS_CONSTRUCTED:
            return None
        with forms.left_out():
            spectrum = Spectrum(moments)
        if not all(value.is_rational for value in spectrum.values):
            return None
        positive = [value.value for value in spectrum.values if value > 0]
        directions = [row / max(row.cells, key=abs) for row in spectrum.vectors.each_row()]
        frame = [primitive([_fraction(spelling.recognised(x)) for x in row.cells]) for row in directions]
        ties = [i > 0 and value == positive[i - 1] for i, value in enumerate(positive)]
        return Structure(ties, frame, spectrum.vectors.rational is not None)

    def drawn_frame(self, draw: random.Random, tier: Tier) -> Rows:
        size, reach = len(self.frame), 2 + draw.randint(0, tier.decimals)
        is_axes = all(sum(map(bool, row)) == 1 for row in self.frame)
        # Some lessons, such as a start that is typed out along an eigenvector, hold only in the original's frame.
        if is_axes or draw.random() < 0.2:
            return self.frame
        return (
            rotation(draw, size, reach)
            if self.has_rational_vectors or any(self.ties)
            else skew_frame(draw, size, reach)
        )


def _fraction(x: Number) -> Fraction:
    return Fraction(int(x.value.p), int(x.value.q))


def _sign(x: float) -> int:
    return int(math.copysign(1, x)) if x else 0


def _is_of_probabilities(s: Scope, quantity: Quantity[Any]) -> bool:
    """Elsewhere, as in E = (1, 0), it is chance that a row adds up to 1."""
    with_classes = isinstance(error_kind(s), CrossEntropy) or any(
        isinstance(spec.activation, Softmax) for spec in decoder(s)[-1:]
    )
    is_points = quantity in (data, reconstructions, new_data) or quantity.family is OWN
    return quantity is explained or (with_classes and is_points)


def friendly(s: Scope, quantity: Quantity[Any], original: Matrix) -> MatrixDrawer:
    if quantity is input_shape:
        return partial(other_sides, layout_of(s), original)
    if quantity is widths and not original.is_symbolic:
        return partial(other_widths, original)
    if _is_of_probabilities(s, quantity) and distributions.kind_of(original):
        return partial(other_distributions, original)
    if quantity is not data and is_a_slanted_unit_vector(original):
        return partial(other_unit_vector, original)
    if quantity is data and has_images(s):
        return partial(other_image, Friendly(original.flattened()).draw, original)
    if quantity is S and is_of_correlations(original):
        return partial(other_correlations, original)
    if quantity is data and is_shifted(s) and not original.is_symbolic and (floors := floors_of(original)):
        return partial(above, floors, Friendly(original - floors.repeated(original.rows), True, centre=True).draw)
    return Friendly(original, quantity is data, is_shifted(s), quantity in (S, code_covariance)).draw


class Friendly:
    """Draws matrices like `original`. For the data, `centre` says whether the problem subtracts the mean."""

    def __init__(self, original: Matrix, is_data: bool = False, centre: bool = False, is_moments: bool = False) -> None:
        if original.is_symbolic:
            raise Unsuited("`friendly` needs numbers, and this has symbols", hint="list the choices instead")
        self.original, self.is_moments = original, is_moments
        # Weights and noise only make sense at about the size that they have, while points may be in any unit.
        self.most_growth = math.inf if is_data or is_moments else _MOST_GROWTH_OF_WEIGHTS
        self.entries = [float(cell) for cell in original.cells]
        self.is_binary = all(entry in (0, 1) for entry in self.entries) and not is_moments
        self.is_probability = all(0 <= entry <= 1 for entry in self.entries) and not is_moments
        several = is_data and original.rows > 1
        self.is_centred = several and linalg.is_zero(original.column_sums())
        self.has_offset = several and centre and not self.is_centred
        self.mirror = self._mirror() if self.is_centred else {}
        seen = (
            original - (original.column_sums() / original.rows).repeated(original.rows) if self.has_offset else original
        )
        self.rank = linalg.rank(seen) if several or is_moments else None
        is_small = several and original.rows <= _MOST_POINTS_CONSTRUCTED and not self.is_binary
        self.structure = Structure.of(original if is_moments else seen.T @ seen) if is_small or is_moments else None

    def _mirror(self) -> dict[int, int]:
        """For data in pairs ±x, the earlier row that each later one negates."""
        rows = [tuple(map(float, row.cells)) for row in self.original.each_row()]
        unpaired: dict[tuple[float, ...], list[int]] = {}
        mirror = {}
        for i, row in enumerate(rows):
            if partners := unpaired.get(tuple(-x for x in row)):
                mirror[i] = partners.pop(0)
            else:
                unpaired.setdefault(row, []).append(i)
        return mirror if 2 * len(mirror) == len(rows) else {}

    def draw(self, draw: random.Random, tier: Tier) -> Matrix | None:
        """None if this tier has no room for such a matrix."""
        unit = 10**tier.decimals
        bound = max(int(max(map(abs, self.entries)) * min(tier.growth, self.most_growth) * unit), 2)
        if self.is_binary:
            unit, bound = 1, 1
        elif self.is_probability:
            # A lone rate or target of 0.05 must not become 0.9.
            lone = max(int(self.entries[0] * tier.growth * unit), 2) if len(self.entries) == 1 else unit
            bound = min(lone, unit - 1)
        for _ in range(_TRIES if bound else 0):
            rows = self._candidate(draw, tier, bound)
            cells = [entry for row in rows or () for entry in row]
            if any(cells) and max(map(abs, cells)) <= bound and (not self.is_probability or self._is_in_range(cells)):
                drawn = values.with_cells(self.original, [Number.of(entry, unit) for entry in cells])
                return values.as_matrix(drawn)
        return None

    def _is_in_range(self, cells: list[int]) -> bool:
        return all(
            new > 0 or (new == 0 and (self.is_binary or not old)) for new, old in zip(cells, self.entries, strict=True)
        )

    def _candidate(self, draw: random.Random, tier: Tier, bound: int) -> Rows | None:
        count, size = self.original.rows - len(self.mirror), self.original.cols
        if self.is_binary:
            return [[draw.randint(0, 1) for _ in range(size)] for _ in range(count)]
        if self.is_moments:
            return self._moments(draw, tier, bound)
        spread = bound // 2 if self.has_offset else bound
        sums_to_zero = (self.is_centred and not self.mirror) or self.has_offset
        if self.structure:
            rows = self._from_scores(draw, self.structure.drawn_frame(draw, tier), count, spread, sums_to_zero)
        elif self.is_centred or self.has_offset or (self.rank or size) < min(count, size):
            rows = self._of_rank(draw, count, spread, sums_to_zero)
        else:
            rows = self._with_same_signs(draw, bound)
        return rows and self._arranged(draw, rows, bound - spread)

    def _with_same_signs(self, draw: random.Random, bound: int) -> Rows:
        cells = [draw.randint(1, bound) * _sign(entry) for entry in self.entries]
        return [cells[at : at + self.original.cols] for at in range(0, len(cells), self.original.cols)]

    def _of_rank(self, draw: random.Random, count: int, bound: int, sums_to_zero: bool) -> Rows:
        size, rank = self.original.cols, self.rank or 0
        is_full = rank >= min(size, count - sums_to_zero)
        reach = max(bound if is_full else bound // (2 * max(rank, 1)), 1)
        columns = [random_column(draw, count, reach, sums_to_zero) for _ in range(size if is_full else rank)]
        if not is_full:
            mixing = [[draw.randint(-2, 2) for _ in range(rank)] for _ in range(size)]
            columns = [[dot(weights, point) for point in zip(*columns, strict=True)] for weights in mixing]
        return [list(row) for row in zip(*columns, strict=True)]

    def _from_scores(self, draw: random.Random, frame: Rows, count: int, bound: int, sums_to_zero: bool) -> Rows | None:
        """The points Y F, where Y's columns are perpendicular. Then F's rows are the eigenvectors of S."""
        assert self.structure
        fixed, scores = [[1] * count] if sums_to_zero else [], list[list[int]]()
        for direction, is_tie in zip(frame, self.structure.ties, strict=False):
            reach = max(bound // max(map(abs, direction)), 1)
            if is_tie:
                turned = (shuffled(draw, scores[-1:])[0] for _ in range(_TRIES))
                column = next((each for each in turned if not any(dot(each, row) for row in fixed + scores)), [])
            elif not scores:
                column = random_column(draw, count, reach, sums_to_zero)
            else:
                column = random_combination(draw, perpendiculars(fixed + scores, count), reach)
            if not any(column):
                return None
            scores.append(column)
        if not any(self.structure.ties):
            scores.sort(key=lambda column: -dot(column, column))
        spreads = sorted(dot(column, column) * dot(row, row) for column, row in zip(scores, frame, strict=False))
        if [larger == smaller for larger, smaller in pairwise(reversed(spreads))] != self.structure.ties[1:]:
            return None
        used = list(zip(*frame[: len(scores)], strict=True))
        return [[dot(point, weights) for weights in used] for point in zip(*scores, strict=True)]

    def _moments(self, draw: random.Random, tier: Tier, bound: int) -> Rows:
        size = self.original.rows
        if self.structure:
            frame, weights = self.structure.drawn_frame(draw, tier), list[int]()
            most = max(bound // max(dot(row, row) for row in frame), 2)
            for weight, is_tie in zip(
                sorted(draw.choices(range(1, most + 1), k=size), reverse=True), self.structure.ties, strict=False
            ):
                weights.append(weights[-1] if is_tie else weight)
        else:
            reach = max(math.isqrt(bound // size), 1)
            frame, count = [random_column(draw, size, reach, False) for _ in range(size)], self.rank or size
            weights = [1] * count
        pairs = list(zip(weights, frame, strict=False))
        return [[sum(weight * row[i] * row[j] for weight, row in pairs) for j in range(size)] for i in range(size)]

    def _arranged(self, draw: random.Random, rows: Rows, room: int) -> Rows:
        """With the mirrored rows put back where the original has them, or the mean added."""
        if self.has_offset:
            lowest = [1 - min(column) if min(self.entries) >= 0 else -room for column in zip(*rows, strict=True)]
            offset = [draw.randint(low, max(low, room)) for low in lowest]
            return [[entry + shift for entry, shift in zip(row, offset, strict=True)] for row in rows]
        if min(self.entries) >= 0 and not self.mirror:
            rows = [row if sum(row) >= 0 else [-entry for entry in row] for row in rows]
        free, whole = iter(rows), list[list[int]]()
        for i in range(self.original.rows):
            whole.append([-entry for entry in whole[self.mirror[i]]] if i in self.mirror else next(free))
        return whole
