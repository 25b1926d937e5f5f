"""`--update`: rewriting the answers that fail, and touching nothing else in the file."""

import re
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ae_cli.checking.findings import true_values
from ae_cli.checking.record import as_json, holds_json, rewrite
from ae_cli.checking.report import check
from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among
from ae_cli.formula.printed import printed_entry
from ae_cli.formula.syntax import Listing, Node
from ae_cli.formula.values import Dims, MatrixForm, Value
from ae_cli.formula.written import Written
from ae_cli.graph.scope import Target
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.number import Number
from ae_cli.problem import keys
from ae_cli.problem.assignment import Source
from ae_cli.problem.formats import formatted
from ae_cli.problem.load import load, read_problem
from ae_cli.problem.parts import Problem
from ae_cli.problem.solution import Solution
from ae_cli.problem.yaml_tree import Items, Text, Tree
from ae_cli.support.errors import InputError

_MOST_ROUNDS = 3
_DECIMAL = re.compile(r"(?P<about>~?)-?[0-9]*(?:\.(?P<places>[0-9]+))?(?:(?P<cut>\.\.\.)|(?P<scale>%|e[-+]?[0-9]+))?")
_JSON_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def _leaves(tree: Tree) -> list[Tree]:
    return [leaf for item in tree.items for leaf in _leaves(item)] if isinstance(tree, Items) else [tree]


def _in_its_style(old: Tree, x: Number) -> str:
    """A decimal keeps its places and stays a decimal, as does a percentage or a power of ten."""
    style = _DECIMAL.fullmatch(old.text) if isinstance(old, Text) and x.value is not None else None
    if not style or style[0].lstrip("-").isdigit():
        return printed_entry(x)
    x, places = spelling.recognised(x), len(style["places"] or "")
    if style["scale"]:
        return style["about"] + formatted(x, f".{places}{style['scale'][0]}")
    if exact := spelling.terminating(x, max(places, spelling.PLACES)):
        return exact
    if style["cut"]:
        scale = spelling.ten_to(places)
        return f"{'-' if x < 0 else ''}{spelling.decimal(functions.floor(abs(x) * scale) / scale, places)}..."
    return style["about"] + (spelling.decimal(x, places) or "")


def _edit(text: str, tree: Tree, new: str) -> _Edit:
    written = text[tree.start : tree.end].rstrip()
    quote = written[0] if written[0] in "'\"" else ""
    quote = quote or ('"' if holds_json(text) and not _JSON_NUMBER.fullmatch(new) else "")
    return _Edit(tree.start, tree.start + len(written), f"{quote}{new}{quote}")


def _edits(text: str, tree: Tree, node: Node, value: Value) -> list[_Edit]:
    """Entry by entry where the shape is right, so that the layout and any comments stay."""
    leaves = _leaves(tree)
    is_laid_out = not isinstance(value, (str, bool)) and len(leaves) == len(values.cells(value))
    if not is_laid_out or _extents(node) != values.extents(values.numeric(value)):
        if not (isinstance(tree, Text) or tree.is_flow) or "#" in text[tree.start : tree.end]:
            raise InputError("this answer has another shape now", tree.place, hint="rewrite it by hand")
        if holds_json(text):
            return [_Edit(tree.start, tree.end, as_json(value))]
        return [_edit(text, tree, values.as_text(value, printed_entry))]
    pairs = zip(leaves, values.cells(values.numeric(value)), strict=True)
    return [_edit(text, leaf, _in_its_style(leaf, x)) for leaf, x in pairs if not _is_right(leaf, x)]


def _extents(node: Node) -> Dims:
    return values.without_ones((len(node.items), *_extents(node.items[0]))) if isinstance(node, Listing) else ()


def _is_right(leaf: Tree, x: Number) -> bool:
    with suppress(InputError):
        return Written.read(keys.formula(leaf), among({})).holds(x)
    return False


def _once(solution: Solution) -> tuple[str, list[str]]:
    text, edits, said = solution.problem.text, list[_Edit](), []
    failing = {each.address for each in check(solution).findings if not each.holds}
    if not failing:
        return text, []
    setups = solution.graph.setups
    in_numbers = [each for each in solution.printed_answers() if not setups[each[0].target.key.part].has_matrices]
    true_value = true_values(solution.graph, in_numbers)

    def mends(tree: Tree, node: Node, target: Target, ours: Value) -> list[_Edit]:
        """In the author's signs and scales, unless the fault lies in those."""
        meant = ours if isinstance(ours, MatrixForm) else true_value(target)
        return _edits(text, tree, node, meant) or _edits(text, tree, node, ours)

    answers = [tree for part in solution.problem.parts for _, tree in keys.pairs(part.fields.get("answers"), "")]
    uses = Counter(leaf.start for tree in answers for leaf in _leaves(tree))
    for part in solution.problem.parts:
        for (ask, node), (_, tree) in zip(part.answers, keys.pairs(part.fields.get("answers"), ""), strict=True):
            if (question := solution.single(part, ask)).full_address in failing:
                if any(uses[leaf.start] > 1 for leaf in _leaves(tree)):
                    raise InputError("this answer is shared, by an alias", tree.place, hint="rewrite it by hand")
                own = solution.find(question, partial(mends, tree, node, question.target))
                shifted = [each._replace(start=each.start - tree.start, end=each.end - tree.start) for each in own]
                old = text[tree.start : tree.end]
                said += (
                    [f"{question.full_address}: {_on_a_line(old)} → {_on_a_line(_edited(old, shifted))}"] if own else []
                )
                edits += own
    return _edited(text, edits), said


def _on_a_line(text: str) -> str:
    return " ".join(text.split())


def _edited(text: str, edits: list[_Edit]) -> str:
    for start, end, new in sorted(set(edits), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _givens(problem: Problem) -> list[Node]:
    return [given.node for setup in problem.setups.values() for given in setup.givens.values()]


def update(source: Source) -> list[str]:
    """Returns each change, with the old answer and the new. One answer's new sign may change another's."""
    first = problem = load(source)
    changes: list[str] = []
    for _ in range(_MOST_ROUNDS):
        text, said = _once(Solution(problem))
        if not said:
            break
        if first.variant:
            raise InputError("a variant's answers come from its source", hint="run `ae variants` again")
        problem, changes = read_problem(text, source), changes + said
        if [*map(syntax.source, _givens(problem))] != [*map(syntax.source, _givens(first))]:
            raise InputError("an answer here is an alias of a given", hint="rewrite it by hand")
    if changes:
        rewrite(source.path, problem.text, as_an_editor=True)
    return changes
