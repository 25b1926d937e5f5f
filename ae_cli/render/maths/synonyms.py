"""The commands that are read as another one, or passed over."""

import re


def _pairs(words: str) -> dict[str, str]:
    return dict(zip(words.split()[::2], words.split()[1::2], strict=True))


TEXTS = dict.fromkeys(("text", "textrm", "textnormal", "textup", "textsc", "mbox", "hbox", "texttt"), "text")
TEXTS |= _pairs("textbf textbf  textit textit  emph textit  textsl textit  textsf textsf")
SWITCHES = _pairs("rm mathrm  bf mathbf  it mathit  sf mathsf  tt mathtt  cal mathcal")
OTHER_NAMES = {"\n": " "} | _pairs(
    """
    bm boldsymbol  pmb boldsymbol  bold mathbf  mathbbm mathbf  mathds mathbf  Bbb mathbb  mathscr mathcal
    mathsfit mathsf  mathnormal mathit
    cfrac dfrac  nicefrac tfrac  sfrac tfrac  dbinom binom  tbinom binom  stackrel overset  overrightarrow vec
    hphantom phantom  bcancel cancel  xcancel cancel  fbox boxed
    > :  thinspace ,  medspace :  thickspace ;  negthinspace !  enskip enspace  hfill qquad  space enspace
    dotsc dots  dotso dots  hdots dots  dotsb cdots  dotsm cdots  dotsi cdots  cdotp cdot  centerdot cdot
    vcentcolon colon  coloneq coloneqq  lnot neg  Box square  mod bmod
    """
)
OTHER_ENVIRONMENTS = dict.fromkeys(("align", "split", "flalign", "eqnarray", "alignat", "alignedat"), "aligned")
OTHER_ENVIRONMENTS |= dict.fromkeys(("gather", "equation", "displaymath", "multline", "multlined"), "gathered")
OTHER_ENVIRONMENTS |= {"dcases": "cases"}

# These only tune sizes, colours and numbering, which each format does for itself.
SIZED = re.compile(r"[bB]igg?[lrm]?|middle")
IGNORED = re.compile(
    r"(display|text|script|scriptscript)style|(no)?limits|nonumber|notag|hline|xspace|relax|mathstrut|allowbreak"
    r"|tiny|scriptsize|footnotesize|small|normalsize|large|Large|qedhere|nobreak"
)
IGNORED_WITH_AN_ARGUMENT = ("label", "vphantom", "vspace", "color")
AS_THEIR_ARGUMENT = ("ensuremath", "mathord", "mathopen", "mathclose", "smash", "mathclap", "mathllap", "mathrlap")
