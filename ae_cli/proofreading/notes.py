"""Proofreading a file of notes with all that it inputs, or a problem's own text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ae_cli.problem.course import course_of
from ae_cli.problem.discover import SUFFIXES
from ae_cli.problem.load import load
from ae_cli.problem.places import confined
from ae_cli.problem.settings import macros_in
from ae_cli.problem.slots import SLOT, Prose
from ae_cli.problem.solution import Solution
from ae_cli.proofreading.accounts import Accounts
from ae_cli.proofreading.arithmetic import Arithmetic, Proof
from ae_cli.proofreading.decimals import decimals_in
from ae_cli.proofreading.pages import END, IGNORE, Page, blanked, read_page
from ae_cli.render.maths.macros import gathered
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.text import quoted

_INPUT = re.compile(
    r"\\(?:(?P<package>usepackage)(?:\[[^\]\n]*\])?|input|include|subfile)\s*\{(?P<name>[^{}\n#\\]{1,500})\}"
    r"|\\(?:sub)?import\s*\{(?P<folder>[^{}\n#\\]{0,500})\}\s*\{(?P<file>[^{}\n#\\]{1,500})\}"
    r"|\\input +(?P<bare>[\w./-]+)"
)
_DRAWING = re.compile(r"\.(?:tikz|pgf|pdf_t|pdf_tex|pstex_t)$")


def _input_file(name: str, suffix: str, page: Page, main: Path) -> Path:
    """TeX looks beside the main file, and `\\import` beside the one that has it."""
    with suppress(InputError):
        return confined(name, Place(str(main)), "a file of notes", (suffix,))
    return confined(name, Place(page.start.file), "a file of notes", (suffix,))


def _pages(main: Path, proof: Proof) -> list[Page]:
    """With a warning for each input that cannot be read, unless it is a package or a drawing."""
    pages, seen = [read_page(main)], {main.resolve()}
    for page in pages:
        for match in _INPUT.finditer(page.text) if page.is_tex else ():
            suffix = ".sty" if match["package"] else ".tex"
            typed = (match["name"] or match["bare"] or str(Path(match["folder"], match["file"]))).strip()
            try:
                path = _input_file(typed.removesuffix(suffix) + suffix, suffix, page, main)
                if path.resolve() not in seen:
                    seen.add(path.resolve())
                    limits.INPUTS.enforce(len(seen))
                    pages.append(read_page(path))
            except InputError as error:
                is_notes = not match["package"] and not page.start.file.endswith(".sty") and not _DRAWING.search(typed)
                if is_notes and (place := page.place(match.start())):
                    proof.warnings.append((place, f"{quoted(typed)} is not checked: {error.cause}"))
    return pages


def _stretches(page: Page, whole: Path | None) -> Iterator[tuple[int, int, Path]]:
    """Each part of the page that is about a problem."""
    start, problem = 0, whole
    for offset, said in (*page.markers, (len(page.text), END)):
        if said != IGNORE:
            if problem:
                yield start, offset, problem
            place = page.place(offset) or page.start
            start, problem = offset, whole if said == END else confined(said, place, "a problem file", SUFFIXES)


def _unaccounted(
    page: Page, read: Arithmetic, span: tuple[int, int], accounts: Accounts, proof: Proof
) -> Iterator[tuple[Place, str]]:
    """A false link has been reported on its line already."""
    sides = [each.latex for each in read.results if span[0] <= each.offset < span[1]]
    results = {digits.text for latex in sides for _, ways in decimals_in(latex, 0, len(latex)) for digits in ways}
    reported = {place for place, _ in proof.failures}
    for offset, ways in decimals_in(page.text, *span):
        if (place := page.place(offset)) and ways and place not in reported:
            proof.decimals += 1
            if not any(digits.text in results or accounts.has(digits) for digits in ways):
                yield place, accounts.complaint(ways[0])


def proofread(path: Path, problem: Path | None = None) -> Proof:
    """`problem` is what the whole of it is about, if anything."""
    proof = Proof()
    pages, course = _pages(path, proof), course_of(path)
    macros = gathered([page.text for page in pages], macros_in([course.settings] if course else []))

    @cache
    def accounts(file: Path) -> Accounts:
        with blaming(Place(str(file))):
            return Accounts(Solution(load(file)))

    for page in (each for each in pages if not each.start.file.endswith(".sty")):
        (read := Arithmetic(page, macros, proof)).read()
        for start, end, file in _stretches(page, problem):
            proof.failures += list(_unaccounted(page, read, (start, end), accounts(file), proof))
    failing = {place for place, _ in proof.failures}
    proof.failures.sort(key=lambda each: each[0])
    proof.warnings = [each for each in proof.warnings if each[0] not in failing]
    return proof


def proofread_its_text(solution: Solution, texts: Sequence[tuple[Prose, bool]]) -> Proof:
    """Each text comes with whether a decimal in it must be accounted for. A slot reads as a letter."""
    proof, accounts = Proof(), Accounts(solution)
    for prose, is_strict in texts:
        page = Page(SLOT.sub(lambda slot: "x" + blanked(slot[0][1:]), prose.text), prose.place)
        (read := Arithmetic(page, solution.problem.macros, proof)).read()
        found = list(_unaccounted(page, read, (0, len(page.text)), accounts, proof))
        (proof.failures if is_strict else proof.warnings).extend(found)
    return proof
