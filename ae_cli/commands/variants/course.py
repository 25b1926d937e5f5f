"""A class's variants: who gets one, where it is written, and what must not be replaced."""

from collections.abc import Sequence
from pathlib import Path

from ae_cli.commands.variants.drawing import Drawing
from ae_cli.problem.discover import SUFFIXES
from ae_cli.problem.load import load
from ae_cli.problem.parts import Problem, refuse_repeated_ids
from ae_cli.problem.solution import Solution
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.files import distinct_names, is_hidden, safe_name
from ae_cli.support.progress import tracked


def numbered(count: int) -> list[str]:
    limits.VARIANTS.enforce(count)
    return [f"{number:03}" for number in range(1, count + 1)]


def new_variants(
    originals: Sequence[Solution], students: Sequence[str], seed: str, folder: Path, from_roster: bool
) -> dict[Path, bytes]:
    """The files to add to `folder`. Those that are there stay as they are, or else nothing is written."""
    limits.VARIANTS.enforce(len(students))
    refuse_repeated_ids([each.problem for each in originals])
    handed_out = _handed_out(folder)
    contents: dict[Path, bytes] = {}
    for original, stem in zip(originals, distinct_names([each.problem.path.stem for each in originals]), strict=True):
        problem = original.problem
        with blaming(problem.place):
            if problem.variant:
                raise InputError(
                    "this is itself a variant", hint="draw from its source, and keep variants in a folder apart"
                )
            drawing = Drawing(original, seed, from_roster)
            existing = {each.variant.student: each for each in handed_out if each.variant and each.id == problem.id}
            for variant in tracked(existing.values(), "variants kept"):
                drawing.keep(variant)
            for student in tracked([each for each in students if each not in existing], "variants"):
                path = folder / f"{safe_name(student)}-{stem}.yaml"
                if path in contents or path.exists() or path.is_symlink():
                    raise InputError(
                        "this file is in the way of a variant", Place(str(path)), hint="move it, or use another folder"
                    )
                contents[path] = drawing.text_for(student).encode()
    return contents


def _handed_out(folder: Path) -> list[Problem]:
    there = sorted(folder.iterdir()) if folder.is_dir() else []
    files = [path for path in there if path.suffix.lower() in SUFFIXES and not is_hidden(Path(path.name))]
    return [load(path) for path in tracked(files, "variants read")]
