"""The ways in which students write a value, each turned into the formula language."""

import re
from collections.abc import Callable, Sequence

from ae_cli.formula.parser import SUPERSCRIPTS
from ae_cli.render.maths.symbols import COMMANDS

FUNCTIONS = "sqrt|exp|ln|log2|log10|log|sin|cos|tanh|tan|atan|sigmoid|relu|abs"
_BARE_FUNCTION = rf"(?i)\b({FUNCTIONS})(?: +|(?<=sqrt)|(?<=ln))"
_SPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # Markup, and words round the value.
    (r"\\left|\\right|\\[,;!]|\$", ""),
    (
        r"\\begin\{[bp]?matrix\}(.*)\\end\{[bp]?matrix\}",
        lambda m: "[" + m[1].replace("\\\\", ";").replace("&", ", ") + "]",
    ),
    (r"(?i)(?<!\\)\b(?:about|approx(?:imately)?)\b\.?| (?:nats?|bits?|slots?|parameters)\.?$|(?<=[0-9]) ?: ?1$", ""),
    (r",? and ", ", "),
    (r"<([^<>]*,[^<>]*)>", r"(\1)"),
    (r"(?<=10)[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda m: f"^({m[0].translate(SUPERSCRIPTS)})"),
    # LaTeX.
    (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\cdot|\\times|(?<=[0-9]) ?[xX] ?(?=10 ?\^)", "*"),
    (r"\\approx", "≈"),
    (r"\\(?=[a-z])", " "),
    (r"[{⟨]", "("),
    (r"[}⟩]", ")"),
    # Names, functions without brackets, a transposed row, rows side by side, and closing punctuation.
    (r"(?i)\b(?:infinity|infinite|infty|oo)\b", "inf"),
    (_BARE_FUNCTION + r"([0-9]*\.?[0-9]+)", r"\1(\2)"),
    (r"(?<=[)\]]) ?(?:\^ ?\(?[Tt⊤]\)?|ᵀ|'|′)$", ""),
    (r"([,;][^()\[\]]*[)\]]) *(?=[(\[][^()\[\]]*[,;])", r"\1, "),
    (r"(?<!\.)\.$|[,;]$", ""),
    (r"[−–]", "-"),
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
_LABEL = re.compile(r"(?:^|(?<=[,; ]))([^\W\d]\w*) *[=≈]")


def alternatives(text: str) -> list[str]:
    """The text, and what else it may mean: `ln 25/14` may be ln(25/14), and `2 e-1` may be 2e-1."""
    reaching = re.sub(_BARE_FUNCTION + r"([0-9]*\.?[0-9]+(?: ?/ ?[0-9.]+|[^\W\d]\w*))", r"\1(\2)", text)
    joined = re.sub(r"(?<=[0-9]) +([eE]) ?([-+−]?) ?(?=[0-9])|(?<=[0-9])([eE]) ([-+−]?) ?(?=[0-9])", r"\1\2\3\4", text)
    mixed = re.sub(r"^([0-9]+) ([0-9]+/[0-9]+)$", r"\1 + \2", text)
    return list(dict.fromkeys([text, reaching, joined, mixed]))


def as_formula(text: str, symbols: Sequence[str]) -> str:
    """What is left to decide is only what its commas, semicolons and spaces mean."""
    text = text.translate(FULL_WIDTH)
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text).strip()
    return _as_products(_unlabelled(text), symbols)


def _unlabelled(text: str) -> str:
    """`λ1 = 4, λ2 = 1` as a list. In another order, or under other names, the labels may mean more than that."""
    labels = [label.translate(_SUBSCRIPTS).replace("_", "") for label in _LABEL.findall(text)]
    is_in_order = len(labels) > 1 and labels == [f"{labels[0][:-1]}{at + 1}" for at in range(len(labels))]
    return _LABEL.sub(" ", text) if is_in_order else text


def _as_products(text: str, symbols: Sequence[str]) -> str:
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
