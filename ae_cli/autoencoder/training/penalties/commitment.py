"""The penalty of a quantised code, which draws the encoder and the codebook towards each other."""

from collections.abc import Sequence
from typing import ClassVar

from ae_cli.autoencoder import slips
from ae_cli.autoencoder.losses.scale import over_points
from ae_cli.autoencoder.model.forward import codes, layer_input, value_symbol
from ae_cli.autoencoder.model.network import Name, Node
from ae_cli.autoencoder.model.quantising import QUANTISED, codebook, distances, is_quantised, nearest
from ae_cli.autoencoder.training.penalties.penalty import Amount, Penalty
from ae_cli.formula import values
from ae_cli.graph.formulas import Formula, written_sum
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import NOT_NEGATIVE, Scalar
from ae_cli.graph.working import Term, Working, for_each_point
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, Number


def _encodings(s: Scope) -> Matrix:
    return layer_input(s, codebook(s)[0].name)


@distances.by_algorithm
def distances_from_the_encoder(s: Scope) -> Matrix:
    return codebook(s)[1].distances(_encodings(s))


def _encoding(s: Scope) -> Term:
    return Term(value_symbol(s, codebook(s)[0].input), _encodings(s))


@distances.worked
def explain_distances(s: Scope) -> Working:
    yield "Measure the squared distance to each entry {c[k]} of the codebook. The root is not needed to compare them."
    at = s.at_the_point(_encodings(s).rows)
    yield at("distances[p, 1] = norm(h[p] - c[1])^2", h=_encoding(s), c=codebook(s)[1].entries.row(0))
    yield at.state("distances[p]", s.worked_row(distances(s)))
    yield from for_each_point("distances", distances(s))


@distances.satisfies("each squared distance equals its square multiplied out")
def distances_multiplied_out(s: Scope) -> bool:
    entries = codebook(s)[1].entries.each_row()
    rows = [[h.dot(h) - h.dot(c) * 2 + c.dot(c) for c in entries] for h in _encodings(s).each_row()]
    return (Matrix.of(rows) - distances(s)).is_negligible()


distances.add_slips(slips.rooted("took the distances, not their squares"))


@QUANTISED.formula("codebook_loss", Scalar(NOT_NEGATIVE), "the codebook's term", "loss[literal(codebook)]")
def codebook_loss(s: Scope) -> Formula:
    """The squared distance from each encoding to its entry, over the points as `points` says."""
    s.require(codes)
    pairs = zip(distances(s).each_row(), nearest(s).cells, strict=True)
    least = written_sum("m", [row.cells[values.as_integer(k) - 1] for row, k in pairs], "i")
    sentence = "The codebook is charged each point's least squared distance {m}."
    return over_points(s, least, len(nearest(s))).introduced_by(sentence)


@QUANTISED.formula("commitment_loss", Scalar(NOT_NEGATIVE), "the commitment term", "loss[literal(commit)]")
def commitment_loss(s: Scope) -> Formula:
    """`codebook_loss` times the layer's `commitment`."""
    sentence = "The encoder is charged the same distances, {beta} times."
    return Formula("beta * codebook_loss", sentence, beta=codebook(s)[1].commitment)


commitment_loss.add_slips(Formula("codebook_loss", "left out the commitment's weight"))


@QUANTISED.intermediate_formula(Scalar(), "the cost of quantising", "Q")
def quantising_cost(s: Scope) -> Formula:
    return Formula("codebook_loss + commitment_loss")


@QUANTISED.intermediate()
def unit_weight(s: Scope) -> Number:
    return ONE


@unit_weight.defined
@codebook_loss.defined
def define_quantising_cost(s: Scope) -> str:
    return (
        "With {layers.out} the encoder's output and {codes} its entry, a point adds "
        "{norm(sg(layers.out) - codes)^2 + beta * norm(layers.out - sg(codes))^2} to the objective {objective}, "
        "where sg stops the gradient."
    )


quantising_cost.add_slips(Formula("codebook_loss", "left out the commitment term"))


class Commitment(Penalty):
    weight: ClassVar[Quantity[Number]] = unit_weight
    charges_for = "the distance from each encoding to its entry of the codebook"
    obstacle_to_an_optimum = "a quantised code is not linear"

    def name(self, s: Scope) -> str:
        return "codebook"

    def is_on(self, s: Scope) -> bool:
        if is_on := is_quantised(s) or s.gives(codebook_loss, commitment_loss):
            s.require(unit_weight)  # So that a page defines the objective, even for a gradient.
        return is_on

    def amount(self, s: Scope) -> Amount:
        return Amount("Q", quantising_cost(s))

    def inputs(self, s: Scope) -> Sequence[Name]:
        return (codebook(s)[0].input,)

    def formula(self, s: Scope, name: Name) -> Formula:
        sentence = "The commitment {beta} pulls the encoder towards the entry that it chose."
        pull = Formula("2 * beta * (h[p] - codes[p])", sentence, beta=codebook(s)[1].commitment, h=_encoding(s))
        return over_points(s, pull, codes(s).rows)

    def formula_at_weights(self, s: Scope, this: Node) -> Formula | None:
        if this.name != codebook(s)[0].name:
            return None
        numbers = [*map(values.as_integer, nearest(s).cells)]
        choices = [[int(number == k) for number in numbers] for k in range(1, codebook(s)[1].entries.rows + 1)]
        sentence = (
            "An entry is pulled towards the encodings that chose it. Its row of {R} is the sum of entry − encoding "
            "over those, and is 0 if there are none."
        )
        pulls = Formula("2 * R", sentence, R=Matrix.of(choices) @ (codes(s) - _encodings(s)))
        return over_points(s, pulls, codes(s).rows)
