"""The code against docs/architecture.md."""

import ast
import graphlib
import json
import re
import shutil
import subprocess
from pathlib import Path

from manual import blocks
from support import AE, ROOT

PAGE = ROOT / "docs" / "architecture.md"
PACKAGE = ROOT / "ae_cli"
MODULES = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


def statements(path):
    """All but those that only the type checker reads."""
    tree = ast.parse(path.read_text("utf-8"))
    tree.body = [
        node for node in tree.body if not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test))
    ]
    return ast.walk(tree)


def imports(path):
    for node in statements(path):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ae_cli"):
            for name in node.names:
                yield whole if (whole := f"{node.module}.{name.name}") in MODULES else node.module


def test_imports_run_one_way():
    table = PAGE.read_text("utf-8").split("| Layer | Job |")[1].split("\n\n")[0]
    rows = [re.findall(r"`(\w+)`", row.split("|")[1]) for row in table.strip().splitlines()]
    height = {name: at for at, row in enumerate(rows) for name in row}
    for module, path in MODULES.items():
        layer = module.split(".")[1]
        for other in (name.split(".")[1] for name in imports(path) if "." in name and not layer.startswith("__")):
            assert other == layer or height[other] < height[layer], f"{module} imports {other}"
    graphlib.TopologicalSorter({module: set(imports(path)) for module, path in MODULES.items()}).prepare()


def test_only_the_command_line_prints_and_nothing_evaluates_text():
    for module, path in MODULES.items():
        called = {ast.unparse(node.func).split(".")[-1] for node in statements(path) if isinstance(node, ast.Call)}
        assert not called & {"eval", "exec", "sympify", "parse_expr", "simplify"}, module
        assert "print" not in called or module.startswith("ae_cli.cli"), module


def test_adding_a_quantity_touches_one_file(write):
    shutil.copytree(PACKAGE, "ae_cli")
    with Path("ae_cli/quantities/errors.py").open("a", encoding="utf-8") as family:
        family.write(next(block.text for block in blocks(PAGE) if block.language == "python"))
    write("given: {data: [3, 4], reconstructions: [0, 1]}\nanswers: {rmse: 3}")
    write("student,rmse\na,9\n", "r.csv")

    def run(*arguments):
        return subprocess.check_output([*AE, *arguments], encoding="utf-8")

    assert "The root brings the error back" in run("solve", "p.yaml", "--explain")
    marked = json.loads(run("mark", "p.yaml", "r.csv", "--format", "json"))
    assert marked["students"]["a"]["answers"]["rmse"]["note"] == "left out the root"
