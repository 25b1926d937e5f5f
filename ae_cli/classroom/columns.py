"""Which column of a response sheet, or which question of a download, answers what."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ae_cli.classroom.homework import Homework
from ae_cli.classroom.record import BY_HAND, FOR_COMMENTS
from ae_cli.classroom.seal import Asked
from ae_cli.explain.author import Author
from ae_cli.marking.paper import Marker
from ae_cli.marking.wrappings import unmarked
from ae_cli.numeric.spelling import PLACES
from ae_cli.problem.leeway import squeezed
from ae_cli.problem.questions import worksheet_questions
from ae_cli.problem.solution import Solution
from ae_cli.render.markup import as_plain_text
from ae_cli.render.maths.to_text import to_text
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import Row
from ae_cli.support.text import counted, elided_words, listed, quoted

_LABEL_FIRST = re.compile(r"(?is)\(?((?:q|question ?)?[a-z]{0,2}[0-9]+)[.):]\s+(.*)")
_IDLE_WORDS = frozenset("a an and the that this of is are what find compute calculate give say name for".split())
_LONGEST_WORDING = 2_000


def _spellings(asked: Asked, stem: str) -> list[str]:
    """The headings for a question, with and without its problem."""
    label = asked.label
    bare = [asked.address, *asked.formerly, label, f"q{label}", f"question{label}", f"{label}.", f"({label})"]
    named = [
        f"{name}{gap}{each}" for name in (asked.problem, stem) for gap in (":", ".", "/", "-", "") for each in bare
    ]
    return [*map(squeezed, (*named, *bare))]


def _stems(homework: Homework) -> dict[str, str]:
    problems = (marker.solution.problem for marker in homework.models)
    return {each.id: Path(each.variant.source).stem if each.variant else each.path.stem for each in problems}


def _matched(questions: Sequence[Asked], stems: Mapping[str, str], header: Row) -> dict[int, str]:
    exactly, in_any_case = dict[str, dict[str, None]](), dict[str, dict[str, None]]()
    for asked in questions:
        for spelling in _spellings(asked, stems[asked.problem]):
            exactly.setdefault(spelling, {})[asked.name] = None
            in_any_case.setdefault(spelling.casefold(), {})[asked.name] = None
    found: dict[int, str] = {}
    for at, cell in enumerate(header.cells):
        end = next((each for each in (BY_HAND, FOR_COMMENTS) if squeezed(cell).casefold().endswith(each)), "")
        title = squeezed(cell)[: -len(end) or None]
        meant = [*(exactly.get(title) or in_any_case.get(title.casefold(), {}))]
        if len(meant) > 1:
            options = " or ".join(f"`{name}`" for name in meant[:3])
            raise InputError(f"the column {quoted(cell)} could be {options}", header.place, hint="call it one of those")
        if meant and meant[0] + end in found.values():
            raise InputError(f"two columns are for `{meant[0]}`", header.place, hint="remove one")
        if meant:
            found[at] = meant[0] + end
    return found


def match_columns(homework: Homework, header: Row) -> dict[int, str]:
    """By position, the column of the marks file for each that has a question's answers, marks or comments.

    Letter case is free unless it tells two questions apart.
    """
    return _matched(homework.asked, _stems(homework), header)


def label_notices(homework: Homework, header: Row) -> list[str]:
    """A problem with no variants knows its first labels only from the marks file, and may have been reprinted."""
    afresh = []
    for problem in homework.common.values():
        if homework.marker(problem).solution.problem.labels:
            items = worksheet_questions(Solution(problem))
            afresh += [
                Asked(homework.name(problem.id, each.address), problem.id, each.address, each.label) for each in items
            ]
    issued, now = match_columns(homework, header), _matched(afresh, _stems(homework), header)
    moved = [at for at in now if issued.get(at) != now[at]]
    if not moved:
        return []
    fits_today = set(now.values()) >= {each.name for each in afresh}
    if fits_today and not set(issued.values()) >= {each.name for each in homework.asked}:
        cause = f"the questions have changed since the first marks, so {quoted(header.cell(moved[0]))} is unclear"
        raise InputError(cause, header.place, f"call each column by its question's address, such as `{now[moved[0]]}`")
    meanings = [f"{quoted(header.cell(at))} is {issued[at]}" for at in moved if at in issued]
    return [f"Labels mean what they did when the class was first marked: {listed(elided_words(meanings, 4))}."]


def _words(text: str) -> frozenset[str]:
    plain = unmarked(text[:_LONGEST_WORDING]).casefold()
    return frozenset(re.findall(r"[a-z]+|[0-9]+|[^\W\d_]+", plain)) - _IDLE_WORDS


def _wordings(marker: Marker) -> list[frozenset[str]]:
    author = Author(marker.solution, PLACES, for_students=True)
    questions = map(author.question, marker.items)
    return [_words(" ".join([as_plain_text(each.lead[1:]), *map(to_text, each.pieces)])) for each in questions]


class Pairing(NamedTuple):
    """A question, the position of its answer among a student's, and how that is known."""

    name: str
    position: int
    by: str


class Matcher:
    """Pairs the questions of a download, as the instructor worded them there, with those of the homework."""

    def __init__(self, homework: Homework) -> None:
        self.homework, self.names = homework, list(homework.worths)
        self._words = dict(
            zip(self.names, (words for marker in homework.models for words in _wordings(marker)), strict=True)
        )

    def pairings(self, wordings: Sequence[str], place: Place) -> list[Pairing]:
        labelled = [_LABEL_FIRST.fullmatch(each) for each in wordings]
        found: dict[str, Pairing] = {}
        self._by_label(wordings, place, found)
        self._by_wording([each[2] if each else text for each, text in zip(labelled, wordings, strict=True)], found)
        self._by_label([each[1] if each else "" for each in labelled], place, found)
        self._by_position(len(wordings), place, found)
        return [found[name] for name in self.names]

    def _by_label(self, labels: Sequence[str], place: Place, found: dict[str, Pairing]) -> None:
        taken = {each.position for each in found.values()}
        # A number in a form need not be the worksheet's, so it counts only where the wording bears the others out.
        columns = {
            name: at for at, name in match_columns(self.homework, Row(place, [*labels])).items() if name in self.names
        }
        if any(columns.get(name) not in (None, each.position) for name, each in found.items()):
            return
        for name, at in columns.items():
            if at not in taken and name not in found:
                found[name] = Pairing(name, at, "label")

    def _by_wording(self, wordings: Sequence[str], found: dict[str, Pairing]) -> None:
        """The same words first; then some of one question's words, that no other has all of; then of those left."""
        for fits in (frozenset.__eq__, frozenset.__le__, frozenset.__le__):
            taken = {each.position for each in found.values()}
            options = {
                at: [name for name, ours in self._words.items() if name not in found and fits(theirs, ours)]
                for at, theirs in enumerate(map(_words, wordings))
                if theirs and at not in taken
            }
            for at, names in options.items():
                if len(names) == 1 and list(options.values()).count(names) == 1:
                    found[names[0]] = Pairing(names[0], at, "wording")

    def _by_position(self, count: int, place: Place, found: dict[str, Pairing]) -> None:
        lacking = [name for name in self.names if name not in found]
        free = sorted(set(range(count)) - {each.position for each in found.values()})
        is_in_order = all(each.position == self.names.index(name) for name, each in found.items())
        if lacking and (count != len(self.names) or not (is_in_order or len(lacking) == 1)):
            sizes = f"this has {counted(count, 'question')} and the homework {len(self.names)}"
            raise InputError(
                f"{sizes}, and nothing says which is {listed([*map(quoted, lacking[:5])], 'or')}",
                place,
                hint="start each question with its label on the worksheet, as in `2. Find…`, and download its text",
            )
        found |= {name: Pairing(name, at, "position") for name, at in zip(lacking, free, strict=False)}
