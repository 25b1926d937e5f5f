"""What the author wrote: prose and questions, set for a key or, giving nothing away, for a worksheet."""

from collections.abc import Iterator
from contextlib import suppress

from ae_cli.commands.key.equations import line_pieces
from ae_cli.commands.key.notation import is_spelled_out, symbol_maths
from ae_cli.commands.key.numerals import as_given, as_list, in_a_table
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Address, Call, Constant, Listing, Literal, Negation, Node, Operation
from ae_cli.formula.values import Value
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import Key, of_one, of_several
from ae_cli.graph.scope import TOP, Scope, Target
from ae_cli.graph.shapes import POINT_AXIS, Word
from ae_cli.graph.working import Line
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import SLOT, Discussion, Part, Prose
from ae_cli.problem.questions import Item, part_letter
from ae_cli.problem.solution import Question, Solution
from ae_cli.render import markup
from ae_cli.render.document import Block, Equation, Formula, Inline, Paragraph, Run
from ae_cli.render.maths import building
from ae_cli.render.maths.reader import marker
from ae_cli.render.maths.symbols import COMMANDS
from ae_cli.render.maths.tree import Maths, Space
from ae_cli.support.errors import InputError
from ae_cli.support.text import capitalised, elided

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_MOST_POINTS_IN_PROSE = 12


def is_typed_out(node: Node) -> bool:
    """Whether it is just numbers, fractions and roots, as opposed to a calculation."""
    return all(
        isinstance(item, Literal | Listing | Constant | Negation)
        or (isinstance(item, Operation) and item.operator == "/")
        or (isinstance(item, Call) and item.function in ("sqrt", "diag", "identity"))
        for item in syntax.walk(node)
    )


class Author:
    def __init__(self, solution: Solution, places: int, for_students: bool = False) -> None:
        self.solution, self.graph, self.places, self.for_students = solution, solution.graph, places, for_students
        self.letters = {part.name or TOP: part_letter(solution.problem, part) for part in solution.problem.parts}
        self._asked = {question.target.key for question in solution.all_questions}

    def equation(self, line: Line, lead: Inline = (), with_result: bool = True) -> Equation:
        return Equation(line_pieces(line, self.places, self.letters, with_result), lead)

    def symbol(self, s: Scope, target: Target) -> Formula:
        return Formula(symbol_maths(s.symbol(target), self.letters))

    def elsewhere(self, key: Key, part: str) -> str:
        letter = self.letters[key.part or TOP]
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
        if target.shape.is_per_point:
            return f"{phrase} of point {picks[0]}"
        is_row = bool(values.extents(values.numeric(self.graph.value(target))))
        return f"{'row' if is_row else 'entry'} {picks[0]} of {phrase}"

    def reads(self, key: Key) -> list[Target]:
        """The quantities that the author's formula for this key names."""
        s = self.graph.scope(key.part)
        given = s.setup.givens.get(key)
        node = given.node if given else key.quantity.formula
        if node is None or isinstance(key.quantity.shape, Word):
            return []
        targets = []
        for address in syntax.addresses(node):
            if address.segments[0].name not in s.setup.symbols:
                with suppress(InputError):
                    targets.append(proved(s.target, address))
        return targets

    def is_hidden(self, key: Key) -> bool:
        """Whether it is a given whose formula is itself the answer to a question on the worksheet."""
        given = self.graph.setups[key.part].givens.get(key)
        return self.for_students and given is not None and key in self._asked and not is_typed_out(given.node)

    def takes_working(self, key: Key) -> bool:
        """Whether its value could give away something that a student has to find."""
        if not self.graph.is_given(key) or self.is_hidden(key):
            return True
        return any(self.takes_working(target.key) for target in self.reads(key) if target.key != key)

    def blocks(self, part: Part, prose: Prose | None) -> list[Block]:
        return markup.blocks_of(_marked(prose), prose.place, self._inserts(part, prose)) if prose else []

    def inline(self, part: Part, prose: Prose | None) -> Inline:
        return markup.inline_of(_marked(prose), prose.place, self._inserts(part, prose)) if prose else []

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
        if whole and Target(whole).shape.has_a_row_for_each_point:
            rows = [*values.as_matrix(value).each_row()]
        spell = as_given if all(self.graph.is_given(target.key) for target in named) else in_a_table
        shown = [None if row is None else spell(row, self.places) for row in elided(rows, _MOST_POINTS_IN_PROSE)]
        is_cut = any(each is None or each.is_cut for each in shown)
        if is_cut and self.for_students and whole and not isinstance(s.setup.givens[whole].node, Constant):
            return building.row(self.symbol(s, Target(whole)).maths, Space(" "), building.text("(listed under Given)"))
        entries = [each.marked() if each else COMMANDS["dots"] for each in shown]
        return building.joined(entries, building.COMMA, Space(" "))

    def legend(self, keys: list[Key]) -> Iterator[Block]:
        """What the symbols in these keys' formulas stand for, where they are neither given nor asked."""
        sentences: dict[str, Inline] = {}
        for target in (target for key in keys if not self.is_hidden(key) for target in self.reads(key)):
            if not (self.graph.is_given(target.key) or (target.key in keys and not target.picks)):
                words = f" stands for {proved(self.described, target)}. {target.key.quantity.choice}".rstrip()
                symbol = proved(self.symbol, self.graph.scope(target.key.part), target)
                sentences.setdefault(words, [Run(" " if sentences else "Here "), symbol, Run(words)])
        if sentences:
            yield Paragraph([span for sentence in sentences.values() for span in sentence], is_aside=True)

    def definitions(self, questions: list[Question]) -> list[str]:
        """What a student must be told to answer these as we do, in Markdown."""
        keys = self.graph.closure(question.target.key for question in questions)
        defining = dict.fromkeys((key.quantity.definition, key.part) for key in keys)
        said = (proved(define, self.graph.scope(part)) for define, part in defining if define)
        return list(dict.fromkeys(filter(None, said)))

    def question(self, item: Item) -> Equation:
        """The question in plain words, under its label."""
        label, asked = Run(f"{item.label}. ", bold=True), item.question
        if isinstance(asked, Discussion):
            return Equation([], [label, *self.inline(item.part, asked.ask)])
        return proved(self._question, label, asked)

    def _command(self, verb: str, words: str) -> Run:
        """A key lists its questions under the heading Find, and needs no verb."""
        return Run(f"{verb} {words}" if self.for_students else capitalised(words))

    def _question(self, label: Run, question: Question) -> Equation:
        s, target = self.graph.scope(question.part.name), question.target
        key, is_word = target.key, values.word(self.graph.value(target)) is not None
        if key.quantity.formula is not None and not target.picks:
            line = formula_line(self.graph.scope(key.part), "" if is_word else s.symbol(target), key.quantity.formula)
            lead = Run("True or false: ") if is_word else self._command("Find", "")
            return self.equation(line, [label, lead], with_result=False)
        where = self.elsewhere(key, s.part)
        if key.quantity.question:
            return Equation([], [label, self._command("Say", f"{key.quantity.question}{where}.")])
        words = self.described(target) + where
        if is_word:
            options = "" if key.quantity.family is OWN else f" ({target.shape.description.replace('`', '')})"
            return Equation([], [label, self._command("Name", f"{words}{options}.")])
        if is_spelled_out(s.symbol(target)) or key.part != s.part:
            return Equation([], [label, self._command("Find", f"{words}.")])
        return Equation([], [label, self._command("Find", f"{words}, "), self.symbol(s, target), Run(".")])


def _marked(prose: Prose) -> str:
    numbers = iter(range(len(prose.text)))
    return SLOT.sub(lambda slot: marker(next(numbers)), prose.text)
