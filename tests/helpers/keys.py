"""What every key must satisfy: its equals signs are true, and its symbols are defined."""

import re
from pathlib import Path

import pytest

from ae_cli.autoencoder import CATALOGUE
from ae_cli.explain.equations import numbers_put_in
from ae_cli.explain.truth import coincide, verdicts
from ae_cli.explain.walk import UNWORKED, Walk
from ae_cli.formula import syntax, values
from ae_cli.formula.evaluate import among, evaluate
from ae_cli.graph.letters import Letters
from ae_cli.graph.own import OWN
from ae_cli.graph.references import SLOT, Notation, notation_of
from ae_cli.graph.scope import Target
from ae_cli.graph.setup import Lettering
from ae_cli.graph.working import Cell, Line, Say
from ae_cli.numeric.number import Number
from ae_cli.numeric.precision import proved
from ae_cli.problem.load import load
from ae_cli.problem.solution import Solution
from ae_cli.render.maths.to_latex import to_latex

ACCENTS = "hat|check|tilde|bar"
NOT_LETTERS = r"frac|partial|sum|top|left|right|star|prime|infty|tan|mathbf|mathop|nolimits|[lr]?vert|le|ln|log|mid"
UNIVERSAL = {"n", "d", "I", "p"}


def latex_of(symbol):
    return to_latex(Letters(CATALOGUE, Lettering()).of(symbol))


def as_floats(value):
    return [float(cell) for cell in values.cells(value)]


def _is_misnamed(term, step):
    """Whether it stands under the letter of a half or of S, and is another matrix than the problem's."""
    s, name = step.graph.scope(step.key.part), notation_of(term.symbol).name
    if name not in ("E", "D", "S") or not s.gives(quantity := CATALOGUE.quantity(name)):
        return False
    return coincide(term.value, quantity(s)) is False


def assert_steps_are_true(path):
    """Returns how many lines had numbers put in."""
    solution, count = Solution(load(path)), 0
    for step in Walk(solution.graph).steps_to(question.target.key for question in solution.all_questions):
        lines = [item for item in step.items if isinstance(item, Line)]
        for line in lines:
            if numbers := numbers_put_in(line, 6):
                count += 1
                kept = {name: term.value for name, term in line.terms.items() if term.stays_symbol}
                kept |= {
                    name: Number.symbol(name, kind.word)
                    for name, kind in solution.problem.setups[step.key.part].symbols.items()
                }
                found = evaluate(numbers.node, among(kept))
                if numbers.is_exact:
                    assert values.same(found, line.result), syntax.source(numbers.node)
                else:
                    assert as_floats(found) == pytest.approx(as_floats(line.result), abs=1e-5, rel=1e-5)
        assert not any(isinstance(item, str) and UNWORKED in item for item in step.said), step.said
        # A batch retells steps that are held to their values elsewhere, and an author's formula is its own value.
        if step.key.quantity.name != "batch_gradients[t]" and step.key.quantity.family is not OWN:
            said = list(step.working())
            assert not [line for line, is_true in verdicts(said, step.found) if line.formula and not is_true]
            assert not [term for line in lines for term in line.terms.values() if _is_misnamed(term, step)]
    return count


def in_full(ae, path):
    return " ".join(ae("solve", path, "--explain", "--detail", "full").out.split())


def document(ae, path, *options):
    assert ae("key", path, "-o", "out.md", *options).status == 0
    return Path("out.md").read_text("utf-8")


def letters(latex):
    """Each letter with its accent, and less its scripts. Words and operators explain themselves."""
    plain = re.sub(r"\\(text|operatorname)\{[^{}]*\}", "", latex)
    plain = re.sub(r"[_^](\{([^{}]|\{[^{}]*\})*\}|\\?\w+)", " ", plain)
    found = re.findall(rf"\\(?:{ACCENTS})\{{\\?\w+\}}|\\[A-Za-z]+|[A-Za-z]", plain)
    return {each for each in found if not re.fullmatch(rf"\\({NOT_LETTERS})", each)}


def undefined_symbols(path):
    solution = Solution(load(path))
    graph, known, undefined = solution.graph, set(UNIVERSAL), []
    for part, setup in graph.setups.items():
        for key in setup.givens:
            symbol = graph.scope(part).symbol(Target(key))
            known |= letters(latex_of(symbol)) | ({"x"} if "X" in latex_of(symbol) else set())
            known |= set() if Target(key).shape.is_value else {*"WbEDm", r"\beta", r"\varepsilon", r"\tau", r"\Pi"}
        known |= {letter for name in setup.symbols for letter in letters(latex_of(Notation(name, is_authors=True)))}
    for step in Walk(graph).steps_to(question.target.key for question in solution.all_questions):
        said = [item.text if isinstance(item, Say) else item for item in step.said if isinstance(item, str | Say)]
        local = {letter for maths in SLOT.findall(" ".join(said)) for letter in letters(latex_of(maths))}
        for item in step.said:
            if isinstance(item, Line) and item.formula:
                local |= letters(latex_of(item.symbol)) if item.expected is not None else set()
                used = [item.terms.get(syntax.source(address)) for address in syntax.addresses(item.formula)]
                is_shown = all(notation_of(term.symbol).name for term in filter(None, used))
                for term in filter(None, used) if is_shown else ():
                    lacking = letters(latex_of(term.symbol)) - known - local
                    undefined += [f"{letter} in {step.key.address}" for letter in lacking]
                    assert not (
                        syntax.bare_name(item.formula)
                        and not notation_of(term.symbol).is_authors
                        and Letters(CATALOGUE, Lettering()).is_spelled_out(term.symbol)
                    ), step.key.address
            if isinstance(item, Line | Cell):
                known |= letters(latex_of(item.symbol))
                known |= {each.upper() for each in known if len(each) == 1 and step.key.quantity.is_ranked}
    return undefined


def assert_can_be_followed(ae, path):
    assert ae("solve", path).status == 0
    assert not proved(undefined_symbols, path)
    explained = ae("solve", path, "--explain")
    assert explained.status == 0
    assert UNWORKED not in explained.out
    lines = re.findall(r"(?m)^ {4,6}\S.*[=≈].*", explained.out)
    assert not [line for line in lines if re.search(r"[0-9] [0-9]|/[0-9]+ [0-9(\[√]", line)]
    assert re.search(r"\\boxed|\n> ", document(ae, path))
    assert "Problem 1" in document(ae, path, "--worksheet")


def assert_is_sound(ae, write, problem):
    """Its key can be followed and is true, and no second route raises a false alarm."""
    path = write(problem)
    assert_can_be_followed(ae, path)
    assert proved(assert_steps_are_true, path)
    checked = ae("check", path, "--record")
    assert checked.status == 0, checked
