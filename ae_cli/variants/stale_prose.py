"""Prose that types out a number which variants change."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Digits
from ae_cli.formula.values import Value
from ae_cli.graph.graph import Graph
from ae_cli.graph.own import OWN
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import TOP, Target
from ae_cli.graph.structures import fields_of
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import Part
from ae_cli.problem.slots import Prose
from ae_cli.problem.solution import Solution
from ae_cli.problem.typed_numbers import NUMBER, Typed, numbers_in
from ae_cli.support.errors import InputError

_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_BETWEEN_ENTRIES = re.compile(r"(?:[\s,;&$x×*|-]|\\[\\,; ]|\\times|by|and)+")
_COUNTED = "|units?|neurons?|components?|dimensions?|dimensional"
_STATES_IT = re.compile(r"(?i)\b(show|prove|verify|confirm|check)\b")


class Changing(NamedTuple):
    """A value that a variant may change. `name` is how a part would write its slot."""

    name: str
    value: Value
    is_given: bool
    is_count: bool


def _is_telling(number: Typed, changing: Changing, is_alone: bool) -> bool:
    """Whether one number has digits enough to be no accident."""
    digits = number.entry.digits
    if digits is None:
        return is_alone or number.entry.value.value.q > 2
    is_distinct = is_alone or changing.is_count or not digits.is_whole
    return is_distinct and digits.significant >= (2 if changing.is_given or changing.is_count else 3)


def _offset_of(prose: Prose, changing: Changing, is_about_it: bool) -> int | None:
    """Where the prose spells out the value: whole, a row of it, or one telling entry."""
    if isinstance(changing.value, (str, bool)):
        return None
    matrix, typed = values.as_table(changing.value), list(numbers_in(prose.text))
    cells = [cell for cell in matrix.cells if cell.value is not None]
    if not cells:
        return None
    for number in typed:
        is_telling = _is_telling(number, changing, len(cells) == 1) or (is_about_it and len(cells) == 1)
        if is_telling and number.is_among(cells, changing.is_given):
            return number.start
    if len(cells) == 1:
        spelled = [word for count, word in enumerate(_WORDS) if cells[0].compare(count) == 0]
        counted = re.escape(changing.name) + (_COUNTED if changing.is_count and changing.is_given else "")
        match = spelled and re.search(rf"(?i)\b{spelled[0]}[ -](?:\w+ )?(?:{counted})\b", prose.text)
        return match.start() if match else None
    rows = [row.cells for row in (matrix.flattened() if matrix.is_vector else matrix).each_row()]
    # The sides of an image are often said without its channels.
    for row in [*rows, cells[:2], cells[1:]] if changing.is_count and len(cells) == 3 else rows:
        for at in range(len(typed) - len(row) + 1):
            run = typed[at : at + len(row)]
            gaps = [prose.text[first.end : second.start] for first, second in pairwise(run)]
            if all(map(_BETWEEN_ENTRIES.fullmatch, gaps)) and all(
                each.is_among([cell], changing.is_given) for each, cell in zip(run, row, strict=True)
            ):
                return run[0].start
    return None


def _is_a_number(option: Prose) -> bool:
    return not re.search(r"(?<![\\a-zA-Z])[a-zA-Z]{2}", option.text)


def _speaking_of(part: Part, name: str) -> list[Prose]:
    """The text in which even a short number is likely to be that answer: its wording, and options that are numbers."""
    right = [each.options[at] for each in part.discuss for at in each.right]
    numbers = [*filter(_is_a_number, right)]
    wordings = [words for key, words in part.wordings if key.text == name]
    wordings += [each.words for each in part.posed if each.words and name in [ask.text for ask in each.find]]
    to_show = [each.words for each in part.posed if each.words and each.show and each.show.text == name]
    return numbers + to_show + [words for words in wordings if _STATES_IT.search(words.text)]


def _stale_prose(part: Part, changing: Changing) -> InputError | None:
    """The error to raise once a variant does change the value."""
    about_it, shown = _speaking_of(part, changing.name), part.shown_to_students()
    for prose in part.all_prose():
        if (
            prose is not part.source
            and (at := _offset_of(prose, changing, changing.is_given or prose in about_it)) is not None
        ):
            typed = NUMBER.match(prose.text, at) or re.compile(r"\w+").match(prose.text, at)
            is_told = changing.is_given or changing.name in [ask.text for ask in part.shown]
            mend = f"write {{{{{changing.name}}}}} instead" if is_told or prose not in shown else "leave it out"
            return InputError(
                f"this text types out the value of `{changing.name}` ({typed and typed[0]}), which is to change",
                prose.place_of(at),
                hint=f"{mend} (or, if that number is something else, write it in words)",
            )
    return None


def _written_values(graph: Graph, target: Target) -> list[Value]:
    """Its value, or for a structure such as a list of layers the fields that are drawn."""
    if target.shape.is_value:
        return [graph.value(target)]
    s = graph.scope(target.key.part)
    records = [each for each in syntax.walk(s.setup.givens[target.key].node) if isinstance(each, syntax.Structure)]
    fields = (pair for record in records for pair in fields_of(record).items())
    return [s.evaluate(node) for name, node in fields if name in target.shape.drawn_fields]


def _is_a_long_decimal(digits: Digits | None) -> bool:
    return digits is not None and not digits.is_whole and digits.significant > 1


def _is_a_telling_entry(option: Prose, value: Value) -> bool:
    """Whatever words are round it, as in `about 86%`."""
    typed = [each for each in numbers_in(option.text) if _is_a_long_decimal(each.entry.digits)]
    cells = [] if values.word(value) else [x for x in values.cells(values.numeric(value)) if x.value is not None]
    return any(each.is_among(cells, exactly=False) for each in typed)


def _types_out(option: Prose, changing: Changing) -> bool:
    is_whole = _is_a_number(option) and _offset_of(option, changing, True) is not None
    return is_whole or _is_a_telling_entry(option, changing.value)


def _meant_by(graph: Graph, part: Part, option: Prose, question: str) -> list[Target]:
    """The quantities that have the option's value, and of those any that the question names."""
    found = []
    for quantity in graph.catalogue.quantities:
        target = Target(Key(part.name, quantity, (1,) * len(quantity.index_letters)))
        if quantity.shape and quantity.shape.is_value:
            with suppress(InputError):
                value = Changing(quantity.name, proved(graph.value, target), False, target.shape.is_count)
                found += [target] if proved(_types_out, option, value) else []
    return [each for each in found if each.key.quantity.name in re.findall(r"\w+", question)] or found


def _typed_options(original: Solution) -> Iterator[tuple[list[Target], InputError]]:
    """Each right option with a number in it, with what it may be the value of. No question need ask for that."""
    for part in original.problem.parts:
        for posed in part.posed:
            right = [posed.discussion.options[at] for at in posed.discussion.right] if posed.discussion else []
            for option in (each for each in right if any(numbers_in(each.text))):
                if meant := _meant_by(original.graph.numeric, part, option, posed.words.text if posed.words else ""):
                    name = meant[0].key.local_address
                    cause = f"this option types out the value of `{name}` ({option.text}), which is to change"
                    yield meant, InputError(cause, option.place, f"write {{{{{name}}}}} instead, or write it in words")


def _has_changed(target: Target, original: Graph, variant: Graph) -> bool:
    with suppress(InputError):
        return not values.agree(original.numeric.value(target), variant.numeric.value(target))
    return True


class StaleProse:
    """The values that the text types out. Each is an error as soon as a variant changes it."""

    def __init__(self, original: Solution) -> None:
        self._original, self._typed = original, list[tuple[Target, int, InputError]]()
        graph = original.graph
        questions = [*original.all_questions, *original.all_to_show]
        original.work_out(questions)
        givens = [Target(key) for setup in graph.setups.values() for key in setup.shown]
        sizes = [Target(key) for key in original.needed_by(questions) if Target(key).shape.is_count]
        for target in dict.fromkeys([*givens, *(question.target for question in questions), *sizes]):
            # The top may use a name that only its parts give.
            with suppress(InputError):
                self._typed += proved(self._typed_out, target, target in givens)
        self._options = [*_typed_options(original)]

    def _typed_out(self, target: Target, is_given: bool) -> list[tuple[Target, int, InputError]]:
        key, found = target.key, []
        for at, value in enumerate(_written_values(self._original.graph, target)):
            for part in self._original.problem.parts:
                inherited = self._original.problem.setups[part.name].givens.items()
                is_near = part.name == key.part or (
                    not key.part
                    and any(it.inherited and each.local_address == key.local_address for each, it in inherited)
                )
                name = (key.local_address if is_near else f"{key.part or TOP}.{key.local_address}") + target.suffix
                changing = Changing(name, value, is_given, target.shape.is_count)
                if (is_near or not is_given) and (error := _stale_prose(part, changing)):
                    found.append((target, at, error))
        return found

    def require_fresh(self, variant: Graph) -> None:
        for target, at, error in self._typed:
            own = variant.setups[target.key.part].own.get(target.key.quantity.name)
            is_own = target.key.quantity.family is OWN
            theirs = target._replace(key=target.key._replace(quantity=own)) if own and is_own else target
            if not values.same(_written_values(self._original.graph, target)[at], _written_values(variant, theirs)[at]):
                raise error

        for meant, error in self._options:
            if all(_has_changed(target, self._original.graph, variant) for target in meant):
                raise error
