"""Every link of arithmetic on a page."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ae_cli.numeric import forms
from ae_cli.numeric.precision import proved
from ae_cli.proofreading.chains import Formula, Side, chains_in, formulas_in, may_have_a_link, undressed
from ae_cli.proofreading.links import Link, Verdict, link_between
from ae_cli.proofreading.pages import Page
from ae_cli.proofreading.readings import Readings, readings_of
from ae_cli.render.maths.macros import Macros
from ae_cli.support.errors import InputError, PastLimit, Place
from ae_cli.support.text import printable

_COMMAND = re.compile(r"\\[A-Za-z]+")
_OTHER_ARITHMETICS = {
    r"\bmodulo\b|\\(?:mathbb\s*\{?)?[ZF]\}?_\{?[0-9p]|\bGF\(": "[0-9]{1,2}",
    r"\b[Bb]inary\b|\b[Bb]oolean\b": "[01.]+",
}
"""What a page says where 1 + 1 may be 0, 1 or 10, and the numbers of such sums."""
_LONGEST_QUOTED = 60


@dataclass
class Proof:
    """What proofreading found."""

    links: int = 0
    passed_over: int = 0
    decimals: int = 0
    failures: list[tuple[Place, str]] = field(default_factory=list)
    warnings: list[tuple[Place, str]] = field(default_factory=list)


class Result(NamedTuple):
    """A side that a true link ends in, and where its formula starts."""

    offset: int
    latex: str


def _quoted(side: Side) -> str:
    text = " ".join(printable(side.latex).split()).removeprefix("{}").rstrip(" .").strip()
    return text if len(text) <= _LONGEST_QUOTED else f"{text[: _LONGEST_QUOTED - 3]}..."


class Arithmetic:
    def __init__(self, page: Page, macros: Macros, proof: Proof) -> None:
        self._page, self._macros, self._proof = page, macros, proof
        self._endless: set[str] = set()
        self.results: list[Result] = []

    def read(self) -> None:
        with forms.left_out():
            for formula in formulas_in(self._page.text, self._macros):
                if may_have_a_link(formula.latex):
                    latex = undressed(self._expanded(formula.latex))
                    for chain in chains_in(formula._replace(latex=latex)):
                        self._chain(chain, formula._replace(latex=latex))

    @cached_property
    def _other_numerals(self) -> list[str]:
        return [numerals for topic, numerals in _OTHER_ARITHMETICS.items() if re.search(topic, self._page.text)]

    def _may_hold(self, link: Link) -> bool:
        return any(map(link.has_only, self._other_numerals))

    def _expanded(self, latex: str) -> str:
        """A macro that cannot be expanded stays an unknown command, and is not tried again."""
        used = self._macros.by_name.keys() & _COMMAND.findall(latex)
        if not used or used & self._endless:
            return latex
        try:
            return self._macros.expanded(latex)
        except PastLimit:
            self._endless |= used
        except InputError:
            pass
        return latex

    def _chain(self, chain: list[Side], formula: Formula) -> None:
        """A side with letters is stepped over. After a false link, the next side may agree with either of its ends."""
        before: list[tuple[Side, Readings]] = []
        is_about, checked = False, 0
        for side in chain:
            is_about |= side.is_about
            readings = None if side.is_unclear else readings_of(side.latex)
            if side.is_unclear:
                before = []
            if not readings:
                continue
            place = self._page.place(formula.start, formula.latex.count("\n", 0, side.start))
            links = [(link, other) for other, its in before if (link := link_between(its, readings, is_about))]
            links = [each for each in links if each[0].verdict is not Verdict.false or not self._may_hold(each[0])]
            before = before[-1:]
            if links and place:
                link, other = max(links, key=lambda each: each[0].verdict)
                self._note(link, f"{_quoted(other)} {'≈' if is_about else '='} {_quoted(side)}", place)
                checked += 1
                if link.verdict is Verdict.holds:
                    self.results.append(Result(formula.start, side.latex))
            is_false = links and all(link.verdict is Verdict.false for link, _ in links)
            before, is_about = [*(before if is_false else ()), (side, readings)], False
        self._proof.links += checked
        self._proof.passed_over += len(chain) - 1 - checked

    def _note(self, link: Link, written: str, place: Place) -> None:
        if link.verdict is Verdict.holds:
            return
        try:
            complaint = proved(lambda: link.complaint)
        except PastLimit:
            complaint = "the digits of its sides cannot be given"
        if link.verdict is Verdict.false:
            self._proof.failures.append((place, f"{written} is false: {complaint}"))
        else:
            self._proof.warnings.append((place, f"{written}: {complaint}"))
