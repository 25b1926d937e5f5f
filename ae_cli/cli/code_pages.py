"""Mathematical signs in a stream whose encoding lacks them, such as a file that Windows redirects to."""

import unicodedata

_SPELLED = {
    "−": "-",
    "–": "-",
    "—": "--",
    "×": "x",
    "·": "*",
    "⋅": "*",
    "⊙": ".*",
    "⊘": "./",
    "⁄": "/",
    "±": "+/-",
    "≈": "~",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "→": "->",
    "←": "<-",
    "√": "sqrt",
    "∞": "inf",
    "∂": "d",
    "∑": "sum",
    "∏": "product",
    "∇": "grad",
    "∈": " in ",
    "∼": "~",
    "‖": "||",
    "∥": "||",
    "∣": "|",
    "ℓ": "l",
    "⌊": "floor(",
    "⌋": ")",
    "⌈": "ceil(",
    "⌉": ")",
    "⋯": "...",
    "⋮": ":",
    "⋱": "...",
    "⊤": "T",
    "⋆": "*",
    "∗": "*",
    "“": '"',
    "”": '"',
    "‘": "'",
    "’": "'",
    "′": "'",
    "•": "*",
    "─": "-",
    "━": "-",
    "│": "|",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "_bar",
    "\u0305": "_bar",
    "\u030c": "_check",
}


def _spelled(sign: str) -> str:
    """What has no spelling is written as its code, so that nothing is lost."""
    if sign.isascii() or sign in _SPELLED:
        return _SPELLED.get(sign, sign)
    name, parts = unicodedata.name(sign, ""), unicodedata.decomposition(sign)
    if name.startswith("GREEK") and "WITH" not in name:
        letter = name.removesuffix(" SYMBOL").split()[-1].lower().replace("lamda", "lambda")
        return letter.capitalize() if "CAPITAL" in name else letter
    if name.startswith("LATIN") and parts and not parts.startswith("<"):
        return _spelled(unicodedata.normalize("NFD", sign)[0])
    if parts:
        return "".join(map(_spelled, unicodedata.normalize("NFKD", sign)))
    return sign.encode("ascii", "backslashreplace").decode()


def _is_raised(sign: str) -> bool:
    return unicodedata.decomposition(sign).startswith("<super>")


def in_ascii(error: UnicodeError) -> tuple[str, int]:
    """A handler for `codecs`."""
    assert isinstance(error, UnicodeEncodeError)
    text, at = error.object, error.start
    starts_a_power = _is_raised(text[at]) and not (at and _is_raised(text[at - 1]))
    return "^" * starts_a_power + _spelled(text[at]), at + 1
