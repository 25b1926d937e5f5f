import pytest

from ae_cli.proofreading.notes import proofread

# By hand: the codes are 1 and 2, the squared errors 9 and 1.
PROBLEM = {"given": {"data": [[1, 3], [2, 1]], "E": [1, 0], "D": [1, 0]}, "let": {"third": "loss / 3"}}
PROBLEM |= {"find": ["loss", "third"]}


@pytest.fixture
def findings(write):
    def of(text, name="notes.tex"):
        write(PROBLEM, "problems/p.yaml")
        return [(place.line, said) for place, said in proofread(write(text.encode(), name)).failures]

    return of


@pytest.mark.parametrize(
    "text",
    [
        "The loss is 5.0, and a third of it 1.667 or 1.66667.",
        "Its root is $\\sqrt{5} = 2.236$, and 2.236 is large.",
        "See Section 3.4, (I.12.3) and \\ref{eq:1.7}. \\vspace{0.3cm} \\includegraphics[width=0.7\\linewidth]{a}",
        "\\renewcommand{\\arraystretch}{1.25}\nSee arXiv:1312.6114.",
        "See \\S 8.7 and (3.12), in PyTorch 2.7. (3.5 marks) \\rule{1pt}{0.25 in} A third is $1{,}6667$.",
        "Outside, 7.77. % ae: ignore",
        "% ae: end\nOutside, 7.77.",
    ],
)
def test_values_results_references_and_lengths_are_accounted_for(findings, text):
    assert findings(f"Before, 8.88.\n% ae: problems/p.yaml\n{text}\n") == []


def test_a_stray_decimal_is_given_the_nearest_value_and_its_cause(findings):
    [(line, said)] = findings("<!-- ae: problems/p.yaml -->\n\nA third is 1.66676.\n", "notes.md")
    assert line == 3
    assert "1.666667" in said
    assert "third" in said


@pytest.mark.parametrize("text", ["It is 1.6767 in the end.", "It falls (1.6767) here.", "It is $1{,}6767$."])
def test_a_decimal_is_no_length_or_reference_for_looking_like_one(findings, text):
    assert len(findings(f"% ae: problems/p.yaml\n{text}")) == 1


def test_a_decimal_of_two_figures_must_be_exact(findings):
    assert len(findings("% ae: problems/p.yaml\nA third is 1.7.")) == 1


def test_a_link_that_only_may_hold_accounts_for_nothing(findings):
    assert len(findings("% ae: problems/p.yaml\n$5.0 / 3 = 1.676$")) == 1


def test_a_marker_may_not_leave_the_course(ae, write, tmp_path):
    (tmp_path / "private.yaml").write_text("given: {data: [[1]]}")
    run = ae("check", write(b"\n% ae: ../private.yaml\n1.5", "notes.tex"))
    assert run.status == 2
    assert "notes.tex:2" in run.out + run.err


def test_a_whole_file_is_held_to_the_problem_that_is_named(ae, write):
    problem, notes = write(PROBLEM), write(b"The loss is 5.25.", "notes.md")
    assert (ae("check", notes).status, ae("check", notes, "--problem", problem).status) == (0, 1)


def test_all_adds_the_notes_of_the_course(ae, write):
    write(PROBLEM | {"answers": {"loss": 5}}, "problems/p.yaml")
    write(b"$1 + 1 = 3$", "notes/one.tex")
    assert ae("check", "--all").status == 0
    write({"notes": ["notes/*.tex"]}, "course.yaml")
    assert ae("check", "--all").status == 1


@pytest.mark.parametrize(
    ("text", "status", "is_said"),
    [
        ({"solution": "The loss is 5.0, or {{loss}}."}, 0, False),
        ({"solution": "The loss is 5.25."}, 1, True),
        ({"statement": "A sensor reads 5.25."}, 0, True),
        ({"statement": "5.25", "given": {"data": 1, "reconstructions": 0.9}, "answers": {"bce": 0.105}}, 0, True),
        ({"statement": "Note that $21/5 = 5.25$."}, 1, True),
    ],
)
def test_a_problem_s_own_text_is_read_too(ae, write, text, status, is_said):
    run = ae("check", write(PROBLEM | {"answers": {"loss": 5}} | text))
    assert (run.status, "5.25" in run.out + run.err) == (status, is_said)
