"""Which column of a response sheet, or which question of a download, answers what."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ae_cli.commands.key.author import Author
from ae_cli.commands.mark.homework import BY_HAND, question_name
from ae_cli.commands.mark.paper import Marker
from ae_cli.commands.mark.wrappings import unmarked
from ae_cli.numeric.spelling import PLACES
from ae_cli.problem.leeway import squeezed
from ae_cli.problem.questions import Item
from ae_cli.render.markup import as_plain_text
from ae_cli.render.maths.to_text import to_text
from ae_cli.support.errors import InputError, Place
from ae_cli.support.tables import Row
from ae_cli.support.text import counted, listed, quoted

_LABEL_FIRST = re.compile(r"(?is)\(?((?:q|question ?)?[a-z]{0,2}[0-9]+)[.):]\s+(.*)")
_IDLE_WORDS = frozenset("a an and the that this of is are what find compute calculate give say name for".split())
_LONGEST_WORDING = 2_000


class Column(NamedTuple):
    """Where a question's answers are, and its marks by hand. `name` is unique in the homework."""

    name: str
    answer: int | None
    by_hand: int | None


def _spellings(marker: Marker, item: Item) -> tuple[list[str], list[str]]:
    """The headings for a question that name its problem, and those that do not."""
    problem, label = marker.solution.problem, item.label
    bare = [item.address, label, f"q{label}", f"question{label}", f"{label}.", f"({label})"]
    stem = Path(problem.variant.source).stem if problem.variant else problem.path.stem
    named = [f"{name}{gap}{each}" for name in (problem.id, stem) for gap in (":", ".", "/", "-", "") for each in bare]
    return [*map(squeezed, named)], [*map(squeezed, bare)]


def match_columns(markers: Sequence[Marker], header: Row) -> list[Column]:
    """A column for each question of each problem in turn. Letter case is free unless it tells two questions apart."""
    several = len(markers) > 1
    names = [question_name(marker, item, several) for marker in markers for item in marker.items]
    spellings = [_spellings(marker, item) for marker in markers for item in marker.items]
    lookups: list[dict[str, set[int]]] = [{}, {}]
    for at, (named, bare) in enumerate(spellings):
        for spelling in (*named, *bare):
            lookups[0].setdefault(spelling, set()).add(at)
            lookups[1].setdefault(spelling.casefold(), set()).add(at)
    found: dict[tuple[int, bool], int] = {}
    for column, cell in enumerate(header.cells):
        title, by_hand = re.subn(rf"(?i){re.escape(BY_HAND)}$", "", squeezed(cell))
        meant = sorted(lookups[0].get(title) or lookups[1].get(title.casefold(), set()))
        if len(meant) > 1:
            options = " or ".join(f"`{names[at]}`" for at in meant[:3])
            raise InputError(f"the column {quoted(cell)} could be {options}", header.place, hint="call it one of those")
        if meant and found.setdefault((meant[0], bool(by_hand)), column) != column:
            raise InputError(f"two columns are for `{names[meant[0]]}`", header.place, hint="remove one")
    return [Column(name, found.get((at, False)), found.get((at, True))) for at, name in enumerate(names)]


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

    def __init__(self, markers: Sequence[Marker]) -> None:
        self.markers = markers
        self.names = [question_name(marker, item, len(markers) > 1) for marker in markers for item in marker.items]
        self._words = dict(zip(self.names, (words for marker in markers for words in _wordings(marker)), strict=True))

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
        columns = {each.name: each.answer for each in match_columns(self.markers, Row(place, [*labels]))}
        if any(columns[name] not in (None, each.position) for name, each in found.items()):
            return
        for name, at in columns.items():
            if at is not None and at not in taken and name not in found:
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
