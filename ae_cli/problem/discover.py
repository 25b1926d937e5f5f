"""Finding problem files, and the course that they belong to."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ae_cli.problem.yaml_tree import Fields, read_yaml
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place
from ae_cli.support.files import is_hidden, read_text
from ae_cli.support.text import natural_order

SUFFIXES = (".yaml", ".yml")
NOTES_SUFFIXES = (".tex", ".md", ".qmd", ".rmd", ".ipynb")
COURSE_FILES = ("course.yaml", "course.yml")


@lru_cache(maxsize=64)
def _has_key(text: str, key: str) -> bool:
    """Most files can be told without parsing them."""
    if not re.search(rf"(?i)\b{key}['\"]?\s*:", text):
        return False
    with suppress(InputError):
        tree = read_yaml(text, "")
        return isinstance(tree, Fields) and any(name.text.casefold() == key for name, _ in tree.pairs)
    return re.search(rf"(?im)^{key}:", text) is not None


def has_key(path: Path, key: str) -> bool:
    """At its top. A file that cannot be read is refused when it is loaded."""
    with suppress(InputError):
        return _has_key(read_text(path, limits.PROBLEM_BYTES), key)
    return False


def is_a_course_file(path: Path) -> bool:
    """A problem could have that name before there were courses."""
    return path.name in COURSE_FILES and path.is_file() and not any(has_key(path, key) for key in ("given", "parts"))


def _ancestors(folder: Path) -> Iterable[Path]:
    """The folder and those above it, up to a git checkout's root, and short of any that holds the home folder."""
    home = Path("~").expanduser().resolve()
    for each in (folder, *folder.parents):
        if home.is_relative_to(each):
            return
        yield each
        if (each / ".git").exists():
            return


def course_file(folder: Path) -> Path | None:
    """The nearest at or above the folder, by the path that a message should give."""
    files = (each / name for each in _ancestors(folder.resolve()) for name in COURSE_FILES)
    found = next(filter(is_a_course_file, files), None)
    return found and (found if folder.is_absolute() else Path(os.path.relpath(found)))


def course_folder(file: Path) -> Path:
    """That of its course file; or the nearest git checkout, or folder whose `problems/` holds it; else its own."""
    own = file.resolve().parent
    if course := course_file(own):
        return course.parent
    holders = (each for each in _ancestors(own) if own.is_relative_to(each / "problems") or (each / ".git").exists())
    return next(holders, own)


def project_problems(start: Path) -> Path:
    """The `problems/` folder of the project that `start` is in, as a path from there."""
    for depth, folder in enumerate((start, *start.parents)):
        if (folder / "problems").is_dir():
            return Path(*[".."] * depth, "problems")
        if (folder / ".git").exists():
            break
    raise InputError(
        "there is no `problems` folder here or above", Place("problems"), hint="make one, or run `ae init`"
    )


def is_notes(path: Path) -> bool:
    return path.suffix.lower() in NOTES_SUFFIXES and not path.is_dir()


def files_under(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """In natural order."""
    files = [file for file in folder.rglob("*") if file.suffix.lower() in suffixes]
    files = [file for file in files if not is_hidden(file.relative_to(folder))]
    return sorted(files, key=lambda file: (natural_order(file.as_posix()), file))
