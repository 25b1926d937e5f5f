"""A symbol refers to its quantity, so a course can have its own letters."""

import re

import pytest

from ae_cli.autoencoder import CATALOGUE
from ae_cli.explain.author import Author
from ae_cli.graph.letters import Letters
from ae_cli.graph.setup import Chosen, Lettering
from ae_cli.graph.typesetting import authors_name
from ae_cli.problem import setups
from ae_cli.problem.load import load
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.to_latex import to_latex
from ae_cli.support.errors import Place

from helpers.common import BUNDLED, ROOT
from helpers.keys import document, letters

RULES = sorted((ROOT / "ae_cli" / "autoencoder").rglob("*.py"))


def lettering(notation):
    return Lettering(tuple(Chosen(name, latex, Place("")) for name, latex in notation.items()))


@pytest.mark.parametrize(
    ("reference", "usual", "chosen"),
    [
        ("repairs[2].E", "E_{2}", "W_{e,2}"),
        ("optimum.E", r"E^{\star}", r"W_{e}^{\star}"),
        ("gradient(loss, E)", r"\frac{\partial L}{\partial E}", r"\frac{\partial J}{\partial W_{e}}"),
        ("d_z", "d_{z}", "d_{h}"),
        ("sample[point(1)]", "z_{1}", "h_{1}"),
        ("layers[2].W", "W_{2}", "A_{2}"),
        ("kl_terms * k", "kk", r"\kappa k"),
    ],
)
def test_a_symbol_follows_the_letter_of_what_it_is_made_from(reference, usual, chosen):
    notation = {"E": "W_e", "loss": "J", "codes": "h", "layers.W": "A", "kl_terms": r"\kappa"}
    spelled = [to_latex(Letters(CATALOGUE, lettering(each)).of(reference)).strip() for each in ({}, notation)]
    assert [re.sub("[ {}]", "", each) for each in spelled] == [re.sub("[ {}]", "", each) for each in (usual, chosen)]


@pytest.mark.parametrize("path", RULES, ids=lambda path: path.stem)
def test_no_rule_has_latex(path):
    assert not re.findall(r"\$|\\[a-z]{2,}", path.read_text("utf-8"))


GREEK = {name for name, each in COMMANDS.items() if "Α" <= each.char <= "ϵ" or name == "ell"}
# The letters that belong to a step alone, such as t for a trace, the stride s, or the W of an image's width.
OF_THE_WORKING = {*"ABCHINQRVWacdegijkmpqrstvw"} | {
    rf"\{each}" for each in "Delta Lambda beta kappa omega pi tau theta".split()
}
MATHEMATICS = r"(?s)```math(.*?)```|\$`(.*?)`\$"


def letters_in(key):
    """Less the sign for an expectation, and the n that counts a layer's inputs or outputs."""
    latex = " ".join(map("".join, re.findall(MATHEMATICS, key)))
    found = letters(re.sub(r"\\(begin|end)\{\w+\}|\\mathbb \w|n_\{\\text\{(in|out)\}\}", "", latex))
    return {each for each in found if len(each) == 1 or each[1:] in GREEK or ("{" in each and "aleph" not in each)}


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_no_old_letter_is_left_when_every_symbol_is_renamed(ae, monkeypatch, path):
    names = [re.sub(r"\[.\]", "", each.name) for each in CATALOGUE.quantities if each.symbol]
    renamed = lettering({name: rf"\aleph_{{{at}}}" for at, name in enumerate(dict.fromkeys(names))})
    monkeypatch.setattr(setups, "Lettering", lambda chosen, *more, **named: Lettering(renamed.chosen, *more, **named))
    for the_authors_prose in ("blocks", "inline"):
        monkeypatch.setattr(Author, the_authors_prose, lambda *arguments: [])
    key = document(ae, path, "--detail", "full")
    own = [name for setup in load(path).setups.values() for name in (*setup.own, *setup.symbols)]
    assert letters_in(key) <= OF_THE_WORKING | letters(" ".join(to_latex(authors_name(name)) for name in own))
    words = re.sub(rf"{MATHEMATICS}|\(\S+\.svg\)|\([A-Z]\)", "", key.partition("\n")[2])
    assert not re.findall(r"\b(?:[DELSXnxz]|Wx|xW)\b|[μσλη]|ᵀX", words)


def test_an_optimiser_gives_way_in_its_setting_and_its_formula_alike(ae, write):
    given = {"data": [1, 2], "mu": [1], "sigma": [1], "epsilon": [1], "D": [1, 0], "kl_weight": 2, "learning_rate": 1}
    solved = ae("solve", write({"given": given | {"optimiser": "momentum"}, "find": ["descent[1].D"]}))
    letter = re.search(r"momentum, with (.) = 0.9", solved.out)[1]
    assert letter != "β"
    assert f"m ← {letter}m + g" in " ".join(solved.out.split())
