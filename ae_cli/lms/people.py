"""A student, under each of the names and numbers that the systems know them by."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ae_cli.support.errors import InputError
from ae_cli.support.tables import heading
from ae_cli.support.text import elided_words, quoted

IDENTIFIERS = ("id_number", "login", "email", "canvas_id")
"""In the order that one is taken as the id."""
DETAILS = ("name", *IDENTIFIERS)


class Person(NamedTuple):
    id: str
    name: str = ""
    id_number: str = ""
    login: str = ""
    email: str = ""
    canvas_id: str = ""

    @property
    def details(self) -> dict[str, str]:
        return {field: value for field in DETAILS if (value := getattr(self, field))}

    @property
    def described(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id

    @property
    def in_words(self) -> str:
        """For a document."""
        if not self.name or self.name == self.id:
            return f"student {self.id}" if self.id else ""
        return f"{self.name}, student {self.id}"

    def with_details_of(self, other: "Person") -> "Person":
        """Its own stand."""
        return Person(self.id, **other.details | self.details)


def _plainly(identifier: str) -> str:
    """A spreadsheet drops the zeros at the start of a number."""
    return identifier.lstrip("0") if identifier.isdecimal() else heading(identifier)


def _words_of(name: str) -> frozenset[str]:
    bare = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return frozenset(re.findall(r"\w+", bare.casefold()))


def differ(first: Person, second: Person) -> bool:
    pairs = ((getattr(first, field), getattr(second, field)) for field in IDENTIFIERS)
    return any(mine and theirs and _plainly(mine) != _plainly(theirs) for mine, theirs in pairs)


def _are_two_people(first: Person, second: Person) -> bool:
    """Though they have one id. An address may change, or a name, but not both wholly, and never Canvas's own id."""
    if first.canvas_id and second.canvas_id:
        return _plainly(first.canvas_id) != _plainly(second.canvas_id)
    are_named = bool(first.name and second.name)
    return are_named and differ(first, second) and _words_of(first.name).isdisjoint(_words_of(second.name))


def shared_id(first: Person, second: Person) -> InputError:
    fields = [field for field in DETAILS if getattr(first, field) != getattr(second, field)]
    both = (", ".join(filter(None, (getattr(each, field) for field in fields))) for each in (first, second))
    cause = f"two students have the id {quoted(first.id)}: {' and '.join(map(quoted, both))}"
    return InputError(cause, hint="tell them apart with `--id`")


def _is_known_by(identifier: str, person: Person, known: Person) -> bool:
    """An identifier of one kind that they share outweighs any that differ, since an address may change."""
    if _are_two_people(person, known):
        return False
    if any(identifier == getattr(person, field) == getattr(known, field) for field in IDENTIFIERS):
        return True
    spellings = [each for each in (known.id, *known.details.values()) if _plainly(each) == _plainly(identifier)]
    # Zeros are only ever lost all together: 007 may be 7, but is not 0007.
    fits = any(each == identifier or not each[0] == identifier[0] == "0" for each in spellings)
    return fits and not differ(person, known)


def _is_only_its_canvas_id(person: Person, known: Person) -> bool:
    if person.canvas_id or not known.canvas_id or person.id == known.id:
        return False
    mine, theirs = ({_plainly(getattr(each, field)) for field in IDENTIFIERS[:-1]} - {""} for each in (person, known))
    return _plainly(person.id) == known.canvas_id and theirs.isdisjoint({_plainly(person.id), *mine})


def _have_ids_of_one_kind(*pair: Person) -> bool:
    """Then two ids are two students, however alike their names."""
    are_addresses = all("@" in each.id for each in pair)
    are_numbers = all(each.id.isdecimal() and each.id != each.canvas_id for each in pair)
    return are_addresses or are_numbers or all(each.id not in each.details.values() for each in pair)


def _logins(person: Person) -> set[str]:
    """What stands before the @ of an address is usually the login."""
    return {heading(each).partition("@")[0] for each in (person.id, person.login, person.email) if each}


def _could_be_one(first: Person, second: Person) -> bool:
    """One name may lack words of the other. Logins that differ only in their numbers were given to namesakes."""
    mine, theirs = _words_of(first.name), _words_of(second.name)
    stems = [{login.rstrip(string.digits) for login in _logins(each)} - {""} for each in (first, second)]
    are_namesakes = _logins(first).isdisjoint(_logins(second)) and not stems[0].isdisjoint(stems[1])
    is_ruled_out = differ(first, second) or _have_ids_of_one_kind(first, second) or are_namesakes
    return (mine <= theirs or theirs <= mine) and not is_ruled_out


class Match(NamedTuple):
    person: Person
    by: str = ""
    """What it rests on, if that is less than a shared identifier."""


class Directory:
    def __init__(self, known: Iterable[Person] = ()) -> None:
        self._people: dict[str, Person] = {}
        self._by_identifier: dict[str, dict[str, None]] = {}
        self._by_hint: dict[object, dict[str, None]] = {}
        for person in known:
            self.add(person)

    def __iter__(self) -> Iterator[Person]:
        return iter(self._people.values())

    def __getitem__(self, student: str) -> Person:
        return self._people.get(heading(student), Person(student))

    def add(self, person: Person) -> None:
        """Somebody who has that id already gains the details that they lack."""
        key = heading(person.id)
        if key in self._people and _are_two_people(self._people[key], person):
            raise shared_id(self._people[key], person)
        person = self._people[key] = self._people.get(key, person).with_details_of(person)
        for identifier in filter(None, (person.id, *(getattr(person, field) for field in IDENTIFIERS))):
            self._by_identifier.setdefault(_plainly(identifier), {})[key] = None
        for hint in filter(None, (*_logins(person), _words_of(person.name))):
            self._by_hint.setdefault(hint, {})[key] = None

    def find(self, person: Person) -> Person | None:
        """By an identifier that the two share. 7 is 007, if nobody is 7 or 07."""
        if (same := self._people.get(heading(person.id))) and not _are_two_people(same, person):
            return same
        for identifier in filter(None, (*(getattr(person, field) for field in IDENTIFIERS), person.id)):
            alike = [self._people[key] for key in self._by_identifier.get(_plainly(identifier), ())]
            alike = [each for each in alike if _is_known_by(identifier, person, each)]
            if len(alike) == 1:
                return alike[0]
        return None

    def _resembling(self, person: Person) -> Match | None:
        for by, hints in (("login", _logins(person)), ("name", [_words_of(person.name)])):
            found = [self._people[key] for key in {key for hint in hints for key in self._by_hint.get(hint, ())}]
            found = [each for each in found if _could_be_one(person, each)]
            if len(found) == 1:
                return Match(found[0], by)
        return None

    def _by_their_identifiers(self, people: Sequence[Person]) -> dict[Person, Match]:
        """Canvas's own ids are numbers too. A list has those or student numbers, whichever fits more of it."""
        found = {person: Match(known) for person in people if (known := self.find(person))}
        usual = {person: match for person, match in found.items() if not _is_only_its_canvas_id(person, match.person)}
        owners = {known.canvas_id: known for known in self if known.canvas_id}
        by_canvas = {
            person: Match(owners[person.id], "Canvas's own id")
            for person in people
            if not person.canvas_id and person.id in owners and not differ(person, owners[person.id])
        }
        return usual | by_canvas if len(by_canvas) > len(usual) else usual

    def matches(self, people: Sequence[Person]) -> dict[Person, Match]:
        """A login within an address, or a name, counts only where nobody else could be meant, on either side."""
        found = self._by_their_identifiers(people)
        guesses = {person: guess for person in people if person not in found and (guess := self._resembling(person))}
        claimants: dict[str, set[str]] = {}
        for person, match in (*found.items(), *guesses.items()):
            claimants.setdefault(match.person.id, set()).add(heading(person.id))
        return found | {person: match for person, match in guesses.items() if len(claimants[match.person.id]) == 1}


def weak_matches(matches: Mapping[Person, Match]) -> list[str]:
    """For the instructor to look over."""
    pairs: dict[str, list[str]] = {}
    for person, match in matches.items():
        if match.by:
            pairs.setdefault(match.by, []).append(f"{person.described} as {match.person.described}")
    return [f"Matched by {by}: {'; '.join(elided_words(each))}." for by, each in pairs.items()]
