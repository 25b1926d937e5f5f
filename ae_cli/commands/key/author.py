"""What the author wrote: prose and questions, set for a key or, giving nothing away, for a worksheet."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ae_cli.commands.key import markup
from ae_cli.commands.key.equations import line_pieces
from ae_cli.commands.key.notation import symbol_latex
from ae_cli.commands.key.numerals import APPROX, as_list, cell_latex, given_latex, is_cut
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Address, Call, Constant, Listing, Literal, Negation, Node, Operation
from ae_cli.formula.values import Value
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import TOP, Scope, Target
from ae_cli.graph.shapes import Word
from ae_cli.graph.working import AUTHORS, Line
from ae_cli.numeric.precision import proved
from ae_cli.problem.parts import SLOT, Discussion, Part, Prose
from ae_cli.problem.questions import Item, part_letter
from ae_cli.problem.solution import Question, Solution
from ae_cli.render.document import Block, Equation, Formula, Inline, Paragraph, Run
from ae_cli.render.maths.reader import read_maths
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
        return Equation([*map(read_maths, line_pieces(line, self.places, self.letters, with_result))], lead)

    def symbol(self, s: Scope, target: Target) -> Formula:
        return markup.formula(symbol_latex(s.symbol(target), self.letters))

    def elsewhere(self, key: Key, part: str) -> str:
        letter = self.letters[key.part or TOP]
        return f" in ({letter})" if key.part != part and letter else ""

    def described(self, target: Target) -> str:
        s, picks = self.graph.scope(target.key.part), target.picks
        phrase, is_per_point = s.phrase(target.key), "n" in target.shape.axes
        source = s.axis_source("n")
        if is_per_point and (picks or (source and source[1] == 1)):
            phrase = re.sub(r"\b(point|code|reconstruction|residual|input)s\b| of each point", r"\1", phrase)
        if not picks:
            return phrase
        if len(picks) > 1:
            return f"entry ({', '.join(map(str, picks))}) of {phrase}"
        if target.key.quantity.name.startswith("eigen") and picks[0] <= len(_ORDINALS):
            return f"the {_ORDINALS[picks[0] - 1]} of {phrase}"
        is_row = bool(values.extents(values.numeric(self.graph.value(target))))
        return (
            f"{phrase} of point {picks[0]}"
            if is_per_point
            else f"{'row' if is_row else 'entry'} {picks[0]} of {phrase}"
        )

    def reads(self, key: Key) -> list[Target]:
        """The quantities that the author's formula for this key names."""
        s = self.graph.scope(key.part)
        given = s.setup.givens.get(key)
        node = given.node if given else key.quantity.formula
        targets = []
        for address in syntax.addresses(node) if node and not isinstance(key.quantity.shape, Word) else ():
            with suppress(InputError):
                targets += [] if address.segments[0].name in s.setup.symbols else [proved(s.target, address)]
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
        return markup.blocks_of(*self._marked(part, prose)) if prose else []

    def inline(self, part: Part, prose: Prose | None) -> Inline:
        return markup.inline_of(*self._marked(part, prose)) if prose else []

    def _marked(self, part: Part, prose: Prose) -> tuple[Prose, list[str]]:
        inserts = [proved(self._slot, self.graph.scope(part.name), slot) for slot in prose.slots()]
        numbers = iter(range(len(inserts)))
        return prose._replace(text=SLOT.sub(lambda _: markup.marker(next(numbers)), prose.text)), inserts

    def _slot(self, s: Scope, node: Node) -> str:
        value = s.evaluate(node)
        named = [s.target(each) for each in syntax.addresses(node) if not s.is_plain_name(each)]
        if self.for_students and any(self.takes_working(target.key) for target in named):
            if isinstance(node, Address) and not named[0].picks and not self.is_hidden(named[0].key):
                node = s.setup.givens[named[0].key].node
            return " ".join(line_pieces(formula_line(s, "", node), self.places, self.letters, with_result=False))
        spell = given_latex if all(self.graph.is_given(target.key) for target in named) else cell_latex
        is_points = isinstance(node, Address) and any(each.shape.axes[0] == "n" and not each.picks for each in named)
        rows: list[Value] = [*values.as_matrix(value).each_row()] if is_points else [as_list(value)]
        shown = [None if row is None else spell(row, self.places) for row in elided(rows, _MOST_POINTS_IN_PROSE)]
        is_abridged = any(each is None or is_cut(each) for each in shown)
        is_typed = isinstance(node, Address) and self.for_students and named and not self._is_from_a_file(named[0])
        if is_abridged and is_typed:
            return symbol_latex(s.symbol(named[0]), self.letters) + r"\ \text{(listed under Given)}"
        return r",\ ".join(f"{{{APPROX}}}\\," * (not each.is_exact) + each.text if each else r"\dots" for each in shown)

    def _is_from_a_file(self, target: Target) -> bool:
        return isinstance(self.graph.setups[target.key.part].givens[target.key].node, Constant)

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
        said = (proved(define, self.graph.scope(key.part)) for key in keys if (define := key.quantity.definition))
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
        words = self.described(target) + self.elsewhere(key, s.part)
        if is_word:
            choices = target.shape.description.replace("`", "")
            options = "" if key.quantity.family is OWN or choices.split()[-1] in words else f" ({choices})"
            verb = "Say" if words.startswith("whether") else "Name"
            return Equation([], [label, self._command(verb, f"{words}{options}.")])
        if is_spelled_out(s.symbol(target)) or key.part != s.part:
            return Equation([], [label, self._command("Find", f"{words}.")])
        return Equation([], [label, self._command("Find", f"{words}, "), self.symbol(s, target), Run(".")])


def is_spelled_out(symbol: str) -> bool:
    """Whether the symbol is only words, which would repeat the phrase beside it."""
    return symbol.startswith((r"\text", AUTHORS))
