"""The brackets that a value needs where it is put into an author's text, as in (−3)² or 2 − (x + 1)."""

import re

_SPACING = r"(?:\s|\\[,;:! ]|\\(?:left|right)\b)*"
_RAISES = re.compile(rf"{_SPACING}(?:\^|\*\*[0-9(]|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ])")
_TIMES = r"[*×·⋅]|\\(?:cdot|times|odot)(?![a-z])"
_OVER = r"[/÷]|\\div(?![a-z])"
_FUNCTION = r"\\(?:ln|log|exp|sin|cos|tan|tanh)(?![a-z])"
_LETTER_COMMAND = r"\\(?:alpha|beta|gamma|delta|epsilon|eta|theta|lambda|mu|nu|pi|rho|sigma|tau|phi|omega)(?![a-z])"
_FACTOR_COMMAND = rf"{_LETTER_COMMAND}|{_FUNCTION}|\\(?:frac|sqrt|hat|bar|mathbf|sum)(?![a-z])"
_INNERMOST_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\\begin.*?\\end")


def _outline(value: str) -> str:
    """The value with what stands in brackets and braces blanked out."""
    text, count = re.sub(r"\\left|\\right|\\,|\\ ", " ", value).strip(), 1
    while count:
        text, count = _INNERMOST_GROUP.subn("□", text)
    return text


def needs_brackets(before: str, value: str, after: str, in_maths: bool) -> bool:
    """`value` is LaTeX or plain text. Outside mathematics a letter beside it is a word, and a hyphen may be one."""
    outline = _outline(value)
    is_negative, is_sum = outline.startswith("-"), bool(re.search(r"\S\s*[-+]", re.sub(r"e-[0-9]", "", outline)))
    is_whole = bool(re.fullmatch(r"[0-9.]+|[A-Za-z□]+|\\(?!frac|sqrt)[A-Za-z]+[_□]*|\\begin.*", outline))
    is_product = not is_whole and not re.fullmatch(r"-?(?:[0-9.]+|\\frac□□|\\sqrt□)", outline)
    left = re.sub(rf"{_SPACING}$", "", before[-40:])

    def follows(pattern: str) -> bool:
        return re.search(rf"(?:{pattern})$", left) is not None

    def precedes(pattern: str) -> bool:
        return re.match(rf"{_SPACING}(?:{pattern})", after) is not None

    if follows(r"[\^_]") and in_maths:
        return False
    if _RAISES.match(after) or (in_maths and precedes("[!']")):
        return not is_whole
    if not in_maths:
        is_operand = re.search(r"[0-9)\ue011] ?[-+−*×·/^] ?$", before) is not None
        return (is_operand and (is_negative or is_sum)) or (is_sum and re.match(r" ?[*×·/] ?[0-9(]", after) is not None)
    if follows(_OVER):
        return is_negative or is_product or outline.startswith("\\frac")
    follows_a_number = follows(r"[0-9\ue011]|[\^_]\{[^{}]*\}")
    follows_a_factor = follows_a_number or follows(rf"(?<![\\A-Za-z])[A-Za-z]+|[)\]]|{_LETTER_COMMAND}|{_FUNCTION}")
    if follows_a_number and not follows(r"\}") and re.match(r"[0-9.]|\\frac", outline):
        return True
    if follows_a_factor or follows(rf"{_TIMES}|[-−]|\\pm|\\mp"):
        return is_negative or is_sum or precedes("[0-9]")
    if follows(r"\+") and is_negative:
        return True
    return precedes("[0-9]") or (is_sum and precedes(rf"{_TIMES}|{_OVER}|[A-Za-z(\ue010]|{_FACTOR_COMMAND}"))
