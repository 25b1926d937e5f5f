"""Reading users' files."""

import os
from pathlib import Path

from ae_cli.support.errors import InputError, Place
from ae_cli.support.limits import Limit
from ae_cli.support.text import printable


def read_bytes(path: Path, limit: Limit) -> bytes:
    place = Place(str(path))
    try:
        if not path.exists():
            raise InputError("there is no such file", place, hint="check the path")
        if not path.is_file():
            raise InputError("this is not a file", place)
        limit.enforce(path.stat().st_size, place)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", place) from None


def read_text(path: Path, limit: Limit) -> str:
    """The text with its line ends as they are, less any byte-order mark."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        hint = "save it with the encoding UTF-8 (in a spreadsheet, as “CSV UTF-8”)"
        raise InputError("this file is not UTF-8 text", Place(str(path), line), hint=hint) from None


def is_hidden(path: Path) -> bool:
    """As our temporary files are, and the `._` files that macOS leaves beside every other."""
    return any(part.startswith(".") for part in path.parts)


def relative_path(path: Path, folder: Path) -> str:
    """From the folder, to record in a file there. Empty on another drive of Windows, from which there is none."""
    try:
        return printable(Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix())
    except ValueError:
        return ""
