"""Multiple choice, the author's own wording, and own formulas as steps."""

import re
from pathlib import Path

import pytest
import yaml

from helpers.keys import document

OPTIONS = ["The encoder", "The decoder, alone", "$\\mu$", "None of the above"]
OWN = {"p": 0.2, "odds": "p / (1 - p)", "logit": "ln(odds)"}


def choice(answer, options=OPTIONS):
    return {"discuss": [{"id": "which", "ask": "Which makes the code?", "options": options, "answer": answer}]}


@pytest.mark.parametrize(
    ("answer", "response", "verdict"),
    [
        ("The encoder", "a", "correct"),
        ("The encoder", "(A)", "correct"),
        ("The encoder", "A. The encoder", "correct"),
        ("The encoder", " the  Encoder.", "correct"),
        ("The encoder", "B", "wrong"),
        ("The encoder", "A, B", "wrong"),
        ("The encoder", "A. The decoder, alone", "unreadable"),
        ("The encoder", "E", "unreadable"),
        ("The encoder", "bad", "unreadable"),
        ("The encoder", "-", "blank"),
        ("The decoder, alone", "the decoder, alone", "correct"),
        (["The encoder", "$\\mu$"], "c and a", "correct"),
        (["The encoder", "$\\mu$"], "AC", "correct"),
        (["The encoder", "The decoder, alone"], "The encoder; The decoder, alone", "correct"),
        (["The encoder", "$\\mu$"], "A", "wrong"),
    ],
)
def test_a_choice_is_a_letter_or_its_text(marked, answer, response, verdict):
    assert marked(choice(answer), {"which": response})["which"]["verdict"] == verdict


def test_a_letter_that_is_also_another_options_text_is_not_guessed_at(marked):
    assert marked(choice("B", ["B", "A"]), {"which": "B"})["which"]["verdict"] == "unreadable"


@pytest.mark.parametrize(
    ("problem", "cause"),
    [(choice("A"), "not its letter"), (choice(None), "`answer`"), (choice("x", ["x", "x"]), "differ")],
)
def test_a_choice_needs_one_of_its_options_as_its_answer(refusal, problem, cause):
    assert cause in refusal(problem)


def test_a_worksheet_has_the_options_and_only_a_key_the_right_one(ae, write):
    path = write(choice("The decoder, alone"))
    assert document(ae, path, "--worksheet").count("The decoder, alone") == 1
    assert document(ae, path).count("The decoder, alone") == 2


def test_variants_shuffle_the_options_and_marking_follows(ae, write):
    path = write(choice("The encoder"))
    for _ in range(2):
        assert ae("variants", path, "-n", 12, "--seed", 1, "-o", "class").status == 0
    variants = [yaml.safe_load(each.read_text("utf-8")) for each in sorted(Path("class").rglob("*.yaml"))]
    orders = {each["variant"]["student"]: each["discuss"][0]["options"] for each in variants}
    assert {order.index("The encoder") for order in orders.values()} == {0, 1, 2}
    assert {order[3] for order in orders.values()} == {"None of the above"}
    write(
        "student,which\n" + "".join(f"{name},{'ABC'[order.index('The encoder')]}\n" for name, order in orders.items()),
        "r.csv",
    )
    assert ae("mark", "class", "r.csv", "--format", "json").out.count('"correct"') >= 12


def test_an_own_formula_is_a_step_with_its_numbers_put_in(ae, write):
    givens, solution = ae("solve", write({"given": OWN, "find": ["logit"]}), "--explain").out.split("Find")
    assert "0.25" not in givens
    assert "0.2/(1 − 0.2) = 0.25" in solution
    assert "ln(0.25)" in solution


def test_a_worksheet_never_asks_for_a_bare_name(ae, write):
    sheet = document(ae, write({"given": OWN, "find": ["logit"]}), "--worksheet")
    assert re.search(r"Find .*logit.*=.*ln", sheet)
    assert "1-p" in sheet
    assert "0.25" not in sheet


def test_the_authors_wording_hides_the_formulas_behind_it(ae, write):
    path = write({"given": OWN, "find": ["logit"], "ask": {"logit": "Find the log-odds of $p$."}})
    sheet = document(ae, path, "--worksheet")
    assert "Find the log" in sheet
    assert "p=0.2" in sheet
    assert not re.search(r"logit|text\{odds|1-p", sheet)
    assert "1-p" in document(ae, path)


def test_words_for_no_question_are_refused(refusal):
    assert "did you mean `logit`" in refusal(
        {"given": OWN, "find": ["logit"], "ask": {"logits": "Go."}}, "key", "-o", "k.md"
    )
