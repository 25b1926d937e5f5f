"""What a page or a quiz tells students, and what it keeps back."""

import re
from pathlib import Path

import pytest

GIVEN = {"data": [[2, 1], [-2, -1], [1, 3], [-1, -3]], "E": [1, 0], "D": [1, 0]}
TO_SHOW = {"format": 2, "given": GIVEN, "questions": [{"find": "loss", "method": 1}, {"show": "best_decoder"}]}


@pytest.fixture
def worksheet(ae, write):
    def text(problem):
        assert ae("key", write({"format": 2} | problem), "--worksheet", "-o", "sheet.qmd").status == 0
        return Path("sheet.qmd").read_text("utf-8").replace(" ", "").replace("{}", "")

    return text


def test_an_equation_between_two_unknowns_states_neither(refusal):
    problem = {"format": 2, "statement": "It is {{loss}}.", "given": GIVEN, "questions": [{"show": "loss == 2*mse"}]}
    assert "not a given" in refusal(problem)


def test_a_given_that_equals_a_shown_one_is_still_stated(worksheet):
    problem = {"statement": "Take {{data}}.", "given": {"data": 2, "mu": "data", "variance": 0.5}, "find": ["kl"]}
    assert "\\mu=x" in worksheet(problem)


def test_a_given_that_the_author_asks_for_is_kept_back(worksheet):
    problem = {"given": {"S": [[97, 6], [6, 4]]}, "questions": [{"ask": "Write down the matrix.", "find": "S"}]}
    assert "97" not in worksheet(problem)


def test_a_courses_letter_gives_way_to_the_problems_own(worksheet):
    problem = {"notation": {"data": "u"}, "symbols": ["t", "u"], "given": {"data": "t", "E": 2, "D": "u"}}
    assert "x=t" in worksheet(problem | {"find": ["loss"]})


def test_a_proof_on_paper_waits_for_a_marker(marked):
    assert marked(TO_SHOW, {"loss": "5"})["best_decoder"]["verdict"] == "manual"


def test_each_variant_in_a_quiz_says_what_is_to_be_shown(ae, write):
    assert ae("variants", write(TO_SHOW), "-n", 3, "--seed", 1, "-o", "pool").status == 0
    assert ae("quiz", "pool", "-o", "quiz.xml").status == 0
    assert Path("quiz.xml").read_text("utf-8").count("show that") == 3


def test_an_answer_in_matrix_form_may_have_the_identity(marked):
    problem = {"format": 2, "symbols": {"X": ["N", "P"], "U": ["K", "P"], "V": ["P", "K"]}, "find": ["grad_E"]}
    problem |= {"conventions": {"points": "sum"}, "given": {"data": "X", "E": "U", "D": "V"}}
    assert marked(problem, {"grad_E": "2 V^T (V U - I) X^T X"})["grad_E"]["verdict"] == "correct"


def test_a_unit_vector_in_surds_needs_no_assumed_equality(ae, write):
    problem = {"let": {"v": [1, -2, 3]}, "given": {"data": [1, 4, 6], "E": "v / norm(v)", "tied": True}, "find": ["E"]}
    assert ae("key", write(problem), "-o", "key.md").status == 0
    assert "sqrt" in (key := Path("key.md").read_text("utf-8"))
    assert "300 places" not in key


def test_the_best_bias_is_boxed_under_its_own_name(ae, write):
    problem = {"format": 2, "conventions": {"centre": True}, "given": {"data": [[1, 2], [5, 2]], "d_z": 1}}
    assert ae("key", write(problem | {"find": ["optimum.layers[2].b"]}), "-o", "key.qmd").status == 0
    [boxed] = [line for line in Path("key.qmd").read_text("utf-8").splitlines() if "boxed" in line]
    assert "b_2" in boxed
    assert "(3," in boxed


def test_a_part_starts_from_the_top_and_says_so(worksheet):
    parts = {"a": {"find": ["loss"]}, "b": {"given": {"D": [1, 2]}, "find": ["loss"]}, "c": {"find": ["errors"]}}
    pieces = re.split(r"\([bc]\)", worksheet({"given": GIVEN, "parts": parts}))
    assert ["asatthestart" in each for each in pieces] == [False, True, True]


@pytest.mark.parametrize(
    ("more", "words"),
    [({}, "Everylayerhasbiases."), ({"biases": False}, "biasesinthelayers:no")],
)
def test_a_count_says_whether_there_are_biases(worksheet, more, words):
    assert words in worksheet({"given": {"widths": [9, 2, 9], **more}, "find": ["parameters"]})


def test_a_gradient_with_no_kl_term_in_it_still_defines_the_objective(worksheet):
    given = {"data": [1, 2], "mu": 1, "sigma": 0.5, "epsilon": 1, "D": [1, 2]}
    assert "Theobjective$J$adds" in worksheet({"given": given, "find": ["grad_D"]})


@pytest.mark.parametrize("asked", ["kl", "grad_mu", "posterior.mu"])
def test_the_prior_is_stated_whoever_words_the_question(worksheet, asked):
    given = {"data": [1, 2], "mu": 1, "sigma": 0.5, "D": [1, 2], "decoder_variance": 1}
    assert "Theprioris" in worksheet({"given": given, "questions": [{"ask": "Find it.", "find": asked}]})


def test_a_gradient_by_the_spread_says_that_the_loss_is_an_expectation(worksheet):
    sheet = worksheet({"given": {"data": [3, 1], "D": [2, 1], "mu": 1, "sigma": 0.5}, "find": ["grad_sigma"]})
    assert "squarederror" in sheet
    assert "expectations" in sheet


def test_a_layer_does_not_show_a_size_that_is_asked(worksheet):
    given = {"input_shape": [6], "encoder": [{"dense": 3}], "decoder": [{"dense": "flat"}, {"dense": 6}]}
    sheet = worksheet({"let": {"flat": "7 * 13"}, "given": given, "questions": [{"ask": "How wide?", "find": "flat"}]})
    assert "dense:$\\text{flat}$" in sheet
    assert "91" not in sheet


def choice(options, answer, ask="Which?"):
    return {"id": "which", "ask": ask, "options": options, "answer": answer}


def test_options_show_their_values_and_the_conventions_behind_them(worksheet):
    """The points miss by 1, 1, 3 and 3."""
    sheet = worksheet({"given": GIVEN, "questions": [choice(["{{loss}}", "{{loss * 4}}"], "{{loss}}")]})
    assert re.search(r"\(A\\\)5\s+\(B\\\)20", sheet)
    assert "averagedoverpoints" in sheet


def test_an_option_does_not_show_what_another_question_asks(worksheet):
    questions = [{"find": "loss"}, choice(["{{twice}}", "7"], "7")]
    assert "10" not in worksheet({"let": {"twice": "2 * loss"}, "given": GIVEN, "questions": questions})


def test_options_that_come_to_one_value_fail(ae, write):
    run = ae("check", write({"format": 2, "given": GIVEN, "questions": [choice(["{{loss}}", "5"], "5")]}))
    assert run.status == 1
    assert "two options of `which` are both `5`" in run.out


@pytest.mark.parametrize(
    ("question", "status"),
    [
        (choice(["5", "20"], "5", "What is the loss?"), 2),
        (choice(["5", "20"], "5", "How large is the miss?"), 2),
        (choice(["2", "20"], "2", "How many entries has a point?"), 0),
        (choice(["{{loss}}", "20"], "{{loss}}"), 0),
        ({"ask": "Show that it is {{loss}}.", "show": "loss"}, 0),
    ],
)
def test_versions_never_keep_an_answer_that_has_changed(ae, write, question, status):
    run = ae("variants", write({"format": 2, "given": GIVEN, "questions": [question]}), "-n", 2, "--seed", 1, "-o", "v")
    assert run.status == status
    assert ("this option types out the value of `loss`" in run.err) == bool(status)


@pytest.mark.parametrize(
    ("words", "holds"),
    [
        ("Show that the loss is $L = 3$.", False),
        (r"Show that $\mathcal{L} \approx 5.1$.", False),
        ("Show that the loss is 4", False),
        ("Show that the loss is $L = 5.0$.", True),
        (r"Show that $\sqrt{L} = 2.236$.", True),
        ("Show that $2L = 10$.", True),
        ("Show that the loss is less than 6.", True),
        ("Show that it is least at $w = 1$.", True),
    ],
)
def test_a_typed_value_that_is_to_be_shown_must_be_the_true_one(ae, write, words, holds):
    problem = {"format": 2, "given": GIVEN, "questions": [{"ask": words, "show": "loss"}]}
    assert (ae("key", write(problem), "-o", "key.md").status == 0) == holds


def test_a_quiz_takes_a_transpose_as_it_asks_for_it(ae, write):
    problem = {"format": 2, "symbols": {"X": ["N", "P"], "U": ["K", "P"]}, "given": {"data": "X", "E": "U"}}
    ae("quiz", write(problem | {"find": ["codes"]}), "-o", "quiz.xml")
    quiz = Path("quiz.xml").read_text("utf-8")
    assert "=XU^T~" in quiz
    assert "one number in each box" not in quiz


def test_an_essay_that_stands_alone_in_a_quiz_has_its_givens(ae, write):
    ae("quiz", write({"format": 2, "given": GIVEN, "questions": ["Is the loss above 2?"]}), "-o", "quiz.xml")
    assert "(-1,\\,-3)" in Path("quiz.xml").read_text("utf-8")


def test_a_courses_variational_letters_leave_a_convolution_its_own(ae, write):
    given = {"input_shape": [8, 8], "encoder": [{"conv": 1, "kernel": 3, "stride": 2}]}
    problem = {"format": 2, "notation": {"sigma": "s", "mu": "m"}, "given": given, "find": ["code_shape"]}
    assert "stride s" in ae("solve", write(problem), "--explain").out


@pytest.mark.parametrize("asked", ["eigenvectors", "rank"])
def test_a_question_about_S_says_what_it_is(worksheet, asked):
    assert "$S$isthesecond-momentmatrix" in worksheet({"given": {"data": GIVEN["data"]}, "find": [asked]})


LINEAR = {"data": [3, 1], "E": [1, 0], "D": [1, 1]}
GAUSSIAN = {"data": [3, 1], "D": [2, 1], "decoder_variance": 2, "mu": 1, "variance": 0.25}
QUANTISED = {"data": [1, 0], "encoder": [{"W": [[1, 1]]}, {"codebook": [[0], [3]]}], "D": [1, 1]}
ONE_WIDE = {"data": GIVEN["data"], "d_z": 1}


@pytest.mark.parametrize(
    ("given", "conventions", "asked", "words"),
    [
        (LINEAR | {"D": "2 * transpose(E)"}, {}, "D", "D=2\\,E^\\top"),
        (LINEAR | {"threshold": "std(errors)"}, {}, "anomalies", "dividing by the count"),
        (LINEAR | {"noise": 1, "new_data": [[3, 1]]}, {}, "new.errors", "New points get no noise"),
        (LINEAR | {"corrupted": [1, 1], "contraction": 1}, {}, "grad_E", "at the corrupted input"),
        (LINEAR, {"factor": "1/2"}, "entry_errors", "without that factor"),
        ({"data": [1, 0], "reconstructions": [0.5, 0.25]}, {"error": "bce"}, "bce", "mean over every entry"),
        ({"data": [3, 1], "E": [1, 0], "tied": True}, {}, "loss", "with no bias and no activation"),
        (QUANTISED, {}, "layers[1].grad_W", "straight through"),
        (QUANTISED, {}, "grad_codebook", "sg stops the gradient"),
        (GAUSSIAN | {"kl_weight": 3}, {}, "elbo", "takes the KL term once"),
        (GAUSSIAN | {"epsilon": 1}, {}, "elbo_gap", "that of the exact ELBO"),
        (ONE_WIDE | {"weight_decay": 1}, {}, "optimum.loss", "with the least objective"),
        (ONE_WIDE | {"new_data": [[1, 1]]}, {}, "new.errors", "through the best linear model"),
        (ONE_WIDE, {"divisor": "n-1"}, "ppca.variance", "takes the variances over"),
        (GIVEN, {}, "limit.rate", "A sweep repairs each half once"),
    ],
)
def test_a_worksheet_says_what_its_answer_depends_on(worksheet, given, conventions, asked, words):
    assert words.replace(" ", "") in worksheet({"given": given, "conventions": conventions, "find": [asked]})


def test_a_formula_in_the_statement_has_its_symbols_explained_and_not_its_value(worksheet):
    given = {"S": [[5, 2], [2, 2]], "E": "eigenvectors[2]", "tied": True}
    assert "$u_2$standsfor" in worksheet({"statement": "Take {{E}}.", "given": given, "find": ["loss"]})
    given = LINEAR | {"D": "91 * 7 * transpose(E)"}
    assert "637" not in worksheet({"statement": "Take {{D}}.", "given": given, "find": ["D"]})


def test_a_half_that_a_part_replaces_is_not_said_to_be_left_out(worksheet):
    part = {"given": {"decoder": [{"W": [[1], [1]], "activation": "relu"}], "D": None}, "find": ["loss"]}
    assert "Leaveout" not in worksheet({"given": LINEAR, "parts": {"a": part}})


def test_a_letter_in_a_legend_is_introduced(worksheet):
    given = GIVEN | {"E": "eigenvectors[1]"}
    assert "eigenvectorofthesecond-momentmatrix$S$" in worksheet({"given": given, "find": ["loss"]})


def test_a_part_says_what_stands_for_points_that_only_the_statement_shows(worksheet):
    part = {"given": {"corrupted": "data * diag(1, 0)"}, "find": ["loss"]}
    assert "$X$standsforthepoints" in worksheet({"statement": "Take {{data}}.", "given": GIVEN, "parts": {"a": part}})


def test_a_course_s_sigma_squared_is_not_also_the_code_s(worksheet):
    given = {"data": [3, 1], "D": [2, 1], "decoder_variance": 1, "mu": 1, "variance": 0.25}
    sheet = worksheet({"notation": {"decoder_variance": "\\sigma^2"}, "given": given, "find": ["elbo"]})
    assert "\\sigma^2=1" in sheet
    assert "\\sigma^2=0.25" not in sheet


def test_a_markers_sheet_says_which_part_a_note_is_for(ae, write):
    """The second eigenvalue is 1, which a weight of 4 on the KL term makes not worth keeping."""
    parts = {
        name: {"given": {"kl_weight": weight}, "find": ["optimum.kl"]} for name, weight in (("light", 1), ("heavy", 4))
    }
    problem = {"format": 2, "given": {"S": [[5, 4], [4, 5]], "d_z": 2}, "parts": parts}
    assert ae("key", write(problem), "--answers-only", "-o", "k.md").status == 0
    assert "collapse" not in Path("k.md").read_text("utf-8").split("In (b):")[0]
    assert "collapse" in Path("k.md").read_text("utf-8")


def test_feedback_works_the_steps_that_no_earlier_answer_gives(ae, write):
    problem = write({"format": 2, "given": GIVEN, "find": ["loss", "grad_D"]})
    assert ae("mark", problem, write('student,loss,grad_D\nida,5,"7, 9"\n', "r.csv"), "-o", "m.csv").status == 0
    assert ae("feedback", problem, "m.csv", "-o", "out/f.md").status == 0
    assert "Codes" in Path("out/f-ida.md").read_text("utf-8")
