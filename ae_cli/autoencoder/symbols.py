"""Where a quantity's usual symbol does not suit the problem, or the course's other letters."""

from collections.abc import Collection

from ae_cli.autoencoder.conventions import product
from ae_cli.autoencoder.model.network import D, E
from ae_cli.autoencoder.model.specs import decoder, encoder, layers_in, mu_head
from ae_cli.graph.setup import Lettering, Setup

NAMESAKES = ({"layers.W", "E"}, {"layers.W", "D"}, {"codes", "sample"})


def _has_two_written_layers(setup: Setup) -> bool:
    counts = {key.quantity: len(layers_in(given.node)) for key, given in setup.givens.items()}
    is_plain = setup.stated.isdisjoint((E, D, mu_head, product))
    return is_plain and counts.get(encoder) == 1 and counts.get(decoder, 1) == 1


def better_symbols(setups: Collection[Setup], lettering: Lettering) -> dict[str, str]:
    chosen, symbols = {each.name: each.latex for each in lettering.chosen}, dict[str, str]()
    if "left_vectors" in lettering.present:
        # An SVD is U Σ Vᵀ, so there the eigenvectors give up their letter.
        symbols |= {"left_vectors": "u", "eigenvectors": "v"}
    if "sample" in chosen and not lettering.present.isdisjoint(("sample", "mu", "mu_head")):
        symbols["codes"] = "sample"
    elif "layers.out" in chosen and chosen.get("layers.pre") == "z":
        symbols["codes"] = "h"
    if any(each.bare_name == "layers.W" for each in lettering.chosen) and all(map(_has_two_written_layers, setups)):
        symbols |= {"E": "layers[1].W", "D": "layers[2].W"}
    return symbols
