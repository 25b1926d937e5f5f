"""The sign of each eigenvector, and the basis of a repeated eigenvalue."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from ae_cli.autoencoder.data.points import d_x
from ae_cli.autoencoder.data.standardising import centred
from ae_cli.autoencoder.freedoms.written import Entries, completed, ties
from ae_cli.autoencoder.new_points import new_inputs, new_scores
from ae_cli.autoencoder.pca.components import whitened
from ae_cli.autoencoder.pca.singular import left_vectors
from ae_cli.autoencoder.pca.spectrum import eigenvalues, eigenvectors, scores, singular_values
from ae_cli.formula.written import Entry
from ae_cli.graph.quantity import Freedom, Key, Quantity, Sheet
from ae_cli.graph.scope import Scope
from ae_cli.numeric import functions, linalg
from ae_cli.numeric.matrix import Matrix

T = TypeVar("T")


class Witness(NamedTuple):
    """A quantity that has a row or a column for each eigenvector i, which is `measure(s, i)` times that vector."""

    quantity: Quantity[Matrix]
    is_by_column: bool
    measure: Callable[[Scope, int], Matrix]

    def line(self, s: Scope, entries: Sequence[T], i: int) -> Sequence[T]:
        """Those of its entries that go with eigenvector i."""
        width = self.quantity(s).cols
        if self.is_by_column:
            return entries[i::width] if i < width else ()
        return entries[i * width : (i + 1) * width]


_WITNESSES = [
    Witness(eigenvectors, False, lambda s, i: Matrix.identity(d_x(s))),
    Witness(scores, True, lambda s, i: centred(s)),
    Witness(left_vectors, False, lambda s, i: centred(s) / singular_values(s).cells[i]),
    Witness(whitened, True, lambda s, i: centred(s) / functions.sqrt(eigenvalues(s).cells[i])),
    Witness(new_scores, True, lambda s, i: new_inputs(s)),
]
Evidence: TypeAlias = list[tuple[Witness, Entries]]


def _bases(s: Scope, sheet: Sheet) -> Iterator[dict[Key, Matrix]]:
    """One for each quantity that is written, as if that were the one to trust. A given is trusted before any."""
    if s.gives(eigenvectors):
        return
    given: Evidence = [(each, [*map(Entry, each.quantity(s).cells)]) for each in _WITNESSES if s.gives(each.quantity)]
    written: Evidence = [(each, sheet[s.key(each.quantity)]) for each in _WITNESSES if s.key(each.quantity) in sheet]
    for trusted in written:
        evidence, rows = [*given, trusted, *written], list[Matrix]()
        for tie in ties(eigenvalues(s)):
            rows += (
                _basis_of(s, tie, evidence) if tie[1:] else [eigenvectors(s).row(tie[0]) * _sign(s, tie[0], evidence)]
            )
        yield {s.key(eigenvectors): Matrix.stack(rows)}


def _sign(s: Scope, i: int, evidence: Evidence) -> int:
    for witness, entries in evidence:
        if any(written := witness.line(s, entries, i)):
            ours = (eigenvectors(s).row(i) @ witness.measure(s, i).T).cells
            pairs = [(entry.value, cell) for entry, cell in zip(written, ours, strict=True) if entry]
            if agreement := sum(float(a) * float(b) for a, b in pairs if a.value is not None):
                return 1 if agreement > 0 else -1
    return 1


def _basis_of(s: Scope, tie: list[int], evidence: Evidence) -> list[Matrix]:
    """A rounded vector stands for the nearest true one: in its eigenspace, and at right angles to those before it."""
    space, chosen = [eigenvectors(s).row(i) for i in tie], dict[int, Matrix]()
    for i in tie:
        free = Matrix.stack(completed([*chosen.values()], space))
        for witness, entries in evidence:
            written = witness.line(s, entries, i)
            if any(written) and (vector := _fitted(witness.measure(s, i), written, free)):
                chosen[i] = vector
                break
    others = iter(completed([*chosen.values()], space))
    return [chosen.get(i) or next(others) for i in tie]


def _fitted(measure: Matrix, written: Entries, space: Matrix) -> Matrix | None:
    """The unit vector in the span of the rows of `space` that `measure` takes nearest to what is written."""
    seen = Matrix.stack([row for row, entry in zip(measure.each_row(), written, strict=True) if entry]) @ space.T
    coordinates = (Matrix.vector(entry.value for entry in written if entry) @ linalg.pseudo_inverse(seen).T).flattened()
    unseen, spare = linalg.null_space(seen), 1 - coordinates.squared_norm()
    if unseen and spare > 0:
        coordinates += linalg.unit(unseen[0]) * functions.sqrt(spare)
    return None if linalg.is_zero(coordinates) else linalg.unit((coordinates @ space).flattened())


BASIS = Freedom([each.quantity for each in _WITNESSES], _bases)
