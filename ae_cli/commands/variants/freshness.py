"""Whether variants still say what their source does."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ae_cli.commands.variants.issuing import Issuer
from ae_cli.problem.load import load
from ae_cli.problem.parts import Problem
from ae_cli.problem.solution import Solution
from ae_cli.support.errors import InputError
from ae_cli.support.files import is_hidden

_VARIANTS_COMPARED = 3
_FOLDERS_SEARCHED = ("", "*/", "*/*/")


def _with_its_options_sorted(question: Any) -> Any:
    if not isinstance(question, dict):
        return question
    return {name: sorted(value) if name.casefold() == "options" else value for name, value in question.items()}


def outline(text: str, with_givens: bool = True, with_answers: bool = False) -> Any:
    """What a variant says, less whose it is, its format, the order of its options, and as a rule its answers."""

    def of_a_part(part: dict[str, Any]) -> dict[str, Any]:
        kept = {name: value for name, value in part.items() if name not in ("variant", "format", "let", "given")}
        if with_givens:
            symbols = {name: name for name in re.findall(r"\w+", str(part.get("symbols", "")))}
            kept["given"] = symbols | part.get("let", {}) | part.get("given", {})
        kept["answers"] = part.get("answers", {}) if with_answers else list(part.get("answers") or ())
        if isinstance(kept.get("discuss"), list):
            kept["discuss"] = [*map(_with_its_options_sorted, kept["discuss"])]
        return kept

    top = of_a_part(yaml.load(text, yaml.CBaseLoader))
    return top | {"parts": {name: of_a_part(part or {}) for name, part in (top.get("parts") or {}).items()}}


def _sources(variant: Problem) -> Iterator[Problem]:
    """A variant names only its source's file, so that is looked for in and beside the variants' folder."""
    assert variant.variant
    around, name = variant.path.resolve().parent.parent, Path(variant.variant.source).name
    for folder in (each for pattern in _FOLDERS_SEARCHED for each in (around.glob(pattern) if pattern else [around])):
        with suppress(InputError, OSError):
            if name and not is_hidden(folder.relative_to(around)) and (folder / name).is_file():
                source = load(folder / name)
                if source.id == variant.id and not source.variant:
                    yield source


def _is_from(source: Problem, variants: Sequence[Problem]) -> bool:
    with suppress(InputError):
        issuer = Issuer(Solution(source))
        return any(outline(issuer.refreshed(each)[0]) == outline(each.text) for each in variants)
    return False


def require_fresh(problems: Sequence[Problem]) -> None:
    """Raises InputError if the source of some variants can be found, and has been edited since they were written."""
    classes: dict[tuple[Path, str], list[Problem]] = {}
    for problem in problems:
        if problem.variant:
            classes.setdefault((problem.path.parent, problem.id), []).append(problem)
    for (folder, _), variants in classes.items():
        sources = list(_sources(variants[0]))
        if sources and not any(_is_from(source, variants[:_VARIANTS_COMPARED]) for source in sources):
            assert variants[0].variant
            source = os.path.relpath(sources[0].path)
            command = shlex.join(["ae", "variants", source, "--seed", variants[0].variant.seed, "-o", str(folder)])
            hint = f"run `{command}`, which keeps every student's numbers"
            raise InputError(f"{source} has changed since this variant was written", variants[0].place, hint)
