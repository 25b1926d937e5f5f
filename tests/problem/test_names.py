"""The author's names and the catalogue's never collide, and files of format 1 keep opening."""

import json
from pathlib import Path

import pytest

from ae_cli.autoencoder import CATALOGUE
from ae_cli.problem import format_1

MODEL = {"data": [[1, 2], [-1, -2]], "E": [1, 0], "D": [1, 0]}
"""Its loss is 4."""
FREE_NAMES = [name for name in CATALOGUE.heads if name not in (*MODEL, "loss", "objective")]
NEW_IN_0_2 = sorted(format_1.NAMES_OF_0_2 - format_1.NAMES_OF_0_1)


def exact(results):
    return {address: result.get("exact") for address, result in results.items()}


def test_no_name_under_let_switches_anything_on(solve):
    problem = {
        "let": dict.fromkeys(FREE_NAMES, 3),
        "given": MODEL,
        "find": ["objective", {"all": "+".join(FREE_NAMES)}],
    }
    assert exact(solve(problem)) == {"objective": "4", "all": str(3 * len(FREE_NAMES))}


def test_formulas_read_the_authors_name_and_rules_the_catalogues(solve):
    problem = {"let": {"n": 5}, "given": {"data": [["n", 0], ["-n", 0], [0, 1], [0, -1]]}, "find": ["eigenvalues", "n"]}
    assert exact(solve(problem)) == {"eigenvalues": ["25/2", "1/2"], "n": "5"}


def test_another_letter_case_does_not_reach_past_the_authors_name(solve):
    assert exact(solve({"let": {"noise": 2}, "given": MODEL, "find": [{"x": "Noise"}]})) == {"x": "2"}


def test_in_format_2_a_symbol_is_the_authors(solve):
    problem = {"format": 2, "symbols": ["l1"], "given": MODEL | {"data": ["l1", 2]}, "find": ["objective"]}
    assert exact(solve(problem)) == {"objective": "4"}


def test_a_part_overrides_either_kind(solve):
    top = {"let": {"side": 8}, "given": {"d_x": "side^2", "d_z": 4}}
    parts = {"a": {"let": {"side": 4}, "find": ["compression"]}, "b": {"given": {"d_z": 2}, "find": ["compression"]}}
    assert exact(solve(top | {"parts": parts})) == {"a.compression": "4", "b.compression": "32"}


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"format": 2, "given": {"side": 8, "d_x": "side^2"}}, "under `let`"),
        ({"format": 2, "given": MODEL | {"nosie": 1}}, "did you mean `noise`?"),
        ({"let": {"noise": 1}, "given": MODEL | {"noise": 1}}, "both `let` and `given`"),
        ({"let": {"noise": 1}, "given": MODEL, "parts": {"a": {"given": {"Noise": 1}}}}, "both `let` and `given`"),
        ({"let": {"S[1]": 1}, "given": MODEL}, "not a name"),
        ({"format": 2, "given": MODEL | {"sigma": 2, "noise": "sigma^2"}}, "under `let`"),
        ({"format": 2, "given": MODEL, "find": [{"loss": 4}]}, "cannot name a formula"),
        ({"format": 2, "given": MODEL, "find": ["limit"], "parts": {"limit": {"find": ["loss"]}}}, "two questions"),
    ],
)
def test_refusals_in_format_2(refusal, problem, cause):
    assert cause in refusal({"find": ["loss"]} | problem, "check")


def test_an_idle_name_that_looks_like_a_quantity_is_noted(ae, write):
    run = ae("check", write({"let": {"noise": 1}, "given": MODEL, "answers": {"loss": 4}}))
    assert run.status == 0
    assert "Nothing reads `noise`" in run.out


def test_a_variant_keeps_the_two_kinds_apart(ae, write):
    problem = {"let": {"l1": 2}, "given": MODEL | {"data": ["l1", "l1"]}, "find": ["objective"], "vary": {"l1": [3]}}
    assert ae("variants", write(problem), "-n", 1, "--seed", 1, "-o", "class").status == 0
    assert "format: 2" in Path("class/001-p.yaml").read_text()
    assert json.loads(ae("solve", "class", "--format", "json").out)["results"]["objective"]["exact"] == "9"


@pytest.mark.parametrize("name", NEW_IN_0_2)
def test_a_file_of_0_1_keeps_a_name_that_0_2_took(solve, name):
    assert solve({"given": MODEL | {name: 3}, "find": [{"mine": f"loss * {name}"}]})["mine"]["exact"] == "12"
    assert solve({"given": MODEL, "find": [{name: "loss + 1"}, {"mine": f"2 * {name}"}]})["mine"]["exact"] == "10"
    in_a_part = {"given": MODEL, "find": [{"mine": f"{name}.loss"}], "parts": {name: {"given": {"D": [1, 2]}}}}
    assert solve(in_a_part)["mine"]["exact"] == "0"
    as_a_symbol = {"symbols": [name], "given": MODEL, "find": [{"mine": f"loss * {name}"}]}
    assert solve(as_a_symbol)["mine"]["exact"] == f"4*{name}"


def test_the_fixed_list_is_of_the_catalogues_names():
    assert set(CATALOGUE.heads) >= format_1.NAMES_OF_0_2


@pytest.mark.parametrize("shown", [{}, {"statement": "It is {{variational}}."}, {"remarks": "{{variational}}"}])
def test_showing_a_given_changes_no_value(solve, shown):
    """Two heads of 6 × 2 + 2, and a decoder of 2 × 6 + 6."""
    problem = {"given": {"widths": [6, 2, 6], "variational": True}, "find": ["parameters"]}
    assert exact(solve(problem | shown)) == {"parameters": "46"}


def test_showing_a_wrong_given_does_not_excuse_it(refusal):
    problem = {"statement": "{{S}}", "given": MODEL | {"S": [[1, 0], [0, 1]]}, "find": ["loss"]}
    assert "the other givens make it" in refusal(problem)


@pytest.mark.parametrize(
    ("given", "address", "value"),
    [
        ({"mu": 3, "data": ["mu", 1], "E": [1, 0], "D": [1, 0]}, "objective", "1"),
        ({"n": 5, "data": [["n", 0], ["-n", 0]]}, "total_variance", "25"),
        ({"D": 6, "widths": ["D", 2, "D"]}, "parameters", "32"),
        ({"codes": [[1], [2], [3]], "D": [1, 2], "data": "codes * transpose(D)", "E": [1, 1]}, "loss", "280/3"),
        (MODEL | {"sigma": 0.5, "noise": "sigma^2"}, "loss", "17/4"),
    ],
)
def test_a_name_that_does_not_fit_as_the_catalogues_is_the_authors(ae, write, given, address, value):
    printed = json.loads(ae("solve", write({"given": given, "find": [address]}), "--format", "json").out)
    assert printed["results"][address]["exact"] == value
    assert "is taken as a name of your own" in printed["notes"][0]


def test_an_authors_sigma_is_not_labelled_as_the_codes(ae, write):
    problem = {"given": MODEL | {"sigma": 2}, "find": [{"ratio": "loss / sigma^2"}]}
    assert "of the code" not in ae("solve", write(problem), "--explain").out


@pytest.mark.parametrize(
    "given", [MODEL | {"noise": 0.1, "corrupted": "data + noise"}, MODEL | {"l1": 2, "data": ["l1", 1]}]
)
def test_two_meanings_with_different_answers_are_refused(refusal, given):
    message = refusal({"given": given, "find": ["objective"]})
    assert "`let: {" in message
    assert "`format: 2`" in message


def test_a_symbol_is_the_quantity_of_its_name_where_that_fits(solve):
    results = solve({"symbols": ["mu"], "given": {"sigma": 1}, "find": ["kl"]})
    assert exact(results) == {"kl": "mu^2/2"}


def test_a_later_name_is_the_authors(ae, write, refusal, monkeypatch):
    monkeypatch.setattr(format_1, "NAMES_OF_0_2", format_1.NAMES_OF_0_2 - {"variational"})
    problem = {"given": {"widths": [6, 2, 6], "variational": True}, "find": ["parameters"]}
    assert "needs `format: 2`" in refusal(problem)
    printed = json.loads(ae("solve", write(problem | {"statement": "{{variational}}"}), "--format", "json").out)
    assert printed["results"]["parameters"]["exact"] == "32"
    assert "format 1 has no such quantity" in printed["notes"][0]


ISSUED = {
    "format": 1,
    "id": "p",
    "variant": {"source": "p.yaml", "seed": 1, "student": "001"},
    "statement": "{{variational}}",
    "find": ["parameters"],
    "given": {"widths": [6, 2, 6], "variational": True},
    "answers": {"parameters": 32},
}


def test_an_issued_variant_keeps_the_meaning_that_it_had(ae, write):
    assert ae("check", write(ISSUED, "class/001-p.yaml")).status == 0


def test_refreshing_does_not_change_what_an_issued_name_means(ae, write):
    write(ISSUED, "class/001-p.yaml")
    source = {name: ISSUED[name] for name in ("statement", "find", "given")} | {"vary": {"widths": "friendly"}}
    assert "`variational`" in ae("variants", write(source), "-n", 2, "--seed", 1, "-o", "class").err
    assert ae("variants", write(source | {"format": 2}), "-n", 2, "--seed", 1, "-o", "class").status == 0


def test_an_old_file_keeps_its_own_names(solve):
    problem = "given: {target: 2, mask: 3, scatter: 4, data: [1, 2], E: [1, 0], D: [1, 0]}\n"
    assert solve(problem + "find: [{mine: loss + target * mask * scatter}]")["mine"]["exact"] == "28"
