"""What a problem's text draws on beside itself: the course's macros, and images."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ae_cli.problem import keys
from ae_cli.problem.parts import Prose
from ae_cli.problem.places import confined
from ae_cli.problem.yaml_tree import Fields, Tree
from ae_cli.render.maths.macros import Macros, read_macros
from ae_cli.support import limits
from ae_cli.support.errors import InputError, PastLimit, Place, blaming
from ae_cli.support.files import read_bytes, read_text
from ae_cli.support.text import printable

if TYPE_CHECKING:
    from ae_cli.render.document import Picture

_IMAGES = (".png", ".jpg", ".jpeg", ".svg")


def macros_of(tree: Tree | None, problem: Path, prose: Iterable[Prose]) -> Macros:
    """One that the text uses, and that never stops expanding, is refused here and not only by a key."""
    if tree is None or keys.is_blank(tree):
        return Macros({})
    if isinstance(tree, Fields):
        fields = keys.known_keys(tree, "`macros`", ("file",))
        if "file" not in fields:
            raise InputError("say which file holds the macros, as in `{file: macros.tex}`", tree.place)
        name = keys.text(fields["file"], "`file`")
        path = confined(name.text, name.place, problem, "a file of macros", (".tex", ".sty"))
        text = printable(re.sub("\r\n?", "\n", read_text(path, limits.PROBLEM_BYTES)))
        macros = read_macros(text, Place(printable(str(path))))
    else:
        macros = read_macros(keys.text(tree, "`macros`").text, tree.place)
    for each in prose:
        try:
            macros.expanded(each.text)
        except PastLimit as endless:
            raise endless.at(each.place) from None
        except InputError:
            continue  # What is wrong with a formula is said when it is set.
    return macros


def picture_at(target: str, place: Place, problem: Path) -> "Picture":
    from ae_cli.render.pictures import as_picture  # Only a document needs it, and it brings in an XML parser.

    path = confined(unquote(target), place, problem, "an image", _IMAGES)
    file = printable(str(path))
    with blaming(Place(file)):
        return as_picture(read_bytes(path, limits.IMAGE_BYTES))._replace(file=file)
