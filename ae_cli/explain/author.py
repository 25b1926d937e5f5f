"""What the author wrote: prose and questions, set for a key or, giving nothing away, for a worksheet."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial

from ae_cli.explain.calculations import is_a_calculation, is_typed_out, reads
from ae_cli.explain.equations import line_pieces
from ae_cli.explain.numerals import as_given, as_list, in_a_table
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Address, Constant, Node
from ae_cli.formula.values import Value
from ae_cli.graph import references
from ae_cli.graph.letters import Letters
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import Key, of_one, of_several
from ae_cli.graph.scope import TOP, Scope, Target
from ae_cli.graph.shapes import POINT_AXIS
from ae_cli.graph.working import Line
from ae_cli.numeric.precision import proved
from ae_cli.problem.attachments import picture_at
from ae_cli.problem.declarations import names_in
from ae_cli.problem.parts import SLOT, Discussion, Part, Prose, option_letter
from ae_cli.problem.questions import Item, part_letter, worksheet_questions
from ae_cli.problem.solution import Question, Solution
from ae_cli.render import markup
from ae_cli.render.document import Block, Equation, Inline, InlineMaths, Paragraph, Run, Span
from ae_cli.render.maths import building
from ae_cli.render.maths.reader import marker
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.to_text import to_text
from ae_cli.render.maths.tree import Maths, Space
from ae_cli.support.errors import Place
from ae_cli.support.text import elided

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_MOST_POINTS_IN_PROSE = 12


class Author:
    def __init__(self, solution: Solution, places: int, for_students: bool = False) -> None:
        self.solution, self.graph, self.places, self.for_students = solution, solution.graph, places, for_students
        labels = {part.name or TOP: part_letter(solution.problem, part) for part in solution.problem.parts}
        self.letters = Letters(self.graph.catalogue, self.graph.setups[""].notation, labels)
        self._around = markup.Surroundings(solution.problem.macros, partial(picture_at, problem=solution.problem.path))
        self._asked = {question.target.key for question in solution.all_questions}
        worded = (item.question for item in worksheet_questions(solution) if item.words)
        self._worded = {question.target.key for question in worded if isinstance(question, Question)}

    def equation(self, line: Line, lead: Inline = (), with_result: bool = True) -> Equation:
        return Equation(line_pieces(line, self.places, self.letters, with_result), lead)

    def symbol(self, s: Scope, target: Target) -> InlineMaths:
        return InlineMaths(self.letters.of(s.symbol(target)))

    def ours(self, sentence: str, values: Sequence[Maths] = ()) -> Inline:
        """A sentence of a rule's. Its first markers stand for the `values`."""
        inserts = list(values)

        def marked(slot: re.Match[str]) -> str:
            inserts.append(self.letters.formula(slot[1]))
            return marker(len(inserts) - 1)

        return _as_inline(references.SLOT.sub(marked, sentence), tuple(inserts))

    def elsewhere(self, key: Key, part: str) -> str:
        letter = self.letters.parts[key.part or TOP]
        return f" in ({letter})" if key.part != part and letter else ""

    def described(self, target: Target) -> str:
        s, picks = self.graph.scope(target.key.part), target.picks
        is_of_one_point = target.shape.is_per_point and (bool(picks) or s.size(POINT_AXIS) == 1)
        phrase = (of_one if is_of_one_point else of_several)(s.phrase(target.key))
        if not picks:
            return phrase
        if len(picks) > 1:
            return f"entry ({', '.join(map(str, picks))}) of {phrase}"
        if target.key.quantity.is_ranked and picks[0] <= len(_ORDINALS):
            return f"the {_ORDINALS[picks[0] - 1]} of {phrase}"
        is_one_image = bool(self.graph.row_dims(target.key)) and s.size(POINT_AXIS) == 1
        if target.shape.is_per_point and not is_one_image:
            return f"{phrase} of point {picks[0]}"
        axes = len(values.extents(values.numeric(self.graph.value(target))))
        return f"{('entry', 'row', 'channel')[min(axes, 2)]} {picks[0]} of {phrase}"

    def reads(self, key: Key) -> list[Target]:
        return reads(self.graph, key)

    def is_hidden(self, key: Key) -> bool:
        """Whether it is a given whose formula is the answer to a question on the worksheet, or a step towards one."""
        given = self.graph.setups[key.part].givens.get(key)
        if not self.for_students or given is None or is_typed_out(given.node):
            return False
        if key.quantity.family is OWN and self._worded and is_a_calculation(self.graph, key):
            return key in self._asked or key.quantity.name not in self._needed_to_read_the_sheet
        return key in self._asked

    @cached_property
    def _needed_to_read_the_sheet(self) -> set[str]:
        """The names in the formulas that a worksheet shows. A question in the author's words shows none."""
        shown = [key for key in self._asked - self._worded if key.quantity.family is OWN]
        shown += [key for setup in self.graph.setups.values() for key in setup.givens if key.quantity.family is not OWN]
        for key in shown:
            shown += [target.key for target in self.reads(key) if target.key not in (*shown, *self._worded)]
        slots = [
            slot for part in self.solution.problem.parts for prose in part.shown_to_students() for slot in prose.slots()
        ]
        return {key.quantity.name for key in shown} | names_in(syntax.addresses(*slots))

    def takes_working(self, key: Key) -> bool:
        """Whether its value could give away something that a student has to find."""
        if not self.graph.is_given(key) or self.is_hidden(key):
            return True
        return any(self.takes_working(target.key) for target in self.reads(key) if target.key != key)

    def blocks(self, part: Part, prose: Prose | None) -> list[Block]:
        return markup.blocks_of(_marked(prose), prose.place, self._inserts(part, prose), self._around) if prose else []

    def inline(self, part: Part, prose: Prose | None) -> Inline:
        return markup.inline_of(_marked(prose), prose.place, self._inserts(part, prose), self._around) if prose else []

    def _inserts(self, part: Part, prose: Prose) -> list[Maths]:
        return [proved(self._slot, self.graph.scope(part.name), slot) for slot in prose.slots()]

    def _slot(self, s: Scope, node: Node) -> Maths:
        value = s.evaluate(node)
        named = [s.target(each) for each in syntax.addresses(node) if not s.is_plain_name(each)]
        whole = named[0].key if isinstance(node, Address) and named and not named[0].picks else None
        if self.for_students and any(self.takes_working(target.key) for target in named):
            formula = s.setup.givens[whole].node if whole and not self.is_hidden(whole) else node
            return building.row(*self.equation(formula_line(s, "", formula), with_result=False).pieces)
        rows: list[Value] = [as_list(value)]
        if whole and Target(whole).shape.has_a_row_for_each_point and not self.graph.row_dims(whole):
            rows = [*values.as_matrix(value).each_row()]
        spell = as_given if all(self.graph.is_given(target.key) for target in named) else in_a_table
        shown = [None if row is None else spell(row, self.places) for row in elided(rows, _MOST_POINTS_IN_PROSE)]
        is_cut = any(each is None or each.is_cut for each in shown)
        if is_cut and self.for_students and whole and not isinstance(s.setup.givens[whole].node, Constant):
            return building.row(self.symbol(s, Target(whole)).maths, Space(" "), building.text("(listed under Given)"))
        entries = [each.marked() if each else COMMANDS["dots"] for each in shown]
        return building.joined(entries, building.COMMA, Space(" "))

    def legend(self, keys: list[Key], after: list[Key]) -> Iterator[Block]:
        """What the symbols in these keys' formulas stand for, less what the legend of those in `after` has said."""
        said = self._meanings(after)
        meanings = [(symbol, Run(words)) for words, symbol in self._meanings(keys).items() if words not in said]
        if meanings:
            spans = [span for meaning in meanings for span in (Run(" "), *meaning)]
            yield Paragraph([Run("Here "), *spans[1:]], is_aside=True)

    def _meanings(self, keys: list[Key]) -> dict[str, Span]:
        """Of the symbols that are neither given nor asked."""
        symbols: dict[str, Span] = {}
        shown = [key for key in keys if not (self.for_students and key in self._worded)]
        shown = [key for key in shown if not self.is_hidden(key) or (key in self._asked and key.quantity.family is OWN)]
        for target in (target for key in shown for target in self.reads(key)):
            if not (self.graph.is_given(target.key) or (target.key in keys and not target.picks)):
                choice = self.letters.in_words(target.key.quantity.choice)
                words = f" stands for {proved(self.described, target)}. {choice}".rstrip()
                symbols.setdefault(words, proved(self.symbol, self.graph.scope(target.key.part), target))
        return symbols

    def definitions(self, questions: list[Question]) -> list[str]:
        """What a student must be told to answer these as we do, in Markdown."""
        keys = self.solution.needed_by(questions)
        defining = dict.fromkeys((key.quantity.definition, key.part) for key in keys)
        said = (proved(define, self.graph.scope(part)) for define, part in defining if define)
        return list(dict.fromkeys(filter(None, said)))

    def question(self, item: Item) -> Equation:
        """The question in plain words, under its label."""
        label, asked = Run(f"{item.label}. ", bold=True), item.question
        if isinstance(asked, Discussion):
            several = " Choose all that are right." if len(asked.right) > 1 else ""
            return Equation(
                [], [label, *self.inline(item.part, asked.ask), Run(several), *self._options(item.part, asked)]
            )
        if item.words:
            return Equation([], [label, *self.inline(item.part, item.words)])
        return proved(self._question, label, asked)

    def option(self, part: Part, question: Discussion, position: int) -> Inline:
        return [Run(f"({option_letter(position)}) "), *self.inline(part, question.options[position])]

    def _options(self, part: Part, question: Discussion) -> Inline:
        return [span for at in range(len(question.options)) for span in (Run("\n"), *self.option(part, question, at))]

    def _question(self, label: Run, question: Question) -> Equation:
        s, target = self.graph.scope(question.part.name), question.target
        key, is_word = target.key, values.word(self.graph.value(target)) is not None
        formula = key.quantity.formula
        if (
            key.quantity.family is OWN
            and formula is None
            and not is_typed_out(self.graph.setups[key.part].givens[key].node)
        ):
            # Its name alone would say nothing to a student.
            formula = self.graph.setups[key.part].givens[key].node
        if formula is not None and not target.picks:
            line = formula_line(self.graph.scope(key.part), "" if is_word else s.symbol(target), formula)
            lead = Run("True or false: ") if is_word else Run("Find ")
            return self.equation(line, [label, lead], with_result=False)
        where = self.elsewhere(key, s.part)
        if key.quantity.question:
            return Equation([], [label, Run(f"Say {key.quantity.question}{where}.")])
        words = self.described(target) + where
        if is_word:
            options = "" if key.quantity.family is OWN else f" ({target.shape.description.replace('`', '')})"
            return Equation([], [label, Run(f"Name {words}{options}.")])
        is_named = to_text(self.letters.of(s.symbol(target))) in words.split() and not target.picks
        if is_named or self.letters.is_spelled_out(s.symbol(target)) or key.part != s.part:
            return Equation([], [label, Run(f"Find {words}.")])
        return Equation([], [label, Run(f"Find {words}, "), self.symbol(s, target), Run(".")])


@lru_cache(maxsize=2_000)
def _as_inline(markdown: str, inserts: tuple[Maths, ...]) -> Inline:
    return markup.inline_of(markdown, Place(""), inserts)


def _marked(prose: Prose) -> str:
    numbers = iter(range(len(prose.text)))
    return SLOT.sub(lambda slot: marker(next(numbers)), prose.text)
