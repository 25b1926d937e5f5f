"""A quantised code: the entry of the codebook that is nearest to what the encoder gives."""

from ae_cli.autoencoder.model.layers.codebook import Codebook
from ae_cli.autoencoder.model.network import Node, encoder_nodes
from ae_cli.autoencoder.model.specs import encoder, written_layers
from ae_cli.formula import values
from ae_cli.graph.family import Family
from ae_cli.graph.formulas import Formula
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Counts, PerPoint
from ae_cli.graph.traits import Invariant
from ae_cli.graph.working import Working, for_each_point
from ae_cli.numeric.matrix import Matrix
from ae_cli.support.errors import Missing, Unsuited

QUANTISED = Family("Quantised", recomputed_on_override=True)

distances: Quantity[Matrix] = QUANTISED.given(
    "distances",
    PerPoint(bounds=NOT_NEGATIVE),
    "the squared distances to the codebook's entries",
    "delta",
    "The squared distance from the encoder's output to each entry of the codebook.",
)


def is_quantised(s: Scope) -> bool:
    """No layer is built to tell, since the weights may be a formula of the best model's."""
    return any(Codebook.key in fields for fields in written_layers(s, encoder))


def codebook(s: Scope) -> tuple[Node, Codebook]:
    for last in encoder_nodes(s)[-1:]:
        if isinstance(last.layer, Codebook):
            return last, last.layer
    raise Missing("it needs a codebook", hint="end the encoder with `{codebook: [...]}`")


@QUANTISED.formula("nearest", Counts("n"), "the number[s] of the nearest entry", "k[best]")
def nearest(s: Scope) -> Formula:
    """For each point, which entry is nearest: from 1, and the first of a tie."""
    return Formula("argmin(distances[p])", "Take the position of the least distance.")


@nearest.defined
def define_nearest(s: Scope) -> str:
    return "The codebook's entries count from 1, and a tie goes to the first."


@nearest.teaches
def invariant_of_nearest(s: Scope) -> Invariant:
    ties = [sum(cell <= min(row.cells) for cell in row.cells) > 1 for row in distances(s).each_row()]
    used = {values.as_integer(cell) for cell in nearest(s).cells}
    return Invariant("how many of the codebook's entries are used, and whether a tie decides that", (len(used), ties))


nearest.add_slips(Formula("right - 1", "counted the entries from 0"))


@QUANTISED.intermediate("the quantised code[s]")
def chosen_entries(s: Scope) -> Matrix:
    entries, numbers = codebook(s)[1].entries, [*map(values.as_integer, nearest(s).cells)]
    if not all(1 <= number <= entries.rows for number in numbers):
        raise Unsuited(f"`nearest` must count from 1 to {entries.rows}", s.place(nearest))
    return Matrix.stack([entries.row(number - 1) for number in numbers])


@chosen_entries.worked
def explain_chosen_entries(s: Scope) -> Working:
    yield "The code is that row of the codebook."
    yield s.at_the_point(len(nearest(s))).state("codes[p]", s.worked_row(chosen_entries(s)))
    yield from for_each_point("codes", chosen_entries(s))
