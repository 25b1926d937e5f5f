"""Finding problem files, and the course that they belong to."""

from collections.abc import Iterable
from pathlib import Path

from ae_cli.support.errors import InputError, Place
from ae_cli.support.files import is_hidden
from ae_cli.support.text import natural_order

SUFFIXES = (".yaml", ".yml")


def _ancestors(folder: Path) -> list[Path]:
    """The folder and those above it, short of any that holds the home folder: no course is that large."""
    home = Path("~").expanduser().resolve()
    return [each for each in (folder, *folder.parents) if not home.is_relative_to(each)]


def course_folder(problem: Path) -> Path:
    """The nearest folder above the problem that is a git checkout, or whose `problems/` holds it; else its own."""
    own = problem.resolve().parent
    for folder in _ancestors(own):
        if own.is_relative_to(folder / "problems") or (folder / ".git").exists():
            return folder
    return own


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


def _files_under(folder: Path) -> list[Path]:
    files = [file for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES]
    files = [file for file in files if not is_hidden(file.relative_to(folder))]
    if not files:
        raise InputError("there are no problem files (.yaml) in this folder", Place(str(folder)), hint="add one")
    return sorted(files, key=lambda file: (natural_order(file.as_posix()), file))


def problem_files(paths: Iterable[Path]) -> list[Path]:
    """Files as they are named, and the problem files under folders in natural order."""
    found: dict[Path, Path] = {}
    paths = list(paths)
    # `find` and some shells hand over the `._` files too.
    for path in [path for path in paths if not path.name.startswith("._")] or paths:
        for file in _files_under(path) if path.is_dir() else [path]:
            found.setdefault(file.absolute(), file)
    return list(found.values())
