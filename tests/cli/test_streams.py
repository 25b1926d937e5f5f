"""What reaches a file that output is redirected to."""

import codecs
import os
import re
import subprocess

import pytest

from ae_cli.cli.code_pages import in_ascii

from helpers.common import AE, BUNDLED

codecs.register_error("spelled", in_ascii)


@pytest.mark.parametrize(
    ("text", "spelled"),
    [("a ≠ b", "a != b"), ("S⁻¹", "S^-1"), ("λ₁ ≤ Σ", "lambda1 <= Sigma"), ("Eᵀ½", "E^T1/2"), ("张", r"\u5f20")],
)
def test_signs_are_spelled_out(text, spelled):
    assert text.encode("ascii", "spelled").decode() == spelled


def test_every_sign_in_the_bundled_working_has_a_spelling_and_no_progress_is_logged():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([*AE, "solve", "--explain", *BUNDLED], capture_output=True, env=environment, check=True)
    assert not re.findall(rb"\\[uU][0-9a-f]+|\W\?", run.stdout)
    assert not run.stderr
