"""SymPy takes longer to import than most problems take to solve."""

import subprocess
import sys

import pytest

from helpers.common import AE, PROBLEMS

I12_B01 = PROBLEMS / "i12-b01.yaml"


def imports_sympy(*arguments):
    command = [sys.executable, "-X", "importtime", *AE[1:], *arguments]
    return " sympy.core" in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_a_problem_in_fractions_does_not_import_sympy():
    assert not imports_sympy("solve", I12_B01)
    assert imports_sympy("solve", I12_B01, "--find", "sqrt(loss)")


@pytest.mark.parametrize(
    ("given", "command"),
    [
        ({"S": [[2, 1], [1, 3]]}, ["solve"]),
        ({"data": [[1, 2], [3, 1]]}, ["variants", "-n", "1", "--seed", "1", "-o", "class"]),
    ],
)
def test_nor_do_irrational_eigenvalues_that_nobody_sees(write, given, command):
    problem = write({"given": {**given, "E": [1, 0], "D": [1, 0]}, "find": ["loss"]})
    assert not imports_sympy(*command, problem)
