"""The LaTeX symbols that may be used, by how they are spaced."""

from typing import NamedTuple


class Symbol(NamedTuple):
    char: str
    role: str
    """`letter`, `number`, `plain`, `binary`, `relation`, `open`, `close`, `comma` or `large`."""
    command: str = ""


_TABLE = {
    "letter": "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ "
    "lambda λ mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ "
    "psi ψ omega ω ell ℓ varkappa ϰ imath 𝚤 jmath 𝚥 hbar ℏ",
    "plain": "Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω infty ∞ partial ∂ "
    "nabla ∇ top ⊤ intercal ⊺ bot ⊥ forall ∀ exists ∃ emptyset ∅ varnothing ∅ neg ¬ angle ∠ triangle △ prime ′ "
    "ldots … dots … cdots ⋯ vdots ⋮ ddots ⋱ dagger † square □ checkmark ✓ surd √ Vert ‖ | ‖ vert | backslash \\ "
    "Re ℜ Im ℑ aleph ℵ nexists ∄ complement ∁ triangledown ▽ blacksquare ■ bigstar ★ ddagger ‡ sharp ♯ flat ♭ "
    "% % # # & & _ _ $ $",
    "binary": "cdot ⋅ times × div ÷ pm ± mp ∓ odot ⊙ otimes ⊗ oplus ⊕ oslash ⊘ circ ∘ ast ∗ star ⋆ bullet ∙ cup ∪ "
    "cap ∩ setminus ∖ wedge ∧ land ∧ vee ∨ lor ∨ ominus ⊖ circledast ⊛ boxplus ⊞ diamond ⋄ sqcup ⊔ uplus ⊎",
    "relation": "le ≤ leq ≤ ge ≥ geq ≥ leqslant ⩽ geqslant ⩾ ne ≠ neq ≠ approx ≈ sim ∼ simeq ≃ cong ≅ equiv ≡ "
    "propto ∝ ll ≪ gg ≫ in ∈ notin ∉ ni ∋ subset ⊂ subseteq ⊆ supset ⊃ supseteq ⊇ perp ⟂ parallel ∥ mid ∣ "
    "prec ≺ succ ≻ preceq ⪯ succeq ⪰ triangleq ≜ to → rightarrow → leftarrow ← gets ← leftrightarrow ↔ mapsto ↦ "
    "Rightarrow ⇒ Leftarrow ⇐ Leftrightarrow ⇔ longrightarrow ⟶ longleftarrow ⟵ "
    "longmapsto ⟼ implies ⟹ Longrightarrow ⟹ iff ⟺ "
    "doteq ≐ lesssim ≲ gtrsim ≳ uparrow ↑ downarrow ↓ therefore ∴ because ∵ "
    "Longleftarrow ⟸ impliedby ⟸ Longleftrightarrow ⟺ longleftrightarrow ⟷ hookrightarrow ↪ rightsquigarrow ⇝ "
    "leadsto ⇝ nearrow ↗ searrow ↘ rightleftharpoons ⇌ asymp ≍ approxeq ≊ gtrless ≷ lessgtr ≶ models ⊨ vdash ⊢ "
    "subsetneq ⊊ supsetneq ⊋ nsubseteq ⊈ nleq ≰ ngeq ≱ nless ≮ ngtr ≯ nsim ≁ ncong ≇ nmid ∤ nparallel ∦",
    "open": "{ { lbrace { langle ⟨ lceil ⌈ lfloor ⌊ lVert ‖ lvert |",
    "close": "} } rbrace } rangle ⟩ rceil ⌉ rfloor ⌋ rVert ‖ rvert |",
    "large": "sum ∑ prod ∏ int ∫ iint ∬ iiint ∭ oint ∮ bigcup ⋃ bigcap ⋂ bigvee ⋁ bigwedge ⋀ bigoplus ⨁ bigotimes ⨂ "
    "bigodot ⨀ coprod ∐",
}
COMMANDS = {
    command: Symbol(char, role, command)
    for role, words in _TABLE.items()
    for command, char in zip(words.split()[::2], words.split()[1::2], strict=True)
}
_TYPED = {"binary": "+−∗", "relation": "=<>:", "open": "([", "close": ")]", "comma": ",;", "plain": "/.!?@"}
CHARACTERS = {symbol.char: symbol for symbol in reversed(COMMANDS.values())}
CHARACTERS |= {char: Symbol(char, role) for role, chars in _TYPED.items() for char in chars}
CHARACTERS |= {"-": CHARACTERS["−"], "*": COMMANDS["ast"], "∗": COMMANDS["ast"], "·": COMMANDS["cdot"]}
COMMANDS |= {"lt": CHARACTERS["<"], "gt": CHARACTERS[">"], "colon": CHARACTERS[":"]}
COMMANDS |= {"lbrack": CHARACTERS["["], "rbrack": CHARACTERS["]"]}

OPERATORS = frozenset(
    "arccos arcsin arctan arg cos cosh cot coth csc deg dim exp ker lg ln log sec sin sinh tan tanh".split()
)
OPERATORS_WITH_LIMITS = frozenset("det gcd inf lim liminf limsup max min sup Pr".split())
SPACES = {",": 0.17, ":": 0.22, ";": 0.28, " ": 0.33, "!": -0.17, "enspace": 0.5, "quad": 1.0, "qquad": 2.0}


class Mark(NamedTuple):
    """An accent, line or brace: its character, its combining form, and Typst's name for it."""

    char: str
    combining: str
    typst: str
    is_under: bool = False


MARKS = {
    "hat": Mark("ˆ", "\u0302", "hat"),
    "widehat": Mark("^", "\u0302", "hat"),
    "tilde": Mark("˜", "\u0303", "tilde"),
    "widetilde": Mark("~", "\u0303", "tilde"),
    "bar": Mark("‾", "\u0304", "macron"),
    "check": Mark("ˇ", "\u030c", "caron"),
    "breve": Mark("˘", "\u0306", "breve"),
    "acute": Mark("´", "\u0301", "acute"),
    "grave": Mark("`", "\u0300", "grave"),
    "mathring": Mark("˚", "\u030a", "circle"),
    "overleftarrow": Mark("←", "\u20d6", "arrow.l"),
    "dot": Mark("˙", "\u0307", "dot"),
    "ddot": Mark("¨", "\u0308", "dot.double"),
    "vec": Mark("→", "\u20d7", "arrow"),
    "overline": Mark("‾", "\u0304", "overline"),
    "overbrace": Mark("⏞", "", "overbrace"),
    "underline": Mark("_", "", "underline", is_under=True),
    "underbrace": Mark("⏟", "", "underbrace", is_under=True),
}
# Each font's name in Unicode's mathematical alphabets, and in Typst.
FONTS = {
    "mathrm": ("", "upright({})"),
    "mathit": ("ITALIC", "italic({})"),
    "mathbf": ("BOLD", "upright(bold({}))"),
    "boldsymbol": ("BOLD ITALIC", "bold({})"),
    "mathbb": ("DOUBLE-STRUCK", "bb({})"),
    "mathcal": ("SCRIPT", "cal({})"),
    "mathsf": ("SANS-SERIF", "upright(sans({}))"),
    "mathfrak": ("FRAKTUR", "frak({})"),
    "mathtt": ("MONOSPACE", "mono({})"),
}
# Each environment's fences, and how its columns are aligned, over and over.
ENVIRONMENTS = {
    "matrix": ("", "", "c"),
    "smallmatrix": ("", "", "c"),
    "pmatrix": ("(", ")", "c"),
    "bmatrix": ("[", "]", "c"),
    "Bmatrix": ("{", "}", "c"),
    "vmatrix": ("|", "|", "c"),
    "Vmatrix": ("‖", "‖", "c"),
    "cases": ("{", "", "l"),
    "array": ("", "", "c"),
    "aligned": ("", "", "rl"),
    "gathered": ("", "", "c"),
}
