"""Whether an answer is what the right method gives when its steps are rounded on the way."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from ae_cli.formula import values
from ae_cli.formula.values import Numeric
from ae_cli.formula.written import Written
from ae_cli.graph.graph import Graph, Pin
from ae_cli.graph.on_paper import habits, writing_with
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import Scope, Target
from ae_cli.judging.tolerance import Precision, Standard
from ae_cli.numeric import symbolic
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import Number
from ae_cli.support.errors import InputError

_TOO_FAR_FOR_ROUNDING = 0.25
_MOST_IN_A_STEP = 0.05
MOST_DRIFT = 0.005
_MOST_STEPS_KEPT = 16


def _floats(value: Numeric) -> list[float] | None:
    cells = values.cells(value)
    return None if any(cell.value is None for cell in cells) else [*map(float, cells)]


def relative_miss(stated: Numeric, true: Numeric) -> float:
    """The largest miss, beside the largest entry. Floats will do, since this only decides what to try and to say."""
    ours, theirs = _floats(true), _floats(stated)
    if not ours or not theirs or len(ours) != len(theirs) or not any(ours):
        return float("inf")
    return max(abs(a - b) for a, b in zip(ours, theirs, strict=True)) / max(map(abs, ours))


def has_rounded_coefficients(stated: Numeric, true: Numeric) -> bool:
    """Whether expressions in symbols come near the right ones, wherever they are tried."""
    if not any(cell.is_symbolic for cell in values.cells(true)):
        return False
    entries = zip(values.cells(stated), values.cells(true), strict=True)
    found = [pair for entry in entries for pair in symbolic.sampled(*entry)]
    theirs, ours = (Matrix.vector(pair[side] for pair in found) for side in (0, 1))
    return relative_miss(theirs, ours) <= MOST_DRIFT


def _figures(written: Written) -> int:
    return max((entry.digits.significant for entry in written.entries if entry.digits), default=0)


def looks_rounded(written: Written, standard: Standard) -> bool:
    """Somebody who rounds every step does not end on many more digits than they have kept."""
    if standard.leeway.states_its_precision:
        return True
    whole_digits = len(f"{max(map(abs, _floats(written.value) or [0])):.0f}")
    return _figures(written) <= max(each.digits for each in standard.leeway.precisions) + whole_digits + 1


def could_be_rounding(written: Written, true: Numeric, standard: Standard) -> bool:
    """Not for a count or a lone digit, nor where the rounding has swallowed the step that was asked for."""
    if standard.is_count or relative_miss(written.value, true) >= _TOO_FAR_FOR_ROUNDING:
        return False
    if all(entry.digits and entry.digits.is_whole and entry.digits.significant < 2 for entry in written.entries):
        return False
    origin = standard.before or ([] if standard.start is None else [standard.start])
    if len(origin) != len(values.cells(true)):
        return True

    def change(value: Numeric) -> Numeric:
        return values.with_cells(value, [*map(Number.__sub__, values.cells(value), origin)])

    return relative_miss(change(written.value), change(true)) < _TOO_FAR_FOR_ROUNDING


def is_in_the_rounded_working(
    graph: Graph, target: Target, written: Written, true: Numeric, standard: Standard
) -> bool:
    """Whether each entry is right, or comes out of this step's formulas when they are rounded as they go."""
    key, cells = target.key, values.cells(true)
    if graph.rounding is None or relative_miss(written.value, true) > _MOST_IN_A_STEP:
        return False
    pairs = zip(written.entries, cells, strict=True)
    others = {abs(float(entry.value)) for entry, cell in pairs if not standard.accepts_entry(entry, cell, whole=cells)}
    for habit in habits(graph.rounding):
        with writing_with(habit), suppress(InputError):
            results = [
                line.result for line in key.quantity.replayed(graph.scope(key.part), *key.indices) if line.formula
            ]
            found = [_floats(each) or [] for each in results if not isinstance(each, (str, bool))]
            if others and others <= {abs(number) for numbers in found for number in numbers}:
                return True
    return False


def _unrounded(key: Key, s: Scope) -> object:
    return s.derive(key)


def _is_changed_by_rounding(graph: Graph, key: Key) -> bool:
    rounded = graph.get(key)
    if not isinstance(rounded, (Number, Matrix)):
        return False
    exact = values.flat(graph.scope(key.part).derive(key)).rational
    return exact is None or exact != values.flat(rounded).rational


def with_a_step_kept(graph: Graph, key: Key) -> Iterator[Graph]:
    """A rounded graph, less the rounding of one step behind the key: some are never written down."""
    steps = [each for each in graph.closure([key])[1:] if each.quantity.phrase and each.quantity.rules]
    steps = [each for each in steps if not (graph.is_given(each) or graph.is_pinned(each))]
    for step in filter(partial(_is_changed_by_rounding, graph), steps[:_MOST_STEPS_KEPT]):
        yield graph.pinned({step: partial(_unrounded, step)})


class RoundedWork:
    """One problem worked with every step rounded, in each way that is allowed."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self._graphs = graph, dict[Precision, Graph]()

    def graphs(self, precisions: tuple[Precision, ...], pins: Mapping[Key, Pin]) -> Iterator[Graph]:
        for precision in precisions:
            if precision not in self._graphs:
                self._graphs[precision] = Graph(self.graph.catalogue, self.graph.setups, rounding=precision.rounded)
            yield self._graphs[precision].pinned(pins) if pins else self._graphs[precision]


def is_within_their_drift(
    rounded: Iterable[Graph], target: Target, written: Written, true: Numeric, standard: Standard
) -> bool:
    """Somebody who rounds only some of the steps strays no further than one who rounds them all."""
    if standard.before or standard.start is not None:
        return False
    drift = 0.0
    for graph in rounded:
        with suppress(InputError):
            drift = max(drift, relative_miss(values.numeric(graph.value(target)), true))
    is_precise = _figures(written) >= min(precision.digits for precision in standard.leeway.precisions)
    return is_precise and relative_miss(written.value, true) <= min(drift, MOST_DRIFT) * 1.001
