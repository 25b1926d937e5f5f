"""The code against docs/architecture.md."""

import ast
import graphlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ae_cli.autoencoder.losses.error_kinds import ERROR_KINDS
from ae_cli.autoencoder.model.activations import ACTIVATIONS
from ae_cli.autoencoder.training.optimisers import OPTIMISERS

from helpers.common import AE, ROOT
from helpers.manual import blocks

PAGE = ROOT / "docs" / "architecture.md"
PACKAGE = ROOT / "ae_cli"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
NODES = {module: list(ast.walk(ast.parse(path.read_text("utf-8")))) for module, path in MODULES.items()}


def imports(module):
    for node in NODES[module]:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ae_cli"):
            for name in node.names:
                yield whole if (whole := f"{node.module}.{name.name}") in MODULES else node.module


def package_of(module):
    return [*module.split("."), ""][1]


def heights(heading):
    table = PAGE.read_text("utf-8").split(heading)[1].split("\n\n")[0]
    rows = [re.findall(r"`(\w+)`", row.split("|")[1]) for row in table.strip().splitlines()]
    return {name: at for at, row in enumerate(rows) for name in row}


@pytest.mark.parametrize(
    ("parent", "heading"), [("ae_cli.", "| Package | Job |"), ("ae_cli.autoencoder.", "| Folder or file | Has |")]
)
def test_imports_follow_the_order_of_the_table(parent, heading):
    height = heights(heading)
    child = {each: each.removeprefix(parent).split(".")[0] for each in MODULES if each.startswith(parent)}
    assert set(height) == set(child.values()) - {"__main__"}
    for module in child.keys() - {"ae_cli.__main__"}:
        for other in child.keys() & set(imports(module)):
            is_within = child[other] == child[module]
            assert is_within or height[child[other]] < height[child[module]], f"{module} imports {other}"


def test_no_imports_run_in_a_circle():
    below_the_top = {module: set(imports(module)) - {"ae_cli"} for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(below_the_top).static_order())) == len(MODULES)


def test_only_the_loader_and_the_reference_know_of_autoencoders():
    for module in MODULES:
        known = {each for each in imports(module) if package_of(each) == "autoencoder"}
        if package_of(module) == "problem" or module == "ae_cli.documents.reference":
            assert known <= {"ae_cli.autoencoder"}, module
        elif package_of(module) != "autoencoder":
            assert not known, module


@pytest.mark.parametrize("names", [ACTIVATIONS, ERROR_KINDS, OPTIMISERS])
def test_no_code_tests_the_name_of_an_activation_an_error_or_an_optimiser(names):
    for module in (each for each in MODULES if package_of(each) == "autoencoder"):
        for comparison in (node for node in NODES[module] if isinstance(node, ast.Compare)):
            compared = {each.value for each in ast.walk(comparison) if isinstance(each, ast.Constant)}
            assert compared.isdisjoint(names), f"{module}:{comparison.lineno}"


def is_a_truth_value(node):
    is_called = isinstance(node, ast.Call) and re.fullmatch(r"bool|any|all|.*\b(is|has)_\w+", ast.unparse(node.func))
    is_named = isinstance(node, ast.Name | ast.Attribute) and re.fullmatch(r".*\b(is|has)_\w+", ast.unparse(node))
    is_negated = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return is_called or is_named or is_negated or isinstance(node, ast.Compare | ast.BoolOp)


def trick_in(node):
    if isinstance(node, ast.FunctionDef) and node.name == "_":
        return "a function with no name"
    if isinstance(node, ast.IfExp) and ast.IfExp in (type(node.body), type(node.orelse)):
        return "a chain of conditional expressions"
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) and is_a_truth_value(node.right):
        return "a product with a truth value"
    return None


def test_the_code_is_plain():
    assert not [
        f"{module}:{node.lineno}: {trick_in(node)}" for module in MODULES for node in NODES[module] if trick_in(node)
    ]


def test_only_the_command_line_prints_and_nothing_evaluates_text():
    for module, nodes in NODES.items():
        called = {ast.unparse(node.func).split(".")[-1] for node in nodes if isinstance(node, ast.Call)}
        assert not called & {"eval", "exec", "sympify", "parse_expr", "simplify"}, module
        assert "print" not in called or package_of(module) == "cli", module


def run(*arguments):
    """The copy of the package that lies in the working folder."""
    return subprocess.check_output([*AE, *arguments], encoding="utf-8")


def example(number):
    return [block.text for block in blocks(PAGE) if block.language == "python"][number]


def note_on(question, typed, write):
    write(f'student,{question}\na,"{typed}"\n', "r.csv")
    return json.loads(run("mark", "p.yaml", "r.csv", "--format", "json"))["students"]["a"]["answers"][question]["note"]


def test_adding_a_quantity_touches_one_file(write):
    shutil.copytree(PACKAGE, "ae_cli")
    with Path("ae_cli/autoencoder/losses/metrics.py").open("a", encoding="utf-8") as family:
        family.write(example(0))
    write("given: {data: [0, 2], reconstructions: [0.2, 1.8]}\nanswers: {psnr: 20}")
    assert "in decibels" in " ".join(run("solve", "p.yaml", "--explain", "--detail", "full").split())
    assert note_on("psnr", "2", write) == "left out the 10"


def test_adding_a_quantity_for_each_point(write):
    shutil.copytree(PACKAGE, "ae_cli")
    with Path("ae_cli/autoencoder/losses/metrics.py").open("a", encoding="utf-8") as family:
        family.write("from ae_cli.graph.shapes import Vector\n" + example(1))
    write("given: {data: [[3, 3], [6, 4]], reconstructions: [[3, 4], [6, 8]]}\nanswers: {relative_errors: [0.2, 0.4]}")
    assert "1 of 1 answer" in run("check", "p.yaml")
    assert "a₁ = ‖x̂₁‖" in run("solve", "p.yaml", "--explain")
    assert note_on("relative_errors", "[1, 4]", write) == "did not divide"


def add_the_layer(write, code):
    shutil.copytree(PACKAGE, "ae_cli")
    write(code, "ae_cli/autoencoder/model/layers/scale.py")
    with Path("ae_cli/autoencoder/model/layers/__init__.py").open("a", encoding="utf-8") as kinds:
        kinds.write("from ae_cli.autoencoder.model.layers.scale import Scale\nKINDS = (*KINDS, Scale)\n")


def test_adding_a_layer_is_one_file_and_its_name_in_a_list(write):
    add_the_layer(write, example(2))
    given = "given: {data: [1, 2], encoder: [{W: [[1, 1]]}, {scale_by: 37}], D: [1, 0], learning_rate: 0.5}\n"
    # The code is 37 × 3, so the gradient at it is 2 × 110.
    gradients = "'layers[1].grad_W': [8140, 16280], 'layers[2].grad_W': 660"
    write(given + f"answers: {{codes: 111, {gradients}, 'descent[1].layers[2].W': -293}}")
    assert "4 of 4 answers hold" in run("check", "p.yaml")
    worked = " ".join(run("solve", "p.yaml", "--explain", "--detail", "full").split())
    assert re.search("Layer 2 scales each entry. z = W₂.*= 111.*The slope of W₂ ?h⁽¹⁾ is W₂", worked)
    assert "left out" not in worked

    run("key", "p.yaml", "--worksheet", "-o", "sheet.md")
    assert re.search("scales each entry.*37", Path("sheet.md").read_text("utf-8"))
    write(given + "find: [codes]")
    assert note_on("codes", "40", write) == "added the scale"
    write(given.replace("data: [1, 2]", "S: [[1, 2], [2, 4]]") + "find: [loss]")
    with pytest.raises(subprocess.CalledProcessError):
        run("solve", "p.yaml")  # A layer is not taken to be linear unless it says so.


def test_a_field_that_a_new_layer_reads_is_required(write):
    layer = example(2).replace("{key: Numbers()}", '{key: Numbers(), "by": Numbers()}').replace("[cls.key]", '["by"]')
    add_the_layer(write, layer)
    problem = write("given: {data: [1, 2], encoder: [{scale_by: 3}]}\nfind: [codes]")
    assert "in layer 1, it needs `by`" in subprocess.run([*AE, "solve", problem], capture_output=True, text=True).stderr


@pytest.mark.parametrize("points", [1, 2, 3])
def test_a_layers_formula_may_have_steps_of_its_own(write, points):
    step = 'u=Formula("u = hadamard(g[p], x[p] / W)", "Divide {x[p]} by {W}.")'
    layer = example(2).replace('"hadamard(g[p], x[p])"', f'"hadamard(W, u[p])", {step}')
    add_the_layer(write, layer)
    given = {"data": [[2]] * points, "encoder": [{"scale_by": 3}], "D": [1]}
    problem = write({"given": given, "answers": {"layers[1].grad_W": 16}})  # 2 (3 × 2 − 2) × 2
    assert "1 of 1 answer" in run("check", problem)
    worked = " ".join(run("solve", problem, "--explain", "--detail", "full").split())
    assert "left out" not in worked
    assert ("Divide x by W₁" in worked) == (points < 3)
