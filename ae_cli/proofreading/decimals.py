"""The decimals on a page, less those that are references, versions or lengths."""

import re
from collections.abc import Iterator

from ae_cli.formula.literals import read_digits
from ae_cli.formula.syntax import Digits

_NAMED = (
    "section|chapter|figure|fig|table|equation|eq|eqn|exercise|problem|example|theorem|lemma|proposition|corollary"
    "|definition|algorithm|appendix|page|version|slide|lecture|question|remark|part|sec|ch"
    "|python|pytorch|keras|tensorflow|numpy"
)
_DECIMAL = re.compile(
    r"\\(?:label|[a-z]*ref|cite[a-z]*|includegraphics|[hv]space|url|href|input|rule|scalebox|setlength|color)\b\*?"
    r"(?:\[[^\]\n]{0,200}\])?\{[^{}\n]{0,200}\}|\]\([^)\n]{0,500}\)|https?://\S+|<[a-z][^<>\n]{0,500}>|\{[#.][^{}\n]{0,200}\}"
    r"|\\(?:renewcommand|definecolor|setlength|addtolength|geometry|linespread)\b.*|(?i:arxiv|doi)[:\s]*\S+"
    rf"|(?i:\b(?:{_NAMED})s?\.?|§|\\S\b)[\s~]*\(?[0-9.]+(?:\)?(?:,|\s+and|\s+to|–|--)[\s~]*\(?[0-9]+\.[0-9]+)*"
    r"|(?m:^[ \t]*#+[ \t]*[0-9.]+)|(?<![\w$\\})\]^=])\([1-9][0-9]?\.[0-9]{1,3}\)(?![$^])"
    r"|(?<![0-9.])(?<![A-Za-z]\.)(?P<decimal>(?:[0-9]{1,3}(?:\{,\}[0-9]{3})+|[0-9]{1,40})?\.[0-9]{1,200}+"
    r"|[0-9]{1,40}\{,\}(?![0-9]{3}\b)[0-9]{1,200}+)(?!\.[0-9A-Za-z])"
    r"(?!\s*(?:pt|em|ex|[cm]m|mu|px|marks?|pts|minutes|hours)\b|in\b|\s*in\s*[]},]|\s*\\[a-z]*(?:width|height|skip))"
    r"(?P<cut>\s*(?:\.\.\.|…|\\[lc]?dots))?(?P<percent>(?:\\,|[\s$])*\\?%)?"
    r"(?:[eE](?P<power>[-+]?[0-9]{1,3})|\s*(?:\\times|\\cdot|×)\s*10\^\{?(?P<raised>[-+]?[0-9]{1,3}))?"
)


def decimals_in(text: str, start: int, end: int) -> Iterator[tuple[int, list[Digits]]]:
    """Each after its offset, with the ways to read it: a percentage may be a share or a plain number."""
    for match in _DECIMAL.finditer(text, start, end):
        if match["decimal"] and not _ends_a_name(text, match.start()):
            comma = "" if "." in match["decimal"] else "."  # It parts thousands, or is itself the point.
            typed = match["decimal"].replace("{,}", comma) + ("..." if match["cut"] else "")
            power = match["power"] or match["raised"]
            typed += f"e{power}" if power else ""
            spellings = [f"{typed}%", typed] if match["percent"] else [typed]
            yield match.start(), [*filter(None, map(read_digits, spellings))]


def _ends_a_name(text: str, offset: int) -> bool:
    """As in v1.5, and not in \\approx1.5."""
    before = re.search(r"\\?[A-Za-z_]+$", text[max(offset - 20, 0) : offset])
    return bool(before and not before[0].startswith("\\"))
