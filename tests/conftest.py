import csv
import gc
import json
import os
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ae_cli.cli.app import app

from helpers.common import Run, as_yaml


def pytest_collection_finish():
    """Or the collector would go through all of PyTorch's and SymPy's objects again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def in_a_course(tmp_path, monkeypatch):
    (course := tmp_path / "course").mkdir()
    monkeypatch.chdir(course)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    # A command freezes the heap once in its life. Thousands in one process would keep all their garbage.
    monkeypatch.setattr(gc, "freeze", lambda: None)


@pytest.fixture
def ae():
    """Runs a command in this process. Any exception but an exit fails the test."""

    def run(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        return Run(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def write():
    def to_file(content, name="p.yaml"):
        (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else as_yaml(content).encode())
        return path

    return to_file


@pytest.fixture
def solve(ae, write):
    """The JSON results for a problem, which must be accepted."""

    def results(problem, *options):
        run = ae("solve", write(problem), "--format", "json", *options)
        assert run.status == 0, run.err
        return json.loads(run.out)["results"]

    return results


@pytest.fixture
def refusal(ae, write):
    """The message for a problem, which must be refused."""

    def message(problem, command="solve", *options):
        run = ae(command, write(problem), *options)
        assert run.status == 2, run.out
        return run.err

    return message


@pytest.fixture
def program():
    def find(name):
        if path := shutil.which(name):
            return path
        (pytest.fail if os.environ.get("AE_NO_SKIPS") else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture
def marked(ae, write):
    """What `ae mark` says of one student's answers, by question."""

    def answers(problem, responses):
        with Path("responses.csv").open("w", newline="", encoding="utf-8") as sheet:
            csv.writer(sheet).writerows([["student", *responses], ["a", *responses.values()]])
        run = ae("mark", write(problem), "responses.csv", "--format", "json")
        assert run.status == 0, run.err
        return json.loads(run.out)["students"]["a"]["answers"]

    return answers
