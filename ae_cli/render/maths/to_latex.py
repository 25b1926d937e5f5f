"""Tree to LaTeX again, for TeX itself or for the MathJax that GitHub runs."""

import re
import unicodedata

from ae_cli.render.maths import symbols
from ae_cli.render.maths.building import single
from ae_cli.render.maths.symbols import CHARACTERS, Symbol
from ae_cli.render.maths.tree import Array, Fenced, Fraction, Maths, Root, Row, Scripts, Space, Styled, Words

_FENCES = {"": ".", "{": r"\lbrace ", "}": r"\rbrace ", "|": r"\vert ", "‖": r"\Vert "}
_TYPED = {"−": "-"}
# Markdown would take these for its own before MathJax saw them.
_FOR_GITHUB = {"<": r"\lt ", ">": r"\gt ", "{": r"\lbrace ", "}": r"\rbrace "}
_SPECIAL = {char: "\\" + char for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "-": "-{}",
    "[": "{[}",
    "]": "{]}",
    "−": "$-$",
    "\u00a0": "~",
    "\t": " ",
    "ᵀ": r"$^\top$",
    "⁺": "$^+$",
    "ᵢ": "$_i$",
    **{digit: f"$_{value}$" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"$^{value}$" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)),
    "ο": "$o$",
    "⁻": "$^-$",
}
_KNOWN_TO_TEX = "ßæÆœŒøØłŁđĐðÐþÞıŋŊ–—‘’“”„«»‹›…§¶©®°£€¥¡¿½¼¾µªº•"
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)


def escaped(text: str) -> str:
    """Text for LaTeX. A character that pdfTeX cannot set goes through `\\aeother`, which the document defines."""
    pieces: list[str] = []
    for whole in unicodedata.normalize("NFC", text):
        is_symbol = whole in CHARACTERS or not all(mark in _ACCENTS for mark in unicodedata.normalize("NFD", whole)[1:])
        for char in whole if is_symbol else unicodedata.normalize("NFD", whole):
            if char in _ACCENTS and pieces:
                pieces[-1] = f"\\{_ACCENTS[char]}{{{pieces[-1]}}}"
            elif char in _SPECIAL or char.isascii() or char in _KNOWN_TO_TEX:
                pieces.append(_SPECIAL.get(char, char))
            elif char in CHARACTERS:
                pieces.append(f"${to_latex(CHARACTERS[char]).strip()}$")
            else:
                pieces.append(rf"\aeother{{{ord(char):04X}}}")
    return re.sub(r"-\{\}(?!-)", "-", "".join(pieces)).replace("$$", "${}$")


def _words(text: str, command: str, for_github: bool) -> str:
    if not for_github:
        return rf"\{command}{{{escaped(text)}}}"
    outside = {
        "\\": r"\backslash ",
        "`": "'",
        "|": r"\vert ",
    } | _FOR_GITHUB
    pieces = filter(None, re.split(r"([\\`|<>{}$#%&_])", text))
    return "".join(
        outside.get(piece, "\\" + piece) if piece in "\\`|<>{}$#%&_" else rf"\{command}{{{piece}}}" for piece in pieces
    )


def _command(name: str) -> str:
    return f"\\{name} " if name.isalpha() else f"\\{name}"


def _is_one_command(maths: Maths) -> bool:
    only = single(maths)
    return isinstance(only, Symbol) and only.command.isalpha() and (only.role == "letter" or only.command == "top")


def to_latex(maths: Maths, for_github: bool = False) -> str:
    def inner(child: Maths) -> str:
        return to_latex(child, for_github)

    def group(child: Maths) -> str:
        return f"{{{inner(child).strip()}}}"

    def argument(child: Maths) -> str:
        """GitHub charges for every brace."""
        latex = inner(child).strip()
        return f"{latex} " if re.fullmatch("[A-Za-z0-9]", latex) or _is_one_command(child) else f"{{{latex}}}"

    def cell(child: Maths) -> str:
        """After `\\\\`, a bracket or a star would be taken for its option."""
        latex = inner(child).strip()
        return f"{{{latex}}}" if latex.startswith(("[", "*")) else latex

    match maths:
        case Symbol(char) if for_github and char in _FOR_GITHUB:
            return _FOR_GITHUB[char]
        case Symbol(char, _, command):
            return _command(command) if command else _TYPED.get(char, char)
        case Row((Symbol(char, "comma"),)):
            return f"{{{char}}}"
        case Row(items):
            return "".join(group(item) if isinstance(item, Row) else inner(item) for item in items)
        case Words(text, "operator" | "limits") if text in symbols.OPERATORS | symbols.OPERATORS_WITH_LIMITS:
            return f"\\{text} "
        case Words(text, "operator" | "limits" as kind):
            return rf"\mathop{{{_words(text, 'text', for_github)}}}" + (r"\nolimits " if kind == "operator" else "")
        case Words(text, kind):
            return _words(text, kind, for_github)
        case Space(command):
            return _command(command) if command != " " else "~"
        case Fraction(top, bottom, command):
            is_short = for_github and argument(top)[0] != "{"
            return (
                f"\\{command} {argument(top)}{argument(bottom)}"
                if is_short
                else f"\\{command}{group(top)}{group(bottom)}"
            )
        case Root(body, degree):
            return rf"\sqrt{'' if degree is None else f'[{group(degree)}]'}{group(body)}"
        case Scripts(base, below, above, True):
            return (
                rf"\overset{group(above)}{group(base)}"
                if above is not None
                else rf"\underset{group(below or Row(()))}{group(base)}"
            )
        case Scripts(base, below, above):
            scripts = [mark + argument(script) for mark, script in (("_", below), ("^", above)) if script is not None]
            return (group(base) if isinstance(base, (Row, Space, Array)) else inner(base).rstrip()) + "".join(scripts)
        case Styled(command, body):
            return f"\\{command} {argument(body)}" if for_github else f"\\{command}{group(body)}"
        case Fenced(left, body, right):
            left, right = (_FENCES.get(char) or inner(CHARACTERS[char]) for char in (left, right))
            return rf"\left{left}{inner(body)}\right{right}"
        case Array("aligned", rows, _):
            # Braces round a cell would take the space from a relation that starts it.
            lines = r" \\ ".join("{}" + " & ".join(map(inner, row)) for row in rows)
            return rf"\begin{{aligned}} {lines} \end{{aligned}}"
        case Array(environment, rows, alignment, bars, rules):
            texts = [" & ".join(map(cell, row)) for row in rows]
            lines = r" \\ ".join(rf"\hline {text}" if at in rules else text for at, text in enumerate(texts))
            sides = "".join(f"|{side}" if at in bars else side for at, side in enumerate(alignment))
            columns = f"{{{sides}}}" if environment == "array" else ""
            return rf"\begin{{{environment}}}{columns} {lines} \end{{{environment}}}"
