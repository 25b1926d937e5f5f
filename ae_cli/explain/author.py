"""What the author wrote: prose and questions, set for a key or, giving nothing away, for a worksheet."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial

from ae_cli.explain.calculations import is_a_calculation, is_typed_out, reads
from ae_cli.explain.equations import chain_of, formula_of
from ae_cli.explain.in_matrix_form import written
from ae_cli.explain.numerals import Shown, as_given, as_list, as_sizes, in_a_format, in_a_sentence, in_a_table
from ae_cli.explain.telling import Telling
from ae_cli.explain.walk import if_possible
from ae_cli.formula import syntax, values
from ae_cli.formula.parser import parse
from ae_cli.formula.syntax import Address, Call, Constant, Node
from ae_cli.formula.values import MatrixForm, Value
from ae_cli.graph import references
from ae_cli.graph.letters import letters_for
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import Key, of_one, of_several
from ae_cli.graph.scope import TOP, Scope, Target
from ae_cli.graph.shapes import POINT_AXIS
from ae_cli.graph.working import Line, Statement
from ae_cli.numeric.precision import proved
from ae_cli.problem.attachments import picture_at
from ae_cli.problem.declarations import names_in
from ae_cli.problem.leaks import stated_addresses
from ae_cli.problem.parts import Part
from ae_cli.problem.questions import part_letter, tasks_of
from ae_cli.problem.slots import EXACT, SLOT, WORKING, Prose, Slot
from ae_cli.problem.solution import Solution
from ae_cli.render import markup
from ae_cli.render.document import Block, Equation, Inline, InlineMaths, Paragraph, Run, Span
from ae_cli.render.maths import building
from ae_cli.render.maths.reader import marker
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.tree import Maths, Space
from ae_cli.support.errors import Place, blaming
from ae_cli.support.text import capitalised, elided

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_MOST_POINTS_IN_PROSE = 12
_DEVIATIONS = {"std": ("std", "the count"), "sample_std": ("sd", "one less than the count")}
_NAMED_IN_A_PHRASE = re.compile(r"(?<= of )\{(\w+)\}")
_FOR_THE_PROOFREADER = re.compile(r"[ \t]*<!-- *ae: *ignore *-->")


class Author:
    def __init__(self, solution: Solution, places: int, for_students: bool = False) -> None:
        self.solution, self.graph, self.places, self.for_students = solution, solution.graph, places, for_students
        problem = solution.problem
        labels = {part.name or TOP: part_letter(problem, part) for part in problem.parts}
        self.letters = letters_for(self.graph.catalogue, self.graph.setups[""].lettering, tuple(labels.items()))
        self.tasks = tasks_of(solution)
        self._around = markup.Surroundings(problem.macros, picture_at)
        self.asked = [question.target for question in solution.all_questions]
        self._asked = {target.key for target in self.asked}
        self._worded = {question.target.key for task in self.tasks if task.posed.words for question in task.questions}
        self._stated = {
            proved(self.graph.scope(part.name).target, address).key
            for part in problem.parts
            for address in stated_addresses(part, self.graph.setups[part.name])
            if not self.graph.scope(part.name).is_plain_name(address)
        }
        self.unlisted: set[Key] = set()
        """The givens that only the statement shows, and so without their symbols."""
        self.telling = cache(lambda part: Telling(self.graph, part, self._to_be_worked))

    @cached_property
    def _to_be_worked(self) -> list[Target]:
        slots = [
            proved(self.graph.scope(each.name).target, slot.node)
            for each in self.solution.problem.parts
            for prose in each.all_prose()
            for slot in prose.slots()
            if slot.kind == WORKING and isinstance(slot.node, Address)
        ]
        targets = [*self.asked, *(question.target for question in self.solution.all_to_show), *slots]
        for target in targets:
            proved(self.graph.get, target.key)
        return targets

    def equation(self, line: Line, lead: Inline = (), with_result: bool = True) -> Equation:
        chain = chain_of(line, self.places, self.letters) if with_result else formula_of(line, self.letters)
        return Equation(chain.pieces(), lead)

    def formula(self, s: Scope, node: Node) -> Maths:
        """One of the author's, without its value."""
        return building.row(*self.equation(formula_line(s, "", node), with_result=False).pieces)

    def symbol(self, s: Scope, target: Target) -> InlineMaths:
        return InlineMaths(self.letters.of(s.symbol(target)))

    def ours(self, sentence: str, values: Sequence[Maths] = ()) -> Inline:
        """A sentence of a rule's. Its first markers stand for the `values`."""
        inserts = list(values)

        def marked(slot: re.Match[str]) -> str:
            inserts.append(self.letters.formula(slot[1]))
            return marker(len(inserts) - 1)

        return _as_inline(references.SLOT.sub(marked, sentence), tuple(inserts))

    def with_symbols(self, words: str, is_italic: bool = False) -> list[Span]:
        """Plain words, with their mathematics in braces."""
        pieces = references.SLOT.split(words)
        spans = (
            InlineMaths(self.letters.formula(it)) if at % 2 else Run(it, italic=is_italic)
            for at, it in enumerate(pieces)
        )
        return [span for span in spans if span != Run("", italic=is_italic)]

    def as_a_title(self, target: Target, where: str) -> Inline:
        """Without its article, and without the symbol that its line is about to give."""
        words = re.sub("^(the|a) ", "", self.described(target)).replace(f" {{{target.key.quantity.name}}}", "")
        return self.with_symbols(capitalised(words) + where, is_italic=True)

    def elsewhere(self, key: Key, part: str) -> str:
        letter = self.letters.parts[key.part or TOP]
        return f" in ({letter})" if key.part != part and letter else ""

    def described(self, target: Target) -> str:
        """With its mathematics in braces."""
        s, picks = self.graph.scope(target.key.part), target.picks
        is_of_one_point = target.shape.is_per_point and (bool(picks) or s.size(POINT_AXIS) == 1)
        phrase = (of_one if is_of_one_point else of_several)(s.phrase(target.key))
        if not picks:
            return phrase
        if len(picks) > 1:
            return f"entry ({', '.join(map(str, picks))}) of {phrase}"
        if target.key.quantity.is_ranked and picks[0] <= len(_ORDINALS):
            one = re.sub(r"\b(\w+(?:value|vector)|vector|value)s\b", r"\1", phrase.removeprefix("the "), count=1)
            return f"the {_ORDINALS[picks[0] - 1]} {one}"
        is_one_image = bool(self.graph.row_dims(target.key)) and s.size(POINT_AXIS) == 1
        if target.shape.is_per_point and not is_one_image:
            return f"{phrase} of point {picks[0]}"
        axes = len(values.extents(values.numeric(self.graph.value(target))))
        return f"{('entry', 'row', 'channel')[min(axes, 2)]} {picks[0]} of {phrase}"

    def reads(self, key: Key) -> list[Target]:
        return reads(self.graph, key)

    def is_hidden(self, key: Key) -> bool:
        """Whether it is a given that is the answer to a question on the worksheet, or a step towards one."""
        given = self.graph.setups[key.part].givens.get(key)
        if not self.for_students or given is None:
            return False
        if is_typed_out(given.node):
            return key in self._worded and Target(key) in self.asked and not key.quantity.is_ranked
        if key.quantity.family is OWN and self._worded and is_a_calculation(self.graph, key):
            return key in self._asked or key.quantity.name not in self._needed_to_read_the_sheet
        return key in (self._asked if key.quantity.family is OWN else self._worded)

    @cached_property
    def _needed_to_read_the_sheet(self) -> set[str]:
        """The names in the formulas that a worksheet shows. A question in the author's words shows none."""
        shown = [key for key in self._asked - self._worded if key.quantity.family is OWN]
        shown += [key for setup in self.graph.setups.values() for key in setup.givens if key.quantity.family is not OWN]
        for key in shown:
            shown += [target.key for target in self.reads(key) if target.key not in (*shown, *self._worded)]
        slots = [
            node
            for part in self.solution.problem.parts
            for prose in part.shown_to_students()
            for node in prose.formulas()
        ]
        return {key.quantity.name for key in shown} | names_in(syntax.addresses(*slots))

    def takes_working(self, key: Key) -> bool:
        """Whether its value could give away something that a student has to find."""
        if key in self._stated:
            return False
        if not self.graph.is_given(key) or self.is_hidden(key):
            return True
        if self.for_students and key in self._asked and not is_typed_out(self.graph.setups[key.part].givens[key].node):
            return True
        return any(self.takes_working(target.key) for target in self.reads(key) if target.key != key)

    def is_an_answer(self, key: Key) -> bool:
        """Whether it is asked, or is the author's formula of something that is."""
        read = self.reads(key) if key.quantity.family is OWN else []
        return key in self._asked or any(self.is_an_answer(target.key) for target in read if target.key != key)

    def blocks(
        self, part: Part, prose: Prose | None, working: Callable[[Target], list[Block]] | None = None
    ) -> list[Block]:
        """`working` gives the steps to a value, for text that only a key has."""
        blocks, start, s = list[Block](), 0, self.graph.scope(part.name)
        for slot in (each for each in (prose.slots() if prose else ()) if each.kind == WORKING):
            assert prose
            assert isinstance(slot.node, Address)
            with blaming(slot.node.place):
                proved(self.graph.value, target := proved(s.target, slot.node))
            blocks += self._markdown(part, prose.between(start, slot.start)) + (working(target) if working else [])
            start = slot.end
        return blocks + (self._markdown(part, prose.between(start, None) if start else prose) if prose else [])

    def _markdown(self, part: Part, prose: Prose) -> list[Block]:
        return markup.blocks_of(_marked(prose), prose.place, self._inserts(part, prose), self._around)

    def inline(self, part: Part, prose: Prose | None) -> Inline:
        return markup.inline_of(_marked(prose), prose.place, self._inserts(part, prose), self._around) if prose else []

    def _inserts(self, part: Part, prose: Prose) -> list[Maths]:
        inserts, is_kept_back = [], self.is_an_answer if prose in part.options else self.takes_working
        for slot in prose.slots():
            with blaming(slot.node.place):
                inserts.append(proved(self._slot, self.graph.scope(part.name), slot, is_kept_back))
        return inserts

    def _slot(self, s: Scope, slot: Slot, is_kept_back: Callable[[Key], bool]) -> Maths:
        if slot.kind and isinstance(slot.node, Address):
            return self.symbol(s, s.target(slot.node)).maths
        node, value = slot.node, s.evaluate(slot.node)
        named = [s.target(each) for each in syntax.addresses(node) if not s.is_plain_name(each)]
        whole = named[0].key if isinstance(node, Address) and named and not named[0].picks else None
        if self.for_students and any(is_kept_back(target.key) for target in named):
            is_stated = whole and whole in s.setup.givens and not self.is_hidden(whole)
            return self.formula(s, s.setup.givens[whole].node if whole and is_stated else node)
        if isinstance(value, MatrixForm):
            return written(self.graph, self.letters, s.part, parse(value))
        if whole and Target(whole).shape.are_sizes:
            return as_sizes(value)
        rows: list[Value] = [as_list(value)]
        if whole and Target(whole).shape.has_a_row_for_each_point and not self.graph.row_dims(whole):
            rows = [*values.as_matrix(value).each_row()]
        spell = partial(in_a_format, format=slot.format) if slot.format else self._spelling(named)
        shown = [None if row is None else spell(row) for row in elided(rows, _MOST_POINTS_IN_PROSE)]
        is_cut = any(each is None or each.is_cut for each in shown)
        if (
            is_cut
            and self.for_students
            and whole in s.setup.givens
            and whole
            and not isinstance(s.setup.givens[whole].node, Constant)
        ):
            return building.row(self.symbol(s, Target(whole)).maths, Space(" "), building.text("(listed under Given)"))
        entries = [each.marked() if each else COMMANDS["dots"] for each in shown]
        return building.joined(entries, building.COMMA, Space(" "))

    def _spelling(self, named: list[Target]) -> Callable[[Value], Shown]:
        if all(self.graph.is_given(target.key) for target in named):
            return partial(as_given, places=self.places)
        is_to_be_shown = any(target.key in self._stated for target in named)
        return partial(in_a_sentence if is_to_be_shown else in_a_table, places=self.places)

    def shows_whole(self, part: Part, slot: Slot) -> Key | None:
        """The given whose every digit a slot shows, if it does."""
        s = self.graph.scope(part.name)
        if (
            slot.kind
            or slot.format not in ("", EXACT)
            or not isinstance(slot.node, Address)
            or s.is_plain_name(slot.node)
        ):
            return None
        target = s.target(slot.node)
        if target.picks or not self.graph.is_given(target.key):
            return None
        if isinstance(value := self.graph.value(target), MatrixForm):
            return target.key
        has_points = target.shape.has_a_row_for_each_point and not self.graph.row_dims(target.key)
        rows = values.as_matrix(value).each_row() if has_points else [as_list(value)]
        is_cut = len(rows) > _MOST_POINTS_IN_PROSE + 1 or any(as_given(each, self.places).is_cut for each in rows)
        return None if is_cut else target.key

    def legend(self, keys: list[Key], after: list[Key]) -> Iterator[Block]:
        """What the symbols in these keys' formulas stand for, less what the legend of those in `after` has said."""
        said = self._meanings(after)
        meanings = [
            (symbol, *self.with_symbols(words)) for words, symbol in self._meanings(keys).items() if words not in said
        ]
        if meanings:
            spans = [span for meaning in meanings for span in (Run(" "), *meaning)]
            yield Paragraph([Run("Here "), *spans[1:]], is_aside=True)

    def _meanings(self, keys: list[Key]) -> dict[str, Span]:
        """Of the symbols that are neither given nor asked."""
        symbols: dict[str, Span] = {}
        shown = [key for key in keys if not (self.for_students and key in self._worded)]
        shown = [key for key in shown if not self.is_hidden(key) or (key in self._asked and key.quantity.family is OWN)]
        for target in (target for key in shown for target in self.reads(key)):
            given = self.graph.setups[target.key.part].givens.get(target.key)
            where_given = target.key._replace(part="") if given and given.inherited else target.key
            is_listed = given and where_given not in self.unlisted
            if not (is_listed or (target.key in keys and not target.picks)):
                phrase = proved(self.described, target).removesuffix(f" {{{target.key.quantity.name}}}")
                phrase = _NAMED_IN_A_PHRASE.sub(partial(self._introduced, target.key.part), phrase)
                words = f" stands for {phrase}. {target.key.quantity.choice}".rstrip()
                symbols.setdefault(words, proved(self.symbol, self.graph.scope(target.key.part), target))
        nodes = [node for key in shown if (node := self.graph.written(key))]
        for call in (each for node in nodes for each in syntax.walk(node) if isinstance(each, Call)):
            if call.function in _DEVIATIONS:
                sign, divisor = _DEVIATIONS[call.function]
                symbols[f" is the standard deviation, dividing by {divisor}."] = InlineMaths(building.text(sign))
        return symbols

    def _introduced(self, part: str, named: re.Match[str]) -> str:
        """As in `the eigenvalues of the covariance matrix S`, for a quantity that the page does not give."""
        quantity = self.graph.catalogue.quantity(named[1])
        if quantity is None or self.graph.is_given(key := Key(part, quantity)) or key in self._asked:
            return named[0]
        return proved(self.described, Target(key)).removesuffix(f" {named[0]}") + f" {named[0]}"

    def definitions(self, keys: Iterable[Key]) -> list[str]:
        """What a student must be told to find these as we do, in Markdown."""
        defining = dict.fromkeys((key.quantity.definition, key.part) for key in keys)
        said = (proved(define, self.graph.scope(part)) for define, part in defining if define)
        return list(dict.fromkeys(filter(None, said)))

    def all_that_is_defined(self) -> list[str]:
        """The sentences, and the symbols of the givens, that a reader has before any working."""
        symbols = [
            references.slot(field.symbol)
            for setup in self.graph.setups.values()
            for key in setup.givens
            if key.quantity.statements
            for statement in if_possible(partial(self._statements, key)) or ()
            for field in statement.fields
        ]
        needed = self.solution.needed_by([*self.solution.all_questions, *self.solution.all_to_show])
        return [*self.definitions(needed), *symbols]

    def _statements(self, key: Key) -> list[Statement]:
        assert key.quantity.statements
        return list(key.quantity.statements(self.graph.scope(key.part)))


@lru_cache(maxsize=2_000)
def _as_inline(markdown: str, inserts: tuple[Maths, ...]) -> Inline:
    return markup.inline_of(markdown, Place(""), inserts)


def _marked(prose: Prose) -> str:
    numbers = iter(range(len(prose.text)))
    return SLOT.sub(lambda slot: marker(next(numbers)), _FOR_THE_PROOFREADER.sub("", prose.text))
