"""An answer that was typed in LaTeX, as it would be typed without."""

import re

from ae_cli.render.maths.reader import read_maths
from ae_cli.render.maths.symbols import MARKS, Symbol
from ae_cli.render.maths.tree import Array, Fenced, Fraction, Maths, Root, Row, Scripts, Space, Styled, Words
from ae_cli.support.errors import InputError

_IS_LATEX = re.compile(r"\\|[\^_]\{|\{,\}")
# LaTeX ignores spaces, but a student may have parted words or entries with them.
_SPACE_THAT_PARTS = re.compile(r"(\\[A-Za-z]+ *|\\.|[{^_] *| +(?=[{}^_]))| +")
_REPEATS = 16


def without_latex(text: str) -> str:
    """Raises InputError if it is not LaTeX that stands for a value."""
    text = text.replace("$", "")
    if not _IS_LATEX.search(text):
        return text
    text = re.sub(r"\{,\}(?![0-9]{3}(?![0-9]))|(?<=\b0)\{,\}", ".", text)
    lines = [text.replace("\n", " ")] if "\\begin" in text else text.split("\n")
    spaced = (_SPACE_THAT_PARTS.sub(lambda match: match[1] or "~", line) for line in lines)
    return "\n".join(" ".join(_typed(read_maths(line)).split()) for line in spaced)


def _typed(maths: Maths) -> str:
    match maths:
        case Symbol(char):
            return {"∗": "*", "÷": "/", "−": "-"}.get(char, char)
        case Row(items):
            return _side_by_side(items)
        case Words(text, kind):
            return f" {text.replace('arctan', 'atan')} " if kind in ("operator", "limits") else text
        case Space(command):
            return "" if command == "!" else " "
        case Fraction(top, bottom, "binom"):
            return f"({_entry(top)}, {_entry(bottom)})"
        case Fraction(top, bottom):
            return f"(({_entry(top)})/({_entry(bottom)}))"
        case Root(body, degree):
            return f" sqrt({_entry(body)})" if degree is None else f"(({_entry(body)})^(1/({_entry(degree)})))"
        case Scripts():
            return _with_scripts(maths)
        case Styled(command, body):
            return _styled(command, _typed(body))
        case Fenced(left, body, right):
            if left == right == "|" and not _holds_an_array(body):
                return f" abs({_entry(body)})"
            return _entry(body) if left in "([" and _holds_an_array(body) else f"{left}{_entry(body)}{right}"
        case Array():
            return _array(maths)


def _entry(maths: Maths) -> str:
    return _typed(maths).strip()


def _holds_an_array(maths: Maths) -> bool:
    items = maths.items if isinstance(maths, Row) else (maths,)
    return [type(each) for each in items if not isinstance(each, Space)] == [Array]


def _side_by_side(items: tuple[Maths, ...]) -> str:
    text = ""
    for item in items:
        ratio = f"{_entry(item.top)}/{_entry(item.bottom)}" if isinstance(item, Fraction) else ""
        whole = re.search(r"(?<![\w.])([0-9]+)( *)$", text)
        if not (whole and re.fullmatch(r"[0-9]+/[0-9]+", ratio)):
            text += _typed(item)
        else:
            # With a space between them, they may yet be two entries of a list.
            text = text + ratio if whole[2] else f"{text[: whole.start()]}({whole[1]}+{ratio})"
    return text


def _with_scripts(scripts: Scripts) -> str:
    base = _typed(scripts.base)
    text = base.rstrip() + ("" if scripts.below is None else f"_{_entry(scripts.below)}")
    if scripts.above is not None:
        above = _entry(scripts.above)
        text += "ᵀ" if above in ("T", "t", "⊤", "⊺", "′") else f"^({above})"
    return text + (" " if base.endswith(" ") else "")


def _styled(command: str, body: str) -> str:
    if command in ("cancel", "phantom"):
        return ""
    if command in ("overline", "bar", "dot") and body.isdigit():
        return body * _REPEATS
    # With a hat it is another symbol, where a font or an arrow changes nothing.
    return f"{body}_{command}" if command in MARKS and command != "vec" and "brace" not in command else body


def _array(array: Array) -> str:
    rows = [[*map(_entry, row)] for row in array.rows]
    if array.environment in ("vmatrix", "Vmatrix", "cases"):
        raise InputError("this is no matrix")
    if array.environment in ("aligned", "gathered"):
        return "; ".join(map("".join, rows))
    if len(rows) == 1 or len(rows[0]) == 1:
        return f"[{', '.join(cell for row in rows for cell in row)}]"
    return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"
