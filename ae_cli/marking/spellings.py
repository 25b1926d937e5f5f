"""The ways in which students write a value, each turned into the formula language."""

import re
import unicodedata
from collections.abc import Callable, Collection

from ae_cli.formula.parser import SUPERSCRIPTS
from ae_cli.render.maths.symbols import COMMANDS

FUNCTIONS = "sqrt|exp|ln|log2|log10|log|sin|cos|tanh|tan|atan|sigmoid|relu|abs|floor|ceil|erf"
TRANSPOSED = "ᵀ"
_BARE_FUNCTION = rf"(?i)\b({FUNCTIONS})(?: +|(?<=sqrt)|(?<=ln))"
_SPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # Words round the value.
    (r"(?i)\b(?:about|approx(?:imately)?)\b\.?| (?:nats?|bits?|slots?|parameters)\.?$|(?<=[0-9]) ?: ?1$", ""),
    (r",? and ", ", "),
    (r"<([^<>]*,[^<>]*)>", r"(\1)"),
    (r"(?<=10)[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda m: f"^({m[0].translate(SUPERSCRIPTS)})"),
    (r"(?<=[0-9]) ?[xX] ?(?=10 ?\^)", "*"),
    (r"[{⟨]", "("),
    (r"[}⟩]", ")"),
    # Names, functions without brackets, transposes, rows side by side, and closing punctuation.
    (r"(?i)\b(?:infinity|infinite|infty|oo)\b", "inf"),
    (_BARE_FUNCTION + r"([0-9]*\.?[0-9]+)", r"\1(\2)"),
    (r"(?<=[)\]]) ?(?:\^ ?[Tt⊤]|\^ ?\([Tt⊤]\)|ᵀ|\.?'|′|\.?T)(?!\w)", TRANSPOSED),
    (r"([,;][^()\[\]]*[)\]]ᵀ?) *(?=[(\[][^()\[\]]*[,;])", r"\1, "),
    (r"(?<!\.)\.$|[,;]$", ""),
    # A power of ten keeps the figures that stand before it, so it is one number and not a product.
    (
        r"(?<![0-9./^])(?<![/^][ -])(?<![/^] -)"
        r"([0-9]*\.?[0-9]+) ?[*×·⋅] ?10 ?(?:\^ ?\(([-+]?[0-9]+)\)|\^ ?([-+]?[0-9]+)(?![0-9.^]))",
        r"\1e\2\3",
    ),
]
# As Chinese and Japanese keyboards type them. Unicode's own folding would also turn x² into x2.
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20}
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_LABEL = re.compile(r"(?:^|(?<=[,;\s]))([^\W\d]\w*) *[=≈]")
_VULGAR = re.compile("([0-9]*) ?([¼-¾⅐-⅞])")
_MIXED = re.compile(r"(?<![\w./^])(?<![/^] )([0-9]+) ([0-9]+/[0-9]+)(?![0-9./^])")
_RAISED_POINT = re.compile(r"(?<![0-9.·^/])([0-9]+)·([0-9]+)(?![0-9.·^⁰¹²³⁴-⁹⁻/])")
_LOGARITHM = re.compile(r"(?i)(?<![^\W\d])(?<![a-z]\.)log(?: ?_ ?\(?(2|10|e)\)?|(₂|₁₀|ₑ)|(?!2|10|[^\W\d]))")


def in_plain_signs(text: str, log_base: str) -> str:
    """Before any word is taken for an idle one."""

    def logarithm(match: re.Match[str]) -> str:
        base = unicodedata.normalize("NFKC", match[1] or match[2] or log_base).lower()
        return " ln " if base == "e" else f" log{base} "

    def fraction(match: re.Match[str]) -> str:
        ratio = unicodedata.normalize("NFKC", match[2]).replace("⁄", "/")
        return f"({match[1]}+{ratio})" if match[1] else match[0].replace(match[2], f"({ratio})")

    text = re.sub("[−–‐‑‒]", "-", text).replace("⁄", "/").replace("∕", "/")
    text = re.sub(r"(?i) ?\bper ?cent\b|(?<=[0-9]) %", "%", _VULGAR.sub(fraction, text))
    text = re.sub(r"\b(?:np|numpy|math|torch)\.(?=sqrt|exp|log|tanh|pi|e\b)", "", _LOGARITHM.sub(logarithm, text))
    return re.sub(rf" ?\b({FUNCTIONS}) +(?=\()", r" \1", text).strip()


def alternatives(text: str, is_one_number: bool) -> list[str]:
    """The text, and what else it may mean: `ln 25/14` may be ln(25/14), `2 e-1` 2e-1, and `e^-wx` exp(-wx)."""

    def where_it_is_no_product(match: re.Match[str]) -> str:
        is_decimal = match[1] in ("0", "1") or match[2][0] == "0" or len(match[2]) > 2
        return f"{match[1]}.{match[2]}" if is_decimal else match[0]

    mixed = _MIXED.sub(r"(\1+\2)", text)
    text = _RAISED_POINT.sub(where_it_is_no_product, mixed if is_one_number else text)
    reaching = re.sub(_BARE_FUNCTION + r"([0-9]*\.?[0-9]+(?: ?/ ?[0-9.]+|[^\W\d]\w*))", r"\1(\2)", text)
    joined = re.sub(r"(?<=[0-9]) +([eE]) ?([-+]?) ?(?=[0-9])|(?<=[0-9])([eE]) ([-+]?) ?(?=[0-9])", r"\1\2\3\4", text)
    rooted = re.sub(r"\^ ?(-?1 ?/ ?[0-9]+)(?![0-9.])", r"^(\1)", text)
    raised = re.sub(r"(?<=e\^)-?[0-9.]*[^\W\d]\w*", r"(\g<0>)", text)
    others = [reaching, joined, rooted, raised, _MIXED.sub(r"(\1+\2)", text), _RAISED_POINT.sub(r"\1.\2", text)]
    return list(dict.fromkeys([text, *others]))


def as_formula(text: str, symbols: Collection[str]) -> str:
    """What is left to decide is only what its commas, semicolons and spaces mean."""
    text = text.translate(FULL_WIDTH)
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text).strip()
    return _as_products(_unlabelled(text), symbols)


def _unlabelled(text: str) -> str:
    """`λ1 = 4, λ2 = 1` as a list. In another order, or under other names, the labels may mean more than that."""
    labels = [label.translate(_SUBSCRIPTS).replace("_", "") for label in _LABEL.findall(text)]
    if len(labels) < 2:
        return text
    numbered = [f"{labels[0][:-1]}{at + 1}" for at in range(len(labels))]
    is_in_order = labels in (numbered, [*"xyz"][: len(labels)]) or (len(set(labels)) == 1 and "," in text)
    return _LABEL.sub(" ", text) if is_in_order else text


def _as_products(text: str, symbols: Collection[str]) -> str:
    """`2λwx^2(1 - w)` with its stars, where a run of letters can only be symbols side by side."""
    if not symbols:
        return text
    spellings = {spelling: name for name in symbols for spelling in _spellings_of(name)}
    spellings |= {name: name for name in symbols}
    one = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))

    def split(run: re.Match[str]) -> str:
        found = re.findall(f"{one}|(?:{FUNCTIONS})$", run[0].translate(_SUBSCRIPTS))
        is_whole = "".join(found) == run[0].translate(_SUBSCRIPTS) and not re.fullmatch(FUNCTIONS, run[0])
        return " ".join(spellings.get(each, each) for each in found) if is_whole else run[0]

    return re.sub(r"(?<!e)(\^[0-9]+) *(?=[^\W\d]|\()", r"\1*", re.sub(r"[^\W\d²³][^\W²³]*", split, text))


def _spellings_of(name: str) -> list[str]:
    """As the worksheet prints it: `lambda_1` is λ₁."""
    stem, _, script = re.sub(r"_?([0-9]+)$", r"_\1", name).partition("_")
    letters = [COMMANDS[each].char for each in (stem, f"var{stem}") if each in COMMANDS]
    gaps = ("", "_") if script else ("",)
    return [f"{each}{gap}{script}" for each in (stem, *letters) for gap in gaps]
