"""Finding the mathematics in an author's text before Markdown reads it, which would take its marks for its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SLOT_MARK = "\ue010"
_OPERAND_END = re.compile(r"(?:[A-Za-z0-9α-ωΑ-Ω)\]²³¹⁰-₉ᵀ\u0300-\u036f‖′$\ue011]|[0-9]!|\w\|)$")
_OPERAND_START = re.compile(r"[A-Za-z0-9α-ωΑ-Ω(\[√‖$\ue010]|[-−.][0-9]|\|\w")
_START = re.compile(
    r"(?P<code>(?m:^[ >]*(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)(?:^[ >]*(?P=fence)|\Z))"
    r"|(?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n))*?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<environment>\\begin\{(?P<name>[A-Za-z]+\*?)\})|(?P<opener>\$\$|\$|\\\(|\\\[)|\\.|(?P<stars>\*+)"
    r"|(?P<script>(?<=[)\]}\ue011])_)"
)
_CLOSERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_INSIDE = re.compile(r"\\.|[{}]|\$\$?|\n\s*\n", re.DOTALL)
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")


class Found(NamedTuple):
    """`kind` is `inline` or `display` for mathematics, and `plain` for marks that are only what they look like."""

    kind: str
    start: int
    end: int
    content: str


def protected(text: str) -> Iterator[Found]:
    at, emphases = 0, list[str]()
    while match := _START.search(text, at):
        found = None
        if match["opener"]:
            found = _delimited(text, match)
        elif match["environment"] and (end := text.find(closer := rf"\end{{{match['name']}}}", match.end())) > 0:
            found = Found("display", match.start(), end + len(closer), text[match.start() : end + len(closer)])
        elif match["script"] or (match["stars"] and _is_a_product(text, match, emphases)):
            found = Found("plain", *match.span(), match[0])
        at = found.end if found else match.end()
        if found:
            yield found


def _is_a_product(text: str, stars: re.Match[str], emphases: list[str]) -> bool:
    """Stars between two operands multiply, unless they close an emphasis, as in *k*th. Keeps `emphases` up to date."""
    before, after = text[max(stars.start() - 2, 0) : stars.start()], text[stars.end() : stars.end() + 2]
    closes = bool(emphases) and emphases[-1] == stars[0] and bool(before[-1:].strip())
    is_between = bool(_OPERAND_END.search(before) and _OPERAND_START.match(after))
    if is_between and (not closes or (before[-1].isdigit() and after[0].isdigit())):
        return True
    if closes:
        emphases.pop()
    elif after[:1].strip():
        emphases.append(stars[0])
    return False


def _delimited(text: str, opener: re.Match[str]) -> Found | None:
    end = _closing(text, opener.end(), _CLOSERS[opener[0]])
    if end is None or not text[opener.end() : end].strip():
        return None
    content, after = text[opener.end() : end], end + len(opener[0])
    if opener[0] == "$" and _is_money(text[max(opener.start() - 1, 0) : opener.start()], content, text[after:][:1]):
        return None
    line = text[text.rfind("\n", 0, opener.start()) + 1 :]
    if line.lstrip().startswith(">"):
        content = re.sub(r"\n[ >]*", "\n", content)
    return Found("inline" if opener[0] in ("$", "\\(") else "display", opener.start(), after, content)


def _closing(text: str, start: int, closer: str) -> int | None:
    """A dollar sign within braces belongs to a \\text. If the braces never close, the first one will do."""
    depth, first = 0, None
    for match in _INSIDE.finditer(text, start):
        if match[0].startswith(closer):
            if depth <= 0:
                return match.start()
            first = first or match.start()
        elif match[0].isspace() and closer in ("$", "\\)"):
            break
        depth += (match[0] == "{") - (match[0] == "}")
    return first


def _is_money(before: str, content: str, after: str) -> bool:
    """Whether the first of two dollar signs is a price's, as in `$5 and $6` or `5$ for $x$`."""
    outside_braces = re.sub(r"\{[^{}]*\}", "", content)
    has_words, has_commands = bool(_WORD.search(outside_braces)), "\\" in content
    second_opens = bool(after) and (after.isalnum() or after in f"\\{{(|{SLOT_MARK}")
    second_is_price = after.isdigit() or after == SLOT_MARK
    if content[0].isdigit() or content[0] == SLOT_MARK:
        if second_is_price and not has_commands and not content.isdigit():
            return True
        if content[-1] in " \n([":
            return second_opens or has_words
        return second_opens and bool(re.search(r"[ \n]", content)) and has_words and not has_commands
    if content[0] in " \n.,;:!?)/":
        follows_a_number = before.isdigit() or before == "\ue011"
        if follows_a_number and not content.lstrip().startswith(("\\", "^", "_", "+", "=")):
            return True
        return content[-1] in " \n(" and second_opens and has_words and not has_commands
    return False
