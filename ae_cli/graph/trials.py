"""Testing a claim about matrices in symbols, at several unequal sizes and with exact entries. That is no proof."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, combinations, compress, cycle, islice
from typing import TypeAlias

from ae_cli.formula import values
from ae_cli.formula.values import Value
from ae_cli.graph.catalogue import Catalogue
from ae_cli.graph.graph import Graph
from ae_cli.graph.setup import Setup
from ae_cli.graph.unknowns import Trial, instance, size_letters, small_sizes, unequal_sizes
from ae_cli.numeric import forms
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.precision import proved
from ae_cli.support import limits
from ae_cli.support.errors import CannotTell, InputError, PastLimit, Undefined

Side: TypeAlias = Callable[[Graph], Value]

_TRIALS, _FEWEST_THAT_COUNT = 5, 3
_MOST_TAMINGS, _MOST_SIZINGS = 24, 15
_MOST_SMALL_TRIALS = 120
_MOST_ITEMS_QUOTED = 4


def _agree(left: Value, right: Value) -> bool:
    """A row is not a column here."""
    shapes = {each.shape for each in (left, right) if isinstance(each, Matrix) and not each.flat}
    return len(shapes) < 2 and values.agree(left, right)


def _quoted(value: Value) -> str:
    return values.as_text(value, most=_MOST_ITEMS_QUOTED)


class Trials:
    def __init__(self, catalogue: Catalogue, setups: Mapping[str, Setup]) -> None:
        self._catalogue, self._setups = catalogue, setups
        self._symbols = {
            name: kind for each in setups.values() if each.has_matrices for name, kind in each.symbols.items()
        }
        limits.SIZE_LETTERS.enforce(len(size_letters(self._symbols)), setups[""].place)
        self._sizes = list(islice(unequal_sizes(self._symbols), _MOST_SIZINGS))
        if not self._sizes:
            cause = "these shapes leave no room for orthonormal columns"
            raise InputError(cause, setups[""].place, "give a matrix at least as many rows as columns")
        self._graphs: dict[str, Graph] = {}

    @property
    def typical(self) -> Trial:
        """One whose sizes can be told apart, and at which any given is likely to be valid."""
        return Trial(self._sizes[0], tuple(self._symbols))

    def setups_at(self, trial: Trial) -> dict[str, Setup]:
        return {
            name: replace(setup, instance=instance(setup.symbols, trial)) if setup.has_matrices else setup
            for name, setup in self._setups.items()
        }

    def _graph(self, trial: Trial) -> Graph:
        if repr(trial) not in self._graphs:
            self._graphs[repr(trial)] = Graph(self._catalogue, self.setups_at(trial))
        return self._graphs[repr(trial)]

    def _difference(self, true: Side, claimed: Side, trial: Trial) -> str | None:
        """Empty where they agree, and None where either has no value."""
        graph = self._graph(trial)
        try:
            ours = true(graph)
        except InputError:
            return None
        try:
            theirs = claimed(graph)
        except (Undefined, PastLimit):
            return None
        except InputError as misfit:
            return misfit.cause
        return "" if _agree(ours, theirs) else f"one side is {_quoted(ours)} and the other {_quoted(theirs)}"

    def _tried(self, true: Side, claimed: Side, trial: Trial) -> str | None:
        with forms.left_out():
            return proved(self._difference, true, claimed, trial)

    def _rounds(self) -> Iterator[list[Trial]]:
        """Each is for a claim that has no value in those before: with more symbols tamed, and then at other sizes."""
        tamings = chain.from_iterable(combinations(self._symbols, size) for size in range(len(self._symbols)))
        for tamed in (*islice(tamings, _MOST_TAMINGS), tuple(self._symbols)):
            yield [Trial(sizes, tamed, seed=seed) for seed, sizes in enumerate(islice(cycle(self._sizes), _TRIALS))]
        yield [Trial(sizes, seed=seed) for seed, sizes in enumerate(self._sizes)]

    def counterexample(self, true: Side, claimed: Side) -> str | None:
        """In words. Raises CannotTell if there are too few instances at which both sides have a value."""
        for trials in self._rounds():
            found = [self._tried(true, claimed, trial) for trial in trials]
            if any(found):
                return self._smallest(true, claimed, next(compress(trials, found)))
            if found.count("") >= _FEWEST_THAT_COUNT:
                return None
        raise CannotTell("this has a value at too few of the matrices that were tried", hint="narrow the symbols")

    def _smallest(self, true: Side, claimed: Side, failed: Trial) -> str:
        small = (Trial(sizes, failed.tamed, True, seed) for sizes in small_sizes(self._symbols) for seed in (0, 1))
        trial = next(each for each in (*islice(small, _MOST_SMALL_TRIALS), failed) if self._tried(true, claimed, each))
        drawn = sorted(instance(self._symbols, trial).items(), key=lambda item: item[0] not in trial.sizes)
        where = ", ".join(f"{name} = {_quoted(value)}" for name, value in drawn)
        return f"at {where}, {self._tried(true, claimed, trial)}"
