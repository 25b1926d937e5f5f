"""The shapes and counts of a layer, which are known without any values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from ae_cli.formula.values import Dims
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Slip
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Working, unnamed
from ae_cli.numeric.matrix import Matrix
from ae_cli.support import limits

WEIGHTS, BIAS = "W", "b"


@dataclass(frozen=True, eq=False)
class Sized:
    shape_slips: ClassVar[tuple[Slip, ...]] = ()
    count_slips: ClassVar[tuple[Slip, ...]] = ()
    """Those of both kinds take the layer and the shape of its inputs."""

    inputs: Dims
    outputs: Dims
    parameters: Mapping[str, Matrix]
    """As the problem writes them. A layer that is known only by its size has none."""

    @property
    def input_size(self) -> int:
        return math.prod(self.inputs)

    @property
    def output_size(self) -> int:
        return math.prod(self.outputs)

    @property
    def has_bias(self) -> bool:
        return BIAS in self.count_formulas(self.inputs)

    @property
    def has_values(self) -> bool:
        return bool(self.parameters) or not self.count_formulas(self.inputs)

    @property
    def work(self) -> int:
        """About how many products a point takes."""
        return len(self.parameters.get(WEIGHTS, ()))

    def require_room(self, points: int) -> None:
        """Raises PastLimit if passing that many points through would take too long."""
        limits.ENTRIES.enforce(points * self.output_size)

    def outputs_for(self, inputs: Dims) -> Dims:
        """The size rules take any inputs, since a student's earlier answer may stand in for its own."""
        return inputs

    def explain_outputs(self, inputs: Dims) -> Working:
        yield "This layer keeps the shape."

    def count_formulas(self, inputs: Dims) -> dict[str, Formula]:
        """For how many trained numbers it has of each kind. What each says completes `Count …`."""
        return {name: Formula(name, **{name: unnamed(len(value))}) for name, value in self.parameters.items()}

    def statistics_for(self, inputs: Dims) -> int:
        """How many numbers it keeps that are not trained."""
        return 0

    @property
    def has_weights(self) -> bool:
        return WEIGHTS in self.count_formulas(self.inputs)

    def sizes_hold(self) -> bool | None:
        """A second route to its output's shape, if it has one."""
        return None

    def shape_invariant(self) -> Invariant | None:
        return None
