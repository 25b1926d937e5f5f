"""`ae init`."""

import os
from pathlib import Path

from ae_cli.support.files import is_hidden
from ae_cli.support.saving import write_files
from ae_cli.support.text import counted, printable

_PACKAGE = Path(__file__).parent.parent


def bundled_problems() -> Path:
    """A wheel carries them inside the package; a checkout has them beside it."""
    return _PACKAGE / "problems" if (_PACKAGE / "problems").is_dir() else _PACKAGE.parent / "problems"


def run_init(folder: Path) -> None:
    sources = {path.relative_to(bundled_problems()): path for path in sorted(bundled_problems().rglob("*"))}
    copies = {
        folder / "problems" / name: path for name, path in sources.items() if path.is_file() and not is_hidden(name)
    }
    new = {target: source.read_bytes() for target, source in copies.items() if not os.path.lexists(target)}
    write_files(new)
    kept = f"; kept {counted(len(copies) - len(new), 'file')} already there" if len(new) < len(copies) else ""
    print(printable(f"Copied {counted(len(new), 'file')} to {folder / 'problems'}{kept}."))
    print(printable(f"Next: ae solve {folder / 'problems' / 'i12-b01.yaml'}"))
