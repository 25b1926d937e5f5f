"""What `ae solve`, `ae init` and `ae quantities` show, and how a command stops."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import ae_cli
from ae_cli.support import saving

from helpers.common import AE, BUNDLED, GIVEN, PROBLEMS


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
@pytest.mark.parametrize("width", [80, 50])
def test_tables_fit_and_cut_no_digit(ae, monkeypatch, path, width):
    monkeypatch.setenv("COLUMNS", str(width))
    table = ae("solve", path).out
    assert max(map(len, table.splitlines())) <= width
    assert "\x1b" not in table
    for address, result in json.loads(ae("solve", path, "--format", "json").out)["results"].items():
        if isinstance(decimal := result.get("decimal"), str) and not re.search(r"\[0\]|^repairs", address):
            assert decimal in table or decimal.rstrip("0").rstrip(".") in table or result["exact"] in table.split()


def test_a_value_is_shown_once_if_its_decimal_ends(ae):
    rows = [" ".join(line.split()) for line in ae("solve", PROBLEMS / "i12-b01.yaml").out.splitlines()]
    assert "Point x code z reconstruction error" in rows
    assert "2 (2.2, 0.4) 2.2 (2.2, 0) 0.16" in rows
    assert "1 decoder D = (1, 36/73) ≈ (1, 0.493151) 100/73 ≈ 1.369863 3/16" in rows
    assert {"S (2.92, 1.44)", "eigenvalues (4, 1)", "limit.direction (0.8, 0.6)"} <= set(rows)
    assert "so λ₁ = 4 is missed" in " ".join(rows)


def test_a_decimal_that_only_looks_short_keeps_its_zeros(ae, write):
    table = ae("solve", write("find: [{near: 1/4 + 1e-9}, {ends: 1/8}]"), "--places", 2).out
    assert "250000001/1000000000 ≈ 0.25" in table
    assert "1/8 ≈ 0.13" in table
    assert "≈ 1.000000" in ae("solve", write("find: [{near: cos(1e-5)}]")).out


def test_long_data_is_elided_in_tables_but_not_in_json(ae):
    arguments = ("solve", PROBLEMS / "linear" / "iris.yaml", "--find", "codes")
    assert len(ae(*arguments).out.splitlines()) < 70
    assert len(json.loads(ae(*arguments, "--format", "json").out)["results"]["codes"]["decimal"]) == 150


def test_only_the_conventions_used_are_stated(ae, write):
    path = write(GIVEN + "conventions: {divisor: n-1}\nfind: [loss]")
    assert "n − 1" not in ae("solve", path).out
    assert "n − 1" in ae("solve", path, "--find", "S").out


def test_explain_shows_the_working(ae):
    working = ae("solve", PROBLEMS / "i12-b01.yaml", "--explain").out
    for step in ("5 − (2.92² + 1.44²)/2.92", "λ² − 5 λ + 4 = 0", "power method"):
        assert step in " ".join(working.split())


def test_text_in_a_file_cannot_drive_the_terminal(ae, write):
    path = write(GIVEN + 'title: "[red]\\e[2J\\a :smile:"\nstatement: "\\e]0;x\\a"\nfind: [loss]')
    for options in ([], ["--explain"]):
        shown = ae("solve", path, *options).out
        assert "[red]" in shown
        assert ":smile:" in shown
        assert not re.search("[\x1b\a]", shown)


def test_init_never_overwrites(ae, write):
    mine = write("mine", "problems/i12-b01.yaml")
    assert ae("init").status == 0
    assert mine.read_text() == "mine"
    assert len(list(Path("problems").rglob("*.yaml"))) == len(BUNDLED)


def test_quantities_and_version(ae):
    assert "Slip: lost the factor ½" in ae("quantities", "kl").out
    assert "Asks each layer's `shape`" in ae("quantities", "summary").out
    assert "Default: `Wx`" in ae("quantities", "product").out
    assert "did you mean `loss`" in ae("quantities", "los").err
    assert ae("--version").out == f"ae {ae_cli.__version__}\n"


def test_shell_completion():
    asking = {"_AE_COMPLETE": "complete_bash", "COMP_WORDS": "ae so", "COMP_CWORD": "1"}
    assert subprocess.check_output(AE, env=os.environ | asking, text=True).split() == ["solve"]


def test_the_python_entry_point_raises_located_errors(write):
    with pytest.raises(ae_cli.InputError, match=r"p\.yaml:\d+: .*did you mean `loss`"):
        ae_cli.load(write(GIVEN)).find("los")


def test_help_does_not_import_sympy():
    log = subprocess.run([AE[0], "-X", "importtime", *AE[1:], "--help"], capture_output=True, text=True, check=True)
    assert "typer" in log.stderr
    assert "sympy" not in log.stderr


def test_a_terminal_that_is_not_utf8():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.check_output([*AE, "solve", PROBLEMS / "i12-b01.yaml"], env=environment).decode("ascii")
    assert "100/73 ~ 1.369863" in shown
    assert "?" not in shown


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*AE, "solve", PROBLEMS / "i12-b01.yaml"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


def test_a_full_disk_leaves_the_old_key_whole(write):
    resource = pytest.importorskip("resource")
    old = write("old", "key.html")
    run = subprocess.run(
        [*AE, "key", PROBLEMS / "i12-b01.yaml", "-o", old],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert run.returncode == 2
    assert run.stderr.startswith("key.html:1: cannot write")
    assert [*Path().iterdir()] == [old]
    assert old.read_text() == "old"


@pytest.mark.parametrize(("trouble", "status"), [(KeyboardInterrupt(), 130), (PermissionError(13, "Read-only"), 2)])
def test_trouble_halfway_through_a_class_writes_none_of_it(ae, write, monkeypatch, trouble, status):
    make, made = saving.tempfile.mkstemp, []

    def third_fails(**options):
        if len(made) == 2:
            raise trouble
        made.append(make(**options))
        return made[-1]

    monkeypatch.setattr(saving.tempfile, "mkstemp", third_fails)
    assert ae("variants", write(GIVEN + "find: [loss]"), "-n", 4, "--seed", 1, "-o", "class").status == status
    assert not [*Path("class").iterdir()]


@pytest.mark.parametrize("arguments", ["solve P", "check P", "check P --format json", "key P -o k.md", "--version"])
def test_a_closed_standard_output_gives_no_traceback(arguments):
    command = shlex.join(AE) + " " + arguments.replace("P", str(PROBLEMS / "sizes" / "compressing-a-sensor.yaml"))
    run = subprocess.run(f"{command} >&-", shell=True, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


def test_a_read_only_file_is_not_replaced(ae, write):
    problem, key = write(GIVEN + "find: [loss]"), write("old", "key.md")
    for path in (problem, key):
        path.chmod(0o444)
    assert "read-only" in ae("key", problem, "-o", key).err
    assert key.read_text() == "old"
    assert ae("key", problem, "-o", "same.md").status == 0
    Path("same.md").chmod(0o444)
    assert ae("key", problem, "-o", "same.md").status == 0
    assert "read-only" in ae("check", problem, "--record").err
    assert "answers" not in problem.read_text()


def test_leftovers_and_macos_files_are_never_in_the_way(ae, write):
    source = write(GIVEN + "find: [loss]", "homework/p.yaml")
    junk = [write(b"\0\5\26\7\xff", name) for name in ("homework/._p.yaml", "class/._001-p.yaml", "class/.ae-x.tmp")]
    os.utime(junk[-1], (0, 0))
    for count in (1, 2):
        assert ae("variants", "homework", "-n", count, "--seed", 1, "-o", "class").status == 0
    assert ae("check", "class").status == ae("solve", junk[0], source).status == 0
    assert ae("mark", "class", write("student,loss\n001,1\n", "r.csv")).status == 0
    assert [path.exists() for path in junk] == [True, True, False]
